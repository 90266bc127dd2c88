/* Choosing among a list of candidates: one of vkpool's suppressions, and gather.comp, which lists what it kept. */
#ifndef DETECTOR_SUPPRESSION_H
#define DETECTOR_SUPPRESSION_H

#include "compute.h"
#include "operation.h"

typedef enum overlap_rule {
    WITHIN_LEVELS, /* Over the union, among the cells of each level. The CPU knows their number. */
    OVER_UNION,    /* This and the next take a list that is counted on the device. */
    OVER_SMALLER,
} overlap_rule;

typedef struct suppression_spec {
    const char *name;
    overlap_rule rule;
    double most_overlap;
    float score_threshold; /* Only greater scores are candidates. */
    uint32_t rows, room;   /* Of the list that it reads, and of the one that it writes. */
    uint32_t overflow;     /* The bit to set in the latter, if it lacks room. */
    bool makes_rois;       /* Each kept box moves on to its `next`, which will be cropped. */
} suppression_spec;

typedef struct suppression {
    suppression_spec spec;
    operation choose;
    compute_shader gather;
    gpu_buffer choice; /* vkpool's count, then its indices. */
    gpu_buffer rois;
} suppression;

suppression suppression_create(const gpu *host, suppression_spec spec);
void suppression_destroy(const gpu *host, const suppression *step);

typedef struct suppression_lists {
    const gpu_buffer *from, *to; /* Of `detections`. */
    uint32_t cells;              /* The rows of `from`, for WITHIN_LEVELS. */
    const uint32_t *read_back;   /* Optional: where the CPU finds its count after the frame, for the profiler. */
} suppression_lists;

void suppression_record(recording *into, const suppression *step, suppression_lists lists, VkExtent2D frame);

#endif
