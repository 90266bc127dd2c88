/* The gradients of small windows, in blocks of input cells that are a whole number of strides each way. */
#include "kernels/list.h"
#include "kernels/window/blocks.h"

#define MOST_LANES 8
#define MOST_BLOCK_ADDITIONS 4096

static int64_t block_values(const vkp_block_shape *shape) {
    return shape->rows * shape->columns * shape->lanes;
}

/* The most outputs that give to one cell. */
static int64_t cell_terms(const vkp_job *job) {
    int64_t terms = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        terms *= window->dilation > 1 ? window->size : vkp_ceil_divide(window->size, window->stride);
    }
    return terms;
}

/* Of the unrolled loops, for each cell. They pass over some outputs that give it nothing. */
static int64_t cell_steps(const vkp_job *job) {
    return vkp_min(vkp_small_window_taps(job), 4 * cell_terms(job));
}

static bool slides_over_cells(const vkp_job *job) {
    return vkp_axis_of(job, AXIS_H)->stride == 1 && vkp_axis_of(job, AXIS_W)->stride == 1 &&
           vkp_view_channels_last(job->in) && cell_terms(job) > 1;
}

/* Each output of a power sum takes a root, so the registers go to cells that share it, rather than to channels. */
static bool shares_roots(const vkp_job *job) {
    return job->stage->reduction.kind == REDUCE_POWER && slides_over_cells(job) && !vkp_window_pools(job, AXIS_D);
}

static void choose_pieces(const vkp_scheduler *scheduler, const vkp_job *job, vkp_block_shape *shape) {
    const int64_t element = vkp_view_element_bytes(job->in), steps = cell_steps(job);
    shape->lanes = vkp_min(vkp_channel_lanes(scheduler, &job->out), shares_roots(job) ? 2 : MOST_LANES);
    while (shape->lanes > 1 &&
           (block_values(shape) > MOST_BLOCK_VALUES || block_values(shape) * steps > MOST_UNROLLED_STEPS)) {
        shape->lanes /= 2;
    }
    while (shape->lanes > 2 && shape->rows * shape->columns == 1 && steps > 4 &&
           vkp_blocks_leave_idle(scheduler, job, shape, BUSY_ITEMS)) {
        shape->lanes /= 2;
    }
    shape->lanes = vkp_words_of(&job->out, shape->lanes) > 0 ? shape->lanes : 1;
    const bool by_rows = shape->lanes == 1 && !vkp_view_channels_last(job->in);
    if (shape->lanes > 1) {
        shape->out_words = vkp_words_of(&job->out, shape->lanes);
        shape->in_words = vkp_piece_words(scheduler, job->in, AXIS_C, shape->lanes * element);
    } else if (by_rows) {
        /* Memory is slow to take a block's row in several pieces, and to give winners that lie far apart. */
        const int64_t words = vkp_piece_words(scheduler, job->in, AXIS_W, 16), columns = 4 * words / element;
        if (columns > 1 && columns % shape->columns == 0 && shape->rows * columns <= MOST_BLOCK_VALUES &&
            (shape->columns > 1 || !vkp_view_present(&job->indices))) {
            shape->in_words = words;
            shape->columns = columns;
        }
    }
    shape->in_words = shape->in_words * 4 > element ? shape->in_words : 0;
    shape->index_words = vkp_index_words(scheduler, vkp_saved_view(job), AXIS_C, shape->lanes);
    shape->tiled = by_rows && shape->in_words == 0 && shape->columns > 1;
}

