/* Integer and Boolean operations whose result is known. Where SPIR-V leaves a result undefined, any value serves. */
#include "spirv/program.h"

/* Extended instructions are folded under opcodes of their own. */
enum { GLSL = 0x1000 };

static uint32_t signed_modulo(int64_t x, int64_t y) {
    return y ? (uint32_t)((x % y + y) % y) : 0;
}

static bool compare(uint32_t opcode, uint32_t a, uint32_t b) {
    const bool is_signed = (opcode - OP_U_GREATER) % 2 != 0;
    const int64_t x = is_signed ? (int32_t)a : (int64_t)a, y = is_signed ? (int32_t)b : (int64_t)b;
    switch (opcode - is_signed) {
    case OP_U_GREATER:
        return x > y;
    case OP_U_GREATER_OR_EQUAL:
        return x >= y;
    case OP_U_LESS:
        return x < y;
    default:
        return x <= y;
    }
}

static uint32_t signed_min(uint32_t a, uint32_t b) {
    return (int32_t)a < (int32_t)b ? a : b;
}

static uint32_t signed_max(uint32_t a, uint32_t b) {
    return (int32_t)a > (int32_t)b ? a : b;
}

/* Negative if the operation is left to the driver. */
static int64_t compute(uint32_t opcode, uint32_t a, uint32_t b, uint32_t c) {
    const int64_t x = (int32_t)a, y = (int32_t)b;
    /* clang-format off */
    switch (opcode) {
    case OP_BITCAST: return a;
    case OP_S_NEGATE: return 0U - a;
    case OP_NOT: return ~a;
    case OP_LOGICAL_NOT: return !a;
    case OP_I_ADD: return (uint32_t)(a + b);
    case OP_I_SUB: return (uint32_t)(a - b);
    case OP_I_MUL: return (uint32_t)(a * b);
    case OP_U_DIV: return b ? a / b : 0;
    case OP_S_DIV: return y ? (uint32_t)(x / y) : 0;
    case OP_U_MOD: return b ? a % b : 0;
    case OP_S_MOD: return signed_modulo(x, y);
    case OP_SHIFT_LEFT: return (uint32_t)(a << b % 32);
    case OP_SHIFT_RIGHT_LOGICAL: return a >> b % 32;
    case OP_SHIFT_RIGHT_ARITHMETIC: return (uint32_t)((uint64_t)x >> b % 32);
    case OP_BITWISE_OR: case OP_LOGICAL_OR: return a | b;
    case OP_BITWISE_AND: case OP_LOGICAL_AND: return a & b;
    case OP_BITWISE_XOR: return a ^ b;
    case OP_I_EQUAL: case OP_LOGICAL_EQUAL: return a == b;
    case OP_I_NOT_EQUAL: case OP_LOGICAL_NOT_EQUAL: return a != b;
    case GLSL + GLSL_S_ABS: return signed_max(a, 0U - a);
    case GLSL + GLSL_U_MIN: return a < b ? a : b;
    case GLSL + GLSL_U_MAX: return a > b ? a : b;
    case GLSL + GLSL_S_MIN: return signed_min(a, b);
    case GLSL + GLSL_S_MAX: return signed_max(a, b);
    case GLSL + GLSL_S_CLAMP: return signed_min(signed_max(a, b), c);
    default: return opcode >= OP_U_GREATER && opcode <= OP_S_LESS_OR_EQUAL ? compare(opcode, a, b) : -1;
    }
    /* clang-format on */
}

static uint32_t fold_constants(spv_program *program, const spv_operation *operation) {
    const bool extended = operation->opcode == OP_EXT_INST;
    const uint32_t first = extended ? 2 : 0;
    uint32_t bits[3] = {0};
    for (uint32_t i = first; i < operation->count; i++) {
        if (i - first == 3 || !is_constant(program, operation->operands[i])) {
            return 0;
        }
        bits[i - first] = bits_of(program, operation->operands[i]);
    }
    const uint32_t opcode = extended ? GLSL + (operation->operands[1] & ~LITERAL) : operation->opcode;
    const int64_t result = compute(opcode, bits[0], bits[1], bits[2]);
    return result < 0 ? 0 : vkp_spv_constant(program, operation->type, (uint32_t)result);
}

