"""Watching a PyTorch model run."""

import contextlib
import functools
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any
from unittest import mock

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from . import _torch_layers as layers
from ._case_folder import Case, CaseFolder, case_folder
from ._library import Error

# Layers that are written in Python over smaller ones, and are one operator here: a module, a name in it, and its case.
WHOLE_LAYERS: tuple[tuple[str, str, Callable[..., Case]], ...] = (
    ("torchvision.ops", "batched_nms", layers.suppression),
    ("torchvision.ops.boxes", "batched_nms", layers.suppression),
    ("torchvision.ops", "MultiScaleRoIAlign.forward", layers.multiscale_roi_align),
    ("detectron2.modeling.poolers", "ROIPooler.forward", layers.roi_pooler),
    ("detectron2.layers", "ROIAlignRotated.forward", layers.roi_align_rotated),
)

_capturing = threading.Lock()


class _Watcher(torch.overrides.TorchFunctionMode):
    def __init__(self, cases: CaseFolder) -> None:
        super().__init__()
        self.cases = cases
        self.thread = threading.get_ident()
        self.is_busy = False  # Within a layer, whose parts and reruns are no layers of their own.
        self.running: list[torch.nn.Module] = []
        self.names: dict[int, str] = {}

    def is_watching(self) -> bool:
        return threading.get_ident() == self.thread and not self.is_busy

    def label(self, kind: str) -> str:
        place = self.names.get(id(self.running[-1])) if self.running else None
        return f"{place} ({kind})" if place else kind

    def record(self, kind: str, call: Callable[[], Any], case_of: Callable[[Any], Case]) -> Any:
        if not self.is_watching():
            return call()
        self.is_busy = True
        try:
            result = call()
            try:
                with torch.no_grad(), torch.autocast("cpu", enabled=False):
                    case = case_of(result)
            except Exception as error:  # A call in a form that is not known must not stop the model.
                self.cases.miss(self.label(kind), error)
                return result
            name = self.cases.add(self.label(kind), case)
            for note in case.notes:
                warnings.warn(f"{name}: {note}", stacklevel=2)
            return result
        finally:
            self.is_busy = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None) -> Any:
        keywords = kwargs or {}
        name = getattr(func, "__name__", "").partition(".")[0]  # An overload is such as roi_align.default.
        if not layers.CHECKED_NAMES.search(name):
            return func(*args, **keywords)
        return self.record(
            name,
            lambda: func(*args, **keywords),
            lambda result: layers.function_case(name, func, args, keywords, result),
        )

    def whole(self, kind: str, layer: Callable[..., Any], case_of: Callable[..., Case]) -> Callable[..., Any]:
        @functools.wraps(layer)
        def watched(*args: Any, **kwargs: Any) -> Any:
            return self.record(kind, lambda: layer(*args, **kwargs), lambda _: case_of(*args, **kwargs))

        return watched

    def scripted(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def watched(script: Any, /, *args: Any, **kwargs: Any) -> Any:
            kinds = re.findall(r"= \w+::(\w+)", str(script.inlined_graph)) if self.is_watching() else []
            for kind in sorted(set(filter(layers.CHECKED_NAMES.search, kinds))):
                self.cases.miss(self.label(kind), "it runs in TorchScript, which cannot be watched; run it unscripted")
            return call(script, *args, **kwargs)

        return watched

    def enter_module(self, module: torch.nn.Module, _: Any) -> None:
        if not self.is_watching():
            return
        if not self.running:
            self.names = {id(inner): name for name, inner in module.named_modules()}
        self.running.append(module)

    def leave_module(self, *_: Any) -> None:
        if self.is_watching() and self.running:
            self.running.pop()


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    """Layers are replaced for the whole process, so a second capture would see the first one's work."""
    if not _capturing.acquire(blocking=False):
        raise Error("another capture is running, and there can be only one at a time")
    try:
        yield
    finally:
        _capturing.release()


@contextlib.contextmanager
def capturing(folder: str | PathLike[str]) -> Iterator[None]:
    with _alone(), case_folder(folder) as cases, contextlib.ExitStack() as undo:
        watcher = _Watcher(cases)
        for module, name, case_of in WHOLE_LAYERS:
            if module in sys.modules:
                *path, attribute = name.split(".")
                owner = functools.reduce(getattr, path, sys.modules[module])
                watched = watcher.whole(name.partition(".")[0], getattr(owner, attribute), case_of)
                undo.enter_context(mock.patch.object(owner, attribute, watched))
        for script in torch.jit.ScriptFunction, torch.ScriptMethod:
            undo.enter_context(mock.patch.object(script, "__call__", watcher.scripted(script.__call__)))
        undo.enter_context(register_module_forward_pre_hook(watcher.enter_module))
        undo.enter_context(register_module_forward_hook(watcher.leave_module, always_call=True))
        if "torch._dynamo" in sys.modules:  # A compiled model's layers would be fused out of sight.
            undo.enter_context(torch.compiler.set_stance("force_eager"))
        undo.enter_context(watcher)
        yield
