#include "kernels/window/forward_block.h"

#include "kernels/window/block_groups.h"
#include "shaders/window/interface.h"

#define FEW_CHANNELS 7
#define LEAST_SLIDING_COLUMNS 4 /* Fewer share too little of their windows. */

int64_t vkp_patch_size(const vkp_job *job, const vkp_block_shape *shape, int axis) {
    const int64_t outputs = axis == AXIS_H ? shape->rows : shape->columns;
    return outputs > 1 || (axis == AXIS_W && shape->along_rows) ? vkp_patch_extent(job, axis, outputs)
                                                                : vkp_block_taps(job, axis);
}

static bool overlaps(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size > window->stride;
}

/* As in the shader. */
static bool shares_parts(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size >= window->stride + LEAST_SHARED_TAPS;
}

static bool slides_large(const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    return across->stride == 1 && shares_parts(across) && shares_parts(vkp_axis_of(job, AXIS_H));
}

/* The running values of one cell. Sums of bytes across channels are kept in pairs; see block_reduction.glsl. */
static int64_t held_lanes(const vkp_job *job, const vkp_block_shape *shape) {
    return vkp_job_sums_bytes(job) && !shape->along_rows && shape->lanes % 4 == 0 ? shape->lanes / 2 : shape->lanes;
}

static bool unrolls(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t columns = vkp_patch_size(job, shape, AXIS_W);
    const int64_t sums =
        shares_parts(vkp_axis_of(job, AXIS_W)) ? columns : shape->columns * vkp_block_taps(job, AXIS_W);
    const int64_t layers = vkp_block_taps(job, AXIS_D), turns = vkp_view_present(&job->indices) ? layers : 1;
    return vkp_patch_size(job, shape, AXIS_H) * (layers * columns + turns * sums) * held_lanes(job, shape) <=
           MOST_UNROLLED_STEPS;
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

static bool slides_wide_and_flat(const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    return across->stride == 1 && across->size > 8 && !overlaps(vkp_axis_of(job, AXIS_H));
}

static int64_t columns_of_few_channels(const vkp_job *job, int64_t lanes) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    if (lanes > 3 || (across->stride > 1 && vkp_view_element_bytes(job->in) > 1)) {
        return 2;
    }
    return slides_wide_and_flat(job) ? 8 : 4;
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
    if (lanes > 1) {
        return vkp_max(columns_of_few_channels(job, lanes), 4 / (out_cell & -out_cell));
    }
    if (slides && shares_parts(vkp_axis_of(job, AXIS_W)) && out_cell == 1) {
        columns = 8; /* The rest of the registers go to rows. */
        if (vkp_job_sums_bytes(job) && vkp_axis_of(job, AXIS_H)->size > 5) {
            return columns; /* These have time for narrower pieces. */
        }
    }
    const int64_t piece_columns = 4 * vkp_piece_words(scheduler, &job->out, AXIS_W, 16) / out_cell;
    return slides ? vkp_min(columns, vkp_max(piece_columns, LEAST_SLIDING_COLUMNS)) : columns;
}

static int64_t ragged_columns(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(job->in);
    if (lanes > 1) {
        return columns_of_few_channels(job, lanes);
    }
    /* A row loads a word more than it holds, so a row of bytes should hold several, if a tile can take its stores. */
    const bool has_tile = vkp_is_one_run(scheduler, job, &job->out), is_long = element == 1 && has_tile;
    const int64_t width = job->out.largest.size[AXIS_W];
    if (slides_wide_and_flat(job)) {
        return vkp_even_share(width, is_long ? 16 : 8);
    }
    if (is_long) {
        return vkp_even_share(width, 8);
    }
    if (across->stride > 1) {
        return 4 / element;
    }
    if (element == 2 && has_tile && slides_large(job)) {
        return vkp_even_share(width, 6);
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
            shape.columns = has_indices ? shape.columns : ragged_columns(scheduler, job, lanes);
        }
        const int64_t words = vkp_piece_words(scheduler, &out, AXIS_W, shape.columns * lanes * out_element);
        const int64_t least_stored = slides && !has_indices ? LEAST_SLIDING_COLUMNS : 2;
        shape.out_words = 4 * words >= least_stored * out_element ? words : 0;
        /* A tile pays where stores are half the traffic, or where a block's row takes several of them. */
        const bool scattered = shape.out_words == 0 || (shape.in_words == 0 && 4 * words < shape.columns * out_element);
        shape.tiled = !has_indices && (lanes > 1 || (scattered && (slides || shape.columns >= 4)));
        /* Staging pays where each word is loaded several times. Rows of several wider channels take too much room. */
        shape.staged = shape.in_words == 0 && element < 4 && slides_large(job) && (lanes == 1 || element == 1);
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_W, shape.columns);
    return shape;
}

