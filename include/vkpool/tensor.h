/* Tensor descriptions: type, shape and strides, without memory. */
#ifndef VKPOOL_TENSOR_H
#define VKPOOL_TENSOR_H

#include <stddef.h>
#include <stdint.h>

#include "export.h"

VKP_BEGIN_DECLARATIONS

#define VKP_MAX_RANK 5
#define VKP_MAX_LEVELS 5 /* Maps of a pyramid. */

#define VKP_MAX_AXIS_SIZE (INT64_C(1) << 30)    /* Of any one axis. */
#define VKP_MAX_PLANE_SIZE INT64_C(0x7fffffff)  /* Cells in one channel of one image. */
#define VKP_MAX_TENSOR_BYTES (INT64_C(1) << 40) /* From the first element to the last. */

typedef enum vkp_type {
    VKP_TYPE_NONE = 0,
    VKP_F32 = 1,
    VKP_F16 = 2,
    VKP_BF16 = 3,
    VKP_U8 = 4,
    VKP_I8 = 5,
    VKP_I16 = 6,
    VKP_U16 = 7,  /* Boxes. */
    VKP_I32 = 8,  /* Indices. */
    VKP_I64 = 9,  /* Indices. */
    VKP_U32 = 10, /* Counts of boxes. */
    VKP_TYPE_MAX_ENUM = 0x7fffffff
} vkp_type;

/* The memory order of a packed feature map, at any rank. It never changes the order of `shape` or `strides`. */
typedef enum vkp_layout {
    VKP_NCHW = 0, /* Channels first. */
    VKP_NHWC = 1, /* Channels last. */
    VKP_LAYOUT_MAX_ENUM = 0x7fffffff
} vkp_layout;

/* A feature map has rank 3 to 5, and its shape is always N, C, then the spatial sizes, outermost first. Boxes are
 * {count, columns} and their batch indices {count}. A tensor of rank 0 is absent, or left for the library to infer. */
typedef struct vkp_tensor {
    vkp_type type;
    vkp_layout layout;
    int32_t rank;
    int32_t fraction_bits; /* Fixed-point tensors: the value is raw / 2^fraction_bits. Otherwise 0. */
    int64_t shape[VKP_MAX_RANK];
    /* In elements, in the order of `shape`. All zero: packed as `layout` says. Otherwise each is positive, and the
     * elements of a tensor that is written must not share memory. So a broadcast, such as the gradient that PyTorch
     * gives for a sum, must be made contiguous first. */
    int64_t strides[VKP_MAX_RANK];
    float scale; /* Quantised tensors: the value is (raw - zero_point) * scale. Otherwise 0. */
    int32_t zero_point;
    uint64_t reserved[3];
} vkp_tensor;

/* The tensors that a front end is given. Only those that the operator has are read. */
typedef struct vkp_tensors {
    vkp_tensor input;
    vkp_tensor coarser[VKP_MAX_LEVELS - 1]; /* A pyramid's further maps; `input` is the finest. */
    vkp_tensor boxes;
    vkp_tensor batch_indices;
    vkp_tensor offsets;
    /* Unpooling reads it. Where the operator writes indices it is optional, like `output`; its type, VKP_I32 or
     * VKP_I64, is taken even if its rank is 0. */
    vkp_tensor indices;
    /* Optional. With rank 0 it is inferred: packed, in the input's layout, and quantised like the input unless `scale`
     * is set. Otherwise its shape and type are checked, and its layout and strides are used. */
    vkp_tensor output;
    /* Those of suppression: see vkpool/selection.h. */
    vkp_tensor scores, classes;
    vkp_tensor kept_boxes, kept_batch_indices, kept_scores, kept_classes;
    uint64_t reserved[64];
} vkp_tensors;

/* These are pure functions: any thread may call them, and none can fail. */

/* A packed two-dimensional feature map. */
VKP_API vkp_tensor vkp_tensor_2d(vkp_type type, vkp_layout layout, int64_t n, int64_t c, int64_t h, int64_t w);

/* Packed rows of boxes. */
VKP_API vkp_tensor vkp_tensor_boxes(vkp_type type, int64_t count, int64_t columns);

/* The number of elements; 0 for a null, absent or invalid tensor. */
VKP_API uint64_t vkp_tensor_elements(const vkp_tensor *tensor);

/* The bytes from the first element to the end of the last; 0 for a null, absent, empty or invalid tensor. */
VKP_API uint64_t vkp_tensor_bytes(const vkp_tensor *tensor);

/* The size of one element in bytes, and a static name such as "f16". 0 and "unknown" for other values. */
VKP_API size_t vkp_type_size(vkp_type type);
VKP_API const char *vkp_type_name(vkp_type type);

VKP_END_DECLARATIONS

#endif
