#include <vkpool/nnapi.h>

#include <float.h>

#include "core/numbers.h"
#include "frontends/settings.h"

#define EIGHTH 0.125F
#define GREATEST_F16 65504
#define MOST_QUANTIZED_SAMPLES 32768 /* With more, a bin's sum could leave 32 bits. */

static bool is_quantized(const vkp_builder *builder) {
    return vkp_type_in(builder->input.type, TYPES_BYTE);
}

static vkp_status require_scale(const vkp_builder *builder) {
    if (is_quantized(builder) && builder->op.tensors[VKP_INPUT].scale == 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "the input is %s, so it needs input_scale, above 0, and input_zero_point",
                        vkp_type_name(builder->input.type));
    }
    return VKP_OK;
}

/* One axis of a desc, and its fields' names. */
typedef struct axis_keys {
    vkp_slide slide;
    const char *filter, *stride, *before, *after;
} axis_keys;

static vkp_status add_axis(vkp_builder *builder, int32_t axis, vkp_nnapi_padding padding, axis_keys keys) {
    vkp_slide slide = keys.slide;
    VKP_TRY(vkp_build_at_least(builder, keys.filter, slide.size, 1));
    VKP_TRY(vkp_build_at_least(builder, keys.stride, slide.stride, 1));
    VKP_TRY(vkp_build_pad(builder, keys.before, slide.pad_before, keys.filter, slide.size));
    VKP_TRY(vkp_build_pad(builder, keys.after, slide.pad_after, keys.filter, slide.size));
    if (padding != VKP_NNAPI_PADDING_EXPLICIT && slide.pad_before + slide.pad_after > 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "%s and %s are %d and %d, but must be 0 with implicit padding", keys.before, keys.after,
                        (int)slide.pad_before, (int)slide.pad_after);
    }
    if (padding == VKP_NNAPI_PADDING_SAME) {
        const int64_t total = vkp_build_same_padding(builder, axis, slide);
        slide.pad_before = total / 2;
        slide.pad_after = total - total / 2;
    }
    return vkp_build_slide(builder, axis, slide, vkp_slide_outputs(slide, builder->size[axis], false));
}

static float clamp_raw(float raw, const vkp_tensor *input, const vkp_tensor *output, const vkp_finish *finish) {
    (void)input;
    const float zero = (float)output->zero_point;
    const float lowest = finish->lowest == -FLT_MAX ? -INFINITY : zero + roundf(finish->lowest / output->scale);
    const float highest = finish->highest == FLT_MAX ? INFINITY : zero + roundf(finish->highest / output->scale);
    return fminf(fmaxf(raw, lowest), highest);
}

static vkp_status add_window(vkp_builder *builder, const vkp_nnapi_pool_desc *desc) {
    static const float bounds[][2] = {{-FLT_MAX, FLT_MAX}, {0, FLT_MAX}, {-1, 1}, {0, 6}};
    const axis_keys down = {{desc->filter_height, desc->stride_height, 1, desc->padding_top, desc->padding_bottom},
                            "filter_height",
                            "stride_height",
                            "padding_top",
                            "padding_bottom"};
    const axis_keys across = {{desc->filter_width, desc->stride_width, 1, desc->padding_left, desc->padding_right},
                              "filter_width",
                              "stride_width",
                              "padding_left",
                              "padding_right"};
    VKP_TRY(require_scale(builder));
    VKP_TRY(add_axis(builder, AXIS_W, desc->padding, across));
    VKP_TRY(add_axis(builder, AXIS_H, desc->padding, down));
    VKP_TRY(vkp_build_output(builder));

    vkp_finish *finish = &builder->op.stages[0].finish;
    finish->clamps = !is_quantized(builder);
    finish->lowest = bounds[desc->activation][0];
    finish->highest = bounds[desc->activation][1];
    if (is_quantized(builder)) {
        vkp_build_table(builder, clamp_raw);
    }
    return VKP_OK;
}

static vkp_status describe_max_pool(vkp_builder *builder, const void *desc) {
    vkp_build_maximum(builder, STAGE_WINDOW, MAX_ABOVE_START, -FLT_MAX);
    return add_window(builder, desc);
}

static vkp_status describe_average_pool(vkp_builder *builder, const void *desc) {
    vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS)->finish.rounding = ROUND_HALF_AWAY;
    return add_window(builder, desc);
}

