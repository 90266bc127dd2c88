/* Which columns of a table hold a box, and in what form: from its header, from --box-form, or else by custom. */
#ifndef VKP_COMMAND_BOX_COLUMNS_H
#define VKP_COMMAND_BOX_COLUMNS_H

#include <stdint.h>

#include "common/failure.h"

#define MAX_BOX_COLUMNS 7
#define MAX_BOX_FIELDS 64 /* Of a table's row. */

typedef enum box_answer { UNSTATED, STATED_NO, STATED_YES } box_answer;

/* What is known before the file is read. */
typedef struct box_form {
    bool rotated;
    bool wants_score, wants_class; /* They are read from their columns, if there are any. */
    /* The boxes will be compared, so images must not be mixed; and an NPY file of more axes is taken as it is. */
    bool suppresses;
    box_answer fractions, header;
    int count; /* Of the columns that are named; perhaps none. */
    int meanings[MAX_BOX_FIELDS];
} box_form;

typedef enum box_shape { CORNERS, CORNER_AND_SIZE, CENTRE_AND_SIZE } box_shape;

typedef struct box_columns {
    int count;
    /* Of the batch index, two pairs of x and y, a rotated box's angle, the score and the class, as far as it has them.
     */
    int places[MAX_BOX_COLUMNS];
    bool has_batch, has_score, has_class, has_source;
    int source; /* The place of a name for each box's image, such as its file's, which must not vary. */
    box_shape shape;
    bool assumed; /* Nothing named the columns. */
} box_columns;

/* Reads the value of --box-form, which may be null. */
bool box_form_parse(const char *text, bool rotated, box_form *form, failure *why);

/* How many of the names are those of a coordinate or a size. */
int box_names_known(char *const *names, int count);

/* Whether it heads a column of scores, or of classes. */
bool box_name_is(const char *name, bool of_classes);

/* For a table of `width` columns. `names` is null without a header. Refuses whatever leaves the box in doubt. */
bool box_columns_find(const box_form *form, char *const *names, int64_t width, box_columns *columns, failure *why);

#endif
