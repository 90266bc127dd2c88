// The tensors of a window's backward pass, a vector at a time.
#ifndef GRADIENT_VECTORS_GLSL
#define GRADIENT_VECTORS_GLSL
#include "vectors.glsl"
#include "window_gradient.glsl"

// Element i of a run of vectors; `address` is that of its own vector. Compilers load each vector once.
float gradient_in_vector(uint address, int i) {
    return vector_float(grad_out_vector(address, OUT_WORDS, OUT_TYPE), i % vector_elements(OUT_WORDS, OUT_TYPE),
                        OUT_TYPE);
}

ivec2 winner_in_vector(uint address, int i) {
    int own = i % vector_elements(INDEX_WORDS, INDEX_TYPE);
    uvec4 vector = saved_vector(address, INDEX_WORDS);
    return INDEX_TYPE == TYPE_I64 ? ivec2(vector[2 * own], vector[2 * own + 1]) : widen(int(vector[own]));
}

// The first element of the vector that holds element i.
int vector_start(int i, int words, int type) {
    return i - i % vector_elements(words, type);
}

// Of the channel that is `lane` past the output's.
ivec2 lane_winner(int image, ivec4 output_cell, int lane) {
    output_cell[C] += vector_start(lane, INDEX_WORDS, INDEX_TYPE);
    return winner_in_vector(address_of(SLOT_INDEX, image, output_cell), lane);
}

const int LONGEST_VECTOR = 16;
float sums[LONGEST_VECTOR];

// Stores the vector of the input's gradient that starts with sums[first].
void store_sums(uint address, int first) {
    if (IN_WORDS == 0) {
        store_gradient_at(address, sums[first]);
        return;
    }
    uvec4 vector = uvec4(0u);
    if (accumulates()) {
        vector = grad_in_vector(address, IN_WORDS);
    }
    [[unroll]] for (int word = 0; word < IN_WORDS; word++) {
        int low = word * elements_per_word(IN_TYPE), high = low + elements_per_word(IN_TYPE) - 1;
        vec2 earlier = vec2(vector_float(vector, low, IN_TYPE), vector_float(vector, high, IN_TYPE));
        vector[word] = pack_floats(earlier + vec2(sums[first + low], sums[first + high]), IN_TYPE);
    }
    grad_in_store_vector(address, IN_WORDS, vector);
}

#endif
