#include "kernels/window/block_groups.h"

#define PIECE_BYTES INT64_C(16)

static int64_t cell_items(const vkp_job *job, const vkp_block_shape *shape) {
    return vkp_ceil_divide(vkp_cell_elements(job), shape->lanes);
}

static int64_t blocks_along(const vkp_job *job, const vkp_block_shape *shape, int axis) {
    return vkp_ceil_divide(vkp_written_view(job)->map.size[axis], axis == AXIS_H ? shape->rows : shape->columns);
}

int64_t vkp_strip_items(const vkp_job *job, const vkp_block_shape *shape) {
    return blocks_along(job, shape, AXIS_W) * cell_items(job, shape);
}

bool vkp_is_one_run(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *view) {
    return !scheduler->resizable && vkp_view_packed_from(view, AXIS_N, vkp_view_channels_last(job->in));
}

/* A run may start anywhere in its first piece, and the words of an overhanging block reach past its end. */
static int64_t run_words(const vkp_job *job, const vkp_block_shape *shape, int64_t cells) {
    const int64_t element = vkp_job_is_backward(job) ? 4 : vkp_view_element_bytes(&job->out);
    const int64_t bytes = (cells * vkp_cell_elements(job) + shape->columns * shape->lanes) * element;
    return vkp_round_up(PIECE_BYTES + bytes + 4, PIECE_BYTES) / 4;
}

/* A group with at most `blocks` across all the channels. */
static vkp_block_group group_within(const vkp_job *job, const vkp_block_shape *shape, int64_t blocks, bool tiled) {
    const int64_t whole = blocks_along(job, shape, AXIS_W), part = vkp_even_share(whole, blocks);
    vkp_block_group group = {.strips = vkp_max(blocks / whole, 1), .parts = vkp_ceil_divide(whole, part)};
    const int64_t cells =
        group.parts > 1 ? part * shape->columns : group.strips * shape->rows * vkp_written_view(job)->map.size[AXIS_W];
    group.items = group.strips * part * cell_items(job, shape);
    group.run_words = tiled ? run_words(job, shape, cells) : 0;
    return group;
}

static int64_t rows_between_strips(const vkp_job *job, const vkp_block_shape *shape) {
    return shape->rows * vkp_axis_of(job, AXIS_H)->stride;
}

static int64_t input_row_bytes(const vkp_job *job) {
    return job->in[0].map.size[AXIS_W] * vkp_cell_elements(job) * vkp_view_element_bytes(job->in);
}

/* Strips must start in the order of memory and reach the input, and an image must hold a whole piece. A single row
 * counts as packed whatever its stride, which the taps above and below it would follow. */
static bool may_stage(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t rows = job->in[0].map.size[AXIS_H];
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        if (vkp_axis_of(job, axis)->adaptive || vkp_cells_after(vkp_axis_of(job, axis)) < 0) {
            return false;
        }
    }
    return shape->staged && rows > 1 && vkp_is_one_run(scheduler, job, job->in) && !vkp_window_pools(job, AXIS_D) &&
           (blocks_along(job, shape, AXIS_H) - 1) * rows_between_strips(job, shape) < rows &&
           rows * input_row_bytes(job) >= 2 * PIECE_BYTES;
}

static void size_stage(const vkp_job *job, const vkp_block_shape *shape, vkp_block_group *group) {
    const int64_t in_plane = blocks_along(job, shape, AXIS_H), step = rows_between_strips(job, shape);
    const int64_t skipped = vkp_max(job->in[0].map.size[AXIS_H] - in_plane * step, 0);
    const int64_t rows = (group->strips - 1) * step + vkp_ceil_divide(group->strips - 1, in_plane) * skipped;
    const int64_t columns = vkp_patch_extent(job, AXIS_W, blocks_along(job, shape, AXIS_W) * shape->columns);
    group->strip_reach = (vkp_patch_extent(job, AXIS_H, shape->rows) - 1) * input_row_bytes(job) +
                         columns * vkp_cell_elements(job) * vkp_view_element_bytes(job->in) + 4;
    group->staged_words = (vkp_ceil_divide(rows * input_row_bytes(job) + group->strip_reach, PIECE_BYTES) + 2) * 4;
}

/* Large blocks take many registers, and much of the shared memory. But whole cells of several items each would leave
 * too much of a small group idle. */
static int64_t most_items(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const bool heavy = shape->staged || (!vkp_job_is_backward(job) && shape->rows * shape->columns * shape->lanes > 32);
    const int64_t items = cell_items(job, shape), wanted = heavy && (items == 1 || items % 32 == 0) ? 128 : 256;
    return vkp_group_size(scheduler, items > wanted ? 512 : wanted);
}

/* False unless a group of a useful size has whole strips, and room for their input beside three more such groups. */
static bool find_staged_group(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                              bool tiled, vkp_block_group *group) {
    const int64_t whole = blocks_along(job, shape, AXIS_W), most_bytes = 15200;
    for (int64_t strips = most_items(scheduler, job, shape) / whole; strips > 0; strips--) {
        *group = group_within(job, shape, strips * whole, tiled);
        size_stage(job, shape, group);
        if (4 * vkp_max(group->staged_words, group->run_words) <= vkp_min(most_bytes, vkp_shared_room(scheduler))) {
            /* A kernel is named in order to test it, and a small problem should then meet what a large one gets. */
            return group->items > 32 || scheduler->request->kernel;
        }
    }
    return false;
}

vkp_block_group vkp_group_of_blocks(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const bool tiled = shape->tiled && vkp_is_one_run(scheduler, job, vkp_written_view(job));
    vkp_block_group group;
    if (may_stage(scheduler, job, shape) && find_staged_group(scheduler, job, shape, tiled, &group)) {
        return group;
    }
    for (int64_t blocks = most_items(scheduler, job, shape) / cell_items(job, shape); tiled && blocks > 0; blocks--) {
        group = group_within(job, shape, blocks, true);
        if (vkp_fits_shared(scheduler, 4 * (group.parts > 1 ? shape->rows : 1) * group.run_words)) {
            return group;
        }
    }
    /* Larger groups measured faster only for single elements, and for the heavier items of 16-bit channels. */
    const bool light = shape->in_words * 4 > vkp_view_element_bytes(job->in) && shape->lanes != 8;
    return (vkp_block_group){.items = vkp_group_size(scheduler, light ? 128 : 256), .parts = 1};
}
