/* What the kernels for small windows share. An invocation holds a block of the written tensor in registers. */
#ifndef VKP_KERNELS_WINDOW_BLOCKS_H
#define VKP_KERNELS_WINDOW_BLOCKS_H

#include "kernels/window/window.h"
#include "passes/fast.h"

/* Beyond these a block spills registers, or its unrolled loops take too long to compile. */
#define MOST_BLOCK_VALUES 64
#define MOST_UNROLLED_STEPS 1024
#define MOST_BLOCK_TERMS 128 /* Of one value. */

/* Beyond this, too much of a patch is cells that its windows step over. */
#define MOST_SHARED_DILATION 4

typedef struct vkp_block_shape {
    int64_t rows, columns, lanes;
    int64_t in_words, out_words, index_words;
    bool along_rows; /* A row of the patch is read as one run of memory. */
    bool tiled;      /* It would rather be stored through shared memory; see block_tile.glsl. */
    bool staged;     /* It would rather be loaded through shared memory; see staged_rows.glsl. */
} vkp_block_shape;

static inline int64_t vkp_words_of(const vkp_view *view, int64_t elements) {
    return elements * vkp_view_element_bytes(view) / 4;
}

/* Whether a patch may hold every cell under the window, taps or not. */
static inline bool vkp_taps_are_dense(const vkp_window_axis *window) {
    return window->dilation == 1 || (window->dilation <= MOST_SHARED_DILATION && window->size <= 8);
}

/* Along one axis; of the longest window, if they are adaptive. */
int64_t vkp_block_taps(const vkp_job *job, int axis);

/* Whether the job's windows lie in a pattern that blocks can follow, and then the taps of one. */
bool vkp_windows_have_patches(const vkp_scheduler *scheduler, const vkp_job *job);
int64_t vkp_small_window_taps(const vkp_job *job);

/* The cells under `outputs` neighbouring windows. */
int64_t vkp_patch_extent(const vkp_job *job, int axis, int64_t outputs);

static inline const vkp_view *vkp_written_view(const vkp_job *job) {
    return vkp_job_is_backward(job) ? job->in : &job->out;
}

/* From one column to the next, in a packed tensor of the job. */
static inline int64_t vkp_cell_elements(const vkp_job *job) {
    return vkp_view_channels_last(job->in) ? job->in[0].map.size[AXIS_C] : 1;
}

/* In one image. */
int64_t vkp_block_count(const vkp_map *map, const vkp_block_shape *shape);

/* Whether there are fewer blocks than keep a large GPU busy. */
#define BUSY_ITEMS (INT64_C(1) << 16)
bool vkp_blocks_leave_idle(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                           int64_t busy_items);

/* The caller adds the patch's constants to the builder, and emits it. */
vkp_pass_builder vkp_start_block_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                      const vkp_shader_variants shader, const vkp_block_shape *shape);
void vkp_emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                     vkp_pass_builder *builder);

/* For a shader that includes block_gather.glsl, and a job that window_backward_blocks fits. It chooses the shape. */
vkp_pass_builder vkp_start_gathering_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                          const vkp_shader_variants shader, vkp_block_shape *shape);

#endif
