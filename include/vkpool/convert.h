/* Turning an operator's result into a network's input, in the same pass: scaled, of another type, and in a letterbox.
 */
#ifndef VKPOOL_CONVERT_H
#define VKPOOL_CONVERT_H

#include "list.h"
#include "op.h"

VKP_BEGIN_DECLARATIONS

/* Each list of reals holds one value for all the channels, or one for each. */
typedef struct vkp_convert_desc {
    /* A float type, u8, i8 or i16. Integers are rounded ties to even and saturated, and NaN gives 0.
     * VKP_TYPE_NONE: that of `output` if it has one, or else the result's own. */
    vkp_type output_type;
    /* An output is result * channel_scale + channel_bias, in f32. Empty: 1 and 0. To normalise by a mean and a
     * deviation, the scale is 1 / deviation and the bias is -mean / deviation. */
    vkp_real_list channel_scale, channel_bias;
    /* The output's height and width, or one value for both, if the result lies within a border. It needs rank 4, and
     * rules out indices and regions. */
    vkp_list letterbox;
    vkp_list letterbox_corner;     /* The result's top row and left column. Empty: centred, rounding down. */
    vkp_real_list letterbox_value; /* Written to the border as it is, without the scale and the bias. Empty: 0. */
    /* Optional: the converted output, to choose its layout or strides. With rank 0 it has the result's strides, or in a
     * letterbox is packed in the result's layout. */
    vkp_tensor output;
    uint64_t reserved[8];
} vkp_convert_desc;

/* Changes what a forward window, resizing or ROI operator writes as VKP_OUTPUT. A float result is converted before it
 * is rounded to its own type, and an integer result is taken as its raw number. The zeros of a bad box are converted
 * like any other result. Boxes keep their type. The operator then has no backward pass, and cannot be converted again.
 *
 * A pure function: any thread may call it, it keeps no pointer, and if it fails it leaves `op` as it was.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_PARAMETER, VKP_ERROR_UNKNOWN_ENUM, VKP_ERROR_TENSOR_*, and those of any
 * description. */
VKP_API vkp_status vkp_op_convert(vkp_op *op, const vkp_convert_desc *desc, vkp_error *error);

VKP_END_DECLARATIONS

#endif
