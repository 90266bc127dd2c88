/* Window operators on values that can be checked by eye, among them the faults that other libraries shipped. */
#include "core/fixture.h"

/* `indices` is expected, or given to an unpooling; null if there are none. */
typedef struct example {
    const char *problem, *tensors, *input, *output, *indices;
} example;

#define LOWEST "-3.40282347e38"
#define ROW " filter_height=1 stride_width=2 stride_height=1 filter_width=2 "
#define ACL_ROW "acl.pooling pool_type=avg pool_size_y=1 pool_size_x=2 stride_x=2 "

static const example examples[] = {
    /* Output sizes. */
    {"torch.max_pool kernel_size=2 stride=3 ceil_mode=1", "1x1x6", "1 2 3 4 5 6", "2 5", NULL},
    {"torch.max_pool kernel_size=2 stride=3 ceil_mode=1", "1x1x7", "1 2 3 4 5 6 7", "2 5 7", NULL},
    {"darknet.maxpool size=2", "1x1x2x5", "1 5 2 4 3", "5 5 4 4 3  5 5 4 4 3", NULL},
    {"darknet.maxpool size=3 padding=1", "1x1x5x5", "1 5 2 4 3", "5 5 4 4  5 5 4 4  5 5 4 4  5 5 4 4", NULL},
    {"darknet.maxpool size=3 stride=2 padding=0", "1x1x2x2", "1 2", "2", NULL},
    /* Padding. */
    {"torch.max_pool kernel_size=3 stride=1 padding=1", "1x1x4", "-3e5 -2e5 -4e5 -5e5", "-2e5 -2e5 -2e5 -4e5", NULL},
    {"onnx.max_pool kernel_shape=4 auto_pad=SAME_UPPER", "1x1x5", "5 1 2 3 0", "5 5 3 3 3", NULL},
    {"onnx.max_pool kernel_shape=4 auto_pad=SAME_LOWER", "1x1x5", "5 1 2 3 0", "5 5 5 3 3", NULL},
    {"onnx.max_pool kernel_shape=1 strides=4 auto_pad=SAME_UPPER", "1x1x8", "count", "0 4", NULL},
    /* Divisors. */
    {"torch.avg_pool kernel_size=3 stride=2 padding=1 ceil_mode=1", "1x1x4", "3 6 9 12", "3 9 6", NULL},
    {"onnx.average_pool kernel_shape=3 strides=2 pads=1,1 ceil_mode=1 count_include_pad=1", "1x1x4", "3 6 9 12",
     "3 9 6", NULL},
    {"torch.avg_pool kernel_size=3 stride=1 padding=1", "1x1x2x2", "9", "4 4 4 4", NULL},
    {"onnx.average_pool kernel_shape=3,3 pads=1,1,1,1", "1x1x2x2", "9", "9 9 9 9", NULL},
    {"torch.avg_pool kernel_size=2 divisor_override=-3", "1x1x2x2", "9", "-12", NULL},
    {"torch.lp_pool norm_type=1 kernel_size=2 ceil_mode=1", "1x1x3", "1 -4 5", "-3 10", NULL},
    {"torch.lp_pool norm_type=3 kernel_size=2", "1x1x4", "1 -2 2 0", "nan 2", NULL},
    {"onnx.lp_pool p=1 kernel_shape=2 strides=2 ceil_mode=1", "1x1x3", "1 -4 5", "5 5", NULL},
    /* NaN, infinities, ties and empty windows. */
    {"torch.max_pool kernel_size=3 stride=1 return_indices=1", "1x1x6", "1 nan 7 nan 2 3", "nan nan nan nan",
     "1 3 3 3"},
    {"torch.max_pool kernel_size=2 return_indices=1", "1x1x6", "-inf -inf -0 0 0 1e-45", "-inf 0 1.40129846e-45",
     "0 2 5"},
    {"torch.max_pool kernel_size=2 padding=1 dilation=3 return_indices=1", "1x1x2", "5", "-inf", "-1"},
    {"torch.max_pool kernel_size=2 padding=1 dilation=3 return_indices=1", "u8:1x1x2", "5", "0", "-1"},
    {"onnx.max_pool kernel_shape=2 strides=2 return_indices=1", "1x3x2", "nan 1 -inf nan -inf " LOWEST,
     "1 " LOWEST " " LOWEST, "1 -1 5"},
    {"onnx.max_pool kernel_shape=2 return_indices=1", "u8:1x2x2", "0", "0 0", "0 2"},
    {"onnx.max_pool kernel_shape=2,3 return_indices=1 storage_order=1", "1x1x2x3", "0 0 9 0 9 0", "9", "4"},
    {"onnx.average_pool kernel_shape=2 pads=1,1 dilations=3", "1x1x2", "5", "0", NULL},
    {"darknet.maxpool size=1 train=1", "1x1x1x3", "nan -inf " LOWEST, LOWEST " " LOWEST " " LOWEST, "-1 -1 -1"},
    {"darknet.local_avgpool size=1 padding=1", "1x1x1x1", "5", "5 nan nan nan", NULL},
    {"nnapi.max_pool_2d" ROW, "1x1x1x6", "nan 1 inf 0 nan -inf", "1 3.40282347e38 " LOWEST, NULL},
    {"nnapi.average_pool_2d" ROW "activation=relu1", "1x1x1x6", "nan 1 9 0 -inf 0", "nan 1 -1", NULL},
    {"nnapi.max_pool_2d" ROW, "f16:1x1x1x2", "inf 0", "inf", NULL},
    {"acl.pooling global=1", "1x2x1x2", "nan -inf nan 3", "-inf 3", NULL},
    /* Precision. */
    {"onnx.global_average_pool", "f16:1x1x16x16", "300", "300", NULL},
    {"onnx.global_average_pool", "f16:1x1x64x64", "1", "1", NULL},
    /* Layouts and channels. */
    {"onnx.max_pool kernel_shape=2,2 strides=2,2", "i8:1x1x2x6", "-128 -7 5 -100 -90 -91 -9 -8 -1 -2 -128 -127",
     "-7 5 -90", NULL},
    {"torch.avg_pool kernel_size=2", "1x2x4", "1 3 5 7 2 4 6 8", "2 6 3 7", NULL},
    {"torch.max_pool kernel_size=2 return_indices=1 layout=nhwc", "1x2x4", "1 3 5 7 4 2 8 6", "3 7 4 8", "1 3 0 2"},
    {"torch.spp kernel_sizes=3,5 reverse=1", "1x1x1x4", "4 1 2 3", "4 4 4 3  4 4 3 3  4 1 2 3", NULL},
    {"darknet.maxpool maxpool_depth=1 out_channels=2 train=1", "2x3x1x1", "1 2 3 6 5 4", "3 2 6 5", "2 1 3 4"},
    {"darknet.maxpool maxpool_depth=1 out_channels=3 train=1", "1x2x1x1", "1 2", "1 2 " LOWEST, "0 1 -1"},
    {"darknet.maxpool size=1 stride=2 antialiasing=1", "1x1x3x3", "16", "9 9 9 9", NULL},
    {"darknet.maxpool size=1 stride=2 antialiasing=2 train=1", "1x1x1x2", "4 8", "3", "0 1"},
    /* Integers. */
    {"nnapi.average_pool_2d" ROW "input_scale=1", "i8:1x1x1x4", "1 2 -1 -2", "2 -2", NULL},
    {"nnapi.max_pool_2d" ROW "activation=relu6 input_scale=4 input_zero_point=-5", "i8:1x1x1x4", "-9 -9 9 9", "-5 -3",
     NULL},
    {ACL_ROW "input_scale=1 average_rounding=half_even", "i8:1x1x1x6", "1 2 2 3 -2 -3", "2 2 -2", NULL},
    {ACL_ROW "fixed_point_position=3", "i16:1x1x1x4", "32767 32766 -1 -2", "32766 -1", NULL},
    {ACL_ROW "pad_left=1 input_scale=1 input_zero_point=100", "u8:1x1x1x1", "10", "55", NULL},
    {ACL_ROW "input_scale=1 output_scale=2", "u8:1x1x1x2", "2 3", "2", NULL},
    {ACL_ROW "input_scale=4 output_scale=1", "i8:1x1x1x4", "40 40 -40 -40", "127 -128", NULL},
    /* Unpooling keeps the last of equal indices, and drops those out of range. */
    {"torch.max_unpool kernel_size=1", "1x1x5 indices=i64:1x1x5", "1 2 3 4 5", "0 0 2 0 0", "2 2 5 -1 4294967296"},
    {"onnx.max_unpool kernel_shape=1", "1x2x2 indices=i64:1x2x2", "1 2 3 4", "3 0 0 1", "3 0 0 4"},
};

