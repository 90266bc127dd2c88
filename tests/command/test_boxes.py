"""Boxes from CSV and NPY files."""

import math

from harness import Array, CommandTest, npy

# On a map whose cell (y, x) holds 10 y + x, one sample in the middle of a box gives 5 (y1 + y2) + (x1 + x2) / 2.
MAP = [10 * y + x for y in range(8) for x in range(8)]
CENTRES = ("torchvision.roi_align", "output_size=1", "sampling_ratio=1", "--input", "map.npy", "--rois")
CLEAN, RESULT = "0,1.5,2,3.5,4\n0,0,0.5,6,3\n", [32.5, 20.5]


class Boxes(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("map.npy", npy((1, 1, 8, 8), MAP))

    def test_text_as_people_save_it(self):
        header = "batch,x1,y1,x2,y2\n"
        for name, content in {
            "clean": CLEAN,
            "no last line end": CLEAN.strip(),
            "header": header + CLEAN,
            "unknown header": "a1,a2,a3,a4,a5\n" + CLEAN,
            "title": "Boxes of frame 12, camera 3\n\n" + header + CLEAN,
            "title alone": "My boxes\n" + CLEAN,
            "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "UTF-16": (header + CLEAN).replace(",", "\t").encode("utf-16"),
            "big-endian UTF-16": ("\ufeffBoxes \U0001f4e6\n" + CLEAN).encode("utf-16-be"),
            "decimal commas": "sep=;\n" + (header + CLEAN).replace(",", ";").replace(".", ","),
            "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
            "blanks": "# batch x1 y1 x2 y2\n" + CLEAN.replace(",", "   "),
            "blanks around commas": CLEAN.replace(",", " , "),
            "blank rows": "\n,,,,\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
            "trailing commas": CLEAN.replace("\n", ",\n"),
            "quotes": '"0","1,5","2","3,5","4"\n"0","0","0,5","6","3"\n',
            "four columns": "1.5,2,3.5,4\n0,0.5,6e0,+3\n",
            "a score, not a batch index": "x1,y1,x2,y2,score\n1.5,2,3.5,4,0.9\n0,0.5,6,3,0.8\n",
            "named in another order": ',Label,X Min,X Max,Y Min,Y Max\n0,"cat, big",1.5,3.5,2,4\n1,dog,0,6,0.5,3\n',
        }.items():
            with self.subTest(name):
                self.assertEqual(self.pool(*CENTRES, self.write("boxes.csv", content)).values, RESULT)

    def test_doubtful_text_names_the_cause(self):
        for cause, content in {
            "line 1, column 3: '2O' is not a number": "0,1,2O,3,4\n",
            "line 3 has no value in column 5": CLEAN + "0,1,2,3\n",
            "line 3 has 6 fields": CLEAN + "0,1,5,2,3,4\n",
            "line 1 is not a box": "0,1\n" + CLEAN,
            "a box has 3 columns": "1,2,3\n",
            "corners, not sizes": "x,y,w,h\n1,2,3,4\n",
            "line 2 has a decimal point and line 1 a decimal comma": "0;1,5;2;3;4\n0;1.200;2;3;4\n",
            "comma may mark thousands": "0\t1\t2\t1,200\t4\n",
            "point may mark thousands": "0;1;2;1.200;4\n",
            "it has no boxes": "",
            "its first 1001 lines have no box": "words\n" * 100000,
            "UTF-16 text is damaged or truncated at byte 18": "0,1,2,3,\ud8004".encode("utf-16", "surrogatepass"),
            "UTF-16 text is damaged or truncated at byte 20": "0,1,2,3,45".encode("utf-16")[:-1],
            "zero bytes": b"0,1,2,3,4\0",
        }.items():
            with self.subTest(cause):
                self.assert_refused(cause, *CENTRES, self.write("boxes.csv", content))
        self.assert_refused("too large", *CENTRES, "/dev/zero")

    def test_npy_of_any_type_with_four_or_five_columns(self):
        for descr in "<f4", "<f8", "<i8", ">i4":
            for shape, values in ((1, 5), [0, 1, 2, 3, 4]), ((1, 4), [1, 2, 3, 4]), ((4,), [1, 2, 3, 4]):
                with self.subTest(descr=descr, shape=shape):
                    self.assertEqual(
                        self.pool(*CENTRES, self.write("boxes.npy", npy(shape, values, descr))).values, [32]
                    )

    def test_no_boxes(self):
        for content in "batch,x1,y1,x2,y2\n", npy((0, 5), []), npy((0,), []):
            self.assertEqual(self.pool(*CENTRES, self.write("boxes", content)), Array("f4", (0, 1, 1, 1), []))

    def test_a_batch_needs_batch_indices(self):
        self.write("map.npy", npy((2, 1, 8, 8), MAP + [100 + value for value in MAP]))
        self.assert_refused("needs a batch index", *CENTRES, self.write("boxes.csv", "1,2,3,4\n"))
        self.assertEqual(self.pool(*CENTRES, self.write("boxes.csv", "1,1,2,3,4\n0,1,2,3,4\n")).values, [132, 32])

    def test_bad_boxes_give_zeros_and_a_warning(self):
        rows = [0, 1, 2, 3, 4, 0, math.nan, 2, 3, 4, 7, 1, 2, 3, 4, math.nan, 1, 2, 3, 4, 0, 1, 2, 1e300, 4]
        onnx = ("onnx.roi_align", "sampling_ratio=1", "coordinate_transformation_mode=output_half_pixel", *CENTRES[3:])
        for problem in CENTRES, onnx:
            self.assertEqual(
                self.pool(*problem, self.write("boxes.npy", npy((5, 5), rows, "<f8"))).values, [32, 0, 0, 0, 0]
            )
            self.assertRegex(self.warnings, "4 of 5 boxes give zeros.* the first is box 1")

    def test_boxes_take_each_operators_form(self):
        self.write("bytes.npy", npy((1, 8, 8, 1), MAP, "|u1"))
        acl = ("acl.roi_pooling", "pooled_width=1", "pooled_height=1", "--input", "map.npy", "--rois")
        nnapi = ("nnapi.roi_pooling", "operands=1,1,1,1,0", "input_scale=1", "--input", "bytes.npy", "--rois")
        rotated = ("detectron2.roi_align_rotated", "spatial_scale=1", *CENTRES[1:])
        self.assertEqual(self.pool(*acl, self.write("boxes.csv", "1,2,3,4\n")).values, [32])
        self.assertEqual(self.pool(*nnapi, "boxes.csv").values, [43])
        self.assertEqual(self.pool(*rotated, self.write("boxes.csv", "cx,cy,w,h,angle\n2.5,3.5,2,2,0\n")).values, [32])
        self.assert_refused("1.5 at (0, 1) does not fit the type u16", *acl, self.write("boxes.csv", CLEAN))
