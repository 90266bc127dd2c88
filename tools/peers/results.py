"""The side-by-side table: its rows, its file, and the figures drawn from it."""

import csv
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

CUDA_PEERS = {"cudnn": "cuDNN", "eager": "eager", "compile": "compile", "torchvision": "torchvision"}
PEERS = {**CUDA_PEERS, "ncnn": "ncnn"}
PROBLEM_COLUMNS = ("name", "pass", "type", "layout", "op", "nchw", "params")
PEER_COLUMNS = (*(f"{peer}_us" for peer in PEERS), "peer_setup", "ncnn_setup")
LARGE_ROW_BYTES = 50e6
LEAST_IMAGE_SPEEDUP = 0.8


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
    def words(self) -> dict[str, str]:
        """The keys in `params`, with their values."""
        return dict(re.findall(r"(\w+)=(\S*)", re.sub(r"\s*([=,])\s*", r"\1", self.fields["params"].lower())))

    @property
    def peer_problem(self) -> tuple[object, ...]:
        """Rows that differ only in the kind of their plan are one problem to a peer."""
        words = {"live": self.words.get("rois"), **self.words, "resizable": None, "regions": None}
        return (*(self.fields[column] for column in PROBLEM_COLUMNS[1:-1]), frozenset(words.items()))

    @property
    def reads_image(self) -> bool:
        return "image" in self.words

    @property
    def backward(self) -> bool:
        return self.fields["pass"].lower() == "backward"

    @property
    def has_boxes(self) -> bool:
        return "rois" in self.words

    @property
    def title(self) -> str:
        return " ".join(
            [self.fields["name"], self.fields["type"], self.fields["layout"]] + ["backward"] * self.backward
        )

    def fastest_of(self, peers: Iterable[str]) -> str:
        """That peer's column; empty if none of them has a time."""
        timed = [f"{peer}_us" for peer in peers if self.number(f"{peer}_us")]
        return min(timed, key=lambda column: float(self.fields[column]), default="")

    @property
    def best_column(self) -> str:
        return self.fastest_of(PEERS)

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


HEADINGS = ("row", "vkpool", *PEERS.values(), "floor", "vs peer", "vs ncnn", "of floor")


def cells(row: Row) -> list[str]:
    times = [row.number(column) for column in ("us", *(f"{peer}_us" for peer in PEERS), "floor_us")]
    ratios = [shown(ratio, "{:.2f}x") for ratio in (row.speedup, row.ratio("ncnn_us", "us"))]
    return [row.title, *(shown(time, "{:.1f}") for time in times), *ratios, shown(row.floor_share, "{:.0%}")]


def missed_targets(row: Row) -> list[str]:
    speedup, share, size = row.speedup, row.floor_share, row.number("bytes")
    if share is None or size is None:
        return ["no time"]
    missed = []
    least_speedup = 0.97 if (row.ratio(row.best_column, "floor_us") or 2) <= 1.1 else 1.0
    least_speedup = LEAST_IMAGE_SPEEDUP if row.reads_image else least_speedup
    if speedup is not None and speedup < least_speedup:
        missed.append(f"{speedup:.2f}x the fastest peer, below {least_speedup:.2f}x")
    least_share = (0.0 if row.backward else 0.5) if row.has_boxes else 0.8
    if size >= LARGE_ROW_BYTES and not row.reads_image and share < least_share:
        missed.append(f"{share:.0%} of the floor's speed, below {least_share:.0%}")
    if (slowdown := row.ratio("masked_us", "us") or 0) > 1.5:
        missed.append(f"{slowdown:.2f} times as long without optional features, above 1.5")
    if (row.number("scratch_bytes") or 0) > size:
        missed.append("more scratch than the bytes that it moves")
    return missed


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def image_figures(rows: Sequence[Row]) -> Iterator[str]:
    """Crops have no useful floor, since boxes overlap."""
    windows, crops = [row for row in rows if not row.has_boxes], [row for row in rows if row.has_boxes]
    if shares := known(row.floor_share for row in windows):
        mean, counts = statistics.geometric_mean(shares), f"{len(shares)} of {len(windows)}"
        yield f"Window rows on images ({counts}), geometric mean: {mean:.0%} of the floor's speed"
    if speedups := known(row.speedup for row in crops):
        mean = statistics.geometric_mean(speedups)
        yield f"Crop rows on images ({len(speedups)} of {len(crops)}), geometric mean: {mean:.2f}x the fastest peer"
    for row in crops:
        if not row.best_column:
            yield f"Crop row without a peer: {row.title}: {shown(row.number('us'), '{:.1f} us')}"
    if compared := [(row.speedup, row.title) for row in rows if row.speedup]:
        speedup, title = min(compared)
        yield f"Worst image row against its peer ({len(compared)} of {len(rows)}): {speedup:.2f}x, {title}"


def variant_figures(rows: Sequence[Row]) -> Iterator[str]:
    """A row named X+WORD is held against the row X of its pass, type and layout."""
    times = {row.problem[:4]: row.number("us") for row in rows}
    variants: dict[str, list[tuple[float | None, str]]] = {}
    for row in rows:
        base, _, word = row.fields["name"].rpartition("+")
        if (key := (base, *row.problem[1:4])) in times:
            time, plain = row.number("us"), times[key]
            variants.setdefault(word, []).append((time / plain if time and plain else None, row.title))
    for word, group in variants.items():
        if timed := [(ratio, title) for ratio, title in group if ratio]:
            mean, (worst, title) = statistics.geometric_mean(ratio for ratio, _ in timed), max(timed)
            yield (
                f"X+{word} against X ({len(timed)} of {len(group)}): geometric mean {mean:.2f} times as long, "
                f"worst {worst:.2f}, {title}"
            )


def summary(rows: Sequence[Row]) -> list[str]:
    lines = []
    for name, group in (("all", rows), ("ROI", [row for row in rows if row.has_boxes])):
        if speedups := known(row.speedup for row in group):
            mean = statistics.geometric_mean(speedups)
            lines.append(
                f"Geometric mean against the fastest peer, {name} rows ({len(speedups)} of {len(group)}): {mean:.2f}x"
            )
    if speedups := known(row.ratio("ncnn_us", "us") for row in rows):
        mean, counts = statistics.geometric_mean(speedups), f"{len(speedups)} of {len(rows)}"
        lines.append(f"Geometric mean against ncnn ({counts}): {mean:.2f}x, at least {min(speedups):.2f}x")
    lines += [*image_figures([row for row in rows if row.reads_image]), *variant_figures(rows)]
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
