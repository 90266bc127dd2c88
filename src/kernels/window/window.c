#include "kernels/window/window.h"

#include "core/window.h"

bool vkp_window_pools(const vkp_job *job, int axis) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    return axis != AXIS_N && (window->adaptive || window->size != 1 || window->stride != 1 || window->pad_before != 0 ||
                              job->in[0].largest.size[axis] != job->out.largest.size[axis]);
}

bool vkp_window_is_global(const vkp_job *job, int axis) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const int64_t cells = job->in[0].largest.size[axis];
    const bool covers = window->size == cells && window->pad_before == 0 && window->dilation == 1;
    return job->out.largest.size[axis] == 1 && (window->adaptive || covers);
}

/* They spare a resizable plan its divisions, and are exact while an output's index times their number fits 32 bits. */
static void set_ratios(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder) {
    bool exact = true;
    for (int axis = AXIS_D; axis <= AXIS_W && scheduler->resizable; axis++) {
        const int64_t cells = job->in[0].map.size[axis], outputs = job->out.map.size[axis];
        exact = exact && job->out.largest.size[axis] <= UINT16_MAX;
        vkp_pass_set(builder, K_HAS_RATIOS, exact);
        vkp_pass_set(builder, K_RATIO_WHOLE + axis - AXIS_C, cells / outputs);
        vkp_pass_set(builder, K_RATIO_FRACTION + axis - AXIS_C, vkp_ceil_divide(cells % outputs << 32, outputs));
    }
}

static int64_t last_start(const vkp_job *job, int axis) {
    return (job->out.map.size[axis] - 1) * vkp_axis_of(job, axis)->stride - vkp_axis_of(job, axis)->pad_before;
}

static bool windows_hold_cells(const vkp_scheduler *scheduler, const vkp_job *job) {
    bool hold = true;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        if (window->dilation != 1) {
            return false;
        }
        hold = hold && (window->adaptive ||
                        (window->pad_before < window->size && last_start(job, axis) < job->in[0].map.size[axis]));
    }
    return vkp_may_assume(scheduler, TIER_PLAIN, hold);
}

vkp_pass_builder vkp_start_window_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                       const vkp_shader_variants shader, bool stores_elements) {
    vkp_pass_builder builder = vkp_pass_start(scheduler, job, shader, stores_elements);
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const vkp_window_axis *window = &job->stage->window.axis[axis];
        const int component = axis - AXIS_C;
        vkp_pass_set(&builder, K_TAPS + component, window->size);
        vkp_pass_set(&builder, K_STEP + component, window->stride);
        vkp_pass_set(&builder, K_DILATION + component, window->dilation);
        vkp_pass_set(&builder, K_ADAPTIVE + component, window->adaptive);
        if (window->resampling != RESAMPLE_NONE) {
            vkp_pass_set(&builder, K_RESAMPLING, window->resampling);
            vkp_pass_set_float(
                &builder, K_RESAMPLING_SCALE_BITS + component,
                vkp_resampling_scale(window->resampling, job->in[0].map.size[axis], job->out.map.size[axis]));
        }
        vkp_pass_set_size(&builder, K_PAD_BEFORE + component, window->pad_before, vkp_pads_vary(scheduler, job, axis));
        vkp_pass_set_size(&builder, K_PAD_AFTER + component, window->pad_after, vkp_pads_vary(scheduler, job, axis));
        vkp_pass_set(&builder, K_WALKED + component, vkp_window_pools(job, axis));
    }
    for (int tap = 0; tap < 3; tap++) {
        vkp_pass_set_float(&builder, K_WEIGHT_BITS + tap, job->stage->reduction.weights[tap]);
    }
    set_ratios(scheduler, job, &builder);
    vkp_pass_set(&builder, K_BACKWARD_DIVISOR, job->stage->window.backward_divisor);
    return builder;
}

int64_t vkp_longest_part(int64_t cells, int64_t parts) {
    int64_t common = parts;
    for (int64_t rest = cells % parts; rest != 0;) {
        const int64_t next = common % rest;
        common = rest;
        rest = next;
    }
    /* A window starts a multiple of common / parts into a cell. */
    return vkp_ceil_divide(parts - common + cells, parts);
}

int64_t vkp_usual_part(const vkp_job *job, int axis) {
    const int64_t cells = job->in[0].largest.size[axis];
    return vkp_min(vkp_ceil_divide(cells, job->out.largest.size[axis]) + 1, cells);
}

