/* Large windows that overlap little, each shared by a team of invocations. */
#include <string.h>

#include "constants/window_teams.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

/* These keep plain f32 sums accurate, and loops short. A member adds its loads in batches. */
#define MOST_LOADS_PER_MEMBER 256
#define MOST_CHUNKS 8192

#define MOST_LANES INT64_C(8)
#define TEAM_GROUP 256
#define SLICE_BYTES 64 /* The least of a cell that a group takes, if it has so much. */
#define WIDEST_SLICE_BYTES 128
#define LARGE_GROUP 1024 /* For a group that has a core to itself. */

/* The fewest loads that are worth a member. Each member costs a CPU a pass through every barrier. */
enum { ROW_MEMBER_LOADS = 3, CELL_MEMBER_LOADS = 6, CPU_MEMBER_LOADS = 256 };

/* From so many loads for each member, idle cores cost more than spreading the windows over them does. */
#define LONG_MEMBER_LOADS 32

typedef struct teams {
    vkp_stage stage;
    vkp_job job;
    int64_t lanes, words;
    bool whole_rows, unaligned;
    int64_t team, group_items, chunks;
    int64_t member_loads;
    int64_t most_taps; /* Of a window, at any size that the passes serve. */
    bool outgrown;     /* That may be far more than the teams were formed for. */
} teams;

static bool follows_rows(const vkp_map *map, int axis) {
    return map->size[axis] == 1 || map->stride[axis] == map->size[AXIS_W] * map->stride[AXIS_W];
}

/* A resized map may get other pads. */
static bool stays_global(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    return vkp_window_is_global(job, axis) &&
           (!scheduler->resizable || vkp_axis_of(job, axis)->adaptive || job->in[0].largest.size[axis] == 1);
}

/* A global window over packed rows is one long row, whose loads need no division. */
static void join_rows(const vkp_scheduler *scheduler, teams *plan) {
    vkp_map *now = &plan->job.in[0].map, *largest = &plan->job.in[0].largest;
    const bool column_major =
        vkp_view_present(&plan->job.indices) && scheduler->op->index_rule == INDEX_IN_TENSOR_COLUMN_MAJOR;
    if (column_major || !stays_global(scheduler, &plan->job, AXIS_W)) {
        return;
    }
    for (int axis = AXIS_H; axis >= AXIS_D && stays_global(scheduler, &plan->job, axis); axis--) {
        if (!follows_rows(largest, axis) || !vkp_may_assume(scheduler, TIER_PLAIN, follows_rows(now, axis))) {
            return;
        }
        now->size[AXIS_W] *= now->size[axis];
        largest->size[AXIS_W] *= largest->size[axis];
        now->size[axis] = largest->size[axis] = 1;
        plan->stage.window.axis[axis] = plan->stage.window.axis[AXIS_W] = GLOBAL_AXIS;
    }
}

/* Of one lane. */
static int64_t cells_per_load(const teams *plan) {
    return vkp_max(4 * plan->words / vkp_view_element_bytes(plan->job.in) / plan->lanes, 1);
}

/* The most loads that a window needs along an axis, on a map of these sizes. */
static int64_t loads_along(const teams *plan, const vkp_map *in, const vkp_map *out, int axis) {
    const vkp_window_axis *window = &plan->stage.window.axis[axis];
    const int64_t cells = in->size[axis];
    const int64_t reach = window->adaptive ? vkp_longest_part(cells, out->size[axis]) : vkp_min(window->size, cells);
    const int64_t per_load = axis == AXIS_W ? cells_per_load(plan) : 1;
    return vkp_ceil_divide(reach + (plan->unaligned ? per_load - 1 : 0), per_load);
}

static int64_t window_loads(const teams *plan, const vkp_map *in, const vkp_map *out) {
    return loads_along(plan, in, out, AXIS_D) * loads_along(plan, in, out, AXIS_H) * loads_along(plan, in, out, AXIS_W);
}

