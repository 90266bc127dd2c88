/* torchvision's ROI operators, all with a backward pass. Maps have rank 4, in f32, f16 or bf16. Boxes are rows of
 * batch index, x1, y1, x2, y2 in image pixels, in f32 or the maps' type; the geometry is always f32. The output is
 * {boxes, channels, height, width}. `output_size` holds one value, or height and width. A scale is map size over image
 * size. Suppression comes last, and vkpool/selection.h describes its results.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_TORCHVISION_H
#define VKPOOL_TORCHVISION_H

#include "list.h"
#include "op.h"
#include "optional.h"
#include "selection.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_torchvision_roi_pool_desc {
    vkp_list output_size; /* Required. */
    float spatial_scale;  /* 0: 1. */
    uint64_t reserved[8];
} vkp_torchvision_roi_pool_desc;

VKP_API vkp_status vkp_torchvision_roi_pool(const vkp_torchvision_roi_pool_desc *desc, const vkp_tensors *tensors,
                                            vkp_op *op, vkp_error *error);

/* Position sensitive: the channels must be a multiple of the bins, and each bin averages a channel of its own. */
VKP_API vkp_status vkp_torchvision_ps_roi_pool(const vkp_torchvision_roi_pool_desc *desc, const vkp_tensors *tensors,
                                               vkp_op *op, vkp_error *error);

typedef struct vkp_torchvision_roi_align_desc {
    vkp_list output_size;   /* Required. */
    float spatial_scale;    /* 0: 1. */
    int32_t sampling_ratio; /* Samples per bin and axis. 0 or less: one for each cell that the bin spans. */
    bool aligned;
    uint64_t reserved[8];
} vkp_torchvision_roi_align_desc;

VKP_API vkp_status vkp_torchvision_roi_align(const vkp_torchvision_roi_align_desc *desc, const vkp_tensors *tensors,
                                             vkp_op *op, vkp_error *error);

typedef struct vkp_torchvision_ps_roi_align_desc {
    vkp_list output_size;   /* Required. */
    float spatial_scale;    /* 0: 1. */
    int32_t sampling_ratio; /* As for roi_align. */
    uint64_t reserved[8];
} vkp_torchvision_ps_roi_align_desc;

/* Position sensitive, and always aligned. */
VKP_API vkp_status vkp_torchvision_ps_roi_align(const vkp_torchvision_ps_roi_align_desc *desc,
                                                const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

typedef struct vkp_torchvision_multiscale_roi_align_desc {
    vkp_list output_size;             /* Required. */
    vkp_real_list scales;             /* Required: one for each map, finest first. */
    int32_t sampling_ratio;           /* As for roi_align. */
    float canonical_scale;            /* The side of a box that takes the level below. 0: 224. */
    vkp_optional canonical_box_level; /* torchvision's canonical_level. Left out: 4. */
    uint64_t reserved[8];
} vkp_torchvision_multiscale_roi_align_desc;

/* MultiScaleRoIAlign on `tensors->input` and `tensors->coarser`. Each box's area chooses its map when it runs. */
VKP_API vkp_status vkp_torchvision_multiscale_roi_align(const vkp_torchvision_multiscale_roi_align_desc *desc,
                                                        const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

/* The limits are those of the detection models, and apply in this order. Left out, there is none. */
typedef struct vkp_torchvision_nms_desc {
    vkp_optional_real iou_threshold;   /* Required: from 0 to 1. It is compared as a double: write 0.3, not 0.3F. */
    vkp_optional_real score_threshold; /* Only greater scores are candidates. */
    vkp_optional pre_nms_top_n;        /* The most candidates of each class. */
    vkp_optional post_nms_top_n;       /* The most boxes that an image keeps. */
    vkp_selection_options selection;
    uint64_t reserved[8];
} vkp_torchvision_nms_desc;

/* Boxes are {N, 4} of x1, y1, x2, y2, and scores {N}; both may have a leading axis of images. */
VKP_API vkp_status vkp_torchvision_nms(const vkp_torchvision_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error);

/* The same within each class. `tensors->classes` has the scores' shape, and is i64 or i32, with values that fit i32. */
VKP_API vkp_status vkp_torchvision_batched_nms(const vkp_torchvision_nms_desc *desc, const vkp_tensors *tensors,
                                               vkp_op *op, vkp_error *error);

typedef struct vkp_torchvision_dense_nms_desc {
    vkp_optional_real iou_threshold; /* These three are as above. */
    vkp_optional_real score_threshold;
    vkp_optional post_nms_top_n;
    bool multi_label;          /* Every class of a box is a candidate, and not only its best. */
    bool agnostic;             /* Boxes of different classes suppress each other too. */
    bool classes_first;        /* The scores are {C, N}, and are read as their transpose. */
    vkp_box_format box_format; /* VKP_XYXY or VKP_CXCYWH. */
    vkp_selection_options selection;
    uint64_t reserved[8];
} vkp_torchvision_dense_nms_desc;

/* batched_nms on a score for every class, as YOLO and a box head give them: scores are {N, C}, and boxes {N, 4} or
 * {N, C, 4}. Both may have a leading axis of images. */
VKP_API vkp_status vkp_torchvision_dense_nms(const vkp_torchvision_dense_nms_desc *desc, const vkp_tensors *tensors,
                                             vkp_op *op, vkp_error *error);

VKP_END_DECLARATIONS

#endif
