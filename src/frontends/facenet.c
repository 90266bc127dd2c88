#include <vkpool/facenet.h>

#include "frontends/suppression.h"

static vkp_status describe_nms(vkp_builder *builder, const void *given) {
    const vkp_facenet_nms_desc *desc = given;
    vkp_selection *selection = &builder->op.selection;
    VKP_TRY(vkp_start_suppression(builder, CLASSES_NONE, "threshold", desc->threshold.value));
    selection->overlap.divisor = desc->method == VKP_FACENET_MIN ? OVERLAP_OF_SMALLER : OVERLAP_OF_UNION;
    selection->overlap.side_extra = 1;
    /* It keeps a box whose overlap is at most the threshold, which 0 / 0 is not. */
    selection->overlap.zero_divisor_suppresses = true;
    VKP_TRY(vkp_add_score_threshold(builder, desc->score_threshold));
    VKP_TRY(vkp_add_limit(builder, "post_nms_top_n", desc->post_nms_top_n, &selection->limit));
    return vkp_finish_suppression(builder, &desc->selection, false);
}

static const char *const methods[] = {"Min", "Union", NULL};

static const vkp_key nms_keys[] = {
    STATED_KEY(vkp_facenet_nms_desc, threshold, REAL, "a box is suppressed by a kept one whose overlap is greater"),
    CHOICE_KEY(vkp_facenet_nms_desc, method, "Min", methods, "the intersection is over the smaller area, or the union"),
    OPTIONAL_REAL_KEY(vkp_facenet_nms_desc, score_threshold, SCORE_HELP),
    POST_NMS_KEY(vkp_facenet_nms_desc),
    IMAGES_KEY(vkp_facenet_nms_desc),
    SELECTION_KEYS(vkp_facenet_nms_desc),
};

static const vkp_operator nms = {
    .info = {"facenet.nms", "MTCNN's last suppression, with sides one pixel longer", false},
    OPERATOR_KEYS(vkp_facenet_nms_desc, nms_keys),
    .needs = {SUPPRESSION_NEEDS(VKP_SCORES_N, VKP_XYXY)},
    .settle = vkp_settle_suppression,
    .describe = describe_nms,
};

vkp_status vkp_facenet_nms(const vkp_facenet_nms_desc *desc, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    return vkp_frontend_run(&nms, desc, tensors, op, error);
}

const vkp_operator *const vkp_facenet_operators[] = {&nms, NULL};
