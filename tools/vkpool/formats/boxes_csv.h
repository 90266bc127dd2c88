/* Boxes as delimited text, as people and spreadsheets save it. */
#ifndef VKP_COMMAND_BOXES_CSV_H
#define VKP_COMMAND_BOXES_CSV_H

#include "formats/array.h"

#define MAX_CSV_BYTES ((size_t)64 << 20)

/* Gives f64 rows: x1, y1, x2, y2, or if `rotated` centre x, centre y, width, height, angle; after a batch index if the
 * text has one. A header that names those columns chooses them. The text is cut in place. */
bool boxes_csv_parse(char *text, bool rotated, array *boxes, failure *why);

#endif
