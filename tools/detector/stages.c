#include "stages.h"

#include <stdlib.h>

enum { NAME_WIDTH = 28 };

void stage_times_add(stage_times *times, const recording *frame) {
    vkp_error error;
    check(vkp_profiler_read(frame->profiler, times->stages, MAX_SCOPES, &times->count, &error), &error);
    for (uint32_t i = 0; i < times->count; i++) {
        if (!times->stages[i].ready) {
            stop_because(STATUS_FAILED, "the device gave no time for a stage that it had finished");
        }
        times->depths[i] = frame->depths[i];
        times->microseconds[i][times->frames % KEPT_FRAMES] = times->stages[i].microseconds;
    }
    times->frames++;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *samples, uint32_t count) {
    qsort(samples, count, sizeof *samples, ascending);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* The rate is that of the last frame. */
static void print_runner(const vkp_timing *stage) {
    if (stage->kernel[0]) {
        printf("  vkpool: %s, %.1f GB/s", stage->kernel, stage->gigabytes_per_second);
    }
}

void stage_times_print(stage_times *times) {
    if (times->frames == 0) {
        printf("no stage times: the device's queue has no timestamps\n");
        return;
    }
    uint32_t kept = times->frames < KEPT_FRAMES ? times->frames : KEPT_FRAMES;
    double total = 0;
    printf("%-*s %13s\n", NAME_WIDTH, "stage", "median time");
    for (uint32_t i = 0; i < times->count; i++) {
        int indent = 2 * (int)times->depths[i];
        double microseconds = median(times->microseconds[i], kept);
        printf("%*s%-*s %10.1f us", indent, "", NAME_WIDTH - indent, times->stages[i].name, microseconds);
        print_runner(&times->stages[i]);
        printf("\n");
        total += indent == 0 ? microseconds : 0;
    }
    printf("%-*s %10.1f us\n", NAME_WIDTH, "total", total);
}
