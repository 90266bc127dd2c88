/* The Arm Compute Library's pooling and ROI pooling, forward only. The input has rank 4. QASYMM8 and QASYMM8_SIGNED are
 * u8 and i8 with a `scale`, and the output may have its own. QS8 and QS16 are i8 and i16 with `fraction_bits`.
 *
 * Each layer has three functions. The plain one makes the operator. `_validate` only says whether that would work.
 * `_configure` also fills in `tensors->output` if it was left empty.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves its results as
 * they were. Errors: VKP_ERROR_PARAMETER, VKP_ERROR_PARAMETER_UNSUPPORTED, VKP_ERROR_NO_OUTPUT, VKP_ERROR_TENSOR_*, and
 * those of any description. */
#ifndef VKPOOL_ACL_H
#define VKPOOL_ACL_H

#include "op.h"

VKP_BEGIN_DECLARATIONS

typedef enum vkp_acl_pool_type {
    VKP_ACL_MAX = 0,
    VKP_ACL_AVG = 1,
    VKP_ACL_L2 = 2, /* The root of the mean square; floats only. */
    VKP_ACL_POOL_TYPE_MAX_ENUM = 0x7fffffff
} vkp_acl_pool_type;

typedef enum vkp_acl_rounding {
    VKP_ACL_FLOOR = 0,
    VKP_ACL_CEIL = 1,
    VKP_ACL_ROUNDING_MAX_ENUM = 0x7fffffff
} vkp_acl_rounding;

typedef enum vkp_acl_average_rounding {
    VKP_ACL_HALF_AWAY = 0, /* Releases before 24.09. */
    VKP_ACL_HALF_EVEN = 1,
    VKP_ACL_AVERAGE_ROUNDING_MAX_ENUM = 0x7fffffff
} vkp_acl_average_rounding;

typedef struct vkp_acl_pooling_desc {
    vkp_acl_pool_type pool_type;
    int32_t pool_size_x, pool_size_y;                 /* Required unless `global`. */
    int32_t stride_x, stride_y;                       /* 0: 1. */
    int32_t pad_left, pad_right, pad_top, pad_bottom; /* Each is below the window's size. */
    vkp_acl_rounding rounding;                        /* Of the output's size. */
    vkp_acl_average_rounding average_rounding;        /* Of QASYMM averages. */
    bool exclude_padding;
    bool global; /* The window is the whole plane; sizes, strides and pads are not read. */
    uint64_t reserved[8];
} vkp_acl_pooling_desc;

/* Types: f32, f16, QASYMM8, QASYMM8_SIGNED, QS8, QS16. A given output must have the input's layout. */
VKP_API vkp_status vkp_acl_pooling(const vkp_acl_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                   vkp_error *error);
VKP_API vkp_status vkp_acl_pooling_validate(const vkp_acl_pooling_desc *desc, const vkp_tensors *tensors,
                                            vkp_error *error);
VKP_API vkp_status vkp_acl_pooling_configure(const vkp_acl_pooling_desc *desc, vkp_tensors *tensors, vkp_op *op,
                                             vkp_error *error);

typedef struct vkp_acl_roi_pooling_desc {
    int32_t pooled_width, pooled_height; /* Required. */
    float spatial_scale;                 /* Map size over image size. 0: 1. */
    uint64_t reserved[8];
} vkp_acl_roi_pooling_desc;

/* Types: f32, f16, QASYMM8. Boxes are u16 rows of batch index, x1, y1, x2, y2. */
VKP_API vkp_status vkp_acl_roi_pooling(const vkp_acl_roi_pooling_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error);
VKP_API vkp_status vkp_acl_roi_pooling_validate(const vkp_acl_roi_pooling_desc *desc, const vkp_tensors *tensors,
                                                vkp_error *error);
VKP_API vkp_status vkp_acl_roi_pooling_configure(const vkp_acl_roi_pooling_desc *desc, vkp_tensors *tensors, vkp_op *op,
                                                 vkp_error *error);

typedef struct vkp_acl_border {
    int32_t top, right, bottom, left;
} vkp_acl_border;

/* The margin to allocate and fill around each plane. Padding is arithmetic here, so it is 0 for every operator. */
VKP_API vkp_acl_border vkp_acl_border_size(const vkp_op *op);

/* The execution window: the whole output, as a region; empty if `op` is no operator. Any part of it can be run on its
 * own, with no step to respect, and vkp_op_input_region tells what that part needs. */
VKP_API vkp_region vkp_acl_window(const vkp_op *op);

/* Part `id` of `total` nearly equal parts of a window, cut along one axis of the output's shape. A part is empty if
 * the axis has fewer elements than there are parts. Errors: VKP_ERROR_REGION. */
VKP_API vkp_status vkp_acl_split_window(const vkp_region *window, int32_t axis, int32_t id, int32_t total,
                                        vkp_region *part, vkp_error *error);

VKP_END_DECLARATIONS

#endif
