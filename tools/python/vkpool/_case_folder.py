"""Writing a model's layers as conformance cases."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Array
from ._call import ROLE_NAMES, forms_of, prepare
from ._library import Error
from ._problem import key_texts


@dataclass
class Case:
    """Arrays are named as their files are, less the `expected_`."""

    op: str
    keys: dict[str, Any]
    inputs: dict[str, Array]
    expected: dict[str, Array] = field(default_factory=dict)
    source: str = ""
    notes: list[str] = field(default_factory=list)

    def validate(self) -> None:
        """Raises what the library refuses."""
        arrays = {ROLE_NAMES[name]: array for name, array in self.inputs.items()}
        prepare(self.op, key_texts(self.keys), forms_of(arrays))


def top_k_case(values: Array, axis: int, k: int, largest: bool) -> tuple[Case, Any]:
    """A selection along one axis, with each line as an image; and the function that lays its results out likewise."""
    if not largest:
        raise Error("it takes the least values, and torch.topk only the greatest")
    if not -max(values.ndim, 1) <= axis < max(values.ndim, 1):
        raise Error(f"axis is {axis}, but the input has shape {values.shape}")

    def lines(array: Array) -> Array:
        moved = np.moveaxis(np.atleast_1d(array), axis, -1)
        return moved.reshape(int(np.prod(moved.shape[:-1])), moved.shape[-1])

    return Case("torch.topk", {"k": k}, {"input": lines(values)[:, None, None]}), lines


def printable(text: str) -> str:
    """A model's names may hold anything, and must not start a line of a case or steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


class CaseFolder:
    """The cases so far, and the layers that have none."""

    def __init__(self, staging: Path) -> None:
        self.staging = staging
        self.count = 0
        self.missed: list[str] = []

    def add(self, layer: str, case: Case) -> str:
        """Returns the name of its folder."""
        if any(name in ("rois", "boxes") and array.size == 0 for name, array in case.inputs.items()):
            case.notes.append("It has no boxes, so it proves little.")
        self.count += 1
        folder = self.staging / f"{self.count:03}-{re.sub(r'[^A-Za-z0-9_.]+', '-', layer)[-80:].strip('-.')}"
        folder.mkdir()
        lines = [f"# {printable(comment)}" for comment in (layer, *case.notes)]
        lines += [f"{key} = {value}" for key, value in key_texts({"op": case.op, **case.keys, "source": case.source})]
        (folder / "case.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        for name, array in (case.inputs | {f"expected_{name}": array for name, array in case.expected.items()}).items():
            np.save(folder / f"{name}.npy", np.ascontiguousarray(array))
        return folder.name

    def miss(self, layer: str, reason: object) -> None:
        self.missed.append(printable(f"{layer}: {reason}"))


@contextlib.contextmanager
def case_folder(path: str | PathLike[str]) -> Iterator[CaseFolder]:
    """The cases appear together at the end, so that a run which breaks off leaves none to pass for the whole model."""
    folder = Path(path).absolute()
    is_new = not folder.exists()
    if not is_new and (not folder.is_dir() or any(not entry.name.startswith(".") for entry in folder.iterdir())):
        raise Error(f"{path} is there already, and is no empty folder; delete it, or name another")
    folder.mkdir(parents=True, exist_ok=True)
    cases = CaseFolder(Path(tempfile.mkdtemp(prefix=".partial-", dir=folder)))
    try:
        yield cases
        for case in cases.staging.iterdir():
            case.rename(folder / case.name)
    finally:
        shutil.rmtree(cases.staging)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    if cases.missed:
        heading = f"{len(cases.missed)} of {len(cases.missed) + cases.count} layers have no case:"
        raise Error("\n  ".join([heading, *cases.missed]), "incomplete")
    if cases.count == 0:
        raise Error("no pooling, ROI or selection layer ran, so there is no case", "incomplete")
