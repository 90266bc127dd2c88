/* What the ROI kernels share: their constants, and the pass that turns boxes into records. */
#ifndef VKP_KERNELS_ROI_ROI_H
#define VKP_KERNELS_ROI_ROI_H

#include "passes/fast.h"

/* How far the shaders' search for the samples that land may overshoot, at coordinates near 2^24. */
#define ROI_SAMPLE_SLACK 80

/* A kernel says what it wants of the box pass, which fills in the rest. */
typedef struct vkp_records {
    bool skipped; /* The kernel reads the boxes itself; see vkp_roi_may_read_boxes. */
    bool has_edges;
    bool has_outlines; /* Never together with edges, if the boxes are position-sensitive. */
    /* If not 0, and the boxes are counted on the device, the header gets the grid for that many items. */
    int64_t items_per_box, items_per_group;
    vkp_view view;
} vkp_records;

static inline bool vkp_roi_has_samples(const vkp_roi *roi) {
    return roi->geometry >= BOX_SAMPLES_CENTRED;
}

/* Whether the number of samples follows the box. */
static inline bool vkp_roi_is_adaptive(const vkp_roi *roi) {
    return vkp_roi_has_samples(roi) && (roi->samples[ROI_Y] == 0 || roi->samples[ROI_X] == 0);
}

/* The bins that have channels of their own; 1 if all share them. */
static inline int64_t vkp_roi_channel_bins(const vkp_roi *roi) {
    return roi->channel_rule == CHANNEL_BY_BIN ? (int64_t)roi->channel_grid[ROI_Y] * roi->channel_grid[ROI_X] : 1;
}

/* The number of boxes to tune for. A count on the device may be far below the capacity. */
static inline int64_t vkp_expected_boxes(const vkp_job *job) {
    return vkp_min(job->out.largest.size[AXIS_N], vkp_view_present(&job->box_count) ? 128 : INT64_MAX);
}

/* The most iterations that one bin takes, whatever its box. */
int64_t vkp_roi_taps_per_bin(const vkp_job *job);

/* For fast kernels: whether every tensor, and the records, fit a buffer each. */
bool vkp_roi_fits_buffers(const vkp_scheduler *scheduler, const vkp_job *job, bool has_edges);

/* For fast kernels: whether whole cells are reduced to a float sum, or to a maximum that skips NaN. */
bool vkp_roi_reduces_plainly(const vkp_job *job);

/* Whether a kernel has the buffers and the time to read the boxes itself. */
bool vkp_roi_may_read_boxes(const vkp_job *job);

void vkp_emit_box_pass(vkp_scheduler *scheduler, const vkp_job *job, vkp_records *records);

/* Starts a pass over one level, with the records bound, or else the boxes. */
vkp_pass_builder vkp_start_roi_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                                    int level, const vkp_shader_variants shader, bool stores_elements);

/* Takes the grid from the records' header, if the box pass put one there. */
void vkp_roi_follow_count(const vkp_job *job, const vkp_records *records, vkp_pass_builder *builder);

void vkp_roi_generic(vkp_scheduler *scheduler, const vkp_job *job);

#endif
