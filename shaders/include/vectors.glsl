// Taking vectors apart and putting them together, for the fast kernels.
#ifndef VECTORS_GLSL
#define VECTORS_GLSL
#include "elements.glsl"

OPTION(LANES); // Channels in an item.
OPTION(IN_WORDS);
OPTION(OUT_WORDS);
OPTION(INDEX_WORDS);

int elements_per_word(int type) {
    return 4 / type_bytes(type);
}

int vector_elements(int words, int type) {
    return words == 0 ? 1 : words * 4 / type_bytes(type);
}

// A single element is loaded as a vector that holds it first.
uvec4 element_as_vector(uint word, uint address, int type) {
    return uvec4(type_bytes(type) == 4 ? word : word >> 8u * (address & 3u), 0u, 0u, 0u);
}

uint vector_element(uvec4 vector, int i, int type) {
    int per_word = elements_per_word(type);
    return loose_element(vector[i / per_word], uint(i % per_word * type_bytes(type)), type);
}

float vector_float(uvec4 vector, int i, int type) {
    int per_word = elements_per_word(type);
    return float_in_word(vector[i / per_word], i % per_word, type);
}

// Puts an element at position i of a word, whose lower positions are filled and higher ones still zero.
uint with_element(uint word, int i, uint element, int type) {
    return word | (element & element_mask(type)) >> (spare_bits(type) - 8 * type_bytes(type) * i);
}

uint pack_elements(uvec4 elements, int type) {
    uint word = 0u;
    [[unroll]] for (int i = 0; i < elements_per_word(type); i++) {
        word = with_element(word, i, elements[i], type);
    }
    return word;
}

uint pack_floats(vec2 values, int type) {
    if (type == TYPE_F16 && NATIVE_PACKING != 0) {
        return packHalf2x16(values);
    }
    return pack_elements(uvec4(float_to_element(values.x, type), float_to_element(values.y, type), 0u, 0u), type);
}

#endif
