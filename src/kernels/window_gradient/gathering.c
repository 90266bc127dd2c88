#include "kernels/window_gradient/gathering.h"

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
    return vkp_min(vkp_window_taps_in_all(job), 4 * cell_terms(job));
}

static bool slides_over_cells(const vkp_job *job) {
    return vkp_windows_slide(job) && vkp_view_channels_last(job->in) && cell_terms(job) > 1;
}

static void choose_vectors(const vkp_scheduler *scheduler, const vkp_job *job, vkp_block_shape *shape) {
    const int64_t element = vkp_view_element_bytes(job->in), steps = cell_steps(job);
    shape->lanes = vkp_min(vkp_channel_lanes(scheduler, &job->out), MOST_LANES);
    while (shape->lanes > 1 &&
           (block_values(shape) > MOST_BLOCK_VALUES || block_values(shape) * steps > MOST_UNROLLED_STEPS)) {
        shape->lanes /= 2;
    }
    while (shape->lanes > 2 && shape->rows * shape->columns == 1 && steps > 4 &&
           vkp_blocks_leave_idle(scheduler, job, shape, 4)) {
        shape->lanes /= 2;
    }
    shape->lanes = vkp_words_of(&job->out, shape->lanes) > 0 ? shape->lanes : 1;
    const bool by_rows = shape->lanes == 1 && !vkp_view_channels_last(job->in);
    if (shape->lanes > 1) {
        shape->out_words = vkp_words_of(&job->out, shape->lanes);
        shape->in_words = vkp_vector_words(scheduler, job->in, AXIS_C, shape->lanes * element);
    } else if (by_rows) {
        /* Memory is slow to take a block's row in several vectors, and to give winners that lie far apart. */
        const int64_t words = vkp_vector_words(scheduler, job->in, AXIS_W, 16), columns = 4 * words / element;
        if (columns > 1 && columns % shape->columns == 0 && shape->rows * columns <= MOST_BLOCK_VALUES &&
            (shape->columns > 1 || !vkp_view_present(&job->indices))) {
            shape->in_words = words;
            shape->columns = columns;
        }
    }
    shape->in_words = shape->in_words * 4 > element ? shape->in_words : 0;
    shape->index_words = vkp_index_words(scheduler, &job->indices, AXIS_C, shape->lanes);
    shape->tiled = by_rows && shape->in_words == 0 && shape->columns > 1;
}

static vkp_block_shape choose_block(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t stride = vkp_axis_of(job, AXIS_H)->stride, height = job->in[0].map.size[AXIS_H];
    vkp_block_shape shape = {.rows = stride, .columns = vkp_axis_of(job, AXIS_W)->stride};
    /* A volume's layers are loaded anew for each block, so it shares columns too. */
    shape.columns *= slides_over_cells(job) && vkp_window_pools(job, AXIS_D) ? 2 : 1;
    choose_vectors(scheduler, job, &shape);
    /* Single elements need more rows to keep enough bytes in flight. */
    const int64_t vector_rows = stride == 1 ? 4 : 2,
                  gradient_rows = shape.in_words == 0 ? 2 * vector_rows : vector_rows;
    const int64_t row_steps = shape.columns * shape.lanes * vkp_max(cell_steps(job), 16);
    while (shape.rows + stride <= vkp_min(gradient_rows, height) &&
           (shape.rows + stride) * row_steps <= MOST_UNROLLED_STEPS) {
        shape.rows += stride;
        if (vkp_blocks_leave_idle(scheduler, job, &shape, 4)) {
            shape.rows -= stride;
            break;
        }
    }
    shape.rows = vkp_round_up(vkp_even_share(height, shape.rows), stride);
    return shape;
}

const char *vkp_gathering_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(!scheduler->resizable, "a fixed size")
    NEED(job->stage->reduction.kind != REDUCE_POWER, "no powers")
    NEED_ALL(vkp_blocks_lack(scheduler, job))
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        NEED(!window->adaptive && (axis == AXIS_D ? window->dilation == 1 : vkp_taps_are_dense(window)),
             "evenly spaced windows with little dilation")
    }
    NEED(cell_terms(job) <= PLAIN_TERMS, "less overlap")
    const vkp_block_shape shape = choose_block(scheduler, job);
    NEED(block_values(&shape) <= MOST_BLOCK_VALUES && block_values(&shape) * cell_terms(job) <= MOST_BLOCK_ADDITIONS,
         "smaller strides")
    return NULL;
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
