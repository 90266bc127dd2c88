#include "compute.h"

enum { MOST_DISPATCHES = 512 }; /* In a frame. */

static void create_layouts(const gpu *host, compute_shader *shader) {
    VkDescriptorSetLayoutBinding bindings[MOST_BUFFERS];
    for (uint32_t i = 0; i < MOST_BUFFERS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = MOST_BUFFERS,
                                           .pBindings = bindings};
    CHECKED(vkCreateDescriptorSetLayout, host->device, &set, NULL, &shader->set_layout);
    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(constants)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &shader->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &pushed};
    CHECKED(vkCreatePipelineLayout, host->device, &layout, NULL, &shader->layout);
}

compute_shader compute_create(const gpu *host, const char *name, spirv code, constants specialization) {
    compute_shader shader = {.name = name};
    create_layouts(host, &shader);
    VkSpecializationMapEntry entries[MOST_CONSTANTS];
    for (uint32_t i = 0; i < MOST_CONSTANTS; i++) {
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof(int32_t), sizeof(int32_t)};
    }
    VkSpecializationInfo values = {MOST_CONSTANTS, entries, sizeof specialization, &specialization};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = shader_create(host, name, VK_SHADER_STAGE_COMPUTE_BIT, code),
                                        .layout = shader.layout};
    info.stage.pSpecializationInfo = &values;
    CHECKED(vkCreateComputePipelines, host->device, VK_NULL_HANDLE, 1, &info, NULL, &shader.pipeline);
    gpu_name(host, VK_OBJECT_TYPE_PIPELINE, (uint64_t)shader.pipeline, name);
    vkDestroyShaderModule(host->device, info.stage.module, NULL);
    return shader;
}

void compute_destroy(const gpu *host, const compute_shader *shader) {
    vkDestroyPipeline(host->device, shader->pipeline, NULL);
    vkDestroyPipelineLayout(host->device, shader->layout, NULL);
    vkDestroyDescriptorSetLayout(host->device, shader->set_layout, NULL);
}

VkDescriptorPool compute_create_sets(const gpu *host) {
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST_DISPATCHES * MOST_BUFFERS};
    return descriptor_pool_create(host, MOST_DISPATCHES, size);
}

void compute_bind(const recording *into, const compute_shader *shader, const compute_arguments *arguments) {
    VkDescriptorSet set = descriptor_set_create(into->host, shader->name, into->sets, shader->set_layout);
    for (uint32_t i = 0; i < MOST_BUFFERS && arguments->buffers[i].buffer; i++) {
        const vkp_buffer_view *view = &arguments->buffers[i];
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &(VkDescriptorBufferInfo){view->buffer, view->offset, view->size}};
        vkUpdateDescriptorSets(into->host->device, 1, &write, 0, NULL);
    }
    vkCmdBindPipeline(into->commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->pipeline);
    vkCmdBindDescriptorSets(into->commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(into->commands, shader->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments->pushed,
                       &arguments->pushed);
}

void compute_record(recording *into, const compute_shader *shader, const compute_arguments *arguments,
                    VkExtent2D groups) {
    uint32_t scope = scope_begin(into, shader->name);
    compute_bind(into, shader, arguments);
    vkCmdDispatch(into->commands, groups.width, groups.height, 1);
    scope_end(into, scope);
    compute_barrier(into);
}
