/* The gradient of any bins, with a group to each tile of the map. */
#include "constants/roi_gradient.h"
#include "kernels/list.h"
#include "kernels/roi/roi_preparation.h"
#include "kernels/roi_gradient/roi_backward.h"

/* Batches of loads in a pass of the loop over splats. */
#define SPLAT_BATCHES 2

/* The sums that an invocation keeps. With few registers it keeps half. */
#define TILE_SUMS 32

#define LARGEST_GROUP 512

/* The number of boxes to tune for. A count on the device may be far below the capacity. */
static int64_t expected_boxes(const vkp_job *job) {
    return vkp_min(job->out.largest.size[AXIS_N], vkp_view_present(&job->box_count) ? 128 : INT64_MAX);
}

static bool is_turned(const vkp_job *job) {
    return job->stage->roi.geometry == BOX_SAMPLES_ROTATED;
}

/* The most splats that one box leaves on a tile. */
static int64_t splats_per_box(const vkp_job *job) {
    return job->stage->roi.channel_rule == CHANNEL_SAME ? vkp_bin_count(job) : 1;
}

static int64_t team_size(const vkp_map_tile *plan) {
    return plan->channels / plan->lanes;
}

static int64_t splats_per_team(const vkp_map_tile *plan) {
    return vkp_min(team_size(plan), PLAIN_WEIGHTED_TERMS);
}

static int64_t listed_splats(const vkp_map_tile *plan) {
    return plan->group / team_size(plan) * splats_per_team(plan);
}

/* That spares a multiplication for each row and lane, and takes more room. */
static bool weighs_cells(const vkp_job *job, const vkp_map_tile *plan) {
    return is_turned(job) || plan->rows * plan->columns <= 16;
}

/* Merging the teams, and storing, reuse the weights' room. */
static int64_t shared_bytes(const vkp_job *job, const vkp_map_tile *plan) {
    const int64_t weights = weighs_cells(job, plan) ? plan->rows * plan->columns : 4 + plan->columns;
    const int64_t reused = vkp_max(8 * plan->group, (team_size(plan) + 4) * plan->columns);
    return COMPACTION_BYTES + 20 * plan->listed_boxes + 12 * listed_splats(plan) +
           4 * vkp_max(weights * listed_splats(plan), reused);
}

/* Whether storing the tiles takes longer than adding their splats. */
static bool has_few_splats(const vkp_job *job) {
    int64_t cells = 0;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        cells += job->in[level].largest.size[AXIS_N] * vkp_plane_cells(&job->in[level]);
    }
    const int64_t cells_per_splat = is_turned(job) ? 2 : 4;
    return expected_boxes(job) * splats_per_box(job) * cells_per_splat <= cells;
}

static vkp_map_tile shape_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (vkp_wants_short_code(scheduler, job)) {
        return (vkp_map_tile){.rows = 1, .columns = 4, .channels = 32, .lanes = 1, .loaded_at_once = 1};
    }
    const int64_t channels = job->out.map.size[AXIS_C];
    const bool channels_last = vkp_view_channels_last(job->in), few = has_few_splats(job);
    vkp_map_tile plan = {.columns = 8, .lanes = 1, .loaded_at_once = 4};
    if (vkp_is_cpu(scheduler)) { /* Loads in flight gain nothing there, and code is slow to compile. */
        plan = (vkp_map_tile){.columns = 4, .lanes = 1, .loaded_at_once = 1};
    } else if (channels > 32 && (job->stage->roi.channel_rule == CHANNEL_SAME || (few && !channels_last))) {
        /* A square tile gets the fewest splats, but short rows of a channels-first map are slow to store. */
        const int64_t row_cells = is_turned(job) ? 4 : 8;
        plan.columns = channels_last ? 4 : few ? 2 * row_cells : row_cells;
        plan.lanes = plan.columns == 8 && !is_turned(job) ? 4 : 2;
    }
    const int64_t parts = vkp_has_few_registers(scheduler) ? 2 : 1;
    plan.lanes = vkp_ceil_divide(plan.lanes, parts);
    plan.rows = TILE_SUMS / parts / (plan.columns * plan.lanes);
    /* A team has a splat of each list for each of its invocations, and loads whole batches of them. */
    const int64_t covering = vkp_max(2 * vkp_ceil_divide(channels, plan.lanes) - 1, 4);
    plan.channels = vkp_group_size(scheduler, vkp_min(covering, 128)) * plan.lanes;
    return plan;
}

