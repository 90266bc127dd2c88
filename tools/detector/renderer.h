/* The host's render pass, which draws into a colour attachment and knows nothing of the detectors. */
#ifndef DETECTOR_RENDERER_H
#define DETECTOR_RENDERER_H

#include "resources.h"

#define DRAW_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

typedef struct render_target {
    gpu_image colour;
    VkFramebuffer framebuffer;
} render_target;

VkRenderPass render_pass_create(const gpu *host);

/* It draws a strip of triangles with no vertex buffer, blended with premultiplied alpha. */
VkPipeline strip_pipeline_create(const gpu *host, const char *name, VkRenderPass pass, VkPipelineLayout layout,
                                 spirv vertex, spirv fragment);

render_target render_target_create(const gpu *host, VkRenderPass pass, VkExtent2D size);
void render_target_destroy(const gpu *host, const render_target *target);

/* Ending the pass leaves the image in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, ready for compute shaders. */
void render_pass_begin(VkCommandBuffer commands, VkRenderPass pass, const render_target *target);

/* Copies the image to a buffer that the CPU can read, once compute shaders have finished with it. */
void render_target_copy(VkCommandBuffer commands, const render_target *target, VkBuffer pixels);

#endif
