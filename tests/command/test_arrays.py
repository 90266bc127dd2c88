"""Feature maps from NPY, PNG and JPEG files."""

import itertools
import math
import os
import struct

from harness import ROOT, Array, CommandTest, npy, npy_header, png, png_chunk, read_png

COPY = ("torch.max_pool", "kernel_size=1", "--input")
SHAPE, VALUES = (1, 2, 2, 3), list(range(12))
CORPUS = ROOT / "tests/fuzz/corpus/arrays"
PHOTO = (CORPUS / "quadrants.jpg").read_bytes()


def exif(orientation, order="<"):
    start = b"II" if order == "<" else b"MM"
    return start + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)


def jpeg_segment(marker, body):
    return struct.pack(">BBH", 255, marker, len(body) + 2) + body


class Npy(CommandTest):
    def test_versions_byte_orders_and_fortran_order_agree(self):
        by_columns = [6 * c + 3 * y + x for x in range(3) for y in range(2) for c in range(2)]
        for version, descr, fortran in itertools.product((1, 2, 3), ("<f4", ">f4", ">f2"), (False, True)):
            with self.subTest(version=version, descr=descr, fortran=fortran):
                file = self.write("in.npy", npy(SHAPE, by_columns if fortran else VALUES, descr, version, fortran))
                self.assertEqual(self.pool(*COPY, file), Array(descr[1:], SHAPE, VALUES))

    def test_headers_of_other_writers(self):
        header = npy_header('{"shape":(1L,1L,1L,2L,),"fortran_order":False,"descr":"=f4"}')
        self.assertEqual(self.pool(*COPY, self.write("in.npy", header + struct.pack("2f", 5, 6))).values, [5, 6])

    def test_a_pipe_serves_as_a_file(self):
        self.assertEqual(self.pool(*COPY, "/dev/stdin", input=npy(SHAPE, VALUES)).values, VALUES)
        self.assert_refused("truncated", *COPY, "/dev/stdin", input=npy(SHAPE, VALUES)[:-1])

    def test_the_type_key_converts(self):
        values = [1 + 2**-11, 1 + 3 * 2**-11, 65519, 65520, 2**-25, 1.5 * 2**-24, -1e300]
        file = self.write("in.npy", npy((1, 1, 1, 7), values, "<f8"))
        self.assert_refused("add type=f32", *COPY, file)
        self.assertEqual(
            self.pool(*COPY, file, "type=f16").values, [1, 1 + 2**-9, 65504, math.inf, 0, 2**-23, -math.inf]
        )
        self.assertEqual(
            self.pool(*COPY, file, "type=bf16").values, [0x3F80, 0x3F80, 0x4780, 0x4780, 0x3300, 0x33C0, 0xFF80]
        )
        self.assert_refused("does not fit the type u8", *COPY, file, "type=u8")

    def test_bfloat16_as_ml_dtypes_saves_it(self):
        for descr in "<V2", "|V2":
            file = self.write("in.npy", npy((1, 1, 1, 2), [0x3F80, 0xC020], descr))
            self.assertEqual(self.pool(*COPY, file, "type=bf16"), Array("u2", (1, 1, 1, 2), [0x3F80, 0xC020]))
            self.assertEqual(self.pool(*COPY, file, "type=f32").values, [1, -2.5])
            self.assert_refused("add type=bf16", *COPY, file)

    def test_every_truncation_is_refused(self):
        whole = npy((1, 1, 2), [1, 2])
        for size in (1, 5, 7, 9, 30, len(whole) - 8, len(whole) - 1):
            with self.subTest(size):
                self.assert_refused("truncated", *COPY, self.write("in.npy", whole[:size]))

    def test_damaged_files_name_their_cause(self):
        for cause, content in {
            "it is empty": b"",
            "not an NPY, PNG or JPEG": b"1,2,3",
            "oversized": npy((1, 1, 2), [1, 2, 3]),
            "too large": npy((2**40, 2**40, 2**40), []),
            "a size in its shape is too large": npy((10**30,), []),
            "truncated": npy((1, 1, 2**26), [1]),
            "none negative": npy((1, -1, 2), []),
            "version is 4": npy((1,), [1], version=4),
            "header is too large": b"\x93NUMPY\2\0\xff\xff\xff\x7f{",
            "header is damaged": npy_header("{'descr': '<f4', 'shape': (1,)}"),
            "'|O'": npy_header("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}"),
            "records": npy_header("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1,)}"),
        }.items():
            with self.subTest(cause):
                self.assert_refused(cause, *COPY, self.write("in.npy", content))

    def test_endless_files_are_not_read_to_their_end(self):
        os.truncate(self.folder / self.write("in.npy", npy(SHAPE, VALUES)), 2**36)
        self.assert_refused("oversized", *COPY, "in.npy")
        os.truncate(self.folder / self.write("in.png", png(1, 1, 1, [0])), 2**36)
        self.assert_refused("too large", *COPY, "in.png")
        self.assert_refused("not an NPY", *COPY, "/dev/zero")


