// Reading elements that start anywhere in a word. An includer that has a copy of the input defines WORD_AT to read it.
#ifndef SHIFTED_WORDS_GLSL
#define SHIFTED_WORDS_GLSL
#include "pieces.glsl"

// Words off the input may lie outside the buffer, and the one at `last` is read for them.
uint word_up_to(uint address, uint last) {
    return in_word(min(address, last));
}

#ifndef WORD_AT
#define WORD_AT word_up_to
#endif

// The word that starts `shift` bits into `low`. A multiplication can shift by 32.
uint joined_words(uint low, uint high, uint shift) {
    return (low >> shift) + high * (2u << 31u - shift);
}

// A word that starts with the `count` elements at base + offset. Offsets are constants, so few of the shifts differ.
uint load_shifted(uint base, uint offset, int count, uint last) {
    uint skewed = base + (offset & 3u), address = (skewed & ~3u) + (offset & ~3u);
    uint shift = type_bytes(IN_TYPE) == 4 ? 0u : 8u * (skewed & 3u), word = WORD_AT(address, last);
    return count == 1 ? word >> shift : joined_words(word, WORD_AT(address + 4u, last), shift);
}

uvec4 load_shifted_piece(int image, uint base, uint offset, int words) {
    uint last = address_of(SLOT_IN, image, IN_SIZE - 1);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int word = 0; word < words; word++) {
        piece[word] = load_shifted(base, offset + uint(4 * word), elements_per_word(IN_TYPE), last);
    }
    return piece;
}

#endif
