"""A row as PyTorch tensors and parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from results import Row

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "u8": torch.uint8}


class NotOfferedError(Exception):
    """The peer has no such operator."""


@dataclass
class Launch:
    """What is timed: `run(*arguments())`, where each call of `arguments` makes another set of inputs."""

    run: Callable[..., torch.Tensor]
    arguments: Callable[[], tuple[torch.Tensor, ...]]
    capturable: bool = True


class Problem:
    def __init__(self, row: Row, boxes_folder: Path, device: str) -> None:
        fields = {column: text.lower() for column, text in row.fields.items()}
        self.keys = dict(word.split("=", 1) for word in fields["params"].split())
        if fields["type"] not in TYPES or "live" in self.keys:
            raise NotOfferedError
        self.operator = fields["op"]
        self.backward = row.backward
        self.dtype = TYPES[fields["type"]]
        self.channels_last = fields["layout"] == "nhwc"
        self.device = device
        self.boxes_file = boxes_folder / f"line-{fields['line']}.npy"
        self.shape = [int(size) for size in fields["nchw"].split(",")]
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

    def empty(self, shape: list[int]) -> torch.Tensor:
        last = torch.channels_last if self.axes == 2 else torch.channels_last_3d
        order = last if self.channels_last else torch.contiguous_format
        return torch.empty(shape, dtype=self.dtype, device=self.device, memory_format=order)

    def random(self, shape: list[int] | None = None) -> torch.Tensor:
        values = self.empty(shape or self.shape)
        return values.normal_() if self.dtype.is_floating_point else values.random_(0, 256)

    def boxes(self) -> torch.Tensor:
        """vkpool's own boxes. torchvision takes them only in the type of the features."""
        return torch.from_numpy(np.load(self.boxes_file)).to(self.device, self.dtype)
