/* Selection stages. */
#include <stdlib.h>

#include "reference/overlap.h"
#include "reference/stage.h"

typedef struct candidate {
    float score;
    int32_t position; /* Row-major, in its image's cells; of scores with classes, row * classes + class. */
    int32_t class;
    int32_t rivals; /* Only candidates that agree in this can suppress each other. */
} candidate;

/* The candidates of one image, or of one class of it, as the steps thin them. */
typedef struct list {
    const vkp_stage_run *run;
    const vkp_selection *rules;
    vkp_host_map scores, boxes;
    int64_t image;
    candidate *candidates;
    vkp_rectangle *kept; /* Room for the boxes that are kept so far. */
    int64_t count;
} list;

static int64_t image_cells(const vkp_map *scores) {
    return scores->size[AXIS_C] * scores->size[AXIS_H] * scores->size[AXIS_W];
}

uint64_t vkp_selection_working_bytes(const vkp_description *op) {
    if (op->stages[0].kind != STAGE_SELECTION) {
        return 0;
    }
    const vkp_map scores = vkp_selection_map(op, vkp_ranked_role(op));
    const size_t each = sizeof(candidate) + (vkp_ranked_role(op) == VKP_SCORES ? sizeof(vkp_rectangle) : 0);
    return (uint64_t)(image_cells(&scores) + 1) * each;
}

static vkp_host_map map_of(const vkp_stage_run *run, vkp_role role) {
    return (vkp_host_map){vkp_selection_map(run->op, role), run->maps[role].data};
}

static bool is_above(float a, float b) {
    return a > b || (isnan(a) && !isnan(b));
}

static int by_rank(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    const int by_score = is_above(b->score, a->score) - is_above(a->score, b->score);
    return by_score != 0 ? by_score : (a->position > b->position) - (a->position < b->position);
}

static int by_rivals_and_rank(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    return a->rivals != b->rivals ? (a->rivals > b->rivals) - (a->rivals < b->rivals) : by_rank(a, b);
}

static void sort(const list *in, int (*order)(const void *, const void *)) {
    qsort(in->candidates, (size_t)in->count, sizeof *in->candidates, order);
}

static bool is_peak(const list *in, const vkp_cell *cell, float score) {
    vkp_block window;
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        const int64_t size = in->scores.map.size[axis];
        window.axis[axis] = vkp_window_taps(&in->run->stage->window.axis[axis], size, size, cell->at[axis]).cells;
    }
    vkp_cell other;
    FOR_EACH_CELL (other, &window) {
        if (!(vkp_load(&in->scores, &other) <= score)) {
            return false;
        }
    }
    return true;
}

static void list_cells(list *in) {
    vkp_block cells = vkp_block_of_map(&in->scores.map);
    cells.axis[AXIS_N] = (vkp_span){in->image, 1, 1};
    vkp_cell cell;
    FOR_EACH_CELL (cell, &cells) {
        const float score = vkp_load(&in->scores, &cell);
        in->candidates[in->count] = (candidate){is_peak(in, &cell, score) ? score : score * 0, (int32_t)in->count};
        ++in->count;
    }
}

static bool is_in_image(const list *in, const vkp_cell *row) {
    const vkp_host_map batch = map_of(in->run, VKP_BATCH_INDICES);
    if (!batch.data) {
        return true;
    }
    return batch.map.type == VKP_F32 ? trunc((double)vkp_load(&batch, row)) == (double)in->image
                                     : vkp_load_index(&batch, row) == in->image;
}

static void offer(list *in, const vkp_cell *cell) {
    const float score = vkp_load(&in->scores, cell);
    if (in->rules->has_threshold && !(score > in->rules->threshold)) {
        return;
    }
    int32_t class = (int32_t)cell->at[AXIS_C];
    if (in->rules->classes == CLASSES_GIVEN) {
        const vkp_host_map classes = map_of(in->run, VKP_CLASSES);
        class = (int32_t)vkp_load_index(&classes, cell);
    }
    const int64_t position = cell->at[AXIS_H] * in->scores.map.size[AXIS_C] + cell->at[AXIS_C];
    in->candidates[in->count++] = (candidate){score, (int32_t)position, class, in->rules->across_classes ? 0 : class};
}

/* Lists the candidates of the classes from `first` to before `end`. */
static void list_rows(list *in, int64_t first, int64_t end) {
    const uint32_t *count = in->run->maps[VKP_BOX_COUNT].data;
    const int64_t rows = vkp_min(in->scores.map.size[AXIS_H], count ? *count : INT64_MAX);
    for (vkp_cell row = {{in->image}}; row.at[AXIS_H] < rows; ++row.at[AXIS_H]) {
        if (!is_in_image(in, &row)) {
            continue;
        }
        vkp_cell best = row, cell = row;
        for (cell.at[AXIS_C] = first; cell.at[AXIS_C] < end; ++cell.at[AXIS_C]) {
            if (in->rules->classes != CLASSES_BEST) {
                offer(in, &cell);
            } else if (is_above(vkp_load(&in->scores, &cell), vkp_load(&in->scores, &best))) {
                best = cell;
            }
        }
        if (in->rules->classes == CLASSES_BEST) {
            offer(in, &best);
        }
    }
}

