"""Problems: an operator with its keys, as text for the library's parser."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

from . import _library
from ._library import Error, Opaque, c_text

Keys = tuple[tuple[str, str], ...]


def value_text(value: Any) -> str:
    if type(value) in (int, str):
        return str(value)
    if isinstance(value, bytes):  # As ONNX gives its strings.
        return value.decode(errors="replace")
    if isinstance(value, (tuple, list, range)):
        return ",".join(map(value_text, value)) or "()"
    if hasattr(value, "tolist"):
        return value_text(value.tolist())
    return str(int(value)) if isinstance(value, bool) else str(value)


def key_texts(keys: Mapping[str, Any]) -> Keys:
    return tuple([(name, value_text(value)) for name, value in keys.items()])


def parse(text: str, keys: Keys = ()) -> Any:
    problem = Opaque()
    _library.problem_parse(c_text(text), problem)
    for name, value in keys:
        _library.problem_set(problem, c_text(name), c_text(value))
    return problem


@functools.lru_cache(maxsize=256)
def takes_key(text: str, name: str) -> bool:
    problem = parse(text)
    try:
        _library.problem_set(problem, c_text(name), b"None")
    except Error as error:
        return error.id != "unknown_key"
    return True


def key_names(operator: str) -> list[str]:
    """The operator's own keys, which are in the order of its framework's arguments."""
    info = _library.problem_operator(parse(operator))
    keys = (_library.operator_key_at(info, index) for index in itertools.count())
    return [key.contents.name.decode() for key in itertools.takewhile(bool, keys)]
