/* Random selections. A trial compiles several pipelines, so each operator is one kind, and draws its own type. */
#include "support/sketch.h"

static void draw_type(vkp_sketch *sketch) {
    sketch->input.type = vkp_rng_chance(sketch->rng, 0.3) ? VKP_F16 : VKP_F32;
}

static void maybe_limit(vkp_sketch *sketch, const char *key, double probability, int least) {
    if (vkp_rng_chance(sketch->rng, probability)) {
        const bool is_least = vkp_rng_chance(sketch->rng, 0.03);
        vkp_sketch_set(sketch, key, is_least ? least : vkp_rng_size(sketch->rng, 2, sketch->ordinary ? 1500 : 40));
    }
}

/* Boxes on whole pixels often overlap by just these. */
static void draw_threshold(vkp_sketch *sketch, const char *key) {
    static const char *const thresholds[] = {"0", "0.1", "0.25", "0.3", "1/3", "0.45", "0.5", "0.5", "0.7", "1"};
    vkp_sketch_word(sketch, key, PICK(sketch->rng, thresholds));
}

static void draw_score_threshold(vkp_sketch *sketch, bool may_be_negative) {
    static const char *const thresholds[] = {"0", "0.3", "1", "1e-42", "2.2", "-0", "-1", "-1.0001", "-inf"};
    if (vkp_rng_chance(sketch->rng, 0.6)) {
        vkp_sketch_word(sketch, "score_threshold", thresholds[vkp_rng_int(sketch->rng, 0, may_be_negative ? 8 : 4)]);
    }
}

static void draw_candidates(vkp_sketch *sketch, bool has_classes, bool takes_images) {
    static const char *const results[] = {"return_indices", "return_boxes", "return_scores", "return_classes"};
    vkp_rng *rng = sketch->rng;
    int64_t *shape = sketch->input.shape;
    draw_type(sketch);
    sketch->input.rank = 3;
    sketch->has_image_axis = !takes_images || vkp_rng_chance(rng, 0.5);
    shape[0] = vkp_rng_chance(rng, 0.02) ? 0 : vkp_rng_size(rng, 1, 4);
    shape[1] = has_classes ? vkp_rng_size(rng, 1, 90) : 1;
    shape[2] = sketch->ordinary ? vkp_rng_size(rng, 100, has_classes ? 100 + 15000 / (int)shape[1] : 6000)
                                : vkp_rng_int(rng, 0, 70);
    if (!sketch->has_image_axis && vkp_rng_chance(rng, 0.4)) {
        vkp_sketch_int(sketch, "images", 1, 3);
    }
    maybe_limit(sketch, "max_candidates", 0.25, 1);
    if (vkp_rng_chance(rng, 0.2)) {
        vkp_sketch_word(sketch, "box_scale", vkp_rng_chance(rng, 0.5) ? "1/640,1/480" : "2.5");
    }
    for (int i = 0; i < COUNT(results); i++) {
        vkp_sketch_flag(sketch, results[i], 0.85);
    }
}

static void nms(vkp_sketch *sketch) {
    draw_candidates(sketch, false, true);
    draw_threshold(sketch, "iou_threshold");
    draw_score_threshold(sketch, true);
    maybe_limit(sketch, "pre_nms_top_n", 0.4, 0);
    maybe_limit(sketch, "post_nms_top_n", 0.5, 0);
}

static void dense_nms(vkp_sketch *sketch) {
    draw_candidates(sketch, true, true);
    draw_threshold(sketch, "iou_threshold");
    draw_score_threshold(sketch, true);
    maybe_limit(sketch, "post_nms_top_n", 0.7, 0);
    vkp_sketch_flag(sketch, "multi_label", 0.5);
    vkp_sketch_flag(sketch, "agnostic", 0.25);
    vkp_sketch_flag(sketch, "classes_first", 0.4);
    vkp_sketch_word(sketch, "box_format", vkp_rng_chance(sketch->rng, 0.5) ? "xyxy" : "cxcywh");
    sketch->has_class_boxes = vkp_rng_chance(sketch->rng, 0.3);
}

static void onnx_nms(vkp_sketch *sketch) {
    draw_candidates(sketch, true, false);
    draw_threshold(sketch, "iou_threshold");
    draw_score_threshold(sketch, true);
    maybe_limit(sketch, "max_output_boxes_per_class", 0.98, -1);
    vkp_sketch_int(sketch, "center_point_box", 0, 1);
}

