/* Operators. A front end, such as vkpool/torch.h, makes one from its framework's parameters; the reference or a Vulkan
 * plan runs it. Nothing here needs a device or allocates, and any thread may call it on operators that no other thread
 * is changing. A call that fails leaves its results as they were.
 *
 * In every desc, a field that is left out has its framework's default. */
#ifndef VKPOOL_OP_H
#define VKPOOL_OP_H

#include <stdbool.h>

#include "error.h"
#include "tensor.h"

VKP_BEGIN_DECLARATIONS

#define VKP_MAX_WINDOW_TAPS INT64_C(0x7fffffff) /* In a window; also the cells that an axis and its pads may span. */
#define VKP_MAX_BINS 4096                       /* Of a box, on each axis. */
#define VKP_MAX_SAMPLES 256                     /* Stated samples of a bin, on each axis. */
#define VKP_MAX_COORDINATE 16777216.0F          /* Of a box once it is scaled, either way; and of the scale. */

/* A validated operator with all its tensor descriptions. It is a plain value that owns nothing: copy it freely, and
 * do not look inside or store it in a file. */
typedef struct vkp_op {
    uint64_t opaque[1152];
} vkp_op;

/* What a tensor is to an operator. */
typedef enum vkp_role {
    VKP_INPUT = 0, /* Map i of a pyramid is VKP_INPUT + i. */
    VKP_BOXES = 5,
    VKP_BATCH_INDICES = 6,
    VKP_BOX_COUNT = 7,
    VKP_OFFSETS = 8,
    VKP_INDICES = 9,
    VKP_OUTPUT = 10,
    VKP_GRAD_OUTPUT = 11,
    VKP_GRAD_INPUT = 12, /* That of map i is VKP_GRAD_INPUT + i. */
    /* Those of suppression, which also has VKP_BOXES and VKP_INDICES: see vkpool/selection.h. */
    VKP_SCORES = 17,
    VKP_CLASSES = 18,
    VKP_KEPT_BOXES = 19,
    VKP_KEPT_BATCH_INDICES = 20,
    VKP_KEPT_SCORES = 21,
    VKP_KEPT_CLASSES = 22,
    VKP_KEPT_COUNT = 23,
    VKP_ROLE_MAX_ENUM = 0x7fffffff
} vkp_role;

#define VKP_ROLE_COUNT 24

typedef enum vkp_access {
    VKP_ACCESS_NONE = 0,
    VKP_ACCESS_READ = 1,
    VKP_ACCESS_WRITE = 2,
    VKP_ACCESS_READ_WRITE = 3, /* The result depends on what the tensor held, or leaves some of it in place. */
    VKP_ACCESS_MAX_ENUM = 0x7fffffff
} vkp_access;

/* A static name, such as "input", "input1" or "grad_output"; "unknown" for other values. */
VKP_API const char *vkp_role_name(vkp_role role);

/* The member for a role that an operator may read, for code that loops over roles; null for any other. */
VKP_API vkp_tensor *vkp_tensors_at(vkp_tensors *tensors, vkp_role role);

/* How a run uses a role. It needs memory for every role that it uses, unless that tensor has no elements. */
VKP_API vkp_access vkp_op_access(const vkp_op *op, vkp_role role);

/* The description of a role's tensor, with its strides filled in; rank 0 if the operator has none. This is the shape
 * query. */
VKP_API vkp_tensor vkp_op_tensor(const vkp_op *op, vkp_role role);

/* The problem string and shapes, as debug labels show them. It points into `op`; "" if that is no operator. */
VKP_API const char *vkp_op_label(const vkp_op *op);

/* Makes a forward maximum also write its winners, as VKP_INDICES of type VKP_I32, so that its backward pass reads them
 * instead of searching the input again. An operator that has indices already, or no winners, is left as it is.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_NO_BACKWARD. */
VKP_API vkp_status vkp_op_save_winners(vkp_op *op, vkp_error *error);

typedef enum vkp_unused_rows {
    VKP_UNUSED_ROWS_KEEP = 0, /* Output rows past the count are not touched. */
    VKP_UNUSED_ROWS_ZERO = 1, /* They get the result of a bad box: zeros, or the zero point. */
    VKP_UNUSED_ROWS_MAX_ENUM = 0x7fffffff
} vkp_unused_rows;

