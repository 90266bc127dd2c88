/* clDNN's roi_pooling, forward only, which serves OpenVINO's ROIPooling, PSROIPooling and DeformablePSROIPooling. */
#ifndef VKPOOL_CLDNN_H
#define VKPOOL_CLDNN_H

#include "op.h"

VKP_BEGIN_DECLARATIONS

typedef enum vkp_cldnn_mode {
    VKP_CLDNN_MAX = 0, /* Never position sensitive. */
    VKP_CLDNN_AVERAGE = 1,
    VKP_CLDNN_BILINEAR = 2,            /* Corners are fractions of the map. */
    VKP_CLDNN_DEFORMABLE_BILINEAR = 3, /* Always position sensitive. */
    VKP_CLDNN_MODE_MAX_ENUM = 0x7fffffff
} vkp_cldnn_mode;

typedef struct vkp_cldnn_roi_pooling_desc {
    vkp_cldnn_mode mode;
    bool position_sensitive;
    int32_t pooled_width, pooled_height;    /* Required. */
    float spatial_scale;                    /* Map size over image size. 0: 1. */
    int32_t output_dim;                     /* The output's channels, when position sensitive. */
    int32_t spatial_bins_x, spatial_bins_y; /* Sub-boxes when bilinear, samples of a bin when deformable. 0: 1. */

    /* Deformable only. */
    int32_t group_size; /* The side of the grid of channels. */
    int32_t part_size;  /* The side of the grid of offsets. */
    float trans_std;    /* Multiplies the offsets. */
    bool no_trans;      /* There are no offsets. */
    uint64_t reserved[8];
} vkp_cldnn_roi_pooling_desc;

/* The input has rank 4, in f32 or f16. Boxes, of the same type, are rows of batch index, x1, y1, x2, y2.
 * `tensors->offsets`, of that type too, is {boxes, 2 * classes, part_size, part_size}.
 *
 * A pure function: any thread may call it, it keeps no pointer, and if it fails it leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
VKP_API vkp_status vkp_cldnn_roi_pooling(const vkp_cldnn_roi_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);

VKP_END_DECLARATIONS

#endif
