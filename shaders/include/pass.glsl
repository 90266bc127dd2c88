// What every pass starts with: its constants, its place in the grid, and the addresses of its tensors.
#ifndef PASS_GLSL
#define PASS_GLSL
#include "constants/shared.h"

#extension GL_EXT_control_flow_attributes : require

#include "core/rules.h"

layout(local_size_x_id = 0) in;

layout(binding = PASS_BINDING_UNIFORMS) uniform Uniforms {
    ivec4 sizes[PASS_CONSTANTS / 4];
    uvec4 table[16];
    vec4 conversion[CONVERTED_CHANNELS]; // The scale, the bias and the border.
}
uniforms;

// Mirrors vkp_pass_push.
layout(push_constant) uniform Push {
    int base[8];
    ivec4 image_origin;
    int begin[5];
    int extent[5];
    uint items, items_per_group;
    int other_begin[2];
    int other_extent[2];
    uint flags;
}
push;

ivec4 varying_sizes(ivec4 constants, ivec4 variables) {
    return mix(constants, variables, equal(constants, ivec4(SIZE_VARIES)));
}

// These declare the specialization constants, which the build numbers. The ...4 forms have a value for each of C, D, H
// and W, or for each buffer slot. Floats travel as their bits.
// clang-format off
#define DECLARE(id, name) layout(constant_id = id & ~CONSTANT_IS_SIZE) const int name = 1
#define DECLARE4(id, name) \
    DECLARE(id, name##_0); DECLARE(id + 1, name##_1); DECLARE(id + 2, name##_2); DECLARE(id + 3, name##_3); \
    const ivec4 name = ivec4(name##_0, name##_1, name##_2, name##_3)
#define UNIFORM_SIZES(id) uniforms.sizes[(id & ~CONSTANT_IS_SIZE) / 4]
#define OPTION(name) DECLARE(K_##name, name)
#define OPTION4(name) DECLARE4(K_##name, name)
#define SIZE(name) \
    DECLARE(K_##name, name##_FIXED); \
    int name = RESIZABLE != 0 && name##_FIXED == SIZE_VARIES ? UNIFORM_SIZES(K_##name)[K_##name % 4] : name##_FIXED
#define SIZE4(name) \
    DECLARE4(K_##name, name##_FIXED); \
    ivec4 name = RESIZABLE != 0 ? varying_sizes(name##_FIXED, UNIFORM_SIZES(K_##name)) : name##_FIXED
// clang-format on

OPTION(GROUP); // Invocations in a group.
OPTION(RESIZABLE);
OPTION(WHOLE);         // The piece is the whole tensor, so its extents are constants.
OPTION(REGIONS);       // It may be any part of the output, and items may overhang it.
OPTION(CHANNELS_LAST); // The order in which items are numbered.
OPTION(IN_TYPE);
OPTION(OUT_TYPE);
OPTION(INDEX_TYPE); // 0 without indices.
OPTION(INDEX_RULE);
OPTION(REDUCTION);
OPTION(MAX_RULE);
OPTION(FINITE_START); // A float maximum starts at -FLT_MAX, not at -inf.
OPTION(MINIMUM);      // Only the generic and the image kernels heed it.
OPTION(EXPONENT_BITS);
OPTION(ABSOLUTE);
OPTION(DIVISOR_RULE);
OPTION(ROUNDING);
OPTION(CLAMPS);
OPTION(LOWEST_BITS);
OPTION(HIGHEST_BITS);
OPTION(REMAPS);
OPTION(EMPTY_BITS);
OPTION(NATIVE_PACKING); // The device packs, and unpacks, every 16-bit float rightly.
OPTION(NATIVE_UNPACKING);
OPTION(PAD_VALUE);
OPTION(IN_SCALE_BITS);
OPTION(OUT_SCALE_BITS);
OPTION(OUT_ZERO_POINT);
OPTION(TEAM); // Invocations that share one item's reduction.
OPTION(MULTIPLIER_BITS);
OPTION(KEEPS_MEANS);    // A power sum's root is not taken.
OPTION(MAY_ACCUMULATE); // Otherwise FLAG_ACCUMULATES is never set.
OPTION(COUNTED);        // The number of live boxes or images is on the device.
OPTION(CLEARS_UNUSED_ROWS);
OPTION(LEAST_LIVE); // With a count outside these, another pass does the work.
OPTION(MOST_LIVE);
SIZE(CAPACITY);
SIZE(FIXED_DIVISOR);
SIZE(WHOLE_INPUT);
SIZE(BATCH);
SIZE(IN_BATCH);
SIZE4(IN_SIZE);
SIZE4(OUT_SIZE);
SIZE4(IN_STRIDE); // Strides and origins are in bytes, modulo 2^32.
SIZE4(OUT_STRIDE);
SIZE4(INDEX_STRIDE);
SIZE4(EXTRA_STRIDE);
SIZE4(IMAGE_STRIDE); // By slot.
SIZE4(ORIGIN);       // By slot.

// The components of a cell.
const int C = 0, D = 1, H = 2, W = 3;

// Those of a place in a plane.
const int Y = 0, X = 1;

uint grid_groups() {
    return gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z;
}

// The items to compute: fewer than the host counted, if images are counted on the device.
uint live_items = push.items;

// Where groups go round the work, those of their earlier turns.
uint earlier_groups = 0u;

// Grids are numbered linearly, and folded into three axes only to stay under the device's limit.
uint group_index() {
    uint row = gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z;
    return earlier_groups + gl_WorkGroupID.x + gl_NumWorkGroups.x * row;
}

// The rows that this pass computes, given the caller's count.
int live_rows(uint count) {
    int live = int(min(count, uint(CAPACITY)));
    return live >= LEAST_LIVE && live <= MOST_LIVE ? live : 0;
}

uint invocation_index() {
    return group_index() * uint(GROUP) + gl_LocalInvocationID.x;
}

// Removes the fastest digit from a mixed-radix number, and returns it.
int take_digit(inout uint number, int radix) {
    uint rest = number / uint(radix);
    int digit = int(number - rest * uint(radix));
    number = rest;
    return digit;
}

int divide_up(int a, int b) {
    return int((uint(a) + uint(b) - 1u) / uint(b));
}

int volume(ivec4 size) {
    return size[D] * size[H] * size[W];
}

ivec4 piece_begin() {
    return ivec4(push.begin[1], push.begin[2], push.begin[3], push.begin[4]);
}

ivec4 piece_extent() {
    return ivec4(push.extent[1], push.extent[2], push.extent[3], push.extent[4]);
}

// Whether the cells from `first` to `last` all lie in the region.
bool in_region(ivec4 first, ivec4 last) {
    return REGIONS == 0 ||
           (all(greaterThanEqual(first, piece_begin())) && all(lessThan(last, piece_begin() + piece_extent())));
}

bool in_region(ivec4 cell) {
    return in_region(cell, cell);
}

// Whether any of them does.
bool meets_region(ivec4 first, ivec4 last) {
    return in_region(last, first);
}

// The image and first cell of an item in this pass's piece of a tensor of `size`. Items are the tensor's blocks of
// `block` cells, so a result does not depend on the piece.
ivec4 piece_block(uint item, ivec4 size, ivec4 block, out int image) {
    ivec4 begin = WHOLE != 0 ? ivec4(0) : ivec4(uvec4(piece_begin()) / uvec4(block));
    ivec4 end = WHOLE != 0 ? size : piece_begin() + piece_extent();
    size = ivec4(uvec4(end + block - 1) / uvec4(block)) - begin;
    ivec4 cell = ivec4(0);
    if (CHANNELS_LAST != 0) {
        cell[C] = take_digit(item, size[C]);
    }
    cell[W] = take_digit(item, size[W]);
    cell[H] = take_digit(item, size[H]);
    cell[D] = take_digit(item, size[D]);
    if (CHANNELS_LAST == 0) {
        cell[C] = take_digit(item, size[C]);
    }
    image = push.begin[0] + int(item);
    return (begin + cell) * block;
}

ivec4 piece_cell(uint item, ivec4 size, out int image) {
    return piece_block(item, size, ivec4(1), image);
}

bool in_other_piece(int image, int channel) {
    return uint(image - push.other_begin[0]) < uint(push.other_extent[0]) &&
           uint(channel - push.other_begin[1]) < uint(push.other_extent[1]);
}

// Addresses wrap at 2^32, so a piece of a larger tensor is addressed with the whole tensor's coordinates.
uint slot_origin(int slot) {
    return uint(push.base[slot] + ORIGIN[slot]);
}

uint address_of(int slot, int image, ivec4 cell) {
    ivec4 stride = slot == SLOT_IN      ? IN_STRIDE
                   : slot == SLOT_OUT   ? OUT_STRIDE
                   : slot == SLOT_INDEX ? INDEX_STRIDE
                                        : EXTRA_STRIDE;
    ivec4 parts = cell * stride;
    return slot_origin(slot) + uint(image * IMAGE_STRIDE[slot] + parts[C] + parts[D] + parts[H] + parts[W]);
}

#endif
