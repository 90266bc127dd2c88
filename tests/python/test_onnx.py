"""python -m vkpool.cases, and what else needs the wheel's own dependencies."""

import contextlib
import io
import shutil
import subprocess
import sys
from unittest import mock

import ml_dtypes
import numpy as np
import onnx
import vkpool
from installed import CasesTest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper, numpy_helper
from vkpool import _onnx_differences, cases

MAP = {"x": (1, 2, 8, 9)}


def node(kind, inputs="x", outputs=None, **attributes):
    return helper.make_node(kind, inputs.split(","), (outputs or kind).split(","), **attributes)


class ModelTest(CasesTest):
    def save(self, nodes, inputs=MAP, weights=None, opset=17, element=TensorProto.FLOAT, functions=(), **saving):
        graph = helper.make_graph(
            nodes,
            "model",
            [helper.make_tensor_value_info(name, element, shape) for name, shape in inputs.items()],
            [helper.make_empty_tensor_value_info(nodes[-1].output[0])],
            [numpy_helper.from_array(np.asarray(value), name) for name, value in (weights or {}).items()],
        )
        opsets = [helper.make_opsetid(*entry) for entry in (("", opset), ("com.microsoft", 1), ("mine", 1))]
        shutil.rmtree(self.out, ignore_errors=True)
        onnx.save(
            helper.make_model(graph, opset_imports=opsets, ir_version=10, functions=functions),
            self.folder / "model.onnx",
            **saving,
        )

    def write_cases(self, *arguments, status=0):
        with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.redirect_stderr(text):
            result = cases.main([str(self.folder / "model.onnx"), "--out", str(self.out), *map(str, arguments)])
        self.assertEqual(result, status, text.getvalue())
        return text.getvalue()


