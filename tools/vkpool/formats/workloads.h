/* Tables of workloads, and the tab-separated tables of results. docs/command.md defines both. */
#ifndef VKP_COMMAND_WORKLOADS_H
#define VKP_COMMAND_WORKLOADS_H

#include <vkpool/problem.h>

#include "common/failure.h"
#include "formats/texels.h"

enum { COLUMN_NAME, COLUMN_OP, COLUMN_PASS, COLUMN_TYPE, COLUMN_LAYOUT, COLUMN_NCHW, COLUMN_PARAMS, COLUMN_COUNT };

/* The fields point into the table's text. */
typedef struct workload_row {
    const char *fields[COLUMN_COUNT];
    int line;
    const char *folder; /* Of a case that is timed as a row; null in a table. */
} workload_row;

typedef struct workload_table {
    workload_row *rows; /* The caller frees them, also after a failure. */
    size_t count;
} workload_table;

/* Cuts the text into rows, without judging what they say. */
bool workload_table_parse(char *text, workload_table *table, failure *why);

typedef struct workload {
    vkp_problem problem;
    vkp_problem_inputs needs;
    vkp_tensors tensors;
    bool backward;
    int64_t live_boxes;        /* The count in device memory; -1 without one. */
    const texel_format *image; /* Of the input, whose tensor is then f32; null for a buffer. */
    bool resizable, regions;
} workload;

bool workload_from_row(const workload_row *row, workload *work, failure *why);

/* The tensors that the row's plan is made for: if it is resizable, maps a quarter larger on each side. */
vkp_tensors workload_planned_tensors(const workload *work);

/* Entry `position` of a key's list of numbers; `otherwise` if the problem does not state it. */
double problem_number(const vkp_problem *problem, const char *key, int position, double otherwise);

/* Image pixels in one cell of the map; axis 0 is x. */
double problem_pixels_per_cell(const vkp_problem *problem, int axis);

/* Writes text as one field, which neither a TSV reader nor a spreadsheet takes for anything else. */
void tsv_write_text(FILE *stream, const char *text);

#endif
