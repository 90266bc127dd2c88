#include "support/draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vkpool/convert.h>

#include "support/sketch.h"

#define MOST_TRIES 2000
/* Of cells that the reference reads, and of elements that it writes. */
#define MOST_READS 5e6
#define MOST_OUTPUTS 400000

typedef struct kind {
    const vkp_sketcher *sketcher;
    vkp_type type;
} kind;

typedef struct kind_list {
    kind kinds[256];
    int count;
} kind_list;

typedef enum view_style { PACKED, CHANNEL_SLICE, PADDED_ROWS, SHUFFLED_AXES } view_style;

/* What turns a sketch into an operator, at any size. */
typedef struct recipe {
    vkp_sketch sketch;
    vkp_problem problem;
    int64_t boxes;
    vkp_rng views;
    bool counts_boxes, zeroes_unused_rows, narrow_indices;
    bool backward, saves_winners;
    vkp_gradient_mode mode;
} recipe;

static kind_list list_kinds(void) {
    const vkp_sketcher *const lists[] = {vkp_window_sketchers, vkp_roi_sketchers, vkp_selection_sketchers};
    kind_list list = {.count = 0};
    for (int i = 0; i < COUNT(lists); i++) {
        for (const vkp_sketcher *sketcher = lists[i]; sketcher->name != NULL; sketcher++) {
            for (int type = VKP_F32; type <= VKP_I16; type++) {
                if ((sketcher->types & TYPE_BIT(type)) != 0) {
                    list.kinds[list.count++] = (kind){sketcher, (vkp_type)type};
                }
            }
        }
    }
    if (list.count == 0) {
        vkp_test_fail("there are no sketchers");
    }
    return list;
}

int vkp_draw_kinds(void) {
    return 2 * list_kinds().count;
}

/* The axes from the innermost in memory to the outermost. */
static void order_axes(const vkp_tensor *tensor, view_style style, vkp_rng *rng, int order[VKP_MAX_RANK]) {
    const int rank = tensor->rank;
    for (int i = 0; i < rank; i++) {
        order[i] = rank - 1 - i;
    }
    if (tensor->layout == VKP_NHWC && rank > 2) {
        memmove(order + 1, order, (size_t)(rank - 2) * sizeof *order);
        order[0] = 1;
    }
    for (int i = 1; i < rank && style == SHUFFLED_AXES; i++) {
        const int other = vkp_rng_int(rng, 0, i);
        const int axis = order[i];
        order[i] = order[other];
        order[other] = axis;
    }
}

/* The same tensor as a view of a larger one. It takes the same draws whatever the tensor's sizes. */
static vkp_tensor viewed(vkp_tensor tensor, bool ordinary, vkp_rng *rng) {
    static const view_style usual[] = {PACKED, PACKED, PACKED, PACKED, PACKED, PACKED, PACKED, CHANNEL_SLICE};
    static const view_style any[] = {PACKED, PACKED, CHANNEL_SLICE, PADDED_ROWS, SHUFFLED_AXES};
    const view_style style = ordinary ? PICK(rng, usual) : PICK(rng, any);
    int order[VKP_MAX_RANK];
    if (tensor.rank == 0 || style == PACKED) {
        return tensor;
    }
    order_axes(&tensor, style, rng, order);
    const int widened_axis = style == CHANNEL_SLICE ? 1 : tensor.rank - 1;
    const int64_t unit = ordinary ? 16 / (int64_t)vkp_type_size(tensor.type) : 1;
    int64_t stride = style == SHUFFLED_AXES ? vkp_rng_int(rng, 1, 2) : 1;
    for (int i = 0; i < tensor.rank; i++) {
        const int axis = order[i];
        tensor.strides[axis] = stride;
        const int64_t gap = axis == widened_axis ? unit * vkp_rng_int(rng, 1, 3) : 0;
        stride *= (tensor.shape[axis] > 0 ? tensor.shape[axis] : 1) + gap;
    }
    return tensor;
}

