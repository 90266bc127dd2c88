/* The gradient of large overlapping windows in a pass for each axis: through the layers, down the rows, along them. */
#include "constants/window_backward_strips.h"
#include "kernels/list.h"
#include "kernels/window/window.h"
#include "passes/fast.h"
#include "shaders/window_gradient/interface.h"

#define STRIP_BYTES 8
#define NEIGHBOURING_CELLS 4

static bool layers_go_apart(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_window_overlap(scheduler, job, AXIS_D) > MOST_CHAINED_LAYERS;
}

static bool has_pass(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    const bool apart = layers_go_apart(scheduler, job);
    return axis == AXIS_D ? apart : axis == AXIS_W || !apart || vkp_window_pools(job, AXIS_H);
}

static int64_t terms_of_a_cell(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_window_overlap(scheduler, job, AXIS_D) * vkp_window_overlap(scheduler, job, AXIS_H) *
           vkp_window_overlap(scheduler, job, AXIS_W);
}

/* At worst, a maximum's indices make the last pass walk all of a cell's outputs again. */
static bool fits_loops(const vkp_scheduler *scheduler, const vkp_job *job, int axis, int64_t cells) {
    const int64_t line = vkp_window_overlap(scheduler, job, axis) + 1;
    const int64_t again =
        axis == AXIS_W && job->stage->reduction.kind == REDUCE_MAX ? terms_of_a_cell(scheduler, job) : 0;
    return cells * ((MOST_CHAINED_LAYERS + 1) * line + again) <= vkp_scheduler_loop_budget(scheduler);
}

/* Neighbouring cells share their loads. Along the memory they would leave gaps between an item's and the next's. */
static int64_t cells_of_an_item(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    const bool shares = (axis != AXIS_W || vkp_view_channels_last(job->in)) && vkp_axis_of(job, axis)->dilation == 1 &&
                        vkp_window_overlap(scheduler, job, axis) > 1;
    return shares && fits_loops(scheduler, job, axis, NEIGHBOURING_CELLS) ? NEIGHBOURING_CELLS : 1;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    const bool by_columns = kind == REDUCE_MAX && scheduler->op->index_rule == INDEX_IN_TENSOR_COLUMN_MAJOR;
    if (job->kind != JOB_WINDOW_BACKWARD || kind == REDUCE_WEIGHTED || by_columns || vkp_window_pools(job, AXIS_C) ||
        !vkp_job_fits_buffers(scheduler, job, 1) || !vkp_powers_fit_buffers(scheduler, job)) {
        return FIT_NONE;
    }
    const int64_t terms = terms_of_a_cell(scheduler, job);
    int64_t longest = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_view shape = vkp_window_pooled_from(job, axis + 1);
        const bool strips_fit = axis == AXIS_W || (uint64_t)vkp_map_elements(&shape.largest) <=
                                                      vkp_scheduler_range(scheduler) / STRIP_BYTES;
        if (has_pass(scheduler, job, axis) && !(strips_fit && fits_loops(scheduler, job, axis, 1))) {
            return FIT_NONE;
        }
        longest = vkp_max(longest, vkp_window_overlap(scheduler, job, axis));
    }
    const int64_t least_terms = 49;
    return terms > 2 * longest && terms >= least_terms ? FIT_GOOD : FIT_POOR;
}

/* `source` is absent in the first pass, and `destination` is the gradient in the last. */
static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, int axis, const vkp_view *source,
                      const vkp_view *destination) {
    const int64_t cells = cells_of_an_item(scheduler, job, axis);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_backward_strips, axis == AXIS_W);
    vkp_window_fix_divisor(scheduler, job, &builder);
    vkp_pass_set(&builder, K_GATHERED_AXIS, axis - AXIS_C);
    vkp_pass_set(&builder, K_GATHERED_CELLS, cells);
    vkp_pass_set(&builder, K_FROM_PARTIALS, vkp_view_present(source));
    vkp_pass_bind(&builder, SLOT_EXTRA, source, NULL, false);
    vkp_job pass = *job;
    pass.in[0] = *destination;
    /* The slot of the indices holds whatever was saved. */
    const bool reads_input = job->stage->reduction.kind == REDUCE_POWER && axis == AXIS_W;
    pass.indices = reads_input ? job->forward_input : *vkp_saved_view(job);
    vkp_map items = destination->map;
    items.size[AXIS_N] = 1;
    items.size[axis] = vkp_ceil_divide(items.size[axis], cells);
    vkp_emit_by_images(scheduler, &pass, &builder, vkp_map_elements(&items), builder.pass.constants[K_GROUP], 1);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_view source = {.memory = PASS_SCRATCH};
    for (int axis = AXIS_D; axis < AXIS_W; axis++) {
        if (has_pass(scheduler, job, axis)) {
            const vkp_view shape = vkp_window_pooled_from(job, axis + 1);
            const vkp_view strips = vkp_scratch_like(scheduler, &shape, VKP_I64, vkp_view_channels_last(job->in));
            emit_pass(scheduler, job, axis, &source, &strips);
            source = strips;
        }
    }
    emit_pass(scheduler, job, AXIS_W, &source, job->in);
}

const vkp_kernel vkp_kernel_window_backward_strips = {"window_backward_strips", fit, emit};
