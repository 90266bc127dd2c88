/* Cutting a map in tiles for windows of stride 1, as tile_places.glsl places them. */
#ifndef VKP_KERNELS_WINDOW_PLANE_TILES_H
#define VKP_KERNELS_WINDOW_PLANE_TILES_H

#include "passes/builder.h"

/* Along one axis: the cells that a tile holds, and the tiles that cover the map. */
typedef struct vkp_tiling {
    int64_t held, count;
} vkp_tiling;

/* Even tiles of at most `longest` cells, which start at multiples of `grain`. The count is 0 if the halo leaves no
 * room. */
vkp_tiling vkp_tile_axis(const vkp_window_axis *window, int64_t cells, int64_t grain, int64_t longest);

/* In all the tiles of a plane. */
static inline int64_t vkp_held_cells(vkp_tiling down, vkp_tiling across) {
    return down.held * down.count * across.held * across.count;
}

typedef struct vkp_plane_tiles {
    const vkp_window *window; /* The largest, which sets the halo. */
    vkp_tiling down, across;
    int64_t units, lanes, pitch;
    int64_t words, index_words;     /* Of a piece. */
    int64_t move_words, tile_words; /* Of the tile: in one move, and in all. */
    int64_t per_image, group;
    bool channels_last;
    bool packed;   /* The tiles hold whole planes, whose rows follow each other in every tensor. */
    bool wasteful; /* They hold the map more than twice, or less than a memory transaction of each cell. */
} vkp_plane_tiles;

/* Whether the stride is 1, and each output has a cell of its own in the input, which its window holds. */
bool vkp_window_slides(const vkp_job *job, const vkp_stage *stage);

/* Whether a large GPU holds all the job's groups at once, so that only the length of their work counts. */
bool vkp_is_brief(const vkp_scheduler *scheduler, const vkp_job *job);

/* False if tiles cannot hold the job's tensors, or would be mostly halo. */
bool vkp_plan_plane_tiles(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_window *window,
                          vkp_plane_tiles *plan);

void vkp_pass_set_tiles(vkp_pass_builder *builder, const vkp_plane_tiles *tiles);

#endif