static vkp_tensors input_tensors(recipe *r, const vkp_problem_inputs *needs) {
    vkp_tensors t = needs->score_axes != VKP_NO_SCORES ? vkp_sketched_candidates(&r->sketch, needs, &r->views)
                                                       : vkp_packed_inputs(needs, r->sketch.input, r->boxes);
    vkp_tensor *const all[] = {&t.input, &t.coarser[0],    &t.coarser[1], &t.coarser[2], &t.coarser[3],
                               &t.boxes, &t.batch_indices, &t.offsets,    &t.indices};
    if (r->narrow_indices) {
        t.indices.type = VKP_I32;
    }
    if (needs->offsets) {
        const int side = r->sketch.offset_side;
        t.offsets = vkp_tensor_2d(t.input.type, VKP_NCHW, r->boxes, r->sketch.offset_channels, side, side);
    }
    for (int i = 0; i < COUNT(all); i++) {
        *all[i] = viewed(*all[i], r->sketch.ordinary, &r->views);
    }
    if (t.scores.rank != 0) { /* Networks give their classes first as often as last. */
        t.scores = viewed(t.scores, false, &r->views);
        t.classes = viewed(t.classes, false, &r->views);
    }
    return t;
}

/* A view of one of an operator's tensors, for a result or a gradient. */
static vkp_tensor viewed_like(recipe *r, const vkp_op *op, int role) {
    vkp_tensor tensor = vkp_op_tensor(op, (vkp_role)role);
    memset(tensor.strides, 0, sizeof tensor.strides);
    const bool keeps_layout = tensor.rank < 3 || strncmp(r->sketch.text, "acl.", 4) == 0;
    if (vkp_rng_chance(&r->views, r->sketch.ordinary ? 0.02 : 0.15) && !keeps_layout) {
        tensor.layout = tensor.layout == VKP_NCHW ? VKP_NHWC : VKP_NCHW;
    }
    return viewed(tensor, r->sketch.ordinary, &r->views);
}

static bool build_forward(recipe *r, vkp_op *op) {
    vkp_problem_inputs needs;
    EXPECT_OK(vkp_problem_needs(&r->problem, r->sketch.input.type, &needs, &error));
    vkp_tensors tensors = input_tensors(r, &needs);
    if (vkp_problem_build(&r->problem, &tensors, op, NULL) != VKP_OK) {
        return false;
    }
    tensors.output = viewed_like(r, op, VKP_OUTPUT);
    if ((vkp_op_access(op, VKP_INDICES) & VKP_ACCESS_WRITE) != 0) {
        tensors.indices = viewed_like(r, op, VKP_INDICES);
    }
    vkp_tensor *const kept[] = {&tensors.kept_boxes, &tensors.kept_batch_indices, &tensors.kept_scores,
                                &tensors.kept_classes};
    for (int i = 0; i < COUNT(kept) && tensors.scores.rank != 0; i++) {
        *kept[i] = viewed_like(r, op, VKP_KEPT_BOXES + i);
    }
    EXPECT_OK(vkp_problem_build(&r->problem, &tensors, op, &error));
    const bool selects = tensors.scores.rank != 0 || strstr(r->sketch.text, "topk") != NULL;
    r->counts_boxes = r->counts_boxes && (!selects || needs.box_columns > 0);
    r->zeroes_unused_rows = r->zeroes_unused_rows && !selects;
    /* A counted batch has no backward pass. */
    if (r->counts_boxes && (needs.box_columns > 0 || (!r->backward && strstr(r->sketch.text, "unpool") == NULL))) {
        EXPECT_OK(vkp_op_count_boxes(op, r->zeroes_unused_rows ? VKP_UNUSED_ROWS_ZERO : VKP_UNUSED_ROWS_KEEP, &error));
    }
    return true;
}

