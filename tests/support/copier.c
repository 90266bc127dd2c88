#include "support/copier.h"

#define GROUP_SIZE 64

extern const uint32_t vkp_copier_shader[];
extern const size_t vkp_copier_shader_bytes;

static void create_layouts(vkp_copier *copier) {
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2, .pBindings = bindings};
    EXPECT_VK(vkCreateDescriptorSetLayout(copier->device, &set, NULL, &copier->set_layout));
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 3 * sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &copier->set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &range};
    EXPECT_VK(vkCreatePipelineLayout(copier->device, &layout, NULL, &copier->layout));
}

void vkp_copier_set_shader(vkp_copier *copier, const uint32_t *words, size_t bytes) {
    vkDestroyPipeline(copier->device, copier->pipeline, NULL);
    const VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = words};
    VkComputePipelineCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                      .pName = "main"},
                                            .layout = copier->layout};
    EXPECT_VK(vkCreateShaderModule(copier->device, &code, NULL, &pipeline.stage.module));
    EXPECT_VK(vkCreateComputePipelines(copier->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &copier->pipeline));
    vkDestroyShaderModule(copier->device, pipeline.stage.module, NULL);
}

static void create_set(vkp_copier *copier, VkBuffer source, VkBuffer destination) {
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2};
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
    EXPECT_VK(vkCreateDescriptorPool(copier->device, &pool, NULL, &copier->pool));
    const VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = copier->pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &copier->set_layout};
    EXPECT_VK(vkAllocateDescriptorSets(copier->device, &set, &copier->set));
    for (uint32_t binding = 0; binding < 2; binding++) {
        const VkDescriptorBufferInfo buffer = {binding == 0 ? source : destination, 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = copier->set,
                                            .dstBinding = binding,
                                            .descriptorCount = 1,
                                            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                            .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(copier->device, 1, &write, 0, NULL);
    }
}

vkp_copier vkp_copier_make(VkDevice device, VkBuffer source, VkBuffer destination) {
    vkp_copier copier = {.device = device};
    create_layouts(&copier);
    vkp_copier_set_shader(&copier, vkp_copier_shader, vkp_copier_shader_bytes);
    create_set(&copier, source, destination);
    return copier;
}

void vkp_copier_free(const vkp_copier *copier) {
    vkDestroyDescriptorPool(copier->device, copier->pool, NULL);
    vkDestroyPipeline(copier->device, copier->pipeline, NULL);
    vkDestroyPipelineLayout(copier->device, copier->layout, NULL);
    vkDestroyDescriptorSetLayout(copier->device, copier->set_layout, NULL);
}

void vkp_cmd_copy(VkCommandBuffer commands, const vkp_copier *copier, size_t from, size_t to, size_t size) {
    const uint32_t range[] = {(uint32_t)(from / 4), (uint32_t)(to / 4), (uint32_t)(size / 4)};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->layout, 0, 1, &copier->set, 0, NULL);
    vkCmdPushConstants(commands, copier->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof range, range);
    vkCmdDispatch(commands, (range[2] + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
}

void vkp_cmd_compute_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}
