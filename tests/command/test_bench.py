"""vkpool bench: its tables and its checks, not its times."""

import csv
import math
import os
import re
import shutil
import subprocess
import sys

from harness import COMMAND, DEVICE, ROOT, CommandTest, npy, read_npy

HEADER = "name\top\tpass\ttype\tlayout\tnchw\tparams\n"
STEM = "stem\ttorch.max_pool\tforward\tf32\tnchw\t2,3,8,8\tkernel_size=3 stride=2 padding=1\n"
BOXES = "boxes\ttorchvision.roi_align\tforward\tf16\tnhwc\t2,4,10,12\trois=6 output_size=2 spatial_scale=0.0625\n"
EVERY_KIND = """\
line|torch.avg_pool|forward|bf16|nhwc|2,3,17|kernel_size=3
volume|onnx.max_pool|forward|u8|nchw|1,2,4,5,6|kernel_shape=2,2,2 return_indices=1
winners|torch.max_pool|backward|f16|nhwc|3,2,8,8|kernel_size=3 stride=2
overwrite|darknet.maxpool|backward|f32|nchw|2,2,6,6|size=2 stride=2 antialiasing=1
spp|torch.spp|forward|f32|nchw|2,2,5,5|kernel_sizes=3,5
unpool|onnx.max_unpool|forward|f32|nhwc|2,2,3,3|kernel_shape=2,2 strides=2,2
fpn|torchvision.multiscale_roi_align|backward|f32|nhwc|1,9,8,8|rois=5 output_size=2 scales=.03,.015 sampling_ratio=1
sensitive|torchvision.ps_roi_pool|backward|f32|nchw|1,40,6,6|rois=3 output_size=2 spatial_scale=0.0625
live|torchvision.roi_pool|forward|f32|nchw|1,2,8,8|rois=50 live=3 output_size=2 spatial_scale=0.0625
eighths|nnapi.roi_align|forward|u8|nhwc|2,3,8,8|rois=4 operands=2,2,16,16,1,1,0 input_scale=0.5
""".replace("|", "\t")

FRAME = """\
shrink|torch.avg_pool|forward|f16|nhwc|1,3,16,24|kernel_size=2 image=rgba8
shrink+resizable|torch.avg_pool|forward|f16|nhwc|1,3,16,24|kernel_size=2 image=RGBA8 resizable=1
layers|torch.interpolate|forward|u8|nchw|2,4,9,7|image=rgba16f size=5 mode=bilinear channel_scale=50 letterbox=6
crops|torchvision.roi_align|forward|f16|nchw|1,3,40,60|rois=9 live=4 output_size=2 spatial_scale=1 image=b10g11r11
stem+regions|torch.max_pool|forward|f32|nchw|2,3,8,8|kernel_size=3 stride=2 padding=1 regions=1
""".replace("|", "\t")
FORMATS = {"rgba8": 4, "bgra8": 4, "srgb8": 4, "a2b10g10r10": 4, "b10g11r11": 4, "rgba16f": 8, "rgba32f": 16}
FORMATS |= {"r8": 1, "r16f": 2, "r32f": 4}


class BenchTest(CommandTest):
    device = DEVICE

    def table(self, name):
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def bench(self, text, *more, status=0):
        self.result = self.vkpool(
            "bench",
            "--device",
            self.device,
            "--table",
            self.write("t.tsv", text),
            "--out",
            "out.tsv",
            *more,
            status=status,
        )
        return self.table("out.tsv")

    def bytes_moved(self, text, *more):
        """By name, of rows that must all be timed and right."""
        rows = self.bench(text, *more)
        self.assertTrue(all(float(row["us"]) > 0 and "(" not in row["kernel"] for row in rows))
        return {row["name"]: round(float(row["us"]) * float(row["gb_per_s"]) * 1000) for row in rows}


class Results(BenchTest):
    def test_the_tables(self):
        (row,) = self.bench(HEADER + STEM, "--details", "details.tsv", "--validate")
        self.assertEqual(list(row), ["name", "pass", "type", "layout", "us", "gb_per_s", "kernel"])
        self.assertEqual(list(row.values())[:4], ["stem", "forward", "f32", "nchw"])
        self.assertIn(row["kernel"], self.vkpool("devices").stdout.split())
        (details,) = self.table("details.tsv")
        self.assertEqual((details["line"], details["nchw"], int(details["bytes"])), ("2", "2,3,8,8", 4 * 6 * (64 + 16)))
        self.assertAlmostEqual(float(row["us"]) * float(row["gb_per_s"]) * 1000, int(details["bytes"]), delta=0.1)
        for column in "floor_us", "passes", "plan_ms", "cached_plan_ms", "record_us":
            self.assertGreater(float(details[column]), 0)


