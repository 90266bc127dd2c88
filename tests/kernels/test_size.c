/* Problems past the limits of one dispatch, one descriptor or one invocation's loops. */
#include <math.h>
#include <string.h>

#include "support/fill.h"
#include "support/rig.h"

static vkp_tensor map(vkp_type type, int64_t n, int64_t c, int64_t h, int64_t w) {
    return vkp_tensor_2d(type, VKP_NCHW, n, c, h, w);
}

static void check(void **state, vkp_trial *trial) {
    assert_true(vkp_rig_check_chosen(*state, trial));
    vkp_trial_free(trial);
}

static void check_random(void **state, const char *problem, vkp_tensor input, int64_t boxes, bool backward) {
    vkp_trial trial = vkp_trial_on(problem, input, boxes);
    if (backward) {
        vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    }
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    check(state, &trial);
}

/* Equal terms of one sign are the worst case of a running sum: every addition rounds the same way. */
static void set_all(const vkp_block *block, double value) {
    const size_t size = vkp_type_size(block->tensor.type);
    const int64_t count = (int64_t)vkp_tensor_elements(&block->tensor);
    vkp_block_set(block, 0, value);
    for (int64_t i = 1; i < count; i++) {
        memcpy(vkp_block_address(block, i), vkp_block_address(block, 0), size);
    }
}

/* Finite f32 values at the speed of memory. */
static void fill_quickly(const vkp_block *block) {
    uint8_t *bytes = vkp_block_address(block, 0);
    const uint64_t size = vkp_tensor_bytes(&block->tensor);
    vkp_rng rng = {1};
    for (uint64_t at = 0; at < size; at += sizeof(uint32_t)) {
        const uint32_t word = ((uint32_t)vkp_rng_bits(&rng) & 0x81ffffffU) | 0x3e000000U;
        memcpy(bytes + at, &word, sizeof word);
    }
}

static void more_planes_than_groups(void **state) {
    check_random(state, "torch.max_pool kernel_size=1", map(VKP_F32, 1, 70000, 1, 2), 0, false);
    check_random(state, "onnx.global_average_pool", map(VKP_F16, 70000, 1, 2, 3), 0, false);
}

/* With its offset, this row is also longer than the least maxStorageBufferRange. */
static void one_row_of_2_to_the_25_cells(void **state) {
    vkp_trial trial = vkp_trial_on("torch.max_pool kernel_size=1", map(VKP_F32, 1, 1, 1, INT64_C(1) << 25), 0);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    fill_quickly(&trial.blocks[VKP_INPUT]);
    vkp_rig_run_default(*state, &trial);
    const vkp_arrays arrays = vkp_trial_arrays(&trial);
    assert_int_equal(memcmp(arrays.input.data, arrays.output.data, arrays.input.size), 0);
    vkp_trial_free(&trial);
}

static void an_roi_input_above_the_buffer_range(void **state) {
    (void)state;
    vkp_rig *rig = vkp_rig_open(&(vkp_context_desc){.caps = vkp_minimum_limits()});
    vkp_trial trial = vkp_trial_on("torchvision.roi_pool output_size=3", map(VKP_F32, 1, 9, 2000, 2000), 3);
    const double boxes[] = {0, 0, 0, 40, 40, 0, 1950, 1960, 1999, 1999, 0, 900, 10, 910, 1990};
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    fill_quickly(&trial.blocks[VKP_INPUT]);
    vkp_block_set_all(&trial.blocks[VKP_BOXES], boxes, COUNT(boxes));
    vkp_expectation expectation = vkp_expectation_make(&trial);
    vkp_plan *plan = vkp_rig_plan(rig, &trial, NULL);
    assert_true(vkp_rig_check(rig, plan, &expectation));
    vkp_plan_destroy(plan);
    vkp_expectation_free(&expectation);
    vkp_trial_free(&trial);
    vkp_rig_close(rig);
}