/* A tile takes its splats one list after another. More teams shorten that, while the device has room for them all at
 * once; and two even out the tiles of very many boxes. */
static int64_t wanted_group(const vkp_scheduler *scheduler, const vkp_job *job, int level, const vkp_map_tile *plan) {
    if (vkp_wants_short_code(scheduler, job)) {
        return team_size(plan);
    }
    const int64_t tiles = vkp_max(vkp_count_map_tiles(&job->in[level].largest, plan), 1);
    const int64_t groups = vkp_max(tiles * vkp_groups_per_map_tile(job, plan), 1);
    /* A bin lies on several tiles, and some tiles are far busier than most. */
    const int64_t busiest = 8 * expected_boxes(job) * splats_per_box(job) / (job->stage->roi.levels * tiles);
    /* The sums take so many registers that a core holds only this share of its invocations. */
    const int64_t full_device = vkp_resident_invocations(scheduler) * 3 / 8;
    const int64_t least = vkp_max((busiest >= 2048 ? 2 : 1) * team_size(plan), 32);
    return vkp_max(vkp_min(vkp_min(full_device / groups, busiest), LARGEST_GROUP), least);
}

static void set_group(const vkp_job *job, vkp_map_tile *plan, int64_t group) {
    plan->group = group;
    /* Each splat searches the list for its box, unless every box has just one. */
    plan->listed_boxes = job->stage->roi.channel_rule == CHANNEL_SAME ? vkp_min(group, 64) : group;
}

/* The most samples of one bin that are tried for a tile. Adaptive ones are half a cell apart or more, or alone in their
 * bin; and a whole cell apart in a box so large that the search overshoots. */
static int64_t samples_per_splat(const vkp_roi *roi, const vkp_map_tile *plan) {
    int64_t along[2];
    for (int axis = ROI_Y; axis <= ROI_X; axis++) {
        along[axis] =
            roi->samples[axis] > 0 ? roi->samples[axis] : 2 * (plan->rows + plan->columns + 2) + ROI_SAMPLE_SLACK;
    }
    return !vkp_roi_has_samples(roi)              ? 0
           : roi->geometry == BOX_SAMPLES_ROTATED ? along[ROI_Y] * along[ROI_X]
                                                  : along[ROI_Y] + along[ROI_X];
}

static vkp_loop_cost loop_cost(const vkp_job *job, const vkp_map_tile *plan) {
    /* If a gradient is not finite, everything is done twice, and the second time a splat takes a pass. */
    const int64_t samples = samples_per_splat(&job->stage->roi, plan);
    const int64_t per_list = 2 * (plan->listed_boxes + samples + 32) + splats_per_team(plan) * 5 / 4;
    const int64_t per_compaction = per_list + INT64_C(2) * COMPACTION_ITERATIONS, merging_and_storing = 64;
    const int64_t row_splats = splats_per_box(job) == 1 ? 1 : job->out.largest.size[AXIS_W];
    const int64_t row = vkp_ceil_divide(per_list * row_splats, listed_splats(plan));
    const int64_t box =
        vkp_ceil_divide(per_list, plan->listed_boxes) + vkp_ceil_divide(per_compaction, COMPACTED_BOXES);
    return (vkp_loop_cost){per_compaction + merging_and_storing, box + (splats_per_box(job) == 1 ? row : 0),
                           splats_per_box(job) == 1 ? 0 : row};
}

