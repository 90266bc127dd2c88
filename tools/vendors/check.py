"""Plans the workloads, the conformance cases and large selections on other vendors' compilers, without their GPUs.

It fails on a crash, a refusal, a fall to the generic kernel that an H100 does not have, a spill in a frame's pipeline,
or a race in shared memory.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drivers import COMPILERS, INSTALLED_RADV, Driver, installed_radv, race_detector, unpack_mesa, unpacked_driver
from selections import write_cases

ROOT = Path(__file__).resolve().parents[2]
RACES = "races"
RACE_TESTS = [
    ("test_kernels", "large_gpu"),
    ("test_kernels", "one_core"),
    ("test_frames",),
    ("test_image_kernels",),
    ("test_pitfalls",),
    ("test_selection",),
]

# What a renderer runs in every frame must stay in registers. These are parts of a table's path or a case's label.
NO_SPILLS = ("frames.tsv", "nms ", ".non_max_suppression ", ".topk ")
# Each driver's name for the values, or the bytes, that a pipeline keeps in memory instead.
SPILLS = {
    "Spilled VGPRs",
    "Scratch size",
    "Spills",
    "Scratch Memory Size",
    "Scratch",
    "STP Count",
    "Spills to memory",
    "SLM size",
}


def default_problems(build: Path) -> list[Path]:
    cases = sorted(file.parent for file in (ROOT / "tests/vectors").rglob("case.txt"))
    return [*sorted((ROOT / "tools/peers").glob("*.tsv")), *cases, *write_cases(build / "selections")]


def spills(statistics: dict[str, str]) -> Iterator[str]:
    """lavapipe gives no statistics, so there is only the size of the group."""
    if len(statistics) > 1 and not SPILLS & statistics.keys():
        yield f"none of its statistics is a known count of spills: {', '.join(statistics)}"
    for name in sorted(SPILLS & statistics.keys()):
        if statistics[name] != "0":
            yield f"it spills, in groups of {statistics['group']}: {name} is {statistics[name]}"


def planning_faults(driver: Driver, programs: Path, problems: list[Path]) -> Iterator[str]:
    planned, problem = 0, ""
    while True:
        ran = driver.run(programs / "compile_plans", str(planned), *problems)
        before = planned
        for line in ran.stdout.splitlines():
            kind, *fields = line.split("\t")
            if kind == "done":
                return
            if kind == "problem":
                planned, problem = planned + 1, " ".join(fields).removeprefix(f"{ROOT}/")
            elif kind == "fault":
                yield f"{problem}: {fields[0]}"
            elif kind == "pipeline" and any(part in problem for part in NO_SPILLS):
                yield from (
                    f"{problem}: {fields[0]}: {fault}"
                    for fault in spills(dict(field.split("=") for field in fields[1:]))
                )
        yield f"{problem}: the process ended with status {ran.returncode}: {ran.stderr[-300:].strip()}"
        if planned == before:
            return


def races(driver: Driver, programs: Path) -> Iterator[str]:
    """The layer writes its messages to the standard output."""
    if "race" not in driver.run(programs / "planted_race").stdout.lower():
        yield "the layer missed a planted race"
    for command in RACE_TESTS:
        ran = driver.run(programs / command[0], *command[1:])
        test = ""
        for line in ran.stdout.splitlines():
            test = line.split()[-1] if line.startswith("[ RUN") else test
            if line.startswith("Validation Error"):
                yield f"{' '.join(command)}, {test}: {line}"
        if ran.returncode != 0:
            yield f"{' '.join(command)} failed: {ran.stderr[-300:].strip()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = [*COMPILERS, RACES, INSTALLED_RADV]
    parser.add_argument(
        "--on", nargs="+", choices=checks, default=[*COMPILERS, RACES], metavar="NAME", help=", ".join(checks)
    )
    parser.add_argument("--problems", nargs="+", type=Path, help="tables and case folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a build with the tests (default: build)")
    parser.add_argument(
        "--mesa", type=Path, default=ROOT / "build-mesa", help="where Mesa is unpacked, 500 MB, if it is not there"
    )
    options = parser.parse_args()
    programs, mesa = options.build.resolve() / "bin", options.mesa.resolve()
    if not (programs / "compile_plans").exists():
        parser.error(f"{programs} has no compile_plans: run tools/setup/test.sh first")
    if options.on != [INSTALLED_RADV] and not (mesa / "root").exists():
        unpack_mesa(mesa)
    problems = options.problems or default_problems(options.build.resolve())

    def check(name: str) -> bool:
        if name == RACES:
            faults = sorted(set(races(race_detector(mesa / "root"), programs)))
        else:
            driver = installed_radv() if name == INSTALLED_RADV else unpacked_driver(name, mesa / "root", programs)
            faults = list(planning_faults(driver, programs, problems))
        print("\n    ".join([f"{name}: {len(faults) or 'no'} faults", *faults]), flush=True)
        return not faults

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, options.on))) else 1


if __name__ == "__main__":
    sys.exit(main())
