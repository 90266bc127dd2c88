/* What the detector gives back. classify.comp writes these structs. */
#ifndef DETECTOR_DETECTION_H
#define DETECTOR_DETECTION_H

#include <stdint.h>

#include "shaders/interface.h"

/* In pixels. */
typedef struct box {
    float left, top, right, bottom;
} box;

typedef struct detection {
    box box;
    uint32_t kind; /* KIND_COUNT: the second stage turned the proposal down. */
    float confidence;
} detection;

typedef struct detections {
    uint32_t count;
    detection items[MAX_BOXES];
} detections;

#endif
