"""The inputs of an ONNX model: from files, or seeded."""

import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from ._arrays import Array
from ._call import ROLE_NAMES
from ._library import Error
from ._onnx_model import Model
from ._onnx_nodes import uses_of_inputs

FREE_SIZE = 224  # Of an axis, other than the first, that the model leaves open.
BOX_EXTENT = 32


def _by_name(model: Model, words: list[str], taken: Collection[str]) -> dict[str, str]:
    """Words of NAME=VALUE, or values for the remaining inputs in order."""
    named, unnamed = {}, []
    for word in words:
        name, _, value = word.partition("=")
        if value and name in model.inputs:
            if name in named or name in taken:
                raise Error(f"the input {name} is given twice")
            named[name] = value
        elif value and not Path(word).exists():
            raise Error(f"the model has no input {name!r}; it has {list(model.inputs)}")
        else:
            unnamed.append(word)
    free = [name for name in model.inputs if name not in named and name not in taken]
    if len(unnamed) > len(free):
        raise Error(f"no input is left for {unnamed[len(free)]}; the model has {list(model.inputs)}")
    return named | dict(zip(free, unnamed, strict=False))


def _load(path: str) -> Array | dict[str, Array]:
    try:
        if Path(path).suffix.lower() == ".pb":
            return np.asarray(onnx.numpy_helper.to_array(onnx.load_tensor(path)))
        loaded = np.load(path)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except (OSError, ValueError, TypeError, EOFError, DecodeError, zipfile.BadZipFile) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is no whole .npy, .npz or .pb file of numbers"
        raise Error(f"cannot read {path}: {cause}") from error


def _dtype_of(model: Model, name: str) -> np.dtype[np.generic]:
    element = model.inputs[name].type.tensor_type.elem_type
    if not element:
        raise Error(f"the input {name} is no tensor")
    return np.dtype(onnx.helper.tensor_dtype_to_np_dtype(element))


def _stated_sizes(model: Model, name: str) -> list[int | None] | None:
    """None for an axis that is left open, or if the rank is."""
    tensor = model.inputs[name].type.tensor_type
    return (
        [size.dim_value if size.dim_value > 0 else None for size in tensor.shape.dim]
        if tensor.HasField("shape")
        else None
    )


def _require_shape(model: Model, name: str, shape: tuple[int, ...]) -> None:
    stated = _stated_sizes(model, name)
    if stated is not None and (
        len(stated) != len(shape) or any(a not in (None, b) for a, b in zip(stated, shape, strict=True))
    ):
        raise Error(f"the input {name} has shape {shape}, but the model takes {tuple(stated)}")


def _converted(model: Model, name: str, array: Array) -> Array:
    if name not in model.inputs:
        raise Error(f"the model has no input {name!r}; it has {list(model.inputs)}")
    _require_shape(model, name, array.shape)
    dtype = _dtype_of(model, name)
    if array.dtype.kind not in "biuf" or (dtype.kind != "f" and not np.array_equal(array.astype(dtype), array)):
        raise Error(f"the input {name} is {array.dtype}, whose values do not fit the model's {dtype}")
    return array.astype(dtype, order="C")


def read(model: Model, words: list[str]) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    archives = [word for word in words if word.lower().endswith(".npz")]
    for path in archives:
        loaded = _load(path)
        if not isinstance(loaded, dict) or set(loaded) & set(arrays):
            raise Error(f"{path} must be an archive of inputs that no other file gives")
        arrays |= loaded
    for name, path in _by_name(model, [word for word in words if word not in archives], arrays).items():
        loaded = _load(path)
        if isinstance(loaded, dict):
            raise Error(f"{path} is an archive, so its name must end in .npz")
        arrays[name] = loaded
    return {name: _converted(model, name, array) for name, array in arrays.items()}


def _shape_of(model: Model, name: str, text: str | None) -> tuple[int, ...]:
    if text is None:
        stated = _stated_sizes(model, name)
        if stated is None:
            raise Error(f"the model states no shape for the input {name}; give --shape or --input")
        return tuple(size or (FREE_SIZE if axis else 1) for axis, size in enumerate(stated))
    sizes = text.strip("()[] ,").replace("x", ",").split(",")
    if not all(size.strip().isdecimal() for size in sizes):
        raise Error(f"the shape {text!r} must be sizes separated by commas")
    _require_shape(model, name, shape := tuple(map(int, sizes)))
    return shape


def _seeded(random: np.random.Generator, dtype: np.dtype[np.generic], shape: tuple[int, ...], use: str) -> Array:
    if dtype.kind in "iu" and dtype.itemsize == 1:
        return np.asarray(random.integers(0, 256, shape)).astype(dtype)
    if dtype.kind != "f":  # Wider integers are indices, of which 0 is always in range.
        return np.zeros(shape, dtype)
    if ROLE_NAMES.get(use) != "boxes":
        return np.asarray(random.standard_normal(shape)).astype(dtype)
    corners = np.sort(random.uniform(0, BOX_EXTENT, (*shape[:-1], 2, 2)), axis=-2).reshape(*shape[:-1], 4)
    return np.concatenate([np.zeros((*shape[:-1], max(shape[-1] - 4, 0))), corners], axis=-1).astype(dtype)


def draw(model: Model, given: Mapping[str, Array], shape_words: list[str], seed: int) -> dict[str, Array]:
    """The inputs that have no file."""
    shapes, uses = _by_name(model, shape_words, given), uses_of_inputs(model)
    random = np.random.default_rng(seed)
    arrays = {}
    for name in (name for name in model.inputs if name not in given):
        if uses.get(name, "input") not in ROLE_NAMES:
            raise Error(f"the input {name} is a node's {uses[name]}, which cannot be drawn; give it with --input")
        shape = _shape_of(model, name, shapes.get(name))
        try:
            arrays[name] = _seeded(random, _dtype_of(model, name), shape, uses.get(name, ""))
        except (MemoryError, ValueError) as error:
            raise Error(f"the input {name}, of shape {shape}, is too large") from error
    return arrays
