/* Windows on pixels, each read whole by a team. */
#include "constants/image_windows.h"
#include "kernels/image/pixels.h"
#include "kernels/list.h"
#include "kernels/window/window.h"
#include "shaders/image/interface.h"

#define TILE_COLUMNS 16
#define LEAST_TAPS_EACH 8 /* Of a member. With fewer, finding its window is most of its work. */
#define WIDEST_TEAM 32
/* A team of this size keeps the texels of neighbouring invocations together, so it pays on a full device too. */
#define USUAL_TEAM 8

/* More fetches in flight cost more in registers than they gain. Those of a resizable plan are not all made. */
#define MOST_BATCH_COLUMNS 4
#define MOST_BATCH_TAPS 12
#define MOST_RESIZABLE_BATCH_TAPS 18

/* A merging pass pays only if it spreads each window over this many groups. */
#define LEAST_CHUNKS 2

typedef struct extent {
    int64_t rows, columns;
} extent;

typedef struct windows {
    extent usual, team, chunks, batch;
    vkp_pixel_tile tile;
} windows;

static int64_t area(extent size) {
    return size.rows * size.columns;
}

/* The largest window at these sizes, or also at any smaller input. */
static extent window_at(const vkp_job *job, const vkp_map *input, const vkp_map *output, bool or_smaller) {
    int64_t taps[2];
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const int64_t cells = input->size[axis], outputs = output->size[axis];
        const int64_t adaptive = or_smaller ? vkp_ceil_divide(cells, outputs) + 1 : vkp_longest_part(cells, outputs);
        taps[axis - AXIS_H] =
            vkp_min(vkp_axis_of(job, axis)->adaptive ? adaptive : vkp_axis_of(job, axis)->size, cells);
    }
    return (extent){taps[0], taps[1]};
}

static extent team_of(extent window, int64_t members) {
    members = vkp_power_of_two_below(vkp_clamp(area(window) / LEAST_TAPS_EACH, 1, vkp_min(members, PIXEL_GROUP)));
    const int64_t columns =
        vkp_min(vkp_power_of_two_below(vkp_max(window.columns / 2, 1)), vkp_min(members, WIDEST_TEAM));
    const int64_t rows = vkp_min(members / columns, vkp_power_of_two_below(window.rows));
    return (extent){rows, members / rows};
}

/* Chunks fill half the device: more would only lengthen the merging pass. */
static extent chunks_for(const vkp_scheduler *scheduler, const vkp_job *job, const windows *plan, int64_t members) {
    const int64_t chunks = vkp_min(members, area(plan->usual) / LEAST_TAPS_EACH) / 2 / PIXEL_GROUP;
    if (area(plan->team) < PIXEL_GROUP || chunks < LEAST_CHUNKS || vkp_view_present(&job->box_count) ||
        scheduler->device->max_groups < vkp_resident_invocations(scheduler) / PIXEL_GROUP) {
        return (extent){1, 1};
    }
    const int64_t rows = vkp_min(chunks, vkp_ceil_divide(plan->usual.rows, plan->team.rows));
    return (extent){rows, chunks / rows};
}

static windows plan_windows(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_map *input = &job->in[0].largest, *output = &job->out.largest;
    const int64_t pixels = vkp_map_elements(&vkp_stored_view(job)->largest) / vkp_pixel_lanes(job);
    const int64_t members =
        vkp_max(vkp_resident_invocations(scheduler) / pixels, vkp_is_cpu(scheduler) ? 1 : USUAL_TEAM);
    windows plan = {window_at(job, input, output, scheduler->resizable)};
    plan.team = team_of(plan.usual, members);
    plan.tile = vkp_pixel_tile_of(job, PIXEL_GROUP / area(plan.team), TILE_COLUMNS);
    plan.chunks = chunks_for(scheduler, job, &plan, members);
    const extent each = {vkp_ceil_divide(plan.usual.rows, plan.team.rows * plan.chunks.rows),
                         vkp_ceil_divide(plan.usual.columns, plan.team.columns * plan.chunks.columns)};
    const int64_t most_taps = scheduler->resizable ? MOST_RESIZABLE_BATCH_TAPS : MOST_BATCH_TAPS;
    plan.batch.columns = vkp_even_share(each.columns, MOST_BATCH_COLUMNS);
    plan.batch.rows = vkp_even_share(each.rows, most_taps / plan.batch.columns);
    return plan;
}

static extent batch_reach(const windows *plan, extent team) {
    return (extent){team.rows * plan->chunks.rows * plan->batch.rows,
                    team.columns * plan->chunks.columns * plan->batch.columns};
}

static int64_t batches_of(const windows *plan, extent window, extent team) {
    const extent reach = batch_reach(plan, team);
    return vkp_ceil_divide(window.rows, reach.rows) * vkp_ceil_divide(window.columns, reach.columns);
}

