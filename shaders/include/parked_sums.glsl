// SUMS plain f32 sums, a multiple of four, that keep their accuracy for any number of terms.
//
// Hooks:
//   const int SUMS = 8;
#ifndef PARKED_SUMS_GLSL
#define PARKED_SUMS_GLSL
#include "reduction.glsl"

float sums[SUMS];
int terms;

// Where the sums go when they have all the terms that they may: the latest as they are, and earlier ones as partials.
// Most sums need neither. The loop over them starts anywhere, and that keeps both out of the registers.
float parked[SUMS];
ivec2 earlier[SUMS];
int parkings;

void start_sums(float start) {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        sums[i] = start;
    }
    terms = parkings = 0;
}

void park_sums() {
    [[dont_unroll]] for (int step = 0; parkings > 0 && step < SUMS / 4; step++) {
        uint first = uint(4 * (step + parkings)) % uint(SUMS);
        ivec2 partials[4];
        [[unroll]] for (int i = 0; i < 4; i++) {
            ivec2 before = parkings > 1 ? earlier[first + i] : ivec2(0);
            partials[i] = add_float_partials(before, float_partial(parked[first + i]));
        }
        [[unroll]] for (int i = 0; i < 4; i++) {
            earlier[first + i] = partials[i];
        }
    }
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        parked[i] = sums[i];
        sums[i] = 0.0;
    }
    parkings++;
    terms = 0;
}

// Call it before each sum gains `count` terms, at most PLAIN_WEIGHTED_TERMS.
void expect_terms(int count) {
    [[dont_flatten]] if (terms + count > PLAIN_WEIGHTED_TERMS) {
        park_sums();
    }
    terms += count;
}

void fetch_parked_sums() {
    [[dont_flatten]] if (parkings > 1) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            sums[i] += float_total(earlier[i]);
        }
    }
    [[dont_flatten]] if (parkings > 0) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            sums[i] += parked[i];
        }
    }
}

#endif