int64_t vkp_window_reach(const vkp_job *job, int axis) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const int64_t cells = job->in[0].largest.size[axis];
    if (window->resampling != RESAMPLE_NONE) {
        return window->resampling == RESAMPLE_NEAREST ? 1 : 2;
    }
    return window->adaptive ? job->longest_windows[axis]
                            : vkp_min(window->size, vkp_ceil_divide(cells, window->dilation));
}

int64_t vkp_window_overlap(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const int64_t outputs = job->out.largest.size[axis];
    if (window->adaptive) { /* A smaller input may have all the windows on one cell. */
        return scheduler->resizable ? outputs : vkp_longest_part(outputs, job->in[0].largest.size[axis]);
    }
    return vkp_min((int64_t)(window->size - 1) * window->dilation / window->stride + 1, outputs);
}

int64_t vkp_axis_taps(const vkp_job *job, int axis) {
    return vkp_axis_of(job, axis)->adaptive ? job->longest_windows[axis] : vkp_axis_of(job, axis)->size;
}

int64_t vkp_window_taps_in_all(const vkp_job *job) {
    int64_t taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        taps = vkp_min(taps * vkp_axis_taps(job, axis), INT32_MAX);
    }
    return taps;
}

int64_t vkp_window_divisor(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int rule = job->stage->finish.divisor;
    if (rule == DIVIDE_BY_FIXED) {
        return scheduler->resizable ? 0 : job->stage->finish.fixed_divisor;
    }
    const bool padded = rule == DIVIDE_BY_PADDED;
    bool ends_inside = true;
    int64_t taps = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const vkp_window_axis *window = &job->stage->window.axis[axis];
        taps *= window->size;
        if (window->adaptive || taps > INT32_MAX ||
            (!padded && (window->pad_before > 0 || vkp_pads_vary(scheduler, job, axis)))) {
            return 0;
        }
        const int64_t last_tap = last_start(job, axis) + (int64_t)(window->size - 1) * window->dilation;
        ends_inside = ends_inside && last_tap < job->in[0].map.size[axis] + (padded ? window->pad_after : 0);
    }
    return vkp_may_assume(scheduler, TIER_PLAIN, ends_inside) ? taps : 0;
}

void vkp_pass_set_edges(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder) {
    vkp_pass_set(builder, K_HOLD_CELLS, windows_hold_cells(scheduler, job));
    const int64_t divisor = vkp_window_divisor(scheduler, job);
    if (divisor != 0) {
        vkp_pass_set(builder, K_DIVISOR_RULE, DIVIDE_BY_FIXED);
        vkp_pass_set_size(builder, K_FIXED_DIVISOR, divisor, false);
    }
}

static void clamp_axis(vkp_region *region, int axis, int64_t begin, int64_t end, int64_t size) {
    region->begin[axis] = vkp_clamp(begin, 0, size);
    region->end[axis] = vkp_clamp(end, region->begin[axis], size);
}

void vkp_window_to_cells(const vkp_job *job, int axis, vkp_region *region) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const int64_t cells = job->in[0].map.size[axis], outputs = job->out.map.size[axis];
    const int64_t begin = region->begin[axis], end = region->end[axis];
    if (window->adaptive) {
        const vkp_span last = vkp_window_taps(window, cells, outputs, end - 1).cells;
        clamp_axis(region, axis, vkp_window_taps(window, cells, outputs, begin).origin, last.first + last.count, cells);
        return;
    }
    const int64_t extent = (int64_t)(window->size - 1) * window->dilation + 1;
    clamp_axis(region, axis, begin * window->stride - window->pad_before,
               (end - 1) * window->stride - window->pad_before + extent, cells);
}

void vkp_window_to_outputs(const vkp_job *job, int axis, vkp_region *region) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const int64_t cells = job->in[0].map.size[axis], outputs = job->out.map.size[axis];
    const int64_t begin = region->begin[axis], end = region->end[axis];
    if (window->adaptive) {
        clamp_axis(region, axis, begin * outputs / cells, vkp_ceil_divide(end * outputs, cells), outputs);
        return;
    }
    const int64_t first_start = begin + window->pad_before - (int64_t)(window->size - 1) * window->dilation;
    clamp_axis(region, axis, vkp_ceil_divide(vkp_max(first_start, 0), window->stride),
               (end - 1 + window->pad_before) / window->stride + 1, outputs);
}
