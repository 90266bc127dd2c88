/* Integer division, NaN, and the 16-bit float formats. */
#ifndef VKP_CORE_NUMBERS_H
#define VKP_CORE_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* MinGW's isnan and its kin warn of a double. */
static inline bool vkp_is_nan(double value) {
    return !(fabs(value) >= 0);
}

static inline int64_t vkp_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t vkp_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t vkp_clamp(int64_t value, int64_t lowest, int64_t highest) {
    return vkp_min(vkp_max(value, lowest), highest);
}

/* The divisor of these two is positive. */
static inline int64_t vkp_floor_divide(int64_t a, int64_t b) {
    return b == 1 ? a : a / b - (a % b < 0);
}

static inline int64_t vkp_ceil_divide(int64_t a, int64_t b) {
    return -vkp_floor_divide(-a, b);
}

static inline uint32_t vkp_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float vkp_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Drops the low `shift` bits, rounding to nearest even. */
static inline uint32_t vkp_round_bits(uint32_t bits, uint32_t shift) {
    return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

static inline float vkp_f16_to_float(uint16_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t magnitude = half & 0x7fffU;
    if (magnitude < 0x400) {
        return vkp_bits_float(sign | vkp_float_bits((float)magnitude * 0x1p-24F));
    }
    const uint32_t rebias = magnitude >= 0x7c00 ? 0x70000000U : 0x38000000U;
    return vkp_bits_float(sign | ((magnitude << 13) + rebias));
}

static inline uint16_t vkp_float_to_f16(float value) {
    const uint32_t sign = (vkp_float_bits(value) >> 16) & 0x8000U;
    const uint32_t magnitude = vkp_float_bits(value) & 0x7fffffffU;
    if (isnan(value)) {
        return (uint16_t)(sign | 0x7e00U | ((magnitude >> 13) & 0x3ffU));
    }
    if (fabsf(value) >= 65520.0F) {
        return (uint16_t)(sign | 0x7c00U);
    }
    if (fabsf(value) < 0x1p-14F) {
        return (uint16_t)(sign | (uint32_t)rintf(fabsf(value) * 0x1p24F));
    }
    return (uint16_t)(sign | vkp_round_bits(magnitude - 0x38000000U, 13));
}

static inline float vkp_round_to_f16(float value) {
    return vkp_f16_to_float(vkp_float_to_f16(value));
}

static inline float vkp_bf16_to_float(uint16_t half) {
    return vkp_bits_float((uint32_t)half << 16);
}

static inline uint16_t vkp_float_to_bf16(float value) {
    const uint32_t bits = vkp_float_bits(value);
    return (uint16_t)(isnan(value) ? (bits >> 16) | 0x40U : vkp_round_bits(bits, 16));
}

#endif
