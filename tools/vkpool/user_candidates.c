#include "user_candidates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/box_table.h"
#include "formats/boxes_csv.h"
#include "formats/npy.h"
#include "formats/number_list.h"
#include "formats/text.h"

static bool read_numbers(const char *path, bool of_classes, array *values, failure *why) {
    FILE *stream = file_open(path, why);
    byte_string text = {0};
    const bool read = stream && (stream_peek(stream) == NPY_FIRST_BYTE || path_has_suffix(path, ".npz")
                                     ? npy_read(stream, values, why)
                                     : stream_read(stream, MAX_CSV_BYTES, &text, why) && text_decode(&text, why) &&
                                           number_list_parse(text.data, of_classes, values, why));
    free(text.data);
    if (stream) {
        (void)fclose(stream);
    }
    return read || FAIL_WITHIN(why, "%s", path);
}

static bool take_column(const box_table *table, int column, array *values, failure *why) {
    *values = (array){.type = {FLOAT, sizeof(double)}, .rank = 1, .shape = {table->rows.shape[0]}};
    if (!array_allocate(values, why)) {
        return false;
    }
    for (int64_t row = 0; row < table->rows.shape[0]; row++) {
        array_set(values, (size_t)row, box_table_value(table, row, column));
    }
    return true;
}

/* Columns that are in the operator's form already are copied, so that nothing is rounded twice. */
static void in_format(const box_table *table, int64_t row, vkp_box_format format, double columns[4]) {
    const box corners = box_at(table, row);
    for (int axis = 0; axis < 2; axis++) {
        double *pair = columns + (format == VKP_YXYX ? 1 - axis : axis);
        pair[0] = corners.at[axis];
        pair[2] = corners.at[axis + 2];
        if (format == VKP_CXCYWH && table->columns.shape == CENTRE_AND_SIZE) {
            pair[0] = box_table_value(table, row, table->columns.has_batch + axis);
            pair[2] = box_table_value(table, row, table->columns.has_batch + axis + 2);
        } else if (format == VKP_CXCYWH) {
            pair[0] = (corners.at[axis] + corners.at[axis + 2]) / 2;
            pair[2] = corners.at[axis + 2] - corners.at[axis];
        }
    }
}

static bool arrange_boxes(const box_table *table, job *work, failure *why) {
    array *boxes = &work->arrays.of[VKP_BOXES];
    *boxes = (array){.type = number_type_of(VKP_F32), .rank = 2, .shape = {table->rows.shape[0], 4}};
    if (!array_allocate(boxes, why)) {
        return false;
    }
    for (int64_t row = 0; row < table->rows.shape[0]; row++) {
        double columns[4];
        in_format(table, row, work->needs.box_format, columns);
        for (size_t i = 0; i < 4; i++) {
            array_set(boxes, 4 * (size_t)row + i, columns[i]);
        }
    }
    return true;
}

static bool state_key(job *work, const char *key, size_t value) {
    char text[32] = "";
    text_append(text, sizeof text, "%zu", value);
    return vkp_problem_set(&work->problem, key, text, NULL) == VKP_OK;
}

/* A plan must allow for one image that has every row. The fullest image's scores bound its work, and leave none out. */
static bool bound_candidates(job *work, size_t images, failure *why) {
    const array *indices = &work->arrays.of[VKP_BATCH_INDICES], *scores = &work->arrays.of[VKP_SCORES];
    size_t *rows = calloc(images, sizeof *rows), most = 0;
    if (!rows) {
        return FAIL(why, "out of memory");
    }
    for (size_t row = 0; row < indices->count; row++) {
        const size_t so_far = ++rows[(size_t)array_get(indices, row)];
        most = so_far > most ? so_far : most;
    }
    free(rows);
    most *= most > 0 && scores->count > indices->count ? scores->count / indices->count : 1;
    return vkp_problem_has(&work->problem, "max_candidates") || state_key(work, "max_candidates", most) ||
           REFUSE(why, "an image has %zu scores, which is too many", most);
}

/* A column of batch indices states the key `images`, unless the problem has. */
static bool take_batch_indices(const box_table *table, job *work, failure *why) {
    array *indices = &work->arrays.of[VKP_BATCH_INDICES];
    if (!take_column(table, 0, indices, why) || !array_convert(indices, number_type_of(VKP_I32), why)) {
        return false;
    }
    double last = 0;
    for (size_t row = 0; row < indices->count; row++) {
        if (array_get(indices, row) < 0) {
            return REFUSE(why, "box %zu has the batch index %g", row, array_get(indices, row));
        }
        last = fmax(last, array_get(indices, row));
    }
    if (last == 0 || vkp_problem_has(&work->problem, "images")) {
        return true;
    }
    /* Every image is searched for its rows, so an identifier such as a data set's would cost without end. */
    if (last >= (double)indices->count + 1024) {
        return REFUSE(why,
                      "a batch index is %.0f, but they must count the images from 0; to ignore the column, call it "
                      "skip in --box-form",
                      last);
    }
    if (!state_key(work, "images", (size_t)last + 1)) {
        return REFUSE(why,
                      "it has boxes of several images, which this operator takes only as NPY with an axis of images");
    }
    return bound_candidates(work, (size_t)last + 1, why);
}

