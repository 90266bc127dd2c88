#include <stdio.h>

#include "core/fixture.h"
#include "core/numbers.h"
#include "frontends/decimal.h"

static vkp_problem parse(const char *text) {
    vkp_problem problem = {0};
    vkp_error error;
    if (vkp_problem_parse(text, &problem, &error) != VKP_OK) {
        fail_msg("%s: %s", text, error.message);
    }
    return problem;
}

static void expect_printed(const vkp_problem *problem, const char *expected) {
    char text[VKP_PROBLEM_TEXT_SIZE];
    assert_int_equal(vkp_problem_print(problem, text, sizeof text), strlen(expected));
    assert_string_equal(text, expected);
}

static void printing_is_canonical(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {" Torch.Max_Pool\tLAYOUT=NHWC stride = +2\nkernel_size=3 , 02 ceil_mode=True ",
         "torch.max_pool kernel_size=3,2 stride=2 ceil_mode=1 layout=nhwc"},
        {"torch.max_pool kernel_size=(3, 2), stride=[ 1,2 ] ,padding=(1,),dilation=None ceil_mode=none",
         "torch.max_pool kernel_size=3,2 stride=1,2 padding=1"},
        {"torch.max_pool kernel_size=3, 2, stride=() padding = [] layout='nhwc' type=\"f16\"",
         "torch.max_pool kernel_size=3,2 layout=nhwc type=f16"},
        {"torchvision.multiscale_roi_align scales=(1/4, 1 / 8) canonical_scale=-1 / -3 channel_bias=-1/2,1e1/4",
         "torchvision.multiscale_roi_align scales=0.25,0.125 canonical_scale=0.33333334 channel_bias=-0.5,2.5"},
        {"nnapi.max_pool_2d activation=None", "nnapi.max_pool_2d activation=none"},
        {"torchvision.roi_pool spatial_scale=0", "torchvision.roi_pool spatial_scale=0"},
        {"onnx.max_pool auto_pad=same_upper", "onnx.max_pool auto_pad=SAME_UPPER"},
        {"darknet.maxpool padding=0 stride=0", "darknet.maxpool stride=0 padding=0"},
        {"nnapi.roi_align operands=2, .5,1E2, 6.250e-2,-0,1e-7,3e10,1e99",
         "nnapi.roi_align operands=2,0.5,100,0.0625,-0,1e-7,3e10,inf"},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        const vkp_problem problem = parse(cases[i][0]);
        expect_printed(&problem, cases[i][1]);
    }
    const vkp_problem problem = parse("darknet.maxpool size=2");
    char cut[8];
    assert_int_equal(vkp_problem_print(&problem, cut, sizeof cut), 22);
    assert_string_equal(cut, "darknet");
    assert_int_equal(vkp_problem_print(&problem, NULL, 0), 22);
}

static const char *longest_value(const vkp_key_info *key) {
    static const char *const values[] = {
        [VKP_KEY_BOOLEAN] = "1",
        [VKP_KEY_INTEGER] = "-2147483647",
        [VKP_KEY_REAL] = "-1.1754944e-38",
        [VKP_KEY_INTEGERS] = "-2147483647,-2147483647,-2147483647,-2147483647,-2147483647,-2147483647,7,8,9,10,11",
        [VKP_KEY_REALS] = "-1.1754944e-38,-3.4028235e38,0.1,nan,5,6,7,8,9,10,11",
    };
    return key->type == VKP_KEY_CHOICE ? key->choices[1] : values[key->type];
}

/* Two keys that shared a field, or one that spilt out of its own, would not come back. */
static void every_key_makes_the_round_trip(void **state) {
    (void)state;
    uint32_t count = 0;
    for (const vkp_operator_info *info = NULL; (info = vkp_operator_at(count)) != NULL; ++count) {
        char expected[VKP_PROBLEM_TEXT_SIZE];
        vkp_text text = vkp_text_start(expected, sizeof expected);
        vkp_text_add(&text, "%s", info->name);
        vkp_problem problem = parse(info->name);
        const vkp_key_info *key = NULL;
        for (uint32_t own = 0, shared = 0;
             (key = vkp_operator_key_at(info, own++)) || (key = vkp_shared_key_at(shared++));) {
            assert_true(key->required == (key->default_text == NULL) && key->help[0] != '\0');
            assert_false(vkp_problem_has(&problem, key->name));
            assert_int_equal(vkp_problem_set(&problem, key->name, longest_value(key), NULL), VKP_OK);
            assert_true(vkp_problem_has(&problem, key->name));
            vkp_text_add(&text, " %s=%s", key->name, longest_value(key));
        }
        expect_printed(&problem, expected);
        problem = parse(expected);
        expect_printed(&problem, expected);
        assert_ptr_equal(vkp_problem_operator(&problem), info);
    }
    assert_int_equal(count, 43);
}

