/* What the operators that suppress boxes share, whichever framework's header declares them.
 *
 * They read `boxes`, in f32, and `scores`, in f32 or f16, with any strides. There may be no rows. Rank puts the greater
 * score first, and of equal scores the earlier; NaN is above infinity. The results are exact on every device.
 *
 * They write a row for each kept box, image after image, and leave later rows as they are:
 *
 *     indices             {rows}     i64 or i32: the score's row-major position in `scores`
 *     kept_boxes          {rows, 5}  f32, f16 or u16: batch index, x1, y1, x2, y2
 *     kept_scores         {rows}     the scores' type
 *     kept_classes        {rows}     i64 or i32; only where there are classes
 *     kept_count          {2}        u32: the rows written, then 1 if `max_candidates` left any out, and else 0
 *
 * vkp_op_tensor gives their sizes. Each is packed, in the first type, unless its member of vkp_tensors says otherwise;
 * a type is taken even if the rank is 0. A type in `kept_batch_indices`, i64 or i32, moves the batch indices there and
 * leaves `kept_boxes` 4 columns. A u16 holds the nearest step of its tensor's scale, or of 1, and saturates. So
 * `kept_boxes`, `kept_batch_indices` and `kept_count` can be any upright ROI operator's boxes, batch indices and count.
 *
 * After vkp_op_count_boxes, with VKP_UNUSED_ROWS_KEEP, only the first VKP_BOX_COUNT rows of each image are read. */
#ifndef VKPOOL_SELECTION_H
#define VKPOOL_SELECTION_H

#include "list.h"
#include "op.h"
#include "optional.h"

#define VKP_MAX_SCORES (INT64_C(1) << 30) /* Of one image. */
#define VKP_MAX_CLASSES 65536             /* Where the scores have an axis of classes. */

/* The columns of a box. */
typedef enum vkp_box_format {
    VKP_XYXY = 0,   /* x1, y1, x2, y2 */
    VKP_CXCYWH = 1, /* The centre, width and height. */
    VKP_YXYX = 2,   /* y1, x1, y2, x2 */
    VKP_BOX_FORMAT_MAX_ENUM = 0x7fffffff
} vkp_box_format;

typedef struct vkp_selection_options {
    /* Only so many of an image's candidates, the best by rank, enter suppression. It bounds the time and the scratch.
     * 0: all of them. ONNX's operator counts them for each class. */
    int32_t max_candidates;
    /* Not 0: the tensors have no axis of images, and `batch_indices` says which of this many each row belongs to, as
     * after an earlier stage. It is {rows} of i64, i32 or f32, so it may be the first column of that stage's boxes. A
     * row with any other index is passed over. Every image reads every row. */
    int32_t images;
    /* Multiplies the corners as they are written, as for an operator that takes fractions: one value, or x and y. */
    vkp_real_list box_scale;
    bool omit_indices, omit_boxes, omit_scores, omit_classes; /* The keys return_indices=0 and so on. */
    uint64_t reserved[4];
} vkp_selection_options;

#endif
