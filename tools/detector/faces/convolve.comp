#version 450
// A convolution without padding, then PReLU. With a kernel that covers the map it is a dense layer.
// A row of workgroups takes an image. An invocation makes four channels of a few pixels, which share each weight.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "interface.h"

layout(constant_id = 0) const int KERNEL = 1;
layout(constant_id = 1) const int INPUTS = 1; // vec4s in a pixel
layout(constant_id = 2) const int OUTPUTS = 1;
layout(constant_id = 3) const int PIXELS = 1;

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Constants {
    ivec2 size;      // of the input
    int first_image; // of those that are bound
    int bound_images;
};
layout(binding = 0) readonly buffer Input {
    vec4 inputs[];
};
layout(binding = 1) readonly buffer Weights {
    vec4 weights[]; // as weights.h describes
};
layout(binding = 2) writeonly buffer Output {
    vec4 outputs[];
};

void convolve(int image, int first_pixel, int channels, int width, int pixels) {
    int corners[PIXELS];
    vec4 sums[PIXELS];
    [[unroll]] for (int i = 0; i < PIXELS; i++) {
        int pixel = min(first_pixel + i, pixels - 1);
        corners[i] = ((image * size.y + pixel / width) * size.x + pixel % width) * INPUTS;
        sums[i] = weights[channels];
    }

    // With channels last, a row of the kernel covers consecutive vec4s.
    for (int y = 0; y < KERNEL; y++) {
        for (int x = 0; x < KERNEL * INPUTS; x++) {
            int at = (2 + 4 * (y * KERNEL * INPUTS + x)) * OUTPUTS + channels;
            mat4 block = mat4(weights[at], weights[at + OUTPUTS], weights[at + 2 * OUTPUTS], weights[at + 3 * OUTPUTS]);
            [[unroll]] for (int i = 0; i < PIXELS; i++) {
                vec4 four = inputs[corners[i] + y * size.x * INPUTS + x];
                sums[i] = sums[i] + block[0] * four.x + block[1] * four.y + block[2] * four.z + block[3] * four.w;
            }
        }
    }

    vec4 slopes = weights[OUTPUTS + channels];
    [[unroll]] for (int i = 0; i < PIXELS; i++) {
        if (first_pixel + i < pixels)
            outputs[(image * pixels + first_pixel + i) * OUTPUTS + channels] =
                max(sums[i], 0.0) + slopes * min(sums[i], 0.0);
    }
}

void main() {
    int image = int(gl_WorkGroupID.y), live = int(gl_NumWorkGroups.y);
    if (image >= min(bound_images, live - first_image))
        return;
    ivec2 result = size - KERNEL + 1;
    int pixels = result.x * result.y, items = (pixels + PIXELS - 1) / PIXELS * OUTPUTS;
    for (int item = int(gl_GlobalInvocationID.x); item < items; item += int(gl_NumWorkGroups.x) * GROUP_SIZE)
        convolve(image, item / OUTPUTS * PIXELS, item % OUTPUTS, result.x, pixels);
}