/* Makes an ROI operator read the number of live boxes from VKP_BOX_COUNT, one u32, when it runs. A forward window or
 * resizing operator reads the number of live images there, so the layers after a crop can take the crop's own count; it
 * then has no backward pass. The count is clamped to the rows of the output, and the cost follows it. A suppression
 * reads the live rows of its inputs there, and gives VKP_ERROR_PARAMETER_UNSUPPORTED for VKP_UNUSED_ROWS_ZERO.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_UNKNOWN_ENUM, VKP_ERROR_TENSOR_MISSING for any other operator. */
VKP_API vkp_status vkp_op_count_boxes(vkp_op *op, vkp_unused_rows unused_rows, vkp_error *error);

typedef enum vkp_gradient_mode {
    VKP_GRADIENT_DEFAULT = 0, /* As the operator's framework does. */
    VKP_GRADIENT_OVERWRITE = 1,
    VKP_GRADIENT_ACCUMULATE = 2,
    VKP_GRADIENT_MODE_MAX_ENUM = 0x7fffffff
} vkp_gradient_mode;

typedef struct vkp_backward_desc {
    vkp_gradient_mode mode;
    uint32_t reserved_word;
    /* Optional. With rank 0, a gradient is packed, with the type, shape and layout of its forward tensor. */
    vkp_tensor grad_output;
    vkp_tensor grad_input;
    vkp_tensor grad_coarser[VKP_MAX_LEVELS - 1];
    uint64_t reserved[32];
} vkp_backward_desc;

/* Makes the backward pass of `forward`. It reads the output's gradient, the boxes, and the indices if `forward` has
 * them, or else the input where the derivative needs it: vkp_op_access tells. It gives the same bits on every run.
 * `desc` may be null. Errors: VKP_ERROR_NO_BACKWARD, VKP_ERROR_NOT_AN_OPERATOR, and those of tensors. */
VKP_API vkp_status vkp_op_backward(const vkp_op *forward, const vkp_backward_desc *desc, vkp_op *backward,
                                   vkp_error *error);

/* A box of elements, [begin, end) on each axis, in the order of the tensor's shape. Axes past its rank are not read. */
typedef struct vkp_region {
    int64_t begin[VKP_MAX_RANK];
    int64_t end[VKP_MAX_RANK];
} vkp_region;

/* The least region of the input that holds every cell that `output` depends on. For an ROI operator that is the whole
 * input. Regions serve forward window and ROI operators of one stage.
 * Errors: VKP_ERROR_REGION, VKP_ERROR_NOT_AN_OPERATOR. */
VKP_API vkp_status vkp_op_input_region(const vkp_op *op, const vkp_region *output, vkp_region *input, vkp_error *error);

/* Host memory for one tensor, aligned to its element. Memory that the operator only reads is never written. */
typedef struct vkp_array {
    void *data;
    size_t size; /* Required: the bytes at `data`. A tensor that needs more is refused. */
} vkp_array;

/* Initialises a vkp_array from a C array, not a pointer: `.input = VKP_ARRAY(pixels)`. */
/* clang-format off */
#define VKP_ARRAY(array) {(array), sizeof(array)}
/* clang-format on */

/* Host memory for a run, by role. What is written must not overlap anything else. */
typedef struct vkp_arrays {
    vkp_array input;
    vkp_array coarser[VKP_MAX_LEVELS - 1];
    vkp_array boxes;
    vkp_array batch_indices;
    vkp_array box_count;
    vkp_array offsets;
    vkp_array indices;
    vkp_array output;
    vkp_array grad_output;
    vkp_array grad_input;
    vkp_array grad_coarser[VKP_MAX_LEVELS - 1];
    vkp_array scores, classes;
    vkp_array kept_boxes, kept_batch_indices, kept_scores, kept_classes, kept_count;
    uint64_t reserved[16];
} vkp_arrays;

/* The member for a role, for code that loops over roles; null for another value. */
VKP_API vkp_array *vkp_arrays_at(vkp_arrays *arrays, vkp_role role);

VKP_END_DECLARATIONS

#endif
