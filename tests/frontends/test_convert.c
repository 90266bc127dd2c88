/* Conversions, resizing and downsampling through their descs. test_refusals.c has what keys can state. */
#include <string.h>

#include "core/fixture.h"

#define POOL "torch.max_pool kernel_size=2"
#define MAP "1x3x4x6"

static void refuse(vkp_op op, const vkp_convert_desc *desc, vkp_error_id id) {
    const vkp_op before = op;
    assert_refused(vkp_op_convert(&op, desc, &error), id);
    assert_memory_equal(&op, &before, sizeof op);
}

static vkp_op converted(vkp_op op, vkp_convert_desc desc) {
    assert_int_equal(vkp_op_convert(&op, &desc, NULL), VKP_OK);
    return op;
}

static void only_a_forward_operator_is_converted_and_only_once(void **state) {
    (void)state;
    const vkp_convert_desc halves = {.output_type = VKP_F16};
    const vkp_op pool = must_build(POOL, MAP);
    vkp_op backward, once = converted(pool, halves);
    assert_int_equal(vkp_op_backward(&pool, NULL, &backward, NULL), VKP_OK);
    refuse(backward, &halves, VKP_ERROR_PARAMETER);
    refuse(once, &halves, VKP_ERROR_PARAMETER);
    refuse(must_build("torch.max_unpool kernel_size=2", MAP " indices=i64:" MAP), &halves, VKP_ERROR_PARAMETER);
    refuse((vkp_op){0}, &halves, VKP_ERROR_NOT_AN_OPERATOR);
    refuse(pool, NULL, VKP_ERROR_NULL_ARGUMENT);
    assert_refused(vkp_op_convert(NULL, &halves, &error), VKP_ERROR_NULL_ARGUMENT);
    assert_refused(vkp_op_backward(&once, NULL, &backward, &error), VKP_ERROR_NO_BACKWARD);
    assert_refused(vkp_op_save_winners(&once, &error), VKP_ERROR_NO_BACKWARD);
}

static void a_bad_desc_leaves_the_operator_as_it_was(void **state) {
    (void)state;
    const vkp_op pool = must_build(POOL, MAP);
    const vkp_tensor result = vkp_op_tensor(&pool, VKP_OUTPUT);
    vkp_tensor overlapping = result;
    overlapping.strides[1] = 1;
    refuse(pool, &(vkp_convert_desc){.reserved[7] = 1}, VKP_ERROR_RESERVED_NOT_ZERO);
    refuse(pool, &(vkp_convert_desc){.output_type = VKP_I32}, VKP_ERROR_UNKNOWN_ENUM);
    refuse(pool, &(vkp_convert_desc){.channel_scale.count = -1}, VKP_ERROR_PARAMETER);
    refuse(pool, &(vkp_convert_desc){.letterbox.count = VKP_MAX_LIST + 1}, VKP_ERROR_PARAMETER);
    refuse(pool, &(vkp_convert_desc){.output_type = VKP_F16, .output = result}, VKP_ERROR_TENSOR_MISMATCH);
    refuse(pool, &(vkp_convert_desc){.letterbox = VKP_LIST(8), .output = result}, VKP_ERROR_TENSOR_MISMATCH);
    refuse(pool, &(vkp_convert_desc){.output = overlapping}, VKP_ERROR_TENSOR_STRIDES);
}

static void a_letterbox_has_no_regions(void **state) {
    (void)state;
    const vkp_op op = must_build(POOL " letterbox=4", MAP);
    vkp_region input;
    assert_refused(vkp_op_input_region(&op, &(vkp_region){.end = {1, 1, 1, 1}}, &input, &error), VKP_ERROR_REGION);
}

static void assert_output(vkp_op op, vkp_type type, const int64_t strides[4]) {
    const vkp_tensor output = vkp_op_tensor(&op, VKP_OUTPUT);
    assert_int_equal(output.type, type);
    assert_memory_equal(output.strides, strides, 4 * sizeof *strides);
}