class Nodes(ModelTest):
    def test_the_two_commands(self):
        self.save([node("Relu"), node("MaxPool", "Relu", kernel_shape=[3, 3], name="../a #b\nstride = 9")])
        subprocess.run(
            [sys.executable, "-m", "vkpool.cases", "model.onnx", "--out", "cases"], cwd=self.folder, check=True
        )
        self.assertEqual(self.passing_operators(), ["onnx.max_pool"])
        self.assertEqual(self.array(1, "input").min(), 0)
        self.assertIn("forward", self.command("bench", "cases", "--device", "lavapipe"))

    def test_every_kind_in_each_float_type(self):
        window = {"kernel_shape": [2, 2], "strides": [2, 2]}
        nodes = [node("MaxPool", "x", "y,i", **window), node("MaxUnpool", "y,i,shape", **window)]
        nodes += [node(f"{kind}Pool", **window) for kind in ("Average", "Lp")]
        nodes += [node(f"Global{kind}Pool") for kind in ("Max", "Average", "Lp")]
        nodes += [
            node("MaxRoiPool", "x,rows", pooled_shape=[2, 2], spatial_scale=0.25),
            node("TopK", "x,k", "top,places", axis=1, sorted=0),
        ]
        for element in TensorProto.FLOAT, TensorProto.FLOAT16:
            self.save(nodes, MAP | {"rows": (3, 5)}, {"shape": MAP["x"], "k": [1]}, element=element)
            self.write_cases()
            self.assertEqual(len(set(self.passing_operators("reference"))), len(nodes))
            self.assertEqual(self.array(3, "input").dtype, helper.tensor_dtype_to_np_dtype(element))
            assert_array_equal(self.array(9, "expected_output").ravel(), self.array(1, "input").max(1).ravel())

    def test_roi_align_means_what_it_does_at_its_opset(self):
        nodes = [
            node("RoiAlign", "x,boxes,images", spatial_scale=0.25, output_height=2),
            node("GlobalMaxPool", "RoiAlign"),
        ]
        for opset in 11, 16, 22:
            self.save(nodes, MAP | {"boxes": (5, 4)}, {"images": [0] * 5}, opset)
            self.write_cases()
            self.assertEqual("output_half_pixel" in self.passing_cases()[0], opset == 11)

    def test_suppression_takes_its_scalars_as_keys(self):
        scalars = {"most": [2**63 - 1], "overlap": np.float32([0.1]), "least": np.float32(0)}
        self.save(
            [node("NonMaxSuppression", "boxes,scores,most,overlap,least")],
            {"boxes": (1, 40, 4), "scores": (1, 2, 40)},
            scalars,
        )
        self.write_cases()
        self.assertEqual(self.passing_operators(), ["onnx.non_max_suppression"])
        self.assertTrue(1 < len(self.array(1, "expected_indices")) < (self.array(1, "scores") > 0).sum())

    def test_quantised_averages(self):
        scalars = {"scale": np.float32(0.05), "zero": np.uint8(101)}
        nodes = [
            node(
                "QLinearAveragePool",
                "x,scale,zero,scale,zero",
                domain="com.microsoft",
                kernel_shape=[2, 2],
                channels_last=1,
            ),
            node("QLinearAveragePool", "x,scale,zero,scale", "y", domain="com.microsoft", kernel_shape=[2, 2]),
            node("QLinearGlobalAveragePool", "x,scale,zero,scale,zero", domain="com.microsoft"),
        ]
        self.save(nodes, weights=scalars, element=TensorProto.UINT8)
        self.write_cases()
        self.assertTrue(all("source = ONNX Runtime" in text for text in self.passing_cases()))

    def test_the_model_runs_on_where_the_runtime_leaves_the_specification(self):
        dilated = {"kernel_shape": [3, 3], "dilations": [3, 3]}
        nodes = [node("MaxPool", "x", "wide", pads=[3] * 4, **dilated), node("Add", "wide,x", "sum")]
        nodes += [node("MaxPool", "sum", "same", auto_pad="SAME_UPPER", **dilated), node("Add", "same,sum", "last")]
        nodes += [
            node("AveragePool", "last", kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1, count_include_pad=1),
            node("GlobalAveragePool", "last"),
        ]
        self.save(nodes)
        printed = self.write_cases().count("follows the specification")
        noted = ["# This case follows the specification" in text for text in self.passing_cases()]
        # Later runtimes have mended some of the others.
        self.assertEqual((noted[0], noted[-1], sum(noted)), (True, False, printed))
        assert_array_equal(self.array(2, "input"), self.array(1, "input") + self.array(1, "expected_output"))

    def test_values_that_the_runtime_gets_wrong(self):
        self.save(
            [node("GlobalAveragePool"), node("MaxPool", "y", kernel_shape=[2, 2])],
            {"x": (1, 1, 256, 256), "y": (1, 1, 3, 9)},
        )
        np.savez(
            self.folder / "in.npz", x=np.full((1, 1, 256, 256), 0.1), y=np.resize([np.nan, 1, -np.inf], (1, 1, 3, 9))
        )
        self.write_cases("--input", self.folder / "in.npz")
        self.passing_cases()
        assert_allclose(self.array(1, "expected_output"), 0.1, 1e-7)

    def test_a_wrong_reference_is_not_taken_for_the_runtimes_rounding(self):
        self.save([node("GlobalAveragePool"), node("AveragePool", kernel_shape=[2, 2])])
        with mock.patch.object(_onnx_differences, "run", lambda *args, **keys: 1.001 * vkpool.run(*args, **keys)):
            self.write_cases()
        self.assertTrue(all("source = ONNX Runtime" in text for text in self.passing_cases()))

    def test_a_node_that_cannot_run_costs_only_those_after_it(self):
        nodes = [node("GlobalMaxPool"), node("Odd", domain="mine"), node("GlobalLpPool", "Odd")]
        nodes += [node("GlobalMaxPool", "GlobalLpPool", "later"), node("GlobalAveragePool")]
        self.save([*nodes, node("TopK", "x", "top,places"), node("LpPool", kernel_shape=[2, 2], auto_pad=3)])
        text = self.write_cases(status=1)
        self.assertEqual([text.count(cause) for cause in ("mine:Odd", "no valid node")], [2, 2])
        self.assertEqual(self.passing_operators(), ["onnx.global_max_pool", "onnx.global_average_pool"])

    def test_a_name_that_is_no_utf_8(self):
        self.save([node("GlobalMaxPool", name="a??b")])
        model = self.folder / "model.onnx"
        model.write_bytes(model.read_bytes().replace(b"??", b"\xff\xfe"))
        self.write_cases()
        self.assertEqual(self.passing_operators(), ["onnx.global_max_pool"])

    def test_what_has_no_case_is_listed_and_fails(self):
        nodes = [
            node("TopK", "x,k", "least,places", largest=0),
            node("Cast", to=TensorProto.DOUBLE),
            node("MaxPool", "Cast", "wide", kernel_shape=[2, 2]),
        ]
        self.save([*nodes, node("GlobalMaxPool"), node("OddPool", domain="mine")], weights={"k": [1]})
        text = self.write_cases(status=1)
        for line in (
            "3 of 4",
            "least (TopK): it takes the least",
            "wide (MaxPool): input: no operator takes the type float64",
            "domain mine",
        ):
            self.assertIn(line, text)
        self.assertEqual(self.passing_operators(), ["onnx.global_max_pool"])

    def test_functions_external_weights_and_subgraphs(self):
        function = helper.make_function(
            "mine", "Block", ["x"], ["y"], [node("GlobalMaxPool", "x", "y")], [helper.make_opsetid("", 17)]
        )
        branch = helper.make_graph(
            [node("GlobalAveragePool", "Add", "inner")],
            "branch",
            [],
            [helper.make_tensor_value_info("inner", TensorProto.FLOAT, None)],
        )
        nodes = [
            node("Add", "x,bias"),
            node("If", "flag", then_branch=branch, else_branch=branch),
            node("Block", "If", domain="mine"),
        ]
        self.save(
            nodes,
            weights={"bias": np.full(MAP["x"], 50, np.float32), "flag": True},
            functions=[function],
            save_as_external_data=True,
            size_threshold=100,
        )
        self.assertIn("inner (GlobalAveragePool) is in a subgraph", self.write_cases())
        self.assertEqual(self.passing_operators(), ["onnx.global_max_pool"])
        assert_allclose(self.array(1, "input"), 50, atol=1)


