/* Windows of stride 1, and whole spatial pyramids, over tiles in shared memory: small planes whole, large ones in parts
 * that overlap. */
#include "kernels/fast.h"
#include "kernels/window.h"

#define MOST_SLICES 4

/* A row's terms and a column's together, in plain f32, stay within the error bound. */
#define MOST_CHAINED_TERMS 100

/* Along one axis: the cells that a tile holds, and the tiles that cover the map. */
typedef struct tiling {
    int64_t held, count;
} tiling;

typedef struct planes {
    const vkp_stage *slices[MOST_SLICES]; /* Smallest first. */
    int slice_count;
    tiling down, across;
    int64_t lanes, words, units, group;
    bool channels_last, packed;
} planes;

static int64_t cells_after(const vkp_window_axis *window) {
    return window->size - 1 - window->pad_before;
}

/* Whether each output has a cell of its own in the input, which its window holds. */
static bool slides(const vkp_job *job, const vkp_stage *stage) {
    /* The fast kernels divide integer sums by 1024 at most. */
    const bool sums_integers = stage->reduction.kind != REDUCE_MAX && job->in[0].map.type > VKP_BF16;
    const int32_t longest_window = sums_integers ? 32 : 192;
    const int64_t *size = job->in[0].map.size;
    int64_t terms = 0;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const vkp_window_axis *window = &stage->window.axis[axis];
        const int64_t outputs = axis == AXIS_C ? stage->window.channels : job->out.map.size[axis];
        if (window->adaptive || window->stride != 1 || window->dilation != 1 || cells_after(window) < 0 ||
            window->size > (axis >= AXIS_H ? longest_window : 1) ||
            (axis >= AXIS_H ? outputs > size[axis] : outputs != size[axis])) {
            return false;
        }
        terms += vkp_min(window->size, size[axis]);
    }
    return stage->reduction.kind == REDUCE_MAX || terms <= MOST_CHAINED_TERMS;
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
        if (i == MOST_SLICES || !slides(job, stage) || (plan->slice_count > 1 && stage->reduction.kind != REDUCE_MAX)) {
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

static int64_t round_up(int64_t value, int64_t grain) {
    return vkp_ceil_divide(value, grain) * grain;
}

static int64_t words_per_move(const vkp_job *job, const planes *plan) {
    return vkp_max(4 * plan->words / vkp_view_element_bytes(job->in), 1) / (plan->channels_last ? plan->lanes : 1);
}

/* Rows start in different banks: with channels first, when each is read in the widest pieces that divide it. */
static int64_t pitch_of(const planes *plan, int64_t columns) {
    if (plan->channels_last) {
        return columns | 1;
    }
    return columns % 8 == 0 ? columns + 4 : columns;
}

/* Even tiles of at most `longest` cells, as plane_tile.glsl places them. The count is 0 if the halo leaves no room. */
static tiling tile_axis(const vkp_job *job, const planes *plan, int axis, int64_t longest) {
    const vkp_window_axis *window = &plan->slices[plan->slice_count - 1]->window.axis[axis];
    const int64_t cells = job->in[0].map.size[axis];
    const int64_t grain = axis == AXIS_W && !plan->channels_last ? words_per_move(job, plan) : 1;
    const int64_t halo = round_up(window->pad_before, grain) + round_up(cells_after(window), grain);
    if (cells <= longest || longest < halo + grain) {
        return (tiling){cells, cells <= longest};
    }
    const int64_t count = vkp_ceil_divide(cells - halo, (longest - halo) / grain * grain);
    return (tiling){round_up(vkp_ceil_divide(cells - halo, count), grain) + halo, count};
}

static int64_t held_cells(tiling down, tiling across) {
    return down.held * down.count * across.held * across.count;
}

/* Of the tiles with room for `most_cells`, those that hold the fewest cells in all. False if there are none. */
static bool choose_tiles(const vkp_job *job, planes *plan, int64_t most_cells) {
    /* A line is held in registers. */
    const int64_t longest_line = 64;
    int64_t fewest = INT64_MAX;
    for (int64_t columns = vkp_min(longest_line, job->in[0].map.size[AXIS_W]); columns > 0; columns--) {
        const tiling across = tile_axis(job, plan, AXIS_W, columns);
        const tiling down =
            tile_axis(job, plan, AXIS_H, vkp_min(longest_line, most_cells / pitch_of(plan, across.held)));
        if (held_cells(down, across) > 0 && held_cells(down, across) < fewest) {
            fewest = held_cells(down, across);
            plan->down = down;
            plan->across = across;
        }
    }
    return fewest != INT64_MAX;
}

static bool is_whole(const planes *plan) {
    return plan->down.count * plan->across.count == 1;
}

/* Whether the halos cost less than a second pass over the map. */
static bool halos_pay(const vkp_job *job, const planes *plan) {
    const int64_t most_reads = 5;
    return held_cells(plan->down, plan->across) <=
           most_reads * job->in[0].map.size[AXIS_H] * job->in[0].map.size[AXIS_W];
}

static int64_t common_words(const vkp_scheduler *scheduler, const vkp_job *job, int axis, int64_t most_bytes) {
    return vkp_min(vkp_piece_words(scheduler, job->in, axis, most_bytes),
                   vkp_piece_words(scheduler, &job->out, axis, most_bytes));
}

/* Channels last: a group takes a run of words from each cell, and a shorter run if its tiles would be mostly halo. */
static bool plan_cells(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan, int64_t most_words) {
    const int64_t element = vkp_view_element_bytes(job->in), channels = job->in[0].map.size[AXIS_C];
    const int64_t cell_words = 8; /* One 32-byte memory transaction. */
    const bool packs = job->stage->reduction.kind == REDUCE_MAX && common_words(scheduler, job, AXIS_C, 16) > 0;
    plan->lanes = packs ? 4 / element : 1;
    for (int64_t most_units = cell_words; most_units > 0; most_units /= 2) {
        plan->words = common_words(scheduler, job, AXIS_C, most_units * plan->lanes * element | 16);
        const int64_t move = words_per_move(job, plan);
        plan->units = move * vkp_divisor_up_to(channels / plan->lanes / move, most_units / move);
        if (choose_tiles(job, plan, most_words / plan->units) && halos_pay(job, plan)) {
            return true;
        }
    }
    return false;
}

/* Channels first: a group takes a tile of several planes. Whole packed planes are one run of the tensor. */
static bool plan_rows(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan, int64_t most_words) {
    const int64_t *size = job->in[0].map.size, element = vkp_view_element_bytes(job->in);
    const int64_t move_cells = 8;
    const int64_t most_lanes = job->stage->reduction.kind == REDUCE_MAX ? 4 / element : 1;
    const int64_t move_bytes = vkp_min(move_cells * element, 16);
    plan->lanes = size[AXIS_C] % most_lanes == 0 ? most_lanes : 1;
    plan->words = common_words(scheduler, job, AXIS_W, move_bytes);
    if (!choose_tiles(job, plan, most_words) || !halos_pay(job, plan)) {
        return false;
    }
    /* About a line for each invocation of a small group, but no fewer groups than fill a large GPU. */
    const int64_t plane_lines = 128;
    const int64_t for_lines = plane_lines / vkp_max(plan->down.held, plan->across.held);
    const int64_t for_device = size[AXIS_N] * size[AXIS_C] / plan->lanes * plan->down.count * plan->across.count / 256;
    const int64_t for_words = is_whole(plan) && size[AXIS_H] * size[AXIS_W] * element % 4 != 0 ? 4 / element : 1;
    const int64_t room = most_words / (plan->down.held * pitch_of(plan, plan->across.held));
    plan->units = vkp_divisor_up_to(size[AXIS_C] / plan->lanes,
                                    vkp_min(room, vkp_max(vkp_min(for_lines, for_device), for_words)));
    if (plan->packed && is_whole(plan)) {
        const int64_t bits = vkp_view_alignment(job->in, AXIS_C, AXIS_W) |
                             vkp_view_alignment(&job->out, AXIS_C, AXIS_W) |
                             plan->units * size[AXIS_H] * size[AXIS_W] * element | move_bytes;
        plan->words = (bits & -bits) / 4;
    }
    return true;
}

static bool plan_planes(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    const int64_t *size = job->in[0].map.size;
    const bool channels_last = vkp_view_channels_last(job->in);
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_SLICES) || scheduler->resizable || size[AXIS_D] != 1 ||
        vkp_view_present(&job->indices) || job->stage->reduction.kind == REDUCE_WEIGHTED ||
        job->in[0].map.type != job->out.map.type || !vkp_job_fits_buffers(scheduler, job, 1) ||
        !order_slices(scheduler, job, plan)) {
        return false;
    }
    plan->channels_last = channels_last;
    plan->packed = has_packed_planes(job->in, channels_last) && has_packed_planes(&job->out, channels_last) &&
                   job->out.map.size[AXIS_H] == size[AXIS_H] && job->out.map.size[AXIS_W] == size[AXIS_W];
    const int64_t tile_bytes = 32768;
    const int64_t most_words = (vkp_min(scheduler->device->max_shared_bytes, tile_bytes) - 128) / 4;
    if (!(channels_last ? plan_cells : plan_rows)(scheduler, job, plan, most_words)) {
        return false;
    }
    plan->packed = plan->packed && is_whole(plan);
    const int64_t least_group = channels_last || !is_whole(plan) ? 256 : 128;
    const int64_t most = vkp_min(scheduler->device->max_invocations, 512);
    const int64_t lines = plan->units * vkp_max(plan->down.held, plan->across.held);
    plan->group =
        vkp_min(vkp_max(round_up(vkp_ceil_divide(lines, vkp_ceil_divide(lines, most)), 32), least_group), most);
    return true;
}

