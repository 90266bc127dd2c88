"""vkpool.run, with NumPy alone."""

import concurrent.futures
import ctypes
import os
import pickle
import re
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import vkpool
from numpy.testing import assert_allclose, assert_array_equal
from vkpool import _library
from vkpool._run import _Memory

TESTS = Path(__file__).resolve().parents[1]
IMAGES = np.random.default_rng(0).standard_normal((2, 3, 8, 10), np.float32)
CASE_KEYS = ("op", "expect", "source", "atol", "rtol", "grad_atol", "grad_rtol")
ROLES_OF_FILES = {"grad_input0": "grad_input", "rois": "kept_boxes", "scores": "kept_scores", "classes": "kept_classes"}


def maxima(images):
    """Of 2x2 windows."""
    return np.maximum.reduce([images[..., y::2, x::2] for y in (0, 1) for x in (0, 1)])


class Exported:
    """Has DLPack, and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class Arrays(unittest.TestCase):
    def test_each_device_pools(self):
        for device in "reference", "swiftshader", "lavapipe", 0, None:
            assert_array_equal(vkpool.run("torch.max_pool", IMAGES, kernel_size=2, device=device), maxima(IMAGES))

    def test_any_strides_and_byte_order(self):
        channels_last = np.ascontiguousarray(IMAGES.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)
        unaligned = np.frombuffer(b"?" + IMAGES.tobytes(), np.float32, offset=1).reshape(IMAGES.shape)
        views = [channels_last, IMAGES[:, 1:, 2:, :8], IMAGES[..., ::-1], IMAGES.swapaxes(2, 3), IMAGES[:0]]
        others = [
            np.broadcast_to(IMAGES[:1, :1], IMAGES.shape),
            np.asfortranarray(IMAGES),
            IMAGES.astype(">f4"),
            unaligned,
        ]
        for view, given in [(view, view) for view in views + others] + [(view, Exported(view)) for view in views]:
            with self.subTest(strides=view.strides, kind=type(given)):
                result = vkpool.run("torch.max_pool", given, kernel_size=2, device="swiftshader")
                assert_array_equal(result, maxima(view))

    def test_the_layout_key_orders_the_axes(self):
        for images in IMAGES.transpose(0, 2, 3, 1), IMAGES.transpose(0, 2, 3, 1).copy():
            result = vkpool.run("torch.max_pool kernel_size=2", images, layout="nhwc", device="reference")
            assert_array_equal(result, maxima(IMAGES).transpose(0, 2, 3, 1))
        result = vkpool.run("torch.max_pool2d kernel_size=2", images[0], layout="nhwc", device="reference")
        assert_array_equal(result, maxima(IMAGES[0]).transpose(1, 2, 0))

    def test_results_are_named_and_are_the_callers_own(self):
        first = vkpool.run("torch.max_pool", IMAGES, kernel_size=2, return_indices=True, device="swiftshader")
        vkpool.run("torch.max_pool", -IMAGES, kernel_size=2, return_indices=True, device="swiftshader")
        self.assertEqual(first._fields, ("output", "indices"))
        assert_array_equal(pickle.loads(pickle.dumps(first)).output, maxima(IMAGES))
        restored = vkpool.run(
            "torch.max_unpool", first.output, indices=first.indices, kernel_size=2, output_size=IMAGES.shape
        )
        assert_array_equal(restored[restored != 0], IMAGES[restored != 0])
        self.assertEqual(np.count_nonzero(restored), first.output.size)

    def test_values_as_frameworks_hold_them(self):
        keys = {"kernel_shape": range(2, 3), "strides": np.array([2]), "auto_pad": b"VALID", "grad_output": None}
        result = vkpool.run("onnx.max_pool", IMAGES[0], device="reference", **keys)
        assert_array_equal(result, IMAGES[0].reshape(3, 8, 5, 2).max(-1))

    def test_selections_of_any_length(self):
        boxes = np.float32([[8, 8, 60, 90], [9, 8, 61, 88], [0, 0, 3, 3]])[::-1]
        scores = np.float32([0.7, 0.9, 0.1])[::-1]
        for rows, kept in (3, [1, 0]), (0, []):
            result = vkpool.run("torchvision.nms", boxes[:rows], scores=scores[:rows], iou_threshold=0.5)
            self.assertEqual(result.indices.tolist(), kept)
            assert_array_equal(result.kept_boxes[:, 1:], boxes[kept])
        for images, k in (IMAGES, 2), (IMAGES, 0), (IMAGES[:0], 2):
            ranked = -np.sort(-images.reshape(len(images), IMAGES[0].size))
            assert_array_equal(vkpool.run("torch.topk", images, k=k).output, ranked[:, :k])

    def test_arrays_larger_than_the_staging_memory(self):
        images = np.random.default_rng(0).standard_normal((1, 1, 1501, 1500), np.float32)
        assert_array_equal(vkpool.run("torch.max_pool", images, kernel_size=1, device="lavapipe"), images)

    def test_a_pyramid_is_a_list(self):
        maps = [np.full((1, 1, side, side), side, np.float32) for side in (8, 4)]
        boxes = np.array([[0, 0, 0, 64, 64], [0, -200, -200, 328, 328]], np.float32)
        keys = {
            "output_size": 1,
            "scales": np.array([1 / 16, 1 / 32]),
            "sampling_ratio": np.int64(1),
            "canonical_level": None,
        }
        assert_array_equal(vkpool.run("detectron2.roi_pooler", maps, boxes=boxes, **keys).ravel(), [8, 4])

    def test_threads_share_one_context(self):
        def pool(offset):
            return vkpool.run("torch.max_pool", IMAGES + offset, kernel_size=2, device="swiftshader")

        pool(0)
        with (
            mock.patch.object(_library, "context_create") as create,
            mock.patch.object(_library, "problem_build") as build,
            concurrent.futures.ThreadPoolExecutor(4) as threads,
        ):
            for offset, result in enumerate(threads.map(pool, range(40))):
                assert_array_equal(result, maxima(IMAGES + offset))
        self.assertEqual((create.call_count, build.call_count), (0, 0))

    def test_a_forked_child_is_told_and_does_not_hang(self):
        vkpool.run("torch.max_pool", IMAGES, kernel_size=2, device="swiftshader")
        if (child := os.fork()) == 0:
            try:
                vkpool.run("torch.max_pool", IMAGES, kernel_size=2, device="swiftshader")
            except vkpool.Error as error:
                os._exit(int("spawn" not in str(error)))
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


class Manual(unittest.TestCase):
    def test_the_examples_run(self):
        blocks = re.findall(r"```python\n(.*?)```", (TESTS.parent / "docs/python.md").read_text(), re.DOTALL)
        names = {}
        exec("".join(blocks), names)
        self.assertEqual((names["y"].shape, names["kept"].indices.tolist()), ((1, 64, 55, 55), [1]))


class Refusals(unittest.TestCase):
    def test_each_names_its_cause(self):
        boxes = np.zeros((1, 5), np.float32)
        for cause, problem, input, arguments in (
            ("did you mean 'torch.max_pool'", "torch.maxpool", IMAGES, {}),
            ("did you mean 'stride'", "torch.max_pool kernel_size=2", IMAGES, {"strid": 2}),
            ("needs the key kernel_size", "torch.max_pool", IMAGES, {}),
            ("kernel_size is '2 stride=1'", "torch.max_pool", IMAGES, {"kernel_size": "2 stride=1"}),
            ("null character", "torch.max_pool", IMAGES, {"kernel_size": "2\0,1"}),
            ("max_pool1d for N, C, L, or torch.max_pool2d", "torch.max_pool kernel_size=2", IMAGES[0], {}),
            ("the type float64", "torch.max_pool kernel_size=2", IMAGES.astype(float), {}),
            ("1 to 5 axes", "torch.max_pool kernel_size=2", IMAGES[None, None], {}),
            ("input is a str", "torch.max_pool kernel_size=2", "photo.jpg", {}),
            ("input: the operator needs this tensor", "torch.max_pool kernel_size=2", None, {}),
            ("reads no tensor named boxes", "torch.max_pool kernel_size=2", IMAGES, {"boxes": boxes}),
            ("reads no tensor named output", "torch.max_pool kernel_size=1", IMAGES, {"output": IMAGES}),
            ("reads no tensor named input1", "torch.max_pool kernel_size=1", [IMAGES] * 2, {}),
            ("at most 5 maps", "detectron2.roi_pooler output_size=1 scales=1", [IMAGES] * 6, {}),
            ("boxes is given twice", "torchvision.roi_pool output_size=1", IMAGES, {"boxes": boxes, "rois": boxes}),
            ("'crops' is no key and no role", "torchvision.roi_pool output_size=1", IMAGES, {"crops": boxes}),
            ("boxes: the operator needs", "torchvision.roi_pool output_size=1", IMAGES, {}),
            ("must be float32 (2, 3, 4, 5)", "torch.max_pool kernel_size=2", IMAGES, {"grad_output": IMAGES}),
            ("no such card", "torch.max_pool kernel_size=2", IMAGES, {"device": "no such card"}),
        ):
            with self.subTest(cause), self.assertRaisesRegex(vkpool.Error, re.escape(cause)):
                vkpool.run(problem, input, **arguments)


class Vectors(unittest.TestCase):
    """The package knows no operator, so every case runs through it as it is."""

    def check(self, folder):
        lines = [line.partition("#")[0].partition("=") for line in (folder / "case.txt").read_text().splitlines()]
        keys = {key.strip(): value.strip() for key, _, value in lines if value}
        own = {key: keys.pop(key) for key in CASE_KEYS if key in keys}
        files = {file.stem.removeprefix("initial_"): np.load(file) for file in folder.glob("*.npy")}
        expected = {name.removeprefix("expected_"): files.pop(name) for name in list(files) if "expected" in name}
        if own.get("expect") == "error":
            return self.assertRaises(vkpool.Error, vkpool.run, own["op"], device="reference", **keys, **files)
        if keys.get("output_type") == "bf16":  # Its result would need ml_dtypes.
            return None
        try:
            results = vkpool.run(own["op"], device="reference", **keys, **files)
        except vkpool.Error as error:
            self.assertEqual(error.id, "ambiguous_rank")
            results = vkpool.run(own["op"] + "1d", device="reference", **keys, **files)
        results = results._asdict() if isinstance(results, tuple) else {next(iter(expected)): results}
        for name, wanted in expected.items():
            got = results[ROLES_OF_FILES.get(name, name)]
            self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
            if wanted.dtype == np.uint16:
                got, wanted = ((bits.astype(np.uint32) << 16).view(np.float32) for bits in (got, wanted))
            # The command holds the library to each case's own tolerance. A slip of this layer would be gross.
            assert_allclose(
                got, wanted, *((0.02, 0.02) if wanted.dtype.kind == "f" else (0, float(own.get("atol", 0))))
            )
        return None

    def test_every_case(self):
        folders = [file.parent for file in (TESTS / "vectors").rglob("case.txt")]
        self.assertGreater(len(folders), 200)
        for folder in folders:
            with self.subTest(folder.name):
                self.check(folder)


class Structs(unittest.TestCase):
    def test_they_are_laid_out_as_the_headers_say(self):
        recorded = (TESTS / "package/api.txt").read_text()

        def size(name):
            return int(re.search(rf"struct {name}: (\d+) bytes", recorded)[1])

        whole = {"vkp_error": _library.ErrorReport, "vkp_tensor": _library.Tensor}
        partial = {
            "vkp_problem_inputs": _library.ProblemInputs,
            "vkp_context_desc": _library.ContextDesc,
            "vkp_key_info": _library.KeyInfo,
        }
        for name, struct in (whole | partial).items():
            for field in {field for field, _ in struct._fields_} - {"rest"}:
                self.assertIn(f"field {name}.{field} at {getattr(struct, field).offset}:", recorded)
        for name, struct in whole.items():
            self.assertEqual(ctypes.sizeof(struct), size(name))
        for name in "vkp_op", "vkp_problem", "vkp_tensors", "vkp_problem_inputs", "vkp_context_desc":
            self.assertGreaterEqual(ctypes.sizeof(_library.Opaque), size(name))
        self.assertGreaterEqual(ctypes.sizeof(_Memory), size("vkp_arrays"))
