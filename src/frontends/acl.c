#include <vkpool/acl.h>

#include <float.h>

#include "core/numbers.h"
#include "frontends/roi.h"
#include "frontends/settings.h"

static vkp_status check_integer_input(const vkp_builder *builder) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    if (!vkp_type_in(input->type, TYPES_FLOAT) && input->scale == 0 && input->fraction_bits == 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "the input is %s, so it needs input_scale (QASYMM8) or fixed_point_position (QS8, QS16)",
                        vkp_type_name(input->type));
    }
    return VKP_OK;
}

static vkp_status add_reduction(vkp_builder *builder, const vkp_acl_pooling_desc *desc) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    const int32_t divisor = desc->exclude_padding || desc->global ? DIVIDE_BY_CELLS : DIVIDE_BY_PADDED;
    if (desc->pool_type == VKP_ACL_MAX) {
        vkp_build_maximum(builder, STAGE_WINDOW, MAX_ABOVE_START, -INFINITY);
    } else if (desc->pool_type == VKP_ACL_AVG) {
        vkp_finish *finish = &vkp_build_sum(builder, STAGE_WINDOW, divisor)->finish;
        const int32_t halves = desc->average_rounding == VKP_ACL_HALF_EVEN ? ROUND_HALF_EVEN : ROUND_HALF_AWAY;
        finish->pad_value = input->zero_point;
        finish->rounding = input->fraction_bits != 0 ? ROUND_TOWARD_ZERO : halves;
    } else if (vkp_type_in(input->type, TYPES_FLOAT)) {
        vkp_build_power(builder, 2, divisor);
    } else {
        return vkp_fail(builder->error, input->scale != 0 ? VKP_ERROR_TENSOR_TYPE : VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "pool_type is l2, which needs f32 or f16, but the input is %s", vkp_type_name(input->type));
    }
    return VKP_OK;
}

static vkp_status add_axis(vkp_builder *builder, int32_t axis, vkp_slide slide, bool ceil) {
    static const char *const names[2][4] = {{"pool_size_y", "stride_y", "pad_top", "pad_bottom"},
                                            {"pool_size_x", "stride_x", "pad_left", "pad_right"}};
    const char *const *name = names[axis - AXIS_H];
    VKP_TRY(vkp_build_at_least(builder, name[0], slide.size, 1));
    VKP_TRY(vkp_build_at_least(builder, name[1], slide.stride, 1));
    VKP_TRY(vkp_build_pad(builder, name[2], slide.pad_before, name[0], slide.size));
    VKP_TRY(vkp_build_pad(builder, name[3], slide.pad_after, name[0], slide.size));
    return vkp_build_slide(builder, axis, slide, vkp_slide_outputs(slide, builder->size[axis], ceil));
}

static vkp_status add_window(vkp_builder *builder, const vkp_acl_pooling_desc *desc) {
    if (desc->global) {
        vkp_build_global(builder);
        return VKP_OK;
    }
    const vkp_slide across = {desc->pool_size_x, vkp_or_default(desc->stride_x, 1), 1, desc->pad_left, desc->pad_right};
    const vkp_slide down = {desc->pool_size_y, vkp_or_default(desc->stride_y, 1), 1, desc->pad_top, desc->pad_bottom};
    VKP_TRY(add_axis(builder, AXIS_W, across, desc->rounding == VKP_ACL_CEIL));
    return add_axis(builder, AXIS_H, down, desc->rounding == VKP_ACL_CEIL);
}

static vkp_status add_output(vkp_builder *builder, vkp_remap requantize) {
    const vkp_tensor *input = &builder->op.tensors[VKP_INPUT];
    const vkp_tensor *output = &builder->op.tensors[VKP_OUTPUT];
    builder->requantizes = input->scale != 0;
    VKP_TRY(vkp_build_output(builder));
    if (output->scale != input->scale || output->zero_point != input->zero_point) {
        vkp_build_table(builder, requantize);
    }
    return VKP_OK;
}

static float requantize_pooled(float raw, const vkp_tensor *input, const vkp_tensor *output, const vkp_finish *finish) {
    (void)finish;
    return rintf((raw - (float)input->zero_point) * input->scale / output->scale + (float)output->zero_point);
}

