/* The steps that build an ROI stage. */
#include <inttypes.h>

#include "core/builder.h"

vkp_status vkp_build_boxes(vkp_builder *builder, int32_t geometry, uint32_t types, int64_t columns) {
    VKP_TRY(vkp_build_read(builder, VKP_BOXES, &builder->given->boxes, types, 2));
    const vkp_tensor *boxes = &builder->op.tensors[VKP_BOXES];
    if (boxes->shape[1] != columns) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_SHAPE,
                        "boxes: a row has %" PRId64 " columns, but must have %" PRId64, boxes->shape[1], columns);
    }
    vkp_roi *roi = &builder->op.stages[0].roi;
    roi->geometry = geometry;
    roi->levels = 1;
    roi->batch_in_boxes = columns > 4;
    roi->box_unit = 1;
    builder->size[AXIS_N] = boxes->shape[0];
    return VKP_OK;
}

vkp_status vkp_build_batch_indices(vkp_builder *builder, uint32_t types) {
    VKP_TRY(vkp_build_read(builder, VKP_BATCH_INDICES, &builder->given->batch_indices, types, 1));
    const int64_t count = builder->op.tensors[VKP_BATCH_INDICES].shape[0];
    if (count != builder->size[AXIS_N]) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH,
                        "batch_indices: there are %" PRId64 ", but there must be one for each of %" PRId64 " boxes",
                        count, builder->size[AXIS_N]);
    }
    return VKP_OK;
}

static vkp_status at_most(const vkp_builder *builder, const char *name, double value, double limit) {
    if (value > limit) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "%s is %.10g, but the limit is %.10g", name, value, limit);
    }
    return VKP_OK;
}

vkp_status vkp_build_bins(vkp_builder *builder, const char *name, int32_t roi_axis, int32_t bins) {
    VKP_TRY(vkp_build_at_least(builder, name, bins, 1));
    builder->size[AXIS_H + roi_axis] = bins;
    return at_most(builder, name, bins, VKP_MAX_BINS);
}

vkp_status vkp_build_samples(vkp_builder *builder, const char *name, int32_t roi_axis, int32_t samples) {
    VKP_TRY(vkp_build_at_least(builder, name, samples, 0));
    builder->op.stages[0].roi.samples[roi_axis] = samples;
    return at_most(builder, name, samples, VKP_MAX_SAMPLES);
}

vkp_status vkp_build_scale(vkp_builder *builder, const char *name, int32_t level, float scale) {
    VKP_TRY(vkp_build_positive(builder, name, scale));
    builder->op.stages[0].roi.scale[level][ROI_Y] = scale;
    builder->op.stages[0].roi.scale[level][ROI_X] = scale;
    return at_most(builder, name, scale, VKP_MAX_COORDINATE);
}
