#include "sprites.h"

#include <string.h>

/* The push constants of sprite.glsl. */
typedef struct sprite {
    float colour[3];
    float angle;
    float frame[2], centre[2];
    float radius, corners, waist, rounding, hole;
} sprite;

sprites sprites_create(const gpu *host, VkRenderPass pass) {
    sprites painter = {0};
    VkPushConstantRange pushed = {DRAW_STAGES, 0, sizeof(sprite)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &pushed};
    CHECKED(vkCreatePipelineLayout, host->device, &layout, NULL, &painter.layout);
    const spirv corners = SPIRV(sprite_vert);
    painter.backdrop = strip_pipeline_create(host, "backdrop", pass, painter.layout, corners, SPIRV(backdrop_frag));
    painter.objects = strip_pipeline_create(host, "object", pass, painter.layout, corners, SPIRV(object_frag));
    return painter;
}

void sprites_destroy(const gpu *host, const sprites *painter) {
    vkDestroyPipeline(host->device, painter->objects, NULL);
    vkDestroyPipeline(host->device, painter->backdrop, NULL);
    vkDestroyPipelineLayout(host->device, painter->layout, NULL);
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

static void draw_sprite(VkCommandBuffer commands, const sprites *painter, sprite shape) {
    vkCmdPushConstants(commands, painter->layout, DRAW_STAGES, 0, sizeof shape, &shape);
    vkCmdDraw(commands, 4, 1, 0, 0);
}

void sprites_draw(VkCommandBuffer commands, const sprites *painter, const scene *world) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->backdrop);
    draw_sprite(commands, painter, backdrop_sprite(world));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->objects);
    for (uint32_t i = 0; i < world->count; i++) {
        draw_sprite(commands, painter, object_sprite(world, &world->objects[i]));
    }
}
