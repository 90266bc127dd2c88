#include "glue.h"

#include "detection.h"
#include "shaders.h"

enum { MOST_BINDINGS = 4 };

static const struct {
    const char *name;
    const uint32_t *code;
    const size_t *bytes;
    uint32_t binding_count;
    buffer_id bindings[MOST_BINDINGS];
} passes[GLUE_PASS_COUNT] = {
    [SCORE_CELLS] = {"score cells", score_cells_comp, &score_cells_comp_bytes, 2, {CELLS, OBJECTNESS}},
    [GROW_BOXES] =
        {"grow boxes", grow_boxes_comp, &grow_boxes_comp_bytes, 4, {OBJECTNESS, PEAK_HEATS, PEAK_CELLS, CANDIDATES}},
    [CLASSIFY] = {"classify", classify_comp, &classify_comp_bytes, 3, {PROPOSALS, CROPS, DETECTIONS}},
};

static void create_layouts(const gpu *host, glue *shaders) {
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    for (uint32_t i = 0; i < MOST_BINDINGS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = MOST_BINDINGS,
                                           .pBindings = bindings};
    CHECKED(vkCreateDescriptorSetLayout, host->device, &set, NULL, &shaders->set_layout);
    VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(glue_constants)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &shaders->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &constants};
    CHECKED(vkCreatePipelineLayout, host->device, &layout, NULL, &shaders->layout);
}

glue glue_create(const gpu *host, glue_constants constants) {
    glue shaders = {.constants = constants};
    create_layouts(host, &shaders);
    for (int i = 0; i < GLUE_PASS_COUNT; i++) {
        VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = shader_create(host, passes[i].name, VK_SHADER_STAGE_COMPUTE_BIT, passes[i].code, *passes[i].bytes),
            .layout = shaders.layout};
        CHECKED(vkCreateComputePipelines, host->device, VK_NULL_HANDLE, 1, &info, NULL, &shaders.pipelines[i]);
        gpu_name(host, VK_OBJECT_TYPE_PIPELINE, (uint64_t)shaders.pipelines[i], passes[i].name);
        vkDestroyShaderModule(host->device, info.stage.module, NULL);
    }
    return shaders;
}

void glue_destroy(const gpu *host, const glue *shaders) {
    for (int i = 0; i < GLUE_PASS_COUNT; i++) {
        vkDestroyPipeline(host->device, shaders->pipelines[i], NULL);
    }
    vkDestroyPipelineLayout(host->device, shaders->layout, NULL);
    vkDestroyDescriptorSetLayout(host->device, shaders->set_layout, NULL);
}

static void create_buffers(const gpu *host, glue_constants constants, gpu_buffer buffers[BUFFER_COUNT]) {
    VkDeviceSize map = sizeof(float) * (VkDeviceSize)constants.grid_width * (VkDeviceSize)constants.grid_height;
    buffers[CELLS] = buffer_create(host, "cells", 4 * map, ON_DEVICE);
    buffers[OBJECTNESS] = buffer_create(host, "objectness", map, ON_DEVICE);
    buffers[HEAT] = buffer_create(host, "heat", map, ON_DEVICE);
    buffers[PEAK_HEATS] = buffer_create(host, "peak heats", sizeof(float[MAX_PEAKS]), ON_DEVICE);
    buffers[PEAK_CELLS] = buffer_create(host, "peak cells", sizeof(int32_t[MAX_PEAKS]), ON_DEVICE);
    buffers[CANDIDATES] = buffer_create(host, "candidates", sizeof(float[MAX_PEAKS][4]), ON_DEVICE);
    buffers[PROPOSALS] = buffer_create(host, "proposals", BOXES_OFFSET + sizeof(float[MAX_BOXES][5]), ON_DEVICE);
    buffers[CROPS] = buffer_create(host, "crops", sizeof(float[MAX_BOXES][CROP_SIZE][CROP_SIZE][4]), ON_DEVICE);
    buffers[DETECTIONS] = buffer_create(host, "detections", sizeof(detections), FOR_CPU);
}

static VkDescriptorSet create_set(const gpu *host, const glue *shaders, const glue_frame *frame, int pass) {
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = frame->pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &shaders->set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    CHECKED(vkAllocateDescriptorSets, host->device, &info, &set);
    gpu_name(host, VK_OBJECT_TYPE_DESCRIPTOR_SET, (uint64_t)set, passes[pass].name);
    for (uint32_t i = 0; i < passes[pass].binding_count; i++) {
        VkDescriptorBufferInfo buffer = {frame->buffers[passes[pass].bindings[i]].handle, 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(host->device, 1, &write, 0, NULL);
    }
    return set;
}

glue_frame glue_frame_create(const gpu *host, const glue *shaders) {
    glue_frame frame = {0};
    create_buffers(host, shaders->constants, frame.buffers);
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GLUE_PASS_COUNT * MOST_BINDINGS};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = GLUE_PASS_COUNT,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    CHECKED(vkCreateDescriptorPool, host->device, &pool, NULL, &frame.pool);
    for (int i = 0; i < GLUE_PASS_COUNT; i++) {
        frame.sets[i] = create_set(host, shaders, &frame, i);
    }
    return frame;
}

void glue_frame_destroy(const gpu *host, const glue_frame *frame) {
    vkDestroyDescriptorPool(host->device, frame->pool, NULL);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        buffer_destroy(host, &frame->buffers[i]);
    }
}

static uint32_t tiles(int32_t cells) {
    return (uint32_t)(cells + TILE_SIZE - 1) / TILE_SIZE;
}

void glue_record(const recording *into, const glue *shaders, const glue_frame *frame, glue_pass pass) {
    VkCommandBuffer commands = into->commands;
    const glue_constants *constants = &shaders->constants;
    uint32_t stage = stage_begin(into, passes[pass].name);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, shaders->pipelines[pass]);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, shaders->layout, 0, 1, &frame->sets[pass], 0,
                            NULL);
    vkCmdPushConstants(commands, shaders->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *constants, constants);
    if (pass == CLASSIFY) {
        vkCmdDispatch(commands, MAX_BOXES, 1, 1);
    } else if (pass == GROW_BOXES) {
        vkCmdDispatch(commands, MAX_PEAKS / PEAK_GROUP, 1, 1);
    } else {
        vkCmdDispatch(commands, tiles(constants->grid_width), tiles(constants->grid_height), 1);
    }
    stage_end(into, stage);
}
