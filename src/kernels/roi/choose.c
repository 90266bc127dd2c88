/* Which kernel takes a forward ROI operator on buffers. */
#include "kernels/list.h"
#include "kernels/roi/roi_parts.h"
#include "kernels/roi/roi_preparation.h"

/* A group that holds planes looks at every box, whatever its image. */
#define MOST_STREAMED_IMAGES 8

/* Planes are loaded whole, however few of their cells the boxes read. So each may have only so many cells for each bin,
 * or for each position-sensitive box. */
#define CELLS_FOR_A_BIN 2
#define CELLS_FOR_A_BOX 32

/* With more bins than this on each cell, maxima gain by repacking the map: narrow ones sooner, being bound by their
 * arithmetic. */
#define CROWDING_WIDE_BINS 8
#define CROWDING_NARROW_BINS 2

/* Rows of a box seldom fill their memory transactions, so strips lose to a repacked map once the boxes have only this
 * much of a plane each. A pyramid keeps its boxes small. */
#define CROWDED_BYTES 640
#define CROWDED_PYRAMID_BYTES 256
#define MANY_BINS 100 /* They share the rows of a strip, which halves those sizes. */

/* Up to two samples a side touch few of the columns under a box. From so many boxes, gathering them is faster. */
#define SPARSE_SAMPLES 2
#define GATHERED_BOXES 25

#define FEW_CHANNELS 4 /* One item holds them all. */

static int64_t boxes_of(const vkp_job *job) {
    return job->out.largest.size[AXIS_N];
}

static int64_t map_cells(const vkp_job *job) {
    int64_t cells = 0;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        cells += job->in[level].largest.size[AXIS_N] * vkp_plane_cells(&job->in[level]);
    }
    return cells;
}

/* With channels last, a plane's loads or stores would fill only part of a memory transaction. */
static bool is_channels_first(const vkp_job *job) {
    return !vkp_view_channels_last(job->in) && !vkp_view_channels_last(&job->out);
}

static bool may_stream_boxes(const vkp_job *job) {
    return is_channels_first(job) && job->in[0].largest.size[AXIS_N] <= MOST_STREAMED_IMAGES;
}

static bool reuses_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t bins = boxes_of(job) * vkp_bin_count(job);
    const int64_t narrow_bins = vkp_view_present(&job->indices) ? 0 : CROWDING_NARROW_BINS;
    const int64_t crowding = vkp_view_element_bytes(job->in) == 4 ? CROWDING_WIDE_BINS : narrow_bins;
    const bool crowded = job->stage->reduction.kind == REDUCE_MAX && bins > crowding * map_cells(job) &&
                         vkp_repacking_pays(scheduler, job);
    return may_stream_boxes(job) && CELLS_FOR_A_BIN * bins >= map_cells(job) && !crowded;
}

/* Adaptive samples would be placed again for every few channels. Each bin takes a barrier. */
static bool reuses_bin_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    return !vkp_is_cpu(scheduler) && may_stream_boxes(job) && CELLS_FOR_A_BOX * boxes_of(job) >= map_cells(job) &&
           !vkp_roi_is_adaptive(&job->stage->roi);
}

static bool has_room_for_strips(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    /* Adaptive samples read every cell of a box, and so crowd the map sooner. */
    const int64_t bytes = (roi->levels > 1 ? CROWDED_PYRAMID_BYTES : CROWDED_BYTES) *
                          (vkp_roi_is_adaptive(roi) ? 3 : 2) / (vkp_bin_count(job) > MANY_BINS ? 4 : 2);
    return is_channels_first(job) && (boxes_of(job) * bytes <= map_cells(job) * vkp_view_element_bytes(job->in) ||
                                      !vkp_repacking_pays(scheduler, job));
}

static bool suits_strips(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (vkp_roi_is_adaptive(roi)) {
        /* A few channels give an invocation to a bin too little company, however large the bin. */
        return job->out.map.size[AXIS_C] <= FEW_CHANNELS || has_room_for_strips(scheduler, job);
    }
    const bool gathers = roi->levels == 1 && vkp_max(roi->samples[ROI_Y], roi->samples[ROI_X]) <= SPARSE_SAMPLES &&
                         boxes_of(job) >= GATHERED_BOXES;
    return !gathers && has_room_for_strips(scheduler, job);
}

/* A team that reads many planes shares no memory transaction. */
static bool has_cells_together(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_view_channels_last(job->in) || job->out.map.size[AXIS_C] <= FEW_CHANNELS ||
           vkp_repacking_pays(scheduler, job);
}

const vkp_chooser vkp_roi_chooser = {
    vkp_roi_generic,
    {
        {&vkp_kernel_roi_bins, vkp_wants_short_code},
        {&vkp_kernel_roi_samples, vkp_wants_short_code},
        {&vkp_kernel_roi_planes, reuses_planes},
        {&vkp_kernel_roi_bin_planes, reuses_bin_planes},
        {&vkp_kernel_roi_strips, suits_strips},
        {&vkp_kernel_roi_bins, NULL},
        {&vkp_kernel_roi_strips, has_room_for_strips},
        {&vkp_kernel_roi_samples, has_cells_together},
    },
};

/* Whether the job's kernel would spend time on the whole map, however few boxes are live. */
static bool reads_whole_map(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (vkp_roi_averages_samples(job) && roi->channel_rule == CHANNEL_SAME && suits_strips(scheduler, job)) {
        return false;
    }
    const bool streams = roi->channel_rule == CHANNEL_BY_BIN
                             ? reuses_bin_planes(scheduler, job)
                             : !vkp_roi_has_samples(roi) && reuses_planes(scheduler, job);
    return streams || vkp_parts_start(scheduler, job, 8).repacks || vkp_window_side(scheduler, job) > 1;
}

vkp_job vkp_roi_few_boxes(const vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_job few = *job;
    /* Rows that are cleared cost their time anyway, and regions count rows by the whole output. */
    if (!vkp_view_present(&job->box_count) || scheduler->op->zero_unused_rows || scheduler->request->regions ||
        vkp_job_is_image_work(job)) {
        return few;
    }
    vkp_view *const by_row[] = {&few.out, &few.indices, &few.boxes, &few.batch_indices, &few.offsets};
    while (reads_whole_map(scheduler, &few)) {
        few.most_live = boxes_of(&few) * 3 / 4;
        if (few.most_live < 2) { /* The map is so small that preparing it costs nothing. */
            return *job;
        }
        for (size_t i = 0; i < sizeof by_row / sizeof *by_row; i++) {
            by_row[i]->largest.size[AXIS_N] = few.most_live;
            by_row[i]->map.size[AXIS_N] = vkp_min(by_row[i]->map.size[AXIS_N], few.most_live);
        }
    }
    return few;
}
