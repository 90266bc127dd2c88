/* The benchmark's results, for the terminal and as tables. */
#ifndef VKP_COMMAND_BENCH_REPORT_H
#define VKP_COMMAND_BENCH_REPORT_H

#include "bench/measure.h"

/* Each table is null unless it was asked for. */
typedef struct report {
    const bench *session;
    FILE *results, *details;
    int name_width;
} report;

void report_start(report *to, const workload_table *table);

/* `cause` is read unless the row was timed. */
void report_row(const report *to, const workload_row *row, const measurement *result, const failure *cause);

#endif
