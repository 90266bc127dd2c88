#!/usr/bin/env python3
"""Times the choosing of boxes in vkpool and in torchvision on one card, and prints them side by side, in microseconds.

torchvision's time is that of its kernels, copies and fills alone, in the fastest of several ways to write the workload:
its launches and its waits for the host are left out. vkpool's is the whole run, which is checked against the reference
and against the scores that torchvision kept. Needs numpy, torch and torchvision.
"""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torchvision
from selection_peer import Workload, workloads
from torch.autograd import DeviceType
from torch.profiler import ProfilerActivity, profile

WARM_UP_CALLS, CALLS = 5, 9


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    command = Path(__file__).resolve().parents[2] / "build/bin/vkpool"
    add("--vkpool", type=Path, default=command, help="the command (default: the build's)")
    add("--device", help="as for vkpool bench")
    add("--only", default="", metavar="WORD", help="only the workloads whose name holds this")
    add("--peer-device", choices=("cuda", "cpu"), default="cuda", help="where torchvision runs (default: cuda)")
    add("--keep", type=Path, metavar="DIR", help="write the cases to this folder, and leave them")
    return parser.parse_args()


def write_case(workload: Workload, folder: Path) -> None:
    op, *keys = workload.problem.split()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.txt").write_text("\n".join([f"op={op}", *keys, ""]), encoding="utf-8")
    kept = (
        {"expected_output": workload.ways[0]()[1][None]}
        if "input" in workload.arrays
        else {"expected_scores": workload.ways[0]()[1]}
    )
    for name, array in (workload.arrays | {name: scores.cpu().numpy() for name, scores in kept.items()}).items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array))


def kernel_microseconds(call: Callable[[], object], on_gpu: bool) -> float:
    for _ in range(WARM_UP_CALLS):
        call()
    with profile(activities=[ProfilerActivity.CUDA if on_gpu else ProfilerActivity.CPU]) as trace:
        for _ in range(CALLS):
            call()
            if on_gpu:
                torch.cuda.synchronize()
    events = [
        event
        for event in trace.events()
        if (event.device_type == DeviceType.CUDA if on_gpu else event.cpu_parent is None)
    ]
    times = [event.time_range.elapsed_us() for event in sorted(events, key=lambda event: event.time_range.start)]
    each, lost = divmod(len(times), CALLS)
    if each == 0:
        sys.exit("selection.py: the profiler saw no work")
    # Every call launches the same kernels, unless the profiler lost some.
    return (
        sum(times) / CALLS if lost else statistics.median(sum(times[i : i + each]) for i in range(0, len(times), each))
    )


def time_vkpool(arguments: argparse.Namespace, folders: list[Path], table: Path) -> dict[str, str]:
    device = [f"--device={arguments.device}"] if arguments.device else []
    status = subprocess.run([arguments.vkpool, "bench", *folders, f"--out={table}", *device], check=False).returncode
    if not table.exists():
        sys.exit(status or 1)
    with table.open(encoding="utf-8", newline="") as stream:
        return {row["name"]: row["us"] for row in csv.DictReader(stream, delimiter="\t")}


@torch.inference_mode()
def main() -> int:
    arguments = parse_arguments()
    on_gpu = arguments.peer_device == "cuda"
    chosen = [workload for workload in workloads(arguments.peer_device) if arguments.only in workload.name]
    if not chosen:
        sys.exit(f"selection.py: no workload's name holds {arguments.only}")
    with tempfile.TemporaryDirectory() as temporary:
        folders = [(arguments.keep or Path(temporary)) / workload.name for workload in chosen]
        for workload, folder in zip(chosen, folders, strict=True):
            write_case(workload, folder)
        times = time_vkpool(arguments, folders, Path(temporary) / "times.tsv")

    print(f"\n{torch.cuda.get_device_name() if on_gpu else 'CPU'}, torchvision {torchvision.__version__}")
    print(f"{'workload':<40}{'kept':>6}{'vkpool':>10}{'torchvision':>13}{'ratio':>8}")
    ratios = []
    for workload in chosen:
        peer = min(kernel_microseconds(way, on_gpu) for way in workload.ways)
        own = float(times[workload.name] or "nan")
        ratios.append(peer / own)
        print(
            f"{workload.name:<40}{len(workload.ways[0]()[1]):>6}{own:>10.1f}{peer:>13.1f}{ratios[-1]:>8.2f}", flush=True
        )
    print(f"geometric mean {np.exp(np.log(ratios).mean()):.2f}, least {np.min(ratios):.2f}")
    return 0 if all(times.values()) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"selection.py: {failure}")
