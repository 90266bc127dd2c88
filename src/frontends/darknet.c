#include <vkpool/darknet.h>

#include <float.h>

#include "core/numbers.h"
#include "frontends/suppression.h"

/* A layer's window, with its defaults filled in. */
typedef struct layer_window {
    int32_t size, padding;
    int32_t stride[2]; /* Along H, then W. */
} layer_window;

static vkp_status read_window(const vkp_builder *builder, const vkp_darknet_local_avgpool_desc *keys,
                              layer_window *window) {
    const int32_t stride = vkp_or_default(keys->stride, 1);
    window->size = vkp_or_default(keys->size, stride);
    window->stride[0] = vkp_or_default(keys->stride_y, stride);
    window->stride[1] = vkp_or_default(keys->stride_x, stride);
    VKP_TRY(vkp_build_at_least(builder, keys->size ? "size" : "stride", window->size, 1));
    VKP_TRY(vkp_build_at_least(builder, keys->stride_y ? "stride_y" : "stride", window->stride[0], 1));
    VKP_TRY(vkp_build_at_least(builder, keys->stride_x ? "stride_x" : "stride", window->stride[1], 1));
    window->padding = vkp_stated_or(keys->total_padding, window->size - 1);
    if (window->padding < 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "padding is %d, but must be at least 0: cropping is not supported", window->padding);
    }
    return VKP_OK;
}

static vkp_status add_window(vkp_builder *builder, layer_window window) {
    for (int32_t axis = AXIS_H; axis <= AXIS_W; ++axis) {
        const vkp_slide slide = {window.size, window.stride[axis - AXIS_H], 1, window.padding / 2,
                                 window.padding - window.padding / 2};
        /* The quotient truncates, so a window that overhangs by less than a stride still gives one output. */
        const int64_t outputs = (builder->size[axis] + window.padding - window.size) / slide.stride + 1;
        VKP_TRY(vkp_build_slide(builder, axis, slide, outputs));
    }
    return VKP_OK;
}

static vkp_status add_blur(vkp_builder *builder, int32_t antialiasing, layer_window window) {
    static const float weights[2][3] = {{0.25F, 0.5F, 0.25F}, {0.5F, 0.5F, 0}};
    VKP_TRY(vkp_build_chain(builder));
    vkp_reduction *reduction = &vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_FIXED)->reduction;
    reduction->kind = REDUCE_WEIGHTED;
    memcpy(reduction->weights, weights[antialiasing == 2], sizeof reduction->weights);
    window.size = antialiasing == 2 ? 2 : 3;
    window.padding = antialiasing == 2 ? 0 : 2;
    return add_window(builder, window);
}

static vkp_status add_indices(vkp_builder *builder, bool train) {
    return train ? vkp_build_indices(builder, VKP_I32, INDEX_IN_TENSOR) : VKP_OK;
}

/* Group g holds channels g, g + G, g + 2G, ...: a dilated window along the channels. */
static vkp_status add_channel_window(vkp_builder *builder, const vkp_darknet_maxpool_desc *desc) {
    const int64_t channels = builder->size[AXIS_C];
    const int64_t groups = vkp_or_default(desc->out_channels, 1);
    VKP_TRY(vkp_build_at_least(builder, "out_channels", groups, 1));
    if (desc->antialiasing != 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "antialiasing is %d, but must be 0 with maxpool_depth",
                        desc->antialiasing);
    }
    const int64_t size = vkp_ceil_divide(channels, groups);
    VKP_TRY(vkp_build_slide(builder, AXIS_C, (vkp_slide){size, 1, groups, 0, size * groups - channels}, groups));
    return add_indices(builder, desc->train);
}

