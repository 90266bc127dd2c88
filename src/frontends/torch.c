#include <vkpool/torch.h>

#include <inttypes.h>

#include "core/numbers.h"
#include "frontends/frontend.h"

#define MAX_AXES 3

static const vkp_list none = {0};

/* The window keys of any of the operators. */
typedef struct window_keys {
    const vkp_list *kernel_size, *stride, *padding, *dilation;
    bool ceil_mode;
} window_keys;

static vkp_status read_slides(const vkp_builder *builder, window_keys keys, vkp_slide slides[MAX_AXES]) {
    const int32_t axes = builder->spatial_axes;
    int32_t size[MAX_AXES] = {0};
    int32_t stride[MAX_AXES];
    int32_t padding[MAX_AXES] = {0};
    int32_t dilation[MAX_AXES] = {1, 1, 1};
    VKP_TRY(vkp_list_read(builder, "kernel_size", keys.kernel_size, LIST_REQUIRED | LIST_REPEATS, axes, 1, size));
    memcpy(stride, size, sizeof stride);
    VKP_TRY(vkp_list_read(builder, "stride", keys.stride, LIST_REPEATS, axes, 1, stride));
    VKP_TRY(vkp_list_read(builder, "padding", keys.padding, LIST_REPEATS, axes, 0, padding));
    VKP_TRY(vkp_list_read(builder, "dilation", keys.dilation, LIST_REPEATS, axes, 1, dilation));
    for (int32_t i = 0; i < MAX_AXES; ++i) {
        slides[i] = (vkp_slide){size[i], stride[i], dilation[i], padding[i], padding[i]};
    }
    return VKP_OK;
}

static vkp_status add_window(vkp_builder *builder, window_keys keys) {
    const bool sums = builder->op.stages[builder->op.stage_count - 1].reduction.kind != REDUCE_MAX;
    const int32_t first = AXIS_COUNT - builder->spatial_axes;
    vkp_slide slides[MAX_AXES];
    VKP_TRY(read_slides(builder, keys, slides));
    for (int32_t axis = first; axis < AXIS_COUNT; ++axis) {
        const vkp_slide slide = slides[axis - first];
        const int64_t inputs = builder->size[axis];
        if (slide.pad_before > slide.size / 2) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "padding is %" PRId64 ", but must be at most half of kernel_size, which is %" PRId64,
                            slide.pad_before, slide.size);
        }
        if (sums && builder->spatial_axes == 3 && inputs < slide.size) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "kernel_size is %" PRId64 ", but in 3-D must not exceed the input's %s, which is %" PRId64,
                            slide.size, vkp_axis_name(axis), inputs);
        }
        VKP_TRY(vkp_build_slide(builder, axis, slide, vkp_slide_outputs(slide, inputs, keys.ceil_mode)));
    }
    return VKP_OK;
}

static vkp_stage *add_maximum(vkp_builder *builder) {
    return vkp_build_maximum(builder, STAGE_WINDOW, MAX_NAN_WINS, -INFINITY);
}

static vkp_status add_indices(vkp_builder *builder, bool wanted) {
    return wanted ? vkp_build_indices(builder, VKP_I64, INDEX_IN_PLANE) : VKP_OK;
}

static vkp_status describe_max_pool(vkp_builder *builder, const void *given) {
    const vkp_torch_max_pool_desc *desc = given;
    VKP_TRY(vkp_build_require_scale(builder, TYPE_BIT(VKP_I8)));
    add_maximum(builder);
    VKP_TRY(add_window(
        builder, (window_keys){&desc->kernel_size, &desc->stride, &desc->padding, &desc->dilation, desc->ceil_mode}));
    return add_indices(builder, desc->return_indices);
}

static vkp_status describe_avg_pool(vkp_builder *builder, const void *given) {
    const vkp_torch_avg_pool_desc *desc = given;
    vkp_stage *stage = vkp_build_sum(builder, STAGE_WINDOW, desc->exclude_padding ? DIVIDE_BY_CELLS : DIVIDE_BY_PADDED);
    if (desc->divisor_override != 0) {
        stage->finish.divisor = DIVIDE_BY_FIXED;
        stage->finish.fixed_divisor = vkp_or_default(desc->divisor_override, 0);
        if (stage->finish.fixed_divisor == 0 || builder->spatial_axes == 1) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "divisor_override is %d, but must not be 0, and exists only in 2-D and 3-D",
                            stage->finish.fixed_divisor);
        }
    }
    VKP_TRY(
        add_window(builder, (window_keys){&desc->kernel_size, &desc->stride, &desc->padding, &none, desc->ceil_mode}));
    return vkp_build_quantized_mean(builder, ROUND_F32_WITH_ZERO);
}

