/* The error bounds of docs/limits.md, for given data. Keep the two alike. */
#ifndef VKP_COMMAND_BOUNDS_H
#define VKP_COMMAND_BOUNDS_H

#include <vkpool/problem.h>

#include "roles.h"

/* Whether every result of a pass is exact. */
bool bounds_are_zero(const vkp_problem *problem, number_type input, bool backward);

/* For each result of one pass that is a float sum, gives `bounds` an f32 array of its shape: how far each element may
 * lie from the reference's, once both are rounded to the result's type. An exact result gets none. `arrays` are the
 * pass's, as they are before it runs and with memory for its results. The caller frees `bounds`, also after a failure.
 */
bool bounds_find(const vkp_problem *problem, const role_arrays *arrays, bool backward, role_arrays *bounds,
                 failure *why);

#endif
