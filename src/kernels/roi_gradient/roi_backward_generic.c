/* The kernel that takes the gradient of any ROI operator. */
#include "kernels/list.h"
#include "kernels/roi_gradient/roi_backward.h"
#include "kernels/window_gradient/window_backward_generic.h"

/* The most iterations that one cell spends on one box: a tiny box puts every bin on it, a huge one many samples. */
static int64_t iterations_per_box(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const bool one_bin = roi->channel_rule == CHANNEL_BY_BIN;
    const int64_t rows = one_bin ? 1 : job->out.largest.size[AXIS_H],
                  columns = one_bin ? 1 : job->out.largest.size[AXIS_W];
    if (!vkp_roi_has_samples(roi)) {
        return rows * (columns + 2) + 2;
    }
    const int64_t samples = roi->samples[ROI_X] > 0 ? vkp_max(roi->samples[ROI_Y], roi->samples[ROI_X]) : 4;
    const int64_t slack = roi->samples[ROI_X] > 0 ? 0 : ROI_SAMPLE_SLACK;
    if (roi->geometry == BOX_SAMPLES_ROTATED) {
        return vkp_max(rows * (columns * (samples * samples + 2) + 2), slack * slack) + 2;
    }
    return vkp_max(rows * (columns + 1) * (samples + 2), 4 * slack) + 2;
}

/* Visits the boxes `rows` for every cell of `gradient`. */
static void emit_gradient_pieces(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                                 const vkp_view *gradient, const vkp_region *rows) {
    vkp_pass_bind(builder, SLOT_OUT, &job->out, rows, false);
    vkp_pass_bind(builder, SLOT_INDEX, &job->indices, rows, false);
    vkp_pass_set_other_piece(builder, rows);
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&gradient->map), AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_pass_bind(builder, SLOT_IN, gradient, &pieces.piece, true);
        vkp_pass_cover(scheduler, builder, &pieces.piece, &gradient->map, builder->pass.constants[K_GROUP]);
        vkp_emit(scheduler, builder, &pieces);
    }
}

static int64_t boxes_per_pass(const vkp_scheduler *scheduler, const vkp_job *job) {
    int64_t boxes = vkp_scheduler_loop_budget(scheduler) / iterations_per_box(job);
    const vkp_view *views[] = {&job->out, &job->indices};
    for (int i = 0; i < 2; i++) {
        const int64_t room = (int64_t)vkp_scheduler_range(scheduler) - (int64_t)vkp_view_span(views[i], 1);
        const int64_t stride = views[i]->largest.stride[AXIS_N] * vkp_view_element_bytes(views[i]);
        boxes = vkp_min(boxes, stride > 0 ? vkp_max(room, 0) / stride + 1 : boxes);
    }
    return boxes;
}

void vkp_roi_backward_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t run = boxes_per_pass(scheduler, job), boxes = job->out.map.size[AXIS_N];
    if (run == 0) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT, "one box needs more iterations than the driver runs");
        return;
    }
    vkp_records records = {.has_edges = false};
    vkp_emit_box_pass(scheduler, job, &records);
    for (int level = 0; level < job->stage->roi.levels; level++) {
        /* Several runs of boxes add up in f32, so that the result is rounded once. */
        const bool widened = job->out.largest.size[AXIS_N] > run && job->in[level].map.type != VKP_F32;
        vkp_job sum = *job;
        if (widened) {
            sum.in[level] =
                vkp_scratch_like(scheduler, &job->in[level], VKP_F32, vkp_view_channels_last(&job->in[level]));
            sum.accumulates = false;
        }
        vkp_pass_builder builder =
            vkp_start_roi_pass(scheduler, &sum, &records, level, vkp_shader_roi_backward_generic, true);
        vkp_pass_set(&builder, K_MAY_ACCUMULATE, true);
        vkp_region rows = vkp_map_whole(&job->out.map);
        do {
            rows.end[AXIS_N] = vkp_min(rows.begin[AXIS_N] + run, boxes);
            emit_gradient_pieces(scheduler, job, &builder, &sum.in[level], &rows);
            builder.pass.push.flags = FLAG_ACCUMULATES;
            rows.begin[AXIS_N] = rows.end[AXIS_N];
        } while (rows.end[AXIS_N] < boxes && scheduler->status == VKP_OK);
        if (widened) {
            vkp_round_gradient(scheduler, &sum.in[level], &job->in[level], job->accumulates);
        }
    }
}
