/* What a loop may write, and so what is no longer known at its start. */
#include "spirv/evaluator.h"

static uint32_t root_of(const spv_evaluator *evaluator, uint32_t id) {
    while (evaluator->ids[id].at && opcode_of(definition_of(evaluator, id)) == OP_ACCESS_CHAIN) {
        id = definition_of(evaluator, id)[OPERANDS];
    }
    return id;
}

/* The definition of a variable or pointer parameter that has been evaluated; otherwise null. */
static const uint32_t *pointer_definition(const spv_evaluator *evaluator, uint32_t id) {
    const uint32_t *definition = definition_of(evaluator, id);
    return evaluator->ids[id].leaves && opcode_of(definition_of(evaluator, definition[TYPE])) == OP_TYPE_POINTER
               ? definition
               : NULL;
}

static void forget(spv_evaluator *evaluator, uint32_t id) {
    const uint32_t *pointer = leaves_of(evaluator, id);
    for (uint32_t i = 0; i < pointer[POINTER_COUNT]; i++) {
        vkp_spv_note_change(evaluator, pointer[POINTER_CELL] + i);
        evaluator->cells[pointer[POINTER_CELL] + i].value = 0;
    }
}

/* Notes a write through `id`. Returns the bit of a private variable, and forgets any other if it is `own`. */
static uint64_t note_write(spv_evaluator *evaluator, uint32_t id, bool own) {
    const uint32_t root = root_of(evaluator, id), *definition = pointer_definition(evaluator, root);
    if (!definition) {
        return 0;
    }
    if (opcode_of(definition) != OP_VARIABLE || definition[OPERANDS] != STORAGE_PRIVATE) {
        if (own) {
            forget(evaluator, root);
        }
        return 0;
    }
    spv_id *variable = &evaluator->ids[root];
    if (variable->global == 0) {
        if (evaluator->global_count == MAX_WRITTEN_GLOBALS) {
            vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
        }
        evaluator->globals[evaluator->global_count++] = root;
        variable->global = (uint8_t)evaluator->global_count;
    }
    return (uint64_t)1 << (variable->global - 1U);
}

static uint64_t scan(spv_evaluator *evaluator, const uint32_t *instruction, const uint32_t *end);

/* The private variables that a function may write. They are kept as its two leaves. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the calls. */
static uint64_t written_by(spv_evaluator *evaluator, uint32_t function) {
    if (evaluator->ids[function].leaves == 0) {
        const uint64_t written = scan(evaluator, definition_of(evaluator, function), NULL);
        evaluator->ids[function].leaves = evaluator->leaves.count;
        uint32_t *halves = take_words(&evaluator->program, &evaluator->leaves, 2);
        halves[0] = (uint32_t)written;
        halves[1] = (uint32_t)(written >> 32U);
    }
    const uint32_t *halves = leaves_of(evaluator, function);
    return (uint64_t)halves[1] << 32U | halves[0];
}

/* Without an `end` it scans a callee, whose own variables do not exist yet. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the calls. */
static uint64_t scan(spv_evaluator *evaluator, const uint32_t *instruction, const uint32_t *end) {
    uint64_t written = 0;
    for (; instruction != end && opcode_of(instruction) != OP_FUNCTION_END; instruction = after(instruction)) {
        if (opcode_of(instruction) == OP_STORE) {
            written |= note_write(evaluator, instruction[1], end != NULL);
        } else if (opcode_of(instruction) == OP_FUNCTION_CALL) {
            written |= written_by(evaluator, instruction[OPERANDS]);
            for (uint32_t i = OPERANDS + 1; i < length_of(instruction); i++) {
                written |= note_write(evaluator, instruction[i], end != NULL);
            }
        }
    }
    return written;
}

void vkp_spv_forget_written(spv_evaluator *evaluator, const uint32_t *begin, const uint32_t *end) {
    const uint64_t written = scan(evaluator, begin, end);
    for (uint32_t i = 0; i < evaluator->global_count; i++) {
        if (written >> i & 1U) {
            forget(evaluator, evaluator->globals[i]);
        }
    }
}
