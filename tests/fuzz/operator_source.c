#include "operator_source.h"

#include <inttypes.h>
#include <math.h>

#include <vkpool/convert.h>

#include "target.h"

#define COUNT(list) ((unsigned)(sizeof(list) / sizeof *(list)))

unsigned draw(byte_source *source, unsigned count) {
    if (source->size == 0) {
        return 0;
    }
    source->size--;
    return *source->data++ % count;
}

static bool rarely(byte_source *source) {
    return draw(source, 16) == 15;
}

int64_t draw_integer(byte_source *source) {
    static const int64_t edges[] = {0,
                                    -1,
                                    -7,
                                    49,
                                    64,
                                    100,
                                    255,
                                    256,
                                    1000,
                                    65535,
                                    65536,
                                    70000,
                                    1 << 24,
                                    1 << 29,
                                    1 << 30,
                                    INT32_MAX,
                                    INT32_MIN,
                                    UINT32_MAX,
                                    INT64_C(1) << 40,
                                    INT64_MAX,
                                    INT64_MIN};
    const unsigned choice = draw(source, 256);
    return choice < 192 ? 1 + choice % 16 : edges[choice % COUNT(edges)];
}

double draw_real(byte_source *source) {
    static const double edges[] = {0,    -1,   1e-3,  1e-30, 1e-42,    0x1p24,    -0x1p24, 1e7,
                                   -1e7, 1e30, -1e30, 3e38,  INFINITY, -INFINITY, NAN};
    const unsigned choice = draw(source, 256);
    return choice < 192 ? (choice + 1) / 8.0 : edges[choice % COUNT(edges)];
}

static void draw_key(byte_source *source, const vkp_key_info *key, vkp_problem *problem) {
    if (!key->required && draw(source, 2) == 0) {
        return;
    }
    char value[512] = "";
    unsigned choices = 0;
    while (key->choices && key->choices[choices]) {
        choices++;
    }
    const bool list = key->type == VKP_KEY_INTEGERS || key->type == VKP_KEY_REALS;
    for (unsigned left = list ? 1 + draw(source, 11) : 1; left > 0; left--) {
        if (choices > 0) {
            text_append(value, sizeof value, "%s", key->choices[draw(source, choices)]);
        } else if (key->type == VKP_KEY_BOOLEAN) {
            text_append(value, sizeof value, "%u", draw(source, 2));
        } else if (key->type == VKP_KEY_REAL || (key->type == VKP_KEY_REALS && draw(source, 2))) {
            text_append(value, sizeof value, "%.9g", draw_real(source));
        } else if (key->type == VKP_KEY_INTEGERS && rarely(source)) {
            text_append(value, sizeof value, "None");
        } else {
            text_append(value, sizeof value, "%" PRId64, draw_integer(source));
        }
        text_append(value, sizeof value, "%s", left > 1 ? "," : "");
    }
    (void)vkp_problem_set(problem, key->name, value, NULL);
}

static void draw_problem(byte_source *source, vkp_problem *problem) {
    unsigned operators = 1;
    while (vkp_operator_at(operators)) {
        operators++;
    }
    const vkp_operator_info *info = vkp_operator_at(draw(source, operators));
    const char *name = info->names_by_axes && rarely(source) ? info->names_by_axes[draw(source, 3)] : info->name;
    REQUIRE(vkp_problem_start(name, problem, NULL) == VKP_OK);
    for (uint32_t i = 0; vkp_operator_key_at(info, i); i++) {
        draw_key(source, vkp_operator_key_at(info, i), problem);
    }
    for (uint32_t i = 0; vkp_shared_key_at(i); i++) {
        draw_key(source, vkp_shared_key_at(i), problem);
    }
}

static vkp_tensor disturbed(byte_source *source, vkp_tensor tensor) {
    if (!rarely(source)) {
        return tensor;
    }
    const unsigned change = draw(source, 6);
    if (change == 0) {
        tensor.type = (vkp_type)draw(source, 13);
    } else if (change == 1) {
        tensor.layout = (vkp_layout)draw(source, 3);
    } else if (change == 2) {
        tensor.rank = (int32_t)draw(source, 8) - 1;
    } else if (change == 3) {
        tensor.shape[draw(source, VKP_MAX_RANK)] = draw_integer(source);
    }
    for (int axis = 0; change >= 4 && axis < VKP_MAX_RANK; axis++) {
        tensor.strides[axis] = draw_integer(source);
    }
    return tensor;
}

static void draw_candidates(byte_source *source, vkp_type type, const vkp_problem_inputs *needs, vkp_tensors *tensors) {
    const int64_t images = draw_integer(source), rows = draw_integer(source), classes = draw_integer(source);
    const int32_t at = (int32_t)draw(source, 2), class_boxes = draw(source, 4) == 3;
    vkp_tensor scores = {.type = type, .rank = at + 1 + (needs->score_axes != VKP_SCORES_N), .shape = {images}};
    scores.shape[at] = needs->score_axes == VKP_SCORES_CN ? classes : rows;
    scores.shape[at + 1] = needs->score_axes == VKP_SCORES_CN ? rows : classes;
    vkp_tensor boxes = {.type = needs->box_type, .rank = at + 2 + class_boxes, .shape = {images}};
    boxes.shape[at] = rows;
    boxes.shape[at + 1] = classes;
    boxes.shape[boxes.rank - 1] = 4;
    tensors->scores = disturbed(source, scores);
    tensors->boxes = disturbed(source, boxes);
    scores.type = needs->class_type;
    tensors->classes = disturbed(source, scores);
    tensors->batch_indices =
        disturbed(source, (vkp_tensor){draw(source, 2) ? VKP_F32 : VKP_I64, .rank = 1, .shape = {rows}});
    tensors->kept_boxes =
        (vkp_tensor){.type = (vkp_type)draw(source, 13), .scale = draw(source, 4) == 3 ? (float)draw_real(source) : 0};
    tensors->kept_batch_indices.type = (vkp_type)draw(source, 13);
}

