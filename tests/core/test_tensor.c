#include <math.h>

#include "core/fixture.h"

#define MAP .type = VKP_F32, .rank = 4, .shape = {2, 3, 4, 5}
#define BYTES .type = VKP_U8, .rank = 4, .shape = {2, 3, 4, 5}

static vkp_status copy(vkp_tensors tensors, vkp_op *op, vkp_error *error) {
    return vkp_torch_max_pool(&(vkp_torch_max_pool_desc){.kernel_size = VKP_LIST(1)}, &tensors, op, error);
}

typedef struct refusal {
    vkp_tensor tensor;
    vkp_error_id id;
} refusal;

static void bad_inputs_are_refused(void **state) {
    (void)state;
    static const refusal refusals[] = {
        {{.type = VKP_F32}, VKP_ERROR_TENSOR_MISSING},
        {{.type = VKP_F32, .rank = 2, .shape = {1, 1}}, VKP_ERROR_TENSOR_RANK},
        {{.type = VKP_F32, .rank = 6}, VKP_ERROR_TENSOR_RANK},
        {{.type = VKP_F32, .rank = -1}, VKP_ERROR_TENSOR_RANK},
        {{.rank = 3, .shape = {1, 1, 1}}, VKP_ERROR_TENSOR_TYPE},
        {{.type = (vkp_type)99, .rank = 3, .shape = {1, 1, 1}}, VKP_ERROR_UNKNOWN_ENUM},
        {{MAP, .layout = (vkp_layout)2}, VKP_ERROR_UNKNOWN_ENUM},
        {{MAP, .reserved = {0, 0, 1}}, VKP_ERROR_RESERVED_NOT_ZERO},
        {{.type = VKP_F32, .rank = 3, .shape = {-1, 1, 1}}, VKP_ERROR_TENSOR_SHAPE},
        {{.type = VKP_F32, .rank = 3, .shape = {1, 0, 1}}, VKP_ERROR_TENSOR_SHAPE},
        {{.type = VKP_F32, .rank = 3, .shape = {1, 1, INT64_MIN}}, VKP_ERROR_TENSOR_SHAPE},
        {{.type = VKP_F32, .rank = 3, .shape = {1, 1, VKP_MAX_AXIS_SIZE + 1}}, VKP_ERROR_LIMIT},
        {{.type = VKP_U8, .rank = 4, .shape = {1, 1, 65536, 32768}}, VKP_ERROR_LIMIT},
        {{.type = VKP_F32, .rank = 3, .shape = {1 << 30, 1 << 30, 16}}, VKP_ERROR_LIMIT},
        {{.type = VKP_F32, .rank = 3, .shape = {0, 1 << 30, 1 << 30}}, VKP_ERROR_LIMIT},
        {{MAP, .strides = {60, 20, 0, 1}}, VKP_ERROR_TENSOR_STRIDES},
        {{MAP, .strides = {60, 20, 5, -1}}, VKP_ERROR_TENSOR_STRIDES},
        {{MAP, .strides = {INT64_MAX, 20, 5, 1}}, VKP_ERROR_LIMIT},
        {{MAP, .scale = 1}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{MAP, .fraction_bits = 1}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{BYTES, .scale = NAN}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{BYTES, .scale = INFINITY}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{BYTES, .scale = -1}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{BYTES, .zero_point = 1}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{BYTES, .scale = 1, .zero_point = 256}, VKP_ERROR_TENSOR_QUANTIZATION},
    };
    for (size_t i = 0; i < VKP_COUNT(refusals); ++i) {
        vkp_op op;
        assert_refused(copy((vkp_tensors){.input = refusals[i].tensor}, &op, &error), refusals[i].id);
    }
}

static void bad_outputs_are_refused(void **state) {
    (void)state;
    static const refusal refusals[] = {
        {{BYTES}, VKP_ERROR_TENSOR_MISMATCH},
        {{.type = VKP_F16}, VKP_ERROR_TENSOR_MISMATCH},
        {{.type = VKP_F32, .rank = 4, .shape = {2, 3, 4, 6}}, VKP_ERROR_TENSOR_MISMATCH},
        {{.type = VKP_F32, .rank = 3, .shape = {2, 3, 4}}, VKP_ERROR_TENSOR_MISMATCH},
        {{MAP, .strides = {60, 20, 4, 1}}, VKP_ERROR_TENSOR_STRIDES},
        {{MAP, .strides = {59, 20, 5, 1}}, VKP_ERROR_TENSOR_STRIDES},
        {{MAP, .strides = {60, 1, 15, 1}}, VKP_ERROR_TENSOR_STRIDES},
        {{.scale = 2}, VKP_ERROR_TENSOR_QUANTIZATION},
        {{.reserved = {1}}, VKP_ERROR_RESERVED_NOT_ZERO},
    };
    for (size_t i = 0; i < VKP_COUNT(refusals); ++i) {
        vkp_op op;
        assert_refused(copy((vkp_tensors){.input = {MAP}, .output = refusals[i].tensor}, &op, &error), refusals[i].id);
    }
}

