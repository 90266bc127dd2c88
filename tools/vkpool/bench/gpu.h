/* The benchmark's own use of the context's device, and the timing of launches on it. */
#ifndef VKP_COMMAND_BENCH_GPU_H
#define VKP_COMMAND_BENCH_GPU_H

#include <vkpool/vulkan.h>

#include "common/failure.h"

#define GPU_FUNCTIONS(X)                                                                                               \
    X(vkAllocateDescriptorSets)                                                                                        \
    X(vkAllocateMemory)                                                                                                \
    X(vkBindImageMemory)                                                                                               \
    X(vkCmdBindDescriptorSets)                                                                                         \
    X(vkCmdBindPipeline)                                                                                               \
    X(vkCmdCopyBuffer)                                                                                                 \
    X(vkCmdCopyBufferToImage)                                                                                          \
    X(vkCmdDispatch)                                                                                                   \
    X(vkCmdFillBuffer)                                                                                                 \
    X(vkCmdPipelineBarrier)                                                                                            \
    X(vkCmdPushConstants)                                                                                              \
    X(vkCmdResetQueryPool)                                                                                             \
    X(vkCmdWriteTimestamp)                                                                                             \
    X(vkCreateComputePipelines)                                                                                        \
    X(vkCreateDescriptorPool)                                                                                          \
    X(vkCreateDescriptorSetLayout)                                                                                     \
    X(vkCreateImage)                                                                                                   \
    X(vkCreateImageView)                                                                                               \
    X(vkCreatePipelineLayout)                                                                                          \
    X(vkCreateQueryPool)                                                                                               \
    X(vkCreateShaderModule)                                                                                            \
    X(vkDestroyDescriptorPool)                                                                                         \
    X(vkDestroyDescriptorSetLayout)                                                                                    \
    X(vkDestroyImage)                                                                                                  \
    X(vkDestroyImageView)                                                                                              \
    X(vkDestroyPipeline)                                                                                               \
    X(vkDestroyPipelineLayout)                                                                                         \
    X(vkDestroyQueryPool)                                                                                              \
    X(vkDestroyShaderModule)                                                                                           \
    X(vkFreeMemory)                                                                                                    \
    X(vkGetImageMemoryRequirements)                                                                                    \
    X(vkGetQueryPoolResults)                                                                                           \
    X(vkUpdateDescriptorSets)

#define INSTANCE_FUNCTIONS(X) X(vkGetPhysicalDeviceImageFormatProperties) X(vkGetPhysicalDeviceMemoryProperties)

#define DECLARE_FUNCTION(name) PFN_##name name;

typedef struct gpu {
    vkp_context *context;
    const vkp_context_info *info;
    VkDevice device;
    VkQueryPool queries;
    GPU_FUNCTIONS(DECLARE_FUNCTION)
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
} gpu;

/* Close it also after a failure. */
bool gpu_open(gpu *card, vkp_context *context, failure *why);
void gpu_close(gpu *card);

bool gpu_succeeded(VkResult result, const char *what, failure *why);
bool gpu_submit(const gpu *card, vkp_record_callback record, void *user, failure *why);

/* Something to time: it records one launch on one of its sets of memory. */
typedef struct launcher {
    vkp_status (*record)(VkCommandBuffer commands, const void *user, size_t set, vkp_error *error);
    const void *user;
    size_t sets;
    double rested_seconds; /* Since the device last had steady work. */
} launcher;

/* Medians for one launch, in microseconds. */
typedef struct launch_times {
    double device, recording;
    size_t last_set; /* Of the last launch. */
} launch_times;

/* Warms the device up, and then times launches that are serialised by barriers and rotate over the sets. */
bool gpu_time(const gpu *card, const launcher *subject, launch_times *times, failure *why);

bool gpu_launch_once(const gpu *card, const launcher *subject, failure *why);

#endif
