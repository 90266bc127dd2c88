/* Android NNAPI's pooling operations, forward only. The input has rank 4, in f32, f16, u8 or i8; its shape is N, C, H,
 * W as everywhere, and its `layout` stands for NNAPI's flag. An 8-bit input needs a scale. Only roi_align lets the
 * output have another scale and zero point.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_NO_OUTPUT, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_NNAPI_H
#define VKPOOL_NNAPI_H

#include "op.h"

VKP_BEGIN_DECLARATIONS

/* The values of these three enums are NNAPI's own codes. */

typedef enum vkp_nnapi_padding {
    VKP_NNAPI_PADDING_EXPLICIT = 0, /* The four pads apply. Not a code of NNAPI's. */
    VKP_NNAPI_PADDING_SAME = 1,
    VKP_NNAPI_PADDING_VALID = 2,
    VKP_NNAPI_PADDING_MAX_ENUM = 0x7fffffff
} vkp_nnapi_padding;

typedef enum vkp_nnapi_activation {
    VKP_NNAPI_FUSED_NONE = 0,
    VKP_NNAPI_FUSED_RELU = 1,
    VKP_NNAPI_FUSED_RELU1 = 2,
    VKP_NNAPI_FUSED_RELU6 = 3,
    VKP_NNAPI_FUSED_MAX_ENUM = 0x7fffffff
} vkp_nnapi_activation;

typedef enum vkp_nnapi_operation_code {
    VKP_NNAPI_AVERAGE_POOL_2D = 1,
    VKP_NNAPI_L2_POOL_2D = 12,
    VKP_NNAPI_MAX_POOL_2D = 17,
    VKP_NNAPI_ROI_ALIGN = 79,
    VKP_NNAPI_ROI_POOLING = 80,
    VKP_NNAPI_OPERATION_MAX_ENUM = 0x7fffffff
} vkp_nnapi_operation_code;

typedef struct vkp_nnapi_pool_desc {
    int32_t filter_width, filter_height; /* Required. */
    int32_t stride_width, stride_height; /* Required. */
    vkp_nnapi_padding padding;
    /* Each is below the filter's size, and 0 unless the padding is explicit. */
    int32_t padding_left, padding_right, padding_top, padding_bottom;
    vkp_nnapi_activation activation;
    uint64_t reserved[8];
} vkp_nnapi_pool_desc;

VKP_API vkp_status vkp_nnapi_max_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);
VKP_API vkp_status vkp_nnapi_average_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                             vkp_error *error);

/* The root of the mean square; f32 and f16 only. */
VKP_API vkp_status vkp_nnapi_l2_pool_2d(const vkp_nnapi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                        vkp_error *error);

typedef struct vkp_nnapi_roi_desc {
    int32_t output_height, output_width;   /* Required. */
    float height_ratio, width_ratio;       /* Required: image size over map size, such as 16. */
    int32_t height_samples, width_samples; /* Of roi_align's bins. 0: one for each cell that the bin spans. */
    uint64_t reserved[8];
} vkp_nnapi_roi_desc;

/* Boxes are rows of x1, y1, x2, y2 in the input's type; for an 8-bit input they are u16, in eighths of a pixel.
 * `tensors->batch_indices` is i32. A box that is inverted or not inside the map gives zeros, or the zero point.
 * roi_pooling needs at least one box. */
VKP_API vkp_status vkp_nnapi_roi_pooling(const vkp_nnapi_roi_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);
VKP_API vkp_status vkp_nnapi_roi_align(const vkp_nnapi_roi_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error);

/* Any of the five, from its scalar operands in NNAPI's order; the tensors are left out of the list.
 *
 *     6 or 7    padding code, stride w, stride h, filter w, filter h, activation, [NCHW flag]
 *     9 or 10   left, right, top, bottom, stride w, stride h, filter w, filter h, activation, [NCHW flag]
 *     5         ROI_POOLING: output h, output w, ratio h, ratio w, NCHW flag
 *     7         ROI_ALIGN: output h, output w, ratio h, ratio w, samples h, samples w, NCHW flag
 *
 * The flag, 0 if it is left out, must agree with the input's `layout`: VKP_ERROR_TENSOR_MISMATCH otherwise. */
VKP_API vkp_status vkp_nnapi_operation(vkp_nnapi_operation_code code, const double *operands, uint32_t count,
                                       const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

VKP_END_DECLARATIONS

#endif
