"""Seeded outputs of detectors' heads, decoded. They use only NumPy, so they are the same on every machine."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]


def objects(rng: Generator, count: int, width: int, height: int, classes: int) -> tuple[Array, Array, Array]:
    """Centres, sizes and labels. Class 0 is common, as "person" is."""
    size = np.exp(rng.uniform(np.log(24), np.log(0.55 * min(width, height)), (count, 1)))
    sides = size * np.exp(rng.normal(0, 0.25, (count, 2)))
    centre = rng.uniform(0.08, 0.92, (count, 2)) * (width, height)
    return centre, sides, np.where(rng.random(count) < 0.3, 0, rng.integers(0, classes, count))


def corners(centre: Array, sides: Array) -> Array:
    return np.concatenate([centre - sides / 2, centre + sides / 2], -1).astype(np.float32)


def jitter(rng: Generator, centre: Array, sides: Array, spread: Array | float) -> tuple[Array, Array]:
    moved = centre + rng.normal(0, 1, centre.shape) * spread * sides
    return moved, sides * np.exp(rng.normal(0, 1, sides.shape) * spread)


def sigmoid(logits: Array) -> Array:
    return (1 / (1 + np.exp(-logits))).astype(np.float32)


def grid(width: int, height: int, stride: int) -> Array:
    y, x = np.mgrid[: -(-height // stride), : -(-width // stride)]
    return (np.stack([x.ravel(), y.ravel()], 1) + 0.5) * stride


def overlaps(a: Array, b: Array) -> Array:
    shared = np.clip(np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2]), 0, None).prod(-1)
    return shared / ((a[:, 2:] - a[:, :2]).prod(-1)[:, None] + (b[:, 2:] - b[:, :2]).prod(-1) - shared)


def yolo_head(seed: int) -> tuple[Array, Array]:
    """Boxes 8400 x 4 and scores 80 x 8400: 20 objects of about 10 confident anchors, and a tail of faint ones."""
    rng = np.random.default_rng(seed)
    points = np.concatenate([grid(640, 640, stride) for stride in (8, 16, 32)])
    strides = np.repeat([8, 16, 32], [6400, 1600, 400])[:, None]
    centre, sides = points.copy(), strides * np.exp(rng.normal(1.3, 0.4, (8400, 2)))
    logits = rng.normal(-12.5, 1.9, (80, 8400))
    confident = np.arange(100) < 10
    for at, size, label in zip(*objects(rng, 20, 640, 640, 80), strict=True):
        near = np.argsort((((points - at) / size) ** 2).sum(1), kind="stable")[:100]
        spread = np.where(confident, 0.02, 0.12)[:, None]
        centre[near], sides[near] = jitter(rng, np.tile(at, (100, 1)), np.tile(size, (100, 1)), spread)
        logits[label, near] = np.where(confident, rng.normal(1, 0.8, 100), rng.normal(-5, 1.8, 100))
        logits[(label + rng.integers(1, 80)) % 80, near] = rng.normal(-7, 1.5, 100)
    return corners(centre, sides), sigmoid(logits)


def rpn_head(seed: int) -> tuple[list[Array], list[Array]]:
    """Five levels of an 800 x 1088 image, three anchors a cell: 217,413 boxes and logits."""
    rng = np.random.default_rng(seed)
    at, size, _ = objects(rng, 30, 1088, 800, 1)
    boxes, logits = [], []
    for stride in (4, 8, 16, 32, 64):
        centre = np.repeat(grid(1088, 800, stride), 3, 0)
        sides = np.tile(8.0 * stride * np.array([[1.41, 0.71], [1, 1], [0.71, 1.41]]), (len(centre) // 3, 1))
        overlap = overlaps(corners(centre, sides), corners(at, size))
        best, which = overlap.max(1), overlap.argmax(1)
        pull = np.clip(1.8 * best, 0, 0.9)[:, None]
        centre, sides = jitter(rng, centre + pull * (at[which] - centre), sides * (size[which] / sides) ** pull, 0.12)
        boxes.append(np.clip(corners(centre, sides), 0, np.array([1088, 800, 1088, 800], np.float32)))
        logits.append((14 * best - 7 + rng.normal(0, 1, len(best))).astype(np.float32))
    return boxes, logits


def box_head(seed: int) -> tuple[Array, Array]:
    """1,000 proposals, each with a box and a softmax score for each of 90 classes."""
    rng = np.random.default_rng(seed)
    at, size, label = objects(rng, 25, 1088, 800, 90)
    which = rng.integers(0, 25, 1000)
    centre, sides = jitter(rng, at[which], size[which], 0.1)
    centre, sides = jitter(rng, np.repeat(centre[:, None], 90, 1), np.repeat(sides[:, None], 90, 1), 0.04)
    logits = rng.normal(0, 1.5, (1000, 91))
    logits[:, 0] = 9
    logits[np.arange(1000), label[which] + 1] = rng.normal(6.5, 3.5, 1000)
    powers = np.exp(logits)
    return corners(centre, sides), (powers / powers.sum(1, keepdims=True))[:, 1:].astype(np.float32)


def clustered(seed: int, count: int) -> tuple[Array, Array]:
    """About 20 boxes round each object, with any scores."""
    rng = np.random.default_rng(seed)
    at, size, _ = objects(rng, count // 20, 1920, 1080, 1)
    which = rng.integers(0, len(at), count)
    return corners(*jitter(rng, at[which], size[which] * 0.5, 0.1)), rng.random(count, np.float32)


def centernet_head(seed: int) -> Array:
    """A heat map of 80 x 128 x 128 with 30 objects."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(-7, 0.9, (80, 128, 128))
    y, x = np.mgrid[:128, :128]
    for at, size, label in zip(*objects(rng, 30, 512, 512, 80), strict=True):
        distance = ((x - at[0] / 4) ** 2 + (y - at[1] / 4) ** 2) / (size.prod() / 200 + 2)
        logits[label] += rng.uniform(5, 9) * np.exp(-distance)
    return sigmoid(logits)[None]
