/* Windows of stride 1, and whole spatial pyramids, over planes that fit shared memory. */
#include "kernels/fast.h"
#include "kernels/window.h"

#define MOST_SLICES 4

/* A line is held in registers, about three times over. */
#define LONGEST_LINE 48

typedef struct planes {
    const vkp_stage *slices[MOST_SLICES]; /* Smallest first. */
    int slice_count;
    int64_t lanes, words, units, pitch, group;
} planes;

static int64_t cells_after(const vkp_window_axis *window) {
    return window->size - 1 - window->pad_before;
}

static bool keeps_size(const vkp_job *job, const vkp_stage *stage) {
    /* The fast kernels divide integer sums by 1024 at most. */
    const bool sums_integers = stage->reduction.kind != REDUCE_MAX && job->in[0].map.type > VKP_BF16;
    const int32_t longest_window = sums_integers ? 32 : 4 * LONGEST_LINE;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const vkp_window_axis *window = &stage->window.axis[axis];
        if (window->adaptive || window->stride != 1 || window->dilation != 1 || cells_after(window) < 0 ||
            window->size > (axis >= AXIS_H ? longest_window : 1) ||
            job->in[0].map.size[axis] != (axis == AXIS_C ? stage->window.channels : job->out.map.size[axis])) {
            return false;
        }
    }
    return true;
}

static bool contains(const vkp_stage *outer, const vkp_stage *inner) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *a = &outer->window.axis[axis], *b = &inner->window.axis[axis];
        if (a->pad_before < b->pad_before || cells_after(a) < cells_after(b)) {
            return false;
        }
    }
    return true;
}

static bool order_slices(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    plan->slice_count = job->kind == JOB_WINDOW_SLICES ? scheduler->op->stage_count : 1;
    for (int i = 0; i < plan->slice_count; i++) {
        const vkp_stage *stage = &job->stage[i];
        if (i == MOST_SLICES || !keeps_size(job, stage) ||
            (plan->slice_count > 1 && stage->reduction.kind != REDUCE_MAX)) {
            return false;
        }
        int place = i;
        for (; place > 0 && !contains(stage, plan->slices[place - 1]); place--) {
            plan->slices[place] = plan->slices[place - 1];
            if (!contains(plan->slices[place], stage)) {
                return false;
            }
        }
        plan->slices[place] = stage;
    }
    return true;
}

static bool has_packed_planes(const vkp_view *view, bool channels_last) {
    const int64_t *stride = view->map.stride;
    if (channels_last) {
        return stride[AXIS_C] == 1 && stride[AXIS_H] == view->map.size[AXIS_W] * stride[AXIS_W];
    }
    return stride[AXIS_W] == 1 && vkp_view_contiguous_from(view, AXIS_C);
}

/* Channels last: a unit is a word of channels, and a group takes a run of them from each cell. */
static bool plan_words(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan, int64_t most_units) {
    const int64_t element = vkp_view_element_bytes(job->in), channel_bytes = job->in[0].map.size[AXIS_C] * element;
    const int64_t widest =
        vkp_min(vkp_piece_words(scheduler, job->in, AXIS_C, 16), vkp_piece_words(scheduler, &job->out, AXIS_C, 16));
    if (widest == 0 || (element < 4 && job->stage->reduction.kind != REDUCE_MAX)) {
        return false;
    }
    const int64_t cell_words = 8; /* One 32-byte memory transaction; more would cost shared memory for nothing. */
    plan->lanes = 4 / element;
    plan->words = vkp_min(widest, vkp_power_of_two_below(most_units));
    plan->units =
        plan->words * vkp_divisor_up_to(channel_bytes / 4 / plan->words, vkp_min(most_units, cell_words) / plan->words);
    return true;
}

/* Channels first: a unit is a plane, and a group's planes are one run of the tensor. */
static void plan_runs(const vkp_job *job, planes *plan, int64_t most_units) {
    const int64_t *size = job->in[0].map.size, element = vkp_view_element_bytes(job->in);
    /* About a line for each invocation of a small group, but no fewer groups than fill a large GPU. */
    const int64_t plane_lines = 128;
    const int64_t for_lines = plane_lines / vkp_max(size[AXIS_H], size[AXIS_W]);
    const int64_t for_device = job->in[0].map.size[AXIS_N] * size[AXIS_C] / 256;
    const int64_t limit = vkp_min(most_units, vkp_max(vkp_min(for_lines, for_device), 4 / element));
    plan->lanes = 1;
    plan->units = vkp_divisor_up_to(size[AXIS_C], limit);
    const int64_t bits = vkp_view_alignment(job->in, AXIS_C, AXIS_W) | vkp_view_alignment(&job->out, AXIS_C, AXIS_W) |
                         plan->units * size[AXIS_H] * size[AXIS_W] * element | 16;
    plan->words = (bits & -bits) / 4;
}