static void draw_tensors(byte_source *source, vkp_type type, const vkp_problem_inputs *needs, vkp_tensors *tensors) {
    vkp_tensor map = {.type = type, .layout = needs->layout, .rank = 3 + (int32_t)(draw(source, 3) + 1) % 3};
    for (int axis = 0; axis < map.rank; axis++) {
        map.shape[axis] = draw_integer(source);
    }
    tensors->input = disturbed(source, map);
    map.type = needs->index_type;
    if (needs->index_type != VKP_TYPE_NONE) {
        tensors->indices = disturbed(source, map);
    }
    map.type = type;
    for (int level = 1; level < needs->levels && level < VKP_MAX_LEVELS; level++) {
        map.shape[2 + level % 2] = draw_integer(source);
        tensors->coarser[level - 1] = disturbed(source, map);
    }
    const int64_t boxes = draw_integer(source), side = draw_integer(source);
    if (needs->box_columns > 0) {
        tensors->boxes = disturbed(source, vkp_tensor_boxes(needs->box_type, boxes, needs->box_columns));
    }
    if (needs->batch_index_type != VKP_TYPE_NONE) {
        tensors->batch_indices = disturbed(source, (vkp_tensor){needs->batch_index_type, .rank = 1, .shape = {boxes}});
    }
    if (needs->offsets) {
        tensors->offsets = disturbed(source, vkp_tensor_2d(type, VKP_NCHW, boxes, 2 + 2 * draw(source, 2), side, side));
    }
}

static bool accepted(vkp_status status, const vkp_error *error) {
    REQUIRE(status == VKP_OK || status == VKP_INVALID || status == VKP_UNSUPPORTED);
    REQUIRE(status == VKP_OK || (error->status == status && error->id != VKP_ERROR_NONE && *error->message));
    return status == VKP_OK;
}

/* A desc can hold what no key can: any length of a list, any type, and an output. */
static void convert(byte_source *source, vkp_op *op) {
    vkp_convert_desc desc = {.output_type = (vkp_type)draw(source, 13)};
    vkp_real_list *const reals[] = {&desc.channel_scale, &desc.channel_bias, &desc.letterbox_value};
    vkp_list *const sizes[] = {&desc.letterbox, &desc.letterbox_corner};
    for (unsigned i = 0; i < COUNT(reals); i++) {
        *reals[i] = (vkp_real_list){draw(source, 2) ? (int32_t)draw_integer(source) : 0, {(float)draw_real(source)}};
    }
    for (unsigned i = 0; i < COUNT(sizes); i++) {
        sizes[i]->count = (int32_t)(rarely(source) ? draw_integer(source) : draw(source, 3));
        sizes[i]->values[0] = (int32_t)draw_integer(source);
        sizes[i]->values[1] = (int32_t)draw_integer(source);
    }
    if (draw(source, 2)) {
        desc.output = disturbed(source, vkp_op_tensor(op, VKP_OUTPUT));
    }
    const vkp_op before = *op;
    vkp_error error;
    REQUIRE(accepted(vkp_op_convert(op, &desc, &error), &error) || memcmp(op, &before, sizeof before) == 0);
}

bool draw_operator(byte_source *source, vkp_op *op) {
    vkp_problem problem;
    vkp_problem_inputs needs;
    vkp_tensors tensors = {0};
    vkp_error error;
    draw_problem(source, &problem);
    const vkp_type type = (vkp_type)(VKP_F32 + draw(source, VKP_I16));
    if (!accepted(vkp_problem_needs(&problem, type, &needs, &error), &error)) {
        return false;
    }
    (needs.score_axes != VKP_NO_SCORES ? draw_candidates : draw_tensors)(source, type, &needs, &tensors);
    if (!accepted(vkp_problem_build(&problem, &tensors, op, &error), &error)) {
        return false;
    }
    tensors.output = disturbed(source, vkp_op_tensor(op, VKP_OUTPUT));
    if (needs.score_axes != VKP_NO_SCORES) {
        tensors.kept_boxes = disturbed(source, vkp_op_tensor(op, VKP_KEPT_BOXES));
        tensors.indices = disturbed(source, vkp_op_tensor(op, VKP_INDICES));
    }
    if (!accepted(vkp_problem_build(&problem, &tensors, op, &error), &error)) {
        return false;
    }
    if (draw(source, 4) == 3) {
        convert(source, op);
    }
    if (draw(source, 2)) {
        (void)accepted(vkp_op_save_winners(op, &error), &error);
    }
    if (draw(source, 2)) {
        (void)accepted(vkp_op_count_boxes(op, (vkp_unused_rows)draw(source, 3), &error), &error);
    }
    const vkp_op forward = *op;
    const vkp_backward_desc desc = {.mode = (vkp_gradient_mode)draw(source, 4),
                                    .grad_input = disturbed(source, vkp_op_tensor(op, VKP_INPUT))};
    return draw(source, 2) == 0 || accepted(vkp_op_backward(&forward, &desc, op, &error), &error);
}
