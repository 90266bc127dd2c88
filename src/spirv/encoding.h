/* Numbers from the specifications of SPIR-V and of its GLSL.std.450 instructions. */
#ifndef VKP_SPIRV_ENCODING_H
#define VKP_SPIRV_ENCODING_H

#include <stdint.h>

enum { HEADER_ID_BOUND = 3, HEADER_WORDS = 5 };
enum { DECORATION_SPEC_ID = 1, DECORATION_BUILT_IN = 11, DECORATION_NO_CONTRACTION = 42 };
enum { CAPABILITY_STORAGE_16 = 4433, CAPABILITY_STORAGE_8 = 4448 };

/* The bytes of the elements that a capability lets a buffer hold; 0 for any other capability. */
static inline uint32_t narrow_storage_of(uint32_t capability) {
    return capability == CAPABILITY_STORAGE_8 ? 1 : capability == CAPABILITY_STORAGE_16 ? 2 : 0;
}
enum { BUILT_IN_WORKGROUP_SIZE = 25, MODE_LOCAL_SIZE = 17, LOOP_UNROLL = 1, SELECTION_DONT_FLATTEN = 2 };
enum { STORAGE_WORKGROUP = 4, STORAGE_PRIVATE = 6, STORAGE_FUNCTION = 7, STORAGE_BUFFER = 12 };

/* The words of an instruction that has a typed result. */
enum { TYPE = 1, RESULT = 2, OPERANDS = 3 };

enum {
    OP_SOURCE = 3,
    OP_SOURCE_EXTENSION = 4,
    OP_NAME = 5,
    OP_MEMBER_NAME = 6,
    OP_EXTENSION = 10,
    OP_EXT_INST_IMPORT = 11,
    OP_EXT_INST = 12,
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_VOID = 19,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FUNCTION = 33,
    OP_CONSTANT_TRUE = 41,
    OP_CONSTANT_FALSE = 42,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_COMPOSITE = 51,
    OP_SPEC_CONSTANT_OP = 52,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_ACCESS_CHAIN = 65,
    OP_DECORATE = 71,
    OP_MEMBER_DECORATE = 72,
    OP_VECTOR_EXTRACT_DYNAMIC = 77,
    OP_VECTOR_SHUFFLE = 79,
    OP_COMPOSITE_CONSTRUCT = 80,
    OP_COMPOSITE_EXTRACT = 81,
    OP_COMPOSITE_INSERT = 82,
    OP_IMAGE_FETCH = 95,
    OP_IMAGE_WRITE = 99,
    OP_CONVERT_F_TO_U = 109,
    OP_BITCAST = 124,
    OP_S_NEGATE = 126,
    OP_I_ADD = 128,
    OP_I_SUB = 130,
    OP_I_MUL = 132,
    OP_F_MUL = 133,
    OP_U_DIV = 134,
    OP_S_DIV = 135,
    OP_U_MOD = 137,
    OP_S_MOD = 139,
    OP_F_MOD = 141,
    OP_VECTOR_TIMES_SCALAR = 142,
    OP_DOT = 148,
    OP_S_MUL_EXTENDED = 152,
    OP_ANY = 154,
    OP_ALL = 155,
    OP_IS_NAN = 156,
    OP_LOGICAL_EQUAL = 164,
    OP_LOGICAL_NOT_EQUAL = 165,
    OP_LOGICAL_OR = 166,
    OP_LOGICAL_AND = 167,
    OP_LOGICAL_NOT = 168,
    OP_SELECT = 169,
    OP_I_EQUAL = 170,
    OP_I_NOT_EQUAL = 171,
    OP_U_GREATER = 172,
    OP_S_GREATER = 173,
    OP_U_GREATER_OR_EQUAL = 174,
    OP_S_GREATER_OR_EQUAL = 175,
    OP_U_LESS = 176,
    OP_S_LESS = 177,
    OP_U_LESS_OR_EQUAL = 178,
    OP_S_LESS_OR_EQUAL = 179,
    OP_SHIFT_RIGHT_LOGICAL = 194,
    OP_SHIFT_RIGHT_ARITHMETIC = 195,
    OP_SHIFT_LEFT = 196,
    OP_BITWISE_OR = 197,
    OP_BITWISE_XOR = 198,
    OP_BITWISE_AND = 199,
    OP_NOT = 200,
    OP_BIT_COUNT = 205,
    OP_CONTROL_BARRIER = 224,
    OP_MEMORY_BARRIER = 225,
    OP_ATOMIC_LOAD = 227,
    OP_ATOMIC_STORE = 228,
    OP_ATOMIC_XOR = 242,
    OP_PHI = 245,
    OP_LOOP_MERGE = 246,
    OP_SELECTION_MERGE = 247,
    OP_LABEL = 248,
    OP_BRANCH = 249,
    OP_BRANCH_CONDITIONAL = 250,
    OP_RETURN = 253,
    OP_RETURN_VALUE = 254,
    OP_UNREACHABLE = 255,
};

enum {
    GLSL_S_ABS = 5,
    GLSL_INVERSE_SQRT = 32,
    GLSL_F_MIN = 37,
    GLSL_U_MIN = 38,
    GLSL_S_MIN = 39,
    GLSL_U_MAX = 41,
    GLSL_S_MAX = 42,
    GLSL_S_CLAMP = 45,
    GLSL_FMA = 50,
    GLSL_FIND_LSB = 73,
    GLSL_FIND_U_MSB = 75,
};

static inline uint32_t opcode_of(const uint32_t *instruction) {
    return instruction[0] & 0xffffU;
}

static inline uint32_t length_of(const uint32_t *instruction) {
    return instruction[0] >> 16U;
}

static inline const uint32_t *after(const uint32_t *instruction) {
    return instruction + length_of(instruction);
}

#endif
