"""All that a run needs beyond its device and its data, worked out once for a problem and the form of its arrays."""

import ctypes
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _library
from ._arrays import Array, dtype_of, type_of
from ._library import (
    ACCESS_READ,
    ACCESS_WRITE,
    CHANNELS_FIRST,
    CHANNELS_LAST,
    MAX_RANK,
    ROLES,
    TYPES,
    Error,
    Opaque,
    Tensor,
)
from ._problem import Keys, parse

# The names of a case's files, where they are not the role's.
ROLE_NAMES = {name: name for name in ROLES} | {"rois": "boxes", "input0": "input", "grad_input0": "grad_input"}
# Those that a front end reads, but for a pyramid's further maps.
INPUT_ROLES = [name for name, role in ROLES.items() if _library.tensors_at(Opaque(), role) and not name[-1].isdigit()]


class Form(NamedTuple):
    role: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Slot(NamedTuple):
    """How a role's memory lies."""

    role: str
    word: int  # Of its pointer, in a vkp_arrays. Its size follows.
    dtype: np.dtype[Any]
    shape: tuple[int, ...]  # In memory order.
    to_memory: tuple[int, ...]  # The transpositions between the caller's axes and that order.
    from_memory: tuple[int, ...]


class Call(NamedTuple):
    ops: list[Any]  # Forward, and then backward if there is a gradient.
    inputs: list[Slot]
    results: list[Slot]


def forms_of(arrays: Mapping[str, Array]) -> tuple[tuple[Any, ...], ...]:
    return tuple([(role, array.dtype, array.shape, array.strides) for role, array in arrays.items()])


def _word_of(role: str) -> int:
    arrays = Opaque()
    return int(_library.arrays_at(arrays, ROLES[role]) - ctypes.addressof(arrays)) // ctypes.sizeof(ctypes.c_size_t)


def _memory_order(rank: int, layout: int) -> list[int]:
    return [0, *range(2, rank), 1] if layout == CHANNELS_LAST and rank > 2 else list(range(rank))


def _is_packed(form: Form, order: list[int]) -> bool:
    step = form.dtype.itemsize
    for axis in reversed(order):
        if form.shape[axis] > 1 and form.strides[axis] != step:
            return False
        step *= form.shape[axis]
    return True


class _Axes(NamedTuple):
    """The order in which the caller's arrays have the axes of the library's tensors."""

    layout: int
    lacks_batch: bool

    def listed(self, role: str, rank: int) -> list[int]:
        """The tensor's axis at each of the array's."""
        is_map = role.startswith(("input", "output", "grad_", "indices"))
        return _memory_order(rank, self.layout if is_map else CHANNELS_FIRST)[self.lacks_batch :]

    def to_memory(self, role: str, rank: int, layout: int) -> list[int]:
        listed = self.listed(role, rank)
        return [listed.index(axis) for axis in _memory_order(rank, layout) if axis in listed]

    def describe(self, form: Form) -> Tensor:
        rank = len(form.shape) + self.lacks_batch
        if not 1 <= rank <= MAX_RANK:
            raise Error(f"{form.role}: the shape is {form.shape}, but a tensor has 1 to {MAX_RANK} axes", "tensor_rank")
        tensor = Tensor(type=type_of(form.role, form.dtype), rank=rank, shape=(1,))
        for axis, size in zip(self.listed(form.role, rank), form.shape, strict=True):
            tensor.shape[axis] = size
        # Either layout is taken as it lies. Any other strides are packed first, so that no gaps are uploaded.
        layouts = (self.layout, CHANNELS_FIRST + CHANNELS_LAST - self.layout)
        packed = (layout for layout in layouts if _is_packed(form, self.to_memory(form.role, rank, layout)))
        tensor.layout = next(packed, self.layout) if form.role.startswith(("input", "indices")) else CHANNELS_FIRST
        return tensor

    def slot(self, role: str, tensor: Tensor, dtype: np.dtype[Any]) -> Slot:
        to_memory = self.to_memory(role, tensor.rank, tensor.layout)
        listed = self.listed(role, tensor.rank)
        shape = tuple(tensor.shape[listed[axis]] for axis in to_memory)
        return Slot(role, _word_of(role), dtype, shape, tuple(to_memory), tuple(np.argsort(to_memory).tolist()))


def _build(problem: Any, axes: _Axes, forms: dict[str, Form]) -> list[Any]:
    tensors, forward = Opaque(), Opaque()
    for role, form in forms.items():
        if tensor := _library.tensors_at(tensors, ROLES[role]):
            tensor[0] = axes.describe(form)
    _library.problem_build(problem, tensors, forward)
    if "grad_output" not in forms:
        return [forward]
    backward = Opaque()
    _library.op_backward(forward, None, backward)
    return [forward, backward]


def _require_form(form: Form, slot: Slot) -> None:
    shape = tuple(slot.shape[axis] for axis in slot.from_memory)
    if form.shape != shape or form.dtype.name != slot.dtype.name:
        raise Error(f"{form.role} is {form.dtype} {form.shape}, but must be {slot.dtype} {shape}", "tensor_mismatch")


@functools.lru_cache(maxsize=256)
def first_role(text: str, keys: Keys) -> str:
    """What a tensor without a name is: the feature map, or the boxes of an operator that has none."""
    needs = _library.ProblemInputs()
    _library.problem_needs(parse(text, keys), 0, needs)
    return "input" if needs.levels > 0 else "boxes"


@functools.lru_cache(maxsize=256)
def prepare(text: str, keys: Keys, given: tuple[tuple[Any, ...], ...]) -> Call:
    """Needs no device, and raises what the library refuses."""
    forms = {form[0]: Form(*form) for form in given}
    problem, needs, lacks_batch = parse(text, keys), _library.ProblemInputs(), ctypes.c_bool()
    _library.problem_needs(problem, 0, needs)
    if "input" in forms:
        _library.problem_lacks_batch(problem, len(forms["input"].shape), lacks_batch)
    axes = _Axes(needs.layout, lacks_batch.value)
    call = Call(_build(problem, axes, forms), [], [])
    as_bits = "input" in forms and forms["input"].dtype.name == "uint16"  # As under type=bf16.
    for role in sorted(ROLES, key=lambda role: role != "output"):
        uses = [(op, access) for op in call.ops if (access := _library.op_access(op, ROLES[role]))]
        is_gradient_sum = role.startswith("grad_input") and any(access & ACCESS_READ for _, access in uses)
        is_written = any(access & ACCESS_WRITE for _, access in uses)
        if role in forms and (not uses or (is_written and not is_gradient_sum)):
            raise Error(f"{text.split()[0]} reads no tensor named {role}", "tensor_mismatch")
        if uses:
            tensor = _library.op_tensor(uses[0][0], ROLES[role])
            dtype = np.dtype(np.uint16) if as_bits and tensor.type == TYPES["bf16"] else dtype_of(tensor.type)
            slot = axes.slot(role, tensor, dtype)
            if role in forms:
                _require_form(forms[role], slot)
            (call.results if is_written else call.inputs).append(slot)
    return call
