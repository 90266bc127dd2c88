/* Seeded random numbers. Draw at most once in an expression or initialiser: C leaves their order to the compiler, and a
 * seed must name the same problem in every build. */
#ifndef VKP_SUPPORT_RNG_H
#define VKP_SUPPORT_RNG_H

#include "support/testing.h"

typedef struct vkp_rng {
    uint64_t state;
} vkp_rng;

uint64_t vkp_rng_bits(vkp_rng *rng);

/* Both ends are included. */
int vkp_rng_int(vkp_rng *rng, int low, int high);

/* Log-uniform, so that most draws are small. `low` is at least 1. */
int vkp_rng_size(vkp_rng *rng, int low, int high);

double vkp_rng_real(vkp_rng *rng, double low, double high);

/* Bell-shaped, with mean 0 and deviation 1. */
double vkp_rng_normal(vkp_rng *rng);

bool vkp_rng_chance(vkp_rng *rng, double probability);

#define PICK(rng, array) ((array)[vkp_rng_int((rng), 0, COUNT(array) - 1)])

#endif
