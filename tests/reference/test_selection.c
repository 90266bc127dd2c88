/* What selection does beyond the frameworks' vectors, on values that can be checked by eye. */
#include <stdio.h>

#include "core/fixture.h"

#define NMS "torchvision.nms iou_threshold=0.5 "
#define DENSE_NMS "torchvision.dense_nms iou_threshold=0.5 "
/* The first two overlap by 0.8, and the third is apart. */
#define THREE "0 0 10 10  0 0 10 8  20 20 30 31"

static fixture run(const char *problem, const char *tensors, const char *boxes, const char *scores) {
    const fixture f = fixture_of(must_build(problem, tensors));
    fixture_set(&f, VKP_BOXES, boxes);
    fixture_set(&f, VKP_SCORES, scores);
    fixture_run(&f);
    return f;
}

static void examples_keep_their_rows(void **state) {
    (void)state;
    static const struct {
        const char *problem, *tensors, *boxes, *scores, *indices, *count;
    } examples[] = {
        /* The flag tells of candidates that were left out, and not of scores that were none. */
        {NMS "max_candidates=2", "boxes=3x4 scores=3", THREE, "3 2 1", "0 77 77", "1 1"},
        {NMS "max_candidates=3", "boxes=3x4 scores=3", THREE, "3 2 1", "0 2 77", "2 0"},
        {NMS "max_candidates=2 score_threshold=1", "boxes=3x4 scores=3", THREE, "3 2 1", "0 77 77", "1 0"},
        {NMS "max_candidates=2 pre_nms_top_n=2", "boxes=3x4 scores=3", THREE, "1 2 3", "2 1 77", "2 0"},
        /* A box's best class, of which the first wins a tie; every class; and each against all. */
        {DENSE_NMS, "boxes=3x4 scores=3x2", THREE, "5 4  1 6  2 2", "3 0 4", "3 0"},
        {DENSE_NMS "multi_label=1 score_threshold=0", "boxes=3x4 scores=3x2", THREE, "5 4  1 6  0 2", "3 0 5 77 77 77",
         "3 0"},
        {DENSE_NMS "multi_label=1 post_nms_top_n=1", "boxes=3x4 scores=3x2", THREE, "5 4  1 6  0 2", "3", "1 0"},
        {DENSE_NMS "agnostic=1", "boxes=3x4 scores=3x2", THREE, "5 4  1 6  2 2", "3 4 77", "2 0"},
        {DENSE_NMS "box_format=cxcywh", "boxes=2x4 scores=2x1", "5 5 10 10  4 5 8 9", "1 2", "1 77", "1 0"},
        /* The second is 2 by 2 pixels, and lies wholly in the first. The third shares one of its two columns with it.
         */
        {"facenet.nms threshold=0.5", "boxes=3x4 scores=3", "0 0 9 9  1 1 2 2  9 0 10 9", "3 2 1", "0 2 77", "2 0"},
        {"facenet.nms threshold=0.49", "boxes=3x4 scores=3", "0 0 9 9  1 1 2 2  9 0 10 9", "3 2 1", "0 77 77", "1 0"},
        {"facenet.nms threshold=0.05 method=Union", "boxes=3x4 scores=3", "0 0 9 9  1 1 2 2  9 0 10 9", "3 2 1",
         "0 1 77", "2 0"},
    };
    for (size_t i = 0; i < VKP_COUNT(examples); ++i) {
        fixture f = run(examples[i].problem, examples[i].tensors, examples[i].boxes, examples[i].scores);
        fixture_expect(&f, VKP_INDICES, examples[i].indices);
        fixture_expect(&f, VKP_KEPT_COUNT, examples[i].count);
        fixture_free(&f);
    }
}

static void kept_boxes_take_each_form(void **state) {
    (void)state;
    static const char *const forms[][3] = {
        {NMS, "", "0 -1 0.5 2049 70000  1 -1 0.5 2049 70000"},
        {NMS "box_scale=2,0.5", "", "0 -2 0.25 4098 35000  1 -2 0.25 4098 35000"},
        {NMS, "kept_boxes=f16:2x5", "0 -1 0.5 2048 inf  1 -1 0.5 2048 inf"},
        {NMS, "kept_boxes=u16:2x5", "0 0 0 2049 65535  1 0 0 2049 65535"},
        {NMS, "kept_batch_indices=i32:2", "-1 0.5 2049 70000  -1 0.5 2049 70000"},
    };
    for (size_t i = 0; i < VKP_COUNT(forms); ++i) {
        char tensors[80];
        (void)snprintf(tensors, sizeof tensors, "boxes=2x1x4 scores=2x1 %s", forms[i][1]);
        fixture f = run(forms[i][0], tensors, "-1 0.5 2049 70000", "1");
        fixture_expect(&f, VKP_KEPT_BOXES, forms[i][2]);
        if (i + 1 == VKP_COUNT(forms)) {
            fixture_expect(&f, VKP_KEPT_BATCH_INDICES, "0 1");
        }
        fixture_free(&f);
    }
}

static void a_second_stage_reads_a_count_and_batch_indices(void **state) {
    (void)state;
    vkp_op op = must_build(NMS "images=2", "boxes=6x4 scores=6 batch_indices=6");
    assert_refused(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_ZERO, &error), VKP_ERROR_PARAMETER_UNSUPPORTED);
    assert_int_equal(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, NULL), VKP_OK);
    fixture f = fixture_of(op);
    fixture_set(&f, VKP_BOXES, "0 0 10 10");
    fixture_set(&f, VKP_SCORES, "count");
    fixture_set(&f, VKP_BATCH_INDICES, "1 0 1 2 nan 0");
    fixture_set(&f, VKP_BOX_COUNT, "5");
    fixture_run(&f);
    fixture_expect(&f, VKP_INDICES, "1 2 77 77 77 77");
    fixture_expect(&f, VKP_KEPT_COUNT, "2 0");
    fixture_free(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(examples_keep_their_rows),
                                       cmocka_unit_test(kept_boxes_take_each_form),
                                       cmocka_unit_test(a_second_stage_reads_a_count_and_batch_indices)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
