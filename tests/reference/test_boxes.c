/* ROI operators on values that can be checked by eye, and on boxes that nobody validated. */
#include <math.h>

#include "core/fixture.h"

/* `more` fills the batch indices or the offsets. */
typedef struct example {
    const char *problem, *tensors, *input, *boxes, *more, *output;
} example;

#define ONE_CORNER_BOX " boxes=1x4 batch_indices=i32:1"
#define NNAPI_BIN " output_height=1 output_width=1 height_ratio=1 width_ratio=1 "
#define CLDNN_ROW "cldnn.roi_pooling pooled_height=1 "
#define DEFORMABLE                                                                                                     \
    CLDNN_ROW "pooled_width=1 mode=deformable_bilinear position_sensitive=1 output_dim=1 group_size=1 part_size=1 "    \
              "trans_std=1"

static const example examples[] = {
    /* One last place moves an edge. */
    {"torchvision.roi_pool output_size=1,7", "1x1x1x80 boxes=2x5", "count", "0 0 0 20 0  0 0 0 56 0", NULL,
     "2 5 8 11 14 17 20  8 16 24 32 40 48 57"},
    {CLDNN_ROW "pooled_width=7", "1x1x1x80 boxes=1x5", "count", "0 0 0 56 0", NULL, "8 16 24 32 40 48 56"},
    {"torchvision.roi_pool output_size=1", "1x1x1x4 boxes=3x5", "count",
     "0 0 0 0.49999997 0  0 0 0 2.5 0  -0.5 9 0 9 0", NULL, "0 3 0"},
    {"torchvision.roi_pool output_size=1", "1x1x1x2 boxes=1x5", "nan -inf", "0 0 0 1 0", NULL, "-3.40282347e38"},
    {"torchvision.ps_roi_pool output_size=1", "1x1x2x2 boxes=1x5", "1 2 3 4", "0 0 0 2 2", NULL, "1"},
    {"acl.roi_pooling pooled_height=1 pooled_width=3", "1x1x1x4 boxes=u16:1x5", "5 6 7 8", "0 2 0 1 1", NULL, "0 0 7"},
    {"nnapi.roi_pooling" NNAPI_BIN, "1x2x1x2" ONE_CORNER_BOX, "nan 1 2 nan", "0 0 1 0", "0", "nan 2"},
    /* Samples. */
    {"onnx.roi_align sampling_ratio=1", "1x1x2x2" ONE_CORNER_BOX, "8", "0 0 2 2", "0", "8"},
    {"onnx.roi_align sampling_ratio=1 mode=max", "1x1x2x2" ONE_CORNER_BOX, "8", "0 0 2 2", "0", "2"},
    {"onnx.roi_align sampling_ratio=2 mode=max", "1x1x2x2 boxes=2x4 batch_indices=i64:2", "-8",
     "0.5 0.5 1.5 1.5  0.5 0.5 9 1.5", "0", "-0.5 0"},
    {"torchvision.roi_align output_size=1 sampling_ratio=1", "1x1x2x2 boxes=4x5", "8",
     "0 -1.5 0 -0.5 1  0 1.5 0 2.5 1  0 -1.75 0 -0.5 1  0 1.5 0 2.75 1", NULL, "8 8 0 0"},
    {"torchvision.roi_align output_size=1,2 sampling_ratio=1 aligned=1", "1x1x1x4 boxes=1x5", "count", "0 4 0 0 1",
     NULL, "2.5 0.5"},
    {"torchvision.ps_roi_align output_size=1", "1x1x4x4 boxes=3x5", "8", "0 1 1 1 2  0 3 1 1 2  0 3 3 1 1", NULL,
     "nan 0 0"},
    {"detectron2.roi_align_rotated output_size=1,2 spatial_scale=1 sampling_ratio=1", "1x1x2x2 boxes=2x6", "1 2 3 4",
     "0 1 1 2 2 0  0 1 1 2 2 90", NULL, "2 3 3.5 1.5"},
    {CLDNN_ROW "pooled_width=3 mode=bilinear spatial_scale=9", "1x1x1x5 boxes=1x5", "1 nan 3 nan 5", "0 1 0 0 0", NULL,
     "5 3 1"},
    {CLDNN_ROW "pooled_width=1 mode=bilinear", "1x1x2x2 boxes=1x5", "inf 1 1 1", "0 0 0 1 1", NULL, "nan"},
    {"nnapi.roi_align" NNAPI_BIN "input_scale=1", "u8:1x1x1x2 boxes=u16:1x4 batch_indices=i32:1", "255", "0 0 8 8", "0",
     "254"},
    /* Bad boxes give zeros, or the zero point, and leave the others alone. */
    {"torchvision.roi_align output_size=1", "2x1x4x4 boxes=7x5", "8",
     "0 nan 1 nan 3  0 inf 1 inf 3  2 0 0 1 1  1.9 0 0 1 1  -1 0 0 1 1  1e30 0 0 1 1  0 0 0 1e30 1", NULL,
     "0 0 0 8 0 0 0"},
    {"torchvision.roi_pool output_size=1", "1x1x2x2 boxes=2x5", "8", "0 0 0 16777216 1  0 0 0 16777218 1", NULL, "8 0"},
    {"torchvision.roi_pool output_size=1", "0x1x2x2 boxes=1x5", "8", "0 0 0 1 1", NULL, "0"},
    {"detectron2.roi_align_rotated output_size=1 spatial_scale=1 sampling_ratio=0", "1x1x4x4 boxes=2x6", "8",
     "0 2 2 1 1 nan  0 2 2 1 1 1e30", NULL, "0 8"},
    {"onnx.roi_align", "1x1x2x2 boxes=1x4 batch_indices=i64:1", "8", "0 0 2 2", "4294967296", "0"},
    {"nnapi.roi_pooling" NNAPI_BIN "input_scale=1 input_zero_point=-7", "i8:1x1x2x2 boxes=u16:4x4 batch_indices=i32:4",
     "8", "0 0 16 16  0 0 17 16  8 0 0 8  16 16 16 16", "0", "8 -7 -7 -7"},
    {"acl.roi_pooling pooled_height=1 pooled_width=1 input_scale=1 output_zero_point=9", "u8:1x1x2x2 boxes=u16:3x5",
     "8", "0 0 0 1 1  1 0 0 1 1  0 5 5 6 6", NULL, "17 0 0"},
    {DEFORMABLE, "1x1x1x4 boxes=4x5 offsets=4x2x1x1", "1 2 3 4", "0 0 0 1 0", "1 0  nan 0  0 inf  1e30 0", "2.5 0 0 0"},
    /* Of the 2^42 samples of these boxes, 25 land on the map; only they may cost time. */
    {"torchvision.roi_align output_size=1", "1x1x4x4 boxes=1x5", "1099511627776", "0 -1048576 -1048576 1048576 1048576",
     NULL, "6.25"},
    {"detectron2.roi_align_rotated output_size=1 spatial_scale=1 sampling_ratio=0", "1x1x4x4 boxes=1x6",
     "1099511627776", "0 0.5 0.5 2097152 2097152 0", NULL, "6.25"},
};

