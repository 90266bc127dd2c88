/* The kernel that takes any forward window. */
#include "constants/window_generic.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

#define LEAST_TAPS_PER_MEMBER 8

/* One pass's share of a window: the axes that it reduces, from `source` to `destination`. */
typedef struct window_share {
    bool walked[AXIS_COUNT];
    vkp_view source, destination;
    bool first, last;
    bool clears; /* It pools nothing, and writes the images past the count. */
} window_share;

static int64_t team_for(const vkp_scheduler *scheduler, const vkp_job *job, const window_share *share, int64_t taps) {
    /* Along a row, neighbouring members read neighbouring cells, where neighbouring outputs would not. */
    const bool along_rows = share->walked[AXIS_W] && !vkp_view_channels_last(job->in);
    const int64_t spacing = job->in[0].largest.size[AXIS_W] / job->out.largest.size[AXIS_W];
    const int64_t items = vkp_map_elements(&share->destination.largest);
    int64_t team = 1;
    while (
        !vkp_job_sums_in_order(job) && team < 256 && taps / team >= 2 * (int64_t)LEAST_TAPS_PER_MEMBER &&
        (items * team < vkp_resident_invocations(scheduler) / 2 || (along_rows && 2 * team <= vkp_min(spacing, 32)))) {
        team *= 2;
    }
    return team;
}

/* The results that lie in a piece of a letterbox. */
static vkp_region results_in(const vkp_scheduler *scheduler, const vkp_job *job, vkp_region piece) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const int64_t corner = scheduler->op->conversion.corner[axis];
        piece.begin[axis] = vkp_clamp(piece.begin[axis] - corner, 0, job->out.map.size[axis]);
        piece.end[axis] = vkp_clamp(piece.end[axis] - corner, 0, job->out.map.size[axis]);
    }
    return piece;
}

static void emit_share(vkp_scheduler *scheduler, const vkp_job *job, const window_share *share) {
    vkp_job step = *job;
    step.in[0].memory = share->source.memory;
    step.out.memory = share->destination.memory;
    step.converted = share->last ? job->converted : (vkp_view){.memory = 0};
    step.indices = share->last ? job->indices : (vkp_view){.memory = 0};
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, &step, vkp_shader_window_generic, share->last);
    vkp_pass_set(&builder, K_FROM_PARTIALS, !share->first);
    vkp_pass_set(&builder, K_TO_PARTIALS, !share->last);
    vkp_pass_set(&builder, K_CLEARS, share->clears);
    vkp_pass_set_float(&builder, K_UNUSED_BITS, vkp_unused_value(scheduler->op));
    int64_t taps = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set(&builder, K_WALKED + axis - AXIS_C, share->walked[axis]);
        taps *= share->walked[axis] ? vkp_window_reach(job, axis) : 1;
    }
    /* An item of an output image is a texel, with all its channels. */
    const bool texels = share->destination.memory == VIEW_IMAGE;
    const bool letterbox = share->last && scheduler->op->conversion.letterbox && vkp_view_present(&job->converted);
    vkp_region whole = vkp_map_whole(&share->destination.map);
    whole.end[AXIS_C] = texels ? 1 : whole.end[AXIS_C];
    const int64_t items_per_group = vkp_pass_set_team(scheduler, &builder, team_for(scheduler, job, share, taps), taps,
                                                      vkp_scheduler_loop_budget(scheduler) / (texels ? 4 : 1));
    if (vkp_job_sums_in_order(job) && taps > vkp_scheduler_loop_budget(scheduler)) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "a sum in order needs more iterations than the driver runs");
    }
    vkp_pass_count_images(scheduler, &builder, job);
    builder.pass.most_groups = share->clears ? 0 : builder.pass.most_groups;
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, whole, AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_region cells = letterbox ? results_in(scheduler, job, pieces.piece) : pieces.piece;
        cells.end[AXIS_C] = texels ? job->out.map.size[AXIS_C] : cells.end[AXIS_C];
        for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
            if (share->walked[axis] && cells.begin[axis] < cells.end[axis]) {
                vkp_window_to_cells(job, axis, &cells);
            }
        }
        vkp_pass_bind(&builder, SLOT_IN, &share->source, &cells, false);
        vkp_pass_bind(&builder, SLOT_OUT, &share->destination, &pieces.piece, true);
        vkp_pass_bind(&builder, SLOT_INDEX, &step.indices, &pieces.piece, true);
        vkp_pass_cover(scheduler, &builder, &pieces.piece, share->last && !texels && !letterbox ? &job->out.map : NULL,
                       items_per_group);
        vkp_emit(scheduler, &builder, &pieces);
    }
}

/* An axis at a time makes the cost of overlapping windows grow with their side, and spreads a huge one over the device.
 * Regions are left whole, so that their runs need no scratch and may overlap in time. */
static bool goes_by_axis(const vkp_scheduler *scheduler, const vkp_job *job) {
    int64_t taps = 1, overlap = 1, span = 0;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const int64_t reach = vkp_window_reach(job, axis);
        taps *= reach;
        overlap *= vkp_min(vkp_window_overlap(scheduler, job, axis), reach);
        span += (reach - 1) * job->stage->window.axis[axis].dilation * job->in[0].largest.stride[axis];
    }
    const bool too_wide = job->in[0].memory != VIEW_IMAGE &&
                          (uint64_t)((span + 1) * vkp_view_element_bytes(job->in)) > vkp_scheduler_range(scheduler) / 2;
    return !scheduler->request->regions && job->stage->reduction.kind != REDUCE_WEIGHTED &&
           !vkp_job_sums_in_order(job) && ((taps >= 49 && overlap >= 16) || taps > 4096 || too_wide);
}

void vkp_window_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    /* Axes of a single tap only move the coordinate, and go with the first pass. */
    int long_axes[AXIS_COUNT], long_count = 0;
    window_share share = {.source = job->in[0], .first = true};
    const bool by_axis = goes_by_axis(scheduler, job);
    for (int axis = AXIS_W; axis >= AXIS_C; axis--) {
        if (by_axis && vkp_window_reach(job, axis) > 1) {
            long_axes[long_count++] = axis;
        } else {
            share.walked[axis] = vkp_window_pools(job, axis);
        }
    }
    for (int i = 0; i + 1 < long_count; i++) {
        share.walked[long_axes[i]] = true;
        vkp_view shape = share.source;
        for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
            if (share.walked[axis]) {
                shape.map.size[axis] = job->out.map.size[axis];
                shape.largest.size[axis] = job->out.largest.size[axis];
            }
        }
        share.destination = vkp_scratch_like(scheduler, &shape, VKP_I64, vkp_view_channels_last(job->in));
        emit_share(scheduler, job, &share);
        share = (window_share){.source = share.destination};
    }
    if (long_count > 0) {
        share.walked[long_axes[long_count - 1]] = true;
    }
    share.destination = *vkp_stored_view(job);
    share.last = true;
    emit_share(scheduler, job, &share);
}

void vkp_window_clear_unused(vkp_scheduler *scheduler, const vkp_job *job) {
    if (scheduler->op->zero_unused_rows) {
        const window_share share = {.destination = *vkp_stored_view(job), .first = true, .last = true, .clears = true};
        emit_share(scheduler, job, &share);
    }
}