static vkp_status describe_l2_pool(vkp_builder *builder, const void *desc) {
    vkp_build_power(builder, 2, DIVIDE_BY_CELLS);
    return add_window(builder, desc);
}

static vkp_status add_ratio(vkp_builder *builder, const char *name, int32_t roi_axis, float ratio) {
    vkp_roi *roi = &builder->op.stages[0].roi;
    VKP_TRY(vkp_build_positive(builder, name, ratio));
    const float scale = roi->half_geometry ? vkp_round_to_f16(1 / vkp_round_to_f16(ratio)) : 1 / ratio;
    if (scale == 0 || scale > VKP_MAX_COORDINATE) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT,
                        "%s is %g, but its reciprocal, %g, must be above 0 and at most 2^24", name, ratio, scale);
    }
    if (roi->half_geometry && builder->input.size[AXIS_H + roi_axis] > GREATEST_F16) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "the input is %s, but f16 boxes reach only %d cells",
                        vkp_shape_phrase(&builder->op.tensors[VKP_INPUT]).text, GREATEST_F16);
    }
    roi->scale[0][roi_axis] = scale;
    return VKP_OK;
}

static vkp_status add_boxes(vkp_builder *builder, int32_t geometry) {
    VKP_TRY(require_scale(builder));
    VKP_TRY(vkp_build_boxes(builder, geometry, TYPE_BIT(is_quantized(builder) ? VKP_U16 : builder->input.type), 4));
    const vkp_tensor *boxes = &builder->op.tensors[VKP_BOXES];
    if ((boxes->scale != 0 && boxes->scale != EIGHTH) || boxes->zero_point != 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "boxes: the scale and zero point are %g and %d, but must be 0.125 and 0", boxes->scale,
                        boxes->zero_point);
    }
    vkp_roi *roi = &builder->op.stages[0].roi;
    roi->box_unit = is_quantized(builder) ? EIGHTH : 1;
    roi->half_geometry = builder->input.type == VKP_F16;
    roi->must_fit = true;
    return vkp_build_batch_indices(builder, TYPE_BIT(VKP_I32));
}

static vkp_status add_roi(vkp_builder *builder, int32_t geometry, const vkp_nnapi_roi_desc *desc) {
    VKP_TRY(add_boxes(builder, geometry));
    VKP_TRY(vkp_build_bins(builder, "output_height", ROI_Y, desc->output_height));
    VKP_TRY(vkp_build_bins(builder, "output_width", ROI_X, desc->output_width));
    VKP_TRY(add_ratio(builder, "height_ratio", ROI_Y, desc->height_ratio));
    VKP_TRY(add_ratio(builder, "width_ratio", ROI_X, desc->width_ratio));
    VKP_TRY(vkp_build_output(builder));
    vkp_stage *stage = &builder->op.stages[0];
    stage->finish.empty_value = (float)builder->op.tensors[VKP_OUTPUT].zero_point;
    stage->roi.bad_value = stage->finish.empty_value;
    return VKP_OK;
}

static vkp_status describe_roi_pooling(vkp_builder *builder, const void *given) {
    const vkp_nnapi_roi_desc *desc = given;
    if (desc->height_samples != 0 || desc->width_samples != 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "height_samples and width_samples are %d and %d, but only roi_align has samples",
                        desc->height_samples, desc->width_samples);
    }
    vkp_build_maximum(builder, STAGE_ROI, MAX_FIRST_CELL, -INFINITY);
    VKP_TRY(add_roi(builder, BOX_CELLS_ABSOLUTE_EDGES, desc));
    if (builder->size[AXIS_N] == 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_SHAPE, "boxes: there are 0, but there must be at least 1");
    }
    return VKP_OK;
}

static vkp_status add_gain(vkp_builder *builder) {
    vkp_roi *roi = &builder->op.stages[0].roi;
    const float input_scale = builder->op.tensors[VKP_INPUT].scale;
    const float output_scale = builder->op.tensors[VKP_OUTPUT].scale;
    const int32_t fewest = (int32_t)(vkp_max(roi->samples[ROI_Y], 1) * vkp_max(roi->samples[ROI_X], 1));
    if (fewest > MOST_QUANTIZED_SAMPLES) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT,
                        "height_samples times width_samples is %d, but the limit in 8 bits is %d", fewest,
                        MOST_QUANTIZED_SAMPLES);
    }
    roi->quantized_gain = (input_scale * (1.0F / 255)) / output_scale;
    if (roi->quantized_gain / (float)fewest >= 1) {
        return vkp_fail(
            builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
            "input_scale is %g and output_scale is %g, but their ratio must be below 255 times the %d samples of a bin",
            input_scale, output_scale, fewest);
    }
    return VKP_OK;
}

