/* Windows of stride 1, and whole spatial pyramids, over tiles in shared memory: small planes whole, large ones in parts
 * that overlap. */
#include "constants/window.h"
#include "kernels/list.h"
#include "kernels/window/blocks.h"
#include "kernels/window/plane_tiles.h"
#include "kernels/window/slices.h"

typedef struct planes {
    vkp_slices slices;
    vkp_plane_tiles tiles;
} planes;

static bool plan_planes(const vkp_scheduler *scheduler, const vkp_job *job, planes *plan) {
    return (job->kind == JOB_WINDOW || (job->kind == JOB_WINDOW_SLICES && !vkp_view_present(&job->indices))) &&
           job->stage->reduction.kind != REDUCE_WEIGHTED && vkp_order_slices(scheduler, job, &plan->slices) &&
           vkp_plan_plane_tiles(scheduler, job, &plan->slices.stages[plan->slices.count - 1]->window, &plan->tiles);
}

static bool has_ragged_rows(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_piece_words(scheduler, job->in, AXIS_W, 16) < vkp_view_element_bytes(job->in);
}

/* Words hold several narrow maxima, but only one sum. Single elements are slow to move. */
static bool suits_cells(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_plane_tiles *tiles,
                        int64_t taps) {
    const int64_t element = vkp_view_element_bytes(job->in);
    if (tiles->lanes == 1 && (element < 4 || tiles->words <= 1)) {
        return false;
    }
    /* Where a cell is a single piece, a tile's rows are long runs, and a block's are not. */
    if (element > 1 && job->in[0].map.size[AXIS_C] * element == 4 * tiles->words) {
        return taps > (element == 4 ? 9 : 25);
    }
    if (tiles->packed) {
        return taps > 9;
    }
    return taps > 64 && !tiles->wasteful && element > 1 && vkp_kernel_window_bands.fit(scheduler, job) != FIT_GOOD;
}

/* Where a plane fills its blocks well, they take fewer instructions, unless each word here holds several maxima. */
static int64_t most_taps_of_full_blocks(const vkp_job *job, const vkp_plane_tiles *tiles, bool ragged) {
    const int64_t element = vkp_view_element_bytes(job->in);
    if (element == 1) {
        return vkp_job_sums_bytes(job) ? MOST_BLOCK_TERMS : 49;
    }
    return element == 4 || tiles->lanes > 1 ? 9 : ragged ? 25 : 81;
}

static bool suits_whole_planes(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_plane_tiles *tiles,
                               int64_t taps) {
    const bool flat = !vkp_window_pools(job, AXIS_D), indexed = vkp_view_present(&job->indices);
    const bool ragged = has_ragged_rows(scheduler, job), is_small = tiles->down.held * tiles->across.held <= 1024;
    const bool fills_blocks = !is_small || (!ragged && tiles->lanes == 1);
    if (flat && fills_blocks && (vkp_view_element_bytes(job->in) < 4 || indexed)) {
        return taps > most_taps_of_full_blocks(job, tiles, ragged);
    }
    if (taps > 9 || vkp_job_sums_bytes(job)) {
        return taps > (vkp_job_sums_bytes(job) ? 25 : 9);
    }
    /* Narrow maxima gain on any small plane, and the rest where rows suit neither blocks nor runs. */
    const bool is_awkward = flat && indexed ? job->in[0].map.size[AXIS_W] % 2 != 0
                                            : ragged && vkp_kernel_window_runs.fit(scheduler, job) != FIT_GOOD;
    return tiles->words > 0 && (is_awkward || (tiles->lanes > 1 && is_small));
}

