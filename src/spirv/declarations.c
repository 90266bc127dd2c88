/* The source's types, constants and global variables, and an index of its functions. */
#include "spirv/evaluator.h"

enum { MAX_TYPE_OPERANDS = 64 };

static void note_decoration(spv_evaluator *evaluator, const uint32_t *instruction) {
    spv_id *target = &evaluator->ids[instruction[1]];
    if (instruction[2] == DECORATION_SPEC_ID && instruction[3] < evaluator->constant_count) {
        target->option = (uint16_t)(instruction[3] + 1);
    } else if (instruction[2] == DECORATION_NO_CONTRACTION) {
        target->precise = true;
    } else if (instruction[2] == DECORATION_BUILT_IN && instruction[3] == BUILT_IN_WORKGROUP_SIZE) {
        evaluator->group_size = instruction[1];
    }
}

static uint32_t type_operand(const spv_evaluator *evaluator, const uint32_t *instruction, uint32_t i) {
    const uint32_t opcode = opcode_of(instruction), word = instruction[2 + i];
    if (opcode == OP_TYPE_ARRAY && i == 1) {
        return leaves_of(evaluator, word)[0];
    }
    const bool is_type = opcode == OP_TYPE_STRUCT || opcode == OP_TYPE_FUNCTION ||
                         (opcode == OP_TYPE_POINTER ? i == 1 : opcode >= OP_TYPE_VECTOR && i == 0);
    return is_type ? evaluator->ids[word].node : word | LITERAL;
}

static void add_members(spv_evaluator *evaluator, spv_id *type, uint32_t member, uint32_t count) {
    const uint32_t size = evaluator->ids[member].size;
    type->size += count * size;
    type->fits_cells = type->fits_cells && evaluator->ids[member].fits_cells;
    for (uint32_t i = 0; i < count && type->fits_cells; i++) {
        copy_leaves(take_words(&evaluator->program, &evaluator->leaves, size), leaves_of(evaluator, member), size);
    }
}

static void lay_out(spv_evaluator *evaluator, const uint32_t *instruction, spv_id *type) {
    const uint32_t opcode = opcode_of(instruction);
    type->leaves = evaluator->leaves.count;
    type->fits_cells = (opcode >= OP_TYPE_BOOL && opcode <= OP_TYPE_VECTOR) || opcode == OP_TYPE_STRUCT;
    if (opcode == OP_TYPE_VECTOR) {
        add_members(evaluator, type, instruction[2], instruction[3]);
    } else if (opcode == OP_TYPE_ARRAY) {
        add_members(evaluator, type, instruction[2],
                    bits_of(&evaluator->program, *leaves_of(evaluator, instruction[3])));
    } else if (opcode == OP_TYPE_STRUCT) {
        for (uint32_t i = 2; i < length_of(instruction); i++) {
            add_members(evaluator, type, instruction[i], 1);
        }
    } else if (opcode == OP_TYPE_POINTER) {
        type->size = POINTER_LEAVES;
    } else if (opcode != OP_TYPE_VOID) {
        type->size = 1;
        *take_words(&evaluator->program, &evaluator->leaves, 1) = type->node;
    }
}

static void declare_type(spv_evaluator *evaluator, const uint32_t *instruction) {
    const uint32_t opcode = opcode_of(instruction), count = length_of(instruction) - 2;
    if (count > MAX_TYPE_OPERANDS) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    uint32_t operands[MAX_TYPE_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = type_operand(evaluator, instruction, i);
    }
    spv_id *type = &evaluator->ids[instruction[1]];
    type->at = (uint32_t)(instruction - evaluator->source);
    type->node = vkp_spv_add(&evaluator->program, SECTION_GLOBAL, &(spv_operation){opcode, 0, count, operands});
    if (opcode == OP_TYPE_BOOL) {
        evaluator->program.truth = type->node;
    }
    lay_out(evaluator, instruction, type);
}

static void declare_scalar(spv_evaluator *evaluator, const uint32_t *instruction) {
    if (length_of(instruction) > OPERANDS + 1) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    const uint32_t option = evaluator->ids[instruction[RESULT]].option;
    const uint32_t stated =
        length_of(instruction) > OPERANDS ? instruction[OPERANDS] : opcode_of(instruction) == OP_CONSTANT_TRUE;
    *define(evaluator, instruction) = vkp_spv_constant(&evaluator->program, evaluator->ids[instruction[TYPE]].node,
                                                       option ? evaluator->constants[option - 1] : stated);
}

static void declare(spv_evaluator *evaluator, const uint32_t *instruction) {
    const uint32_t opcode = opcode_of(instruction);
    switch (opcode) {
    case OP_CAPABILITY:
    case OP_EXTENSION:
    case OP_MEMORY_MODEL:
    case OP_EXECUTION_MODE:
    case OP_SOURCE:
    case OP_SOURCE_EXTENSION:
    case OP_NAME:
    case OP_MEMBER_NAME:
    case OP_MEMBER_DECORATE:
        break;
    case OP_EXT_INST_IMPORT:
        evaluator->ids[instruction[1]].node = vkp_spv_name(&evaluator->program);
        break;
    case OP_ENTRY_POINT:
        evaluator->main = instruction[2];
        break;
    case OP_DECORATE:
        note_decoration(evaluator, instruction);
        break;
    case OP_CONSTANT_TRUE:
    case OP_CONSTANT_FALSE:
    case OP_CONSTANT:
    case OP_SPEC_CONSTANT:
        declare_scalar(evaluator, instruction);
        break;
    case OP_CONSTANT_COMPOSITE:
    case OP_SPEC_CONSTANT_COMPOSITE:
        vkp_spv_evaluate(evaluator, instruction, OP_COMPOSITE_CONSTRUCT, instruction + OPERANDS);
        break;
    case OP_SPEC_CONSTANT_OP:
        vkp_spv_evaluate(evaluator, instruction, instruction[OPERANDS], instruction + OPERANDS + 1);
        break;
    case OP_VARIABLE:
        vkp_spv_variable(evaluator, instruction);
        break;
    default:
        if (opcode < OP_TYPE_VOID || opcode > OP_TYPE_FUNCTION) {
            vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
        }
        declare_type(evaluator, instruction);
    }
}

void vkp_spv_declare(spv_evaluator *evaluator) {
    const uint32_t *instruction = evaluator->source + HEADER_WORDS;
    for (; opcode_of(instruction) != OP_FUNCTION; instruction = after(instruction)) {
        declare(evaluator, instruction);
    }
    for (; instruction < evaluator->source_end; instruction = after(instruction)) {
        const uint32_t opcode = opcode_of(instruction);
        if (opcode == OP_LABEL || opcode == OP_FUNCTION || opcode == OP_ACCESS_CHAIN) {
            evaluator->ids[instruction[opcode == OP_LABEL ? 1 : RESULT]].at =
                (uint32_t)(instruction - evaluator->source);
        }
    }
}
