/* Draws the scene of shapes. */
#ifndef DETECTOR_SPRITES_H
#define DETECTOR_SPRITES_H

#include "renderer.h"
#include "scene.h"

typedef struct sprites {
    VkPipelineLayout layout;
    VkPipeline backdrop, objects;
} sprites;

sprites sprites_create(const gpu *host, VkRenderPass pass);
void sprites_destroy(const gpu *host, const sprites *painter);

/* Inside the render pass. */
void sprites_draw(VkCommandBuffer commands, const sprites *painter, const scene *world);

#endif
