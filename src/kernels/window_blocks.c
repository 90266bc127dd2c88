/* Small windows, in blocks of outputs. */
#include "kernels/blocks.h"

#define FEW_CHANNELS 7
#define LEAST_SLIDING_COLUMNS 4 /* Fewer share too little of their windows. */

/* The cells under `outputs` neighbouring windows. */
static int64_t patch_extent(const vkp_job *job, int axis, int64_t outputs) {
    const vkp_window_axis *window = vkp_axis_of(job, axis);
    return (outputs - 1) * window->stride + (vkp_block_taps(job, axis) - 1) * window->dilation + 1;
}

/* A patch under a single window holds only its taps, unless it is read in runs. */
static int64_t patch_size(const vkp_job *job, const vkp_block_shape *shape, int axis) {
    const int64_t outputs = axis == AXIS_H ? shape->rows : shape->columns;
    return outputs > 1 || (axis == AXIS_W && shape->along_rows) ? patch_extent(job, axis, outputs)
                                                                : vkp_block_taps(job, axis);
}

static bool overlaps(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size > window->stride;
}

/* As in the shader. */
static bool shares_parts(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size >= window->stride + LEAST_SHARED_TAPS;
}

static bool unrolls(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t columns = patch_size(job, shape, AXIS_W);
    const int64_t sums =
        shares_parts(vkp_axis_of(job, AXIS_W)) ? columns : shape->columns * vkp_block_taps(job, AXIS_W);
    const int64_t layers = vkp_block_taps(job, AXIS_D), turns = vkp_view_present(&job->indices) ? layers : 1;
    return patch_size(job, shape, AXIS_H) * (layers * columns + turns * sums) * shape->lanes <= MOST_UNROLLED_STEPS;
}

/* The view with the `lanes` channels of each cell counted as columns. If that is no run, its columns get no stride. */
static vkp_view as_rows(const vkp_view *view, int64_t lanes) {
    vkp_view rows = *view;
    vkp_map *const maps[] = {&rows.map, &rows.largest};
    for (int i = 0; i < 2 && lanes > 1; i++) {
        maps[i]->stride[AXIS_W] = maps[i]->stride[AXIS_C] == 1 && maps[i]->stride[AXIS_W] == lanes;
        maps[i]->size[AXIS_W] *= lanes;
        maps[i]->size[AXIS_C] = 1;
    }
    return rows;
}

/* With channels last, runs pay only for a few narrow channels that fill no word, under windows that overlap. */
static bool reads_runs(const vkp_job *job, int64_t lanes) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const vkp_view in = as_rows(job->in, lanes);
    const bool few = lanes <= FEW_CHANNELS && lanes * vkp_view_element_bytes(&in) % 4 != 0 && overlaps(across) &&
                     !vkp_view_present(&job->indices);
    return (lanes == 1 || few) && vkp_taps_are_dense(across) && in.map.stride[AXIS_W] == 1 &&
           in.largest.stride[AXIS_W] == 1;
}

/* Memory is slow to take a block's row in several pieces, so a row is one piece of outputs, or of their indices. */
static int64_t aligned_columns(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    const int64_t out_cell = lanes * vkp_view_element_bytes(&job->out);
    const bool slides = vkp_axis_of(job, AXIS_W)->stride == 1 && lanes == 1;
    int64_t columns = (slides ? 16 : 8) / (out_cell & -out_cell);
    if (vkp_view_present(&job->indices)) {
        const int64_t piece_bytes = 4 * vkp_index_words(scheduler, &job->indices, AXIS_W, 4);
        return vkp_min(columns, piece_bytes / vkp_view_element_bytes(&job->indices));
    }
    if (slides && shares_parts(vkp_axis_of(job, AXIS_W)) && out_cell == 1) {
        columns = vkp_job_uses_keys(job) ? 8 : 4; /* The rest of the registers go to rows. */
    }
    const int64_t piece_columns = 4 * vkp_piece_words(scheduler, &job->out, AXIS_W, 16) / out_cell;
    return slides ? vkp_min(columns, vkp_max(piece_columns, LEAST_SLIDING_COLUMNS)) : columns;
}

static int64_t ragged_columns(const vkp_job *job, int64_t lanes) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(job->in);
    if (across->stride > 1 || lanes > 1) {
        return vkp_ceil_divide(4, lanes * element);
    }
    if (across->size > 8 && !overlaps(vkp_axis_of(job, AXIS_H))) {
        return 8;
    }
    return shares_parts(across) || element < 4 ? LEAST_SLIDING_COLUMNS : 1;
}

