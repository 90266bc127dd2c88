// The cosine and sine of f32(degrees * pi / 180), to 2e-7 for any finite angle. Vulkan's own promise only 5e-4, and
// only within half a turn.
#ifndef ANGLES_GLSL
#define ANGLES_GLSL
#include "numbers.glsl"

// Bits of 1 / (2 pi), from 64 places before the point.
const uint TURNS_PER_RADIAN[8] =
    uint[](0u, 0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);

uint turn_bits(int first) {
    int word = first >> 5, shift = first & 31;
    return TURNS_PER_RADIAN[word] << shift | TURNS_PER_RADIAN[word + 1] >> 1 >> (31 - shift);
}

// The fraction of a turn, in units of 2^-32, by Payne and Hanek's reduction of the rounded radians.
uint fraction_of_turn(float degrees) {
    uint bits = magnitude_bits(degrees), significand = bits << 8 | SIGN_BIT;
    uint high, low, carry; // significand * (pi / 180 * 2^69), less its last 32 bits
    umulExtended(significand, 0x8efa3512u, high, low);
    low = uaddCarry(low, high_product(significand, 0x94e9c8aeu), carry);
    high += carry;
    int shift = 7 + int(high >> 31), exponent = int(bits >> 23) - 163 + shift;
    uint radians = shift_to_even((high >> 1) | uint(low != 0u || (high & 1u) != 0u), uint(shift - 1));
    if (exponent < -64) {
        return 0u;
    }
    return radians * turn_bits(exponent + 64) + high_product(radians, turn_bits(exponent + 96));
}

vec2 cosine_and_sine(float degrees) {
    uint turn = fraction_of_turn(degrees), quarter = (turn + 0x20000000u) >> 30;
    float x = float(int(turn - (quarter << 30))) * 1.4629180792671596e-9, square = x * x;
    float sine = x + x * square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square / 362880.0)));
    float cosine = 1.0 + square * (-0.5 + square * (1.0 / 24.0 + square * (-1.0 / 720.0 + square / 40320.0)));
    vec2 turned = (quarter & 1u) != 0u ? vec2(-sine, cosine) : vec2(cosine, sine);
    turned *= (quarter & 2u) != 0u ? -1.0 : 1.0;
    return vec2(turned.x, degrees < 0.0 ? -turned.y : turned.y);
}

#endif
