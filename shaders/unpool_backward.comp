// Gives each input element the gradient at its index.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "unpool.glsl"

#include "gradient.glsl"

READS(SLOT_INDEX, indices)

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 cell = piece_cell(item, IN_SIZE, image), target = cell;
    int target_image = image;
    bool named = follow_index(indices_index(address_of(SLOT_INDEX, image, cell), INDEX_TYPE), target_image, target);
    if (named ? in_other_piece(target_image, target[C]) : in_other_piece(image, cell[C])) {
        store_gradient(image, cell, named ? output_gradient(target_image, target) : 0.0);
    }
}