static vkp_status describe_lp_pool(vkp_builder *builder, const void *given) {
    const vkp_torch_lp_pool_desc *desc = given;
    VKP_TRY(vkp_build_positive(builder, "norm_type", desc->norm_type));
    vkp_stage *stage = vkp_build_power(builder, desc->norm_type, DIVIDE_BY_CELLS);
    VKP_TRY(add_window(builder, (window_keys){&desc->kernel_size, &desc->stride, &none, &none, desc->ceil_mode}));
    /* The mean times the window's size, which scales a clipped window up to a whole one. */
    const vkp_window_axis *axis = stage->window.axis;
    stage->finish.multiplier = (float)(axis[AXIS_D].size * axis[AXIS_H].size * axis[AXIS_W].size);
    return VKP_OK;
}

static vkp_status add_adaptive_window(vkp_builder *builder, vkp_list sizes) {
    for (int32_t i = 0; i < sizes.count; ++i) {
        if (sizes.values[i] == VKP_NONE && sizes.count == builder->spatial_axes) {
            sizes.values[i] = (int32_t)builder->size[AXIS_COUNT - sizes.count + i];
        }
    }
    return vkp_add_adaptive_window(builder, "output_size", &sizes);
}

static vkp_status describe_adaptive_max_pool(vkp_builder *builder, const void *given) {
    const vkp_torch_adaptive_max_pool_desc *desc = given;
    add_maximum(builder);
    VKP_TRY(add_adaptive_window(builder, desc->output_size));
    return add_indices(builder, desc->return_indices);
}

static vkp_status describe_adaptive_avg_pool(vkp_builder *builder, const void *given) {
    const vkp_torch_adaptive_avg_pool_desc *desc = given;
    vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
    VKP_TRY(add_adaptive_window(builder, desc->output_size));
    return vkp_build_quantized_mean(builder, ROUND_F32_BY_AXIS);
}

static const char *const interpolate_modes[] = {"nearest", "bilinear", "area", NULL};

static vkp_status describe_interpolate(vkp_builder *builder, const void *given) {
    const vkp_torch_interpolate_desc *desc = given;
    const bool bilinear = desc->mode == VKP_TORCH_BILINEAR;
    if (desc->align_corners && !bilinear) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "align_corners is 1, but must be 0 with mode %s",
                        interpolate_modes[desc->mode]);
    }
    if (bilinear && builder->spatial_axes != 2) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_RANK,
                        "input: the rank is %d, but must be 4 with mode bilinear", builder->spatial_axes + 2);
    }
    int32_t rule = RESAMPLE_NONE;
    if (desc->mode == VKP_TORCH_NEAREST) {
        add_maximum(builder); /* Of one cell, which copies it exactly. */
        rule = RESAMPLE_NEAREST;
    } else if (bilinear) {
        vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_FIXED)->reduction.kind = REDUCE_WEIGHTED;
        rule = desc->align_corners ? RESAMPLE_CORNERS : RESAMPLE_LINEAR;
    } else {
        vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
    }
    for (int32_t axis = AXIS_COUNT - builder->spatial_axes; axis < AXIS_COUNT; ++axis) {
        builder->op.stages[0].window.axis[axis].resampling = rule;
    }
    VKP_TRY(desc->mode == VKP_TORCH_NEAREST ? VKP_OK : vkp_read_as_floats(builder));
    return vkp_add_adaptive_window(builder, "size", &desc->size);
}