/* Runs are read in pieces if the blocks' windows start a whole number of pieces apart, and else in words. */
static vkp_block_shape block_of_runs(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    const vkp_view in = as_rows(job->in, lanes), out = as_rows(&job->out, lanes);
    const int64_t stride = vkp_axis_of(job, AXIS_W)->stride, element = vkp_view_element_bytes(&in);
    const int64_t out_element = vkp_view_element_bytes(&out);
    const bool slides = stride == 1 && lanes == 1, has_indices = vkp_view_present(&job->indices);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = lanes, .along_rows = true};
    if (!vkp_axis_of(job, AXIS_W)->adaptive) {
        shape.columns = aligned_columns(scheduler, job, lanes);
        shape.in_words = vkp_piece_words(scheduler, &in, AXIS_W, shape.columns * stride * lanes * element);
        if (shape.in_words * 4 <= element) {
            shape.in_words = 0;
            shape.columns = has_indices ? shape.columns : ragged_columns(job, lanes);
        }
        const int64_t words = vkp_piece_words(scheduler, &out, AXIS_W, shape.columns * lanes * out_element);
        const int64_t least_stored = slides && !has_indices ? LEAST_SLIDING_COLUMNS : 2;
        shape.out_words = 4 * words >= least_stored * out_element ? words : 0;
        /* A tile pays where stores are half the traffic, or where a block's row takes several of them. */
        shape.tiled = !has_indices && (lanes > 1 || (shape.out_words == 0 && (slides || shape.columns >= 4)));
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_W, shape.columns);
    return shape;
}

/* Pieces across the channels, or single elements. */
static vkp_block_shape block_of_channels(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = vkp_channel_lanes(scheduler, job->in)};
    if (vkp_view_present(&job->indices)) {
        /* Neighbouring items then store neighbouring pieces of indices. */
        const int64_t index_lanes = 16 / vkp_view_element_bytes(&job->indices);
        shape.lanes = vkp_min(shape.lanes, vkp_max(index_lanes, 4 / vkp_view_element_bytes(job->in)));
    } else if (overlaps(across) && shape.lanes == 1 && vkp_view_channels_last(job->in)) {
        shape.columns = shares_parts(across) ? 4 : 2;
    } else if (shares_parts(across)) {
        /* The registers go to outputs that share loads, rather than to channels. A float maximum takes two each. */
        const bool tall = shares_parts(vkp_axis_of(job, AXIS_H));
        const bool halves = tall && vkp_job_uses_keys(job) && vkp_view_element_bytes(job->in) > 1;
        shape.lanes = vkp_min(shape.lanes, halves ? 2 : 4);
        shape.columns = vkp_even_share(job->out.largest.size[AXIS_W], tall || across->stride > 1 ? 4 : 8);
    } else if (overlaps(vkp_axis_of(job, AXIS_D)) && overlaps(across) && across->stride == 1) {
        shape.lanes = vkp_min(shape.lanes, 4);
        shape.columns = 2;
    } else if (shares_parts(vkp_axis_of(job, AXIS_H))) {
        shape.lanes = vkp_min(shape.lanes, 4);
    }
    while (shape.lanes > 4 && !unrolls(job, &shape)) {
        shape.lanes /= 2;
    }
    if (shape.lanes > 1) {
        shape.in_words = vkp_words_of(job->in, shape.lanes);
        shape.out_words =
            vkp_piece_words(scheduler, &job->out, AXIS_C, shape.lanes * vkp_view_element_bytes(&job->out));
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes);
    return shape;
}

/* A maximum of wide elements in whole pieces waits only for memory, and a shared row or so gains it nothing. */
static bool has_time_to_spare(const vkp_job *job, const vkp_block_shape *shape) {
    return vkp_job_uses_keys(job) && shape->in_words == 4 && vkp_small_window_taps(job) <= 9 &&
           vkp_view_element_bytes(job->in) >= (shape->along_rows ? 4 : 2);
}

static int64_t rows_of_pieces(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (shares_parts(down)) {
        /* Parts are shared while all the windows have a row in common. */
        const int64_t common = (down->size - 1) / down->stride + 1;
        const bool flat = !shares_parts(vkp_axis_of(job, AXIS_W));
        const bool roomy = shape->along_rows && shape->columns == 8 && down->size > 5;
        return vkp_min(common, flat ? 16 : roomy ? 7 : 4);
    }
    if (overlaps(down) && down->stride == 1) {
        return shape->lanes > 4 ? 3 : 4;
    }
    return overlaps(down) && !has_time_to_spare(job, shape) ? 2 : 1;
}

