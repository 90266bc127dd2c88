#include "frontends/roi.h"

static uint32_t box_types(const vkp_builder *builder) {
    return TYPE_BIT(VKP_F32) | TYPE_BIT(builder->input.type);
}

vkp_status vkp_add_scale(vkp_builder *builder, float spatial_scale) {
    return vkp_build_scale(builder, "spatial_scale", 0, vkp_real_or_default(spatial_scale, 1));
}

vkp_status vkp_add_rounded_boxes(vkp_builder *builder, float spatial_scale, int32_t end_extra) {
    builder->op.stages[0].roi.end_extra = end_extra;
    VKP_TRY(vkp_build_boxes(builder, BOX_CELLS_ROUNDED_CORNERS, box_types(builder), 5));
    return vkp_add_scale(builder, spatial_scale);
}

vkp_status vkp_add_sampled_boxes(vkp_builder *builder, int32_t geometry, int64_t columns, int32_t sampling_ratio,
                                 bool aligned) {
    vkp_roi *roi = &builder->op.stages[0].roi;
    roi->pixel_offset = aligned ? 0.5F : 0;
    roi->at_least_one_cell = !aligned;
    for (int32_t axis = ROI_Y; axis <= ROI_X; ++axis) {
        VKP_TRY(vkp_build_samples(builder, "sampling_ratio", axis, sampling_ratio > 0 ? sampling_ratio : 0));
    }
    return vkp_build_boxes(builder, geometry, box_types(builder), columns);
}

vkp_status vkp_add_bins(vkp_builder *builder, const char *name, const vkp_list *bins, uint32_t list_flags) {
    int32_t values[2] = {0};
    VKP_TRY(vkp_list_read(builder, name, bins, LIST_REQUIRED | list_flags, 2, 1, values));
    VKP_TRY(vkp_build_bins(builder, name, ROI_Y, values[ROI_Y]));
    return vkp_build_bins(builder, name, ROI_X, values[ROI_X]);
}
