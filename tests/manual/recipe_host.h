/* What docs/recipes.md needs beyond the manual's engine: images with something in them, and checks of the results. */
#ifndef VKP_TESTS_RECIPE_HOST_H
#define VKP_TESTS_RECIPE_HOST_H

#include <math.h>
#include <string.h>

#include <vkpool/reference.h>

#include "detector/manual_host.h"

enum { FRAME_WIDTH = 1920, FRAME_HEIGHT = 1080, FRAME_BLUE = 137 };

/* Red rises to the right and green downwards, both with a fine pattern. Blue is the same everywhere. */
static inline uint8_t recipe_byte(int64_t channel, int64_t y, int64_t x) {
    const int64_t pattern = (x * 7 + y * 13) % 16;
    return (uint8_t)(channel == 0 ? x / 8 + pattern : channel == 1 ? y / 8 + pattern : FRAME_BLUE);
}

static inline void *recipe_allocate(size_t bytes) {
    void *memory = calloc(bytes, 1);
    engine_require(!memory);
    return memory;
}

/* Fills a frame-sized image with texels of four bytes, through the ring, and leaves it ready to be sampled. */
static inline void recipe_fill_image(const manual_engine *engine, engine_image image, const void *texels) {
    engine_write(engine, 0, texels, (size_t)FRAME_WIDTH * FRAME_HEIGHT * 4);
    VkBufferImageCopy all = {.imageSubresource = {engine_aspect(image), 0, 0, 1},
                             .imageExtent = {FRAME_WIDTH, FRAME_HEIGHT, 1}};
    engine_transition(engine, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(engine->commands, engine->ring, image.handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &all);
    engine_transition(engine, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    engine_finish_frame(engine);
}

static inline void recipe_paint_frame(const manual_engine *engine) {
    const int64_t count = (int64_t)FRAME_WIDTH * FRAME_HEIGHT * 4;
    uint8_t *texels = recipe_allocate((size_t)count);
    for (int64_t i = 0; i < count; i++) {
        texels[i] = recipe_byte(i % 4, i / 4 / FRAME_WIDTH, i / 4 % FRAME_WIDTH);
    }
    recipe_fill_image(engine, engine->colour, texels);
    free(texels);
}

/* A wall at 0.5, with one texel that is farther away. */
static inline engine_image recipe_depth(const manual_engine *engine, int far_y, int far_x) {
    engine_image depth =
        engine_create_image(engine, VK_FORMAT_D32_SFLOAT, (VkExtent2D){FRAME_WIDTH, FRAME_HEIGHT}, 1, 0);
    float *texels = recipe_allocate(sizeof(float[FRAME_HEIGHT][FRAME_WIDTH]));
    for (int i = 0; i < FRAME_WIDTH * FRAME_HEIGHT; i++) {
        texels[i] = i == far_y * FRAME_WIDTH + far_x ? 0.125F : 0.5F;
    }
    recipe_fill_image(engine, depth, texels);
    free(texels);
    return depth;
}

static inline float recipe_texel(const manual_engine *engine, engine_image image, uint32_t level, int32_t y,
                                 int32_t x) {
    VkBufferImageCopy one = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                             .imageOffset = {x, y, 0},
                             .imageExtent = {1, 1, 1}};
    engine_transition(engine, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdCopyImageToBuffer(engine->commands, image.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, engine->ring, 1, &one);
    engine_transition(engine, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
    engine_finish_frame(engine);
    return engine_read(engine, 0);
}

/* Plans, binds and runs an operator, and waits for it. No recipe may fall to the generic kernel. */
static inline void engine_run(const manual_engine *engine, vkp_plan_desc desc, vkp_binding_desc memory) {
    vkp_plan *plan = NULL;
    vkp_binding *binding = NULL;
    vkp_error error;
    if (vkp_plan_create(engine->owner, &desc, &plan, &error) || vkp_binding_create(plan, &binding, &error) ||
        vkp_binding_update(binding, &memory, &error) || vkp_cmd_run(engine->commands, binding, NULL, &error)) {
        engine_on_message(NULL, "recipe", error.message);
    }
    if (strstr(vkp_plan_get_info(plan)->kernel, "generic")) {
        engine_on_message(NULL, "generic", vkp_op_label(desc.op));
    }
    engine_finish_frame(engine);
    vkp_binding_destroy(binding);
    vkp_plan_destroy(plan);
}

/* An f32 element of an operator's output, which lies at the start of the ring. */
static inline bool recipe_gives(const manual_engine *engine, const vkp_op *op, const int64_t at[4], double wanted) {
    const vkp_tensor output = vkp_op_tensor(op, VKP_OUTPUT);
    int64_t element = 0;
    for (int axis = 0; axis < 4; axis++) {
        element += at[axis] * output.strides[axis];
    }
    return fabs(engine_read(engine, (VkDeviceSize)element * sizeof(float)) - wanted) < 1e-4;
}

/* Whether the start of the ring holds the packed f32 output that the reference makes from the frame's stored values,
 * from `corner` on. */
static inline bool recipe_meets_reference(const manual_engine *engine, const vkp_op *op, VkOffset2D corner,
                                          vkp_array boxes) {
    const vkp_tensor input = vkp_op_tensor(op, VKP_INPUT), output = vkp_op_tensor(op, VKP_OUTPUT);
    const size_t input_bytes = vkp_tensor_bytes(&input), bytes = vkp_tensor_bytes(&output);
    float *texels = recipe_allocate(input_bytes), *wanted = recipe_allocate(bytes), *got = recipe_allocate(bytes);
    const int64_t height = input.shape[2], width = input.shape[3];
    for (int64_t i = 0; i < input.shape[1] * height * width; i++) {
        texels[i] = (float)recipe_byte(i / width / height, corner.y + i / width % height, corner.x + i % width) / 255;
    }
    const vkp_arrays arrays = {.input = {texels, input_bytes}, .boxes = boxes, .output = {wanted, bytes}};
    engine_require(vkp_reference_run(op, &arrays, NULL));
    engine_require(vkp_buffer_download(engine->ring_memory, 0, got, bytes, NULL));
    bool met = true;
    for (size_t i = 0; i < bytes / sizeof *got; i++) {
        met = met && fabsf(got[i] - wanted[i]) < 1e-4F;
    }
    free(texels);
    free(wanted);
    free(got);
    return met;
}

#endif
