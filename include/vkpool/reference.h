/* The CPU path: the definition that every kernel is compared with. It needs no Vulkan, and is not written for speed.
 * Any thread may call these functions. They keep no pointer, and a call that fails has written nothing. */
#ifndef VKPOOL_REFERENCE_H
#define VKPOOL_REFERENCE_H

#include "op.h"

VKP_BEGIN_DECLARATIONS

/* Runs a forward or backward operator. Sums are held in double precision and rounded once. Backward passes, selections
 * and operators of two stages allocate working memory, and free it before they return.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_MEMORY_*, VKP_ERROR_HOST_MEMORY. */
VKP_API vkp_status vkp_reference_run(const vkp_op *op, const vkp_arrays *arrays, vkp_error *error);

/* The same, but writes only `region` of the output and of the indices; `arrays` still describes whole tensors. A null
 * region is everything. Errors: those above, and VKP_ERROR_REGION. */
VKP_API vkp_status vkp_reference_run_region(const vkp_op *op, const vkp_arrays *arrays, const vkp_region *region,
                                            vkp_error *error);

/* Where a box lies on the input. Cell (y, x) covers the square from (x, y) to (x + 1, y + 1). */
typedef struct vkp_box_outline {
    bool bad;         /* The box gives no result of its own, and the other fields are 0. */
    int32_t level;    /* The map of a pyramid; otherwise 0. */
    int64_t image;    /* The batch index. */
    float x[4], y[4]; /* The corners, in order round the box. They may lie outside the map. */
    uint64_t reserved[4];
} vkp_box_outline;

/* Locates box `row` of an ROI operator, for drawing it. Only the boxes and batch indices of `arrays` are read.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_TENSOR_MISSING if the operator has no boxes, VKP_ERROR_PARAMETER if
 * there is no such row, VKP_ERROR_MEMORY_*. */
VKP_API vkp_status vkp_reference_locate_box(const vkp_op *op, const vkp_arrays *arrays, int64_t row,
                                            vkp_box_outline *outline, vkp_error *error);

VKP_END_DECLARATIONS

#endif
