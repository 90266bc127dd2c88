#include "bench/rivals.h"

#include <math.h>
#include <string.h>

/* Forcing the chosen kernel gives the chosen plan, unless that has other kernels too. */
static bool repeats(const char *kernel, const measurement *chosen) {
    return chosen->kernel && !chosen->mixed && strcmp(kernel, chosen->kernel) == 0;
}

static void enter(standings *choices, const workload_row *row, const measurement *chosen, const measurement *best) {
    const double ratio = chosen->microseconds / best->microseconds;
    char verdict[128];
    if (best->rival) {
        (void)snprintf(verdict, sizeof verdict, "%s is chosen, but %s is best", chosen->kernel, best->kernel);
    } else {
        (void)snprintf(verdict, sizeof verdict, "%s is chosen, and best", chosen->kernel);
    }
    print_line(stdout, "    chosen / best %.2f: %s", ratio, verdict);
    choices->rows++;
    choices->log_ratios += log(ratio);
    if (ratio > choices->worst_ratio) {
        choices->worst_ratio = ratio;
        (void)snprintf(choices->worst_row, sizeof choices->worst_row, "line %d (%.80s), where %s", row->line,
                       row->fields[COLUMN_NAME], verdict);
    }
}

void rivals_measure(bench *session, const report *to, const workload_row *row, const measurement *chosen,
                    standings *choices) {
    if (chosen->kernel && chosen->outcome == ROW_FAILED) { /* What failed after planning would fail for each. */
        return;
    }
    measurement best = *chosen;
    /* The list ends with null, which leaves the choice to the library again. */
    for (uint32_t i = 0; (session->device.kernel = vkp_kernel_name(i)) != NULL; i++) {
        if (repeats(session->device.kernel, chosen)) {
            continue;
        }
        measurement result;
        failure cause = {0};
        const bool timed = measure_row(session, row, &result, &cause);
        if (!result.kernel && cause.status == STATUS_REFUSED) { /* It does not serve. */
            continue;
        }
        result.kernel = session->device.kernel;
        result.rival = true;
        report_row(to, row, &result, &cause);
        choices->failures += !timed;
        if (timed && result.microseconds < best.microseconds) {
            best = result;
        }
    }
    if (chosen->outcome == ROW_TIMED) {
        enter(choices, row, chosen, &best);
    }
}

bool rivals_finish(const standings *choices, failure *why) {
    if (choices->rows > 0) {
        print_line(stdout, "chosen / best over %zu row%s: geometric mean %.2f, worst %.2f on %s", choices->rows,
                   choices->rows == 1 ? "" : "s", exp(choices->log_ratios / (double)choices->rows),
                   choices->worst_ratio, choices->worst_row);
    }
    return choices->failures == 0 || FAIL(why, "%zu of the rivals failed or were wrong", choices->failures);
}
