#include "support/expectation.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/tensor.h"

#define SUM_TOLERANCE 0x1p-17
#define POWER_TOLERANCE 0x1p-15
/* An error in a sine moves a sample by that much for each cell of the box. */
#define ROTATION_TOLERANCE 0x1p-20
/* Devices may flush subnormal f32 terms. */
#define FLUSHED 0x1p-120

/* The same trial with f32 maps, so that its results are not yet rounded to a narrow type. */
static vkp_trial widened(const vkp_trial *trial, bool clamps) {
    vkp_trial wide = *trial;
    vkp_description op = *vkp_trial_description(trial);
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const bool rounds = role == VKP_OUTPUT || vkp_type_is_float(op.tensors[role].type);
        if (vkp_role_is_map(role) && op.tensors[role].rank > 0 && rounds) {
            op.tensors[role].type = VKP_F32;
        }
    }
    op.stages[0].finish.clamps = op.stages[0].finish.clamps && clamps;
    memcpy(&wide.op, &op, sizeof op);
    vkp_trial_allocate(&wide, &(vkp_rng){0});
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if ((trial->blocks[role].access & VKP_ACCESS_READ) != 0) {
            vkp_block_copy(&trial->blocks[role], &wide.blocks[role]);
        }
    }
    return wide;
}

/* Returns the largest of the new values. */
static double make_absolute(const vkp_block *block) {
    double peak = 0;
    if (!vkp_type_is_float(block->tensor.type)) { /* Signed integers are summed exactly, and bytes are no larger. */
        return 0;
    }
    EACH_ELEMENT(walk, block) {
        const double value = vkp_block_get(block, walk.offset);
        const double size = isfinite(value) ? fabs(value) : 0;
        vkp_block_set(block, walk.offset, size);
        peak = fmax(peak, size);
    }
    return peak;
}

/* Returns the largest value that is summed. */
static double make_terms_absolute(const vkp_trial *trial) {
    const vkp_description *op = vkp_trial_description(trial);
    const bool input_picks_winners = op->backward && op->stages[0].reduction.kind == REDUCE_MAX;
    double peak = make_absolute(&trial->blocks[VKP_GRAD_OUTPUT]);
    for (int level = 0; level < VKP_MAX_LEVELS; level++) {
        if (!input_picks_winners) {
            peak = fmax(peak, make_absolute(&trial->blocks[VKP_INPUT + level]));
        }
        if (op->accumulates) {
            (void)make_absolute(&trial->blocks[VKP_GRAD_INPUT + level]);
        }
    }
    return peak;
}

/* With a negative divisor, scale or bias, magnitudes would cancel. Returns the largest scale. */
static double make_factors_positive(vkp_trial *trial) {
    vkp_description op = *vkp_trial_description(trial);
    op.stages[0].finish.fixed_divisor = abs(op.stages[0].finish.fixed_divisor);
    double largest = op.conversion.scales ? 0 : 1;
    for (int channel = 0; channel < VKP_MAX_LIST; channel++) {
        op.conversion.scale[channel] = fabsf(op.conversion.scale[channel]);
        op.conversion.bias[channel] = fabsf(op.conversion.bias[channel]);
        largest = fmax(largest, op.conversion.scale[channel]);
    }
    memcpy(&trial->op, &op, sizeof op);
    return largest;
}

static double tolerance(const vkp_description *op) {
    const vkp_stage *stage = &op->stages[0];
    if (stage->kind == STAGE_ROI && stage->roi.geometry == BOX_SAMPLES_ROTATED) {
        const int64_t *shape = op->tensors[VKP_INPUT].shape;
        return SUM_TOLERANCE + ROTATION_TOLERANCE * (double)(shape[2] + shape[3]);
    }
    return stage->reduction.kind == REDUCE_POWER ? POWER_TOLERANCE : SUM_TOLERANCE;
}

vkp_expectation vkp_expectation_make(const vkp_trial *trial) {
    vkp_expectation expectation = {.before = trial, .exact = vkp_trial_is_exact(trial)};
    expectation.result = expectation.exact ? vkp_trial_copy(trial) : widened(trial, true);
    vkp_trial_run_reference(&expectation.result);
    if (!expectation.exact) {
        expectation.magnitude = widened(trial, false);
        const double peak = make_terms_absolute(&expectation.magnitude);
        const double scale = make_factors_positive(&expectation.magnitude);
        vkp_trial_run_reference(&expectation.magnitude);
        expectation.peak = vkp_trial_is_sampled(trial) ? peak * scale : 0;
        expectation.tolerance = tolerance(vkp_trial_description(trial));
    }
    return expectation;
}

void vkp_expectation_free(vkp_expectation *expectation) {
    vkp_trial_free(&expectation->result);
    vkp_trial_free(&expectation->magnitude);
}

