/* Position-sensitive averages, on planes that fit shared memory. */
#include "kernels/roi_forward.h"

typedef struct bin_planes {
    int64_t lanes, group, chunk_items, groups;
} bin_planes;

static bin_planes plan_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->out.largest.size, cells = vkp_plane_cells(job->in);
    const int64_t ps_lanes = size[AXIS_C] > 1 && vkp_fits_shared(scheduler, 16 * cells) ? 4 : 1;
    /* An invocation holds this many words of the next planes. */
    const int64_t words_each = 16;
    const int64_t wanted = vkp_max(vkp_group_for(scheduler, vkp_max(size[AXIS_N], 1), 1024),
                                   vkp_ceil_divide(cells * ps_lanes, 32 * words_each) * 32);
    bin_planes plan = {.lanes = ps_lanes, .group = vkp_min(wanted, vkp_group_size(scheduler, 1024))};
    const int64_t items = vkp_ceil_divide(size[AXIS_C], plan.lanes);
    const int64_t shares = job->in[0].largest.size[AXIS_N] * vkp_ceil_divide(size[AXIS_N], plan.group);
    const int64_t ps_groups = 256;
    const int64_t ps_chunk = vkp_clamp(shares * vkp_bin_count(job) * items / ps_groups, 1, 8);
    plan.chunk_items = vkp_ceil_divide(items, vkp_ceil_divide(items, ps_chunk));
    plan.groups = shares * vkp_bin_count(job) * vkp_ceil_divide(items, plan.chunk_items);
    return plan;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || roi->channel_rule != CHANNEL_BY_BIN || roi->levels != 1 ||
        job->stage->reduction.kind != REDUCE_SUM ||
        !(vkp_roi_has_samples(roi) ? vkp_roi_averages_samples(job) : vkp_roi_reduces_plainly(job)) ||
        !vkp_has_packed_rows(scheduler, job->in) || !vkp_roi_fits_buffers(scheduler, job, false) ||
        !vkp_fits_shared(scheduler, 4 * vkp_plane_cells(job->in))) {
        return FIT_NONE;
    }
    const bin_planes plan = plan_planes(scheduler, job);
    uint32_t grid[3];
    if (!vkp_fold_grid(scheduler->device, plan.groups, grid) ||
        !vkp_roi_fits_loops(scheduler, plan.chunk_items * (2 * vkp_roi_taps_per_bin(job) + 8))) {
        return FIT_NONE;
    }
    /* Every plane is loaded whole, however few of its cells the boxes read. */
    const int64_t cells_per_box = 32, images = job->in[0].largest.size[AXIS_N];
    const bool reused = job->out.largest.size[AXIS_N] * cells_per_box >= images * vkp_plane_cells(job->in);
    return reused && images <= 8 && !vkp_view_present(&job->box_count) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bin_planes plan = plan_planes(scheduler, job);
    vkp_records records = {.skipped = vkp_roi_may_read_boxes(job)};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_draft draft = vkp_bins_draft(scheduler, job, &records, 0, vkp_shader_roi_bin_planes, NULL, true);
    vkp_draft_set_group(&draft, plan.group);
    vkp_draft_set(&draft, K_LANES, plan.lanes);
    vkp_draft_set(&draft, K_CHUNK_ITEMS, plan.chunk_items);
    vkp_draft_set(&draft, K_SHARED_CELLS, vkp_plane_cells(job->in));

    vkp_draft_set_items(&draft, plan.groups, 1);
    vkp_emit(scheduler, &draft, NULL);
}

const vkp_kernel vkp_kernel_roi_bin_planes = {"roi_bin_planes", fit, emit};
