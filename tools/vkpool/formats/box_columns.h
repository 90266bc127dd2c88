/* Which columns of a table hold a box. */
#ifndef VKP_COMMAND_BOX_COLUMNS_H
#define VKP_COMMAND_BOX_COLUMNS_H

#include "common/failure.h"

#define MAX_BOX_COLUMNS 6

typedef struct box_columns {
    int count;
    int places[MAX_BOX_COLUMNS]; /* In the operator's order. */
} box_columns;

/* How many of the names are those of a batch index or a coordinate. */
int box_names_known(char *const *names, int count);

/* Refuses names that leave the box in doubt. */
bool box_columns_by_name(char *const *names, int count, bool rotated, box_columns *columns, failure *why);

bool box_columns_by_place(int64_t count, bool rotated, box_columns *columns, failure *why);

#endif
