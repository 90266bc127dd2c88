/* The RoIPool and RoIAlign that several frameworks inherit from Caffe, and their keys. */
#ifndef VKP_FRONTENDS_ROI_H
#define VKP_FRONTENDS_ROI_H

#include "frontends/frontend.h"

/* The field of SCALE_KEY. */
vkp_status vkp_add_scale(vkp_builder *builder, float spatial_scale);

/* Each completes the builder's ROI stage. Boxes are f32 or of the input's type. */
vkp_status vkp_add_rounded_boxes(vkp_builder *builder, float spatial_scale, int32_t end_extra);
vkp_status vkp_add_sampled_boxes(vkp_builder *builder, int32_t geometry, int64_t columns, int32_t sampling_ratio,
                                 bool aligned);

/* Bins from a list of height and width. */
vkp_status vkp_add_bins(vkp_builder *builder, const char *name, const vkp_list *bins, uint32_t list_flags);

#define BINS_KEY(desc) REQUIRED_KEY(desc, output_size, INTEGERS, "bins: one value, or height and width")
#define SCALE_HELP "map size over image size"
#define SCALE_KEY(desc) POSITIVE_KEY(desc, spatial_scale, "1", SCALE_HELP)
#define SAMPLING_HELP "samples per bin and axis; 0 adapts to the box"

#endif
