"""Random problems that make a network's input, solved by PyTorch: resizing, downsampling and conversions."""

from typing import Any

import numpy as np
import torch
import torch_cases
import torchvision_cases
from cases import FLOAT_TYPES, INTEGER_TYPES, NOT_FINITE, Case, Draw, Generator, KnownDifference
from torch.nn import functional
from torch_cases import solve

SOURCE = f"{torch_cases.SOURCE}, {torchvision_cases.SOURCE}"
LONGEST_LIST = 11


def resized_shapes(draw: Draw, axes: int) -> tuple[list[int], list[int]]:
    """An input's shape, and output sizes. One axis in some draws is as long as a frame's, where positions round."""
    shape = draw.shape(axes)
    sizes = [draw.choice((cells, 2 * cells, max(cells // 2, 1), 1, *draw.integers(6, 1, 2 * cells))) for cells in shape]
    if draw.chance(0.2):
        axis = draw.integer(2, axes + 1)
        shape[:2] = 1, draw.integer(1, 4)
        shape[axis], sizes[axis] = draw.integers(2, 1, 4000 if axes < 3 else 300)
    return shape, sizes[2:]


def widened(case: Case, tensor: torch.Tensor) -> torch.Tensor:
    """Sums read bytes as floats."""
    if case.type_name == "u8":
        case.output_type = "f32"
    return tensor.float()


def interpolate(draw: Draw) -> Case:
    mode = draw.choice(("nearest", "bilinear", "bilinear", "area"))
    axes = 2 if mode == "bilinear" and draw.chance(0.97) else draw.integer(1, 3)
    shape, sizes = resized_shapes(draw, axes)
    keys: dict[str, Any] = {"size": sizes}
    if mode != "nearest" or draw.chance():
        keys["mode"] = mode
    if draw.chance(0.7 if mode == "bilinear" else 0.02):
        keys["align_corners"] = mode != "bilinear" or draw.chance(0.7)
    case = draw.case("torch.interpolate", keys, (*FLOAT_TYPES, "u8"))
    case.bounded = True
    # PyTorch multiplies an infinity by a bilinear weight of 0, where vkpool leaves the cell out.
    values = draw.values(shape, case.type_name, () if mode == "bilinear" else (*NOT_FINITE, -0.0))

    def run(tensor: torch.Tensor) -> Any:
        if case.layout == "nhwc" and axes > 1:  # PyTorch has other code for this layout.
            tensor = tensor.contiguous(memory_format=torch.channels_last if axes == 2 else torch.channels_last_3d)
        return functional.interpolate(tensor if mode == "nearest" else widened(case, tensor), **keys)

    return solve(case, draw, {"input": values}, run, backward=False)


def downsample(draw: Draw) -> Case:
    shape, sizes = resized_shapes(draw, 2)
    reduction = draw.choice(("average", "min", "max"))
    case = draw.case("image.downsample", {"output_size": sizes, "reduction": reduction}, (*FLOAT_TYPES, "u8"))
    case.bounded = True

    def run(tensor: torch.Tensor) -> Any:
        if reduction == "average":
            return functional.adaptive_avg_pool2d(widened(case, tensor), sizes)
        sign = -1 if reduction == "min" else 1
        return (sign * functional.adaptive_max_pool2d(sign * tensor.float(), sizes)).to(tensor.dtype)

    values = draw.values(shape, case.type_name, (*NOT_FINITE, -0.0))
    return solve(case, draw, {"input": values}, run, backward=False)


def per_channel(draw: Draw, case: Case, key: str, channels: int, spread: float) -> torch.Tensor:
    """States the key with one value, or one for each channel, and gives it in a shape that broadcasts."""
    count = channels if channels <= LONGEST_LIST and draw.chance(0.7) else 1
    values = draw.random.normal(0, spread, count).astype(np.float32)
    if draw.chance(0.3):  # Halves make ties.
        values[:] = np.round(2 * values) / 2
    case.keys[key] = values.tolist()
    return torch.from_numpy(values).view(-1, *[1] * (case.arrays["expected_output"].ndim - 2))


def in_letterbox(draw: Draw, case: Case, result: torch.Tensor) -> torch.Tensor:
    inner = result.shape[2:]
    outer = case.keys["letterbox"] = [size + draw.choice((0, 1, draw.integer(2, 40))) for size in inner]
    top, left = ((whole - size) // 2 for whole, size in zip(outer, inner, strict=True))
    if draw.chance():
        top, left = case.keys["letterbox_corner"] = [draw.integer(0, outer[i] - inner[i]) for i in range(2)]
    output = torch.zeros(*result.shape[:2], *outer)
    if draw.chance(0.7):
        output[:] = per_channel(draw, case, "letterbox_value", result.shape[1], 100)
    output[:, :, top : top + inner[0], left : left + inner[1]] = result
    return output


def converted(draw: Draw, generators: list[Generator]) -> Case:
    """Another draw's forward pass, with some of a scale, a bias, a letterbox and another type."""
    case = draw.choice(generators)(draw)
    if case.refused:
        raise KnownDifference("a refused problem has no result to convert")
    case.arrays = {name: values for name, values in case.arrays.items() if "grad" not in name}
    case.bounded = True
    result = torch.from_numpy(case.arrays["expected_output"]).float()
    if draw.chance(0.6):
        result = result * per_channel(draw, case, "channel_scale", result.shape[1], draw.choice((1, 100)))
    if draw.chance(0.6):
        result = result + per_channel(draw, case, "channel_bias", result.shape[1], draw.choice((1, 100)))
    if result.ndim == 4 and "expected_indices" not in case.arrays and draw.chance():
        result = in_letterbox(draw, case, result)
    if draw.chance(0.7):
        case.output_type = case.keys["output_type"] = draw.choice((*FLOAT_TYPES, *INTEGER_TYPES))
    output = result.numpy()
    if integers := INTEGER_TYPES.get(case.output_type or case.type_name):
        limits = np.iinfo(integers)
        output = result.nan_to_num(0).round().clamp(limits.min, limits.max).numpy().astype(limits.dtype)
    case.arrays["expected_output"] = output
    return case


def converted_window(draw: Draw) -> Case:
    return converted(draw, [pool for pool in torch_cases.GENERATORS if pool is not torch_cases.max_unpool])


def converted_resize(draw: Draw) -> Case:
    return converted(draw, [interpolate, interpolate, downsample])


def converted_crop(draw: Draw) -> Case:
    return converted(draw, [*torchvision_cases.GENERATORS, torchvision_cases.roi_align])


GENERATORS: list[Generator] = [interpolate, downsample, converted_window, converted_resize, converted_crop]
