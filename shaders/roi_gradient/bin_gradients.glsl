// Loading what a bin hands back for LANES channels: their gradients, and a maximum's winners. `offsets` are the lanes'
// bytes from `address`. Without vectors, each lane has a word of the result.
#ifndef BIN_GRADIENTS_GLSL
#define BIN_GRADIENTS_GLSL
#include "gradient.glsl"
#include "vectors.glsl"

READS(SLOT_INDEX, winners)

uvec4 load_gradients(uint address, uvec4 offsets) {
    if (OUT_WORDS != 0) {
        return grad_out_vector(address + offsets[0], OUT_WORDS);
    }
    uvec4 lanes = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        lanes[lane] = floatBitsToUint(grad_out_float(address + offsets[lane], OUT_TYPE));
    }
    return lanes;
}

float lane_gradient(uvec4 gradients, int lane) {
    return OUT_WORDS != 0 ? vector_float(gradients, lane, OUT_TYPE) : uintBitsToFloat(gradients[lane]);
}

// One that does not fit a word becomes -1.
uvec4 load_winners(uint address, uvec4 offsets) {
    if (INDEX_WORDS != 0) {
        return winners_vector(address + offsets[0], INDEX_WORDS);
    }
    uvec4 lanes = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 winner = winners_index(address + offsets[lane], INDEX_TYPE);
        lanes[lane] = INDEX_TYPE == TYPE_I64 && winner.y != 0 ? ~0u : uint(winner.x);
    }
    return lanes;
}

#endif
