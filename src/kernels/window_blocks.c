/* Small windows, forward and backward, in blocks that an invocation holds in registers. */
#include "kernels/fast.h"
#include "kernels/window.h"

/* Beyond these a block spills registers, or its unrolled loops take too long to compile. */
#define MOST_BLOCK_VALUES 64
#define MOST_UNROLLED_STEPS 1024
#define MOST_TAPS 128

/* With fewer items than this, larger blocks would leave a large GPU idle. */
#define BUSY_ITEMS (INT64_C(1) << 16)

typedef struct block {
    int64_t rows, columns, lanes;
    int64_t in_words, out_words;
} block;

static const vkp_window_axis *window_axis(const vkp_job *job, int axis) {
    return &job->stage->window.axis[axis];
}

static int64_t tap_count(const vkp_job *job) {
    int64_t taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        taps *= window_axis(job, axis)->adaptive ? MOST_TAPS + 1 : vkp_min(window_axis(job, axis)->size, MOST_TAPS + 1);
    }
    return taps;
}

static bool is_small(const vkp_scheduler *scheduler, const vkp_job *job) {
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (window_axis(job, axis)->stride > 16 || window_axis(job, axis)->dilation > 1024 ||
            window_axis(job, axis)->pad_before > 1024) {
            return false;
        }
    }
    return tap_count(job) <= MOST_TAPS && !vkp_window_pools(job, AXIS_C) && vkp_job_fits_buffers(scheduler, job, 1) &&
           job->stage->reduction.kind != REDUCE_WEIGHTED && job->out.map.type != VKP_I64;
}

static int64_t block_count(const vkp_map *map, const block *shape) {
    return map->size[AXIS_C] / shape->lanes * map->size[AXIS_D] * vkp_ceil_divide(map->size[AXIS_H], shape->rows) *
           vkp_ceil_divide(map->size[AXIS_W], shape->columns);
}

static int64_t words_of(const vkp_view *view, int64_t elements) {
    return elements * vkp_view_element_bytes(view) / 4;
}

static vkp_draft block_draft(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                             const block *shape) {
    const int64_t written_words = vkp_job_is_backward(job) ? shape->in_words : shape->out_words;
    vkp_draft draft = vkp_window_draft(scheduler, job, shader, written_words == 0);
    /* Larger groups measured faster only for single elements, and for the heavier items of 16-bit channels. */
    const int64_t block_group = shape->in_words * 4 > vkp_view_element_bytes(job->in) && shape->lanes != 8 ? 128 : 256;
    vkp_draft_set_group(&draft, vkp_group_size(scheduler, block_group));
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_BLOCK_ROWS, shape->rows);
    vkp_draft_set(&draft, K_BLOCK_COLUMNS, shape->columns);
    vkp_draft_set(&draft, K_LANES, shape->lanes);
    vkp_draft_set(&draft, K_IN_WORDS, shape->in_words);
    vkp_draft_set(&draft, K_OUT_WORDS, shape->out_words);
    return draft;
}

/* The cells under `outputs` neighbouring windows, counted in taps. */
static int64_t patch_size(const vkp_job *job, int axis, int64_t outputs) {
    return (outputs - 1) * window_axis(job, axis)->stride + window_axis(job, axis)->size;
}

static int64_t unrolled_steps(const vkp_job *job, const block *shape) {
    const int64_t per_row = patch_size(job, AXIS_W, shape->columns) + shape->columns * window_axis(job, AXIS_W)->size;
    return window_axis(job, AXIS_D)->size * patch_size(job, AXIS_H, shape->rows) * per_row * shape->lanes;
}

