// Copies the live images of a tensor so that its channels come last, padded to whole 16-byte vectors. An item is a
// vector of channels for each cell of one load. A group's items lie close together in both tensors, so the cache turns
// them.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_records.glsl"
#include "constants/repack.h"
#include "vectors.glsl"

OPTION(COPIES_ROWS); // Its images are the rows of boxes. Otherwise they are a map, which no box may need.

READS(SLOT_IN, in)
WRITES(SLOT_OUT, out)

// With wide loads the planes' rows are packed, so a position serves as a column.
ivec4 take_cell(inout uint item, int run) {
    ivec4 cell = ivec4(take_digit(item, TEAM), 0, 0, 0);
    cell[D] = CHANNELS_LAST != 0 ? take_digit(item, IN_SIZE[D]) : 0;
    cell[W] = take_digit(item, IN_SIZE[W] * (IN_WORDS != 0 ? IN_SIZE[H] : 1) / run) * run;
    cell[H] = IN_WORDS != 0 ? 0 : take_digit(item, IN_SIZE[H]);
    cell[D] += CHANNELS_LAST != 0 ? 0 : take_digit(item, IN_SIZE[D]);
    cell[C] = (cell[C] + take_digit(item, divide_up(OUT_SIZE[C], TEAM * LANES)) * TEAM) * LANES;
    return cell;
}

void main() {
    uint item = invocation_index();
    int run = vector_elements(IN_WORDS, IN_TYPE), per_word = elements_per_word(IN_TYPE);
    ivec4 cell = take_cell(item, run);
    // The images that are read first are written last, and are still in the cache.
    int images = COUNTED == 0 ? BATCH : COPIES_ROWS != 0 ? counted_boxes() : counted_boxes() > 0 ? BATCH : 0;
    int image = images - 1 - int(item);
    if (image < 0 || cell[C] >= OUT_SIZE[C]) {
        return;
    }
    uvec4 loaded[LANES];
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint address = address_of(SLOT_IN, image, ivec4(min(cell[C] + lane, IN_SIZE[C] - 1), cell.yzw));
        loaded[lane] = in_vector(address, IN_WORDS, IN_TYPE);
    }
    [[unroll]] for (int i = 0; i < run; i++) {
        uvec4 vector = uvec4(0u);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            uint element = vector_element(loaded[lane], i, IN_TYPE);
            vector[lane / per_word] = with_element(vector[lane / per_word], lane % per_word, element, IN_TYPE);
        }
        out_store_vector(address_of(SLOT_OUT, image, cell + ivec4(0, 0, 0, i)), 4, vector);
    }
}
