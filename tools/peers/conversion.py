"""What lies around an operator in a row of a frame: from texels to features, and from its result to the output."""

from collections.abc import Callable

import torch
from parameters import NotOfferedError
from problems import Launch, Problem

Step = Callable[[torch.Tensor], torch.Tensor]


def per_channel(problem: Problem, key: str, default: float, factor: float = 1) -> torch.Tensor | float:
    values = [factor * value for value in problem.numbers(key, default)]
    if len(values) == 1:
        return values[0]
    return torch.tensor(values, device=problem.device).view(-1, *[1] * problem.axes)


def letterbox(problem: Problem) -> Step:
    outer = problem.per_axis("letterbox")
    corner = problem.per_axis("letterbox_corner") if "letterbox_corner" in problem.keys else None
    border = per_channel(problem, "letterbox_value", 0)

    def run(result: torch.Tensor) -> torch.Tensor:
        rows, columns = result.shape[2:]
        top, left = corner or ((outer[0] - rows) // 2, (outer[1] - columns) // 2)
        output = result.new_zeros([*result.shape[:2], *outer]) + border
        output[:, :, top : top + rows, left : left + columns] = result
        return output

    return run


def to_output(problem: Problem) -> Step:
    """A normalised texel's unit joins the scale, since the result is the smaller tensor."""
    unit = 1 / problem.image.largest if problem.image else 1
    scale, bias = per_channel(problem, "channel_scale", 1, unit), per_channel(problem, "channel_bias", 0)
    scales, adds = unit != 1 or "channel_scale" in problem.keys, "channel_bias" in problem.keys
    place = letterbox(problem) if "letterbox" in problem.keys else None
    stated, order = problem.output_dtype, problem.memory_format

    def run(result: torch.Tensor) -> torch.Tensor:
        dtype = stated or result.dtype
        result = result * scale if scales else result
        result = result + bias if adds else result
        result = place(result) if place else result
        if result.is_floating_point() and not dtype.is_floating_point:
            result = result.round().clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max)
        return result.to(dtype, memory_format=order).contiguous(memory_format=order)

    return run


def converted(problem: Problem, launch: Launch) -> Launch:
    """`launch` takes the features first."""
    if problem.backward or problem.integer("return_indices", 0) or not launch.capturable:
        raise NotOfferedError
    finish, image = to_output(problem), problem.image
    if image is None:
        return Launch(lambda *tensors: finish(launch.run(*tensors)), launch.arguments)
    channels, dtype = problem.shape[1], problem.dtype
    # torchvision would make a copy with channels first.
    order = torch.contiguous_format if problem.has_boxes else problem.memory_format
    boxes = launch.arguments()[1:]

    def run(texels: torch.Tensor, *rest: torch.Tensor) -> torch.Tensor:
        return finish(launch.run(image.features(texels, channels).to(dtype, memory_format=order), *rest))

    return Launch(run, lambda: (image.random(problem.shape, problem.device), *(each.clone() for each in boxes)))
