#include "spirv/specialize.h"

#include <string.h>

#include "spirv/evaluator.h"

/* What is set aside for each node that there is room for. */
enum { OPERANDS_A_NODE = 3, MODULE_WORDS_A_NODE = 4, NODES_A_CELL = 16 };

static void *carve(char **room, size_t bytes) {
    *room += bytes;
    return *room - bytes;
}

static spv_words carve_words(char **room, uint32_t capacity) {
    return (spv_words){carve(room, capacity * sizeof(uint32_t)), 0, capacity};
}

/* False if the room is too small. */
static bool share_room(spv_evaluator *evaluator, char *room, size_t room_bytes, spv_words *module) {
    const size_t id_bytes = evaluator->source[HEADER_ID_BOUND] * sizeof(spv_id);
    const size_t fixed_bytes = id_bytes + NODE_BUCKETS * sizeof(uint32_t);
    const size_t node_bytes = sizeof(spv_node) + (1 + OPERANDS_A_NODE + MODULE_WORDS_A_NODE) * sizeof(uint32_t) +
                              (sizeof(spv_cell) + sizeof(spv_change) + sizeof(uint32_t)) / NODES_A_CELL + 1;
    if (room_bytes < fixed_bytes + node_bytes) {
        return false;
    }
    const uint32_t nodes = (uint32_t)((room_bytes - fixed_bytes) / node_bytes);
    spv_program *program = &evaluator->program;
    memset(room, 0, fixed_bytes);
    evaluator->ids = carve(&room, id_bytes);
    program->buckets = carve(&room, NODE_BUCKETS * sizeof(uint32_t));
    program->nodes = carve(&room, nodes * sizeof(spv_node));
    program->capacity = nodes;
    program->operands = carve_words(&room, nodes * OPERANDS_A_NODE);
    evaluator->leaves = carve_words(&room, nodes);
    evaluator->cell_capacity = nodes / NODES_A_CELL;
    evaluator->cells = carve(&room, evaluator->cell_capacity * sizeof(spv_cell));
    evaluator->changes = carve(&room, evaluator->cell_capacity * sizeof(spv_change));
    evaluator->dirty = carve(&room, evaluator->cell_capacity * sizeof(uint32_t));
    *module = carve_words(&room, nodes * MODULE_WORDS_A_NODE);
    /* Node 0 and leaf 0 mean none. */
    program->nodes[program->count++] = (spv_node){0};
    evaluator->leaves.count = 1;
    return true;
}

static vkp_specialize_status run(spv_evaluator *evaluator, spv_words *module) {
    switch (setjmp(evaluator->program.escape)) {
    case SPECIALIZE_DONE:
        vkp_spv_declare(evaluator);
        vkp_spv_run_main(evaluator);
        vkp_spv_mark_live(&evaluator->program);
        vkp_spv_write(evaluator, module);
        return SPECIALIZE_DONE;
    case SPECIALIZE_NEEDS_ROOM:
        return SPECIALIZE_NEEDS_ROOM;
    default:
        return SPECIALIZE_UNSUPPORTED;
    }
}

vkp_specialize_status vkp_specialize(const vkp_specialization *wanted, void *room, size_t room_bytes,
                                     vkp_spirv *module) {
    spv_evaluator evaluator = {.source = wanted->source.words,
                               .source_end = wanted->source.words + wanted->source.bytes / sizeof(uint32_t),
                               .constants = wanted->constants,
                               .constant_count = wanted->constant_count,
                               .avoids_else = wanted->avoid_else};
    spv_words written;
    if (!share_room(&evaluator, room, room_bytes, &written)) {
        return SPECIALIZE_NEEDS_ROOM;
    }
    const vkp_specialize_status status = run(&evaluator, &written);
    if (status == SPECIALIZE_DONE) {
        *module = (vkp_spirv){written.words, written.count * sizeof *written.words};
    }
    return status;
}

uint32_t vkp_narrow_storage_needed(vkp_spirv module) {
    uint32_t sizes = 0;
    for (const uint32_t *at = module.words + HEADER_WORDS; opcode_of(at) == OP_CAPABILITY; at = after(at)) {
        sizes |= narrow_storage_of(at[1]);
    }
    return sizes;
}
