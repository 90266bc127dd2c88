#include "kernels/window/plane_tiles.h"

#include "constants/window.h"
#include "kernels/window/window.h"
#include "passes/fast.h"

#define LONGEST_WINDOW 192
#define MOST_LAYERS 32

/* The shared memory of a group, and the cells of a line, which an invocation holds in registers. */
typedef struct room {
    int64_t bytes, line;
} room;

/* Four groups with a small tile share one unit of a large GPU, and hide each other's loads; two do so with a whole
 * plane. Larger tiles pay only where small ones would be mostly halo. */
static const room whole_room = {31000, 64}, small_room = {16000, 64};
static const room large_cells_room = {22600, 64}, large_rows_room = {32640, 96};

bool vkp_window_slides(const vkp_job *job, const vkp_stage *stage) {
    const int64_t *size = job->in[0].map.size;
    int64_t terms = 0, taps = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        const vkp_window_axis *window = &stage->window.axis[axis];
        const int64_t outputs = axis == AXIS_C ? stage->window.channels : job->out.map.size[axis];
        if (window->adaptive || window->stride != 1 || window->dilation != 1 || vkp_cells_after(window) < 0 ||
            window->size > (axis > AXIS_C ? LONGEST_WINDOW : 1) ||
            (axis > AXIS_C ? outputs > size[axis] : outputs != size[axis])) {
            return false;
        }
        terms += vkp_min(window->size, size[axis]);
        taps *= window->size;
    }
    if (vkp_job_sums_integers(job) && taps > MOST_INTEGER_TAPS) {
        return false;
    }
    return (stage->reduction.kind == REDUCE_MAX && !vkp_job_is_backward(job)) || terms <= PLAIN_TERMS;
}

bool vkp_is_brief(const vkp_scheduler *scheduler, const vkp_job *job) {
    /* A kernel is named in order to test it, and a small problem should then meet what a large one gets. */
    return vkp_map_elements(&job->in[0].map) <= INT64_C(1) << 19 && !scheduler->request->kernel;
}

static bool has_packed_planes(const vkp_view *view, bool channels_last) {
    const int64_t *stride = view->map.stride;
    if (channels_last) {
        return stride[AXIS_C] == 1 && stride[AXIS_H] == view->map.size[AXIS_W] * stride[AXIS_W] &&
               (view->map.size[AXIS_D] == 1 || stride[AXIS_D] == view->map.size[AXIS_H] * stride[AXIS_H]);
    }
    return stride[AXIS_W] == 1 && vkp_view_contiguous_from(view, AXIS_C);
}

static int64_t words_per_move(const vkp_job *job, const vkp_plane_tiles *plan) {
    return vkp_max(4 * plan->words / vkp_view_element_bytes(job->in), 1) / (plan->channels_last ? plan->lanes : 1);
}

/* Rows start in different banks: with channels first, when each is read in the widest pieces that divide it. */
static int64_t pitch_of(const vkp_plane_tiles *plan, int64_t columns) {
    if (plan->channels_last) {
        return columns | 1;
    }
    return columns % 8 == 0 ? columns + 4 : columns;
}

vkp_tiling vkp_tile_axis(const vkp_window_axis *window, int64_t cells, int64_t grain, int64_t longest) {
    const int64_t halo = vkp_round_up(window->pad_before, grain) + vkp_round_up(vkp_cells_after(window), grain);
    if (cells <= longest || longest < halo + grain) {
        return (vkp_tiling){cells, cells <= longest};
    }
    const int64_t count = vkp_ceil_divide(cells - halo, (longest - halo) / grain * grain);
    return (vkp_tiling){vkp_round_up(vkp_ceil_divide(cells - halo, count), grain) + halo, count};
}

static vkp_tiling tile_axis(const vkp_job *job, const vkp_plane_tiles *plan, int axis, int64_t longest) {
    const int64_t grain = axis == AXIS_W && !plan->channels_last ? words_per_move(job, plan) : 1;
    return vkp_tile_axis(&plan->window->axis[axis], job->in[0].map.size[axis], grain, longest);
}

/* The words of one layer of a tile's values. With indices each has a position too. */
static int64_t words_in(const vkp_scheduler *scheduler, const vkp_job *job, room space) {
    return vkp_min(vkp_shared_room(scheduler), space.bytes) / (vkp_view_present(&job->indices) ? 8 : 4) /
           job->in[0].map.size[AXIS_D];
}

/* Of the tiles that have room, those that hold the fewest cells in all. False if they hold the map more than
 * `most_reads` times. */
