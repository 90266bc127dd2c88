#include "kernels/image/pixels.h"

#include "constants/image.h"
#include "core/tensor.h"
#include "kernels/window/window.h"
#include "shaders/image/interface.h"

int64_t vkp_pixel_lanes(const vkp_job *job) {
    return vkp_divisor_up_to(job->out.map.size[AXIS_C], 4);
}

const char *vkp_pixels_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_stage *stage = job->stage;
    const vkp_view *views[] = {job->in, vkp_stored_view(job)};
    for (int i = 0; i < 2; i++) {
        uint32_t grid[3];
        NEED(views[i]->largest.size[AXIS_D] == 1 && vkp_map_elements(&views[i]->largest) > 0, "planes")
        NEED(vkp_view_span(views[i], INT64_MAX) <= vkp_scheduler_range(scheduler) &&
                 vkp_fold_grid(scheduler->device, vkp_map_elements(&views[i]->largest), grid),
             BUFFERS_NEED)
    }
    const bool copies = stage->reduction.kind == REDUCE_MAX && !stage->finish.remaps;
    NEED(copies || vkp_type_in(job->out.map.type, TYPES_FLOAT), "float results, or plain maxima")
    NEED(!vkp_view_present(&job->indices), "no indices")
    return NULL;
}

const char *vkp_pixel_windows_lack(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pixel_tile tile) {
    const vkp_pixel_grid grid = vkp_pixel_grid_of(job, &vkp_stored_view(job)->largest, tile);
    NEED(!vkp_window_pools(job, AXIS_C) && vkp_axis_of(job, AXIS_D)->size == 1 &&
             vkp_axis_of(job, AXIS_D)->pad_before == 0,
         "windows within a plane")
    NEED(vkp_max(vkp_max(grid.x, grid.y), grid.z) <= scheduler->device->max_groups, BUFFERS_NEED)
    return NULL;
}

vkp_pixel_tile vkp_pixel_tile_of(const vkp_job *job, int64_t pixels, int64_t columns) {
    const vkp_view *output = vkp_stored_view(job);
    const int64_t cell_pixels = vkp_view_channels_last(output) ? output->map.size[AXIS_C] / vkp_pixel_lanes(job) : 1;
    vkp_pixel_tile tile = {.depth = vkp_min(cell_pixels & -cell_pixels, vkp_min(pixels, 32))};
    tile.columns = vkp_min(vkp_max(columns / tile.depth, 1), pixels / tile.depth);
    while (tile.columns > 1 && tile.columns >= 2 * output->largest.size[AXIS_W]) {
        tile.columns /= 2;
    }
    tile.rows = pixels / (tile.depth * tile.columns);
    return tile;
}

vkp_pixel_grid vkp_pixel_grid_of(const vkp_job *job, const vkp_map *output, vkp_pixel_tile tile) {
    const int64_t *size = output->size;
    return (vkp_pixel_grid){vkp_ceil_divide(size[AXIS_W], tile.columns), vkp_ceil_divide(size[AXIS_H], tile.rows),
                            size[AXIS_N] * size[AXIS_C] / (vkp_pixel_lanes(job) * tile.depth)};
}

/* The words of a pixel, if it is one aligned vector; otherwise 0. */
static int64_t pixel_words(const vkp_job *job, const vkp_view *view) {
    const int64_t bytes = vkp_pixel_lanes(job) * vkp_view_element_bytes(view);
    const bool adjacent = view->map.stride[AXIS_C] == 1 && view->largest.stride[AXIS_C] == 1;
    return view->memory != VIEW_IMAGE && adjacent && vkp_view_alignment(view, AXIS_C, AXIS_C) % bytes == 0 ? bytes / 4
                                                                                                           : 0;
}

static bool steps_by(const vkp_view *view, int axis, int64_t stride) {
    return view->map.stride[axis] == stride && view->largest.stride[axis] == stride;
}

