// Reading elements that start anywhere in a word.
#ifndef SHIFTED_WORDS_GLSL
#define SHIFTED_WORDS_GLSL
#include "source.glsl"
#include "vectors.glsl"

// Words off the input may lie outside the buffer, and the one at `last` is read for them.
uint word_up_to(uint address, uint last) {
    return in_word(min(address, last));
}

// The word that starts `shift` bits into `low`. A multiplication can shift by 32.
uint joined_words(uint low, uint high, uint shift) {
    return (low >> shift) + high * (2u << 31u - shift);
}

// A word that starts with the `count` elements at base + offset. Offsets are constants, so few of the shifts differ.
uint load_shifted(uint base, uint offset, int count, uint last) {
    uint skewed = base + (offset & 3u), address = (skewed & ~3u) + (offset & ~3u);
    uint shift = type_bytes(IN_TYPE) == 4 ? 0u : 8u * (skewed & 3u), word = word_up_to(address, last);
    return count == 1 ? word >> shift : joined_words(word, word_up_to(address + 4u, last), shift);
}

#endif