static vkp_status describe_pooling(vkp_builder *builder, const void *given) {
    VKP_TRY(check_integer_input(builder));
    VKP_TRY(add_reduction(builder, given));
    VKP_TRY(add_window(builder, given));
    VKP_TRY(add_output(builder, requantize_pooled));
    const vkp_layout layout = builder->op.tensors[VKP_OUTPUT].layout;
    if (layout != builder->op.tensors[VKP_INPUT].layout) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH, "output: the layout is %s, but must be the input's",
                        layout == VKP_NHWC ? "nhwc" : "nchw");
    }
    return VKP_OK;
}

/* Unlike pooling, this rounds the offset on its own. */
static float requantize_bin(float raw, const vkp_tensor *input, const vkp_tensor *output, const vkp_finish *finish) {
    (void)finish;
    const float offset = (float)output->zero_point - rintf((float)input->zero_point * input->scale / output->scale);
    return rintf(raw / (output->scale / input->scale) + offset);
}

static vkp_status describe_roi_pooling(vkp_builder *builder, const void *given) {
    const vkp_acl_roi_pooling_desc *desc = given;
    VKP_TRY(check_integer_input(builder));
    vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -FLT_MAX);
    VKP_TRY(vkp_build_boxes(builder, BOX_CELLS_ROUNDED_LENGTH, TYPE_BIT(VKP_U16), 5));
    VKP_TRY(vkp_build_bins(builder, "pooled_width", ROI_X, desc->pooled_width));
    VKP_TRY(vkp_build_bins(builder, "pooled_height", ROI_Y, desc->pooled_height));
    VKP_TRY(vkp_add_scale(builder, desc->spatial_scale));
    return add_output(builder, requantize_bin);
}

static const char *const pool_types[] = {"max", "avg", "l2", NULL};
static const char *const roundings[] = {"floor", "ceil", NULL};
static const char *const average_roundings[] = {"half_away", "half_even", NULL};

static const vkp_key pooling_keys[] = {
    CHOICE_KEY(vkp_acl_pooling_desc, pool_type, "max", pool_types, "the maximum, the mean, or the root mean square"),
    KEY(vkp_acl_pooling_desc, pool_size_x, INTEGER, "none", "the window's width; required unless global"),
    KEY(vkp_acl_pooling_desc, pool_size_y, INTEGER, "none", "the window's height; required unless global"),
    COUNT_KEY(vkp_acl_pooling_desc, stride_x, "1", "the step across"),
    COUNT_KEY(vkp_acl_pooling_desc, stride_y, "1", "the step down"),
    KEY(vkp_acl_pooling_desc, pad_left, INTEGER, "0", "cells added on the left"),
    KEY(vkp_acl_pooling_desc, pad_right, INTEGER, "0", "cells added on the right"),
    KEY(vkp_acl_pooling_desc, pad_top, INTEGER, "0", "cells added above"),
    KEY(vkp_acl_pooling_desc, pad_bottom, INTEGER, "0", "cells added below"),
    CHOICE_KEY(vkp_acl_pooling_desc, rounding, "floor", roundings, "how the output's size is rounded"),
    KEY(vkp_acl_pooling_desc, exclude_padding, BOOLEAN, "0", "the divisor counts only the input's cells"),
    KEY(vkp_acl_pooling_desc, global, BOOLEAN, "0", "the window is the whole plane"),
    CHOICE_KEY(vkp_acl_pooling_desc, average_rounding, "half_away", average_roundings,
               "of QASYMM averages: half_even since release 24.09"),
    EXTRA_KEY("fixed_point_position", fraction_bits, INTEGER, "none", NULL, "the fraction bits of a QS8 or QS16 input"),
};

static vkp_status settle_pooling(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    (void)needs;
    if (vkp_settings_state(settings, "fixed_point_position") && settings->extra.fraction_bits == 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "acl.pooling: fixed_point_position is 0, but must be 1 to 6 for QS8, or 1 to 14 for QS16");
    }
    const bool sized = vkp_settings_state(settings, "pool_size_x") && vkp_settings_state(settings, "pool_size_y");
    if (!sized && !((const vkp_acl_pooling_desc *)settings->desc)->global) {
        return vkp_fail(error, VKP_ERROR_KEY_MISSING,
                        "acl.pooling needs the keys pool_size_x and pool_size_y, or global=1");
    }
    return VKP_OK;
}

