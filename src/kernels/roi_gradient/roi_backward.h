/* What the ROI gradients share that give a group one tile, or band, of the map. */
#ifndef VKP_KERNELS_ROI_GRADIENT_ROI_BACKWARD_H
#define VKP_KERNELS_ROI_GRADIENT_ROI_BACKWARD_H

#include "kernels/roi/roi_forward.h"
#include "kernels/roi_gradient/box_runs.h"
#include "shaders/roi_gradient/interface.h"

/* The shared memory of compaction.glsl, and the iterations that it takes at most. */
#define COMPACTION_BYTES (COMPACTED_BOXES / 4)
#define COMPACTION_ITERATIONS 80

typedef struct vkp_map_tile {
    int64_t rows, columns, channels;
    int64_t lanes, group;
    int64_t loaded_at_once, listed_boxes;
} vkp_map_tile;

/* The words of a vector that holds just an invocation's lanes; 0 if there is none. */
int64_t vkp_lane_words(const vkp_scheduler *scheduler, const vkp_view *view, int64_t lanes);
int64_t vkp_winner_words(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes);

/* Over all the map's images. */
int64_t vkp_count_map_tiles(const vkp_map *map, const vkp_map_tile *tile);
int64_t vkp_groups_per_map_tile(const vkp_job *job, const vkp_map_tile *tile);

/* Starts the pass over one level, with its grid set, and the map's gradient bound. */
vkp_pass_builder vkp_start_map_tile_pass(const vkp_scheduler *scheduler, const vkp_box_runs *runs,
                                         const vkp_records *records, const vkp_shader_variants shader,
                                         const vkp_map_tile *tile);

void vkp_roi_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);

#endif
