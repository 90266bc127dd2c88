// Gives each input element the gradient at its index.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "gradient.glsl"
#include "unpool/unpool.glsl"

READS(SLOT_INDEX, indices)

struct Element {
    int image;
    ivec4 cell;
    bool stored;
    float gradient;
};

// An element without a cell in this piece reads the piece's first, so that no branch stands between loads.
Element load_element(uint item) {
    int image;
    ivec4 cell = piece_cell(min(item, push.items - 1u), IN_SIZE, image), target = cell;
    int target_image = image;
    bool named = follow_index(indices_index(address_of(SLOT_INDEX, image, cell), INDEX_TYPE), target_image, target);
    bool here = named ? in_other_piece(target_image, target[C]) : in_other_piece(image, cell[C]);
    uint first = address_of(SLOT_OUT, push.other_begin[0], ivec4(push.other_begin[1], 0, 0, 0));
    float gradient = grad_out_float(named && here ? address_of(SLOT_OUT, target_image, target) : first, OUT_TYPE);
    return Element(image, cell, here && item < push.items, named ? gradient : 0.0);
}

void main() {
    Element elements[ELEMENTS_EACH];
    [[unroll]] for (int i = 0; i < ELEMENTS_EACH; i++) {
        elements[i] =
            load_element((group_index() * uint(ELEMENTS_EACH) + uint(i)) * uint(GROUP) + gl_LocalInvocationID.x);
    }
    [[unroll]] for (int i = 0; i < ELEMENTS_EACH; i++) {
        if (elements[i].stored) {
            store_gradient(elements[i].image, elements[i].cell, elements[i].gradient);
        }
    }
}
