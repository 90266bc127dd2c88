/* What the ROI kernels share: their constants, and the pass that turns boxes into records. */
#ifndef VKP_KERNELS_ROI_H
#define VKP_KERNELS_ROI_H

#include "kernels/draft.h"

/* A kernel says what it wants of the box pass, which fills in the rest. */
typedef struct vkp_records {
    bool has_edges;
    /* If not 0, and the boxes are counted on the device, the header gets the grid for that many items. */
    int64_t items_per_box, items_per_group;
    vkp_view view;
} vkp_records;

static inline bool vkp_roi_has_samples(const vkp_roi *roi) {
    return roi->geometry >= BOX_SAMPLES_CENTRED;
}

/* Whether the records of the largest operator fit one buffer. */
bool vkp_records_fit(const vkp_scheduler *scheduler, const vkp_job *job, bool has_edges);

void vkp_emit_box_pass(vkp_scheduler *scheduler, const vkp_job *job, vkp_records *records);

/* Starts a pass over one level, with the records bound. */
vkp_draft vkp_roi_draft(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records, int level,
                        const vkp_shader_variants shader, bool stores_elements);

/* Takes the grid from the records' header, if the box pass put one there. */
void vkp_roi_follow_count(const vkp_job *job, const vkp_records *records, vkp_draft *draft);

#endif
