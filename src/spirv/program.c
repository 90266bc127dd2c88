#include "spirv/program.h"

void vkp_spv_give_up(spv_program *program, vkp_specialize_status status) {
    longjmp(program->escape, (int)status);
}

uint32_t vkp_spv_add(spv_program *program, spv_section section, const spv_operation *operation) {
    if (program->count == program->capacity) {
        vkp_spv_give_up(program, SPECIALIZE_NEEDS_ROOM);
    }
    program->nodes[program->count] = (spv_node){.opcode = (uint16_t)operation->opcode,
                                                .count = (uint16_t)operation->count,
                                                .section = (uint8_t)section,
                                                .precise = operation->precise,
                                                .type = operation->type,
                                                .operands = program->operands.count,
                                                .scope = section == SECTION_BODY ? program->scope : 0};
    uint32_t *operands = take_words(program, &program->operands, operation->count);
    for (uint32_t i = 0; i < operation->count; i++) {
        operands[i] = operation->operands[i];
    }
    return program->count++;
}

uint32_t vkp_spv_name(spv_program *program) {
    return vkp_spv_add(program, SECTION_NAME, &(spv_operation){0});
}

static bool is_equal(const spv_program *program, uint32_t index, const spv_operation *operation) {
    const spv_node *node = &program->nodes[index];
    if (node->opcode != operation->opcode || node->type != operation->type || node->count != operation->count ||
        node->precise != operation->precise) {
        return false;
    }
    for (uint32_t i = 0; i < operation->count; i++) {
        if (operands_of(program, index)[i] != operation->operands[i]) {
            return false;
        }
    }
    return true;
}

static bool still_holds(const spv_program *program, uint32_t index) {
    const spv_node *node = &program->nodes[index];
    return !program->nodes[node->scope].closed &&
           (node->opcode != OP_LOAD ||
            index >= program->settled_since[memory_of(program, *operands_of(program, index))]);
}

uint32_t vkp_spv_share(spv_program *program, spv_section section, const spv_operation *operation) {
    uint64_t hash = (uint64_t)operation->opcode << 40U | (uint64_t)operation->type << 32U;
    for (uint32_t i = 0; i < operation->count; i++) {
        hash = (hash ^ operation->operands[i]) * 0x9e3779b97f4a7c15U;
    }
    uint32_t *bucket = &program->buckets[(hash >> 48U) * NODE_BUCKETS >> 16U], index = *bucket;
    while (index != 0 && !is_equal(program, index, operation)) {
        index = program->nodes[index].older;
    }
    if (index == 0 || !still_holds(program, index)) {
        index = vkp_spv_add(program, section, operation);
        program->nodes[index].older = *bucket;
        *bucket = index;
    }
    return index;
}

uint32_t vkp_spv_constant(spv_program *program, uint32_t type, uint32_t bits) {
    return vkp_spv_share(program, SECTION_GLOBAL, OPERATION(OP_CONSTANT, type, bits));
}
