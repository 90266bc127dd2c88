/* Each way in which the block kernels load, reduce and store, on shapes that the random trials seldom draw. One plan
 * meets several fills, so that ties, zeros of both signs, infinities and NaN all come by. */
#include <string.h>

#include "support/fill.h"
#include "support/rig.h"

#define FILLS 12

static void forward(void **state, const char *problem, vkp_tensor input) {
    vkp_rig_assert_fills(*state, vkp_trial_on(problem, input, 0), "window_blocks", FILL_VARIED, FILLS);
}

static void backward(void **state, const char *problem, vkp_tensor input, vkp_gradient_mode mode) {
    vkp_trial trial = vkp_trial_on(problem, input, 0);
    vkp_trial_reverse(&trial, mode);
    vkp_rig_assert_fills(*state, trial, "window_backward_blocks", FILL_VARIED, FILLS);
}

static void rows_that_start_anywhere_in_a_word(void **state) {
    const char *stem = "torch.max_pool kernel_size=3 stride=2 padding=1";
    forward(state, stem, vkp_tensor_2d(VKP_F16, VKP_NCHW, 3, 5, 29, 37));
    forward(state, stem, vkp_tensor_2d(VKP_U8, VKP_NCHW, 3, 5, 29, 37));
    forward(state, "onnx.max_pool kernel_shape=2,2 pads=0,0,1,1", vkp_tensor_2d(VKP_BF16, VKP_NCHW, 1, 1, 1, 1));
    forward(state, "torch.avg_pool kernel_size=3 stride=1 padding=1", vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 3, 35, 35));
}

static void rows_too_long_for_a_tile_are_stored_directly(void **state) {
    forward(state, "torch.max_pool kernel_size=3 stride=1 padding=1", vkp_tensor_2d(VKP_U8, VKP_NCHW, 2, 1, 7, 1301));
    backward(state, "torch.avg_pool kernel_size=3 stride=2 padding=1", vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 9, 601),
             VKP_GRADIENT_ACCUMULATE);
}

static void a_single_row_may_have_any_stride(void **state) {
    const int64_t channels[] = {1, 8}, row_strides[] = {640, 2408};
    for (int i = 0; i < COUNT(channels); i++) {
        vkp_tensor row = vkp_tensor_2d(VKP_U8, VKP_NCHW, 1, channels[i], 1, 301);
        memcpy(row.strides, (int64_t[]){channels[i] * 301, 301, row_strides[i], 1}, 4 * sizeof *row.strides);
        forward(state, "torch.max_pool kernel_size=5 stride=1 padding=2", row);
    }
}

/* The most taps that blocks take. Lane 2 shares its word with lane 0, and would show a carry. */
static void paired_sums_hold_the_greatest_bytes(void **state) {
    const vkp_type types[] = {VKP_U8, VKP_I8};
    for (int i = 0; i < COUNT(types); i++) {
        vkp_trial trial = vkp_trial_on("nnapi.average_pool_2d filter_width=16 filter_height=8 stride_width=2 "
                                       "stride_height=2 padding=same input_scale=1 input_zero_point=0",
                                       vkp_tensor_2d(types[i], VKP_NHWC, 1, 4, 18, 18), 0);
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
            const double least = types[i] == VKP_U8 ? 0 : -128;
            vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, least + (walk.at[1] == 2 ? 0 : 255));
        }
        assert_true(vkp_rig_check_kernels(*state, &trial));
        vkp_trial_free(&trial);
    }
}

static void sixteen_bit_floats_with_indices(void **state) {
    forward(state, "torch.max_pool layout=nhwc kernel_size=3 stride=2 padding=1 return_indices=1",
            vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 8, 11, 12));
    /* The last tap of a window is the first whose place does not fit 16 bits. */
    forward(state, "onnx.max_pool kernel_shape=2,2 strides=2,16 return_indices=1",
            vkp_tensor_2d(VKP_BF16, VKP_NCHW, 1, 1, 2, 65535));
}

