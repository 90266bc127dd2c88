"""The side-by-side table: its rows, its file, and the figures drawn from it."""

import csv
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

PEERS = {"cudnn": "cuDNN", "eager": "eager", "compile": "compile", "torchvision": "torchvision"}
PROBLEM_COLUMNS = ("name", "pass", "type", "layout", "op", "nchw", "params")
PEER_COLUMNS = (*(f"{peer}_us" for peer in PEERS), "peer_setup")
LARGE_ROW_BYTES = 50e6


@dataclass
class Row:
    """A row of `vkpool bench --details`, and the peers' columns. A time that is missing is empty."""

    fields: dict[str, str]

    def number(self, column: str) -> float | None:
        text = self.fields.get(column)
        return float(text) if text else None

    def ratio(self, dividend: str, divisor: str) -> float | None:
        above, below = self.number(dividend), self.number(divisor)
        return above / below if above and below else None

    @property
    def problem(self) -> tuple[str, ...]:
        return tuple(self.fields[column] for column in PROBLEM_COLUMNS)

    @property
    def backward(self) -> bool:
        return self.fields["pass"].lower() == "backward"

    @property
    def has_boxes(self) -> bool:
        return "rois=" in self.fields["params"].lower()

    @property
    def title(self) -> str:
        return " ".join(
            [self.fields["name"], self.fields["type"], self.fields["layout"]] + ["backward"] * self.backward
        )

    @property
    def best_column(self) -> str:
        """The fastest peer's column; empty if no peer has a time."""
        timed = [f"{peer}_us" for peer in PEERS if self.number(f"{peer}_us")]
        return min(timed, key=lambda column: float(self.fields[column]), default="")

    @property
    def speedup(self) -> float | None:
        return self.ratio(self.best_column, "us")

    @property
    def floor_share(self) -> float | None:
        return self.ratio("floor_us", "us")


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        return [Row(fields) for fields in csv.DictReader(file, delimiter="\t")]


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    """Replaces the file in one step, so that a run that is cut short leaves a whole table."""
    columns = list(dict.fromkeys([*(column for row in rows for column in row.fields), *PEER_COLUMNS]))
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(row.fields for row in rows)
    unfinished.replace(path)


def shown(value: float | None, pattern: str) -> str:
    return "-" if value is None else pattern.format(value)


HEADINGS = ("row", "vkpool", *PEERS.values(), "floor", "vs peer", "of floor")


def cells(row: Row) -> list[str]:
    times = [row.number(column) for column in ("us", *(f"{peer}_us" for peer in PEERS), "floor_us")]
    ratios = [shown(row.speedup, "{:.2f}x"), shown(row.floor_share, "{:.0%}")]
    return [row.title, *(shown(time, "{:.1f}") for time in times), *ratios]


def missed_targets(row: Row) -> list[str]:
    speedup, share, size = row.speedup, row.floor_share, row.number("bytes")
    if share is None or size is None:
        return ["no time"]
    missed = []
    least_speedup = 0.97 if (row.ratio(row.best_column, "floor_us") or 2) <= 1.1 else 1.0
    if speedup is not None and speedup < least_speedup:
        missed.append(f"{speedup:.2f}x the fastest peer, below {least_speedup:.2f}x")
    least_share = (0.0 if row.backward else 0.5) if row.has_boxes else 0.8
    if size >= LARGE_ROW_BYTES and share < least_share:
        missed.append(f"{share:.0%} of the floor's speed, below {least_share:.0%}")
    if (slowdown := row.ratio("masked_us", "us") or 0) > 1.5:
        missed.append(f"{slowdown:.2f} times as long without optional features, above 1.5")
    if (row.number("scratch_bytes") or 0) > size:
        missed.append("more scratch than the bytes that it moves")
    return missed


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def summary(rows: Sequence[Row]) -> list[str]:
    lines = []
    for name, group in (("all", rows), ("ROI", [row for row in rows if row.has_boxes])):
        if speedups := known(row.speedup for row in group):
            mean = statistics.geometric_mean(speedups)
            lines.append(
                f"Geometric mean against the fastest peer, {name} rows ({len(speedups)} of {len(group)}): {mean:.2f}x"
            )
    for column, what in (
        ("plan_ms", "Creating a plan with no cache, in ms"),
        ("cached_plan_ms", "Creating a plan with a loaded pipeline cache, in ms"),
        ("record_us", "Recording one run, the driver's calls included, in us"),
    ):
        if values := known(row.number(column) for row in rows):
            lines.append(f"{what}: median {statistics.median(values):.2f}, greatest {max(values):.2f}")
    if slowdowns := known(row.ratio("masked_us", "us") for row in rows):
        lines.append(f"Without optional features: at most {max(slowdowns):.2f} times as long")
    if partly_checked := sum(row.fields["kernel"].endswith(("(sampled)", "(unchecked)")) for row in rows):
        lines.append(f"Rows that were not wholly checked against the reference: {partly_checked}")
    return lines + [
        f"Misses a target: {row.title}: {'; '.join(missed)}" for row in rows if (missed := missed_targets(row))
    ]