static vkp_map_tile plan_tiles(const vkp_scheduler *scheduler, const vkp_job *job, int level) {
    vkp_map_tile plan = shape_tiles(scheduler, job);
    set_group(job, &plan, vkp_group_size(scheduler, wanted_group(scheduler, job, level, &plan)));
    /* More teams also leave each invocation fewer iterations. */
    while (scheduler->device->loop_budget != 0 && !vkp_is_one_run(scheduler, job, loop_cost(job, &plan)) &&
           plan.group < vkp_group_size(scheduler, LARGEST_GROUP)) {
        set_group(job, &plan, 2 * plan.group);
    }
    while (plan.group > team_size(&plan) && !vkp_fits_shared(scheduler, shared_bytes(job, &plan))) {
        set_group(job, &plan, plan.group / 2);
    }
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED_ALL(vkp_roi_lack(scheduler, job, false))
    NEED(splats_per_box(job) <= INT32_MAX / COMPACTED_BOXES, "fewer bins")
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_map_tile plan = plan_tiles(scheduler, job, level);
        NEED(vkp_has_box_runs(scheduler, loop_cost(job, &plan)), LOOPS_NEED)
    }
    return NULL;
}

/* A tile's invocations lie across the channels, and so should the gradients that they load. */
static bool repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view padded = vkp_padded_for_repacking(&job->out);
    const int64_t bytes = vkp_map_elements(&padded.largest) * vkp_view_element_bytes(&padded);
    const int64_t least_channels = 16;
    uint32_t grid[3];
    return !vkp_wants_short_code(scheduler, job) && !vkp_view_channels_last(&job->out) &&
           job->out.map.size[AXIS_C] >= least_channels && bytes > 0 &&
           (uint64_t)bytes <= vkp_scheduler_range(scheduler) && vkp_fold_grid(scheduler->device, bytes, grid);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bool repacks = repacking_pays(scheduler, job);
    vkp_records records = repacks ? vkp_records_for_repacking(scheduler, job) : (vkp_records){0};
    records.has_outlines = true;
    vkp_emit_box_pass(scheduler, job, &records);
    const vkp_view source = repacks ? vkp_emit_repacked_rows(scheduler, job, &records) : job->out;
    /* The coarsest level has the fewest tiles and the longest lists, so it starts first. */
    for (int level = job->stage->roi.levels - 1; level >= 0; level--) {
        const vkp_map_tile plan = plan_tiles(scheduler, job, level);
        vkp_box_runs runs = vkp_box_runs_start(scheduler, job, level, loop_cost(job, &plan));
        const vkp_view gradient = vkp_map_by_bins(&runs.job, level);
        const int64_t row_words = vkp_vector_words(scheduler, &gradient, AXIS_W, 4 * vkp_view_element_bytes(&gradient));
        vkp_pass_builder builder =
            vkp_start_map_tile_pass(scheduler, &runs, &records, vkp_shader_roi_backward_tiles, &plan);
        vkp_pass_bind(&builder, SLOT_IN, &gradient, NULL, true);
        vkp_pass_set(&builder, K_IN_SIZE, gradient.map.size[AXIS_C]);
        vkp_pass_set(&builder, K_OUT_WORDS, vkp_lane_words(scheduler, &source, plan.lanes));
        /* On a CPU, stores gain nothing by passing through shared memory. */
        const bool across = vkp_view_channels_last(&job->in[level]) || vkp_is_cpu(scheduler);
        vkp_pass_set(&builder, K_CHANNELS_LAST, across);
        vkp_pass_set(&builder, K_IN_WORDS, across ? vkp_lane_words(scheduler, &gradient, plan.lanes) : row_words);
        vkp_pass_set(&builder, K_INDEX_WORDS, vkp_winner_words(scheduler, job, plan.lanes));
        vkp_pass_set(&builder, K_WEIGHS_CELLS, weighs_cells(job, &plan));
        vkp_pass_set(&builder, K_TEAM, team_size(&plan));
        vkp_pass_set(&builder, K_LISTED_SPLATS, listed_splats(&plan));
        vkp_pass_set(&builder, K_SUMS_ONCE, vkp_wants_short_code(scheduler, job));
        vkp_pass_set(&builder, K_BATCHES, vkp_is_cpu(scheduler) ? 1 : SPLAT_BATCHES);
        runs.job.out = source;
        while (vkp_box_runs_next(scheduler, &runs, &builder)) {
            vkp_emit(scheduler, &builder, NULL);
        }
    }
}

const vkp_kernel vkp_kernel_roi_backward_tiles = {"roi_backward_tiles", lack, emit};
