/* Holding the kernel that the library chose for a row against the others that serve it. */
#ifndef VKP_COMMAND_BENCH_RIVALS_H
#define VKP_COMMAND_BENCH_RIVALS_H

#include "bench/report.h"

/* Starts zeroed. A row's ratio is the chosen kernel's time over the best one's. */
typedef struct standings {
    size_t rows, failures; /* The rows that have a ratio, and the rivals that have no time. */
    double log_ratios, worst_ratio;
    char worst_row[256];
} standings;

/* Measures and reports each rival, and then the row's ratio. */
void rivals_measure(bench *session, const report *to, const workload_row *row, const measurement *chosen,
                    standings *choices);

/* Prints the closing line. Fails if a rival failed or was wrong. */
bool rivals_finish(const standings *choices, failure *why);

#endif
