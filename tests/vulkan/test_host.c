/* Real work on the host's device, in the host's buffers and command buffers. With the argument `compute-only` it runs
 * on a queue family without graphics, which the software drivers lack. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spirv/specialize.h"
#include "vulkan/context.h"
#include "vulkan/spy.h"
#include "vulkan/workload.h"

#define IN_FLIGHT 3
#define FRAMES 10
#define RING_BYTES 400000

typedef struct slot {
    vkp_frame frame;
    vkp_binding *bindings[WORK_COUNT];
    vkp_trial trials[WORK_COUNT];
    vkp_binding_desc views[WORK_COUNT];
} slot;

typedef struct frame_loop {
    vkp_plan *plans[WORK_COUNT];
    vkp_ring ring;
    vkp_ring scratch; /* One range serves every operator of every frame, and the host's shader between them. */
    vkp_ring noise;
    vkp_copier scribbler;
    slot slots[IN_FLIGHT];
} frame_loop;

static void submit_frame(frame_loop *loop, slot *s, int number) {
    vkp_frame_begin(&s->frame);
    for (int i = 0; i < WORK_COUNT; i++) {
        s->trials[i] = vkp_workload_trial(i, WORK_FULL_SIZE, (uint64_t)number);
        s->views[i] = vkp_ring_place(&loop->ring, &s->trials[i]);
        const VkDeviceSize offset = 16 * (VkDeviceSize)(number % 4);
        s->views[i].scratch = (vkp_buffer_view){loop->scratch.buffer, offset, loop->scratch.size - offset};
        EXPECT_OK(vkp_binding_update(s->bindings[i], &s->views[i], &error));
        vkp_cmd_compute_barrier(s->frame.commands);
        vkp_cmd_copy(s->frame.commands, &loop->scribbler, 0, 0, loop->scratch.size);
        vkp_cmd_compute_barrier(s->frame.commands);
        EXPECT_OK(vkp_cmd_run(s->frame.commands, s->bindings[i], NULL, &error));
    }
    vkp_frame_end(&s->frame);
    vkp_frame_submit(&s->frame);
}

static void retire_frame(const frame_loop *loop, slot *s) {
    vkp_frame_wait(&s->frame);
    for (int i = 0; i < WORK_COUNT; i++) {
        vkp_ring_verify(&loop->ring, s->views[i], &s->trials[i]);
        vkp_trial_free(&s->trials[i]);
    }
}

static frame_loop *start_loop(const vkp_host *host) {
    frame_loop *loop = vkp_test_allocate(sizeof *loop);
    size_t scratch_size = 0;
    for (int i = 0; i < WORK_COUNT; i++) {
        loop->plans[i] = vkp_workload_plan(host->context, i, (vkp_plan_desc){.host_scratch = true});
        const size_t size = vkp_plan_get_info(loop->plans[i])->scratch_size;
        scratch_size = size > scratch_size ? size : scratch_size;
    }
    assert_true(scratch_size > 0);
    loop->ring = vkp_ring_make(&host->handles, RING_BYTES);
    loop->scratch = vkp_ring_make(&host->handles, scratch_size + 64);
    loop->noise = vkp_ring_make(&host->handles, loop->scratch.size);
    loop->scribbler = vkp_copier_make(host->handles.device, loop->noise.buffer, loop->scratch.buffer);
    for (slot *s = loop->slots; s < loop->slots + IN_FLIGHT; s++) {
        s->frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        for (int i = 0; i < WORK_COUNT; i++) {
            EXPECT_OK(vkp_binding_create(loop->plans[i], &s->bindings[i], &error));
        }
    }
    return loop;
}

static void end_loop(frame_loop *loop) {
    for (slot *s = loop->slots; s < loop->slots + IN_FLIGHT; s++) {
        vkp_frame_free(&s->frame);
        for (int i = 0; i < WORK_COUNT; i++) {
            vkp_binding_destroy(s->bindings[i]);
        }
    }
    for (int i = 0; i < WORK_COUNT; i++) {
        vkp_plan_destroy(loop->plans[i]);
    }
    vkp_copier_free(&loop->scribbler);
    vkp_ring_free(&loop->noise);
    vkp_ring_free(&loop->scratch);
    vkp_ring_free(&loop->ring);
    free(loop);
}

