/* Detectron2's ROIPooler and rotated RoIAlign, with backward passes. Its upright RoIAlign is that of
 * vkpool/torchvision.h. Maps have rank 4, in f32, f16 or bf16, and boxes are f32 or of the maps' type.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_DETECTRON2_H
#define VKPOOL_DETECTRON2_H

#include "list.h"
#include "op.h"
#include "optional.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_detectron2_roi_align_rotated_desc {
    vkp_list output_size;   /* Required: one value, or height and width. */
    float spatial_scale;    /* Required: map size over image size. */
    int32_t sampling_ratio; /* Samples per bin and axis. 0 or less: one for each cell that the bin spans. */
    uint64_t reserved[8];
} vkp_detectron2_roi_align_rotated_desc;

/* Boxes are rows of batch index, centre x, centre y, width, height, and degrees anticlockwise on the screen. */
VKP_API vkp_status vkp_detectron2_roi_align_rotated(const vkp_detectron2_roi_align_rotated_desc *desc,
                                                    const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

typedef enum vkp_detectron2_pooler_type {
    VKP_DETECTRON2_ROI_ALIGN_V2 = 0, /* torchvision's roi_align with `aligned`: the default of Detectron2's configs. */
    VKP_DETECTRON2_ROI_ALIGN = 1,    /* The same without. */
    VKP_DETECTRON2_ROI_POOL = 2,
    VKP_DETECTRON2_ROI_ALIGN_ROTATED = 3,
    VKP_DETECTRON2_POOLER_TYPE_MAX_ENUM = 0x7fffffff
} vkp_detectron2_pooler_type;

typedef struct vkp_detectron2_roi_pooler_desc {
    vkp_list output_size; /* Required: one value, or height and width. */
    vkp_real_list scales; /* Required: one for each map. The first is a power of two up to 1, and each next is half. */
    int32_t sampling_ratio; /* As above. ROIPool does not read it. */
    vkp_detectron2_pooler_type pooler_type;
    float canonical_box_size;     /* The side of a box that takes the level below. 0: 224. */
    vkp_optional canonical_level; /* As -log2 of a scale. Left out: 4. */
    uint64_t reserved[8];
} vkp_detectron2_roi_pooler_desc;

/* Pools `tensors->input` and `tensors->coarser`. Each box's area chooses its map when it runs. Boxes are rows of batch
 * index, x1, y1, x2, y2, or for the rotated type as above. */
VKP_API vkp_status vkp_detectron2_roi_pooler(const vkp_detectron2_roi_pooler_desc *desc, const vkp_tensors *tensors,
                                             vkp_op *op, vkp_error *error);

VKP_END_DECLARATIONS

#endif
