/* How MTCNN's networks see the frame. */
#ifndef DETECTOR_INPUT_H
#define DETECTOR_INPUT_H

#include "resources.h"

#include <vkpool/convert.h>

/* Alpha comes along as the padding of a vec4, and has no weight. */
static inline vkp_tensor frame_tensor(VkExtent2D size) {
    return vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, size.height, size.width);
}

/* The networks were trained on (byte - 127.5) / 128, and an image gives 0 to 1. */
static inline void normalise(vkp_op *op) {
    const vkp_convert_desc bytes = {.channel_scale = VKP_LIST(255.0F / 128), .channel_bias = VKP_LIST(-127.5F / 128)};
    vkp_error error;
    check(vkp_op_convert(op, &bytes, &error), &error);
}

#endif