static void a_hundred_thousand_boxes(void **state) {
    check_random(state, "torchvision.roi_align output_size=1,2 sampling_ratio=1", map(VKP_F32, 2, 2, 20, 30), 100000,
                 false);
    check_random(state, "torchvision.roi_pool output_size=1", map(VKP_F32, 1, 1, 3, 4), 100000, true);

    vkp_trial trial =
        vkp_trial_on("torchvision.roi_align output_size=1 sampling_ratio=1", map(VKP_F32, 1, 1, 2, 2), 100000);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    set_all(&trial.blocks[VKP_GRAD_OUTPUT], 0.1);
    set_all(&trial.blocks[VKP_BOXES], 0);
    check(state, &trial);
}

static void check_constant_average(void **state, const char *problem, vkp_tensor input, double value) {
    vkp_trial trial = vkp_trial_on(problem, input, 0);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    set_all(&trial.blocks[VKP_INPUT], value);
    const double stored = vkp_block_get(&trial.blocks[VKP_INPUT], 0);
    vkp_rig_run_default(*state, &trial);
    EACH_ELEMENT(walk, &trial.blocks[VKP_OUTPUT]) {
        const double got = vkp_block_get(&trial.blocks[VKP_OUTPUT], walk.offset);
        if (!(fabs(got - stored) <= 0x1p-17 * fabs(stored))) {
            vkp_trial_print(&trial);
            vkp_test_fail("the average of %.9g is %.9g", stored, got);
        }
    }
    vkp_trial_free(&trial);
}

static void a_global_pool_over_a_4k_frame(void **state) {
    check_constant_average(state, "onnx.global_average_pool", map(VKP_F32, 1, 1, 2160, 3840), 0.1);
    check_constant_average(state, "onnx.global_average_pool", vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 2, 2160, 3840), 0.7);

    vkp_trial trial =
        vkp_trial_on("torch.adaptive_max_pool output_size=1 return_indices=1", map(VKP_F32, 1, 1, 2160, 3840), 0);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    fill_quickly(&trial.blocks[VKP_INPUT]);
    vkp_block_set(&trial.blocks[VKP_INPUT], 8000001, 9);
    vkp_block_set(&trial.blocks[VKP_INPUT], 8200000, 9);
    vkp_rig_run_default(*state, &trial);
    assert_true(vkp_block_get(&trial.blocks[VKP_OUTPUT], 0) == 9);
    assert_true(vkp_block_get(&trial.blocks[VKP_INDICES], 0) == 8000001);
    vkp_trial_free(&trial);
}

static void integer_sums_beyond_32_bits(void **state) {
    const char *fixed_point = "acl.pooling pool_type=avg global=1 fixed_point_position=3";
    check_constant_average(state, fixed_point, map(VKP_I16, 1, 1, 600, 500), -32767);
    check_constant_average(state, "acl.pooling pool_type=avg global=1 input_scale=1", map(VKP_U8, 1, 1, 2160, 4096),
                           255);
}

static void large_windows(void **state) {
    const vkp_tensor input = map(VKP_F32, 1, 2, 120, 131);
    check_random(state, "torch.max_pool kernel_size=100 stride=3,2 return_indices=1", input, 0, false);
    check_random(state, "torch.max_pool kernel_size=100 stride=9,7", input, 0, true);
    check_random(state, "torch.avg_pool kernel_size=100 stride=7,9 padding=20", input, 0, true);
    check_constant_average(state, "torch.avg_pool kernel_size=100 stride=3,2", input, 0.1);
}

