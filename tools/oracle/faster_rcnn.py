#!/usr/bin/env python3
"""Writes the arrays of tests/vulkan/test_chains.c: the middle of torchvision's Faster R-CNN, on two small images.

Random numbers stand for what its networks compute. Needs the Python packages numpy, torch and torchvision.
"""

from pathlib import Path

import numpy as np
import torch
from torchvision import ops
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork

FOLDER = Path(__file__).resolve().parents[2] / "tests/vulkan/faster_rcnn"
HEIGHT, WIDTH, STRIDES = 64, 96, (4, 8, 16, 32)
SIZES = [(HEIGHT, WIDTH)] * 2
PROPOSALS, CLASSES = 100, 4


def propose(maps: list[torch.Tensor], arrays: dict[str, torch.Tensor]) -> list[torch.Tensor]:
    generator = AnchorGenerator(tuple((4 * stride,) for stride in STRIDES), ((0.5, 1, 2),) * len(STRIDES))
    limits = {"testing": 120}, {"testing": PROPOSALS}
    network = RegionProposalNetwork(generator, None, 0.7, 0.3, 256, 0.5, *limits, 0.7, 0.05).eval()
    anchors = generator(ImageList(torch.zeros(2, 3, HEIGHT, WIDTH), SIZES), maps)
    counts = [3 * level[0, 0].numel() for level in maps]
    decoded = network.box_coder.decode(0.05 * torch.randn(2 * sum(counts), 4), anchors).view(2, -1, 4)
    # The first image reaches both limits. Few proposals of the second pass the threshold.
    logits = torch.randn(2, sum(counts)) - torch.tensor([[0], [4.7]])
    arrays["proposals"] = ops.clip_boxes_to_image(decoded, SIZES[0])
    arrays["objectness"] = logits.sigmoid()
    arrays["levels"] = torch.arange(len(counts), dtype=torch.int32).repeat_interleave(torch.tensor(counts)).repeat(2, 1)
    return network.filter_proposals(decoded, logits, SIZES, counts)[0]


def with_images(boxes: list[torch.Tensor]) -> torch.Tensor:
    return torch.cat([torch.nn.functional.pad(rows, (1, 0), value=image) for image, rows in enumerate(boxes)])


def detect(proposals: list[torch.Tensor], arrays: dict[str, torch.Tensor]) -> None:
    heads = RoIHeads(None, None, None, 0.5, 0.5, 512, 0.25, None, 0.3, 0.5, 60)
    live = sum(map(len, proposals))
    # The rows past the live ones have scores too, which must not be read.
    logits, deltas = 2 * torch.randn(2 * PROPOSALS, CLASSES), 0.5 * torch.randn(2 * PROPOSALS, 4 * CLASSES)
    padded = torch.cat([*proposals, proposals[0][: 2 * PROPOSALS - live]])
    arrays["class_boxes"] = ops.clip_boxes_to_image(heads.box_coder.decode(deltas, [padded]), SIZES[0])
    arrays["class_scores"] = logits.softmax(-1)
    boxes, scores, labels = heads.postprocess_detections(logits[:live], deltas[:live], proposals, SIZES)
    arrays |= {"detections": with_images(boxes), "scores": torch.cat(scores), "labels": torch.cat(labels)}


def main() -> None:
    torch.manual_seed(1)
    maps = [torch.rand(2, 2, HEIGHT // stride, WIDTH // stride) for stride in STRIDES]
    arrays = {f"map{level}": values for level, values in enumerate(maps)}
    proposals = propose(maps, arrays)
    arrays["kept_proposals"] = with_images(proposals)
    arrays["crops"] = ops.MultiScaleRoIAlign(list(arrays)[: len(maps)], 7, 2, canonical_scale=22)(
        arrays, proposals, SIZES
    )
    detect(proposals, arrays)
    for name, values in arrays.items():
        np.save(FOLDER / f"{name}.npy", values.contiguous().numpy())


if __name__ == "__main__":
    main()
