/* What a context holds after many runs, shapes and plans. */
#include <stdlib.h>

#include "vulkan/kept_plans.h"
#include "vulkan/spy.h"
#include "vulkan/workload.h"

static vkp_context *spied_context(vkp_host *host) {
    host->handles.queue = host->queue;
    vkp_host_import_spied(host, (vkp_context_desc){.allocation_callbacks = &vkp_spy_callbacks});
    return host->context;
}

static void assert_nothing_is_left(vkp_host *host) {
    vkp_host_import(host, (vkp_context_desc){0});
    assert_int_equal(vkp_spy.objects, 0);
    assert_int_equal(vkp_spy.host_blocks, 0);
    assert_int_equal(vkp_spy.sets, 0);
}

/* Each number gives another operator of one pass. */
static vkp_trial shape(int number) {
    return vkp_trial_on("torch.max_pool kernel_size=1", vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 2, 2 + number), 0);
}

/* Frees the trial. Its result is checked unless the shaders are empty. */
static void run(vkp_context *context, vkp_trial trial) {
    vkp_expectation expectation = vkp_expectation_make(&trial);
    vkp_trial after = vkp_trial_copy(&trial);
    const vkp_arrays arrays = vkp_trial_arrays(&after);
    EXPECT_OK(vkp_run(context, &after.op, &arrays, &error));
    if (!vkp_spy.empties_shaders) {
        vkp_assert_met(&expectation, &after);
    }
    vkp_trial_free(&after);
    vkp_expectation_free(&expectation);
    vkp_trial_free(&trial);
}

static vkp_trial filled(vkp_trial trial) {
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    return trial;
}

static void a_repeated_run_builds_nothing_and_submits_once(void **state) {
    vkp_context *context = spied_context(*state);
    for (int which = 0; which < WORK_COUNT; which++) {
        run(context, vkp_workload_trial(which, 4, 1));
    }
    const vkp_spy_state before = vkp_spy;
    for (int which = 0; which < WORK_COUNT; which++) {
        run(context, vkp_workload_trial(which, 4, 2));
    }
    assert_int_equal(vkp_spy.pipelines, before.pipelines);
    assert_int_equal(vkp_spy.submissions, before.submissions + WORK_COUNT);
    assert_int_equal(vkp_spy.objects, before.objects);
    assert_int_equal(vkp_spy.host_blocks, before.host_blocks);
    assert_nothing_is_left(*state);
}

static void small_and_large_runs_leave_the_gaps_of_an_output(void **state) {
    vkp_context *context = spied_context(*state);
    for (int64_t width = 4; width <= 4 << 15; width <<= 15) {
        vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 4, width),
                               .output = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, width / 2)};
        run(context, filled(vkp_trial_make("torch.max_pool kernel_size=2", &tensors)));
        tensors.output.strides[0] = tensors.output.strides[1] = 2 * width;
        tensors.output.strides[2] = width;
        tensors.output.strides[3] = 1;
        run(context, filled(vkp_trial_make("torch.max_pool kernel_size=2", &tensors)));
    }
    /* The large ones have a submission for each tensor too. */
    assert_int_equal(vkp_spy.submissions, 2 * 1 + 2 * 3);
    assert_nothing_is_left(*state);
}

static void new_shapes_replace_the_plans_used_longest_ago(void **state) {
    vkp_context *context = spied_context(*state);
    vkp_spy.empties_shaders = true;
    int objects_when_full = 0;
    for (int number = 1; number <= 2 * KEPT_PLANS; number++) {
        run(context, filled(shape(0)));
        run(context, filled(shape(number)));
        objects_when_full = number == KEPT_PLANS ? vkp_spy.objects : objects_when_full;
    }
    assert_int_equal(vkp_spy.pipelines, 1 + 2 * KEPT_PLANS);
    assert_int_equal(vkp_spy.objects, objects_when_full);
    assert_nothing_is_left(*state);
}

/* As when more threads run at once than plans are kept. */
static void a_borrowed_plan_is_never_replaced(void **state) {
    vkp_context *context = spied_context(*state);
    vkp_spy.empties_shaders = true;
    vkp_plan *plans[KEPT_PLANS + 1];
    for (int i = 0; i < COUNT(plans); i++) {
        const vkp_trial trial = shape(i);
        EXPECT_OK(vkp_kept_plans_borrow(context, &trial.op, &plans[i], &error));
    }
    run(context, filled(shape(0)));
    assert_int_equal(vkp_spy.pipelines, COUNT(plans));
    for (int i = 0; i < COUNT(plans); i++) {
        vkp_kept_plans_give_back(context, plans[i]);
    }
    assert_nothing_is_left(*state);
}

static bool planning_uses_the_cache(vkp_context *context, int number) {
    const vkp_trial trial = shape(number);
    vkp_plan *plan = NULL;
    EXPECT_OK(vkp_plan_create(context, &(vkp_plan_desc){.op = &trial.op}, &plan, &error));
    vkp_plan_destroy(plan);
    return vkp_spy.last_cache != VK_NULL_HANDLE;
}

static void the_pipeline_cache_stops_growing_with_the_modules(void **state) {
    vkp_context *context = spied_context(*state);
    const bool caches = !vkp_is_swiftshader(&context->physical);
    assert_int_equal(planning_uses_the_cache(context, 0), caches);
    const size_t bytes = MODULES_MOST_BYTES - vkp_modules_list(context->modules).bytes - sizeof(vkp_module_key) - 64;
    void *code = vkp_test_allocate(bytes);
    EXPECT_OK(vkp_modules_keep(context->modules, &(vkp_module_key){0}, code, bytes, &error));
    free(code);
    assert_false(planning_uses_the_cache(context, 1));
    assert_int_equal(planning_uses_the_cache(context, 0), caches);
    assert_nothing_is_left(*state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(a_repeated_run_builds_nothing_and_submits_once),
        HOST_TEST(small_and_large_runs_leave_the_gaps_of_an_output),
        HOST_TEST(new_shapes_replace_the_plans_used_longest_ago),
        HOST_TEST(a_borrowed_plan_is_never_replaced),
        HOST_TEST(the_pipeline_cache_stops_growing_with_the_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
