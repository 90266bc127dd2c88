// Arithmetic that gives the same bits on every device. Vulkan promises that of neither division, nor round, nor NaN.
#ifndef NUMBERS_GLSL
#define NUMBERS_GLSL
#include "pass.glsl"

const uint SIGN_BIT = 0x80000000u, MAGNITUDE = 0x7fffffffu, F32_INFINITY = 0x7f800000u, F32_NAN = 0x7fc00000u;
const uint F32_LEAST = 0xff7fffffu; // The least finite value.
const int INT_LEAST = int(SIGN_BIT), INT_GREATEST = int(MAGNITUDE);

uint magnitude_bits(float v) {
    return floatBitsToUint(v) & MAGNITUDE;
}

bool is_nan(float v) {
    return magnitude_bits(v) > F32_INFINITY;
}

bool is_finite(float v) {
    return magnitude_bits(v) < F32_INFINITY;
}

// One operation each, which the compiler may neither fuse nor reorder.
float exact_add(float a, float b) {
    precise float sum = a + b;
    return sum;
}

float exact_multiply(float a, float b) {
    precise float product = a * b;
    return product;
}

// What rounding takes from the product, after Dekker: Vulkan's fma need not be fused.
float product_error(float a, float b) {
    precise vec2 v = vec2(a, b), big = v * 4097.0, high = big - (big - v), low = v - high;
    precise float error = (((high.x * high.y - a * b) + high.x * low.y) + low.x * high.y) + low.x * low.y;
    return error;
}

// The correctly rounded quotient, for a finite and b normal. A subnormal a or result gives 0.
float exact_divide(float a, float b) {
    uint x = floatBitsToUint(a), y = floatBitsToUint(b), x_exponent = x >> 23 & 255u;
    uint m = (x & 0x7fffffu) | 0x800000u, d = (y & 0x7fffffu) | 0x800000u;
    int exponent = int(x_exponent) - int(y >> 23 & 255u) + 126;
    if (m < d) {
        m <<= 1;
        exponent--;
    }
    uint q = uint(float(m) / float(d) * 8388608.0) - 16u; // A guess, made too low.
    uint r = (m << 23) - q * d;                           // Wraps, yet is exact.
    q += r / d + uint(2u * (r % d) > d);                  // A quotient is never a tie.
    uint bits = x_exponent == 0u || exponent < 0 ? 0u : min((uint(exponent) << 23) + q, F32_INFINITY);
    return uintBitsToFloat(bits | ((x ^ y) & SIGN_BIT));
}

float round_away(float v) {
    precise float whole = trunc(v), fraction = v - whole;
    return abs(fraction) >= 0.5 ? whole + sign(v) : whole;
}

// Truncates, saturating at 2^30 either way. NaN gives 0.
int to_int(float v) {
    if (magnitude_bits(v) <= 0x4e800000u) {
        return int(v);
    }
    return is_nan(v) ? 0 : floatBitsToInt(v) < 0 ? -0x40000000 : 0x40000000;
}

uint high_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

// The quotient and remainder of a * b by c, for a <= c <= 2^31.
uvec2 multiply_divide(int a, int b, int c) {
    uint divisor = uint(c);
    // Decided by the two sizes, which are usually constants, so that the long division is compiled away.
    if (float(b) * float(c) < 4e9) {
        uint product = uint(a) * uint(b);
        return uvec2(product / divisor, product % divisor);
    }
    uint remainder, low;
    umulExtended(uint(a), uint(b), remainder, low);
    [[dont_unroll]] for (int bit = 0; bit < 32; bit++) {
        remainder = remainder << 1 | low >> 31;
        bool fits = remainder >= divisor;
        remainder -= fits ? divisor : 0u;
        low = low << 1 | uint(fits);
    }
    return uvec2(low, remainder);
}

// The cells [floor(i * cells / parts), ceil((i + 1) * cells / parts)).
ivec2 even_part(int i, int cells, int parts) {
    uvec2 end = multiply_divide(i + 1, cells, parts);
    return ivec2(multiply_divide(i, cells, parts).x, end.x + uint(end.y != 0u));
}

// 64-bit integers are (low word, high word).
ivec2 widen(int v) {
    return ivec2(v, v >> 31);
}

ivec2 wide_add(ivec2 a, ivec2 b) {
    uint carry, low = uaddCarry(uint(a.x), uint(b.x), carry);
    return ivec2(low, a.y + b.y + int(carry));
}

uvec2 wide_abs(ivec2 v) {
    return uvec2(v.y < 0 ? wide_add(~v, ivec2(1, 0)) : v);
}

ivec2 wide_multiply(int a, int b) {
    ivec2 product;
    imulExtended(a, b, product.y, product.x);
    return product;
}

uint shift_to_even(uint x, uint shift) {
    return (x + (1u << (shift - 1u)) - 1u + (x >> shift & 1u)) >> shift;
}

uint to_bf16(float v) {
    return is_nan(v) ? F32_NAN >> 16 : shift_to_even(floatBitsToUint(v), 16u);
}

uint to_f16(float v) {
    uint m = magnitude_bits(v), exponent = m >> 23;
    uint rounded = exponent > 112u ? shift_to_even(m - 0x38000000u, 13u)
                                   : shift_to_even((m & 0x7fffffu) | 0x800000u, min(126u - exponent, 25u));
    return is_nan(v) ? 0x7e00u : (floatBitsToUint(v) >> 16 & 0x8000u) | min(rounded, 0x7c00u);
}

#endif
