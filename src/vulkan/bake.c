#include "vulkan/bake.h"

#include <string.h>

/* Numbers from the SPIR-V specification. An instruction's first word is its length, then its opcode. */
enum { HEADER_WORDS = 5, HEADER_ID_BOUND = 3, DECORATION_SPEC_ID = 1 };
enum {
    OP_CONSTANT_TRUE = 41,
    OP_CONSTANT_FALSE = 42,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_SPEC_CONSTANT_TRUE = 48,
    OP_SPEC_CONSTANT_FALSE = 49,
    OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_COMPOSITE = 51,
    OP_SPEC_CONSTANT_OP = 52,
    OP_DECORATE = 71,
    OP_COMPOSITE_EXTRACT = 81,
    OP_I_ADD = 128,
    OP_I_SUB = 130,
    OP_I_MUL = 132,
    OP_U_DIV = 134,
    OP_S_DIV = 135,
    OP_LOGICAL_OR = 166,
    OP_LOGICAL_AND = 167,
    OP_LOGICAL_NOT = 168,
    OP_SELECT = 169,
    OP_I_EQUAL = 170,
    OP_I_NOT_EQUAL = 171,
    OP_S_GREATER = 173,
    OP_S_GREATER_OR_EQUAL = 175,
    OP_S_LESS = 177,
    OP_S_LESS_OR_EQUAL = 179,
    OP_BITWISE_OR = 197,
    OP_BITWISE_AND = 199,
};

/* The words of an instruction that defines a constant. */
enum { RESULT = 2, OPERANDS = 3 };

typedef struct baker {
    uint32_t *words;
    uint32_t count;
    uint32_t *places; /* By id: where in `words` that constant is defined, or 0. */
    uint32_t *given;  /* By id: its specialization constant's number plus 1, or 0. */
} baker;

static uint32_t opcode_of(const uint32_t *instruction) {
    return instruction[0] & 0xffffU;
}

static uint32_t length_of(const uint32_t *instruction) {
    return instruction[0] >> 16U;
}

static uint32_t *append(baker *module, const uint32_t *instruction, uint32_t opcode, uint32_t length) {
    uint32_t *copy = memcpy(module->words + module->count, instruction, length * sizeof *instruction);
    copy[0] = length << 16U | opcode;
    if (opcode >= OP_CONSTANT_TRUE && opcode <= OP_CONSTANT_COMPOSITE) {
        module->places[copy[RESULT]] = module->count;
    }
    module->count += length;
    return copy;
}

static bool define_number(baker *module, const uint32_t *instruction, uint32_t value) {
    append(module, instruction, OP_CONSTANT, OPERANDS + 1)[OPERANDS] = value;
    return true;
}

static bool define_truth(baker *module, const uint32_t *instruction, bool value) {
    append(module, instruction, value ? OP_CONSTANT_TRUE : OP_CONSTANT_FALSE, OPERANDS);
    return true;
}

/* Gives the instruction's result the value of the constant `id`. */
static bool define_copy(baker *module, const uint32_t *instruction, uint32_t id) {
    const uint32_t *source = module->words + module->places[id];
    if (module->places[id] == 0 || length_of(source) > length_of(instruction)) {
        return false;
    }
    uint32_t *copy = append(module, instruction, opcode_of(source), length_of(source));
    memcpy(copy + OPERANDS, source + OPERANDS, (length_of(source) - OPERANDS) * sizeof *source);
    return true;
}

/* False unless `id` is a constant of one word, or a truth value. */
static bool scalar(const baker *module, uint32_t id, uint32_t *value) {
    if (module->places[id] == 0) {
        return false;
    }
    const uint32_t *constant = module->words + module->places[id];
    const uint32_t opcode = opcode_of(constant);
    *value = opcode == OP_CONSTANT ? constant[OPERANDS] : opcode == OP_CONSTANT_TRUE;
    return opcode != OP_CONSTANT_COMPOSITE && length_of(constant) <= OPERANDS + 1;
}

/* A choice between two vectors has its condition once for each component. */
static uint32_t without_repeats(const baker *module, uint32_t id) {
    const uint32_t *constant = module->words + module->places[id];
    if (module->places[id] == 0 || opcode_of(constant) != OP_CONSTANT_COMPOSITE) {
        return id;
    }
    for (uint32_t i = OPERANDS + 1; i < length_of(constant); i++) {
        if (constant[i] != constant[OPERANDS]) {
            return id;
        }
    }
    return constant[OPERANDS];
}

