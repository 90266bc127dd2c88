"""Takes captures with the example and the command, replays them, and checks what RenderDoc shows.

VKP_DETECTOR and VKP_COMMAND name the programs, and VKP_TEST_DEVICE the device. VKP_DEBUG_SHADERS is 1 if the build
embeds the shaders' source.
"""

from __future__ import annotations

import math
import os
import re
import struct
import subprocess
import tempfile
import unittest
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from made_up import noise, write_model, write_png
from replay import Region, Replay, replay, session

DETECTOR = [os.environ["VKP_DETECTOR"]]
COMMAND = [os.environ["VKP_COMMAND"]]
WIDTH, HEIGHT = 201, 131
COLUMNS, ROWS = 101, 66
CROP = 24


def run(*command: object, **environment: str) -> subprocess.CompletedProcess[str]:
    arguments = [*map(str, command), "--device", os.environ["VKP_TEST_DEVICE"]]
    return subprocess.run(arguments, capture_output=True, text=True, check=False, env=os.environ | environment)


def output_of(*command: object) -> str:
    result = run(*command)
    if result.returncode != 0:
        raise AssertionError(result.stderr)
    return result.stdout


def covered(cell: int, cells: int, pixels: int) -> range:
    return range(cell * pixels // cells, math.ceil((cell + 1) * pixels / cells))


def name_of(region: Region) -> str:
    return region.label.split(":")[0]


class CaptureTest(unittest.TestCase):
    def assert_named(self, capture: Replay, region: Region, name: str) -> None:
        self.assertTrue(region.dispatches, region.label)
        for event in region.dispatches:
            dispatch = capture.dispatch(event)
            self.assertTrue(dispatch.pipeline and dispatch.pipeline.startswith(name), dispatch)
            self.assertIsNotNone(dispatch.shader, dispatch)
            self.assertTrue(dispatch.descriptor_sets and all(dispatch.descriptor_sets), dispatch)
            self.assertTrue(dispatch.resources and all(dispatch.resources), dispatch)
            self.assertEqual(bool(dispatch.sources), os.environ["VKP_DEBUG_SHADERS"] == "1", dispatch)


class ExampleTest(CaptureTest):
    """The last of four frames. Each operator's output is worked out again from the captured input."""

    @classmethod
    def setUpClass(cls) -> None:
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        file = cls.folder / "a frame.rdc"
        file.write_text("an earlier capture")
        output = output_of(*DETECTOR, "--size", f"{WIDTH}x{HEIGHT}", "--frames", 4, "--capture", file)
        cls.objects = int(re.search(r"(\d+) objects", output)[1]) // 4
        cls.capture = stack.enter_context(replay(file))
        cls.render, cls.detect = cls.capture.frame.children
        cls.stages = {name_of(region): region for region in cls.detect.children}
        cls.colour = cls.capture.image("colour", cls.render.draws[-1])

    def after(self, stage: str, buffer: str, typecode: str = "f") -> list[float]:
        return self.capture.buffer(buffer, self.stages[stage].dispatches[-1], typecode)

    def texel(self, x: int, y: int, channel: int) -> float:
        return self.colour[(y * WIDTH + x) * 4 + channel] / 255

    def test_leaves_one_file(self) -> None:
        self.assertEqual(os.listdir(self.folder), ["a frame.rdc"])

    def test_one_frame_draws_then_detects_without_a_copy(self) -> None:
        self.assertEqual([self.render.label, self.detect.label], ["render", "detect"])
        self.assertEqual(len(self.render.draws), 1 + self.objects)
        order = ["shrink", "score cells", "blur", "find peaks", "grow boxes", "suppress", "crop", "classify"]
        self.assertEqual(list(self.stages), order)
        labelled = [event for stage in self.stages.values() for event in stage.dispatches]
        self.assertEqual(self.capture.frame.dispatches, labelled)
        self.assertEqual(self.capture.frame.copies, [])

    def test_labels_state_parameters_and_shapes(self) -> None:
        expected = {
            "shrink": ["torch.interpolate", "size=66,101", "mode=area", "1x4x131x201", "1x4x66x101"],
            "blur": ["torch.avg_pool", "kernel_size=5", "stride=1", "padding=2", "1x1x66x101"],
            "find peaks": ["torch.topk", "k=1024", "peak_kernel=7", "1x1x66x101"],
            "suppress": ["torchvision.nms", "iou_threshold=0.3", "post_nms_top_n=128", "1024x4"],
            "crop": ["torchvision.roi_align", "output_size=24", "sampling_ratio=2", "aligned=1", "128x4x24x24"],
        }
        for stage, parts in expected.items():
            for part in parts:
                self.assertIn(part, self.stages[stage].label)

    def test_every_object_has_a_name(self) -> None:
        for name, region in self.stages.items():
            self.assert_named(self.capture, region, name)

    def test_shrink_averages_the_attachment(self) -> None:
        cells = self.after("shrink", "cells")[: ROWS * COLUMNS * 4]
        for cell, (y, x, channel) in zip(cells, product(range(ROWS), range(COLUMNS), range(4)), strict=True):
            window = product(covered(x, COLUMNS, WIDTH), covered(y, ROWS, HEIGHT))
            texels = [self.texel(*at, channel) for at in window]
            self.assertAlmostEqual(cell, sum(texels) / len(texels), delta=1e-6)

    def test_find_peaks_ranks_the_local_maxima(self) -> None:
        heat = self.after("blur", "heat")[: ROWS * COLUMNS]
        self.assertGreater(max(heat), 0.5)
        rows = [heat[y * COLUMNS : (y + 1) * COLUMNS] for y in range(ROWS)]
        peaks = [
            y * COLUMNS + x
            for y, x in product(range(ROWS), range(COLUMNS))
            if 0 < rows[y][x] == max(max(row[max(x - 3, 0) : x + 4]) for row in rows[max(y - 3, 0) : y + 4])
        ]
        self.assertGreaterEqual(len(peaks), self.objects)
        found = self.after("find peaks", "peak cells", "i")
        self.assertEqual(found[: len(peaks)], sorted(peaks, key=lambda cell: -heat[cell]))

    def sample(self, x: float, y: float, channel: int) -> float:
        """A bilinear sample, which must lie inside the frame."""
        left, top = math.floor(x), math.floor(y)
        taps = product((left, left + 1), (top, top + 1))
        return sum((1 - abs(x - i)) * (1 - abs(y - j)) * self.texel(i, j, channel) for i, j in taps)

    def test_crop_reads_the_boxes_that_the_device_made(self) -> None:
        self.assertEqual(self.after("suppress", "proposals", "I")[0], self.objects)
        proposals = self.after("crop", "proposals")[4:]
        crops = self.after("crop", "crops")
        boxes = {row: proposals[5 * row + 1 : 5 * row + 5] for row in range(self.objects)}
        inside = {row: b for row, b in boxes.items() if min(b[0], b[1], WIDTH - b[2], HEIGHT - b[3]) > 1}
        self.assertGreater(len(inside), 3)
        for (row, (left, top, right, bottom)), i, j in product(inside.items(), range(CROP), range(CROP)):
            xs = [left - 0.5 + (right - left) / CROP * (j + t) for t in (0.25, 0.75)]
            ys = [top - 0.5 + (bottom - top) / CROP * (i + t) for t in (0.25, 0.75)]
            green = sum(self.sample(x, y, 1) for x, y in product(xs, ys)) / 4
            self.assertAlmostEqual(crops[((row * CROP + i) * CROP + j) * 4 + 1], green, delta=1e-4)


class FacesTest(CaptureTest):
    """The face detector, with made-up weights that give every stage some candidates."""

    @classmethod
    def setUpClass(cls) -> None:
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.pixels = noise(45, 31)
        files = ["--model", write_model(folder / "model"), "--picture", write_png(folder / "in.png", cls.pixels)]
        cls.printed = output_of(*DETECTOR, *files, "--capture", folder / "faces.rdc")
        cls.capture = stack.enter_context(replay(folder / "faces.rdc"))
        cls.render, cls.detect = cls.capture.frame.children
        cls.stages = {region.label: region for region in cls.detect.children}

    def test_the_picture_fills_the_frame_texel_for_texel(self) -> None:
        colour = self.capture.image("colour", self.render.draws[-1])
        for channel in range(3):
            self.assertEqual(colour[channel::4], self.pixels[..., channel].tobytes())

    def test_labels_read_as_the_network(self) -> None:
        expected = {
            "pnet": "resize conv1 pool1 conv2 conv3 conv4 decode suppress gather suppress gather",
            "rnet": "crop conv1 pool1 conv2 pool2 conv3 dense4 dense5 decode suppress gather",
            "onet": "crop conv1 pool1 conv2 pool2 conv3 pool3 conv4 dense5 dense6 decode suppress gather",
        }
        self.assertEqual(list(self.stages), list(expected))
        for name, stage in self.stages.items():
            layers = [name_of(layer).removeprefix(f"{name}.").split()[0] for layer in stage.children]
            self.assertEqual(layers, expected[name].split())
        self.assertEqual([name_of(run) for run in self.stages["pnet"].children[0].children], ["level 0", "level 1"])

    def test_every_dispatch_lies_under_a_stage_and_a_layer(self) -> None:
        layers = [layer for stage in self.stages.values() for layer in stage.children]
        self.assertTrue(all(layer.dispatches for layer in layers))
        self.assertEqual(self.capture.frame.dispatches, [event for layer in layers for event in layer.dispatches])
        self.assertEqual(self.capture.frame.copies, [])

    def test_the_live_counts_are_where_the_manual_says(self) -> None:
        printed = re.search(r"from (\d+) crops for R-Net and (\d+) for O-Net", self.printed).groups()
        for name, count in zip(("rnet", "onet"), map(int, printed), strict=True):
            self.assertGreater(count, 0)
            crop = self.stages[name].children[0]
            self.assertEqual(self.capture.buffer(f"{name} candidates", crop.dispatches[0], "I")[0], count)


class CommandTest(CaptureTest):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "out.rdc"
        header = str({"descr": "<f4", "fortran_order": False, "shape": (1, 1, 2, 6)}).ljust(117) + "\n"
        values = struct.pack("<12f", 1, 5, -2, -4, 0, 0, 3, 2, -8, -3, 0, 9)
        (self.folder / "in.npy").write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header.encode() + values)
        files = ["--input", self.folder / "in.npy", "--output", self.folder / "out.npy"]
        self.run_pool = [*COMMAND, "run", "torch.max_pool", "kernel_size=2", *files]

    def operator(self, capture: Replay, problem: str) -> Region:
        regions = [region for region in capture.frame.descendants() if problem in region.label]
        self.assertTrue(regions, [region.label for region in capture.frame.descendants()])
        self.assert_named(capture, regions[0], "")
        return regions[0]

    def test_run_captures_its_operator(self) -> None:
        output_of(*self.run_pool, "--capture", self.file)
        with replay(self.file) as capture:
            region = self.operator(capture, "torch.max_pool kernel_size=2")
            self.assertIn("1x1x2x6", region.label)
            self.assertIn("output f32 1x1x1x3 strides 3,3,3,1 offset 0", region.label)
            self.assertEqual(capture.frame.dispatches, region.dispatches)
            shaders = [capture.dispatch(event).shader for event in region.dispatches]
            self.assertEqual([f"vkpool {step.label}" for step in region.children], shaders)
            [output] = [name for name in capture.dispatch(region.dispatches[-1]).resources if "output" in name]
            self.assertEqual(capture.buffer(output, region.dispatches[-1])[:3], [5, -2, 9])

    def test_a_capture_is_not_lost_under_another_output(self) -> None:
        result = run(*self.run_pool, "--capture", self.folder / "out.npy")
        self.assertEqual((result.returncode, os.listdir(self.folder)), (2, ["in.npy"]))
        self.assertIn("out.npy is named for two outputs", result.stderr)

    def test_bench_captures_its_operator(self) -> None:
        columns = ["name", "op", "pass", "type", "layout", "nchw", "params"]
        row = ["small", "torch.avg_pool", "forward", "f32", "nchw", "1,4,12,12", "kernel_size=3"]
        (self.folder / "table.tsv").write_text("\t".join(columns) + "\n" + "\t".join(row) + "\n")
        output_of(*COMMAND, "bench", "--table", self.folder / "table.tsv", "--capture", self.file)
        with replay(self.file) as capture:
            self.assertIn("1x4x12x12", self.operator(capture, "torch.avg_pool kernel_size=3").label)

    def test_says_what_is_missing_and_keeps_an_earlier_file(self) -> None:
        self.file.write_text("an earlier capture")
        # The loader finds implicit layers through these folders alone, and drivers through VK_DRIVER_FILES.
        no_layers = {f"XDG_{a}_{b}": str(self.folder) for a, b in product(("DATA", "CONFIG"), ("DIRS", "HOME"))}
        for program in ([*DETECTOR, "--size", "64x64"], self.run_pool):
            cases = [
                (run(*program, "--capture", self.file, **no_layers), "Install RenderDoc"),
                (run(*program, "--capture", self.folder / "none" / "x.rdc"), "No such file or directory"),
                (run(*program, "--capture", self.folder), "regular file"),
            ]
            for result, message in cases:
                with self.subTest(program=program[0], message=message):
                    self.assertIn(result.returncode, (1, 2))
                    self.assertIn(message, result.stderr)
        self.assertEqual(self.file.read_text(), "an earlier capture")
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.npy", "out.rdc"])


if __name__ == "__main__":
    with session():
        unittest.main()
