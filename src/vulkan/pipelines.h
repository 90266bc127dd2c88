/* The pipelines of a list of passes. They share one layout, so that any descriptor set suits any of the passes. */
#ifndef VKP_VULKAN_PIPELINES_H
#define VKP_VULKAN_PIPELINES_H

#include "vulkan/context.h"

#define MAX_SET_BINDINGS (PASS_MAX_BUFFERS + 3)

typedef struct vkp_pipeline {
    const vkp_pass *pass; /* The first that uses it. */
    VkPipeline handle;
} vkp_pipeline;

typedef struct vkp_pipelines {
    VkDescriptorSetLayoutBinding bindings[MAX_SET_BINDINGS];
    uint32_t binding_count;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    vkp_pipeline *list;
    uint32_t count;
} vkp_pipelines;

/* Starts from zeroed pipelines, which are destroyed afterwards whatever the status. The passes outlive them. */
vkp_status vkp_pipelines_create(const vkp_context *context, const vkp_pass *passes, uint32_t pass_count,
                                const char *name, vkp_pipelines *pipelines, vkp_error *error);
void vkp_pipelines_destroy(const vkp_context *context, vkp_pipelines *pipelines);

/* The pipeline with the pass's shader and constants, or VK_NULL_HANDLE. */
VkPipeline vkp_pipelines_find(const vkp_pipelines *pipelines, const vkp_pass *pass);

#endif
