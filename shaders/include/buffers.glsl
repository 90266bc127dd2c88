// Typed loads and stores over buffers of words, at byte addresses. READS(slot, name) and WRITES(slot, name) declare a
// slot and its functions. A vector is 1, 2 or 4 words, aligned to its size. Given a type, 0 words stands for one
// element, which is loaded as a vector that holds it first.
#ifndef BUFFERS_GLSL
#define BUFFERS_GLSL
#include "elements.glsl"

// The sizes of element, 1 or 2 bytes as bits, that are reached through storage of their own size. Specializing drops
// any other from the module, whose device need not have it. Debug builds are not specialized, and so never have it.
OPTION(NARROW_STORAGE);

// clang-format off
#ifdef DEBUG_SHADER
#define DECLARE_NARROW(slot, name, access)
#define NARROW_LOAD(name)
#define NARROW_STORE(name)
#else
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#define DECLARE_NARROW(slot, name, access) \
    layout(binding = slot) access buffer name##_Bytes { uint8_t name##_bytes[]; }; \
    layout(binding = slot) access buffer name##_Halves { uint16_t name##_halves[]; };
#define NARROW_LOAD(name) \
    if ((NARROW_STORAGE & type_bytes(type)) != 0) { \
        return type_bytes(type) == 2 ? uint(name##_halves[address >> 1]) : uint(name##_bytes[address]); \
    }
#define NARROW_STORE(name) \
    if ((NARROW_STORAGE & type_bytes(type)) != 0) { \
        if (type_bytes(type) == 2) { \
            name##_halves[address >> 1] = uint16_t(element >> 16); \
        } else { \
            name##_bytes[address] = uint8_t(element >> 24); \
        } \
        return; \
    }
#endif

#define DECLARE_WORDS(slot, name, access) \
    layout(binding = slot) access buffer name##_Words { uint name##_words[]; }; \
    layout(binding = slot) access buffer name##_Pairs { uvec2 name##_pairs[]; }; \
    layout(binding = slot) access buffer name##_Quads { uvec4 name##_quads[]; }; \
    DECLARE_NARROW(slot, name, access) \
    uint name##_narrow(uint address, int type) { \
        NARROW_LOAD(name) \
        return name##_words[address >> 2] >> 8u * (address & 3u); \
    } \
    uint name##_word(uint address) { \
        return name##_words[address >> 2]; \
    } \
    uvec4 name##_vector(uint address, int words) { \
        if (words == 4) { \
            return name##_quads[address >> 4]; \
        } \
        if (words == 2) { \
            return uvec4(name##_pairs[address >> 3], 0u, 0u); \
        } \
        return uvec4(name##_word(address), 0u, 0u, 0u); \
    } \
    uvec4 name##_vector(uint address, int words, int type) { \
        if (words == 0 && type_bytes(type) < 4) { \
            return uvec4(name##_narrow(address, type), 0u, 0u, 0u); \
        } \
        return name##_vector(address, words); \
    } \
    uint name##_element(uint address, int type) { \
        return name##_vector(address, 0, type).x << spare_bits(type); \
    } \
    float name##_float(uint address, int type) { \
        return float_in_word(name##_vector(address, 0, type).x, 0, type); \
    } \
    ivec2 name##_index(uint address, int type) { \
        return type == TYPE_I64 ? ivec2(name##_pairs[address >> 3]) : widen(int(name##_word(address))); \
    }

#define READS(slot, name) DECLARE_WORDS(slot, name, restrict readonly)

// Someone else may be writing the rest of a narrow element's word, so only atomics may touch that.
#define WRITES(slot, name) \
    DECLARE_WORDS(slot, name, ) \
    void name##_store_narrow(uint address, uint element, int type) { \
        NARROW_STORE(name) \
        uint shift = uint(spare_bits(type)) - 8u * (address & 3u); \
        atomicAnd(name##_words[address >> 2], ~(element_mask(type) >> shift)); \
        atomicOr(name##_words[address >> 2], (element & element_mask(type)) >> shift); \
    } \
    void name##_store_vector(uint address, int words, uvec4 vector) { \
        if (words == 4) { \
            name##_quads[address >> 4] = vector; \
        } else if (words == 2) { \
            name##_pairs[address >> 3] = vector.xy; \
        } else { \
            name##_words[address >> 2] = vector.x; \
        } \
    } \
    void name##_store(uint address, uint element, int type) { \
        if (type_bytes(type) == 4) { \
            name##_words[address >> 2] = element; \
        } else { \
            name##_store_narrow(address, element, type); \
        } \
    } \
    void name##_store_index(uint address, ivec2 index, int type) { \
        name##_store_vector(address, type_bytes(type) / 4, uvec4(index, 0u, 0u)); \
    }
// clang-format on

#endif