static vkp_rectangle box_of(const list *in, const candidate *chosen) {
    const int64_t classes = in->scores.map.size[AXIS_C];
    float columns[4];
    for (int i = 0; i < 4; ++i) {
        const vkp_cell cell = {{in->image, chosen->position % classes, 0, chosen->position / classes, i}};
        columns[i] = vkp_load(&in->boxes, &cell);
    }
    return vkp_rectangle_of(&in->rules->overlap, columns);
}

/* Keeps at most `limit` of each set of rivals: the first, or with `suppresses` the first that none before them
 * suppress. It leaves them by rank. */
static void thin(list *in, int64_t limit, bool suppresses) {
    sort(in, by_rivals_and_rank);
    int64_t count = 0, kept = 0;
    for (int64_t i = 0; i < in->count; ++i) {
        const candidate next = in->candidates[i];
        kept = count > 0 && in->candidates[count - 1].rivals == next.rivals ? kept : 0;
        bool stays = kept < limit;
        if (stays && suppresses) {
            in->kept[kept] = box_of(in, &next);
            for (int64_t other = 0; other < kept && stays; ++other) {
                stays = !vkp_suppresses(&in->rules->overlap, &in->kept[other], &in->kept[kept]);
            }
        }
        if (stays) {
            in->candidates[count++] = next;
            ++kept;
        }
    }
    in->count = count;
    sort(in, by_rank);
}

/* Results have rank 1 or 2, so their rows are on the first axis of their maps. */
static void store_real(const list *in, vkp_role role, int64_t row, int64_t column, float value) {
    const vkp_host_map *result = &in->run->maps[role];
    if (result->data) {
        const bool whole = result->map.type == VKP_U16;
        vkp_store(result, &(vkp_cell){{row, column}}, whole ? fminf(fmaxf(rintf(value), 0), UINT16_MAX) : value);
    }
}

static void store_integer(const list *in, vkp_role role, int64_t row, int64_t column, int64_t value) {
    if (in->run->maps[role].data) {
        vkp_store_index(&in->run->maps[role], &(vkp_cell){{row, column}}, value);
    }
}

static void write_kept(const list *in, const candidate *chosen, int64_t row) {
    const int64_t classes = in->scores.map.size[AXIS_C];
    if (in->rules->index_rule == SELECTED_TRIPLE) {
        store_integer(in, VKP_INDICES, row, 0, in->image);
        store_integer(in, VKP_INDICES, row, 1, chosen->class);
        store_integer(in, VKP_INDICES, row, 2, chosen->position / classes);
    } else {
        const int64_t before = in->rules->has_image_axis ? in->image * image_cells(&in->scores.map) : 0;
        store_integer(in, VKP_INDICES, row, 0, before + chosen->position);
    }
    const vkp_rectangle box = box_of(in, chosen);
    const int64_t first = in->run->op->tensors[VKP_KEPT_BOXES].shape[1] == 5;
    store_real(in, VKP_KEPT_BOXES, row, 0, (float)in->image);
    for (int axis = 0; axis < 2; ++axis) {
        store_real(in, VKP_KEPT_BOXES, row, first + axis, box.low[axis] * in->rules->box_scale[axis]);
        store_real(in, VKP_KEPT_BOXES, row, first + 2 + axis, box.high[axis] * in->rules->box_scale[axis]);
    }
    store_integer(in, VKP_KEPT_BATCH_INDICES, row, 0, in->image);
    store_real(in, VKP_KEPT_SCORES, row, 0, chosen->score);
    store_integer(in, VKP_KEPT_CLASSES, row, 0, chosen->class);
}

static void take_greatest(list in) {
    list_cells(&in);
    sort(&in, by_rank);
    for (int64_t i = 0; i < in.rules->limit; ++i) {
        store_real(&in, VKP_OUTPUT, in.image, i, in.candidates[i].score);
        store_integer(&in, VKP_INDICES, in.image, i, in.candidates[i].position);
    }
}

/* `count` is the rows so far, and the flag. */
static void suppress(list in, int64_t first_class, int64_t end_class, uint32_t count[2]) {
    list_rows(&in, first_class, end_class);
    thin(&in, in.rules->class_limit, false);
    count[1] |= in.count > in.rules->capacity && in.rules->limit > 0;
    in.count = vkp_min(in.count, in.rules->capacity);
    thin(&in, in.rules->limit, true);
    for (int64_t i = 0; i < vkp_min(in.count, in.rules->limit); ++i) {
        write_kept(&in, &in.candidates[i], count[0]++);
    }
}

void vkp_selection_forward(const vkp_stage_run *run) {
    const vkp_selection *rules = &run->op->selection;
    list empty = {run, rules, map_of(run, vkp_ranked_role(run->op)), map_of(run, VKP_BOXES), 0, run->working};
    empty.kept = (vkp_rectangle *)(empty.candidates + image_cells(&empty.scores.map));
    uint32_t *count = run->maps[VKP_KEPT_COUNT].data;
    if (!count) {
        for (; empty.image < rules->images; ++empty.image) {
            take_greatest(empty);
        }
        return;
    }
    count[0] = count[1] = 0;
    const int64_t classes = empty.scores.map.size[AXIS_C], step = rules->classes_apart ? 1 : classes;
    for (; empty.image < rules->images; ++empty.image) {
        for (int64_t first = 0; first < classes; first += step) {
            suppress(empty, first, first + step, count);
        }
    }
}
