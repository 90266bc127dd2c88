#include "support/sketch.h"

#include <stdio.h>
#include <string.h>

#define MOST_INPUT_ELEMENTS 150000

static int draw_axes(vkp_sketch *sketch) {
    static const int ordinary[] = {2, 2, 2, 2, 2, 2, 3, 1};
    return sketch->ordinary ? PICK(sketch->rng, ordinary) : vkp_rng_int(sketch->rng, 1, 3);
}

static int64_t draw_channels(vkp_sketch *sketch, bool many) {
    const int64_t in_a_vector = 16 / (int64_t)vkp_type_size(sketch->input.type);
    const int64_t channels = many ? vkp_rng_size(sketch->rng, 8, 300) : vkp_rng_size(sketch->rng, 1, 80);
    const bool whole_vectors = vkp_rng_chance(sketch->rng, sketch->input.layout == VKP_NHWC ? 0.85 : 0.3);
    return whole_vectors ? (channels + in_a_vector - 1) / in_a_vector * in_a_vector : channels;
}

/* Many small planes, a wide strip, or a plane of any size. */
static void draw_ordinary_shape(vkp_sketch *sketch) {
    static const int most_height[] = {9, 14, 28, 70};
    static const int most_width[] = {9, 150, 28, 70};
    const int style = vkp_rng_int(sketch->rng, 0, 3);
    int64_t *shape = sketch->input.shape;
    int64_t *width = &shape[sketch->input.rank - 1];
    shape[0] = vkp_rng_size(sketch->rng, 1, 5);
    shape[1] = draw_channels(sketch, style == 0);
    for (int axis = 2; axis < sketch->input.rank - 1; axis++) {
        shape[axis] = vkp_rng_int(sketch->rng, 1, sketch->axes == 3 && axis == 2 ? 8 : most_height[style]);
    }
    *width = vkp_rng_int(sketch->rng, 1, most_width[style]);
    if (vkp_rng_chance(sketch->rng, 0.35)) {
        *width = (*width + 7) / 8 * 8;
    }
}

void vkp_sketch_shape(vkp_sketch *sketch, int axes) {
    static const int most_cells[] = {40, 17, 7};
    sketch->axes = axes != 0 ? axes : draw_axes(sketch);
    sketch->input.rank = 2 + sketch->axes;
    if (sketch->ordinary) {
        do {
            draw_ordinary_shape(sketch);
        } while (vkp_tensor_elements(&sketch->input) > MOST_INPUT_ELEMENTS);
        return;
    }
    sketch->input.shape[0] = vkp_rng_chance(sketch->rng, 0.02) ? 0 : vkp_rng_int(sketch->rng, 1, 3);
    sketch->input.shape[1] = vkp_rng_size(sketch->rng, 1, 19);
    for (int axis = 0; axis < sketch->axes; axis++) {
        sketch->input.shape[2 + axis] = vkp_rng_int(sketch->rng, 1, most_cells[sketch->axes - 1]);
    }
}

void vkp_sketch_word(vkp_sketch *sketch, const char *key, const char *word) {
    const size_t length = strlen(sketch->text);
    (void)snprintf(sketch->text + length, sizeof sketch->text - length, " %s=%s", key, word);
}

void vkp_sketch_list(vkp_sketch *sketch, const char *key, const int *values, int count) {
    char list[160] = "";
    for (int i = 0; i < count; i++) {
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s%d", i == 0 ? "" : ",", values[i]);
    }
    vkp_sketch_word(sketch, key, list);
}

void vkp_sketch_real(vkp_sketch *sketch, const char *key, double value) {
    char number[32];
    (void)snprintf(number, sizeof number, "%.6g", value);
    vkp_sketch_word(sketch, key, number);
}

void vkp_sketch_set(vkp_sketch *sketch, const char *key, int value) {
    vkp_sketch_list(sketch, key, &value, 1);
}

int vkp_sketch_int(vkp_sketch *sketch, const char *key, int low, int high) {
    const int value = vkp_rng_int(sketch->rng, low, high);
    vkp_sketch_set(sketch, key, value);
    return value;
}

bool vkp_sketch_flag(vkp_sketch *sketch, const char *key, double probability) {
    const bool value = vkp_rng_chance(sketch->rng, probability);
    vkp_sketch_set(sketch, key, value);
    return value;
}

void vkp_sketch_quantization(vkp_sketch *sketch, bool requantises) {
    if ((TYPE_BIT(sketch->input.type) & BYTE_TYPES) == 0) {
        return;
    }
    const int least = sketch->input.type == VKP_U8 ? 0 : -128;
    const double scale = vkp_rng_chance(sketch->rng, 0.3) ? 0.0625 : vkp_rng_real(sketch->rng, 0.01, 0.2);
    vkp_sketch_real(sketch, "input_scale", scale);
    vkp_sketch_int(sketch, "input_zero_point", least, least + 255);
    if (requantises && vkp_rng_chance(sketch->rng, 0.5)) {
        vkp_sketch_real(sketch, "output_scale",
                        scale * (vkp_rng_chance(sketch->rng, 0.5) ? vkp_rng_int(sketch->rng, 2, 12) / 4.0
                                                                  : vkp_rng_real(sketch->rng, 0.5, 3)));
        vkp_sketch_int(sketch, "output_zero_point", least + 64, least + 192);
    }
}

static void draw_by_channel(vkp_sketch *sketch, const char *key, int64_t channels, double most) {
    const int64_t count = channels <= 4 && vkp_rng_chance(sketch->rng, 0.7) ? channels : 1;
    char list[96] = "";
    for (int64_t i = 0; i < count; i++) {
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s%.4g", i == 0 ? "" : ",",
                       vkp_rng_real(sketch->rng, -most, most));
    }
    vkp_sketch_word(sketch, key, list);
}

void vkp_sketch_conversion(vkp_sketch *sketch, const vkp_tensor *largest, bool may_letterbox) {
    static const char *const types[] = {"f32", "f32", "f16", "f16", "bf16", "u8", "u8", "i8", "i16"};
    vkp_sketch_word(sketch, "output_type", PICK(sketch->rng, types));
    if (vkp_rng_chance(sketch->rng, 0.6)) {
        draw_by_channel(sketch, "channel_scale", largest->shape[1], 60);
    }
    if (vkp_rng_chance(sketch->rng, 0.5)) {
        draw_by_channel(sketch, "channel_bias", largest->shape[1], 130);
    }
    if (may_letterbox && largest->rank == 4 && vkp_rng_chance(sketch->rng, 0.5)) {
        const int corner[2] = {vkp_rng_size(sketch->rng, 1, 20) - 1, vkp_rng_size(sketch->rng, 1, 40) - 1};
        const int size[2] = {corner[0] + (int)largest->shape[2] + vkp_rng_int(sketch->rng, 0, 9),
                             corner[1] + (int)largest->shape[3] + vkp_rng_int(sketch->rng, 0, 9)};
        vkp_sketch_list(sketch, "letterbox", size, 2);
        draw_by_channel(sketch, "letterbox_value", largest->shape[1], 200);
        if (vkp_rng_chance(sketch->rng, 0.5)) {
            vkp_sketch_list(sketch, "letterbox_corner", corner, 2);
        }
    }
}
