"""Running a problem on arrays."""

import collections
import ctypes
import functools
import os
import threading
import warnings
from typing import Any

import numpy as np

from . import _library
from ._arrays import Array, as_array
from ._call import INPUT_ROLES, ROLE_NAMES, first_role, forms_of, prepare
from ._library import ROLES, Error, c_text
from ._problem import Keys, key_texts, takes_key

_RESERVED_WORDS = 32  # At least those that end a vkp_arrays.
_Memory = ctypes.c_size_t * (2 * len(ROLES) + _RESERVED_WORDS)

# Each lasts as long as the process, and keeps its plans.
_contexts: dict[str, ctypes.c_void_p] = {}
_contexts_lock = threading.Lock()
_contexts_owner: int | None = None


def _context_for(device: str) -> ctypes.c_void_p:
    global _contexts_owner
    if _contexts_owner not in (None, os.getpid()):  # The driver's threads are gone, so a run would never end.
        raise Error("Vulkan was opened before this process forked; start it with 'spawn' instead", "no_driver")
    with _contexts_lock:
        if device not in _contexts:
            context = ctypes.c_void_p()
            _library.context_create(_library.ContextDesc(device=c_text(device)), context)
            _contexts[device], _contexts_owner = context, os.getpid()
        return _contexts[device]


@functools.cache
def _results_type(roles: tuple[str, ...]) -> Any:
    # Pickle cannot find such a class by its name.
    members = {"__slots__": (), "__reduce__": lambda self: (_results, (self._asdict(),))}
    return type("Results", (collections.namedtuple("Results", roles),), members)


def _results(arrays: dict[str, Array]) -> Any:
    return _results_type(tuple(arrays))(**arrays)


def _split(problem: str, arguments: dict[str, Any]) -> tuple[Keys, list[tuple[str, Any]]]:
    """The keys, and the tensors with their roles."""
    keys, tensors = {}, []
    for name, value in arguments.items():
        if name in ROLE_NAMES:
            tensors += [] if value is None else [(ROLE_NAMES[name], value)]
        elif getattr(value, "ndim", 0) and not takes_key(problem, name):
            roles = ", ".join(INPUT_ROLES)
            raise Error(f"{name!r} is no key and no role; tensors are named {roles} or grad_output", "unknown_key")
        else:
            keys[name] = value
    return key_texts(keys), tensors


def _name_arrays(problem: str, keys: Keys, first: Any, named: list[tuple[str, Any]]) -> dict[str, Array]:
    if first is not None:
        named.append((first_role(problem, keys), first))
    arrays: dict[str, Array] = {}
    for role, value in named:
        is_pyramid = role == "input" and isinstance(value, (list, tuple))
        for level, tensor in enumerate(value if is_pyramid else (value,)):
            name = f"{role}{level}" if level else role
            if name in arrays or name not in ROLES:
                raise Error(f"{name} is given twice" if name in arrays else f"a pyramid has at most {level} maps")
            arrays[name] = as_array(name, tensor)
    return arrays


def _cut_to_count(results: dict[str, Array]) -> dict[str, Array]:
    count, overflowed = results.pop("kept_count")
    if overflowed:
        warnings.warn("there were more candidates than max_candidates, so only the best were considered", stacklevel=3)
    return {role: rows[:count].copy() for role, rows in results.items()}


def run(problem: str, input: Any = None, *, device: str | int | None = None, **arguments: Any) -> Any:
    """Runs an operator, and returns its result as a NumPy array, or several as a tuple whose fields are their roles.

    `problem` is an operator of `vkpool ops`, perhaps with keys. `input` is the feature map, a list of a pyramid's maps,
    or the boxes of an operator that has no map. Other arguments are keys, or tensors by their roles' names, such as
    `boxes`. With `grad_output`, the backward pass runs too. A tensor is a NumPy array, or anything on the
    CPU with DLPack.

    `device` is an index, a part of a name or "reference", the CPU path; by default it is the best Vulkan device.
    Raises `Error` with the library's message. Any thread may call it.
    """
    keys, named = _split(problem, arguments)
    arrays = _name_arrays(problem, keys, input, named)
    call = prepare(problem, keys, forms_of(arrays))

    memory, results = _Memory(), {}
    for slot in call.inputs:
        packed = np.asarray(arrays[slot.role].transpose(slot.to_memory), slot.dtype, order="C")
        arrays[slot.role] = packed = packed if packed.flags.aligned else packed.copy()
        memory[slot.word], memory[slot.word + 1] = packed.ctypes.data, packed.nbytes
    for slot in call.results:
        packed = np.zeros(slot.shape, slot.dtype)
        results[slot.role] = packed.transpose(slot.from_memory)
        if slot.role in arrays:
            results[slot.role][...] = arrays[slot.role]
        memory[slot.word], memory[slot.word + 1] = packed.ctypes.data, packed.nbytes

    name = "" if device is None else str(device).lower()
    for op in call.ops:
        if name == "reference":
            _library.reference_run(op, memory)
        else:
            _library.device_run(_context_for(name), op, memory)

    if "kept_count" in results:
        results = _cut_to_count(results)
    return results.popitem()[1] if len(results) == 1 else _results(results)
