/* The suppression that ends MTCNN in facenet-pytorch, its `nms_numpy`. vkpool/selection.h describes the results.
 *
 * A pure function: any thread may call it, it keeps no pointer, and if it fails it leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_FACENET_H
#define VKPOOL_FACENET_H

#include "selection.h"

VKP_BEGIN_DECLARATIONS

/* What the intersection of two boxes is divided by. */
typedef enum vkp_facenet_method {
    VKP_FACENET_MIN = 0, /* The smaller of their areas. */
    VKP_FACENET_UNION = 1,
    VKP_FACENET_METHOD_MAX_ENUM = 0x7fffffff
} vkp_facenet_method;

typedef struct vkp_facenet_nms_desc {
    vkp_optional_real threshold; /* Required: from 0 to 1. A greater overlap suppresses. */
    vkp_facenet_method method;
    vkp_optional_real score_threshold; /* Only greater scores are candidates. Left out: all are. */
    vkp_optional post_nms_top_n;       /* The most boxes that an image keeps. Left out: all. */
    vkp_selection_options selection;
    uint64_t reserved[8];
} vkp_facenet_nms_desc;

/* Boxes are {N, 4} of x1, y1, x2, y2, and scores {N}; both may have a leading axis of images. Corners are the first and
 * last pixels, so every side is one longer than their difference. */
VKP_API vkp_status vkp_facenet_nms(const vkp_facenet_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                   vkp_error *error);

VKP_END_DECLARATIONS

#endif
