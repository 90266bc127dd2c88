/* What the kernels for small windows share. An invocation holds a block of the written tensor in registers. */
#ifndef VKP_KERNELS_WINDOW_BLOCKS_H
#define VKP_KERNELS_WINDOW_BLOCKS_H

#include "kernels/window/window.h"

/* Beyond these a block spills registers, or its unrolled loops take too long to compile. */
#define MOST_BLOCK_VALUES 64
#define MOST_UNROLLED_STEPS 1024

/* Beyond this, too much of a patch is cells that its windows step over. */
#define MOST_SHARED_DILATION 4

typedef struct vkp_block_shape {
    int64_t rows, columns, lanes;
    int64_t in_words, out_words, index_words; /* Of each tensor's vectors; 0 for single elements. */
    bool tiled; /* It would rather be stored through shared memory; see block_tile.glsl. */
} vkp_block_shape;

static inline int64_t vkp_words_of(const vkp_view *view, int64_t elements) {
    return elements * vkp_view_element_bytes(view) / 4;
}

/* Whether a patch may hold every cell under the window, taps or not. */
static inline bool vkp_taps_are_dense(const vkp_window_axis *window) {
    return window->dilation == 1 || (window->dilation <= MOST_SHARED_DILATION && window->size <= 8);
}

/* What the job lacks for its windows to lie in a pattern that blocks can follow. */
const char *vkp_blocks_lack(const vkp_scheduler *scheduler, const vkp_job *job);

/* Whether the blocks are fewer than this share of the invocations that the device holds. */
bool vkp_blocks_leave_idle(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                           int64_t one_in);

/* Whether the written tensor is one packed run, as a tile needs. */
bool vkp_blocks_may_tile(const vkp_scheduler *scheduler, const vkp_job *job);

/* The caller adds the patch's constants to the builder, and emits it. */
vkp_pass_builder vkp_start_block_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                      const vkp_shader_variants shader, const vkp_block_shape *shape);
void vkp_emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                     vkp_pass_builder *builder);

#endif
