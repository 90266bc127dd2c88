/* Faults that other pooling libraries have shipped, each with the values that show it. */
#include <math.h>

#include "support/fill.h"
#include "support/rig.h"

typedef struct list {
    const double *values;
    int count;
} list;

#define LIST(...) ((list){(const double[]){__VA_ARGS__}, (int)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double))})
#define ROWS_OF(...) LIST(__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)

static vkp_tensor line(int64_t channels, int64_t length) {
    return (vkp_tensor){.type = VKP_F32, .rank = 3, .shape = {1, channels, length}};
}

static vkp_tensor plane(vkp_type type, int64_t height, int64_t width) {
    return vkp_tensor_2d(type, VKP_NCHW, 1, 1, height, width);
}

static void set(const vkp_trial *trial, vkp_role role, list values) {
    vkp_block_set_all(&trial->blocks[role], values.values, values.count);
}

/* Element i is `first + i * step`. */
static void set_ramp(const vkp_trial *trial, vkp_role role, double first, double step) {
    EACH_ELEMENT(walk, &trial->blocks[role]) {
        vkp_block_set(&trial->blocks[role], walk.offset, first + step * (double)walk.number);
    }
}

static vkp_trial start(const char *problem, vkp_tensor input, int64_t boxes) {
    vkp_trial trial = vkp_trial_on(problem, input, boxes);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    return trial;
}

static void assert_ends_with(const vkp_trial *after, vkp_role role, list wanted, double tolerance, const char *where) {
    const vkp_block *block = &after->blocks[role];
    const int64_t skipped = (int64_t)vkp_tensor_elements(&block->tensor) - wanted.count;
    assert_true(skipped >= 0);
    EACH_ELEMENT(walk, block) {
        const double got = vkp_block_get(block, walk.offset);
        const double value = walk.number < skipped ? got : wanted.values[walk.number - skipped];
        if (!vkp_same_value(got, value) && !(fabs(got - value) <= tolerance * fabs(value))) {
            vkp_trial_print(after);
            vkp_test_fail("%s: element %d of %s is %.9g, not %.9g", where, (int)walk.number, vkp_role_name(role), got,
                          value);
        }
    }
}

/* The reference and every kernel that serves must give these last elements, and leave all other memory alone. A
 * quotient of an f32 sum may be off in its last two places. */
static void expect_ending(const vkp_rig *rig, vkp_trial *trial, vkp_role role, list wanted) {
    const double tolerance = vkp_trial_is_exact(trial) ? 0 : 0x1p-22;
    vkp_expectation expectation = vkp_expectation_make(trial);
    int served = 0;
    assert_ends_with(&expectation.result, role, wanted, 0, "reference");
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        vkp_plan *plan = vkp_rig_plan(rig, trial, vkp_kernel_name(index));
        if (plan != NULL) {
            vkp_trial after = vkp_trial_copy(trial);
            vkp_rig_run(rig, plan, &after);
            assert_ends_with(&after, role, wanted, tolerance, vkp_kernel_name(index));
            vkp_assert_met(&expectation, &after);
            vkp_trial_free(&after);
            vkp_plan_destroy(plan);
            served++;
        }
    }
    assert_true(served > 0);
    vkp_expectation_free(&expectation);
    vkp_trial_free(trial);
}

static void expect_role(void **state, const char *problem, vkp_tensor input, list values, vkp_role role, list wanted) {
    vkp_trial trial = start(problem, input, 0);
    set(&trial, VKP_INPUT, values);
    assert_int_equal(vkp_tensor_elements(&trial.blocks[role].tensor), wanted.count);
    expect_ending(*state, &trial, role, wanted);
}

static void expect(void **state, const char *problem, vkp_tensor input, list values, list wanted) {
    expect_role(state, problem, input, values, VKP_OUTPUT, wanted);
}

static void ceil_mode_adds_no_window_that_starts_outside(void **state) {
    const char *problem = "torch.max_pool kernel_size=2 stride=3 ceil_mode=1";
    expect(state, problem, line(1, 6), LIST(1, 2, 3, 4, 5, 6), LIST(2, 5));
    expect(state, problem, line(1, 7), LIST(1, 2, 3, 4, 5, 6, 7), LIST(2, 5, 7));
}

/* Neither type holds -FLT_MAX, which a window without a winner gives to the blur. -inf would make these NaN. */
static void darknet_blurs_a_finite_start(void **state) {
    const char *problem = "darknet.maxpool size=1 stride=1 padding=0 antialiasing=1";
    expect(state, problem, plane(VKP_BF16, 1, 2), LIST(-INFINITY, INFINITY), LIST(INFINITY, INFINITY));
    expect(state, problem, plane(VKP_F16, 1, 2), LIST(NAN, INFINITY), LIST(INFINITY, INFINITY));
}

