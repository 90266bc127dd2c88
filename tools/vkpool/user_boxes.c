#include "user_boxes.h"

#include <inttypes.h>
#include <math.h>

#include <vkpool/reference.h>

#include "formats/box_table.h"
#include "formats/workloads.h"
#include "progress.h"

/* A few odd boxes are a detector's doing. If most are odd, the columns are probably others than were assumed. */
static bool check_assumed_columns(const box_table *table, bool rotated, int64_t images, failure *why) {
    int64_t odd = 0;
    for (int64_t row = 0; table->columns.assumed && row < table->rows.shape[0]; row++) {
        const box b = box_at(table, row);
        const bool inverted = b.at[2] < (rotated ? 0 : b.at[0]) || b.at[3] < (rotated ? 0 : b.at[1]);
        odd += isfinite(b.batch + b.at[0] + b.at[1] + b.at[2] + b.at[3]) && b.batch >= 0 &&
               (inverted || b.batch >= (double)images || b.batch != trunc(b.batch));
    }
    const char *batch = table->columns.has_batch ? "batch," : "", *usual = rotated ? "cxcywh,angle" : "xyxy";
    return 2 * odd <= table->rows.shape[0] ||
           REFUSE(why,
                  "read as %s%s, %" PRId64 " of %" PRId64 " boxes are inverted or name no image of the input; name "
                  "its columns with --box-form, as %s%s if that is right, or such as %s,score or class,cxcywh or xywh",
                  batch, usual, odd, table->rows.shape[0], batch, usual, usual);
}

static bool check_unit(const box_table *table, const box_form *form, const job *work, failure *why) {
    if (work->needs.normalized_boxes || form->rotated) {
        return form->fractions != (form->rotated ? STATED_YES : STATED_NO) ||
               REFUSE(why, "this operator takes its boxes in %s only", form->rotated ? "pixels" : "fractions");
    }
    return box_table_check_unit(table, form, why);
}

/* Puts the batch index where the operator wants it, and the coordinates in its type and unit. */
static bool arrange_boxes(const box_table *table, bool fractions, const vkp_tensor *map, job *work, failure *why) {
    const vkp_problem_inputs *needs = &work->needs;
    const int64_t count = table->rows.shape[0];
    const size_t coordinates = needs->box_columns == 6 ? 5 : 4, own_batch = (size_t)needs->box_columns - coordinates;
    if (!table->columns.has_batch && map->shape[0] > 1 && count > 0) {
        return REFUSE(why,
                      "the input has %" PRId64 " images, so each box needs a batch index: its first column, one "
                      "headed batch, or one that --box-form names, as in batch,xyxy",
                      map->shape[0]);
    }

    array *boxes = &work->arrays.of[VKP_BOXES], *indices = &work->arrays.of[VKP_BATCH_INDICES];
    *boxes = (array){.type = {FLOAT, sizeof(double)}, .rank = 2, .shape = {count, needs->box_columns}};
    *indices = (array){.type = number_type_of(needs->batch_index_type), .rank = 1, .shape = {count}};
    if (!array_allocate(boxes, why) || (!own_batch && !array_allocate(indices, why))) {
        return false;
    }
    const number_type type = number_type_of(needs->box_type);
    const double unit = number_type_equal(table->rows.type, type) && !fractions ? 1 : needs->box_unit;
    double scales[2] = {1 / unit, 1 / unit};
    for (int axis = 0; axis < 2 && fractions; axis++) {
        scales[axis] *= (double)map->shape[3 - axis] * problem_pixels_per_cell(&work->problem, axis);
    }
    for (int64_t row = 0; row < count; row++) {
        const box b = box_at(table, row);
        const size_t to = (size_t)row * (coordinates + own_batch);
        if (own_batch) {
            array_set(boxes, to, b.batch);
        } else {
            array_set(indices, (size_t)row, isnan(b.batch) ? -1 : trunc(b.batch));
        }
        for (size_t i = 0; i < coordinates; i++) {
            const double value = b.at[i] * scales[i % 2];
            array_set(boxes, to + own_batch + i, fractions && !number_type_is_float(type) ? rint(value) : value);
        }
    }
    return array_convert(boxes, type, why) || (unit != 1 && FAIL_WITHIN(why, "in units of %g pixels", unit));
}

bool user_boxes_read(const char *path, const char *form_text, job *work, failure *why) {
    box_form form;
    vkp_tensor map;
    if (!box_form_parse(form_text, work->needs.box_columns == 6, &form, why)) {
        return false;
    }
    if (!array_to_tensor(&work->arrays.of[VKP_INPUT], work->needs.layout, &map, why)) {
        return FAIL_WITHIN(why, "input");
    }
    box_table table = {0};
    const bool fractions = form.fractions == STATED_YES && !work->needs.normalized_boxes;
    const bool read = box_table_read(path, &form, &table, why) && check_unit(&table, &form, work, why) &&
                      check_assumed_columns(&table, form.rotated, map.shape[0], why) &&
                      arrange_boxes(&table, fractions, &map, work, why);
    array_free(&table.rows);
    return read || FAIL_WITHIN(why, "%s", path);
}

void user_boxes_warn_of_bad(const job *built) {
    const vkp_arrays arrays = roles_for_library(&built->arrays);
    const int64_t count = built->arrays.of[VKP_BOXES].shape[0];
    int64_t bad = 0, first = 0;
    for (int64_t row = count - 1; row >= 0; row--) {
        vkp_box_outline outline;
        if (vkp_reference_locate_box(&built->forward, &arrays, row, &outline, NULL) == VKP_OK && outline.bad) {
            bad++;
            first = row;
        }
    }
    if (bad > 0) {
        print_warning("%" PRId64 " of %" PRId64 " boxes give zeros, since their batch index or a "
                      "coordinate is out of range; the first is box %" PRId64
                      ". If a class was taken for the batch index, name the columns with --box-form",
                      bad, count, first);
    }
}
