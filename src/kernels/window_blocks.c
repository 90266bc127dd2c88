/* Small windows, in blocks of outputs. */
#include "kernels/blocks.h"

/* With fewer items than this, larger blocks would leave a large GPU idle. */
#define BUSY_ITEMS (INT64_C(1) << 16)
#define FEW_CHANNELS 7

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
    const bool dense = across->dilation == 1 || (across->dilation <= MOST_SHARED_DILATION && across->size <= 8);
    return (lanes == 1 || few) && dense && in.map.stride[AXIS_W] == 1 && in.largest.stride[AXIS_W] == 1;
}

/* Runs are read in pieces if the blocks' windows start a whole number of pieces apart, and else in words. */
static vkp_block_shape block_of_runs(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    const vkp_view in = as_rows(job->in, lanes), out = as_rows(&job->out, lanes);
    const vkp_view indices = as_rows(&job->indices, lanes);
    const int64_t stride = vkp_axis_of(job, AXIS_W)->stride, element = vkp_view_element_bytes(&in);
    const int64_t out_element = vkp_view_element_bytes(&out), out_cell = lanes * out_element;
    const bool slides = stride == 1 && lanes == 1, has_indices = vkp_view_present(&indices);
    vkp_block_shape shape = {.rows = 1, .lanes = lanes, .along_rows = true};
    shape.columns = (slides ? 16 : 8) / (out_cell & -out_cell);
    const bool shares = shares_parts(vkp_axis_of(job, AXIS_W));
    if (has_indices) {
        /* Neighbouring items then store neighbouring pieces of indices. */
        const int64_t index_bytes = vkp_view_element_bytes(&indices);
        shape.columns = vkp_min(shape.columns, 4 * vkp_index_words(scheduler, &indices, AXIS_W, 4) / index_bytes);
    } else if (slides && shares && out_cell == 1) {
        shape.columns = vkp_job_uses_keys(job) ? 8 : 4; /* The rest of the registers go to rows. */
    }
    /* Memory is slow to take a block's row in several pieces. */
    const int64_t piece_columns = 4 * vkp_piece_words(scheduler, &out, AXIS_W, 16) / out_element;
    const int64_t least_columns = 4;
    const bool splinters = slides && !has_indices && piece_columns < least_columns;
    shape.columns = slides ? vkp_min(shape.columns, vkp_max(piece_columns, least_columns)) : shape.columns;
    shape.in_words = vkp_piece_words(scheduler, &in, AXIS_W, shape.columns * stride * lanes * element);
    if (vkp_axis_of(job, AXIS_W)->adaptive) {
        return (vkp_block_shape){.rows = 1,
                                 .columns = 1,
                                 .lanes = lanes,
                                 .along_rows = true,
                                 .index_words = vkp_index_words(scheduler, &indices, AXIS_W, 1)};
    }
    if (shape.in_words * 4 <= element && !has_indices) {
        const bool flat = !overlaps(vkp_axis_of(job, AXIS_H));
        const int64_t sliding = flat && vkp_axis_of(job, AXIS_W)->size > 8 ? 8 : shares || element < 4 ? 4 : 1;
        shape.columns = slides ? sliding : vkp_ceil_divide(4, lanes * element);
        shape.in_words = 0;
    }
    shape.in_words = shape.in_words * 4 > element ? shape.in_words : 0;
    shape.out_words = vkp_piece_words(scheduler, &out, AXIS_W, shape.columns * out_cell);
    shape.out_words = shape.out_words * 4 > out_element && !splinters ? shape.out_words : 0;
    shape.index_words = vkp_index_words(scheduler, &indices, AXIS_W, shape.columns * lanes);
    /* A tile pays where stores are half the traffic, or where a block's row takes several of them. */
    shape.tiled = !has_indices && (lanes > 1 || (shape.out_words == 0 && (slides || shape.columns >= 4)));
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

/* Overlapping windows share rows. Single elements need several rows to keep enough bytes in flight. */
static int64_t wanted_rows(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (down->dilation > MOST_SHARED_DILATION || down->adaptive) {
        return 1;
    }
    if (down->dilation > 1) {
        return shape->along_rows ? 4 : 1;
    }
    int64_t rows = overlaps(down) && !has_time_to_spare(job, shape) ? 2 : 1;
    if (overlaps(down) && down->stride == 1) {
        rows = shape->lanes > 4 && down->size <= 3 ? 3 : 4;
    }
    if (shares_parts(down) && shape->in_words > 0) {
        /* Parts are shared while all the windows have a row in common. */
        const int64_t common = (down->size - 1) / down->stride + 1;
        const bool flat = !shares_parts(vkp_axis_of(job, AXIS_W));
        const bool roomy = shape->along_rows && shape->columns == 8 && down->size > 5;
        rows = vkp_min(common, flat ? 16 : roomy ? 7 : 4);
    }
    if (shape->in_words > 0) {
        return rows;
    }
    return shape->columns == 1 ? vkp_max(2 * rows, 4)
                               : vkp_max(rows, shape->along_rows                 ? 2
                                               : rows > 2 && !shares_parts(down) ? 6
                                                                                 : 4);
}

static bool is_too_tall(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t most_values = vkp_view_present(&job->indices) ? MOST_BLOCK_VALUES / 4 : MOST_BLOCK_VALUES;
    const int64_t items = job->out.largest.size[AXIS_N] * vkp_block_count(&job->out.largest, shape);
    /* A kernel is named in order to test it, and a small problem should then meet the blocks that a large one gets. */
    const bool idles = items < BUSY_ITEMS && !scheduler->request->kernel;
    return idles || shape->rows * shape->columns * shape->lanes > most_values || !unrolls(job, shape);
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