static vkp_status describe_roi_align(vkp_builder *builder, const void *given) {
    const vkp_nnapi_roi_desc *desc = given;
    builder->requantizes = true;
    vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_PADDED);
    VKP_TRY(vkp_build_samples(builder, "height_samples", ROI_Y, desc->height_samples));
    VKP_TRY(vkp_build_samples(builder, "width_samples", ROI_X, desc->width_samples));
    VKP_TRY(add_roi(builder, BOX_SAMPLES_STEPPED, desc));
    return is_quantized(builder) ? add_gain(builder) : VKP_OK;
}

static const char *const paddings[] = {"explicit", "same", "valid", NULL};
static const char *const activations[] = {"none", "relu", "relu1", "relu6", NULL};

#define NEEDED_KEY(desc, field, type, help) KEY(desc, field, type, "none", help "; required unless operands")
#define OPERANDS_KEY                                                                                                   \
    EXTRA_KEY("operands", operands, REALS, "none", NULL,                                                               \
              "the scalar operands in NNAPI's order, in place of the other keys")

static const vkp_key pool_keys[] = {
    NEEDED_KEY(vkp_nnapi_pool_desc, filter_width, INTEGER, "the window's width"),
    NEEDED_KEY(vkp_nnapi_pool_desc, filter_height, INTEGER, "the window's height"),
    NEEDED_KEY(vkp_nnapi_pool_desc, stride_width, INTEGER, "the step across"),
    NEEDED_KEY(vkp_nnapi_pool_desc, stride_height, INTEGER, "the step down"),
    CHOICE_KEY(vkp_nnapi_pool_desc, padding, "explicit", paddings, "work the padding out, in place of the next four"),
    KEY(vkp_nnapi_pool_desc, padding_left, INTEGER, "0", "cells added on the left"),
    KEY(vkp_nnapi_pool_desc, padding_right, INTEGER, "0", "cells added on the right"),
    KEY(vkp_nnapi_pool_desc, padding_top, INTEGER, "0", "cells added above"),
    KEY(vkp_nnapi_pool_desc, padding_bottom, INTEGER, "0", "cells added below"),
    CHOICE_KEY(vkp_nnapi_pool_desc, activation, "none", activations, "the clamp that follows"),
    OPERANDS_KEY,
};

/* These are in the order of the operands. */
#define ROI_KEYS                                                                                                       \
    NEEDED_KEY(vkp_nnapi_roi_desc, output_height, INTEGER, "bins down a box"),                                         \
        NEEDED_KEY(vkp_nnapi_roi_desc, output_width, INTEGER, "bins across a box"),                                    \
        NEEDED_KEY(vkp_nnapi_roi_desc, height_ratio, REAL, "image height over map height"),                            \
        NEEDED_KEY(vkp_nnapi_roi_desc, width_ratio, REAL, "image width over map width")

static const vkp_key roi_pooling_keys[] = {ROI_KEYS, OPERANDS_KEY};

static const vkp_key roi_align_keys[] = {
    ROI_KEYS,
    KEY(vkp_nnapi_roi_desc, height_samples, INTEGER, "0", "samples down a bin; 0 adapts to the box"),
    KEY(vkp_nnapi_roi_desc, width_samples, INTEGER, "0", "samples across a bin; 0 adapts to the box"),
    OPERANDS_KEY,
};

/* Each table starts with this many keys that have no default. */
#define NEEDED_KEYS 4

/* For each operand before the flag, its key's place in the table. */
typedef struct operand_form {
    uint32_t count;
    uint8_t keys[9];
} operand_form;

