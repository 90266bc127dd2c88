"""PyTorch's operators by their own names, with and without a batch axis."""

from harness import Array, CommandTest, npy, read_npy

VALUES = [1, 5, 2, 0, 7, 3, 4, 8]


class BatchAxis(CommandTest):
    def pool_shape(self, shape, *problem):
        return self.pool(*problem, "--input", self.write("in.npy", npy(shape, VALUES)))

    def test_a_name_or_a_list_tells_the_axes(self):
        for shape, problem, result in (
            ((1, 2, 4), "torch.max_pool1d kernel_size=2", Array("f4", (1, 2, 2), [5, 2, 7, 8])),
            ((1, 2, 4), "torch.max_pool2d kernel_size=2", Array("f4", (1, 1, 2), [7, 8])),
            ((1, 2, 4), "torch.max_pool kernel_size=2 stride=2,2", Array("f4", (1, 1, 2), [7, 8])),
            ((2, 4), "torch.avg_pool kernel_size=4", Array("f4", (2, 1), [2, 5.5])),
            ((2, 2, 2), "torch.max_pool2d kernel_size=2 layout=nhwc", Array("f4", (1, 1, 2), [7, 8])),
            ((1, 2, 2, 2), "torch.max_pool3d kernel_size=2", Array("f4", (1, 1, 1, 1), [8])),
            ((1, 2, 2, 2), "torch.max_pool kernel_size=2", Array("f4", (1, 2, 1, 1), [5, 8])),
            ((1, 2, 4), "torch.adaptive_max_pool output_size=(None,1)", Array("f4", (1, 2, 1), [5, 8])),
        ):
            with self.subTest(problem):
                self.assertEqual(self.pool_shape(shape, problem), result)

    def test_a_rank_in_doubt_is_refused_with_both_names(self):
        files = "--input", self.write("in.npy", npy((1, 2, 4), VALUES))
        self.assert_refused("torch.max_pool1d for N, C, L, or torch.max_pool2d", "torch.max_pool kernel_size=2", *files)
        self.assert_refused("torch.adaptive_avg_pool2d", "torch.adaptive_avg_pool output_size=1", *files)
        self.assert_refused("rank is 3, but must be 5", "torch.max_pool3d kernel_size=1", *files)
        files += "--indices", self.write("i.npy", npy((1, 2, 4), list(range(8)), "<i8"))
        self.assert_refused("torch.max_unpool2d", "torch.max_unpool kernel_size=2 output_size=1,4,8", *files)

    def test_indices_and_a_whole_shape_without_the_axis(self):
        self.pool_shape((1, 2, 4), "torch.max_pool2d kernel_size=2 return_indices=1", "--output-indices=i.npy")
        self.assertEqual(read_npy(self.folder / "i.npy"), Array("i8", (1, 1, 2), [4, 7]))
        (self.folder / "out.npy").rename(self.folder / "max.npy")
        unpooled = self.pool("torch.max_unpool kernel_size=2 output_size=1,9,2,4", "--input=max.npy", "--indices=i.npy")
        self.assertEqual(unpooled, Array("f4", (1, 2, 4), [0, 0, 0, 0, 7, 0, 0, 8]))

    def test_a_case_in_doubt_has_its_batch_and_a_named_one_has_gradients_without(self):
        for name, op, output, gradient in (
            ("lines", "torch.avg_pool", npy((1, 2, 2), [3, 1, 5, 6]), npy((1, 2, 2), [2] * 4)),
            ("image", "torch.avg_pool2d", npy((1, 1, 2), [4, 3.5000002]), npy((1, 1, 2), [4] * 2)),
        ):
            self.write(f"{name}/case.txt", f"op = {op}\nkernel_size = 2\n")
            self.write(f"{name}/input.npy", npy((1, 2, 4), VALUES))
            self.write(f"{name}/expected_output.npy", output)
            self.write(f"{name}/grad_output.npy", gradient)
            self.write(f"{name}/expected_grad_input.npy", npy((1, 2, 4), [1] * 8))
        self.assertIn("2 passed, 0 failed", self.on_device("conform", "lines", "image").stdout)

    def test_the_names_are_listed_and_suggested(self):
        self.assertIn("torch.lp_pool1d torch.lp_pool2d torch.lp_pool3d", self.vkpool("ops", "lp_pool2d").stdout)
        self.assert_refused("did you mean 'torch.max_pool2d'", "MaxPool2d")