static void columns_shared_across_channels(void **state) {
    const char *sliding = "torch.max_pool layout=nhwc kernel_size=2,5 stride=1 padding=1,2";
    forward(state, sliding, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 8, 6, 7));
    forward(state, sliding, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 9, 6, 7));
}

static void large_windows_share_their_parts(void **state) {
    forward(state, "torch.max_pool kernel_size=7 stride=1 padding=3", vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 14, 16));
    forward(state, "torch.avg_pool layout=nhwc kernel_size=5 stride=2 padding=2 count_include_pad=0",
            vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 8, 13, 15));
}

static void dilated_windows_share_a_patch(void **state) {
    const char *dilated = "torch.max_pool kernel_size=3 stride=2 padding=1 dilation=2,3 return_indices=1";
    forward(state, dilated, vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 19, 24));
    backward(state, dilated, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 2, 19, 23), VKP_GRADIENT_OVERWRITE);
}

static void adaptive_windows_of_two_lengths(void **state) {
    forward(state, "torch.adaptive_avg_pool output_size=7,5", vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 19, 17));
    forward(state, "torch.adaptive_max_pool layout=nhwc output_size=7,11 return_indices=1",
            vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 8, 19, 7));
}

/* The edges give divisors from 4 to 121, and many means that end in a half. */
static void means_of_bytes_round_exactly(void **state) {
    forward(state,
            "nnapi.average_pool_2d filter_width=11 filter_height=11 stride_width=1 stride_height=1 padding_left=9 "
            "padding_right=9 padding_top=9 padding_bottom=9 input_scale=1 input_zero_point=0",
            vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 5, 14, 14));
    forward(state,
            "nnapi.average_pool_2d filter_width=4 filter_height=3 stride_width=1 stride_height=1 padding=same "
            "input_scale=1 input_zero_point=0",
            vkp_tensor_2d(VKP_I8, VKP_NHWC, 1, 16, 9, 9));
}

static void unpooling_takes_indices_outside_their_windows(void **state) {
    const vkp_trial trial =
        vkp_trial_on("torch.max_unpool kernel_size=2", vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 6, 8), 0);
    vkp_rig_assert_fills(*state, trial, "unpool_blocks", FILL_VARIED, FILLS);
    vkp_rig_assert_fills(*state, trial, "unpool_blocks", FILL_BAD, FILLS);
}

static void gradients_of_odd_rows(void **state) {
    backward(state, "torch.max_pool kernel_size=3 stride=2 padding=1 return_indices=1",
             vkp_tensor_2d(VKP_F16, VKP_NCHW, 3, 5, 29, 37), VKP_GRADIENT_ACCUMULATE);
    backward(state, "torch.avg_pool kernel_size=4,3 stride=1 padding=1,0 count_include_pad=0",
             vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 3, 9, 11), VKP_GRADIENT_OVERWRITE);
}

static void blurs_and_their_gradients(void **state) {
    const char *blurred = "darknet.maxpool size=2 stride=2 antialiasing=1 train=1";
    forward(state, blurred, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 2, 9, 12));
    backward(state, blurred, vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 2, 9, 12), VKP_GRADIENT_OVERWRITE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(rows_that_start_anywhere_in_a_word),
        RIG_TEST(rows_too_long_for_a_tile_are_stored_directly),
        RIG_TEST(a_single_row_may_have_any_stride),
        RIG_TEST(paired_sums_hold_the_greatest_bytes),
        RIG_TEST(sixteen_bit_floats_with_indices),
        RIG_TEST(columns_shared_across_channels),
        RIG_TEST(large_windows_share_their_parts),
        RIG_TEST(dilated_windows_share_a_patch),
        RIG_TEST(adaptive_windows_of_two_lengths),
        RIG_TEST(means_of_bytes_round_exactly),
        RIG_TEST(unpooling_takes_indices_outside_their_windows),
        RIG_TEST(gradients_of_odd_rows),
        RIG_TEST(blurs_and_their_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
