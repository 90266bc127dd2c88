/* Each way in which window_bands loads, sums and stores, on shapes that the random trials seldom draw. */
#include <stdio.h>

#include "support/fill.h"
#include "support/rig.h"

#define FILLS 8

static void forward(void **state, const char *problem, vkp_tensor input) {
    vkp_rig_assert_fills(*state, vkp_trial_on(problem, input, 0), "window_bands", FILL_VARIED, FILLS);
}

static vkp_trial byte_means(int width, int height, vkp_tensor input) {
    char problem[200];
    (void)snprintf(problem, sizeof problem,
                   "nnapi.average_pool_2d filter_width=%d filter_height=%d stride_width=1 stride_height=1 padding=same "
                   "input_scale=1 input_zero_point=0",
                   width, height);
    return vkp_trial_on(problem, input, 0);
}

static void bands_meet_without_a_seam(void **state) {
    forward(state, "torch.max_pool kernel_size=9 stride=2 padding=4", vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 13, 1013));
    forward(state, "torch.max_pool kernel_size=5 stride=1 padding=2", vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 9, 21));
    forward(state, "torch.avg_pool layout=nhwc kernel_size=9 stride=1 padding=4",
            vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 20, 10, 131));
}

/* The last band of a cell holds part of a word, and the shortest runs hold no whole one. */
static void runs_start_anywhere_in_a_word(void **state) {
    const char *cells = "torch.max_pool layout=nhwc kernel_size=3 stride=1 padding=1";
    forward(state, cells, vkp_tensor_2d(VKP_U8, VKP_NHWC, 2, 67, 5, 7));
    forward(state, cells, vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 2, 5, 7));
    forward(state, cells, vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, 33, 5, 7));
    forward(state, cells, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 19, 5, 7));
    forward(state, "torch.max_pool kernel_size=3 stride=1 padding=1", vkp_tensor_2d(VKP_U8, VKP_NCHW, 2, 3, 9, 21));
}

/* Each slice's runs lie between the others'. */
static void slices_keep_their_neighbours(void **state) {
    forward(state, "torch.spp kernel_sizes=3,5", vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 13, 5, 6));
}

static double extreme_byte(vkp_type type, int64_t channel) {
    const bool is_greatest[] = {true, true, false, true, false, false, true, false};
    return (type == VKP_U8 ? 0 : -128) + (is_greatest[channel] ? 255 : 0);
}

/* The most taps that it takes. */
static void sums_hold_the_greatest_bytes(void **state) {
    for (int i = 0; i < 2; i++) {
        const vkp_type type = i % 2 == 0 ? VKP_U8 : VKP_I8;
        vkp_trial trial = byte_means(32, 32, vkp_tensor_2d(type, VKP_NHWC, 1, 8, 33, 34));
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
            vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, extreme_byte(type, walk.at[1]));
        }
        vkp_plan *plan = vkp_rig_plan(*state, &trial, "window_bands");
        assert_non_null(plan);
        vkp_rig_run(*state, plan, &trial);
        EACH_ELEMENT(walk, &trial.blocks[VKP_OUTPUT]) {
            assert_true(vkp_block_get(&trial.blocks[VKP_OUTPUT], walk.offset) == extreme_byte(type, walk.at[1]));
        }
        vkp_plan_destroy(plan);
        vkp_trial_free(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(bands_meet_without_a_seam),
        RIG_TEST(runs_start_anywhere_in_a_word),
        RIG_TEST(slices_keep_their_neighbours),
        RIG_TEST(sums_hold_the_greatest_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
