#include <vkpool/detectron2.h>

#include <float.h>

#include "frontends/pyramid.h"
#include "frontends/roi.h"

static vkp_status describe_rotated(vkp_builder *builder, const void *given) {
    const vkp_detectron2_roi_align_rotated_desc *desc = given;
    vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_PADDED);
    VKP_TRY(vkp_add_sampled_boxes(builder, BOX_SAMPLES_ROTATED, 6, desc->sampling_ratio, true));
    VKP_TRY(vkp_build_scale(builder, "spatial_scale", 0, desc->spatial_scale));
    return vkp_add_bins(builder, "output_size", &desc->output_size, LIST_REPEATS);
}

static const vkp_key rotated_keys[] = {
    BINS_KEY(vkp_detectron2_roi_align_rotated_desc),
    REQUIRED_KEY(vkp_detectron2_roi_align_rotated_desc, spatial_scale, REAL, SCALE_HELP),
    REQUIRED_KEY(vkp_detectron2_roi_align_rotated_desc, sampling_ratio, INTEGER, SAMPLING_HELP),
};

static const vkp_operator rotated = {
    .info = {"detectron2.roi_align_rotated", "the mean of bilinear samples in each bin of a rotated box", true},
    OPERATOR_KEYS(vkp_detectron2_roi_align_rotated_desc, rotated_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .needs = {.box_columns = 6, .box_type = VKP_F32},
    .describe = describe_rotated,
};

vkp_status vkp_detectron2_roi_align_rotated(const vkp_detectron2_roi_align_rotated_desc *desc,
                                            const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&rotated, desc, tensors, op, error);
}

typedef vkp_detectron2_roi_pooler_desc pooler_desc;

static float level_of_size(float canonical_level, float size) {
    return canonical_level + vkp_rounded_log2(size + 1e-8F);
}

static int32_t box_columns(const pooler_desc *desc) {
    return desc->pooler_type == VKP_DETECTRON2_ROI_ALIGN_ROTATED ? 6 : 5;
}

static vkp_status add_pooler(vkp_builder *builder, const pooler_desc *desc) {
    if (desc->pooler_type == VKP_DETECTRON2_ROI_POOL) {
        vkp_build_maximum(builder, STAGE_ROI, MAX_ABOVE_START, -FLT_MAX);
        return vkp_add_rounded_boxes(builder, 1, 1);
    }
    vkp_build_sum(builder, STAGE_ROI, DIVIDE_BY_PADDED);
    return vkp_add_sampled_boxes(builder, box_columns(desc) == 6 ? BOX_SAMPLES_ROTATED : BOX_SAMPLES_CENTRED,
                                 box_columns(desc), desc->sampling_ratio,
                                 desc->pooler_type != VKP_DETECTRON2_ROI_ALIGN);
}

/* Detectron2 looks only at the ends of the list, and at its length. */
static vkp_status check_scales(const vkp_builder *builder, const vkp_real_list *scales) {
    const float first = scales->values[0], last = scales->values[scales->count - 1];
    int exponent = 0;
    if (frexpf(first, &exponent) != 0.5F || first > 1 || ldexpf(last, scales->count - 1) != first) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER,
                        "scales runs from %g to %g, but must start at a power of two up to 1, and halve with each map",
                        first, last);
    }
    return VKP_OK;
}

static vkp_status describe_pooler(vkp_builder *builder, const void *given) {
    const pooler_desc *desc = given;
    const vkp_level_rule rule = {vkp_real_or_default(desc->canonical_box_size, 224),
                                 vkp_stated_or(desc->canonical_level, 4), level_of_size};
    VKP_TRY(vkp_build_positive(builder, "canonical_box_size", rule.canonical_size));
    VKP_TRY(add_pooler(builder, desc));
    VKP_TRY(vkp_add_bins(builder, "output_size", &desc->output_size, LIST_REPEATS));
    VKP_TRY(vkp_add_pyramid(builder, &desc->scales, &rule));
    return check_scales(builder, &desc->scales);
}

static const char *const pooler_types[] = {"ROIAlignV2", "ROIAlign", "ROIPool", "ROIAlignRotated", NULL};

static const vkp_key pooler_keys[] = {
    BINS_KEY(pooler_desc),
    SCALES_KEY(pooler_desc),
    KEY(pooler_desc, sampling_ratio, INTEGER, "0", SAMPLING_HELP),
    CHOICE_KEY(pooler_desc, pooler_type, "ROIAlignV2", pooler_types, "what pools each map; ROIAlignV2 is aligned"),
    POSITIVE_KEY(pooler_desc, canonical_box_size, "224", "the side of a box that takes canonical_level"),
    CANONICAL_LEVEL_KEY(pooler_desc, canonical_level),
};

static vkp_status settle_pooler(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    const pooler_desc *desc = (const pooler_desc *)settings->desc;
    needs->box_columns = box_columns(desc);
    return vkp_settle_pyramid(&desc->scales, needs, error);
}

static const vkp_operator pooler = {
    .info = {"detectron2.roi_pooler", "ROIPooler: pools each box from the map of a pyramid that suits its area", true},
    OPERATOR_KEYS(pooler_desc, pooler_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .needs = {.box_type = VKP_F32},
    .settle = settle_pooler,
    .describe = describe_pooler,
};

vkp_status vkp_detectron2_roi_pooler(const vkp_detectron2_roi_pooler_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return vkp_frontend_run(&pooler, desc, tensors, op, error);
}

const vkp_operator *const vkp_detectron2_operators[] = {&rotated, &pooler, NULL};
