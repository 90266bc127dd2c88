"""Random problems solved by PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from cases import FLOAT_TYPES, NOT_FINITE, Array, Case, Draw, Generator, representable
from torch.nn import functional

SOURCE = f"PyTorch {torch.__version__} CPU"

# With one thread, the last of equal unpooling indices is the one that stays.
torch.set_num_threads(1)


def solve(case: Case, draw: Draw, inputs: dict[str, Array], run: Callable[..., Any], backward: bool = True) -> Case:
    """Adds the inputs, and what `run` and autograd make of them, or marks the case as refused."""
    case.arrays |= inputs
    backward = backward and case.type_name in FLOAT_TYPES
    tensors = [torch.from_numpy(values).requires_grad_(backward) for values in inputs.values()]
    try:
        result = run(*tensors)
    except (RuntimeError, ValueError):
        case.refused = True
        return case
    output, indices = result if isinstance(result, tuple) else (result, None)
    case.arrays["expected_output"] = output.detach().numpy()
    if indices is not None and case.keys["return_indices"]:
        case.arrays["expected_indices"] = indices.numpy()
    if backward:
        case.arrays["grad_output"] = draw.values(output.shape, case.type_name)
        if output.requires_grad:
            output.backward(torch.from_numpy(case.arrays["grad_output"]))
        for name, tensor in zip(inputs, tensors, strict=True):
            gradient = torch.zeros_like(tensor) if tensor.grad is None else tensor.grad
            case.arrays[f"expected_grad_{name}"] = gradient.numpy()
    return case


def function(name: str, axes: int) -> Any:
    return getattr(functional, f"{name}{axes}d")


def window_keys(draw: Draw, axes: int, padded: bool) -> dict[str, Any]:
    sizes = draw.integers(axes, 1, 5 if axes < 3 else 3)
    keys: dict[str, Any] = {"kernel_size": sizes, "ceil_mode": draw.chance()}
    if draw.chance(0.8):
        keys["stride"] = draw.integers(axes, 1, 4)
    if padded:
        keys["padding"] = [draw.integer(0, size // 2 + draw.chance(0.03)) for size in sizes]
    return keys


def max_pool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    keys = window_keys(draw, axes, padded=True)
    if draw.chance(0.4):
        keys["dilation"] = draw.integers(axes, 1, 3)
    case = draw.case("torch.max_pool", {**keys, "return_indices": draw.chance()}, (*FLOAT_TYPES, "u8"))
    case.exact = True
    values = draw.values(draw.shape(axes), case.type_name, (*NOT_FINITE, -0.0, 1e-40))

    def run(tensor: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output, indices = function("max_pool", axes)(tensor, **keys, return_indices=True)
        # A window without cells has index -1 here. PyTorch names a tap past the edge, and its backward pass follows it.
        has_cells = function("max_pool", axes)(torch.ones(tensor.shape), **keys, return_indices=True)[0] > 0
        if tensor.requires_grad and not has_cells.all():
            cells = tensor.flatten(2).gather(2, torch.where(has_cells, indices, 0).flatten(2)).view(output.shape)
            output = torch.where(has_cells, cells, output.detach())
        return output, torch.where(has_cells, indices, -1)

    return solve(case, draw, {"input": values}, run)


def avg_pool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    keys = window_keys(draw, axes, padded=True)
    if draw.chance(0.7):
        keys["count_include_pad"] = draw.chance()
    if axes > 1 and draw.chance(0.2):
        keys["divisor_override"] = draw.integer(-3, 9)
    case = draw.case("torch.avg_pool", keys)
    values = draw.values(draw.shape(axes), case.type_name, NOT_FINITE)
    return solve(case, draw, {"input": values}, lambda tensor: function("avg_pool", axes)(tensor, **keys))


def lp_pool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    keys = window_keys(draw, axes, padded=False)
    keys["norm_type"] = draw.choice((1, 2, 3, 4, 0.5, 1.5, 2.5))
    if axes == 1:
        keys["kernel_size"] = keys["kernel_size"][0]
    case = draw.case("torch.lp_pool", keys)
    shape = draw.shape(axes)
    # A root of a sum that nearly cancels has no accurate f32 value, so such powers get one sign in each plane.
    values = draw.values(shape, case.type_name)
    if keys["norm_type"] not in (1, 2, 4):
        signs = draw.random.choice((1.0, -1.0), shape[:2] + [1] * axes, p=(0.9, 0.1))
        values = representable((np.abs(values) + 0.125) * signs, case.type_name)

    def run(tensor: torch.Tensor) -> Any:
        # For a negative cell that no window holds, PyTorch multiplies a NaN derivative by 0. Here it has no gradient.
        ones = torch.ones(shape, requires_grad=True)
        (reach,) = torch.autograd.grad(function("lp_pool", axes)(ones, **keys).sum(), ones)
        return function("lp_pool", axes)(torch.where(reach > 0, tensor, tensor.detach()), **keys)

    return solve(case, draw, {"input": values}, run)


def adaptive_max_pool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    sizes = draw.integers(axes, 1, 10)
    case = draw.case("torch.adaptive_max_pool", {"output_size": sizes, "return_indices": draw.chance()})
    case.exact = True
    values = draw.values(draw.shape(axes), case.type_name, (*NOT_FINITE, -0.0))
    pool = function("adaptive_max_pool", axes)
    return solve(case, draw, {"input": values}, lambda tensor: pool(tensor, sizes, return_indices=True))


def adaptive_avg_pool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    sizes = draw.integers(axes, 1, draw.choice((1, 10, 10)))
    case = draw.case("torch.adaptive_avg_pool", {"output_size": sizes})
    values = draw.values(draw.shape(axes), case.type_name, NOT_FINITE)
    return solve(case, draw, {"input": values}, lambda tensor: function("adaptive_avg_pool", axes)(tensor, sizes))


def max_unpool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    shape = draw.shape(axes)
    sizes, strides = draw.integers(axes, 2, 4), draw.integers(axes, 1, 3)
    pads = [draw.integer(0, (size - 1) // 2) for size in sizes]
    keys: dict[str, Any] = {"kernel_size": sizes, "stride": strides, "padding": pads}
    output = [(cells - 1) * s - 2 * p + k for cells, k, s, p in zip(shape[2:], sizes, strides, pads, strict=True)]
    if draw.chance():
        changes = [draw.integer(1 - stride, stride - 1 + draw.chance(0.1)) for stride in strides]
        output = [max(size + change, 1) for size, change in zip(output, changes, strict=True)]
        keys["output_size"] = output
    case = draw.case("torch.max_unpool", keys)
    case.exact = True
    case.arrays["indices"] = draw.random.integers(0, int(np.prod(output)), shape)
    indices = torch.from_numpy(case.arrays["indices"])
    values = draw.values(shape, case.type_name, NOT_FINITE)
    return solve(case, draw, {"input": values}, lambda tensor: function("max_unpool", axes)(tensor, indices, **keys))


def spp(draw: Draw) -> Case:
    sizes = [5, 9, 13] if draw.chance() else [2 * half + 1 for half in draw.integers(draw.integer(1, 4), 0, 6)]
    include_input, reverse = draw.chance(0.7), draw.chance()
    keys = {"kernel_sizes": sizes, "include_input": include_input, "reverse": reverse}
    case = draw.case("torch.spp", keys, (*FLOAT_TYPES, "u8"))
    case.exact = True

    def run(tensor: torch.Tensor) -> torch.Tensor:
        slices = [tensor] * include_input + [functional.max_pool2d(tensor, size, 1, size // 2) for size in sizes]
        return torch.cat(slices[::-1] if reverse else slices, 1)

    return solve(case, draw, {"input": draw.values(draw.shape(2), case.type_name, NOT_FINITE)}, run)


def by_name(draw: Draw) -> Case:
    """An operator under PyTorch's own name, mostly without a batch axis, and with None or a whole shape for a size."""
    axes, name = (
        draw.integer(1, 3),
        draw.choice(("max_pool", "avg_pool", "lp_pool", "adaptive_max_pool", "adaptive_avg_pool", "max_unpool")),
    )
    shape = [1, draw.integer(1, 5), *draw.integers(axes, 3, 9)]
    keys: dict[str, Any] = {"kernel_size": draw.integer(1, 3)} | ({"norm_type": 2} if name == "lp_pool" else {})
    if name.startswith("adaptive"):
        keys = {"output_size": [None if axes > 1 and draw.chance(0.4) else draw.integer(1, 6) for _ in range(axes)]}
    case = draw.case(f"torch.{name}{axes}d", keys)
    case.exact, case.unbatched = "max" in name, draw.chance(0.8)
    further = []
    if name == "max_unpool":
        keys["output_size"] = [1, draw.integer(1, 5), *(size * keys["kernel_size"] for size in shape[2:])]
        case.arrays["indices"] = draw.random.integers(0, int(np.prod(keys["output_size"][2:])), shape)
        further = [torch.from_numpy(case.arrays["indices"])]

    def run(tensor: torch.Tensor) -> Any:
        pool = function(name, axes)
        return (
            pool(tensor[0], *(indices[0] for indices in further), **keys)[None]
            if case.unbatched
            else pool(tensor, *further, **keys)
        )

    return solve(case, draw, {"input": draw.values(shape, case.type_name)}, run)


