"""Window pooling in cuDNN, called directly in the library that PyTorch loads."""

import ctypes
import functools
import re
from collections.abc import Sequence
from pathlib import Path

import torch
import torch_peer
from parameters import NotOfferedError
from problems import Launch, Problem

TYPES = {torch.float32: 0, torch.float16: 2, torch.bfloat16: 9}
MAXIMUM, AVERAGE_WITH_PADDING, AVERAGE_WITHOUT_PADDING = 0, 1, 2
PROPAGATE_NAN = 1
ONE, ZERO = ctypes.c_float(1), ctypes.c_float(0)

Window = tuple[Sequence[int], Sequence[int], Sequence[int]]


@functools.cache
def library() -> ctypes.CDLL:
    torch.backends.cudnn.version()
    loaded = re.search(r"/.*/libcudnn\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.MULTILINE)
    found = ctypes.CDLL(loaded[0] if loaded else "libcudnn.so.9")
    found.cudnnGetErrorString.restype = ctypes.c_char_p
    return found


def call(name: str, *arguments: object) -> None:
    if status := getattr(library(), name)(*arguments):
        raise RuntimeError(f"{name}: {library().cudnnGetErrorString(status).decode()}")


def create(name: str) -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    call(name, ctypes.byref(made))
    return made


def integers(values: Sequence[int]) -> object:
    return (ctypes.c_int * len(values))(*values)


@functools.cache
def handle() -> ctypes.c_void_p:
    return create("cudnnCreate")


@functools.cache
def tensor_descriptor(dtype: torch.dtype, shape: tuple[int, ...], strides: tuple[int, ...]) -> ctypes.c_void_p:
    descriptor = create("cudnnCreateTensorDescriptor")
    call("cudnnSetTensorNdDescriptor", descriptor, TYPES[dtype], len(shape), integers(shape), integers(strides))
    return descriptor


def operands(*tensors: torch.Tensor) -> list[ctypes.c_void_p]:
    pairs = [(tensor_descriptor(t.dtype, tuple(t.shape), t.stride()), ctypes.c_void_p(t.data_ptr())) for t in tensors]
    return [pointer for pair in pairs for pointer in pair]


class Pooling:
    def __init__(self, problem: Problem, mode: int, window: Window) -> None:
        sizes, strides, pads = window
        self.problem = problem
        self.descriptor = create("cudnnCreatePoolingDescriptor")
        lists = [integers(values) for values in (sizes, pads, strides)]
        call("cudnnSetPoolingNdDescriptor", self.descriptor, mode, PROPAGATE_NAN, len(sizes), *lists)
        axes = zip(problem.shape[2:], sizes, strides, pads, strict=True)
        self.output_shape = problem.shape[:2] + [(n + 2 * pad - size) // step + 1 for n, size, step, pad in axes]

    def run(self, name: str, shape: list[int], *inputs: torch.Tensor) -> torch.Tensor:
        result = self.problem.empty(shape)
        call("cudnnSetStream", handle(), ctypes.c_void_p(torch.cuda.current_stream().cuda_stream))
        call(
            name,
            handle(),
            self.descriptor,
            ctypes.byref(ONE),
            *operands(*inputs),
            ctypes.byref(ZERO),
            *operands(result),
        )
        return result

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.run("cudnnPoolingForward", self.output_shape, values)

    def backward(self, output: torch.Tensor, gradient: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        return self.run("cudnnPoolingBackward", self.problem.shape, output, gradient, values)


def pooling_for(problem: Problem) -> Pooling:
    lacking = any(problem.integer(key, 0) for key in ("ceil_mode", "divisor_override", "return_indices"))
    if lacking or max(problem.per_axis("dilation", 1)) > 1:
        raise NotOfferedError
    average = AVERAGE_WITH_PADDING if problem.integer("count_include_pad", 1) else AVERAGE_WITHOUT_PADDING
    mode = MAXIMUM if "max" in problem.operator else average
    if problem.operator in ("torch.max_pool", "torch.avg_pool"):
        return Pooling(problem, mode, problem.window())
    if problem.operator.startswith("torch.adaptive_"):
        shares = [divmod(n, bins) for n, bins in zip(problem.shape[2:], problem.per_axis("output_size"), strict=True)]
        if not any(rest for _, rest in shares):
            sizes = [size for size, _ in shares]
            return Pooling(problem, mode, (sizes, sizes, [0] * problem.axes))
    raise NotOfferedError


def check(problem: Problem, forward: torch_peer.Pool) -> None:
    """A call that was described wrongly must not pass for a fast one."""
    values = problem.random()
    expected = torch_peer.forward(problem, indices=False)(values)
    if not torch.allclose(forward(values), expected, rtol=0.02, atol=0.02):
        raise RuntimeError("its result differs from PyTorch's")


def launch(problem: Problem) -> Launch:
    if problem.device != "cuda" or problem.dtype not in TYPES or problem.converts:
        raise NotOfferedError
    if problem.operator == "torch.spp" and not problem.backward:
        square = functools.cache(lambda size: Pooling(problem, MAXIMUM, ([size] * 2, [1] * 2, [size // 2] * 2)))
        forward = torch_peer.spatial_pyramid(problem, lambda values, size: square(size).forward(values))
    else:
        pooling = pooling_for(problem)
        forward = pooling.forward
    check(problem, forward)
    if not problem.backward:
        return Launch(forward, lambda: (problem.random(),))

    def arguments() -> tuple[torch.Tensor, ...]:
        values = problem.random()
        return forward(values), problem.random(pooling.output_shape), values

    return Launch(pooling.backward, arguments)
