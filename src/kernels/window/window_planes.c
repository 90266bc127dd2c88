/* Windows of stride 1, and all the slices of an SPP at once, over tiles in shared memory: small planes whole, and large
 * ones in parts that overlap. */
#include "constants/window_planes.h"
#include "kernels/list.h"
#include "kernels/window/slices.h"

#define LONGEST_INDEXED_LINE 40 /* Positions double its registers. */

/* Packed rows need only the least group. Scattered moves need more invocations to stay in flight. */
#define LEAST_GROUP 128
#define SCATTERED_GROUP 256
#define MOST_GROUP 512

/* The loads that an invocation issues before it uses any. Positions double their registers. */
#define MOVES_AT_ONCE 6

/* Along one axis: the cells that a tile holds, and the tiles that cover the map. */
typedef struct tiling {
    int64_t held, count;
} tiling;

typedef struct planes {
    vkp_slices slices;
    tiling down, across;
    int64_t units, lanes;
    int64_t words; /* Of a vector. */
    bool channels_last;
    bool packed; /* The tiles hold whole planes, whose rows follow each other in every tensor. */
} planes;

/* The shared memory of a group, and the cells of a line, which an invocation holds in registers. */
typedef struct room {
    int64_t bytes, line;
} room;

/* Four groups with a small tile share a core, and hide each other's loads; two do so with a whole
 * plane. Larger tiles pay only where small ones would be mostly halo. */
static const room whole_room = {31000, 64}, small_room = {16000, 64};
static const room large_cells_room = {22600, 64}, large_rows_room = {32640, 96};

/* In all the tiles of a plane. */
static int64_t held_cells(tiling down, tiling across) {
    return down.held * down.count * across.held * across.count;
}

static bool has_packed_planes(const vkp_view *view, bool channels_last) {
    const int64_t *stride = view->map.stride;
    if (channels_last) {
        return stride[AXIS_C] == 1 && stride[AXIS_H] == view->map.size[AXIS_W] * stride[AXIS_W];
    }
    return stride[AXIS_W] == 1 && vkp_view_contiguous_from(view, AXIS_C);
}

static int64_t words_per_move(const vkp_job *job, const planes *plan) {
    return vkp_max(4 * plan->words / vkp_view_element_bytes(job->in), 1) / (plan->channels_last ? plan->lanes : 1);
}

/* Rows start in different banks: with channels first, when each is read in the widest vectors that divide it. */
static int64_t pitch_of(const planes *plan, int64_t columns) {
    if (plan->channels_last) {
        return columns | 1;
    }
    return columns % 8 == 0 ? columns + 4 : columns;
}

/* Tiles and their halos start at whole moves. */
static int64_t grain_of(const vkp_job *job, const planes *plan, int axis) {
    return axis == AXIS_W && !plan->channels_last ? words_per_move(job, plan) : 1;
}

static int64_t halo_of(const vkp_job *job, const planes *plan, int axis) {
    const vkp_window_axis *window = &plan->slices.stages[plan->slices.count - 1]->window.axis[axis];
    const int64_t grain = grain_of(job, plan, axis);
    return vkp_round_up(window->pad_before, grain) + vkp_round_up(vkp_cells_after(window), grain);
}

/* Even tiles of at most `longest` cells. Their count is 0 if the halo leaves no room. */
static tiling tile_axis(const vkp_job *job, const planes *plan, int axis, int64_t longest) {
    const int64_t grain = grain_of(job, plan, axis), halo = halo_of(job, plan, axis);
    const int64_t cells = vkp_round_up(job->in[0].largest.size[axis], grain);
    if (cells <= longest || longest < halo + grain) {
        return (tiling){cells, cells <= longest};
    }
    const int64_t count = vkp_ceil_divide(cells - halo, (longest - halo) / grain * grain);
    return (tiling){vkp_round_up(vkp_ceil_divide(cells - halo, count), grain) + halo, count};
}

/* At the present size. */
static int64_t tiles_along(const vkp_job *job, const planes *plan, int axis) {
    const int64_t cells = job->in[0].map.size[axis], halo = halo_of(job, plan, axis);
    const int64_t held = axis == AXIS_W ? plan->across.held : plan->down.held;
    return held >= cells ? 1 : vkp_ceil_divide(cells - halo, held - halo);
}

/* The words of a tile's values. With indices each has a position too. */
static int64_t words_in(const vkp_scheduler *scheduler, const vkp_job *job, room space) {
    return vkp_min(vkp_shared_room(scheduler), space.bytes) / (vkp_view_present(&job->indices) ? 8 : 4);
}

/* Of the tiles that have room, those that hold the fewest cells in all. False if they hold the map more than
 * `most_reads` times. */
