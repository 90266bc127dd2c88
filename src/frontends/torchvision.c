#include <vkpool/torchvision.h>

#include <float.h>
#include <inttypes.h>

#include "frontends/pyramid.h"
#include "frontends/roi.h"
#include "frontends/suppression.h"

static vkp_status split_channels_by_bin(vkp_builder *builder) {
    const int64_t bins = builder->size[AXIS_H] * builder->size[AXIS_W];
    if (builder->size[AXIS_C] % bins != 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_SHAPE,
                        "the input has %" PRId64 " channels, but must have a multiple of output_size's %" PRId64
                        " bins",
                        builder->size[AXIS_C], bins);
    }
    vkp_roi *roi = &builder->op.stages[0].roi;
    roi->channel_rule = CHANNEL_BY_BIN;
    roi->channel_grid[ROI_Y] = (int32_t)builder->size[AXIS_H];
    roi->channel_grid[ROI_X] = (int32_t)builder->size[AXIS_W];
    builder->size[AXIS_C] /= bins;
    return VKP_OK;
}

static vkp_status describe_roi_pool(vkp_builder *builder, const void *given) {
    const vkp_torchvision_roi_pool_desc *desc = given;
    vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -FLT_MAX);
    VKP_TRY(vkp_add_rounded_boxes(builder, desc->spatial_scale, 1));
    return vkp_add_bins(builder, "output_size", &desc->output_size, LIST_REPEATS);
}

static vkp_status describe_ps_roi_pool(vkp_builder *builder, const void *given) {
    const vkp_torchvision_roi_pool_desc *desc = given;
    vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_CELLS)->roi.edge_inset = 1;
    VKP_TRY(vkp_add_rounded_boxes(builder, desc->spatial_scale, 0));
    VKP_TRY(vkp_add_bins(builder, "output_size", &desc->output_size, LIST_REPEATS));
    return split_channels_by_bin(builder);
}

static vkp_status add_align(vkp_builder *builder, const vkp_list *output_size, int32_t sampling_ratio, bool aligned) {
    vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_PADDED);
    VKP_TRY(vkp_add_sampled_boxes(builder, BOX_SAMPLES_CENTRED, 5, sampling_ratio, aligned));
    return vkp_add_bins(builder, "output_size", output_size, LIST_REPEATS);
}

static vkp_status describe_roi_align(vkp_builder *builder, const void *given) {
    const vkp_torchvision_roi_align_desc *desc = given;
    VKP_TRY(add_align(builder, &desc->output_size, desc->sampling_ratio, desc->aligned));
    return vkp_add_scale(builder, desc->spatial_scale);
}

static vkp_status describe_ps_roi_align(vkp_builder *builder, const void *given) {
    const vkp_torchvision_ps_roi_align_desc *desc = given;
    VKP_TRY(add_align(builder, &desc->output_size, desc->sampling_ratio, true));
    VKP_TRY(vkp_add_scale(builder, desc->spatial_scale));
    builder->op.stages[0].finish.empty_value = NAN;
    return split_channels_by_bin(builder);
}

typedef vkp_torchvision_multiscale_roi_align_desc pyramid_desc;

static float level_of_size(float canonical_level, float size) {
    return (canonical_level + vkp_rounded_log2(size)) + 1e-6F;
}

static vkp_status describe_pyramid(vkp_builder *builder, const void *given) {
    const pyramid_desc *desc = given;
    const vkp_level_rule rule = {vkp_real_or_default(desc->canonical_scale, 224),
                                 vkp_stated_or(desc->canonical_box_level, 4), level_of_size};
    VKP_TRY(vkp_build_positive(builder, "canonical_scale", rule.canonical_size));
    VKP_TRY(add_align(builder, &desc->output_size, desc->sampling_ratio, false));
    return vkp_add_pyramid(builder, &desc->scales, &rule);
}

#define SAMPLING_KEY(desc)                                                                                             \
    KEY(desc, sampling_ratio, INTEGER, "-1", "samples per bin and axis; 0 or less adapts to the box")
#define BOX_OPERATOR .input = {TYPES_FLOAT, 4, 4, false}, .needs = {.box_columns = 5, .box_type = VKP_F32}

static const vkp_key roi_pool_keys[] = {BINS_KEY(vkp_torchvision_roi_pool_desc),
                                        SCALE_KEY(vkp_torchvision_roi_pool_desc)};