static void examples_hold(void **state) {
    (void)state;
    for (const example *e = examples; e < examples + VKP_COUNT(examples); ++e) {
        fixture f = fixture_of(must_build(e->problem, e->tensors));
        fixture_set(&f, VKP_INPUT, e->input);
        if (vkp_op_access(&f.op, VKP_INDICES) == VKP_ACCESS_READ) {
            fixture_set(&f, VKP_INDICES, e->indices);
        }
        fixture_run(&f);
        fixture_expect(&f, VKP_OUTPUT, e->output);
        fixture_expect(&f, VKP_INDICES, e->indices ? e->indices : "");
        fixture_free(&f);
    }
}

static void adaptive_edges_do_not_overflow(void **state) {
    (void)state;
    fixture f = fixture_of(must_build("torch.adaptive_avg_pool output_size=65000", "1x1x70000"));
    fixture_set(&f, VKP_INPUT, "count");
    fixture_run(&f);
    assert_true(fixture_get(&f, VKP_OUTPUT, 64999) == 69998.5);
    fixture_free(&f);
}

static void views_leave_their_gaps_alone(void **state) {
    (void)state;
    /* The input and the output are the two channels of one channels-last buffer, whose rows are padded. */
    float memory[] = {1, -1, 2, -1, -1, -1, 4, -1, 3, -1};
    const vkp_tensor view = {.type = VKP_F32, .rank = 4, .shape = {1, 1, 2, 2}, .strides = {12, 1, 6, 2}};
    const vkp_darknet_maxpool_desc desc = {.size = 2};
    vkp_op op;
    assert_int_equal(vkp_darknet_maxpool(&desc, &(vkp_tensors){.input = view, .output = view}, &op, NULL), VKP_OK);
    assert_int_equal(vkp_reference_run(&op,
                                       &(vkp_arrays){.input = VKP_ARRAY(memory),
                                                     .output = {memory + 1, sizeof memory - sizeof *memory}},
                                       NULL),
                     VKP_OK);
    assert_memory_equal(memory, ((float[]){1, 4, 2, 3, -1, -1, 4, 4, 3, 3}), sizeof memory);
}