static void darknet_padding_is_the_total_of_both_sides(void **state) {
    const list input = ROWS_OF(1, 5, 2, 4, 3);
    const list four_rows = {ROWS_OF(5, 5, 4, 4).values, 16};
    expect(state, "darknet.maxpool size=2 stride=1", plane(VKP_F32, 5, 5), input, ROWS_OF(5, 5, 4, 4, 3));
    expect(state, "darknet.maxpool size=3 stride=1 padding=1", plane(VKP_F32, 5, 5), input, four_rows);
}

static void only_darknet_truncates_a_negative_span(void **state) {
    const char *const refused[] = {"torch.max_pool kernel_size=3 stride=2", "onnx.max_pool kernel_shape=3 strides=2"};
    for (int i = 0; i < COUNT(refused); i++) {
        vkp_problem problem;
        vkp_op op;
        EXPECT_OK(vkp_problem_parse(refused[i], &problem, &error));
        EXPECT_ERROR(VKP_ERROR_NO_OUTPUT,
                     vkp_problem_build(&problem, &(vkp_tensors){.input = line(1, 2)}, &op, &error));
    }
    expect(state, "darknet.maxpool size=3 stride=2 padding=0", plane(VKP_F32, 2, 2), LIST(1, 2, 1, 2), LIST(2));
}

static void a_maximum_does_not_pad_with_a_constant(void **state) {
    expect(state, "torch.max_pool kernel_size=3 stride=1 padding=1", line(1, 4), LIST(-3e5, -2e5, -4e5, -5e5),
           LIST(-2e5, -2e5, -2e5, -4e5));
}

static void same_padding_goes_to_the_stated_side(void **state) {
    const list input = LIST(5, 1, 2, 3, 0);
    expect(state, "onnx.max_pool kernel_shape=4 auto_pad=SAME_UPPER", line(1, 5), input, LIST(5, 5, 3, 3, 3));
    expect(state, "onnx.max_pool kernel_shape=4 auto_pad=SAME_LOWER", line(1, 5), input, LIST(5, 5, 5, 3, 3));
}

static void the_overhang_of_ceil_mode_is_not_padding(void **state) {
    const list input = LIST(3, 6, 9, 12);
    expect(state, "torch.avg_pool kernel_size=3 stride=2 padding=1 ceil_mode=1", line(1, 4), input, LIST(3, 9, 6));
    expect(state, "onnx.average_pool kernel_shape=3 strides=2 pads=1,1 ceil_mode=1 count_include_pad=1", line(1, 4),
           input, LIST(3, 9, 6));
}

static void frameworks_differ_in_whether_padding_counts(void **state) {
    const list nines = LIST(9, 9, 9, 9);
    expect(state, "torch.avg_pool kernel_size=3 stride=1 padding=1", plane(VKP_F32, 2, 2), nines, LIST(4, 4, 4, 4));
    expect(state, "onnx.average_pool kernel_shape=3,3 pads=1,1,1,1", plane(VKP_F32, 2, 2), nines, nines);
}

static void nan_wins_or_is_skipped_by_the_framework(void **state) {
    const char *problem = "torch.max_pool kernel_size=3 stride=1 return_indices=1";
    const list input = LIST(1, NAN, 7, NAN, 2, 3);
    expect(state, problem, line(1, 6), input, LIST(NAN, NAN, NAN, NAN));
    expect_role(state, problem, line(1, 6), input, VKP_INDICES, LIST(1, 3, 3, 3));
    expect(state, "onnx.max_pool kernel_shape=3", line(1, 6), input, LIST(7, 7, 7, 3));
}

static void sums_are_not_held_in_f16(void **state) {
    const int sides[] = {16, 64};
    const double values[] = {300, 1};
    for (int i = 0; i < COUNT(sides); i++) {
        vkp_trial trial = start("onnx.global_average_pool", plane(VKP_F16, sides[i], sides[i]), 0);
        set_ramp(&trial, VKP_INPUT, values[i], 0);
        expect_ending(*state, &trial, VKP_OUTPUT, LIST(values[i]));
    }
}

static void one_last_place_moves_a_bin_edge(void **state) {
    const double ends[] = {20, 56};
    const list wanted[] = {LIST(17, 20), LIST(48, 57)};
    for (int i = 0; i < COUNT(ends); i++) {
        vkp_trial trial = start("torchvision.roi_pool output_size=1,7", plane(VKP_F32, 1, 80), 1);
        set_ramp(&trial, VKP_INPUT, 0, 1);
        set(&trial, VKP_BOXES, LIST(0, 0, 0, ends[i], 0));
        expect_ending(*state, &trial, VKP_OUTPUT, wanted[i]);
    }
}

