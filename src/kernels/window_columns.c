/* Pyramids of maxima over small planes with channels last, whose columns invocations hold in registers. */
#include "kernels/fast.h"
#include "kernels/plane_tiles.h"
#include "kernels/slices.h"
#include "kernels/window.h"

/* Beyond these a column spills registers, or its unrolled taps take too long to compile. */
#define MOST_ROWS 48
#define MOST_GAINED_CELLS 6

/* A GPU moves the parts of a cache line no faster than the whole. But a plane of many rows or columns leaves a group
 * the registers for only half of one. */
#define LINE_WORDS 32
#define MOST_HALF_LINE_COLUMNS 44

typedef struct columns {
    vkp_slices slices;
    bool ragged;
    int64_t lanes, units, wanted_units, band_rows;
} columns;

static bool widens_gently(const vkp_slices *slices) {
    for (int i = 0; i < slices->count; i++) {
        for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
            const int64_t covered = i > 0 ? slices->stages[i - 1]->window.axis[axis].size : 1;
            if (slices->stages[i]->window.axis[axis].size - covered > MOST_GAINED_CELLS * covered) {
                return false;
            }
        }
    }
    return true;
}

/* Channels that start anywhere in a memory transaction gain the most from a whole line. */
static bool takes_whole_lines(const vkp_job *job, bool ragged) {
    const int64_t *size = job->in[0].map.size;
    return size[AXIS_W] <= 32 && size[AXIS_H] <= (ragged ? 32 : 24);
}

static bool plan_columns(const vkp_scheduler *scheduler, const vkp_job *job, columns *plan) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    if (job->kind != JOB_WINDOW_SLICES || scheduler->resizable || vkp_view_present(&job->indices) ||
        job->stage->finish.clamps || job->stage->finish.remaps || job->in[0].map.type != job->out.map.type ||
        size[AXIS_D] != 1 || size[AXIS_H] > MOST_ROWS || size[AXIS_W] > scheduler->device->max_invocations ||
        outputs[AXIS_H] != size[AXIS_H] || outputs[AXIS_W] != size[AXIS_W] ||
        !vkp_job_fits_buffers(scheduler, job, 1) || !vkp_order_slices(scheduler, job, &plan->slices) ||
        !widens_gently(&plan->slices)) {
        return false;
    }
    if (!vkp_view_channels_last(job->in)) {
        return false;
    }
    /* Channels that fill no word take one each. */
    const bool packs =
        vkp_piece_words(scheduler, job->in, AXIS_C, 4) * vkp_piece_words(scheduler, &job->out, AXIS_C, 4) > 0;
    plan->lanes = packs ? 4 / vkp_view_element_bytes(job->in) : 1;
    plan->ragged = vkp_channel_lanes(scheduler, job->in) == 1;
    plan->wanted_units = takes_whole_lines(job, plan->ragged) ? LINE_WORDS : LINE_WORDS / 2;
    plan->units = vkp_min(size[AXIS_C] / plan->lanes,
                          vkp_min(plan->wanted_units, scheduler->device->max_invocations / size[AXIS_W]));
    const int64_t most_band_rows = 4;
    const int64_t both_rows_bytes = 8 * size[AXIS_W] * plan->units;
    plan->band_rows = vkp_min(most_band_rows, vkp_shared_room(scheduler) / both_rows_bytes);
    return plan->band_rows > 0;
}

static int64_t groups_in_image(const vkp_job *job, const columns *plan) {
    return vkp_ceil_divide(job->in[0].map.size[AXIS_C], plan->units * plan->lanes);
}

/* The tiles of window_planes cut a large plane among several groups, so they are faster unless whole planes fill the
 * device. They also hold long columns of narrow elements better. But they take ragged channels only slowly. */
static bool suits(const vkp_scheduler *scheduler, const vkp_job *job, const columns *plan) {
    const int64_t *size = job->in[0].map.size, groups = size[AXIS_N] * groups_in_image(job, plan);
    const int64_t most_rows = plan->lanes == 4 ? 32 : plan->lanes == 2 ? 40 : MOST_ROWS;
    if (plan->units < plan->wanted_units || vkp_is_brief(scheduler, job)) {
        return false;
    }
    return plan->units == LINE_WORDS ||
           (size[AXIS_W] <= MOST_HALF_LINE_COLUMNS && groups >= (plan->ragged ? 64 : 128) && size[AXIS_H] <= most_rows);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    columns plan;
    if (!plan_columns(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t cells = job->in[0].map.size[AXIS_H] * plan.lanes;
    if (cells * (vkp_slices_taps(job, &plan.slices) + 4 * (int64_t)plan.slices.count) >
        vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    return suits(scheduler, job, &plan) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    columns plan;
    if (!plan_columns(scheduler, job, &plan)) {
        return;
    }
    const int64_t *size = job->in[0].map.size;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_columns, plan.lanes == 1);
    vkp_draft_set_group(&draft, plan.units * size[AXIS_W]);
    vkp_draft_set_slices(&draft, job, &plan.slices);
    vkp_draft_set(&draft, K_LANES, plan.lanes);
    vkp_draft_set(&draft, K_UNITS, plan.units);
    vkp_draft_set(&draft, K_HELD_ROWS, plan.band_rows);
    vkp_emit_by_images(scheduler, job, &draft, groups_in_image(job, &plan), 1, 1);
}

const vkp_kernel vkp_kernel_window_columns = {"window_columns", fit, emit};
