#include "vulkan/profiler.h"

#include <stdatomic.h>

#include "vulkan/labels.h"

#define MAX_CAPACITY 65536

typedef struct timed_scope {
    char name[VKP_NAME_SIZE];
    vkp_timed_work work;
    bool has_open_label; /* It is the caller's scope, and has not been ended. */
} timed_scope;

/* Scope i has queries 2i and 2i + 1. */
struct vkp_profiler {
    const vkp_context *context;
    VkQueryPool queries;
    timed_scope *scopes;
    uint32_t capacity;
    atomic_uint count;
    bool was_reset;
};

static vkp_status build(vkp_profiler *profiler, vkp_error *error) {
    const vkp_context *context = profiler->context;
    VKP_NEW(context->callbacks, profiler->scopes, profiler->capacity);
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2 * profiler->capacity};
    VKP_CREATE(context, vkCreateQueryPool, &info, &profiler->queries);
    return vkp_name_object(context, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)profiler->queries, error, "vkpool profiler");
}

vkp_status vkp_profiler_create(vkp_context *context, uint32_t capacity, vkp_profiler **profiler, vkp_error *error) {
    VKP_REQUIRE(profiler, error);
    *profiler = NULL;
    VKP_REQUIRE(context, error);
    if (capacity < 1 || capacity > MAX_CAPACITY) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "capacity is %u, but must be 1 to %d", capacity, MAX_CAPACITY);
    }
    if (context->info.timestamp_bits == 0) {
        return vkp_fail(error, VKP_ERROR_DEVICE_LIMIT,
                        "queue family %u of %s has no timestamps, which a profiler needs",
                        context->info.handles.queue_family, context->info.device.name);
    }

    vkp_profiler *made = NULL;
    VKP_NEW(context->callbacks, made, 1);
    made->context = context;
    made->capacity = capacity;
    atomic_init(&made->count, 0);
    const vkp_status status = build(made, error);
    if (status != VKP_OK) {
        vkp_profiler_destroy(made);
        return status;
    }
    *profiler = made;
    return VKP_OK;
}

void vkp_profiler_destroy(vkp_profiler *profiler) {
    if (profiler) {
        VKP_DESTROY(profiler->context, vkDestroyQueryPool, profiler->queries);
        vkp_release(profiler->context->callbacks, profiler->scopes);
        vkp_release(profiler->context->callbacks, profiler);
    }
}

vkp_status vkp_cmd_reset_profiler(VkCommandBuffer commands, vkp_profiler *profiler, vkp_error *error) {
    VKP_REQUIRE(commands, error);
    VKP_REQUIRE(profiler, error);
    profiler->context->vk.vkCmdResetQueryPool(commands, profiler->queries, 0, 2 * profiler->capacity);
    atomic_store(&profiler->count, 0);
    profiler->was_reset = true;
    return VKP_OK;
}

/* Both ends are stamped once all earlier work is done, so that a scope does not count the tail of the one before. */
static void stamp(const vkp_profiler *profiler, VkCommandBuffer commands, uint32_t query) {
    profiler->context->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, profiler->queries, query);
}

vkp_status vkp_profiler_begin(vkp_profiler *profiler, const vkp_context *context, VkCommandBuffer commands,
                              const char *name, const vkp_timed_work *work, uint32_t *scope, vkp_error *error) {
    if (profiler->context != context) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "profiler belongs to another context than the binding");
    }
    if (!profiler->was_reset) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "profiler was never reset: record vkp_cmd_reset_profiler first");
    }
    unsigned next = atomic_load(&profiler->count);
    do {
        if (next == profiler->capacity) {
            return vkp_fail(error, VKP_ERROR_LIMIT, "profiler is full: its capacity is %u runs between resets", next);
        }
    } while (!atomic_compare_exchange_weak(&profiler->count, &next, next + 1));

    vkp_copy_name(profiler->scopes[next].name, name);
    profiler->scopes[next].work = *work;
    profiler->scopes[next].has_open_label = false;
    stamp(profiler, commands, 2 * next);
    *scope = next;
    return VKP_OK;
}

void vkp_profiler_end(const vkp_profiler *profiler, VkCommandBuffer commands, uint32_t scope) {
    stamp(profiler, commands, 2 * scope + 1);
}

vkp_status vkp_cmd_begin_scope(VkCommandBuffer commands, vkp_profiler *profiler, const char *name, uint32_t *scope,
                               vkp_error *error) {
    VKP_REQUIRE(commands, error);
    VKP_REQUIRE(profiler, error);
    VKP_REQUIRE(scope, error);
    const vkp_timed_work hosts = {.kernel = ""};
    VKP_TRY(vkp_profiler_begin(profiler, profiler->context, commands, name, &hosts, scope, error));
    vkp_cmd_begin_label(profiler->context, commands, profiler->scopes[*scope].name);
    profiler->scopes[*scope].has_open_label = true;
    return VKP_OK;
}

vkp_status vkp_cmd_end_scope(VkCommandBuffer commands, vkp_profiler *profiler, uint32_t scope, vkp_error *error) {
    VKP_REQUIRE(commands, error);
    VKP_REQUIRE(profiler, error);
    if (scope >= atomic_load(&profiler->count) || !profiler->scopes[scope].has_open_label) {
        return vkp_fail(error, VKP_ERROR_PARAMETER,
                        "scope is %u, but must be one that was begun since the reset and is not yet ended", scope);
    }
    profiler->scopes[scope].has_open_label = false;
    vkp_cmd_end_label(profiler->context, commands);
    vkp_profiler_end(profiler, commands, scope);
    return VKP_OK;
}

static vkp_status read_scope(const vkp_profiler *profiler, uint32_t scope, vkp_timing *timing, vkp_error *error) {
    const vkp_context *context = profiler->context;
    struct {
        uint64_t ticks, available;
    } ends[2] = {{0}};
    VKP_CALL(context, vkGetQueryPoolResults, context->device, profiler->queries, 2 * scope, 2, sizeof ends, ends,
             sizeof ends[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    const vkp_timed_work *work = &profiler->scopes[scope].work;
    *timing = (vkp_timing){.kernel = work->kernel, .ready = ends[0].available && ends[1].available};
    vkp_copy_name(timing->name, profiler->scopes[scope].name);
    /* Until the run has finished, the device may still be writing the count. */
    const uint32_t live = work->live_count && timing->ready ? *work->live_count : VKP_ALL_ROWS;
    timing->bytes_moved = vkp_traffic_bytes(&work->traffic, live);
    if (timing->ready) {
        /* The counter may wrap. */
        const uint64_t ticks = (ends[1].ticks - ends[0].ticks) & (UINT64_MAX >> (64 - context->info.timestamp_bits));
        timing->microseconds = (double)ticks * (double)context->info.timestamp_period / 1000;
        timing->gigabytes_per_second = ticks > 0 ? (double)timing->bytes_moved / timing->microseconds / 1000 : 0;
    }
    return VKP_OK;
}

vkp_status vkp_profiler_read(const vkp_profiler *profiler, vkp_timing *timings, uint32_t capacity, uint32_t *count,
                             vkp_error *error) {
    VKP_REQUIRE(profiler, error);
    VKP_REQUIRE(count, error);
    if (capacity > 0) {
        VKP_REQUIRE(timings, error);
    }
    const uint32_t recorded = atomic_load(&profiler->count);
    for (uint32_t i = 0; i < recorded && i < capacity; i++) {
        VKP_TRY(read_scope(profiler, i, &timings[i], error));
    }
    *count = recorded;
    return VKP_OK;
}
