/* The blocks that one group takes, and the shared memory that they pass through; see block_strips.glsl. */
#ifndef VKP_KERNELS_WINDOW_BLOCK_GROUPS_H
#define VKP_KERNELS_WINDOW_BLOCK_GROUPS_H

#include "kernels/window/blocks.h"

typedef struct vkp_block_group {
    int64_t items;
    int64_t strips, parts;             /* No strips without shared memory. With several parts, one of a strip's. */
    int64_t run_words;                 /* 0 unless stores pass through it. */
    int64_t staged_words, strip_reach; /* 0 unless loads do. */
} vkp_block_group;

/* A shape goes without the shared memory that it asks for if its tensors are not packed, or if there is no room. */
vkp_block_group vkp_group_of_blocks(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape);

/* Whether one of the job's tensors is a single run at every size, in the order of its input's layout. */
bool vkp_is_one_run(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *view);

int64_t vkp_strip_items(const vkp_job *job, const vkp_block_shape *shape);

#endif
