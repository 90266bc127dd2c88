/* What changes from frame to frame without a new plan: sizes, and counts on the device. */
#include <stdio.h>
#include <string.h>

#include "support/rig.h"

/* Frees the trial. */
static void assert_met(const vkp_rig *rig, const vkp_plan *plan, vkp_trial *trial) {
    vkp_expectation expectation = vkp_expectation_make(trial);
    assert_true(vkp_rig_check(rig, plan, &expectation));
    vkp_expectation_free(&expectation);
    vkp_trial_free(trial);
}

static void assert_right(const vkp_rig *rig, const vkp_plan *plan, vkp_trial trial, int64_t count) {
    vkp_trial_fill(&trial, FILL_VARIED, (uint64_t)count + 1);
    if (trial.blocks[VKP_BOX_COUNT].bytes != NULL) {
        vkp_block_set(&trial.blocks[VKP_BOX_COUNT], 0, (double)count);
    }
    assert_met(rig, plan, &trial);
}

/* The widths give rows of 16 bytes, of 8, and odd ones. The last output is of fewer, and so longer, windows. */
static void one_plan_serves_every_smaller_input_and_output(void **state) {
    static const int64_t sizes[][2] = {{37, 48}, {36, 44}, {33, 37}, {20, 24}};
    static const struct {
        const char *kernel, *problem;
        int outputs[4];
        vkp_layout layout;
    } cases[] = {
        {"window_blocks", "torch.max_pool kernel_size=3 stride=2 padding=1"},
        {"window_blocks", "torch.adaptive_avg_pool output_size=", {20, 20, 17, 3}},
        {"window_planes", "torch.spp kernel_sizes=5,9"},
        {"window_bands", "torch.avg_pool kernel_size=11 stride=1 padding=5", {0}, VKP_NHWC},
        {"window_teams", "torch.adaptive_max_pool output_size=", {3, 3, 2, 1}},
        {"roi_planes", "torchvision.roi_pool output_size=", {4, 4, 4, 3}},
        {"roi_bin_planes", "torchvision.ps_roi_pool output_size=2"},
        {"roi_bins", "torchvision.roi_align sampling_ratio=2 output_size=", {4, 4, 3, 1}, VKP_NHWC},
        {"generic", "torch.interpolate mode=bilinear letterbox=60 size=", {60, 51, 33, 7}},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        vkp_plan *plan = NULL;
        vkp_op largest;
        for (int j = 0; j < COUNT(sizes); j++) {
            char problem[128];
            (void)snprintf(problem, sizeof problem, "%s%.0d", cases[i].problem, cases[i].outputs[j]);
            const vkp_layout layout = cases[i].layout == VKP_NHWC ? VKP_NHWC : VKP_NCHW;
            vkp_trial trial =
                vkp_trial_on(problem, vkp_tensor_2d(VKP_F16, layout, 1, 8, sizes[j][0], sizes[j][1]), 9 - j);
            if (j == 0) {
                largest = trial.op;
            }
            trial.largest = largest;
            trial.resizable = true;
            plan = plan != NULL ? plan : vkp_rig_plan(*state, &trial, cases[i].kernel);
            assert_non_null(plan);
            assert_right(*state, plan, trial, 0);
        }
        vkp_plan_destroy(plan);
    }
}

/* Equal terms round the same way each time, so a plain sum of them drifts. The bytes' sum passes 2^31. */
static void fewer_windows_keep_their_bounds(void **state) {
    const struct {
        const char *keys;
        int planned, outputs[2];
        vkp_tensor input;
        double value;
    } cases[] = {
        {"", 100, {1, 30}, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 540, 960), 0.1},
        {"", 200, {1, 25}, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 400, 400), 0.1},
        {"input_scale=1 input_zero_point=0", 1000, {1}, vkp_tensor_2d(VKP_U8, VKP_NCHW, 1, 1, 2910, 2910), 255},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char problem[128];
        const char *const keys = cases[i].keys;
        (void)snprintf(problem, sizeof problem, "torch.adaptive_avg_pool %s output_size=%d", keys, cases[i].planned);
        const vkp_trial largest = vkp_trial_on(problem, cases[i].input, 0);
        vkp_plan *plan = NULL;
        for (int j = 0; j < 2 && cases[i].outputs[j] > 0; j++) {
            (void)snprintf(problem, sizeof problem, "torch.adaptive_avg_pool %s output_size=%d", keys,
                           cases[i].outputs[j]);
            vkp_trial trial = vkp_trial_on(problem, cases[i].input, 0);
            trial.largest = largest.op;
            trial.resizable = true;
            plan = plan != NULL ? plan : vkp_rig_plan(*state, &trial, NULL);
            vkp_trial_allocate(&trial, &(vkp_rng){1});
            EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
                vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, cases[i].value);
            }
            assert_met(*state, plan, &trial);
        }
        vkp_plan_destroy(plan);
    }
}