static void three_frames_fly_on_a_ring_with_aliased_scratch(void **state) {
    frame_loop *loop = start_loop(*state);
    int wraps = 0;
    for (int number = 0; number < FRAMES + IN_FLIGHT; number++) {
        slot *s = &loop->slots[number % IN_FLIGHT];
        const size_t before = loop->ring.next;
        if (number >= IN_FLIGHT) {
            retire_frame(loop, s);
        }
        if (number < FRAMES) {
            submit_frame(loop, s, number);
        }
        wraps += loop->ring.next < before;
    }
    assert_in_range(wraps, 1, FRAMES / (IN_FLIGHT + 1));
    end_loop(loop);
}

/* One operator, bound to pieces of a ring. */
typedef struct bound_work {
    vkp_ring ring;
    vkp_trial trial;
    vkp_plan *plan;
    vkp_binding_desc views;
    vkp_binding *binding;
    vkp_frame frame; /* Begun. */
} bound_work;

static bound_work bind_trial(const vkp_host *host, vkp_trial trial) {
    bound_work work = {.ring = vkp_ring_make(&host->handles, RING_BYTES), .trial = trial};
    EXPECT_OK(vkp_plan_create(host->context, &(vkp_plan_desc){.op = &trial.op, .name = "pool"}, &work.plan, &error));
    work.views = vkp_ring_place(&work.ring, &work.trial);
    work.binding = vkp_rig_bind(work.plan, &work.views);
    work.frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_frame_begin(&work.frame);
    return work;
}

static bound_work bind_work(const vkp_host *host, int which) {
    return bind_trial(host, vkp_workload_trial(which, WORK_FULL_SIZE, 1));
}

static void verify_and_free(bound_work *work) {
    vkp_ring_verify(&work->ring, work->views, &work->trial);
    vkp_frame_free(&work->frame);
    vkp_binding_destroy(work->binding);
    vkp_plan_destroy(work->plan);
    vkp_trial_free(&work->trial);
    vkp_ring_free(&work->ring);
}

static void run_work(const vkp_host *host, int which) {
    bound_work work = bind_work(host, which);
    EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, NULL, &error));
    vkp_frame_finish(&work.frame);
    verify_and_free(&work);
}

static void a_secondary_buffer_is_recorded_once_and_submitted_again(void **state) {
    for (int which = 0; which < WORK_COUNT; which++) {
        bound_work work = bind_work(*state, which);
        const vkp_frame secondary = vkp_frame_make(*state, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        vkp_frame_begin(&secondary);
        EXPECT_OK(vkp_cmd_run(secondary.commands, work.binding, NULL, &error));
        vkp_frame_end(&secondary);
        vkCmdExecuteCommands(work.frame.commands, 1, &secondary.commands);
        vkp_frame_finish(&work.frame);
        for (uint64_t seed = 2; seed < 5; seed++) {
            vkp_ring_verify(&work.ring, work.views, &work.trial);
            vkp_trial_free(&work.trial);
            work.trial = vkp_workload_trial(which, WORK_FULL_SIZE, seed);
            vkp_ring_store(&work.ring, work.views, &work.trial);
            vkp_frame_submit(&work.frame);
            vkp_frame_wait(&work.frame);
        }
        vkp_frame_free(&secondary);
        verify_and_free(&work);
    }
}

/* Moves a block's elements to `staging`, and records the host's shader that puts them back. */
static void write_on_device(const bound_work *work, vkp_role role, vkp_ring *staging, const vkp_copier *writer) {
    vkp_binding_desc views = work->views;
    const size_t offset = vkp_binding_desc_at(&views, role)->offset;
    const size_t size = vkp_tensor_bytes(&work->trial.blocks[role].tensor);
    const size_t staged = vkp_ring_take(staging, size);
    memcpy(staging->bytes + staged, work->ring.bytes + offset, size);
    memset(work->ring.bytes + offset, 0, size);
    vkp_cmd_copy(work->frame.commands, writer, staged, offset, size);
    vkp_cmd_compute_barrier(work->frame.commands);
}

static void boxes_and_their_count_come_from_an_earlier_shader(void **state) {
    const vkp_host *host = *state;
    const double counts[] = {0, 5, WORK_FULL_SIZE, WORK_FULL_SIZE + 1, UINT32_MAX};
    for (int i = 0; i < 2 * COUNT(counts); i++) {
        vkp_trial trial = vkp_workload_trial(WORK_COUNTED_BOXES, WORK_FULL_SIZE, (uint64_t)i);
        EXPECT_OK(vkp_op_count_boxes(&trial.op, i % 2 == 0 ? VKP_UNUSED_ROWS_KEEP : VKP_UNUSED_ROWS_ZERO, &error));
        vkp_block_set(&trial.blocks[VKP_BOX_COUNT], 0, counts[i / 2]);
        bound_work work = bind_trial(host, trial);
        vkp_ring staging = vkp_ring_make(&host->handles, 4096);
        const vkp_copier writer = vkp_copier_make(host->handles.device, staging.buffer, work.ring.buffer);
        write_on_device(&work, VKP_BOXES, &staging, &writer);
        write_on_device(&work, VKP_BOX_COUNT, &staging, &writer);
        EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, NULL, &error));
        vkp_frame_finish(&work.frame);
        vkp_copier_free(&writer);
        vkp_ring_free(&staging);
        verify_and_free(&work);
    }
}

