#include "liberties/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "spirv/encoding.h"

/* What the library's own specializer has no name for. */
enum { OP_TYPE_FLOAT = 22, OP_F_DIV = 136, GLSL_UNPACK_HALF = 62 };

typedef struct rewriter {
    vkp_liberties liberties;
    vkp_words declarations, functions;
    uint32_t next_id;
    uint32_t glsl, bool_type, uint_type, float_type, float_vectors[5]; /* Ids, or 0. Vectors are by their length. */
} rewriter;

static void append(vkp_words *to, const uint32_t *words, size_t count) {
    if (to->count + count > to->capacity) {
        to->capacity = 2 * (to->count + count);
        uint32_t *grown = realloc(to->at, to->capacity * sizeof *words);
        if (!grown) {
            abort();
        }
        to->at = grown;
    }
    for (size_t i = 0; i < count; i++) {
        to->at[to->count++] = words[i];
    }
}

static void emit(vkp_words *to, uint32_t opcode, const uint32_t *words, size_t count) {
    append(to, &(uint32_t){(uint32_t)(count + 1) << 16U | opcode}, 1);
    append(to, words, count);
}

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* Each of these returns the id of a new value. An operand of 0 is left out. */
static uint32_t compute(rewriter *r, uint32_t opcode, uint32_t type, uint32_t a, uint32_t b) {
    emit(&r->functions, opcode, (const uint32_t[]){type, r->next_id, a, b}, b ? 4 : 3);
    return r->next_id++;
}

static uint32_t constant(rewriter *r, uint32_t value) {
    emit(&r->declarations, OP_CONSTANT, WORDS(r->uint_type, r->next_id, value));
    return r->next_id++;
}

static uint32_t component(rewriter *r, uint32_t vector, uint32_t index) {
    emit(&r->functions, OP_COMPOSITE_EXTRACT, WORDS(r->float_type, r->next_id, vector, index));
    return r->next_id++;
}

static uint32_t choose(rewriter *r, uint32_t condition, uint32_t if_true, uint32_t if_false) {
    emit(&r->functions, OP_SELECT, WORDS(r->uint_type, r->next_id, condition, if_true, if_false));
    return r->next_id++;
}

static uint32_t masked(rewriter *r, uint32_t word, uint32_t mask) {
    return compute(r, OP_BITWISE_AND, r->uint_type, word, constant(r, mask));
}

static uint32_t has_any(rewriter *r, uint32_t word, uint32_t mask) {
    const uint32_t bits = masked(r, word, mask);
    return compute(r, OP_I_NOT_EQUAL, r->bool_type, bits, constant(r, 0));
}

/* Zero, NaN, infinities and the quotients next to them stay as they are. */
static uint32_t inexact_quotient_bits(rewriter *r, uint32_t dividend, uint32_t divisor) {
    const uint32_t bits =
        compute(r, OP_BITCAST, r->uint_type, compute(r, OP_F_DIV, r->float_type, dividend, divisor), 0);
    const uint32_t exponent = masked(r, bits, 0x7f800000);
    const uint32_t not_tiny = compute(r, OP_U_GREATER, r->bool_type, exponent, constant(r, 0x00800000));
    const uint32_t not_huge = compute(r, OP_U_LESS, r->bool_type, exponent, constant(r, 0x7f000000));
    const uint32_t ordinary = compute(r, OP_LOGICAL_AND, r->bool_type, not_tiny, not_huge);
    const uint32_t has_fraction = has_any(r, compute(r, OP_BITCAST, r->uint_type, divisor, 0), 0x007fffff);
    const uint32_t moved = compute(r, OP_I_ADD, r->uint_type, bits, constant(r, (uint32_t)r->liberties.division_error));
    return choose(r, compute(r, OP_LOGICAL_AND, r->bool_type, ordinary, has_fraction), moved, bits);
}

