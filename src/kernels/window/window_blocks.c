/* Small windows, in blocks of outputs. Most of this file chooses the shape of a block. */
#include "constants/window_blocks.h"
#include "kernels/list.h"
#include "kernels/window/blocks.h"
#include "shaders/window/interface.h"

#define MOST_TAPS 128           /* More take too long to compile. */
#define LEAST_SLIDING_COLUMNS 4 /* Fewer share too little of their windows. */

static bool overlaps(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size > window->stride;
}

/* As in the shader. */
static bool shares_parts(const vkp_window_axis *window) {
    return window->dilation == 1 && window->size >= window->stride + LEAST_SHARED_TAPS;
}

/* Whether a row of the patch is read as one run of memory. */
static bool reads_rows(const vkp_job *job) {
    return !vkp_view_channels_last(job->in) && vkp_taps_are_dense(vkp_axis_of(job, AXIS_W)) &&
           job->in[0].map.stride[AXIS_W] == 1 && job->in[0].largest.stride[AXIS_W] == 1;
}

/* The cells under `outputs` neighbouring windows. */
static int64_t cells_under(const vkp_job *job, int axis, int64_t outputs) {
    const vkp_window_axis *window = vkp_axis_of(job, axis);
    return (outputs - 1) * window->stride + (vkp_axis_taps(job, axis) - 1) * window->dilation + 1;
}

/* A patch under a single window holds only its taps, unless it is read in runs. */
static int64_t patch_size(const vkp_job *job, const vkp_block_shape *shape, int axis) {
    const int64_t outputs = axis == AXIS_H ? shape->rows : shape->columns;
    return outputs > 1 || (axis == AXIS_W && reads_rows(job)) ? cells_under(job, axis, outputs)
                                                              : vkp_axis_taps(job, axis);
}

/* The running values of one cell. Sums of bytes across channels are kept in pairs; see block_reduction.glsl. */
static int64_t held_lanes(const vkp_job *job, const vkp_block_shape *shape) {
    return vkp_job_sums_bytes(job) && shape->lanes % 4 == 0 ? shape->lanes / 2 : shape->lanes;
}

static bool unrolls(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t columns = patch_size(job, shape, AXIS_W);
    const int64_t sums = shares_parts(vkp_axis_of(job, AXIS_W)) ? columns : shape->columns * vkp_axis_taps(job, AXIS_W);
    const int64_t layers = vkp_axis_taps(job, AXIS_D), turns = vkp_view_present(&job->indices) ? layers : 1;
    return patch_size(job, shape, AXIS_H) * (layers * columns + turns * sums) * held_lanes(job, shape) <=
           MOST_UNROLLED_STEPS;
}

/* Memory is slow to take a block's row in several vectors, so a row is one vector of outputs, or of their indices. */
static int64_t aligned_columns(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(&job->out), columns = (across->stride == 1 ? 16 : 8) / element;
    if (vkp_view_present(&job->indices)) {
        const int64_t vector_bytes = 4 * vkp_index_words(scheduler, &job->indices, AXIS_W, 4);
        return vkp_min(columns, vector_bytes / vkp_view_element_bytes(&job->indices));
    }
    if (across->stride > 1) {
        return columns;
    }
    const int64_t vector_columns = 4 * vkp_vector_words(scheduler, &job->out, AXIS_W, 16) / element;
    /* Under large windows, the rest of the registers go to rows. */
    return vkp_clamp(vector_columns, LEAST_SLIDING_COLUMNS, shares_parts(across) ? vkp_min(columns, 8) : columns);
}

static int64_t unaligned_columns(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    const int64_t element = vkp_view_element_bytes(job->in);
    /* A row loads a word more than it holds, so a row of bytes should hold several, if a tile can take its stores. */
    if (element == 1 && vkp_blocks_may_tile(scheduler, job)) {
        return vkp_even_share(job->out.largest.size[AXIS_W], 8);
    }
    if (across->stride > 1) {
        return 4 / element;
    }
    return shares_parts(across) || element < 4 ? LEAST_SLIDING_COLUMNS : 1;
}