/* An operator without a backward pass stays a forward one. */
static bool build(recipe r, vkp_op *forward, vkp_op *op) {
    if (!build_forward(&r, forward)) {
        return false;
    }
    if (r.saves_winners) {
        (void)vkp_op_save_winners(forward, NULL);
    }
    if (!r.backward || vkp_op_backward(forward, NULL, op, NULL) != VKP_OK) {
        *op = *forward;
        return true;
    }
    vkp_backward_desc desc = {.mode = r.mode};
    desc.grad_output = viewed_like(&r, forward, VKP_OUTPUT);
    desc.grad_input = viewed_like(&r, forward, VKP_INPUT);
    for (int level = 1; level < VKP_MAX_LEVELS; level++) {
        desc.grad_coarser[level - 1] = viewed_like(&r, forward, VKP_INPUT + level);
    }
    EXPECT_OK(vkp_op_backward(forward, &desc, op, &error));
    return true;
}

/* Roughly the cells that one output reads. */
static double reads_per_output(const vkp_description *op) {
    const vkp_map input = vkp_tensor_map(&op->tensors[VKP_INPUT]);
    const vkp_map output = vkp_tensor_map(&op->tensors[VKP_OUTPUT]);
    double reads = 0;
    for (int i = 0; i < op->stage_count; i++) {
        const vkp_stage *stage = &op->stages[i];
        double cells = 1;
        for (int axis = AXIS_D; axis < AXIS_COUNT && stage->kind != STAGE_UNPOOL; axis++) {
            const double share = ceil((double)input.size[axis] / (double)output.size[axis]);
            const vkp_window_axis *window = &stage->window.axis[axis];
            const double taps = window->adaptive ? share : window->size;
            cells *= stage->kind == STAGE_ROI ? fmax(share, axis == AXIS_D ? 1 : 4) : taps;
        }
        reads += cells / op->stage_count;
    }
    return reads;
}

static bool is_quick(const vkp_trial *trial) {
    const vkp_description *op = vkp_trial_description(trial);
    const double outputs = (double)vkp_tensor_elements(&op->tensors[VKP_OUTPUT]);
    const double inputs = (double)vkp_tensor_elements(&op->tensors[VKP_INPUT]);
    return fmax(inputs, outputs) <= MOST_OUTPUTS && outputs * reads_per_output(op) <= MOST_READS;
}

static recipe draw_recipe(kind wanted, vkp_layout layout, bool ordinary, vkp_rng *rng) {
    recipe r = {.sketch = {.rng = rng, .ordinary = ordinary, .input = {.type = wanted.type, .layout = layout}}};
    (void)snprintf(r.sketch.text, sizeof r.sketch.text, "%s layout=%s", wanted.sketcher->name,
                   layout == VKP_NCHW ? "nchw" : "nhwc");
    wanted.sketcher->draw(&r.sketch);
    EXPECT_OK(vkp_problem_parse(r.sketch.text, &r.problem, &error));
    r.boxes = ordinary ? vkp_rng_size(rng, 2, 400) : vkp_rng_int(rng, 0, 24);
    r.views = (vkp_rng){vkp_rng_bits(rng)};
    r.counts_boxes = vkp_rng_chance(rng, 0.25);
    r.zeroes_unused_rows = vkp_rng_chance(rng, 0.5);
    r.narrow_indices = vkp_rng_chance(rng, 0.3);
    r.backward = vkp_rng_chance(rng, 0.45);
    r.saves_winners = vkp_rng_chance(rng, r.backward ? 0.5 : 0.2);
    r.mode = (vkp_gradient_mode)vkp_rng_int(rng, VKP_GRADIENT_DEFAULT, VKP_GRADIENT_ACCUMULATE);
    return r;
}

static void draw_conversion(recipe *r) {
    vkp_op forward, op;
    if (build(*r, &forward, &op) && vkp_op_convert(&op, &(vkp_convert_desc){0}, NULL) == VKP_OK) {
        const vkp_tensor result = vkp_op_tensor(&op, VKP_OUTPUT);
        vkp_sketch_conversion(&r->sketch, &result, vkp_op_access(&op, VKP_INDICES) == VKP_ACCESS_NONE);
        EXPECT_OK(vkp_problem_parse(r->sketch.text, &r->problem, &error));
    }
}

