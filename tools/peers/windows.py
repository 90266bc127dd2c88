"""A row as forward pooling of planes, and the check of a peer's result for it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from parameters import NotOfferedError, Parameters
from results import Row

Planes = NDArray[Any]

KEYS = {
    "torch.max_pool": {"kernel_size", "stride", "padding"},
    "torch.avg_pool": {"kernel_size", "stride", "padding", "count_include_pad"},
    "torch.adaptive_max_pool": {"output_size"},
    "torch.adaptive_avg_pool": {"output_size"},
    "torch.spp": {"kernel_sizes", "include_input"},
}
KINDS_OF_PLAN = {"resizable", "regions"}
CHECKED_PLANES = 9
# Of the greatest result. They tell another operator from this one, and allow for sums that are held in f16.
SUM_TOLERANCES = {"f32": 1e-3, "f16": 2e-2}


class WrongResultError(Exception):
    pass


class Windows(Parameters):
    def __init__(self, row: Row) -> None:
        super().__init__(row)
        known = self.operator in KEYS and self.keys.keys() <= KEYS[self.operator] | KINDS_OF_PLAN
        if not known or row.backward or self.type_name not in SUM_TOLERANCES or self.axes != 2:
            raise NotOfferedError
        self.is_maximum = "avg" not in self.operator
        self.is_adaptive = "output_size" in self.keys
        self.counts_padding = self.integer("count_include_pad", 1)
        self.spp_sizes = [int(size) for size in self.numbers("kernel_sizes")] if self.operator == "torch.spp" else []
        self.includes_input = bool(self.spp_sizes and self.integer("include_input", 1))
        self.slices = max(len(self.spp_sizes) + self.includes_input, 1)
        self.plane = self.shape[2:]
        if self.spp_sizes:
            self.output_plane = self.plane
        elif self.is_adaptive:
            self.output_plane = self.per_axis("output_size")
        else:
            axes = zip(self.plane, *self.window(), strict=True)
            self.output_plane = [(length + 2 * pad - size) // stride + 1 for length, size, stride, pad in axes]

    def slid(self, planes: Planes, sizes: list[int], strides: list[int], pads: list[int]) -> Planes:
        def cells(values: Planes, border: float) -> Planes:
            padded = np.pad(values, [(0, 0), *((pad, pad) for pad in pads)], constant_values=border)
            views = np.lib.stride_tricks.sliding_window_view(padded, tuple(sizes), (1, 2))
            return views[:, :: strides[0], :: strides[1]]

        if self.is_maximum:
            return cells(planes, -np.inf).max((3, 4))
        return cells(planes, 0).sum((3, 4)) / cells(np.ones_like(planes[:1]), self.counts_padding).sum((3, 4))

    def adapted(self, planes: Planes) -> Planes:
        rows, columns = (
            [slice(i * length // bins, -(-(i + 1) * length // bins)) for i in range(bins)]
            for length, bins in zip(self.plane, self.output_plane, strict=True)
        )
        reduce: Any = np.max if self.is_maximum else np.mean
        return np.array([[reduce(planes[:, y, x], (1, 2)) for x in columns] for y in rows]).transpose(2, 0, 1)

    def expected_slices(self, planes: Planes) -> list[Planes]:
        if self.spp_sizes:
            maxima = [self.slid(planes, [size] * 2, [1, 1], [size // 2] * 2) for size in self.spp_sizes]
            return [planes] * self.includes_input + maxima
        return [self.adapted(planes) if self.is_adaptive else self.slid(planes, *self.window())]

    def check(self, planes: Planes, result: Planes) -> None:
        """Compares a few planes of each slice, with the first and the last."""
        chosen = np.unique(np.linspace(0, len(planes) - 1, CHECKED_PLANES).astype(int))
        expected = np.array(self.expected_slices(planes[chosen].astype(np.float64)))
        got = result.reshape(self.slices, len(planes), *self.output_plane)[:, chosen]
        error = np.abs(got - expected).max() / np.abs(expected).max()
        if not error <= (0 if self.is_maximum else SUM_TOLERANCES[self.type_name]):
            raise WrongResultError(f"the result is wrong, by {error:.3g} of the greatest value")
