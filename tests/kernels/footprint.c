#include "kernels/footprint.h"

#include <stdlib.h>

#include "support/testing.h"

/* Numbers from the SPIR-V specification. */
enum {
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TRUE = 41,
    OP_FALSE = 42,
    OP_CONSTANT = 43,
    OP_COMPOSITE = 44,
    OP_SPEC_TRUE = 48,
    OP_SPEC_FALSE = 49,
    OP_SPEC_CONSTANT = 50,
    OP_SPEC_COMPOSITE = 51,
    OP_SPEC_OPERATION = 52,
    OP_FUNCTION = 54,
    OP_VARIABLE = 59,
    OP_DECORATE = 71,
    OP_EXTRACT = 81,
    OP_ADD = 128,
    OP_SUBTRACT = 130,
    OP_MULTIPLY = 132,
    OP_UNSIGNED_DIVIDE = 134,
    OP_SIGNED_DIVIDE = 135,
    OP_UNSIGNED_MODULO = 137,
    OP_SIGNED_MODULO = 139,
    OP_OR = 166,
    OP_AND = 167,
    OP_NOT = 168,
    OP_SELECT = 169,
    OP_EQUAL = 170,
    OP_NOT_EQUAL = 171,
    OP_GREATER = 172, /* Then signed; then at least, less and at most, each unsigned and signed. */
    OP_SIGNED_AT_MOST = 179,
    OP_SHIFT_RIGHT = 194,
    OP_SHIFT_RIGHT_SIGNED = 195,
    OP_SHIFT_LEFT = 196,
    OP_BIT_OR = 197,
    OP_BIT_AND = 199,
    OP_BIT_NOT = 200,
};
enum { HEADER_WORDS = 5, MODE_LOCAL_SIZE = 17, STORAGE_WORKGROUP = 4, STORAGE_PRIVATE = 6, STORAGE_FUNCTION = 7 };
enum { DECORATION_SPEC_ID = 1, DECORATION_ARRAY_STRIDE = 6, DECORATION_BUILT_IN = 11, BUILT_IN_WORKGROUP_SIZE = 25 };

/* What an identifier stands for: a constant's value, or a type's bytes. */
typedef struct entry {
    const uint32_t *instruction;
    uint32_t value;
    bool known;
    bool specialized, is_group_size, has_stride;
} entry;

static bool compare(uint32_t operation, uint32_t a, uint32_t b) {
    const bool is_signed = (operation - OP_GREATER) % 2 == 1;
    const int64_t difference = is_signed ? (int64_t)(int32_t)a - (int32_t)b : (int64_t)a - b;
    const bool results[] = {difference > 0, difference >= 0, difference < 0, difference <= 0};
    return results[(operation - OP_GREATER) / 2];
}

static bool calculate(uint32_t operation, uint32_t a, uint32_t b, uint32_t *result) {
    const int64_t divisor = b != 0 ? (int32_t)b : 1;
    const struct {
        uint32_t operation, result;
    } results[] = {{OP_ADD, a + b},
                   {OP_SUBTRACT, a - b},
                   {OP_MULTIPLY, a * b},
                   {OP_UNSIGNED_DIVIDE, a / (uint32_t)divisor},
                   {OP_SIGNED_DIVIDE, (uint32_t)((int32_t)a / divisor)},
                   {OP_UNSIGNED_MODULO, a % (uint32_t)divisor},
                   {OP_SIGNED_MODULO, (uint32_t)((int32_t)a % divisor)},
                   {OP_OR, a | b},
                   {OP_AND, a & b},
                   {OP_NOT, a == 0},
                   {OP_EQUAL, a == b},
                   {OP_NOT_EQUAL, a != b},
                   {OP_SHIFT_RIGHT, a >> b % 32},
                   {OP_SHIFT_RIGHT_SIGNED, (uint32_t)((int32_t)a >> b % 32)},
                   {OP_SHIFT_LEFT, a << b % 32},
                   {OP_BIT_OR, a | b},
                   {OP_BIT_AND, a & b},
                   {OP_BIT_NOT, ~a}};
    for (int i = 0; i < COUNT(results); i++) {
        if (results[i].operation == operation) {
            *result = results[i].result;
            return true;
        }
    }
    const bool compares = operation >= OP_GREATER && operation <= OP_SIGNED_AT_MOST;
    *result = compares && compare(operation, a, b);
    return compares;
}

static entry evaluate(const entry *ids, const uint32_t *words) {
    const uint32_t operation = words[3];
    const entry *a = &ids[words[4]];
    if (operation == OP_EXTRACT) {
        return a->instruction != NULL ? ids[a->instruction[3 + words[5]]] : (entry){0};
    }
    if (operation == OP_SELECT) {
        return a->known ? ids[words[a->value != 0 ? 5 : 6]] : (entry){0};
    }
    const entry *b = words[0] >> 16 == 6 ? &ids[words[5]] : a;
    entry result = {0};
    result.known = a->known && b->known && calculate(operation, a->value, b->value, &result.value);
    return result;
}

