/* Overlapping windows on pixels, an axis at a time. */
#include "constants/image_separable.h"
#include "kernels/image/pixels.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

#define LONGEST_LINE 48 /* Of cells in registers. Two such sums also stay within PLAIN_TERMS. */

/* A group fetches two lines of each row under its tile, one for each invocation. The more channels, the narrower the
 * tile, so that several groups fit a core's shared memory. */
#define MOST_HELD_ROWS (PIXEL_GROUP / 2)
#define ROW_VALUES 32
#define MOST_STAGED_BYTES 7168

typedef struct lines {
    vkp_pixel_tile tile;
    int64_t windows[AXIS_COUNT]; /* Of a line along each axis. */
} lines;

static int64_t cells_under(const vkp_job *job, int axis, int64_t windows) {
    return (windows - 1) * vkp_axis_of(job, axis)->stride + vkp_axis_of(job, axis)->size;
}

static lines plan_lines(const vkp_job *job) {
    const int64_t columns = ROW_VALUES / vkp_power_of_two_above(vkp_pixel_lanes(job));
    lines plan = {{MOST_HELD_ROWS, columns, 1}, {[AXIS_H] = vkp_max(columns / 4, 4), [AXIS_W] = columns / 2}};
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        while (cells_under(job, axis, plan.windows[axis]) > LONGEST_LINE) {
            plan.windows[axis] /= 2;
        }
    }
    while (cells_under(job, AXIS_H, plan.tile.rows) > MOST_HELD_ROWS ||
           vkp_staging_bytes(job, plan.tile) > MOST_STAGED_BYTES) {
        plan.tile.rows -= plan.windows[AXIS_H];
    }
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        NEED(!window->adaptive && window->dilation == 1 && window->stride <= window->size,
             "evenly spaced windows without gaps")
        NEED(window->size <= LONGEST_LINE, "sides up to 48")
    }
    NEED(job->stage->reduction.kind != REDUCE_WEIGHTED, "no weights")
    NEED_ALL(vkp_pixels_lack(scheduler, job))
    return vkp_pixel_windows_lack(scheduler, job, plan_lines(job).tile);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const lines plan = plan_lines(job);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_image_separable, false);
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set_pixels(scheduler, job, &builder, plan.tile);
    vkp_pass_set(&builder, K_COLUMN_WINDOWS, plan.windows[AXIS_H]);
    vkp_pass_set(&builder, K_ROW_WINDOWS, plan.windows[AXIS_W]);
    vkp_emit_pixel_grid(scheduler, job, &builder, vkp_pixel_grid_of(job, &vkp_stored_view(job)->map, plan.tile));
}

const vkp_kernel vkp_kernel_image_separable = {"image_separable", lack, emit};