/* Rows are read in vectors if the blocks' windows start a whole number of vectors apart, and else in words. */
static vkp_block_shape block_along_rows(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t stride = vkp_axis_of(job, AXIS_W)->stride, element = vkp_view_element_bytes(job->in);
    const int64_t out_element = vkp_view_element_bytes(&job->out);
    const bool has_indices = vkp_view_present(&job->indices);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = 1};
    if (!vkp_axis_of(job, AXIS_W)->adaptive) {
        shape.columns = aligned_columns(scheduler, job);
        /* Where a row's first vector starts depends on the pad. */
        shape.in_words = vkp_pads_vary(scheduler, job, AXIS_W)
                             ? 0
                             : vkp_vector_words(scheduler, job->in, AXIS_W, shape.columns * stride * element);
        if (shape.in_words * 4 <= element) {
            shape.in_words = 0;
            shape.columns = has_indices ? shape.columns : unaligned_columns(scheduler, job);
        }
        const int64_t words = vkp_vector_words(scheduler, &job->out, AXIS_W, shape.columns * out_element);
        const int64_t least_stored = stride == 1 && !has_indices ? LEAST_SLIDING_COLUMNS : 2;
        shape.out_words = 4 * words >= least_stored * out_element ? words : 0;
        /* A tile pays where stores are half the traffic, or where a block's row takes several of them. */
        const bool scattered = shape.out_words == 0 || (shape.in_words == 0 && 4 * words < shape.columns * out_element);
        shape.tiled = !has_indices && scattered && (stride == 1 || shape.columns >= 4);
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_W, shape.columns);
    return shape;
}

/* Vectors across the channels, or single elements. */
static vkp_block_shape block_across_channels(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    vkp_block_shape shape = {.rows = 1, .columns = 1, .lanes = vkp_channel_lanes(scheduler, job->in)};
    if (vkp_view_present(&job->indices)) {
        /* Neighbouring items then store neighbouring vectors of indices. */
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
            vkp_vector_words(scheduler, &job->out, AXIS_C, shape.lanes * vkp_view_element_bytes(&job->out));
    }
    shape.index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, shape.lanes);
    return shape;
}

static int64_t rows_of_vectors(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (shares_parts(down)) {
        /* Parts are shared while all the windows have a row in common. Long rows leave registers for more of them. */
        const bool long_rows = reads_rows(job) && shape->columns == 8 && down->size > 5;
        return vkp_min((down->size - 1) / down->stride + 1, long_rows ? 7 : 4);
    }
    if (overlaps(down) && down->stride == 1) {
        return held_lanes(job, shape) > 4 && shape->columns == 1 ? 3 : 4;
    }
    /* A maximum of wide elements in whole vectors waits only for memory, and a shared row gains it nothing. */
    const bool has_time = vkp_job_uses_keys(job) && shape->in_words == 4 && vkp_window_taps_in_all(job) <= 9 &&
                          vkp_view_element_bytes(job->in) >= (reads_rows(job) ? 4 : 2);
    return overlaps(down) && !has_time ? 2 : 1;
}

/* Single elements need more rows, to keep enough bytes in flight. */
static int64_t rows_of_elements(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const bool slides = overlaps(down) && down->stride == 1;
    /* But a plane with short rows is a short run of memory, which tall blocks would scatter. */
    const int64_t short_row = 28;
    if (reads_rows(job) && !slides && job->out.largest.size[AXIS_W] <= short_row && !job->stage->window.pads_vary &&
        down->pad_before == 0) {
        return 1;
    }
    if (shape->columns == 1) {
        return slides ? 8 : 4;
    }
    if (!slides) {
        return reads_rows(job) ? 2 : 4;
    }
    return vkp_view_element_bytes(job->in) < 4 && !vkp_view_present(&job->indices) && !shares_parts(down) ? 6 : 4;
}

