/* Variables, loads and stores. An invocation's own variables live in cells, unless they hold an array. */
#include "spirv/evaluator.h"

enum { MAX_CHAIN = 8 };

uint32_t vkp_spv_push_cells(spv_evaluator *evaluator, uint32_t count) {
    const uint32_t first = evaluator->cell_count;
    if (count > evaluator->cell_capacity - first) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_NEEDS_ROOM);
    }
    for (uint32_t i = 0; i < count; i++) {
        evaluator->cells[first + i] = (spv_cell){0};
    }
    evaluator->cell_count += count;
    return first;
}

void vkp_spv_pop_cells(spv_evaluator *evaluator, uint32_t first) {
    uint32_t left = 0;
    for (uint32_t i = first; i < evaluator->cell_count; i++) {
        left += evaluator->cells[i].dirty;
    }
    for (uint32_t i = evaluator->dirty_count; left > 0;) {
        if (evaluator->dirty[--i] >= first) {
            evaluator->dirty[i] = evaluator->dirty[--evaluator->dirty_count];
            left--;
        }
    }
    evaluator->cell_count = first;
}

static uint32_t variable_of(spv_program *program, spv_cell *cell, uint32_t type) {
    if (cell->variable == 0) {
        const uint32_t storage = STORAGE_FUNCTION | LITERAL;
        const uint32_t pointer = vkp_spv_share(program, SECTION_GLOBAL, OPERATION(OP_TYPE_POINTER, 0, storage, type));
        cell->variable = vkp_spv_add(program, SECTION_ENTRY, OPERATION(OP_VARIABLE, pointer, storage));
        program->nodes[cell->variable].holds_cell = true;
    }
    return cell->variable;
}

uint32_t vkp_spv_read_cell(spv_evaluator *evaluator, uint32_t index, uint32_t type) {
    spv_program *program = &evaluator->program;
    spv_cell *cell = &evaluator->cells[index];
    if (cell->value == 0 || program->nodes[cell->scope].closed) {
        cell->value = vkp_spv_add(program, SECTION_BODY, OPERATION(OP_LOAD, type, variable_of(program, cell, type)));
        cell->scope = program->scope;
    }
    return cell->value;
}

void vkp_spv_note_change(spv_evaluator *evaluator, uint32_t index) {
    const spv_selection *selection = evaluator->selection;
    spv_cell *cell = &evaluator->cells[index];
    if (!selection || index >= selection->cell_count || cell->noted_by == selection->first_node) {
        return;
    }
    if (evaluator->change_count == evaluator->cell_capacity) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_NEEDS_ROOM);
    }
    const uint32_t value = evaluator->program.nodes[cell->scope].closed ? 0 : cell->value;
    evaluator->changes[evaluator->change_count++] = (spv_change){index, *cell, {value, value}};
    cell->noted_by = selection->first_node;
}

void vkp_spv_write_cell(spv_evaluator *evaluator, uint32_t index, uint32_t value) {
    spv_cell *cell = &evaluator->cells[index];
    if (cell->value == value && !evaluator->program.nodes[cell->scope].closed) {
        return;
    }
    if (evaluator->selection && index < evaluator->selection->cell_count) {
        vkp_spv_note_change(evaluator, index);
    }
    if (!cell->dirty) {
        evaluator->dirty[evaluator->dirty_count++] = index;
    }
    *cell = (spv_cell){value, evaluator->program.scope, cell->variable, cell->noted_by, true};
}

void vkp_spv_flush_cells(spv_evaluator *evaluator) {
    spv_program *program = &evaluator->program;
    for (uint32_t i = 0; i < evaluator->dirty_count; i++) {
        spv_cell *cell = &evaluator->cells[evaluator->dirty[i]];
        const uint32_t variable = variable_of(program, cell, program->nodes[cell->value].type);
        vkp_spv_add(program, SECTION_BODY, OPERATION(OP_STORE, 0, variable, cell->value));
        cell->dirty = false;
    }
    evaluator->dirty_count = 0;
}

static void point(uint32_t *pointer, uint32_t node, uint32_t cell, uint32_t count, uint32_t pick) {
    pointer[POINTER_NODE] = node;
    pointer[POINTER_CELL] = cell;
    pointer[POINTER_COUNT] = count;
    pointer[POINTER_PICK] = pick;
}

void vkp_spv_variable(spv_evaluator *evaluator, const uint32_t *instruction) {
    if (length_of(instruction) > OPERANDS + 1) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    const uint32_t storage = instruction[OPERANDS];
    const spv_id *pointee = &evaluator->ids[definition_of(evaluator, instruction[TYPE])[3]];
    if (pointee->fits_cells && (storage == STORAGE_FUNCTION || storage == STORAGE_PRIVATE)) {
        point(define(evaluator, instruction), 0, vkp_spv_push_cells(evaluator, pointee->size), pointee->size, 0);
        return;
    }
    const uint32_t node =
        vkp_spv_add(&evaluator->program, storage == STORAGE_FUNCTION ? SECTION_ENTRY : SECTION_GLOBAL,
                    OPERATION(OP_VARIABLE, evaluator->ids[instruction[TYPE]].node, storage | LITERAL));
    evaluator->ids[instruction[RESULT]].node = node;
    point(define(evaluator, instruction), node, 0, 0, 0);
}

