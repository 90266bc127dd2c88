/* The first stage: P-Net slides over a pyramid of the frame, and makes a candidate of every cell. */
#ifndef DETECTOR_PYRAMID_H
#define DETECTOR_PYRAMID_H

#include "faces/network.h"

typedef struct pyramid {
    uint32_t min_size;
    uint32_t level_edges; /* The values that `edges` has for each level. */
    uint32_t most_cells;
    operation resize[MOST_RUNS];
    network net;
    compute_shader decode;
    gpu_buffer levels, edges;
    gpu_buffer cells; /* The candidates, as `detections` with a header of zeros. */
} pyramid;

/* It serves windows up to `largest`. */
void pyramid_create(const gpu *host, const face_weights *weights, VkExtent2D largest, uint32_t min_size,
                    pyramid *stage);
void pyramid_destroy(const gpu *host, const pyramid *stage);

/* Returns the number of cells, which is 0 if the window is smaller than the smallest face. */
uint32_t pyramid_record(recording *into, const pyramid *stage, const gpu_image *colour);

#endif
