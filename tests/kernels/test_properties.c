/* Relations between runs. test_kernels.c checks that two runs give the same bits. */
#include <string.h>

#include "support/draw.h"
#include "support/fill.h"
#include "support/rig.h"

#define RANDOM_TRIALS 6

/* The same operator on packed tensors of one layout, with the same values. */
static vkp_trial in_layout(const vkp_trial *trial, vkp_layout layout) {
    vkp_tensor input = trial->blocks[VKP_INPUT].tensor;
    input.layout = layout;
    memset(input.strides, 0, sizeof input.strides);
    vkp_trial other = vkp_trial_on(trial->problem, input, trial->blocks[VKP_BOXES].tensor.shape[0]);
    other.number = trial->number;
    vkp_trial_allocate(&other, &(vkp_rng){trial->number});
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if (other.blocks[role].access == VKP_ACCESS_READ) {
            vkp_block_copy(&trial->blocks[role], &other.blocks[role]);
        }
    }
    return other;
}

static void assert_same_elements(const vkp_trial *a, const vkp_trial *b, vkp_role role) {
    vkp_walk other = vkp_walk_start(&b->blocks[role]);
    EACH_ELEMENT(walk, &a->blocks[role]) {
        const double value = vkp_block_get(&a->blocks[role], walk.offset);
        if (!vkp_same_value(value, vkp_block_get(&b->blocks[role], other.offset))) {
            vkp_trial_print(a);
            vkp_test_fail("the layouts differ in element %d of %s", (int)walk.number, vkp_role_name(role));
        }
        vkp_walk_next(&other);
    }
}

/* Exact results are equal. Sums in channels-last order meet the bound that was worked out channels first. */
static void layouts_agree(void **state) {
    vkp_rng numbers = vkp_draw_numbers("layouts");
    for (int done = 0; done < RANDOM_TRIALS * vkp_settings_read().scale;) {
        vkp_trial trial = vkp_draw_trial(vkp_draw_number(&numbers));
        if (vkp_trial_description(&trial)->backward || vkp_op_access(&trial.op, VKP_OFFSETS) != VKP_ACCESS_NONE) {
            continue;
        }
        vkp_trial_fill(&trial, FILL_VARIED, trial.number);
        vkp_trial first = in_layout(&trial, VKP_NCHW);
        vkp_trial last = in_layout(&trial, VKP_NHWC);
        vkp_trial after = vkp_trial_copy(&first);
        vkp_expectation expectation = vkp_expectation_make(&first);
        vkp_rig_run_default(*state, &after);
        vkp_rig_run_default(*state, &last);
        assert_same_elements(&after, &last, VKP_INDICES);
        if (expectation.exact) {
            assert_same_elements(&after, &last, VKP_OUTPUT);
        }
        vkp_block_copy(&last.blocks[VKP_OUTPUT], &after.blocks[VKP_OUTPUT]);
        vkp_assert_met(&expectation, &after);
        vkp_expectation_free(&expectation);
        vkp_trial *const all[] = {&trial, &first, &last, &after};
        for (int i = 0; i < COUNT(all); i++) {
            vkp_trial_free(all[i]);
        }
        done++;
    }
}

/* Cuts the output at random places, and runs each part. A part may be empty. */
static void run_in_parts(const vkp_rig *rig, const vkp_binding *binding, const vkp_tensor *output, vkp_rng *rng) {
    vkp_region parts[8] = {0};
    memcpy(parts[0].end, output->shape, sizeof parts[0].end);
    for (int count = 1; count < COUNT(parts); count++) {
        vkp_region *cut = &parts[vkp_rng_int(rng, 0, count - 1)];
        const int axis = vkp_rng_int(rng, 0, output->rank - 1);
        parts[count] = *cut;
        cut->end[axis] = parts[count].begin[axis] = vkp_rng_int(rng, (int)cut->begin[axis], (int)cut->end[axis]);
    }
    for (int i = 0; i < COUNT(parts); i++) {
        vkp_rig_submit(rig, binding, &parts[i]);
    }
}

static void assert_parts_equal_whole(const vkp_rig *rig, const vkp_plan *plan, vkp_trial whole, vkp_rng *rng) {
    whole.has_region = false;
    vkp_trial_fill(&whole, FILL_VARIED, whole.number);
    vkp_trial parts = vkp_trial_copy(&whole);
    vkp_upload upload = vkp_upload_make(rig, plan, &parts);
    vkp_binding *binding = vkp_rig_bind(plan, &upload.views);
    run_in_parts(rig, binding, &parts.blocks[VKP_OUTPUT].tensor, rng);
    vkp_binding_destroy(binding);
    vkp_upload_finish(&upload, &parts);
    vkp_rig_run(rig, plan, &whole);
    if (!vkp_trial_equals(&whole, &parts)) {
        vkp_trial_print(&whole);
        vkp_test_fail("the parts differ from the whole");
    }
    vkp_trial_free(&parts);
    vkp_trial_free(&whole);
}

/* That one part writes nothing else is checked wherever a random trial has a region. */
static void the_parts_of_a_split_equal_the_whole(void **state) {
    static const char *const kernels[] = {"generic",      "window_blocks", "window_planes", "window_bands",
                                          "window_teams", "roi_bins",      "roi_strips",    "roi_samples"};
    vkp_rng numbers = vkp_draw_numbers("splits");
    for (int done = 0; done < COUNT(kernels) * vkp_settings_read().scale;) {
        const vkp_trial whole = vkp_draw_trial(vkp_draw_number(&numbers));
        vkp_plan *plan = whole.has_region ? vkp_rig_plan(*state, &whole, kernels[done % COUNT(kernels)]) : NULL;
        if (plan != NULL) {
            assert_parts_equal_whole(*state, plan, whole, &numbers);
            vkp_plan_destroy(plan);
            done++;
        }
    }
}

