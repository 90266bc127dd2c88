#include "support/block.h"

#include <math.h>
#include <string.h>

#include "support/testing.h"

typedef union element {
    float f32;
    uint8_t u8;
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    int32_t i32;
    int64_t i64;
} element;

bool vkp_type_is_float(vkp_type type) {
    return type == VKP_F32 || type == VKP_F16 || type == VKP_BF16;
}

double vkp_nearest(vkp_type type, double value) {
    if (type == VKP_F32 || !isfinite(value) || value == 0) {
        return (float)value;
    }
    const int fraction_bits = type == VKP_F16 ? 10 : 7;
    const int most = type == VKP_F16 ? 15 : 127;
    const int exponent = ilogb(value) > 1 - most ? ilogb(value) : 1 - most;
    const double step = ldexp(1, exponent - fraction_bits);
    const double rounded = nearbyint(value / step) * step;
    return rounded != 0 && ilogb(rounded) > most ? copysign(INFINITY, value) : rounded;
}

static double from_f16(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = fraction * 0x1p-24;
    if (exponent == 31) {
        size = fraction != 0 ? NAN : INFINITY;
    } else if (exponent > 0) {
        size = (fraction + 1024) * 0x1p-25 * (1 << exponent);
    }
    return bits >> 15 != 0 ? -size : size;
}

static uint16_t to_f16(double value) {
    const double size = fabs(vkp_nearest(VKP_F16, value));
    int bits = isnan(size) ? 0x7e00 : 0x7c00;
    if (size < 0x1p-14) {
        bits = (int)(size * 0x1p24);
    } else if (isfinite(size)) {
        bits = (ilogb(size) + 14) * 1024 + (int)ldexp(size, 10 - ilogb(size));
    }
    return (uint16_t)(signbit(value) ? bits + 0x8000 : bits);
}

uint8_t *vkp_block_address(const vkp_block *block, int64_t offset) {
    return block->bytes + block->start + (size_t)offset * vkp_type_size(block->tensor.type);
}

double vkp_block_get(const vkp_block *block, int64_t offset) {
    element stored = {.i64 = 0};
    memcpy(&stored, vkp_block_address(block, offset), vkp_type_size(block->tensor.type));
    switch (block->tensor.type) {
    case VKP_F32:
        return stored.f32;
    case VKP_F16:
        return from_f16(stored.u16);
    case VKP_BF16:
        return (element){.u32 = (uint32_t)stored.u16 << 16}.f32;
    case VKP_U8:
        return stored.u8;
    case VKP_I8:
        return stored.i8;
    case VKP_U16:
        return stored.u16;
    case VKP_I16:
        return stored.i16;
    case VKP_U32:
        return stored.u32;
    case VKP_I32:
        return stored.i32;
    default:
        return (double)stored.i64;
    }
}

static double saturated(double value, double low, double high) {
    return fmin(fmax(nearbyint(value), low), high);
}

static element encode(vkp_type type, double value) {
    switch (type) {
    case VKP_F32:
        return (element){.f32 = (float)value};
    case VKP_F16:
        return (element){.u16 = to_f16(value)};
    case VKP_BF16:
        return (element){.u16 = (uint16_t)((element){.f32 = (float)vkp_nearest(type, value)}.u32 >> 16)};
    case VKP_U8:
        return (element){.u8 = (uint8_t)saturated(value, 0, UINT8_MAX)};
    case VKP_I8:
        return (element){.i8 = (int8_t)saturated(value, INT8_MIN, INT8_MAX)};
    case VKP_U16:
        return (element){.u16 = (uint16_t)saturated(value, 0, UINT16_MAX)};
    case VKP_I16:
        return (element){.i16 = (int16_t)saturated(value, INT16_MIN, INT16_MAX)};
    case VKP_U32:
        return (element){.u32 = (uint32_t)saturated(value, 0, UINT32_MAX)};
    case VKP_I32:
        return (element){.i32 = (int32_t)saturated(value, INT32_MIN, INT32_MAX)};
    default:
        return (element){.i64 = (int64_t)saturated(value, -0x1p63, 0x1p62)};
    }
}

void vkp_block_set(const vkp_block *block, int64_t offset, double value) {
    const element stored = encode(block->tensor.type, value);
    memcpy(vkp_block_address(block, offset), &stored, vkp_type_size(block->tensor.type));
}

void vkp_block_set_nan(const vkp_block *block, int64_t offset, uint64_t bits) {
    element stored = {.u32 = (uint32_t)bits | 0x7f800001U};
    if (block->tensor.type != VKP_F32) {
        stored.u16 = (uint16_t)(bits | (block->tensor.type == VKP_F16 ? 0x7c01U : 0x7f81U));
    }
    memcpy(vkp_block_address(block, offset), &stored, vkp_type_size(block->tensor.type));
}

vkp_walk vkp_walk_start(const vkp_block *block) {
    return (vkp_walk){.tensor = &block->tensor,
                      .more = block->bytes != NULL && vkp_tensor_elements(&block->tensor) > 0};
}

void vkp_walk_next(vkp_walk *walk) {
    const vkp_tensor *tensor = walk->tensor;
    walk->number++;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        walk->offset += tensor->strides[axis];
        if (++walk->at[axis] < tensor->shape[axis]) {
            return;
        }
        walk->offset -= tensor->strides[axis] * tensor->shape[axis];
        walk->at[axis] = 0;
    }
    walk->more = false;
}

void vkp_block_set_all(const vkp_block *block, const double *values, int count) {
    assert_non_null(block->bytes);
    assert_int_equal(vkp_tensor_elements(&block->tensor), count);
    EACH_ELEMENT(walk, block) {
        vkp_block_set(block, walk.offset, values[walk.number]);
    }
}

void vkp_block_copy(const vkp_block *from, const vkp_block *to) {
    vkp_walk source = vkp_walk_start(from);
    for (vkp_walk walk = vkp_walk_start(to); walk.more && source.more; vkp_walk_next(&walk)) {
        vkp_block_set(to, walk.offset, vkp_block_get(from, source.offset));
        vkp_walk_next(&source);
    }
}
