#include "bench/cases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text.h"

typedef struct case_fields {
    short_text shape;
    char problem[VKP_PROBLEM_TEXT_SIZE];
} case_fields;

bool case_load_forward(const char *folder, test_case *loaded, failure *why) {
    const bool built = case_load(folder, false, loaded, why);
    array_free(&loaded->work.arrays.of[VKP_GRAD_OUTPUT]);
    return built;
}

/* A case that cannot be loaded gets its message when its row is measured. */
static workload_row describe(const test_case *loaded, bool built, case_fields *fields) {
    const job *work = &loaded->work;
    const char *slash = strrchr(loaded->folder, '/');
    workload_row row = {{slash && slash[1] ? slash + 1 : loaded->folder, "", "forward", "", "", fields->shape.text, ""},
                        .folder = loaded->folder};
    if (!built) {
        return row;
    }
    const vkp_tensor input = vkp_op_tensor(&work->forward, job_suppresses(work) ? VKP_SCORES : VKP_INPUT);
    for (int axis = 0; axis < input.rank; axis++) {
        text_append(fields->shape.text, sizeof fields->shape.text, "%s%" PRId64, axis ? "," : "", input.shape[axis]);
    }
    (void)vkp_problem_print(&work->problem, fields->problem, sizeof fields->problem);
    const char *keys = strchr(fields->problem, ' ');
    row.fields[COLUMN_OP] = vkp_problem_operator(&work->problem)->name;
    row.fields[COLUMN_TYPE] = vkp_type_name(input.type);
    row.fields[COLUMN_LAYOUT] = input.layout == VKP_NHWC ? "nhwc" : "nchw";
    row.fields[COLUMN_PARAMS] = keys ? keys + 1 : "";
    return row;
}

bool case_rows_add(case_rows *cases, workload_table *table, failure *why) {
    const size_t count = cases->folders.count;
    workload_row *rows = realloc(table->rows, (table->count + count + 1) * sizeof *rows);
    table->rows = rows ? rows : table->rows;
    cases->fields = calloc(count + 1, sizeof *cases->fields);
    if (!rows || !cases->fields) {
        return FAIL(why, "out of memory");
    }
    for (size_t i = 0; i < count; i++) {
        test_case loaded;
        const bool built = case_load_forward(cases->folders.paths[i], &loaded, &(failure){0});
        if (!loaded.stated.expects_error) {
            rows[table->count++] = describe(&loaded, built, &cases->fields[i]);
        }
        case_free(&loaded);
    }
    return table->count > 0 || REFUSE(why, "every case says that it must be refused, so there is nothing to time");
}

void case_rows_free(case_rows *cases) {
    folder_list_free(&cases->folders);
    free(cases->fields);
}

bool case_check_timed(test_case *timed, failure *why) {
    test_case reference;
    const bool right = case_load_forward(timed->folder, &reference, why) && case_find_bounds(timed, why) &&
                       job_run(&reference.work, &(runner){0}, why) && job_drop_unused_rows(&timed->work, why) &&
                       case_check(timed, &reference.work.arrays, &(short_text){""}, why);
    case_free(&reference);
    return right;
}
