/* Overlapping windows on planes of any size: down the columns under a band of outputs, and then along its rows in
 * shared memory. */
#include <assert.h>

#include "constants/window_bands.h"
#include "kernels/list.h"
#include "kernels/window/band_shape.h"
#include "shaders/window/interface.h"

/* A line is held in registers. */
#define MOST_LINE_TAPS 64
static_assert(MOST_LINE_TAPS <= MOST_PAIRED_TERMS, "A pair of sums must hold a column of bytes.");

static bool serves(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    if (job->kind != JOB_WINDOW || scheduler->resizable || vkp_view_present(&job->indices) || kind == REDUCE_WEIGHTED ||
        vkp_window_pools(job, AXIS_C) || !vkp_job_fits_buffers(scheduler, job, 1)) {
        return false;
    }
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        if (window->adaptive || window->dilation != 1 || window->size > MOST_LINE_TAPS || window->stride > 16 ||
            window->pad_before > MOST_LINE_TAPS) {
            return false;
        }
    }
    const int64_t column_taps = (int64_t)vkp_axis_of(job, AXIS_D)->size * vkp_axis_of(job, AXIS_H)->size;
    return column_taps <= MOST_LINE_TAPS &&
           (kind == REDUCE_MAX || column_taps + vkp_axis_of(job, AXIS_W)->size <= PLAIN_TERMS) &&
           (!vkp_job_sums_integers(job) || vkp_small_window_taps(job) <= MOST_INTEGER_TAPS);
}

/* With channels first, the largest window that is faster in blocks. */
static int64_t most_block_taps(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_bands *plan) {
    const int64_t element = vkp_view_element_bytes(job->in);
    if (vkp_axis_of(job, AXIS_H)->size == 1) {
        return plan->in_words == 0 && element == 4 ? 8 : MOST_BLOCK_TERMS;
    }
    if (!vkp_bands_slide(job)) {
        return plan->in_words == 0 && element == 4 && job->in[0].map.size[AXIS_W] > 32 ? 24 : 49;
    }
    if (element == 2 && plan->in_words == 0 && job->stage->reduction.kind == REDUCE_SUM &&
        vkp_kernel_window_blocks.fit(scheduler, job) == FIT_GOOD) {
        return 169;
    }
    return element == 4 ? 25 : element == 2 ? 81 : MOST_BLOCK_TERMS;
}

/* They fill only part of a quad, and blocks take them as rows. But a large strided window may suit no other kernel. */
static bool suits_few_channels(const vkp_scheduler *scheduler, const vkp_job *job, int64_t taps) {
    if (vkp_bands_slide(job)) {
        return vkp_job_sums_bytes(job) && taps > 100;
    }
    return taps > MOST_BLOCK_TERMS && vkp_kernel_window_axes.fit(scheduler, job) != FIT_GOOD &&
           vkp_kernel_window_teams.fit(scheduler, job) != FIT_GOOD;
}

/* Teams are faster for windows that lie apart, and two passes where a band of channels is mostly halo. Blocks load
 * ragged channels in shifted words, many times each. */
static bool suits_cells(const vkp_scheduler *scheduler, const vkp_job *job, int64_t taps) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const int64_t element = vkp_view_element_bytes(job->in);
    const int kind = job->stage->reduction.kind;
    const int64_t lanes = vkp_channel_lanes(scheduler, job->in);
    const bool ragged = lanes == 1;
    if (job->in[0].map.size[AXIS_C] < 4) {
        return suits_few_channels(scheduler, job, taps);
    }
    if (!vkp_bands_slide(job)) {
        return taps > 81 && down->size > down->stride;
    }
    if (element == 1 && lanes == 4) {
        /* Bytes that are aligned only to words are not paired. Still, cells of one word make long runs. */
        return job->in[0].map.size[AXIS_C] == 4 && taps > 64 && taps < 512;
    }
    if (element < 4) {
        /* Maxima of narrow elements are faster in kernels that keep whole words of keys. */
        return kind != REDUCE_MAX && taps > (ragged && element == 1 ? 48 : 64) && taps < 512;
    }
    /* A band raises each cell several times, and loads the rows of a window that lie off the map. */
    return kind != REDUCE_POWER && down->size <= job->in[0].map.size[AXIS_H] && taps > 64 &&
           taps < (ragged ? 256 : 512);
}

static bool suits(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_bands *plan) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const int64_t taps = vkp_small_window_taps(job);
    /* A quad of bytes is a small load. Blocks take wider ones, and so do the two passes of a maximum. */
    if (vkp_view_element_bytes(job->in) == 1 && !plan->channels_last && vkp_bands_slide(job) &&
        (vkp_job_uses_keys(job) ? &vkp_kernel_window_axes : &vkp_kernel_window_blocks)->fit(scheduler, job) ==
            FIT_GOOD) {
        return false;
    }
    if (taps > MOST_BLOCK_TERMS && vkp_job_sums_integers(job) && down->size > down->stride) {
        return true; /* These take no two passes. */
    }
    if (vkp_axis_of(job, AXIS_D)->size > 1) {
        /* Each layer is loaded again for each window that holds it, which only a cheap addition of quads can afford. */
        return !plan->channels_last && plan->in_words > 0 && vkp_bands_slide(job) && down->size > 1 &&
               job->stage->reduction.kind == REDUCE_SUM && !vkp_job_sums_integers(job);
    }
    if (job->out.map.size[AXIS_W] < 4 && taps <= MOST_BLOCK_TERMS) {
        return false;
    }
    return plan->channels_last ? suits_cells(scheduler, job, taps) : taps > most_block_taps(scheduler, job, plan);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_bands plan;
    if (!serves(scheduler, job) || !vkp_plan_bands(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t outputs = plan.outputs[AXIS_C] * plan.outputs[AXIS_H] * plan.outputs[AXIS_W];
    const int64_t each = outputs / plan.group + 4 * plan.row_outputs;
    if (each * (vkp_job_uses_keys(job) ? vkp_small_window_taps(job) + 4 : 4) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    return suits(scheduler, job, &plan) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_bands plan;
    if (!vkp_plan_bands(scheduler, job, &plan)) {
        return;
    }
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_bands, plan.out_words == 0);
    vkp_window_fix_divisor(scheduler, job, &builder);
    vkp_pass_set_group(&builder, plan.group);
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set(&builder, K_BAND + axis - AXIS_C, plan.outputs[axis]);
    }
    vkp_pass_set(&builder, K_BAND_PITCH, plan.pitch);
    vkp_pass_set(&builder, K_HELD_QUADS, plan.held_quads);
    vkp_pass_set(&builder, K_COLUMN_OUTPUTS, plan.column_outputs);
    vkp_pass_set(&builder, K_ROW_OUTPUTS, plan.row_outputs);
    vkp_pass_set(&builder, K_LANES, plan.lanes);
    vkp_pass_set(&builder, K_STAGED, plan.staged);
    vkp_pass_set(&builder, K_IN_WORDS, plan.in_words);
    vkp_pass_set(&builder, K_OUT_WORDS, plan.out_words);
    vkp_emit_by_images(scheduler, job, &builder, plan.per_image, 1, 1);
}

const vkp_kernel vkp_kernel_window_bands = {"window_bands", fit, emit};