static void floats_make_the_round_trip(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits <= 0x7f800000; bits += bits < 64 ? 1 : 104729) {
        float value = 0;
        assert_true(vkp_parse_real(vkp_word_of(vkp_real_phrase(vkp_bits_float(bits)).text), &value));
        assert_int_equal(vkp_float_bits(value), bits);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const struct {
        const char *text;
        vkp_error_id id;
        const char *says;
    } cases[] = {
        {"torch.maxpool", VKP_ERROR_UNKNOWN_OPERATOR, "mean 'torch.max_pool'"},
        {"roi_align_rotated", VKP_ERROR_UNKNOWN_OPERATOR, "mean 'detectron2.roi_align_rotated'"},
        {"%s%n", VKP_ERROR_UNKNOWN_OPERATOR, "'%s%n'"},
        {"", VKP_ERROR_UNKNOWN_OPERATOR, "''"},
        {"torch.max_pool kernel=3", VKP_ERROR_UNKNOWN_KEY, "mean 'kernel_size'"},
        {"torch.max_pool strides=3", VKP_ERROR_UNKNOWN_KEY, "mean 'stride'"},
        {"torch.max_pool pad=3", VKP_ERROR_UNKNOWN_KEY, "mean 'padding'"},
        {"darknet.avgpool layuot=nchw", VKP_ERROR_UNKNOWN_KEY, "mean 'layout'"},
        {"cldnn.roi_pooling mode=avg", VKP_ERROR_KEY_VALUE, "mean 'average'"},
        {"torch.max_pool stride", VKP_ERROR_KEY_VALUE, "no value"},
        {"torch.max_pool stride=1 stride=1", VKP_ERROR_KEY_VALUE, "twice"},
        {"torch.max_pool stride=None stride=1", VKP_ERROR_KEY_VALUE, "twice"},
        {"torch.max_pool kernel_size=None", VKP_ERROR_KEY_VALUE, "'None'"},
        {"torch.max_pool kernel_size=()", VKP_ERROR_KEY_VALUE, "'()'"},
        {"torch.max_pool stride=(2, None)", VKP_ERROR_KEY_VALUE, "'(2, None)'"},
        {"torch.max_pool stride=(2, 2", VKP_ERROR_KEY_VALUE, "'(2, 2'"},
        {"torch.max_pool stride=(2, 2]", VKP_ERROR_KEY_VALUE, "'(2, 2]'"},
        {"torch.max_pool stride=(2)3", VKP_ERROR_KEY_VALUE, "'(2)3'"},
        {"torch.max_pool stride=(2 2)", VKP_ERROR_KEY_VALUE, "'(2 2)'"},
        {"torch.max_pool stride=(,)", VKP_ERROR_KEY_VALUE, "'(,)'"},
        {"torch.max_pool stride=, padding=1", VKP_ERROR_KEY_VALUE, "stride is ''"},
        {"torch.max_pool stride=4/2", VKP_ERROR_KEY_VALUE, "whole numbers"},
        {"torch.lp_pool norm_type=1/0", VKP_ERROR_KEY_VALUE, "a number"},
        {"torch.lp_pool norm_type=1/2/3", VKP_ERROR_KEY_VALUE, "a number"},
        {"torch.lp_pool norm_type=1/", VKP_ERROR_KEY_VALUE, "a number"},
        {"torch.max_pool stride=2.5", VKP_ERROR_KEY_VALUE, "'2.5'"},
        {"torch.max_pool stride=2,", VKP_ERROR_KEY_VALUE, "'2,'"},
        {"torch.max_pool stride=2147483648", VKP_ERROR_KEY_VALUE, "2^31"},
        {"torch.max_pool stride=99999999999999999999999", VKP_ERROR_KEY_VALUE, "2^31"},
        {"torch.max_pool stride=1,2,3,4,5,6,7,8,9,10,11,12", VKP_ERROR_KEY_VALUE, "1 to 11"},
        {"torch.max_pool ceil_mode=2", VKP_ERROR_KEY_VALUE, "0 or 1"},
        {"torch.lp_pool norm_type=1,5", VKP_ERROR_KEY_VALUE, "a number"},
        {"torch.lp_pool norm_type=1e", VKP_ERROR_KEY_VALUE, "a number"},
        {"torch.lp_pool norm_type=.", VKP_ERROR_KEY_VALUE, "a number"},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        vkp_problem problem;
        vkp_error error = {0};
        if (vkp_problem_parse(cases[i].text, &problem, &error) != VKP_INVALID || error.id != cases[i].id ||
            !strstr(error.message, cases[i].says)) {
            fail_msg("%s: %s", cases[i].text, error.message);
        }
    }
}