/* A row's vectors start and end outside it, so each image must end with a whole vector. */
static int64_t row_vector_words(const vkp_scheduler *scheduler, const vkp_view *in) {
    if (vkp_view_channels_last(in) || in->largest.stride[AXIS_W] != 1 || in->map.stride[AXIS_W] != 1) {
        return 0;
    }
    const vkp_view now = vkp_view_now(in);
    vkp_view largest = *in;
    largest.map = in->largest;
    /* Packed, any image is a whole number of cells. */
    const int64_t cell_bytes = scheduler->resizable ? vkp_view_cell_bytes(in) : 0;
    const int64_t planned = vkp_run_words(&largest, (int64_t)vkp_view_span(&largest, 1) | cell_bytes);
    const bool holds = vkp_run_words(&now, (int64_t)vkp_view_span(&now, 1)) >= planned;
    const int64_t words = planned > 1 && vkp_may_assume(scheduler, TIER_PLAIN, holds) ? planned : 1;
    return 4 * words > vkp_view_element_bytes(in) ? words : 0;
}

/* The greatest group up to `wanted` whose members' results fit shared memory. */
static int64_t fitting_group(const vkp_scheduler *scheduler, const teams *plan, int64_t wanted) {
    const int64_t member_bytes = (vkp_view_present(&plan->job.indices) ? 8 : 4) * plan->lanes;
    int64_t group = vkp_group_size(scheduler, wanted);
    while (!vkp_fits_shared(scheduler, group * member_bytes)) {
        group /= 2;
    }
    return group;
}

/* A group's integer sum must fit one word. */
static int64_t greatest_term(const vkp_job *job) {
    return !vkp_job_sums_integers(job) ? 1 : vkp_view_element_bytes(job->in) == 1 ? UINT8_MAX : -INT16_MIN;
}

/* With channels last, `side_by_side` teams read neighbouring vectors of a cell. */
static void form_teams(teams *plan, int64_t group, int64_t side_by_side) {
    const bool channels_last = vkp_view_channels_last(plan->job.in);
    const int64_t loads = window_loads(plan, &plan->job.in[0].largest, &plan->job.out.largest);
    /* Along whole rows, four members share a memory transaction. */
    const int64_t least_team = !channels_last && plan->whole_rows && plan->member_loads < 4 && loads > 4 ? 4 : 1;
    plan->team = vkp_min(group / side_by_side, vkp_max(loads / plan->member_loads, least_team));
    plan->team = channels_last ? plan->team : vkp_power_of_two_below(plan->team);
    plan->group_items = group / plan->team / side_by_side * side_by_side;

    const int64_t greatest = greatest_term(&plan->job);
    const int64_t most = vkp_min(INT32_MAX / (plan->team * cells_per_load(plan) * greatest), MOST_LOADS_PER_MEMBER);
    plan->chunks = vkp_ceil_divide(loads, plan->team * most);
}

static int64_t cell_items(const teams *plan) {
    return plan->job.out.map.size[AXIS_C] / plan->lanes;
}

static int64_t image_items(const teams *plan, const vkp_map *out) {
    return cell_items(plan) * out->size[AXIS_D] * out->size[AXIS_H] * out->size[AXIS_W];
}

static int64_t item_count(const teams *plan) {
    return vkp_max(plan->job.out.largest.size[AXIS_N] * image_items(plan, &plan->job.out.largest), 1);
}

static int64_t loads_per_member(const teams *plan) {
    return vkp_ceil_divide(window_loads(plan, &plan->job.in[0].largest, &plan->job.out.largest),
                           plan->team * plan->chunks);
}

/* A count takes the slot of the chunks. */
static bool may_have_chunks(const vkp_job *job) {
    return !vkp_view_present(&job->box_count);
}

/* The teams of a group that takes the least of each cell. */
static int64_t narrow_slice(const teams *plan, int64_t side_by_side) {
    return vkp_min(side_by_side, SLICE_BYTES / (plan->lanes * vkp_view_element_bytes(plan->job.in)));
}

/* Windows are long, and too few to fill the device. Groups that each take a narrow slice of the channels do that in
 * one pass: many small ones, or for the cheap sums one large group to a core. Between those, cores would get unequal
 * work. Otherwise groups share a window, and a second pass follows. */
