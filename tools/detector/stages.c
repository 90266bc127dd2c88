#include "stages.h"

#include <stdlib.h>

uint32_t stage_begin(const recording *frame, const char *name) {
    uint32_t stage = 0;
    vkp_error error;
    gpu_begin_label(frame->host, frame->commands, name);
    if (frame->profiler) {
        check(vkp_cmd_begin_scope(frame->commands, frame->profiler, name, &stage, &error), &error);
    }
    return stage;
}

void stage_end(const recording *frame, uint32_t stage) {
    vkp_error error;
    if (frame->profiler) {
        check(vkp_cmd_end_scope(frame->commands, frame->profiler, stage, &error), &error);
    }
    gpu_end_label(frame->host, frame->commands);
}

void stage_times_add(stage_times *times, const vkp_profiler *profiler) {
    vkp_error error;
    check(vkp_profiler_read(profiler, times->stages, MAX_STAGES, &times->count, &error), &error);
    for (uint32_t i = 0; i < times->count; i++) {
        if (!times->stages[i].ready) {
            stop_because(STATUS_FAILED, "the device gave no time for a stage that it had finished");
        }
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

void stage_times_print(stage_times *times) {
    if (times->frames == 0) {
        printf("no stage times: the device's queue has no timestamps\n");
        return;
    }
    uint32_t kept = times->frames < KEPT_FRAMES ? times->frames : KEPT_FRAMES;
    double total = 0;
    printf("%-12s %13s  %s\n", "stage", "median time", "run by");
    for (uint32_t i = 0; i < times->count; i++) {
        const vkp_timing *stage = &times->stages[i];
        double microseconds = median(times->microseconds[i], kept);
        printf("%-12s %10.1f us  %s%s\n", stage->name, microseconds, stage->kernel[0] ? "vkpool: " : "the example",
               stage->kernel);
        total += microseconds;
    }
    printf("%-12s %10.1f us\n", "total", total);
}
