/* The gradient of ROI maxima, with a group to each band of a few planes. */
#include "constants/roi_gradient.h"
#include "kernels/list.h"
#include "kernels/roi_gradient/roi_backward.h"

/* The most boxes that a band lists at a time, and the bytes of one of its sums. */
#define BAND_LIST INT64_C(256)
#define SUM_BYTES 8

static int64_t room_for_sums(const vkp_scheduler *scheduler) {
    return vkp_min(scheduler->device->max_shared_bytes, 49152) - COMPACTION_BYTES - 4 * BAND_LIST - 128;
}

static bool loads_vectors(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    return lanes > 1 && vkp_lane_words(scheduler, &job->out, lanes) > 0 && vkp_winner_words(scheduler, job, lanes) > 0;
}

static vkp_map_tile plan_bands(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, row_bytes = SUM_BYTES * size[AXIS_W];
    const int64_t room = room_for_sums(scheduler);
    const bool channels_last = vkp_view_channels_last(&job->out);
    const bool vectors = loads_vectors(scheduler, job, 4);
    /* Eight channels fill a memory transaction, which pays for up to three bands. */
    const bool wide = vectors && 8 * size[AXIS_H] * row_bytes <= 3 * room;
    vkp_map_tile plan = {.columns = size[AXIS_W], .channels = wide ? 8 : channels_last ? 4 : 1};
    /* A box is read once for each band that it touches, so bands must not get thin. */
    const int64_t least_rows = vkp_min(size[AXIS_H], 4);
    while (plan.channels > 1 && (plan.channels / 2 >= size[AXIS_C] || plan.channels * least_rows * row_bytes > room)) {
        plan.channels /= 2;
    }
    plan.rows = vkp_even_share(size[AXIS_H], vkp_max(room / (plan.channels * row_bytes), 1));
    plan.lanes = vkp_min(plan.channels, vectors ? 4 : 2);
    plan.listed_boxes = BAND_LIST / plan.lanes;
    /* An image of few bins spends most of its time starting and storing, which smaller groups overlap. */
    const bool few_bins = job->out.largest.size[AXIS_N] * vkp_bin_count(job) <= 1024 * size[AXIS_N];
    plan.group = vkp_group_size(scheduler, few_bins ? 512 : 1024);
    /* Where bands fit side by side on a core, registers must not keep them apart. */
    const bool shares_core = !channels_last && plan.rows * row_bytes <= 30720;
    plan.loaded_at_once = shares_core || plan.lanes > 1 ? 2 : 4;
    return plan;
}

static vkp_loop_cost loop_cost(const vkp_job *job, const vkp_map_tile *plan) {
    const int64_t items = vkp_bin_count(job) * plan->channels / plan->lanes, most_traversals = 256 / 16 + 2;
    const int64_t rounds = vkp_ceil_divide(items, plan->group), side_by_side = vkp_max(plan->group / items, 1);
    const int64_t per_list = most_traversals * (4 * rounds + COMPACTION_ITERATIONS);
    return (vkp_loop_cost){per_list, vkp_ceil_divide(most_traversals * rounds, side_by_side) +
                                         vkp_ceil_divide(per_list, plan->listed_boxes)};
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    NEED(vkp_view_present(&job->indices) && roi->levels == 1 && roi->channel_rule == CHANNEL_SAME,
         "maxima of whole cells")
    NEED_ALL(vkp_roi_lack(scheduler, job, true))
    const vkp_map_tile plan = plan_bands(scheduler, job);
    NEED(SUM_BYTES * plan.columns <= room_for_sums(scheduler), SHARED_NEED)
    /* The shader compares coordinates in 15 bits, and the last band may overhang. */
    NEED(job->in[0].largest.size[AXIS_H] + plan.rows <= INT16_MAX, "a lower map")
    /* With fewer terms than this, a range holds 16 exponents or more. */
    NEED(job->out.largest.size[AXIS_N] * vkp_bin_count(job) < INT64_C(1) << 28, "fewer bins")
    NEED(vkp_has_box_runs(scheduler, loop_cost(job, &plan)), LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_map_tile plan = plan_bands(scheduler, job);
    vkp_records records = {.has_edges = true, .has_outlines = true};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_box_runs runs = vkp_box_runs_start(scheduler, job, 0, loop_cost(job, &plan));
    vkp_pass_builder builder =
        vkp_start_map_tile_pass(scheduler, &runs, &records, vkp_shader_roi_backward_planes, &plan);
    if (loads_vectors(scheduler, job, plan.lanes)) {
        vkp_pass_set(&builder, K_OUT_WORDS, vkp_lane_words(scheduler, &job->out, plan.lanes));
        vkp_pass_set(&builder, K_INDEX_WORDS, plan.lanes);
    }
    vkp_pass_set(&builder, K_TILE_CHANNELS, plan.channels);
    vkp_pass_set(&builder, K_TILE_BINS_Y, job->out.map.size[AXIS_H]);
    vkp_pass_set(&builder, K_TILE_BINS_X, job->out.map.size[AXIS_W]);
    while (vkp_box_runs_next(scheduler, &runs, &builder)) {
        vkp_emit(scheduler, &builder, NULL);
    }
}

const vkp_kernel vkp_kernel_roi_backward_planes = {"roi_backward_planes", lack, emit};
