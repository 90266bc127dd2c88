#include "kernels/roi_gradient/interleaved_bins.h"

#include "constants/interleave_bins.h"
#include "kernels/list.h"
#include "kernels/roi/roi_preparation.h"
#include "kernels/window/plane_tiles.h"
#include "passes/fast.h"

#define GROUP_BYTES 12800

/* A gradient that is added to is rounded once, when it is interleaved. */
static vkp_view padded_by_bins(const vkp_job *job) {
    vkp_view view = vkp_map_by_bins(job, 0);
    view.map.type = view.largest.type = job->accumulates ? VKP_F32 : view.map.type;
    return vkp_padded_for_repacking(&view);
}

static int64_t group_rows(const vkp_view *by_bins) {
    return GROUP_BYTES / (4 * vkp_view_quad_elements(by_bins) * by_bins->map.size[AXIS_D]);
}

bool vkp_interleaving_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (roi->channel_rule != CHANNEL_BY_BIN || roi->levels > 1 || vkp_roi_channel_bins(roi) == 1 ||
        job->out.map.size[AXIS_C] < 2 || scheduler->resizable || !vkp_view_channels_last(job->in) ||
        !vkp_view_packed_from(job->in, AXIS_N, true) || vkp_is_brief(scheduler, job)) {
        return false;
    }
    const vkp_view padded = padded_by_bins(job);
    const int64_t bytes = vkp_map_elements(&padded.map) * vkp_view_element_bytes(&padded);
    uint32_t grid[3];
    return group_rows(&padded) > 0 && bytes > 0 && (uint64_t)bytes <= vkp_scheduler_range(scheduler) &&
           vkp_fold_grid(scheduler->device, bytes, grid);
}

vkp_view vkp_scratch_by_bins(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view padded = padded_by_bins(job);
    vkp_view view = vkp_scratch_like(scheduler, &padded, padded.map.type, true);
    int64_t *stride = view.map.stride;
    stride[AXIS_D] = view.map.size[AXIS_C];
    stride[AXIS_W] = view.map.size[AXIS_D] * stride[AXIS_D];
    stride[AXIS_H] = view.map.size[AXIS_W] * stride[AXIS_W];
    view.largest = view.map;
    return view;
}

void vkp_emit_interleaving(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *by_bins) {
    const vkp_job copy = {JOB_ROI_BACKWARD, job->stage, .in = {vkp_map_by_bins(job, 0)}, .out = *by_bins,
                          .accumulates = job->accumulates};
    const int64_t *size = copy.in[0].map.size;
    const int64_t rows =
        size[AXIS_N] * size[AXIS_H] * size[AXIS_W] * vkp_ceil_divide(size[AXIS_C], vkp_view_quad_elements(by_bins));
    vkp_pass_builder builder = vkp_pass_start(scheduler, &copy, vkp_shader_interleave_bins, true);
    vkp_pass_set_group(&builder, vkp_group_size(scheduler, 256));
    vkp_pass_set(&builder, K_LANES, vkp_view_quad_elements(by_bins));
    vkp_pass_set(&builder, K_GROUP_ROWS, group_rows(by_bins));
    vkp_pass_bind(&builder, SLOT_IN, copy.in, NULL, true);
    vkp_pass_bind(&builder, SLOT_OUT, by_bins, NULL, false);
    vkp_pass_set_items(&builder, rows, group_rows(by_bins));
    vkp_emit(scheduler, &builder, NULL);
}
