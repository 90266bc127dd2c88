#include <vkpool/detectron2.h>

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

const vkp_operator *const vkp_detectron2_operators[] = {&rotated, NULL};