static uint32_t cast(spv_program *program, uint32_t type, uint32_t node) {
    if (program->nodes[node].opcode == OP_BITCAST) {
        node = operands_of(program, node)[0];
    }
    if (program->nodes[node].type == type) {
        return node;
    }
    return vkp_spv_share(program, SECTION_BODY, OPERATION(OP_BITCAST, type, node));
}

static bool holds(const spv_program *program, uint32_t node, uint32_t bits) {
    return is_constant(program, node) && bits_of(program, node) == bits;
}

/* An operation that commutes, with an operand that changes nothing or that decides alone. */
static uint32_t fold_commuting(spv_program *program, const spv_operation *operation, uint32_t neutral,
                               uint32_t deciding) {
    for (uint32_t i = 0; i < 2; i++) {
        if (holds(program, operation->operands[i], neutral)) {
            return cast(program, operation->type, operation->operands[1 - i]);
        }
        if (holds(program, operation->operands[i], deciding)) {
            return vkp_spv_constant(program, operation->type, deciding);
        }
    }
    return 0;
}

/* glslang writes `a && b` and `a || b` as selections, which drivers would compute in integers. */
static uint32_t fold_selection(spv_program *program, uint32_t condition, uint32_t yes, uint32_t no) {
    if (is_constant(program, condition)) {
        return bits_of(program, condition) ? yes : no;
    }
    const bool negates = program->nodes[condition].opcode == OP_LOGICAL_NOT && operands_of(program, condition)[0] == no;
    if (yes == no || (condition != no && !negates)) {
        return yes == no ? yes : 0;
    }
    if (is_constant(program, yes)) {
        return (bits_of(program, yes) != 0) == negates ? yes : no;
    }
    return vkp_spv_share(program, SECTION_BODY,
                         OPERATION(negates ? OP_LOGICAL_OR : OP_LOGICAL_AND, program->truth, no, yes));
}

static uint32_t fold_identity(spv_program *program, const spv_operation *operation) {
    const uint32_t *operands = operation->operands, type = operation->type;
    switch (operation->opcode) {
    case OP_BITCAST:
        return cast(program, type, operands[0]);
    case OP_SELECT:
        return fold_selection(program, operands[0], operands[1], operands[2]);
    case OP_I_ADD:
    case OP_BITWISE_XOR:
        return fold_commuting(program, operation, 0, 0);
    case OP_I_MUL:
    case OP_LOGICAL_AND:
        return fold_commuting(program, operation, 1, 0);
    case OP_LOGICAL_OR:
        return fold_commuting(program, operation, 0, 1);
    case OP_BITWISE_OR:
        return fold_commuting(program, operation, 0, UINT32_MAX);
    case OP_BITWISE_AND:
        return fold_commuting(program, operation, UINT32_MAX, 0);
    case OP_I_SUB:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT_LOGICAL:
    case OP_SHIFT_RIGHT_ARITHMETIC:
        return holds(program, operands[1], 0) ? cast(program, type, operands[0]) : 0;
    case OP_U_DIV:
    case OP_S_DIV:
        return holds(program, operands[1], 1) ? cast(program, type, operands[0]) : 0;
    case OP_U_MOD:
    case OP_S_MOD:
        return holds(program, operands[1], 1) ? vkp_spv_constant(program, type, 0) : 0;
    case OP_U_LESS:
    case OP_U_GREATER_OR_EQUAL:
        return holds(program, operands[1], 0) ? vkp_spv_constant(program, type, operation->opcode != OP_U_LESS) : 0;
    default:
        return 0;
    }
}

uint32_t vkp_spv_fold(spv_program *program, const spv_operation *operation) {
    uint32_t known = fold_constants(program, operation);
    if (!known) {
        known = fold_identity(program, operation);
    }
    return known ? known : vkp_spv_share(program, SECTION_BODY, operation);
}
