"""The face detector's files, limits and frames, with made-up weights. test_facenet.py checks the faces themselves."""

import os
import re
import struct
import unittest

import numpy as np
from made_up import noise, write_model, write_png
from program import DetectorTest, detect


class FacesTest(DetectorTest):
    def setUp(self) -> None:
        super().setUp()
        self.model = write_model(self.folder / "model")
        self.picture = write_png(self.folder / "in.png", noise(45, 31))
        self.csv = self.folder / "faces.csv"
        self.files = ["--model", self.model, "--picture", self.picture, "--boxes", self.csv]

    def assert_refused(self, message: str, *arguments: object) -> None:
        self.csv.write_text("earlier")
        result = detect(*self.files, *arguments)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(message, result.stderr)
        self.assertEqual(self.csv.read_text(), "earlier")

    def test_names_a_bad_weight_and_the_cause(self) -> None:
        path = self.model / "onet.dense6_3.weight.npy"
        good = np.load(path)
        infinite = good.copy()
        infinite[2, 7] = np.inf
        cases = [
            (good.T, "its shape is (256, 10), but must be (10, 256)"),
            (good.ravel(), "its shape is (2560,)"),
            (good.astype(np.int8), "it holds i8, but weights are floats"),
            (infinite, "its value at (2, 7) is not a finite f32"),
        ]
        for values, message in cases:
            with self.subTest(message=message):
                np.save(path, values)
                self.assert_refused(f"{path}: {message}")
        path.write_bytes(path.read_bytes()[:-1])
        self.assert_refused(f"{path}: it is truncated")
        path.unlink()
        self.assert_refused(str(path))
        self.assert_refused("must be a folder of NPY files", "--model", self.picture)

    def test_weights_of_any_float_type_and_order_give_the_same_faces(self) -> None:
        self.output(*self.files)
        clean = self.read_boxes(self.csv)
        self.assertTrue(clean)
        for path in self.model.iterdir():
            np.save(path, np.asfortranarray(np.load(path).astype(">f8")))
        self.output(*self.files)
        self.assertEqual(self.read_boxes(self.csv), clean)

    def test_refuses_a_bad_picture(self) -> None:
        self.assert_refused(str(self.folder / "none.png"), "--picture", self.folder / "none.png")
        self.picture.write_bytes(self.picture.read_bytes()[:200])
        self.assert_refused(str(self.picture))
        write_png(self.picture, noise(16385, 1))
        self.assert_refused("the picture is 16385x1")

    def test_refuses_a_pyramid_beyond_the_device(self) -> None:
        self.assert_refused("too large for this device at --min-size 4", "--size", "8000x8000", "--min-size", 4)

    def test_never_replaces_an_input(self) -> None:
        before = self.picture.read_bytes()
        for option in "--boxes", "--capture":
            self.assert_refused(str(self.picture), option, self.picture)
        self.assertEqual(self.picture.read_bytes(), before)

    def test_finds_a_bad_output_before_it_writes_any(self) -> None:
        out = self.folder / "out"
        out.mkdir()
        third = write_png(out / "frame0002.png", noise(45, 31))
        before = third.read_bytes()
        cases = [
            (["--picture", third], "would replace the input"),
            (["--boxes", self.picture], "would replace the input"),
            (["--boxes", self.model / "rnet.conv1.bias.npy"], "would replace the input"),
            (["--boxes", self.folder / "none" / "faces.csv"], "No such file or directory"),
            (["--boxes", self.model], "it is a folder"),
            (["--boxes", out / "frame0001.png"], "two outputs"),
            (["--capture", out / ".." / "out" / "frame0003.png"], "two outputs"),
            (["--capture", self.csv], "two outputs"),
        ]
        for arguments, message in cases:
            with self.subTest(arguments=arguments):
                result = detect(*self.files, "--frames", 4, "--out", out, *arguments)
                self.assertIn(result.returncode, (1, 2))
                self.assertIn(message, result.stderr)
                self.assertEqual((result.stdout, os.listdir(out), third.read_bytes()), ("", [third.name], before))
                self.assertEqual(sorted(os.listdir(self.folder)), ["in.png", "model", "out"])

    def test_the_boxes_may_go_in_the_new_folder_of_the_frames(self) -> None:
        out = self.folder / "out"
        self.output(*self.files, "--out", out, "--boxes", out / "faces.csv")
        self.assertEqual(sorted(os.listdir(out)), ["faces.csv", "frame0000.png"])

    def test_a_picture_below_the_least_size_has_no_face(self) -> None:
        for width, height, faces in (1, 1, False), (45, 19, False), (20, 20, True):
            with self.subTest(width=width, height=height):
                write_png(self.picture, noise(width, height))
                self.output(*self.files)
                self.assertEqual(bool(self.read_boxes(self.csv)), faces)

    def test_frames_move_and_follow_the_window(self) -> None:
        out = self.folder / "out"
        self.output(*self.files, "--min-size", 50, "--frames", 8, "--size", "90x62", "--resize", "48x99", "--out", out)
        self.assertEqual(sorted(os.listdir(out)), [f"frame000{i}.png" for i in range(8)])
        frames = [file.read_bytes() for file in sorted(out.iterdir())]
        self.assertEqual([struct.unpack_from(">16xII", png) for png in frames], [(90, 62)] * 4 + [(48, 99)] * 4)
        self.assertEqual(len(set(frames[:4])), 4)
        self.assertEqual(self.read_boxes(self.csv), [])  # The faces of the wider window are gone.

    def test_makes_room_for_every_candidate(self) -> None:
        write_png(self.picture, noise(190, 190))
        output = self.output(*self.files, "--model", write_model(self.folder / "strict", rejecting="rnet"))
        self.assertIn("starting again with room for 2048 in R-Net and 384 in O-Net", output)
        self.assertGreater(int(re.search(r"from (\d+) crops", output)[1]), 1024)


if __name__ == "__main__":
    unittest.main()