static bool tiles_within(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan, room space,
                         int64_t most_reads) {
    const int64_t *size = job->in[0].largest.size, most_cells = words_in(scheduler, job, space) / plan->units;
    const int64_t longest = vkp_view_present(&job->indices) ? LONGEST_INDEXED_LINE : space.line;
    const int64_t width = vkp_round_up(size[AXIS_W], grain_of(job, plan, AXIS_W));
    int64_t fewest = INT64_MAX;
    for (int64_t columns = vkp_min(longest, width); columns > 0; columns--) {
        const tiling across = tile_axis(job, plan, AXIS_W, columns);
        const tiling down = tile_axis(job, plan, AXIS_H, vkp_min(longest, most_cells / pitch_of(plan, across.held)));
        if (held_cells(down, across) > 0 && held_cells(down, across) < fewest) {
            fewest = held_cells(down, across);
            plan->down = down;
            plan->across = across;
        }
    }
    return fewest < INT64_MAX && fewest <= most_reads * size[AXIS_H] * width;
}

static bool choose_tiles(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    return tiles_within(scheduler, job, plan, whole_room, 1) || tiles_within(scheduler, job, plan, small_room, 2) ||
           tiles_within(scheduler, job, plan, plan->channels_last ? large_cells_room : large_rows_room, 5);
}

static bool is_whole(const planes *plan) {
    return plan->down.count * plan->across.count == 1;
}

static int64_t common_words(const vkp_scheduler *scheduler, const vkp_job *job, int axis, int64_t most_bytes) {
    return vkp_min(vkp_vector_words(scheduler, job->in, axis, most_bytes),
                   vkp_vector_words(scheduler, &job->out, axis, most_bytes));
}

/* The words of the widest vector that divides a tile of whole packed planes, with channels first. */
static int64_t run_words(const vkp_view *view, const planes *plan, int64_t most_bytes) {
    const int64_t run_bytes = plan->units * plan->down.held * plan->across.held * vkp_view_element_bytes(view);
    return vkp_run_words(view, run_bytes | most_bytes);
}

/* Channels last: a group takes a run of words from each cell, and a shorter run if its tiles would be mostly halo. */
static bool plan_cells(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    const int64_t element = vkp_view_element_bytes(job->in), channels = job->in[0].largest.size[AXIS_C];
    /* One 32-byte memory transaction, or half of one if indices double the tile. */
    const int64_t cell_words = vkp_view_present(&job->indices) ? 4 : 8;
    const bool packs = vkp_job_uses_keys(job) && common_words(scheduler, job, AXIS_C, 16) > 0;
    plan->lanes = packs ? 4 / element : 1;
    for (int64_t most_units = cell_words; most_units > 0; most_units /= 2) {
        plan->words = common_words(scheduler, job, AXIS_C, most_units * plan->lanes * element | 16);
        const int64_t move = words_per_move(job, plan);
        plan->units = move * vkp_divisor_up_to(channels / plan->lanes / move, most_units / move);
        if (choose_tiles(scheduler, job, plan)) {
            return true;
        }
    }
    return false;
}

/* Channels first: a group takes a tile of several planes. Whole packed planes are one run of the tensor. */
static bool plan_rows(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    const int64_t *size = job->in[0].largest.size, element = vkp_view_element_bytes(job->in);
    const int64_t move_cells = 8;
    const int64_t move_bytes = vkp_min(move_cells * element, 16);
    plan->words = common_words(scheduler, job, AXIS_W, move_bytes);
    /* Planes that share words save instructions, but make each group's work longer. Unaligned, they take registers. */
    const bool shares_words = vkp_job_uses_keys(job) && !vkp_is_brief(scheduler, job) &&
                              (plan->words > 0 || !vkp_has_few_registers(scheduler));
    plan->lanes = shares_words && size[AXIS_C] % (4 / element) == 0 ? 4 / element : 1;
    plan->units = 1;
    if (!choose_tiles(scheduler, job, plan)) {
        return false;
    }
    /* About a line for each invocation of a small group, but no fewer groups than fill the device. */
    const int64_t plane_lines = vkp_view_present(&job->indices) ? LEAST_GROUP / 2 : LEAST_GROUP;
    const int64_t for_lines = plane_lines / vkp_min(plan->down.held, plan->across.held);
    const int64_t for_device = size[AXIS_N] * size[AXIS_C] / plan->lanes * plan->down.count * plan->across.count /
                               vkp_resident_groups(scheduler, 2);
    const int64_t for_words = is_whole(plan) && size[AXIS_H] * size[AXIS_W] * element % 4 != 0 ? 4 / element : 1;
    const int64_t plane_words = plan->down.held * pitch_of(plan, plan->across.held);
    const int64_t wanted = vkp_min(vkp_min(for_lines, for_device), words_in(scheduler, job, small_room) / plane_words);
    const int64_t least = vkp_min(for_words, words_in(scheduler, job, whole_room) / plane_words);
    plan->units = vkp_divisor_up_to(size[AXIS_C] / plan->lanes, vkp_max(wanted, least));
    if (plan->packed && is_whole(plan)) {
        plan->words = vkp_min(run_words(job->in, plan, move_bytes), run_words(&job->out, plan, move_bytes));
    }
    return true;
}

static int64_t tile_words(const planes *plan) {
    return plan->units * plan->down.held * plan->across.held;
}

