#include "renderer.h"

VkRenderPass render_pass_create(const gpu *host) {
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

VkPipeline strip_pipeline_create(const gpu *host, const char *name, VkRenderPass pass, VkPipelineLayout layout,
                                 spirv vertex, spirv fragment) {
    VkPipelineShaderStageCreateInfo stages[] = {shader_create(host, name, VK_SHADER_STAGE_VERTEX_BIT, vertex),
                                                shader_create(host, name, VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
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
                                         .layout = layout,
                                         .renderPass = pass};
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECKED(vkCreateGraphicsPipelines, host->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    gpu_name(host, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    for (int i = 0; i < 2; i++) {
        vkDestroyShaderModule(host->device, stages[i].module, NULL);
    }
    return pipeline;
}

render_target render_target_create(const gpu *host, VkRenderPass pass, VkExtent2D size) {
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    render_target target = {.colour = image_create(host, "colour", size, usage)};
    VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = pass,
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
    image_destroy(host, &target->colour);
}

void render_pass_begin(VkCommandBuffer commands, VkRenderPass pass, const render_target *target) {
    const VkExtent2D size = target->colour.size;
    VkClearValue black = {.color = {.float32 = {0, 0, 0, 1}}};
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   .framebuffer = target->framebuffer,
                                   .renderArea = {.extent = size},
                                   .clearValueCount = 1,
                                   .pClearValues = &black};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){.width = (float)size.width, .height = (float)size.height, .maxDepth = 1});
    vkCmdSetScissor(commands, 0, 1, &begin.renderArea);
}

void render_target_copy(VkCommandBuffer commands, const render_target *target, VkBuffer pixels) {
    const image_use detected = {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0};
    const image_use copied = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                              VK_ACCESS_TRANSFER_READ_BIT};
    image_barrier(commands, &target->colour, detected, copied);
    VkBufferImageCopy texels = image_texels(&target->colour);
    vkCmdCopyImageToBuffer(commands, target->colour.handle, copied.layout, pixels, 1, &texels);
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
}