/* More images than the grid has groups for, so that those go round. */
static void a_count_is_the_live_batch_of_every_window_kernel(void **state) {
    static const char *const cases[][2] = {
        {"window_blocks", "torch.max_pool kernel_size=3 stride=2 ceil_mode=1"},
        {"window_planes", "torch.spp kernel_sizes=3,5"},
        {"window_bands", "torch.avg_pool kernel_size=7 stride=1 padding=3"},
        {"window_teams", "torch.adaptive_max_pool output_size=2 return_indices=1"},
        {"generic", "torch.interpolate mode=bilinear size=9 letterbox=12 letterbox_value=5"},
    };
    static const int64_t counts[] = {0, 1, 23, 40, 41};
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        vkp_trial trial = vkp_trial_on(cases[i / 2][1], vkp_tensor_2d(VKP_F32, VKP_NCHW, 40, 6, 22, 22), 0);
        EXPECT_OK(vkp_op_count_boxes(&trial.op, i % 2 == 0 ? VKP_UNUSED_ROWS_KEEP : VKP_UNUSED_ROWS_ZERO, &error));
        vkp_plan *plan = vkp_rig_plan(*state, &trial, cases[i / 2][0]);
        assert_non_null(plan);
        for (int j = 0; j < COUNT(counts); j++) {
            assert_right(*state, plan, trial, counts[j]);
        }
        vkp_plan_destroy(plan);
    }
}

/* Many boxes pay for preparing the map, and a few do not. The plan has a route for each, and the count picks one. */
static void every_count_is_served_by_one_route(void **state) {
    const int64_t capacity = 48;
    for (int i = 0; i < 2; i++) {
        const vkp_tensor map = vkp_tensor_2d(VKP_F16, i == 0 ? VKP_NCHW : VKP_NHWC, 1, 32, 20, 22);
        vkp_trial trial = vkp_trial_on("torchvision.roi_pool output_size=7", map, capacity);
        EXPECT_OK(vkp_op_count_boxes(&trial.op, VKP_UNUSED_ROWS_KEEP, &error));
        vkp_plan *plan = vkp_rig_plan(*state, &trial, NULL);
        assert_int_equal(vkp_plan_get_info(plan)->stage_count, 2);
        for (int64_t count = 0; count <= capacity + 1; count++) {
            assert_right(*state, plan, trial, count);
        }
        vkp_plan_destroy(plan);
    }
}

/* The fast kernels have no pass for it, and the generic one, which serves fewer bins, has its box pass. */
static void a_resizable_plan_may_have_no_boxes(void **state) {
    const char *const problems[] = {"torchvision.roi_align output_size=2", "torchvision.roi_align output_size=1"};
    const vkp_tensor map = vkp_tensor_2d(VKP_F32, VKP_NHWC, 2, 5, 7, 12);
    for (int i = 0; i < COUNT(problems); i++) {
        vkp_trial trial = vkp_trial_on(problems[i], map, 0);
        trial.largest = vkp_trial_on(problems[0], map, 0).op;
        trial.resizable = true;
        vkp_plan *plan = vkp_rig_plan(*state, &trial, NULL);
        assert_int_equal(vkp_plan_get_info(plan)->pass_count, 0);
        assert_right(*state, plan, trial, 0);
        vkp_plan_destroy(plan);
    }
}

/* Every box is then bad, and its row is still written, though this kernel has its groups for each image. */
static void a_batch_may_shrink_to_no_image(void **state) {
    const char *problem = "torchvision.roi_pool output_size=2";
    vkp_trial trial = vkp_trial_on(problem, vkp_tensor_2d(VKP_F32, VKP_NCHW, 0, 4, 8, 8), 3);
    trial.largest = vkp_trial_on(problem, vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 4, 8, 8), 3).op;
    trial.resizable = true;
    vkp_plan *plan = vkp_rig_plan(*state, &trial, "roi_planes");
    assert_non_null(plan);
    assert_right(*state, plan, trial, 0);
    vkp_plan_destroy(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(one_plan_serves_every_smaller_input_and_output),
        RIG_TEST_ALL_CORES(fewer_windows_keep_their_bounds),
        RIG_TEST(a_count_is_the_live_batch_of_every_window_kernel),
        RIG_TEST(every_count_is_served_by_one_route),
        RIG_TEST(a_resizable_plan_may_have_no_boxes),
        RIG_TEST(a_batch_may_shrink_to_no_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
