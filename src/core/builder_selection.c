/* The steps that build a selection stage. */
#include <vkpool/selection.h>

#include "core/builder.h"
#include "core/numbers.h"
#include "core/text.h"

vkp_selection *vkp_build_selection(vkp_builder *builder) {
    vkp_build_maximum(builder, STAGE_SELECTION, MAX_NAN_WINS, -INFINITY);
    builder->op.selection =
        (vkp_selection){.class_limit = NO_LIMIT, .capacity = NO_LIMIT, .limit = NO_LIMIT, .box_scale = {1, 1}};
    return &builder->op.selection;
}

static vkp_status check_size(const vkp_builder *builder, const vkp_map *scores) {
    const int64_t count = scores->size[AXIS_C] * scores->size[AXIS_H] * scores->size[AXIS_W];
    if (count > VKP_MAX_SCORES) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "an image has %" PRId64 " scores, but the limit is 2^30",
                        count);
    }
    if (builder->op.selection.classes >= CLASSES_EVERY && scores->size[AXIS_C] > VKP_MAX_CLASSES) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "scores: there are %" PRId64 " classes, but the limit is %d",
                        scores->size[AXIS_C], VKP_MAX_CLASSES);
    }
    return VKP_OK;
}

/* A result of `rows` by `columns`, or of rank 1 if that is negative. Its type is `usual`, or the caller's if that is
 * one of `types`. */
static vkp_status add_result(vkp_builder *builder, vkp_role role, const vkp_tensor *given, vkp_type usual,
                             uint32_t types, int64_t rows, int64_t columns) {
    const vkp_type type = vkp_type_in(given->type, types) ? given->type : usual;
    const vkp_tensor packed = {.type = type,
                               .rank = columns < 0 ? 1 : 2,
                               .shape = {rows, vkp_max(columns, 0)},
                               .scale = given->scale,
                               .zero_point = given->zero_point};
    builder->op.access[role] = builder->op.tensors[VKP_BOXES].rank != 0 ? VKP_ACCESS_READ_WRITE : VKP_ACCESS_WRITE;
    return vkp_tensor_infer(vkp_role_name(role), given, &packed, true, &builder->op.tensors[role], builder->error);
}

vkp_status vkp_build_greatest(vkp_builder *builder) {
    vkp_selection *selection = &builder->op.selection;
    const vkp_tensors *given = builder->given;
    VKP_TRY(check_size(builder, &builder->input));
    selection->images = (int32_t)builder->size[AXIS_N];
    selection->has_image_axis = true;
    selection->index_rule = SELECTED_IN_IMAGE;
    VKP_TRY(add_result(builder, VKP_OUTPUT, &given->output, builder->type, 0, selection->images, selection->limit));
    return add_result(builder, VKP_INDICES, &given->indices, VKP_I64, TYPES_INDEX, selection->images, selection->limit);
}

static vkp_status read_tensor(vkp_builder *builder, vkp_role role, const vkp_tensor *given, vkp_tensor_rule rule) {
    builder->op.access[role] = VKP_ACCESS_READ;
    return vkp_tensor_resolve(vkp_role_name(role), given, rule, &builder->op.tensors[role], builder->error);
}

static vkp_status read_scores(vkp_builder *builder) {
    vkp_selection *selection = &builder->op.selection;
    const vkp_tensor *given = &builder->given->scores;
    const int32_t axes = selection->classes >= CLASSES_EVERY ? 2 : 1;
    selection->has_image_axis = given->rank > axes;
    const vkp_tensor_rule rule = {TYPES_F32_F16, axes + selection->classes_apart, axes + (selection->images == 0),
                                  false, selection->has_image_axis + selection->classes_first};
    return read_tensor(builder, VKP_SCORES, given, rule);
}

static vkp_status read_boxes(vkp_builder *builder, bool class_boxes) {
    const vkp_description *op = &builder->op;
    const int32_t rank = 2 + op->selection.has_image_axis;
    const vkp_tensor_rule rule = {TYPE_BIT(VKP_F32), rank, rank + class_boxes, false, op->selection.has_image_axis};
    if (op->selection.has_image_axis && builder->given->boxes.rank == 2) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_RANK,
                        "the scores are %s, whose first axis is of images here, but the boxes have no such axis",
                        vkp_shape_phrase(&op->tensors[VKP_SCORES]).text);
    }
    VKP_TRY(read_tensor(builder, VKP_BOXES, &builder->given->boxes, rule));
    const vkp_map boxes = vkp_selection_map(op, VKP_BOXES), scores = vkp_selection_map(op, VKP_SCORES);
    if (boxes.size[AXIS_W] != 4) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_SHAPE, "boxes: a row has %" PRId64 " columns, but must have 4",
                        boxes.size[AXIS_W]);
    }
    if (boxes.size[AXIS_N] != scores.size[AXIS_N] || boxes.size[AXIS_H] != scores.size[AXIS_H] ||
        (op->tensors[VKP_BOXES].rank > rank && boxes.size[AXIS_C] != scores.size[AXIS_C])) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH,
                        "the boxes are %s and the scores %s, which is for %" PRId64
                        " boxes in an image; they must agree",
                        vkp_shape_phrase(&op->tensors[VKP_BOXES]).text, vkp_shape_phrase(&op->tensors[VKP_SCORES]).text,
                        scores.size[AXIS_H]);
    }
    return VKP_OK;
}

