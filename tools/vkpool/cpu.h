/* The CPU reference, spread over threads. */
#ifndef VKP_COMMAND_CPU_H
#define VKP_COMMAND_CPU_H

#include <vkpool/reference.h>

#include "common/failure.h"

/* The pieces that a run is cut into, where it can be cut. */
#define CPU_PIECES 256

/* Whether the operator can run by regions of its output. */
bool cpu_has_regions(const vkp_op *op);

/* Runs every `period`th region of such an operator, or the whole of any other. With `show`, it shows its progress. */
bool cpu_run(const vkp_op *op, const vkp_arrays *arrays, size_t period, bool show, failure *why);

#endif
