#include "renderer.h"

#include <string.h>

#include "shaders.h"

#define SPRITE_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

/* The push constants of sprite.glsl. */
typedef struct sprite {
    float colour[3];
    float angle;
    float frame[2], centre[2];
    float radius, corners, waist, rounding, hole;
} sprite;

static VkRenderPass create_pass(const gpu *host) {
    VkAttachmentDescription colour = {.format = COLOUR_FORMAT,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                      .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                      .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                      .finalLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkAttachmentReference reference = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
    VkSubpassDependency to_compute = {.srcSubpass = 0,
                                      .dstSubpass = VK_SUBPASS_EXTERNAL,
                                      .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                      .dstStageMask = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                      .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_SHADER_READ_BIT};
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &colour,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &to_compute};
    VkRenderPass pass = VK_NULL_HANDLE;
    CHECKED(vkCreateRenderPass, host->device, &info, NULL, &pass);
    return pass;
}

/* The fixed-function state of a sprite: a strip of two triangles, blended with premultiplied alpha. */
static const VkPipelineVertexInputStateCreateInfo no_vertices = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
static const VkPipelineInputAssemblyStateCreateInfo strip = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
static const VkPipelineViewportStateCreateInfo one_viewport = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
static const VkPipelineRasterizationStateCreateInfo filled = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
static const VkPipelineMultisampleStateCreateInfo one_sample = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
static const VkPipelineColorBlendAttachmentState premultiplied = {
    .blendEnable = VK_TRUE,
    .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
    .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT};
static const VkPipelineColorBlendStateCreateInfo blended = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
    .attachmentCount = 1,
    .pAttachments = &premultiplied};
static const VkDynamicState sized_states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
static const VkPipelineDynamicStateCreateInfo any_size = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                          .dynamicStateCount = 2,
                                                          .pDynamicStates = sized_states};

static VkPipeline create_pipeline(const gpu *host, const renderer *painter, const char *name, const uint32_t *code,
                                  size_t bytes) {
    VkPipelineShaderStageCreateInfo stages[] = {
        shader_create(host, "sprite", VK_SHADER_STAGE_VERTEX_BIT, sprite_vert, sprite_vert_bytes),
        shader_create(host, name, VK_SHADER_STAGE_FRAGMENT_BIT, code, bytes)};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &no_vertices,
                                         .pInputAssemblyState = &strip,
                                         .pViewportState = &one_viewport,
                                         .pRasterizationState = &filled,
                                         .pMultisampleState = &one_sample,
                                         .pColorBlendState = &blended,
                                         .pDynamicState = &any_size,
                                         .layout = painter->layout,
                                         .renderPass = painter->pass};
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECKED(vkCreateGraphicsPipelines, host->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    gpu_name(host, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    for (int i = 0; i < 2; i++) {
        vkDestroyShaderModule(host->device, stages[i].module, NULL);
    }
    return pipeline;
}

renderer renderer_create(const gpu *host) {
    renderer painter = {.pass = create_pass(host)};
    VkPushConstantRange constants = {SPRITE_STAGES, 0, sizeof(sprite)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &constants};
    CHECKED(vkCreatePipelineLayout, host->device, &layout, NULL, &painter.layout);
    painter.backdrop = create_pipeline(host, &painter, "backdrop", backdrop_frag, backdrop_frag_bytes);
    painter.objects = create_pipeline(host, &painter, "object", object_frag, object_frag_bytes);
    return painter;
}

void renderer_destroy(const gpu *host, const renderer *painter) {
    vkDestroyPipeline(host->device, painter->objects, NULL);
    vkDestroyPipeline(host->device, painter->backdrop, NULL);
    vkDestroyPipelineLayout(host->device, painter->layout, NULL);
    vkDestroyRenderPass(host->device, painter->pass, NULL);
}

render_target render_target_create(const gpu *host, const renderer *painter, VkExtent2D size) {
    render_target target = {.size = size, .colour = attachment_create(host, "colour", COLOUR_FORMAT, size)};
    VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = painter->pass,
                                    .attachmentCount = 1,
                                    .pAttachments = &target.colour.view,
                                    .width = size.width,
                                    .height = size.height,
                                    .layers = 1};
    CHECKED(vkCreateFramebuffer, host->device, &info, NULL, &target.framebuffer);
    return target;
}

void render_target_destroy(const gpu *host, const render_target *target) {
    vkDestroyFramebuffer(host->device, target->framebuffer, NULL);
    attachment_destroy(host, &target->colour);
}

static sprite backdrop_sprite(const scene *world) {
    float width = world->size[0];
    float height = world->size[1];
    return (sprite){.colour = {0.12F, 0.14F, 0.21F},
                    .frame = {width, height},
                    .centre = {width / 2, height / 2},
                    .radius = (width > height ? width : height) / 2};
}

static sprite object_sprite(const scene *world, const object *item) {
    const object_kind *kind = &object_kinds[item->kind];
    sprite shape = {.angle = item->angle,
                    .frame = {world->size[0], world->size[1]},
                    .centre = {item->centre[0], item->centre[1]},
                    .radius = item->radius,
                    .corners = (float)kind->corners,
                    .waist = kind->waist,
                    .rounding = kind->rounding,
                    .hole = kind->hole};
    memcpy(shape.colour, kind->colour, sizeof shape.colour);
    return shape;
}

static void draw_sprite(VkCommandBuffer commands, const renderer *painter, sprite shape) {
    vkCmdPushConstants(commands, painter->layout, SPRITE_STAGES, 0, sizeof shape, &shape);
    vkCmdDraw(commands, 4, 1, 0, 0);
}

void renderer_draw(VkCommandBuffer commands, const renderer *painter, const render_target *target, const scene *world) {
    VkClearValue black = {.color = {.float32 = {0, 0, 0, 1}}};
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = painter->pass,
                                   .framebuffer = target->framebuffer,
                                   .renderArea = {.extent = target->size},
                                   .clearValueCount = 1,
                                   .pClearValues = &black};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){.width = world->size[0], .height = world->size[1], .maxDepth = 1});
    vkCmdSetScissor(commands, 0, 1, &begin.renderArea);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->backdrop);
    draw_sprite(commands, painter, backdrop_sprite(world));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->objects);
    for (uint32_t i = 0; i < world->count; i++) {
        draw_sprite(commands, painter, object_sprite(world, &world->objects[i]));
    }
    vkCmdEndRenderPass(commands);
}

void render_target_copy(VkCommandBuffer commands, const render_target *target, VkBuffer pixels) {
    VkImageMemoryBarrier to_transfer = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                        .oldLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                        .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = target->colour.handle,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &to_transfer);
    VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {target->size.width, target->size.height, 1}};
    vkCmdCopyImageToBuffer(commands, target->colour.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels, 1, &whole);
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
}
