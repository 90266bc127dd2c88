/* Checking a workload's results against the reference. */
#ifndef VKP_COMMAND_BENCH_CHECK_H
#define VKP_COMMAND_BENCH_CHECK_H

#include "bench/data.h"

typedef enum check_mode { CHECK_ALL, CHECK_SAMPLE, CHECK_NONE, CHECK_MODE_COUNT } check_mode;

/* `arrays` holds the generated inputs and the device's results. */
bool check_results(const workload *work, const bench_ops *ops, const role_arrays *arrays, check_mode mode,
                   failure *why);

#endif
