/* Comparing a result with what was expected. */
#ifndef VKP_COMMAND_COMPARE_H
#define VKP_COMMAND_COMPARE_H

#include "formats/array.h"

/* An element passes when |got - expected| <= absolute + relative * |expected| + its entry of `each`. NaN matches NaN,
 * and an infinity matches itself. */
typedef struct tolerance {
    double absolute, relative;
    const float *each; /* Optional, as from bounds_find. */
} tolerance;

/* The type and shape must be the same too. A failure counts the wrong elements, and shows the one that is farthest
 * beyond its tolerance. */
bool compare_arrays(const char *name, const array *got, const array *expected, tolerance bound, failure *why);

/* The greatest |got - expected| of two arrays that passed. */
double compare_largest_error(const array *got, const array *expected);

#endif