/* Whether channels that fill no aligned word are faster in shifted words, and through a tile, than one by one. */
static bool shifting_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t channels = job->in[0].map.size[AXIS_C], taps = vkp_small_window_taps(job);
    const bool slides = vkp_axis_of(job, AXIS_W)->stride == 1;
    if (vkp_ragged_lanes(scheduler, job->in) == 1 || channels <= FEW_CHANNELS || vkp_view_present(&job->indices)) {
        return false;
    }
    if (vkp_view_element_bytes(job->in) == 1) {
        /* Much of a small cell's last item is spare, which a maximum's cheap taps do not repay. */
        return channels >= 24 || !slides || taps < 9 || vkp_job_sums_bytes(job);
    }
    return job->out.map.type == job->in[0].map.type && (slides ? slides_wide_and_flat(job) : taps > 9);
}

static vkp_block_shape block_of_ragged_channels(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const int64_t channels = job->in[0].map.size[AXIS_C], taps = vkp_small_window_taps(job);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = vkp_ragged_lanes(scheduler, job->in), .tiled = true};
    if (overlaps(across)) {
        shape.columns = slides_wide_and_flat(job) ? 8 : 2;
    }
    if (vkp_view_element_bytes(job->in) == 1 && slides_large(job)) {
        shape.lanes = shape.columns = 4;
    } else if (vkp_view_element_bytes(job->in) == 1 && taps <= 9 && channels <= 24 &&
               4 * vkp_ceil_divide(channels, 12) <= 3 * vkp_ceil_divide(channels, 8)) {
        shape.lanes = 12; /* Three words take four loads, and two take three. */
    }
    return shape;
}

/* Pieces across the channels, or single elements. */
static vkp_block_shape block_of_channels(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = vkp_channel_lanes(scheduler, job->in)};
    if (vkp_view_present(&job->indices)) {
        /* Neighbouring items then store neighbouring pieces of indices. */
        const int64_t index_lanes = vkp_view_quad_elements(&job->indices);
        shape.lanes = vkp_min(shape.lanes, vkp_max(index_lanes, 4 / vkp_view_element_bytes(job->in)));
    } else if (overlaps(across) && shape.lanes == 1 && vkp_view_channels_last(job->in)) {
        shape.columns = shares_parts(across) ? 4 : 2;
    } else if (vkp_job_sums_bytes(job) && shape.lanes >= 8 && overlaps(across) && across->stride == 1 &&
               !vkp_window_pools(job, AXIS_D)) {
        shape.lanes = vkp_min(shape.lanes, across->size > 5 ? 8 : 16);
        shape.columns = vkp_even_share(job->out.largest.size[AXIS_W], 32 / shape.lanes);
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
        const bool long_rows = shape->columns == 8 && down->size > 5;
        const bool roomy = shape->along_rows && shape->lanes == 1 && (long_rows || shape->in_words == 0);
        const int64_t roomy_rows = shape->in_words == 0 && vkp_view_element_bytes(job->in) == 2 ? 5 : 7;
        return vkp_min(common, flat ? 16 : roomy ? roomy_rows : 4);
    }
    if (overlaps(down) && down->stride == 1) {
        return held_lanes(job, shape) > 4 && shape->columns == 1 ? 3 : 4;
    }
    return overlaps(down) && !has_time_to_spare(job, shape) ? 2 : 1;
}

