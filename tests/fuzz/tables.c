/* Delimited text: boxes, and tables of workloads. */
#include "formats/boxes_csv.h"
#include "formats/workloads.h"
#include "target.h"

static void read_boxes(char *text, bool rotated) {
    array boxes = {0};
    failure why;
    if (!boxes_csv_parse(text, rotated, &boxes, &why)) {
        require_refusal(&why);
        return;
    }
    REQUIRE(boxes.shape[1] == 4 + rotated || boxes.shape[1] == 5 + rotated);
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
            (void)vkp_problem_build(&work.problem, &work.tensors, &op, NULL);
        } else {
            require_refusal(&why);
        }
    }
    free(table.rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int reader = 0; reader < 3; reader++) {
        char *text = text_of(data, size);
        if (text && reader == 2) {
            read_workloads(text);
        } else if (text) {
            read_boxes(text, reader == 1);
        }
        free(text);
    }
    return 0;
}
