"""Compares the example's faces with those of the live facenet-pytorch, whose weights it takes."""

import contextlib
import re
import tempfile
import unittest
from pathlib import Path

import numpy as np
from facenet_pytorch import MTCNN
from pictures import ASTRONAUT, HEAD, crowd, four_faces
from PIL import ExifTags, Image, ImageOps
from program import DetectorTest
from skimage import data

MANUAL = Path(__file__).parents[2] / "docs" / "detector.md"
BOX_TOLERANCE, SCORE_TOLERANCE = 0.05, 1e-4
INK = (140, 226, 255)


class FacenetTest(DetectorTest):
    @classmethod
    def setUpClass(cls) -> None:
        """Writes the weights with the manual's own lines."""
        [lines] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        with contextlib.chdir(folder):
            exec(lines, {})
        cls.model = Path(folder) / "mtcnn"

    def find(self, picture: Image.Image, *arguments: object, name: str = "in.png", **saving: object) -> str:
        picture.save(self.folder / name, **saving)
        files = ["--model", self.model, "--picture", self.folder / name, "--boxes", self.folder / "faces.csv"]
        return self.output(*files, *arguments)

    def assert_same_faces(self, picture: Image.Image, min_size: int, count: int) -> np.ndarray:
        """Gives facenet-pytorch's landmarks."""
        boxes, scores, landmarks = MTCNN(min_face_size=min_size).detect(picture.convert("RGB"), landmarks=True)
        found = np.array(self.read_boxes(self.folder / "faces.csv")).reshape(-1, 5)
        self.assertEqual((len(found), 0 if boxes is None else len(boxes)), (count, count))
        if count > 0:
            # Faces are paired by place, since scores within the tolerance may be in either order.
            distances = np.abs(boxes.astype(float)[:, None] - found[:, :4]).max(axis=2)
            nearest = distances.argmin(axis=1)
            self.assertEqual(sorted(nearest), list(range(count)))
            self.assertLessEqual(distances.min(axis=1).max(), BOX_TOLERANCE)
            self.assertLessEqual(np.abs(scores.astype(float) - found[nearest, 4]).max(), SCORE_TOLERANCE)
        return landmarks

    def check(self, picture: Image.Image, min_size: int, count: int) -> str:
        output = self.find(picture, "--min-size", min_size)
        self.assert_same_faces(picture, min_size, count)
        return output

    def test_none(self) -> None:
        picture = Image.fromarray(data.coffee()).resize((301, 199))
        self.find(picture, "--min-size", 40, "--out", self.folder)
        self.assert_same_faces(picture, 40, 0)
        self.assertEqual(Image.open(self.folder / "frame0000.png").convert("RGB").tobytes(), picture.tobytes())

    def test_one_at_the_default_size_with_its_landmarks_drawn(self) -> None:
        picture = ASTRONAUT.crop((101, 3, 358, 244))
        self.find(picture, "--out", self.folder)
        [landmarks] = self.assert_same_faces(picture, 20, 1)
        frame = Image.open(self.folder / "frame0000.png").convert("RGB")
        for x, y in landmarks:
            self.assertEqual(frame.getpixel((int(x), int(y))), INK)

    def test_four_in_the_frame_that_is_timed(self) -> None:
        self.assertNotIn("generic", self.check(four_faces(), 40, 4))

    def test_a_crowd_that_outgrows_the_first_room(self) -> None:
        self.assertIn("starting again", self.check(crowd(611, 397, 56), 23, 77))

    def test_a_face_that_the_edges_cut(self) -> None:
        self.check(ASTRONAUT.crop((187, 79, 262, 166)), 31, 1)

    def test_a_pyramid_that_enlarges(self) -> None:
        self.check(HEAD.resize((29, 31)), 9, 1)

    def test_a_grey_jpeg_on_its_side(self) -> None:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        self.find(HEAD.convert("L").rotate(90).crop((0, 0, 157, 149)), name="in.jpg", exif=exif)
        self.assert_same_faces(ImageOps.exif_transpose(Image.open(self.folder / "in.jpg")), 20, 1)

    def test_the_last_of_moving_frames_after_the_window_changed(self) -> None:
        self.find(HEAD, "--min-size", 30, "--frames", 5, "--size", "401x233", "--resize", "190x160")
        window = Image.new("RGB", (190, 160))
        window.paste(HEAD, (15 + 8, 5))  # Centred, and swayed.
        self.assert_same_faces(window, 30, 1)


if __name__ == "__main__":
    unittest.main()
