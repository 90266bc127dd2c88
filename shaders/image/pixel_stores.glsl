// A tile's way to the output.
#ifndef PIXEL_STORES_GLSL
#define PIXEL_STORES_GLSL
#include "image/pixels.glsl"

vec4 converted_pixel(ivec4 cell, vec4 results) {
    vec4 pixel = vec4(0.0, 0.0, 0.0, 1.0);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        pixel[lane] = converted(results[lane], cell[C] + lane, in_border(result_cell(cell)));
    }
    return pixel;
}

// Each pixel of the tile is given to put_pixel once, and then the whole group calls finish_tile.
#ifdef TO_IMAGE
void put_pixel(int pixel, vec4 results) {
    ivec4 cell = pixel_cell(pixel);
    if (is_stored(cell)) {
        store_texel(tile_image, cell, converted_pixel(cell, results));
    }
}

void finish_tile() {
}
#else
// Elements that share words with other pixels' are staged in shared memory, so that a group stores whole words side by
// side: that needs no narrow storage, and fills whole memory transactions.
WRITES(SLOT_OUT, out)

// A line is a run of elements that are neighbours in the output.
const int LINE_ELEMENTS = STORE_RULE == STORE_ROWS ? TILE_COLUMNS * LANES : TILE_COLUMNS;

shared float staged[STORE_RULE == STORE_PIXELS ? 1 : TILE_PIXELS * LANES];

void put_pixel(int pixel, vec4 results) {
    ivec4 cell = pixel_cell(pixel);
    vec4 values = converted_pixel(cell, results);
    uint address = address_of(SLOT_OUT, tile_image, cell);
    uvec4 words = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element = rounded_element(values[lane]);
        int per_word = elements_per_word(STORED_TYPE);
        if (STORE_RULE != STORE_PIXELS) {
            staged[STORE_RULE == STORE_ROWS ? pixel * LANES + lane : lane * TILE_PIXELS + pixel] = values[lane];
        } else if (OUT_WORDS > 0) {
            words[lane / per_word] = with_element(words[lane / per_word], lane % per_word, element, STORED_TYPE);
        } else if (is_stored(cell)) {
            out_store(address + uint(lane * OUT_STRIDE[C]), element, STORED_TYPE);
        }
    }
    if (OUT_WORDS > 0 && is_stored(cell)) {
        out_store_vector(address, OUT_WORDS, words);
    }
}

int vector_elements() {
    return max(LINE_WORDS, 1) * elements_per_word(STORED_TYPE);
}

uint staged_word(int first) {
    if (STORED_TYPE == TYPE_F16) {
        return pack_floats(vec2(staged[first], staged[first + 1]), TYPE_F16);
    }
    uint word = 0u;
    [[unroll]] for (int i = 0; i < elements_per_word(STORED_TYPE); i++) {
        word = with_element(word, i, rounded_element(staged[first + i]), STORED_TYPE);
    }
    return word;
}

void store_vector(int line, int vector) {
    uint lane = uint(line);
    int row = take_digit(lane, TILE_ROWS);
    ivec4 cell = tile_corner + ivec4(lane, 0, row, 0);
    uint address = address_of(SLOT_OUT, tile_image, cell), bytes = uint(type_bytes(STORED_TYPE));
    int columns = cell[H] < STORED_ROWS ? min(STORED_COLUMNS - cell[W], TILE_COLUMNS) : 0;
    int count = STORE_RULE == STORE_ROWS ? columns * LANES : columns;
    int first = vector * vector_elements() - (LINE_WORDS > 0 ? 0 : int(address % 4u / bytes));
    address += uint(first) * bytes;
    if (first >= 0 && first + vector_elements() <= count) {
        uvec4 words = uvec4(0u);
        [[unroll]] for (int i = 0; i < max(LINE_WORDS, 1); i++) {
            words[i] = staged_word(line * LINE_ELEMENTS + first + i * elements_per_word(STORED_TYPE));
        }
        out_store_vector(address, max(LINE_WORDS, 1), words);
    } else if (LINE_WORDS == 0) {
        for (int i = max(-first, 0); i < min(count - first, vector_elements()); i++) {
            out_store(address + uint(i) * bytes, rounded_element(staged[line * LINE_ELEMENTS + first + i]),
                      STORED_TYPE);
        }
    }
}

void finish_tile() {
    if (STORE_RULE != STORE_PIXELS) {
        int vectors = divide_up(LINE_ELEMENTS, vector_elements()) + int(LINE_WORDS == 0);
        int items = TILE_PIXELS * LANES / LINE_ELEMENTS * vectors;
        barrier();
        [[unroll]] for (int first = 0; first < items; first += GROUP) {
            uint item = uint(first) + gl_LocalInvocationID.x;
            if (item < uint(items)) {
                store_vector(int(item / uint(vectors)), int(item % uint(vectors)));
            }
        }
    }
}
#endif

#endif
