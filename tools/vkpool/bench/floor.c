#include "bench/floor.h"

#include <stdlib.h>

#define VECTOR_BYTES 16
#define GROUP_SIZE 256

extern const uint32_t floor_spirv[];
extern const size_t floor_spirv_bytes;

static bool create_layouts(floor_shader *shader, failure *why) {
    const gpu *card = shader->card;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2, .pBindings = bindings};
    const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &shader->set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &push};
    return gpu_succeeded(card->vkCreateDescriptorSetLayout(card->device, &set, NULL, &shader->set_layout),
                         "create the floor's set layout", why) &&
           gpu_succeeded(card->vkCreatePipelineLayout(card->device, &layout, NULL, &shader->layout),
                         "create the floor's pipeline layout", why);
}

bool floor_create(floor_shader *shader, const gpu *card, failure *why) {
    shader->card = card;
    shader->group_size = card->info->limits.max_invocations < GROUP_SIZE ? GROUP_SIZE / 2 : GROUP_SIZE;
    const VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = floor_spirv_bytes, .pCode = floor_spirv};
    VkShaderModule module = VK_NULL_HANDLE;
    if (!create_layouts(shader, why) || !gpu_succeeded(card->vkCreateShaderModule(card->device, &code, NULL, &module),
                                                       "load the floor's shader", why)) {
        return false;
    }
    const VkSpecializationMapEntry entry = {0, 0, sizeof shader->group_size};
    const VkSpecializationInfo constants = {1, &entry, sizeof shader->group_size, &shader->group_size};
    const VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = shader->layout};
    const VkResult result =
        card->vkCreateComputePipelines(card->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &shader->pipeline);
    card->vkDestroyShaderModule(card->device, module, NULL);
    return gpu_succeeded(result, "create the floor's pipeline", why);
}

void floor_destroy(floor_shader *shader) {
    const gpu *card = shader->card;
    if (!card) {
        return;
    }
    card->vkDestroyPipeline(card->device, shader->pipeline, NULL);
    card->vkDestroyPipelineLayout(card->device, shader->layout, NULL);
    card->vkDestroyDescriptorSetLayout(card->device, shader->set_layout, NULL);
}

/* A copy beyond the range of a descriptor is made in pieces. */
typedef struct copy {
    const floor_shader *shader;
    VkDeviceSize bytes, piece_bytes;
    size_t pieces;
    VkDescriptorSet *descriptors; /* By set, then by piece. */
} copy;

static VkDeviceSize piece_size(const copy *work, size_t piece) {
    return piece + 1 < work->pieces ? work->piece_bytes : work->bytes - piece * work->piece_bytes;
}

static vkp_status record_copy(VkCommandBuffer commands, const void *user, size_t set, vkp_error *error) {
    (void)error;
    const copy *work = user;
    const floor_shader *shader = work->shader;
    const gpu *card = shader->card;
    card->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->pipeline);
    for (size_t piece = 0; piece < work->pieces; piece++) {
        const uint32_t count = (uint32_t)(piece_size(work, piece) / VECTOR_BYTES);
        const uint32_t groups = (count - 1) / shader->group_size + 1;
        const uint32_t rows = (groups - 1) / card->info->limits.max_groups + 1;
        card->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->layout, 0, 1,
                                      &work->descriptors[set * work->pieces + piece], 0, NULL);
        card->vkCmdPushConstants(commands, shader->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof count, &count);
        card->vkCmdDispatch(commands, (groups - 1) / rows + 1, rows, 1);
    }
    return VKP_OK;
}

static bool describe_piece(const copy *work, const memory_sets *sets, VkDescriptorPool pool, size_t set, size_t piece,
                           failure *why) {
    const gpu *card = work->shader->card;
    VkDescriptorSet *descriptors = &work->descriptors[set * work->pieces + piece];
    const VkDescriptorSetAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                    .descriptorPool = pool,
                                                    .descriptorSetCount = 1,
                                                    .pSetLayouts = &work->shader->set_layout};
    if (!gpu_succeeded(card->vkAllocateDescriptorSets(card->device, &allocation, descriptors),
                       "allocate the floor's descriptors", why)) {
        return false;
    }
    const vkp_buffer_view source = sets_view(sets, set, piece * work->piece_bytes, piece_size(work, piece));
    const VkDeviceSize distance = (work->bytes + SET_ALIGNMENT - 1) / SET_ALIGNMENT * SET_ALIGNMENT;
    for (uint32_t binding = 0; binding < 2; binding++) {
        const VkDescriptorBufferInfo range = {source.buffer, source.offset + binding * distance, source.size};
        const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = *descriptors,
                                            .dstBinding = binding,
                                            .descriptorCount = 1,
                                            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                            .pBufferInfo = &range};
        card->vkUpdateDescriptorSets(card->device, 1, &write, 0, NULL);
    }
    return true;
}

bool floor_time(const floor_shader *shader, const memory_sets *sets, uint64_t bytes, double *microseconds,
                failure *why) {
    const gpu *card = shader->card;
    const VkDeviceSize half = bytes / 2 / SET_ALIGNMENT * SET_ALIGNMENT;
    copy work = {shader, half ? half : VECTOR_BYTES,
                 (VkDeviceSize)card->info->limits.max_range / SET_ALIGNMENT * SET_ALIGNMENT};
    work.pieces = (size_t)((work.bytes - 1) / work.piece_bytes + 1);
    const uint32_t count = (uint32_t)(work.pieces * sets->count);
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * count};
    const VkDescriptorPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                  .maxSets = count,
                                                  .poolSizeCount = 1,
                                                  .pPoolSizes = &size};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    work.descriptors = calloc(count, sizeof *work.descriptors);
    bool timed = work.descriptors ? gpu_succeeded(card->vkCreateDescriptorPool(card->device, &pool_info, NULL, &pool),
                                                  "create the floor's descriptor pool", why)
                                  : FAIL(why, "out of memory");
    for (size_t set = 0; set < sets->count; set++) {
        for (size_t piece = 0; timed && piece < work.pieces; piece++) {
            timed = describe_piece(&work, sets, pool, set, piece, why);
        }
    }
    launch_times times = {0};
    timed = timed && gpu_time(card, &(launcher){record_copy, &work, sets->count}, &times, why);
    *microseconds = times.device;
    card->vkDestroyDescriptorPool(card->device, pool, NULL);
    free(work.descriptors);
    return timed;
}
