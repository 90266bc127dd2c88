/* Large windows that overlap little, each shared by a team of invocations. */
#include "kernels/fast.h"
#include "kernels/window.h"

/* Keeps a member's plain f32 sum accurate, and its loop short. */
#define MOST_LOADS_PER_MEMBER 64

typedef struct teams {
    vkp_stage stage;
    vkp_job job;
    int64_t lanes, words;
    int64_t team, group_items, chunks;
} teams;

static bool is_global(const vkp_job *job, int axis) {
    const vkp_window_axis *window = &job->stage->window.axis[axis];
    const bool covers = window->size == job->in[0].map.size[axis] && window->pad_before == 0 && window->dilation == 1;
    return job->out.map.size[axis] == 1 && (window->adaptive || covers);
}

/* A global window over packed rows is one long row, whose loads need no division. A resized map may keep its pitch,
 * and so stop being packed. */
static void join_rows(const vkp_scheduler *scheduler, teams *plan) {
    vkp_map *in = &plan->job.in[0].map;
    const bool column_major =
        vkp_view_present(&plan->job.indices) && scheduler->op->index_rule == INDEX_IN_TENSOR_COLUMN_MAJOR;
    if (scheduler->resizable || column_major || !is_global(&plan->job, AXIS_W)) {
        return;
    }
    for (int axis = AXIS_H; axis >= AXIS_D && is_global(&plan->job, axis); axis--) {
        if (in->size[axis] > 1 && in->stride[axis] != in->size[AXIS_W] * in->stride[AXIS_W]) {
            return;
        }
        in->size[AXIS_W] *= in->size[axis];
        in->size[axis] = 1;
        plan->job.in[0].largest = *in;
        plan->stage.window.axis[axis] = plan->stage.window.axis[AXIS_W] =
            (vkp_window_axis){.size = 1, .stride = 1, .dilation = 1, .adaptive = true};
    }
}

/* The most loads that a window needs along an axis, on a map of these sizes. */
static int64_t loads_along(const teams *plan, const vkp_map *in, const vkp_map *out, int axis) {
    const vkp_window_axis *window = &plan->stage.window.axis[axis];
    const int64_t cells = in->size[axis], outputs = out->size[axis];
    const int64_t reach =
        vkp_min(window->adaptive ? cells / outputs + (cells % outputs == 0 ? 0 : 2) : window->size, cells);
    const int64_t per_piece = 4 * plan->words / (int64_t)vkp_type_size(in->type);
    return axis == AXIS_W && plan->lanes == 1 && per_piece > 1 ? (reach + per_piece - 2) / per_piece + 1 : reach;
}

static int64_t window_loads(const teams *plan, const vkp_map *in, const vkp_map *out) {
    return loads_along(plan, in, out, AXIS_D) * loads_along(plan, in, out, AXIS_H) * loads_along(plan, in, out, AXIS_W);
}

/* A row's pieces start and end outside it, so each image must end with a whole piece. */
static int64_t row_piece_words(const vkp_scheduler *scheduler, const vkp_view *in) {
    if (vkp_view_channels_last(in) || in->largest.stride[AXIS_W] != 1 || in->map.stride[AXIS_W] != 1) {
        return 0;
    }

    const int64_t bits = vkp_view_alignment(in, AXIS_C, AXIS_W) | (int64_t)vkp_view_span(in, 1);
    const int64_t words = scheduler->resizable ? 1 : vkp_max((bits & -bits) / 4, 1);
    return 4 * words > vkp_view_element_bytes(in) ? words : 0;
}

