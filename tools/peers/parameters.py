"""What every peer needs of a row, and of the method of `vkpool bench`."""

import math

from results import Row

WARM_UP_SECONDS = 0.1
TOTAL_BYTES, MIN_SETS, MAX_SETS = 400e6, 4, 256


class NotOfferedError(Exception):
    """The peer has no such operator."""


def count_sets(row_bytes: float) -> int:
    """Of tensors, over which the launches rotate."""
    return min(max(math.ceil(TOTAL_BYTES / row_bytes), MIN_SETS), MAX_SETS)


class Parameters:
    def __init__(self, row: Row) -> None:
        self.operator = row.fields["op"].lower()
        self.type_name = row.fields["type"].lower()
        self.keys = row.words
        self.shape = [int(size) for size in row.fields["nchw"].split(",")]
        self.stated_axes = len(self.shape) - 2
        if self.stated_axes == 1:  # PyTorch itself pools a line as a plane of one row.
            self.shape.insert(2, 1)
        self.axes = len(self.shape) - 2

    def numbers(self, key: str, default: float | None = None) -> list[float]:
        if key not in self.keys and default is not None:
            return [default]
        return [float({"true": "1", "false": "0"}.get(text, text)) for text in self.keys[key].split(",")]

    def integer(self, key: str, default: int | None = None) -> int:
        return int(self.numbers(key, default)[0])

    def per_axis(self, key: str, default: int | None = None) -> list[int]:
        values = [int(value) for value in self.numbers(key, default)]
        if self.stated_axes == 1:
            return [0 if key == "padding" else 1, *values]
        return values * self.axes if len(values) == 1 else values

    def window(self) -> tuple[list[int], list[int], list[int]]:
        """Sizes, strides and pads."""
        stride_key = "stride" if "stride" in self.keys else "kernel_size"
        return self.per_axis("kernel_size"), self.per_axis(stride_key), self.per_axis("padding", 0)