static void draw_region(vkp_trial *trial, vkp_rng *rng) {
    const vkp_tensor output = vkp_op_tensor(&trial->op, VKP_OUTPUT);
    vkp_region input;
    for (int axis = 0; axis < output.rank; axis++) {
        const int size = (int)output.shape[axis];
        const bool whole = size == 0 || vkp_rng_chance(rng, 0.4);
        const int begin = whole ? 0 : vkp_rng_int(rng, 0, size - 1);
        trial->region.begin[axis] = begin;
        trial->region.end[axis] = whole ? size : vkp_rng_int(rng, begin + 1, size);
    }
    trial->has_region = vkp_op_input_region(&trial->op, &trial->region, &input, NULL) == VKP_OK;
}

static void grow_list(recipe *r, const char *key, vkp_rng *rng) {
    char start[32], grown[64] = "";
    (void)snprintf(start, sizeof start, " %s=", key);
    char *list = strstr(r->sketch.text, start);
    if (list == NULL) {
        return;
    }
    list += strlen(start) - 1;
    do {
        const long size = strtol(list + 1, &list, 10) + vkp_rng_int(rng, 0, 3);
        (void)snprintf(grown + strlen(grown), sizeof grown - strlen(grown), ",%ld", size);
    } while (*list == ',');
    EXPECT_OK(vkp_problem_set(&r->problem, key, grown + 1, &error));
}

static void draw_largest(vkp_trial *trial, recipe r, vkp_rng *rng) {
    vkp_op forward;
    for (int axis = 0; axis < r.sketch.input.rank; axis++) {
        r.sketch.input.shape[axis] += axis == 1 ? 0 : vkp_rng_int(rng, 0, axis == 0 ? 1 : 9);
    }
    r.boxes += vkp_rng_int(rng, 0, 9);
    /* An unpooling's stated output size belongs to one input size. */
    const bool fixed = strstr(r.sketch.text, "unpool") != NULL && strstr(r.sketch.text, " output_") != NULL;
    /* Position-sensitive bins share out the channels, which stay. */
    if (vkp_rng_chance(rng, 0.4) && strstr(r.sketch.text, ".ps_") == NULL) {
        grow_list(&r, strstr(r.sketch.text, "interpolate") != NULL ? "size" : "output_size", rng);
        grow_list(&r, "letterbox", rng);
    }
    trial->resizable = !fixed && build(r, &forward, &trial->largest);
}

vkp_trial vkp_draw_trial(uint64_t number) {
    static const uint32_t alignments[] = {1, 1, 2, 4, 8, 16};
    const kind_list list = list_kinds();
    const kind wanted = list.kinds[number / 2 % (uint64_t)list.count];
    vkp_rng rng = {number};
    const bool ordinary = vkp_rng_chance(&rng, 0.55);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        recipe r = draw_recipe(wanted, number % 2 == 0 ? VKP_NCHW : VKP_NHWC, ordinary, &rng);
        if (vkp_rng_chance(&rng, 0.2)) {
            draw_conversion(&r);
        }
        vkp_trial trial = {.number = number, .alignment = ordinary ? 16 : PICK(&rng, alignments)};
        if (!build(r, &trial.forward, &trial.op) || !is_quick(&trial)) {
            continue;
        }
        memcpy(trial.problem, r.sketch.text, sizeof trial.problem);
        if (vkp_rng_chance(&rng, ordinary ? 0.2 : 0.25)) {
            draw_region(&trial, &rng);
        }
        if (vkp_rng_chance(&rng, 0.25)) {
            draw_largest(&trial, r, &rng);
        }
        return trial;
    }
    vkp_test_fail("%s refuses every draw of type %s", wanted.sketcher->name, vkp_type_name(wanted.type));
}

vkp_rng vkp_draw_numbers(const char *purpose) {
    vkp_rng numbers = {vkp_settings_read().seed};
    for (const char *letter = purpose; *letter != '\0'; letter++) {
        numbers.state = vkp_rng_bits(&numbers) + (uint8_t)*letter;
    }
    return numbers;
}

uint64_t vkp_draw_number(vkp_rng *numbers) {
    return (vkp_rng_bits(numbers) >> 28) + 1;
}
