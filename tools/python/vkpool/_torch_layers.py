"""From calls of PyTorch, torchvision and Detectron2 to cases.

A function names its operator, and its arguments are the keys. Each layer runs again on the CPU, in a wider type, so
that its result is rounded once wherever the model runs.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from ._arrays import Array
from ._case_folder import Case, top_k_case
from ._library import Error
from ._problem import key_names
from ._run import run

SOURCE = f"PyTorch {torch.__version__} CPU"
CHECKED_NAMES = re.compile(r"pool|roi_|nms|topk")
WINDOW_NAME = re.compile(r"(?:quantized_|_)?(\w+pool([123])d)(_with_indices)?")


def _array(tensor: torch.Tensor) -> Array:
    """A case holds bfloat16 as its bits."""
    plain = tensor.int_repr() if tensor.is_quantized else tensor.detach()
    if plain.dtype == torch.bfloat16:
        return np.asarray(plain.cpu().view(torch.int16).numpy()).view(np.uint16)
    return np.asarray(plain.cpu().numpy())


def _scores(tensor: torch.Tensor) -> Array:
    """No selection takes bfloat16, and f32 orders its values alike."""
    return _array(tensor.float() if tensor.dtype == torch.bfloat16 else tensor)


def _wide(tensor: torch.Tensor, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    plain = tensor.detach().cpu().contiguous()
    return plain.to(dtype) if plain.is_floating_point() else plain


class _Maps:
    """Writes feature maps in the type and the memory order of a layer's input."""

    def __init__(self, first: torch.Tensor, axes: int = 2) -> None:
        self.first = first
        self.channels_last = first.dim() == axes + 2 and not first.is_contiguous() and first.stride(1) == 1
        self.keys: dict[str, Any] = {"layout": "nhwc"} if self.channels_last else {}
        if first.dtype == torch.bfloat16:
            self.keys["type"] = "bf16"
        if first.is_quantized:
            if first.qscheme() != torch.per_tensor_affine:
                raise Error("its input has a scale for each channel")
            self.keys |= {"input_scale": first.q_scale(), "input_zero_point": first.q_zero_point()}

    def array(self, tensor: torch.Tensor) -> Array:
        return self.in_order(_array(tensor.to(self.first.dtype) if tensor.is_floating_point() else tensor))

    def in_order(self, values: Array) -> Array:
        return np.moveaxis(values, 1, -1) if self.channels_last else values


def _settle_halves(case: Case, model: Array, means: Array) -> Array:
    """PyTorch rounds a quantised mean that is a half either way, by its layout, its channel and PyTorch's own build."""
    reference = run(case.op, device="reference", **case.keys, **case.inputs)
    if reference.shape != model.shape:
        return model
    other_way = (np.abs(means % 1 - 0.5) < 1e-9) & (np.abs(reference.astype(int) - model) == 1)
    if other_way.any():
        case.notes.append(
            f"{other_way.sum()} means are exact halves, which this case rounds the other way than the model."
        )
        case.source += ", with halves as vkpool's CPU reference rounds them"
    return np.where(other_way, reference, model)


def _window(name: str, args: Sequence[Any], kwargs: dict[str, Any], result: Any) -> Case:
    if not (match := WINDOW_NAME.fullmatch(name)) or "fractional" in name:
        raise Error(f"no operator stands for {name}")
    op, axes = f"torch.{match[1]}", int(match[2])
    tensors = ["input", "indices"] if "unpool" in name else ["input"]
    keys = dict(zip(tensors + key_names(op), args, strict=False)) | kwargs
    inputs = {role: keys.pop(role) for role in tensors}
    keys = {key: value for key, value in keys.items() if value is not None}
    if isinstance(result, tuple):
        keys["return_indices"] = True
    maps = _Maps(inputs["input"], axes)
    case = Case(op, keys | maps.keys, {role: maps.array(tensor) for role, tensor in inputs.items()}, source=SOURCE)
    case.validate()

    def pool(*given: torch.Tensor) -> Any:
        return getattr(torch.nn.functional, match[1])(*given, **keys)

    if maps.first.is_quantized and "avg" in name:
        means = pool(maps.first.int_repr().cpu().contiguous().double() - maps.first.q_zero_point())
        case.expected["output"] = _settle_halves(case, maps.array(result), maps.in_order(means.numpy()))
        return case
    results = pool(*(_wide(tensor, torch.float64) for tensor in inputs.values()))
    case.expected = dict(
        zip(("output", "indices"), map(maps.array, results if isinstance(results, tuple) else [results]), strict=False)
    )
    return case


def _top_k(input: torch.Tensor, k: int, dim: int = -1, largest: bool = True, **others: Any) -> Case:
    dim = others.get("axis", dim)
    case, lines = top_k_case(_scores(input), dim, int(k), largest)
    case.validate()
    # topk leaves the order of equal values open, and a stable sort does not.
    values, indices = torch.sort(input.detach().cpu(), dim=dim, descending=True, stable=True)
    case.expected = {"output": lines(_scores(values))[:, : int(k)], "indices": lines(_array(indices))[:, : int(k)]}
    case.source = SOURCE
    return case


