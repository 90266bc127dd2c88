#include "kernels/window_gradient/window_backward_generic.h"

#include "kernels/list.h"
#include "kernels/window/window.h"

void vkp_window_backward_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_backward_generic, true);
    vkp_pass_set(&builder, K_REDUCTION,
                 job->stage->reduction.kind == REDUCE_MAX ? REDUCE_SUM : job->stage->reduction.kind);
    int64_t taps = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        taps *= vkp_window_overlap(scheduler, job, axis);
    }
    const int64_t items_per_group =
        vkp_pass_set_team(scheduler, &builder, 1, taps, vkp_scheduler_loop_budget(scheduler));
    const vkp_view *saved = vkp_view_present(&job->means) ? &job->means : &job->indices;
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&job->in[0].map), AXIS_W); vkp_pieces_next(scheduler, &pieces);) {
        vkp_region outputs = pieces.piece;
        for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
            vkp_window_to_outputs(job, axis, &outputs);
        }
        vkp_pass_bind(&builder, SLOT_IN, job->in, &pieces.piece, true);
        vkp_pass_bind(&builder, SLOT_OUT, &job->out, &outputs, false);
        vkp_pass_bind(&builder, SLOT_INDEX, saved, &outputs, false);
        vkp_pass_bind(&builder, SLOT_EXTRA, &job->forward_input, &pieces.piece, false);
        vkp_pass_cover(scheduler, &builder, &pieces.piece, &job->in[0].map, items_per_group);
        vkp_emit(scheduler, &builder, &pieces);
    }
}

void vkp_round_gradient(vkp_scheduler *scheduler, const vkp_view *sum, const vkp_view *gradient, bool accumulates) {
    vkp_stage copy = {.reduction.kind = REDUCE_SUM, .finish = {.multiplier = 1.0F, .fixed_divisor = 1}};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        copy.window.axis[axis] = UNPOOLED_AXIS;
    }
    const vkp_job job = {&copy, .backward = true, .in = {*gradient}, .out = *sum, .accumulates = accumulates};
    vkp_window_backward_generic(scheduler, &job);
}
