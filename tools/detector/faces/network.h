/* One of MTCNN's networks on the device. Pools are vkpool's, and the other layers are convolve.comp. */
#ifndef DETECTOR_NETWORK_H
#define DETECTOR_NETWORK_H

#include "compute.h"
#include "faces/weights.h"
#include "operation.h"

enum { N, C, H, W }; /* The axes of a tensor's shape. */

/* Maps that lie one after another in a buffer: the levels of the pyramid, or a single batch of crops. */
typedef struct maps {
    const gpu_buffer *buffer;
    uint32_t count;
    vkp_tensor tensors[MOST_RUNS];
} maps;

vkp_buffer_view maps_view(const maps *list, uint32_t index);

/* A buffer that holds them all. */
gpu_buffer maps_create_buffer(const gpu *host, const char *name, const maps *list);

/* How many of a batch of crops are live. */
typedef struct live_crops {
    const gpu_buffer *list;    /* Their `detections`, on the device. */
    const uint32_t *read_back; /* Where the CPU finds the count after the frame, for the profiler. */
} live_crops;

typedef struct layer {
    gpu_buffer output;
    operation pool;
    compute_shader convolve;
    int pixels; /* That an invocation of it makes. */
    gpu_buffer weights;
} layer;

typedef struct network {
    const network_spec *spec;
    layer layers[MOST_LAYERS];
} network;

/* `values` are the largest inputs, and become the largest results. */
void network_create(const gpu *host, const network_spec *spec, const layer_weights *weights, maps *values,
                    network *net);
void network_destroy(const gpu *host, const network *net);

/* `values` are the inputs, and become the results. `live` is null for the levels of a pyramid. */
void network_record(recording *into, const network *net, const live_crops *live, maps *values);

#endif
