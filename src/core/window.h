/* The geometry of a window along one axis. */
#ifndef VKP_CORE_WINDOW_H
#define VKP_CORE_WINDOW_H

#include "core/description.h"
#include "core/numbers.h"

/* The cells first, first + step, ... of one axis. */
typedef struct vkp_span {
    int64_t first, count, step;
} vkp_span;

typedef struct vkp_taps {
    vkp_span cells; /* The taps that land on the input. */
    int64_t origin; /* Where tap 0 is. */
    int64_t padded; /* How many land on the input or its pads. */
    float fraction; /* Of a linear resampling: the weight of the second tap. If it is 0 there is only one. */
} vkp_taps;

static inline float vkp_resampling_scale(int32_t rule, int64_t inputs, int64_t outputs) {
    if (rule == RESAMPLE_CORNERS) {
        return outputs > 1 ? (float)(inputs - 1) / (float)(outputs - 1) : 0;
    }
    return (float)inputs / (float)outputs;
}

static inline vkp_taps vkp_resampled_taps(int32_t rule, int64_t inputs, int64_t outputs, int64_t o) {
    if (inputs == outputs) {
        return (vkp_taps){{o, 1, 1}, o, 1};
    }
    const float scale = vkp_resampling_scale(rule, inputs, outputs);
    const float position = rule == RESAMPLE_LINEAR ? fmaxf(fmaf((float)o + 0.5F, scale, -0.5F), 0) : (float)o * scale;
    const int64_t first = vkp_min((int64_t)position, inputs - 1);
    const float fraction = rule == RESAMPLE_NEAREST || first == inputs - 1 ? 0 : position - floorf(position);
    return (vkp_taps){{first, 1 + (fraction != 0), 1}, first, 1, fraction};
}

/* The taps of output `o` of `outputs`, on an axis of `inputs` cells. */
static inline vkp_taps vkp_window_taps(const vkp_window_axis *axis, int64_t inputs, int64_t outputs, int64_t o) {
    if (axis->resampling != RESAMPLE_NONE) {
        return vkp_resampled_taps(axis->resampling, inputs, outputs, o);
    }
    if (axis->adaptive) {
        const int64_t first = vkp_floor_divide(o * inputs, outputs);
        const int64_t count = vkp_ceil_divide((o + 1) * inputs, outputs) - first;
        return (vkp_taps){{first, count, 1}, first, count};
    }
    const int64_t step = axis->dilation;
    const int64_t origin = o * axis->stride - axis->pad_before;
    const int64_t before = vkp_max(vkp_ceil_divide(-origin, step), 0);
    const int64_t reached = vkp_min(vkp_ceil_divide(inputs - origin, step), axis->size);
    const int64_t padded = vkp_clamp(vkp_ceil_divide(inputs + axis->pad_after - origin, step), 0, axis->size);
    return (vkp_taps){{origin + before * step, vkp_max(reached - before, 0), step}, origin, padded};
}

#endif