static void read_constant(entry *ids, const uint32_t *words) {
    const uint32_t opcode = words[0] & 0xffff;
    entry *result = &ids[words[2]];
    if (opcode == OP_SPEC_OPERATION) {
        *result = evaluate(ids, words);
    } else if (opcode == OP_COMPOSITE || opcode == OP_SPEC_COMPOSITE) {
        result->instruction = words;
    } else if (opcode == OP_CONSTANT || opcode == OP_SPEC_CONSTANT) {
        result->value = result->specialized ? result->value : words[3];
        result->known = true;
    } else {
        result->value = result->specialized ? result->value != 0 : opcode == OP_TRUE || opcode == OP_SPEC_TRUE;
        result->known = true;
    }
}

static void read_type(entry *ids, const uint32_t *words) {
    const uint32_t opcode = words[0] & 0xffff;
    entry type = {.value = 4, .known = opcode == OP_TYPE_BOOL};
    if (opcode == OP_TYPE_INT || opcode == OP_TYPE_FLOAT) {
        type = (entry){.value = words[2] / 8, .known = true};
    } else if (opcode == OP_TYPE_VECTOR) {
        type = (entry){.value = ids[words[2]].value * (words[3] == 3 ? 4 : words[3]), .known = true};
    } else if (opcode == OP_TYPE_ARRAY) {
        type.value = ids[words[2]].value * ids[words[3]].value;
        type.has_stride = ids[words[1]].has_stride || ids[words[2]].has_stride;
        type.known = ids[words[2]].known && ids[words[3]].known && ids[words[3]].value > 0;
    } else if (opcode == OP_TYPE_POINTER) {
        type = ids[words[3]];
    } else if (opcode == OP_TYPE_STRUCT) {
        type = (entry){.known = true};
        for (uint32_t member = 2; member < words[0] >> 16; member++) {
            type.value += ids[words[member]].value;
            type.has_stride = type.has_stride || ids[words[member]].has_stride;
            type.known = type.known && ids[words[member]].known;
        }
    }
    ids[words[1]] = type;
}

static void read_capability(vkp_footprint *footprint, uint32_t capability) {
    enum { MATRIX = 0, SHADER = 1, IMAGE_QUERY = 50, SUBGROUP_BASIC = 61, SUBGROUP_LAST = 68 };
    enum { STORAGE_16 = 4433, STORAGE_8 = 4448 };
    if (capability > SUBGROUP_BASIC && capability <= SUBGROUP_LAST) {
        footprint->subgroups = true;
    } else if (capability != STORAGE_16 && capability != STORAGE_8 && capability != MATRIX && capability != SHADER &&
               capability != IMAGE_QUERY && capability != SUBGROUP_BASIC) {
        footprint->other_features = true;
    }
}

static uint64_t known_value(const entry *id, const vkp_pass *pass) {
    if (!id->known) {
        vkp_test_fail("a size in %s is 0, or needs an operation that this test lacks", pass->shader->name);
    }
    return id->value;
}

static bool has_no_layout(uint32_t storage) {
    return storage == STORAGE_WORKGROUP || storage == STORAGE_PRIVATE || storage == STORAGE_FUNCTION;
}

static void read_instruction(vkp_footprint *footprint, entry *ids, const uint32_t *words, const vkp_pass *pass) {
    const uint32_t opcode = words[0] & 0xffff;
    if (opcode == OP_CAPABILITY) {
        read_capability(footprint, words[1]);
    } else if (opcode == OP_EXECUTION_MODE && words[2] == MODE_LOCAL_SIZE) {
        footprint->invocations = (uint64_t)words[3] * words[4] * words[5];
    } else if (opcode == OP_DECORATE && words[2] == DECORATION_SPEC_ID) {
        assert_true(words[3] < PASS_CONSTANTS);
        ids[words[1]] = (entry){.value = pass->constants[words[3]], .specialized = true};
    } else if (opcode == OP_DECORATE && words[2] == DECORATION_BUILT_IN) {
        ids[words[1]].is_group_size = words[3] == BUILT_IN_WORKGROUP_SIZE;
    } else if (opcode == OP_DECORATE && words[2] == DECORATION_ARRAY_STRIDE) {
        ids[words[1]].has_stride = true;
    } else if (opcode >= OP_TYPE_BOOL && opcode <= OP_TYPE_POINTER) {
        read_type(ids, words);
        footprint->stray_stride |= opcode == OP_TYPE_POINTER && has_no_layout(words[2]) && ids[words[1]].has_stride;
    } else if (opcode >= OP_TRUE && opcode <= OP_SPEC_OPERATION) {
        read_constant(ids, words);
        if (ids[words[2]].is_group_size && opcode != OP_SPEC_OPERATION) {
            footprint->invocations = known_value(&ids[words[3]], pass) * known_value(&ids[words[4]], pass) *
                                     known_value(&ids[words[5]], pass);
        }
    } else if (opcode == OP_VARIABLE && words[3] == STORAGE_WORKGROUP) {
        footprint->shared_bytes += known_value(&ids[words[1]], pass);
    }
}

vkp_footprint vkp_footprint_of(const vkp_pass *pass) {
    const uint32_t *module = pass->shader->words;
    entry *ids = vkp_test_allocate(module[3] * sizeof *ids);
    vkp_footprint footprint = {0};
    for (const uint32_t *words = module + HEADER_WORDS; (words[0] & 0xffff) != OP_FUNCTION; words += words[0] >> 16) {
        read_instruction(&footprint, ids, words, pass);
    }
    free(ids);
    return footprint;
}