static bool tiles_within(const vkp_scheduler *scheduler, const vkp_job *job, vkp_plane_tiles *plan, room space,
                         int64_t most_reads) {
    const int64_t *size = job->in[0].map.size, most_cells = words_in(scheduler, job, space) / plan->units;
    const int64_t longest = vkp_view_present(&job->indices) ? 40 : space.line;
    int64_t fewest = INT64_MAX;
    for (int64_t columns = vkp_min(longest, size[AXIS_W]); columns > 0; columns--) {
        const vkp_tiling across = tile_axis(job, plan, AXIS_W, columns);
        const vkp_tiling down =
            tile_axis(job, plan, AXIS_H, vkp_min(longest, most_cells / pitch_of(plan, across.held)));
        if (vkp_held_cells(down, across) > 0 && vkp_held_cells(down, across) < fewest) {
            fewest = vkp_held_cells(down, across);
            plan->down = down;
            plan->across = across;
        }
    }
    plan->wasteful = fewest > 2 * size[AXIS_H] * size[AXIS_W];
    return fewest <= most_reads * size[AXIS_H] * size[AXIS_W];
}

static bool choose_tiles(const vkp_scheduler *scheduler, const vkp_job *job, vkp_plane_tiles *plan) {
    return tiles_within(scheduler, job, plan, whole_room, 1) || tiles_within(scheduler, job, plan, small_room, 2) ||
           tiles_within(scheduler, job, plan, plan->channels_last ? large_cells_room : large_rows_room, 5);
}

static bool is_whole(const vkp_plane_tiles *plan) {
    return plan->down.count * plan->across.count == 1;
}

static int64_t common_words(const vkp_scheduler *scheduler, const vkp_job *job, int axis, int64_t most_bytes) {
    return vkp_min(vkp_piece_words(scheduler, job->in, axis, most_bytes),
                   vkp_piece_words(scheduler, &job->out, axis, most_bytes));
}

/* The words of the widest piece that divides a tile of whole packed planes, with channels first. */
static int64_t run_words(const vkp_view *view, const vkp_plane_tiles *plan, int64_t most_bytes) {
    const int64_t run_bytes =
        plan->units * view->map.size[AXIS_D] * plan->down.held * plan->across.held * vkp_view_element_bytes(view);
    return vkp_run_words(view, run_bytes | most_bytes);
}

/* Channels last: a group takes a run of words from each cell, and a shorter run if its tiles would be mostly halo. */
static bool plan_cells(const vkp_scheduler *scheduler, const vkp_job *job, vkp_plane_tiles *plan) {
    const int64_t element = vkp_view_element_bytes(job->in), channels = job->in[0].map.size[AXIS_C];
    /* One 32-byte memory transaction, or half of one if indices double the tile. */
    const int64_t cell_words = vkp_view_present(&job->indices) ? 4 : 8;
    const bool packs = vkp_job_uses_keys(job) && common_words(scheduler, job, AXIS_C, 16) > 0;
    plan->lanes = packs ? 4 / element : 1;
    for (int64_t most_units = cell_words; most_units > 0; most_units /= 2) {
        plan->words = common_words(scheduler, job, AXIS_C, most_units * plan->lanes * element | 16);
        const int64_t move = words_per_move(job, plan);
        plan->units = move * vkp_divisor_up_to(channels / plan->lanes / move, most_units / move);
        if (choose_tiles(scheduler, job, plan)) {
            plan->wasteful = plan->wasteful || most_units < cell_words;
            return true;
        }
    }
    return false;
}

/* Channels first: a group takes a tile of several planes. Whole packed planes are one run of the tensor. */
static bool plan_rows(const vkp_scheduler *scheduler, const vkp_job *job, vkp_plane_tiles *plan) {
    const int64_t *size = job->in[0].map.size, element = vkp_view_element_bytes(job->in);
    const int64_t move_cells = 8;
    /* Planes that share words save instructions, but make each group's work longer. */
    const int64_t most_lanes = vkp_job_uses_keys(job) && !vkp_is_brief(scheduler, job) ? 4 / element : 1;
    const int64_t move_bytes = vkp_min(move_cells * element, 16);
    plan->lanes = size[AXIS_C] % most_lanes == 0 ? most_lanes : 1;
    plan->words = common_words(scheduler, job, AXIS_W, move_bytes);
    plan->units = 1;
    if (!choose_tiles(scheduler, job, plan)) {
        return false;
    }
    /* About a line for each invocation of a small group, but no fewer groups than fill a large GPU. */
    const int64_t plane_lines = vkp_view_present(&job->indices) ? 64 : 128;
    const int64_t for_lines = plane_lines / (size[AXIS_D] * vkp_min(plan->down.held, plan->across.held));
    const int64_t for_device = size[AXIS_N] * size[AXIS_C] / plan->lanes * plan->down.count * plan->across.count / 256;
    const int64_t for_words =
        is_whole(plan) && size[AXIS_D] * size[AXIS_H] * size[AXIS_W] * element % 4 != 0 ? 4 / element : 1;
    const int64_t plane_words = plan->down.held * pitch_of(plan, plan->across.held);
    const int64_t wanted = vkp_min(vkp_min(for_lines, for_device), words_in(scheduler, job, small_room) / plane_words);
    const int64_t least = vkp_min(for_words, words_in(scheduler, job, whole_room) / plane_words);
    plan->units = vkp_divisor_up_to(size[AXIS_C] / plan->lanes, vkp_max(wanted, least));
    if (plan->packed && is_whole(plan)) {
        plan->words = vkp_min(run_words(job->in, plan, move_bytes), run_words(&job->out, plan, move_bytes));
    }
    return true;
}

