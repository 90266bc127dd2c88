#!/usr/bin/env python3
"""Times families of neighbouring problems, and lists those that fall to less than half a neighbour's speed."""

import argparse
import csv
import itertools
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from results import PROBLEM_COLUMNS, Row, read_rows

INPUT_BYTES = 48e6
TYPE_BYTES = {"f32": 4, "f16": 2, "u8": 1}
STEM = "kernel_size=3 stride=2 padding=1"
SAME = "kernel_size=3 stride=1 padding=1"
CROPS = "output_size=7 spatial_scale=0.125"
BOX_COUNTS = (10, 30, 100, 300, 1000, 3000, 10000)

# An operator, its channels and spatial sizes, and its keys.
Step = tuple[str, tuple[int, ...], str]


@dataclass(frozen=True)
class Family:
    steps: list[Step]
    types: tuple[str, ...] = ("f32", "f16")
    batch: int | None = None  # Otherwise as many images as fill INPUT_BYTES.
    layouts: tuple[str, ...] = ("nchw", "nhwc")
    passes: tuple[str, ...] = ("forward", "backward")


def same_size(op: str, side: int, window: int, channels: int = 64) -> Step:
    return op, (channels, side, side), f"kernel_size={window} stride=1 padding={window // 2}"


def byte_means(channels: int, side: int, stride: int, window: int = 3) -> Step:
    keys = f"filter_width={window} filter_height={window} stride_width={stride} stride_height={stride} padding=same"
    return "nnapi.average_pool_2d", (channels, side, side), f"{keys} input_scale=0.5 input_zero_point=3"


def ragged_families(name: str, layout: str, aligned: tuple[int, int], ragged: tuple[int, int]) -> dict[str, Family]:
    """Narrow maps, as channels and side, that fill whole words and that do not. A step changes that or the window."""

    def family(step: Callable[[int, int, int], Step], types: tuple[str, ...]) -> Family:
        pairs = itertools.cycle(((aligned, ragged), (ragged, aligned)))
        steps = [step(*sizes, window) for window, pair in zip((3, 5, 7, 9, 13), pairs, strict=False) for sizes in pair]
        return Family(steps, types, layouts=(layout,), passes=("forward",))

    return {
        f"{name}-max": family(lambda channels, side, k: same_size("torch.max_pool", side, k, channels), ("f16", "u8")),
        f"{name}-mean": family(lambda channels, side, k: same_size("torch.avg_pool", side, k, channels), ("f16",)),
        f"{name}-bytes": family(lambda channels, side, k: byte_means(channels, side, 1, k), ("u8",)),
    }


ALL_TYPES = tuple(TYPE_BYTES)
OPTIONS = ("kernel_size=3 stride=2 ceil_mode=1", STEM, f"{STEM} return_indices=1", f"{STEM} dilation=2")
# In order of work. On these boxes, adaptive sampling takes about as many samples as a ratio of 4.
RATIOS = (1, 2, 3, 0)
LEVELS = "output_size=7 scales=0.25,0.125,0.0625,0.03125"
VOLUMES = ((64, 16, 56, 56), (192, 16, 28, 28), (480, 8, 14, 14), (832, 4, 7, 7))
PYRAMIDS = ((256, 13), (255, 13), (255, 20), (256, 20), (256, 40), (255, 40))