static void plan_teams(const vkp_scheduler *scheduler, const vkp_job *job, teams *plan) {
    *plan = (teams){.stage = *job->stage, .job = *job, .lanes = vkp_min(vkp_channel_lanes(scheduler, job->in), 8)};
    plan->job.stage = &plan->stage;
    join_rows(scheduler, plan);
    const vkp_view *in = plan->job.in;
    plan->words = plan->lanes > 1 ? plan->lanes * vkp_view_element_bytes(in) / 4 : row_piece_words(scheduler, in);

    const int64_t team_group = 256;
    const int64_t member_loads = vkp_view_channels_last(job->in) ? 6 : 3;
    const int64_t busy_groups = 512;
    const int64_t group =
        vkp_group_size(scheduler, vkp_fits_shared(scheduler, 8 * team_group * plan->lanes) ? team_group : 128);
    const int64_t loads = window_loads(plan, &in->largest, &job->out.largest);
    const int64_t items = vkp_max(vkp_map_elements(&job->out.largest) / plan->lanes, 1);
    const int64_t wanted_team = vkp_max(loads / member_loads, 1);
    if (vkp_view_channels_last(job->in)) {
        const int64_t side_by_side = vkp_min(in->map.size[AXIS_C] / plan->lanes, 32);
        plan->team = vkp_min(group / side_by_side, wanted_team);
        plan->group_items = group / plan->team / side_by_side * side_by_side;
    } else {
        plan->team = vkp_power_of_two_below(vkp_min(group, wanted_team));
        plan->group_items = group / plan->team;
    }
    const int64_t groups = vkp_ceil_divide(items, plan->group_items), each = vkp_ceil_divide(loads, plan->team);
    const int64_t spreading =
        groups * 2 <= busy_groups && each >= 32 ? vkp_min(busy_groups / groups, each / member_loads) : 1;
    plan->chunks = vkp_max(spreading, vkp_ceil_divide(each, MOST_LOADS_PER_MEMBER));
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || vkp_window_pools(job, AXIS_C) || job->stage->reduction.kind == REDUCE_WEIGHTED ||
        job->in[0].map.type != job->out.map.type || !vkp_job_fits_buffers(scheduler, job, 1)) {
        return FIT_NONE;
    }
    int64_t overlap = 1, taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (job->stage->window.axis[axis].dilation != 1) {
            return FIT_NONE;
        }
        overlap *= job->stage->window.axis[axis].adaptive ? 1 : vkp_window_overlap(scheduler, job, axis);
        taps *= vkp_window_reach(scheduler, job, axis);
    }
    teams plan;
    plan_teams(scheduler, job, &plan);
    const int64_t partial_bytes = vkp_map_elements(&job->out.largest) / 4 * plan.chunks;
    if (taps > INT32_MAX / 2 || taps / (plan.team * plan.chunks) > vkp_scheduler_loop_budget(scheduler) ||
        plan.chunks > 128 * (int64_t)MOST_LOADS_PER_MEMBER ||
        (plan.chunks > 1 && (uint64_t)(partial_bytes + plan.chunks) > vkp_scheduler_range(scheduler) / 32)) {
        return FIT_NONE;
    }
    return overlap <= 9 ? FIT_GOOD : FIT_POOR;
}

static void emit_pass(vkp_scheduler *scheduler, const teams *plan, const vkp_view *partials, bool merges) {
    const vkp_job *job = &plan->job;
    const vkp_map *in = &job->in[0].map, *out = &job->out.map;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_teams, true);
    const int64_t each =
        vkp_ceil_divide(window_loads(plan, &job->in[0].largest, &job->out.largest), plan->team * plan->chunks);
    const int64_t most_in_flight = 8;
    vkp_draft_set_group(&draft, plan->team * plan->group_items);
    vkp_draft_set(&draft, K_TEAM, plan->team);
    vkp_draft_set(&draft, K_LANES, plan->lanes);
    vkp_draft_set(&draft, K_IN_WORDS, plan->words);
    vkp_draft_set(&draft, K_ROW_LOADS, loads_along(plan, in, out, AXIS_W));
    vkp_draft_set(&draft, K_WINDOW_ROWS, loads_along(plan, in, out, AXIS_H));
    vkp_draft_set(&draft, K_WINDOW_LOADS, window_loads(plan, in, out));
    vkp_draft_set(&draft, K_CHUNKS, plan->chunks);
    vkp_draft_set(&draft, K_MERGES, merges);
    vkp_draft_set(&draft, K_LOADS_IN_FLIGHT, vkp_ceil_divide(each, vkp_ceil_divide(each, most_in_flight)));
    vkp_draft_bind(&draft, SLOT_EXTRA, partials, NULL, true);
    const int64_t items = out->size[AXIS_C] / plan->lanes * out->size[AXIS_D] * out->size[AXIS_H] * out->size[AXIS_W];
    vkp_emit_by_images(scheduler, job, &draft, items, plan->group_items, merges ? 1 : plan->chunks);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    teams plan;
    plan_teams(scheduler, job, &plan);
    vkp_view partials = {.memory = PASS_SCRATCH};
    if (plan.chunks > 1) {
        vkp_view shape = job->out;
        shape.map.size[AXIS_N] *= plan.chunks;
        shape.largest.size[AXIS_N] *= plan.chunks;
        partials = vkp_scratch_like(scheduler, &shape, VKP_I64, vkp_view_channels_last(job->in));
    }
    emit_pass(scheduler, &plan, &partials, false);
    if (plan.chunks > 1) {
        const int64_t group = vkp_group_size(scheduler, 256);
        plan.lanes = 1;
        plan.team = vkp_power_of_two_below(vkp_min(vkp_max(plan.chunks / 2, 1), group));
        plan.group_items = group / plan.team;
        emit_pass(scheduler, &plan, &partials, true);
    }
}

const vkp_kernel vkp_kernel_window_teams = {"window_teams", fit, emit};