/* A division by zero is undefined, so any result serves: it lies in a branch that the constants rule out. */
static bool fold_binary(baker *module, const uint32_t *instruction, uint32_t a, uint32_t b) {
    const int64_t x = (int32_t)a, y = (int32_t)b;
    switch (instruction[OPERANDS]) {
    case OP_I_ADD:
        return define_number(module, instruction, a + b);
    case OP_I_SUB:
        return define_number(module, instruction, a - b);
    case OP_I_MUL:
        return define_number(module, instruction, a * b);
    case OP_U_DIV:
        return define_number(module, instruction, b ? a / b : 0);
    case OP_S_DIV:
        return define_number(module, instruction, y ? (uint32_t)(x / y) : 0);
    case OP_BITWISE_OR:
        return define_number(module, instruction, a | b);
    case OP_BITWISE_AND:
        return define_number(module, instruction, a & b);
    case OP_LOGICAL_OR:
        return define_truth(module, instruction, a || b);
    case OP_LOGICAL_AND:
        return define_truth(module, instruction, a && b);
    case OP_I_EQUAL:
        return define_truth(module, instruction, a == b);
    case OP_I_NOT_EQUAL:
        return define_truth(module, instruction, a != b);
    case OP_S_GREATER:
        return define_truth(module, instruction, x > y);
    case OP_S_GREATER_OR_EQUAL:
        return define_truth(module, instruction, x >= y);
    case OP_S_LESS:
        return define_truth(module, instruction, x < y);
    case OP_S_LESS_OR_EQUAL:
        return define_truth(module, instruction, x <= y);
    default:
        return false;
    }
}

static bool fold(baker *module, const uint32_t *instruction) {
    const uint32_t operation = instruction[OPERANDS], arity = length_of(instruction) - OPERANDS - 1;
    const uint32_t *ids = instruction + OPERANDS + 1;
    if (operation == OP_COMPOSITE_EXTRACT) {
        const uint32_t place = module->places[ids[0]];
        return place != 0 && arity == 2 && define_copy(module, instruction, module->words[place + OPERANDS + ids[1]]);
    }
    uint32_t a = 0, b = 0;
    if (!scalar(module, operation == OP_SELECT ? without_repeats(module, ids[0]) : ids[0], &a)) {
        return false;
    }
    if (operation == OP_SELECT) {
        return define_copy(module, instruction, a ? ids[1] : ids[2]);
    }
    if (operation == OP_LOGICAL_NOT) {
        return define_truth(module, instruction, !a);
    }
    return arity == 2 && scalar(module, ids[1], &b) && fold_binary(module, instruction, a, b);
}

static bool all_plain(const baker *module, const uint32_t *instruction) {
    for (uint32_t i = OPERANDS; i < length_of(instruction); i++) {
        if (module->places[instruction[i]] == 0) {
            return false;
        }
    }
    return true;
}

/* No instruction grows. An expression that is not folded, such as a sum of vectors, is left to the driver. */
static void bake_instruction(baker *module, const vkp_pass *pass, const uint32_t *instruction) {
    const uint32_t opcode = opcode_of(instruction), length = length_of(instruction);
    if (opcode == OP_DECORATE && instruction[2] == DECORATION_SPEC_ID) {
        module->given[instruction[1]] = instruction[3] < PASS_CONSTANTS ? instruction[3] + 1 : 0;
    } else if (opcode == OP_SPEC_CONSTANT) {
        const uint32_t given = module->given[instruction[RESULT]];
        define_number(module, instruction, given ? pass->constants[given - 1] : instruction[OPERANDS]);
    } else if (opcode == OP_SPEC_CONSTANT_TRUE || opcode == OP_SPEC_CONSTANT_FALSE) {
        const uint32_t given = module->given[instruction[RESULT]];
        define_truth(module, instruction, given ? pass->constants[given - 1] != 0 : opcode == OP_SPEC_CONSTANT_TRUE);
    } else if (opcode == OP_SPEC_CONSTANT_COMPOSITE && all_plain(module, instruction)) {
        append(module, instruction, OP_CONSTANT_COMPOSITE, length);
    } else if (opcode != OP_SPEC_CONSTANT_OP || !fold(module, instruction)) {
        append(module, instruction, opcode, length);
    }
}

size_t vkp_bake_room(const vkp_shader *shader) {
    return *shader->bytes / sizeof(uint32_t) + 2 * (size_t)shader->words[HEADER_ID_BOUND];
}

size_t vkp_bake_constants(const vkp_pass *pass, uint32_t *room) {
    const uint32_t *words = pass->shader->words;
    const size_t count = *pass->shader->bytes / sizeof *words;
    baker module = {room, HEADER_WORDS, room + count, room + count + words[HEADER_ID_BOUND]};
    memcpy(room, words, HEADER_WORDS * sizeof *words);
    for (size_t at = HEADER_WORDS; at < count; at += length_of(words + at)) {
        bake_instruction(&module, pass, words + at);
    }
    return module.count * sizeof *words;
}
