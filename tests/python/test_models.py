"""Whole networks by both routes, on SwiftShader. Their weights are random, so nothing is fetched."""

import subprocess
import sys
import warnings
from collections import Counter

import numpy as np
import torch
import vkpool
from installed import CasesTest
from torchvision import models


def googlenet():
    return models.googlenet(aux_logits=False, init_weights=False).eval(), torch.rand(1, 3, 224, 224)


def mask_r_cnn():
    """With few classes, even a random head scores some boxes above the threshold."""
    model = models.detection.maskrcnn_resnet50_fpn(
        weights_backbone=None, num_classes=4, min_size=320, rpn_post_nms_top_n_test=200, box_detections_per_img=20
    )
    return model.eval(), [torch.rand(3, 320, 400)]


class Models(CasesTest):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)

    def captured(self, model, images):
        with vkpool.capture(self.out), torch.no_grad():
            model(images)
        return Counter(self.passing_operators())

    def exported(self, model, images):
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(model, (images,), self.folder / "model.onnx", opset_version=11, dynamo=False)
        np.save(self.folder / "image.npy", images[0] if isinstance(images, list) else images)
        subprocess.run(
            [sys.executable, "-m", "vkpool.cases", "model.onnx", "--out", "cases", "--input", "image.npy"],
            cwd=self.folder,
            check=True,
        )
        return Counter(self.passing_operators())

    def boxes_cropped(self):
        return sum(len(self.array(int(file.parent.name[:3]), "rois")) for file in self.out.glob("*/rois.npy"))

    def test_googlenet_captured(self):
        self.assertEqual(self.captured(*googlenet()), {"torch.max_pool2d": 13, "torch.adaptive_avg_pool2d": 1})

    def test_googlenet_exported(self):
        self.assertEqual(self.exported(*googlenet()), {"onnx.max_pool": 13, "onnx.global_average_pool": 1})

    def test_mask_r_cnn_captured(self):
        layers = {
            "torch.max_pool2d": 2,
            "torch.topk": 5,
            "torchvision.batched_nms": 2,
            "torchvision.multiscale_roi_align": 2,
        }
        self.assertEqual(self.captured(*mask_r_cnn()), layers)
        self.assertEqual(self.boxes_cropped(), 220)

    def test_mask_r_cnn_exported(self):
        layers = self.exported(*mask_r_cnn())
        self.assertEqual([layers[name] for name in ("onnx.max_pool", "torch.topk", "onnx.roi_align")], [2, 5, 8])
        self.assertEqual(self.boxes_cropped(), 220)
