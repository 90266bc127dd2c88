// The two gradients of a backward pass.
#ifndef GRADIENT_GLSL
#define GRADIENT_GLSL
#include "buffers.glsl"

WRITES(SLOT_IN, grad_in)
READS(SLOT_OUT, grad_out)

bool accumulates() {
    return MAY_ACCUMULATE != 0 && (push.flags & FLAG_ACCUMULATES) != 0u;
}

float output_gradient(int image, ivec4 cell) {
    return grad_out_float(address_of(SLOT_OUT, image, cell), OUT_TYPE);
}

void store_gradient_at(uint address, float sum) {
    if (accumulates()) {
        sum += grad_in_float(address, IN_TYPE);
    }
    grad_in_store(address, float_to_element(sum, IN_TYPE), IN_TYPE);
}

void store_gradient(int image, ivec4 cell, float sum) {
    store_gradient_at(address_of(SLOT_IN, image, cell), sum);
}

#endif
