"""Conformance cases in memory, and the random draws that all frameworks share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Both sides sum in f32 or better and round once, so a narrow type adds at most one unit in its last place.
SUM_ATOL = 2e-5
SUM_RTOL = {"f32": 2e-5, "f16": 2.0**-10, "bf16": 2.0**-7}
FLOAT_TYPES = tuple(SUM_RTOL)
INTEGER_TYPES: dict[str, Any] = {"u8": np.uint8, "i8": np.int8, "i16": np.int16}
NOT_FEATURE_MAPS = ("rois", "batch_indices", "boxes", "offsets", "expected_rois")


class KnownDifference(Exception):
    """The draw lies where vkpool departs from the framework on purpose."""


def to_bf16(values: Array) -> Array:
    """The upper halves of f32 values, rounded to nearest even."""
    bits = np.ascontiguousarray(values, np.float32).view(np.uint32).astype(np.uint64)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(values), 0x7FC0, rounded).astype(np.uint16)


def stored(values: Array, type_name: str) -> Array:
    """f32 values as a file of the given type holds them. Integers stay as they are."""
    if values.dtype != np.float32 or type_name == "f32":
        return values
    with np.errstate(over="ignore"):
        return to_bf16(values) if type_name == "bf16" else values.astype(np.float16)


def representable(values: Array, type_name: str) -> Array:
    """The nearest values of the given type, as f32."""
    narrow = stored(values.astype(np.float32), type_name)
    if type_name == "bf16":
        return (narrow.astype(np.uint32) << 16).view(np.float32)
    return narrow.astype(np.float32)


@dataclass
class Case:
    """Arrays are named as their files are. Feature maps are channels first, and floats are f32, until written."""

    op: str
    type_name: str
    layout: str
    keys: dict[str, object]
    arrays: dict[str, Array] = field(default_factory=dict)
    exact: bool = False
    refused: bool = False
    output_type: str | None = None  # If it is not the input's.
    unbatched: bool = False  # Its feature maps are written without their first axis, which has size 1.
    bounded: bool = False  # It states no tolerance, so the manual's error bounds hold.

    def text(self, source: str) -> str:
        lines: dict[str, object] = {"op": self.op, "layout": self.layout, **self.keys}
        if self.type_name == "bf16":
            lines["type"] = "bf16"
        if self.refused:
            lines["expect"] = "error"
        elif self.type_name in SUM_RTOL and not self.bounded:
            rtol = SUM_RTOL[self.type_name]
            lines |= {"grad_atol": SUM_ATOL, "grad_rtol": rtol}
            if not self.exact:
                lines |= {"atol": SUM_ATOL, "rtol": rtol}
        lines["source"] = source
        return "".join(f"{key} = {key_text(value)}\n" for key, value in lines.items())

    def write(self, folder: Path, source: str) -> None:
        folder.mkdir(parents=True)
        (folder / "case.txt").write_text(self.text(source), encoding="utf-8")
        for name, array in self.arrays.items():
            if name not in NOT_FEATURE_MAPS:
                array = stored(array, (name == "expected_output" and self.output_type) or self.type_name)
                if self.layout == "nhwc":
                    array = np.moveaxis(array, 1, -1)
                array = array[0] if self.unbatched else array
            np.save(folder / f"{name}.npy", np.ascontiguousarray(array))


def key_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(key_text(item) for item in value)
    return str(int(value)) if isinstance(value, bool) else str(value)


class Draw:
    """Seeded random choices. Every axis and side gets its own, since symmetry hides mistakes."""

    def __init__(self, seed: Sequence[int]) -> None:
        self.random = np.random.default_rng(list(seed))

    def integer(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def chance(self, probability: float = 0.5) -> bool:
        return bool(self.random.random() < probability)

    def choice(self, options: Sequence[Any]) -> Any:
        return options[self.integer(0, len(options) - 1)]

    def case(self, op: str, keys: dict[str, object], types: Sequence[str] = FLOAT_TYPES) -> Case:
        return Case(op, self.choice(types), self.choice(("nchw", "nhwc")), keys)

    def shape(self, axes: int) -> list[int]:
        channels = self.choice((1, 2, 3, 4, 5, 8, 16))
        return [self.integer(1, 3), channels, *self.integers(axes, 1, (70, 24, 9)[axes - 1])]

    def values(self, shape: Sequence[int], type_name: str, special: Sequence[float] = ()) -> Array:
        """Normal values or a few small integers, which tie; in some draws with `special` values among them."""
        if type_name in INTEGER_TYPES:
            limits = np.iinfo(INTEGER_TYPES[type_name])
            return self.random.integers(limits.min, limits.max + 1, shape).astype(limits.dtype)
        values = self.random.integers(-2, 3, shape) * 1.0 if self.chance(0.3) else self.random.standard_normal(shape)
        if special and self.chance(0.3):
            values = np.where(self.random.random(shape) < 0.1, self.random.choice(special, shape), values)
        return representable(values, type_name)

    def boxes(self, count: int, size: Sequence[float], inverted: bool) -> Array:
        """Corners on and around an image of `size` (height, width): free, or on whole and half pixels."""
        extent = np.array([size[1], size[0]])
        first = self.random.uniform(-0.2, 1.05, (count, 2)) * extent
        lengths = self.random.uniform(-0.15 if inverted else 0.0, 1.0, (count, 2)) * extent
        lengths *= self.random.choice((0.0, 0.1, 1.0), (count, 1), p=(0.05, 0.2, 0.75))
        corners = np.hstack([first, first + lengths])
        snapped = self.random.random((count, 1)) < 0.4
        return np.where(snapped, np.round(corners * 2) / 2, corners).astype(np.float32)

    def box_rows(self, batch: int, size: Sequence[float], inverted: bool) -> Array:
        """Boxes after their batch indices."""
        count = self.integer(0, 12)
        images = self.random.integers(0, batch, (count, 1))
        return np.hstack([images, self.boxes(count, size, inverted)]).astype(np.float32)

    def quantization(self, side: str, type_name: str) -> dict[str, Any]:
        """The keys of an 8-bit input or output."""
        limits = np.iinfo(INTEGER_TYPES[type_name])
        scale = float(np.float32(self.choice((0.0625, *self.random.uniform(0.02, 0.1, 3)))))
        return {f"{side}_scale": scale, f"{side}_zero_point": self.integer(limits.min, limits.max)}

    def scale(self) -> float:
        return float(np.float32(self.choice((1.0, 0.5, 0.25, 0.0625, self.random.uniform(0.05, 2.0)))))


Generator = Callable[[Draw], Case]
NOT_FINITE = (np.nan, np.inf, -np.inf)