static uint32_t access_memory(spv_evaluator *evaluator, const uint32_t *instruction) {
    uint32_t operands[MAX_CHAIN];
    const uint32_t count = length_of(instruction) - OPERANDS;
    if (count > MAX_CHAIN) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = *leaves_of(evaluator, instruction[OPERANDS + i]);
    }
    const spv_operation chain = {OP_ACCESS_CHAIN, evaluator->ids[instruction[TYPE]].node, count, operands};
    return vkp_spv_share(&evaluator->program, SECTION_BODY, &chain);
}

void vkp_spv_access(spv_evaluator *evaluator, const uint32_t *instruction) {
    const uint32_t *base = leaves_of(evaluator, instruction[OPERANDS]);
    if (base[POINTER_NODE]) {
        point(define(evaluator, instruction), access_memory(evaluator, instruction), 0, 0, 0);
        return;
    }
    uint32_t type = definition_of(evaluator, definition_of(evaluator, instruction[OPERANDS])[TYPE])[3];
    uint32_t cell = base[POINTER_CELL], pick = 0;
    for (uint32_t i = OPERANDS + 1; i < length_of(instruction); i++) {
        const uint32_t index = *leaves_of(evaluator, instruction[i]);
        if (is_constant(&evaluator->program, index)) {
            cell += vkp_spv_enter(evaluator, &type, bits_of(&evaluator->program, index));
        } else {
            pick = index; /* Without arrays, this is the last index, into a vector. */
        }
    }
    point(define(evaluator, instruction), 0, cell, evaluator->ids[type].size, pick);
}

static void load_memory(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t pointer) {
    spv_program *program = &evaluator->program;
    const spv_operation *load = OPERATION(OP_LOAD, evaluator->ids[instruction[TYPE]].node, pointer);
    const uint32_t node = vkp_spv_share(program, SECTION_BODY, load);
    vkp_spv_scatter(evaluator, instruction[TYPE], node, define(evaluator, instruction));
}

void vkp_spv_load(spv_evaluator *evaluator, const uint32_t *instruction) {
    const uint32_t *pointer = leaves_of(evaluator, instruction[OPERANDS]);
    if (pointer[POINTER_NODE]) {
        load_memory(evaluator, instruction, pointer[POINTER_NODE]);
        return;
    }
    const uint32_t *types = leaves_of(evaluator, instruction[TYPE]), pick = pointer[POINTER_PICK];
    uint32_t components[4], *result = define(evaluator, instruction), *leaves = pick ? components : result;
    for (uint32_t i = 0; i < pointer[POINTER_COUNT]; i++) {
        leaves[i] = vkp_spv_read_cell(evaluator, pointer[POINTER_CELL] + i, types[pick ? 0 : i]);
    }
    if (pick) {
        *result = vkp_spv_pick(evaluator, components, pointer[POINTER_COUNT], pick);
    }
}

static void store_picked(spv_evaluator *evaluator, const uint32_t *pointer, uint32_t value) {
    spv_program *program = &evaluator->program;
    const uint32_t type = program->nodes[value].type, pick = pointer[POINTER_PICK];
    for (uint32_t i = 0; i < pointer[POINTER_COUNT]; i++) {
        const uint32_t cell = pointer[POINTER_CELL] + i, old = vkp_spv_read_cell(evaluator, cell, type);
        const uint32_t position = vkp_spv_constant(program, program->nodes[pick].type, i);
        const uint32_t here = vkp_spv_fold(program, OPERATION(OP_I_EQUAL, program->truth, pick, position));
        vkp_spv_write_cell(evaluator, cell, vkp_spv_fold(program, OPERATION(OP_SELECT, type, here, value, old)));
    }
}

void vkp_spv_store(spv_evaluator *evaluator, const uint32_t *instruction) {
    const uint32_t *pointer = leaves_of(evaluator, instruction[1]), *leaves = leaves_of(evaluator, instruction[2]);
    if (pointer[POINTER_NODE]) {
        const uint32_t value = vkp_spv_gather(evaluator, definition_of(evaluator, instruction[2])[TYPE], leaves);
        vkp_spv_add(&evaluator->program, SECTION_BODY, OPERATION(OP_STORE, 0, pointer[POINTER_NODE], value));
        unsettle(&evaluator->program, memory_of(&evaluator->program, pointer[POINTER_NODE]));
    } else if (pointer[POINTER_PICK]) {
        store_picked(evaluator, pointer, *leaves);
    } else {
        for (uint32_t i = 0; i < pointer[POINTER_COUNT]; i++) {
            vkp_spv_write_cell(evaluator, pointer[POINTER_CELL] + i, leaves[i]);
        }
    }
}