static void divide_inexactly(rewriter *r, const uint32_t *division) {
    const uint32_t type = division[TYPE], *operands = division + OPERANDS;
    if (type == r->float_type) {
        const uint32_t bits = inexact_quotient_bits(r, operands[0], operands[1]);
        emit(&r->functions, OP_BITCAST, WORDS(type, division[RESULT], bits));
        return;
    }
    uint32_t vector[2 + 4] = {type, division[RESULT]}, length = 2;
    while (r->float_vectors[length] != type) {
        if (++length > 4) { /* Only 32-bit floats are known here. */
            abort();
        }
    }
    for (uint32_t i = 0; i < length; i++) {
        const uint32_t dividend = component(r, operands[0], i);
        const uint32_t bits = inexact_quotient_bits(r, dividend, component(r, operands[1], i));
        vector[2 + i] = compute(r, OP_BITCAST, r->float_type, bits, 0);
    }
    emit(&r->functions, OP_COMPOSITE_CONSTRUCT, vector, 2 + length);
}

/* A half without an exponent loses its fraction. */
static void unpack_flushing(rewriter *r, const uint32_t *unpacking) {
    uint32_t word = unpacking[OPERANDS + 2];
    for (uint32_t shift = 0; shift <= 16; shift += 16) {
        const uint32_t is_normal = has_any(r, word, 0x7c00U << shift);
        word = choose(r, is_normal, word, masked(r, word, ~(0x03ffU << shift)));
    }
    emit(&r->functions, OP_EXT_INST, WORDS(unpacking[TYPE], unpacking[RESULT], r->glsl, GLSL_UNPACK_HALF, word));
}

static void note_declaration(rewriter *r, const uint32_t *words) {
    const uint32_t opcode = opcode_of(words), id = words[1];
    if (opcode == OP_EXT_INST_IMPORT && strcmp((const char *)(words + 2), "GLSL.std.450") == 0) {
        r->glsl = id;
    } else if (opcode == OP_TYPE_BOOL) {
        r->bool_type = id;
    } else if (opcode == OP_TYPE_INT && words[2] == 32 && words[3] == 0) {
        r->uint_type = id;
    } else if (opcode == OP_TYPE_FLOAT && words[2] == 32) {
        r->float_type = id;
    } else if (opcode == OP_TYPE_VECTOR && words[2] == r->float_type) {
        r->float_vectors[words[3]] = id;
    }
}

/* A module may declare each type only once. */
static void declare_missing_types(rewriter *r) {
    if (!r->bool_type) {
        r->bool_type = r->next_id++;
        emit(&r->declarations, OP_TYPE_BOOL, WORDS(r->bool_type));
    }
    if (!r->uint_type) {
        r->uint_type = r->next_id++;
        emit(&r->declarations, OP_TYPE_INT, WORDS(r->uint_type, 32, 0));
    }
}

vkp_words vkp_take_liberties(const uint32_t *code, size_t count, vkp_liberties liberties) {
    rewriter r = {liberties, .next_id = code[HEADER_ID_BOUND]};
    const uint32_t *at = code + HEADER_WORDS;
    for (; opcode_of(at) != OP_FUNCTION; at = after(at)) {
        note_declaration(&r, at);
    }
    append(&r.declarations, code, (size_t)(at - code));
    declare_missing_types(&r);
    for (; at < code + count; at = after(at)) {
        if (liberties.division_error != 0 && opcode_of(at) == OP_F_DIV) {
            divide_inexactly(&r, at);
        } else if (liberties.flushes_halves && opcode_of(at) == OP_EXT_INST && at[OPERANDS] == r.glsl &&
                   at[OPERANDS + 1] == GLSL_UNPACK_HALF) {
            unpack_flushing(&r, at);
        } else {
            append(&r.functions, at, length_of(at));
        }
    }
    vkp_words module = r.declarations;
    append(&module, r.functions.at, r.functions.count);
    free(r.functions.at);
    module.at[HEADER_ID_BOUND] = r.next_id;
    return module;
}
