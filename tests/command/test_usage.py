"""Help, listings and mistakes on the command line."""

import os
import re

from harness import CommandTest, npy


class Usage(CommandTest):
    def test_help_names_every_command_and_its_options(self):
        text = self.vkpool("--help").stdout
        for command, option in (
            ("devices", "--device"),
            ("ops", "--help"),
            ("run", "--rois"),
            ("conform", "--junit"),
            ("bench", "--table"),
        ):
            self.assertIn(f"\n  {command} ", text)
            self.assertIn(f"\n  {option} ", self.vkpool(command, "--help").stdout)
        self.assertRegex(self.vkpool("--version").stdout, r"^vkpool 2\.\d+\.\d+\n$")

    def test_mistakes_name_their_cause(self):
        files = ["--input", self.write("in.npy", npy((1, 1, 2, 2), [1, 2, 3, 4])), "--output", "out.npy"]
        pool = ["run", "torch.max_pool", "kernel_size=2"]
        for cause, arguments in {
            "name a command": [],
            "did you mean 'conform'": ["confrom"],
            "did you mean --device": ["run", "--devise", "0"],
            "--input needs a value": ["run", "--input", "--output", "out.npy"],
            "--validate takes no value": ["run", "--validate=1"],
            "--rois is given too often": ["run", "--rois=a", "--rois=b"],
            "conform has no option --table": ["conform", "--table", "t"],
            "bench needs --table": ["bench"],
            "torch.max_pool": ["run", "torch.maxpool", "kernel_size=2", *files],
            "kernel_size": ["run", "torch.max_pool", "kernal_size=2", *files],
            "needs 1 --input": [*pool, "--output", "out.npy"],
            "must end in .npy or .png": [*pool, "--input", "in.npy", "--output", "out.jpg"],
            "takes no --rois": [*pool, *files, "--rois", "in.npy"],
            "needs --rois": ["run", "torchvision.roi_pool", "output_size=1", *files],
            "return_indices=1": [*pool, *files, "--output-indices", "i.npy"],
            "needs a Vulkan device": [*pool, *files, "--device", "reference", "--validate"],
            "unknown kernel": [*pool, *files, "--kernel", "fastest"],
            "--case needs --out": ["run", "--case", "."],
            "gone.npy: cannot open it": [*pool, "--input", "gone.npy", "--output", "out.npy"],
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.vkpool(*arguments, status=2).stderr)

    def test_users_text_stays_text(self):
        self.assertIn(r"'\x1b[2J%n%s'", self.vkpool("\x1b[2J%n%s", status=2).stderr)

    def test_ops_lists_keys_and_defaults(self):
        text = self.vkpool("ops").stdout
        families = {
            "torch",
            "torchvision",
            "detectron2",
            "onnx",
            "darknet",
            "nnapi",
            "acl",
            "cldnn",
            "image",
            "facenet",
        }
        self.assertEqual(set(re.findall(r"^(\w+)\.\w+:", text, re.MULTILINE)), families)
        text = self.vkpool("ops", "TORCH.avg_pool").stdout
        self.assertRegex(text, r"kernel_size=N,\.\.\. .*\(required\)")
        self.assertRegex(text, r"count_include_pad=0\|1 .*\(default: 1\)")
        self.assertNotIn("max_pool", text)
        self.assertIn("onnx.roi_align", self.vkpool("ops", "onnx.roi_allign", status=2).stderr)

    def test_devices_can_be_chosen_by_index_and_name(self):
        index = re.search(r"^(\d+) +SwiftShader", self.vkpool("devices").stdout, re.MULTILINE)[1]
        for name in index, "sWIFTshader":
            self.assertIn("SwiftShader", self.vkpool("devices", "--device", name).stdout)
        self.assertIn("abacus", self.vkpool("devices", "--device", "abacus", status=1).stderr)

    def test_any_validation_message_is_a_failure(self):
        """The layer's advice on best practices always has something to say."""
        fussy = os.environ | {"VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT"}
        problem = ["torch.max_pool", "kernel_size=1", "--input", self.write("in.npy", npy((1, 1, 1, 1), [1]))]
        result = self.vkpool(
            "run", *problem, "--output=out.npy", "--device=lavapipe", "--validate", status=1, env=fussy
        )
        self.assertIn("the validation layer reported", result.stderr)
        self.assertFalse((self.folder / "out.npy").exists())

    def test_without_a_driver_only_the_reference_runs(self):
        bare = os.environ | {"VK_DRIVER_FILES": "/nonexistent.json", "VK_ICD_FILENAMES": "/nonexistent.json"}
        problem = ["torch.max_pool", "kernel_size=2", "--input", self.write("in.npy", npy((1, 1, 2, 2), [1, 4, 3, 2]))]
        self.assertIn("driver", self.vkpool("run", *problem, "--output", "out.npy", status=1, env=bare).stderr)
        self.assertFalse((self.folder / "out.npy").exists())
        self.assertEqual(self.pool(*problem, env=bare).values, [4])