FAMILIES = {
    "width": Family([("torch.max_pool", (64, side, side), STEM) for side in (57, 110, 112, 113)], ALL_TYPES),
    "channels": Family([("torch.max_pool", (channels, 76, 76), STEM) for channels in (4, 3, 64, 255)], ALL_TYPES),
    "options": Family([("torch.max_pool", (64, 112, 112), keys) for keys in OPTIONS]),
    "bytes": Family(
        [byte_means(*sizes) for sizes in ((3, 224, 2), (64, 112, 2), (288, 35, 2), (288, 35, 1), (255, 38, 1))], ("u8",)
    ),
    **ragged_families("rows", "nchw", (64, 112), (64, 113)),
    **ragged_families("cells", "nhwc", (256, 38), (255, 38)),
    **ragged_families("pixels", "nhwc", (4, 224), (3, 224)),
    "global": Family(
        [("torch.max_pool", (channels, 52, 52), "kernel_size=52") for channels in (4, 3, 21, 84, 85, 255, 256)],
        ("f16", "u8"),
        layouts=("nhwc",),
        passes=("forward",),
    ),
    "pyramid": Family(
        [("torch.spp", (channels, side, side), "kernel_sizes=5,9,13 include_input=1") for channels, side in PYRAMIDS],
        ALL_TYPES,
        layouts=("nhwc",),
        passes=("forward",),
    ),
    "heads": Family(
        [same_size("torch.max_pool", 19, 13, channels) for channels in (256, 255, 85)],
        ALL_TYPES,
        layouts=("nhwc",),
        passes=("forward",),
    ),
    "blur": Family(
        [same_size("torch.avg_pool", side, window) for side, window in ((112, 21), (113, 21), (113, 31), (112, 31))],
        ("f16",),
        layouts=("nchw",),
        passes=("forward",),
    ),
    "indices": Family(
        [("torch.max_pool", (64, side, side), f"{STEM} return_indices=1") for side in (7, 13, 14, 19, 28)],
        layouts=("nchw",),
        passes=("forward",),
    ),
    "axes": Family([("torch.avg_pool", sizes, STEM) for sizes in ((64, 4096), (64, 64, 64), (64, 16, 16, 16))]),
    "volume": Family([("torch.max_pool", sizes, SAME) for sizes in VOLUMES]),
    "maximum": Family([same_size("torch.max_pool", 80, window) for window in (3, 5, 7, 9, 13, 21)]),
    "average": Family([same_size("torch.avg_pool", 80, window) for window in (3, 5, 9, 13, 21)]),
    "plane": Family([same_size("torch.max_pool", side, 9) for side in (13, 40, 64, 160)]),
    "adaptive": Family([("torch.adaptive_avg_pool", (256, 38, 50), f"output_size={size}") for size in (1, 2, 7, 14)]),
    "align": Family(
        [("torchvision.roi_align", (256, 100, 152), f"rois={boxes} {CROPS} sampling_ratio=2") for boxes in BOX_COUNTS],
        batch=1,
    ),
    "samples": Family(
        [("torchvision.roi_align", (256, 100, 152), f"rois=1000 {CROPS} sampling_ratio={ratio}") for ratio in RATIOS],
        batch=1,
    ),
    "levels": Family(
        [
            ("torchvision.multiscale_roi_align", (256, 200, 304), f"rois=1000 {LEVELS} sampling_ratio={n}")
            for n in (2, 0)
        ],
        batch=1,
    ),
    "pool": Family([("torchvision.roi_pool", (256, 50, 76), f"rois={boxes} {CROPS}") for boxes in BOX_COUNTS], batch=1),
}


def problems() -> Iterator[tuple[str, ...]]:
    """In the order of PROBLEM_COLUMNS, with neighbours one after another."""
    for name, family in FAMILIES.items():
        for direction, element, layout in itertools.product(family.passes, family.types, family.layouts):
            if direction == "backward" and element == "u8":
                continue
            for op, sizes, keys in family.steps:
                batch = family.batch or math.ceil(INPUT_BYTES / TYPE_BYTES[element] / math.prod(sizes))
                yield name, direction, element, layout, op, ",".join(map(str, (batch, *sizes))), keys


def cliffs(rows: Sequence[Row]) -> Iterator[str]:
    for pair in itertools.pairwise(rows):
        (low, slow), (high, fast) = sorted(((row.floor_share or 0.0, row) for row in pair), key=lambda both: both[0])
        if slow.title == fast.title and low > 0 and 2 * low < high:
            yield f"{slow.title}: {described(slow, low)}, beside {described(fast, high)}"


def described(row: Row, share: float) -> str:
    return f"{share:.0%} of the floor for {row.fields['nchw']} {row.fields['params']} ({row.fields['kernel']})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[2] / "build/bin/vkpool"
    parser.add_argument("--out", type=Path, required=True, help="the table of all the rows, as vkpool bench --details")
    parser.add_argument("--vkpool", type=Path, default=built, help="the command (default: the build's)")
    parser.add_argument("--device", help="as for vkpool bench")
    parser.add_argument("--check", default="sample", help="as for vkpool bench (default: sample)")
    parser.add_argument("--only", action="append", default=[], help="as for vkpool bench")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "sweep.tsv"
        with table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows([PROBLEM_COLUMNS, *problems()])
        command = [str(arguments.vkpool), "bench", f"--table={table}", f"--details={arguments.out}"]
        command += [f"--{name}={value}" for name in ("device", "check") if (value := getattr(arguments, name))]
        status = subprocess.run(command + [f"--only={words}" for words in arguments.only], check=False).returncode
    if status != 0:
        return status
    found = list(cliffs(read_rows(arguments.out)))
    print("", *found, f"{len(found)} cliffs", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"sweep.py: {failure}")
