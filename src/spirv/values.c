/* Instructions that compute values. Those that work on each component are split into scalars, which fold apart. */
#include "spirv/evaluator.h"

enum { MAX_OPERANDS = 8 };

uint32_t vkp_spv_enter(const spv_evaluator *evaluator, uint32_t *type, uint32_t member) {
    const uint32_t *definition = definition_of(evaluator, *type);
    if (opcode_of(definition) != OP_TYPE_STRUCT) {
        const uint32_t whole = evaluator->ids[*type].size, size = evaluator->ids[definition[2]].size;
        *type = definition[2];
        return (uint64_t)member * size < whole ? member * size : 0; /* Code that never runs may index past the end. */
    }
    uint32_t first = 0;
    for (uint32_t i = 0; i < member; i++) {
        first += evaluator->ids[definition[2 + i]].size;
    }
    *type = definition[2 + member];
    return first;
}

/* 0 for a type that is no composite. */
static uint32_t member_count(const spv_evaluator *evaluator, uint32_t type) {
    const uint32_t *definition = definition_of(evaluator, type);
    if (opcode_of(definition) == OP_TYPE_VECTOR || opcode_of(definition) == OP_TYPE_ARRAY) {
        return evaluator->ids[type].size / evaluator->ids[definition[2]].size;
    }
    return opcode_of(definition) == OP_TYPE_STRUCT ? length_of(definition) - 2 : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the type. */
uint32_t vkp_spv_gather(spv_evaluator *evaluator, uint32_t type, const uint32_t *leaves) {
    const uint32_t count = member_count(evaluator, type);
    if (count == 0) {
        if (leaves[0] == 0) { /* A pointer to cells. */
            vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
        }
        return leaves[0];
    }
    uint32_t *members = take_words(&evaluator->program, &evaluator->leaves, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t member = type;
        const uint32_t first = vkp_spv_enter(evaluator, &member, i);
        members[i] = vkp_spv_gather(evaluator, member, leaves + first);
    }
    evaluator->leaves.count -= count;
    const spv_operation construct = {OP_COMPOSITE_CONSTRUCT, evaluator->ids[type].node, count, members};
    return vkp_spv_share(&evaluator->program, SECTION_BODY, &construct);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the type. */
void vkp_spv_scatter(spv_evaluator *evaluator, uint32_t type, uint32_t node, uint32_t *leaves) {
    const uint32_t count = member_count(evaluator, type);
    leaves[0] = node;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t member = type;
        const uint32_t first = vkp_spv_enter(evaluator, &member, i);
        const spv_operation *extract = OPERATION(OP_COMPOSITE_EXTRACT, evaluator->ids[member].node, node, i | LITERAL);
        vkp_spv_scatter(evaluator, member, vkp_spv_share(&evaluator->program, SECTION_BODY, extract), leaves + first);
    }
}

uint32_t vkp_spv_pick(spv_evaluator *evaluator, const uint32_t *leaves, uint32_t count, uint32_t index) {
    spv_program *program = &evaluator->program;
    if (is_constant(program, index)) {
        return leaves[bits_of(program, index) < count ? bits_of(program, index) : 0];
    }
    uint32_t picked = leaves[0];
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t position = vkp_spv_constant(program, program->nodes[index].type, i);
        const uint32_t here = vkp_spv_fold(program, OPERATION(OP_I_EQUAL, program->truth, index, position));
        picked = vkp_spv_fold(program, OPERATION(OP_SELECT, program->nodes[picked].type, here, leaves[i], picked));
    }
    return picked;
}

static uint32_t path_start(const spv_evaluator *evaluator, uint32_t composite, const uint32_t *path,
                           const uint32_t *end) {
    uint32_t type = definition_of(evaluator, composite)[TYPE], first = 0;
    for (; path < end; path++) {
        first += vkp_spv_enter(evaluator, &type, *path);
    }
    return first;
}

/* False unless the instruction only moves leaves. */
static bool rearrange(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t opcode,
                      const uint32_t *operands) {
    if (opcode < OP_VECTOR_EXTRACT_DYNAMIC || opcode > OP_COMPOSITE_INSERT) {
        return false;
    }
    uint32_t *result = define(evaluator, instruction);
    const uint32_t *end = after(instruction), *first = leaves_of(evaluator, operands[0]);
    const uint32_t size = evaluator->ids[instruction[RESULT]].size, first_size = evaluator->ids[operands[0]].size;
    switch (opcode) {
    case OP_VECTOR_EXTRACT_DYNAMIC:
        *result = vkp_spv_pick(evaluator, first, first_size, *leaves_of(evaluator, operands[1]));
        return true;
    case OP_VECTOR_SHUFFLE:
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t from = operands[2 + i] == UINT32_MAX ? 0 : operands[2 + i];
            result[i] = from < first_size ? first[from] : leaves_of(evaluator, operands[1])[from - first_size];
        }
        return true;
    case OP_COMPOSITE_CONSTRUCT:
        for (; operands < end; result += evaluator->ids[*operands++].size) {
            copy_leaves(result, leaves_of(evaluator, *operands), evaluator->ids[*operands].size);
        }
        return true;
    case OP_COMPOSITE_EXTRACT:
        copy_leaves(result, first + path_start(evaluator, operands[0], operands + 1, end), size);
        return true;
    case OP_COMPOSITE_INSERT:
        copy_leaves(result, leaves_of(evaluator, operands[1]), size);
        copy_leaves(result + path_start(evaluator, operands[1], operands + 2, end), first, first_size);
        return true;
    default:
        return false;
    }
}

