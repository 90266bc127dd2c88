"""For tests of an installed wheel: its command, in a scratch folder."""

import subprocess
import sysconfig
import tempfile
import unittest
from pathlib import Path

import numpy as np

COMMAND = Path(sysconfig.get_path("scripts")) / "vkpool"


class CasesTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.out = self.folder / "cases"

    def command(self, *arguments):
        result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def passing_cases(self, device="swiftshader"):
        """The text of each, in order. They state no tolerance, and all pass."""
        texts = [file.read_text() for file in sorted(self.out.glob("*/case.txt"))]
        self.assertNotIn("tol =", "".join(texts))
        self.assertIn(f"\n{len(texts)} passed, 0 failed", self.command("conform", self.out, "--device", device))
        return texts

    def passing_operators(self, device="swiftshader"):
        return [text.partition("\nop = ")[2].partition("\n")[0] for text in self.passing_cases(device)]

    def array(self, number, name):
        (file,) = self.out.glob(f"{number:03}-*/{name}.npy")
        return np.load(file)