static vkp_status choose_form(const vkp_operator *entry, uint32_t count, operand_form *form, vkp_error *error) {
    static const operand_form implicit = {6, {4, 2, 3, 0, 1, 9}};
    static const operand_form explicit = {9, {5, 6, 7, 8, 2, 3, 0, 1, 9}};
    if (entry->keys != pool_keys) {
        *form = (operand_form){(uint32_t)entry->key_count - 1, {0, 1, 2, 3, 4, 5}};
        return count == form->count + 1
                   ? VKP_OK
                   : vkp_fail(error, VKP_ERROR_PARAMETER, "%s: the length of operands is %u, but must be %u",
                              entry->info.name, count, form->count + 1);
    }
    *form = count < explicit.count ? implicit : explicit;
    return count == form->count || count == form->count + 1
               ? VKP_OK
               : vkp_fail(error, VKP_ERROR_PARAMETER,
                          "%s: the length of operands is %u, but must be 6 or 7 with a padding code, or 9 or 10 with "
                          "four pads",
                          entry->info.name, count);
}

static vkp_status store_operand(const vkp_key *key, double value, void *desc, vkp_error *error) {
    void *field = (char *)desc + key->offset;
    if (key->info.type == VKP_KEY_REAL) {
        *(float *)field = (float)value;
        return VKP_OK;
    }
    if (value != trunc(value) || fabs(value) > INT32_MAX) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "operands: %s is %g, but must be a whole number below 2^31",
                        key->info.name, value);
    }
    if (key->info.choices == paddings && value != VKP_NNAPI_PADDING_SAME && value != VKP_NNAPI_PADDING_VALID) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM,
                        "operands: the padding code is %g, but must be 1 (same) or 2 (valid)", value);
    }
    *(int32_t *)field = (int32_t)value;
    return VKP_OK;
}

static vkp_status read_operands(vkp_settings *settings, const double *operands, uint32_t count, vkp_layout *layout,
                                vkp_error *error) {
    operand_form form;
    VKP_TRY(choose_form(settings->entry, count, &form, error));
    for (uint32_t i = 0; i < form.count; ++i) {
        VKP_TRY(store_operand(&settings->entry->keys[form.keys[i]], operands[i], settings->desc, error));
    }
    const double flag = count > form.count ? operands[form.count] : 0;
    if (flag != 0 && flag != 1) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "operands: the NCHW flag is %g, but must be 0 or 1", flag);
    }
    *layout = flag == 1 ? VKP_NCHW : VKP_NHWC;
    return VKP_OK;
}

static vkp_status settle_operands(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    const vkp_operator *entry = settings->entry;
    for (size_t i = 0; i + 1 < entry->key_count; ++i) {
        if (settings->stated >> i & 1U) {
            return vkp_fail(error, VKP_ERROR_PARAMETER, "%s: operands stands in place of %s; state only one of them",
                            entry->info.name, entry->keys[i].info.name);
        }
    }
    double operands[VKP_MAX_LIST];
    for (size_t i = 0; i < VKP_MAX_LIST; ++i) {
        operands[i] = settings->extra.operands.values[i];
    }
    const vkp_layout stated = needs->layout;
    VKP_TRY(read_operands(settings, operands, (uint32_t)settings->extra.operands.count, &needs->layout, error));
    if (vkp_settings_state(settings, "layout") && stated != needs->layout) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "%s: the NCHW flag of operands is %d, but layout says otherwise",
                        entry->info.name, needs->layout == VKP_NCHW);
    }
    return VKP_OK;
}

static vkp_status settle(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    const vkp_operator *entry = settings->entry;
    if (vkp_type_in(needs->box_type, TYPES_BYTE)) {
        needs->box_type = VKP_U16;
        needs->box_unit = EIGHTH;
    }
    if (vkp_settings_state(settings, "operands")) {
        return settle_operands(settings, needs, error);
    }
    const bool implicit = entry->keys == pool_keys &&
                          ((const vkp_nnapi_pool_desc *)settings->desc)->padding != VKP_NNAPI_PADDING_EXPLICIT;
    for (size_t i = 0; i < entry->key_count; ++i) {
        const char *name = entry->keys[i].info.name;
        const bool stated = settings->stated >> i & 1U;
        if (i < NEEDED_KEYS && !stated) {
            return vkp_fail(error, VKP_ERROR_KEY_MISSING, "%s needs the key %s, or operands", entry->info.name, name);
        }
        if (implicit && stated && strncmp(name, "padding_", strlen("padding_")) == 0) {
            return vkp_fail(error, VKP_ERROR_PARAMETER, "%s: padding stands in place of %s; state only one of them",
                            entry->info.name, name);
        }
    }
    return VKP_OK;
}

