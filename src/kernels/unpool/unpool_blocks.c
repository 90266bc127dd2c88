/* Unpooling of small windows, in blocks of output cells. The generic passes follow, with no groups unless the blocks
 * meet an index outside its window. */
#include "constants/unpool.h"
#include "kernels/list.h"
#include "kernels/unpool/unpool.h"
#include "kernels/window_gradient/gathering.h"

#define GRID_BYTES 16

/* The gradient of a maximum has the same shape. */
static vkp_job as_gradient(const vkp_job *job, vkp_stage *stage) {
    *stage = (vkp_stage){.reduction.kind = REDUCE_MAX, .window = job->stage->window};
    return (vkp_job){stage, .backward = true, .in = {job->out}, .out = job->in[0], .indices = job->indices};
}

/* Otherwise no block would look at some elements. */
static bool every_window_lands(const vkp_job *job) {
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        const int64_t last_start = (job->in[0].map.size[axis] - 1) * window->stride - window->pad_before;
        if (vkp_cells_after(window) < 0 || last_start >= job->out.map.size[axis]) {
            return false;
        }
    }
    return true;
}

static int64_t most_elements(const vkp_job *job) {
    return vkp_max(vkp_map_elements(&job->in[0].map), vkp_map_elements(&job->out.map));
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    uint32_t grid[3];
    NEED(every_window_lands(job) && most_elements(job) > 0, "windows that all lie on the output")
    NEED(vkp_fold_grid(scheduler->device, most_elements(job), grid), BUFFERS_NEED)
    vkp_stage stage;
    const vkp_job gradient = as_gradient(job, &stage);
    return vkp_gathering_lack(scheduler, &gradient);
}

static void set_grid(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                     const vkp_view *grid) {
    uint32_t groups[3];
    vkp_fold_grid(scheduler->device, vkp_ceil_divide(most_elements(job), vkp_usual_group(scheduler)), groups);
    for (int axis = 0; axis < 3; axis++) {
        vkp_pass_set(builder, K_WHOLE_GRID + axis, groups[axis]);
    }
    vkp_pass_bind(builder, SLOT_EXTRA, grid, NULL, true);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view grid = vkp_scratch_bytes(scheduler, GRID_BYTES, GRID_BYTES);
    vkp_pass_builder builder = vkp_pass_start(scheduler, job, vkp_shader_unpool_grid, false);
    set_grid(scheduler, job, &builder, &grid);
    vkp_pass_set_items(&builder, 1, 1);
    vkp_emit(scheduler, &builder, NULL);

    vkp_stage stage;
    vkp_block_shape shape;
    const vkp_job gradient = as_gradient(job, &stage);
    builder = vkp_start_gathering_pass(scheduler, &gradient, vkp_shader_unpool_blocks, &shape);
    set_grid(scheduler, job, &builder, &grid);
    vkp_emit_blocks(scheduler, &gradient, &shape, &builder);
    vkp_unpool_anywhere(scheduler, job, &grid);
}

const vkp_kernel vkp_kernel_unpool_blocks = {"unpool_blocks", lack, emit};