static vkp_status describe_max_unpool(vkp_builder *builder, const void *given) {
    const vkp_torch_max_unpool_desc *desc = given;
    const int32_t first = AXIS_COUNT - builder->spatial_axes;
    vkp_slide slides[MAX_AXES];
    int32_t stated[MAX_AXES] = {0};
    VKP_TRY(
        read_slides(builder, (window_keys){&desc->kernel_size, &desc->stride, &desc->padding, &none, false}, slides));
    vkp_list sizes = desc->output_size;
    if (sizes.count == builder->spatial_axes + 2) { /* A whole shape, which may have other channels, as in ENet. */
        sizes.count -= 2;
        memmove(sizes.values, sizes.values + 2, (size_t)sizes.count * sizeof *sizes.values);
    }
    VKP_TRY(vkp_list_read(builder, "output_size", &sizes, LIST_REPEATS, builder->spatial_axes, 1, stated));
    for (int32_t axis = first; axis < AXIS_COUNT; ++axis) {
        const int64_t stride = slides[axis - first].stride;
        const int64_t usual = vkp_slide_inputs(slides[axis - first], builder->size[axis]);
        const int64_t size = stated[axis - first] != 0 ? stated[axis - first] : usual;
        if (size <= usual - stride || size >= usual + stride) {
            return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                            "output_size is %" PRId64 ", but must lie strictly between %" PRId64 " and %" PRId64, size,
                            usual - stride, usual + stride);
        }
        VKP_TRY(vkp_build_size(builder, axis, size));
    }
    return vkp_build_unpool(builder, slides, INDEX_IN_PLANE);
}

static vkp_status add_slice(vkp_builder *builder, int32_t size, int32_t slice) {
    if (size < 1 || size % 2 == 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "kernel_sizes holds %d, but each must be positive and odd",
                        size);
    }
    const vkp_list kernel_size = VKP_LIST(size);
    const vkp_list stride = VKP_LIST(1);
    const vkp_list padding = VKP_LIST(size / 2);
    add_maximum(builder)->window.first_channel = (int32_t)vkp_min(slice * builder->size[AXIS_C], INT32_MAX);
    return add_window(builder, (window_keys){&kernel_size, &stride, &padding, &none, false});
}

static vkp_status describe_spp(vkp_builder *builder, const void *given) {
    const vkp_torch_spp_desc *desc = given;
    const int32_t copies = desc->exclude_input ? 0 : 1;
    const int32_t slices = desc->kernel_sizes.count + copies;
    VKP_TRY(vkp_build_at_least(builder, "the length of kernel_sizes", desc->kernel_sizes.count, 1));
    if (slices > VKP_MAX_STAGES) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "kernel_sizes makes %d slices, but the limit is %d", slices,
                        VKP_MAX_STAGES);
    }
    for (int32_t slice = 0; slice < slices; ++slice) {
        const int32_t listed = (desc->reverse ? slices - 1 - slice : slice) - copies;
        VKP_TRY(add_slice(builder, listed < 0 ? 1 : desc->kernel_sizes.values[listed], slice));
    }
    builder->size[AXIS_C] *= slices;
    return VKP_OK;
}

#define NAMES_BY_AXES(name)                                                                                            \
    (const char *const[]) {                                                                                            \
        name "1d", name "2d", name "3d", NULL                                                                          \
    }