static void adaptive_edges_do_not_overflow(void **state) {
    vkp_trial trial = start("torch.adaptive_avg_pool output_size=65000", line(1, 70000), 0);
    set_ramp(&trial, VKP_INPUT, 0, 1);
    expect_ending(*state, &trial, VKP_OUTPUT, LIST(69998.5));
}

static void bad_boxes_give_zeros_and_no_gradient(void **state) {
    const list boxes = LIST(0, NAN, 1, NAN, 3, 0, INFINITY, 1, INFINITY, 3, 2, 0, 0, 1, 1, 1, 0, 0, 1, 1);
    const char *const problems[] = {"torchvision.roi_align output_size=1 aligned=1",
                                    "torchvision.roi_pool output_size=1"};
    for (int i = 0; i < COUNT(problems); i++) {
        vkp_trial trial = start(problems[i], vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 1, 1, 1), 4);
        set(&trial, VKP_INPUT, LIST(5, 7));
        set(&trial, VKP_BOXES, boxes);
        expect_ending(*state, &trial, VKP_OUTPUT, LIST(0, 0, 0, 7));

        vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        set_ramp(&trial, VKP_INPUT, 5, 2);
        set(&trial, VKP_BOXES, boxes);
        set(&trial, VKP_GRAD_OUTPUT, LIST(1, 2, 4, 8));
        expect_ending(*state, &trial, VKP_GRAD_INPUT, LIST(0, 8));
    }
}

static void onnx_max_mode_does_not_interpolate(void **state) {
    const char *const problems[] = {"onnx.roi_align sampling_ratio=1 mode=avg",
                                    "onnx.roi_align sampling_ratio=1 mode=max"};
    const double wanted[] = {8, 2};
    for (int i = 0; i < COUNT(problems); i++) {
        vkp_trial trial = start(problems[i], plane(VKP_F32, 2, 2), 1);
        set_ramp(&trial, VKP_INPUT, 8, 0);
        set(&trial, VKP_BOXES, LIST(0, 0, 2, 2));
        set(&trial, VKP_BATCH_INDICES, LIST(0));
        expect_ending(*state, &trial, VKP_OUTPUT, LIST(wanted[i]));
    }
}

static void rows_may_be_narrower_than_a_vector(void **state) {
    const char *problem = "onnx.max_pool kernel_shape=2,2 strides=2,2 ceil_mode=1";
    expect(state, problem, plane(VKP_I8, 2, 6), LIST(-128, -7, 5, -100, -90, -91, -9, -8, -1, -2, -128, -127),
           LIST(-7, 5, -90));
    for (int width = 1; width <= 35; width++) {
        vkp_trial trial = vkp_trial_on(problem, vkp_tensor_2d(VKP_I8, VKP_NCHW, 1, 3, 2, width), 0);
        vkp_trial_fill(&trial, FILL_PLAIN, (uint64_t)width);
        assert_true(vkp_rig_check_chosen(*state, &trial));
        vkp_trial_free(&trial);
    }
}

/* A kernel that repacks the map must bind all of the copy, also where the channels fill no whole vector. */
static void boxes_reach_the_last_cell_of_three_channels(void **state) {
    vkp_trial trial = vkp_trial_on("torchvision.roi_align output_size=7 sampling_ratio=2",
                                   vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 3, 97, 131), 64);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    const double corner[] = {1, 125, 90, 131, 97};
    for (int column = 0; column < COUNT(corner); column++) {
        vkp_block_set(&trial.blocks[VKP_BOXES], column, corner[column]);
    }
    assert_true(vkp_rig_check_kernels(*state, &trial));
    vkp_trial_free(&trial);
}

/* Its bins step backwards, here by as many cells as their lists have spare room. The race detector sees if two meet. */
static void an_inverted_box_has_no_samples(void **state) {
    vkp_trial trial = start("torchvision.roi_align output_size=1,3 aligned=1", plane(VKP_F32, 4, 64), 1);
    set_ramp(&trial, VKP_INPUT, 1, 1);
    set(&trial, VKP_BOXES, LIST(0, 60, 1, 12, 3));
    expect_ending(*state, &trial, VKP_OUTPUT, LIST(0, 0, 0));
}

static void rank_three_is_batch_channels_length(void **state) {
    expect(state, "torch.avg_pool kernel_size=2", line(2, 4), LIST(1, 3, 5, 7, 2, 4, 6, 8), LIST(2, 6, 3, 7));
}

