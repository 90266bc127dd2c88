/* Overlapping windows on regions: an axis at a time, in shared memory. Without scratch, runs may overlap in time. */
#include "constants/window_sweeps.h"
#include "kernels/list.h"
#include "kernels/window/window.h"
#include "passes/fast.h"

#define PARTIAL_BYTES 8
#define GROUP_INVOCATIONS 256
#define NEIGHBOURING_CHANNELS 16
/* Walking each window whole takes no barrier and no shared memory, so sweeps must save this factor of its work. */
#define LEAST_SAVING 3

typedef struct sweeps {
    bool layers_apart;           /* Otherwise the first sweep takes layers and rows together. */
    int64_t outputs[AXIS_COUNT]; /* Of one tile. */
} sweeps;

static int64_t window_extent(const vkp_job *job, int axis) {
    return (int64_t)(vkp_axis_of(job, axis)->size - 1) * vkp_axis_of(job, axis)->dilation + 1;
}

static int64_t cells_under(const vkp_job *job, const sweeps *plan, int axis) {
    return vkp_min((plan->outputs[axis] - 1) * vkp_axis_of(job, axis)->stride + window_extent(job, axis),
                   job->in[0].largest.size[axis]);
}

/* The partial results that a tile's sweep along `axis` gives. */
static int64_t sweep_items(const vkp_job *job, const sweeps *plan, int axis) {
    const int64_t layer_rows = plan->layers_apart ? cells_under(job, plan, AXIS_H) : 0;
    return plan->outputs[AXIS_C] * (axis == AXIS_D ? layer_rows : plan->outputs[AXIS_H]) *
           (axis == AXIS_W ? plan->outputs[AXIS_W] : cells_under(job, plan, AXIS_W));
}

static int64_t held_partials(const vkp_job *job, const sweeps *plan) {
    return sweep_items(job, plan, AXIS_D) + sweep_items(job, plan, AXIS_H);
}

/* The loop passes of a tile's sweeps in each of `invocations`. */
static int64_t sweep_passes(const vkp_scheduler *scheduler, const vkp_job *job, const sweeps *plan,
                            int64_t invocations) {
    int64_t passes = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const int64_t layers = axis == AXIS_H && !plan->layers_apart ? vkp_window_reach(scheduler, job, AXIS_D) : 1;
        passes += vkp_ceil_divide(sweep_items(job, plan, axis), invocations) *
                  (layers * vkp_window_reach(scheduler, job, axis) + 1);
    }
    return passes;
}

static int64_t passes_per_output(const vkp_scheduler *scheduler, const vkp_job *job, const sweeps *plan) {
    return sweep_passes(scheduler, job, plan, 1) / sweep_items(job, plan, AXIS_W);
}

/* Doubles the tile along an axis, up to `most` outputs; false if that would hold more partial results than `room`. */
static bool grow(const vkp_job *job, sweeps *plan, int axis, int64_t most, int64_t room) {
    sweeps larger = *plan;
    larger.outputs[axis] = vkp_min(vkp_min(2 * plan->outputs[axis], most), job->out.largest.size[axis]);
    const bool grows = larger.outputs[axis] > plan->outputs[axis] && held_partials(job, &larger) <= room;
    *plan = grows ? larger : *plan;
    return grows;
}

/* A tile first grows until its halo is at most half its cells, and then until it keeps its group busy. */
static bool choose_tile(const vkp_scheduler *scheduler, const vkp_job *job, sweeps *plan) {
    const int64_t room = vkp_shared_room(scheduler) / PARTIAL_BYTES;
    if (held_partials(job, plan) > room) {
        return false;
    }
    const int64_t rows = plan->layers_apart ? vkp_window_overlap(scheduler, job, AXIS_H) : 1;
    for (bool grew = true; grew;) {
        grew = grow(job, plan, AXIS_W, vkp_window_overlap(scheduler, job, AXIS_W), room);
        grew |= grow(job, plan, AXIS_H, rows, room);
    }
    while (vkp_view_channels_last(job->in) && grow(job, plan, AXIS_C, NEIGHBOURING_CHANNELS, room)) {
    }
    static const int axes[] = {AXIS_W, AXIS_H, AXIS_C};
    for (int i = 0; i < 3; i++) {
        while (grow(job, plan, axes[i], INT32_MAX, vkp_min(room, INT64_C(2) * GROUP_INVOCATIONS))) {
        }
        plan->outputs[axes[i]] = vkp_even_share(job->out.largest.size[axes[i]], plan->outputs[axes[i]]);
    }
    const int64_t group = vkp_group_size(scheduler, GROUP_INVOCATIONS);
    return sweep_passes(scheduler, job, plan, group) <= vkp_scheduler_loop_budget(scheduler);
}

