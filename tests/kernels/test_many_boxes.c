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

static void groups_take_boxes_in_order(void **state) {
    assert_int_equal(passes(state, "roi_bins", "torchvision.roi_align layout=nhwc output_size=1,2 sampling_ratio=2",
                            vkp_tensor_2d(VKP_F32, VKP_NHWC, 3, 4, 12, 15), 8200),
                     3);
    assert_int_equal(passes(state, "roi_bins", "torchvision.roi_align output_size=3,1 sampling_ratio=1",
                            vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 4, 12, 15), 8203),
                     4);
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
static void check_one_long_bin(void **state, int64_t height, int64_t width) {
    vkp_trial trial =
        vkp_trial_on("torchvision.roi_align output_size=1", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 32, height, width), 1);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
        vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, 1 + (double)walk.at[1] / 67);
    }
    vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 0, (double)width, (double)height}, 5);
    vkp_plan *plan = vkp_rig_plan(*state, &trial, "roi_strips");
    assert_non_null(plan);
    vkp_rig_run(*state, plan, &trial);
    EACH_ELEMENT(walk, &trial.blocks[VKP_OUTPUT]) {
        const double value = 1 + (double)walk.at[1] / 67;
        assert_true(fabs(vkp_block_get(&trial.blocks[VKP_OUTPUT], walk.offset) - value) <= 0x1p-17 * value);
    }
    vkp_plan_destroy(plan);
    vkp_trial_free(&trial);
}

static void long_strips_keep_their_accuracy(void **state) {
    check_one_long_bin(state, 800, 2);
    check_one_long_bin(state, 2, 800);
}

static void position_sensitive_planes_follow_each_other(void **state) {
    assert_int_equal(passes(state, "roi_bin_planes", "torchvision.ps_roi_pool output_size=7",
                            vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, INT64_C(49) * 6, 9, 11), 600),
                     1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(groups_share_the_boxes_of_a_plane), RIG_TEST(maxima_come_from_prepared_windows),
        RIG_TEST(groups_take_boxes_in_order),        RIG_TEST(strips_of_wide_and_tall_boxes),
        RIG_TEST(long_strips_keep_their_accuracy),   RIG_TEST(position_sensitive_planes_follow_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
