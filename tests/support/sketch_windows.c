/* Sketches of the window and unpooling operators. */
#include "support/sketch.h"

/* By axis, outermost first. */
typedef struct window {
    int size[3], stride[3], dilation[3], before[3], after[3];
} window;

enum { Y, X };

/* Each pad is below the window's size; `half_pads` keeps it within half of that. */
static void draw_odd_axis(vkp_rng *rng, window *drawn, int axis, bool half_pads) {
    const int size = vkp_rng_size(rng, 1, 7);
    drawn->size[axis] = size;
    drawn->stride[axis] = vkp_rng_size(rng, 1, 5);
    drawn->dilation[axis] = vkp_rng_size(rng, 1, 3);
    drawn->before[axis] = vkp_rng_int(rng, 0, half_pads ? size / 2 : size - 1);
    drawn->after[axis] = vkp_rng_int(rng, 0, half_pads ? size / 2 : size - 1);
}

static void draw_ordinary_axis(vkp_rng *rng, window *drawn, int axis, int axes) {
    static const int sizes[] = {2, 2, 2, 3, 3, 3, 3, 4, 5, 5, 7, 9, 13};
    static const int strides[] = {1, 1, 2, 2, 2, 3};
    const int size = axes == 3 ? vkp_rng_int(rng, 1, 3) : PICK(rng, sizes);
    drawn->size[axis] = axes < 3 && vkp_rng_chance(rng, 0.1) ? vkp_rng_int(rng, 1, 13) : size;
    drawn->stride[axis] = PICK(rng, strides);
    drawn->dilation[axis] = 1;
    drawn->before[axis] = vkp_rng_chance(rng, 0.6) ? (drawn->size[axis] - 1) / 2 : 0;
    drawn->after[axis] = vkp_rng_chance(rng, 0.3) ? drawn->size[axis] / 2 : drawn->before[axis];
}

/* Draws the input's shape too. */
static window draw_window(vkp_sketch *sketch, int axes, bool half_pads) {
    window drawn = {0};
    vkp_sketch_shape(sketch, axes);
    const bool square = vkp_rng_chance(sketch->rng, 0.6);
    const vkp_rng first_axis = *sketch->rng;
    for (int axis = 0; axis < sketch->axes; axis++) {
        if (!sketch->ordinary) {
            draw_odd_axis(sketch->rng, &drawn, axis, half_pads);
            continue;
        }
        if (square) {
            *sketch->rng = first_axis;
        }
        draw_ordinary_axis(sketch->rng, &drawn, axis, sketch->axes);
    }
    return drawn;
}

static window torch_window(vkp_sketch *sketch, bool padded) {
    const window drawn = draw_window(sketch, 0, true);
    vkp_sketch_list(sketch, "kernel_size", drawn.size, sketch->axes);
    if (vkp_rng_chance(sketch->rng, 0.9)) {
        vkp_sketch_list(sketch, "stride", drawn.stride, sketch->axes);
    }
    if (padded) {
        vkp_sketch_list(sketch, "padding", drawn.before, sketch->axes);
    }
    vkp_sketch_flag(sketch, "ceil_mode", 0.35);
    return drawn;
}

static void torch_max_pool(vkp_sketch *sketch) {
    const window drawn = torch_window(sketch, true);
    vkp_sketch_list(sketch, "dilation", drawn.dilation, sketch->axes);
    vkp_sketch_flag(sketch, "return_indices", 0.3);
    if (sketch->input.type == VKP_I8) {
        vkp_sketch_quantization(sketch, false);
    }
}

static void torch_avg_pool(vkp_sketch *sketch) {
    torch_window(sketch, true);
    vkp_sketch_quantization(sketch, false);
    vkp_sketch_flag(sketch, "count_include_pad", 0.5);
    if (vkp_rng_chance(sketch->rng, 0.2)) {
        vkp_sketch_int(sketch, "divisor_override", -3, 9);
    }
}

static void torch_lp_pool(vkp_sketch *sketch) {
    static const double exponents[] = {1, 2, 2, 3, 4, 0.5, 1.5, 2.5};
    torch_window(sketch, false);
    vkp_sketch_real(sketch, "norm_type", PICK(sketch->rng, exponents));
}

static void torch_adaptive(vkp_sketch *sketch) {
    int sizes[3] = {1, 1, 1};
    vkp_sketch_shape(sketch, 0);
    const bool global = vkp_rng_chance(sketch->rng, 0.25);
    for (int axis = 0; axis < sketch->axes && !global; axis++) {
        sizes[axis] = vkp_rng_size(sketch->rng, 1, sketch->ordinary ? 8 : 20);
    }
    vkp_sketch_list(sketch, "output_size", sizes, sketch->axes);
    vkp_sketch_quantization(sketch, false);
}

