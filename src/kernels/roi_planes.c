/* Bins of whole cells, on planes that fit shared memory. */
#include "kernels/roi_forward.h"
#include "kernels/roi_preparation.h"

typedef struct planes {
    int64_t lanes, window_side, group_boxes, boxes_abreast, group;
} planes;

static int64_t shared_bytes(const vkp_job *job, const planes *plan) {
    return (plan->lanes > 1 ? 16 : 4) * vkp_plane_cells(job->in) +
           4 * (plan->group_boxes + plan->window_side * (RUN_KEYS + 3));
}

static int64_t plane_groups(const vkp_job *job, const planes *plan) {
    return job->in[0].map.size[AXIS_N] * job->in[0].map.size[AXIS_C] / plan->lanes;
}

static int64_t group_count(const vkp_job *job, const planes *plan) {
    return plane_groups(job, plan) * vkp_ceil_divide(job->out.map.size[AXIS_N], plan->group_boxes);
}

/* Each share of the boxes loads the planes again, so it should have several times as many bins as they have cells. */
static int64_t boxes_in_share(const vkp_job *job, const planes *plan) {
    const int64_t boxes = vkp_max(job->out.map.size[AXIS_N], 1);
    const int64_t plane_target_groups = 256;
    const int64_t most_share_boxes = 1024;
    const int64_t shares = vkp_min(plane_target_groups / vkp_max(plane_groups(job, plan), 1),
                                   boxes * vkp_bin_count(job) / (2 * vkp_plane_cells(job->in)));
    return vkp_ceil_divide(boxes, vkp_max(shares, vkp_ceil_divide(boxes, most_share_boxes)));
}

static planes plan_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan = {.lanes = 16 / vkp_view_element_bytes(job->in), .window_side = 3};
    plan.group_boxes = boxes_in_share(job, &plan);
    if (job->in[0].map.size[AXIS_C] % plan.lanes != 0 || !vkp_fits_shared(scheduler, shared_bytes(job, &plan))) {
        plan.lanes = 1;
        plan.group_boxes = boxes_in_share(job, &plan);
    }
    plan.boxes_abreast = vkp_group_size(scheduler, 1024) / vkp_bin_count(job);
    plan.group = vkp_ceil_divide(plan.boxes_abreast * vkp_bin_count(job), 32) * 32;
    const int64_t rounds = vkp_scheduler_loop_budget(scheduler) / (plan.lanes + 1) / (vkp_plane_cells(job->in) + 8);
    plan.group_boxes = vkp_min(plan.group_boxes, (rounds - plan.window_side) * plan.boxes_abreast);
    return plan;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || !vkp_has_packed_rows(scheduler, job->in) || vkp_roi_has_samples(roi) ||
        roi->levels != 1 || roi->channel_rule != CHANNEL_SAME || !vkp_roi_reduces_plainly(job) ||
        !vkp_roi_fits_buffers(scheduler, job, true)) {
        return FIT_NONE;
    }
    const planes plan = plan_planes(scheduler, job);
    const int64_t cells = vkp_plane_cells(job->in), images = job->in[0].map.size[AXIS_N];
    uint32_t grid[3];
    if (plan.group_boxes <= 0 || !vkp_fits_shared(scheduler, shared_bytes(job, &plan)) ||
        !vkp_fold_grid(scheduler->device, group_count(job, &plan), grid)) {
        return FIT_NONE;
    }
    /* Every group sorts all the boxes of its share, whatever their image, and its cost does not follow a count. */
    const bool reused = 2 * job->out.map.size[AXIS_N] * vkp_bin_count(job) >= images * cells;
    /* With channels last, each store would fill only part of a memory transaction. */
    const bool coalesced = plan.lanes > 1 && !vkp_view_channels_last(&job->out);
    /* Stores that fill parts of transactions bound this kernel, and prepared windows in the scratch need none. */
    const int64_t yields = 1;
    const bool outdone = yields && vkp_window_side(scheduler, job) > 0;
    return reused && coalesced && !outdone && images <= 16 && !vkp_view_present(&job->box_count) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const planes plan = plan_planes(scheduler, job);
    vkp_records records = {.has_edges = true, .has_least_sides = true};
    vkp_emit_box_pass(scheduler, job, &records);
    const int64_t out_words =
        vkp_piece_words(scheduler, &job->out, AXIS_C, plan.lanes * vkp_view_element_bytes(&job->out));
    vkp_draft draft = vkp_bins_draft(scheduler, job, &records, 0, vkp_shader_roi_planes, NULL, out_words == 0);
    vkp_draft_set_group(&draft, plan.group);
    vkp_draft_set(&draft, K_LANES, plan.lanes);
    vkp_draft_set(&draft, K_IN_WORDS, plan.lanes > 1 && vkp_channel_lanes(scheduler, job->in) == plan.lanes ? 4 : 0);
    vkp_draft_set(&draft, K_OUT_WORDS, out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, plan.lanes));
    vkp_draft_set(&draft, K_SHARED_CELLS, vkp_plane_cells(job->in));
    vkp_draft_set(&draft, K_WINDOW_SIDE, plan.window_side);

    vkp_draft_set(&draft, K_GROUP_BOXES, plan.group_boxes);
    vkp_draft_set(&draft, K_BOXES_ABREAST, plan.boxes_abreast);

    vkp_draft_set_items(&draft, group_count(job, &plan), 1);
    vkp_emit(scheduler, &draft, NULL);
}

const vkp_kernel vkp_kernel_roi_planes = {"roi_planes", fit, emit};