static bool between(uint32_t number, uint32_t first, uint32_t last) {
    return number >= first && number <= last;
}

static bool works_by_component(uint32_t opcode, const uint32_t *operands) {
    if (opcode == OP_EXT_INST) {
        return operands[1] <= GLSL_INVERSE_SQRT || between(operands[1], GLSL_F_MIN, GLSL_FMA) ||
               between(operands[1], GLSL_FIND_LSB, GLSL_FIND_U_MSB);
    }
    return between(opcode, OP_CONVERT_F_TO_U, OP_VECTOR_TIMES_SCALAR) || between(opcode, OP_IS_NAN, OP_BIT_COUNT);
}

static void by_component(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t opcode,
                         const uint32_t *operands) {
    uint32_t *result = define(evaluator, instruction), scalars[MAX_OPERANDS];
    const spv_id *id = &evaluator->ids[instruction[RESULT]];
    if (!evaluator->ids[instruction[TYPE]].fits_cells ||
        (opcode == OP_BITCAST && evaluator->ids[operands[0]].size != id->size)) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    spv_operation operation = {opcode == OP_VECTOR_TIMES_SCALAR ? OP_F_MUL : opcode, 0,
                               (uint32_t)(after(instruction) - operands), scalars, id->precise};
    uint32_t first = 0;
    if (opcode == OP_EXT_INST) {
        scalars[first++] = evaluator->ids[operands[0]].node;
        scalars[first++] = operands[1] | LITERAL;
    }
    for (uint32_t leaf = 0; leaf < id->size; leaf++) {
        for (uint32_t i = first; i < operation.count; i++) {
            scalars[i] = leaves_of(evaluator, operands[i])[evaluator->ids[operands[i]].size > 1 ? leaf : 0];
        }
        operation.type = leaves_of(evaluator, instruction[TYPE])[leaf];
        result[leaf] = vkp_spv_fold(&evaluator->program, &operation);
    }
}

static void any_or_all(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t combination) {
    spv_program *program = &evaluator->program;
    const uint32_t *truths = leaves_of(evaluator, instruction[OPERANDS]);
    uint32_t result = truths[0];
    for (uint32_t i = 1; i < evaluator->ids[instruction[OPERANDS]].size; i++) {
        result = vkp_spv_fold(program, OPERATION(combination, program->truth, result, truths[i]));
    }
    *define(evaluator, instruction) = result;
}

static uint32_t whole_operand(spv_evaluator *evaluator, uint32_t opcode, const uint32_t *operands, uint32_t i) {
    if (opcode == OP_EXT_INST && i == 0) {
        return evaluator->ids[operands[0]].node;
    }
    if ((opcode == OP_EXT_INST && i == 1) || (opcode == OP_IMAGE_FETCH && i == 2) ||
        (opcode == OP_IMAGE_WRITE && i == 3)) {
        return operands[i] | LITERAL;
    }
    return vkp_spv_gather(evaluator, definition_of(evaluator, operands[i])[TYPE], leaves_of(evaluator, operands[i]));
}

/* Keeps an instruction as it is. */
static void keep(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t opcode) {
    const bool pure = opcode == OP_EXT_INST || opcode == OP_IMAGE_FETCH || between(opcode, OP_DOT, OP_S_MUL_EXTENDED);
    const bool no_result =
        opcode == OP_IMAGE_WRITE || opcode == OP_ATOMIC_STORE || between(opcode, OP_CONTROL_BARRIER, OP_MEMORY_BARRIER);
    const uint32_t first = no_result ? 1 : OPERANDS, count = length_of(instruction) - first;
    if (!(pure || no_result || between(opcode, OP_ATOMIC_LOAD, OP_ATOMIC_XOR)) || count > MAX_OPERANDS) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    uint32_t operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = whole_operand(evaluator, opcode, instruction + first, i);
    }
    if (!pure) {
        unsettle(&evaluator->program, MEMORY_COMMON);
    }
    if (no_result) {
        vkp_spv_add(&evaluator->program, SECTION_BODY, &(spv_operation){opcode, 0, count, operands});
        return;
    }
    const spv_operation operation = {opcode, evaluator->ids[instruction[TYPE]].node, count, operands,
                                     evaluator->ids[instruction[RESULT]].precise};
    const uint32_t node = (pure ? vkp_spv_share : vkp_spv_add)(&evaluator->program, SECTION_BODY, &operation);
    vkp_spv_scatter(evaluator, instruction[TYPE], node, define(evaluator, instruction));
}

void vkp_spv_evaluate(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t opcode,
                      const uint32_t *operands) {
    if (works_by_component(opcode, operands)) {
        by_component(evaluator, instruction, opcode, operands);
    } else if (opcode == OP_ANY || opcode == OP_ALL) {
        any_or_all(evaluator, instruction, opcode == OP_ANY ? OP_LOGICAL_OR : OP_LOGICAL_AND);
    } else if (!rearrange(evaluator, instruction, opcode, operands)) {
        keep(evaluator, instruction, opcode);
    }
}