static vkp_status describe_maxpool(vkp_builder *builder, const void *given) {
    const vkp_darknet_maxpool_desc *desc = given;
    if (desc->maxpool_zero_nonmax != 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "maxpool_zero_nonmax is %d, but only 0 is supported", desc->maxpool_zero_nonmax);
    }
    builder->op.accumulates = true;
    builder->op.has_backward = desc->train;
    vkp_build_maximum(builder, STAGE_WINDOW, MAX_ABOVE_START, -FLT_MAX);
    if (desc->maxpool_depth != 0) {
        return add_channel_window(builder, desc);
    }
    const vkp_darknet_local_avgpool_desc keys = {desc->stride, desc->stride_x,      desc->stride_y,
                                                 desc->size,   desc->total_padding, {0}};
    layer_window window;
    VKP_TRY(read_window(builder, &keys, &window));
    const bool blurs = desc->antialiasing != 0;
    VKP_TRY(add_window(builder, blurs ? (layer_window){window.size, window.padding, {1, 1}} : window));
    VKP_TRY(add_indices(builder, desc->train));
    return blurs ? add_blur(builder, desc->antialiasing, window) : VKP_OK;
}

static vkp_status describe_local_avgpool(vkp_builder *builder, const void *given) {
    builder->op.accumulates = true;
    vkp_stage *stage = vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
    layer_window window;
    VKP_TRY(read_window(builder, given, &window));
    VKP_TRY(add_window(builder, window));
    stage->finish.empty_value = NAN;
    stage->window.backward_divisor = window.size * window.size;
    return VKP_OK;
}

static vkp_status describe_avgpool(vkp_builder *builder, const void *given) {
    (void)given;
    builder->op.accumulates = true;
    vkp_build_sum(builder, STAGE_WINDOW, DIVIDE_BY_CELLS);
    vkp_build_global(builder);
    return VKP_OK;
}

#define WINDOW_KEYS(desc)                                                                                              \
    COUNT_KEY(desc, stride, "1", "the default of stride_x, stride_y and size"),                                        \
        COUNT_KEY(desc, stride_x, "stride", "the step across"), COUNT_KEY(desc, stride_y, "stride", "the step down"),  \
        COUNT_KEY(desc, size, "stride", "the side of the window"),                                                     \
        OPTIONAL_KEY("padding", desc, total_padding, "size-1", "the padding of both sides together")

static const vkp_key maxpool_keys[] = {
    WINDOW_KEYS(vkp_darknet_maxpool_desc),
    KEY(vkp_darknet_maxpool_desc, maxpool_depth, INTEGER, "0", "not 0: pool across channels"),
    COUNT_KEY(vkp_darknet_maxpool_desc, out_channels, "1", "the interleaved groups of maxpool_depth"),
    KEY(vkp_darknet_maxpool_desc, antialiasing, INTEGER, "0", "1: a 3x3 blur follows; 2: a 2x2 blur"),
    KEY(vkp_darknet_maxpool_desc, maxpool_zero_nonmax, INTEGER, "0", "only 0 is supported"),
    KEY(vkp_darknet_maxpool_desc, train, BOOLEAN, "0", "give indices, and allow the backward pass"),
};

static const vkp_operator maxpool = {
    .info = {"darknet.maxpool", "[maxpool]: the maximum of each square window, or across channels", true},
    OPERATOR_KEYS(vkp_darknet_maxpool_desc, maxpool_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .describe = describe_maxpool,
};

vkp_status vkp_darknet_maxpool(const vkp_darknet_maxpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                               vkp_error *error) {
    return vkp_frontend_run(&maxpool, desc, tensors, op, error);
}

static const vkp_key local_avgpool_keys[] = {WINDOW_KEYS(vkp_darknet_local_avgpool_desc)};

static const vkp_operator local_avgpool = {
    .info = {"darknet.local_avgpool", "[local_avgpool]: the mean of each square window", true},
    OPERATOR_KEYS(vkp_darknet_local_avgpool_desc, local_avgpool_keys),
    .input = {TYPES_FLOAT, 4, 4, false},
    .describe = describe_local_avgpool,
};

vkp_status vkp_darknet_local_avgpool(const vkp_darknet_local_avgpool_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return vkp_frontend_run(&local_avgpool, desc, tensors, op, error);
}

static const vkp_operator avgpool = {
    .info = {"darknet.avgpool", "[avgpool]: the mean of each plane", true},
    .input = {TYPES_FLOAT, 4, 4, false},
    .describe = describe_avgpool,
};

vkp_status vkp_darknet_avgpool(const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&avgpool, NULL, tensors, op, error);
}

