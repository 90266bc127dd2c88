"""Pictures, progress, and writing files whole or not at all."""

import os
import pty
import resource
import subprocess
import time

from harness import COMMAND, CommandTest, npy, png, read_npy, read_png

RED, GREEN, MAGENTA = (255, 99, 71), (80, 220, 100), (255, 0, 255)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


class Pictures(CommandTest):
    def draw(self, *arguments):
        self.on_device("run", *arguments, "--output", "out.png")
        return read_png(self.folder / "out.png")

    def test_a_photograph_keeps_its_pixel_values(self):
        colour = self.write("colour.png", png(4, 1, 3, [10, 20, 30, 40, 5, 6, 7, 8, 9, 1, 2, 200]))
        for layout in "nchw", "nhwc":
            self.assertEqual(
                self.draw("torch.max_pool", "kernel_size=1,2", f"layout={layout}", "--input", colour),
                [[(40, 20, 30), (7, 8, 200)]],
            )
        grey = self.write("grey.png", png(2, 2, 1, [10, 20, 30, 43]))
        self.assertEqual(self.draw("torch.avg_pool", "kernel_size=2", "--input", grey), [[(26,)]])

    def test_a_feature_map_is_a_sheet_of_its_channels(self):
        rows = self.draw(
            "torch.max_pool",
            "kernel_size=1",
            "--input",
            self.write("in.npy", npy((1, 4, 1, 1), [-1, 0, 2, float("nan")])),
        )
        self.assertEqual([rows[y][x] for y in (25, 75) for x in (25, 75)], [(0,) * 3, (85,) * 3, (255,) * 3, MAGENTA])

    def test_boxes_are_drawn_beside_their_crops(self):
        halves = [value for _ in range(8) for x in range(8) for value in ((200, 0, 0) if x < 4 else (0, 0, 200))]
        files = (
            "--input",
            self.write("in.png", png(8, 8, 3, halves)),
            "--rois",
            self.write("b.csv", "1,1,3,3\n5,4,7,7\n"),
        )
        rows = self.draw("torchvision.roi_align", "output_size=2", "aligned=1", *files)
        cell, edge = 48, 12
        self.assertEqual([rows[edge + 2 * cell][edge + x * cell] for x in (1, 2, 3)], [RED, (200, 0, 0), RED])
        self.assertEqual([rows[edge + y * cell][edge + 6 * cell] for y in (4, 5, 7)], [GREEN, (0, 0, 200), GREEN])
        sheet = rows[70][8 * cell + 2 * edge :]
        shown = [pixel for pixel in dict.fromkeys(sheet) if pixel != sheet[0]]
        self.assertEqual(shown, [RED, (200, 0, 0), GREEN, (0, 0, 200)])


