/* Windows on maps that random trials seldom draw: large enough to be cut in tiles, or shared between groups. */
#include "support/fill.h"
#include "support/rig.h"

/* Enough to meet ties, signed zeros and NaN. */
#define SEEDS 6

static void check(void **state, const char *kernel, vkp_trial trial, vkp_fill fill) {
    vkp_rig_assert_fills(*state, trial, kernel, fill, SEEDS);
}

static void check_forward(void **state, const char *kernel, const char *problem, vkp_tensor input) {
    check(state, kernel, vkp_trial_on(problem, input, 0), FILL_VARIED);
}

static void tiles_meet_without_a_seam(void **state) {
    check_forward(state, "window_planes", "torch.spp kernel_sizes=3,7 include_input=1",
                  vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 16, 37, 70));
    check_forward(state, "window_planes", "onnx.max_pool kernel_shape=6,7 pads=1,5,2,1",
                  vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 67, 136));
    check_forward(state, "window_planes", "torch.max_pool kernel_size=7 stride=1 padding=3 return_indices=1",
                  vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 45, 72));
    check_forward(state, "window_planes", "torch.avg_pool kernel_size=7 stride=1 padding=2 count_include_pad=0",
                  vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 1, 125, 67));
}

/* Every zero but one has the other sign, and only the first cell's decides. */
static void check_first_zero(void **state, vkp_tensor input) {
    vkp_trial trial = vkp_trial_on("onnx.global_max_pool", input, 0);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
        const int64_t channel = walk.at[1], position = walk.at[2] * input.shape[3] + walk.at[3];
        const int64_t first = (channel + 1) * 997 % (input.shape[2] * input.shape[3]);
        const double zero = (position == first) == (channel % 2 == 0) ? -0.0 : 0.0;
        const bool is_greater = channel % 5 == 4 && position == first / 2;
        vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, is_greater ? 1 : position < first ? -1 : zero);
    }
    assert_true(vkp_rig_check_chosen(*state, &trial));
    vkp_trial_free(&trial);
}

static void the_first_zero_wins_among_members_and_groups(void **state) {
    check_first_zero(state, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 16, 70, 71));
    check_first_zero(state, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 5, 201, 199));
}

/* Only a plan that names no kernel gives each slice groups of its own. */
static void a_small_pyramid_pools_its_slices_apart(void **state) {
    check_forward(state, NULL, "torch.spp kernel_sizes=5,9,13 include_input=1",
                  vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 14, 10));
}

static void columns_pass_through_shared_memory_in_bands(void **state) {
    check_forward(state, "window_columns", "torch.spp kernel_sizes=5,9,13 include_input=1",
                  vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 128, 9, 15));
}

static void large_groups_take_a_slice_of_the_channels_each(void **state) {
    vkp_trial trial = vkp_trial_on("onnx.global_average_pool", vkp_tensor_2d(VKP_F16, VKP_NHWC, 8, 264, 17, 17), 0);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    assert_true(vkp_rig_check_chosen(*state, &trial));
    vkp_trial_free(&trial);
}

static vkp_trial backward_of(const char *problem, vkp_tensor input) {
    vkp_trial trial = vkp_trial_on(problem, input, 0);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    return trial;
}

static void gradients_cross_the_seams_of_tiles(void **state) {
    const vkp_tensor input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 2, 70, 72);
    check(state, "window_planes", backward_of("darknet.local_avgpool size=6 stride=1", input), FILL_VARIED);
    check(state, "window_backward_planes", backward_of("darknet.maxpool size=6 stride=1 train=1", input), FILL_VARIED);
}

static void gradients_take_indices_that_no_forward_pass_wrote(void **state) {
    const vkp_trial trial = backward_of("torch.max_pool kernel_size=7 stride=1 padding=3 return_indices=1",
                                        vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 3, 9, 10));
    check(state, "window_backward_planes", trial, FILL_BAD);
    check(state, "window_backward_strips", trial, FILL_BAD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(tiles_meet_without_a_seam),
        RIG_TEST(the_first_zero_wins_among_members_and_groups),
        RIG_TEST(a_small_pyramid_pools_its_slices_apart),
        RIG_TEST(columns_pass_through_shared_memory_in_bands),
        RIG_TEST(large_groups_take_a_slice_of_the_channels_each),
        RIG_TEST(gradients_cross_the_seams_of_tiles),
        RIG_TEST(gradients_take_indices_that_no_forward_pass_wrote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
