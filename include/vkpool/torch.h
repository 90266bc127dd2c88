/* PyTorch's pooling. The input's rank, 3 to 5, chooses the 1-D, 2-D or 3-D operator. A list holds one value for all
 * spatial axes, or one for each, outermost first. Types are f32, f16 and bf16, all with a backward pass. Forward only,
 * max_pool and spp also take u8, and max_pool and the averages take u8 and i8 with a scale, which the output keeps.
 * Indices are i64 unless i32 is asked for, and count within one channel.
 *
 * These are pure functions: any thread may call them, they keep no pointer, and one that fails leaves `op` as it was.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_NO_OUTPUT, VKP_ERROR_TENSOR_*, and those of any description. */
#ifndef VKPOOL_TORCH_H
#define VKPOOL_TORCH_H

#include "list.h"
#include "op.h"
#include "optional.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_torch_max_pool_desc {
    vkp_list kernel_size; /* Required. */
    vkp_list stride;      /* Empty: kernel_size. */
    vkp_list padding;     /* On both sides, and at most half of kernel_size. Empty: 0. */
    vkp_list dilation;    /* Empty: 1. */
    bool ceil_mode;
    bool return_indices;
    uint64_t reserved[8];
} vkp_torch_max_pool_desc;

VKP_API vkp_status vkp_torch_max_pool(const vkp_torch_max_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                      vkp_error *error);

typedef struct vkp_torch_avg_pool_desc {
    vkp_list kernel_size; /* Required. */
    vkp_list stride;      /* Empty: kernel_size. */
    vkp_list padding;     /* On both sides, and at most half of kernel_size. Empty: 0. */
    bool ceil_mode;
    bool exclude_padding;     /* PyTorch's count_include_pad=False. */
    int32_t divisor_override; /* 0: none. Not in 1-D. */
    uint64_t reserved[8];
} vkp_torch_avg_pool_desc;

VKP_API vkp_status vkp_torch_avg_pool(const vkp_torch_avg_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                      vkp_error *error);

typedef struct vkp_torch_lp_pool_desc {
    float norm_type;      /* Required: positive and finite. Powers are of the signed values. */
    vkp_list kernel_size; /* Required. */
    vkp_list stride;      /* Empty: kernel_size. */
    bool ceil_mode;
    uint64_t reserved[8];
} vkp_torch_lp_pool_desc;

VKP_API vkp_status vkp_torch_lp_pool(const vkp_torch_lp_pool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error);

typedef struct vkp_torch_adaptive_max_pool_desc {
    vkp_list output_size; /* Required. VKP_NONE keeps the input's size on an axis. */
    bool return_indices;
    uint64_t reserved[8];
} vkp_torch_adaptive_max_pool_desc;

VKP_API vkp_status vkp_torch_adaptive_max_pool(const vkp_torch_adaptive_max_pool_desc *desc, const vkp_tensors *tensors,
                                               vkp_op *op, vkp_error *error);

typedef struct vkp_torch_adaptive_avg_pool_desc {
    vkp_list output_size; /* Required. VKP_NONE keeps the input's size on an axis. */
    uint64_t reserved[8];
} vkp_torch_adaptive_avg_pool_desc;

VKP_API vkp_status vkp_torch_adaptive_avg_pool(const vkp_torch_adaptive_avg_pool_desc *desc, const vkp_tensors *tensors,
                                               vkp_op *op, vkp_error *error);

typedef struct vkp_torch_max_unpool_desc {
    vkp_list kernel_size; /* Required. */
    vkp_list stride;      /* Empty: kernel_size. */
    vkp_list padding;     /* Empty: 0. */
    /* Spatial sizes, less than a stride away from the default, perhaps after an N and a C that are not read. Empty: the
     * default. */
    vkp_list output_size;
    uint64_t reserved[8];
} vkp_torch_max_unpool_desc;

/* Reads `tensors->indices`, which has the input's shape. An element whose index is out of range is dropped. */
VKP_API vkp_status vkp_torch_max_unpool(const vkp_torch_max_unpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                        vkp_error *error);

typedef enum vkp_torch_interpolate_mode {
    VKP_TORCH_NEAREST = 0,
    VKP_TORCH_BILINEAR = 1, /* Rank 4 only. */
    VKP_TORCH_AREA = 2,
    VKP_TORCH_INTERPOLATE_MODE_MAX_ENUM = 0x7fffffff
} vkp_torch_interpolate_mode;

typedef struct vkp_torch_interpolate_desc {
    vkp_list size; /* Required. */
    vkp_torch_interpolate_mode mode;
    bool align_corners; /* Bilinear only. */
    uint64_t reserved[8];
} vkp_torch_interpolate_desc;

/* Resizes up or down, without antialiasing, and has no backward pass. It also takes u8, which the bilinear and area
 * modes read as `input.float()`, so that their output is f32. */
VKP_API vkp_status vkp_torch_interpolate(const vkp_torch_interpolate_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                         vkp_error *error);

typedef struct vkp_torch_spp_desc {
    vkp_list kernel_sizes; /* Required: odd, and at most 9 slices in all. SPPF with k = 5 is 5, 9, 13. */
    bool exclude_input;    /* Only the maxima: the key include_input=0. */
    bool reverse;          /* The last size first and the input last, as Darknet's route layer has them. */
    uint64_t reserved[8];
} vkp_torch_spp_desc;

/* YOLO's spatial pyramid pooling: the input and its maxima of stride 1, joined on the channel axis. Rank 4 only. */
VKP_API vkp_status vkp_torch_spp(const vkp_torch_spp_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                 vkp_error *error);

typedef struct vkp_torch_topk_desc {
    vkp_optional k;      /* Required: from 0 to C*H*W. */
    int32_t peak_kernel; /* Odd. A cell is first multiplied by 0 unless it is that window's maximum. 0: 1. */
    uint64_t reserved[8];
} vkp_torch_topk_desc;

/* The k greatest cells of each image, in order; NaN is the greatest, and of equal cells the earlier comes first. The
 * input has rank 4, in f32 or f16. The output and the indices are {N, k}, and an index is (c*H + y)*W + x in any
 * layout. It has no backward pass. */
VKP_API vkp_status vkp_torch_topk(const vkp_torch_topk_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                  vkp_error *error);

VKP_END_DECLARATIONS

#endif