/* Each has several tiles along every axis that it pools, and a region that starts and ends within them. */
static void large_windows_split_without_scratch(void **state) {
    const struct {
        const char *problem;
        vkp_tensor input;
        vkp_region region;
    } cases[] = {
        {"acl.pooling pool_type=avg pool_size_x=13 pool_size_y=11 pad_left=6 pad_top=5 pad_right=2",
         vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 2, 14, 601),
         {{1, 0, 2, 7}, {2, 2, 8, 590}}},
        {"torch.max_pool layout=nhwc kernel_size=15 stride=2,1 padding=7 dilation=1,2 return_indices=1",
         vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 19, 17, 83),
         {{0, 1, 1, 3}, {1, 18, 9, 68}}},
        {"torch.avg_pool kernel_size=7 stride=1 padding=3 count_include_pad=0",
         {.type = VKP_BF16, .rank = 5, .shape = {1, 2, 9, 23, 41}},
         {{0, 0, 1, 2, 3}, {1, 2, 8, 22, 40}}},
    };
    vkp_rng numbers = vkp_draw_numbers("large splits");
    for (int i = 0; i < COUNT(cases); i++) {
        vkp_trial trial = vkp_trial_on(cases[i].problem, cases[i].input, 0);
        trial.has_region = true;
        trial.region = cases[i].region;
        vkp_plan *plan = vkp_rig_plan(*state, &trial, NULL);
        assert_int_equal(vkp_plan_get_info(plan)->scratch_size, 0);
        assert_parts_equal_whole(*state, plan, trial, &numbers);
        vkp_plan_destroy(plan);
        vkp_rig_assert_fills(*state, trial, NULL, FILL_VARIED, 4);
    }
}

/* Few windows, so that groups share each and a second pass merges their sums. */
static void shared_windows_split(void **state) {
    vkp_trial trial = vkp_trial_on("onnx.global_average_pool", vkp_tensor_2d(VKP_F16, VKP_NHWC, 2, 24, 90, 100), 0);
    trial.has_region = true;
    trial.region = (vkp_region){{1, 3, 0, 0}, {2, 21, 1, 1}};
    vkp_plan *plan = vkp_rig_plan(*state, &trial, "window_teams");
    assert_parts_equal_whole(*state, plan, trial, &(vkp_rng){1});
    vkp_plan_destroy(plan);
    assert_int_equal(vkp_rig_assert_fills(*state, trial, "window_teams", FILL_VARIED, 2), 2);
}

#define SLICES 3

static vkp_status record_slices(VkCommandBuffer commands, void *user, vkp_error *error) {
    vkp_binding *const *bindings = user;
    vkp_status status = VKP_OK;
    for (int i = 0; i < SLICES && status == VKP_OK; i++) {
        status = vkp_cmd_run(commands, bindings[i], NULL, error);
    }
    return status;
}

/* Three runs with no barrier between them fill one channel each of interleaved bytes, so every word has several
 * writers at once on a device that overlaps dispatches. The layer sees only that their ranges meet. */
static void neighbours_in_one_word_may_be_written_at_the_same_time(void **state) {
    vkp_rig *rig = *state;
    const char *problem = "torch.max_pool kernel_size=2 stride=1";
    vkp_trial whole = vkp_trial_on(problem, vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, SLICES, 60, 62), 0);
    vkp_trial_fill(&whole, FILL_PLAIN, 1);
    vkp_tensors tensors = {.input = whole.blocks[VKP_INPUT].tensor, .output = whole.blocks[VKP_OUTPUT].tensor};
    tensors.input.shape[1] = tensors.output.shape[1] = 1;
    vkp_trial slice = vkp_trial_make(problem, &tensors);
    slice.alignment = 1;
    vkp_plan *plan = vkp_rig_plan(rig, &slice, NULL);
    vkp_expectation expectation = vkp_expectation_make(&whole);
    vkp_trial after = vkp_trial_copy(&whole);
    vkp_upload upload = vkp_upload_make(rig, plan, &whole);
    vkp_binding *bindings[SLICES];
    assert_int_equal(vkp_plan_get_info(plan)->scratch_size, 0);
    for (int i = 0; i < SLICES; i++) {
        bindings[i] = vkp_rig_bind(plan, &upload.views);
        upload.views.input.offset++;
        upload.views.output.offset++;
    }
    rig->planted = "SYNC-HAZARD-WRITE-AFTER";
    EXPECT_OK(vkp_submit(rig->context, record_slices, bindings, &error));
    for (int i = 0; i < SLICES; i++) {
        vkp_binding_destroy(bindings[i]);
    }
    vkp_upload_finish(&upload, &after);
    vkp_assert_met(&expectation, &after);
    vkp_plan_destroy(plan);
    vkp_expectation_free(&expectation);
    vkp_trial_free(&after);
    vkp_trial_free(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(layouts_agree),
        RIG_TEST(the_parts_of_a_split_equal_the_whole),
        RIG_TEST(large_windows_split_without_scratch),
        RIG_TEST_ALL_CORES(shared_windows_split),
        RIG_TEST(neighbours_in_one_word_may_be_written_at_the_same_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
