/* Position-sensitive averages, on planes that fit shared memory. */
#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"

typedef struct bin_planes {
    int64_t lanes, run_bins, group_boxes, group;
} bin_planes;

static int64_t shared_bytes(const vkp_job *job, const bin_planes *plan) {
    return 4 *
           (plan->lanes * vkp_max(vkp_plane_cells(job->in), plan->group_boxes * plan->run_bins) + plan->group_boxes);
}

static bin_planes plan_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->out.largest.size, boxes = vkp_max(size[AXIS_N], 1);
    const int64_t most = vkp_group_size(scheduler, 1024);
    bin_planes plan = {.lanes = 4,
                       .run_bins = vkp_min(4, vkp_bin_count(job)),
                       .group_boxes = vkp_even_share(boxes, vkp_min(most, 512))};
    if (size[AXIS_C] == 1 || !vkp_fits_shared(scheduler, shared_bytes(job, &plan))) {
        plan.lanes = 1;
    }
    /* An invocation holds this many words of the next planes. */
    const int64_t words_each = 24;
    const int64_t wanted =
        vkp_max(plan.group_boxes, vkp_ceil_divide(vkp_plane_cells(job->in) * plan.lanes, words_each));
    plan.group = vkp_min(vkp_whole_subgroups(scheduler, wanted), most);
    return plan;
}

static int64_t group_count(const vkp_job *job, const bin_planes *plan, const vkp_map *in, const vkp_map *out) {
    return in->size[AXIS_N] * vkp_ceil_divide(out->size[AXIS_N], plan->group_boxes) *
           vkp_ceil_divide(out->size[AXIS_C], plan->lanes) * vkp_ceil_divide(vkp_bin_count(job), plan->run_bins);
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    NEED(roi->channel_rule == CHANNEL_BY_BIN && roi->levels == 1 && job->stage->reduction.kind == REDUCE_SUM &&
             (vkp_roi_has_samples(roi) ? vkp_roi_averages_samples(job) : vkp_roi_reduces_plainly(job)),
         "position-sensitive float averages")
    NEED(vkp_has_packed_rows(scheduler, job->in), "packed rows")
    const bin_planes plan = plan_planes(scheduler, job);
    const int64_t groups = group_count(job, &plan, &job->in[0].largest, &job->out.largest);
    uint32_t grid[3];
    NEED_ALL(vkp_roi_lack(scheduler, job, false))
    NEED(vkp_roi_rows_fit(scheduler, job) && vkp_fold_grid(scheduler->device, groups, grid), BUFFERS_NEED)
    NEED(vkp_fits_shared(scheduler, shared_bytes(job, &plan)), SHARED_NEED)
    NEED(vkp_fits_loops(scheduler, plan.run_bins * (2 * vkp_roi_taps_per_bin(job) + 8)), LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bin_planes plan = plan_planes(scheduler, job);
    vkp_records records = {.skipped = true};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_pass_builder builder = vkp_start_bins_pass(scheduler, job, &records, 0, vkp_shader_roi_bin_planes, NULL, true);
    vkp_pass_set_group(&builder, plan.group);
    vkp_pass_set(&builder, K_LANES, plan.lanes);
    vkp_pass_set(&builder, K_RUN_BINS, plan.run_bins);
    vkp_pass_set(&builder, K_GROUP_BOXES, plan.group_boxes);
    vkp_pass_set(&builder, K_SHARED_CELLS, vkp_plane_cells(job->in));
    vkp_pass_set_items(&builder, group_count(job, &plan, &job->in[0].map, &job->out.map), 1);
    vkp_emit(scheduler, &builder, NULL);
}

const vkp_kernel vkp_kernel_roi_bin_planes = {"roi_bin_planes", lack, emit};