/* One driver ends an invocation's loops after 65535 passes, and says nothing. */
static void more_cells_than_one_invocation_may_visit(void **state) {
    const char *const whole_map[] = {"torchvision.roi_pool output_size=1", "torchvision.roi_align output_size=1",
                                     "torchvision.ps_roi_pool output_size=1"};
    const vkp_tensor input = map(VKP_F32, 1, 1, 320, 330);
    check_random(state, "torch.max_pool kernel_size=300 stride=20 return_indices=1", input, 0, false);
    check_constant_average(state, "torch.avg_pool kernel_size=300 stride=20", input, 0.1);
    check_random(state, "torch.max_unpool kernel_size=1", input, 0, false);
    check_random(state, "torch.adaptive_avg_pool output_size=300", map(VKP_F32, 1, 1, 1, 1), 0, true);
    vkp_trial sampled = vkp_trial_on("torchvision.roi_align layout=nhwc output_size=1 sampling_ratio=150",
                                     vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 300, 300), 1);
    vkp_trial_allocate(&sampled, &(vkp_rng){1});
    set_all(&sampled.blocks[VKP_INPUT], 1);
    vkp_block_set_all(&sampled.blocks[VKP_BOXES], (const double[]){0, 0, 0, 299, 299}, 5);
    check(state, &sampled);
    for (int i = 0; i < COUNT(whole_map); i++) {
        vkp_trial trial = vkp_trial_on(whole_map[i], input, 1);
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        set_all(&trial.blocks[VKP_INPUT], 0.1);
        vkp_block_set(&trial.blocks[VKP_INPUT], 318 * 330 + 100, 0.2);
        vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 0, 329, 319}, 5);
        check(state, &trial);
    }
}

static void an_8_bit_bin_of_many_samples_does_not_wrap(void **state) {
    const char *problem =
        "nnapi.roi_align layout=nchw output_height=1 output_width=1 height_ratio=1 width_ratio=1 input_scale=1";
    vkp_trial trial = vkp_trial_on(problem, map(VKP_U8, 1, 1, 240, 240), 1);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    set_all(&trial.blocks[VKP_INPUT], 200);
    set_all(&trial.blocks[VKP_BATCH_INDICES], 0);
    vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 1920, 1920}, 4);
    check(state, &trial);
}

static void a_bin_of_a_million_cells_keeps_its_accuracy(void **state) {
    const char *const problems[] = {"torchvision.ps_roi_pool output_size=1", "torchvision.roi_align output_size=1"};
    for (int i = 0; i < COUNT(problems); i++) {
        vkp_trial trial = vkp_trial_on(problems[i], map(VKP_F32, 1, 1, 1200, 1200), 1);
        vkp_trial_allocate(&trial, &(vkp_rng){1});
        set_all(&trial.blocks[VKP_INPUT], 0.1);
        vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0, 0, 1200, 1200}, 5);
        check(state, &trial);
    }
}

static void the_gradient_of_many_boxes_on_one_cell_keeps_its_accuracy(void **state) {
    vkp_trial trial =
        vkp_trial_on("torchvision.roi_align output_size=1 sampling_ratio=1", map(VKP_F32, 1, 1, 8, 8), 20000);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    set_all(&trial.blocks[VKP_GRAD_OUTPUT], 0.1);
    EACH_ELEMENT(walk, &trial.blocks[VKP_BOXES]) {
        vkp_block_set(&trial.blocks[VKP_BOXES], walk.offset, walk.at[1] < 3 ? 0 : 4);
    }
    check(state, &trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(more_planes_than_groups),
        RIG_TEST(one_row_of_2_to_the_25_cells),
        cmocka_unit_test(an_roi_input_above_the_buffer_range),
        RIG_TEST(a_hundred_thousand_boxes),
        RIG_TEST(a_global_pool_over_a_4k_frame),
        RIG_TEST(integer_sums_beyond_32_bits),
        RIG_TEST(an_8_bit_bin_of_many_samples_does_not_wrap),
        RIG_TEST(a_bin_of_a_million_cells_keeps_its_accuracy),
        RIG_TEST(the_gradient_of_many_boxes_on_one_cell_keeps_its_accuracy),
        RIG_TEST(large_windows),
        RIG_TEST(more_cells_than_one_invocation_may_visit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
