"""Runs the command in a scratch folder, and reads and writes its files with the standard library alone."""

import ast
import math
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import NamedTuple

COMMAND = os.environ["VKP_COMMAND"]
DEVICE = os.environ.get("VKP_TEST_DEVICE", "reference")
ROOT = Path(__file__).resolve().parents[2]
CODES = {"f2": "e", "f4": "f", "f8": "d", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "i8": "q"}
CODES["V2"] = "H"


class Array(NamedTuple):
    type: str
    shape: tuple
    values: list


def npy_header(text, version=1):
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(text)) + text.encode()


def npy(shape, values, descr="<f4", version=1, fortran=False):
    header = npy_header(f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {tuple(shape)}, }}\n", version)
    return header + struct.pack(f"{'>' if descr[0] == '>' else '<'}{len(values)}{CODES[descr[1:]]}", *values)


def read_npy(path):
    data = path.read_bytes()
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    assert data[:8] == b"\x93NUMPY\1\0" and start % 64 == 0
    header = ast.literal_eval(data[10:start].decode())
    assert not header["fortran_order"]
    kind, shape = header["descr"][1:], header["shape"]
    return Array(kind, shape, list(struct.unpack(f"<{math.prod(shape)}{CODES[kind]}", data[start:])))


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(width, height, channels, samples, depth=8):
    header = struct.pack(">IIBBBBB", width, height, depth, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    size, code = width * channels, "B" if depth == 8 else "H"
    rows = [b"\0" + struct.pack(f">{size}{code}", *samples[i : i + size]) for i in range(0, len(samples), size)]
    chunks = png_chunk(b"IHDR", header) + png_chunk(b"IDAT", zlib.compress(b"".join(rows))) + png_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def read_png(path):
    """Rows of pixels, each a tuple of its channels."""
    data = path.read_bytes()
    width, height, _, kind = struct.unpack_from(">IIBB", data, 16)
    channels, packed, at = {0: 1, 2: 3}[kind], b"", 8
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + length] if name == b"IDAT" else b""
        at += 12 + length
    filtered, size = zlib.decompress(packed), width * channels
    rows, above = [], [0] * (channels + size)
    for y in range(height):
        method, row = filtered[y * (size + 1)], [0] * channels
        for x, byte in enumerate(filtered[y * (size + 1) + 1 : (y + 1) * (size + 1)]):
            left, up, corner = row[x], above[x + channels], above[x]
            guess = (0, left, up, (left + up) // 2, left + up - corner)[method]
            if method == 4:
                guess = min((abs(guess - value), i, value) for i, value in enumerate((left, up, corner)))[2]
            row.append((byte + guess) % 256)
        rows.append([tuple(row[x : x + channels]) for x in range(channels, len(row), channels)])
        above = row
    return rows


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def vkpool(self, *arguments, status=0, **settings):
        result = subprocess.run(
            [COMMAND, *map(str, arguments)], cwd=self.folder, capture_output=True, timeout=600, check=False, **settings
        )
        result.stdout, result.stderr = result.stdout.decode(errors="replace"), result.stderr.decode(errors="replace")
        self.assertEqual(result.returncode, status, result.stdout[-4000:] + result.stderr[-4000:])
        return result

    def on_device(self, *arguments, **settings):
        validation = [] if DEVICE == "reference" else ["--validate"]
        return self.vkpool(*arguments, "--device", DEVICE, *validation, **settings)

    def pool(self, *arguments, **settings):
        self.warnings = self.on_device("run", *arguments, "--output", "out.npy", **settings).stderr
        return read_npy(self.folder / "out.npy")

    def assert_refused(self, cause, *arguments, **settings):
        before = sorted(self.folder.rglob("*"))
        self.assertIn(cause, self.on_device("run", *arguments, "--output", "refused.npy", status=2, **settings).stderr)
        self.assertEqual(sorted(self.folder.rglob("*")), before)