static const vkp_operator pooling = {
    .info = {"acl.pooling", "CLPoolingLayer: the maximum, mean or root mean square of each window", false},
    OPERATOR_KEYS(vkp_acl_pooling_desc, pooling_keys),
    .input = {TYPES_F32_F16 | TYPES_BYTE | TYPE_BIT(VKP_I16), 4, 4, false},
    .settle = settle_pooling,
    .describe = describe_pooling,
};

static const vkp_key roi_pooling_keys[] = {
    REQUIRED_KEY(vkp_acl_roi_pooling_desc, pooled_width, INTEGER, "bins across a box"),
    REQUIRED_KEY(vkp_acl_roi_pooling_desc, pooled_height, INTEGER, "bins down a box"),
    SCALE_KEY(vkp_acl_roi_pooling_desc),
};

static const vkp_operator roi_pooling = {
    .info = {"acl.roi_pooling", "CLROIPoolingLayer: the maximum of each bin of a box", false},
    OPERATOR_KEYS(vkp_acl_roi_pooling_desc, roi_pooling_keys),
    .input = {TYPES_F32_F16 | TYPE_BIT(VKP_U8), 4, 4, false},
    .needs = {.box_columns = 5, .box_type = VKP_U16},
    .describe = describe_roi_pooling,
};

const vkp_operator *const vkp_acl_operators[] = {&pooling, &roi_pooling, NULL};

static vkp_status configure(const vkp_operator *entry, const void *desc, vkp_tensors *tensors, vkp_op *op,
                            vkp_error *error) {
    VKP_TRY(vkp_frontend_run(entry, desc, tensors, op, error));
    if (tensors->output.rank == 0) {
        tensors->output = vkp_op_tensor(op, VKP_OUTPUT);
    }
    return VKP_OK;
}

vkp_status vkp_acl_pooling(const vkp_acl_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&pooling, desc, tensors, op, error);
}

vkp_status vkp_acl_pooling_validate(const vkp_acl_pooling_desc *desc, const vkp_tensors *tensors, vkp_error *error) {
    vkp_op unused;
    return vkp_acl_pooling(desc, tensors, &unused, error);
}

vkp_status vkp_acl_pooling_configure(const vkp_acl_pooling_desc *desc, vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return configure(&pooling, desc, tensors, op, error);
}

vkp_status vkp_acl_roi_pooling(const vkp_acl_roi_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                               vkp_error *error) {
    return vkp_frontend_run(&roi_pooling, desc, tensors, op, error);
}

vkp_status vkp_acl_roi_pooling_validate(const vkp_acl_roi_pooling_desc *desc, const vkp_tensors *tensors,
                                        vkp_error *error) {
    vkp_op unused;
    return vkp_acl_roi_pooling(desc, tensors, &unused, error);
}

vkp_status vkp_acl_roi_pooling_configure(const vkp_acl_roi_pooling_desc *desc, vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error) {
    return configure(&roi_pooling, desc, tensors, op, error);
}

vkp_acl_border vkp_acl_border_size(const vkp_op *op) {
    (void)op;
    return (vkp_acl_border){0};
}

vkp_region vkp_acl_window(const vkp_op *op) {
    const vkp_tensor output = vkp_op_tensor(op, VKP_OUTPUT);
    vkp_region window = {0};
    memcpy(window.end, output.shape, sizeof window.end);
    return window;
}

vkp_status vkp_acl_split_window(const vkp_region *window, int32_t axis, int32_t id, int32_t total, vkp_region *part,
                                vkp_error *error) {
    VKP_REQUIRE(window, error);
    VKP_REQUIRE(part, error);
    if (axis < 0 || axis >= VKP_MAX_RANK || id < 0 || id >= total) {
        return vkp_fail(error, VKP_ERROR_REGION,
                        "part %d of %d on axis %d does not exist: id must be below total, and axis below %d", id, total,
                        axis, VKP_MAX_RANK);
    }
    const int64_t begin = window->begin[axis];
    const int64_t end = window->end[axis];
    if (begin < 0 || begin > end || end > VKP_MAX_AXIS_SIZE) {
        return vkp_fail(error, VKP_ERROR_REGION, "axis %d of the window is no range of an output", axis);
    }
    *part = *window;
    part->begin[axis] = begin + (end - begin) * id / total;
    part->end[axis] = begin + (end - begin) * (id + 1) / total;
    return VKP_OK;
}