/* Parts of planes pay for ragged rows, and for volumes that no other kernel takes an axis at a time. */
static bool suits_rows(const vkp_scheduler *scheduler, const vkp_job *job, int64_t taps) {
    const int64_t element = vkp_view_element_bytes(job->in);
    const bool ragged = has_ragged_rows(scheduler, job);
    if (vkp_window_pools(job, AXIS_D)) {
        return ragged ? taps > 25 : taps > 64 && vkp_job_sums_bytes(job);
    }
    const int kind = job->stage->reduction.kind;
    /* Bands move 16-bit elements in words, and tiles one by one, with a halo that grows with the window. */
    const bool suits_bands = element == 2 && (kind == REDUCE_SUM || (kind == REDUCE_MAX && taps > 512));
    const int64_t most_taps_elsewhere = element == 4 ? 16 : kind == REDUCE_MAX ? 49 : 81;
    return ragged && element > 1 && vkp_axis_of(job, AXIS_H)->size > 3 && taps > most_taps_elsewhere && !suits_bands;
}

/* A window may have too many taps for blocks, and still suit no other: it may exceed the map, or sum ragged bytes. */
static bool has_no_rival(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_kernel *const rivals[] = {&vkp_kernel_window_blocks, &vkp_kernel_window_bands, &vkp_kernel_window_axes,
                                        &vkp_kernel_window_teams};
    for (size_t i = 0; i < sizeof rivals / sizeof rivals[0]; i++) {
        if (rivals[i]->fit(scheduler, job) == FIT_GOOD) {
            return false;
        }
    }
    return true;
}

/* Whether one window is faster here than in blocks or bands, or an axis at a time. */
static bool suits(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_plane_tiles *tiles) {
    int64_t taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        /* A window that is nearly the whole map has few outputs, and needs little of what a line gives. */
        if (2 * job->out.map.size[axis] <= job->in[0].map.size[axis]) {
            return false;
        }
        taps *= vkp_window_reach(scheduler, job, axis);
    }
    if (!vkp_view_present(&job->indices) && has_no_rival(scheduler, job)) {
        return true;
    }
    if (tiles->packed && !tiles->channels_last) {
        return suits_whole_planes(scheduler, job, tiles, taps);
    }
    if (vkp_view_present(&job->indices)) {
        /* Blocks hold a 16-bit float and its place in one word. */
        const bool scattered =
            tiles->channels_last ? job->in[0].map.size[AXIS_C] <= 4 : has_ragged_rows(scheduler, job);
        return taps > (vkp_view_element_bytes(job->in) == 2 ? MOST_BLOCK_TERMS : scattered ? 16 : 64);
    }
    return tiles->channels_last ? suits_cells(scheduler, job, tiles, taps) : suits_rows(scheduler, job, taps);
}

/* A few scattered elements of each cell cost more than reading the input for each slice, if that can go an axis at a
 * time. */
static bool suits_pyramid(const vkp_job *job, const vkp_plane_tiles *tiles) {
    const int64_t *size = job->in[0].map.size;
    const bool scattered = tiles->channels_last && tiles->lanes * tiles->move_words == 1 && tiles->units < size[AXIS_C];
    return !scattered || vkp_min(size[AXIS_H], size[AXIS_W]) <= 2;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t passes =
        16 * (int64_t)plan.slices.count + (vkp_job_uses_keys(job) ? vkp_slices_taps(job, &plan.slices) : 0);
    const int64_t outputs = vkp_ceil_divide(plan.tiles.tile_words * plan.tiles.lanes, plan.tiles.group);
    if (outputs * passes > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    return (plan.slices.count > 1 ? suits_pyramid(job, &plan.tiles) : suits(scheduler, job, &plan.tiles)) ? FIT_GOOD
                                                                                                          : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    planes plan;
    if (!plan_planes(scheduler, job, &plan)) {
        return;
    }
    const vkp_plane_tiles *tiles = &plan.tiles;
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_planes, tiles->words == 0);
    vkp_window_fix_divisor(scheduler, job, &builder);
    vkp_pass_set_tiles(&builder, tiles);
    vkp_pass_set_slices(&builder, job, &plan.slices);
    const bool apart = vkp_is_brief(scheduler, job);
    vkp_pass_set(&builder, K_SLICES_APART, apart);
    vkp_emit_by_images(scheduler, job, &builder, tiles->per_image * (apart ? plan.slices.count : 1), 1, 1);
}

const vkp_kernel vkp_kernel_window_planes = {"window_planes", fit, emit};