def _crops(
    op: str,
    keys: dict[str, Any],
    inputs: dict[str, torch.Tensor],
    rois: torch.Tensor,
    solve: Callable[..., torch.Tensor],
) -> Case:
    """`solve` takes the widened maps."""
    maps = _Maps(next(iter(inputs.values())))
    arrays = {role: maps.array(tensor) for role, tensor in inputs.items()} | {"rois": _array(_wide(rois))}
    case = Case(op, keys | maps.keys, arrays, source=SOURCE)
    case.validate()
    case.expected["output"] = maps.array(solve(*map(_wide, inputs.values())))
    return case


def _torchvision_roi(name: str, function: Any, args: Sequence[Any]) -> Case:
    input, rois, spatial_scale, height, width, *rest = args
    keys = {"output_size": (height, width), "spatial_scale": spatial_scale}
    keys |= dict(zip(("sampling_ratio", "aligned"), rest, strict=False))

    def solve(wide: torch.Tensor) -> torch.Tensor:
        results = function(wide, _wide(rois), *args[2:])
        return results[0] if isinstance(results, tuple) else results

    return _crops(f"torchvision.{name}", keys, {"input": input}, rois, solve)


def suppression(boxes: torch.Tensor, scores: torch.Tensor, idxs: torch.Tensor | None, iou_threshold: float) -> Case:
    """Its arguments are those of batched_nms. Without classes it is nms."""
    inputs = {"boxes": _array(_wide(boxes)), "scores": _scores(scores)}
    if idxs is not None:
        if not (idxs.int() == idxs).all():
            raise Error("its classes are not all whole numbers of 32 bits")
        inputs["classes"] = _array(idxs.long())
    case = Case(
        "torchvision.nms" if idxs is None else "torchvision.batched_nms",
        {"iou_threshold": iou_threshold},
        inputs,
        source=SOURCE,
    )
    case.validate()
    # Class by class: batched_nms may shift the boxes apart instead, which rounds them, and orders equal scores freely.
    boxes, scores = _wide(boxes), _wide(scores)
    classes = torch.zeros(len(scores)) if idxs is None else idxs.cpu()
    kept = torch.zeros(len(scores), dtype=torch.bool)
    for label in classes.unique():
        (rows,) = torch.where(classes == label)
        kept[rows[torch.ops.torchvision.nms(boxes[rows], scores[rows], iou_threshold)]] = True
    ranked = torch.sort(scores, descending=True, stable=True).indices
    case.expected["indices"] = _array(ranked[kept[ranked]])
    return case


def function_case(name: str, function: Any, args: Sequence[Any], kwargs: dict[str, Any], result: Any) -> Case:
    if name == "topk":
        return _top_k(**dict(zip(("input", "k", "dim", "largest"), args, strict=False)), **kwargs)
    if not str(function).startswith("torchvision."):
        return _window(name, args, kwargs, result)
    return suppression(args[0], args[1], None, args[2]) if name == "nms" else _torchvision_roi(name, function, args)


def _rows(boxes: Sequence[torch.Tensor]) -> torch.Tensor:
    """Each image's boxes, after its index."""
    return torch.cat([torch.nn.functional.pad(_wide(own), (1, 0), value=image) for image, own in enumerate(boxes)])


def _levels(maps: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
    return {f"input{level}": tensor for level, tensor in enumerate(maps)}


def multiscale_roi_align(
    self: Any, x: dict[str, torch.Tensor], boxes: Sequence[torch.Tensor], image_shapes: Any
) -> Case:
    used = {name: tensor for name, tensor in x.items() if name in self.featmap_names}
    keys = {key: getattr(self, key) for key in key_names("torchvision.multiscale_roi_align")}

    def solve(*wide: torch.Tensor) -> torch.Tensor:
        return self.forward(dict(zip(used, wide, strict=True)), list(map(_wide, boxes)), image_shapes)

    return _crops("torchvision.multiscale_roi_align", keys, _levels(list(used.values())), _rows(boxes), solve)


def roi_pooler(self: Any, x: Sequence[torch.Tensor], box_lists: Sequence[Any]) -> Case:
    first = self.level_poolers[0]
    kind = type(first).__name__
    keys = {
        "output_size": self.output_size,
        "scales": [pooler.spatial_scale for pooler in self.level_poolers],
        "sampling_ratio": getattr(first, "sampling_ratio", 0),
        "pooler_type": "ROIAlignV2" if getattr(first, "aligned", False) else kind,
        "canonical_box_size": self.canonical_box_size,
        "canonical_level": self.canonical_level,
    }

    def solve(*wide: torch.Tensor) -> torch.Tensor:
        return self.forward(list(wide), [boxes.to("cpu") for boxes in box_lists])

    return _crops("detectron2.roi_pooler", keys, _levels(x), _rows([boxes.tensor for boxes in box_lists]), solve)


def roi_align_rotated(self: Any, input: torch.Tensor, rois: torch.Tensor) -> Case:
    op = "detectron2.roi_align_rotated"
    keys = {key: getattr(self, key) for key in key_names(op)}
    return _crops(op, keys, {"input": input}, rois, lambda wide: self.forward(wide, _wide(rois)))
