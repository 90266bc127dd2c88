/* What a detector gives back. Shaders write these structs, as shaders/detection.glsl declares them. */
#ifndef DETECTOR_DETECTION_H
#define DETECTOR_DETECTION_H

#include <stddef.h>
#include <stdint.h>

#include "shapes/interface.h"

enum { LANDMARKS = 5 };

/* In pixels. */
typedef struct box {
    float left, top, right, bottom;
} box;

typedef struct detection {
    box box;
    uint32_t kind; /* Of a shape. KIND_COUNT: the second stage turned the proposal down. */
    float confidence;
    float landmarks[LANDMARKS][2]; /* Of a face: the eyes, the nose and the corners of the mouth. */
    box next;                      /* Of a candidate face: the box that the next stage crops. */
} detection;

/* The face detector also hands its candidates from stage to stage in such lists. Only it sets more than the count. */
typedef struct detections {
    uint32_t count;
    uint32_t earlier_counts[3]; /* Of the list that this one was chosen from, and of the two before. */
    uint32_t crop_groups[3];    /* A VkDispatchIndirectCommand with a row of groups for each item, */
    uint32_t item_groups[3];    /* and one with an invocation for each. */
    uint32_t overflows;         /* A bit for each network that has lacked room so far. */
    uint32_t unused;
    detection items[];
} detections;

static inline size_t detections_bytes(size_t room) {
    return sizeof(detections) + room * sizeof(detection);
}

#endif