static void only_enabled_features_are_used(void **state) {
    const vkp_host *host = *state;
    const vkp_context_info *info = vkp_context_get_info(host->context);
    vkp_recommendation recommended;
    EXPECT_OK(vkp_recommend_features(&host->handles, &recommended, &error));
    assert_int_equal(recommended.features, info->device.features);
    assert_int_equal(recommended.chain != NULL, recommended.features != 0);
    assert_int_equal(info->limits.no_optional_features, host->handles.features == 0);
}

static void the_profiler_reports_each_run_without_waiting(void **state) {
    const vkp_host *host = *state;
    bound_work work = bind_work(host, WORK_TWO_STAGES);
    vkp_profiler *profiler = NULL;
    vkp_timing timings[2];
    uint32_t count = 0;
    EXPECT_OK(vkp_profiler_create(host->context, 2, &profiler, &error));
    EXPECT_OK(vkp_cmd_reset_profiler(work.frame.commands, profiler, &error));
    vkp_frame_finish(&work.frame);
    vkp_frame_begin(&work.frame);
    EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, &(vkp_run_options){.profiler = profiler}, &error));
    vkp_cmd_compute_barrier(work.frame.commands);
    const vkp_run_options labelled = {.label = "100%s again", .profiler = profiler};
    EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, &labelled, &error));
    EXPECT_OK(vkp_profiler_read(profiler, timings, 2, &count, &error));
    assert_false(timings[0].ready || timings[1].ready);
    vkp_frame_finish(&work.frame);
    EXPECT_OK(vkp_profiler_read(profiler, timings, 2, &count, &error));
    assert_int_equal(count, 2);
    assert_string_equal(timings[0].name, "pool");
    assert_string_equal(timings[1].name, labelled.label);
    const vkp_arrays arrays = vkp_trial_arrays(&work.trial);
    for (int i = 0; i < 2; i++) {
        assert_true(timings[i].ready && timings[i].microseconds > 0);
        assert_int_equal(timings[i].bytes_moved, arrays.input.size + arrays.output.size);
    }
    vkp_profiler_destroy(profiler);
    verify_and_free(&work);
}

/* Hands out pieces of one mapped allocation, and never takes them back. */
typedef struct arena {
    vkp_ring ring;
    int live, total;
} arena;

static VkResult arena_allocate(void *user, const vkp_memory_request *request, vkp_memory *memory) {
    arena *pieces = user;
    const VkDeviceSize alignment = request->requirements.alignment;
    const VkDeviceSize offset = (pieces->ring.next + alignment) / alignment * alignment;
    pieces->ring.next = offset + request->requirements.size;
    assert_true(pieces->ring.next <= pieces->ring.size);
    *memory = (vkp_memory){.memory = pieces->ring.memory, .offset = offset, .mapped = pieces->ring.bytes + offset};
    pieces->live++;
    pieces->total++;
    return VK_SUCCESS;
}

static void arena_release(void *user, const vkp_memory *memory) {
    arena *pieces = user;
    assert_ptr_equal(memory->mapped, pieces->ring.bytes + memory->offset);
    pieces->live--;
}

static void the_hosts_allocators_and_pipeline_cache_are_used(void **state) {
    vkp_host *host = *state;
    arena pieces = {.ring = vkp_ring_make(&host->handles, 1 << 22)};
    const VkPipelineCacheCreateInfo empty = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache cache = VK_NULL_HANDLE;
    EXPECT_VK(vkCreatePipelineCache(host->handles.device, &empty, NULL, &cache));
    vkp_host_import_spied(host, (vkp_context_desc){.allocation_callbacks = &vkp_spy_callbacks,
                                                   .memory_allocator = {arena_allocate, arena_release, &pieces},
                                                   .pipeline_cache = cache});
    run_work(host, WORK_TWO_STAGES);
    vkp_host_import(host, (vkp_context_desc){0});
    assert_true(pieces.total >= 2 && vkp_spy.host_allocations >= 3);
    assert_ptr_equal(vkp_spy.last_cache, vkp_is_swiftshader(&host->context->physical) ? VK_NULL_HANDLE : cache);
    assert_int_equal(vkp_spy.memories + vkp_spy.missing_callbacks, 0);
    assert_true(pieces.live == 0 && vkp_spy.host_blocks == 0 && vkp_spy.objects == 0);
    vkDestroyPipelineCache(host->handles.device, cache, NULL);
    vkp_ring_free(&pieces.ring);
}