static void the_output_keeps_its_strides_unless_it_grows_or_is_stated(void **state) {
    (void)state;
    const vkp_tensors tensors = {
        .input = vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 3, 4, 6),
        .output = {VKP_F32, VKP_NHWC, .rank = 4, .shape = {1, 3, 2, 3}, .strides = {24, 1, 12, 4}}};
    vkp_op op;
    assert_int_equal(vkp_image_downsample(&(vkp_image_downsample_desc){VKP_LIST(2, 3)}, &tensors, &op, NULL), VKP_OK);
    assert_output(converted(op, (vkp_convert_desc){VKP_U8}), VKP_U8, (int64_t[]){24, 1, 12, 4});
    assert_output(converted(op, (vkp_convert_desc){.letterbox = VKP_LIST(5)}), VKP_F32, (int64_t[]){75, 1, 15, 3});
    const vkp_convert_desc planes = {.output = vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 3, 2, 3)};
    assert_output(converted(op, planes), VKP_F16, (int64_t[]){18, 6, 3, 1});
}

static void boxes_keep_their_type_and_bytes_their_scale_until_they_change(void **state) {
    (void)state;
    const vkp_op crops = must_build("torchvision.roi_align output_size=2 output_type=f16", MAP " boxes=2x5");
    assert_int_equal(vkp_op_tensor(&crops, VKP_BOXES).type, VKP_F32);
    const vkp_op bytes = must_build("acl.pooling global=1 input_scale=0.5 input_zero_point=3", "u8:" MAP);
    const vkp_op framed = converted(bytes, (vkp_convert_desc){.letterbox = VKP_LIST(2)});
    const vkp_op scaled = converted(bytes, (vkp_convert_desc){.channel_scale = {1, {2}}});
    assert_true(vkp_op_tensor(&framed, VKP_OUTPUT).scale == 0.5F && vkp_op_tensor(&framed, VKP_OUTPUT).zero_point == 3);
    assert_true(vkp_op_tensor(&scaled, VKP_OUTPUT).scale == 0 && vkp_op_tensor(&scaled, VKP_OUTPUT).zero_point == 0);
}

static void the_label_makes_the_operator_again(void **state) {
    (void)state;
    const vkp_convert_desc desc = {VKP_F16, {3, {1, 2, 0.1F}}, {1, {-1}}, VKP_LIST(5, 7), VKP_LIST(0), {1, {114}}};
    const vkp_op op = converted(must_build("torch.interpolate size=3 mode=bilinear align_corners=1", MAP), desc);
    char problem[VKP_PROBLEM_TEXT_SIZE] = "";
    const char *label = vkp_op_label(&op);
    memcpy(problem, label, strcspn(label, "|"));
    assert_non_null(strstr(label, "channel_scale=1,2,0.1 channel_bias=-1 letterbox=5,7 letterbox_corner=0 "));
    const vkp_op again = must_build(problem, MAP);
    assert_string_equal(vkp_op_label(&again), label);
}

static void resizing_checks_its_desc_and_has_no_backward_pass(void **state) {
    (void)state;
    const vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 3, 4, 6)};
    const vkp_torch_interpolate_desc no_mode = {VKP_LIST(2), VKP_TORCH_INTERPOLATE_MODE_MAX_ENUM};
    const vkp_image_downsample_desc no_reduction = {VKP_LIST(2), VKP_IMAGE_REDUCTION_MAX_ENUM};
    vkp_op op;
    assert_refused(vkp_torch_interpolate(&no_mode, &tensors, &op, &error), VKP_ERROR_UNKNOWN_ENUM);
    assert_refused(vkp_image_downsample(&no_reduction, &tensors, &op, &error), VKP_ERROR_UNKNOWN_ENUM);
    assert_refused(vkp_torch_interpolate(&(vkp_torch_interpolate_desc){0}, &tensors, &op, &error), VKP_ERROR_PARAMETER);
    assert_refused(vkp_image_downsample(&(vkp_image_downsample_desc){0}, &tensors, &op, &error), VKP_ERROR_PARAMETER);
    const vkp_op forward[] = {must_build("torch.interpolate size=2 mode=area", MAP),
                              must_build("image.downsample output_size=2 reduction=max", MAP)};
    for (size_t i = 0; i < VKP_COUNT(forward); ++i) {
        assert_refused(vkp_op_backward(&forward[i], NULL, &op, &error), VKP_ERROR_NO_BACKWARD);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_forward_operator_is_converted_and_only_once),
        cmocka_unit_test(a_bad_desc_leaves_the_operator_as_it_was),
        cmocka_unit_test(a_letterbox_has_no_regions),
        cmocka_unit_test(the_output_keeps_its_strides_unless_it_grows_or_is_stated),
        cmocka_unit_test(boxes_keep_their_type_and_bytes_their_scale_until_they_change),
        cmocka_unit_test(the_label_makes_the_operator_again),
        cmocka_unit_test(resizing_checks_its_desc_and_has_no_backward_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
