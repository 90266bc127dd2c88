#include <vkpool/image.h>

#include <math.h>

#include "frontends/frontend.h"

static vkp_status describe_downsample(vkp_builder *builder, const void *given) {
    const vkp_image_downsample_desc *desc = given;
    if (desc->reduction == VKP_IMAGE_AVERAGE) {
        vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
        VKP_TRY(vkp_read_as_floats(builder));
    } else {
        vkp_stage *stage = vkp_build_maximum(builder, STAGE_WINDOW, MAX_NAN_WINS, -INFINITY);
        stage->reduction.minimum = desc->reduction == VKP_IMAGE_MIN;
    }
    return vkp_add_adaptive_window(builder, "output_size", &desc->output_size);
}

static const char *const reductions[] = {"average", "min", "max", NULL};

static const vkp_key downsample_keys[] = {
    REQUIRED_KEY(vkp_image_downsample_desc, output_size, INTEGERS, "one value, or height and width"),
    CHOICE_KEY(vkp_image_downsample_desc, reduction, "average", reductions, "of the cells that an output covers"),
};

static const vkp_operator downsample = {
    .info = {"image.downsample", "the average, minimum or maximum of all that each output covers", false},
    OPERATOR_KEYS(vkp_image_downsample_desc, downsample_keys),
    .input = {TYPES_FLOAT | TYPE_BIT(VKP_U8), 4, 4, false},
    .describe = describe_downsample,
};

vkp_status vkp_image_downsample(const vkp_image_downsample_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                vkp_error *error) {
    return vkp_frontend_run(&downsample, desc, tensors, op, error);
}

const vkp_operator *const vkp_image_operators[] = {&downsample, NULL};