#define AXIS_KEY(desc, field, required, default_text, help, flags)                                                     \
    { {#field, VKP_KEY_INTEGERS, required, default_text, NULL, help}, offsetof(desc, field), KEY_BY_AXIS | (flags) }
#define WINDOW_KEYS(desc)                                                                                              \
    AXIS_KEY(desc, kernel_size, true, NULL, "the window's size, for all axes or for each", 0),                         \
        AXIS_KEY(desc, stride, false, "kernel_size", "the step between windows", 0)
#define PADDING_KEY(desc) AXIS_KEY(desc, padding, false, "0", "cells added on both sides", 0)
#define CEIL_MODE_KEY(desc) KEY(desc, ceil_mode, BOOLEAN, "0", "round the output's size up")
#define INDICES_KEY(desc) KEY(desc, return_indices, BOOLEAN, "0", "also give each winner's place in its channel")
#define OUTPUT_SIZE_KEY(desc)                                                                                          \
    AXIS_KEY(desc, output_size, true, NULL, "the output's size, for all axes or for each; None keeps one",             \
             KEY_TAKES_NONE)

static const vkp_key max_pool_keys[] = {
    WINDOW_KEYS(vkp_torch_max_pool_desc),
    PADDING_KEY(vkp_torch_max_pool_desc),
    AXIS_KEY(vkp_torch_max_pool_desc, dilation, false, "1", "the step between a window's taps", 0),
    CEIL_MODE_KEY(vkp_torch_max_pool_desc),
    INDICES_KEY(vkp_torch_max_pool_desc),
};

static const vkp_operator max_pool = {
    .info = {"torch.max_pool", "the maximum of each window, in 1, 2 or 3 dimensions", true,
             NAMES_BY_AXES("torch.max_pool")},
    OPERATOR_KEYS(vkp_torch_max_pool_desc, max_pool_keys),
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_max_pool,
};

vkp_status vkp_torch_max_pool(const vkp_torch_max_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                              vkp_error *error) {
    return vkp_frontend_run(&max_pool, desc, tensors, op, error);
}

static const vkp_key avg_pool_keys[] = {
    WINDOW_KEYS(vkp_torch_avg_pool_desc),
    PADDING_KEY(vkp_torch_avg_pool_desc),
    CEIL_MODE_KEY(vkp_torch_avg_pool_desc),
    NEGATED_KEY("count_include_pad", vkp_torch_avg_pool_desc, exclude_padding, "padding counts in the divisor"),
    COUNT_KEY(vkp_torch_avg_pool_desc, divisor_override, "none", "divide every sum by this; not in 1-D"),
};

static const vkp_operator avg_pool = {
    .info = {"torch.avg_pool", "the mean of each window, in 1, 2 or 3 dimensions", true,
             NAMES_BY_AXES("torch.avg_pool")},
    OPERATOR_KEYS(vkp_torch_avg_pool_desc, avg_pool_keys),
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_avg_pool,
};

vkp_status vkp_torch_avg_pool(const vkp_torch_avg_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                              vkp_error *error) {
    return vkp_frontend_run(&avg_pool, desc, tensors, op, error);
}

static const vkp_key lp_pool_keys[] = {
    REQUIRED_KEY(vkp_torch_lp_pool_desc, norm_type, REAL, "the power"),
    WINDOW_KEYS(vkp_torch_lp_pool_desc),
    CEIL_MODE_KEY(vkp_torch_lp_pool_desc),
};

static const vkp_operator lp_pool = {
    .info = {"torch.lp_pool", "the root of each window's sum of powers", true, NAMES_BY_AXES("torch.lp_pool")},
    OPERATOR_KEYS(vkp_torch_lp_pool_desc, lp_pool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .describe = describe_lp_pool,
};

vkp_status vkp_torch_lp_pool(const vkp_torch_lp_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                             vkp_error *error) {
    return vkp_frontend_run(&lp_pool, desc, tensors, op, error);
}

static const vkp_key adaptive_max_pool_keys[] = {
    OUTPUT_SIZE_KEY(vkp_torch_adaptive_max_pool_desc),
    INDICES_KEY(vkp_torch_adaptive_max_pool_desc),
};

static const vkp_operator adaptive_max_pool = {
    .info = {"torch.adaptive_max_pool", "maxima over windows that give a chosen output size", true,
             NAMES_BY_AXES("torch.adaptive_max_pool")},
    OPERATOR_KEYS(vkp_torch_adaptive_max_pool_desc, adaptive_max_pool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .describe = describe_adaptive_max_pool,
};

vkp_status vkp_torch_adaptive_max_pool(const vkp_torch_adaptive_max_pool_desc *desc, const vkp_tensors *tensors,
                                       vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&adaptive_max_pool, desc, tensors, op, error);
}

static const vkp_key adaptive_avg_pool_keys[] = {OUTPUT_SIZE_KEY(vkp_torch_adaptive_avg_pool_desc)};

static const vkp_operator adaptive_avg_pool = {
    .info = {"torch.adaptive_avg_pool", "means over windows that give a chosen output size", true,
             NAMES_BY_AXES("torch.adaptive_avg_pool")},
    OPERATOR_KEYS(vkp_torch_adaptive_avg_pool_desc, adaptive_avg_pool_keys),
    .input = {TYPES_FLOAT | TYPES_BYTE, 3, 5, false},
    .describe = describe_adaptive_avg_pool,
};

vkp_status vkp_torch_adaptive_avg_pool(const vkp_torch_adaptive_avg_pool_desc *desc, const vkp_tensors *tensors,
                                       vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&adaptive_avg_pool, desc, tensors, op, error);
}

static const vkp_key interpolate_keys[] = {
    REQUIRED_KEY(vkp_torch_interpolate_desc, size, INTEGERS, "the output's size, for all axes or for each"),
    CHOICE_KEY(vkp_torch_interpolate_desc, mode, "nearest", interpolate_modes, "how an output is made from its cells"),
    KEY(vkp_torch_interpolate_desc, align_corners, BOOLEAN, "0", "the corner cells keep their values; bilinear only"),
};

static const vkp_operator interpolate = {
    .info = {"torch.interpolate", "resizes a map, up or down", false},
    OPERATOR_KEYS(vkp_torch_interpolate_desc, interpolate_keys),
    .input = {TYPES_FLOAT | TYPE_BIT(VKP_U8), 3, 5, false},
    .describe = describe_interpolate,
};

vkp_status vkp_torch_interpolate(const vkp_torch_interpolate_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&interpolate, desc, tensors, op, error);
}

static const vkp_key max_unpool_keys[] = {
    WINDOW_KEYS(vkp_torch_max_unpool_desc),
    PADDING_KEY(vkp_torch_max_unpool_desc),
    AXIS_KEY(vkp_torch_max_unpool_desc, output_size, false, "none",
             "the output's spatial sizes or whole shape, in place of those that the window gives", KEY_OR_SHAPE),
};

static const vkp_operator max_unpool = {
    .info = {"torch.max_unpool", "puts each element back at its index, among zeros", true,
             NAMES_BY_AXES("torch.max_unpool")},
    OPERATOR_KEYS(vkp_torch_max_unpool_desc, max_unpool_keys),
    .input = {TYPES_FLOAT, 3, 5, false},
    .needs = {.index_type = VKP_I64},
    .describe = describe_max_unpool,
};

vkp_status vkp_torch_max_unpool(const vkp_torch_max_unpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                vkp_error *error) {
    return vkp_frontend_run(&max_unpool, desc, tensors, op, error);
}

static const vkp_key spp_keys[] = {
    REQUIRED_KEY(vkp_torch_spp_desc, kernel_sizes, INTEGERS, "the odd side of each square window"),
    NEGATED_KEY("include_input", vkp_torch_spp_desc, exclude_input, "the input is a slice of the output too"),
    KEY(vkp_torch_spp_desc, reverse, BOOLEAN, "0", "the slices come last first, as in Darknet"),
};

static const vkp_operator spp = {
    .info = {"torch.spp", "YOLO's spatial pyramid pooling: the input and its maxima, joined by channel", true},
    OPERATOR_KEYS(vkp_torch_spp_desc, spp_keys),
    .input = {TYPES_FLOAT | TYPE_BIT(VKP_U8), 4, 4, false},
    .describe = describe_spp,
};

vkp_status vkp_torch_spp(const vkp_torch_spp_desc *desc, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&spp, desc, tensors, op, error);
}