static bool take_table(box_table *table, const box_form *form, job *work, failure *why) {
    const box_columns *columns = &table->columns;
    array *arrays = work->arrays.of;
    if (columns->assumed && columns->has_batch) {
        return REFUSE(why, "it has 5 columns without names; name them with --box-form, as xyxy,score or batch,xyxy");
    }
    if (arrays[VKP_INPUT].data && table->rows.rank == 2 && !box_table_check_unit(table, form, why)) {
        return false;
    }
    work->boxes_are_fractions = form->fractions == STATED_YES;
    if (columns->assumed) {
        return array_copy(&table->rows, number_type_of(VKP_F32), &arrays[VKP_BOXES], why);
    }
    return arrange_boxes(table, work, why) && (!columns->has_batch || take_batch_indices(table, work, why)) &&
           (!columns->has_score || take_column(table, columns->has_batch + 4, &arrays[VKP_SCORES], why)) &&
           (!columns->has_class || take_column(table, columns->count - 1, &arrays[VKP_CLASSES], why));
}

static bool read_boxes(const options *given, job *work, failure *why) {
    const char *path = option_value(given, OPTION_BOXES);
    box_form form;
    if (!box_form_parse(option_value(given, OPTION_BOX_FORM), false, &form, why)) {
        return false;
    }
    form.suppresses = true;
    form.wants_score = !option_value(given, OPTION_SCORES);
    /* An operator that has a score for each class must not be given the boxes of several as one. */
    form.wants_class =
        !option_value(given, OPTION_CLASSES) &&
        (work->needs.class_type != VKP_TYPE_NONE || (form.wants_score && work->needs.score_axes != VKP_SCORES_N));
    box_table table = {0};
    const bool read = box_table_read(path, &form, &table, why) && take_table(&table, &form, work, why);
    array_free(&table.rows);
    return read || FAIL_WITHIN(why, "%s", path);
}

static void add_first_axis(array *values) {
    if (values->rank < ARRAY_MAX_RANK) {
        memmove(values->shape + 1, values->shape, (size_t)values->rank++ * sizeof *values->shape);
        values->shape[0] = 1;
    }
}

/* A column, N x 1, is a list too. */
static void flatten_column(array *values) {
    values->rank -= values->rank == 2 && values->shape[1] == 1;
}

/* The boxes of one image need no axis of images, and one class needs no axis of classes. */
static void complete_axes(job *work) {
    array *boxes = &work->arrays.of[VKP_BOXES], *scores = &work->arrays.of[VKP_SCORES];
    if (boxes->rank != 2) {
        return;
    }
    if (work->needs.score_axes == VKP_SCORES_N) {
        flatten_column(scores);
        flatten_column(&work->arrays.of[VKP_CLASSES]);
    }
    if (work->needs.score_axes == VKP_SCORES_NC && scores->rank == 1) {
        scores->shape[scores->rank++] = 1;
    }
    if (work->needs.score_axes == VKP_SCORES_CN) {
        const bool adds_images = !vkp_problem_has(&work->problem, "images");
        while (scores->rank < 2 + adds_images) {
            add_first_axis(scores);
        }
        if (adds_images) {
            add_first_axis(boxes);
        }
    }
}

bool user_candidates_read(const options *given, job *work, failure *why) {
    const char *name = vkp_problem_operator(&work->problem)->name;
    const char *scores_path = option_value(given, OPTION_SCORES), *classes_path = option_value(given, OPTION_CLASSES);
    array *scores = &work->arrays.of[VKP_SCORES], *classes = &work->arrays.of[VKP_CLASSES];
    const bool has_classes = work->needs.class_type != VKP_TYPE_NONE;
    if ((scores_path && !read_numbers(scores_path, false, scores, why)) ||
        (classes_path && !read_numbers(classes_path, true, classes, why)) || !read_boxes(given, work, why)) {
        return false;
    }
    if (!scores->data || (has_classes && !classes->data)) {
        return REFUSE(why, "%s needs --%s FILE, or a column of the boxes that is named %s", name,
                      scores->data ? "classes" : "scores", scores->data ? "class" : "score");
    }
    if (classes->data && !has_classes) {
        return REFUSE(why, "%s takes no class for each box; torchvision.batched_nms does", name);
    }
    complete_axes(work);
    const bool is_half =
        work->needs.type == VKP_TYPE_NONE ? number_type_to_vkp(scores->type) == VKP_F16 : work->needs.type == VKP_F16;
    return array_convert(scores, number_type_of(is_half ? VKP_F16 : VKP_F32), why) &&
           (!has_classes || array_convert(classes, number_type_of(VKP_I32), why) || FAIL_WITHIN(why, "the classes"));
}
