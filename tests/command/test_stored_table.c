/* The workload table of version 1.0 opens whole. Its rows are too large to time here, so they are only built. */
#include <stdlib.h>

#include "formats/text.h"
#include "formats/workloads.h"
#include "support/testing.h"

static void every_row_makes_its_operator(void **state) {
    (void)state;
    failure why;
    workload_table table = {0};
    char *text = text_read(STORED_TABLE, MEBIBYTE, &why);
    assert_true(text && workload_table_parse(text, &table, &why));
    assert_int_equal(table.count, 34);
    for (size_t i = 0; i < table.count; i++) {
        workload work;
        vkp_op op;
        if (!workload_from_row(&table.rows[i], &work, &why)) {
            fail_msg("line %d: %s", table.rows[i].line, why.message);
        }
        assert_int_equal(vkp_problem_build(&work.problem, &work.tensors, &op, NULL), VKP_OK);
    }
    free(table.rows);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_makes_its_operator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
