"""Runs vkpool-detector as a user does. VKP_DETECTOR names the program, and VKP_TEST_DEVICE the device."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def detect(*arguments: object, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [os.environ["VKP_DETECTOR"], "--device", os.environ["VKP_TEST_DEVICE"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | environment)


class DetectorTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *arguments: object) -> str:
        result = detect("--validate", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("validation", result.stderr)
        return result.stdout

    def read_boxes(self, path: Path) -> list[list[float]]:
        header, *lines = path.read_text().splitlines()
        self.assertEqual(header, "x1,y1,x2,y2,score")
        rows = [[float(value) for value in line.split(",")] for line in lines]
        scores = [row[4] for row in rows]
        self.assertEqual(scores, sorted(scores, reverse=True))
        return rows
