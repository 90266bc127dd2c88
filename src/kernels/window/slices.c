#include "kernels/window/slices.h"

#define LONGEST_WINDOW 192

static bool contains(const vkp_stage *outer, const vkp_stage *inner) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *a = &outer->window.axis[axis], *b = &inner->window.axis[axis];
        if (a->pad_before < b->pad_before || vkp_cells_after(a) < vkp_cells_after(b)) {
            return false;
        }
    }
    return true;
}

static const char *slice_lack(const vkp_job *job, const vkp_stage *stage) {
    const vkp_window_axis *window = stage->window.axis;
    const int64_t *size = job->in[0].largest.size;
    NEED(size[AXIS_D] == 1 && job->out.largest.size[AXIS_D] == 1 && window[AXIS_D].size == 1 &&
             window[AXIS_C].size == 1 && stage->window.channels == size[AXIS_C],
         "windows within a plane")
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        NEED(!window[axis].adaptive && window[axis].stride == 1 && window[axis].dilation == 1,
             "a stride of 1 without dilation")
        NEED(vkp_cells_after(&window[axis]) >= 0 && (axis == AXIS_C || job->out.largest.size[axis] <= size[axis]),
             "an output no larger than its input")
        NEED(window[axis].size <= LONGEST_WINDOW, "sides up to 192")
    }
    const int64_t chained = vkp_min(window[AXIS_H].size, size[AXIS_H]) + vkp_min(window[AXIS_W].size, size[AXIS_W]);
    NEED(stage->reduction.kind == REDUCE_MAX ||
             (!job->fused && chained <= PLAIN_TERMS &&
              (!vkp_job_sums_integers(job) || window[AXIS_H].size * window[AXIS_W].size <= MOST_INTEGER_TAPS)),
         "shorter sums")
    return NULL;
}

vkp_slices vkp_order_slices(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_slices slices = {.count = job->fused ? scheduler->op->stage_count : 1};
    for (int i = 0; i < slices.count; i++) {
        int place = i;
        for (; place > 0 && !contains(&job->stage[i], slices.stages[place - 1]); place--) {
            slices.stages[place] = slices.stages[place - 1];
        }
        slices.stages[place] = &job->stage[i];
    }
    return slices;
}

const char *vkp_slices_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(!job->fused || scheduler->op->stage_count <= MOST_SLICES, "at most 4 slices")
    const vkp_slices slices = vkp_order_slices(scheduler, job);
    for (int i = 0; i < slices.count; i++) {
        NEED_ALL(slice_lack(job, slices.stages[i]))
        NEED(i == 0 || contains(slices.stages[i], slices.stages[i - 1]), "windows that hold one another")
    }
    return NULL;
}

void vkp_pass_set_slices(vkp_pass_builder *builder, const vkp_job *job, const vkp_slices *slices) {
    vkp_pass_set(builder, K_SLICES, slices->count);
    for (int i = 0; i < slices->count; i++) {
        const vkp_window *window = &slices->stages[i]->window;
        vkp_pass_set(builder, K_CELLS_ABOVE + i, window->axis[AXIS_H].pad_before);
        vkp_pass_set(builder, K_CELLS_BELOW + i, vkp_cells_after(&window->axis[AXIS_H]));
        vkp_pass_set(builder, K_CELLS_LEFT + i, window->axis[AXIS_W].pad_before);
        vkp_pass_set(builder, K_CELLS_RIGHT + i, vkp_cells_after(&window->axis[AXIS_W]));
        vkp_pass_set(builder, K_SLICE_CHANNEL + i, job->fused ? window->first_channel : 0);
    }
}