class Images(CommandTest):
    def assert_same(self, got, expected):
        """assertEqual would take minutes to show how two long lists differ."""
        self.assertEqual(max(abs(a - b) for a, b in zip(got, expected, strict=True)), 0)

    def test_depth_and_alpha_change_nothing(self):
        for colours, alpha, depth in itertools.product((1, 3), (False, True), (8, 16)):
            with self.subTest(colours=colours, alpha=alpha, depth=depth):
                pixels = [[10 * x + 100 * c + 1 for c in range(colours)] + [255] * alpha for x in range(2)]
                samples = [value * (257 if depth == 16 else 1) for pixel in pixels for value in pixel]
                result = self.pool(*COPY, self.write("in.png", png(2, 1, colours + alpha, samples, depth)))
                self.assertEqual(result, Array("f4", (1, colours, 1, 2), [1, 11, 101, 111, 201, 211][: 2 * colours]))
                self.assertEqual(self.warnings, "")

    def test_sixteen_bits_keep_their_precision(self):
        self.assertAlmostEqual(
            self.pool(*COPY, self.write("in.png", png(1, 1, 1, [1000], 16))).values[0], 1000 / 257, 6
        )

    def test_transparency_is_reported(self):
        self.assertEqual(self.pool(*COPY, self.write("in.png", png(1, 1, 4, [1, 2, 3, 4]))).values, [1, 2, 3])
        self.assertIn("transparency is ignored", self.warnings)

    def test_layout_and_quantisation_follow_the_problem(self):
        file = self.write("in.png", png(2, 1, 3, [1, 2, 3, 4, 5, 6]))
        self.assertEqual(self.pool(*COPY, file, "layout=nhwc"), Array("f4", (1, 1, 2, 3), [1, 2, 3, 4, 5, 6]))
        result = self.pool("acl.pooling", "pool_type=avg", "global=1", "input_scale=0.5", "--input", file)
        self.assertEqual(result, Array("u1", (1, 3, 1, 1), [3, 4, 5]))

    def test_jpeg(self):
        """Its quadrants are red, green, blue and white."""
        result = self.pool("torch.adaptive_avg_pool", "output_size=2", "--input", self.write("in.jpg", PHOTO))
        for got, expected in zip(result.values, [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255], strict=True):
            self.assertAlmostEqual(got, expected, delta=3)

    def test_truncated_images_are_refused(self):
        for whole in PHOTO, png(4, 4, 1, list(range(16))):
            for size in (20, len(whole) // 2, len(whole) - 14, len(whole) - 1):
                with self.subTest(start=whole[:4], size=size):
                    self.assert_refused("truncated", *COPY, self.write("image", whole[:size]))

    def test_jpegs_have_pillows_pixels(self):
        """Each PNG holds ImageOps.exif_transpose(Image.open(jpeg)).convert("RGB"), from Pillow 12.3."""
        for name in "subsampled", "progressive", "arithmetic", "cmyk", "exif-rotated":
            with self.subTest(name):
                rows = read_png(ROOT / f"tests/command/pillow/{name}.png")
                result = self.pool(*COPY, CORPUS / f"{name}.jpg", "layout=nhwc")
                self.assertEqual(result.shape[1:3], (len(rows), len(rows[0])))
                self.assert_same(result.values, [c for row in rows for pixel in row for c in pixel[: result.shape[3]]])

    def test_every_orientation(self):
        whole = png(3, 2, 1, [1, 2, 3, 4, 5, 6])
        upright = "123 456", "321 654", "654 321", "456 123", "14 25 36", "41 52 63", "63 52 41", "36 25 14", "123 456"
        for (orientation, rows), order in itertools.product(enumerate(upright, 1), "<>"):
            with self.subTest(orientation=orientation, order=order):
                file = self.write("in.png", whole[:33] + png_chunk(b"eXIf", exif(orientation, order)) + whole[33:])
                shape = (1, 1, len(rows.split()), rows.index(" "))
                self.assertEqual(self.pool(*COPY, file), Array("f4", shape, [int(v) for v in rows if v != " "]))

    def test_a_cameras_habits_change_nothing(self):
        """Other metadata before the EXIF data, padding between segments, and bytes after the end."""
        plain = self.pool(*COPY, self.write("in.jpg", PHOTO), "layout=nhwc")
        metadata = jpeg_segment(0xFE, b"note") + jpeg_segment(0xE1, b"<xmp/>" * 4)
        metadata += jpeg_segment(0xE1, b"Exif\0\0" + exif(4)) + b"\0\0"
        turned = self.pool(*COPY, self.write("in.jpg", PHOTO[:2] + metadata + PHOTO[2:] + b"trailer"), "layout=nhwc")
        size = 3 * plain.shape[2]
        rows = [plain.values[i : i + size] for i in range(0, len(plain.values), size)]
        self.assert_same(turned.values, [value for row in reversed(rows) for value in row])

    def test_a_very_wide_png_goes_in_and_out(self):
        self.write("in.png", png(1_000_001, 1, 1, [7] * 1_000_001))
        self.on_device("run", *COPY, "in.png", "--output", "wide.png")
        self.assertEqual(self.pool("onnx.global_average_pool", "--input", "wide.png").values, [7])

    def test_damaged_and_oversized_images_are_refused(self):
        whole = png(4, 4, 1, list(range(16)))
        frame = b"\xff\xd8" + jpeg_segment(0xDB, bytes([0] + [1] * 64))
        frame += jpeg_segment(0xCA, bytes([8, 0, 8, 0, 8, 1, 1, 0x11, 0]))
        scan = jpeg_segment(0xDA, bytes([1, 1, 0, 0, 0, 0]))
        self.assertEqual(self.pool(*COPY, self.write("in.jpg", frame + 256 * scan + b"\xff\xd9")).shape, (1, 1, 8, 8))
        for cause, content in {
            "CRC error": whole[:-13] + bytes([whole[-13] ^ 1]) + whole[-12:],
            "20000x20000": png(20000, 20000, 1, []),
            "Not enough image data": png(9000, 9000, 1, []),
            "Huffman table": (CORPUS / "long-huffman-table.jpg").read_bytes(),
            "premature end of data": PHOTO[:-14] + PHOTO[-2:],
            "256 scans": frame + 257 * scan + b"\xff\xd9",
        }.items():
            with self.subTest(cause):
                self.assert_refused(cause, *COPY, self.write("in.png", content))