/* Pieces along the rows: a block's windows must start a whole number of pieces apart. */
static void choose_columns(const vkp_scheduler *scheduler, const vkp_job *job, block *shape) {
    const vkp_window_axis *across = window_axis(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(job->in);
    const int64_t row_bytes = across->stride == 1 ? 16 : 8;
    const int64_t columns = row_bytes / vkp_view_element_bytes(&job->out);
    const int64_t in_words = vkp_piece_words(scheduler, job->in, AXIS_W, columns * across->stride * element);
    if (across->dilation == 1 && in_words * 4 > element) {
        shape->columns = columns;
        shape->in_words = in_words;
        shape->out_words = vkp_piece_words(scheduler, &job->out, AXIS_W, row_bytes);
    }
}

/* Overlapping windows share rows. Single elements need several rows to keep enough bytes in flight. */
static int64_t wanted_rows(const vkp_window_axis *down, const block *shape) {
    if (down->dilation != 1) {
        return 1;
    }
    int64_t rows = down->size > down->stride ? 2 : 1;
    if (down->size > 1 && down->stride == 1) {
        rows = shape->lanes > 4 && down->size <= 3 ? 3 : 4;
    }
    return shape->in_words == 0 ? vkp_max(2 * rows, 4) : rows;
}

static bool is_too_tall(const vkp_scheduler *scheduler, const vkp_job *job, const block *shape) {
    const int64_t most_values = vkp_view_present(&job->indices) ? MOST_BLOCK_VALUES / 4 : MOST_BLOCK_VALUES;
    const int64_t items = job->out.largest.size[AXIS_N] * block_count(&job->out.largest, shape);
    /* A kernel is named in order to test it, and a small problem should then meet the blocks that a large one gets. */
    const bool idles = items < BUSY_ITEMS && !scheduler->request->kernel;
    return idles || shape->rows * shape->columns * shape->lanes > most_values ||
           unrolled_steps(job, shape) > MOST_UNROLLED_STEPS;
}

static block forward_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    block shape = {.rows = 1, .columns = 1, .lanes = vkp_channel_lanes(scheduler, job->in)};
    while (shape.lanes > 4 && unrolled_steps(job, &shape) > MOST_UNROLLED_STEPS) {
        shape.lanes /= 2;
    }
    if (shape.lanes > 1) {
        shape.in_words = words_of(job->in, shape.lanes);
        shape.out_words =
            vkp_piece_words(scheduler, &job->out, AXIS_C, shape.lanes * vkp_view_element_bytes(&job->out));
    } else if (!vkp_view_channels_last(job->in)) {
        choose_columns(scheduler, job, &shape);
    }
    const int64_t height = job->out.largest.size[AXIS_H];
    shape.rows = vkp_min(wanted_rows(window_axis(job, AXIS_H), &shape), height);
    while (shape.rows > 1 && is_too_tall(scheduler, job, &shape)) {
        shape.rows--;
    }
    shape.rows = vkp_ceil_divide(height, vkp_ceil_divide(height, shape.rows));
    return shape;
}

static vkp_fit fit_forward(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || !is_small(scheduler, job)) {
        return FIT_NONE;
    }
    const block shape = forward_block(scheduler, job);
    if (shape.rows * shape.columns * shape.lanes * (tap_count(job) + 8) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    /* A window that is a whole row leaves neighbouring items far apart in memory. */
    const bool scattered = !vkp_view_channels_last(job->in) && job->out.largest.size[AXIS_W] == 1;
    return tap_count(job) >= 16 && scattered ? FIT_POOR : FIT_GOOD;
}

