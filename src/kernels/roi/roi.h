/* What the ROI kernels share: their constants, and the pass that turns boxes into records. */
#ifndef VKP_KERNELS_ROI_ROI_H
#define VKP_KERNELS_ROI_ROI_H

#include "passes/fast.h"

/* How far the shaders' search for the samples that land may overshoot, at coordinates near 2^24. */
#define ROI_SAMPLE_SLACK 80

/* A kernel says what it wants of the box pass, which fills in the rest. */
typedef struct vkp_records {
    bool skipped; /* The kernel can read the boxes itself. The box pass clears this if it is needed all the same. */
    bool has_edges;
    bool has_outlines; /* Never together with edges, if the boxes are position-sensitive. */
    /* If not 0, and many boxes are counted on the device, the header gets the grid for that many items. */
    int64_t items_per_box, items_per_group;
    bool has_grid;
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

/* The most iterations that one bin takes, whatever its box. */
int64_t vkp_roi_taps_per_bin(const vkp_job *job);

/* Whether one buffer holds the rows of all the boxes. */
bool vkp_roi_rows_fit(const vkp_scheduler *scheduler, const vkp_job *job);

/* What a job lacks for any fast kernel: the planned bins, and a buffer for each map, for a row and for the records. */
const char *vkp_roi_lack(const vkp_scheduler *scheduler, const vkp_job *job, bool has_edges);

/* For fast kernels: whether whole cells are reduced to a float sum, or to a maximum that skips NaN. */
bool vkp_roi_reduces_plainly(const vkp_job *job);

void vkp_emit_box_pass(vkp_scheduler *scheduler, const vkp_job *job, vkp_records *records);

/* Starts a pass over one level, with the records bound, or else the boxes. */
vkp_pass_builder vkp_start_roi_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                                    int level, const vkp_shader_variants shader, bool stores_elements);

/* Takes a pass's grid from the records' header, if the box pass put one there. */
void vkp_pass_follow_count(vkp_pass_builder *builder, const vkp_records *records);

/* Emits a forward pass with the records' items for each box, over as many boxes at a time as the buffers hold. */
void vkp_emit_by_boxes(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                       vkp_pass_builder *builder);

/* Whether resizing has left the bins as they were planned. */
bool vkp_roi_keeps_bins(const vkp_scheduler *scheduler, const vkp_job *job);

/* The job for the few boxes of a count that are best served without preparing the map. Its `most_live` is 0 if `job`
 * serves any count well. */
vkp_job vkp_roi_few_boxes(const vkp_scheduler *scheduler, const vkp_job *job);

void vkp_roi_generic(vkp_scheduler *scheduler, const vkp_job *job);

#endif
