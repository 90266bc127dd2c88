/* Each way in which window_columns cuts a map, loads and stores, on shapes that the random trials seldom draw. */
#include "support/fill.h"
#include "support/rig.h"

#define FILLS 8

static void forward(void **state, const char *problem, vkp_tensor input) {
    vkp_rig_assert_fills(*state, vkp_trial_on(problem, input, 0), "window_columns", FILL_VARIED, FILLS);
}

static void rows_pass_through_shared_memory_in_turns(void **state) {
    forward(state, "torch.spp kernel_sizes=5,9,13 include_input=1", vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 128, 9, 15));
}

/* A cell takes several groups, of which the last has fewer words; or one, with fewer words than a turn has edges. */
static void bytes_are_stored_in_shifted_words(void **state) {
    forward(state, "onnx.max_pool layout=nhwc kernel_shape=3,3 pads=1,1,1,1",
            vkp_tensor_2d(VKP_U8, VKP_NHWC, 2, 259, 5, 6));
    forward(state, "torch.spp kernel_sizes=3,5 include_input=1", vkp_tensor_2d(VKP_U8, VKP_NHWC, 2, 131, 5, 6));
    forward(state, "onnx.max_pool layout=nhwc kernel_shape=3,3", vkp_tensor_2d(VKP_I8, VKP_NHWC, 2, 66, 7, 5));
}

static void other_odd_channels_take_a_word_each(void **state) {
    forward(state, "torch.spp kernel_sizes=3,5 include_input=1", vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, 77, 5, 3));
    forward(state, "torch.spp kernel_sizes=3", vkp_tensor_2d(VKP_U8, VKP_NHWC, 2, 21, 2, 3));
}

/* A first, a middle and a shorter last run, in whole words and in shifted ones. With three slices, cells start anywhere
 * in a word too. */
static void overlapping_runs_store_every_element(void **state) {
    const char *const problems[] = {"torch.spp kernel_sizes=3,5,7 include_input=1",
                                    "torch.spp kernel_sizes=3,5,7 include_input=0"};
    const vkp_tensor inputs[] = {vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 134, 3, 3),
                                 vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 267, 5, 3),
                                 vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 533, 5, 3)};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        forward(state, problems[0], inputs[i]);
        forward(state, problems[1], inputs[i]);
    }
}

static void outputs_whose_channels_lie_apart_are_all_stored(void **state) {
    vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 133, 3, 3),
                           .output = vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 266, 3, 3)};
    for (int axis = 0; axis < tensors.output.rank; axis++) {
        tensors.output.strides[axis] *= 3;
    }
    const vkp_trial trial = vkp_trial_make("torch.spp kernel_sizes=3 include_input=1", &tensors);
    vkp_rig_assert_fills(*state, trial, "window_columns", FILL_VARIED, FILLS);
}

/* A few of so many fills are mostly zeros of both signs. */
static void shifted_halves_keep_the_signs_of_zeros(void **state) {
    const vkp_tensor input = vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 267, 5, 3);
    vkp_rig_assert_fills(*state, vkp_trial_on("torch.spp kernel_sizes=3,5 include_input=1", input, 0), "window_columns",
                         FILL_VARIED, 8 * FILLS);
}

static void cells_fill_words_but_not_transactions(void **state) {
    forward(state, "torch.spp kernel_sizes=3,5", vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 134, 2, 5));
    forward(state, "torch.spp kernel_sizes=3", vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 5, 3, 4));
}

static void tiles_meet_without_a_seam(void **state) {
    forward(state, "torch.max_pool layout=nhwc kernel_size=5 stride=1 padding=2",
            vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 16, 51, 2));
    forward(state, "torch.max_pool layout=nhwc kernel_size=2,4 stride=1 padding=0,1",
            vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, 35, 3, 150));
}

static void a_large_window_grows_in_steps(void **state) {
    forward(state, "torch.max_pool layout=nhwc kernel_size=9,41 stride=1 padding=4,20",
            vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 32, 6, 45));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(rows_pass_through_shared_memory_in_turns),
        RIG_TEST(bytes_are_stored_in_shifted_words),
        RIG_TEST(other_odd_channels_take_a_word_each),
        RIG_TEST(overlapping_runs_store_every_element),
        RIG_TEST(outputs_whose_channels_lie_apart_are_all_stored),
        RIG_TEST(shifted_halves_keep_the_signs_of_zeros),
        RIG_TEST(cells_fill_words_but_not_transactions),
        RIG_TEST(tiles_meet_without_a_seam),
        RIG_TEST(a_large_window_grows_in_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
