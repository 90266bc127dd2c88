"""vkpool conform on cases that state no tolerance."""

import math
import re
import shutil

from harness import ROOT, CommandTest, npy

AVERAGE = "torch.avg_pool kernel_size=2"
SQUARE, ONE = (1, 1, 2, 2), (1, 1, 1, 1)
CANCELLING = [1024, -1024, 512, -512]  # Its mean is 0, that of its absolute values 768, and its peak 1024.


class Bounds(CommandTest):
    def passes(self, problem, passing=True, **files):
        shutil.rmtree(self.folder / "case", ignore_errors=True)
        self.write("case/case.txt", "op=" + problem.replace(" ", "\n"))
        for name, content in files.items():
            self.write(f"case/{name}.npy", content)
        text = self.on_device("conform", "case", status=0 if passing else 1).stdout
        self.assertIn("1 passed" if passing else "elements are wrong", text)

    def assert_bound(self, bound, problem, role, shape, right, **files):
        """The first element may be off by 0.9 of the bound either way, and not by 1.1."""
        for share in 0.9, -0.9, 1.1, -1.1:
            with self.subTest(problem, share=share):
                files[role] = npy(shape, [right[0] + share * bound, *right[1:]])
                self.passes(problem, abs(share) < 1, **files)

    def test_forward_bounds_are_those_of_the_limits_page(self):
        rotated = "detectron2.roi_align_rotated output_size=1 spatial_scale=1 sampling_ratio=1"
        clamped = "nnapi.average_pool_2d filter_width=2 filter_height=2 stride_width=1 stride_height=1 layout=nchw"
        for problem, right, bound, box in (
            (AVERAGE, 0, 768 / 2**17, None),
            (AVERAGE + " divisor_override=-1", 0, 3072 / 2**17, None),
            (clamped + " activation=relu1", 0, 768 / 2**17, None),
            ("acl.pooling pool_type=avg global=1", 0, 768 / 2**17, None),
            ("onnx.global_lp_pool", math.hypot(*CANCELLING), math.hypot(*CANCELLING) / 2**15, None),
            ("torchvision.roi_align output_size=1", 0, (768 + 1024) / 2**17, [0, 0, 0, 1, 1]),
            (rotated, 0, (768 + 1024) * (2**-17 + 4 * 2**-20), [0, 1, 1, 1, 1, 0]),
        ):
            boxes = {"rois": npy((1, len(box)), box)} if box else {}
            self.assert_bound(bound, problem, "expected_output", ONE, [right], input=npy(SQUARE, CANCELLING), **boxes)

    def test_a_norms_bound_grows_only_with_an_extreme_exponent(self):
        ones = dict.fromkeys(["input", "expected_output"], npy(ONE, [1]))
        for exponent, forward, backward in (32, 1, 1), (1024, 1, 32), (2**-5, 1, 1), (2**-10, 32, 32):
            problem = f"torch.lp_pool kernel_size=1 norm_type={exponent}"
            self.assert_bound(forward / 2**15, problem, "expected_output", ONE, [1], **ones)
            self.assert_bound(
                backward / 2**15, problem, "expected_grad_input", ONE, [1], grad_output=ones["input"], **ones
            )

    def test_each_element_has_the_bound_of_its_own_terms(self):
        terms = npy((1, 1, 6), [2**-20, -(2**-20), 1e9, -1e9, math.inf, 1])
        self.assert_bound(2**-37, AVERAGE, "expected_output", (1, 1, 3), [0, 0, math.inf], input=terms)

    def test_a_gradient_goes_to_the_true_winner_and_counts_what_it_is_added_to(self):
        files = {"input": npy((1, 1, 3), [-9, 1, -9]), "expected_output": npy((1, 1, 2), [1, 1])}
        files["grad_output"] = npy((1, 1, 2), [64, -64])
        problem = "torch.max_pool kernel_size=2 stride=1"
        self.passes(problem, **files, expected_grad_input=npy((1, 1, 3), [0, 0.9 * 2**-10, 0]))
        self.passes(problem, False, **files, expected_grad_input=npy((1, 1, 3), [0, 1.1 * 2**-10, 0]))
        self.passes(problem, False, **files, expected_grad_input=npy((1, 1, 3), [1e-20, 0, 0]))
        files = {"input": npy(ONE, [1]), "expected_output": npy(ONE, [1]), "grad_output": npy(ONE, [64])}
        files["initial_grad_input"] = npy(ONE, [-64])
        self.assert_bound(2**-10, "darknet.avgpool", "expected_grad_input", ONE, [0], **files)

    def test_a_narrow_sum_may_round_either_way_only_at_a_tie(self):
        for key, descr, one in ("", "<f2", 0x3C00), (" type=bf16", "<u2", 0x3F80):
            for last_term, last_result, passing in (1, 0, True), (1, 1, True), (1, 2, False), (2, 0, False):
                with self.subTest(descr, last_term=last_term, last_result=last_result):
                    bits = {"input": [one, one + last_term], "expected_output": [one + last_result]}
                    files = {k: npy((1, 1, len(v)), v, "<u2").replace(b"<u2", descr.encode()) for k, v in bits.items()}
                    self.passes(AVERAGE + key, passing, **files)

    def test_maxima_copies_and_integers_are_exact(self):
        files = {"input": npy(SQUARE, [1] * 4), "expected_output": npy(ONE, [1 + 2**-23])}
        for problem in (
            "torch.max_pool kernel_size=2",
            "darknet.maxpool size=2 stride=2 antialiasing=0",
            "acl.pooling global=1 average_rounding=half_even",
        ):
            self.passes(problem, False, **files)
        for problem in "torchvision.roi_pool output_size=1", "cldnn.roi_pooling pooled_width=1 pooled_height=1":
            self.passes(problem, False, **files, rois=npy((1, 5), [0, 0, 0, 1, 1]))
        unpool = {"input": npy(ONE, [1]), "indices": npy(ONE, [0], "<i8"), "expected_output": npy(ONE, [1])}
        gradients = {"grad_output": npy(ONE, [1]), "expected_grad_input": files["expected_output"]}
        self.passes("torch.max_unpool kernel_size=1", False, **unpool, **gradients)
        files = {"input": npy(SQUARE, [200] * 4, "|u1"), "expected_output": npy(ONE, [201], "|u1")}
        self.passes("acl.pooling pool_type=avg global=1 input_scale=1", False, **files)

    def test_a_stated_tolerance_takes_the_place_of_the_bound(self):
        files = {"input": npy(SQUARE, CANCELLING), "expected_output": npy(ONE, [1e-4])}
        for key, passing in ("atol=0", False), ("rtol=0.5", False), ("grad_atol=0", True):
            self.passes(f"{AVERAGE} {key}", passing, **files)
        files |= {"expected_output": npy(ONE, [0]), "grad_output": npy(ONE, [4])}
        files["expected_grad_input"] = npy(SQUARE, [1 + 1e-6] * 4)
        for key, passing in ("", True), ("atol=0", False), ("grad_rtol=0", False):
            self.passes(f"{AVERAGE} {key}", passing, **files)

    def test_the_frameworks_vectors_need_no_tolerance(self):
        """NNAPI's own f16 RoIAlign rounds between steps, and so misses the bound."""
        shutil.copytree(ROOT / "tests/vectors", self.folder / "all")
        for path in self.folder.rglob("case.txt"):
            path.write_text(re.sub(r"(?m)^(grad_)?[ar]tol.*", "", path.read_text()))
        failed = re.findall(r"FAIL (.*)", self.on_device("conform", "all", status=1).stdout)
        self.assertEqual(failed, ["all/nnapi/roi-align-f16", "all/nnapi/roi-align-f16-half-geometry"])