#define POOL_OPERATOR OPERATOR_KEYS(vkp_nnapi_pool_desc, pool_keys), .needs = {.layout = VKP_NHWC}, .settle = settle
#define ROI_OPERATOR(table)                                                                                            \
    OPERATOR_KEYS(vkp_nnapi_roi_desc, table),                                                                          \
        .input = {TYPES_F32_F16 | TYPES_BYTE, 4, 4, false},                                                            \
        .needs = {.layout = VKP_NHWC, .box_columns = 4, .batch_index_type = VKP_I32}, .settle = settle

static const vkp_operator max_pool = {
    .info = {"nnapi.max_pool_2d", "MAX_POOL_2D: the maximum of each window, then a clamp", false},
    POOL_OPERATOR,
    .input = {TYPES_F32_F16 | TYPES_BYTE, 4, 4, false},
    .describe = describe_max_pool,
};

static const vkp_operator average_pool = {
    .info = {"nnapi.average_pool_2d", "AVERAGE_POOL_2D: the mean of each window, then a clamp", false},
    POOL_OPERATOR,
    .input = {TYPES_F32_F16 | TYPES_BYTE, 4, 4, false},
    .describe = describe_average_pool,
};

static const vkp_operator l2_pool = {
    .info = {"nnapi.l2_pool_2d", "L2_POOL_2D: the root mean square of each window, then a clamp", false},
    POOL_OPERATOR,
    .input = {TYPES_F32_F16, 4, 4, false},
    .describe = describe_l2_pool,
};

static const vkp_operator roi_pooling = {
    .info = {"nnapi.roi_pooling", "ROI_POOLING: the maximum of each bin of a box", false},
    ROI_OPERATOR(roi_pooling_keys),
    .describe = describe_roi_pooling,
};

static const vkp_operator roi_align = {
    .info = {"nnapi.roi_align", "ROI_ALIGN: the mean of bilinear samples in each bin of a box", false},
    ROI_OPERATOR(roi_align_keys),
    .describe = describe_roi_align,
};

const vkp_operator *const vkp_nnapi_operators[] = {&max_pool, &average_pool, &l2_pool, &roi_pooling, &roi_align, NULL};

vkp_status vkp_nnapi_max_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&max_pool, desc, tensors, op, error);
}

vkp_status vkp_nnapi_average_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return vkp_frontend_run(&average_pool, desc, tensors, op, error);
}

vkp_status vkp_nnapi_l2_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                vkp_error *error) {
    return vkp_frontend_run(&l2_pool, desc, tensors, op, error);
}

vkp_status vkp_nnapi_roi_pooling(const vkp_nnapi_roi_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error) {
    return vkp_frontend_run(&roi_pooling, desc, tensors, op, error);
}

vkp_status vkp_nnapi_roi_align(const vkp_nnapi_roi_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                               vkp_error *error) {
    return vkp_frontend_run(&roi_align, desc, tensors, op, error);
}

static const vkp_operator *operator_of(vkp_nnapi_operation_code code) {
    static const vkp_nnapi_operation_code codes[] = {VKP_NNAPI_MAX_POOL_2D, VKP_NNAPI_AVERAGE_POOL_2D,
                                                     VKP_NNAPI_L2_POOL_2D, VKP_NNAPI_ROI_POOLING, VKP_NNAPI_ROI_ALIGN};
    size_t i = 0;
    while (i < VKP_COUNT(codes) && codes[i] != code) {
        ++i;
    }
    return vkp_nnapi_operators[i];
}

vkp_status vkp_nnapi_operation(vkp_nnapi_operation_code code, const double *operands, uint32_t count,
                               const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    VKP_REQUIRE(operands, error);
    VKP_REQUIRE(tensors, error);
    const vkp_operator *entry = operator_of(code);
    if (!entry) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "code is %d, which is no vkp_nnapi_operation_code", (int)code);
    }
    vkp_settings settings = {.entry = entry};
    vkp_layout layout = VKP_NHWC;
    VKP_TRY(read_operands(&settings, operands, count, &layout, error));
    if (tensors->input.layout != layout) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISMATCH,
                        "%s: the NCHW flag of operands is %d, but the input's layout says otherwise", entry->info.name,
                        layout == VKP_NCHW);
    }
    return vkp_frontend_run(entry, settings.desc, tensors, op, error);
}