static int64_t wanted_rows(const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    if (down->adaptive || down->dilation > 1) {
        return !down->adaptive && down->dilation <= MOST_SHARED_DILATION && reads_rows(job) ? 4 : 1;
    }
    return shape->in_words > 0 ? rows_of_vectors(job, shape) : rows_of_elements(job, shape);
}

static bool is_too_tall(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    /* Positions take registers, and so do the addresses of unaligned rows. */
    const bool is_cramped =
        vkp_view_present(&job->indices) || (shape->in_words == 0 && vkp_has_few_registers(scheduler));
    const int64_t most_values = is_cramped ? MOST_BLOCK_VALUES / 4 : MOST_BLOCK_VALUES;
    /* Rows that share parts save more than further items hide. */
    return vkp_blocks_leave_idle(scheduler, job, shape, shares_parts(vkp_axis_of(job, AXIS_H)) ? 16 : 4) ||
           shape->rows * shape->columns * held_lanes(job, shape) > most_values || !unrolls(job, shape);
}

static vkp_block_shape choose_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (vkp_wants_short_code(scheduler, job)) {
        return (vkp_block_shape){
            .rows = 1, .columns = 1, .lanes = 1, .index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, 1)};
    }
    vkp_block_shape shape = reads_rows(job) ? block_along_rows(scheduler, job) : block_across_channels(scheduler, job);
    const int64_t height = job->out.largest.size[AXIS_H];
    shape.rows = vkp_min(wanted_rows(job, &shape), height);
    while (shape.rows > 1 && is_too_tall(scheduler, job, &shape)) {
        shape.rows--;
    }
    shape.rows = vkp_even_share(height, shape.rows);
    return shape;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED_ALL(vkp_blocks_lack(scheduler, job))
    const int64_t taps = vkp_window_taps_in_all(job);
    const int64_t chained = vkp_axis_taps(job, AXIS_D) + vkp_axis_taps(job, AXIS_H) + vkp_axis_taps(job, AXIS_W);
    NEED(taps <= MOST_TAPS && chained <= PLAIN_TERMS, "at most 128 taps, and sides that add up to 100")
    const vkp_block_shape shape = choose_block(scheduler, job);
    NEED(vkp_fits_loops(scheduler, shape.rows * shape.columns * shape.lanes * (taps + 8)), LOOPS_NEED)
    return NULL;
}

/* Whether there are indices, and each tap's place in the patch fits beside its 16-bit float. */
static bool can_tag(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t outputs[AXIS_COUNT] = {[AXIS_D] = 1, [AXIS_H] = shape->rows, [AXIS_W] = shape->columns};
    const vkp_map *in = &job->in[0].largest;
    int64_t last_place = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        last_place *= in->size[axis];
        last_place += cells_under(job, axis, outputs[axis]) - 1;
    }
    return vkp_view_present(&job->indices) && (in->type == VKP_F16 || in->type == VKP_BF16) && last_place <= UINT16_MAX;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_block_shape shape = choose_block(scheduler, job);
    vkp_pass_builder builder = vkp_start_block_pass(scheduler, job, vkp_shader_window_blocks, &shape);
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        vkp_pass_set(&builder, K_TAPS + axis - AXIS_C, vkp_axis_taps(job, axis));
    }
    vkp_pass_set(&builder, K_PATCH_ROWS, patch_size(job, &shape, AXIS_H));
    vkp_pass_set(&builder, K_PATCH_COLUMNS, patch_size(job, &shape, AXIS_W));
    vkp_pass_set(&builder, K_ALONG_ROWS, reads_rows(job));
    vkp_pass_set(&builder, K_TAGGED, can_tag(job, &shape));
    vkp_emit_blocks(scheduler, job, &shape, &builder);
}

const vkp_kernel vkp_kernel_window_blocks = {"window_blocks", lack, emit, .takes_regions = true};
