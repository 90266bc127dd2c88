"""The C library's functions, and those of its structs that are looked into."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int32, c_size_t, c_void_p
from importlib import resources
from typing import Any

MAX_RANK = 5
CHANNELS_FIRST, CHANNELS_LAST = 0, 1
ACCESS_READ, ACCESS_WRITE = 1, 2

# Memory for a struct that is opaque, or is reached only through functions. Sizes hold within a major version.
Opaque = ctypes.c_uint64 * 2048


class Error(Exception):
    """A refusal or a failure, with the library's message. `id` names the rule, as `vkp_error_id_name` does."""

    def __init__(self, message: str, id: str = "parameter") -> None:
        super().__init__(message)
        self.id = id


class ErrorReport(ctypes.Structure):
    _fields_ = (
        ("status", c_int32),
        ("id", c_int32),
        ("message", ctypes.c_char * 488),
        ("reserved", ctypes.c_uint64 * 2),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("type", c_int32),
        ("layout", c_int32),
        ("rank", c_int32),
        ("fraction_bits", c_int32),
        ("shape", ctypes.c_int64 * MAX_RANK),
        ("strides", ctypes.c_int64 * MAX_RANK),
        ("scale", ctypes.c_float),
        ("zero_point", c_int32),
        ("reserved", ctypes.c_uint64 * 3),
    )


# These three have only their first fields. The rest is room, or the library's own.
class ProblemInputs(ctypes.Structure):
    _fields_ = (("layout", c_int32), ("type", c_int32), ("levels", c_int32), ("rest", Opaque))


class ContextDesc(ctypes.Structure):
    _fields_ = (("host", c_void_p), ("device", c_char_p), ("rest", Opaque))


class KeyInfo(ctypes.Structure):
    _fields_ = (("name", c_char_p),)


_library = ctypes.CDLL(str(resources.files(__package__) / "libvkpool.so"))


def _function(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *arguments)((f"vkp_{name}", _library))


_error_id_name = _function("error_id_name", c_char_p, c_int32)


def _checked(name: str, *arguments: Any) -> Callable[..., None]:
    """A function whose last argument is a vkp_error, which becomes an exception."""
    function = _function(name, c_int32, *arguments, POINTER(ErrorReport))

    def call(*values: Any) -> None:
        report = ErrorReport()
        if function(*values, report) != 0:
            raise Error(report.message.decode(errors="replace"), _error_id_name(report.id).decode())

    return call


def _names(function: str, first: int) -> Iterator[tuple[str, int]]:
    name_of = _function(function, c_char_p, c_int32)
    named = ((name_of(value).decode(), value) for value in itertools.count(first))
    return itertools.takewhile(lambda pair: pair[0] != "unknown", named)


ROLES = dict(_names("role_name", 0))
TYPES = dict(_names("type_name", 1))

problem_parse = _checked("problem_parse", c_char_p, c_void_p)
problem_set = _checked("problem_set", c_void_p, c_char_p, c_char_p)
problem_needs = _checked("problem_needs", c_void_p, c_int32, POINTER(ProblemInputs))
problem_lacks_batch = _checked("problem_lacks_batch", c_void_p, c_int32, POINTER(c_bool))
problem_build = _checked("problem_build", c_void_p, c_void_p, c_void_p)
problem_operator = _function("problem_operator", c_void_p, c_void_p)
operator_key_at = _function("operator_key_at", POINTER(KeyInfo), c_void_p, ctypes.c_uint32)
tensors_at = _function("tensors_at", POINTER(Tensor), c_void_p, c_int32)
arrays_at = _function("arrays_at", c_size_t, c_void_p, c_int32)
op_access = _function("op_access", c_int32, c_void_p, c_int32)
op_tensor = _function("op_tensor", Tensor, c_void_p, c_int32)
op_backward = _checked("op_backward", c_void_p, c_void_p, c_void_p)
context_create = _checked("context_create", POINTER(ContextDesc), POINTER(c_void_p))
device_run = _checked("run", c_void_p, c_void_p, c_void_p)
reference_run = _checked("reference_run", c_void_p, c_void_p)


def c_text(text: str) -> bytes:
    if "\0" in text:
        raise Error(f"{text!r} holds a null character")
    return text.encode(errors="replace")