static bool serves(const vkp_job *job) {
    bool plain = job->kind == JOB_WINDOW && job->stage->reduction.kind != REDUCE_WEIGHTED &&
                 !vkp_window_pools(job, AXIS_C) && vkp_map_elements(&job->in[0].largest) > 0 &&
                 vkp_map_elements(&job->out.largest) > 0;
    for (int axis = AXIS_D; plain && axis <= AXIS_W; axis++) {
        /* The shader adds a window's extent to a coordinate. */
        plain = !vkp_axis_of(job, axis)->adaptive && window_extent(job, axis) <= INT32_MAX / 2;
    }
    return plain;
}

static bool plan_sweeps(const vkp_scheduler *scheduler, const vkp_job *job, sweeps *plan) {
    *plan = (sweeps){.outputs = {1, 1, 1, 1, 1}};
    if (!serves(job)) {
        return false;
    }
    sweeps apart = *plan;
    apart.layers_apart = true;
    const bool together_fits = choose_tile(scheduler, job, plan);
    if (vkp_window_reach(scheduler, job, AXIS_D) > 1 && choose_tile(scheduler, job, &apart) &&
        (!together_fits || passes_per_output(scheduler, job, &apart) < passes_per_output(scheduler, job, plan))) {
        *plan = apart;
        return true;
    }
    return together_fits;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    sweeps plan;
    if (!plan_sweeps(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    int64_t taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        taps *= vkp_window_reach(scheduler, job, axis);
    }
    const bool saves = LEAST_SAVING * passes_per_output(scheduler, job, &plan) <= taps;
    return scheduler->request->regions && saves ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    sweeps plan;
    if (!plan_sweeps(scheduler, job, &plan)) {
        return;
    }
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_sweeps, true);
    vkp_pass_set_group(&builder, vkp_group_size(scheduler, GROUP_INVOCATIONS));
    vkp_pass_set(&builder, K_WALKED + AXIS_H - AXIS_C, !plan.layers_apart && vkp_window_pools(job, AXIS_H));
    vkp_pass_set(&builder, K_WALKED + AXIS_W - AXIS_C, false);
    vkp_pass_set(&builder, K_SWEPT_ROWS, plan.layers_apart ? cells_under(job, &plan, AXIS_H) : 0);
    vkp_pass_set(&builder, K_SWEPT_COLUMNS, cells_under(job, &plan, AXIS_W));
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set(&builder, K_SWEPT_OUTPUTS + axis - AXIS_C, plan.outputs[axis]);
        builder.pass.item_extent[axis] = (uint32_t)plan.outputs[axis];
    }
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&job->out.map), AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_region cells = pieces.piece;
        for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
            vkp_window_to_cells(job, axis, &cells);
        }
        vkp_pass_bind(&builder, SLOT_IN, job->in, &cells, false);
        vkp_pass_bind(&builder, SLOT_OUT, &job->out, &pieces.piece, true);
        vkp_pass_bind(&builder, SLOT_INDEX, &job->indices, &pieces.piece, true);
        vkp_pass_cover(scheduler, &builder, &pieces.piece, NULL, 1);
        vkp_emit(scheduler, &builder, &pieces);
    }
}

const vkp_kernel vkp_kernel_window_sweeps = {"window_sweeps", fit, emit, .takes_regions = true};