static void examples_hold(void **state) {
    (void)state;
    for (const example *e = examples; e < examples + VKP_COUNT(examples); ++e) {
        fixture f = fixture_of(must_build(e->problem, e->tensors));
        fixture_set(&f, VKP_INPUT, e->input);
        fixture_set(&f, VKP_BOXES, e->boxes);
        fixture_set(&f, VKP_BATCH_INDICES, e->more);
        fixture_set(&f, VKP_OFFSETS, e->more);
        fixture_run(&f);
        fixture_expect(&f, VKP_OUTPUT, e->output);
        fixture_free(&f);
    }
}

/* A stated count tries every sample. An adaptive one searches for those that land, and must find the same. */
static void skipping_samples_loses_none(void **state) {
    (void)state;
    const char *tensors = "1x1x5x9 boxes=1x6";
    fixture f[] = {
        fixture_of(must_build("detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=0", tensors)),
        fixture_of(must_build("detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=40", tensors)),
    };
    for (int degrees = -180; degrees <= 180; degrees += 15) {
        double total = 0;
        for (int i = 0; i < 2; ++i) {
            fixture_set(&f[i], VKP_INPUT, "count");
            fixture_set(&f[i], VKP_BOXES, "0 20.3 -11.7 79 80 0");
            fixture_put(&f[i], VKP_BOXES, 5, degrees);
            fixture_run(&f[i]);
        }
        for (int bin = 0; bin < 4; ++bin) {
            assert_true(fixture_get(&f[0], VKP_OUTPUT, bin) == fixture_get(&f[1], VKP_OUTPUT, bin));
            total += fixture_get(&f[0], VKP_OUTPUT, bin);
        }
        assert_true(total > 0.5);
    }
    fixture_free(&f[0]);
    fixture_free(&f[1]);
}

