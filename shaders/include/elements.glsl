// Element types. An element travels in the top bits of a uint, where every type has its sign in the same place and
// orders like a 32-bit one. Types are constants, so all of these choices are made when the pipeline is built.
#ifndef ELEMENTS_GLSL
#define ELEMENTS_GLSL
#include "numbers.glsl"
#include "pass.glsl"

bool is_float(int type) {
    return type <= TYPE_BF16;
}

int type_bytes(int type) {
    return type == TYPE_I64 ? 8 : type == TYPE_F32 || type == TYPE_I32 ? 4 : type == TYPE_U8 || type == TYPE_I8 ? 1 : 2;
}

// The bits below an element.
int spare_bits(int type) {
    return 32 - 8 * type_bytes(type);
}

uint element_mask(int type) {
    return ~0u << spare_bits(type);
}

uint infinity_of(int type) {
    return type == TYPE_F16 ? 0x7c000000u : F32_INFINITY;
}

// The element that starts `byte` bytes into a word. Its spare bits hold its neighbours, or zeros.
uint loose_element(uint word, uint byte, int type) {
    return type_bytes(type) == 4 ? word : word << (uint(spare_bits(type)) - 8u * byte);
}

int element_to_int(uint element, int type) {
    return type == TYPE_U8 || type == TYPE_U16 ? int(element >> spare_bits(type)) : int(element) >> spare_bits(type);
}

// unpackHalf2x16 may flush subnormals. So each is given the least normal exponent, whose power of two is then taken
// off.
vec2 unpack_halves(uint word) {
    if (NATIVE_UNPACKING != 0) {
        return unpackHalf2x16(word);
    }
    uint subnormal = ~((word & 0x7c007c00u) + 0x7c007c00u) & 0x80008000u, least = subnormal >> 5;
    precise vec2 sizes = unpackHalf2x16(word & 0x7fff7fffu | least) - unpackHalf2x16(least);
    return uintBitsToFloat(floatBitsToUint(sizes) | uvec2(word << 16, word) & SIGN_BIT);
}

float element_to_float(uint element, int type) {
    if (!is_float(type)) {
        return float(element_to_int(element, type));
    }
    return type == TYPE_F16 ? unpack_halves(element).y : uintBitsToFloat(element & element_mask(type));
}

// The float at a position in a word that is known when the pipeline is built.
float float_in_word(uint word, int position, int type) {
    return type == TYPE_F16 ? unpack_halves(word)[position]
                            : element_to_float(loose_element(word, uint(2 * position), type), type);
}

uint int_to_element(int v, int type) {
    return uint(v) << spare_bits(type);
}

uint float_to_element(float v, int type) {
    if (type == TYPE_F16) {
        return NATIVE_PACKING != 0 ? packHalf2x16(vec2(0.0, v)) : to_f16(v) << 16;
    }
    if (type == TYPE_BF16) {
        return to_bf16(v) << 16;
    }
    return type == TYPE_F32 ? floatBitsToUint(v) : int_to_element(int(v), type);
}

// A constant of the description, which is an f32 whatever the tensor's type.
uint constant_element(int bits, int type) {
    return type == TYPE_F16 ? to_f16(intBitsToFloat(bits)) << 16 : float_to_element(intBitsToFloat(bits), type);
}

#endif
