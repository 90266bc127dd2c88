#include "kernels/roi_gradient/roi_backward.h"
#include "constants/roi_gradient.h"

int64_t vkp_lane_words(const vkp_scheduler *scheduler, const vkp_view *view, int64_t lanes) {
    const int64_t bytes = lanes * vkp_view_element_bytes(view);
    return bytes <= 16 && 4 * vkp_vector_words(scheduler, view, AXIS_C, bytes) == bytes ? bytes / 4 : 0;
}

int64_t vkp_winner_words(const vkp_scheduler *scheduler, const vkp_job *job, int64_t lanes) {
    return job->indices.map.type == VKP_I32 ? vkp_lane_words(scheduler, &job->indices, lanes) : 0;
}

int64_t vkp_count_map_tiles(const vkp_map *map, const vkp_map_tile *tile) {
    return map->size[AXIS_N] * vkp_ceil_divide(map->size[AXIS_H], tile->rows) *
           vkp_ceil_divide(map->size[AXIS_W], tile->columns);
}

/* Each bin of a position-sensitive box has channels, and so groups, of its own. */
int64_t vkp_groups_per_map_tile(const vkp_job *job, const vkp_map_tile *tile) {
    const int64_t channels = job->out.map.size[AXIS_C];
    return vkp_ceil_divide(channels, tile->channels) * (job->in[0].map.size[AXIS_C] / vkp_max(channels, 1));
}

vkp_pass_builder vkp_start_map_tile_pass(const vkp_scheduler *scheduler, const vkp_box_runs *runs,
                                         const vkp_records *records, const vkp_shader_variants shader,
                                         const vkp_map_tile *tile) {
    const vkp_job *job = &runs->job;
    const int level = runs->level;
    vkp_pass_builder builder = vkp_start_roi_pass(scheduler, job, records, level, shader, true);
    vkp_pass_set_group(&builder, tile->group);
    vkp_pass_set(&builder, K_LANES, tile->lanes);
    vkp_pass_set(&builder, K_TILE_ROWS, tile->rows);
    vkp_pass_set(&builder, K_TILE_COLUMNS, tile->columns);
    vkp_pass_set(&builder, K_LOADED_AT_ONCE, tile->loaded_at_once);
    vkp_pass_set(&builder, K_LISTED_BOXES, tile->listed_boxes);
    vkp_pass_bind(&builder, SLOT_IN, &job->in[level], NULL, true);
    vkp_pass_set(&builder, K_WHOLE, runs->is_whole);
    vkp_pass_set_items(&builder, vkp_count_map_tiles(&job->in[level].map, tile) * vkp_groups_per_map_tile(job, tile),
                       1);
    return builder;
}
