"""The workloads that choose boxes: each as a case for vkpool, and in several ways with plain torch and torchvision.

Every way ends with what an ROI operator reads, still on the device: rows of boxes, their scores and their classes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import selection_inputs as inputs
import torch
from selection_inputs import Array
from torch import Tensor
from torch.nn import functional
from torchvision.ops import batched_nms, nms

Kept = tuple[Tensor, Tensor, Tensor | None]
Suppress = Callable[[Tensor, Tensor, Tensor, float], Tensor]


@dataclass
class Workload:
    name: str
    problem: str
    arrays: dict[str, Array]
    ways: Sequence[Callable[[], Kept]]


def offset_nms(boxes: Tensor, scores: Tensor, classes: Tensor, threshold: float) -> Tensor:
    """One call, with the classes moved apart by a constant."""
    return nms(boxes + classes[:, None] * 2048.0, scores, threshold)


def take(boxes: Tensor, scores: Tensor, classes: Tensor | None, keep: Tensor, image: int = 0) -> Kept:
    return functional.pad(boxes[keep], (1, 0), value=image), scores[keep], None if classes is None else classes[keep]


def best_class(boxes: Tensor, scores: Tensor, suppress: Suppress, image: int = 0) -> Kept:
    best, classes = scores.max(0)
    live = (best > 0.25).nonzero().squeeze(1)
    chosen = boxes[live], best[live], classes[live]
    return take(*chosen, suppress(*chosen, 0.7)[:300], image)


def every_class(boxes: Tensor, scores: Tensor, suppress: Suppress) -> Kept:
    classes, anchors = (scores > 0.001).nonzero(as_tuple=True)
    chosen = boxes[anchors], scores[classes, anchors], classes
    return take(*chosen, suppress(*chosen, 0.7)[:300])


def image_by_image(boxes: Tensor, scores: Tensor) -> Kept:
    parts = [best_class(boxes[image], scores[image], offset_nms, image) for image in range(len(boxes))]
    rows, kept_scores, classes = map(torch.cat, zip(*parts, strict=True))
    return rows, kept_scores, classes


def all_images(boxes: Tensor, scores: Tensor) -> Kept:
    """It leaves out the limit of 300 an image, which these inputs never reach."""
    best, classes = scores.max(1)
    at = image, _ = (best > 0.25).nonzero(as_tuple=True)
    boxes, best, classes = boxes[at], best[at], classes[at]
    keep = nms(boxes + torch.stack([classes, image, classes, image], 1) * 2048.0, best, 0.7)
    return torch.cat([image[:, None], boxes], 1)[keep], best[keep], classes[keep]


def levels_joined(boxes: list[Tensor], logits: list[Tensor], levels: Tensor, suppress: Suppress) -> Kept:
    tops = [level.topk(min(1000, len(level)), sorted=False) for level in logits]
    joined = torch.cat([level[top.indices] for level, top in zip(boxes, tops, strict=True)])
    chosen = joined, torch.cat([top.values for top in tops]), levels
    return take(*chosen, suppress(*chosen, 0.7)[:1000])


def level_by_level(boxes: list[Tensor], logits: list[Tensor]) -> Kept:
    kept_boxes, kept_scores = [], []
    for level_boxes, level in zip(boxes, logits, strict=True):
        scores, top = level.topk(min(1000, len(level)), sorted=False)
        chosen = level_boxes[top]
        keep = nms(chosen, scores, 0.7)
        kept_boxes.append(chosen[keep])
        kept_scores.append(scores[keep])
    scores, top = torch.cat(kept_scores).topk(min(1000, sum(map(len, kept_scores))))
    return functional.pad(torch.cat(kept_boxes)[top], (1, 0)), scores, None


def head(boxes: Tensor, scores: Tensor, suppress: Suppress) -> Kept:
    at = _, classes = (scores > 0.05).nonzero(as_tuple=True)
    chosen = boxes[at], scores[at], classes
    return take(*chosen, suppress(*chosen, 0.5)[:100])


def agnostic(boxes: Tensor, scores: Tensor) -> Kept:
    return take(boxes, scores, None, nms(boxes, scores, 0.5))


def peaks(heat: Tensor, by_class_first: bool) -> Kept:
    """It stops at the indices, as torch.topk in vkpool does."""
    masked = heat * (functional.max_pool2d(heat, 3, 1, 1) == heat)
    if not by_class_first:
        scores, cells = masked.view(-1).topk(100)
        return cells, scores, None
    scores, cells = masked.view(80, -1).topk(100)
    scores, top = scores.view(-1).topk(100)
    return cells.view(-1)[top], scores, top // 100


def workloads(device: str) -> Iterator[Workload]:
    def put(array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(device)

    def both(way: Callable[..., Kept], *arguments: object) -> list[Callable[[], Kept]]:
        return [partial(way, *arguments, suppress) for suppress in (batched_nms, offset_nms)]

    boxes, scores = map(np.stack, zip(*map(inputs.yolo_head, range(8)), strict=True))
    batch = {"boxes": boxes, "scores": scores}
    first, on_device = {name: array[0] for name, array in batch.items()}, (put(boxes[0]), put(scores[0]))
    yolo = "torchvision.dense_nms classes_first=1 iou_threshold=0.7 post_nms_top_n=300 score_threshold="
    yield Workload("yolov8_8400x80_conf0.25", yolo + "0.25", first, both(best_class, *on_device))
    name = "yolov8_8400x80_conf0.001_every_class"
    yield Workload(name, yolo + "0.001 multi_label=1", first, both(every_class, *on_device))
    ways = [partial(way, put(boxes), put(scores)) for way in (image_by_image, all_images)]
    yield Workload("yolov8_batch8_conf0.25", yolo + "0.25", batch, ways)

    level_boxes, logits = inputs.rpn_head(10)
    sizes = np.array([len(level) for level in logits])
    arrays = {"boxes": np.concatenate(level_boxes), "scores": np.concatenate(logits)}
    lists = list(map(put, level_boxes)), list(map(put, logits))
    yield Workload(
        "rpn_5_levels_217413_to_1000",
        "torchvision.batched_nms iou_threshold=0.7 pre_nms_top_n=1000 post_nms_top_n=1000",
        arrays | {"classes": np.repeat(np.arange(5), sizes)},
        [
            *both(levels_joined, *lists, put(np.repeat(np.arange(5), sizes.clip(0, 1000)))),
            partial(level_by_level, *lists),
        ],
    )

    boxes, scores = inputs.box_head(11)
    problem = "torchvision.dense_nms iou_threshold=0.5 score_threshold=0.05 post_nms_top_n=100 multi_label=1"
    yield Workload("box_head_1000x90", problem, {"boxes": boxes, "scores": scores}, both(head, put(boxes), put(scores)))

    for count in 1000, 10000:
        boxes, scores = inputs.clustered(12, count)
        problem, way = "torchvision.nms iou_threshold=0.5", partial(agnostic, put(boxes), put(scores))
        yield Workload(f"agnostic_{count}", problem, {"boxes": boxes, "scores": scores}, [way])

    heat = inputs.centernet_head(13)
    ways = [partial(peaks, put(heat), by_class_first) for by_class_first in (False, True)]
    yield Workload("centernet_80x128x128_top100", "torch.topk k=100 peak_kernel=3", {"input": heat}, ways)
