"""Pooling, ROI pooling and box selection on Vulkan, and conformance cases from a model's own layers."""

from contextlib import AbstractContextManager
from os import PathLike

from ._library import Error
from ._run import run

__all__ = ["Error", "capture", "run"]


def capture(folder: str | PathLike[str]) -> AbstractContextManager[None]:
    """Writes a case into a new or empty folder for each pooling, ROI and selection layer that PyTorch runs meanwhile.

    The model's own results are unchanged. At the end, `Error` lists any layer that no case can express; the other
    cases stay. Only the calling thread is watched.
    """
    from ._capture import capturing  # PyTorch is optional, and slow to import.

    return capturing(folder)
