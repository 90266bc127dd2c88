/* Rewrites a shader so that an exact driver computes as loosely as Vulkan allows a GPU to. */
#ifndef VKP_TESTS_LIBERTIES_REWRITE_H
#define VKP_TESTS_LIBERTIES_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct vkp_liberties {
    /* Added to the last place of a quotient's magnitude. Vulkan allows an error of 2.5. Division by a power of two
     * stays exact, as it does on a GPU, which multiplies by the reciprocal. */
    int division_error;
    bool flushes_halves; /* unpackHalf2x16 gives zero for a subnormal. */
} vkp_liberties;

typedef struct vkp_words {
    uint32_t *at;
    size_t count, capacity;
} vkp_words;

/* The caller frees the result's words. */
vkp_words vkp_take_liberties(const uint32_t *code, size_t count, vkp_liberties liberties);

#endif
