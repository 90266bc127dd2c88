/* Windows of stride 1, and whole spatial pyramids, over tiles in shared memory: small planes whole, large ones in parts
 * that overlap. */
#include "kernels/fast.h"
#include "kernels/plane_tiles.h"
#include "kernels/slices.h"
#include "kernels/window.h"

typedef struct planes {
    vkp_slices slices;
    vkp_plane_tiles tiles;
} planes;

static bool plan_planes(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    return (job->kind == JOB_WINDOW || (job->kind == JOB_WINDOW_SLICES && !vkp_view_present(&job->indices))) &&
           job->stage->reduction.kind != REDUCE_WEIGHTED && vkp_order_slices(scheduler, job, &plan->slices) &&
           vkp_plan_plane_tiles(scheduler, job, &plan->slices.stages[plan->slices.count - 1]->window, &plan->tiles);
}

/* Whether one window is faster here than in blocks, or an axis at a time. */
static bool suits(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_plane_tiles *tiles) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    const int64_t rows = vkp_window_reach(scheduler, job, AXIS_H), columns = vkp_window_reach(scheduler, job, AXIS_W);
    const bool narrow = vkp_view_element_bytes(job->in) < 4;
    if (!tiles->packed || (tiles->channels_last && narrow && tiles->lanes == 1)) {
        /* A window that is nearly the whole map has few outputs, and needs little of what a line gives. */
        const bool dense = 2 * outputs[AXIS_H] > size[AXIS_H] && 2 * outputs[AXIS_W] > size[AXIS_W];
        /* Two passes are cheap only over plain f32. */
        const bool two_passes_win = tiles->wasteful && !narrow && !vkp_view_present(&job->indices);
        return dense && !two_passes_win && vkp_min(rows, columns) >= (tiles->channels_last && tiles->lanes > 1 ? 5 : 6);
    }
    const bool ragged = !tiles->channels_last && vkp_piece_words(scheduler, job->in, AXIS_W, 16) < 2;
    return rows * columns > 9 || (ragged && tiles->words > 0 && narrow);
}

static vkp_fit fit_forward(const vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t passes =
        16 * (int64_t)plan.slices.count + (vkp_job_uses_keys(job) ? vkp_slices_taps(job, &plan.slices) : 0);
    const int64_t outputs = vkp_ceil_divide(plan.tiles.tile_words * plan.tiles.lanes, plan.tiles.group);
    if (outputs * passes > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    return plan.slices.count > 1 || suits(scheduler, job, &plan.tiles) ? FIT_GOOD : FIT_POOR;
}

static void emit_forward(vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return;
    }
    const vkp_plane_tiles *tiles = &plan.tiles;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_planes, tiles->words == 0);
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set_tiles(&draft, tiles);
    vkp_draft_set_slices(&draft, job, &plan.slices);
    const bool apart = vkp_is_brief(scheduler, job);
    vkp_draft_set(&draft, K_SLICES_APART, apart);
    vkp_emit_by_images(scheduler, job, &draft, tiles->per_image * (apart ? plan.slices.count : 1), 1, 1);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_stage mirrored;
    const vkp_job forward = vkp_window_as_forward(scheduler, job, &mirrored);
    return fit_forward(scheduler, &forward);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_stage mirrored;
    const vkp_job forward = vkp_window_as_forward(scheduler, job, &mirrored);
    emit_forward(scheduler, &forward);
}

const vkp_kernel vkp_kernel_window_planes = {"window_planes", fit, emit};
