/* Boxes as delimited text, as people and spreadsheets save it. */
#ifndef VKP_COMMAND_BOXES_CSV_H
#define VKP_COMMAND_BOXES_CSV_H

#include "formats/array.h"
#include "formats/box_columns.h"

#define MAX_CSV_BYTES ((size_t)64 << 20)

/* Gives f64 rows of only the columns that hold a box, which `columns` describes. The text is cut in place. */
bool boxes_csv_parse(char *text, const box_form *form, array *boxes, box_columns *columns, failure *why);

#endif