bool vkp_same_value(double a, double b) {
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

/* The part of a role's tensor that the run writes. */
static vkp_region written_region(const vkp_trial *trial, int role) {
    const vkp_description *op = vkp_trial_description(trial);
    vkp_region region = trial->region;
    if (!trial->has_region) {
        region = (vkp_region){0};
        memcpy(region.end, trial->blocks[role].tensor.shape, sizeof region.end);
    }
    if (trial->blocks[VKP_BOX_COUNT].bytes != NULL && !op->backward && !op->zero_unused_rows &&
        op->stages[0].kind != STAGE_SELECTION) {
        region.end[0] = (int64_t)fmin((double)region.end[0], vkp_block_get(&trial->blocks[VKP_BOX_COUNT], 0));
    }
    return region;
}

static bool is_inside(const vkp_walk *walk, const vkp_region *region) {
    for (int axis = 0; axis < walk->tensor->rank; axis++) {
        if (walk->at[axis] < region->begin[axis] || walk->at[axis] >= region->end[axis]) {
            return false;
        }
    }
    return true;
}

static double stored(vkp_type type, double value) {
    if (vkp_type_is_float(type)) {
        return vkp_nearest(type, value);
    }
    return isnan(value) ? 0 : fmin(fmax(rint(value), vkp_type_least(type)), vkp_type_greatest(type));
}

double vkp_expectation_bound(const vkp_expectation *expectation, int role, int64_t offset) {
    const double wanted = vkp_block_get(&expectation->result.blocks[role], offset);
    if (role == VKP_INDICES || !isfinite(wanted)) {
        return 0;
    }
    if (expectation->exact) {
        return expectation->slack;
    }
    const double magnitude = fabs(vkp_block_get(&expectation->magnitude.blocks[role], offset));
    const double bound = expectation->tolerance * (fmax(magnitude, fabs(wanted)) + expectation->peak) + FLUSHED;
    return isfinite(bound) ? bound + expectation->slack : 0;
}

static bool element_is_right(const vkp_expectation *expectation, int role, const vkp_walk *walk, double got,
                             vkp_difference *difference) {
    const vkp_type type = walk->tensor->type;
    const double wanted = vkp_block_get(&expectation->result.blocks[role], walk->offset);
    if (vkp_same_value(got, wanted) || (!isfinite(wanted) && got == stored(type, wanted))) {
        return true;
    }
    const double bound = vkp_expectation_bound(expectation, role, walk->offset);
    if (bound > 0 && got >= stored(type, wanted - bound) && got <= stored(type, wanted + bound)) {
        return true;
    }
    int length = snprintf(difference->text, sizeof difference->text, "%s", vkp_role_name((vkp_role)role));
    for (int axis = 0; axis < walk->tensor->rank; axis++) {
        length += snprintf(difference->text + length, 24, "[%" PRId64 "]", walk->at[axis]);
    }
    (void)snprintf(difference->text + length, 96, " is %.9g, not %.9g (within %.3g)", got, wanted, bound);
    return false;
}

/* Checks the results in `after`, and copies them to `allowed`. */
static bool results_are_right(const vkp_expectation *expectation, int role, const vkp_block *after,
                              const vkp_block *allowed, vkp_difference *difference) {
    const vkp_region region = written_region(expectation->before, role);
    const size_t element_size = vkp_type_size(after->tensor.type);
    EACH_ELEMENT(walk, after) {
        if (is_inside(&walk, &region)) {
            if (!element_is_right(expectation, role, &walk, vkp_block_get(after, walk.offset), difference)) {
                return false;
            }
            memcpy(vkp_block_address(allowed, walk.offset), vkp_block_address(after, walk.offset), element_size);
        }
    }
    return true;
}

static bool bytes_match(int role, const vkp_block *after, const vkp_block *allowed, vkp_difference *difference) {
    if (after->bytes == NULL || memcmp(after->bytes, allowed->bytes, after->size) == 0) {
        return true;
    }
    size_t at = 0;
    while (after->bytes[at] == allowed->bytes[at]) {
        at++;
    }
    (void)snprintf(difference->text, sizeof difference->text,
                   "byte %" PRId64 " of %s is no result, but changed from 0x%02x to 0x%02x",
                   (int64_t)at - (int64_t)after->start, vkp_role_name((vkp_role)role), allowed->bytes[at],
                   after->bytes[at]);
    return false;
}

bool vkp_expectation_met(const vkp_expectation *expectation, const vkp_trial *after, vkp_difference *difference) {
    vkp_trial allowed = vkp_trial_copy(expectation->before);
    bool met = true;
    for (int role = 0; met && role < VKP_ROLE_COUNT; role++) {
        if ((after->blocks[role].access & VKP_ACCESS_WRITE) != 0) {
            met = results_are_right(expectation, role, &after->blocks[role], &allowed.blocks[role], difference);
        }
        met = met && bytes_match(role, &after->blocks[role], &allowed.blocks[role], difference);
    }
    vkp_trial_free(&allowed);
    return met;
}
