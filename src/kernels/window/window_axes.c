/* Large overlapping windows on planes of any size, as two smaller ones: along the rows, and then across them, which a
 * volume may split again. The cost grows with the window's side. Rows come first, so that of equal maxima the first in
 * row-major order still wins. */
#include "core/tensor.h"
#include "kernels/list.h"
#include "kernels/window/blocks.h"
#include "shaders/window/interface.h"

#define LEAST_BACKWARD_OVERLAP 36

typedef struct halves {
    vkp_stage along_stage, across_stage;
    vkp_job along, across;
} halves;

static int first_axis(const vkp_job *job) {
    return vkp_window_pools(job, AXIS_W) ? AXIS_W : AXIS_H;
}

/* The map between the halves: sums stay in f32, so that they are rounded once. */
static vkp_view between(const vkp_job *job) {
    vkp_view view = vkp_window_pooled_from(job, first_axis(job));
    view.map.type = view.largest.type = job->stage->reduction.kind == REDUCE_MAX ? view.map.type : VKP_F32;
    vkp_map_pack(&view.map, vkp_view_channels_last(job->in));
    vkp_map_pack(&view.largest, vkp_view_channels_last(job->in));
    return view;
}

/* A divisor that counts taps is a product over the axes, so each half divides by its own share. */
static void split(const vkp_job *job, const vkp_view *middle, halves *parts) {
    *parts = (halves){*job->stage, *job->stage, *job, *job};
    for (int axis = AXIS_D; axis < first_axis(job); axis++) {
        parts->along_stage.window.axis[axis] = UNPOOLED_AXIS;
    }
    parts->along_stage.window.backward_divisor = job->stage->window.backward_divisor != 0;
    parts->along_stage.finish = (vkp_finish){.multiplier = job->stage->finish.multiplier,
                                             .divisor = job->stage->finish.divisor,
                                             .fixed_divisor = 1,
                                             .empty_value = job->stage->finish.empty_value};
    parts->along.stage = &parts->along_stage;
    parts->along.out = *middle;
    parts->across_stage.window.axis[first_axis(job)] = UNPOOLED_AXIS;
    parts->across.stage = &parts->across_stage;
    parts->across.in[0] = *middle;
    parts->across.accumulates = false;
    /* Only the first half raises its terms, and only the second takes the root. */
    parts->along.keeps_means = parts->across.reads_powers = job->stage->reduction.kind == REDUCE_POWER;
    parts->across_stage.finish.multiplier = 1.0F;
}

static const vkp_kernel *block_kernel(const vkp_job *job) {
    return vkp_job_is_backward(job) ? &vkp_kernel_window_backward_blocks : &vkp_kernel_window_blocks;
}

static const vkp_kernel *half_kernel(const vkp_scheduler *scheduler, const vkp_job *half) {
    const bool splits = vkp_window_pools(half, AXIS_D) && vkp_window_pools(half, AXIS_H) &&
                        vkp_kernel_window_axes.fit(scheduler, half) == FIT_GOOD;
    return splits ? &vkp_kernel_window_axes : block_kernel(half);
}

/* The plain additions that a term of a sum may pass through, however the axes are grouped. */
static int64_t chained_terms(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (vkp_job_is_backward(job)) {
        const int64_t rows = vkp_window_overlap(scheduler, job, AXIS_H),
                      layers = vkp_window_overlap(scheduler, job, AXIS_D);
        /* Blocks add layers and rows in one chain, unless that is long enough to be split again. */
        const bool splits = rows > 2 && layers > 2 && rows * layers >= LEAST_BACKWARD_OVERLAP;
        return vkp_window_overlap(scheduler, job, AXIS_W) + (splits ? rows + layers : rows * layers);
    }
    int64_t terms = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const int64_t taps = vkp_block_taps(job, axis);
        terms += taps > MOST_PLAIN_LINE ? 1 : taps - 1;
    }
    return terms;
}

/* From which two passes are faster than one of blocks. */
static int64_t least_overlap(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW) {
        return LEAST_BACKWARD_OVERLAP;
    }
    /* Forward blocks share most of their work along the rows of a plane, or of a few channels unless those are narrow
     * maxima. Bytes in shifted words share the least. */
    const int64_t element = vkp_view_element_bytes(job->in), channels = job->in[0].map.size[AXIS_C];
    const bool has_rows =
        !vkp_view_channels_last(job->in) || (channels < 4 && (element == 4 || !vkp_job_uses_keys(job)));
    if (has_rows && !vkp_window_pools(job, AXIS_D)) {
        return INT64_MAX;
    }
    return element == 1 && channels > 4 && vkp_ragged_lanes(scheduler, job->in) > 1 ? 49 : 64;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    const bool sums = kind == REDUCE_SUM || (kind == REDUCE_POWER && job->kind == JOB_WINDOW);
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_BACKWARD) || vkp_view_present(&job->indices) ||
        !(kind == REDUCE_MAX || (sums && vkp_type_in(job->in[0].map.type, TYPES_FLOAT)))) {
        return FIT_NONE;
    }
    if (sums && chained_terms(scheduler, job) > PLAIN_TERMS) {
        return FIT_NONE;
    }
    const vkp_view middle = between(job);
    halves parts;
    split(job, &middle, &parts);
    if (block_kernel(job)->fit(scheduler, &parts.along) == FIT_NONE ||
        half_kernel(scheduler, &parts.across)->fit(scheduler, &parts.across) == FIT_NONE) {
        return FIT_NONE;
    }
    int64_t along = vkp_window_overlap(scheduler, job, first_axis(job)), across = 1;
    for (int axis = AXIS_D; axis < first_axis(job); axis++) {
        across *= vkp_window_overlap(scheduler, job, axis);
    }
    /* Of their largest windows, blocks take only those that suit them. */
    const bool is_largest = job->kind == JOB_WINDOW && vkp_small_window_taps(job) > MOST_BLOCK_TERMS;
    const bool has_blocks = block_kernel(job)->fit(scheduler, job) >= (is_largest ? FIT_GOOD : FIT_POOR);
    const bool is_large = has_blocks ? along * across >= least_overlap(scheduler, job) : along * across > 9;
    return along > 2 && across > 2 && is_large ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view shape = between(job);
    const vkp_view middle = vkp_scratch_like(scheduler, &shape, shape.map.type, vkp_view_channels_last(job->in));
    halves parts;
    split(job, &middle, &parts);
    for (int turn = 0; turn < 2; turn++) {
        const vkp_job *half = (turn == 0) == vkp_job_is_backward(job) ? &parts.across : &parts.along;
        half_kernel(scheduler, half)->emit(scheduler, half);
    }
}

const vkp_kernel vkp_kernel_window_axes = {"window_axes", fit, emit};
