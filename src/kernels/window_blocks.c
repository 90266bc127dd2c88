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
    int64_t in_words, out_words, index_words;
    bool along_rows; /* A row of the patch is one run of memory. */
} block;

/* What a block reads of the other tensor: rows, then columns. */
typedef struct patch {
    int64_t first[2], count[2];
} patch;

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
           job->out.map.type != VKP_I64;
}

static int64_t block_count(const vkp_map *map, const block *shape) {
    return map->size[AXIS_C] / shape->lanes * map->size[AXIS_D] * vkp_ceil_divide(map->size[AXIS_H], shape->rows) *
           vkp_ceil_divide(map->size[AXIS_W], shape->columns);
}

static int64_t words_of(const vkp_view *view, int64_t elements) {
    return elements * vkp_view_element_bytes(view) / 4;
}

static bool is_packed(const vkp_view *view, bool channels_last) {
    vkp_map packed = view->map;
    vkp_map_pack(&packed, channels_last);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (packed.size[axis] > 1 && packed.stride[axis] != view->map.stride[axis]) {
            return false;
        }
    }
    return true;
}

/* Whole strips of blocks that a group stores through shared memory; see block_tile.glsl. */
typedef struct tile {
    int64_t strips, items, elements;
} tile;

/* It has no strips if the blocks store their own pieces. */
static tile choose_tile(const vkp_scheduler *scheduler, const vkp_job *job, const block *shape) {
    const bool backward = vkp_job_is_backward(job), channels_last = vkp_view_channels_last(job->in);
    const vkp_view *written = backward ? job->in : &job->out;
    const int64_t piece_bytes = 4 * (backward ? shape->in_words : shape->out_words);
    const int64_t tile_pieces = 0;
    const bool scattered = piece_bytes == 0 || (tile_pieces && shape->along_rows && shape->lanes > 1);
    if (!scattered || scheduler->resizable || !is_packed(written, channels_last) ||
        (shape->lanes > 1 && !channels_last) || (!backward && vkp_view_present(&job->indices))) {
        return (tile){0};
    }
    const int64_t *size = written->map.size, cell = channels_last ? size[AXIS_C] : 1;
    const int64_t items = cell / shape->lanes * vkp_ceil_divide(size[AXIS_W], shape->columns);
    const int64_t elements = shape->rows * size[AXIS_W] * cell;
    const int64_t tile_group = 256;
    const int64_t largest_group = vkp_group_size(scheduler, tile_group == 0      ? 1
                                                            : items > tile_group ? 512
                                                                                 : tile_group);
    int64_t strips = tile_group == 0 ? 0 : largest_group / items;
    while (strips > 0 && !vkp_fits_shared(scheduler, 4 * strips * elements)) {
        strips--;
    }
    return (tile){strips, strips * items, strips * elements};
}

/* Whether the place of each tap of the patch fits beside its 16-bit float. */
static bool can_tag(const vkp_job *job, const patch *cells) {
    const int64_t *size = job->in[0].largest.size;
    const int64_t layers = (int64_t)(window_axis(job, AXIS_D)->size - 1) * window_axis(job, AXIS_D)->dilation;
    const int64_t rows = layers * size[AXIS_H] + (cells->count[0] - 1) * window_axis(job, AXIS_H)->dilation;
    const int64_t tag_places = 65536;
    return !vkp_job_is_backward(job) && vkp_view_present(&job->indices) &&
           (job->in[0].map.type == VKP_F16 || job->in[0].map.type == VKP_BF16) &&
           rows * size[AXIS_W] + (cells->count[1] - 1) * window_axis(job, AXIS_W)->dilation < tag_places;
}

static void emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const block *shape, const patch *reach) {
    const bool backward = vkp_job_is_backward(job);
    const tile staged = choose_tile(scheduler, job, shape);
    const int64_t written_words = staged.strips > 0 ? 0 : backward ? shape->in_words : shape->out_words;
    vkp_draft draft = vkp_window_draft(
        scheduler, job, backward ? vkp_shader_window_backward_blocks : vkp_shader_window_blocks, written_words == 0);
    /* Larger groups measured faster only for single elements, and for the heavier items of 16-bit channels. */
    const int64_t block_group = shape->in_words * 4 > vkp_view_element_bytes(job->in) && shape->lanes != 8 ? 128 : 256;
    const int64_t items = staged.strips > 0 ? staged.items : vkp_group_size(scheduler, block_group);
    vkp_draft_set_group(&draft, vkp_min(vkp_ceil_divide(items, 32) * 32, scheduler->device->max_invocations));
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_BLOCK_ROWS, shape->rows);
    vkp_draft_set(&draft, K_BLOCK_COLUMNS, shape->columns);
    vkp_draft_set(&draft, K_LANES, shape->lanes);
    vkp_draft_set(&draft, K_IN_WORDS, shape->in_words);
    vkp_draft_set(&draft, K_OUT_WORDS, shape->out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, shape->index_words);
    vkp_draft_set(&draft, K_ALONG_ROWS, shape->along_rows);
    vkp_draft_set(&draft, K_PATCH_TOP, reach->first[0]);
    vkp_draft_set(&draft, K_PATCH_LEFT, reach->first[1]);
    vkp_draft_set(&draft, K_PATCH_ROWS, reach->count[0]);
    vkp_draft_set(&draft, K_PATCH_COLUMNS, reach->count[1]);
    vkp_draft_set(&draft, K_TAGGED, can_tag(job, reach));
    vkp_draft_set(&draft, K_STRIPS, staged.strips);
    vkp_draft_set(&draft, K_TILE_ELEMENTS, staged.elements);
    vkp_emit_by_images(scheduler, job, &draft, block_count(backward ? &job->in[0].map : &job->out.map, shape), items,
                       1);
}

