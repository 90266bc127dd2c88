/* Case folders as rows of the benchmark: the forward pass, on the case's own inputs. */
#ifndef VKP_COMMAND_BENCH_CASES_H
#define VKP_COMMAND_BENCH_CASES_H

#include "case.h"
#include "case_search.h"
#include "formats/workloads.h"

/* What the rows of cases point into. Starts zeroed; free it also after a failure. */
typedef struct case_rows {
    folder_list folders;
    struct case_fields *fields;
} case_rows;

/* Adds a row to `table` for each of the folders, but for a case that must be refused. */
bool case_rows_add(case_rows *cases, workload_table *table, failure *why);
void case_rows_free(case_rows *cases);

/* Loads a case without its backward pass. Free it also after a failure. */
bool case_load_forward(const char *folder, test_case *loaded, failure *why);

/* Checks the results that a device left in the case's arrays: against its expected files, or else the reference. */
bool case_check_timed(test_case *timed, failure *why);

#endif
