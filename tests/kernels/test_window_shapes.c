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

static void a_large_volume_takes_a_pass_for_each_axis(void **state) {
    const vkp_tensor volume = {.type = VKP_F16, .rank = 5, .shape = {1, 1, 13, 14, 5}};
    const vkp_trial trial =
        vkp_trial_on("torch.avg_pool kernel_size=13,13,3 stride=1 padding=6,6,1 count_include_pad=0", volume, 0);
    assert_int_equal(vkp_rig_assert_fills(*state, trial, "generic", FILL_VARIED, SEEDS), 3);
}

static void large_norms_are_raised_once_and_rooted_once(void **state) {
    const vkp_tensor volume = {.type = VKP_F16, .rank = 5, .shape = {1, 1, 16, 17, 5}};
    const vkp_trial trial = vkp_trial_on("torch.lp_pool norm_type=3 kernel_size=13,13,3 stride=1", volume, 0);
    assert_int_equal(vkp_rig_assert_fills(*state, trial, "generic", FILL_VARIED, SEEDS), 3);
    check_forward(
        state, "window_bands",
        "acl.pooling layout=nhwc pool_type=l2 pool_size_x=9 pool_size_y=9 pad_left=4 pad_top=3 exclude_padding=1",
        vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 17, 18));
}

/* They are restated as whole rows with channels last. */
static void columns_are_pooled_as_rows(void **state) {
    check_forward(state, "window_teams", "torch.adaptive_max_pool output_size=1,12",
                  vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 40, 12));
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

/* Row `line` and column `line` hold `small_term`, and 1 where they cross. All else is 0. */
static void check_cross(void **state, vkp_trial trial, vkp_role role, int64_t line, double small_term) {
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    EACH_ELEMENT(walk, &trial.blocks[role]) {
        const int crossings = (walk.at[2] == line) + (walk.at[3] == line);
        vkp_block_set(&trial.blocks[role], walk.offset, crossings == 2 ? 1 : crossings * small_term);
    }
    assert_true(vkp_rig_check_kernels(*state, &trial));
    vkp_trial_free(&trial);
}

/* A plain f32 sum that starts from the 1 loses every other term, along its row and again down its column. */
static void long_sums_keep_their_small_terms(void **state) {
    const vkp_trial trial = vkp_trial_on("torch.avg_pool kernel_size=101 stride=1 divisor_override=1",
                                         vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 104, 104), 0);
    check_cross(state, trial, VKP_INPUT, 100, 0x1.fp-25);
}

/* Only a job that leaves the device idle gives each slice groups of its own. */
static void a_small_spp_pools_its_slices_apart(void **state) {
    check_forward(state, NULL, "torch.spp kernel_sizes=5,9,13 include_input=1",
                  vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 14, 10));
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
    check(state, "window_backward_tiles", backward_of("darknet.maxpool size=6 stride=1 train=1", input), FILL_VARIED);
}

static void an_spp_sums_its_gradients_in_one_tile(void **state) {
    check(state, "window_backward_tiles",
          backward_of("torch.spp kernel_sizes=5,9,13", vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 12, 19, 20)), FILL_VARIED);
}

static void a_run_of_whole_planes_may_end_within_a_vector(void **state) {
    const vkp_tensor input = vkp_tensor_2d(VKP_F16, VKP_NCHW, 3, 3, 5, 13);
    check(state, "window_backward_spread", backward_of("torch.adaptive_max_pool output_size=1", input), FILL_VARIED);
    check(state, "window_backward_spread", backward_of("torch.adaptive_avg_pool output_size=5,1", input), FILL_VARIED);
}

static void gradients_take_indices_that_no_forward_pass_wrote(void **state) {
    const vkp_trial trial = backward_of("torch.max_pool kernel_size=7 stride=1 padding=3 return_indices=1",
                                        vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 3, 9, 10));
    check(state, "window_backward_tiles", trial, FILL_BAD);
}

/* As in long_sums_keep_their_small_terms, from the first output. A stride of 1 would be pooled forward. */
static void long_gradients_keep_their_small_terms(void **state) {
    const vkp_trial trial = backward_of("torch.avg_pool kernel_size=202 stride=2 padding=101 divisor_override=1",
                                        vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 202, 202));
    check_cross(state, trial, VKP_GRAD_OUTPUT, 0, 0x1.fp-25);
}

/* The small terms of a whole chain come to less than half an ulp of the 1, so only a compensated total keeps them. */
static void gradients_of_many_chains_keep_their_small_totals(void **state) {
    const vkp_trial trial =
        backward_of("torch.avg_pool kernel_size=10000,1 stride=2,1 padding=5000,0 divisor_override=1",
                    vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 10000, 1));
    check_cross(state, trial, VKP_GRAD_OUTPUT, 0, 0x1.3p-29);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(tiles_meet_without_a_seam),
        RIG_TEST(a_large_volume_takes_a_pass_for_each_axis),
        RIG_TEST(large_norms_are_raised_once_and_rooted_once),
        RIG_TEST(columns_are_pooled_as_rows),
        RIG_TEST_ALL_CORES(the_first_zero_wins_among_members_and_groups),
        RIG_TEST(long_sums_keep_their_small_terms),
        RIG_TEST_ALL_CORES(a_small_spp_pools_its_slices_apart),
        RIG_TEST_ALL_CORES(large_groups_take_a_slice_of_the_channels_each),
        RIG_TEST(gradients_cross_the_seams_of_tiles),
        RIG_TEST(an_spp_sums_its_gradients_in_one_tile),
        RIG_TEST(a_run_of_whole_planes_may_end_within_a_vector),
        RIG_TEST(gradients_take_indices_that_no_forward_pass_wrote),
        RIG_TEST(long_gradients_keep_their_small_terms),
        RIG_TEST(gradients_of_many_chains_keep_their_small_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