static vkp_status describe_nms(vkp_builder *builder, const void *given) {
    const vkp_darknet_nms_desc *desc = given;
    vkp_selection *selection = &builder->op.selection;
    const float usual_beta = 0.6F, beta = vkp_real_or_default(desc->beta_nms, usual_beta);
    VKP_TRY(vkp_build_positive(builder, "beta_nms", beta));
    if (desc->score_threshold < 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "score_threshold is %g, but must be at least 0",
                        desc->score_threshold);
    }
    VKP_TRY(vkp_start_suppression(builder, CLASSES_EVERY, "iou_threshold", desc->iou_threshold.value));
    selection->overlap.corners = CORNERS_AROUND;
    selection->overlap.area_of_size = true;
    if (desc->nms_kind != VKP_DARKNET_DEFAULT_NMS) {
        selection->overlap.distance_exponent = desc->nms_kind == VKP_DARKNET_DIOU_NMS ? beta : usual_beta;
    }
    VKP_TRY(vkp_add_score_threshold(builder, (vkp_optional_real)VKP_STATED(desc->score_threshold)));
    VKP_TRY(vkp_add_limit(builder, "post_nms_top_n", desc->post_nms_top_n, &selection->limit));
    return vkp_finish_suppression(builder, &desc->selection, false);
}

static const char *const nms_kinds[] = {"default", "greedynms", "diounms", NULL};

static const vkp_key nms_keys[] = {
    STATED_KEY(vkp_darknet_nms_desc, iou_threshold, REAL, IOU_HELP),
    KEY(vkp_darknet_nms_desc, score_threshold, REAL, "0", SCORE_HELP),
    POST_NMS_KEY(vkp_darknet_nms_desc),
    CHOICE_KEY(vkp_darknet_nms_desc, nms_kind, "default", nms_kinds,
               "the last two also subtract the centres' distance"),
    POSITIVE_KEY(vkp_darknet_nms_desc, beta_nms, "0.6", "the power of that distance, for diounms"),
    IMAGES_KEY(vkp_darknet_nms_desc),
    SELECTION_KEYS(vkp_darknet_nms_desc),
};

static const vkp_operator nms = {
    .info = {"darknet.nms", "do_nms_sort and diounms_sort: the boxes that each class keeps", false},
    OPERATOR_KEYS(vkp_darknet_nms_desc, nms_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_NC, VKP_CXCYWH)},
    .settle = vkp_settle_suppression,
    .describe = describe_nms,
};

vkp_status vkp_darknet_nms(const vkp_darknet_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&nms, desc, tensors, op, error);
}

const vkp_operator *const vkp_darknet_operators[] = {&maxpool, &local_avgpool, &avgpool, &nms, NULL};

vkp_status vkp_darknet_output_image(const vkp_op *op, float *output, vkp_darknet_image *image, vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_REQUIRE(image, error);
    vkp_tensor tensor;
    VKP_TRY(vkp_tensor_resolve("an image", &opened->tensors[VKP_OUTPUT],
                               (vkp_tensor_rule){TYPE_BIT(VKP_F32), 4, 4, false}, &tensor, error));
    if (tensor.shape[0] == 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_SHAPE, "an image is the first batch item, but the batch is empty");
    }
    int64_t packed = 1;
    for (int32_t axis = 3; axis > 0; --axis) {
        if (tensor.shape[axis] > 1 && tensor.strides[axis] != packed) {
            return vkp_fail(error, VKP_ERROR_TENSOR_STRIDES,
                            "an image has packed planes, but the output's axis %d is not packed channels first", axis);
        }
        packed *= tensor.shape[axis];
    }
    *image = (vkp_darknet_image){(int32_t)tensor.shape[3], (int32_t)tensor.shape[2], (int32_t)tensor.shape[1], NULL};
    image->data = output;
    return VKP_OK;
}