/* Single elements need more rows, to keep enough bytes in flight. */
static int64_t rows_of_elements(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const bool slides = overlaps(down) && down->stride == 1;
    if (shape->columns == 1) {
        return slides ? 8 : 4;
    }
    if (shape->along_rows) {
        return slides ? 4 : 2;
    }
    return slides && !shares_parts(down) ? 6 : 4;
}

/* Overlapping windows share rows. */
static int64_t wanted_rows(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (down->adaptive || down->dilation > 1) {
        return !down->adaptive && down->dilation <= MOST_SHARED_DILATION && shape->along_rows ? 4 : 1;
    }
    return shape->in_words > 0 ? rows_of_pieces(job, shape) : rows_of_elements(job, shape);
}

static bool is_too_tall(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t most_values = vkp_view_present(&job->indices) ? MOST_BLOCK_VALUES / 4 : MOST_BLOCK_VALUES;
    /* Rows that share parts save more than further items hide. */
    const int64_t busy_items = shares_parts(vkp_axis_of(job, AXIS_H)) ? BUSY_ITEMS / 4 : BUSY_ITEMS;
    return vkp_blocks_leave_idle(scheduler, job, shape, busy_items) ||
           shape->rows * shape->columns * shape->lanes > most_values || !unrolls(job, shape);
}

static vkp_block_shape choose_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t lanes = vkp_view_channels_last(job->in) ? job->in[0].map.size[AXIS_C] : 1;
    vkp_block_shape shape = block_of_channels(scheduler, job);
    if (reads_runs(job, lanes)) {
        const vkp_block_shape runs = block_of_runs(scheduler, job, lanes);
        shape = lanes == 1 || unrolls(job, &runs) ? runs : shape;
    }
    const int64_t height = job->out.largest.size[AXIS_H];
    shape.rows = vkp_min(wanted_rows(job, &shape), height);
    while (shape.rows > 1 && is_too_tall(scheduler, job, &shape)) {
        shape.rows--;
    }
    shape.rows = vkp_even_share(height, shape.rows);
    return shape;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || !vkp_windows_have_patches(scheduler, job) ||
        vkp_small_window_taps(job) > MOST_BLOCK_TERMS) {
        return FIT_NONE;
    }
    const vkp_block_shape shape = choose_block(scheduler, job);
    const int64_t taps = vkp_small_window_taps(job);
    if (shape.rows * shape.columns * shape.lanes * (taps + 8) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    /* A window that is a whole row leaves neighbouring items far apart in memory. */
    const bool scattered = !vkp_view_channels_last(job->in) && job->out.largest.size[AXIS_W] == 1;
    const bool adaptive = vkp_axis_of(job, AXIS_H)->adaptive || vkp_axis_of(job, AXIS_W)->adaptive;
    const int64_t most_adaptive_taps = vkp_view_channels_last(job->in) ? 36 : 81;
    return (taps >= 16 && scattered) || (adaptive && taps > most_adaptive_taps) ? FIT_POOR : FIT_GOOD;
}

/* Whether there are indices, and each tap's place in the patch fits beside its 16-bit float. */
static bool can_tag(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t outputs[AXIS_COUNT] = {[AXIS_D] = 1, [AXIS_H] = shape->rows, [AXIS_W] = shape->columns};
    const vkp_map *in = &job->in[0].largest;
    int64_t last_place = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        last_place *= in->size[axis];
        last_place += patch_extent(job, axis, outputs[axis]) - 1;
    }
    return vkp_view_present(&job->indices) && (in->type == VKP_F16 || in->type == VKP_BF16) && last_place <= UINT16_MAX;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_block_shape shape = choose_block(scheduler, job);
    vkp_draft draft = vkp_block_draft(scheduler, job, vkp_shader_window_blocks, &shape);
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        vkp_draft_set(&draft, K_TAPS + axis - AXIS_C, vkp_block_taps(job, axis));
    }
    vkp_draft_set(&draft, K_PATCH_ROWS, patch_size(job, &shape, AXIS_H));
    vkp_draft_set(&draft, K_PATCH_COLUMNS, patch_size(job, &shape, AXIS_W));
    vkp_draft_set(&draft, K_TAGGED, can_tag(job, &shape));
    vkp_emit_blocks(scheduler, job, &shape, &draft);
}

const vkp_kernel vkp_kernel_window_blocks = {"window_blocks", fit, emit};
