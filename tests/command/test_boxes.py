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
            "comments": "# a box, or two\n#0,1,2,3,4\n########\n" + CLEAN + "#TODO more\n# 0,1,2,3,4\n",
            "corners from 0": "y0,x0,y1,x1\n2,1.5,4,3.5\n0.5,0,3,6\n",
            "a corner and a size": "left,top,width (px),height (px)\n1.5,2,2,2\n0,0.5,6,2.5\n",
            "the centre and a size": "bbox_cx,bbox_cy,bbox_w,bbox_h\n2.5,3,2,2\n3,1.75,6,2.5\n",
            "a class, not a batch index": "class_name,x1,y1,x2,y2\n0,1.5,2,3.5,4\n1,0,0.5,6,3\n",
            "a label that is no sum": "field,x1,y1,x2,y2\ndate,1.5,2,3.5,4\ntotal,0,0.5,6,3\n",
            "an error in a column that is not read": "id,x1,y1,x2,y2\n#N/A,1.5,2,3.5,4\n#REF!,0,0.5,6,3\n",
            "title": "Boxes of frame 12, camera 3\n\n" + header + CLEAN,
            "title alone": "My boxes, so far\n" + CLEAN,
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
            "line 2, column 1: '#N/A' is not a number": "6,4,7,7\n#N/A,4,7,7\n1,1,5,5\n",
            "line 1, column 1: '#NV' is not a number": "#NV;4;7;7\n1;1;5;5\n",
            "line 2, column 1: '####' is not a number": "1 1 5 5\n#### 4 7 7\n",
            "line 3, column 1: '#DIV/0!' is not a number": CLEAN + "#DIV/0!,#DIV/0!,#DIV/0!,#DIV/0!,#DIV/0!\n",
            "line 2 is not a box": "Title\n#N/A,#N/A,#N/A,#N/A\n1,1,5,5\n",
            "line 3 is not a box": "Title\n\nNA,NA,7,7\n1,1,5,5\n",
            "line 4 holds the totals": "id,x1,y1,x2,y2\na,1,1,2,2\nb,0,1,3,4\nTotal,1,2,5,6\n",
            "it has angles": "cx,cy,w,h,angle\n2,2,2,2,30\n",
            "columns 1 and 5 mean the same": "x1,y1,x2,y2,left\n1,2,3,4,5\n",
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

    def test_an_ambiguous_file_is_refused_until_its_form_is_stated(self):
        """Each holds the box from (2, 1) to (4, 5), on a map of 8 by 8."""
        for cause, content, form in (
            ("a corner or the centre", "bbox_x,bbox_y,bbox_width,bbox_height\n2,1,2,4\n", "xywh"),
            ("a corner or the centre", "score,h,w,y,x\n0.9,4,2,3,3\n", "cxcywh"),
            ("line 1: the names of its columns are not understood", "p,q,r,s\n2,1,2,4\n", "xywh"),
            ("line 2: the names of its columns are not understood", "Title\n# p,q,r,s\n2,1,2,4\n", "x1,y1,w,h"),
            ("not understood", "links oben breite hoehe\n2 1 2 4\n", "xywh"),
            ("not understood", "p;q;r;s\n2,1,2,4\n", "xywh"),
            ("not understood", "class,bbox\n7,2,1,2,4\n", "class,xywh"),
            ("not understood", "x1 (%),y1 (%),x2 (%),y2 (%)\n0.25,0.125,0.5,0.625\n", "xyxy,fractions"),
            ("may be fractions", "0 0.375 0.375 0.25 0.5\n", "class,cxcywh,fractions"),
            ("may be fractions", "17 0.375 0.375 0.25 0.5\n", "class,cxcywh,fractions"),
            ("may be fractions", "XMin,XMax,YMin,YMax\n0.25,0.5,0.125,0.625\n", "fractions"),
            ("may be fractions", "XMin,XMax,YMin,YMax\n0.25,0.5,0.125,0.625\n", "xyxy,fractions"),
            ("may be fractions", npy((1, 4), [0.125, 0.25, 0.625, 0.5]), "y1,x1,y2,x2,fractions"),
            ("pandas", "0,1,2,3\n2,1,4,5\n", "header"),
            ("pandas", "0,1,2,3,4\n0,2,1,4,5\n", "header"),
            ("pandas", ",0,1,2,3\n9,2,1,4,5\n", "skip,xyxy"),
            ("1 of 1 boxes are inverted", npy((1, 5), [0, 1, 6, 5, 0.9]), "xyxy,score"),
            ("1 of 1 boxes are inverted", npy((1, 5), [2, 1, 4, 5, 17]), "xyxy,class"),
            ("1 of 1 boxes are inverted", "3,3,2,4\n", "cxcywh"),
            ("a box has 6 columns", "2,1,4,5,0.9,17\n", "xyxy,score,class"),
        ):
            with self.subTest(content, form=form):
                self.assert_refused(cause, *CENTRES, self.write("boxes", content))
                self.assert_refused("--box-form", *CENTRES, "boxes")
                self.assertEqual(self.pool(*CENTRES, "boxes", "--box-form", form).values, [33])

    def test_a_stated_form_lets_odd_boxes_through(self):
        for content, form, result in (
            ("0,1,2,3\n2,1,4,5\n", "no-header", [21, 33]),
            ("0,1,2,3\n", "pixels", [21]),
            ("0.5,0.5,1,1\n", "pixels", [11]),
            ("0,4,4,2,2\n", "batch,xyxy", [49.5]),
            ("7,2,1,4,5\n", "batch,xyxy", [0]),
            ("image,x1,y1,x2,y2\n7,2,1,4,5\n", "skip,xyxy", [33]),
            ("cx,cy,w,h,angle\n3,3,2,4,30\n", "cxcywh", [33]),
        ):
            with self.subTest(content):
                self.assertEqual(self.pool(*CENTRES, self.write("boxes", content), "--box-form", form).values, result)

    def test_a_form_must_fit_its_file(self):
        for cause, content, form in (
            ("has 5 columns, but --box-form names 4", CLEAN, "xywh"),
            ("contradicts the name 'x2'", "x1,y1,x2,y2\n2,1,4,5\n", "xywh"),
            ("--box-form has 'fraction'", CLEAN, "cxcywh,fraction"),
            ("pixels or fractions, once", CLEAN, "pixels,fractions"),
            ("a corner or the centre", "2,1,2,4\n", "x,y,w,h"),
            ("says header, but line 2 is a box", "Title\n" + CLEAN, "header"),
            ("too many columns", CLEAN, "xyxy," * 20),
        ):
            with self.subTest(form):
                self.assert_refused(cause, *CENTRES, self.write("boxes", content), "--box-form", form)

    def test_fractions_are_of_the_whole_image(self):
        """The map is 4 by 8 and holds 10 y + x. The box covers its cells from (2, 1) to (6, 3)."""
        self.write("map.npy", npy((1, 1, 4, 8), MAP[:32]))
        self.write("last.npy", npy((1, 4, 8, 1), MAP[:32]))
        boxes = self.write("boxes.csv", "0.25,0.25,0.75,0.75\n"), "--box-form=fractions"
        pyramid = "torchvision.multiscale_roi_align", "scales=0.0625"
        for problem in CENTRES, (*CENTRES[:3], "spatial_scale=0.125", *CENTRES[3:]), (*pyramid, *CENTRES[1:]):
            self.assertEqual(self.pool(*problem, *boxes).values, [24])
        nnapi = "nnapi.roi_align", "operands=1,1,2,4,1,1,0", "--input=last.npy", "--rois"
        self.assertEqual(self.pool(*nnapi, *boxes).values, [24])
        acl = "acl.roi_pooling", "pooled_width=1", "pooled_height=1", "spatial_scale=0.3", *CENTRES[3:]
        self.assertEqual(self.pool(*acl, *boxes).values, [25])
        cldnn = "cldnn.roi_pooling", "mode=bilinear", "pooled_width=1", "pooled_height=1", *CENTRES[3:]
        for form in [], boxes[1:]:
            self.assertEqual(self.pool(*cldnn, boxes[0], *form).values, [18.5])
        self.assert_refused("in fractions only", *cldnn, boxes[0], "--box-form=pixels")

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
        self.assert_refused("needs a batch index", *CENTRES, self.write("boxes.csv", "id,x1,y1,x2,y2\n1,1,2,3,4\n"))
        self.assertEqual(self.pool(*CENTRES, "boxes.csv", "--box-form=batch,xyxy").values, [132])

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
