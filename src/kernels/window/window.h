/* What the window kernels share: their constants, and the cells that a piece of work reaches. */
#ifndef VKP_KERNELS_WINDOW_WINDOW_H
#define VKP_KERNELS_WINDOW_WINDOW_H

#include "passes/fast.h"

#define MOST_INTEGER_TAPS 1024 /* The fast kernels divide integer sums by no more. */

vkp_pass_builder vkp_start_window_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                       const vkp_shader_variants shader, bool stores_elements);

static inline const vkp_window_axis *vkp_axis_of(const vkp_job *job, int axis) {
    return &job->stage->window.axis[axis];
}

#define UNPOOLED_AXIS ((vkp_window_axis){.size = 1, .stride = 1, .dilation = 1})
#define GLOBAL_AXIS ((vkp_window_axis){.size = 1, .stride = 1, .dilation = 1, .adaptive = true})

/* Whether an output's coordinate on an axis can differ from its cells'. */
bool vkp_window_pools(const vkp_job *job, int axis);

static inline bool vkp_windows_slide(const vkp_job *job) {
    return vkp_axis_of(job, AXIS_H)->stride == 1 && vkp_axis_of(job, AXIS_W)->stride == 1;
}

/* The cells of a window without dilation that follow its output's own. */
static inline int64_t vkp_cells_after(const vkp_window_axis *window) {
    return window->size - 1 - window->pad_before;
}

/* Whether resizing may change the pads. */
static inline bool vkp_pads_vary(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    return scheduler->resizable && job->stage->window.pads_vary && vkp_axis_of(job, axis)->stride > 1;
}

/* Whether an axis has one window, which holds all its cells, at the largest size. */
bool vkp_window_is_global(const vkp_job *job, int axis);

static inline bool vkp_windows_are_global(const vkp_job *job) {
    return vkp_window_is_global(job, AXIS_D) && vkp_window_is_global(job, AXIS_H) && vkp_window_is_global(job, AXIS_W);
}

/* The most cells in one of `parts` adaptive windows over `cells`. */
int64_t vkp_longest_part(int64_t cells, int64_t parts);

/* With as many outputs, a smaller input has adaptive windows of at most this: a cell more than the planned mean. */
int64_t vkp_usual_part(const vkp_job *job, int axis);

/* The most cells that one window holds along an axis, and the most windows that span one cell, at any size. */
int64_t vkp_window_reach(const vkp_job *job, int axis);
int64_t vkp_window_overlap(const vkp_scheduler *scheduler, const vkp_job *job, int axis);

static inline int64_t vkp_windows_over_a_cell(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_window_overlap(scheduler, job, AXIS_D) * vkp_window_overlap(scheduler, job, AXIS_H) *
           vkp_window_overlap(scheduler, job, AXIS_W);
}

/* The taps of the longest window along an axis, on the input or not; and their product, held below 2^31. */
int64_t vkp_axis_taps(const vkp_job *job, int axis);
int64_t vkp_window_taps_in_all(const vkp_job *job);

/* The divisor that every window has at every size; 0 if there is none. */
int64_t vkp_window_divisor(const vkp_scheduler *scheduler, const vkp_job *job);

/* States what spares a shader work at the edges: that divisor, and that every window holds a cell. */
void vkp_pass_set_edges(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder);

/* Turn one axis of `region` from outputs into the cells that they read, and from cells into the outputs that may. */
void vkp_window_to_cells(const vkp_job *job, int axis, vkp_region *region);
void vkp_window_to_outputs(const vkp_job *job, int axis, vkp_region *region);

void vkp_window_generic(vkp_scheduler *scheduler, const vkp_job *job);

/* Writes the images past a count, if the operator asks for that. */
void vkp_window_clear_unused(vkp_scheduler *scheduler, const vkp_job *job);

#endif
