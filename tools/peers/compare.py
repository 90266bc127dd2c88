#!/usr/bin/env python3
"""Times vkpool, its peers and the floor on one card, and prints them side by side, in microseconds."""

import argparse
import contextlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lanes import Lane, PeerError
from results import (
    CUDA_PEERS,
    HEADINGS,
    PEER_COLUMNS,
    PEERS,
    PROBLEM_COLUMNS,
    Row,
    cells,
    read_rows,
    summary,
    write_rows,
)

HERE = Path(__file__).resolve().parent
NO_DRIVER_CACHE = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the table to write; it is whole after every row")
    add("--vkpool", type=Path, default=HERE.parents[1] / "build/bin/vkpool", help="the command (default: the build's)")
    add("--table", type=Path, default=HERE / "workloads.tsv", help="the workloads (default: those beside this script)")
    add("--reuse", type=Path, help="an earlier table, whose peers' times are kept for the rows that it has")
    add("--add-ncnn", type=Path, metavar="TABLE", help="time only ncnn, and keep the rest of this earlier table")
    add("--masked", action="store_true", help="time vkpool again without optional features")
    add("--device", help="as for vkpool bench")
    add("--check", help="as for vkpool bench")
    add("--only", action="append", default=[], help="as for vkpool bench")
    add("--peers", nargs="+", choices=PEERS, help="the peers to time (default: all; ncnn if it is installed)")
    add("--peer-device", choices=("cuda", "cpu"), default="cuda", help="where the CUDA peers run (default: cuda)")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 16), help="processes that compile at a time")
    arguments = parser.parse_args()
    if arguments.add_ncnn:
        if arguments.peers or arguments.reuse or arguments.masked or arguments.only:
            parser.error(
                "--add-ncnn takes its rows as they are, so it cannot go with --peers, --reuse, --masked or --only"
            )
        arguments.peers = ["ncnn"]
    elif not arguments.peers:
        arguments.peers = list(PEERS if importlib.util.find_spec("ncnn") else CUDA_PEERS)
    arguments.cuda_peers = [peer for peer in arguments.peers if peer in CUDA_PEERS]
    return arguments


def run_bench(arguments: argparse.Namespace, details: Path, *more: str) -> list[Row]:
    command = [str(arguments.vkpool), "bench", f"--table={arguments.table}", f"--details={details}", *more]
    command += [f"--{name}={value}" for name in ("device", "check") if (value := getattr(arguments, name))]
    command += [f"--only={pattern}" for pattern in arguments.only]
    status = subprocess.run(command, env=os.environ | NO_DRIVER_CACHE, check=False).returncode
    if not details.exists():
        sys.exit(status or 1)
    return read_rows(details)


def take_peers(row: Row, source: Row) -> None:
    row.fields |= {column: source.fields.get(column, "") for column in PEER_COLUMNS}


def time_vkpool(arguments: argparse.Namespace, folder: Path) -> list[Row]:
    earlier = (
        {row.peer_problem: row for row in read_rows(arguments.reuse) if row.best_column} if arguments.reuse else {}
    )
    rows = run_bench(arguments, folder / "details.tsv", f"--save-boxes={folder}")
    for row in rows:
        if row.peer_problem in earlier:
            take_peers(row, earlier[row.peer_problem])
    write_rows(arguments.out, rows)
    if arguments.masked:
        for row, masked in zip(
            rows, run_bench(arguments, folder / "masked.tsv", "--no-optional-features"), strict=True
        ):
            row.fields["masked_us"] = masked.fields["us"]
    return rows


def read_earlier(path: Path) -> list[Row]:
    rows = read_rows(path)
    if not rows or not {"device", "kernel", *PROBLEM_COLUMNS} <= rows[0].fields.keys():
        sys.exit(f"compare.py: {path} is no table of compare.py or of `vkpool bench --details`")
    return rows


def time_ncnn(arguments: argparse.Namespace, rows: Sequence[Row], problems: Sequence[Row]) -> bool:
    """False if ncnn failed on any of the problems."""
    lane, answered = Lane("ncnn_peer", arguments.vkpool.parent / "stopwatch"), 0
    try:
        setup = ask(lane, "setup", problems[0]) if problems else ""
        for row in problems if setup else ():
            try:
                row.fields |= {"ncnn_us": lane.ask("ncnn", row), "ncnn_setup": setup}
                answered += 1
            except PeerError as error:
                report_failure("ncnn", row, error)
            write_rows(arguments.out, rows)
    finally:
        lane.stop()
    return answered == len(problems)


def report_failure(task: str, row: Row, error: PeerError) -> None:
    print(f"{row.title}: {task} failed: {error}", file=sys.stderr, flush=True)


def ask(lane: Lane, task: str, row: Row) -> str:
    try:
        return lane.ask(task, row)
    except PeerError as error:
        report_failure(task, row, error)
        return ""


@contextlib.contextmanager
def warm_lanes(arguments: argparse.Namespace, folder: Path, rows: Sequence[Row]) -> Iterator[dict[int, Lane]]:
    """Gives each row, by its id, to the lane that has compiled it."""
    lanes = [Lane("worker", folder, arguments.peer_device) for _ in rows[: max(arguments.jobs, 1)]]

    def warm(index: int) -> None:
        for row in rows[index :: len(lanes)]:
            row.fields["peer_setup"] = ask(lanes[index], "setup", row)
            if row.fields["peer_setup"] and "compile" in arguments.peers:
                ask(lanes[index], "warm", row)

    try:
        with ThreadPoolExecutor(max(len(lanes), 1)) as threads:
            list(threads.map(warm, range(len(lanes))))
        yield {id(row): lanes[i % len(lanes)] for i, row in enumerate(rows)}
    finally:
        for lane in lanes:
            lane.stop()


def print_cells(texts: Sequence[str]) -> None:
    title = "".join(letter if letter.isprintable() else "?" for letter in texts[0])
    print(f"{title:<34}" + "".join(f"{text:>12}" for text in texts[1:]), flush=True)


def main() -> int:
    arguments = parse_arguments()
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        rows = read_earlier(arguments.add_ncnn) if arguments.add_ncnn else time_vkpool(arguments, Path(folder))
        firsts: dict[object, Row] = {}
        for row in rows:
            firsts.setdefault(row.peer_problem, row)
        untimed = [row for row in firsts.values() if arguments.add_ncnn or not row.fields.get("ncnn_setup")]
        ncnn_answered = "ncnn" not in arguments.peers or time_ncnn(arguments, rows, untimed)
        untimed = [row for row in firsts.values() if arguments.cuda_peers and not row.fastest_of(CUDA_PEERS)]
        with warm_lanes(arguments, Path(folder), untimed) as lanes:
            print()
            print_cells(HEADINGS)
            for row in rows:
                if id(row) in lanes and row.fields["peer_setup"]:
                    row.fields |= {f"{peer}_us": ask(lanes[id(row)], peer, row) for peer in arguments.cuda_peers}
                take_peers(row, firsts[row.peer_problem])
                write_rows(arguments.out, rows)
                print_cells(cells(row))
    print("", *summary(rows), sep="\n")
    complete = all(row.number("us") and (row.fields["peer_setup"] or not arguments.cuda_peers) for row in rows)
    return 0 if complete and ncnn_answered else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"compare.py: {failure}")
