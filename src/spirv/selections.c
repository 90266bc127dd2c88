/* What the two arms of a selection do to cells. Each arm starts from the same values, and where the arms only compute a
 * little, both run and OpSelect takes the place of the branch: a driver's time grows with blocks more than with code.
 */
#include "spirv/evaluator.h"

enum { MOST_FLATTENED_OPERATIONS = 24 };

void vkp_spv_begin_selection(spv_evaluator *evaluator, spv_selection *selection, uint32_t condition, uint32_t control) {
    spv_program *program = &evaluator->program;
    vkp_spv_flush_cells(evaluator);
    *selection = (spv_selection){.outer = evaluator->selection,
                                 .first_node = program->count,
                                 .first_change = evaluator->change_count,
                                 .cell_count = evaluator->cell_count,
                                 .block = evaluator->block};
    selection->merge = vkp_spv_name(program);
    selection->arms[0] = vkp_spv_name(program);
    selection->arms[1] = vkp_spv_name(program);
    vkp_spv_add(program, SECTION_BODY, OPERATION(OP_SELECTION_MERGE, 0, selection->merge, control | LITERAL));
    selection->test = vkp_spv_add(
        program, SECTION_BODY, OPERATION(OP_BRANCH_CONDITIONAL, 0, condition, selection->arms[0], selection->arms[1]));
    evaluator->selection = selection;
}

/* A block that gives the second arm a selection of its own. It is not written unless split_arms puts it to use. */
static void prepare_split(spv_program *program, spv_selection *selection) {
    const uint32_t condition = operands_of(program, selection->test)[0];
    selection->between_arms = vkp_spv_name(program);
    vkp_spv_add(program, SECTION_NAME, OPERATION(OP_LABEL, 0, selection->between_arms));
    vkp_spv_add(program, SECTION_NAME, OPERATION(OP_SELECTION_MERGE, 0, selection->merge, LITERAL));
    vkp_spv_add(program, SECTION_NAME,
                OPERATION(OP_BRANCH_CONDITIONAL, 0, condition, selection->merge, selection->arms[1]));
}

static void redirect(spv_program *program, uint32_t node, uint32_t operand, uint32_t label) {
    program->operands.words[program->nodes[node].operands + operand] = label;
}

static void split_arms(spv_program *program, const spv_selection *selection) {
    const uint32_t between = selection->between_arms;
    redirect(program, selection->test - 1, 0, between);
    redirect(program, selection->test, 2, between);
    redirect(program, between - 1, 0, between);
    for (uint32_t i = 1; i <= 3; i++) {
        program->nodes[between + i].section = SECTION_BODY;
    }
}

static bool drop_empty_arm(spv_program *program, const spv_selection *selection) {
    const uint32_t label = program->count - 2, last = program->count - 1;
    if (program->nodes[label].opcode != OP_LABEL || operands_of(program, label)[0] != selection->arms[1] ||
        program->nodes[last].opcode != OP_BRANCH || operands_of(program, last)[0] != selection->merge) {
        return false;
    }
    redirect(program, selection->test, 2, selection->merge);
    program->nodes[label] = program->nodes[last] = (spv_node){.section = SECTION_NAME};
    return true;
}

void vkp_spv_end_arm(spv_evaluator *evaluator, size_t arm) {
    if (arm == 0 && evaluator->avoids_else) {
        prepare_split(&evaluator->program, evaluator->selection);
    }
    for (uint32_t i = evaluator->selection->first_change; i < evaluator->change_count; i++) {
        spv_change *change = &evaluator->changes[i];
        spv_cell *cell = &evaluator->cells[change->cell];
        if (cell->value != change->before.value || cell->scope != change->before.scope) {
            change->arms[arm] = cell->value;
        }
        cell->value = change->before.value;
        cell->scope = change->before.scope;
    }
}

/* A constant place, within its variable, in memory that no other invocation writes. */
static bool can_always_read(const spv_program *program, uint32_t pointer) {
    const uint32_t *chain = operands_of(program, pointer), count = program->nodes[pointer].count;
    uint32_t type = count > 1 ? operands_of(program, program->nodes[chain[0]].type)[1] : 0;
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t opcode = program->nodes[type].opcode, *parts = operands_of(program, type);
        if (!is_constant(program, chain[i]) ||
            (opcode == OP_TYPE_ARRAY && bits_of(program, chain[i]) >= bits_of(program, parts[1]))) {
            return false;
        }
        type = parts[opcode == OP_TYPE_STRUCT ? bits_of(program, chain[i]) : 0];
    }
    return memory_of(program, pointer) != MEMORY_COMMON;
}