static void torch_adaptive_max_pool(vkp_sketch *sketch) {
    torch_adaptive(sketch);
    vkp_sketch_flag(sketch, "return_indices", 0.4);
}

/* Up or down, by any ratio. */
static void draw_resized(vkp_sketch *sketch, const char *key, int axes) {
    int sizes[3];
    vkp_sketch_shape(sketch, axes);
    for (int axis = 0; axis < sketch->axes; axis++) {
        const int cells = (int)sketch->input.shape[2 + axis];
        sizes[axis] = vkp_rng_chance(sketch->rng, 0.2) ? cells * vkp_rng_int(sketch->rng, 1, 2)
                                                       : vkp_rng_size(sketch->rng, 1, 2 * cells + 3);
    }
    vkp_sketch_list(sketch, key, sizes, sketch->axes);
}

static void torch_interpolate(vkp_sketch *sketch) {
    static const char *const modes[] = {"nearest", "bilinear", "area"};
    const int mode = vkp_rng_int(sketch->rng, 0, 2);
    draw_resized(sketch, "size", mode == 1 ? 2 : 0);
    vkp_sketch_word(sketch, "mode", modes[mode]);
    vkp_sketch_flag(sketch, "align_corners", mode == 1 ? 0.3 : 0);
}

static void image_downsample(vkp_sketch *sketch) {
    static const char *const reductions[] = {"average", "min", "max"};
    draw_resized(sketch, "output_size", 2);
    vkp_sketch_word(sketch, "reduction", PICK(sketch->rng, reductions));
}

static int unpooled_size(const vkp_sketch *sketch, const window *drawn, int axis, int pads) {
    return ((int)sketch->input.shape[2 + axis] - 1) * drawn->stride[axis] + drawn->size[axis] - pads;
}

static void torch_max_unpool(vkp_sketch *sketch) {
    const window drawn = draw_window(sketch, 0, true);
    int sizes[3];
    vkp_sketch_list(sketch, "kernel_size", drawn.size, sketch->axes);
    vkp_sketch_list(sketch, "stride", drawn.stride, sketch->axes);
    vkp_sketch_list(sketch, "padding", drawn.before, sketch->axes);
    if (vkp_rng_chance(sketch->rng, 0.4)) {
        for (int axis = 0; axis < sketch->axes; axis++) {
            const int change = vkp_rng_int(sketch->rng, 1 - drawn.stride[axis], drawn.stride[axis] - 1);
            sizes[axis] = unpooled_size(sketch, &drawn, axis, 2 * drawn.before[axis]) + change;
        }
        vkp_sketch_list(sketch, "output_size", sizes, sketch->axes);
    }
}

static void torch_spp(vkp_sketch *sketch) {
    int sizes[4] = {5, 9, 13};
    int count = 3;
    vkp_sketch_shape(sketch, 2);
    if (vkp_rng_chance(sketch->rng, sketch->ordinary ? 0.4 : 0.9)) {
        count = vkp_rng_int(sketch->rng, 1, 4);
        for (int i = 0; i < count; i++) {
            sizes[i] = 2 * vkp_rng_int(sketch->rng, 0, 6) + 1;
        }
    }
    vkp_sketch_list(sketch, "kernel_sizes", sizes, count);
    vkp_sketch_flag(sketch, "include_input", 0.7);
    vkp_sketch_flag(sketch, "reverse", 0.4);
}

static void onnx_pads(vkp_sketch *sketch, const window *drawn) {
    int pads[6];
    for (int axis = 0; axis < sketch->axes; axis++) {
        pads[axis] = drawn->before[axis];
        pads[sketch->axes + axis] = drawn->after[axis];
    }
    vkp_sketch_list(sketch, "pads", pads, 2 * sketch->axes);
}

