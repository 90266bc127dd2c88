/* Draws the user's picture as a textured quad. */
#ifndef DETECTOR_QUAD_H
#define DETECTOR_QUAD_H

#include "picture.h"
#include "renderer.h"

typedef struct quad {
    gpu_image texture;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} quad;

quad quad_create(const gpu *host, VkRenderPass pass, const picture *photo);
void quad_destroy(const gpu *host, const quad *painter);

/* Inside the render pass. */
void quad_draw(VkCommandBuffer commands, const quad *painter, VkExtent2D window, box place);

#endif
