#include "kernels/roi_gradient/box_runs.h"

#include "constants/shared.h"
#include "kernels/window_gradient/window_backward_generic.h"
#include "passes/fast.h"

bool vkp_has_box_runs(const vkp_scheduler *scheduler, vkp_loop_cost cost) {
    return vkp_fits_loops(scheduler, cost.fixed + cost.box + cost.bin_row);
}

static int64_t boxes_within_loops(const vkp_scheduler *scheduler, const vkp_job *job, vkp_loop_cost cost) {
    const int64_t each = cost.box + cost.bin_row * job->out.largest.size[AXIS_H];
    return scheduler->device->loop_budget == 0 ? INT32_MAX : (vkp_scheduler_loop_budget(scheduler) - cost.fixed) / each;
}

static int64_t boxes_within_range(const vkp_scheduler *scheduler, const vkp_view *view) {
    const int64_t room = (int64_t)vkp_scheduler_range(scheduler) - (int64_t)vkp_view_span(view, 1);
    const int64_t stride = view->largest.stride[AXIS_N] * vkp_view_element_bytes(view);
    return stride > 0 ? vkp_max(room, 0) / stride + 1 : INT32_MAX;
}

static int64_t boxes_in_run(const vkp_scheduler *scheduler, const vkp_job *job, vkp_loop_cost cost) {
    return vkp_min(boxes_within_loops(scheduler, job, cost),
                   vkp_min(boxes_within_range(scheduler, &job->out), boxes_within_range(scheduler, &job->indices)));
}

bool vkp_is_one_run(const vkp_scheduler *scheduler, const vkp_job *job, vkp_loop_cost cost) {
    return job->out.largest.size[AXIS_N] <= boxes_in_run(scheduler, job, cost);
}

vkp_box_runs vkp_box_runs_start(vkp_scheduler *scheduler, const vkp_job *job, int level, vkp_loop_cost cost) {
    vkp_box_runs runs = {*job,
                         vkp_is_one_run(scheduler, job, cost),
                         job,
                         level,
                         boxes_in_run(scheduler, job, cost),
                         job->out.largest.size[AXIS_H],
                         vkp_map_whole(&job->out.map)};
    if (runs.boxes == 0) {
        runs.boxes = 1;
        runs.bin_rows = (vkp_scheduler_loop_budget(scheduler) - cost.fixed - cost.box) / cost.bin_row;
    }
    const vkp_view *gradient = &job->in[level];
    if (!runs.is_whole && gradient->map.type != VKP_F32) {
        runs.job.in[level] = vkp_scratch_like(scheduler, gradient, VKP_F32, vkp_view_channels_last(gradient));
        runs.job.accumulates = false;
    }
    return runs;
}

bool vkp_box_runs_next(vkp_scheduler *scheduler, vkp_box_runs *runs, vkp_pass_builder *builder) {
    const vkp_job *job = &runs->job;
    const int64_t *size = job->out.map.size;
    int64_t *begin = runs->rows.begin, *end = runs->rows.end;
    if (runs->started) {
        begin[AXIS_H] = end[AXIS_H] % size[AXIS_H];
        begin[AXIS_N] = begin[AXIS_H] == 0 ? end[AXIS_N] : begin[AXIS_N];
        builder->pass.push.flags |= FLAG_ACCUMULATES;
    }
    if (runs->started && (begin[AXIS_N] == size[AXIS_N] || scheduler->status != VKP_OK)) {
        const vkp_view *sums = &job->in[runs->level], *gradient = &runs->given->in[runs->level];
        if (sums->map.type != gradient->map.type) {
            vkp_round_gradient(scheduler, sums, gradient, runs->given->accumulates);
        }
        return false;
    }
    runs->started = true;
    end[AXIS_N] = vkp_min(begin[AXIS_N] + runs->boxes, size[AXIS_N]);
    end[AXIS_H] = vkp_min(begin[AXIS_H] + runs->bin_rows, size[AXIS_H]);
    vkp_pass_set(builder, K_MAY_ACCUMULATE, job->accumulates || !runs->is_whole);
    vkp_pass_bind(builder, SLOT_OUT, &job->out, &runs->rows, false);
    vkp_pass_bind(builder, SLOT_INDEX, &job->indices, &runs->rows, false);
    for (int i = 0; i < 2; i++) {
        const int axis = i == 0 ? AXIS_N : AXIS_H;
        builder->pass.push.other_begin[i] = (uint32_t)begin[axis];
        builder->pass.push.other_extent[i] = (uint32_t)(end[axis] - begin[axis]);
    }
    return true;
}
