#include <vkpool/torchvision.h>

#include "frontends/suppression.h"

/* An f32 overlap is above the f64 threshold just if it is above the greatest f32 that is not. */
static vkp_status start(vkp_builder *builder, int32_t classes, double iou_threshold) {
    VKP_TRY(vkp_start_suppression(builder, classes, "iou_threshold", iou_threshold));
    float *threshold = &builder->op.selection.overlap.threshold;
    *threshold = *threshold > iou_threshold ? nextafterf(*threshold, 0) : *threshold;
    return VKP_OK;
}

static vkp_status describe(vkp_builder *builder, const vkp_torchvision_nms_desc *desc, int32_t classes) {
    vkp_selection *selection = &builder->op.selection;
    VKP_TRY(start(builder, classes, desc->iou_threshold.value));
    VKP_TRY(vkp_add_score_threshold(builder, desc->score_threshold));
    VKP_TRY(vkp_add_limit(builder, "pre_nms_top_n", desc->pre_nms_top_n, &selection->class_limit));
    VKP_TRY(vkp_add_limit(builder, "post_nms_top_n", desc->post_nms_top_n, &selection->limit));
    if (classes == CLASSES_GIVEN && desc->pre_nms_top_n.stated && desc->selection.images != 0) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "pre_nms_top_n needs the images on an axis of their own, and cannot go with images");
    }
    return vkp_finish_suppression(builder, &desc->selection, false);
}

static vkp_status describe_nms(vkp_builder *builder, const void *given) {
    return describe(builder, given, CLASSES_NONE);
}

static vkp_status describe_batched_nms(vkp_builder *builder, const void *given) {
    return describe(builder, given, CLASSES_GIVEN);
}

static vkp_status describe_dense_nms(vkp_builder *builder, const void *given) {
    const vkp_torchvision_dense_nms_desc *desc = given;
    vkp_selection *selection = &builder->op.selection;
    VKP_TRY(start(builder, desc->multi_label ? CLASSES_EVERY : CLASSES_BEST, desc->iou_threshold.value));
    selection->across_classes = desc->agnostic;
    selection->classes_first = desc->classes_first;
    selection->overlap.corners = desc->box_format == VKP_CXCYWH ? CORNERS_AROUND : CORNERS_XY;
    VKP_TRY(vkp_add_score_threshold(builder, desc->score_threshold));
    VKP_TRY(vkp_add_limit(builder, "post_nms_top_n", desc->post_nms_top_n, &selection->limit));
    return vkp_finish_suppression(builder, &desc->selection, true);
}

#define THRESHOLD_KEYS(desc)                                                                                           \
    STATED_KEY(desc, iou_threshold, REAL, IOU_HELP), OPTIONAL_REAL_KEY(desc, score_threshold, SCORE_HELP)

static const vkp_key nms_keys[] = {
    THRESHOLD_KEYS(vkp_torchvision_nms_desc),
    OPTIONAL_KEY("pre_nms_top_n", vkp_torchvision_nms_desc, pre_nms_top_n, "none", "the most candidates of each class"),
    POST_NMS_KEY(vkp_torchvision_nms_desc),
    IMAGES_KEY(vkp_torchvision_nms_desc),
    SELECTION_KEYS(vkp_torchvision_nms_desc),
};

const vkp_operator vkp_torchvision_nms_operator = {
    .info = {"torchvision.nms", "keeps each box, best first, unless a kept one overlaps it too much", false},
    OPERATOR_KEYS(vkp_torchvision_nms_desc, nms_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_N, VKP_XYXY)},
    .settle = vkp_settle_suppression,
    .describe = describe_nms,
};

vkp_status vkp_torchvision_nms(const vkp_torchvision_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                               vkp_error *error) {
    return vkp_frontend_run(&vkp_torchvision_nms_operator, desc, tensors, op, error);
}

const vkp_operator vkp_torchvision_batched_nms_operator = {
    .info = {"torchvision.batched_nms", "nms within each class", false},
    OPERATOR_KEYS(vkp_torchvision_nms_desc, nms_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_N, VKP_XYXY), .class_type = VKP_I64},
    .settle = vkp_settle_suppression,
    .describe = describe_batched_nms,
};

vkp_status vkp_torchvision_batched_nms(const vkp_torchvision_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                       vkp_error *error) {
    return vkp_frontend_run(&vkp_torchvision_batched_nms_operator, desc, tensors, op, error);
}

static const char *const box_formats[] = {"xyxy", "cxcywh", NULL};

static const vkp_key dense_keys[] = {
    THRESHOLD_KEYS(vkp_torchvision_dense_nms_desc),
    POST_NMS_KEY(vkp_torchvision_dense_nms_desc),
    KEY(vkp_torchvision_dense_nms_desc, multi_label, BOOLEAN, "0",
        "every class of a box is a candidate, not only its best"),
    KEY(vkp_torchvision_dense_nms_desc, agnostic, BOOLEAN, "0", "boxes of different classes suppress each other too"),
    KEY(vkp_torchvision_dense_nms_desc, classes_first, BOOLEAN, "0",
        "the scores are C x N, and are read as their transpose"),
    CHOICE_KEY(vkp_torchvision_dense_nms_desc, box_format, "xyxy", box_formats, "corners, or the centre and the size"),
    IMAGES_KEY(vkp_torchvision_dense_nms_desc),
    SELECTION_KEYS(vkp_torchvision_dense_nms_desc),
};

static vkp_status settle_dense_nms(vkp_settings *settings, vkp_problem_inputs *needs, vkp_error *error) {
    const vkp_torchvision_dense_nms_desc *desc = (const vkp_torchvision_dense_nms_desc *)settings->desc;
    needs->box_format = desc->box_format;
    needs->score_axes = desc->classes_first ? VKP_SCORES_CN : VKP_SCORES_NC;
    return vkp_settle_suppression(settings, needs, error);
}

const vkp_operator vkp_torchvision_dense_nms_operator = {
    .info = {"torchvision.dense_nms", "batched_nms on a score for every class, as YOLO and a box head give them",
             false},
    OPERATOR_KEYS(vkp_torchvision_dense_nms_desc, dense_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_NC, VKP_XYXY)},
    .settle = settle_dense_nms,
    .describe = describe_dense_nms,
};

vkp_status vkp_torchvision_dense_nms(const vkp_torchvision_dense_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op,
                                     vkp_error *error) {
    return vkp_frontend_run(&vkp_torchvision_dense_nms_operator, desc, tensors, op, error);
}