class Rows(BenchTest):
    """These do not depend on the driver, so they take the one that compiles faster."""

    device = "lavapipe"

    def test_every_kind_of_row_is_timed_and_right(self):
        moved = self.bytes_moved(HEADER + EVERY_KIND)
        self.assertEqual(len(moved), 10)
        self.assertEqual(moved["winners"], 6 * (9 * (2 + 4) + 64 * 2))
        self.assertEqual(moved["live"], 4 * (128 + 1 + 3 * (5 + 8)))

    def test_the_rows_of_a_frame_count_whole_texels_and_their_own_size(self):
        moved = self.bytes_moved(HEADER + FRAME)
        self.assertEqual(moved["shrink"], 16 * 24 * 4 + 8 * 12 * 3 * 2)
        self.assertEqual(moved["shrink+resizable"], moved["shrink"])
        self.assertEqual(moved["layers"], 2 * (9 * 7 * 8 + 6 * 6 * 4))
        self.assertEqual(moved["crops"], 40 * 60 * 4 + 4 + 4 * (5 * 4 + 3 * 4 * 2))
        self.assertEqual(moved["stem+regions"], 4 * 6 * (64 + 16))

    def test_every_format_of_image_is_read(self):
        channels = {name: 1 if name[1].isdigit() and name[0] == "r" else 3 for name in FORMATS}
        line = "{0}\ttorch.max_pool\tforward\tf32\tnchw\t1,{1},4,6\tkernel_size=2 image={0}\n"
        moved = self.bytes_moved(HEADER + "".join(line.format(name, channels[name]) for name in FORMATS))
        self.assertEqual(moved, {name: 24 * size + 24 * channels[name] for name, size in FORMATS.items()})

    def test_cases_are_timed_and_checked_against_their_own_results(self):
        for name in "torchvision/nms-no-boxes", "torchvision/nms-ties", "torch/topk-k-too-large":
            shutil.copytree(ROOT / "tests/vectors" / name, self.folder / "cases" / name)
        bench = ("bench", "cases", "--device", self.device, "--out", "out.tsv")
        self.vkpool(*bench)
        rows = self.table("out.tsv")
        self.assertEqual([row["name"] for row in rows], ["nms-no-boxes", "nms-ties"])
        self.assertTrue(float(rows[1]["us"]) > 0 and rows[1]["kernel"].startswith("selection_"))
        wrong = self.folder / "cases/torchvision/nms-ties/expected_indices.npy"
        indices = read_npy(wrong)
        wrong.write_bytes(npy(indices.shape, indices.values[::-1], "<i8"))
        self.assertIn("indices", self.vkpool(*bench, "--only", "ties", status=1).stderr)

    def test_long_names_line_up_and_an_empty_case_has_no_rate(self):
        for name, source in ("a", "roi_pool-no-boxes"), ("b" * 40, "nms-ties"):
            shutil.copytree(ROOT / "tests/vectors/torchvision" / source, self.folder / "cases" / name)
        head, empty, full = self.vkpool("bench", "cases", "--device", self.device).stdout.splitlines()[1:]
        self.assertEqual({head.index("pass"), empty.index("forward"), full.index("forward")}, {41})
        self.assertEqual(["no work" in empty, "no work" in full], [True, False])

    def test_only_finds_a_word_of_the_parameters(self):
        moved = self.bytes_moved(HEADER + FRAME, "--only", "image= nchw u8", "--only", "regions=1", "--only", "rgba8")
        self.assertEqual(list(moved), ["layers", "stem+regions"])

    def test_the_words_of_a_frame_are_refused_with_their_cause(self):
        shrink = FRAME.splitlines(keepends=True)[0]
        for cause, row in {
            "image is 'rgb8', but must be one of rgba8, ": shrink.replace("rgba8", "rgb8"),
            "an image of r32f needs four sizes, with at most 1 channels": shrink.replace("rgba8", "r32f"),
            "an image of rgba8 needs four sizes": shrink.replace("1,3,16,24", "1,3,16"),
            "the device's images of this format have at most": shrink.replace("16,24", "2,100000"),
            "only forward window and ROI": shrink.replace("forward\tf16", "backward\tf32"),
            "resizable is '2', but must be a whole number from 0 to 1": shrink.replace("\n", " resizable=2\n"),
            "regions is 'x'": shrink.replace("\n", " regions=x\n"),
            "regions do not serve a letterbox": shrink.replace("\n", " regions=1 letterbox=20\n"),
            "live=7 needs at least as many rois": BOXES.replace("\n", " live=7\n"),
        }.items():
            table = self.write("t.tsv", HEADER + row)
            self.assertIn(cause, self.vkpool("bench", "--device", self.device, "--table", table, status=2).stderr)

    def test_boxes_are_seeded_clipped_and_spread_over_the_batch(self):
        for folder, check, note in ("a", "none", "(unchecked)"), ("b", "sample", "(sampled)"):
            self.assertIn(note, self.bench(HEADER + BOXES, "--save-boxes", folder, "--check", check)[0]["kernel"])
        boxes = read_npy(self.folder / "a/line-2.npy")
        self.assertEqual(boxes, read_npy(self.folder / "b/line-2.npy"))
        self.assertEqual(boxes.values[::5], [0, 0, 0, 1, 1, 1])
        for _, x1, y1, x2, y2 in zip(*[iter(boxes.values)] * 5, strict=True):
            self.assertTrue(0 <= x1 < x2 <= 192 and 0 <= y1 < y2 <= 160)

    def test_a_refused_row_has_no_time_and_the_rest_go_on(self):
        rows = self.bench(HEADER + STEM.replace("stride", "strid").replace("stem", '=1+"x"') + STEM, status=2)
        self.assertEqual([(row["name"], bool(row["us"])) for row in rows], [('\'=1+"x"', False), ("stem", True)])
        self.assertRegex(self.result.stderr, "line 2 .*stride")
        self.assertEqual(self.bench(HEADER + STEM.replace("forward", "sideways"), status=2), rows)

    def test_tables_as_people_save_them(self):
        text = (
            "\ufeffMy workloads\n\n"
            + HEADER.upper()
            + "# first\n"
            + BOXES
            + "\t\t\n"
            + STEM.replace("2,3,8,8", '"2, 3, 8, 8"')
        )
        rows = self.bench(text.replace("\n", "\r\n"), "--only", "ste f32", "--only", "boxes f32")
        self.assertEqual([row["name"] for row in rows], ["stem"])

    def test_a_table_that_is_none_is_refused(self):
        for cause, text in {
            "no header": STEM,
            "no rows": HEADER,
            "no column 'layout'": HEADER.replace("layout", "order") + STEM,
        }.items():
            self.assertIn(cause, self.vkpool("bench", "--table", self.write("t.tsv", text), status=2).stderr)

    def test_a_forced_kernel_skips_what_it_does_not_serve(self):
        kernel = self.bench(HEADER + STEM)[0]["kernel"]
        self.assertEqual(
            [row["kernel"] for row in self.bench(HEADER + STEM + BOXES, "--kernel", kernel)], [kernel, "none (skipped)"]
        )

    def test_every_kernel_that_serves_is_held_against_the_chosen_one(self):
        chosen = {row["name"]: row["kernel"] for row in self.bench(HEADER + STEM + BOXES)}
        rows = self.bench(HEADER + STEM + BOXES, "--every-kernel", "--details", "details.tsv")
        self.assertEqual(list(rows[0]), ["name", "pass", "type", "layout", "us", "gb_per_s", "kernel"])
        self.assertEqual([row["kernel"] for row in self.table("details.tsv")], [row["kernel"] for row in rows])
        ratios = []
        for name, serving in ("stem", {"window_blocks", "generic"}), ("boxes", {"roi_bins", "generic"}):
            first, *rivals = (row for row in rows if row["name"] == name)
            self.assertEqual(first["kernel"], chosen[name])
            self.assertTrue(all(row["kernel"].endswith(" (rival)") for row in rivals))
            kernels = [row["kernel"].split()[0] for row in (first, *rivals)]
            self.assertLessEqual(serving, set(kernels))
            self.assertEqual(len(kernels), len(set(kernels)))
            self.assertNotIn("unpool_blocks", kernels)
            ratios.append(float(first["us"]) / min(float(row["us"]) for row in (first, *rivals)))
        printed = re.findall(r"(?:best|mean|worst) (\d+\.\d+)", self.result.stdout)
        for text, ratio in zip(printed, [*ratios, math.prod(ratios) ** 0.5, max(ratios)], strict=True):
            self.assertAlmostEqual(float(text), ratio, delta=0.01)
        self.assertIn(f" on line {2 + ratios.index(max(ratios))} ", self.result.stdout.splitlines()[-1])

    def test_every_kernel_tells_of_a_refused_row_once(self):
        rows = self.bench(HEADER + BOXES.replace("rois", "roys") + STEM, "--every-kernel", status=2)
        self.assertEqual([row["kernel"] for row in rows if row["name"] == "boxes"], ["none (failed)"])
        self.assertIn("over 1 row:", self.result.stdout)
        self.bench(HEADER + STEM, "--every-kernel", "--kernel", "generic", status=2)
        self.assertIn("cannot go with --kernel", self.result.stderr)

    def test_the_peer_scripts_reuse_earlier_times(self):
        self.bench(HEADER + STEM + BOXES, "--details", "details.tsv")
        peers = (
            "\tcudnn_us\teager_us\tcompile_us\ttorchvision_us\tpeer_setup",
            "\t4e6\t2e6\t\t\tmade up",
            "\t\t\t\t8e6\tmade up",
        )
        lines = (self.folder / "details.tsv").read_text().splitlines()
        self.write("earlier.tsv", "".join(f"{line}{more}\n" for line, more in zip(lines, peers, strict=True)))
        for script, *arguments in (
            (
                "compare.py",
                "--vkpool",
                COMMAND,
                "--device",
                self.device,
                "--table=t.tsv",
                "--reuse=earlier.tsv",
                "--peers=eager",
                "--out=new.tsv",
            ),
            ("render.py", "new.tsv"),
        ):
            text = subprocess.check_output(
                [sys.executable, "-B", ROOT / "tools/peers" / script, *arguments], cwd=self.folder, text=True
            )
        stem, boxes = (float(row["us"]) for row in self.table("new.tsv"))
        self.assertIn(f"| stem f32 nchw | {stem:.1f} | 4000000.0 | 2000000.0 | - | - |", text)
        self.assertIn(f"all rows (2 of 2): {(2e6 / stem * 8e6 / boxes) ** 0.5:.2f}x", text)
        self.assertIn(f"ROI rows (1 of 1): {8e6 / boxes:.2f}x", text)

    def peer_script(self, script, *arguments):
        """With a stand-in for ncnn that cannot start."""
        self.write("ncnn.py", "raise ImportError")
        return subprocess.run(
            [sys.executable, "-B", ROOT / "tools/peers" / script, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder)},
            capture_output=True,
            text=True,
        )

    def test_the_peer_scripts_show_ncnn_and_keep_its_times_if_it_fails(self):
        self.bench(HEADER + STEM + BOXES, "--details", "details.tsv")
        peers = "\teager_us\tncnn_us\tncnn_setup", "\t2e6\t4e6\tmade up", "\t8e6\t\tmade up"
        lines = (self.folder / "details.tsv").read_text().splitlines()
        self.write("peers.tsv", "".join(f"{line}{more}\n" for line, more in zip(lines, peers, strict=True)))
        stem = float(self.table("peers.tsv")[0]["us"])
        failed = self.peer_script("compare.py", "--vkpool", COMMAND, "--add-ncnn=peers.tsv", "--out=peers.tsv")
        self.assertEqual(failed.returncode, 1)
        self.assertIn("stem f32 nchw: setup failed", failed.stderr)
        text = self.peer_script("render.py", "peers.tsv").stdout
        self.assertIn(f"| {2e6 / stem:.2f}x | {4e6 / stem:.2f}x |", text)
        self.assertIn(f"against ncnn (1 of 2): {4e6 / stem:.2f}x", text)
        self.assertIn("is no table of", self.peer_script("compare.py", "--add-ncnn=t.tsv", "--out=no.tsv").stderr)

    def test_the_peer_summary_of_a_frame(self):
        sys.path.insert(0, str(ROOT / "tools/peers"))
        from results import read_rows, summary

        rows = read_rows(self.folder / self.write("t.tsv", HEADER + FRAME + STEM + BOXES + BOXES + BOXES))
        rows[-2].fields |= {"name": "boxes+counted", "params": rows[-3].fields["params"] + " live=6"}
        rows[-1].fields |= {"name": "fewer", "params": rows[-3].fields["params"] + " live=5"}
        for row, time in zip(rows, (10, 40, 20, 4, 30, 20, 10, 11, 9), strict=True):
            row.fields |= {"us": str(time), "floor_us": "10", "compile_us": "30", "bytes": "1e9", "kernel": "made up"}
        problems = [row.peer_problem for row in rows]
        self.assertEqual([problems.index(problem) for problem in problems], [0, 0, 2, 3, 4, 4, 6, 6, 8])
        lines = summary(rows)
        for line in (
            "Window rows on images (3 of 3), geometric mean: 50% of the floor's speed",
            "Crop rows on images (1 of 1), geometric mean: 7.50x the fastest peer",
            "Worst image row against its peer (4 of 4): 0.75x, shrink+resizable f16 nhwc",
            "X+resizable against X (1 of 1): geometric mean 4.00 times as long, worst 4.00, shrink+resizable f16 nhwc",
            "X+regions against X (1 of 1): geometric mean 1.50 times as long, worst 1.50, stem+regions f32 nchw",
            "X+counted against X (1 of 1): geometric mean 1.10 times as long, worst 1.10, boxes+counted f16 nhwc",
            "Misses a target: shrink+resizable f16 nhwc: 0.75x the fastest peer, below 0.80x",
        ):
            self.assertIn(line, lines)