static void gradients_that_cancel_give_the_same_bits_every_time(void **state) {
    vkp_trial trial = vkp_trial_on("torchvision.roi_align output_size=1 aligned=1", plane(VKP_F32, 1, 1), 3);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    set(&trial, VKP_BOXES, LIST(0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1));
    set(&trial, VKP_GRAD_OUTPUT, LIST(1e8, -1e8, 1));
    vkp_plan *plan = vkp_rig_plan(*state, &trial, NULL);
    vkp_trial first = vkp_trial_copy(&trial);
    vkp_rig_run(*state, plan, &first);
    const double sum = vkp_block_get(&first.blocks[VKP_GRAD_INPUT], 0);
    assert_true(sum == 0 || sum == 1);
    for (int run = 0; run < 50; run++) {
        vkp_rig_run(*state, plan, &trial);
        assert_true(vkp_trial_equals(&trial, &first));
    }
    vkp_plan_destroy(plan);
    vkp_trial_free(&first);
    vkp_trial_free(&trial);
}

static vkp_status record_both(VkCommandBuffer commands, void *user, vkp_error *error) {
    vkp_binding *const *bindings = user;
    const vkp_status status = vkp_cmd_run(commands, bindings[0], NULL, error);
    return status != VKP_OK ? status : vkp_cmd_run(commands, bindings[1], NULL, error);
}

/* Later rounds destroy the buffers and make new ones, which drivers often give the same handles. */
static void one_plan_serves_two_runs_and_new_buffers(void **state) {
    const vkp_rig *rig = *state;
    const vkp_trial shape = vkp_trial_on("torch.max_pool kernel_size=2", plane(VKP_F32, 6, 10), 0);
    vkp_plan *plan = vkp_rig_plan(rig, &shape, NULL);
    vkp_binding *bindings[2];
    EXPECT_OK(vkp_binding_create(plan, &bindings[0], &error));
    EXPECT_OK(vkp_binding_create(plan, &bindings[1], &error));
    for (int round = 0; round < 4; round++) {
        vkp_trial trials[2] = {shape, shape};
        vkp_upload uploads[2];
        for (int i = 0; i < 2; i++) {
            vkp_trial_allocate(&trials[i], &(vkp_rng){1});
            set_ramp(&trials[i], VKP_INPUT, 100 * round, i + 1);
            uploads[i] = vkp_upload_make(rig, plan, &trials[i]);
            EXPECT_OK(vkp_binding_update(bindings[i], &uploads[i].views, &error));
        }
        EXPECT_OK(vkp_submit(rig->context, record_both, bindings, &error));
        for (int i = 0; i < 2; i++) {
            vkp_upload_finish(&uploads[i], &trials[i]);
            assert_ends_with(&trials[i], VKP_OUTPUT, LIST(100 * round + 57 * (i + 1), 100 * round + 59 * (i + 1)), 0,
                             "");
            vkp_trial_free(&trials[i]);
        }
    }
    vkp_binding_destroy(bindings[0]);
    vkp_binding_destroy(bindings[1]);
    vkp_plan_destroy(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST_BY_DRIVER(ceil_mode_adds_no_window_that_starts_outside),
        RIG_TEST_BY_DRIVER(darknet_blurs_a_finite_start),
        RIG_TEST_BY_DRIVER(darknet_padding_is_the_total_of_both_sides),
        RIG_TEST_BY_DRIVER(only_darknet_truncates_a_negative_span),
        RIG_TEST_BY_DRIVER(a_maximum_does_not_pad_with_a_constant),
        RIG_TEST_BY_DRIVER(same_padding_goes_to_the_stated_side),
        RIG_TEST_BY_DRIVER(the_overhang_of_ceil_mode_is_not_padding),
        RIG_TEST_BY_DRIVER(frameworks_differ_in_whether_padding_counts),
        RIG_TEST_BY_DRIVER(nan_wins_or_is_skipped_by_the_framework),
        RIG_TEST_BY_DRIVER(sums_are_not_held_in_f16),
        RIG_TEST_BY_DRIVER(one_last_place_moves_a_bin_edge),
        RIG_TEST_BY_DRIVER(adaptive_edges_do_not_overflow),
        RIG_TEST_BY_DRIVER(bad_boxes_give_zeros_and_no_gradient),
        RIG_TEST_BY_DRIVER(onnx_max_mode_does_not_interpolate),
        RIG_TEST_BY_DRIVER(rows_may_be_narrower_than_a_vector),
        RIG_TEST_BY_DRIVER(boxes_reach_the_last_cell_of_three_channels),
        RIG_TEST_BY_DRIVER(an_inverted_box_has_no_samples),
        RIG_TEST_BY_DRIVER(rank_three_is_batch_channels_length),
        RIG_TEST_BY_DRIVER(gradients_that_cancel_give_the_same_bits_every_time),
        RIG_TEST_BY_DRIVER(one_plan_serves_two_runs_and_new_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
