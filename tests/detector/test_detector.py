"""The example's detector of shapes, and its options."""

import os
import re
import struct
import unittest

from program import DetectorTest, detect

STAGES = ["shrink", "score cells", "blur", "find peaks", "grow boxes", "suppress", "crop", "classify"]


class ScoreTest(DetectorTest):
    def scores(self, *arguments: object) -> list[float]:
        found = re.search(r"^precision (\d\.\d\d) recall (\d\.\d\d)$", self.output(*arguments), re.MULTILINE)
        self.assertIsNotNone(found)
        return [float(value) for value in found.groups()]

    def test_finds_the_objects_at_any_size_and_seed(self) -> None:
        cases = [("48x48", 2**64 - 1, 4), ("211x643", -7, 4), ("1281x719", 6, 1)]
        for size, seed, frames in cases:
            with self.subTest(size=size, seed=seed):
                self.assertGreaterEqual(min(self.scores("--size", size, "--seed", seed, "--frames", frames)), 0.9)

    def test_finds_them_after_the_window_changes(self) -> None:
        for size, resized in ("640x360", "127x100"), ("100x160", "500x300"):
            with self.subTest(size=size, resized=resized):
                self.assertGreaterEqual(min(self.scores("--size", size, "--resize", resized, "--frames", 8)), 0.9)

    def test_no_stage_takes_the_generic_kernel(self) -> None:
        for size in "160x120", "1280x720":
            kernels = re.findall(r"vkpool: (.*)", self.output("--size", size, "--frames", 1))
            self.assertEqual(len(kernels), 5)
            self.assertNotIn("generic", " ".join(kernels))

    def test_shuffled_crops_ruin_the_score(self) -> None:
        scene = ["--size=160x120", "--frames=10", "--seed=3"]
        self.assertGreaterEqual(min(self.scores(*scene)), 0.9)
        self.assertLess(max(self.scores(*scene, "--shuffle-crops")), 0.4)


class ProgramTest(DetectorTest):
    """What does not depend on the driver."""

    def test_prints_a_time_for_each_stage(self) -> None:
        output = self.output("--size", "160x120", "--frames", 4)
        times = dict(re.findall(r"^ *(\w[\w ]*?) +(\d+\.\d) us", output, re.MULTILINE))
        self.assertEqual(list(times), ["render", "detect", *STAGES, "total"])
        self.assertGreater(float(times["shrink"]), 0)
        self.assertAlmostEqual(float(times["render"]) + float(times["detect"]), float(times["total"]), delta=0.5)

    def test_writes_the_same_moving_frames_on_every_run(self) -> None:
        runs = []
        for out in (self.folder / "new" / "100% %s", self.folder / "again"):
            self.output("--size", "201x133", "--frames", 5, "--out", out)
            self.assertEqual(sorted(os.listdir(out)), [f"frame000{i}.png" for i in range(5)])
            runs.append([file.read_bytes() for file in sorted(out.iterdir())])
        self.assertEqual(runs[0], runs[1])
        self.assertEqual(len(set(runs[0])), 5)
        for png in runs[0]:
            self.assertEqual(struct.unpack_from(">8s8xII", png), (b"\x89PNG\r\n\x1a\n", 201, 133))

    def test_writes_the_last_frames_boxes(self) -> None:
        output = self.output("--size", "201x133", "--frames", 2, "--boxes", self.folder / "boxes.csv")
        self.assertIn(f" {2 * len(self.read_boxes(self.folder / 'boxes.csv'))} detections", output)

    def test_refuses_bad_options(self) -> None:
        cases = [
            (["--size", "640"], "--size is '640'"),
            (["--size", "640x"], "--size is '640x'"),
            (["--size", "640x480x3"], "must be WxH"),
            (["--size", "0x480"], "sides from 48"),
            (["--size", "4294967936x480"], "to 16384"),
            (["--frames", "0"], "--frames is '0'"),
            (["--frames", "-3"], "--frames is '-3'"),
            (["--seed", "1e3"], "--seed is '1e3'"),
            (["--seed", 2**64], "at most 64 bits"),
            (["--resize", "47x100"], "--resize is '47x100'"),
            (["--resize", "64x64", "--frames", 1], "--resize needs --frames 2"),
            (["--resize", "64x64", "--model", "m", "--picture", "a.png"], "--resize needs --frames 2"),
            (["--min-size", "3"], "--min-size is '3'"),
            (["--min-size", "40"], "needs --model"),
            (["--picture", "a.png"], "needs --model"),
            (["--model", "m"], "--model needs --picture"),
            (["--model", "m", "--picture", "a.png", "--seed", 2], "--seed is for the scene of shapes"),
            (["--out"], "--out needs a value"),
            (["--out", "--validate"], "--out needs a value"),
            (["--validate=0"], "takes no value"),
            (["--frame", "3"], "unknown option '--frame'; did you mean --frames?"),
            (["\x1b[2J"], "\\x1b[2J"),
        ]
        for arguments, message in cases:
            with self.subTest(arguments=arguments):
                result = detect(*arguments)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(message, result.stderr)

    def test_names_what_is_missing(self) -> None:
        (self.folder / "file").write_text("kept")
        (self.folder / "frame0000.png").mkdir()
        cases = [
            (detect("--device", "no such device"), "no such device"),
            (detect(VK_DRIVER_FILES=str(self.folder / "none.json")), "Install"),
            (detect("--validate", VK_LAYER_PATH=str(self.folder)), "vulkan-validationlayers"),
            (detect("--out", self.folder / "file"), str(self.folder / "file")),
            (detect("--size", "64x64", "--out", self.folder), "frame0000.png"),
        ]
        for result, message in cases:
            with self.subTest(message=message):
                self.assertIn(result.returncode, (1, 2))
                self.assertIn(message, result.stderr)
                self.assertNotIn("precision", result.stdout)
        self.assertEqual((self.folder / "file").read_text(), "kept")
        self.assertEqual(sorted(os.listdir(self.folder)), ["file", "frame0000.png"])


if __name__ == "__main__":
    unittest.main()
