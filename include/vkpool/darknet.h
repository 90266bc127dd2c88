/* Darknet's pooling layers. The input has rank 4. Darknet itself has only f32 with channels first; f16, bf16 and other
 * layouts work too. Backward passes add to the gradient unless told otherwise. To resize a layer, call its function
 * again with the new input. vkp_problem_parse_cfg, in vkpool/problem.h, reads a layer from a .cfg file.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves its result as it
 * was. Errors: VKP_ERROR_PARAMETER, VKP_ERROR_PARAMETER_UNSUPPORTED, VKP_ERROR_NO_OUTPUT, VKP_ERROR_TENSOR_*, and those
 * of any description. */
#ifndef VKPOOL_DARKNET_H
#define VKPOOL_DARKNET_H

#include "op.h"
#include "optional.h"
#include "selection.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_darknet_maxpool_desc {
    int32_t stride;              /* Only the default of the next three. 0: 1. */
    int32_t stride_x, stride_y;  /* 0: stride. */
    int32_t size;                /* 0: stride. */
    vkp_optional total_padding;  /* `padding` in a section, `pad` in a layer: of both sides. Left out: size - 1. */
    int32_t maxpool_depth;       /* Not 0: pool across channels, and ignore the window. */
    int32_t out_channels;        /* With maxpool_depth. 0: 1. */
    int32_t antialiasing;        /* 2: a 2x2 blur follows. Any other value but 0: a 3x3 blur. */
    int32_t maxpool_zero_nonmax; /* Must be 0. */
    bool train;                  /* Writes indices, i32 through the whole input, which the backward pass needs. */
    uint64_t reserved[8];
} vkp_darknet_maxpool_desc;

VKP_API vkp_status vkp_darknet_maxpool(const vkp_darknet_maxpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error);

/* The fields are those of vkp_darknet_maxpool_desc. */
typedef struct vkp_darknet_local_avgpool_desc {
    int32_t stride;
    int32_t stride_x, stride_y;
    int32_t size;
    vkp_optional total_padding;
    uint64_t reserved[8];
} vkp_darknet_local_avgpool_desc;

VKP_API vkp_status vkp_darknet_local_avgpool(const vkp_darknet_local_avgpool_desc *desc, const vkp_tensors *tensors,
                                             vkp_op *op, vkp_error *error);

/* The mean of each plane. */
VKP_API vkp_status vkp_darknet_avgpool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

typedef enum vkp_darknet_nms_kind {
    VKP_DARKNET_DEFAULT_NMS = 0,
    VKP_DARKNET_GREEDY_NMS = 1, /* As the next, with a `beta_nms` of 0.6. */
    VKP_DARKNET_DIOU_NMS = 2,   /* The overlap is less a power of the distance between the centres. */
    VKP_DARKNET_NMS_KIND_MAX_ENUM = 0x7fffffff
} vkp_darknet_nms_kind;

typedef struct vkp_darknet_nms_desc {
    vkp_optional_real iou_threshold; /* Required: from 0 to 1. */
    float score_threshold;           /* At least 0. Only greater scores are candidates. */
    vkp_optional post_nms_top_n;     /* The most boxes that an image keeps. Left out: all. */
    vkp_darknet_nms_kind nms_kind;
    float beta_nms; /* 0: 0.6. */
    vkp_selection_options selection;
    uint64_t reserved[8];
} vkp_darknet_nms_desc;

/* Suppression within each class, with the results of vkpool/selection.h. Boxes are {N, 4} of cx, cy, w, h, and scores
 * {N, C}, of objectness times class probability. Both may have a leading axis of images. */
VKP_API vkp_status vkp_darknet_nms(const vkp_darknet_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                   vkp_error *error);

/* Darknet's `image`: pixel (x, y) of channel k is data[(k*h + y)*w + x]. */
typedef struct vkp_darknet_image {
    int32_t w, h, c;
    float *data;
} vkp_darknet_image;

/* Views the first batch item of an operator's output as an image, as get_maxpool_image does. Nothing is copied: `data`
 * is `output`, which stays the caller's, and may be null to learn only the sizes. The output must have rank 4, a batch
 * item, and packed f32 planes. Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_TENSOR_*. */
VKP_API vkp_status vkp_darknet_output_image(const vkp_op *op, float *output, vkp_darknet_image *image,
                                            vkp_error *error);

VKP_END_DECLARATIONS

#endif
