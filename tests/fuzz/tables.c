/* Delimited text: boxes, and tables of workloads. */
#include "formats/boxes_csv.h"
#include "formats/workloads.h"
#include "target.h"

/* With `states_form`, the first line is the value of --box-form. */
static void read_boxes(char *text, bool rotated, bool states_form) {
    line_reader lines = {0};
    lines.rest = text;
    box_form form;
    box_columns columns;
    array boxes = {0};
    failure why;
    if (!box_form_parse(states_form ? text_next_line(&lines) : NULL, rotated, &form, &why) ||
        !boxes_csv_parse(lines.rest, &form, &boxes, &columns, &why)) {
        require_refusal(&why);
        return;
    }
    REQUIRE(boxes.shape[1] == columns.count && columns.count == 4 + rotated + columns.has_batch);
    REQUIRE(boxes.data && boxes.count == (size_t)(boxes.shape[0] * boxes.shape[1]));
    array_free(&boxes);
}

static void read_workloads(char *text) {
    workload_table table;
    failure why;
    if (!workload_table_parse(text, &table, &why)) {
        require_refusal(&why);
    }
    for (size_t i = 0; i < table.count; i++) {
        workload work;
        vkp_op op;
        if (workload_from_row(&table.rows[i], &work, &why)) {
            const vkp_tensors planned = workload_planned_tensors(&work);
            (void)vkp_problem_build(&work.problem, &work.tensors, &op, NULL);
            (void)vkp_problem_build(&work.problem, &planned, &op, NULL);
        } else {
            require_refusal(&why);
        }
    }
    free(table.rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int reader = 0; reader < 5; reader++) {
        char *text = text_of(data, size);
        if (text && reader == 4) {
            read_workloads(text);
        } else if (text) {
            read_boxes(text, reader % 2 == 1, reader >= 2);
        }
        free(text);
    }
    return 0;
}
