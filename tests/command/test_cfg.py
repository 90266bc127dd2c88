"""Pooling sections of Darknet's .cfg files."""

from harness import CommandTest, npy

SECTION, RESULT = "[maxpool]\nsize=2\nstride=2\n", [5, 7, 13, 15]
NETWORK = "[net]\nwidth=4\n\n[convolutional]\nsize=3\n\n" + SECTION + "\n[avgpool]\n"


class Cfg(CommandTest):
    def setUp(self):
        super().setUp()
        self.input = ("--input", self.write("in.npy", npy((1, 1, 4, 4), list(range(16)))))

    def test_files_as_darknet_reads_them(self):
        for content in (
            SECTION,
            "\ufeff" + SECTION.replace("\n", "\r\n"),
            "# pooling\n; more\n[max]\n s ize\t= 2.9 \nstride=2#note\nsize=3",
        ):
            with self.subTest(content):
                self.assertEqual(self.pool(self.write("layer.cfg", content), *self.input).values, RESULT)

    def test_a_section_on_the_command_line(self):
        for words in [SECTION], ["[maxpool]", "size=2", "stride=2"], ["[maxpool] size = 2 stride = 2"]:
            with self.subTest(words):
                self.assertEqual(self.pool(*words, *self.input).values, RESULT)

    def test_a_network_needs_a_choice(self):
        self.write("net.txt", NETWORK)
        self.assert_refused("--section 0 to 1", "--cfg", "net.txt", *self.input)
        self.assert_refused("0 to 1", "--cfg", "net.txt", "--section=2", *self.input)
        self.assertEqual(self.pool("--cfg", "net.txt", "--section=0", *self.input).values, RESULT)
        self.assertEqual(self.pool("--cfg", "net.txt", "--section=1", *self.input).values, [7.5])

    def test_an_unused_key_is_a_warning(self):
        self.assertEqual(self.pool(self.write("layer.cfg", SECTION + "pad=1\n"), *self.input).values, RESULT)
        self.assertRegex(self.warnings, "warning: .*pad")

    def test_a_file_without_pooling_is_refused(self):
        self.assert_refused("layer.cfg: ", self.write("layer.cfg", "[convolutional]\nsize=3\n"), *self.input)