class Writing(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy = (
            "run",
            "torch.max_pool",
            "kernel_size=1",
            "return_indices=1",
            "--input",
            self.write("in.npy", npy((1, 1, 10, 20), [1] * 200)),
        )
        self.write("old.npy", "precious")

    def assert_untouched(self):
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in.npy", "old.npy"])
        self.assertEqual((self.folder / "old.npy").read_text(), "precious")

    def test_one_output_that_does_not_fit_keeps_all_out(self):
        """The result has 928 bytes, and its indices 1728."""
        result = self.on_device(
            *self.copy, "--output", "old.npy", "--output-indices", "new.npy", status=1, preexec_fn=limit_file_size
        )
        self.assertRegex(result.stderr, "cannot write .*new.npy: File too large")
        self.assert_untouched()

    def test_a_full_disk_is_an_error(self):
        self.assertIn(
            "No space left", self.on_device(*self.copy, "--output", "old.npy", "--output", "/dev/full", status=1).stderr
        )
        self.assert_untouched()
        with open("/dev/full", "w") as full:
            self.assertEqual(
                subprocess.run([COMMAND, "ops"], stdout=full, stderr=subprocess.DEVNULL, check=False).returncode, 1
            )

    def test_a_missing_folder_is_an_error(self):
        self.assertIn(
            "cannot write gone/a.png",
            self.on_device(*self.copy, "--output", "old.npy", "--output", "gone/a.png", status=1).stderr,
        )
        self.assert_untouched()

    def test_a_refused_run_keeps_the_old_file(self):
        self.on_device(*self.copy, "stride=0", "--output", "old.npy", status=2)
        self.on_device(*self.copy, "--output", "new.npy", "--output-indices", "./new.npy", status=2)
        self.assert_untouched()

    def test_standard_output_is_written_to_and_not_replaced(self):
        with (self.folder / "old.npy").open("ab") as log:
            arguments = [COMMAND, *self.copy, "--device=reference", "--output=/dev/stdout"]
            subprocess.run(arguments, cwd=self.folder, stdout=log, check=True)
        self.assertTrue((self.folder / "old.npy").read_bytes().startswith(b"precious\x93NUMPY"))

    def test_a_link_stays_a_link_and_permissions_stay(self):
        (self.folder / "link.npy").symlink_to("old.npy")
        (self.folder / "old.npy").chmod(0o600)
        self.on_device(*self.copy, "--output", "link.npy")
        self.assertEqual(read_npy(self.folder / "old.npy").values, [1] * 200)
        self.assertEqual((self.folder / "old.npy").stat().st_mode & 0o777, 0o600)

    def test_an_output_never_replaces_an_input(self):
        self.write("boxes.npy", npy((4,), [0, 0, 2, 2]))
        self.write("in.png", png(1, 1, 1, [9]))
        self.write("layer.cfg", "[maxpool]\ntrain=1\n")
        table = "name op pass type layout nchw params\nrow torch.avg_pool forward f32 nchw 1,1,2,2 kernel_size=2"
        self.write("table.tsv", table.replace(" ", "\t"))
        (self.folder / "link.npy").symlink_to("in.npy")
        (self.folder / "hard.npy").hardlink_to(self.folder / "in.npy")
        (self.folder / "here").symlink_to(".")
        before = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        names = "in.npy", "./in.npy", self.folder / "in.npy", "link.npy", "hard.npy", "here/in.npy"
        roi = "run", "torchvision.roi_pool", "output_size=1", "--input=in.npy", "--rois=boxes.npy"
        for arguments in (
            *((*self.copy, "--output", name) for name in names),
            (*self.copy, "--output=new.npy", "--output-indices=in.npy"),
            (*self.copy, "--output=new.npy", "--capture=in.npy"),
            (*self.copy[:4], "--input=link.npy", "--output=in.npy"),
            (*self.copy[:4], "--input=/dev/stdin", "--output=in.npy"),
            (*self.copy[:4], "--input=in.png", "--output=in.png"),
            (*roi, "--output=boxes.npy"),
            ("run", "layer.cfg", "train=1", "--input=in.npy", "--output=new.npy", "--output-indices=layer.cfg"),
            ("bench", "--table=table.tsv", "--out=table.tsv"),
            ("bench", "--table=table.tsv", "--details=here/table.tsv"),
        ):
            with self.subTest(arguments), (self.folder / "in.npy").open("rb") as stdin:
                self.assertIn("would replace the input", self.on_device(*arguments, status=2, stdin=stdin).stderr)
                self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}, before)

    def test_a_long_run_shows_progress_on_a_terminal_and_an_interrupt_leaves_nothing(self):
        """Nobody reads the pipe, so the run lasts until it is interrupted."""
        os.mkfifo(self.folder / "pipe")
        ours, theirs = pty.openpty()
        arguments = [COMMAND, *self.copy, "--device=reference", "--output=old.npy", "--output=pipe"]
        with subprocess.Popen(arguments, cwd=self.folder, stderr=theirs) as process, open(ours, "rb", 0) as terminal:
            os.close(theirs)
            self.addCleanup(process.kill)
            shown, deadline = b"", time.monotonic() + 60
            while (b"writing: " not in shown or not list(self.folder.glob(".*.part"))) and time.monotonic() < deadline:
                shown += terminal.read(100)
            process.terminate()
        self.assertRegex(shown, rb"writing: \d")
        (self.folder / "pipe").unlink()
        self.assert_untouched()
