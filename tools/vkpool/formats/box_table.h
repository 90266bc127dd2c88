/* A file of boxes, as NPY or as text, with the meaning of its columns. */
#ifndef VKP_COMMAND_BOX_TABLE_H
#define VKP_COMMAND_BOX_TABLE_H

#include "formats/array.h"
#include "formats/box_columns.h"

typedef struct box_table {
    array rows;
    box_columns columns;
} box_table;

/* A batch index, then corners or a rotated box's centre, size and angle. */
typedef struct box {
    double batch, at[5];
} box;

/* The caller frees the rows, also after a failure. Messages leave the path to the caller. */
bool box_table_read(const char *path, const box_form *form, box_table *table, failure *why);

/* `column` counts those of `places`. */
double box_table_value(const box_table *table, int64_t row, int column);
box box_at(const box_table *table, int64_t row);

/* Refuses boxes that look like fractions of the image, unless the form says what they are. */
bool box_table_check_unit(const box_table *table, const box_form *form, failure *why);

#endif
