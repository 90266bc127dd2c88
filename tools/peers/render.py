#!/usr/bin/env python3
"""Prints a table of compare.py as Markdown, and draws it as an SVG chart."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from results import CUDA_PEERS, HEADINGS, Row, cells, read_rows, summary


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", text)


def markdown(rows: Sequence[Row]) -> str:
    table = [list(HEADINGS), ["---"] + ["---:"] * (len(HEADINGS) - 1), *([*map(escaped, cells(row))] for row in rows)]
    devices = {f"vkpool: {row.fields['device']}, {row.fields['driver']}" for row in rows}
    setups = {f"Peers: {text}" for row in rows for key in ("peer_setup", "ncnn_setup") if (text := row.fields.get(key))}
    notes = [*summary(rows), *sorted(devices), *sorted(setups)]
    return "\n".join([*(f"| {' | '.join(line)} |" for line in table), "", *(f"- {escaped(note)}" for note in notes)])


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.hashsalt": "vkpool", "svg.fonttype": "none", "text.parse_math": False})
    figure = Figure(figsize=(9, 1.2 + 0.4 * len(rows)), layout="constrained")
    axes = figure.subplots()
    series = [
        ("vkpool", "#1f6fb2", [row.floor_share for row in rows]),
        ("fastest CUDA library", "#b5b5b5", [row.ratio("floor_us", row.fastest_of(CUDA_PEERS)) for row in rows]),
        ("ncnn", "#e08a2c", [row.ratio("floor_us", "ncnn_us") for row in rows]),
    ]
    series = [(label, colour, shares) for label, colour, shares in series if label == "vkpool" or any(shares)]
    height = 0.8 / len(series)
    for place, (label, colour, shares) in enumerate(series):
        centres = [i - 0.4 + (place + 0.5) * height for i in range(len(rows))]
        axes.barh(centres, [100 * (share or 0) for share in shares], height, color=colour, label=label)
    speedups = [f"{row.speedup:.2f}x" if row.speedup else "" for row in rows]
    axes.bar_label(axes.containers[0], speedups, padding=3, fontsize=8)
    axes.axvline(100, color="#444444", linewidth=0.8, linestyle="--")
    axes.set_yticks(range(len(rows)), [row.title for row in rows], fontsize=9)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlim(0, 110 * max(1, *(share or 0 for _, _, shares in series for share in shares)))
    axes.set_xlabel("Speed, in percent of the floor's. Labels: vkpool against the fastest peer.")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(series), frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="from compare.py --out")
    parser.add_argument("--chart", type=Path, help="the SVG file to write; it needs matplotlib")
    arguments = parser.parse_args()
    rows = read_rows(arguments.table)
    print(markdown(rows))
    if arguments.chart:
        draw_chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
