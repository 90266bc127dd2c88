#!/usr/bin/env python3
"""Compare vkpool with live PyTorch, torchvision and ONNX Runtime on seeded random problems.

Each problem is solved by its framework, forward and backward, and written as a conformance case, which
`vkpool conform` then runs. A problem that the framework refuses must be refused. Needs the Python packages numpy,
torch, torchvision, onnx and onnxruntime, and uses detectron2 and openvino if they are there.
Exit status: 0 no difference, 1 a difference, 2 bad arguments.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import detectron2_cases
import image_cases
import onnx_cases
import openvino_cases
import selection_cases
import torch_cases
import torchvision_cases
from cases import Draw, Generator, KnownDifference

MODULES = torch_cases, torchvision_cases, detectron2_cases, onnx_cases, openvino_cases, image_cases, selection_cases
GENERATORS = [(module.SOURCE, generator) for module in MODULES for generator in module.GENERATORS]
GIVE_UP_AFTER = 1000  # Draws without one case, as when their framework is not installed.


def chosen_generators(word: str) -> list[tuple[str, Generator]]:
    return [(source, draw) for source, draw in GENERATORS if word in f"{draw.__module__}.{draw.__name__}"]


def write_cases(folder: Path, generators: list[tuple[str, Generator]], seed: int, count: int) -> Counter[str]:
    """Writes `count` cases, taking the operators in turn, and tallies what they are."""
    tally: Counter[str] = Counter()
    written = number = 0
    while written < count and (written > 0 or number < GIVE_UP_AFTER):
        source, generator = generators[number % len(generators)]
        number += 1
        try:
            case = generator(Draw((seed, number)))
        except KnownDifference as difference:
            tally[f"left out: {difference}"] += 1
            continue
        case.write(folder / case.op / f"{number:06}", source)
        written += 1
        kind = "refused" if case.refused else "forward and backward" if "grad_output" in case.arrays else "forward"
        tally[f"{source}: {kind}"] += 1
        if sys.stderr.isatty():
            print(f"{written} of {count} problems", end="\r" if written < count else "\n", file=sys.stderr)
    return tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vkpool", default="vkpool", help="the command (default: vkpool, from PATH)")
    parser.add_argument("--device", action="append", help="where to run; may be repeated (default: reference)")
    parser.add_argument("--count", type=int, default=5000, help="problems (default: 5000)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--only", default="", metavar="WORD", help="a part of the name of a module or a draw, as image")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the cases to this new folder, and leave them")
    arguments = parser.parse_args()
    if arguments.count < 1 or arguments.seed < 0:
        parser.error("--count must be at least 1, and --seed at least 0")
    if not chosen_generators(arguments.only):
        parser.error(f"no draw matches --only {arguments.only}")
    if shutil.which(arguments.vkpool) is None:
        parser.error(f"cannot run {arguments.vkpool}: build vkpool, and name the command with --vkpool")
    if arguments.keep is not None and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    differs = False
    with tempfile.TemporaryDirectory(prefix="vkpool-oracle-") as temporary:
        folder = arguments.keep or Path(temporary)
        tally = write_cases(folder, chosen_generators(arguments.only), arguments.seed, arguments.count)
        for what, count in sorted(tally.items()):
            print(f"{count:6}  {what}")
        for device in arguments.device or ["reference"]:
            print(f"On {device}:", flush=True)
            command = [arguments.vkpool, "conform", str(folder), "--device", device]
            differs |= subprocess.run(command, check=False).returncode != 0
    if differs and arguments.keep is None:
        print("Run again with --keep DIR to look at the cases.", file=sys.stderr)
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
