#include "faces/suppression.h"

#include <vkpool/facenet.h>
#include <vkpool/torchvision.h>

#include "detection.h"
#include "faces/interface.h"

enum { CANDIDATES_PER_KEPT = 4 }; /* Bounds the time and the scratch. Photographs have two or three. */

/* Strides let vkpool read the members of a list in place. */
static vkp_op describe(const suppression_spec *spec, uint32_t rows) {
    const int64_t stride = sizeof(detection) / sizeof(float);
    const vkp_tensors tensors = {.boxes = {VKP_F32, .rank = 2, .shape = {rows, 4}, .strides = {stride, 1}},
                                 .scores = {VKP_F32, .rank = 1, .shape = {rows}, .strides = {stride}},
                                 .classes = {VKP_I32, .rank = 1, .shape = {rows}, .strides = {stride}},
                                 .indices.type = VKP_I32};
    /* One more than there is room for, so that an overflow shows. */
    const vkp_torchvision_nms_desc nms = {.iou_threshold = VKP_STATED(spec->most_overlap),
                                          .score_threshold = VKP_STATED((double)spec->score_threshold),
                                          .post_nms_top_n = VKP_STATED((int32_t)spec->room + 1),
                                          .selection = {.max_candidates = CANDIDATES_PER_KEPT * (int32_t)spec->room,
                                                        .omit_boxes = true,
                                                        .omit_scores = true,
                                                        .omit_classes = true}};
    vkp_op op;
    vkp_error error;
    if (spec->rule == WITHIN_LEVELS) {
        check(vkp_torchvision_batched_nms(&nms, &tensors, &op, &error), &error);
        return op;
    }
    if (spec->rule == OVER_UNION) {
        check(vkp_torchvision_nms(&nms, &tensors, &op, &error), &error);
    } else {
        const vkp_facenet_nms_desc smaller = {nms.iou_threshold, VKP_FACENET_MIN, nms.score_threshold,
                                              nms.post_nms_top_n, nms.selection};
        check(vkp_facenet_nms(&smaller, &tensors, &op, &error), &error);
    }
    check(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, &error), &error);
    return op;
}

suppression suppression_create(const gpu *host, suppression_spec spec) {
    const vkp_op op = describe(&spec, spec.rows);
    const vkp_plan_desc plan = {&op, spec.name, .offset_alignment = sizeof(float),
                                .resizable = spec.rule == WITHIN_LEVELS};
    const constants kept = {{(int32_t)spec.room, (int32_t)spec.overflow, spec.makes_rois}};
    return (suppression){
        .spec = spec,
        .choose = operation_create(host, &plan, 1),
        .gather = compute_create(host, "gather", SPIRV(gather_comp), kept),
        .choice = buffer_create(host, "choice", INDICES_OFFSET + sizeof(int32_t) * (spec.room + 1), ON_DEVICE),
        .rois = buffer_create(host, "rois", sizeof(float[5]) * spec.room, ON_DEVICE)};
}

void suppression_destroy(const gpu *host, const suppression *step) {
    buffer_destroy(host, &step->rois);
    buffer_destroy(host, &step->choice);
    compute_destroy(host, &step->gather);
    operation_destroy(&step->choose);
}

void suppression_record(recording *into, const suppression *step, suppression_lists lists, VkExtent2D frame) {
    const vkp_op op = describe(&step->spec, step->spec.rule == WITHIN_LEVELS ? lists.cells : step->spec.rows);
    const vkp_binding_desc memory = {.op = &op,
                                     .box_count = buffer_from(lists.from, offsetof(detections, count)),
                                     .boxes = buffer_from(lists.from, sizeof(detections) + offsetof(detection, box)),
                                     .scores =
                                         buffer_from(lists.from, sizeof(detections) + offsetof(detection, confidence)),
                                     .classes = buffer_from(lists.from, sizeof(detections) + offsetof(detection, kind)),
                                     .kept_count = buffer_from(&step->choice, 0),
                                     .indices = buffer_from(&step->choice, INDICES_OFFSET)};
    operation_record(into, &step->choose, &memory, lists.read_back);

    const compute_arguments arguments = {{buffer_from(lists.from, 0), buffer_from(&step->choice, 0),
                                          buffer_from(lists.to, 0), buffer_from(&step->rois, 0)},
                                         {{(int32_t)frame.width, (int32_t)frame.height}}};
    compute_record(into, &step->gather, &arguments, (VkExtent2D){groups_for(step->spec.room, GROUP_SIZE), 1});
}
