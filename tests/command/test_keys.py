"""Values as people type them, wherever a key can be stated."""

from harness import CommandTest, npy

HEADER = "name\top\tpass\ttype\tlayout\tnchw\tparams\n"
MAP, MAXIMA = npy((1, 1, 4, 4), list(range(16))), [5, 7, 13, 15]


class Keys(CommandTest):
    def test_on_the_command_line(self):
        self.write("in.npy", MAP)
        for words in (
            ["kernel_size=(2, 2)", "stride=None"],
            ["kernel_size=(2,", "2),", "stride=[2,2],", "padding=0,", "ceil_mode=False"],
            ["kernel_size=2", "stride=kernel_size", "layout=auto"],
        ):
            with self.subTest(words):
                self.assertEqual(self.pool("torch.max_pool", *words, "--input", "in.npy").values, MAXIMA)
        boxes = ["--input", "in.npy", "--rois", self.write("boxes.csv", "0,0,48,48\n")]
        self.assertEqual(
            self.pool("torchvision.roi_pool", "output_size=2", "spatial_scale=1/16", *boxes).values, MAXIMA
        )

    def test_in_a_case_file(self):
        self.write("case/input.npy", MAP)
        self.write("case/expected_output.npy", npy((1, 1, 2, 2), [value / 4 for value in MAXIMA]))
        self.write("case/case.txt", "op = torch.max_pool\nkernel_size = (2, 2)\nstride = None\nchannel_scale = [1/4]\n")
        self.assertIn("1 passed", self.on_device("conform", "case").stdout)

    def test_in_a_workload_table(self):
        params = "rois=3 output_size=(2, 2) spatial_scale=1/16 sampling_ratio=None"
        self.write("table.tsv", HEADER + f"crop\ttorchvision.roi_align\tforward\tf32\tnchw\t(1, 2, 8, 8)\t{params}\n")
        self.vkpool("bench", "--table", "table.tsv", "--device", "lavapipe", "--out", "out.tsv")
        self.assertRegex((self.folder / "out.tsv").read_text(), r"\ncrop\tforward\tf32\tnchw\t\d")
