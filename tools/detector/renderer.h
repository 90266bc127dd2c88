/* The host's renderer: it draws the scene into a colour attachment, and knows nothing of vkpool. */
#ifndef DETECTOR_RENDERER_H
#define DETECTOR_RENDERER_H

#include "resources.h"
#include "scene.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

typedef struct renderer {
    VkRenderPass pass;
    VkPipelineLayout layout;
    VkPipeline backdrop, objects;
} renderer;

typedef struct render_target {
    VkExtent2D size;
    gpu_image colour;
    VkFramebuffer framebuffer;
} render_target;

renderer renderer_create(const gpu *host);
void renderer_destroy(const gpu *host, const renderer *painter);

render_target render_target_create(const gpu *host, const renderer *painter, VkExtent2D size);
void render_target_destroy(const gpu *host, const render_target *target);

/* Leaves the image in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, ready for compute shaders. */
void renderer_draw(VkCommandBuffer commands, const renderer *painter, const render_target *target, const scene *world);

/* Copies the image to a buffer that the CPU can read, once compute shaders have finished with it. */
void render_target_copy(VkCommandBuffer commands, const render_target *target, VkBuffer pixels);

#endif
