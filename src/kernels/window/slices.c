#include "kernels/window/slices.h"

#include "kernels/window/plane_tiles.h"
#include "kernels/window/window.h"

static bool contains(const vkp_stage *outer, const vkp_stage *inner) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *a = &outer->window.axis[axis], *b = &inner->window.axis[axis];
        if (a->pad_before < b->pad_before || vkp_cells_after(a) < vkp_cells_after(b)) {
            return false;
        }
    }
    return true;
}

bool vkp_order_slices(const vkp_scheduler *scheduler, const vkp_job *job, vkp_slices *slices) {
    slices->count = vkp_job_is_sliced(job) ? scheduler->op->stage_count : 1;
    for (int i = 0; i < slices->count; i++) {
        const vkp_stage *stage = &job->stage[i];
        if (i == MOST_SLICES || !vkp_window_slides(job, stage) ||
            (slices->count > 1 && (stage->reduction.kind != REDUCE_MAX || stage->window.axis[AXIS_D].size > 1))) {
            return false;
        }
        int place = i;
        for (; place > 0 && !contains(stage, slices->stages[place - 1]); place--) {
            slices->stages[place] = slices->stages[place - 1];
            if (!contains(slices->stages[place], stage)) {
                return false;
            }
        }
        slices->stages[place] = stage;
    }
    return true;
}

int64_t vkp_slices_taps(const vkp_job *job, const vkp_slices *slices) {
    const int64_t *size = job->in[0].map.size;
    int64_t taps = 0;
    for (int i = 0; i < slices->count; i++) {
        const vkp_window_axis *window = slices->stages[i]->window.axis;
        taps += vkp_min(window[AXIS_D].size, size[AXIS_D]) * vkp_min(window[AXIS_H].size, size[AXIS_H]) *
                vkp_min(window[AXIS_W].size, size[AXIS_W]);
    }
    return taps;
}

void vkp_pass_set_slices(vkp_pass_builder *builder, const vkp_job *job, const vkp_slices *slices) {
    vkp_pass_set(builder, K_SLICES, slices->count);
    for (int i = 0; i < slices->count; i++) {
        const vkp_window *window = &slices->stages[i]->window;
        vkp_pass_set(builder, K_CELLS_ABOVE + i, window->axis[AXIS_H].pad_before);
        vkp_pass_set(builder, K_CELLS_BELOW + i, vkp_cells_after(&window->axis[AXIS_H]));
        vkp_pass_set(builder, K_CELLS_LEFT + i, window->axis[AXIS_W].pad_before);
        vkp_pass_set(builder, K_CELLS_RIGHT + i, vkp_cells_after(&window->axis[AXIS_W]));
        vkp_pass_set(builder, K_SLICE_CHANNEL + i, vkp_job_is_sliced(job) ? window->first_channel : 0);
    }
}
