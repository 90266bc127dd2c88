/* What the forward ROI kernels do only when boxes are many or large, which in the random trials they never are. The
 * number of passes shows that the preparation under test was chosen. */
#include <math.h>

#include "support/rig.h"

#define FILLS 12

static uint32_t passes(void **state, const char *kernel, const char *problem, vkp_tensor input, int64_t boxes) {
    return vkp_rig_assert_fills(*state, vkp_trial_on(problem, input, boxes), kernel, FILL_BAD, FILLS);
}

static void groups_share_the_boxes_of_a_plane(void **state) {
    passes(state, "roi_planes", "torchvision.roi_pool output_size=3,4", vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 4, 17, 23),
           500);
}

static void maxima_come_from_prepared_windows(void **state) {
    const char *pool = "torchvision.roi_pool output_size=3,2";
    assert_int_equal(passes(state, "roi_bins", "torchvision.roi_pool layout=nhwc output_size=3,2",
                            vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, 8, 11, 14), 2100),
                     3);
    assert_int_equal(passes(state, "roi_bins", pool, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 5, 13, 12), 900), 4);
}

/* Their rows are read four cells at a time, two, and one. */
static void strips_of_wide_and_tall_boxes(void **state) {
    const char *align = "torchvision.roi_align output_size=9,2";
    assert_int_equal(passes(state, "roi_strips", align, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 6, 20, 252), 12), 1);
    passes(state, "roi_strips", "torchvision.roi_align output_size=1,3",
           vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 4, 130, 22), 12);
    passes(state, "roi_strips", "torchvision.multiscale_roi_align output_size=5,3 scales=1,0.5,0.25 sampling_ratio=2",
           vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 8, 200, 252), 40);
}

/* Equal terms round the same way each time, and each channel has another value to do so with. */
static void check_one_long_bin(void **state, const char *kernel, int64_t height, int64_t width) {
    vkp_trial trial =
        vkp_trial_on("torchvision.roi_align output_size=1", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 32, height, width), 1);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
        vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, 1 + (double)walk.at[1] / 67);
    }
    vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 0, (double)width, (double)height}, 5);
    vkp_plan *plan = vkp_rig_plan(*state, &trial, kernel);
    assert_non_null(plan);
    vkp_rig_run(*state, plan, &trial);
    EACH_ELEMENT(walk, &trial.blocks[VKP_OUTPUT]) {
        const double value = 1 + (double)walk.at[1] / 67;
        assert_true(fabs(vkp_block_get(&trial.blocks[VKP_OUTPUT], walk.offset) - value) <= 0x1p-17 * value);
    }
    vkp_plan_destroy(plan);
    vkp_trial_free(&trial);
}

static void long_bins_keep_their_accuracy(void **state) {
    check_one_long_bin(state, "roi_strips", 800, 2);
    check_one_long_bin(state, "roi_strips", 2, 800);
    check_one_long_bin(state, "roi_bins", 90, 70);
    check_one_long_bin(state, "roi_bins", 18, 19);
}

static void position_sensitive_planes_follow_each_other(void **state) {
    assert_int_equal(passes(state, "roi_bin_planes", "torchvision.ps_roi_pool output_size=7",
                            vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, INT64_C(49) * 6, 9, 11), 600),
                     1);
}

static uint32_t passes_of_few_fills(void **state, const char *kernel, vkp_trial trial) {
    return vkp_rig_assert_fills(*state, trial, kernel, FILL_BAD, 2);
}

/* Neither the bands of bins nor the chunks of channels come out even, and a group takes several. */
static void boxes_are_cut_in_parts(void **state) {
    const char *channels_last = "torchvision.roi_align layout=nhwc output_size=13,9 sampling_ratio=2";
    const vkp_tensor small_map = vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 76, 6, 8);
    vkp_rig_assert_fills(*state, vkp_trial_on("torchvision.roi_align output_size=13,10", small_map, 20), "roi_bins",
                         FILL_BAD, 1);
    passes_of_few_fills(state, "roi_bins",
                        vkp_trial_on(channels_last, vkp_tensor_2d(VKP_F32, VKP_NHWC, 2, 67, 9, 7), 9));
}

/* Each image has too few boxes to repay repacking. */
static void an_item_gathers_several_planes(void **state) {
    const char *problems[] = {"torchvision.roi_pool output_size=12",
                              "torchvision.roi_align output_size=12 sampling_ratio=1"};
    for (int i = 0; i < COUNT(problems); i++) {
        const vkp_trial trial = vkp_trial_on(problems[i], vkp_tensor_2d(VKP_F16, VKP_NCHW, 3, 47, 45, 45), 40);
        assert_int_equal(passes_of_few_fills(state, "roi_bins", trial), 1);
    }
}

