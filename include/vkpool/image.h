/* Operators that a renderer needs and no framework has. They serve buffers as well as images. */
#ifndef VKPOOL_IMAGE_H
#define VKPOOL_IMAGE_H

#include "list.h"
#include "op.h"

VKP_BEGIN_DECLARATIONS

typedef enum vkp_image_reduction {
    VKP_IMAGE_AVERAGE = 0,
    VKP_IMAGE_MIN = 1,
    VKP_IMAGE_MAX = 2,
    VKP_IMAGE_REDUCTION_MAX_ENUM = 0x7fffffff
} vkp_image_reduction;

typedef struct vkp_image_downsample_desc {
    vkp_list output_size; /* Required: one value, or height and width. */
    vkp_image_reduction reduction;
    uint64_t reserved[8];
} vkp_image_downsample_desc;

/* Reduces every cell that an output covers, even in part: output i of O takes [floor(i*I / O), ceil((i + 1)*I / O)) of
 * I cells. So a level of a depth pyramid is conservative at any size. A NaN reaches every output that covers it. The
 * map has rank 4, in f32, f16, bf16 or u8; an average of u8 is f32. There is no backward pass.
 *
 * A pure function: any thread may call it, it keeps no pointer, and if it fails it leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
VKP_API vkp_status vkp_image_downsample(const vkp_image_downsample_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                        vkp_error *error);

VKP_END_DECLARATIONS

#endif
