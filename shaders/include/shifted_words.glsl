// Reading elements that start anywhere in a word.

// A word that starts with the `count` elements at base + offset. Offsets are constants, so few of the shifts differ.
// Words off the input may lie outside the buffer, and the one at `last` is read for them.
uint load_shifted(uint base, uint offset, int count, uint last) {
    uint skewed = base + (offset & 3u), address = (skewed & ~3u) + (offset & ~3u);
    uint shift = type_bytes(IN_TYPE) == 4 ? 0u : 8u * (skewed & 3u), word = in_word(min(address, last)) >> shift;
    // A multiplication can shift by 32.
    return count == 1 ? word : word + in_word(min(address + 4u, last)) * (2u << 31u - shift);
}