static void winners_pass_through_the_stage(void **state) {
    for (vkp_layout layout = VKP_NCHW; layout <= VKP_NHWC; layout++) {
        vkp_trial trial = vkp_trial_on(layout == VKP_NCHW ? "torchvision.roi_pool output_size=11,12"
                                                          : "torchvision.roi_pool layout=nhwc output_size=11,12",
                                       vkp_tensor_2d(VKP_F16, layout, 1, 35, 14, 18), 6);
        EXPECT_OK(vkp_op_save_winners(&trial.op, &error));
        trial.forward = trial.op;
        assert_int_equal(vkp_rig_assert_fills(*state, trial, "roi_bins", FILL_BAD, FILLS), 3);
    }
}

static void a_first_nan_stays_in_prepared_windows(void **state) {
    const char *pool = "nnapi.roi_pooling layout=nhwc output_height=3 output_width=2 height_ratio=1 width_ratio=1";
    assert_int_equal(passes(state, "roi_bins", pool, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 13, 12), 400), 3);
}

static void position_sensitive_maps_are_repacked(void **state) {
    assert_int_equal(passes(state, "roi_bins", "torchvision.ps_roi_align output_size=3",
                            vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, INT64_C(9) * 10, 8, 11), 60),
                     3);
    assert_int_equal(passes(state, "roi_bins", "torchvision.ps_roi_pool layout=nhwc output_size=3",
                            vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, INT64_C(9) * 21, 9, 11), 60),
                     3);
}

static void a_maximum_of_samples_skips_nan(void **state) {
    const char *kernels[] = {"roi_samples", "generic"};
    for (int i = 0; i < COUNT(kernels); i++) {
        vkp_trial trial = vkp_trial_on("onnx.roi_align mode=max output_height=1 output_width=1 sampling_ratio=2",
                                       vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 1, 4), 1);
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        vkp_block_set_all(&trial.blocks[VKP_INPUT], (const double[]){NAN, NAN, 8, 8}, 4);
        vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 4, 1}, 4);
        vkp_block_set(&trial.blocks[VKP_BATCH_INDICES], 0, 0);
        vkp_plan *plan = vkp_rig_plan(*state, &trial, kernels[i]);
        assert_non_null(plan);
        vkp_rig_run(*state, plan, &trial);
        assert_true(vkp_block_get(&trial.blocks[VKP_OUTPUT], 0) == 4);
        vkp_plan_destroy(plan);
        vkp_trial_free(&trial);
    }
}

/* One bin covers the whole map. On lavapipe, these maps are about the largest that each kernel takes. */
static void the_longest_bins_keep_within_the_limit_on_loops(void **state) {
    static const struct {
        const char *problem, *kernel;
        int64_t rows, columns;
    } cases[] = {
        {"torchvision.roi_align output_size=2", "roi_bins", 290, 320},
        {"torchvision.roi_align output_size=2", "roi_strips", 900, 300},
        {"torchvision.roi_pool output_size=2", "roi_bins", 140, 150},
        {"detectron2.roi_align_rotated output_size=1 spatial_scale=1 sampling_ratio=0", "roi_samples", 60, 60},
        {"detectron2.roi_pooler output_size=1 scales=1,0.5,0.25 pooler_type=ROIPool canonical_box_size=100 "
         "canonical_level=1",
         "roi_bins", 200, 304},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const int64_t rows = cases[i].rows, columns = cases[i].columns;
        vkp_trial trial =
            vkp_trial_on(cases[i].problem, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, i == 3 ? 128 : 8, rows, columns), 1);
        vkp_trial_fill(&trial, FILL_VARIED, 1);
        const double upright[] = {0, -(double)columns, -(double)rows, (double)columns, (double)rows};
        const double turned[] = {0, 30, 30, 200, 200, 45};
        const vkp_block *box = &trial.blocks[VKP_BOXES];
        for (int j = 0; j < box->tensor.shape[1]; j++) {
            vkp_block_set(box, j, box->tensor.shape[1] == 6 ? turned[j] : upright[j]);
        }
        vkp_plan *plan = vkp_rig_plan(*state, &trial, cases[i].kernel);
        assert_non_null(plan);
        vkp_expectation expectation = vkp_expectation_make(&trial);
        assert_true(vkp_rig_check(*state, plan, &expectation));
        vkp_expectation_free(&expectation);
        vkp_plan_destroy(plan);
        vkp_trial_free(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_longest_bins_keep_within_the_limit_on_loops),
        RIG_TEST_ALL_CORES(groups_share_the_boxes_of_a_plane),
        RIG_TEST(maxima_come_from_prepared_windows),
        RIG_TEST(strips_of_wide_and_tall_boxes),
        RIG_TEST(long_bins_keep_their_accuracy),
        RIG_TEST(position_sensitive_planes_follow_each_other),
        RIG_TEST(boxes_are_cut_in_parts),
        RIG_TEST(an_item_gathers_several_planes),
        RIG_TEST(winners_pass_through_the_stage),
        RIG_TEST(a_first_nan_stays_in_prepared_windows),
        RIG_TEST(position_sensitive_maps_are_repacked),
        RIG_TEST(a_maximum_of_samples_skips_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