/* The largest window of any size that these passes may run at. */
static extent widest_window(const vkp_job *job) {
    return (extent){vkp_window_reach(job, AXIS_H), vkp_window_reach(job, AXIS_W)};
}

static bool has_full_windows(const vkp_scheduler *scheduler, const vkp_job *job) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        const int64_t last =
            (job->out.map.size[axis] - 1) * window->stride + (int64_t)(window->size - 1) * window->dilation;
        if (window->adaptive || window->pad_before > 0 || last >= job->in[0].map.size[axis]) {
            return false;
        }
    }
    return !scheduler->resizable;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(job->stage->reduction.kind != REDUCE_WEIGHTED && vkp_axis_of(job, AXIS_W)->resampling == RESAMPLE_NONE,
         "no weights or resampling")
    NEED_ALL(vkp_pixels_lack(scheduler, job))
    const windows plan = plan_windows(scheduler, job);
    const extent widest = widest_window(job);
    /* Windows that outgrow the usual size share the cells of one, so a tile of them takes about as long. */
    const int64_t batches =
        vkp_max(batches_of(&plan, plan.usual, plan.team), batches_of(&plan, widest, team_of(widest, PIXEL_GROUP)));
    NEED(job->stage->reduction.kind != REDUCE_MAX || area(widest) <= ZERO_KEYS, "smaller windows")
    NEED(vkp_fits_loops(scheduler, 3 * batches), LOOPS_NEED)
    return vkp_pixel_windows_lack(scheduler, job, plan.tile);
}

static void set_extent(vkp_pass_builder *builder, int rows, int columns, extent size, bool varies) {
    vkp_pass_set_size(builder, rows, size.rows, varies);
    vkp_pass_set_size(builder, columns, size.columns, varies);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const windows plan = plan_windows(scheduler, job);
    const extent window = window_at(job, &job->in[0].map, &job->out.map, false), reach = batch_reach(&plan, plan.team);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_image_windows, false);
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set_pixels(scheduler, job, &builder, plan.tile);
    const extent widest = widest_window(job);
    const bool outgrown = widest.rows > plan.usual.rows || widest.columns > plan.usual.columns;
    vkp_pass_set(&builder, K_HAS_TEAMS, outgrown || area(plan.team) > 1);
    set_extent(&builder, K_WINDOW_ROWS, K_WINDOW_COLUMNS, outgrown ? window : plan.usual, outgrown);
    set_extent(&builder, K_TEAM_ROWS, K_TEAM_COLUMNS, outgrown ? team_of(window, PIXEL_GROUP) : plan.team, outgrown);
    set_extent(&builder, K_BATCH_ROWS, K_BATCH_COLUMNS, plan.batch, false);
    set_extent(&builder, K_CHUNK_ROWS, K_CHUNK_COLUMNS, plan.chunks, false);
    vkp_pass_set(&builder, K_MANY_TERMS, outgrown || batches_of(&plan, plan.usual, plan.team) > PLAIN_TERMS / 4);
    vkp_pass_set(&builder, K_FULL_BATCHES,
                 has_full_windows(scheduler, job) && window.rows % reach.rows == 0 &&
                     window.columns % reach.columns == 0);
    const vkp_pixel_grid grid = vkp_pixel_grid_of(job, &vkp_stored_view(job)->map, plan.tile);
    if (area(plan.chunks) > 1) {
        const int64_t bytes = 16 * area(plan.chunks);
        const vkp_pixel_grid most = vkp_pixel_grid_of(job, &vkp_stored_view(job)->largest, plan.tile);
        const vkp_view partials =
            vkp_scratch_bytes(scheduler, bytes * grid.x * grid.y * grid.z, bytes * most.x * most.y * most.z);
        vkp_pass_builder chunks = builder;
        vkp_pass_bind(&chunks, SLOT_OUT, &partials, NULL, true);
        vkp_pass_bind(&chunks, SLOT_EXTRA, &partials, NULL, true);
        vkp_emit_pixel_grid(scheduler, job, &chunks,
                            (vkp_pixel_grid){grid.x * plan.chunks.columns, grid.y * plan.chunks.rows, grid.z});
        vkp_pass_bind(&builder, SLOT_EXTRA, &partials, NULL, false);
        vkp_pass_set(&builder, K_MERGES, true);
        const int64_t members = vkp_min(vkp_power_of_two_below(area(plan.chunks)), PIXEL_GROUP);
        set_extent(&builder, K_TEAM_ROWS, K_TEAM_COLUMNS, (extent){1, members}, false);
    }
    vkp_emit_pixel_grid(scheduler, job, &builder, grid);
}

const vkp_kernel vkp_kernel_image_windows = {"image_windows", lack, emit};
