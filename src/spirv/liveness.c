/* Finds the nodes that the program needs. A store to an invocation's own variable counts only if something reads it. */
#include "spirv/program.h"

/* The invocation's own variable that a node stores to, or null. */
static spv_node *own_target(const spv_program *program, uint32_t index) {
    if (program->nodes[index].opcode != OP_STORE || memory_of(program, operands_of(program, index)[0]) != MEMORY_OWN) {
        return NULL;
    }
    while (program->nodes[index].opcode != OP_VARIABLE) {
        index = operands_of(program, index)[0];
    }
    return &program->nodes[index];
}

static bool has_effect(const spv_node *node) {
    return (node->section >= SECTION_ENTRY && node->type == 0) || node->opcode == OP_FUNCTION ||
           (node->opcode >= OP_ATOMIC_LOAD && node->opcode <= OP_ATOMIC_XOR);
}

/* True if it revives a variable that is `closed`, which here means that a store to it was passed over. */
static bool mark_operands(spv_program *program, uint32_t index) {
    const spv_node *node = &program->nodes[index];
    bool revived = false;
    program->nodes[node->type].live = true;
    for (uint32_t i = 0; i < node->count && node->opcode != OP_CONSTANT; i++) {
        const uint32_t operand = operands_of(program, index)[i];
        if (operand < LITERAL && !program->nodes[operand].live) {
            spv_node *needed = &program->nodes[operand];
            needed->live = true;
            revived = revived || (needed->opcode == OP_VARIABLE && needed->closed);
        }
    }
    return revived;
}

/* Operands come before their uses, so only a store that a later pass of a loop reads needs another sweep. */
void vkp_spv_mark_live(spv_program *program) {
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = program->count - 1; i > 0; i--) {
            spv_node *node = &program->nodes[i], *target = own_target(program, i);
            if (target && !target->live) {
                target->closed = true;
            } else if (node->live || has_effect(node)) {
                node->live = true;
                again = mark_operands(program, i) || again;
            }
        }
    }
}
