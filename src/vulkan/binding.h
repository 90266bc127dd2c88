/* The inside of a binding: all that recording needs, worked out by the last update. */
#ifndef VKP_VULKAN_BINDING_H
#define VKP_VULKAN_BINDING_H

#include <vkpool/vulkan_binding.h>

#include "core/traffic.h"
#include "vulkan/plan.h"
#include "vulkan/storage.h"

/* A pass, tied to memory. */
typedef struct vkp_step {
    VkPipeline pipeline;
    VkDescriptorSet set;
    vkp_pass_push push;
    bool waits;
} vkp_step;

struct vkp_binding {
    const vkp_plan *plan;
    VkDescriptorPool pool;
    vkp_storage own_scratch;

    /* Only for a resizable plan. */
    vkp_op *resized_op;
    vkp_pass *resized_passes;
    vkp_suballocation *resized_uniforms;

    const vkp_description *op; /* Null until an update succeeds. */
    const vkp_pass *passes;
    vkp_step *steps;
    uint32_t pass_count;
    vkp_buffer_view scratch;
    vkp_traffic traffic;
    char *tensors_label; /* Null without debug utils. */
};

#endif
