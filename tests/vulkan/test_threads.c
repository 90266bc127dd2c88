/* Several threads share one context. They only keep their errors: the main thread does all the asserting. */
#include <pthread.h>
#include <stdlib.h>

#include "vulkan/workload.h"

#define THREADS WORK_COUNT
#define ROUNDS 4

typedef struct worker {
    vkp_context *context;
    pthread_barrier_t *start;
    vkp_trial trial;
    vkp_binding_desc views;
    vkp_frame frame;
    vkp_plan *plan;
    vkp_binding *binding;
    const vkp_plan *shared_plan;
    const vkp_binding *shared_binding;
    vkp_profiler *profiler;
    vkp_status status;
    vkp_error error;
} worker;

static worker *make_workers(vkp_context *context) {
    worker *workers = vkp_test_allocate(THREADS * sizeof *workers);
    for (int i = 0; i < THREADS; i++) {
        workers[i].context = context;
    }
    return workers;
}

static void run_workers(worker *workers, void *(*work)(void *)) {
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, THREADS), 0);
    for (int i = 0; i < THREADS; i++) {
        workers[i].start = &start;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_int_equal(pthread_barrier_destroy(&start), 0);
    for (int i = 0; i < THREADS; i++) {
        vkp_expect_error(workers[i].status, &workers[i].error, VKP_ERROR_NONE, __FILE__, __LINE__);
    }
}

static vkp_status plan_and_bind(worker *w) {
    vkp_binding_destroy(w->binding);
    vkp_plan_destroy(w->plan);
    w->binding = NULL;
    vkp_status status = vkp_plan_create(w->context, &(vkp_plan_desc){.op = &w->trial.op}, &w->plan, &w->error);
    status = status != VKP_OK ? status : vkp_binding_create(w->plan, &w->binding, &w->error);
    return status != VKP_OK ? status : vkp_binding_update(w->binding, &w->views, &w->error);
}

static void record(worker *w, const vkp_binding *binding) {
    if (w->status == VKP_OK) {
        w->status = vkp_cmd_run(w->frame.commands, binding, &(vkp_run_options){.profiler = w->profiler}, &w->error);
    }
}

static void *plan_bind_and_record(void *argument) {
    worker *w = argument;
    (void)pthread_barrier_wait(w->start);
    for (int round = 0; round < 2 && w->status == VKP_OK; round++) {
        w->status = plan_and_bind(w);
    }
    (void)pthread_barrier_wait(w->start);
    record(w, w->binding);
    return NULL;
}

static void *bind_the_shared_plan_and_record(void *argument) {
    worker *w = argument;
    (void)pthread_barrier_wait(w->start);
    w->status = vkp_binding_create(w->shared_plan, &w->binding, &w->error);
    w->status = w->status != VKP_OK ? w->status : vkp_binding_update(w->binding, &w->views, &w->error);
    record(w, w->binding);
    return NULL;
}

static void *record_the_shared_binding(void *argument) {
    worker *w = argument;
    (void)pthread_barrier_wait(w->start);
    record(w, w->shared_binding);
    return NULL;
}

/* Each worker records into a secondary command buffer, and into one profiler. */
static void record_in_threads(const vkp_host *host, worker *workers, void *(*work)(void *)) {
    const vkp_frame frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_profiler *profiler = NULL;
    EXPECT_OK(vkp_profiler_create(host->context, THREADS, &profiler, &error));
    vkp_frame_begin(&frame);
    EXPECT_OK(vkp_cmd_reset_profiler(frame.commands, profiler, &error));
    for (int i = 0; i < THREADS; i++) {
        workers[i].profiler = profiler;
        workers[i].frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        vkp_frame_begin(&workers[i].frame);
    }
    run_workers(workers, work);
    for (int i = 0; i < THREADS; i++) {
        vkp_frame_end(&workers[i].frame);
        vkp_cmd_compute_barrier(frame.commands);
        vkCmdExecuteCommands(frame.commands, 1, &workers[i].frame.commands);
    }
    vkp_frame_finish(&frame);
    vkp_timing timings[THREADS];
    uint32_t count = 0;
    EXPECT_OK(vkp_profiler_read(profiler, timings, THREADS, &count, &error));
    assert_int_equal(count, THREADS);
    for (int i = 0; i < THREADS; i++) {
        assert_true(timings[i].ready);
        vkp_frame_free(&workers[i].frame);
    }
    vkp_profiler_destroy(profiler);
    vkp_frame_free(&frame);
}

