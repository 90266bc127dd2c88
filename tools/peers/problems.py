"""A row as PyTorch tensors and parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from parameters import NotOfferedError, Parameters
from results import Row
from texels import FORMATS

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "u8": torch.uint8}
CONVERSION_KEYS = {"image", "output_type", "channel_scale", "channel_bias", "letterbox"}


@dataclass
class Launch:
    """What is timed: `run(*arguments())`, where each call of `arguments` makes another set of inputs."""

    run: Callable[..., torch.Tensor]
    arguments: Callable[[], tuple[torch.Tensor, ...]]
    capturable: bool = True


class Problem(Parameters):
    def __init__(self, row: Row, boxes_folder: Path, device: str) -> None:
        super().__init__(row)
        # The type of a row with an image is its output's.
        output_type = self.keys.get("output_type", self.type_name if row.reads_image else "same")
        if self.type_name not in TYPES or output_type not in (*TYPES, "same") or self.keys.get("live") == "0":
            raise NotOfferedError
        if "input_scale" in self.keys:  # PyTorch pools quantised tensors only on the CPU.
            raise NotOfferedError
        self.backward = row.backward
        self.has_boxes = row.has_boxes
        self.converts = not CONVERSION_KEYS.isdisjoint(self.keys)
        self.image = FORMATS[self.keys["image"]] if row.reads_image else None
        self.dtype = TYPES[self.type_name]
        self.output_dtype = TYPES.get(output_type)
        if self.image:  # Halves need no widening for an output of halves, but boxes would be rounded with them.
            stays = self.image.dtype == self.output_dtype == torch.float16 and not self.has_boxes
            self.dtype = torch.float16 if stays else torch.float32
        self.channels_last = row.fields["layout"].lower() == "nhwc"
        self.device = device
        self.boxes_file = boxes_folder / f"line-{row.fields['line']}.npy"
        last = torch.channels_last if self.axes == 2 else torch.channels_last_3d
        self.memory_format = last if self.channels_last else torch.contiguous_format

    def empty(self, shape: list[int]) -> torch.Tensor:
        return torch.empty(shape, dtype=self.dtype, device=self.device, memory_format=self.memory_format)

    def random(self, shape: list[int] | None = None) -> torch.Tensor:
        values = self.empty(shape or self.shape)
        return values.normal_() if self.dtype.is_floating_point else values.random_(0, 256)

    def boxes(self) -> torch.Tensor:
        """vkpool's own live boxes. torchvision takes them only in the type of the features."""
        live = self.integer("live", self.integer("rois"))
        return torch.from_numpy(np.load(self.boxes_file)[:live]).to(self.device, self.dtype)
