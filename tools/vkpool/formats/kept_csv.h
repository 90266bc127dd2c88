/* The boxes that a suppression kept, as CSV that --rois and --boxes read again. */
#ifndef VKP_COMMAND_KEPT_CSV_H
#define VKP_COMMAND_KEPT_CSV_H

#include "formats/array.h"

/* `boxes` has 5 columns. Any of the others may be absent. */
void kept_csv_write(FILE *stream, const array *boxes, const array *scores, const array *classes, const array *indices);

#endif
