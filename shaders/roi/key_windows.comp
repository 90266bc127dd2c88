// Prepares the maxima of every window up to WINDOW_SIDE a side, as keys, from a map with its channels last. Each size
// of window is an image of the output. An item is the first cell of its windows, for one vector of channels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_records.glsl"
#include "roi/bin_constants.glsl"
#include "running.glsl"
#include "source.glsl"

WRITES(SLOT_OUT, out)

uvec4 pack_keys(int keys[LANES]) {
    int per_word = elements_per_word(IN_TYPE);
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        vector[lane / per_word] = with_element(vector[lane / per_word], lane % per_word, uint(keys[lane]), IN_TYPE);
    }
    return vector;
}

void main() {
    uint item = invocation_index();
    if (item >= push.items || (COUNTED != 0 && counted_boxes() == 0)) {
        return;
    }
    ivec4 cell = ivec4(take_digit(item, IN_SIZE[C] / LANES) * LANES, 0, 0, 0);
    cell[W] = take_digit(item, IN_SIZE[W]);
    cell[H] = take_digit(item, IN_SIZE[H]);
    int image = int(item), above[WINDOW_SIDE * LANES];
    uvec4 vectors[WINDOW_SIDE * WINDOW_SIDE];
    [[unroll]] for (int i = 0; i < WINDOW_SIDE * WINDOW_SIDE; i++) {
        ivec4 tap = min(cell + ivec4(0, 0, i / WINDOW_SIDE, i % WINDOW_SIDE), IN_SIZE - 1);
        vectors[i] = in_vector(address_of(SLOT_IN, image, ivec4(cell.xy, tap.zw)), 4);
    }
    [[unroll]] for (int y = 0; y < WINDOW_SIDE; y++) {
        int along[LANES], window[LANES];
        [[unroll]] for (int x = 0; x < WINDOW_SIDE; x++) {
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                int key = prepared_key(vector_element(vectors[y * WINDOW_SIDE + x], lane, IN_TYPE));
                along[lane] = x == 0 ? key : max(along[lane], key);
                window[lane] = y == 0 ? along[lane] : max(above[x * LANES + lane], along[lane]);
                above[x * LANES + lane] = window[lane];
            }
            int table = (image * WINDOW_SIDE + y) * WINDOW_SIDE + x;
            out_store_vector(address_of(SLOT_OUT, table, cell), 4, pack_keys(window));
        }
    }
}
