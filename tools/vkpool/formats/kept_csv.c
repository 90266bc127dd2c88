#include "formats/kept_csv.h"

#include <float.h>
#include <stdlib.h>

/* A float gets no more digits than it needs to be read back. */
static void write_values(FILE *stream, const array *values, size_t first, size_t end, bool starts_line) {
    for (size_t i = first; values->data && i < end; i++) {
        const double value = array_get(values, i);
        char text[32];
        int digits = number_type_is_float(values->type) ? FLT_DIG : DBL_DECIMAL_DIG;
        do {
            (void)snprintf(text, sizeof text, "%.*g", digits, value);
        } while (digits++ < FLT_DECIMAL_DIG && strtof(text, NULL) != (float)value);
        (void)fprintf(stream, "%s%s", starts_line && i == first ? "" : ",", text);
    }
}

void kept_csv_write(FILE *stream, const array *boxes, const array *scores, const array *classes, const array *indices) {
    (void)fprintf(stream, "batch,x1,y1,x2,y2%s%s%s\n", scores->data ? ",score" : "", classes->data ? ",class" : "",
                  indices->data ? ",index" : "");
    /* Of an image, a class and a box, only the last is new. */
    const size_t index_columns = indices->rank > 1 ? (size_t)indices->shape[1] : 1;
    for (size_t row = 0; row < (size_t)boxes->shape[0]; row++) {
        write_values(stream, boxes, 5 * row, 5 * row + 5, true);
        write_values(stream, scores, row, row + 1, false);
        write_values(stream, classes, row, row + 1, false);
        write_values(stream, indices, index_columns * (row + 1) - 1, index_columns * (row + 1), false);
        (void)fputc('\n', stream);
    }
}
