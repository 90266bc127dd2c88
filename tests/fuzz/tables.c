/* Delimited text: boxes, lists of scores, and tables of workloads. */
#include "formats/boxes_csv.h"
#include "formats/number_list.h"
#include "formats/workloads.h"
#include "target.h"

/* With `states_form`, the first line is the value of --box-form. */
static void read_boxes(char *text, bool rotated, bool states_form, bool scored) {
    line_reader lines = {0};
    lines.rest = text;
    box_form form;
    box_columns columns;
    array boxes = {0};
    failure why;
    const bool parsed = box_form_parse(states_form ? text_next_line(&lines) : NULL, rotated, &form, &why);
    form.wants_score = form.wants_class = scored;
    if (!parsed || !boxes_csv_parse(lines.rest, &form, &boxes, &columns, &why)) {
        require_refusal(&why);
        return;
    }
    REQUIRE(boxes.shape[1] == columns.count &&
            columns.count == 4 + rotated + columns.has_batch + columns.has_score + columns.has_class);
    REQUIRE(boxes.data && boxes.count == (size_t)(boxes.shape[0] * boxes.shape[1]));
    array_free(&boxes);
}

static void read_numbers(char *text) {
    array numbers = {0};
    failure why;
    if (!number_list_parse(text, false, &numbers, &why)) {
        require_refusal(&why);
    } else {
        REQUIRE(numbers.data && numbers.rank == 1 && numbers.count == (size_t)numbers.shape[0]);
    }
    array_free(&numbers);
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
    for (int reader = 0; reader < 8; reader++) {
        char *text = text_of(data, size);
        if (text && reader == 7) {
            read_workloads(text);
        } else if (text && reader == 6) {
            read_numbers(text);
        } else if (text) {
            read_boxes(text, reader % 3 == 1, reader >= 3, reader % 3 == 2);
        }
        free(text);
    }
    return 0;
}
