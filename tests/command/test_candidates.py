"""vkpool run on the files of a suppression."""

from harness import Array, CommandTest, npy, png, read_npy, read_png

NMS = ("torchvision.nms", "iou_threshold=0.5")
BATCHED = ("torchvision.batched_nms", "iou_threshold=0.5")
# The first two overlap by 0.8.
CORNERS = [0, 0, 10, 10, 0, 0, 10, 8, 20, 12, 38, 30]
TABLE = "x1,y1,x2,y2,score,class\n0,0,10,10,0.5,1\n0,0,10,8,0.75,2\n20,12,38,30,0.25,1\n"


class Candidates(CommandTest):
    def kept(self, *arguments):
        self.warnings = self.on_device("run", *arguments, "--output", "kept.csv").stderr
        return (self.folder / "kept.csv").read_text().splitlines()

    def indices(self, *arguments):
        return [int(line.split(",")[-1]) for line in self.kept(*arguments)[1:]]

    def test_a_table_gives_a_table_that_the_next_command_reads(self):
        rows = ["batch,x1,y1,x2,y2,score,class,index", "0,0,0,10,8,0.75,2,1", "0,0,0,10,10,0.5,1,0"]
        self.assertEqual(self.kept(*BATCHED, "post_nms_top_n=2", "--boxes", self.write("b.csv", TABLE)), rows)
        (self.folder / "kept.csv").rename(self.folder / "first.csv")
        self.assertEqual(self.indices(*NMS, "--boxes=first.csv"), [0])
        ones = self.write("in.npy", npy((1, 1, 16, 16), [1] * 256))
        crops = self.pool("torchvision.roi_pool", "output_size=1", "--input", ones, "--rois=first.csv")
        self.assertEqual(crops.values, [1, 1])

    def test_arrays_give_the_live_rows(self):
        self.write("b.npy", npy((3, 4), CORNERS, "<f8"))
        self.write("s.npy", npy((3,), [0.5, 0.75, 0.25], "<f2"))
        kept = self.pool(*NMS, "--boxes=b.npy", "--scores=s.npy", "--output-indices=i.npy")
        self.assertEqual(kept, Array("f4", (2, 5), [0, *CORNERS[4:8], 0, *CORNERS[8:]]))
        self.assertEqual(read_npy(self.folder / "i.npy"), Array("i8", (2,), [1, 2]))
        self.assertEqual(self.pool(*NMS, "score_threshold=1", "--boxes=b.npy", "--scores=s.npy").shape, (0, 5))

    def test_every_operator_reads_the_same_named_columns(self):
        self.write("b.csv", "conf;left;top;width;height\n0,5;0;0;10;10\n0,75;0;0;10;8\n0,25;20;12;18;18\n")
        onnx = ("onnx.non_max_suppression", "iou_threshold=0.5", "max_output_boxes_per_class=9")
        problems = [NMS, onnx, (*onnx, "center_point_box=1"), ("darknet.nms", NMS[1]), ("facenet.nms", "threshold=.5")]
        for problem in problems:
            with self.subTest(problem=problem):
                rows = [line.split(",")[:6] for line in self.kept(*problem, "--boxes=b.csv")[1:]]
                self.assertEqual([",".join(row) for row in rows], ["0,0,0,10,8,0.75", "0,20,12,38,30,0.25"])

    def test_scores_and_classes_in_files_of_their_own(self):
        files = "--boxes", self.write("b.csv", TABLE), "--scores", self.write("s.txt", "\ufeffscore\r\n3\r\n2\r\n4\r\n")
        self.assertEqual(self.indices(*NMS, *files), [2, 0])
        self.assertEqual(self.indices(*BATCHED, *files), [2, 0, 1])
        self.assertEqual(self.indices(*BATCHED, *files, "--classes", self.write("c.txt", "7\n7\n7")), [2, 0])

    def test_scores_and_classes_as_columns(self):
        self.write("b.csv", TABLE)
        self.write("t.csv", ",class,score\n0,7,3\n\n1,7,2\n2,7,4\n")
        self.assertEqual(self.indices(*BATCHED, "--boxes=b.csv", "--scores=t.csv", "--classes=t.csv"), [2, 0])
        for text in "Score, by box\n0,3\n0,2\n0,4\n", "score, id\n3, 0\n2, 1\n4, 2\n":
            self.assertEqual(self.indices(*NMS, "--boxes=b.csv", "--scores", self.write("s.txt", text)), [2, 0])
        self.write("s.npy", npy((3, 1), [3, 2, 4]))
        self.assertEqual(self.indices(*BATCHED, "--boxes=b.csv", "--scores=s.npy", "--classes=s.npy"), [2, 0, 1])

    def test_numbers_are_written_with_the_fewest_digits_that_give_them_back(self):
        self.write("b.csv", "x1,y1,x2,y2,score\n0.1,1.0000001,100,16777216,0.9\n")
        self.assertEqual(self.kept(*NMS, "--boxes=b.csv")[1], "0,0.1,1.0000001,100,16777216,0.9,0")

    def test_images_leave_each_other_alone(self):
        self.write("b.csv", "1,0,0,10,10,0.5\n0,0,0,10,8,0.25\n1,0,0,10,8,0.75\n")
        self.assertEqual(self.indices(*NMS, "--boxes=b.csv", "--box-form=batch,xyxy,score"), [1, 2])

    def test_named_images_are_never_mixed_unasked(self):
        table = "frame,x1,y1,x2,y2,score\n1,0,0,10,10,0.5\n{},0,0,10,8,0.75\n"
        self.assertEqual(self.indices(*NMS, "--boxes", self.write("b.csv", table.format(1))), [1])
        self.write("b.csv", table.format(2))
        self.assert_refused("'2' names a second image", *NMS, "--boxes=b.csv")
        self.assertEqual(self.indices(*NMS, "--boxes=b.csv", "--box-form=batch,xyxy,score"), [0, 1])
        self.assertEqual(self.indices(*NMS, "--boxes=b.csv", "--box-form=skip,xyxy,score"), [1])

    def test_every_score_of_the_fullest_image_counts(self):
        self.write("b.csv", "batch,x1,y1,x2,y2\n1,0,0,9,9\n0,0,0,9,9\n1,20,0,29,9\n")
        self.write("s.npy", npy((3, 2), [6, 5, 4, 3, 2, 1]))
        dense = "torchvision.dense_nms", NMS[1], "multi_label=1", "--boxes=b.csv", "--scores=s.npy"
        self.assertEqual(self.indices(*dense), [2, 3, 0, 1, 4, 5])
        self.assertEqual(self.warnings, "")

    def test_a_capacity_that_leaves_some_out_warns(self):
        self.assertEqual(self.indices(*NMS, "max_candidates=2", "--boxes", self.write("b.csv", TABLE)), [1])
        self.assertIn("max_candidates", self.warnings)
        self.assertEqual(self.indices(*NMS, "max_candidates=3", "--boxes=b.csv"), [1, 2])
        self.assertEqual(self.warnings, "")

    def test_the_kept_boxes_are_drawn(self):
        photo = self.write("in.png", png(64, 60, 3, [9] * (64 * 60 * 3)))
        self.write("b.csv", "x1,y1,x2,y2,score\n0,0,40,50,0.1\n0,0,40,40,0.3\n44,4,60,58,0.2\n")
        self.on_device("run", *NMS, "--boxes=b.csv", "--input", photo, "--output=out.png")
        rows = read_png(self.folder / "out.png")
        self.assertEqual((len(rows), len(rows[0])), (60, 64))
        drawn = [rows[y][x] != (9, 9, 9) for x, y in ((30, 40), (60, 45), (30, 50), (30, 30))]
        self.assertEqual(drawn, [True, True, False, False])

    def test_the_peaks_of_a_map(self):
        self.write("in.npy", npy((1, 1, 1, 6), [5, 4, 1, 3, 1, 2]))
        peaks = self.pool("torch.topk", "k=2", "peak_kernel=3", "--input=in.npy", "--output-indices=i.npy")
        self.assertEqual((peaks.values, read_npy(self.folder / "i.npy").values), ([5, 3], [0, 3]))

    def test_refusals(self):
        self.write("b.csv", TABLE)
        self.write("bare.csv", "0,0,10,10\n")
        self.write("five.csv", "0,0,10,10,0.5\n")
        self.write("two.txt", "1\n2\n")
        self.write("words.txt", "score\nn/a\n1\n2\n")
        self.write("halves.txt", "1\n1.5\n2\n")
        cases = [
            ("needs --boxes", *NMS),
            ("needs --scores", *NMS, "--boxes=bare.csv"),
            ("needs --classes", *BATCHED, "--boxes=bare.csv", "--scores=two.txt"),
            ("5 columns without names", *NMS, "--boxes=five.csv"),
            ("they must agree", *NMS, "--boxes=b.csv", "--scores=two.txt"),
            ("line 2", *NMS, "--boxes=b.csv", "--scores=words.txt"),
            ("no value in column 2", *NMS, "--boxes=b.csv", "--scores", self.write("gap.csv", ",score\n0,1\n1,\n2,3")),
            ("has 3 fields", *NMS, "--boxes=b.csv", "--scores", self.write("wide.csv", ",score\n0,0,5\n")),
            ("the classes", *BATCHED, "--boxes=b.csv", "--classes=halves.txt"),
            ("takes no class", "darknet.nms", NMS[1], "--boxes=b.csv"),
            ("needs a picture", *NMS, "--boxes=b.csv", "--output=out.png"),
            ("--scores", "torch.topk", "k=1", "--scores=two.txt"),
        ]
        for cause, *arguments in cases:
            with self.subTest(cause=cause):
                self.assert_refused(cause, *arguments)