static void emit_forward(vkp_scheduler *scheduler, const vkp_job *job) {
    const block shape = forward_block(scheduler, job);
    vkp_draft draft = block_draft(scheduler, job, vkp_shader_window_blocks, &shape);
    const int64_t columns = patch_size(job, AXIS_W, shape.columns);
    const int64_t per_piece = shape.lanes > 1 ? 1 : vkp_max(4 * shape.in_words / vkp_view_element_bytes(job->in), 1);
    const int64_t skew = (per_piece - window_axis(job, AXIS_W)->pad_before % per_piece) % per_piece;
    vkp_draft_set(&draft, K_PATCH_ROWS, patch_size(job, AXIS_H, shape.rows));
    vkp_draft_set(&draft, K_PATCH_COLUMNS, columns);
    vkp_draft_set(&draft, K_ROW_PIECES, vkp_ceil_divide(skew + columns, per_piece));
    vkp_draft_set(&draft, K_INDEX_WORDS,
                  shape.lanes > 1 ? vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes)
                                  : vkp_index_words(scheduler, &job->indices, AXIS_W, shape.columns));
    vkp_emit_by_images(scheduler, job, &draft, block_count(&job->out.map, &shape), draft.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_blocks = {"window_blocks", fit_forward, emit_forward};

static block backward_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *down = window_axis(job, AXIS_H), *across = window_axis(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(job->in);
    const int64_t most_lanes = 8;
    block shape = {.rows = down->stride, .columns = across->stride};
    shape.lanes = vkp_min(vkp_channel_lanes(scheduler, &job->out), most_lanes);
    while (shape.lanes > 1 && shape.rows * shape.columns * shape.lanes * tap_count(job) > MOST_UNROLLED_STEPS) {
        shape.lanes /= 2;
    }
    shape.lanes = words_of(&job->out, shape.lanes) > 0 ? shape.lanes : 1;
    if (shape.lanes > 1) {
        shape.out_words = words_of(&job->out, shape.lanes);
        shape.in_words = vkp_piece_words(scheduler, job->in, AXIS_C, shape.lanes * element);
    } else if (!vkp_view_channels_last(job->in)) {

        shape.in_words = vkp_piece_words(scheduler, job->in, AXIS_W, 16);
        while (shape.columns * element % vkp_max(4 * shape.in_words, 1) != 0) {
            shape.columns *= 2;
        }
    }
    const int64_t height = job->in[0].map.size[AXIS_H];
    const int64_t piece_rows = down->stride == 1 ? 4 : 2,
                  gradient_rows = shape.in_words * 4 <= element ? 8 : piece_rows;
    while (shape.rows + down->stride <= vkp_min(gradient_rows, height) &&
           (shape.rows + down->stride) * shape.columns * shape.lanes * vkp_max(tap_count(job), 16) <=
               MOST_UNROLLED_STEPS) {
        shape.rows += down->stride;
    }
    shape.rows =
        vkp_ceil_divide(vkp_ceil_divide(height, vkp_ceil_divide(height, shape.rows)), down->stride) * down->stride;
    return shape;
}

static vkp_fit fit_backward(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW_BACKWARD || scheduler->resizable || !is_small(scheduler, job) ||
        job->stage->reduction.kind == REDUCE_POWER) {
        return FIT_NONE;
    }
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (window_axis(job, axis)->dilation != 1) {
            return FIT_NONE;
        }
    }
    const block shape = backward_block(scheduler, job);
    return shape.rows * shape.columns * shape.lanes <= MOST_BLOCK_VALUES ? FIT_GOOD : FIT_NONE;
}

/* The outputs whose windows reach `cells` cells that start at a multiple of the stride, relative to that one's output.
 */
static void set_patch(vkp_draft *draft, const vkp_window_axis *window, int64_t cells, int first_id, int count_id) {
    const int64_t lead = (int64_t)window->pad_before - window->size + 1;
    const int64_t first = lead > 0 ? vkp_ceil_divide(lead, window->stride) : lead / window->stride;
    vkp_draft_set(draft, first_id, first);
    vkp_draft_set(draft, count_id, (cells - 1 + window->pad_before) / window->stride + 1 - first);
}

static void emit_backward(vkp_scheduler *scheduler, const vkp_job *job) {
    const block shape = backward_block(scheduler, job);
    vkp_draft draft = block_draft(scheduler, job, vkp_shader_window_backward_blocks, &shape);
    set_patch(&draft, window_axis(job, AXIS_H), shape.rows, K_PATCH_TOP, K_PATCH_ROWS);
    set_patch(&draft, window_axis(job, AXIS_W), shape.columns, K_PATCH_LEFT, K_PATCH_COLUMNS);
    vkp_draft_set(&draft, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes));
    vkp_emit_by_images(scheduler, job, &draft, block_count(&job->in[0].map, &shape), draft.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_backward_blocks = {"window_backward_blocks", fit_backward, emit_backward};
