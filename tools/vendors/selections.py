"""Selections at the sizes of real detectors. The conformance cases are too small to reach their largest pipelines."""

import math
from collections.abc import Iterator
from pathlib import Path

Shapes = dict[str, tuple[int, ...]]

NMS = "torchvision.nms iou_threshold=0.5"
BATCHED = "torchvision.batched_nms iou_threshold=0.7 post_nms_top_n=1000"
DENSE = "torchvision.dense_nms iou_threshold=0.7 score_threshold=0.25 post_nms_top_n=300"
YOLO: Shapes = {"boxes": (8400, 4), "scores": (80, 8400)}
YOLO_BY_ROWS: Shapes = {"boxes": (8400, 4), "scores": (8400, 80)}
HEAT: Shapes = {"input": (1, 80, 128, 128)}

SELECTIONS: list[tuple[str, Shapes]] = [
    (f"{DENSE} classes_first=1", YOLO),
    (f"{DENSE} classes_first=1 multi_label=1", YOLO),
    (f"{DENSE} classes_first=1", {"boxes": (8, 8400, 4), "scores": (8, 80, 8400)}),
    (f"{DENSE} box_format=cxcywh", YOLO_BY_ROWS),
    (f"{DENSE} multi_label=1 max_candidates=30000", YOLO_BY_ROWS),
    (f"{DENSE} multi_label=1", {"boxes": (1000, 90, 4), "scores": (1000, 90)}),
    (f"{BATCHED} pre_nms_top_n=1000", {"boxes": (217413, 4), "scores": (217413,), "classes": (217413,)}),
    (NMS, {"boxes": (1000, 4), "scores": (1000,)}),
    (NMS, {"boxes": (10000, 4), "scores": (10000,)}),
    ("onnx.non_max_suppression max_output_boxes_per_class=100", {"boxes": (1, 8400, 4), "scores": (1, 80, 8400)}),
    ("darknet.nms iou_threshold=0.45 nms_kind=diounms", YOLO_BY_ROWS),
    ("facenet.nms threshold=0.7", {"boxes": (2000, 4), "scores": (2000,)}),
    ("torch.topk k=100 peak_kernel=3", HEAT),
    ("torch.topk k=5000", HEAT),
]


def write_zeros(path: Path, shape: tuple[int, ...]) -> None:
    """As NPY, so that the check needs no NumPy. A plan does not depend on the values."""
    header = repr({"descr": "<i4" if path.stem == "classes" else "<f4", "fortran_order": False, "shape": shape})
    with path.open("wb") as stream:
        stream.write(b"\x93NUMPY\x01\x00\x76\x00" + header.encode().ljust(0x75) + b"\n")
        stream.truncate(stream.tell() + 4 * math.prod(shape))


def write_cases(parent: Path) -> Iterator[Path]:
    for number, (problem, shapes) in enumerate(SELECTIONS):
        folder = parent / f"selection-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "case.txt").write_text("\n".join(f"op={problem}".split()) + "\n", encoding="utf-8")
        for name, shape in shapes.items():
            write_zeros(folder / f"{name}.npy", shape)
        yield folder
