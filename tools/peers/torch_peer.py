"""Windows and resizing in PyTorch, and converted crops, eager or compiled."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch
import torchvision_peer
from conversion import converted
from parameters import NotOfferedError
from problems import Launch, Problem
from torch.nn import functional

Pool = Callable[[torch.Tensor], torch.Tensor]


def spatial_pyramid(problem: Problem, pool: Callable[[torch.Tensor, int], torch.Tensor]) -> Pool:
    """Each pool is made from the one before where it can be, as in YOLO's SPPF."""
    sizes = [int(size) for size in problem.numbers("kernel_sizes")]
    first = 1 - problem.integer("include_input", 1)
    reverse = problem.integer("reverse", 0)

    def run(values: torch.Tensor) -> torch.Tensor:
        slices, reached = [values], 1
        for size in sizes:
            slices.append(pool(slices[-1], size - reached + 1) if size > reached else pool(values, size))
            reached = size
        return torch.cat(slices[first:][::-1] if reverse else slices[first:], dim=1)

    return run


def interpolation(problem: Problem) -> Pool:
    size, mode = problem.per_axis("size"), problem.keys.get("mode", "nearest")
    corners = bool(problem.integer("align_corners", 0)) or None
    dtype = problem.dtype if mode == "nearest" or problem.dtype.is_floating_point else torch.float32
    return lambda values: functional.interpolate(values.to(dtype), size, mode=mode, align_corners=corners)


def downsampling(problem: Problem) -> Pool:
    size, reduction = problem.per_axis("output_size"), problem.keys.get("reduction", "average")
    if not problem.dtype.is_floating_point:
        raise NotOfferedError
    if reduction == "min":
        return lambda values: -functional.adaptive_max_pool2d(-values, size)
    pool = functional.adaptive_max_pool2d if reduction == "max" else functional.adaptive_avg_pool2d
    return lambda values: pool(values, size)


def parameters(problem: Problem) -> tuple[Any, ...]:
    if problem.operator.startswith("torch.adaptive_"):
        return (problem.per_axis("output_size"),)
    ceil_mode = bool(problem.integer("ceil_mode", 0))
    if problem.operator == "torch.max_pool":
        return (*problem.window(), problem.per_axis("dilation", 1), ceil_mode)
    if problem.operator == "torch.avg_pool":
        divisor = problem.integer("divisor_override", 0) or None
        return (*problem.window(), ceil_mode, bool(problem.integer("count_include_pad", 1)), divisor)
    if problem.operator == "torch.lp_pool":
        return (problem.numbers("norm_type")[0], *problem.window()[:2], ceil_mode)
    raise NotOfferedError


def forward(problem: Problem, *, indices: bool) -> Callable[[torch.Tensor], Any]:
    if problem.operator == "torch.spp":
        return spatial_pyramid(problem, lambda values, size: functional.max_pool2d(values, size, 1, size // 2))
    if problem.operator == "torch.interpolate":
        return interpolation(problem)
    if problem.operator == "image.downsample":
        return downsampling(problem)
    settings = parameters(problem)
    name = f"{problem.operator.removeprefix('torch.')}{problem.axes}d"
    function = getattr(functional, name + "_with_indices" * indices)
    return lambda values: function(values, *settings)


def backward(problem: Problem) -> Launch:
    """The kernel that autograd would call, with the winners already saved."""
    aten, axes = torch.ops.aten, problem.axes
    kernels = {
        "torch.max_pool": f"max_pool{axes}d_with_indices_backward",
        "torch.avg_pool": f"avg_pool{axes}d_backward",
        "torch.adaptive_max_pool": f"adaptive_max_pool{axes}d_backward",
        "torch.adaptive_avg_pool": f"_adaptive_avg_pool{axes}d_backward",
    }
    if problem.operator not in kernels:
        raise NotOfferedError
    kernel = getattr(aten, kernels[problem.operator]).default
    settings = () if "adaptive" in problem.operator else parameters(problem)
    maximum = "max" in problem.operator
    pool = forward(problem, indices=maximum)

    def arguments() -> tuple[torch.Tensor, ...]:
        values = problem.random()
        output, *winners = pool(values) if maximum else (pool(values),)
        return (problem.random(list(output.shape)), values, *winners)

    return Launch(lambda gradient, values, *winners: kernel(gradient, values, *settings, *winners), arguments)


def eager(problem: Problem) -> Launch:
    if problem.backward:
        return backward(problem)
    if problem.has_boxes and problem.converts:
        return converted(problem, torchvision_peer.operator(problem))
    launch = Launch(forward(problem, indices=bool(problem.integer("return_indices", 0))), lambda: (problem.random(),))
    return converted(problem, launch) if problem.converts else launch


def compiled(problem: Problem) -> Launch:
    launch = eager(problem)
    torch.compiler.reset()
    return Launch(torch.compile(launch.run, dynamic=False, fullgraph=True), launch.arguments)


class CompiledError(Exception):
    """Ends a call once its kernels are compiled."""


def fill_compile_cache(problem: Problem) -> None:
    """Compiles without running: a first run tunes the kernels by timing them, which needs the GPU to itself."""

    def stop(*_: torch.Tensor) -> None:
        raise CompiledError

    def backend(graph: torch.fx.GraphModule, inputs: list[torch.Tensor]) -> Callable[..., None]:
        torch._dynamo.lookup_backend("inductor")(graph, inputs)
        return stop

    launch = eager(problem)
    torch.compiler.reset()
    with contextlib.suppress(CompiledError):
        torch.compile(launch.run, backend=backend, dynamic=False, fullgraph=True)(*launch.arguments())