static double pool_area(const fixture *f, float area) {
    fixture_put(f, VKP_BOXES, 3, area);
    fixture_run(f);
    return fixture_get(f, VKP_OUTPUT, 0);
}

static fixture pyramid_of(const char *problem, const char *tensors) {
    fixture f = fixture_of(must_build(problem, tensors));
    const char *const levels[] = {"1", "2", "3", "4"};
    for (int level = 0; level < 4; ++level) {
        fixture_set(&f, (vkp_role)(VKP_INPUT + level), levels[level]);
    }
    fixture_set(&f, VKP_BOXES, "0 0 0 0 1");
    return f;
}

/* Its margin is added before the logarithm, and is lost in the rounding. */
static void detectron2_has_its_own_levels(void **state) {
    (void)state;
    fixture f = pyramid_of("detectron2.roi_pooler output_size=1 pooler_type=ROIPool scales=0.25,0.125,0.0625,0.03125",
                           "1x1x1x8000 input1=1x1x1x8000 input2=1x1x1x8000 input3=1x1x1x8000 boxes=1x5");
    assert_true(pool_area(&f, 224 * 224) == 3);
    assert_true(pool_area(&f, 50175.95F) == 2);
    assert_true(pool_area(&f, 0) == 1);
    assert_true(pool_area(&f, -1) == 0);
    fixture_free(&f);
}

static void levels_start_just_below_the_squares(void **state) {
    (void)state;
    fixture f =
        pyramid_of("torchvision.multiscale_roi_align output_size=1 sampling_ratio=1 scales=0.25,0.125,0.0625,0.03125",
                   "1x1x1x8000 input1=1x1x1x8000 input2=1x1x1x8000 input3=1x1x1x8000 boxes=1x5");
    const float squares[] = {112 * 112, 224 * 224, 448 * 448};
    const int floats_below[] = {20, 18, 21};
    for (int level = 1; level < 4; ++level) {
        float area = squares[level - 1];
        for (int step = 0; step < floats_below[level - 1]; ++step) {
            area = nextafterf(area, 0);
        }
        assert_true(pool_area(&f, area) == level + 1);
        assert_true(pool_area(&f, nextafterf(area, 0)) == level);
    }
    assert_true(pool_area(&f, 0) == 1);
    assert_true(pool_area(&f, -1) == 0);
    fixture_free(&f);

    /* These scales skip a level, so the largest boxes ask for a third map. */
    f = pyramid_of("torchvision.multiscale_roi_align output_size=1 sampling_ratio=1 scales=0.25,0.0625",
                   "1x1x1x8000 input1=1x1x1x8000 boxes=1x5");
    assert_true(pool_area(&f, 112 * 112) == 2);
    assert_true(pool_area(&f, 224 * 224) == 0);
    fixture_free(&f);
}

