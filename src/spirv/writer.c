/* Writes the live nodes as a module, with the source's names and decorations for the declarations that are left. */
#include <string.h>

#include "spirv/evaluator.h"

static bool has_result(const spv_node *node) {
    return node->type != 0 || node->section <= SECTION_GLOBAL;
}

static uint32_t number_nodes(spv_program *program) {
    uint32_t bound = 1;
    for (uint32_t i = 1; i < program->count; i++) {
        spv_node *node = &program->nodes[i];
        node->id = node->live && has_result(node) ? bound++ : 0;
    }
    return bound;
}

/* The new id of one of the source's declarations, or 0 if it is gone. */
static uint32_t new_id(const spv_evaluator *evaluator, uint32_t id) {
    return evaluator->program.nodes[evaluator->ids[id].node].id;
}

static uint32_t *copy(spv_evaluator *evaluator, const uint32_t *instruction, spv_words *module) {
    const uint32_t length = length_of(instruction);
    return memcpy(take_words(&evaluator->program, module, length), instruction, length * sizeof *instruction);
}

static void write_entry_point(spv_evaluator *evaluator, const uint32_t *instruction, spv_words *module) {
    uint32_t *words = copy(evaluator, instruction, module);
    words[2] = new_id(evaluator, instruction[2]);
    const uint32_t interface = 4 + (uint32_t)(strlen((const char *)(instruction + 3)) / sizeof *instruction);
    uint32_t length = interface;
    for (uint32_t i = interface; i < length_of(instruction); i++) {
        words[length] = new_id(evaluator, instruction[i]);
        length += words[length] != 0;
    }
    words[0] = length << 16U | OP_ENTRY_POINT;
    module->count -= length_of(instruction) - length;
}

static void write_about(spv_evaluator *evaluator, const uint32_t *instruction, spv_words *module) {
    if (new_id(evaluator, instruction[1]) == 0) {
        return;
    }
    uint32_t *words = copy(evaluator, instruction, module);
    words[1] = new_id(evaluator, instruction[1]);
    if (opcode_of(words) == OP_EXECUTION_MODE && words[2] == MODE_LOCAL_SIZE && evaluator->group_size) {
        for (uint32_t i = 0; i < 3; i++) {
            words[3 + i] = bits_of(&evaluator->program, leaves_of(evaluator, evaluator->group_size)[i]);
        }
    }
}

/* These two give sizes of element in bytes, as bits. */
static uint32_t narrow_storage_asked(const uint32_t *instruction) {
    if (opcode_of(instruction) != OP_EXTENSION) {
        return narrow_storage_of(instruction[1]);
    }
    const char *name = (const char *)(instruction + 1);
    return strstr(name, "_8bit_storage") ? 1 : strstr(name, "_16bit_storage") ? 2 : 0;
}

static uint32_t narrow_types(const spv_program *program) {
    uint32_t sizes = 0;
    for (uint32_t i = 1; i < program->count; i++) {
        if (program->nodes[i].live && program->nodes[i].opcode == OP_TYPE_INT) {
            sizes |= (operands_of(program, i)[0] - LITERAL) / 8 & 3;
        }
    }
    return sizes;
}

static void write_preamble(spv_evaluator *evaluator, spv_words *module) {
    const uint32_t narrow = narrow_types(&evaluator->program);
    for (const uint32_t *instruction = evaluator->source + HEADER_WORDS;; instruction = after(instruction)) {
        switch (opcode_of(instruction)) {
        case OP_SOURCE:
        case OP_SOURCE_EXTENSION:
            break;
        case OP_CAPABILITY:
        case OP_EXTENSION:
            if ((narrow_storage_asked(instruction) & ~narrow) == 0) {
                copy(evaluator, instruction, module);
            }
            break;
        case OP_MEMORY_MODEL:
            copy(evaluator, instruction, module);
            break;
        case OP_ENTRY_POINT:
            write_entry_point(evaluator, instruction, module);
            break;
        case OP_EXT_INST_IMPORT:
        case OP_EXECUTION_MODE:
        case OP_NAME:
        case OP_MEMBER_NAME:
        case OP_DECORATE:
        case OP_MEMBER_DECORATE:
            write_about(evaluator, instruction, module);
            break;
        default:
            return;
        }
    }
}

static void write_node(spv_program *program, uint32_t index, spv_words *module) {
    const spv_node *node = &program->nodes[index];
    uint32_t opcode = node->opcode, count = node->count;
    if (opcode == OP_CONSTANT && node->type == program->truth) {
        opcode = bits_of(program, index) ? OP_CONSTANT_TRUE : OP_CONSTANT_FALSE;
        count = 0;
    }
    const uint32_t length = 1U + (node->type != 0) + has_result(node) + count;
    uint32_t *word = take_words(program, module, length);
    *word++ = length << 16U | opcode;
    if (node->type) {
        *word++ = program->nodes[node->type].id;
    }
    if (has_result(node)) {
        *word++ = node->id;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t operand = operands_of(program, index)[i];
        if (opcode == OP_CONSTANT) {
            word[i] = operand;
        } else {
            word[i] = operand >= LITERAL ? operand - LITERAL : program->nodes[operand].id;
        }
    }
}

void vkp_spv_write(spv_evaluator *evaluator, spv_words *module) {
    spv_program *program = &evaluator->program;
    uint32_t *header = take_words(program, module, HEADER_WORDS);
    copy_leaves(header, evaluator->source, HEADER_WORDS);
    header[HEADER_ID_BOUND] = number_nodes(program);
    write_preamble(evaluator, module);
    for (uint32_t i = 1; i < program->count; i++) {
        if (program->nodes[i].live && program->nodes[i].precise) {
            const uint32_t decoration[] = {3U << 16U | OP_DECORATE, program->nodes[i].id, DECORATION_NO_CONTRACTION};
            copy(evaluator, decoration, module);
        }
    }
    for (uint32_t section = SECTION_GLOBAL; section <= SECTION_BODY; section++) {
        for (uint32_t i = 1; i < program->count; i++) {
            if (program->nodes[i].live && program->nodes[i].section == section) {
                write_node(program, i, module);
            }
        }
    }
}
