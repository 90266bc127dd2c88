"""Random problems solved by Detectron2's ROIPooler, or without it by torchvision on the levels that it chooses."""

import importlib.util
from typing import Any

import numpy as np
import torch
from cases import Case, Draw, Generator, KnownDifference
from torch_cases import solve
from torchvision import ops
from torchvision_cases import SOURCE as TORCHVISION
from torchvision_cases import by_image, pyramid

IS_INSTALLED = importlib.util.find_spec("detectron2") is not None
SOURCE = "Detectron2 CPU" if IS_INSTALLED else f"{TORCHVISION}, on Detectron2's levels"


def installed_pooler(keys: dict[str, Any], maps: list[torch.Tensor], boxes: list[torch.Tensor]) -> Any:
    from detectron2.modeling.poolers import ROIPooler
    from detectron2.structures import Boxes, RotatedBoxes

    kind = RotatedBoxes if keys["pooler_type"] == "ROIAlignRotated" else Boxes
    return ROIPooler(**keys)(maps, [kind(own) for own in boxes])


def composed_pooler(keys: dict[str, Any], maps: list[torch.Tensor], boxes: list[torch.Tensor]) -> Any:
    sizes = ops.box_area(torch.cat(boxes)).sqrt() / keys["canonical_box_size"]
    levels = (keys["canonical_level"] + (sizes + 1e-8).log2()).floor() + np.log2(keys["scales"][0])
    levels = levels.clamp(0, len(maps) - 1) if len(maps) > 1 else torch.zeros_like(levels)
    crops = []
    for level, (tensor, scale) in enumerate(zip(maps, keys["scales"], strict=True)):
        if keys["pooler_type"] == "ROIPool":
            own = ops.roi_pool(tensor, boxes, keys["output_size"], scale)
        else:
            own = ops.roi_align(
                tensor, boxes, keys["output_size"], scale, keys["sampling_ratio"], keys["pooler_type"] == "ROIAlignV2"
            )
        crops.append(torch.where((levels == level)[:, None, None, None], own, 0))
    return sum(crops)


def roi_pooler(draw: Draw) -> Case:
    kind, samples = draw.choice(("ROIAlign", "ROIAlignV2", "ROIPool", "ROIAlignRotated")), draw.integer(0, 3)
    if kind == "ROIAlignRotated" and not IS_INSTALLED:
        raise KnownDifference("rotated boxes, since Detectron2 is not installed")
    keys: dict[str, Any] = {"output_size": draw.integer(1, 7), "sampling_ratio": samples, "pooler_type": kind}
    case = draw.case("detectron2.roi_pooler", keys)
    # A box must not have a negative number of samples.
    inverted = kind in ("ROIAlign", "ROIPool") or (kind == "ROIAlignV2" and samples > 0)
    maps, _ = pyramid(draw, case, "canonical_box_size", inverted)
    case.exact, case.bounded = kind == "ROIPool", kind == "ROIAlignRotated"
    if kind == "ROIAlignRotated":
        images, first, last = np.hsplit(case.arrays["rois"], [1, 3])
        angles = draw.random.uniform(-180, 180, images.shape)
        case.arrays["rois"] = np.hstack([images, (first + last) / 2, last - first, angles]).astype(np.float32)
    pooler = installed_pooler if IS_INSTALLED else composed_pooler

    def run(*tensors: torch.Tensor) -> Any:
        return by_image(case.arrays["rois"], len(tensors[0]), lambda boxes: pooler(keys, list(tensors), boxes))

    return solve(case, draw, maps, run)


GENERATORS: list[Generator] = [roi_pooler]
