/* ONNX's pooling operators at opset 22, forward only. Inputs have rank 3 to 5 (4 for the ROI operators), in f32, f16 or
 * bf16; max_pool also takes u8 and i8. So do the averages, as QLinearAveragePool and QLinearGlobalAveragePool: the
 * input then has a scale, and the output may have its own. A list holds one value for each spatial axis: a single value
 * is not repeated.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_NO_OUTPUT, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_ONNX_H
#define VKPOOL_ONNX_H

#include "list.h"
#include "op.h"
#include "selection.h"

VKP_BEGIN_DECLARATIONS

typedef enum vkp_onnx_auto_pad {
    VKP_ONNX_NOTSET = 0, /* `pads` applies. */
    VKP_ONNX_VALID = 1,
    VKP_ONNX_SAME_UPPER = 2,
    VKP_ONNX_SAME_LOWER = 3,
    VKP_ONNX_AUTO_PAD_MAX_ENUM = 0x7fffffff
} vkp_onnx_auto_pad;

/* The attributes that MaxPool, AveragePool and LpPool share. */
typedef struct vkp_onnx_window {
    vkp_list kernel_shape; /* Required. */
    vkp_list strides;      /* Empty: 1. */
    vkp_list pads;         /* All the beginnings, then all the ends; each below the dilated window's span. Empty: 0. */
    vkp_list dilations;    /* Empty: 1. */
    vkp_onnx_auto_pad auto_pad;
    bool ceil_mode;
} vkp_onnx_window;

typedef struct vkp_onnx_max_pool_desc {
    vkp_onnx_window window;
    bool storage_order;  /* Indices count each plane by columns. */
    bool return_indices; /* The node's second output: i64 unless i32 is asked for, counted through the whole input. */
    uint64_t reserved[8];
} vkp_onnx_max_pool_desc;

VKP_API vkp_status vkp_onnx_max_pool(const vkp_onnx_max_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error);

typedef struct vkp_onnx_average_pool_desc {
    vkp_onnx_window window;
    bool count_include_pad;
    uint64_t reserved[8];
} vkp_onnx_average_pool_desc;

VKP_API vkp_status vkp_onnx_average_pool(const vkp_onnx_average_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);

typedef struct vkp_onnx_lp_pool_desc {
    vkp_onnx_window window;
    int32_t p; /* 0: 2. */
    uint64_t reserved[8];
} vkp_onnx_lp_pool_desc;

VKP_API vkp_status vkp_onnx_lp_pool(const vkp_onnx_lp_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                    vkp_error *error);

typedef struct vkp_onnx_global_lp_pool_desc {
    int32_t p; /* 0: 2. */
    uint64_t reserved[8];
} vkp_onnx_global_lp_pool_desc;

/* The output keeps the input's rank, with spatial sizes of 1. */
VKP_API vkp_status vkp_onnx_global_max_pool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error);
VKP_API vkp_status vkp_onnx_global_average_pool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error);
VKP_API vkp_status vkp_onnx_global_lp_pool(const vkp_onnx_global_lp_pool_desc *desc, const vkp_tensors *tensors,
                                           vkp_op *op, vkp_error *error);

typedef struct vkp_onnx_max_unpool_desc {
    vkp_list kernel_shape; /* Required. */
    vkp_list strides;      /* Empty: 1. */
    vkp_list pads;         /* Empty: 0. */
    vkp_list output_shape; /* The node's third input: N, C and the spatial sizes. Empty: the default. */
    uint64_t reserved[8];
} vkp_onnx_max_unpool_desc;

/* Reads `tensors->indices`, which has the input's shape and counts through the whole output. An element whose index is
 * out of range is dropped. */
VKP_API vkp_status vkp_onnx_max_unpool(const vkp_onnx_max_unpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error);

typedef struct vkp_onnx_max_roi_pool_desc {
    vkp_list pooled_shape; /* Required: height and width. */
    float spatial_scale;   /* Map size over image size. 0: 1. */
    uint64_t reserved[8];
} vkp_onnx_max_roi_pool_desc;

/* Boxes are rows of batch index, x1, y1, x2, y2, in f32 or the input's type. */
VKP_API vkp_status vkp_onnx_max_roi_pool(const vkp_onnx_max_roi_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);

typedef enum vkp_onnx_roi_mode {
    VKP_ONNX_AVG = 0,
    VKP_ONNX_MAX = 1, /* The greatest product of a weight and a cell; it does not interpolate. */
    VKP_ONNX_ROI_MODE_MAX_ENUM = 0x7fffffff
} vkp_onnx_roi_mode;

typedef enum vkp_onnx_coordinate_mode {
    VKP_ONNX_HALF_PIXEL = 0,
    VKP_ONNX_OUTPUT_HALF_PIXEL = 1, /* What a model of opset 10 to 15 means. */
    VKP_ONNX_COORDINATE_MODE_MAX_ENUM = 0x7fffffff
} vkp_onnx_coordinate_mode;

typedef struct vkp_onnx_roi_align_desc {
    int32_t output_height, output_width; /* 0: 1. */
    float spatial_scale;                 /* Map size over image size. 0: 1. */
    int32_t sampling_ratio;              /* Samples per bin and axis. 0: one for each cell that the bin spans. */
    vkp_onnx_roi_mode mode;
    vkp_onnx_coordinate_mode coordinate_transformation_mode;
    uint64_t reserved[8];
} vkp_onnx_roi_align_desc;

/* Boxes are rows of x1, y1, x2, y2, in f32 or the input's type; `tensors->batch_indices` is i64 or i32. */
VKP_API vkp_status vkp_onnx_roi_align(const vkp_onnx_roi_align_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                      vkp_error *error);

/* The node's three scalar inputs are fields here. */
typedef struct vkp_onnx_non_max_suppression_desc {
    int64_t max_output_boxes_per_class; /* 0 or less: nothing is kept. */
    float iou_threshold;                /* From 0 to 1. */
    vkp_optional_real score_threshold;  /* Only greater scores are candidates. Left out: all are. */
    int32_t center_point_box;           /* 0: y1, x1, y2, x2, with an axis's ends in any order. 1: cx, cy, w, h. */
    vkp_selection_options selection;    /* `max_candidates` applies to each class, and `images` must be 0. */
    uint64_t reserved[8];
} vkp_onnx_non_max_suppression_desc;

/* Boxes are {B, N, 4} and scores {B, C, N}. The results are those of vkpool/selection.h, but go by image, class and
 * then rank, and `indices` is {rows, 3} of image, class and box. */
VKP_API vkp_status vkp_onnx_non_max_suppression(const vkp_onnx_non_max_suppression_desc *desc,
                                                const vkp_tensors *tensors, vkp_op *op, vkp_error *error);

VKP_END_DECLARATIONS

#endif