static const vkp_operator roi_pool = {
    .info = {"torchvision.roi_pool", "the maximum of each bin of a box", true},
    OPERATOR_KEYS(vkp_torchvision_roi_pool_desc, roi_pool_keys),
    BOX_OPERATOR,
    .describe = describe_roi_pool,
};

vkp_status vkp_torchvision_roi_pool(const vkp_torchvision_roi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                    vkp_error *error) {
    return vkp_frontend_run(&roi_pool, desc, tensors, op, error);
}

static const vkp_operator ps_roi_pool = {
    .info = {"torchvision.ps_roi_pool", "the mean of each bin of a box, from a channel of its own", true},
    OPERATOR_KEYS(vkp_torchvision_roi_pool_desc, roi_pool_keys),
    BOX_OPERATOR,
    .describe = describe_ps_roi_pool,
};

vkp_status vkp_torchvision_ps_roi_pool(const vkp_torchvision_roi_pool_desc *desc, const vkp_tensors *tensors,
                                       vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&ps_roi_pool, desc, tensors, op, error);
}

static const vkp_key roi_align_keys[] = {
    BINS_KEY(vkp_torchvision_roi_align_desc),
    SCALE_KEY(vkp_torchvision_roi_align_desc),
    SAMPLING_KEY(vkp_torchvision_roi_align_desc),
    KEY(vkp_torchvision_roi_align_desc, aligned, BOOLEAN, "0", "shift boxes by half a cell, onto the cells' centres"),
};

static const vkp_operator roi_align = {
    .info = {"torchvision.roi_align", "the mean of bilinear samples in each bin of a box", true},
    OPERATOR_KEYS(vkp_torchvision_roi_align_desc, roi_align_keys),
    BOX_OPERATOR,
    .describe = describe_roi_align,
};

vkp_status vkp_torchvision_roi_align(const vkp_torchvision_roi_align_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return vkp_frontend_run(&roi_align, desc, tensors, op, error);
}

static const vkp_key ps_roi_align_keys[] = {
    BINS_KEY(vkp_torchvision_ps_roi_align_desc),
    SCALE_KEY(vkp_torchvision_ps_roi_align_desc),
    SAMPLING_KEY(vkp_torchvision_ps_roi_align_desc),
};

static const vkp_operator ps_roi_align = {
    .info = {"torchvision.ps_roi_align", "roi_align, with each bin from a channel of its own", true},
    OPERATOR_KEYS(vkp_torchvision_ps_roi_align_desc, ps_roi_align_keys),
    BOX_OPERATOR,
    .describe = describe_ps_roi_align,
};

vkp_status vkp_torchvision_ps_roi_align(const vkp_torchvision_ps_roi_align_desc *desc, const vkp_tensors *tensors,
                                        vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&ps_roi_align, desc, tensors, op, error);
}

static const vkp_key pyramid_keys[] = {
    BINS_KEY(pyramid_desc),
    SCALES_KEY(pyramid_desc),
    REQUIRED_KEY(pyramid_desc, sampling_ratio, INTEGER, SAMPLING_HELP),
    POSITIVE_KEY(pyramid_desc, canonical_scale, "224", "the side of a box that takes canonical_level"),
    CANONICAL_LEVEL_KEY(pyramid_desc, canonical_box_level),
};

static vkp_status settle_pyramid(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    return vkp_settle_pyramid(&((const pyramid_desc *)settings->desc)->scales, needs, error);
}

static const vkp_operator pyramid = {
    .info = {"torchvision.multiscale_roi_align", "roi_align on the map of a pyramid that suits each box's area", true},
    OPERATOR_KEYS(pyramid_desc, pyramid_keys),
    BOX_OPERATOR,
    .settle = settle_pyramid,
    .describe = describe_pyramid,
};

vkp_status vkp_torchvision_multiscale_roi_align(const vkp_torchvision_multiscale_roi_align_desc *desc,
                                                const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&pyramid, desc, tensors, op, error);
}

const vkp_operator *const vkp_torchvision_operators[] = {&roi_pool,
                                                         &ps_roi_pool,
                                                         &roi_align,
                                                         &ps_roi_align,
                                                         &pyramid,
                                                         &vkp_torchvision_nms_operator,
                                                         &vkp_torchvision_batched_nms_operator,
                                                         &vkp_torchvision_dense_nms_operator,
                                                         NULL};
