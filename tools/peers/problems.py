"""A row as PyTorch tensors and parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from results import Row
from texels import FORMATS

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "u8": torch.uint8}
CONVERSION_KEYS = {"image", "output_type", "channel_scale", "channel_bias", "letterbox"}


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
        self.keys = row.words
        # The type of a row with an image is its output's.
        output_type = self.keys.get("output_type", fields["type"] if row.reads_image else "same")
        if fields["type"] not in TYPES or output_type not in (*TYPES, "same") or self.keys.get("live") == "0":
            raise NotOfferedError
        self.operator = fields["op"]
        self.backward = row.backward
        self.has_boxes = row.has_boxes
        self.converts = not CONVERSION_KEYS.isdisjoint(self.keys)
        self.image = FORMATS[self.keys["image"]] if row.reads_image else None
        self.dtype = TYPES[fields["type"]]
        self.output_dtype = TYPES.get(output_type)
        if self.image:  # Halves need no widening for an output of halves, but boxes would be rounded with them.
            stays = self.image.dtype == self.output_dtype == torch.float16 and not self.has_boxes
            self.dtype = torch.float16 if stays else torch.float32
        self.channels_last = fields["layout"] == "nhwc"
        self.device = device
        self.boxes_file = boxes_folder / f"line-{fields['line']}.npy"
        self.shape = [int(size) for size in fields["nchw"].split(",")]
        self.stated_axes = len(self.shape) - 2
        if self.stated_axes == 1:  # PyTorch itself pools a line as a plane of one row.
            self.shape.insert(2, 1)
        self.axes = len(self.shape) - 2
        last = torch.channels_last if self.axes == 2 else torch.channels_last_3d
        self.memory_format = last if self.channels_last else torch.contiguous_format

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
        return torch.empty(shape, dtype=self.dtype, device=self.device, memory_format=self.memory_format)

    def random(self, shape: list[int] | None = None) -> torch.Tensor:
        values = self.empty(shape or self.shape)
        return values.normal_() if self.dtype.is_floating_point else values.random_(0, 256)

    def boxes(self) -> torch.Tensor:
        """vkpool's own live boxes. torchvision takes them only in the type of the features."""
        live = self.integer("live", self.integer("rois"))
        return torch.from_numpy(np.load(self.boxes_file)[:live]).to(self.device, self.dtype)
