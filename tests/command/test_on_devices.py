"""The main jobs, and the conformance vectors, on the reference and on each driver."""

from harness import DEVICE, ROOT, Array, CommandTest, npy, png, read_npy, read_png

SHARED_VECTORS = ROOT.parent / "shared/vectors"


class OnDevices(CommandTest):
    def test_every_vector_passes(self):
        own = ROOT / "tests/vectors"
        folders = [own] + [
            path for path in SHARED_VECTORS.glob("*/") if path.is_dir() and not (own / path.name).exists()
        ]
        folders += SHARED_VECTORS.parent.glob("cases/onnx-node-selection/")
        count = sum(len(list(folder.rglob("case.txt"))) for folder in folders)
        self.assertGreater(count, 200)
        self.assertTrue(self.on_device("conform", *folders).stdout.endswith(f"\n{count} passed, 0 failed\n"))

    def test_norms_with_extreme_exponents_keep_their_bound(self):
        """A window of one cell gives that cell, and passes its gradient on."""
        for exponent in 0.001, 200, 5000:
            values = npy((1, 1, 256), [2 ** ((i - 128) / 8 / max(exponent, 1)) for i in range(256)])
            ones = npy((1, 1, 256), [1] * 256)
            files = {"input": values, "expected_output": values, "grad_output": ones, "expected_grad_input": ones}
            for name, content in files.items():
                self.write(f"cases/{exponent}/{name}.npy", content)
            self.write(f"cases/{exponent}/case.txt", f"op=torch.lp_pool\nkernel_size=1\nnorm_type={exponent}\n")
        self.assertIn("3 passed, 0 failed", self.on_device("conform", "cases").stdout)

    def test_a_photograph(self):
        photo = self.write(
            "in.png", png(5, 5, 3, [10 * y + x + 100 * c for y in range(5) for x in range(5) for c in range(3)])
        )
        self.on_device("run", "torch.max_pool", "kernel_size=3", "stride=2", "--input", photo, "--output", "out.png")
        expected = [[(v, v + 100, v + 200) for v in row] for row in ((22, 24), (42, 44))]
        self.assertEqual(read_png(self.folder / "out.png"), expected)

    def test_boxes_on_a_feature_map_with_the_least_of_vulkan(self):
        files = (
            "--input",
            self.write("in.npy", npy((1, 1, 4, 4), list(range(16)), "<f2")),
            "--rois",
            self.write("b.csv", "0,0,3,3"),
        )
        limits = [] if DEVICE == "reference" else ["--minimum-limits"]
        self.assertEqual(
            self.pool("torchvision.roi_pool", "output_size=2", *files, *limits),
            Array("f2", (1, 1, 2, 2), [5, 7, 13, 15]),
        )

    def test_a_pyramid(self):
        maps = (
            "--input",
            self.write("0.npy", npy((1, 1, 8, 8), [1] * 64)),
            "--input",
            self.write("1.npy", npy((1, 1, 4, 4), [2] * 16)),
        )
        problem = ("torchvision.multiscale_roi_align", "output_size=1", "scales=0.0625,0.03125", "sampling_ratio=1")
        self.assertEqual(
            self.pool(*problem, *maps, "--rois", self.write("b.csv", "0,0,64,64\n-200,-200,328,328\n")).values, [1, 2]
        )

    def test_indices_go_out_and_come_back(self):
        self.write("in.npy", npy((1, 1, 4), [1, 5, 7, 2]))
        self.pool("torch.max_pool1d", "kernel_size=2", "return_indices=1", "--input=in.npy", "--output-indices=i.npy")
        self.assertEqual(read_npy(self.folder / "i.npy"), Array("i8", (1, 1, 2), [1, 2]))
        (self.folder / "out.npy").rename(self.folder / "max.npy")
        self.assertEqual(
            self.pool("torch.max_unpool1d", "kernel_size=2", "--input=max.npy", "--indices=i.npy").values, [0, 5, 7, 0]
        )
