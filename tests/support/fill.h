/* Random contents for a trial's memory. */
#ifndef VKP_SUPPORT_FILL_H
#define VKP_SUPPORT_FILL_H

#include "support/trial.h"

typedef enum vkp_fill {
    FILL_PLAIN,  /* Finite values, and boxes inside the map. */
    FILL_VARIED, /* In some trials ties, signed zeros, subnormals, NaN, infinities, and boxes of every shape and place.
                  */
    FILL_BAD     /* The same, and many bad boxes, offsets, counts and indices. */
} vkp_fill;

/* Allocates and fills a trial's blocks, with values that depend on `seed`. The indices that a backward pass reads come
 * from the reference's forward pass. */
void vkp_trial_fill(vkp_trial *trial, vkp_fill fill, uint64_t seed);

/* Fills the boxes, their batch indices and their count. */
void vkp_fill_boxes(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng);

/* Fills all that a suppression reads, but the scores and the count. */
void vkp_fill_candidates(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng);

#endif
