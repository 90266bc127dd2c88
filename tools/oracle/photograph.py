#!/usr/bin/env python3
"""Writes the arrays of tests/vulkan/test_photograph.c: a photograph, and what PyTorch makes of it.

Needs the Python packages numpy, torch, torchvision and scikit-image.
"""

from pathlib import Path

import numpy as np
import skimage.data
import torch
from torch.nn import functional
from torchvision import ops
from torchvision.transforms.functional import normalize

FOLDER = Path(__file__).resolve().parents[2] / "tests/vulkan/photograph"
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
# The face, an eye, the whole frame, and a box that leaves it.
BOXES = [[0, 75.5, 12.25, 181, 139.75], [0, 98, 52.5, 113.25, 66], [0, 0, 0, 320, 180], [0, 250.3, -9, 333.3, 101.7]]


def main() -> None:
    pixels = np.ascontiguousarray(skimage.data.astronaut()[40:220, 100:420])
    frame = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous() / 255
    boxes = torch.tensor(BOXES)
    shrunk = functional.interpolate(frame, (54, 96), mode="bilinear")
    results = {
        "boxes": boxes,
        "letterbox": functional.pad(shrunk, (0, 0, 21, 21), value=114 / 255),
        "normalised": normalize(functional.interpolate(frame, 56, mode="area"), MEAN, DEVIATION),
        "crops": normalize(ops.roi_align(frame, boxes, 24, aligned=True), MEAN, DEVIATION),
    }
    np.save(FOLDER / "astronaut.npy", pixels)
    for name, result in results.items():
        np.save(FOLDER / f"{name}.npy", result.contiguous().numpy())


if __name__ == "__main__":
    main()