static void darknet_nms(vkp_sketch *sketch) {
    static const char *const kinds[] = {"default", "greedynms", "diounms"};
    draw_candidates(sketch, true, true);
    /* The distance is not exact, so no pair should lie at the threshold. */
    vkp_sketch_real(sketch, "iou_threshold", vkp_rng_real(sketch->rng, 0.1, 0.8));
    draw_score_threshold(sketch, false);
    maybe_limit(sketch, "post_nms_top_n", 0.5, 0);
    vkp_sketch_word(sketch, "nms_kind", PICK(sketch->rng, kinds));
    vkp_sketch_real(sketch, "beta_nms", vkp_rng_real(sketch->rng, 0.3, 1.5));
}

static void facenet_nms(vkp_sketch *sketch) {
    draw_candidates(sketch, false, true);
    draw_threshold(sketch, "threshold");
    draw_score_threshold(sketch, true);
    maybe_limit(sketch, "post_nms_top_n", 0.3, 0);
    vkp_sketch_word(sketch, "method", vkp_rng_chance(sketch->rng, 0.6) ? "Min" : "Union");
}

static void topk(vkp_sketch *sketch) {
    draw_type(sketch);
    vkp_sketch_shape(sketch, 2);
    const int64_t *shape = sketch->input.shape;
    const int cells = (int)(shape[1] * shape[2] * shape[3]);
    vkp_sketch_set(sketch, "k", vkp_rng_chance(sketch->rng, 0.02) ? 0 : vkp_rng_size(sketch->rng, 1, cells));
    vkp_sketch_set(sketch, "peak_kernel",
                   vkp_rng_chance(sketch->rng, 0.6) ? 1 : 2 * vkp_rng_int(sketch->rng, 1, 3) + 1);
}

const vkp_sketcher vkp_selection_sketchers[] = {
    {"torchvision.nms", TYPE_BIT(VKP_F32), nms},
    {"torchvision.batched_nms", TYPE_BIT(VKP_F32), nms},
    {"torchvision.dense_nms", TYPE_BIT(VKP_F32), dense_nms},
    {"onnx.non_max_suppression", TYPE_BIT(VKP_F32), onnx_nms},
    {"darknet.nms", TYPE_BIT(VKP_F32), darknet_nms},
    {"facenet.nms", TYPE_BIT(VKP_F32), facenet_nms},
    {"torch.topk", TYPE_BIT(VKP_F32), topk},
    {0},
};

static void add_axis(vkp_tensor *tensor, bool has_it, int64_t size) {
    if (has_it) {
        tensor->shape[tensor->rank++] = size;
    }
}

vkp_tensors vkp_sketched_candidates(const vkp_sketch *sketch, const vkp_problem_inputs *needs, vkp_rng *rng) {
    static const vkp_type integers[] = {VKP_I64, VKP_I64, VKP_I32}, batch_types[] = {VKP_I64, VKP_I32, VKP_F32};
    static const vkp_type box_types[] = {VKP_F32, VKP_F32, VKP_F32, VKP_F16, VKP_U16};
    const int64_t *size = sketch->input.shape;
    vkp_tensors t = {.scores.type = sketch->input.type, .boxes.type = VKP_F32};
    add_axis(&t.scores, sketch->has_image_axis, size[0]);
    add_axis(&t.scores, needs->score_axes == VKP_SCORES_CN, size[1]);
    add_axis(&t.scores, true, size[2]);
    add_axis(&t.scores, needs->score_axes == VKP_SCORES_NC, size[1]);
    add_axis(&t.boxes, sketch->has_image_axis, size[0]);
    add_axis(&t.boxes, true, size[2]);
    add_axis(&t.boxes, sketch->has_class_boxes, size[1]);
    add_axis(&t.boxes, true, 4);
    t.classes = t.scores;
    t.classes.type = PICK(rng, integers);
    t.batch_indices = (vkp_tensor){.type = PICK(rng, batch_types), .rank = 1, .shape = {size[2]}};
    t.kept_boxes.type = PICK(rng, box_types);
    t.kept_boxes.scale = vkp_rng_chance(rng, 0.5) && t.kept_boxes.type == VKP_U16 ? 0.125F : 0;
    t.kept_batch_indices.type = vkp_rng_chance(rng, 0.3) ? PICK(rng, integers) : VKP_TYPE_NONE;
    t.kept_classes.type = PICK(rng, integers);
    return t;
}
