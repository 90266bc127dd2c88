/* Overlapping windows on planes of any size: down the columns under a band of outputs, and then along its rows in
 * shared memory. */
#include "kernels/blocks.h"

#define QUAD_BYTES 16
/* A line is held in registers. */
#define MOST_LINE_TAPS 64

typedef struct bands {
    bool channels_last, staged;
    int64_t quad_columns, column_outputs, row_outputs;
    int64_t in_words, out_words;
    int64_t outputs[AXIS_COUNT]; /* Of one band. */
} bands;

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

/* Along a row of the band, for each channel or quad of them. */
static int64_t held_quads(const vkp_job *job, const bands *plan) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    if (plan->outputs[AXIS_W] >= job->out.map.size[AXIS_W]) {
        return vkp_ceil_divide(job->in[0].map.size[AXIS_W], plan->quad_columns);
    }
    const int64_t from_first = (plan->outputs[AXIS_W] - 1) * across->stride + across->size - across->pad_before;
    return vkp_ceil_divide(across->pad_before, plan->quad_columns) + vkp_ceil_divide(from_first, plan->quad_columns);
}

/* With channels last, rows start in different banks. */
static int64_t pitch_of(const vkp_job *job, const bands *plan) {
    if (plan->channels_last) {
        return (held_quads(job, plan) | 1) * plan->outputs[AXIS_C] / 4;
    }
    return vkp_max(held_quads(job, plan), plan->staged ? plan->outputs[AXIS_W] / 4 : 0);
}

static int64_t band_bytes(const vkp_job *job, const bands *plan) {
    return QUAD_BYTES * (plan->channels_last ? 1 : plan->outputs[AXIS_C]) * plan->outputs[AXIS_H] * pitch_of(job, plan);
}

static int64_t bands_in_image(const vkp_job *job, const bands *plan) {
    int64_t count = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        count *= vkp_ceil_divide(job->out.map.size[axis], plan->outputs[axis]);
    }
    return count;
}

/* False unless the input has quads: whole pieces of channels, or anywhere along rows. */
static bool choose_items(const vkp_scheduler *scheduler, const vkp_job *job, bands *plan) {
    const int64_t element = vkp_view_element_bytes(job->in), out_element = vkp_view_element_bytes(&job->out);
    const int64_t across = vkp_axis_of(job, AXIS_W)->stride, down = vkp_axis_of(job, AXIS_H)->stride;
    const int run_axis = plan->channels_last ? AXIS_C : AXIS_W;
    const int64_t column_cells = vkp_axis_of(job, AXIS_H)->size > 16 && !plan->channels_last ? 8 : 4;
    const int64_t row_cells = 8;
    const int64_t band_channels = 16;
    plan->in_words = vkp_piece_words(scheduler, job->in, run_axis, 4 * element) == element ? element : 0;
    plan->column_outputs = vkp_even_share(job->out.map.size[AXIS_H], vkp_max(column_cells / down, 2));
    plan->row_outputs = vkp_power_of_two_below(vkp_max(row_cells / across, 1));
    if (plan->channels_last) {
        plan->row_outputs = vkp_even_share(job->out.map.size[AXIS_W], vkp_clamp(plan->row_outputs, 2, 8));
        plan->out_words = vkp_piece_words(scheduler, &job->out, AXIS_C, 4 * out_element);
        plan->outputs[AXIS_C] = vkp_min(job->in[0].map.size[AXIS_C], band_channels * 2 / element);
        return plan->in_words > 0;
    }
    plan->row_outputs = vkp_min(plan->row_outputs, 16 / out_element);
    while (plan->row_outputs * across % 4 != 0) {
        plan->row_outputs *= 2;
    }
    plan->out_words = vkp_piece_words(scheduler, &job->out, AXIS_W, plan->row_outputs * out_element);
    plan->staged = plan->row_outputs >= 4 && 4 * plan->out_words < plan->row_outputs * out_element;
    return job->in[0].map.stride[AXIS_W] == 1;
}

/* The band takes as much of a row as has room. A whole row leaves room for more rows, and then for more planes. */
static bool choose_band(const vkp_scheduler *scheduler, const vkp_job *job, bands *plan) {
    const int64_t *size = job->out.map.size;
    const int64_t wanted_bytes = plan->channels_last ? 31600 : plan->column_outputs > 4 ? 15200 : 7400;
    const int64_t room = vkp_min(wanted_bytes, vkp_shared_room(scheduler));
    const int64_t row_items = vkp_ceil_divide(size[AXIS_W], plan->row_outputs);
    plan->outputs[AXIS_H] = plan->column_outputs;
    for (int64_t items = vkp_min(row_items, room / 4);; items = items * 15 / 16) {
        if (items == 0) {
            return false;
        }
        plan->outputs[AXIS_W] = plan->row_outputs * vkp_even_share(row_items, items);
        if (band_bytes(job, plan) <= room) {
            break;
        }
    }
    for (int axis = AXIS_H; axis >= AXIS_C; axis -= AXIS_H - AXIS_C) {
        const int64_t busy_groups = 512;
        const int64_t times =
            vkp_min(room / band_bytes(job, plan), size[AXIS_N] * bands_in_image(job, plan) / busy_groups);
        plan->outputs[axis] *= vkp_even_share(vkp_ceil_divide(size[axis], plan->outputs[axis]), vkp_max(times, 1));
    }
    return true;
}