static int64_t group_for(const vkp_scheduler *scheduler, const vkp_plane_tiles *tiles) {
    const bool many_moves = tiles->packed && tiles->channels_last && tiles->tile_words / tiles->move_words > 512;
    const int64_t least_group = many_moves ? 512 : tiles->channels_last || !tiles->packed ? 256 : 128;
    const int64_t most = vkp_min(scheduler->device->max_invocations, 512);
    const int64_t shorter = vkp_min(tiles->down.held, tiles->across.held);
    const int64_t lines = tiles->tile_words / (shorter > 1 ? shorter : tiles->down.held * tiles->across.held);
    const int64_t lines_at_once = vkp_even_share(lines, most);
    return vkp_min(vkp_max(vkp_round_up(lines_at_once, 32), least_group), most);
}

bool vkp_plan_plane_tiles(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_window *window,
                          vkp_plane_tiles *plan) {
    const int64_t *size = job->in[0].map.size;
    const bool channels_last = vkp_view_channels_last(job->in), indexed = vkp_view_present(&job->indices);
    if (scheduler->resizable || size[AXIS_D] > MOST_LAYERS || job->in[0].map.type != job->out.map.type ||
        !vkp_job_fits_buffers(scheduler, job, 1)) {
        return false;
    }
    *plan = (vkp_plane_tiles){.window = window, .channels_last = channels_last};
    plan->packed = has_packed_planes(job->in, channels_last) && has_packed_planes(&job->out, channels_last) &&
                   (!indexed || has_packed_planes(&job->indices, channels_last)) &&
                   job->out.map.size[AXIS_D] == size[AXIS_D] && job->out.map.size[AXIS_H] == size[AXIS_H] &&
                   job->out.map.size[AXIS_W] == size[AXIS_W];
    if (!(channels_last ? plan_cells : plan_rows)(scheduler, job, plan)) {
        return false;
    }
    plan->packed = plan->packed && is_whole(plan);
    plan->pitch = pitch_of(plan, plan->across.held);
    plan->move_words = words_per_move(job, plan);
    plan->tile_words = plan->units * size[AXIS_D] * plan->down.held * plan->across.held;
    plan->per_image = size[AXIS_C] / (plan->units * plan->lanes) * plan->down.count * plan->across.count;
    plan->group = group_for(scheduler, plan);
    const int64_t index_bytes = vkp_view_element_bytes(&job->indices);
    plan->index_words =
        plan->packed && !channels_last
            ? run_words(&job->indices, plan, plan->move_words * index_bytes)
            : vkp_index_words(scheduler, &job->indices, channels_last ? AXIS_C : AXIS_W, plan->move_words);
    return true;
}

void vkp_pass_set_tiles(vkp_pass_builder *builder, const vkp_plane_tiles *tiles) {
    const int64_t moves = vkp_ceil_divide(tiles->tile_words / tiles->move_words, tiles->group);
    const int64_t most_moves = builder->pass.constants[K_INDEX_TYPE] != 0 ? 3 : 6;
    vkp_pass_set_group(builder, tiles->group);
    vkp_pass_set(builder, K_LANES, tiles->lanes);
    vkp_pass_set(builder, K_IN_WORDS, tiles->words);
    vkp_pass_set(builder, K_INDEX_WORDS, tiles->index_words);
    vkp_pass_set(builder, K_UNITS, tiles->units);
    vkp_pass_set(builder, K_HELD_ROWS, tiles->down.held);
    vkp_pass_set(builder, K_HELD_COLUMNS, tiles->across.held);
    vkp_pass_set(builder, K_PITCH, tiles->pitch);
    vkp_pass_set(builder, K_PACKED_PLANES, tiles->packed);
    vkp_pass_set(builder, K_MOVES_AT_ONCE, vkp_even_share(moves, most_moves));
}