static void the_parts_of_a_split_make_the_whole(void **state) {
    (void)state;
    fixture f = fixture_of(must_build("acl.pooling pool_size_x=2 pool_size_y=1 stride_x=2", "1x1x2x6"));
    fixture_set(&f, VKP_INPUT, "count");
    const vkp_region window = vkp_acl_window(&f.op);
    const char *const after[] = {"77 77 77 77 77 77", "1 77 77 7 77 77", "1 3 77 7 9 77", "1 3 5 7 9 11"};
    vkp_region part;
    for (int32_t id = 0; id < 4; ++id) {
        assert_int_equal(vkp_acl_split_window(&window, 3, id, 4, &part, NULL), VKP_OK);
        assert_int_equal(vkp_reference_run_region(&f.op, &f.arrays, &part, NULL), VKP_OK);
        fixture_expect(&f, VKP_OUTPUT, after[id]);
    }
    assert_refused(vkp_acl_split_window(&window, 3, 4, 4, &part, &error), VKP_ERROR_REGION);
    ++part.end[3];
    assert_refused(vkp_reference_run_region(&f.op, &f.arrays, &part, &error), VKP_ERROR_REGION);
    fixture_free(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold),
        cmocka_unit_test(adaptive_edges_do_not_overflow),
        cmocka_unit_test(views_leave_their_gaps_alone),
        cmocka_unit_test(the_parts_of_a_split_make_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
