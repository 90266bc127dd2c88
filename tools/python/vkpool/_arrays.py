"""From whatever a caller holds to NumPy arrays, and between their types and the library's."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import TYPES, Error

Array = NDArray[Any]

_KINDS = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint"}
_NUMPY_NAMES = {value: _KINDS[name.rstrip("0123456789")] + name.lstrip("bfiu") for name, value in TYPES.items()}
_TYPES_BY_NUMPY_NAME = {name: value for value, name in _NUMPY_NAMES.items()}

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def bfloat16() -> np.dtype[Any]:
    import ml_dtypes  # Few callers need it.

    return np.dtype(ml_dtypes.bfloat16)


def type_of(role: str, dtype: np.dtype[Any]) -> int:
    if dtype.name not in _TYPES_BY_NUMPY_NAME:
        raise Error(f"{role}: no operator takes the type {dtype}; convert it, as to float32", "tensor_type")
    return _TYPES_BY_NUMPY_NAME[dtype.name]


def dtype_of(value: int) -> np.dtype[Any]:
    return bfloat16() if value == TYPES["bf16"] else np.dtype(_NUMPY_NAMES[value])


class _Export:
    """A DLPack tensor that NumPy can take. NumPy has no bfloat16, so that is relabelled as unsigned integers."""

    TYPE_CODE_OFFSET = ctypes.sizeof(ctypes.c_void_p) + 12  # In a DLTensor: after the data, the device and the rank.
    UNSIGNED, BFLOAT = 1, 4

    def __init__(self, tensor: Any) -> None:
        self.capsule = tensor.__dlpack__()
        code = ctypes.c_uint8.from_address(_capsule_pointer(self.capsule, b"dltensor") + self.TYPE_CODE_OFFSET)
        self.is_bfloat = code.value == self.BFLOAT
        if self.is_bfloat:
            code.value = self.UNSIGNED

    def __dlpack__(self, **_: Any) -> Any:
        return self.capsule


def _from_dlpack(tensor: Any) -> Array:
    try:
        return np.from_dlpack(tensor)
    except (BufferError, RuntimeError):
        export = _Export(tensor)
        array = np.from_dlpack(export)
        return array.view(bfloat16()) if export.is_bfloat else array


def as_array(role: str, tensor: Any) -> Array:
    """The same memory, without a copy."""
    if isinstance(tensor, np.ndarray):
        return np.asarray(tensor)
    if not hasattr(tensor, "__dlpack__"):
        raise Error(f"{role} is a {type(tensor).__name__}, but must be a NumPy array or have DLPack", "tensor_type")
    try:
        # PyTorch refuses to export a tensor that needs a gradient, and exports a negated view without its sign.
        return _from_dlpack(tensor.detach().resolve_neg() if hasattr(tensor, "resolve_neg") else tensor)
    except (BufferError, RuntimeError, TypeError) as error:
        raise Error(f"{role} must be a plain tensor on the CPU: {error}", "tensor_type") from error
