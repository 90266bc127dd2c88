// Passes hand on runs of keys in the scratch, each sorted best first. A run's header holds its length, and the number
// of candidates that it was taken from.
#ifndef RUNS_GLSL
#define RUNS_GLSL
#include "selection/keys.glsl"

// A shader that reads keys which its own group wrote defines READS_OWN_KEYS.
#ifdef READS_OWN_KEYS
#define SCRATCH_ACCESS coherent
#define key_pairs scratch_pairs
#else
#define SCRATCH_ACCESS
#define key_pairs earlier_pairs
#endif

layout(binding = SLOT_SCRATCH) SCRATCH_ACCESS buffer ScratchWords {
    uint scratch_words[];
};
layout(binding = SLOT_SCRATCH) SCRATCH_ACCESS buffer ScratchPairs {
    uvec2 scratch_pairs[];
};
layout(binding = SLOT_SCRATCH) SCRATCH_ACCESS buffer ScratchQuads {
    uvec4 scratch_quads[];
};

// For the parts that only earlier passes write.
layout(binding = SLOT_SCRATCH) readonly buffer EarlierPairs {
    uvec2 earlier_pairs[];
};
layout(binding = SLOT_SCRATCH) readonly buffer EarlierQuads {
    uvec4 earlier_quads[];
};

// The runs that a pass reads and writes: the bytes before their headers and their keys, the keys that each has room
// for, and whether those have classes.
OPTION4(FROM);
OPTION4(TO);
OPTION(FROM_RUNS); // In a list.
OPTION(TO_RUNS);
const int HEADERS = 0, KEYS = 1, ROOM = 2, HAS_CLASSES = 3;

uint scratch_index(int offset, uint element_bytes) {
    return (slot_origin(SLOT_SCRATCH) + uint(offset)) / element_bytes;
}

uvec2 load_header(ivec4 runs, uint run) {
    return key_pairs[scratch_index(runs[HEADERS], 8u) + run];
}

void store_header(uint run, uint length, uint seen) {
    scratch_pairs[scratch_index(TO[HEADERS], 8u) + run] = uvec2(length, seen);
}

uvec3 load_key(ivec4 runs, uint run, uint place) {
    uint index = run * uint(runs[ROOM]) + place;
    if (runs[HAS_CLASSES] != 0) {
        return earlier_quads[scratch_index(runs[KEYS], 16u) + index].xyz;
    }
    return uvec3(key_pairs[scratch_index(runs[KEYS], 8u) + index], 0u);
}

void store_key(uint run, uint place, uvec3 key) {
    uint index = run * uint(TO[ROOM]) + place;
    if (TO[HAS_CLASSES] != 0) {
        scratch_quads[scratch_index(TO[KEYS], 16u) + index] = uvec4(key, 0u);
    } else {
        scratch_pairs[scratch_index(TO[KEYS], 8u) + index] = key.xy;
    }
}

#endif