static void spread(const vkp_scheduler *scheduler, teams *plan, int64_t side_by_side) {
    const int64_t vector_bytes = plan->lanes * vkp_view_element_bytes(plan->job.in);
    const int64_t cell_bytes = vkp_view_cell_bytes(plan->job.in), cores = vkp_resident_groups(scheduler, 1);
    const int64_t busy_members = vkp_resident_invocations(scheduler) / 2;
    for (int64_t bytes = WIDEST_SLICE_BYTES; bytes >= SLICE_BYTES && plan->stage.reduction.kind == REDUCE_SUM;
         bytes -= TRANSACTION_BYTES) {
        const int64_t slice = vkp_min(side_by_side, bytes / vector_bytes), slices = item_count(plan) / slice;
        if (2 * slices >= cores && slices <= cores && (bytes == SLICE_BYTES || cell_bytes % bytes == 0)) {
            form_teams(plan, fitting_group(scheduler, plan, LARGE_GROUP), slice);
            return;
        }
    }
    const int64_t slice = narrow_slice(plan, side_by_side);
    if (item_count(plan) / slice * TEAM_GROUP >= busy_members) {
        form_teams(plan, fitting_group(scheduler, plan, TEAM_GROUP), slice);
        return;
    }
    if (!may_have_chunks(&plan->job)) {
        form_teams(plan, fitting_group(scheduler, plan, LARGE_GROUP), slice);
        return;
    }
    const int64_t least_chunk_loads = 6;
    plan->chunks = vkp_max(plan->chunks, vkp_min(busy_members / (item_count(plan) * plan->team),
                                                 loads_per_member(plan) * plan->chunks / least_chunk_loads));
}

/* A resizable plan may be given fewer adaptive windows, and so longer ones. */
static bool may_outgrow(const vkp_job *job) {
    bool outgrows = false;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        outgrows = outgrows || job->longest_windows[axis] > vkp_usual_part(job, axis);
    }
    return outgrows;
}

/* The planned teams keep such windows while their members' loads stay few. Past that, a whole group takes each. */
static void fit_longer_windows(const vkp_scheduler *scheduler, teams *plan, int64_t side_by_side) {
    const int64_t room = plan->team * plan->chunks * MOST_LOADS_PER_MEMBER;
    const vkp_map one_window = {.size = {1, 1, 1, 1, 1}};
    if (window_loads(plan, &plan->job.in[0].largest, &one_window) <= room) {
        return;
    }
    if (vkp_may_assume(scheduler, TIER_NEAR_PLAN,
                       window_loads(plan, &plan->job.in[0].map, &plan->job.out.map) <= room)) {
        plan->most_taps = vkp_min(plan->most_taps, room * cells_per_load(plan));
        return;
    }
    const int64_t slice = narrow_slice(plan, side_by_side), team = fitting_group(scheduler, plan, TEAM_GROUP) / slice;
    if (team > plan->team) {
        plan->team = team;
        plan->group_items = slice;
    }
}

