#!/usr/bin/env python3
"""Times families of neighbouring problems, and lists those that fall to less than half a neighbour's speed."""

import argparse
import csv
import itertools
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from results import PROBLEM_COLUMNS, Row, read_rows

INPUT_BYTES = 64e6
TYPE_BYTES = {"f32": 4, "f16": 2}
STEM = "kernel_size=3 stride=2 padding=1"
CROPS = "output_size=7 spatial_scale=0.125"

# An operator, its channels and spatial sizes, and its keys.
Step = tuple[str, tuple[int, ...], str]


def same_size(op: str, side: int, window: int) -> Step:
    return op, (64, side, side), f"kernel_size={window} stride=1 padding={window // 2}"


FAMILIES: dict[str, list[Step]] = {
    "width": [("torch.max_pool", (64, side, side), STEM) for side in (56, 57, 110, 112, 113)],
    "channels": [("torch.max_pool", (channels, 76, 76), STEM) for channels in (4, 3, 6, 64, 255)],
    "options": [
        ("torch.max_pool", (64, 112, 112), keys)
        for keys in ("kernel_size=3 stride=2 ceil_mode=1", STEM, f"{STEM} return_indices=1", f"{STEM} dilation=2")
    ],
    "axes": [("torch.avg_pool", sizes, STEM) for sizes in ((64, 4096), (64, 64, 64), (64, 16, 16, 16))],
    "maximum": [same_size("torch.max_pool", 80, window) for window in (3, 5, 7, 9, 13, 21)],
    "average": [same_size("torch.avg_pool", 80, window) for window in (3, 5, 7, 9, 13, 21)],
    "plane": [same_size("torch.max_pool", side, 9) for side in (13, 20, 40, 64, 160)],
    "adaptive": [("torch.adaptive_avg_pool", (256, 38, 50), f"output_size={size}") for size in (1, 2, 7, 14)],
    "align": [
        ("torchvision.roi_align", (256, 100, 152), f"rois={boxes} {CROPS} sampling_ratio=2")
        for boxes in (10, 100, 300, 1000, 3000, 10000)
    ],
    "pool": [
        ("torchvision.roi_pool", (256, 50, 76), f"rois={boxes} {CROPS}") for boxes in (10, 100, 300, 1000, 3000, 10000)
    ],
}


def problems() -> Iterator[tuple[str, ...]]:
    """In the order of PROBLEM_COLUMNS, with neighbours one after another."""
    variants = itertools.product(FAMILIES, ("forward", "backward"), TYPE_BYTES, ("nchw", "nhwc"))
    for name, direction, element, layout in variants:
        for op, sizes, keys in FAMILIES[name]:
            batch = 1 if "rois=" in keys else math.ceil(INPUT_BYTES / TYPE_BYTES[element] / math.prod(sizes))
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
