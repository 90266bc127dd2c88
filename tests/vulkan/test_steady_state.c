/* A frame allocates nothing, creates nothing, submits nothing and takes no lock, even as its sizes change. */
#include <pthread.h>

#include "vulkan/spy.h"
#include "vulkan/workload.h"

/* Of this program's own code and the library's: the linker sends their calls here. */
static int allocations_and_locks;

#define COUNTED(Result, name, parameters, arguments)                                                                   \
    Result __real_##name parameters;                                                                                   \
    Result __wrap_##name parameters;                                                                                   \
    Result __wrap_##name parameters {                                                                                  \
        allocations_and_locks++;                                                                                       \
        return __real_##name arguments;                                                                                \
    }
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *memory, size_t size), (memory, size))
COUNTED(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))

typedef struct frame_work {
    vkp_ring ring;
    vkp_frame frame;
    vkp_profiler *profiler;
    vkp_binding *binding;
} frame_work;

static void run_frame(frame_work *work, int which, int size) {
    vkp_trial trial = vkp_workload_trial(which, size, (uint64_t)size);
    vkp_binding_desc views = vkp_ring_place(&work->ring, &trial);
    const vkp_tensors tensors = {.input = trial.blocks[VKP_INPUT].tensor};
    vkp_frame_begin(&work->frame);

    const int allocations_before = allocations_and_locks;
    const vkp_spy_state before = vkp_spy;
    if (which == WORK_PLAIN) {
        /* Resizing runs the front end within the frame. */
        trial.op = vkp_trial_make(trial.problem, &tensors).op;
    }
    views.op = &trial.op;
    EXPECT_OK(vkp_binding_update(work->binding, &views, &error));
    EXPECT_OK(vkp_cmd_reset_profiler(work->frame.commands, work->profiler, &error));
    const vkp_run_options options = {.label = "frame", .profiler = work->profiler};
    EXPECT_OK(vkp_cmd_run(work->frame.commands, work->binding, &options, &error));
    assert_int_equal(allocations_and_locks, allocations_before);
    assert_int_equal(vkp_spy.calls, before.calls);
    assert_true(vkp_spy.commands > before.commands);

    vkp_frame_finish(&work->frame);
    vkp_ring_verify(&work->ring, views, &trial);
    vkp_trial_free(&trial);
}

static void run_frames(vkp_host *host, bool resizable, vkp_limits caps) {
    static const int sizes[] = {WORK_FULL_SIZE, 5, 11, 1, 8, WORK_FULL_SIZE};
    vkp_host_import_spied(host, (vkp_context_desc){.caps = caps});
    frame_work work = {.ring = vkp_ring_make(&host->handles, 1 << 17),
                       .frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    EXPECT_OK(vkp_profiler_create(host->context, 1, &work.profiler, &error));
    for (int which = 0; which < WORK_COUNT; which++) {
        const int pipelines_before = vkp_spy.pipelines;
        vkp_plan *plan = vkp_workload_plan(host->context, which, (vkp_plan_desc){.resizable = resizable});
        const int allocations_before = allocations_and_locks;
        EXPECT_OK(vkp_binding_create(plan, &work.binding, &error));
        /* The counters do see the library. */
        assert_true(vkp_spy.pipelines > pipelines_before && allocations_and_locks > allocations_before);
        for (int i = 0; i < COUNT(sizes); i++) {
            run_frame(&work, which, resizable ? sizes[i] : WORK_FULL_SIZE);
        }
        vkp_binding_destroy(work.binding);
        vkp_plan_destroy(plan);
    }
    vkp_profiler_destroy(work.profiler);
    vkp_frame_free(&work.frame);
    vkp_ring_free(&work.ring);
}

static void frames_of_one_size_make_nothing(void **state) {
    run_frames(*state, false, (vkp_limits){0});
}

static void resizing_makes_nothing_and_compiles_no_shader(void **state) {
    run_frames(*state, true, (vkp_limits){0});
}

static void nor_does_resizing_at_the_minimum_limits(void **state) {
    run_frames(*state, true, vkp_minimum_limits());
}

int main(void) {
    vkp_host_kind with_labels = HOST_FULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate_setup_teardown(frames_of_one_size_make_nothing, vkp_host_setup, vkp_host_teardown,
                                                 &with_labels),
        cmocka_unit_test_prestate_setup_teardown(resizing_makes_nothing_and_compiles_no_shader, vkp_host_setup,
                                                 vkp_host_teardown, &with_labels),
        HOST_TEST(nor_does_resizing_at_the_minimum_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
