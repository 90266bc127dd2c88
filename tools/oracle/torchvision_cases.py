"""Random problems solved by torchvision."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torchvision
from cases import NOT_FINITE, Array, Case, Draw, Generator
from torch_cases import solve
from torchvision import ops

SOURCE = f"torchvision {torchvision.__version__} CPU"


def roi_case(draw: Draw, name: str, keys: dict[str, Any], inverted: bool, special: tuple[float, ...] = ()) -> Case:
    position_sensitive = name.startswith("ps_")
    bins = draw.integers(2, 1, 4 if position_sensitive else 8)
    keys = {"output_size": bins, "spatial_scale": draw.scale(), **keys}
    case = draw.case(f"torchvision.{name}", keys)
    case.exact = name == "roi_pool"
    shape = [*draw.shape(2)[:2], *draw.integers(2, 1, 64)]
    if position_sensitive:
        shape[1] = draw.integer(1, 3) * bins[0] * bins[1]
    case.arrays["rois"] = draw.box_rows(shape[0], [size / keys["spatial_scale"] for size in shape[2:]], inverted)
    boxes = torch.from_numpy(case.arrays["rois"])
    values = draw.values(shape, case.type_name, special)
    return solve(case, draw, {"input": values}, lambda tensor: getattr(ops, name)(tensor, boxes, **keys))


def roi_pool(draw: Draw) -> Case:
    return roi_case(draw, "roi_pool", {}, inverted=True, special=NOT_FINITE)


def ps_roi_pool(draw: Draw) -> Case:
    return roi_case(draw, "ps_roi_pool", {}, inverted=True, special=NOT_FINITE)


def roi_align(draw: Draw) -> Case:
    samples, aligned = draw.integer(-1, 3), draw.chance()
    # The CPU kernel throws for an aligned box whose sample count is negative on one axis.
    inverted = samples > 0 or not aligned
    return roi_case(draw, "roi_align", {"sampling_ratio": samples, "aligned": aligned}, inverted)


def ps_roi_align(draw: Draw) -> Case:
    return roi_case(draw, "ps_roi_align", {"sampling_ratio": draw.integer(-1, 3)}, inverted=True)


def pyramid(draw: Draw, case: Case, size_key: str, inverted: bool) -> tuple[dict[str, Array], list[int]]:
    """Adds the keys of the levels, and the boxes. Returns the maps and the image's size."""
    finest = draw.integer(0, 3)
    steps = [2 ** (finest + level) for level in range(draw.integer(1, 5))]
    image = [steps[-1] * size for size in draw.integers(2, 2, max(48 >> (len(steps) - 1), 4))]
    case.keys["scales"] = [1 / step for step in steps]
    case.keys |= {size_key: draw.integer(2, max(image)), "canonical_level": finest + draw.integer(0, len(steps))}
    batch, channels = draw.shape(2)[:2]
    maps = {
        f"input{level}": draw.values([batch, channels, image[0] // step, image[1] // step], case.type_name)
        for level, step in enumerate(steps)
    }
    case.arrays["rois"] = draw.box_rows(batch, image, inverted)
    return maps, image


def by_image(rows: Array, batch: int, pool: Callable[[list[torch.Tensor]], torch.Tensor]) -> torch.Tensor:
    """A pooler takes a list of boxes for each image; vkpool keeps the caller's order."""
    crops = pool([torch.from_numpy(rows[rows[:, 0] == index, 1:]) for index in range(batch)])
    return crops[np.argsort(np.argsort(rows[:, 0], kind="stable"))]


def multiscale_roi_align(draw: Draw) -> Case:
    keys: dict[str, Any] = {"output_size": draw.integers(2, 1, 7), "sampling_ratio": draw.integer(-1, 3)}
    case = draw.case("torchvision.multiscale_roi_align", keys)
    maps, image = pyramid(draw, case, "canonical_scale", inverted=True)
    pooler = ops.MultiScaleRoIAlign(list(maps), **{key: value for key, value in keys.items() if key != "scales"})

    def run(*tensors: torch.Tensor) -> Any:
        named, batch = dict(zip(maps, tensors, strict=True)), len(tensors[0])
        return by_image(case.arrays["rois"], batch, lambda boxes: pooler(named, boxes, [tuple(image)] * batch))

    return solve(case, draw, maps, run)


GENERATORS: list[Generator] = [roi_pool, ps_roi_pool, roi_align, ps_roi_align, multiscale_roi_align]