/* The cells under `outputs` neighbouring windows, counted in taps. */
static int64_t patch_size(const vkp_job *job, int axis, int64_t outputs) {
    return (outputs - 1) * window_axis(job, axis)->stride + window_axis(job, axis)->size;
}

static int64_t unrolled_steps(const vkp_job *job, const block *shape) {
    const int64_t per_row = patch_size(job, AXIS_W, shape->columns) + shape->columns * window_axis(job, AXIS_W)->size;
    return window_axis(job, AXIS_D)->size * patch_size(job, AXIS_H, shape->rows) * per_row * shape->lanes;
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

/* Runs along the rows, with channels first or with all of a few channels. They are read in pieces if the blocks'
 * windows start a whole number of pieces apart. */
static bool choose_runs(const vkp_scheduler *scheduler, const vkp_job *job, block *shape) {
    const vkp_window_axis *across = window_axis(job, AXIS_W);
    const int64_t lanes = vkp_view_channels_last(job->in) ? job->in[0].map.size[AXIS_C] : 1;
    const vkp_view in = as_rows(job->in, lanes), out = as_rows(&job->out, lanes);
    const vkp_view indices = as_rows(&job->indices, lanes);
    const int64_t element = vkp_view_element_bytes(&in), out_cell = lanes * vkp_view_element_bytes(&out);
    const int64_t few_channels = 7;
    if (lanes > few_channels || lanes * element % 16 == 0 || across->dilation != 1 || in.map.stride[AXIS_W] != 1 ||
        in.largest.stride[AXIS_W] != 1) {
        return false;
    }
    const int64_t row_bytes = across->stride == 1 && lanes == 1 ? 16 : 8;
    *shape = (block){.rows = 1, .columns = vkp_max(row_bytes / (out_cell & -out_cell), 1), .lanes = lanes};
    shape->in_words = vkp_piece_words(scheduler, &in, AXIS_W, shape->columns * across->stride * lanes * element);
    if (shape->in_words * 4 <= element) {
        const int64_t loose_columns = vkp_view_present(&indices) ? 1 : vkp_ceil_divide(4, lanes * element);
        shape->columns = loose_columns;
        shape->in_words = 0;
    }
    shape->along_rows = true;
    shape->out_words = vkp_piece_words(scheduler, &out, AXIS_W, shape->columns * out_cell);
    shape->out_words = shape->out_words * 4 > vkp_view_element_bytes(&out) ? shape->out_words : 0;
    shape->index_words = vkp_index_words(scheduler, &indices, AXIS_W, shape->columns * lanes);
    return lanes == 1 || unrolled_steps(job, shape) <= MOST_UNROLLED_STEPS;
}

/* Pieces across the channels, or single elements. Windows that overlap much also share their columns. */
static block choose_lanes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = window_axis(job, AXIS_W);
    const int64_t forward_lanes = 16;
    block shape = {.rows = 1, .columns = 1, .lanes = vkp_min(vkp_channel_lanes(scheduler, job->in), forward_lanes)};
    while (shape.lanes > 4 && unrolled_steps(job, &shape) > MOST_UNROLLED_STEPS) {
        shape.lanes /= 2;
    }
    if (shape.lanes > 1) {
        shape.in_words = words_of(job->in, shape.lanes);
        shape.out_words =
            vkp_piece_words(scheduler, &job->out, AXIS_C, shape.lanes * vkp_view_element_bytes(&job->out));
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes);
    const bool shares = across->dilation == 1 && across->size > across->stride && tap_count(job) <= 32;
    const int64_t lane_columns = shares && shape.lanes == 1 && vkp_view_channels_last(job->in) ? 4 : 1;
    shape.columns = lane_columns;
    return shape;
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
    block shape;
    if (!choose_runs(scheduler, job, &shape)) {
        shape = choose_lanes(scheduler, job);
    }
    const int64_t height = job->out.largest.size[AXIS_H];
    const int64_t block_rows = wanted_rows(window_axis(job, AXIS_H), &shape);
    shape.rows = vkp_min(block_rows, height);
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
    const patch cells = {.count = {patch_size(job, AXIS_H, shape.rows), patch_size(job, AXIS_W, shape.columns)}};
    emit_blocks(scheduler, job, &shape, &cells);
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
    shape.in_words = shape.in_words * 4 > element ? shape.in_words : 0;
    const int64_t gradient_strides = 1;
    shape.columns *= gradient_strides;
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes);
    const int64_t height = job->in[0].map.size[AXIS_H];
    const int64_t piece_rows = down->stride == 1 ? 4 : 2;
    const int64_t gradient_rows = shape.in_words == 0 ? 8 : piece_rows;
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

/* A block starts at a multiple of the stride. Its patch is the outputs that reach it, relative to that cell's own. */
static void emit_backward(vkp_scheduler *scheduler, const vkp_job *job) {
    const block shape = backward_block(scheduler, job);
    const int64_t cells[2] = {shape.rows, shape.columns};
    patch outputs;
    for (int i = 0; i < 2; i++) {
        const vkp_window_axis *window = window_axis(job, AXIS_H + i);
        const int64_t lead = (int64_t)window->pad_before - window->size + 1;
        outputs.first[i] = lead > 0 ? vkp_ceil_divide(lead, window->stride) : lead / window->stride;
        outputs.count[i] = (cells[i] - 1 + window->pad_before) / window->stride + 1 - outputs.first[i];
    }
    emit_blocks(scheduler, job, &shape, &outputs);
}

const vkp_kernel vkp_kernel_window_backward_blocks = {"window_backward_blocks", fit_backward, emit_backward};