static void the_nearest_name_is_found(void **state) {
    (void)state;
    const char *const names[] = {"run", "conform", NULL};
    size_t distance = 0;
    assert_string_equal(vkp_nearest_name("Konfor", names, &distance), "conform");
    assert_int_equal(distance, 3);
    assert_null(vkp_nearest_name("run", names + 2, NULL));
    assert_null(vkp_nearest_name(NULL, names, NULL));
}

static void a_failed_call_keeps_the_problem(void **state) {
    (void)state;
    vkp_problem problem = parse("torch.max_pool stride=2");
    assert_refused(vkp_problem_set(&problem, "stride", "3,x", &error), VKP_ERROR_KEY_VALUE);
    assert_refused(vkp_problem_start("nothing", &problem, &error), VKP_ERROR_UNKNOWN_OPERATOR);
    expect_printed(&problem, "torch.max_pool stride=2");
    assert_refused(vkp_problem_set(&(vkp_problem){0}, "stride", "3", &error), VKP_ERROR_NOT_AN_OPERATOR);
    assert_refused(vkp_problem_parse(NULL, &problem, &error), VKP_ERROR_NULL_ARGUMENT);
}

static void none_takes_a_key_back(void **state) {
    (void)state;
    vkp_problem problem = parse("darknet.maxpool size=3 padding=0 train=1 channel_scale=2");
    static const char *const keys[] = {"padding", "train", "channel_scale"};
    for (size_t i = 0; i < VKP_COUNT(keys); ++i) {
        assert_int_equal(vkp_problem_set(&problem, keys[i], " None ", NULL), VKP_OK);
    }
    vkp_op op;
    const vkp_op plain = must_build("darknet.maxpool size=3", "1x1x4x4");
    assert_int_equal(vkp_problem_build(&problem, &(vkp_tensors){.input = vkp_op_tensor(&plain, VKP_INPUT)}, &op, NULL),
                     VKP_OK);
    assert_string_equal(vkp_op_label(&op), vkp_op_label(&plain));
}

static vkp_problem_inputs needs_of(const char *text, vkp_type type) {
    const vkp_problem problem = parse(text);
    vkp_problem_inputs needs = {0};
    assert_int_equal(vkp_problem_needs(&problem, type, &needs, NULL), VKP_OK);
    return needs;
}

static void problems_say_what_they_need(void **state) {
    (void)state;
    vkp_problem_inputs needs = needs_of("nnapi.roi_align operands=2,2,4,4,0,0,1", VKP_I8);
    assert_true(needs.layout == VKP_NCHW && needs.box_columns == 4 && needs.batch_index_type == VKP_I32);
    assert_true(needs.box_type == VKP_U16 && needs.box_unit == 0.125F);
    assert_int_equal(needs_of("nnapi.max_pool_2d operands=1,1,1,2,2,0", VKP_F32).layout, VKP_NHWC);

    needs = needs_of("torchvision.multiscale_roi_align output_size=7 scales=1,0.5,0.25 sampling_ratio=2", VKP_F16);
    assert_true(needs.pyramid && needs.levels == 3 && needs.box_type == VKP_F32);

    needs = needs_of(
        "cldnn.roi_pooling mode=deformable_bilinear position_sensitive=1 pooled_width=1 pooled_height=1 type=f16",
        VKP_TYPE_NONE);
    assert_true(needs.offsets && needs.type == VKP_F16 && needs.box_type == VKP_F16 && !needs.normalized_boxes);
    assert_int_equal(needs_of("torch.max_unpool kernel_size=2", VKP_F32).index_type, VKP_I64);
}

static void labels_reproduce_the_operator(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"torch.avg_pool kernel_size=3,2 count_include_pad=0 layout=nchw type=f16", "f16:1x2x6x6",
         "1x2x6x6 -> 1x2x2x3"},
        {"acl.pooling global=1 fixed_point_position=3 layout=nhwc type=i8", "i8:1x2x6x6", "1x2x6x6 -> 1x2x1x1"},
        {"acl.pooling global=1 layout=nchw type=u8 input_scale=0.1 input_zero_point=3 output_scale=0.2 "
         "output_zero_point=3",
         "u8:1x2x6x6", "1x2x6x6 -> 1x2x1x1"},
    };
    for (size_t i = 0; i < VKP_COUNT(cases); ++i) {
        const vkp_op op = must_build(cases[i][0], cases[i][1]);
        char expected[256];
        snprintf(expected, sizeof expected, "%s | %s", cases[i][0], cases[i][2]);
        assert_string_equal(vkp_op_label(&op), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_is_canonical),         cmocka_unit_test(every_key_makes_the_round_trip),
        cmocka_unit_test(floats_make_the_round_trip),    cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_nearest_name_is_found),     cmocka_unit_test(a_failed_call_keeps_the_problem),
        cmocka_unit_test(none_takes_a_key_back),         cmocka_unit_test(problems_say_what_they_need),
        cmocka_unit_test(labels_reproduce_the_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
