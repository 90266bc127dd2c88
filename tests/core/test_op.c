#include "core/fixture.h"

static void what_is_no_operator_is_refused(void **state) {
    (void)state;
    vkp_op op = {0};
    vkp_region region = {0};
    assert_refused(vkp_op_save_winners(&op, &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_op_backward(&op, NULL, &op, &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_op_input_region(&op, &region, &region, &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_reference_run(&op, &(vkp_arrays){0}, &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_op_save_winners(NULL, &error), VKP_ERROR_NULL_ARGUMENT);
    assert_string_equal(vkp_op_label(&op), "");
    assert_int_equal(vkp_op_access(NULL, VKP_INPUT), VKP_ACCESS_NONE);
    assert_int_equal(vkp_op_tensor(&op, VKP_OUTPUT).rank, 0);
}

static void names_are_stable(void **state) {
    (void)state;
    assert_string_equal(vkp_status_name(VKP_OUT_OF_MEMORY), "out_of_memory");
    assert_string_equal(vkp_status_name((vkp_status)7), "unknown");
    assert_string_equal(vkp_error_id_name(VKP_ERROR_TENSOR_RANK), "tensor_rank");
    assert_string_equal(vkp_error_id_name((vkp_error_id)99), "unknown");
    assert_string_equal(vkp_role_name((vkp_role)(VKP_GRAD_INPUT + 4)), "grad_input4");
    assert_string_equal(vkp_role_name((vkp_role)VKP_ROLE_COUNT), "unknown");
    assert_string_equal(vkp_type_name(VKP_BF16), "bf16");
}

static void backward_reads_only_what_it_needs(void **state) {
    (void)state;
    static const struct {
        const char *problem;
        bool save_winners;
        vkp_access input, indices, gradient;
    } cases[] = {
        {"torch.max_pool kernel_size=2", false, VKP_ACCESS_READ, VKP_ACCESS_NONE, VKP_ACCESS_WRITE},
        {"torch.max_pool kernel_size=2", true, VKP_ACCESS_NONE, VKP_ACCESS_READ, VKP_ACCESS_WRITE},
        {"torch.avg_pool kernel_size=2", true, VKP_ACCESS_NONE, VKP_ACCESS_NONE, VKP_ACCESS_WRITE},
        {"torch.lp_pool norm_type=2 kernel_size=2", false, VKP_ACCESS_READ, VKP_ACCESS_NONE, VKP_ACCESS_WRITE},
        {"darknet.maxpool train=1", false, VKP_ACCESS_NONE, VKP_ACCESS_READ, VKP_ACCESS_READ_WRITE},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        vkp_op op = must_build(cases[i].problem, "1x2x4x4");
        assert_int_equal(cases[i].save_winners ? vkp_op_save_winners(&op, NULL) : VKP_OK, VKP_OK);
        assert_int_equal(vkp_op_backward(&op, NULL, &op, NULL), VKP_OK);
        assert_int_equal(vkp_op_access(&op, VKP_INPUT), cases[i].input);
        assert_int_equal(vkp_op_access(&op, VKP_INDICES), cases[i].indices);
        assert_int_equal(vkp_op_access(&op, VKP_GRAD_INPUT), cases[i].gradient);
        assert_int_equal(vkp_op_access(&op, VKP_GRAD_OUTPUT), VKP_ACCESS_READ);
        assert_int_equal(vkp_op_access(&op, VKP_OUTPUT), VKP_ACCESS_NONE);
    }
}

static void backward_is_refused_where_there_is_none(void **state) {
    (void)state;
    vkp_op ops[] = {must_build("onnx.global_max_pool", "1x1x4"), must_build("torch.max_pool kernel_size=2", "u8:1x1x4"),
                    must_build("darknet.maxpool", "1x1x2x2"), must_build("darknet.avgpool", "1x1x2x2")};
    assert_int_equal(vkp_op_backward(&ops[3], NULL, &ops[3], NULL), VKP_OK);
    for (size_t i = 0; i < VKP_COUNT(ops); ++i) {
        assert_refused(vkp_op_backward(&ops[i], NULL, &ops[i], &error), VKP_ERROR_NO_BACKWARD);
        assert_refused(vkp_op_save_winners(&ops[i], &error), VKP_ERROR_NO_BACKWARD);
    }
}

static void bad_options_are_refused(void **state) {
    (void)state;
    vkp_op op = must_build("darknet.avgpool", "1x1x2x2");
    static const struct {
        vkp_backward_desc desc;
        vkp_error_id id;
    } cases[] = {
        {{.mode = (vkp_gradient_mode)3}, VKP_ERROR_UNKNOWN_ENUM},
        {{.reserved_word = 1}, VKP_ERROR_RESERVED_NOT_ZERO},
        {{.reserved[31] = 1}, VKP_ERROR_RESERVED_NOT_ZERO},
        {{.grad_output = {.type = VKP_F32, .rank = 4, .shape = {1, 1, 2, 2}}}, VKP_ERROR_TENSOR_MISMATCH},
        {{.grad_input = {.type = VKP_F32, .rank = 4, .shape = {1, 1, 2, 2}, .strides = {4, 4, 1, 1}}},
         VKP_ERROR_TENSOR_STRIDES},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        assert_refused(vkp_op_backward(&op, &cases[i].desc, &op, &error), cases[i].id);
    }
    vkp_op gradient;
    assert_int_equal(vkp_op_backward(&op, NULL, &gradient, NULL), VKP_OK);
    assert_refused(vkp_op_count_boxes(&gradient, VKP_UNUSED_ROWS_KEEP, &error), VKP_ERROR_TENSOR_MISSING);
    assert_int_equal(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, NULL), VKP_OK);
    assert_refused(vkp_op_backward(&op, NULL, &gradient, &error), VKP_ERROR_NO_BACKWARD);
    assert_refused(vkp_op_count_boxes(&op, (vkp_unused_rows)2, &error), VKP_ERROR_UNKNOWN_ENUM);
}

static void input_regions_are_least(void **state) {
    (void)state;
    static const struct {
        const char *problem, *tensors;
        vkp_region output, input;
    } cases[] = {
        {"torch.max_pool kernel_size=3 stride=2 padding=1",
         "2x3x9x9",
         {{1, 1, 0, 2}, {2, 3, 1, 5}},
         {{1, 1, 0, 3}, {2, 3, 2, 9}}},
        /* Output 0 reads cells 1 and 3, and output 1 reads cell 0. */
        {"torch.max_pool kernel_size=3 stride=1 padding=1 dilation=2",
         "1x1x9",
         {{0}, {1, 1, 1}},
         {{0, 0, 1}, {1, 1, 4}}},
        {"torch.max_pool kernel_size=3 stride=1 padding=1 dilation=2", "1x1x9", {{0}, {1, 1, 2}}, {{0}, {1, 1, 5}}},
        {"torch.adaptive_avg_pool output_size=3", "1x1x10", {{0, 0, 1}, {1, 1, 2}}, {{0, 0, 3}, {1, 1, 7}}},
        {"darknet.maxpool maxpool_depth=1 out_channels=3", "1x8x1x1", {{0, 2}, {1, 3, 1, 1}}, {{0, 2}, {1, 6, 1, 1}}},
        {"darknet.maxpool size=1 padding=4", "1x1x2x2", {{0}, {1, 1, 2, 6}}, {{0}, {0}}},
        {"darknet.maxpool size=2", "1x1x2x2", {{0, 0, 1}, {1, 1, 1, 2}}, {{0}, {0}}},
        {"torchvision.roi_pool output_size=2", "2x3x4x5 boxes=9x5", {{7}, {8, 1, 1, 1}}, {{0}, {2, 3, 4, 5}}},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        const vkp_op op = must_build(cases[i].problem, cases[i].tensors);
        vkp_region input;
        assert_int_equal(vkp_op_input_region(&op, &cases[i].output, &input, NULL), VKP_OK);
        assert_memory_equal(&input, &cases[i].input, sizeof input);
    }
}

static void bad_regions_are_refused(void **state) {
    (void)state;
    const vkp_op op = must_build("torch.max_pool kernel_size=2", "1x1x8");
    const vkp_region regions[] = {{{0, 0, -1}, {1, 1, 1}}, {{0, 0, 2}, {1, 1, 1}}, {{0}, {1, 1, 5}}};
    vkp_region input;
    for (size_t i = 0; i < VKP_COUNT(regions); ++i) {
        assert_refused(vkp_op_input_region(&op, &regions[i], &input, &error), VKP_ERROR_REGION);
    }
    const vkp_op staged = must_build("torch.spp kernel_sizes=3", "1x1x2x2");
    assert_refused(vkp_op_input_region(&staged, &(vkp_region){0}, &input, &error), VKP_ERROR_REGION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_operator_is_refused),    cmocka_unit_test(names_are_stable),
        cmocka_unit_test(backward_reads_only_what_it_needs), cmocka_unit_test(backward_is_refused_where_there_is_none),
        cmocka_unit_test(bad_options_are_refused),           cmocka_unit_test(input_regions_are_least),
        cmocka_unit_test(bad_regions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