static void the_count_limits_the_rows(void **state) {
    (void)state;
    static const struct {
        vkp_unused_rows unused;
        const char *count, *output, *winners, *gradient;
    } cases[] = {
        {VKP_UNUSED_ROWS_KEEP, "1", "6 77", "1 77", "0 1"},
        {VKP_UNUSED_ROWS_ZERO, "1", "6 0", "1 -1", "0 1"},
        {VKP_UNUSED_ROWS_KEEP, "0", "77 77", "77 77", "0 0"},
        {VKP_UNUSED_ROWS_KEEP, "4294967295", "6 6", "1 1", "0 2"},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        vkp_op op = must_build("torchvision.roi_pool output_size=1", "1x1x1x2 boxes=2x5");
        assert_int_equal(vkp_op_count_boxes(&op, cases[i].unused, NULL), VKP_OK);
        assert_int_equal(vkp_op_save_winners(&op, NULL), VKP_OK);
        fixture f = fixture_of(op);
        fixture_set(&f, VKP_INPUT, "5 6");
        fixture_set(&f, VKP_BOXES, "0 0 0 1 0");
        fixture_set(&f, VKP_BOX_COUNT, cases[i].count);
        fixture_run(&f);
        fixture_expect(&f, VKP_OUTPUT, cases[i].output);
        fixture_expect(&f, VKP_INDICES, cases[i].winners);
        fixture_turn_back(&f, VKP_GRADIENT_DEFAULT);
        fixture_set(&f, VKP_GRAD_OUTPUT, "1");
        fixture_run(&f);
        fixture_expect(&f, VKP_GRAD_INPUT, cases[i].gradient);
        fixture_free(&f);
    }
}

static void boxes_are_located(void **state) {
    (void)state;
    static const struct {
        const char *problem, *tensors, *box;
        float left, top, right, bottom;
    } cases[] = {
        {"torchvision.roi_pool output_size=2 spatial_scale=0.5", "2x1x9x9 boxes=1x5", "1 2 4 6 10", 1, 2, 4, 6},
        {"torchvision.roi_align output_size=2 spatial_scale=0.5 aligned=1", "2x1x9x9 boxes=1x5", "1 2 4 6 10", 1, 2, 3,
         5},
        {"detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=0", "2x1x9x9 boxes=1x6",
         "1 4 5 2 6 90", 1, 6, 7, 4},
        {CLDNN_ROW "pooled_width=2 mode=bilinear", "2x1x9x5 boxes=1x5", "1 0 0.5 1 1", 0.5F, 4.5F, 4.5F, 8.5F},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        fixture f = fixture_of(must_build(cases[i].problem, cases[i].tensors));
        fixture_set(&f, VKP_BOXES, cases[i].box);
        const vkp_arrays only_boxes = {.boxes = f.arrays.boxes};
        vkp_box_outline outline;
        assert_int_equal(vkp_reference_locate_box(&f.op, &only_boxes, 0, &outline, NULL), VKP_OK);
        assert_true(!outline.bad && outline.image == 1);
        assert_true(hypotf(outline.x[0] - cases[i].left, outline.y[0] - cases[i].top) < 1e-5F);
        assert_true(hypotf(outline.x[2] - cases[i].right, outline.y[2] - cases[i].bottom) < 1e-5F);

        fixture_put(&f, VKP_BOXES, 1, NAN);
        assert_int_equal(vkp_reference_locate_box(&f.op, &only_boxes, 0, &outline, NULL), VKP_OK);
        assert_true(outline.bad);
        assert_refused(vkp_reference_locate_box(&f.op, &only_boxes, 1, &outline, &error), VKP_ERROR_PARAMETER);
        fixture_free(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold),
        cmocka_unit_test(skipping_samples_loses_none),
        cmocka_unit_test(levels_start_just_below_the_squares),
        cmocka_unit_test(detectron2_has_its_own_levels),
        cmocka_unit_test(the_count_limits_the_rows),
        cmocka_unit_test(boxes_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