static bool plan_bands(const vkp_scheduler *scheduler, const vkp_job *job, bands *plan) {
    *plan = (bands){.channels_last = vkp_view_channels_last(job->in), .outputs = {1, 1, 1, 1, 1}};
    plan->quad_columns = plan->channels_last ? 1 : 4;
    return serves(scheduler, job) && choose_items(scheduler, job, plan) && choose_band(scheduler, job, plan);
}

static int64_t group_for(const vkp_scheduler *scheduler, const vkp_job *job, const bands *plan) {
    const int64_t band_group = 512;
    const int64_t least_group = 128;
    const int64_t items = plan->outputs[AXIS_C] * plan->quad_columns / 4 * plan->outputs[AXIS_H] /
                          plan->column_outputs * held_quads(job, plan);
    return vkp_max(vkp_round_up(vkp_even_share(items, vkp_group_size(scheduler, band_group)), 32),
                   vkp_group_size(scheduler, least_group));
}

static bool slides(const vkp_job *job) {
    return vkp_axis_of(job, AXIS_H)->stride == 1 && vkp_axis_of(job, AXIS_W)->stride == 1;
}

/* With channels first, the largest window that is faster in blocks. */
static int64_t most_block_taps(const vkp_job *job, const bands *plan) {
    const int64_t element = vkp_view_element_bytes(job->in);
    if (vkp_axis_of(job, AXIS_H)->size == 1) {
        return plan->in_words == 0 && element == 4 ? 8 : MOST_BLOCK_TERMS;
    }
    if (!slides(job)) {
        return plan->in_words == 0 && element == 4 && job->in[0].map.size[AXIS_W] > 32 ? 24 : 49;
    }
    return element == 4 ? 25 : element == 2 ? 81 : MOST_BLOCK_TERMS;
}

static bool suits(const vkp_scheduler *scheduler, const vkp_job *job, const bands *plan) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const int64_t taps = vkp_small_window_taps(job);
    /* A quad of bytes is a small load. Blocks take wider ones, and so do the two passes of a maximum. */
    if (vkp_view_element_bytes(job->in) == 1 && !plan->channels_last && slides(job) &&
        (vkp_job_uses_keys(job) ? &vkp_kernel_window_axes : &vkp_kernel_window_blocks)->fit(scheduler, job) ==
            FIT_GOOD) {
        return false;
    }
    if (taps > MOST_BLOCK_TERMS && vkp_job_sums_integers(job) && down->size > down->stride) {
        return true; /* These take no two passes. */
    }
    if (vkp_axis_of(job, AXIS_D)->size > 1) {
        /* Each layer is loaded again for each window that holds it, which only a cheap addition of quads can afford. */
        return !plan->channels_last && plan->in_words > 0 && slides(job) && down->size > 1 &&
               job->stage->reduction.kind == REDUCE_SUM && !vkp_job_sums_integers(job);
    }
    if (job->out.map.size[AXIS_W] < 4 && taps <= MOST_BLOCK_TERMS) {
        return false;
    }
    if (!plan->channels_last) {
        return taps > most_block_taps(job, plan);
    }
    /* Teams are faster for windows that lie apart, and two passes where a band of channels is mostly halo. */
    const bool narrow_sum = vkp_view_element_bytes(job->in) < 4 && job->stage->reduction.kind != REDUCE_MAX;
    return slides(job) ? narrow_sum && taps > 64 && taps < 512 : taps > 81 && down->size > down->stride;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    bands plan;
    if (!plan_bands(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t outputs = plan.outputs[AXIS_C] * plan.outputs[AXIS_H] * plan.outputs[AXIS_W];
    const int64_t each = outputs / group_for(scheduler, job, &plan) + 4 * plan.row_outputs;
    if (each * (vkp_job_uses_keys(job) ? vkp_small_window_taps(job) + 4 : 4) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    return suits(scheduler, job, &plan) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    bands plan;
    if (!plan_bands(scheduler, job, &plan)) {
        return;
    }
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_bands, plan.out_words == 0);
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set_group(&draft, group_for(scheduler, job, &plan));
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_draft_set(&draft, K_BAND + axis - AXIS_C, plan.outputs[axis]);
    }
    vkp_draft_set(&draft, K_BAND_PITCH, pitch_of(job, &plan));
    vkp_draft_set(&draft, K_HELD_QUADS, held_quads(job, &plan));
    vkp_draft_set(&draft, K_COLUMN_OUTPUTS, plan.column_outputs);
    vkp_draft_set(&draft, K_ROW_OUTPUTS, plan.row_outputs);
    vkp_draft_set(&draft, K_STAGED, plan.staged);
    vkp_draft_set(&draft, K_IN_WORDS, plan.in_words);
    vkp_draft_set(&draft, K_OUT_WORDS, plan.out_words);
    vkp_emit_by_images(scheduler, job, &draft, bands_in_image(job, &plan), 1, 1);
}

const vkp_kernel vkp_kernel_window_bands = {"window_bands", fit, emit};