static vkp_status describe_topk(vkp_builder *builder, const void *given) {
    const vkp_torch_topk_desc *desc = given;
    const int32_t side = vkp_or_default(desc->peak_kernel, 1);
    const int64_t cells = builder->size[AXIS_C] * builder->size[AXIS_H] * builder->size[AXIS_W];
    if (desc->k.value < 0 || desc->k.value > cells) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "k is %d, but must be from 0 to an image's %" PRId64 " cells", desc->k.value, cells);
    }
    if (side < 1 || side % 2 == 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "peak_kernel is %d, but must be odd and positive", side);
    }
    vkp_build_selection(builder)->limit = desc->k.value;
    for (int32_t axis = AXIS_H; axis <= AXIS_W; ++axis) {
        VKP_TRY(vkp_build_slide(builder, axis, (vkp_slide){side, 1, 1, side / 2, side / 2}, builder->size[axis]));
    }
    return vkp_build_greatest(builder);
}

static const vkp_key topk_keys[] = {
    STATED_KEY(vkp_torch_topk_desc, k, INTEGER, "the number of cells to take from each image"),
    COUNT_KEY(vkp_torch_topk_desc, peak_kernel, "1", "a cell counts as 0 unless it is the maximum of this odd square"),
};

static const vkp_operator topk = {
    .info = {"torch.topk", "the greatest cells or peaks of each image, in order", false},
    OPERATOR_KEYS(vkp_torch_topk_desc, topk_keys),
    .input = {TYPES_F32_F16, 4, 4, false},
    .describe = describe_topk,
};

vkp_status vkp_torch_topk(const vkp_torch_topk_desc *desc, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&topk, desc, tensors, op, error);
}

const vkp_operator *const vkp_torch_operators[] = {
    &max_pool,    &avg_pool, &lp_pool, &adaptive_max_pool, &adaptive_avg_pool, &max_unpool, &spp,
    &interpolate, &topk,     NULL};