static bool plan_planes(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    const int64_t *size = job->in[0].map.size, longest = vkp_max(size[AXIS_H], size[AXIS_W]);
    const bool channels_last = vkp_view_channels_last(job->in);
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_SLICES) || scheduler->resizable || size[AXIS_D] != 1 ||
        longest > LONGEST_LINE || vkp_view_present(&job->indices) || job->stage->reduction.kind == REDUCE_WEIGHTED ||
        job->in[0].map.type != job->out.map.type || !vkp_job_fits_buffers(scheduler, job, 1) ||
        !order_slices(scheduler, job, plan) || !has_packed_planes(job->in, channels_last) ||
        !has_packed_planes(&job->out, channels_last)) {
        return false;
    }
    /* An odd pitch spreads a column over the banks. */
    plan->pitch = size[AXIS_W] | 1;
    const int64_t most_units =
        (vkp_min(scheduler->device->max_shared_bytes, 32768) - 128) / (4 * size[AXIS_H] * plan->pitch);
    if (most_units < 1 || (channels_last && !plan_words(scheduler, job, plan, most_units))) {
        return false;
    }
    if (!channels_last) {
        plan_runs(job, plan, most_units);
    }
    const int64_t least_group = channels_last ? 256 : 128;
    const int64_t most = vkp_min(scheduler->device->max_invocations, 512);
    const int64_t lines = vkp_ceil_divide(plan->units * longest, vkp_ceil_divide(plan->units * longest, most));
    plan->group = vkp_min(vkp_max(vkp_ceil_divide(lines, 32) * 32, least_group), most);
    return true;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t *size = job->in[0].map.size;
    int64_t taps = 0;
    for (int i = 0; i < plan.slice_count; i++) {
        const vkp_window_axis *window = plan.slices[i]->window.axis;
        taps += vkp_min(window[AXIS_H].size, size[AXIS_H]) * vkp_min(window[AXIS_W].size, size[AXIS_W]);
    }
    const int64_t outputs = vkp_ceil_divide(plan.units * plan.lanes * size[AXIS_H] * size[AXIS_W], plan.group);
    if (outputs * (taps + 16 * (int64_t)plan.slice_count) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    const bool ragged = !vkp_view_channels_last(job->in) && vkp_piece_words(scheduler, job->in, AXIS_W, 16) < 2;
    return plan.slice_count > 1 || taps > 9 || (ragged && plan.words > 0 && vkp_view_element_bytes(job->in) < 4)
               ? FIT_GOOD
               : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return;
    }
    const int64_t *size = job->in[0].map.size;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_planes, plan.words == 0);
    vkp_draft_set_group(&draft, plan.group);
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_LANES, plan.lanes);
    vkp_draft_set(&draft, K_IN_WORDS, plan.words);
    vkp_draft_set(&draft, K_UNITS, plan.units);
    vkp_draft_set(&draft, K_PITCH, plan.pitch);
    vkp_draft_set(&draft, K_LONGEST_LINE, vkp_max(size[AXIS_H], size[AXIS_W]));
    vkp_draft_set(&draft, K_SLICES, plan.slice_count);
    for (int i = 0; i < plan.slice_count; i++) {
        const vkp_window *window = &plan.slices[i]->window;
        vkp_draft_set(&draft, K_CELLS_ABOVE + i, window->axis[AXIS_H].pad_before);
        vkp_draft_set(&draft, K_CELLS_BELOW + i, cells_after(&window->axis[AXIS_H]));
        vkp_draft_set(&draft, K_CELLS_LEFT + i, window->axis[AXIS_W].pad_before);
        vkp_draft_set(&draft, K_CELLS_RIGHT + i, cells_after(&window->axis[AXIS_W]));
        vkp_draft_set(&draft, K_SLICE_CHANNEL + i, job->kind == JOB_WINDOW_SLICES ? window->first_channel : 0);
    }
    vkp_emit_by_images(scheduler, job, &draft, size[AXIS_C] / (plan.units * plan.lanes), 1, 1);
}

const vkp_kernel vkp_kernel_window_planes = {"window_planes", fit, emit};