static void assert_cache_loads(vkp_host *host, const uint8_t *saved, size_t size, bool loads) {
    vkp_host_import(host, (vkp_context_desc){.saved_cache = saved, .saved_cache_size = size});
    assert_int_equal(vkp_context_get_info(host->context)->cache_loaded, loads);
}

/* Only specializing a shader takes so much memory. */
static bool planning_specializes(vkp_host *host, const uint8_t *saved, size_t size) {
    vkp_host_import_spied(
        host,
        (vkp_context_desc){.allocation_callbacks = &vkp_spy_callbacks, .saved_cache = saved, .saved_cache_size = size});
    run_work(host, WORK_PLAIN);
    vkp_host_import(host, (vkp_context_desc){0});
    return vkp_spy.largest_allocation >= SPECIALIZE_USUAL_ROOM;
}

static void a_saved_cache_loads_unless_it_is_damaged_or_stale(void **state) {
    vkp_host *host = *state;
    size_t size = 0;
    run_work(host, WORK_PLAIN);
    EXPECT_OK(vkp_context_save_cache(host->context, NULL, &size, &error));
    uint8_t *saved = vkp_test_allocate(size);
    EXPECT_ERROR(VKP_ERROR_MEMORY_TOO_SMALL, vkp_context_save_cache(host->context, saved, &(size_t){size - 1}, &error));
    EXPECT_OK(vkp_context_save_cache(host->context, saved, &size, &error));
    assert_cache_loads(host, saved, size, true);
    assert_false(planning_specializes(host, saved, size));
    /* The first bytes name the library, the device and the driver, so changing them makes the cache stale. */
    for (size_t at = 0; at < size; at += at < 96 ? 1 : size / 16 + 1) {
        saved[at] ^= 4;
        assert_cache_loads(host, saved, size, false);
        saved[at] ^= 4;
        assert_cache_loads(host, saved, at, false);
    }
    /* The last bytes are a shader's code. */
    saved[size - 1] ^= 4;
    assert_true(planning_specializes(host, saved, size));
    free(saved);
}

/* So a clean run under validation shows that the barriers between passes are there. */
static void validation_sees_the_librarys_own_barriers_removed(void **state) {
    vkp_host *host = *state;
    if (!vkp_settings_read().validate) {
        skip();
    }
    vkp_host_import_spied(host, (vkp_context_desc){0});
    bound_work work = bind_work(host, WORK_TWO_STAGES);
    host->rig->planted = "SYNC-HAZARD";
    vkp_spy.drops_barriers = true;
    EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, NULL, &error));
    assert_true(host->rig->planted_messages > 0);
    vkp_frame_end(&work.frame);
    host->rig->planted = NULL;
    vkp_spy.drops_barriers = false;
    vkp_frame_begin(&work.frame);
    EXPECT_OK(vkp_cmd_run(work.frame.commands, work.binding, NULL, &error));
    vkp_frame_finish(&work.frame);
    verify_and_free(&work);
}

#define ON_HOST(test) cmocka_unit_test_prestate_setup_teardown(test, vkp_host_setup, vkp_host_teardown, &kind)

static int run_on(const char *name, vkp_host_kind kind) {
    const struct CMUnitTest tests[] = {
        ON_HOST(three_frames_fly_on_a_ring_with_aliased_scratch),
        ON_HOST(a_secondary_buffer_is_recorded_once_and_submitted_again),
        ON_HOST(boxes_and_their_count_come_from_an_earlier_shader),
        ON_HOST(only_enabled_features_are_used),
        ON_HOST(the_profiler_reports_each_run_without_waiting),
        ON_HOST(the_hosts_allocators_and_pipeline_cache_are_used),
        ON_HOST(a_saved_cache_loads_unless_it_is_damaged_or_stale),
        ON_HOST(validation_sees_the_librarys_own_barriers_removed),
    };
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int main(int argc, char **argv) {
    if (argc == 1) {
        return run_on("no optional feature", HOST_BARE) + run_on("every feature", HOST_FULL);
    }
    if (argc == 2 && strcmp(argv[1], "compute-only") == 0) {
        return run_on("compute-only queue", HOST_COMPUTE_ONLY);
    }
    (void)fprintf(stderr, "usage: test_host [compute-only]\n");
    return EXIT_FAILURE;
}