static int store_rule(const vkp_job *job, vkp_pixel_tile tile) {
    const vkp_view *output = vkp_stored_view(job);
    if (output->memory == VIEW_IMAGE || pixel_words(job, output) > 0 || tile.depth > 1) {
        return STORE_PIXELS;
    }
    if (steps_by(output, AXIS_W, 1)) {
        return vkp_view_element_bytes(output) < 4 ? STORE_PLANES : STORE_PIXELS;
    }
    return steps_by(output, AXIS_C, 1) && steps_by(output, AXIS_W, vkp_pixel_lanes(job)) ? STORE_ROWS : STORE_PIXELS;
}

int64_t vkp_staging_bytes(const vkp_job *job, vkp_pixel_tile tile) {
    return store_rule(job, tile) == STORE_PIXELS ? 0 : 4 * vkp_pixel_lanes(job) * tile.rows * tile.columns;
}

/* Of the widest aligned vectors into which each staged line divides. */
static int64_t line_words(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pixel_tile tile) {
    const vkp_view *output = vkp_stored_view(job);
    const int64_t element = vkp_view_element_bytes(output), step = output->map.stride[AXIS_W] * element;
    if (store_rule(job, tile) == STORE_PIXELS) {
        return element / 4;
    }
    const vkp_view now = vkp_view_now(output);
    int64_t bytes = vkp_view_alignment(&now, AXIS_C, AXIS_W) | output->map.stride[AXIS_H] * element |
                    tile.columns * step | output->map.size[AXIS_W] * step;
    if (store_rule(job, tile) == STORE_PLANES && output->map.size[AXIS_C] > 1) {
        bytes |= output->map.stride[AXIS_C] * element;
    }
    if (!scheduler->resizable) {
        return (bytes & -bytes) / 4;
    }
    const int64_t planned = vkp_assumed_row_alignment(scheduler, output) | tile.columns * step;
    const int64_t assumed = planned & -planned;
    return (vkp_may_assume(scheduler, TIER_ROWS_OF_8, bytes % assumed == 0) ? assumed : element) / 4;
}

void vkp_pass_set_pixels(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                         vkp_pixel_tile tile) {
    const vkp_view *output = vkp_stored_view(job);
    vkp_pass_set_group(builder, PIXEL_GROUP);
    vkp_pass_set(builder, K_LANES, vkp_pixel_lanes(job));
    vkp_pass_set(builder, K_IN_WORDS, pixel_words(job, job->in));
    vkp_pass_set(builder, K_OUT_WORDS, pixel_words(job, output));
    vkp_pass_set(builder, K_TILE_ROWS, tile.rows);
    vkp_pass_set(builder, K_TILE_COLUMNS, tile.columns);
    vkp_pass_set(builder, K_TILE_DEPTH, tile.depth);
    vkp_pass_set(builder, K_STORE_RULE, store_rule(job, tile));
    vkp_pass_set(builder, K_LINE_WORDS, line_words(scheduler, job, tile));
    vkp_pass_set_size(builder, K_STORED_ROWS, output->map.size[AXIS_H], vkp_view_resizes(output, AXIS_H));
    vkp_pass_set_size(builder, K_STORED_COLUMNS, output->map.size[AXIS_W], vkp_view_resizes(output, AXIS_W));
    vkp_pass_bind(builder, SLOT_IN, job->in, NULL, false);
    vkp_pass_bind(builder, SLOT_OUT, output, NULL, true);
}

void vkp_emit_pixel_grid(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder, vkp_pixel_grid grid) {
    if (vkp_view_present(&job->box_count)) {
        const int64_t groups = vkp_counted_groups(scheduler, PIXEL_GROUP);
        vkp_pass_bind(builder, SLOT_INDEX, &job->box_count, NULL, false);
        grid.z = groups == 0 ? grid.z : vkp_min(grid.z, vkp_ceil_divide(groups, grid.x * grid.y));
    }
    builder->pass.groups[0] = (uint32_t)grid.x;
    builder->pass.groups[1] = (uint32_t)grid.y;
    builder->pass.groups[2] = (uint32_t)grid.z;
    if (grid.z > 0) {
        vkp_emit(scheduler, builder, NULL);
    }
}
