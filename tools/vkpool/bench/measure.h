/* One row of a table: preparing it, timing it and checking it. */
#ifndef VKP_COMMAND_BENCH_MEASURE_H
#define VKP_COMMAND_BENCH_MEASURE_H

#include "bench/check.h"
#include "bench/floor.h"
#include "runner.h"

typedef struct bench {
    runner device;
    gpu card;
    floor_shader floor;
    check_mode check;
    bool details; /* Planning is timed with a loaded cache too, which some drivers compile again for. */
    bool every_kernel;
    const char *boxes_folder; /* Null unless boxes are saved. */
    double check_seconds;     /* What the last row's check took, during which the device rested. */
} bench;

typedef enum row_outcome { ROW_FAILED, ROW_WRONG, ROW_SKIPPED, ROW_TIMED } row_outcome;

typedef struct measurement {
    row_outcome outcome;
    const char *kernel; /* Null if there was no plan. */
    bool mixed;         /* Some stage has another kernel. */
    bool rival;         /* It was forced, to be held against the chosen one. */
    uint64_t bytes, scratch_bytes;
    uint32_t passes;
    double microseconds, floor_microseconds, recording_microseconds;
    double plan_milliseconds, cached_plan_milliseconds;
} measurement;

/* Fails unless the outcome is ROW_TIMED. */
bool measure_row(bench *session, const workload_row *row, measurement *result, failure *why);

/* Launches the row once, for a capture. */
bool rehearse_row(bench *session, const workload_row *row, failure *why);

#endif
