"""vkpool.capture, and PyTorch's tensors in vkpool.run."""

import threading
import warnings

import numpy as np
import torch
import vkpool
from installed import CasesTest
from numpy.testing import assert_array_equal
from torch import nn
from torch.nn import functional
from torchvision import ops

IMAGES = torch.randn((2, 4, 12, 14), generator=torch.Generator().manual_seed(0))
BOXES = torch.tensor([[0, 1.5, 2, 9, 11], [1, 0, 0, 13.2, 7], [1, 1, 0, 13, 7]])


class Tensors(CasesTest):
    def test_any_cpu_tensor_runs(self):
        for tensor in (
            IMAGES.half(),
            IMAGES.bfloat16(),
            IMAGES.to(memory_format=torch.channels_last),
            IMAGES[:, ::2, 1:].clone().requires_grad_().mT,
            (IMAGES * 1j).conj().imag,
        ):
            result = vkpool.run("torch.max_pool", tensor, kernel_size=torch.Size((3, 2)), device="swiftshader")
            self.assertEqual(result.dtype.name, str(tensor.dtype).removeprefix("torch."))
            assert_array_equal(result.astype(np.float32), functional.max_pool2d(tensor, (3, 2)).detach().float())
        with self.assertRaisesRegex(vkpool.Error, "on the CPU"):
            vkpool.run("torch.max_pool", IMAGES.to("meta"), kernel_size=2)


class Capture(CasesTest):
    def test_every_window_function_in_each_type_and_layout(self):
        layers = nn.ModuleList(
            [
                nn.MaxPool2d(3, 2, 1, ceil_mode=True),
                nn.AvgPool2d(3, 1, 1, count_include_pad=False),
                nn.LPPool2d(2, 2),
                nn.AdaptiveMaxPool2d((None, 3)),
                nn.AdaptiveAvgPool2d(1),
            ]
        )
        inputs = IMAGES, IMAGES.half().to(memory_format=torch.channels_last), IMAGES.bfloat16().requires_grad_()
        with vkpool.capture(self.out):
            for images in inputs:
                results = [layer(images) for layer in layers]
                pooled, indices = functional.max_pool2d(images, 2, return_indices=True)
                functional.max_unpool2d(pooled, indices, 2, output_size=images.shape)
                functional.avg_pool1d(images[0], kernel_size=2)
                functional.max_pool3d(images.contiguous(), 2)
                torch.max_pool2d(images[0], [2, 2], [], 1)
        self.assertEqual(len(self.passing_cases("reference")), 10 * len(inputs))
        self.assertIsNotNone(results[0].grad_fn)
        assert_array_equal(self.array(1, "expected_output"), layers[0](IMAGES))

    def test_boxes_and_their_choice(self):
        scores = torch.tensor([0.5, 0.9, 0.9])
        with vkpool.capture(self.out):
            for crop in ops.roi_pool, ops.ps_roi_pool, ops.ps_roi_align:
                crop(IMAGES, BOXES, 2)
            ops.RoIAlign(2, 0.5, 2, aligned=True)(IMAGES, BOXES)
            ops.nms(BOXES[:, 1:], scores, 0.5)
            ops.batched_nms(BOXES[:, 1:], scores, idxs=torch.tensor([3, 3, 1]), iou_threshold=0.5)
            IMAGES.round().topk(5, dim=2)
            torch.topk(scores.bfloat16(), k=1)
        names = "roi_pool", "ps_roi_pool", "ps_roi_align", "roi_align", "nms", "batched_nms"
        self.assertEqual(self.passing_operators(), [f"torchvision.{name}" for name in names] + ["torch.topk"] * 2)
        self.assertEqual([self.array(number, "expected_indices").tolist() for number in (5, 6)], [[1, 0], [1, 2, 0]])
        self.assertIs(ops.batched_nms, ops.boxes.batched_nms)

    def test_quantised_layers_in_either_layout(self):
        with warnings.catch_warnings(action="ignore"), vkpool.capture(self.out):
            for dtype, zero_point in (torch.quint8, 61), (torch.qint8, -3):
                images = torch.quantize_per_tensor(IMAGES.repeat(1, 8, 1, 1), 0.05, zero_point, dtype)
                for tensor in images, images.contiguous(memory_format=torch.channels_last):
                    for layer in nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(2), nn.MaxPool2d(3):
                        layer(tensor)
                    functional.avg_pool3d(tensor[:, :, None], (1, 2, 2))
        self.assertEqual(len(self.passing_cases("reference")), 16)

    def test_a_compiled_model_and_autocast(self):
        model = torch.compile(nn.Sequential(nn.Conv2d(4, 4, 1), nn.AvgPool2d(3)), backend="eager")
        with vkpool.capture(self.out), torch.autocast("cpu"), torch.inference_mode():
            model(IMAGES)
        self.assertIn("type = bf16", self.passing_cases()[0])

    def test_what_has_no_case_is_listed_and_fails(self):
        with warnings.catch_warnings(action="ignore"):
            scripted = torch.jit.script(nn.Sequential(nn.MaxPool2d(2)))
            traced = torch.jit.trace(lambda images: functional.adaptive_avg_pool2d(images, 2), IMAGES)
        with self.assertRaises(vkpool.Error) as raised, vkpool.capture(self.out):
            nn.Sequential(nn.FractionalMaxPool2d(2, 3), nn.AvgPool2d(2))(IMAGES)
            functional.avg_pool2d(IMAGES.double(), 2)
            scripted(IMAGES)
            scripted.forward(IMAGES)
            self.assertEqual(traced(IMAGES).shape, (2, 4, 2, 2))
            ops.batched_nms(BOXES[:, 1:], BOXES[:, 1], BOXES[:, 1], 0.5)
        self.assertEqual(str(raised.exception).count("TorchScript"), 3)
        for line in "0 (fractional_max_pool2d): no operator", "float64", "whole numbers":
            self.assertIn(line, str(raised.exception))
        self.assertEqual(self.passing_operators(), ["torch.avg_pool2d"])

    def test_a_run_that_breaks_off_leaves_nothing(self):
        with self.assertRaises(RuntimeError), vkpool.capture(self.out):
            functional.max_pool2d(IMAGES, 2)
            functional.max_pool2d(IMAGES, 99)
        self.assertFalse(self.out.exists())

    def test_a_second_capture_is_refused(self):
        with vkpool.capture(self.out):
            with self.assertRaisesRegex(vkpool.Error, "one at a time"), vkpool.capture(self.folder / "inner"):
                pass
            functional.max_pool2d(IMAGES, 2)
        self.assertEqual(self.passing_operators(), ["torch.max_pool2d"])

    def test_other_threads_are_left_alone(self):
        thread = threading.Thread(target=lambda: ops.batched_nms(BOXES[:, 1:], BOXES[:, 1], BOXES[:, 0], 0.5))
        with self.assertRaisesRegex(vkpool.Error, "there is no case"), vkpool.capture(self.out):
            thread.start()
            thread.join()
