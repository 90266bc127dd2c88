"""Random selections solved by torchvision, PyTorch and ONNX Runtime."""

import numpy as np
import onnx_cases
import torch
import torchvision_cases
from cases import NOT_FINITE, Array, Case, Draw, Generator, representable
from torch.nn import functional
from torchvision import ops

SOURCE = f"{torchvision_cases.SOURCE}, {onnx_cases.SOURCE}"
SCORE_TYPES = ("f32", "f16")


def start(draw: Draw, op: str, limits: tuple[str, ...]) -> Case:
    """Boxes on whole pixels often overlap by just these thresholds."""
    keys: dict[str, object] = {"iou_threshold": draw.choice((0, 0.1, 0.25, 0.3, 1 / 3, 0.45, 0.5, 0.6, 0.7, 1))}
    if draw.chance():
        keys["score_threshold"] = draw.choice((0, 0.3, 1, -1))
    keys |= {limit: draw.integer(0, draw.choice((5, 300))) for limit in limits if draw.chance()}
    return Case(op, draw.choice(SCORE_TYPES), "nchw", keys, bounded=True)


def draw_size(draw: Draw) -> list[int]:
    return [draw.integer(1, 3), draw.integer(1, draw.choice((8, 100, 1500)))]


def draw_corners(draw: Draw, shape: list[int], finite: bool = False) -> Array:
    """Many boxes round each of a few objects."""
    objects = draw.boxes(draw.integer(1, 40), draw.choice(((12, 16), (480, 640))), inverted=True)
    corners = draw.random.choice(objects, shape)
    corners = corners + draw.random.normal(0, 0.1, corners.shape) * np.tile(corners[..., 2:] - corners[..., :2], 2)
    corners = np.round(corners) if draw.chance() else corners
    if not finite and draw.chance(0.2):
        corners = np.where(
            draw.random.random(corners.shape) < 0.02, draw.random.choice(NOT_FINITE, corners.shape), corners
        )
    return corners.astype(np.float32)


def by_rank(scores: torch.Tensor, among: torch.Tensor) -> torch.Tensor:
    among = among.sort().values
    return among[scores[among].sort(descending=True, stable=True).indices]


def suppress(keys: dict[str, object], boxes: torch.Tensor, scores: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    """As the detection models do, on the path of batched_nms that takes each class alone."""
    threshold = keys.get("score_threshold")
    passes = torch.ones_like(scores, dtype=torch.bool) if threshold is None else scores > threshold
    kept = []
    for group in groups.unique():
        best = by_rank(scores, torch.where(passes & (groups == group))[0])[: keys.get("pre_nms_top_n")]
        kept.append(best[ops.nms(boxes[best], scores[best], keys["iou_threshold"])])
    return by_rank(scores, torch.cat(kept))[: keys.get("post_nms_top_n")]


def add_kept(case: Case, corners: Array, scores: Array, classes: Array | None, places: Array) -> Case:
    """Each array has a row of candidates for each image. `places` are their positions among the case's scores."""
    groups = np.zeros_like(places) if classes is None or case.keys.get("agnostic") else classes
    kept = [
        suppress(case.keys, *map(torch.tensor, image)).numpy() for image in zip(corners, scores, groups, strict=True)
    ]
    at = np.repeat(np.arange(len(kept)), list(map(len, kept))), np.concatenate(kept)
    case.arrays["expected_rois"] = np.column_stack([at[0], corners[at]]).astype(np.float32)
    case.arrays |= {"expected_indices": places[at], "expected_scores": scores[at]}
    if classes is not None:
        case.arrays["expected_classes"] = classes[at].astype(np.int64)
    return case


def nms(draw: Draw) -> Case:
    batched, size = draw.chance(), draw_size(draw)
    case = start(draw, "torchvision.batched_nms" if batched else "torchvision.nms", ("pre_nms_top_n", "post_nms_top_n"))
    boxes, scores = draw_corners(draw, size), draw.values(size, case.type_name, NOT_FINITE)
    case.arrays = {"boxes": boxes, "scores": scores}
    if batched:
        case.arrays["classes"] = draw.random.integers(-1, draw.choice((1, 4, 90)), size).astype(
            draw.choice(("i4", "i8"))
        )
    return add_kept(case, boxes, scores, case.arrays.get("classes"), np.arange(scores.size).reshape(size))


def dense_nms(draw: Draw) -> Case:
    case = start(draw, "torchvision.dense_nms", ("post_nms_top_n",))
    case.keys |= {"multi_label": draw.chance(), "agnostic": draw.chance(0.3)}
    size = [*draw_size(draw), draw.integer(1, 6)]
    boxes, scores = draw_corners(draw, size[: draw.integer(2, 3)]), draw.values(size, case.type_name, NOT_FINITE)
    case.arrays = {"boxes": boxes, "scores": scores}
    if draw.chance():
        case.keys["box_format"] = "cxcywh"
        case.arrays["boxes"] = ops.box_convert(torch.tensor(boxes), "xyxy", "cxcywh").numpy()
        boxes = ops.box_convert(torch.tensor(case.arrays["boxes"]), "cxcywh", "xyxy").numpy()
    places = np.arange(scores.size).reshape(size)
    if not case.keys["multi_label"]:
        places = np.take_along_axis(places, torch.tensor(scores).max(-1, keepdim=True).indices.numpy(), -1)
    places = places.reshape(size[0], -1)
    corners = np.broadcast_to(boxes.reshape(*size[:2], -1, 4), (*size, 4)).reshape(-1, 4)
    return add_kept(case, corners[places], scores.flatten()[places], places % size[2], places)


def non_max_suppression(draw: Draw) -> Case:
    case = start(draw, "onnx.non_max_suppression", ())
    (images, rows), scalars = draw_size(draw), case.keys
    # The runtime puts NaN scores in any order.
    scores = draw.values([images, draw.integer(1, 6), rows], case.type_name, (np.inf, -np.inf))
    limit = draw.integer(0, draw.choice((5, 300)))
    inputs = {"boxes": draw_corners(draw, [images, rows], finite=True), "scores": scores, "limit": np.array([limit])}
    inputs |= {key: np.array([value], np.float32) for key, value in scalars.items()}
    case.keys = {"center_point_box": draw.integer(0, 1)}
    solved = onnx_cases.solve(case, "NonMaxSuppression", inputs).arrays
    case.keys |= {**scalars, "max_output_boxes_per_class": limit}
    case.arrays = {"boxes": inputs["boxes"], "scores": scores, "expected_indices": solved["expected_output"]}
    return case


def topk(draw: Draw) -> Case:
    shape, side = draw.shape(2), draw.choice((1, 1, 3, 5))
    k = draw.integer(0, min(int(np.prod(shape[1:])), draw.choice((10, 5000))))
    case = draw.case("torch.topk", {"k": k, "peak_kernel": side}, SCORE_TYPES)
    case.bounded = True
    case.arrays["input"] = draw.values(shape, case.type_name, NOT_FINITE)
    heat = torch.tensor(case.arrays["input"])
    if side > 1:
        heat = heat * (functional.max_pool2d(heat, side, 1, side // 2) == heat)
    # topk itself puts equal values in any order.
    order = heat.flatten(1).sort(descending=True, stable=True).indices
    case.arrays["expected_output"] = representable(heat.flatten(1).topk(k).values.numpy(), case.type_name)
    case.arrays["expected_indices"] = order[:, :k].numpy()
    return case


GENERATORS: list[Generator] = [nms, dense_nms, non_max_suppression, topk]
