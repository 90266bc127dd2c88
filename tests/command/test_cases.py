"""vkpool run --case and vkpool conform, on cases made here."""

import math
import shlex
import xml.etree.ElementTree as ElementTree

from harness import ROOT, Array, CommandTest, npy, read_npy

CASE = "op = torch.max_pool\nkernel_size = 2\nreturn_indices = 1\n"
ARRAYS = {
    "input": npy((1, 1, 4), [1, 5, 7, 2]),
    "grad_output": npy((1, 1, 2), [10, 20]),
    "expected_output": npy((1, 1, 2), [5, 7]),
    "expected_indices": npy((1, 1, 2), [1, 2], "<i8"),
    "expected_grad_input": npy((1, 1, 4), [0, 10, 20, 0]),
}


class Cases(CommandTest):
    def case(self, text=CASE, name="case", **changes):
        self.write(f"{name}/case.txt", text)
        for role, content in (ARRAYS | changes).items():
            (self.folder / name / f"{role}.npy").unlink(missing_ok=True)
            if content:
                self.write(f"{name}/{role}.npy", content)
        return name

    def assert_passes(self, folder):
        self.assertTrue(self.on_device("conform", folder).stdout.endswith("\n1 passed, 0 failed\n"))

    def assert_fails(self, cause, folder):
        text = self.on_device("conform", folder, status=1).stdout
        self.assertIn(cause, text)
        self.assertTrue(text.endswith("\n0 passed, 1 failed\n"), text)

    def test_run_writes_every_result_and_reads_no_expected_file(self):
        self.on_device("run", "--case", self.case(expected_output=b"damaged"), "--out", "new/folder")
        results = {path.name: read_npy(path) for path in (self.folder / "new/folder").iterdir()}
        expected = {
            "output.npy": Array("f4", (1, 1, 2), [5, 7]),
            "indices.npy": Array("i8", (1, 1, 2), [1, 2]),
            "grad_input.npy": Array("f4", (1, 1, 4), [0, 10, 20, 0]),
        }
        self.assertEqual(results, expected)

    def test_run_converts_no_array(self):
        roi = "op = torchvision.roi_pool\noutput_size = 1\n"
        one_cell = {"input": npy((1, 1, 1, 1), [1]), "grad_output": None}
        for text, changes in (
            (CASE, {"input": npy((1, 1, 2), [1, 2], "<f8")}),
            (CASE, {"grad_output": npy((1, 1, 2), [1, 2], "<f2")}),
            (CASE, {"grad_output": npy((1, 2, 1), [1, 2])}),
            (roi, one_cell | {"rois": npy((1, 5), [0] * 5, "<f8")}),
            (roi, one_cell | {"rois": npy((1, 4), [0] * 4)}),
        ):
            self.on_device("run", "--case", self.case(text, **changes), "--out", "out", status=2)
            self.assertFalse((self.folder / "out").exists())

    def test_other_spacing_letter_case_and_line_ends(self):
        for text in (
            CASE.replace(" ", ""),
            "\ufeff" + CASE.upper().replace("\n", "\r\n"),
            "# note\n\n\treturn_indices\t=\t1 # why\rKernel_Size =2\rEXPECT= OK\rop= torch.max_pool",
        ):
            with self.subTest(text):
                self.assert_passes(self.case(text))

    def test_a_wrong_result_fails_and_shows_the_worst_element(self):
        for cause, changes in {
            "output: 2 of 2 elements are wrong; the worst, at (0, 0, 1), is 7, expected 9": {
                "expected_output": npy((1, 1, 2), [6, 9])
            },
            "is 5, expected 5.00000048": {"expected_output": npy((1, 1, 2), [5.0000005, 7])},
            "is 5, expected nan": {"expected_output": npy((1, 1, 2), [math.nan, 7])},
            "output is f32 (1, 1, 2), expected f32 (1, 2, 1)": {"expected_output": npy((1, 2, 1), [5, 7])},
            "indices is i64 (1, 1, 2), expected i32": {"expected_indices": npy((1, 1, 2), [1, 2], "<i4")},
            "grad_input: 1 of 4": {"expected_grad_input": npy((1, 1, 4), [0, 10, 20, 1])},
            "expected_grad_input.npy would not be read": {"grad_output": None},
            "expected_output.npy: cannot open it": {"expected_output": None},
        }.items():
            with self.subTest(cause):
                self.assert_fails(cause, self.case(**changes))

    def test_tolerances(self):
        near = {"expected_output": npy((1, 1, 2), [5, 8]), "expected_grad_input": npy((1, 1, 4), [0.5, 10, 20, 0])}
        self.assert_passes(self.case(CASE + "atol = 0.5\nrtol = 0.0625\n", **near))
        self.assert_fails("output: 1 of 2", self.case(CASE + "atol = 0.5\nrtol = 0.06\n", **near))
        self.assert_fails("grad_input: 1 of 4", self.case(CASE + "atol = 1\ngrad_atol = 0.4\n", **near))
        self.assert_fails(
            "indices: 1 of 2", self.case(CASE + "atol = 9\n", expected_indices=npy((1, 1, 2), [1, 3], "<i8"))
        )
        self.assert_fails("expected inf", self.case(CASE + "rtol = 9\n", expected_output=npy((1, 1, 2), [5, math.inf])))

    def test_only_a_refusal_meets_expect_error(self):
        refused = CASE + "stride = 0\nexpect = error\n"
        self.assert_passes(self.case(refused))
        self.assert_passes(self.case("op = onnx.max_pool\nauto_pad = SOME\nkernel_shape = 2\nexpect = error\n"))
        self.assert_fails("must be refused", self.case(CASE + "expect = error\n"))
        self.assert_fails("padding", self.case(refused + "paddin = 1\n"))
        self.assert_fails("torch.max_pool", self.case(refused.replace("max_pool", "maxpool")))
        self.assert_fails("input.npy", self.case(refused, input=None))

    def test_malformed_case_files_name_the_line(self):
        for cause, more in {
            "line 4: 'stride 2' is not of the form": "stride 2\n",
            "line 4: kernel_size has another value on line 2": "kernel_size = 3\n",
            "line 4: atol is '0,5'": "atol = 0,5\n",
            "did you mean 'rtol'": "rtoll = 1\n",
        }.items():
            self.assertIn(cause, self.on_device("run", "--case", self.case(CASE + more), "--out", "o", status=2).stderr)

    def test_a_file_that_would_not_be_read_fails_its_case(self):
        for number, (role, name) in enumerate(
            (
                ("expected_indices", "expected_index.npy"),
                ("expected_indices", "Expected_Indices.NPY"),
                ("expected_indices", "expected_indices.npy.npy"),
                ("expected_indices", "expected_indices.npz"),
                ("expected_indices", "expected_indices"),
                ("expected_indices", "indices.npy"),
                ("expected_indices", "golden.npy"),
                ("expected_indices", "expected/indices.npy"),
                ("expected_grad_input", "expected_grad.npy"),
                ("expected_grad_input", "expected_grad_input0.npy"),
                ("expected_grad_input", "expected_grad_input1.npy"),
                ("expected_grad_input", "grad_input.npy"),
                ("expected_grad_input", "rois.npy"),
                ("expected_grad_input", "input1.npy"),
            )
        ):
            with self.subTest(name):
                folder = self.case(name=str(number), **{role: None})
                self.assert_passes(folder)
                self.write(f"{folder}/{name}", ARRAYS[role])
                self.assert_fails(f"{folder}/{name.split('/')[0]} would not be read", folder)
        (self.folder / self.case(expected_indices=None) / "expected_indices.npy").symlink_to("gone")
        self.assert_fails("is a link to nothing", "case")

    def test_a_misnamed_input_is_no_refusal_and_is_not_run(self):
        roi = "op = torchvision.roi_pool\noutput_size = 1\nexpect = error\n"
        self.assert_fails("roi.npy would not be read", self.case(roi, "roi", roi=npy((1, 5), [0] * 5)))
        self.case(initial_grad=ARRAYS["input"])
        self.assertIn("initial_grad.npy", self.on_device("run", "--case=case", "--out=o", status=2).stderr)

    def test_the_cases_of_version_1_pass_as_they_are(self):
        result = self.on_device("conform", ROOT / "tests/command/version1/cases")
        self.assertEqual((result.stdout.splitlines()[-1], result.stderr), ("8 passed, 0 failed", ""))

    def test_a_folder_without_its_case_file_fails(self):
        self.case(name="all/good")
        for name in "case.txt.txt", "Case.txt", "problem.ini", ".case.txt":
            with self.subTest(name):
                moved = (self.folder / self.case(name="all/odd") / "case.txt").rename(self.folder / "all/odd" / name)
                text = self.on_device("conform", "all", status=1).stdout
                self.assertIn("all/odd has no file named exactly case.txt", text)
                self.assertTrue(text.endswith("1 passed, 1 failed\n"))
                moved.unlink()

    def test_notes_and_results_may_stay_with_a_case(self):
        self.write(f"{self.case(name='all/case')}/make.py", "")
        self.write("all/case/.DS_Store", "")
        self.write("all/cases.txt", "")
        for folder in "all/case", "all/case", "all/case/results":
            self.on_device("run", "--case", "all/case", "--out", folder)
        self.assert_passes("all")
        self.assertRegex(self.on_device("conform", "all").stderr, r"\A[^\n]*make.py is no part of its case.*\n\Z")

    def test_no_output_replaces_a_cases_file(self):
        folder = self.folder / self.case()
        (self.folder / "out").mkdir()
        for name in "case.txt", "input.npy", "expected_grad_input.npy":
            before = (folder / name).read_bytes()
            (self.folder / "out/output.npy").symlink_to(folder / name)
            for arguments in ("conform", "case", "--junit", folder / name), ("run", "--case=case", "--out=out"):
                self.assertIn("would replace the input", self.on_device(*arguments, status=2).stderr)
                self.assertEqual((folder / name).read_bytes(), before)
            (self.folder / "out/output.npy").unlink()

    def test_a_passing_case_gives_its_largest_errors(self):
        self.case(CASE + "atol = 1\n", expected_output=npy((1, 1, 2), [5.125, 6.75]), expected_indices=None)
        errors = "largest error: output 0.25, indices unchecked, grad_input 0"
        self.assertIn(f"; {errors}\n", self.on_device("conform", "case", "--verbose", "--junit=j.xml").stdout)
        self.assertEqual(ElementTree.parse(self.folder / "j.xml").findtext(".//testcase/system-out"), errors)

    def test_no_cases_is_no_success(self):
        self.assertIn("there is no case.txt", self.on_device("conform", ".", status=2).stderr)
        self.assertIn("cannot open the folder gone", self.on_device("conform", "gone", status=2).stderr)

    def test_a_link_back_up_is_followed_once(self):
        (self.folder / self.case(name="all/one") / "up").symlink_to("..")
        self.assert_passes("all")

    def test_junit_and_the_reproducing_line(self):
        odd = 'it\'s <a> & "b" é'
        self.case(name="all/good")
        self.case(name=f"all/{odd}", expected_output=npy((1, 1, 2), [5, 8]))
        self.case(name="all/\x01\udcff", text="\x02")
        self.assertTrue(
            self.on_device("conform", "all", "--junit", "j.xml", status=1).stdout.endswith("1 passed, 2 failed\n")
        )
        suite = ElementTree.parse(self.folder / "j.xml").find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "2"))
        self.assertEqual([case.get("name") for case in suite], [r"\x01\xff", "good", odd])
        line = shlex.split(suite[2].find("failure").text.split("reproduce: ")[1])
        self.assertEqual(line[:3], ["vkpool", "conform", f"all/{odd}"])
        self.assertIn("is 7, expected 8", self.vkpool(*line[1:], status=1).stdout)