def quantized(draw: Draw) -> Case:
    axes, name = draw.integer(1, 3), draw.choice(("avg_pool", "avg_pool", "adaptive_avg_pool", "max_pool"))
    keys: dict[str, Any] = (
        {"output_size": draw.integers(axes, 1, 6)}
        if name.startswith("adaptive")
        else window_keys(draw, axes, padded=True)
    )
    if name == "avg_pool":
        keys["count_include_pad"] = draw.chance()
        if axes > 1 and draw.chance(0.2):
            keys["divisor_override"] = draw.integer(-3, 9)
    case = draw.case(f"torch.{name}", {}, ("u8", "i8"))
    scale, zero_point = (quantization := draw.quantization("input", case.type_name)).values()
    case.keys = keys | quantization
    # Other numbers of channels, and a plane of one cell, take paths that round some halves the other way.
    shape = [draw.integer(1, 3), draw.integer(2, 3), *draw.integers(axes, 5, (70, 24, 9)[axes - 1])]

    def run(tensor: torch.Tensor) -> Any:
        return function(name, axes)(
            torch._make_per_tensor_quantized_tensor(tensor, scale, zero_point), **keys
        ).int_repr()

    return solve(case, draw, {"input": draw.values(shape, case.type_name)}, run)


GENERATORS: list[Generator] = [
    max_pool,
    avg_pool,
    lp_pool,
    adaptive_max_pool,
    adaptive_avg_pool,
    max_unpool,
    spp,
    by_name,
    quantized,
]