vkp_status vkp_build_candidates(vkp_builder *builder, bool class_boxes) {
    vkp_description *op = &builder->op;
    VKP_TRY(read_scores(builder));
    const vkp_map scores = vkp_selection_map(op, VKP_SCORES);
    VKP_TRY(check_size(builder, &scores));
    VKP_TRY(read_boxes(builder, class_boxes));
    if (op->selection.classes == CLASSES_GIVEN) {
        const vkp_tensor *like = &op->tensors[VKP_SCORES];
        const vkp_tensor_rule rule = {TYPES_INDEX, like->rank, like->rank, false, op->selection.has_image_axis};
        VKP_TRY(read_tensor(builder, VKP_CLASSES, &builder->given->classes, rule));
        VKP_TRY(vkp_tensor_require_shape("classes", &op->tensors[VKP_CLASSES], like, builder->error));
    }
    if (op->selection.images == 0) {
        op->selection.images = (int32_t)scores.size[AXIS_N];
        return VKP_OK;
    }
    builder->size[AXIS_N] = scores.size[AXIS_H];
    return vkp_build_batch_indices(builder, TYPES_INDEX | TYPE_BIT(VKP_F32));
}

/* The most rows that can be kept, whatever the capacity. */
static int64_t most_kept(const vkp_description *op) {
    const vkp_selection *selection = &op->selection;
    const vkp_map scores = vkp_selection_map(op, VKP_SCORES);
    const int64_t rows = scores.size[AXIS_H], classes = selection->classes == CLASSES_EVERY ? scores.size[AXIS_C] : 1;
    const int64_t of_an_image = selection->classes_apart ? classes * vkp_min(rows, selection->limit)
                                                         : vkp_min(rows * classes, selection->limit);
    return vkp_min(selection->images * of_an_image, scores.size[AXIS_N] * rows * classes);
}

static vkp_status add_kept_boxes(vkp_builder *builder, int64_t rows) {
    const vkp_tensors *given = builder->given;
    const bool apart = given->kept_batch_indices.type != VKP_TYPE_NONE || given->kept_batch_indices.rank != 0;
    VKP_TRY(add_result(builder, VKP_KEPT_BOXES, &given->kept_boxes, VKP_F32, TYPES_F32_F16 | TYPE_BIT(VKP_U16), rows,
                       apart ? 4 : 5));
    const vkp_tensor *boxes = &builder->op.tensors[VKP_KEPT_BOXES];
    if (boxes->zero_point != 0) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_QUANTIZATION,
                        "kept_boxes: the zero point is %d, but must be 0", boxes->zero_point);
    }
    for (int axis = 0; axis < 2 && boxes->scale != 0; ++axis) {
        builder->op.selection.box_scale[axis] /= boxes->scale;
    }
    const int32_t exact = boxes->type == VKP_F32 ? 1 << 24 : boxes->type == VKP_F16 ? 2048 : UINT16_MAX;
    if (!apart && builder->op.selection.images - 1 > exact) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "kept_boxes: there are %d images, but %s can index only %d",
                        builder->op.selection.images, vkp_type_name(boxes->type), exact + 1);
    }
    return apart
               ? add_result(builder, VKP_KEPT_BATCH_INDICES, &given->kept_batch_indices, VKP_I64, TYPES_INDEX, rows, -1)
               : VKP_OK;
}

static vkp_status add_kept_indices(vkp_builder *builder, int64_t rows) {
    const vkp_description *op = &builder->op;
    const bool triples = op->selection.index_rule == SELECTED_TRIPLE;
    VKP_TRY(add_result(builder, VKP_INDICES, &builder->given->indices, VKP_I64, TYPES_INDEX, rows, triples ? 3 : -1));
    const uint64_t scores = vkp_tensor_elements(&op->tensors[VKP_SCORES]);
    if (op->tensors[VKP_INDICES].type == VKP_I32 && !triples && scores > (uint64_t)INT32_MAX + 1) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT,
                        "there are %" PRIu64 " scores, but i32 indices can count only 2^31", scores);
    }
    return VKP_OK;
}

vkp_status vkp_build_kept(vkp_builder *builder, uint32_t roles) {
    vkp_description *op = &builder->op;
    const vkp_tensors *given = builder->given;
    const int64_t rows = most_kept(op);
    if (rows > VKP_MAX_AXIS_SIZE) {
        return vkp_fail(builder->error, VKP_ERROR_LIMIT, "%" PRId64 " boxes could be kept, but the limit is 2^30",
                        rows);
    }
    VKP_TRY(roles & ROLE_BIT(VKP_INDICES) ? add_kept_indices(builder, rows) : VKP_OK);
    VKP_TRY(roles & ROLE_BIT(VKP_KEPT_BOXES) ? add_kept_boxes(builder, rows) : VKP_OK);
    if (roles & ROLE_BIT(VKP_KEPT_SCORES)) {
        VKP_TRY(add_result(builder, VKP_KEPT_SCORES, &given->kept_scores, op->tensors[VKP_SCORES].type, 0, rows, -1));
    }
    if ((roles & ROLE_BIT(VKP_KEPT_CLASSES)) && op->selection.classes != CLASSES_NONE) {
        VKP_TRY(add_result(builder, VKP_KEPT_CLASSES, &given->kept_classes, VKP_I64, TYPES_INDEX, rows, -1));
    }
    op->tensors[VKP_KEPT_COUNT] = (vkp_tensor){.type = VKP_U32, .rank = 1, .shape = {2}, .strides = {1}};
    op->access[VKP_KEPT_COUNT] = VKP_ACCESS_WRITE;
    return VKP_OK;
}
