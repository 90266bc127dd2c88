/* Vulkan promises a device only 4,096 allocations, so bindings and buffers share them. */
#include <stdlib.h>
#include <string.h>

#include "vulkan/spy.h"
#include "vulkan/workload.h"

#define MANY 4200
/* The uniforms' block, and a spare one. */
#define MOST_LEFT 2

static int live_memories(void) {
    return vkp_spy.memories - vkp_spy.freed_memories;
}

/* Each gets other values, and nothing orders their runs: the validation layer would report any scratch in common. */
static void run_together(const vkp_host *host, vkp_binding *const *bindings) {
    enum { RUNS = 6 };
    static const int chosen[RUNS] = {0, 1, 2, MANY / 2, MANY - 2, MANY - 1};
    vkp_ring ring = vkp_ring_make(&host->handles, 1 << 18);
    const vkp_frame frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_trial trials[RUNS];
    vkp_binding_desc views[RUNS];
    vkp_frame_begin(&frame);
    for (int i = 0; i < RUNS; i++) {
        trials[i] = vkp_workload_trial(WORK_TWO_STAGES, WORK_FULL_SIZE, (uint64_t)i);
        views[i] = vkp_ring_place(&ring, &trials[i]);
        EXPECT_OK(vkp_binding_update(bindings[chosen[i]], &views[i], &error));
        EXPECT_OK(vkp_cmd_run(frame.commands, bindings[chosen[i]], NULL, &error));
    }
    vkp_frame_finish(&frame);
    for (int i = 0; i < RUNS; i++) {
        vkp_ring_verify(&ring, views[i], &trials[i]);
        vkp_trial_free(&trials[i]);
    }
    vkp_frame_free(&frame);
    vkp_ring_free(&ring);
}

/* A resizable plan's bindings have uniforms of their own, besides their scratch. */
static void bindings_share_allocations_and_give_them_back(void **state) {
    vkp_host *host = *state;
    vkp_host_import_spied(host, (vkp_context_desc){0});
    vkp_plan *plan =
        vkp_workload_plan(host->context, WORK_TWO_STAGES, (vkp_plan_desc){.name = "blur", .resizable = true});
    assert_true(vkp_plan_get_info(plan)->scratch_size > 0);
    vkp_binding **bindings = vkp_test_allocate(MANY * sizeof *bindings);
    for (int i = 0; i < MANY; i++) {
        vkp_spy.last_buffer_name[0] = '\0';
        EXPECT_OK(vkp_binding_create(plan, &bindings[i], &error));
        assert_string_equal(vkp_spy.last_buffer_name, "blur: scratch");
    }
    const int memories = vkp_spy.memories;
    assert_in_range(memories, MOST_LEFT + 1, MANY / 64);

    for (int i = 1; i < MANY; i += 2) {
        vkp_binding_destroy(bindings[i]);
        EXPECT_OK(vkp_binding_create(plan, &bindings[i], &error));
    }
    assert_int_equal(vkp_spy.memories, memories);
    run_together(host, bindings);

    for (int i = 0; i < MANY; i++) {
        vkp_binding_destroy(bindings[i]);
    }
    assert_in_range(live_memories(), 0, MOST_LEFT);
    free(bindings);
    vkp_plan_destroy(plan);
    vkp_host_import(host, (vkp_context_desc){0});
    assert_int_equal(live_memories(), 0);
}

static vkp_buffer *buffer_of(vkp_context *context, int value) {
    vkp_buffer *buffer = NULL;
    EXPECT_OK(vkp_buffer_create(context, &(vkp_buffer_desc){.size = sizeof value}, &buffer, &error));
    EXPECT_OK(vkp_buffer_upload(buffer, 0, &value, sizeof value, &error));
    return buffer;
}

static void check_and_destroy(vkp_buffer *buffer, int expected) {
    int value = -1;
    EXPECT_OK(vkp_buffer_download(buffer, 0, &value, sizeof value, &error));
    assert_int_equal(value, expected);
    vkp_buffer_destroy(buffer);
}

static vkp_context *spied_context(vkp_host *host) {
    host->handles.queue = host->queue;
    vkp_host_import_spied(host, (vkp_context_desc){0});
    return host->context;
}

static void buffers_and_their_staging_share_allocations(void **state) {
    vkp_context *context = spied_context(*state);
    vkp_buffer *buffers[64];
    for (int i = 0; i < COUNT(buffers); i++) {
        buffers[i] = buffer_of(context, i);
    }
    for (int i = 0; i < COUNT(buffers); i++) {
        check_and_destroy(buffers[i], i);
    }
    /* The buffers, and staging memory for each direction. */
    assert_in_range(vkp_spy.memories, 2, 3);
}

static void a_full_heap_still_serves_what_fits(void **state) {
    vkp_context *context = spied_context(*state);
    vkp_spy.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    vkp_spy.failing_call = vkp_spy.calls + 2;
    check_and_destroy(buffer_of(context, 7), 7);
    assert_string_equal(vkp_spy.failed, "vkAllocateMemory");

    vkp_spy.answering = "vkAllocateMemory";
    vkp_buffer *buffer = NULL;
    vkp_error error = {0};
    (void)vkp_buffer_create(context, &(vkp_buffer_desc){.size = 3000000, .name = "weights"}, &buffer, &error);
    assert_int_equal(error.id, VKP_ERROR_DEVICE_MEMORY);
    assert_non_null(strstr(error.message, "3000000 bytes of weights"));
}

int main(void) {
    vkp_host_kind with_names = HOST_FULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate_setup_teardown(bindings_share_allocations_and_give_them_back, vkp_host_setup,
                                                 vkp_host_teardown, &with_names),
        HOST_TEST(buffers_and_their_staging_share_allocations),
        HOST_TEST(a_full_heap_still_serves_what_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
