#include "stopwatch.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "device.h"

#define MOST_SAMPLES 15
#define ENOUGH_MICROSECONDS 1e6

#define HOOKS(X)                                                                                                       \
    X(vkBeginCommandBuffer, begin_commands)                                                                            \
    X(vkCmdPipelineBarrier, record_barrier)                                                                            \
    X(vkCmdDispatch, record_dispatch)                                                                                  \
    X(vkEndCommandBuffer, end_commands) X(vkQueueSubmit, submit) X(vkDestroyDevice, destroy_device)
#define FUNCTIONS(X)                                                                                                   \
    HOOKS(X)                                                                                                           \
    X(vkCreateQueryPool, )                                                                                             \
    X(vkDestroyQueryPool, )                                                                                            \
    X(vkCmdResetQueryPool, ) X(vkCmdWriteTimestamp, ) X(vkGetQueryPoolResults, ) X(vkQueueWaitIdle, )

#define DECLARE(name, hook) PFN_##name name;
static struct {
    VkDevice device;
    VkPhysicalDeviceProperties properties;
    VkQueryPool queries;
    FUNCTIONS(DECLARE)
} gpu;

static struct {
    bool running;
    double warm_up_seconds;
    VkCommandBuffer timed; /* From its first dispatch until it is submitted. */
    bool needs_barrier;
    stopwatch_reading reading;
} watch;

static uint32_t dropped_dispatches;

void stopwatch_start(double warm_up_seconds) {
    memset(&watch, 0, sizeof watch);
    watch.running = true;
    watch.warm_up_seconds = warm_up_seconds;
}

void stopwatch_stop(stopwatch_reading *result) {
    watch.running = false;
    watch.reading.faults += watch.timed != NULL;
    watch.timed = NULL;
    *result = watch.reading;
}

const char *stopwatch_device_name(void) {
    return gpu.properties.deviceName;
}

uint32_t stopwatch_dropped_dispatches(void) {
    const uint32_t count = dropped_dispatches;
    dropped_dispatches = 0;
    return count;
}

static VkResult begin_commands(VkCommandBuffer commands, const VkCommandBufferBeginInfo *given) {
    VkCommandBufferBeginInfo info = *given;
    if (watch.running) {
        info.flags &= ~(VkCommandBufferUsageFlags)VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    }
    return gpu.vkBeginCommandBuffer(commands, &info);
}

static void record_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                           VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                           uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                           const VkImageMemoryBarrier *images) {
    if (from & (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT)) {
        watch.needs_barrier = false;
    }
    gpu.vkCmdPipelineBarrier(commands, from, to, flags, memory_count, memory, buffer_count, buffers, image_count,
                             images);
}

/* Launches are serialised, or those of independent sets would overlap. */
static void prepare_dispatch(VkCommandBuffer commands) {
    if (!watch.timed) {
        watch.timed = commands;
        gpu.vkCmdResetQueryPool(commands, gpu.queries, 0, 2);
        gpu.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu.queries, 0);
    } else if (watch.needs_barrier) {
        const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
        gpu.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                 0, 1, &barrier, 0, NULL, 0, NULL);
    }
    watch.needs_barrier = true;
    watch.reading.faults += commands != watch.timed;
    watch.reading.dispatches++;
}

static void record_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t *most = gpu.properties.limits.maxComputeWorkGroupCount;
    if (x > most[0] || y > most[1] || z > most[2]) {
        dropped_dispatches++;
        return;
    }
    if (watch.running) {
        prepare_dispatch(commands);
    }
    gpu.vkCmdDispatch(commands, x, y, z);
}

static VkResult end_commands(VkCommandBuffer commands) {
    if (commands == watch.timed) {
        gpu.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu.queries, 1);
    }
    return gpu.vkEndCommandBuffer(commands);
}

static double submit_again(VkQueue queue) {
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &watch.timed};
    uint64_t ticks[2] = {0};
    const bool done = gpu.vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE) == VK_SUCCESS &&
                      gpu.vkQueueWaitIdle(queue) == VK_SUCCESS &&
                      gpu.vkGetQueryPoolResults(gpu.device, gpu.queries, 0, 2, sizeof ticks, ticks, sizeof *ticks,
                                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT) == VK_SUCCESS;
    watch.reading.faults += !done;
    return 1e-3 * (double)(ticks[1] - ticks[0]) * gpu.properties.limits.timestampPeriod;
}

static double seconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(VkQueue queue) {
    watch.reading.faults += gpu.vkQueueWaitIdle(queue) != VK_SUCCESS;
    for (const double start = seconds(); seconds() - start < watch.warm_up_seconds && !watch.reading.faults;) {
        (void)submit_again(queue);
    }
    watch.warm_up_seconds = 0;
    double samples[MOST_SAMPLES], spent = 0;
    size_t count = 0;
    for (; count < MOST_SAMPLES && (spent < ENOUGH_MICROSECONDS || count % 2 == 0); count++) {
        samples[count] = submit_again(queue);
        spent += samples[count];
    }
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

/* The samples are taken here, because the library may free its buffer before it returns. */
static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    const VkResult result = gpu.vkQueueSubmit(queue, count, infos, fence);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        for (uint32_t j = 0; j < infos[i].commandBufferCount; j++) {
            if (infos[i].pCommandBuffers[j] == watch.timed) {
                watch.reading.microseconds += median_microseconds(queue);
                watch.timed = NULL;
            }
        }
    }
    return result;
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *callbacks) {
    if (device == gpu.device) {
        gpu.vkDestroyQueryPool(device, gpu.queries, NULL);
        gpu.device = NULL;
    }
    gpu.vkDestroyDevice(device, callbacks);
}

VkResult stopwatch_attach(VkDevice device, const VkPhysicalDeviceProperties *properties,
                          PFN_vkGetDeviceProcAddr lookup) {
    gpu.device = device;
    gpu.properties = *properties;
#define LOAD(name, hook) gpu.name = (PFN_##name)lookup(device, #name);
    FUNCTIONS(LOAD)
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    return gpu.vkCreateQueryPool(device, &queries, NULL, &gpu.queries);
}

PFN_vkVoidFunction stopwatch_hook(const char *name) {
#define OFFER(function, hook)                                                                                          \
    if (strcmp(name, #function) == 0) {                                                                                \
        return (PFN_vkVoidFunction)(hook);                                                                             \
    }
    HOOKS(OFFER)
    return NULL;
}
