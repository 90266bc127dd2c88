/* What a trial must leave in its memory. docs/limits.md states these bounds to users: keep the two alike. */
#ifndef VKP_SUPPORT_EXPECTATION_H
#define VKP_SUPPORT_EXPECTATION_H

#include "support/trial.h"

/* An exact result equals the reference's, in the sign of zero too; any NaN matches any NaN. Any other result is the
 * rounding, to its type, of a value within `tolerance * (magnitude + peak)` of the reference's f32 result. */
typedef struct vkp_expectation {
    const vkp_trial *before;
    bool exact;
    vkp_trial result;
    vkp_trial magnitude; /* The same operator on absolute values: the size of the terms of each sum. */
    double tolerance;
    double peak; /* With bilinear samples, the largest value that is weighted; otherwise 0. */
    double
        slack; /* Added to each bound, where the device's own decoding of an image may differ from the trial's input. */
} vkp_expectation;

/* Runs the reference. `trial` is left as it is, and must outlive the expectation. */
vkp_expectation vkp_expectation_make(const vkp_trial *trial);
void vkp_expectation_free(vkp_expectation *expectation);

/* How far one element may be from the reference's, before it is rounded. */
double vkp_expectation_bound(const vkp_expectation *expectation, int role, int64_t offset);

typedef struct vkp_difference {
    char text[256];
} vkp_difference;

/* Whether `after`, a copy of the trial that has run, has the right results, and has every other byte as it was. */
bool vkp_expectation_met(const vkp_expectation *expectation, const vkp_trial *after, vkp_difference *difference);

bool vkp_same_value(double a, double b);

#endif