class Inputs(ModelTest):
    def setUp(self):
        super().setUp()
        self.save(
            [node("GlobalMaxPool", "a", "first"), node("GlobalMaxPool", "b")], {"a": ("n", 1, 4), "b": ("n", 2, "w")}
        )
        self.values = np.arange(4.0).reshape(1, 1, 4)
        self.file = self.folder / "a.npy"
        np.save(self.file, self.values)

    def test_files_by_order_and_by_name(self):
        onnx.save_tensor(numpy_helper.from_array(self.values), self.folder / "a.pb")
        np.save(self.folder / "big=endian.npy", np.asfortranarray(self.values.astype(">f4")))
        for word in self.file, f"a={self.file}", self.folder / "a.pb", self.folder / "big=endian.npy":
            self.write_cases("--input", word, "--shape", "(3, 2, 5)")
            assert_array_equal(self.array(1, "input"), self.values)
            self.assertEqual(self.array(2, "input").shape, (3, 2, 5))
            shutil.rmtree(self.out)

    def test_a_seed_gives_its_own_values_again(self):
        drawn = []
        for seed in 1, 1, 2:
            self.assertIn("b: seeded float32 values, of shape (1, 2, 224)", self.write_cases("--seed", seed))
            drawn.append(self.array(1, "input").tolist())
            shutil.rmtree(self.out)
        self.assertEqual([values == drawn[0] for values in drawn], [True, True, False])

    def test_bad_input_is_refused_and_nothing_is_written(self):
        (self.folder / "text.npy").write_text("1,2,3")
        for cause, *arguments in (
            ("No such file", "--input", self.folder / "none.npy"),
            ("no whole .npy", "--input", self.folder / "text.npy"),
            ("no input 'c'", "--input", f"c={self.file}"),
            ("the model takes (None, 2, None)", "--input", f"b={self.file}"),
            ("given twice", "--input", f"a={self.file}", "--shape", "a=1,1,4"),
            ("no input is left", "--input", self.file, self.file, "--input", self.file),
            ("sizes separated by commas", "--shape", "1,-1,4"),
            ("too large", "--shape", f"b={2**40},2,{2**40}"),
        ):
            self.assertIn(cause, self.write_cases(*arguments, status=2))
        for cause, content in ("cannot read", b"not a model"), ("no ONNX model", b""):
            (self.folder / "model.onnx").write_bytes(content)
            self.assertIn(cause, self.write_cases(status=2))
        self.save([node("Reshape", "x,shape"), node("GlobalMaxPool", "Reshape")], weights={"shape": [1, 1, 7]})
        self.assertIn("does not run this far on these inputs", self.write_cases(status=1))
        self.save([node("Relu")])
        self.assertIn("there is no case", self.write_cases(status=1))
        self.assertFalse(self.out.exists())

    def test_a_terminated_run_leaves_nothing(self):
        script = (
            "import numpy, runpy, signal; numpy.save = lambda *_: signal.raise_signal(signal.SIGTERM);"
            "runpy.run_module('vkpool.cases', run_name='__main__')"
        )
        command = [sys.executable, "-c", script, "model.onnx", "--out", self.out]
        self.assertEqual(subprocess.run(command, cwd=self.folder, capture_output=True, check=False).returncode, 143)
        self.assertFalse(self.out.exists())

    def test_earlier_cases_are_not_replaced(self):
        self.write_cases()
        before = self.array(1, "input")
        self.assertIn("is there already", self.write_cases("--seed", 5, status=2))
        assert_array_equal(self.array(1, "input"), before)

    def test_bfloat16_arrays(self):
        result = vkpool.run(
            "torch.avg_pool1d", self.values.astype(ml_dtypes.bfloat16), kernel_size=2, device="reference"
        )
        self.assertEqual((result.dtype, result.tolist()), (ml_dtypes.bfloat16, [[[0.5, 2.5]]]))
