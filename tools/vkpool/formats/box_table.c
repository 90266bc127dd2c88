#include "formats/box_table.h"

#include <math.h>
#include <stdlib.h>

#include "formats/boxes_csv.h"
#include "formats/npy.h"
#include "formats/text.h"

#define MAX_FRACTION 1.1 /* A detector's boxes may overshoot the image. */

static bool read_npy(FILE *stream, const box_form *form, box_table *table, failure *why) {
    array *rows = &table->rows;
    if (!npy_read(stream, rows, why)) {
        return false;
    }
    if (rows->rank == 1) { /* One box, or none. */
        const int usual = form->count ? form->count : 5 - form->suppresses;
        rows->shape[1] = rows->count ? rows->shape[0] : usual;
        rows->shape[0] = rows->count > 0;
        rows->rank = 2;
    }
    if (form->suppresses && form->count == 0 && rows->rank > 2) {
        table->columns = (box_columns){.assumed = true};
        return true;
    }
    if (rows->rank != 2) {
        return REFUSE(why, "its shape is %s, but boxes are rows and columns", array_shape_text(rows).text);
    }
    return box_columns_find(form, NULL, rows->shape[1], &table->columns, why);
}

bool box_table_read(const char *path, const box_form *form, box_table *table, failure *why) {
    FILE *stream = file_open(path, why);
    if (!stream) {
        return false;
    }
    byte_string text = {0};
    const bool read = stream_peek(stream) == NPY_FIRST_BYTE || path_has_suffix(path, ".npz")
                          ? read_npy(stream, form, table, why)
                          : stream_read(stream, MAX_CSV_BYTES, &text, why) && text_decode(&text, why) &&
                                boxes_csv_parse(text.data, form, &table->rows, &table->columns, why);
    free(text.data);
    (void)fclose(stream);
    return read;
}

double box_table_value(const box_table *table, int64_t row, int column) {
    return array_get(&table->rows, (size_t)(row * table->rows.shape[1] + table->columns.places[column]));
}

box box_at(const box_table *table, int64_t row) {
    const box_columns *columns = &table->columns;
    box found = {columns->has_batch ? box_table_value(table, row, 0) : 0};
    const int count = columns->count - columns->has_batch - columns->has_score - columns->has_class;
    for (int i = 0; i < count; i++) {
        found.at[i] = box_table_value(table, row, columns->has_batch + i);
    }
    for (int axis = 0; axis < 2 && count == 4 && columns->shape != CORNERS; axis++) {
        found.at[axis] -= columns->shape == CENTRE_AND_SIZE ? found.at[axis + 2] / 2 : 0;
        found.at[axis + 2] += found.at[axis];
    }
    return found;
}

bool box_table_check_unit(const box_table *table, const box_form *form, failure *why) {
    bool small = true, whole = true;
    for (int64_t row = 0; form->fractions == UNSTATED && row < table->rows.shape[0]; row++) {
        const box b = box_at(table, row);
        for (int i = 0; i < 4; i++) {
            small = small && !(isfinite(b.at[i]) && fabs(b.at[i]) > MAX_FRACTION);
            whole = whole && !(isfinite(b.at[i]) && b.at[i] != trunc(b.at[i]));
        }
    }
    return !small || whole ||
           REFUSE(why,
                  "every box lies within the first pixel, so they may be fractions of the image; say which with "
                  "--box-form, as fractions or pixels, after any columns: class,cxcywh,fractions for YOLO's labels");
}
