#include "show.h"

#include "photo.h"

void show_create(const gpu *host, const show_desc *desc, show *made) {
    const options *chosen = &desc->chosen;
    const window_size first = chosen->size, later = chosen->resized;
    const VkExtent2D largest = {first.width > later.width ? first.width : later.width,
                                first.height > later.height ? first.height : later.height};
    *made = (show){desc, render_pass_create(host)};
    if (chosen->model) {
        faces_create(host, &desc->weights, largest, chosen->min_size, desc->room, &made->faces);
        made->photo = quad_create(host, made->pass, &desc->photo);
        made->results_bytes = detections_bytes(desc->room.onet);
    } else {
        made->shapes = shapes_create(host, largest, chosen->shuffle_crops);
        made->objects = sprites_create(host, made->pass);
        made->results_bytes = detections_bytes(MAX_BOXES);
    }
}

void show_destroy(const gpu *host, const show *made) {
    if (made->desc->chosen.model) {
        quad_destroy(host, &made->photo);
        faces_destroy(host, &made->faces);
    } else {
        sprites_destroy(host, &made->objects);
        shapes_destroy(host, &made->shapes);
    }
    vkDestroyRenderPass(host->device, made->pass, NULL);
}

/* A window of a new size gets a new scene. */
static void advance_scene(show *made, VkExtent2D size) {
    if (made->world.size[0] == (float)size.width && made->world.size[1] == (float)size.height) {
        scene_advance(&made->world);
    } else {
        made->world = scene_create(made->desc->chosen.seed, size.width, size.height);
    }
}

void show_draw(recording *into, show *made, const render_target *target, uint32_t number) {
    const VkExtent2D size = target->colour.size;
    uint32_t scope = scope_begin(into, "render");
    render_pass_begin(into->commands, made->pass, target);
    if (made->desc->chosen.model) {
        quad_draw(into->commands, &made->photo, size, photo_place(&made->desc->photo, size.width, size.height, number));
    } else {
        advance_scene(made, size);
        sprites_draw(into->commands, &made->objects, &made->world);
    }
    vkCmdEndRenderPass(into->commands);
    scope_end(into, scope);
}

void show_detect(recording *into, const show *made, const gpu_image *colour, const gpu_buffer *results) {
    /* Frames in flight share a detector's buffers: the barrier after one's last step orders it before the next. */
    uint32_t scope = scope_begin(into, "detect");
    if (made->desc->chosen.model) {
        faces_record(into, &made->faces, colour, results);
    } else {
        shapes_record(into, &made->shapes, colour, results);
    }
    scope_end(into, scope);
    memory_barrier(into->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                   VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}