static void onnx_window(vkp_sketch *sketch) {
    static const char *const automatic[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
    window drawn = draw_window(sketch, 0, false);
    for (int axis = 0; axis < sketch->axes; axis++) { /* Pads may be as wide as the dilated window. */
        drawn.before[axis] *= vkp_rng_int(sketch->rng, 1, drawn.dilation[axis]);
        drawn.after[axis] *= vkp_rng_int(sketch->rng, 1, drawn.dilation[axis]);
    }
    vkp_sketch_list(sketch, "kernel_shape", drawn.size, sketch->axes);
    vkp_sketch_list(sketch, "strides", drawn.stride, sketch->axes);
    vkp_sketch_list(sketch, "dilations", drawn.dilation, sketch->axes);
    vkp_sketch_flag(sketch, "ceil_mode", 0.35);
    if (vkp_rng_chance(sketch->rng, 0.4)) {
        vkp_sketch_word(sketch, "auto_pad", PICK(sketch->rng, automatic));
    } else {
        onnx_pads(sketch, &drawn);
    }
}

static void onnx_max_pool(vkp_sketch *sketch) {
    onnx_window(sketch);
    vkp_sketch_flag(sketch, "storage_order", 0.4);
    vkp_sketch_flag(sketch, "return_indices", 0.4);
}

static void onnx_average_pool(vkp_sketch *sketch) {
    onnx_window(sketch);
    vkp_sketch_quantization(sketch, true);
    vkp_sketch_flag(sketch, "count_include_pad", 0.5);
}

static void onnx_lp_pool(vkp_sketch *sketch) {
    onnx_window(sketch);
    vkp_sketch_int(sketch, "p", 1, 4);
}

static void onnx_global(vkp_sketch *sketch) {
    vkp_sketch_shape(sketch, 0);
    vkp_sketch_quantization(sketch, true);
}

static void onnx_global_lp_pool(vkp_sketch *sketch) {
    vkp_sketch_shape(sketch, 0);
    vkp_sketch_int(sketch, "p", 1, 4);
}

static void onnx_max_unpool(vkp_sketch *sketch) {
    const window drawn = draw_window(sketch, 0, false);
    int shape[5] = {(int)sketch->input.shape[0], (int)sketch->input.shape[1]};
    vkp_sketch_list(sketch, "kernel_shape", drawn.size, sketch->axes);
    vkp_sketch_list(sketch, "strides", drawn.stride, sketch->axes);
    onnx_pads(sketch, &drawn);
    if (vkp_rng_chance(sketch->rng, 0.4)) {
        for (int axis = 0; axis < sketch->axes; axis++) {
            const int pads = drawn.before[axis] + drawn.after[axis];
            shape[2 + axis] = unpooled_size(sketch, &drawn, axis, pads) + vkp_rng_int(sketch->rng, 0, 2);
        }
        vkp_sketch_list(sketch, "output_shape", shape, 2 + sketch->axes);
    }
}

static void darknet_window(vkp_sketch *sketch) {
    const window drawn = draw_window(sketch, 2, false);
    vkp_sketch_set(sketch, "size", drawn.size[X]);
    if (drawn.stride[X] == drawn.stride[Y]) {
        vkp_sketch_set(sketch, "stride", drawn.stride[X]);
    } else {
        vkp_sketch_set(sketch, "stride_x", drawn.stride[X]);
        vkp_sketch_set(sketch, "stride_y", drawn.stride[Y]);
    }
    if (vkp_rng_chance(sketch->rng, 0.5)) {
        vkp_sketch_int(sketch, "padding", 0, sketch->ordinary ? drawn.size[X] - 1 : 2 * drawn.size[X] + 2);
    }
}

static void darknet_maxpool(vkp_sketch *sketch) {
    darknet_window(sketch);
    vkp_sketch_flag(sketch, "train", 0.6);
    if (vkp_sketch_flag(sketch, "maxpool_depth", 0.2)) {
        vkp_sketch_int(sketch, "out_channels", 1, (int)sketch->input.shape[1] / 2 + 2);
    } else if (vkp_rng_chance(sketch->rng, 0.35)) {
        vkp_sketch_int(sketch, "antialiasing", 1, 2);
    }
}

static void darknet_avgpool(vkp_sketch *sketch) {
    vkp_sketch_shape(sketch, 2);
}

static void nnapi_window(vkp_sketch *sketch) {
    static const char *const activations[] = {"none", "relu", "relu1", "relu6"};
    const window w = draw_window(sketch, 2, false);
    const int activation = vkp_rng_chance(sketch->rng, 0.4) ? 0 : vkp_rng_int(sketch->rng, 1, 3);
    const int scheme = vkp_rng_int(sketch->rng, 0, 2);
    vkp_sketch_quantization(sketch, false);
    if (vkp_rng_chance(sketch->rng, 0.25)) {
        const int nchw = sketch->input.layout == VKP_NCHW;
        const int operands[] = {w.before[X], w.after[X],  w.before[Y], scheme != 0 ? scheme : w.after[Y],
                                w.stride[X], w.stride[Y], w.size[X],   w.size[Y],
                                activation,  nchw};
        const int first = scheme != 0 ? 3 : 0;
        vkp_sketch_list(sketch, "operands", operands + first, COUNT(operands) - first);
        return;
    }
    vkp_sketch_set(sketch, "filter_width", w.size[X]);
    vkp_sketch_set(sketch, "filter_height", w.size[Y]);
    vkp_sketch_set(sketch, "stride_width", w.stride[X]);
    vkp_sketch_set(sketch, "stride_height", w.stride[Y]);
    vkp_sketch_word(sketch, "activation", activations[activation]);
    if (scheme != 0) {
        vkp_sketch_word(sketch, "padding", scheme == 1 ? "same" : "valid");
        return;
    }
    if (vkp_rng_chance(sketch->rng, 0.5)) {
        vkp_sketch_word(sketch, "padding", "explicit");
    }
    vkp_sketch_set(sketch, "padding_left", w.before[X]);
    vkp_sketch_set(sketch, "padding_right", w.after[X]);
    vkp_sketch_set(sketch, "padding_top", w.before[Y]);
    vkp_sketch_set(sketch, "padding_bottom", w.after[Y]);
}

static void acl_pooling(vkp_sketch *sketch) {
    static const char *const kinds[] = {"max", "avg", "avg", "l2"};
    const window drawn = draw_window(sketch, 2, false);
    if (sketch->input.type == VKP_I16 || (sketch->input.type == VKP_I8 && vkp_rng_chance(sketch->rng, 0.4))) {
        vkp_sketch_int(sketch, "fixed_point_position", 1, 6);
    } else {
        vkp_sketch_quantization(sketch, true);
    }
    vkp_sketch_word(sketch, "pool_type", PICK(sketch->rng, kinds));
    vkp_sketch_word(sketch, "average_rounding", vkp_rng_chance(sketch->rng, 0.5) ? "half_away" : "half_even");
    vkp_sketch_flag(sketch, "exclude_padding", 0.5);
    if (vkp_sketch_flag(sketch, "global", 0.2)) {
        return;
    }
    vkp_sketch_word(sketch, "rounding", vkp_rng_chance(sketch->rng, 0.4) ? "ceil" : "floor");
    vkp_sketch_set(sketch, "pool_size_x", drawn.size[X]);
    vkp_sketch_set(sketch, "pool_size_y", drawn.size[Y]);
    vkp_sketch_set(sketch, "stride_x", drawn.stride[X]);
    vkp_sketch_set(sketch, "stride_y", drawn.stride[Y]);
    vkp_sketch_set(sketch, "pad_left", drawn.before[X]);
    vkp_sketch_set(sketch, "pad_right", drawn.after[X]);
    vkp_sketch_set(sketch, "pad_top", drawn.before[Y]);
    vkp_sketch_set(sketch, "pad_bottom", drawn.after[Y]);
}

const vkp_sketcher vkp_window_sketchers[] = {
    {"torch.max_pool", FLOAT_TYPES | BYTE_TYPES, torch_max_pool},
    {"torch.avg_pool", FLOAT_TYPES | BYTE_TYPES, torch_avg_pool},
    {"torch.lp_pool", FLOAT_TYPES, torch_lp_pool},
    {"torch.adaptive_max_pool", FLOAT_TYPES, torch_adaptive_max_pool},
    {"torch.adaptive_avg_pool", FLOAT_TYPES | BYTE_TYPES, torch_adaptive},
    {"torch.max_unpool", FLOAT_TYPES, torch_max_unpool},
    {"torch.spp", FLOAT_TYPES | TYPE_BIT(VKP_U8), torch_spp},
    {"onnx.max_pool", FLOAT_TYPES | BYTE_TYPES, onnx_max_pool},
    {"onnx.average_pool", FLOAT_TYPES | BYTE_TYPES, onnx_average_pool},
    {"onnx.lp_pool", FLOAT_TYPES, onnx_lp_pool},
    {"onnx.global_max_pool", FLOAT_TYPES, onnx_global},
    {"onnx.global_average_pool", FLOAT_TYPES | BYTE_TYPES, onnx_global},
    {"onnx.global_lp_pool", FLOAT_TYPES, onnx_global_lp_pool},
    {"onnx.max_unpool", FLOAT_TYPES, onnx_max_unpool},
    {"darknet.maxpool", TYPE_BIT(VKP_F32), darknet_maxpool},
    {"darknet.local_avgpool", TYPE_BIT(VKP_F32), darknet_window},
    {"darknet.avgpool", TYPE_BIT(VKP_F32), darknet_avgpool},
    {"nnapi.max_pool_2d", HALF_AND_SINGLE | BYTE_TYPES, nnapi_window},
    {"nnapi.average_pool_2d", HALF_AND_SINGLE | BYTE_TYPES, nnapi_window},
    {"nnapi.l2_pool_2d", HALF_AND_SINGLE, nnapi_window},
    {"acl.pooling", HALF_AND_SINGLE | BYTE_TYPES | TYPE_BIT(VKP_I16), acl_pooling},
    {"torch.interpolate", FLOAT_TYPES | TYPE_BIT(VKP_U8), torch_interpolate},
    {"image.downsample", FLOAT_TYPES | TYPE_BIT(VKP_U8), image_downsample},
    {0},
};
