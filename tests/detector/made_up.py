"""Inputs for the face detector that need no download: random weights of MTCNN's shapes, and pictures of noise."""

import struct
import zlib
from pathlib import Path

import numpy as np

# The shapes of each network's layers that have a PReLU, and the outputs of its heads.
NETWORKS = {
    "pnet": ([(10, 3, 3, 3), (16, 10, 3, 3), (32, 16, 3, 3)], [2, 4]),
    "rnet": ([(28, 3, 3, 3), (48, 28, 3, 3), (64, 48, 2, 2), (128, 576)], [2, 4]),
    "onet": ([(32, 3, 3, 3), (64, 32, 3, 3), (64, 64, 3, 3), (128, 64, 2, 2), (256, 1152)], [2, 4, 10]),
}


def write_model(folder: Path, rejecting: str = "") -> Path:
    """Each network takes everything for a face, but the one named `rejecting`, which takes nothing."""
    random = np.random.default_rng(1)
    folder.mkdir()

    def save(name: str, values: np.ndarray) -> None:
        np.save(folder / f"{name}.npy", values.astype(np.float32))

    for net, (layers, heads) in NETWORKS.items():
        kind = "conv" if net == "pnet" else "dense"
        for number, shape in enumerate(layers, 1):
            module = f"{net}.{'conv' if len(shape) == 4 else 'dense'}{number}"
            save(f"{module}.weight", random.normal(0, np.prod(shape[1:]) ** -0.5, shape))
            save(f"{module}.bias", random.normal(0, 0.1, shape[0]))
            save(f"{net}.prelu{number}.weight", random.random(shape[0]))
        for head, outputs in enumerate(heads, 1):
            module, inputs = f"{net}.{kind}{len(layers) + 1}_{head}", layers[-1][0]
            shape = (outputs, inputs, 1, 1) if kind == "conv" else (outputs, inputs)
            save(f"{module}.weight", random.normal(0, 0.005, shape))
            save(f"{module}.bias", np.array([0, -3 if net == rejecting else 3]) if head == 1 else np.zeros(outputs))
    return folder


def noise(width: int, height: int) -> np.ndarray:
    return np.random.default_rng(2).integers(0, 256, (height, width, 3), np.uint8)


def write_png(path: Path, pixels: np.ndarray) -> Path:
    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND"))
    return path
