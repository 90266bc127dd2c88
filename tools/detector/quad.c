#include "quad.h"

#include "upload.h"

/* The push constants of quad.glsl. */
typedef struct quad_constants {
    box place;
    float frame[2];
} quad_constants;

static void create_set(const gpu *host, quad *painter) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR,
                                   .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    CHECKED(vkCreateSampler, host->device, &sampler, NULL, &painter->sampler);
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    CHECKED(vkCreateDescriptorSetLayout, host->device, &layout, NULL, &painter->set_layout);
    painter->pool = descriptor_pool_create(host, 1, (VkDescriptorPoolSize){type, 1});
    painter->set = descriptor_set_create(host, "picture", painter->pool, painter->set_layout);
    VkDescriptorImageInfo texture = {painter->sampler, painter->texture.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = painter->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pImageInfo = &texture};
    vkUpdateDescriptorSets(host->device, 1, &write, 0, NULL);
}

quad quad_create(const gpu *host, VkRenderPass pass, const picture *photo) {
    VkExtent2D size = {(uint32_t)photo->width, (uint32_t)photo->height};
    quad painter = {.texture = upload_texture(host, "picture", photo->pixels, size)};
    create_set(host, &painter);
    VkPushConstantRange pushed = {DRAW_STAGES, 0, sizeof(quad_constants)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &painter.set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &pushed};
    CHECKED(vkCreatePipelineLayout, host->device, &layout, NULL, &painter.layout);
    painter.pipeline = strip_pipeline_create(host, "picture", pass, painter.layout, SPIRV(quad_vert), SPIRV(quad_frag));
    return painter;
}

void quad_destroy(const gpu *host, const quad *painter) {
    vkDestroyPipeline(host->device, painter->pipeline, NULL);
    vkDestroyPipelineLayout(host->device, painter->layout, NULL);
    vkDestroyDescriptorPool(host->device, painter->pool, NULL);
    vkDestroyDescriptorSetLayout(host->device, painter->set_layout, NULL);
    vkDestroySampler(host->device, painter->sampler, NULL);
    image_destroy(host, &painter->texture);
}

void quad_draw(VkCommandBuffer commands, const quad *painter, VkExtent2D window, box place) {
    quad_constants pushed = {place, {(float)window.width, (float)window.height}};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->layout, 0, 1, &painter->set, 0, NULL);
    vkCmdPushConstants(commands, painter->layout, DRAW_STAGES, 0, sizeof pushed, &pushed);
    vkCmdDraw(commands, 4, 1, 0, 0);
}
