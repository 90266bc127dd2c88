// Keys for a whole word of 8- or 16-bit elements at once. Each orders like its element as an unsigned number. The NaN
// rule is applied on the way in, so the way out is short. As in running.glsl, -0 is below +0.

uint every_lane(uint element) {
    return pack_elements(uvec4(element), IN_TYPE);
}

// All 16 bits of each half whose top bit is set.
uint spread_signs(uint halves) {
    return (halves >> 15 & 0x10001u) * 0xffffu;
}

uint packed_keys(uint word) {
    uint signs = every_lane(SIGN_BIT);
    if (!is_float(IN_TYPE)) {
        return IN_TYPE == TYPE_U8 ? word : word ^ signs;
    }
    uint nans = (word & ~signs) + every_lane(MAGNITUDE - infinity_of(IN_TYPE));
    if (MAX_RULE == MAX_NAN_WINS) {
        return (word | signs) ^ spread_signs(word & ~nans);
    }
    uint lost = spread_signs(nans), start = ~every_lane(start_element());
    return (((word | signs) ^ spread_signs(word)) & ~lost) | (start & lost);
}

uint packed_elements(uint keys) {
    if (!is_float(IN_TYPE)) {
        return IN_TYPE == TYPE_U8 ? keys : keys ^ every_lane(SIGN_BIT);
    }
    return ~(keys ^ (keys >> 15 & 0x10001u) * 0x7fffu);
}

uint packed_results(uint keys) {
    uint word = packed_elements(keys);
    if (CLAMPS == 0 && REMAPS == 0) {
        return word;
    }
    uvec4 elements = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < elements_per_word(IN_TYPE); lane++) {
        elements[lane] = finish_maximum(vector_element(uvec4(word), lane, IN_TYPE));
    }
    return pack_elements(elements, IN_TYPE);
}

// A lane is compared where it lies, with the lanes above it cleared. Those below it are noise.
uint lanes_up_to(int lane) {
    return ~0u >> (spare_bits(IN_TYPE) - 8 * type_bytes(IN_TYPE) * lane);
}

// For a lane above the first. In `lower_lanes`, it and those above it are clear.
uint with_lane(uint lower_lanes, int lane, uint key) {
    return (key & ~lanes_up_to(lane - 1)) | lower_lanes;
}