static void plan_teams(const vkp_scheduler *scheduler, const vkp_job *job, teams *plan) {
    *plan =
        (teams){.stage = *job->stage, .job = *job, .lanes = vkp_min(vkp_channel_lanes(scheduler, job->in), MOST_LANES)};
    plan->job.stage = &plan->stage;
    const int64_t gpu_loads = vkp_view_channels_last(job->in) ? CELL_MEMBER_LOADS : ROW_MEMBER_LOADS;
    plan->member_loads = vkp_is_cpu(scheduler) ? CPU_MEMBER_LOADS : gpu_loads;
    join_rows(scheduler, plan);
    const vkp_view *in = plan->job.in;
    plan->words = plan->lanes > 1 ? plan->lanes * vkp_view_element_bytes(in) / 4 : row_vector_words(scheduler, in);
    plan->whole_rows = stays_global(scheduler, &plan->job, AXIS_W);
    plan->unaligned = plan->lanes == 1 && cells_per_load(plan) > 1 &&
                      (!plan->whole_rows || vkp_vector_words(scheduler, in, AXIS_W, 16) < plan->words);

    const int64_t side_by_side = vkp_view_channels_last(job->in) ? vkp_min(cell_items(plan), 32) : 1;
    form_teams(plan, fitting_group(scheduler, plan, TEAM_GROUP), side_by_side);
    if (item_count(plan) <= vkp_resident_groups(scheduler, 2) * plan->group_items &&
        loads_per_member(plan) * plan->chunks >= LONG_MEMBER_LOADS) {
        spread(scheduler, plan, side_by_side);
    } else if (plan->team == TEAM_GROUP) { /* Larger teams, until they fill half the device. */
        const int64_t members = vkp_resident_invocations(scheduler) / 2 / item_count(plan);
        form_teams(plan,
                   fitting_group(scheduler, plan, vkp_power_of_two_below(vkp_clamp(members, TEAM_GROUP, LARGE_GROUP))),
                   side_by_side);
    }
    plan->most_taps = vkp_window_reach(job, AXIS_D) * vkp_window_reach(job, AXIS_H) * vkp_window_reach(job, AXIS_W);
    plan->outgrown = may_outgrow(job);
    if (plan->outgrown) {
        fit_longer_windows(scheduler, plan, side_by_side);
    }
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(!vkp_window_pools(job, AXIS_C), "windows within a channel")
    NEED(job->stage->reduction.kind != REDUCE_WEIGHTED && job->in[0].map.type == job->out.map.type,
         "no weights, and an output of the input's type")
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        NEED(vkp_axis_of(job, axis)->dilation == 1, "windows without dilation")
    }
    teams plan;
    plan_teams(scheduler, job, &plan);
    const int64_t partials = vkp_map_elements(&job->out.largest) * plan.chunks;
    NEED(!plan.outgrown || plan.most_taps <= INT32_MAX / greatest_term(job), "shorter sums")
    NEED(plan.most_taps <= INT32_MAX / 2 && plan.chunks <= (may_have_chunks(job) ? MOST_CHUNKS : 1), "smaller windows")
    NEED(plan.chunks == 1 || (uint64_t)partials <= vkp_scheduler_range(scheduler) / 8, BUFFERS_NEED)
    NEED(vkp_fits_loops(scheduler, plan.most_taps / (plan.team * plan.chunks)), LOOPS_NEED)
    return NULL;
}

static void emit_pass(vkp_scheduler *scheduler, const teams *plan, const vkp_view *partials, bool merges) {
    const vkp_job *job = &plan->job;
    const vkp_map *in = &job->in[0].map, *out = &job->out.map;
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_teams, true);
    const int64_t each = loads_per_member(plan);
    /* A large group has few registers for each member. A resized window would leave the last of a long round idle. */
    const int64_t most_in_flight =
        plan->team * plan->group_items > TEAM_GROUP || (scheduler->resizable && each <= 8) ? 4 : 8;
    vkp_pass_set_group(&builder, plan->team * plan->group_items);
    vkp_pass_set(&builder, K_TEAM, plan->team);
    vkp_pass_set(&builder, K_LANES, plan->lanes);
    vkp_pass_set(&builder, K_IN_WORDS, plan->words);
    vkp_pass_set(&builder, K_ROW_LOADS, loads_along(plan, in, out, AXIS_W));
    vkp_pass_set(&builder, K_WINDOW_ROWS, loads_along(plan, in, out, AXIS_H));
    vkp_pass_set(&builder, K_WINDOW_LOADS, window_loads(plan, in, out));
    vkp_pass_set(&builder, K_CHUNKS, plan->chunks);
    vkp_pass_set(&builder, K_MERGES, merges);
    vkp_pass_set(&builder, K_UNALIGNED_ROWS, plan->unaligned);
    vkp_pass_set(&builder, K_LOADS_IN_FLIGHT, vkp_even_share(each, most_in_flight));
    vkp_pass_set(&builder, K_MANY_TERMS, plan->outgrown);
    vkp_pass_bind(&builder, SLOT_EXTRA, partials, NULL, true);
    const uint32_t extent[AXIS_COUNT] = {1, (uint32_t)plan->lanes, 1, 1, 1};
    memcpy(builder.pass.item_extent, extent, sizeof extent);
    vkp_emit_by_images(scheduler, job, &builder, image_items(plan, out), plan->group_items, merges ? 1 : plan->chunks);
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
        const int64_t group = vkp_group_size(scheduler, TEAM_GROUP);
        const int64_t member_chunks = 4;
        plan.lanes = 1;
        plan.team = vkp_power_of_two_below(vkp_min(vkp_max(plan.chunks / member_chunks, 1), group));
        plan.group_items = group / plan.team;
        emit_pass(scheduler, &plan, &partials, true);
    }
}

const vkp_kernel vkp_kernel_window_teams = {"window_teams", lack, emit, .takes_regions = true};
