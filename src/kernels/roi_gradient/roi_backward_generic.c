/* The kernel that takes the gradient of any ROI operator. */
#include "kernels/list.h"
#include "kernels/roi_gradient/roi_backward.h"

/* A tiny box puts every bin on one cell, and a huge one many samples. */
static vkp_loop_cost loop_cost(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const bool one_bin = roi->channel_rule == CHANNEL_BY_BIN, turned = roi->geometry == BOX_SAMPLES_ROTATED;
    const int64_t columns = one_bin ? 1 : job->out.largest.size[AXIS_W];
    const int64_t samples = roi->samples[ROI_X] > 0 ? vkp_max(roi->samples[ROI_Y], roi->samples[ROI_X]) : 4;
    const int64_t slack = vkp_roi_is_adaptive(roi) ? ROI_SAMPLE_SLACK : 0, box = slack * (turned ? slack : 4) + 2;
    const int64_t row = !vkp_roi_has_samples(roi) ? columns + 2
                        : turned                  ? columns * (samples * samples + 2) + 2
                                                  : (columns + 1) * (samples + 2);
    return one_bin ? (vkp_loop_cost){.box = box + row} : (vkp_loop_cost){.box = box, .bin_row = row};
}

static void emit_gradient_pieces(vkp_scheduler *scheduler, vkp_pass_builder *builder, const vkp_view *gradient) {
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&gradient->map), AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_pass_bind(builder, SLOT_IN, gradient, &pieces.piece, true);
        vkp_pass_cover(scheduler, builder, &pieces.piece, &gradient->map, builder->pass.constants[K_GROUP]);
        vkp_emit(scheduler, builder, &pieces);
    }
}

void vkp_roi_backward_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    if (!vkp_has_box_runs(scheduler, loop_cost(job))) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "a row of bins needs more iterations than the driver runs");
        return;
    }
    vkp_records records = {.has_edges = false};
    vkp_emit_box_pass(scheduler, job, &records);
    for (int level = 0; level < job->stage->roi.levels; level++) {
        vkp_box_runs runs = vkp_box_runs_start(scheduler, job, level, loop_cost(job));
        vkp_pass_builder builder =
            vkp_start_roi_pass(scheduler, &runs.job, &records, level, vkp_shader_roi_backward_generic, true);
        while (vkp_box_runs_next(scheduler, &runs, &builder)) {
            emit_gradient_pieces(scheduler, &builder, &runs.job.in[level]);
        }
    }
}
