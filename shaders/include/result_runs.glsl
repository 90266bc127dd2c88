// Storing a run of an item's results that are neighbours in memory.
//
// Hooks:
//   uint results[4];
//   ivec2 result_indices[4];
#ifndef RESULT_RUNS_GLSL
#define RESULT_RUNS_GLSL
#include "buffers.glsl"
#include "running.glsl"

WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)

// The word that starts with result `first`, of which only `count` are wanted.
uint result_word(int first, int count) {
    uvec4 parts = uvec4(0u);
    [[unroll]] for (int i = 0; i < min(count, elements_per_word(OUT_TYPE)); i++) {
        parts[i] = results[first + i];
    }
    return pack_results(parts);
}

// Stores the vector that starts with result `first`.
void store_results_at(uint address, int first) {
    if (OUT_WORDS == 0) {
        out_store(address, result_element(results[first]), OUT_TYPE);
        return;
    }
    int per_word = elements_per_word(OUT_TYPE);
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int word = 0; word < OUT_WORDS; word++) {
        vector[word] = result_word(first + word * per_word, per_word);
    }
    out_store_vector(address, OUT_WORDS, vector);
}

void store_results(int image, ivec4 cell, int first) {
    store_results_at(address_of(SLOT_OUT, image, cell), first);
}

void store_result_indices(int image, ivec4 cell, int first) {
    int words_each = type_bytes(INDEX_TYPE) / 4;
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int word = 0; word < INDEX_WORDS; word++) {
        vector[word] = uint(result_indices[first + word / words_each][word % words_each]);
    }
    index_store_vector(address_of(SLOT_INDEX, image, cell), INDEX_WORDS, vector);
}

// Call it for each result in turn; it stores the vectors that start there.
void store_from(int image, ivec4 cell, int first) {
    if (first % vector_elements(OUT_WORDS, OUT_TYPE) == 0) {
        store_results(image, cell, first);
    }
    if (INDEX_TYPE != 0 && first % vector_elements(INDEX_WORDS, INDEX_TYPE) == 0) {
        store_result_indices(image, cell, first);
    }
}

// For an item that overhangs the region: stores one result, if it lies there.
void store_in_region(int image, ivec4 cell, int i) {
    if (in_region(cell)) {
        out_store(address_of(SLOT_OUT, image, cell), result_element(results[i]), OUT_TYPE);
        if (INDEX_TYPE != 0) {
            index_store_index(address_of(SLOT_INDEX, image, cell), result_indices[i], INDEX_TYPE);
        }
    }
}

#endif