/* An invocation for each line, and enough of them to keep the moves in flight. */
static int64_t group_for(const vkp_scheduler *scheduler, const vkp_job *job, const planes *plan) {
    const bool many_moves =
        plan->packed && plan->channels_last && tile_words(plan) / words_per_move(job, plan) > MOST_GROUP;
    const bool scattered = plan->channels_last || !plan->packed;
    const int64_t least_group = many_moves ? MOST_GROUP : scattered ? SCATTERED_GROUP : LEAST_GROUP;
    const int64_t most = vkp_group_size(scheduler, MOST_GROUP), shorter = vkp_min(plan->down.held, plan->across.held);
    const int64_t lines = shorter > 1 ? tile_words(plan) / shorter : plan->units;
    return vkp_min(vkp_max(vkp_whole_subgroups(scheduler, vkp_even_share(lines, most)), least_group), most);
}

/* False if tiles would be mostly halo. */
static bool plan_planes(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    const int64_t *size = job->in[0].largest.size, *outputs = job->out.largest.size;
    const bool last = vkp_view_channels_last(job->in);
    *plan = (planes){.slices = vkp_order_slices(scheduler, job), .channels_last = last};
    plan->packed = !scheduler->resizable && has_packed_planes(job->in, last) && has_packed_planes(&job->out, last) &&
                   (!vkp_view_present(&job->indices) || has_packed_planes(&job->indices, last)) &&
                   outputs[AXIS_H] == size[AXIS_H] && outputs[AXIS_W] == size[AXIS_W];
    const bool fits = (last ? plan_cells : plan_rows)(scheduler, job, plan);
    plan->packed = plan->packed && is_whole(plan);
    return fits;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(job->stage->reduction.kind != REDUCE_WEIGHTED && job->in[0].map.type == job->out.map.type,
         "no weights, and an output of the input's type")
    NEED(!job->fused || !vkp_view_present(&job->indices), "slices without indices")
    NEED_ALL(vkp_slices_lack(scheduler, job))
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    planes plan;
    NEED(plan_planes(scheduler, job, &plan), SHARED_NEED)
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    int64_t iterations = 0;
    for (int i = 0; i < plan.slices.count; i++) {
        const vkp_window_axis *window = plan.slices.stages[i]->window.axis;
        const int64_t taps =
            vkp_min(window[AXIS_H].size, plan.down.held) * vkp_min(window[AXIS_W].size, plan.across.held);
        iterations += 16 + (vkp_job_uses_keys(job) ? taps : 0);
    }
    const int64_t outputs = vkp_ceil_divide(tile_words(&plan) * plan.lanes, group_for(scheduler, job, &plan));
    NEED(vkp_fits_loops(scheduler, outputs * iterations), LOOPS_NEED)
    return NULL;
}

static int64_t index_words(const vkp_scheduler *scheduler, const vkp_job *job, const planes *plan) {
    const int64_t move = words_per_move(job, plan);
    return plan->packed && !plan->channels_last
               ? run_words(&job->indices, plan, move * vkp_view_element_bytes(&job->indices))
               : vkp_index_words(scheduler, &job->indices, plan->channels_last ? AXIS_C : AXIS_W, move);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    plan_planes(scheduler, job, &plan);
    const int64_t group = group_for(scheduler, job, &plan);
    const int64_t moves = vkp_max(vkp_ceil_divide(tile_words(&plan) / words_per_move(job, &plan), group), 1);
    /* Slices that each have their own groups shorten a brief job, though they read its input again. */
    const bool apart = vkp_is_brief(scheduler, job);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_planes, plan.words == 0);
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set_slices(&builder, job, &plan.slices);
    /* The first slice may be a copy, which pools nothing. */
    vkp_pass_set(&builder, K_WALKED + AXIS_H - AXIS_C, true);
    vkp_pass_set(&builder, K_WALKED + AXIS_W - AXIS_C, true);
    vkp_pass_set_group(&builder, group);
    vkp_pass_set(&builder, K_LANES, plan.lanes);
    vkp_pass_set(&builder, K_IN_WORDS, plan.words);
    vkp_pass_set(&builder, K_INDEX_WORDS, index_words(scheduler, job, &plan));
    vkp_pass_set(&builder, K_UNITS, plan.units);
    vkp_pass_set(&builder, K_HELD_ROWS, plan.down.held);
    vkp_pass_set(&builder, K_HELD_COLUMNS, plan.across.held);
    vkp_pass_set(&builder, K_PITCH, pitch_of(&plan, plan.across.held));
    vkp_pass_set(&builder, K_PACKED_PLANES, plan.packed);
    vkp_pass_set(&builder, K_MOVES_AT_ONCE,
                 vkp_even_share(moves, vkp_view_present(&job->indices) ? MOVES_AT_ONCE / 2 : MOVES_AT_ONCE));
    vkp_pass_set(&builder, K_SLICES_APART, apart);
    const int64_t tiles = job->in[0].largest.size[AXIS_C] / (plan.units * plan.lanes) *
                          tiles_along(job, &plan, AXIS_H) * tiles_along(job, &plan, AXIS_W);
    vkp_emit_by_images(scheduler, job, &builder, tiles * (apart ? plan.slices.count : 1), 1, 1);
}

const vkp_kernel vkp_kernel_window_planes = {"window_planes", lack, emit, .takes_fused = true, .takes_regions = true};
