/* The user's weights: NPY files named as in facenet-pytorch's state dictionary. */
#ifndef DETECTOR_WEIGHTS_H
#define DETECTOR_WEIGHTS_H

#include "common/failure.h"
#include "faces/layers.h"

/* As convolve.comp reads them: rows of padded outputs. The biases are first, then PReLU's slopes, and then the weights
 * for each row of the kernel, column and padded input. A pool has none. */
typedef struct layer_weights {
    float *values;
    size_t bytes;
} layer_weights;

typedef struct face_weights {
    layer_weights layers[NETWORKS][MOST_LAYERS];
} face_weights;

/* Start from zeros, and free them whatever the result. A failure names the file. */
bool weights_load(const char *folder, face_weights *weights, failure *why);
void weights_free(face_weights *weights);

#endif
