/* A compute shader of the caller's own, which copies words from one buffer to another. */
#ifndef VKP_SUPPORT_COPIER_H
#define VKP_SUPPORT_COPIER_H

#include "support/rig.h"

typedef struct vkp_copier {
    VkDevice device;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool pool;
    VkDescriptorSet set;
} vkp_copier;

vkp_copier vkp_copier_make(VkDevice device, VkBuffer source, VkBuffer destination);
void vkp_copier_free(const vkp_copier *copier);

/* Another shader in its place, with the same bindings and size of group. */
void vkp_copier_set_shader(vkp_copier *copier, const uint32_t *words, size_t bytes);

/* Offsets and size are in bytes, and multiples of 4. */
void vkp_cmd_copy(VkCommandBuffer commands, const vkp_copier *copier, size_t from, size_t to, size_t size);

/* Orders compute shaders' reads and writes with later ones. */
void vkp_cmd_compute_barrier(VkCommandBuffer commands);

#define EXPECT_VK(call) assert_int_equal((call), VK_SUCCESS)

#endif
