#include "support/rng.h"

#include <math.h>

/* SplitMix64. */
uint64_t vkp_rng_bits(vkp_rng *rng) {
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = rng->state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

int vkp_rng_int(vkp_rng *rng, int low, int high) {
    return low + (int)(vkp_rng_bits(rng) % (uint64_t)(high - low + 1));
}

int vkp_rng_size(vkp_rng *rng, int low, int high) {
    const int size = (int)(low * pow((high + 1.0) / low, vkp_rng_real(rng, 0, 1)));
    return size < high ? size : high;
}

double vkp_rng_real(vkp_rng *rng, double low, double high) {
    return low + (high - low) * (double)(vkp_rng_bits(rng) >> 11) * 0x1p-53;
}

double vkp_rng_normal(vkp_rng *rng) {
    const uint64_t bits = vkp_rng_bits(rng);
    const uint64_t mask = (UINT64_C(1) << 21) - 1;
    const uint64_t three_uniforms = (bits & mask) + (bits >> 21 & mask) + (bits >> 42 & mask);
    return ((double)three_uniforms / (double)mask - 1.5) * 2;
}

bool vkp_rng_chance(vkp_rng *rng, double probability) {
    return vkp_rng_real(rng, 0, 1) < probability;
}