static void strides_are_filled_in_or_kept(void **state) {
    (void)state;
    vkp_op op;
    assert_int_equal(copy((vkp_tensors){.input = {MAP, .layout = VKP_NHWC}}, &op, NULL), VKP_OK);
    assert_memory_equal(vkp_op_tensor(&op, VKP_OUTPUT).strides, ((int64_t[]){60, 1, 15, 3}), 4 * sizeof(int64_t));

    /* What is only read may overlap itself. */
    const vkp_tensors views = {.input = {MAP, .strides = {1, 1, 1, 1}}, .output = {MAP, .strides = {160, 1, 40, 8}}};
    assert_int_equal(copy(views, &op, NULL), VKP_OK);
    assert_memory_equal(vkp_op_tensor(&op, VKP_OUTPUT).strides, views.output.strides, sizeof views.output.strides);
}

static void tensors_are_measured(void **state) {
    (void)state;
    const vkp_tensor padded = {MAP, .strides = {96, 32, 8, 1}};
    assert_int_equal(vkp_tensor_elements(&padded), 120);
    assert_int_equal(vkp_tensor_bytes(&padded), 4 * (96 + 64 + 24 + 5));

    const vkp_tensor large = vkp_tensor_2d(VKP_F16, VKP_NHWC, 4, 1024, 1024, 1024);
    assert_int_equal(vkp_tensor_bytes(&large), UINT64_C(1) << 33);

    const vkp_tensor nothing[] = {{0}, vkp_tensor_boxes(VKP_F32, 0, 5), vkp_tensor_boxes(VKP_F32, INT64_MAX, 5)};
    for (size_t i = 0; i < VKP_COUNT(nothing); ++i) {
        assert_int_equal(vkp_tensor_elements(&nothing[i]), 0);
        assert_int_equal(vkp_tensor_bytes(&nothing[i]), 0);
    }
    assert_int_equal(vkp_tensor_bytes(NULL), 0);
    assert_int_equal(vkp_type_size((vkp_type)99), 0);
}

static void a_failure_changes_nothing_and_names_its_cause(void **state) {
    (void)state;
    vkp_op op = must_build("darknet.avgpool", "1x1x2x2");
    const vkp_op before = op;
    const vkp_tensors tensors = {.input = {MAP}};
    const vkp_torch_max_pool_desc desc = {.kernel_size = VKP_LIST(3), .padding = VKP_LIST(2)};
    vkp_error failure;
    assert_int_equal(vkp_torch_max_pool(&desc, &tensors, &op, &failure), VKP_INVALID);
    assert_string_equal(failure.message,
                        "torch.max_pool: padding is 2, but must be at most half of kernel_size, which is 3");
    assert_int_equal(vkp_torch_max_pool(&desc, &tensors, &op, NULL), VKP_INVALID);
    assert_memory_equal(&op, &before, sizeof op);

    assert_refused(vkp_torch_max_pool(NULL, &tensors, &op, &error), VKP_ERROR_NULL_ARGUMENT);
    assert_refused(vkp_torch_max_pool(&desc, NULL, &op, &error), VKP_ERROR_NULL_ARGUMENT);
    assert_refused(vkp_torch_max_pool(&desc, &tensors, NULL, &error), VKP_ERROR_NULL_ARGUMENT);
    assert_refused(copy((vkp_tensors){.input = {MAP}, .reserved[63] = 1}, &op, &error), VKP_ERROR_RESERVED_NOT_ZERO);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_inputs_are_refused),
        cmocka_unit_test(bad_outputs_are_refused),
        cmocka_unit_test(strides_are_filled_in_or_kept),
        cmocka_unit_test(tensors_are_measured),
        cmocka_unit_test(a_failure_changes_nothing_and_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
