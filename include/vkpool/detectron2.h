/* Detectron2's rotated RoIAlign, with a backward pass. Its upright RoIAlign is that of vkpool/torchvision.h. */
#ifndef VKPOOL_DETECTRON2_H
#define VKPOOL_DETECTRON2_H

#include "list.h"
#include "op.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_detectron2_roi_align_rotated_desc {
    vkp_list output_size;   /* Required: one value, or height and width. */
    float spatial_scale;    /* Required: map size over image size. */
    int32_t sampling_ratio; /* Samples per bin and axis. 0 or less: one for each cell that the bin spans. */
    uint64_t reserved[8];
} vkp_detectron2_roi_align_rotated_desc;

/* The map has rank 4, in f32, f16 or bf16. Boxes, in f32 or the map's type, are rows of batch index, centre x, centre
 * y, width, height, and degrees anticlockwise on the screen.
 *
 * A pure function: any thread may call it, it keeps no pointer, and if it fails it leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
VKP_API vkp_status vkp_detectron2_roi_align_rotated(const vkp_detectron2_roi_align_rotated_desc *desc,
                                                    const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

VKP_END_DECLARATIONS

#endif