/* What a node adds to the cost of running an arm that is not taken. */
static uint32_t cost_of(const spv_program *program, uint32_t index) {
    const uint32_t opcode = program->nodes[index].opcode, *operands = operands_of(program, index);
    const uint32_t forbidden = MOST_FLATTENED_OPERATIONS + 1;
    switch (opcode) {
    case OP_BITCAST:
    case OP_ACCESS_CHAIN:
    case OP_COMPOSITE_CONSTRUCT:
    case OP_COMPOSITE_EXTRACT:
    case OP_LABEL:
    case OP_BRANCH:
    case OP_SELECTION_MERGE:
    case OP_BRANCH_CONDITIONAL:
        return 0;
    case OP_LOAD:
        return can_always_read(program, operands[0]) ? 0 : forbidden;
    case OP_STORE:
        return program->nodes[operands[0]].holds_cell ? 0 : forbidden;
    case OP_EXT_INST:
        return 1;
    default:
        if (opcode >= OP_U_DIV && opcode <= OP_F_MOD) {
            return is_constant(program, operands[1]) && bits_of(program, operands[1]) != 0 ? 2 : forbidden;
        }
        return opcode >= OP_CONVERT_F_TO_U && opcode <= OP_BIT_COUNT ? 1 : forbidden;
    }
}

static bool is_cheap(const spv_program *program, uint32_t first_node) {
    uint32_t cost = 0, labels = 0;
    for (uint32_t i = first_node; i < program->count && cost <= MOST_FLATTENED_OPERATIONS; i++) {
        if (program->nodes[i].section == SECTION_BODY) {
            cost += cost_of(program, i);
            labels += program->nodes[i].opcode == OP_LABEL;
        }
    }
    return cost <= MOST_FLATTENED_OPERATIONS && labels == 2;
}

/* Removes the branches and the stores to cells, which are the nodes without a result. */
static void flatten(spv_program *program, uint32_t first_node) {
    for (spv_node *node = program->nodes + first_node; node < program->nodes + program->count; node++) {
        if (node->section == SECTION_BODY && node->type == 0) {
            *node = (spv_node){.section = SECTION_NAME};
        } else if (node->section == SECTION_BODY) {
            node->scope = program->scope;
        }
    }
}

static void select_value(spv_evaluator *evaluator, const spv_change *change, uint32_t condition) {
    spv_program *program = &evaluator->program;
    const uint32_t type = program->nodes[change->arms[change->arms[0] == 0]].type;
    const uint32_t yes = change->arms[0] ? change->arms[0] : vkp_spv_read_cell(evaluator, change->cell, type);
    const uint32_t no = change->arms[1] ? change->arms[1] : vkp_spv_read_cell(evaluator, change->cell, type);
    vkp_spv_write_cell(evaluator, change->cell, vkp_spv_fold(program, OPERATION(OP_SELECT, type, condition, yes, no)));
}

static spv_shape reshape(spv_evaluator *evaluator, bool both_arrive) {
    spv_program *program = &evaluator->program;
    const spv_selection *selection = evaluator->selection;
    const uint32_t control = operands_of(program, selection->test - 1)[1] & ~LITERAL;
    if (both_arrive && control != SELECTION_DONT_FLATTEN && is_cheap(program, selection->first_node)) {
        flatten(program, selection->first_node);
        evaluator->block = selection->block;
        return SHAPE_FLAT;
    }
    if (drop_empty_arm(program, selection)) {
        return SHAPE_ONE_ARM;
    }
    if (both_arrive && evaluator->avoids_else) {
        split_arms(program, selection);
    }
    return SHAPE_TWO_ARMS;
}

spv_shape vkp_spv_end_selection(spv_evaluator *evaluator, bool both_arrive) {
    const spv_selection *selection = evaluator->selection;
    const uint32_t condition = operands_of(&evaluator->program, selection->test)[0];
    const spv_shape shape = reshape(evaluator, both_arrive);
    /* Each change is noted again for the outer selection, in its own place or an earlier one. */
    const uint32_t end = evaluator->change_count;
    evaluator->change_count = selection->first_change;
    evaluator->selection = selection->outer;
    for (uint32_t i = selection->first_change; i < end; i++) {
        const spv_change change = evaluator->changes[i];
        evaluator->cells[change.cell].noted_by = change.before.noted_by;
        if (shape == SHAPE_FLAT) {
            select_value(evaluator, &change, condition);
        } else {
            vkp_spv_note_change(evaluator, change.cell);
            evaluator->cells[change.cell].value = 0;
        }
    }
    return shape;
}