static vkp_block_shape choose_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t stride = vkp_axis_of(job, AXIS_H)->stride, height = job->in[0].map.size[AXIS_H];
    vkp_block_shape shape = {.rows = stride, .columns = vkp_axis_of(job, AXIS_W)->stride};
    /* A volume's layers are loaded anew for each block, so it shares columns too. */
    shape.columns *= shares_roots(job) ? 4 : slides_over_cells(job) && vkp_window_pools(job, AXIS_D) ? 2 : 1;
    choose_pieces(scheduler, job, &shape);
    /* Single elements need more rows to keep enough bytes in flight. */
    const int64_t piece_rows = stride == 1 ? 4 : 2, gradient_rows = shape.in_words == 0 ? 2 * piece_rows : piece_rows;
    const int64_t row_steps = shape.columns * shape.lanes * vkp_max(cell_steps(job), 16);
    while (shape.rows + stride <= vkp_min(gradient_rows, height) &&
           (shape.rows + stride) * row_steps <= MOST_UNROLLED_STEPS) {
        shape.rows += stride;
        if (vkp_blocks_leave_idle(scheduler, job, &shape, BUSY_ITEMS)) {
            shape.rows -= stride;
            break;
        }
    }
    shape.rows = vkp_round_up(vkp_even_share(height, shape.rows), stride);
    return shape;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW_BACKWARD || scheduler->resizable || !vkp_windows_have_patches(scheduler, job) ||
        cell_terms(job) > PLAIN_TERMS || !vkp_powers_fit_buffers(scheduler, job)) {
        return FIT_NONE;
    }
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        if (window->adaptive || (axis == AXIS_D ? window->dilation > 1 : !vkp_taps_are_dense(window))) {
            return FIT_NONE;
        }
    }
    const vkp_block_shape shape = choose_block(scheduler, job);
    if (block_values(&shape) > MOST_BLOCK_VALUES || block_values(&shape) * cell_terms(job) > MOST_BLOCK_ADDITIONS) {
        return FIT_NONE;
    }
    /* A large block takes too much of a group's tile, which windows that hardly overlap do not repay. */
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    return shape.tiled && block_values(&shape) >= 36 && across->size <= across->stride + 1 ? FIT_POOR : FIT_GOOD;
}

/* The outputs that reach `cells` cells which start at a multiple of the stride, relative to that one's output. */
static void set_patch(vkp_pass_builder *builder, const vkp_window_axis *window, int64_t cells, int first_id,
                      int count_id) {
    const int64_t lead = window->pad_before - (int64_t)(window->size - 1) * window->dilation;
    const int64_t first = lead > 0 ? vkp_ceil_divide(lead, window->stride) : lead / window->stride;
    vkp_pass_set(builder, first_id, first);
    vkp_pass_set(builder, count_id, (cells - 1 + window->pad_before) / window->stride + 1 - first);
}

vkp_pass_builder vkp_start_gathering_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                          const vkp_shader_variants shader, vkp_block_shape *shape) {
    *shape = choose_block(scheduler, job);
    vkp_pass_builder builder = vkp_start_block_pass(scheduler, job, shader, shape);
    set_patch(&builder, vkp_axis_of(job, AXIS_H), shape->rows, K_PATCH_TOP, K_PATCH_ROWS);
    set_patch(&builder, vkp_axis_of(job, AXIS_W), shape->columns, K_PATCH_LEFT, K_PATCH_COLUMNS);
    return builder;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_block_shape shape;
    vkp_pass_builder builder = vkp_start_gathering_pass(scheduler, job, vkp_shader_window_backward_blocks, &shape);
    if (vkp_view_present(&job->forward_input)) {
        const int64_t run = shape.lanes > 1 ? shape.lanes : shape.columns;
        vkp_pass_bind(&builder, SLOT_EXTRA, &job->forward_input, NULL, false);
        vkp_pass_set(&builder, K_SAVED_WORDS,
                     vkp_piece_words(scheduler, &job->forward_input, shape.lanes > 1 ? AXIS_C : AXIS_W,
                                     run * vkp_view_element_bytes(job->in)));
    }
    /* The slot of the indices holds whatever was saved. */
    vkp_job pass = *job;
    pass.indices = *vkp_saved_view(job);
    vkp_emit_blocks(scheduler, &pass, &shape, &builder);
}

const vkp_kernel vkp_kernel_window_backward_blocks = {"window_backward_blocks", fit, emit};