/* A plane with short rows is a short run of memory, which tall blocks would scatter. 0 for other planes. */
static int64_t rows_of_short_planes(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const int64_t width = job->out.largest.size[AXIS_W];
    if (!shape->along_rows || shape->lanes > 1 || scheduler->resizable) {
        return 0;
    }
    if (overlaps(down) && down->stride == 1) {
        return width <= 40 && !shares_parts(down) && vkp_view_present(&job->indices) ? 2 : 0;
    }
    return width <= 28 && down->pad_before == 0 ? 1 : 0;
}

static int64_t rows_of_sliding_runs(const vkp_job *job, const vkp_block_shape *shape, bool is_narrow) {
    if (vkp_axis_of(job, AXIS_H)->size == 2) {
        return vkp_view_element_bytes(job->in) == 1 ? 2 : 4;
    }
    return is_narrow && shape->lanes == 1 ? 6 : 4;
}

/* Single elements need more rows, to keep enough bytes in flight. */
static int64_t rows_of_elements(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const bool slides = overlaps(down) && down->stride == 1;
    const bool is_narrow = vkp_view_element_bytes(job->in) < 4 && !vkp_view_present(&job->indices);
    if (is_narrow && slides && shares_parts(down) && (shape->along_rows || shape->lanes > 1)) {
        return rows_of_pieces(job, shape);
    }
    if (shape->lanes > 1 && !shape->along_rows) {
        return !overlaps(down) ? 1 : slides ? 4 : 2;
    }
    if (shape->columns == 1) {
        return slides ? 8 : 4;
    }
    if (shape->along_rows) {
        return slides ? rows_of_sliding_runs(job, shape, is_narrow) : 2;
    }
    return slides && !shares_parts(down) ? 6 : 4;
}

/* Overlapping windows share rows. */
static int64_t wanted_rows(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (down->adaptive || down->dilation > 1) {
        return !down->adaptive && down->dilation <= MOST_SHARED_DILATION && shape->along_rows ? 4 : 1;
    }
    if (shape->in_words > 0) {
        return rows_of_pieces(job, shape);
    }
    const int64_t few_rows = rows_of_short_planes(scheduler, job, shape);
    return few_rows > 0 ? few_rows : rows_of_elements(job, shape);
}

static bool is_too_tall(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t most_values = vkp_view_present(&job->indices) ? MOST_BLOCK_VALUES / 4 : MOST_BLOCK_VALUES;
    /* Rows that share parts save more than further items hide. */
    const int64_t busy_items = shares_parts(vkp_axis_of(job, AXIS_H)) ? BUSY_ITEMS / 4 : BUSY_ITEMS;
    return vkp_blocks_leave_idle(scheduler, job, shape, busy_items) ||
           shape->rows * shape->columns * held_lanes(job, shape) > most_values || !unrolls(job, shape);
}

vkp_block_shape vkp_forward_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t lanes = vkp_cell_elements(job);
    vkp_block_shape shape = block_of_channels(scheduler, job);
    if (shifting_pays(scheduler, job)) {
        const vkp_block_shape shifted = block_of_ragged_channels(scheduler, job);
        shape = unrolls(job, &shifted) && vkp_group_of_blocks(scheduler, job, &shifted).run_words > 0 ? shifted : shape;
    }
    if (reads_runs(job, lanes)) {
        const vkp_block_shape runs = block_of_runs(scheduler, job, lanes);
        shape = lanes == 1 || unrolls(job, &runs) ? runs : shape;
    }
    const int64_t height = job->out.largest.size[AXIS_H];
    shape.rows = vkp_min(wanted_rows(scheduler, job, &shape), height);
    while (shape.rows > 1 && is_too_tall(scheduler, job, &shape)) {
        shape.rows--;
    }
    shape.rows = vkp_even_share(height, shape.rows);
    return shape;
}