static void verify_and_free(const vkp_ring *ring, worker *workers, int with_trials) {
    for (int i = 0; i < with_trials; i++) {
        vkp_ring_verify(ring, workers[i].views, &workers[i].trial);
        vkp_binding_destroy(workers[i].binding);
        vkp_plan_destroy(workers[i].plan);
        vkp_trial_free(&workers[i].trial);
    }
    vkp_ring_free(ring);
    free(workers);
}

static void give_trial(worker *w, vkp_ring *ring, int which, int seed) {
    w->trial = vkp_workload_trial(which, WORK_FULL_SIZE, (uint64_t)seed);
    w->views = vkp_ring_place(ring, &w->trial);
}

static void threads_plan_bind_and_record_at_once(void **state) {
    const vkp_host *host = *state;
    worker *workers = make_workers(host->context);
    vkp_ring ring = vkp_ring_make(&host->handles, 1 << 18);
    for (int i = 0; i < THREADS; i++) {
        give_trial(&workers[i], &ring, i, i);
    }
    record_in_threads(host, workers, plan_bind_and_record);
    verify_and_free(&ring, workers, THREADS);
}

static void threads_share_one_plan(void **state) {
    const vkp_host *host = *state;
    worker *workers = make_workers(host->context);
    vkp_ring ring = vkp_ring_make(&host->handles, 1 << 18);
    vkp_plan *plan = vkp_workload_plan(host->context, WORK_TWO_STAGES, (vkp_plan_desc){.resizable = true});
    for (int i = 0; i < THREADS; i++) {
        give_trial(&workers[i], &ring, WORK_TWO_STAGES, i);
        workers[i].shared_plan = plan;
    }
    record_in_threads(host, workers, bind_the_shared_plan_and_record);
    verify_and_free(&ring, workers, THREADS);
    vkp_plan_destroy(plan);
}

static void threads_record_one_binding(void **state) {
    const vkp_host *host = *state;
    worker *workers = make_workers(host->context);
    vkp_ring ring = vkp_ring_make(&host->handles, 1 << 18);
    give_trial(&workers[0], &ring, WORK_TWO_STAGES, 1);
    assert_int_equal(plan_and_bind(&workers[0]), VKP_OK);
    for (int i = 0; i < THREADS; i++) {
        workers[i].shared_binding = workers[0].binding;
    }
    record_in_threads(host, workers, record_the_shared_binding);
    verify_and_free(&ring, workers, 1);
}

static void *run_on_host_arrays(void *argument) {
    worker *w = argument;
    const vkp_arrays arrays = vkp_trial_arrays(&w->trial);
    (void)pthread_barrier_wait(w->start);
    for (int round = 0; round < ROUNDS && w->status == VKP_OK; round++) {
        w->status = vkp_run(w->context, &w->trial.op, &arrays, &w->error);
    }
    return NULL;
}

/* Two threads run each operator, on values of their own. */
static void threads_share_the_contexts_queue_and_plans(void **state) {
    const vkp_rig *rig = *state;
    worker *workers = make_workers(rig->context);
    for (int i = 0; i < THREADS; i++) {
        workers[i].trial = vkp_workload_trial(i / 2, WORK_FULL_SIZE, (uint64_t)i);
    }
    run_workers(workers, run_on_host_arrays);
    for (int i = 0; i < THREADS; i++) {
        vkp_trial before = vkp_workload_trial(i / 2, WORK_FULL_SIZE, (uint64_t)i);
        vkp_expectation expectation = vkp_expectation_make(&before);
        vkp_assert_met(&expectation, &workers[i].trial);
        vkp_expectation_free(&expectation);
        vkp_trial_free(&before);
        vkp_trial_free(&workers[i].trial);
    }
    free(workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(threads_plan_bind_and_record_at_once),
        HOST_TEST(threads_share_one_plan),
        HOST_TEST(threads_record_one_binding),
        RIG_TEST(threads_share_the_contexts_queue_and_plans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
