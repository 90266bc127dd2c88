/* The second or third stage: it crops the frame round each candidate, and R-Net or O-Net judges the crops. */
#ifndef DETECTOR_REFINER_H
#define DETECTOR_REFINER_H

#include "faces/network.h"

typedef struct refiner {
    uint32_t room;
    operation crop;
    network net;
    compute_shader decode;
    gpu_buffer candidates; /* Its `detections`, which it gives new scores and boxes. */
    gpu_buffer crops;
} refiner;

/* `net` is RNET or ONET. It serves windows up to `largest`, and up to `room` candidates. */
void refiner_create(const gpu *host, const face_weights *weights, int net, VkExtent2D largest, uint32_t room,
                    refiner *stage);
void refiner_destroy(const gpu *host, const refiner *stage);

/* `rois` has a row for each candidate. The CPU finds their count at `read_back` after the frame. */
void refiner_record(recording *into, const refiner *stage, const gpu_image *colour, const gpu_buffer *rois,
                    const uint32_t *read_back);

#endif
