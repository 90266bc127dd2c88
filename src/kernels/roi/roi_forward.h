/* What the fast forward ROI kernels share. */
#ifndef VKP_KERNELS_ROI_ROI_FORWARD_H
#define VKP_KERNELS_ROI_ROI_FORWARD_H

#include "kernels/roi/roi.h"

static inline int64_t vkp_bin_count(const vkp_job *job) {
    return job->out.largest.size[AXIS_H] * job->out.largest.size[AXIS_W];
}

static inline int64_t vkp_list_count(const vkp_job *job) {
    return job->out.largest.size[AXIS_H] + job->out.largest.size[AXIS_W];
}

static inline int64_t vkp_plane_cells(const vkp_view *map) {
    return map->largest.size[AXIS_H] * map->largest.size[AXIS_W];
}

/* Whether bins are plain float averages of upright bilinear samples. */
bool vkp_roi_averages_samples(const vkp_job *job);

/* Whether bins have any other samples, which cannot be listed by axis and are placed one by one. */
static inline bool vkp_roi_places_samples(const vkp_job *job) {
    return vkp_roi_has_samples(&job->stage->roi) && !vkp_roi_averages_samples(job);
}

/* Whether bins are maxima of whole cells without indices, in which no NaN but the first cell's can win. */
bool vkp_roi_compares_keys(const vkp_job *job);

/* Whether adaptive bins can span many cells, so that boxes differ much in their work. */
bool vkp_roi_may_have_long_bins(const vkp_job *job);

/* Whether a plane's cells follow each other at one stride, at every size. */
bool vkp_has_packed_rows(const vkp_scheduler *scheduler, const vkp_view *map);

/* The entries that the lists of one axis of a box may need. */
int64_t vkp_room_for_taps(const vkp_job *job);

/* One pass averages the upright samples of every level, if the device can bind them all. */
int vkp_level_passes(const vkp_scheduler *scheduler, const vkp_job *job);

/* Starts one of those passes, with the maps, the output and any indices bound. `pyramid_shader` may be null if the job
 * has one level. */
vkp_pass_builder vkp_start_bins_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                                     int pass, const vkp_shader_variants shader,
                                     const vkp_shader_variants pyramid_shader, bool stores_elements);

#endif