static int64_t tile_words(const planes *plan) {
    return plan->units * plan->down.held * plan->across.held;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    const int64_t *size = job->in[0].map.size;
    int64_t taps = 0, shorter_side = 0;
    for (int i = 0; i < plan.slice_count; i++) {
        const vkp_window_axis *window = plan.slices[i]->window.axis;
        const int64_t rows = vkp_min(window[AXIS_H].size, size[AXIS_H]);
        const int64_t columns = vkp_min(window[AXIS_W].size, size[AXIS_W]);
        taps += rows * columns;
        shorter_side = vkp_min(rows, columns);
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t walked = job->stage->reduction.kind == REDUCE_MAX ? taps : 0;
    const int64_t outputs = vkp_ceil_divide(tile_words(&plan) * plan.lanes, plan.group);
    if (outputs * (walked + 16 * (int64_t)plan.slice_count) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    if (plan.slice_count > 1) {
        return FIT_GOOD;
    }
    if (!plan.packed) {
        /* A window that is nearly the whole map has few outputs, and needs few of the sums that a line gives. */
        const bool dense = 2 * job->out.map.size[AXIS_H] > size[AXIS_H] && 2 * job->out.map.size[AXIS_W] > size[AXIS_W];
        return dense && shorter_side >= 6 ? FIT_GOOD : FIT_POOR;
    }
    const bool narrow = vkp_view_element_bytes(job->in) < 4;
    if (plan.channels_last && narrow && plan.lanes == 1) {
        return shorter_side >= 6 ? FIT_GOOD : FIT_POOR;
    }
    const bool ragged = !plan.channels_last && vkp_piece_words(scheduler, job->in, AXIS_W, 16) < 2;
    return taps > 9 || (ragged && plan.words > 0 && narrow) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return;
    }
    const int64_t moves = vkp_ceil_divide(tile_words(&plan) / words_per_move(job, &plan), plan.group);
    const int64_t most_moves = 6;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_planes, plan.words == 0);
    vkp_draft_set_group(&draft, plan.group);
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_LANES, plan.lanes);
    vkp_draft_set(&draft, K_IN_WORDS, plan.words);
    vkp_draft_set(&draft, K_UNITS, plan.units);
    vkp_draft_set(&draft, K_HELD_ROWS, plan.down.held);
    vkp_draft_set(&draft, K_HELD_COLUMNS, plan.across.held);
    vkp_draft_set(&draft, K_PITCH, pitch_of(&plan, plan.across.held));
    vkp_draft_set(&draft, K_PACKED_PLANES, plan.packed);
    vkp_draft_set(&draft, K_MOVES_AT_ONCE, vkp_ceil_divide(moves, vkp_ceil_divide(moves, most_moves)));
    vkp_draft_set(&draft, K_SLICES, plan.slice_count);
    for (int i = 0; i < plan.slice_count; i++) {
        const vkp_window *window = &plan.slices[i]->window;
        vkp_draft_set(&draft, K_CELLS_ABOVE + i, window->axis[AXIS_H].pad_before);
        vkp_draft_set(&draft, K_CELLS_BELOW + i, cells_after(&window->axis[AXIS_H]));
        vkp_draft_set(&draft, K_CELLS_LEFT + i, window->axis[AXIS_W].pad_before);
        vkp_draft_set(&draft, K_CELLS_RIGHT + i, cells_after(&window->axis[AXIS_W]));
        vkp_draft_set(&draft, K_SLICE_CHANNEL + i, job->kind == JOB_WINDOW_SLICES ? window->first_channel : 0);
    }
    const int64_t slabs = job->in[0].map.size[AXIS_C] / (plan.units * plan.lanes);
    vkp_emit_by_images(scheduler, job, &draft, slabs * plan.down.count * plan.across.count, 1, 1);
}

const vkp_kernel vkp_kernel_window_planes = {"window_planes", fit, emit};
