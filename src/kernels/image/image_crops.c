/* Crops of pixels: whole cells, and averages of bilinear samples. */
#include "constants/image_crops.h"
#include "kernels/image/pixels.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"
#include "shaders/image/interface.h"

#define MOST_LIST_WORDS 2048
#define LONGEST_LISTED_SIDE 65536 /* Beyond it, rounding can move a sample out of its list. */

/* A large tile shares the reading of its box among more bins. But where work follows a box's size, a large box must
 * spread over many groups: more still if each sample is placed by itself. */
#define LONGEST_TILE_SIDE 16
#define LEAST_TILE_PIXELS 32
#define TILES_OF_A_BOX 16
#define TILES_OF_AN_UNLISTED_BOX 64

static int64_t stated_samples(const vkp_job *job) {
    return (int64_t)job->stage->roi.samples[ROI_Y] * job->stage->roi.samples[ROI_X];
}

static bool has_lists(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t *size = job->in[0].largest.size;
    return vkp_roi_averages_samples(job) && roi->samples[ROI_Y] == roi->samples[ROI_X] && !roi->half_geometry &&
           vkp_max(size[AXIS_H], size[AXIS_W]) <= LONGEST_LISTED_SIDE;
}

/* The entries of a tile's lists, for a box as large as the map. */
static int64_t list_room(const vkp_job *job, vkp_pixel_tile tile) {
    int64_t room = 0;
    for (int axis = AXIS_H; axis <= AXIS_W && has_lists(job); axis++) {
        const int64_t stated = job->stage->roi.samples[axis - AXIS_H];
        const int64_t adaptive = vkp_ceil_divide(job->in[0].largest.size[axis], job->out.largest.size[axis]);
        room +=
            (axis == AXIS_H ? tile.rows : tile.columns) * (stated > 0 ? vkp_max(2 * stated, stated + 2) : adaptive + 2);
    }
    return room;
}

static bool is_too_large(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pixel_tile tile) {
    const vkp_pixel_grid grid = vkp_pixel_grid_of(job, &vkp_stored_view(job)->largest, tile);
    const bool unlisted = vkp_roi_has_samples(&job->stage->roi) && !has_lists(job);
    if (stated_samples(job) > 0) { /* Each entry names its cell too. */
        return 2 * list_room(job, tile) > MOST_LIST_WORDS;
    }
    return list_room(job, tile) > MOST_LIST_WORDS ||
           (grid.x * grid.y < (unlisted ? TILES_OF_AN_UNLISTED_BOX : TILES_OF_A_BOX) &&
            tile.rows * tile.columns > (vkp_is_cpu(scheduler) ? PIXEL_GROUP : LEAST_TILE_PIXELS));
}

static vkp_pixel_tile tile_for(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = vkp_stored_view(job)->largest.size;
    vkp_pixel_tile tile = {vkp_min(vkp_power_of_two_above(size[AXIS_H]), LONGEST_TILE_SIDE),
                           vkp_min(vkp_power_of_two_above(size[AXIS_W]), LONGEST_TILE_SIDE), 1};
    while (tile.rows * tile.columns > 1 && is_too_large(scheduler, job, tile)) {
        *(tile.rows > tile.columns ? &tile.rows : &tile.columns) /= 2;
    }
    return tile;
}

/* The least that keeps within the driver's loop budget; 0 if none does. A tile's bins hardly overlap, so together they
 * take about as many passes as one can. */
static int64_t group_for(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pixel_tile tile) {
    const int64_t pixels = tile.rows * tile.columns;
    const int64_t taps = stated_samples(job) > 0 ? 4 * stated_samples(job) * pixels : vkp_roi_taps_per_bin(job);
    for (int64_t group = PIXEL_GROUP; group <= vkp_group_size(scheduler, 1024); group *= 2) {
        const int64_t shared_bytes =
            4 * (vkp_pixel_lanes(job) * group + MOST_LIST_WORDS) + vkp_staging_bytes(job, tile);
        if (vkp_fits_loops(scheduler, taps / group + 16 * pixels) && vkp_fits_shared(scheduler, shared_bytes + 512)) {
            return group;
        }
    }
    return 0;
}

static bool has_arithmetic(const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size;
    if (!vkp_roi_has_samples(&job->stage->roi)) {
        return job->stage->reduction.kind != REDUCE_MAX || size[AXIS_H] * size[AXIS_W] <= ZERO_KEYS;
    }
    return job->stage->reduction.kind == REDUCE_SUM && job->stage->finish.divisor == DIVIDE_BY_PADDED;
}

/* Vulkan promises only four buffers, so the count takes a slot that is free. */
static int count_slot(const vkp_job *job) {
    return job->in[0].memory == VIEW_IMAGE ? SLOT_IN : SLOT_INDEX;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const uint64_t range = vkp_scheduler_range(scheduler);
    NEED(roi->levels == 1 && roi->channel_rule == CHANNEL_SAME, "one map, whose channels all bins share")
    NEED(vkp_roi_keeps_bins(scheduler, job), "the planned bins")
    NEED(has_arithmetic(job), "whole cells, or averages of samples")
    NEED_ALL(vkp_pixels_lack(scheduler, job))
    NEED(vkp_view_span(&job->boxes, INT64_MAX) <= range && vkp_view_span(&job->batch_indices, INT64_MAX) <= range,
         BUFFERS_NEED)
    NEED(!vkp_view_present(&job->box_count) || !vkp_view_present(&job->batch_indices) || count_slot(job) == SLOT_IN,
         "an image, to read both a count and batch indices")
    NEED(group_for(scheduler, job, tile_for(scheduler, job)) > 0, LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_pixel_tile tile = tile_for(scheduler, job);
    const vkp_pixel_grid grid = vkp_pixel_grid_of(job, &vkp_stored_view(job)->map, tile);
    vkp_pass_builder builder =
        vkp_start_roi_pass(scheduler, job, &(vkp_records){.skipped = true}, 0, vkp_shader_image_crops, false);
    vkp_pass_set_pixels(scheduler, job, &builder, tile);
    vkp_pass_set_group(&builder, group_for(scheduler, job, tile));
    vkp_pass_set(&builder, K_LIST_ROOM, vkp_min(list_room(job, tile), MOST_LIST_WORDS));
    vkp_pass_set(&builder, K_HAS_TEAMS, stated_samples(job) == 0 || stated_samples(job) > 4);
    vkp_pass_set(&builder, K_TAPS_PER_MEMBER, vkp_is_cpu(scheduler) ? 512 : 64);
    vkp_pass_set(&builder, K_BATCH_ROWS, 4);
    vkp_pass_set(&builder, K_BATCH_COLUMNS, 2);
    builder.groups = grid.x * grid.y * grid.z;
    if (vkp_view_present(&job->box_count)) {
        vkp_pass_bind(&builder, count_slot(job), &job->box_count, NULL, false);
        builder.pass.most_groups = (uint32_t)vkp_counted_groups(scheduler, PIXEL_GROUP);
    }
    if (builder.groups > 0) {
        vkp_emit(scheduler, &builder, NULL);
    }
}

const vkp_kernel vkp_kernel_image_crops = {"image_crops", lack, emit};
