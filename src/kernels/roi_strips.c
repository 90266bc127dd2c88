/* Averages of bilinear samples, straight from maps with their channels first. */
#include "kernels/roi_forward.h"

typedef struct strips {
    int64_t chunk_items, group, shared_cells;
    int64_t widest, tallest, cells; /* Over the levels. */
} strips;

static strips plan_strips(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t strip_group = 256;
    strips plan = {.group = vkp_group_size(scheduler, strip_group)};
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const int64_t *size = job->in[level].largest.size;
        plan.widest = vkp_max(plan.widest, size[AXIS_W]);
        plan.tallest = vkp_max(plan.tallest, size[AXIS_H]);
        plan.cells += size[AXIS_N] * vkp_plane_cells(&job->in[level]);
    }
    /* A larger chunk shares the listing of the bins; a smaller one spreads few boxes over the device. */
    const int64_t quads = vkp_ceil_divide(job->out.map.size[AXIS_C], 4);
    const int64_t boxes = vkp_view_present(&job->box_count) ? 128 : job->out.largest.size[AXIS_N];
    const int64_t strip_groups = 2048;
    const int64_t strip_chunk = vkp_power_of_two_below(vkp_clamp(boxes * quads / strip_groups, 1, 8));
    plan.chunk_items = vkp_min(strip_chunk, quads);
    const int64_t strip_cells = 512;
    plan.shared_cells = vkp_max(strip_cells, plan.widest);
    return plan;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || !vkp_roi_averages_samples(job) || roi->geometry == BOX_SAMPLES_ROTATED ||
        roi->channel_rule != CHANNEL_SAME || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const strips plan = plan_strips(scheduler, job);
    const int64_t *size = job->out.largest.size;
    const int64_t strip_passes = vkp_ceil_divide(plan.widest, plan.group) * (plan.tallest + 4) +
                                 vkp_ceil_divide(size[AXIS_W], plan.group) * (plan.widest + 4);
    if (!vkp_fits_shared(scheduler, 16 * (plan.shared_cells + vkp_room_for_taps(job)) + 8 * vkp_list_count(job)) ||
        !vkp_roi_fits_loops(scheduler, plan.chunk_items * size[AXIS_H] * strip_passes)) {
        return FIT_NONE;
    }
    /* Rows of a box seldom fill their memory transactions, so many boxes on a small map gain by repacking it. */
    const int64_t cells_per_box = 32;
    const bool sparse = vkp_view_present(&job->box_count) || size[AXIS_N] * cells_per_box <= plan.cells;
    return sparse && !vkp_view_channels_last(job->in) && !vkp_view_channels_last(&job->out) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const strips plan = plan_strips(scheduler, job);
    const int64_t alone = 1;
    vkp_records records = {.skipped = alone && vkp_roi_may_read_boxes(job),
                           .items_per_box = vkp_ceil_divide(job->out.map.size[AXIS_C], 4 * plan.chunk_items),
                           .items_per_group = 1};
    vkp_emit_box_pass(scheduler, job, &records);
    for (int pass = 0; pass < vkp_level_passes(scheduler, job); pass++) {
        vkp_draft draft =
            vkp_bins_draft(scheduler, job, &records, pass, vkp_shader_roi_strips, vkp_shader_roi_strips_pyramid, true);
        const int64_t rows_at_once = 4;
        vkp_draft_set_group(&draft, plan.group);
        vkp_draft_set(&draft, K_GROUP_BOXES, 1);
        vkp_draft_set(&draft, K_CHUNK_ITEMS, plan.chunk_items);
        vkp_draft_set(&draft, K_AXIS_TAPS, vkp_room_for_taps(job));
        vkp_draft_set(&draft, K_SHARED_CELLS, plan.shared_cells);
        vkp_draft_set(&draft, K_ROWS_AT_ONCE, rows_at_once);
        vkp_draft_set_items(&draft, job->out.map.size[AXIS_N] * records.items_per_box, 1);
        vkp_roi_follow_count(job, &records, &draft);
        vkp_emit(scheduler, &draft, NULL);
    }
}

const vkp_kernel vkp_kernel_roi_strips = {"roi_strips", fit, emit};
