/* The state of the partial evaluator. A value of the source is a list of leaves, one node for each of its scalars.
 * SPIR-V has no recursion, so an id has one value at a time. */
#ifndef VKP_SPIRV_EVALUATOR_H
#define VKP_SPIRV_EVALUATOR_H

#include "spirv/program.h"

/* The leaves of a pointer. It points into memory through a node, or else to cells; then a node may pick among them. */
enum { POINTER_NODE, POINTER_CELL, POINTER_COUNT, POINTER_PICK, POINTER_LEAVES };

enum { MAX_WRITTEN_GLOBALS = 64 };

/* What is known about an id of the source. */
typedef struct spv_id {
    uint32_t at;     /* Where it is defined. */
    uint32_t leaves; /* Where its leaves are. Those of a type that fits cells are its scalars' types. */
    uint32_t size;   /* How many leaves it has, or a value of this type has. */
    uint32_t node;   /* Of a declaration that the program may keep. */
    uint16_t option; /* Its constant_id plus 1, or 0. */
    uint8_t global;  /* Of a private variable: its place in `globals` plus 1, or 0. */
    bool precise;
    bool fits_cells; /* Of a type: it has scalars only, and no array. */
    bool unrolls;    /* Of a loop's header: it is known to be plain, and marked [[unroll]]. */
} spv_id;

/* One scalar of a function's or a private variable. It becomes a variable of the program only where paths meet. */
typedef struct spv_cell {
    uint32_t value, scope; /* The value is known while the scope is open. */
    uint32_t variable;
    uint32_t noted_by; /* The first node of the selection that has its change. */
    bool dirty;        /* The variable lacks the value. */
} spv_cell;

/* A cell that a selection writes. */
typedef struct spv_change {
    uint32_t cell;
    spv_cell before;
    uint32_t arms[2]; /* Its value after each arm, or 0. */
} spv_change;

/* A selection whose condition is unknown, and where it began. */
typedef struct spv_selection {
    struct spv_selection *outer;
    uint32_t first_node, first_change, cell_count, block;
    uint32_t merge, arms[2];     /* Labels. */
    uint32_t test, between_arms; /* The conditional branch, and the node after the first arm. */
} spv_selection;

typedef enum spv_shape { SHAPE_FLAT, SHAPE_ONE_ARM, SHAPE_TWO_ARMS } spv_shape;

typedef struct spv_evaluator {
    spv_program program;
    const uint32_t *source, *source_end;
    const uint32_t *constants;
    uint32_t constant_count;
    bool avoids_else;
    spv_id *ids;
    spv_words leaves;

    spv_cell *cells; /* A stack. */
    uint32_t cell_count, cell_capacity;
    uint32_t *dirty;
    uint32_t dirty_count;
    spv_selection *selection;
    spv_change *changes; /* A stack, with the capacity of the cells. */
    uint32_t change_count;

    uint32_t globals[MAX_WRITTEN_GLOBALS]; /* Private variables that loops or their callees write. */
    uint32_t global_count;

    uint32_t main, group_size; /* Ids of the source. */
    uint32_t truths[2];        /* The constants false and true. */
    uint32_t block;            /* The label of the block being written. */
} spv_evaluator;

/* declarations.c: evaluates all that comes before the functions, and finds those and their labels. */
void vkp_spv_declare(spv_evaluator *evaluator);

/* values.c: an instruction that is no call, branch or access to memory. */
void vkp_spv_evaluate(spv_evaluator *evaluator, const uint32_t *instruction, uint32_t opcode, const uint32_t *operands);
/* One node for a whole value, and the reverse. */
uint32_t vkp_spv_gather(spv_evaluator *evaluator, uint32_t type, const uint32_t *leaves);
void vkp_spv_scatter(spv_evaluator *evaluator, uint32_t type, uint32_t node, uint32_t *leaves);
/* Moves `type` to that of its member, and returns the member's first leaf. */
uint32_t vkp_spv_enter(const spv_evaluator *evaluator, uint32_t *type, uint32_t member);
/* A vector's component. */
uint32_t vkp_spv_pick(spv_evaluator *evaluator, const uint32_t *leaves, uint32_t count, uint32_t index);

/* variables.c */
void vkp_spv_variable(spv_evaluator *evaluator, const uint32_t *instruction);
void vkp_spv_access(spv_evaluator *evaluator, const uint32_t *instruction);
void vkp_spv_load(spv_evaluator *evaluator, const uint32_t *instruction);
void vkp_spv_store(spv_evaluator *evaluator, const uint32_t *instruction);
uint32_t vkp_spv_push_cells(spv_evaluator *evaluator, uint32_t count);
void vkp_spv_pop_cells(spv_evaluator *evaluator, uint32_t first);
uint32_t vkp_spv_read_cell(spv_evaluator *evaluator, uint32_t index, uint32_t type);
/* Comes before a cell changes, so that the open selection can restore it for its other arm. */
void vkp_spv_note_change(spv_evaluator *evaluator, uint32_t index);
void vkp_spv_write_cell(spv_evaluator *evaluator, uint32_t index, uint32_t value);
/* Stores every dirty cell, as must happen before each branch of the program. */
void vkp_spv_flush_cells(spv_evaluator *evaluator);

/* selections.c: the caller writes the arms. */
void vkp_spv_begin_selection(spv_evaluator *evaluator, spv_selection *selection, uint32_t condition, uint32_t control);
void vkp_spv_end_arm(spv_evaluator *evaluator, size_t arm);
/* `both_arrive` if each arm has branched to the merge block, which the caller then starts unless it is flat. */
spv_shape vkp_spv_end_selection(spv_evaluator *evaluator, bool both_arrive);

/* loop_writes.c: forgets the cells that the source from `begin` to `end` may write. None may be dirty. */
void vkp_spv_forget_written(spv_evaluator *evaluator, const uint32_t *begin, const uint32_t *end);

/* flow.c */
void vkp_spv_run_main(spv_evaluator *evaluator);

/* writer.c */
void vkp_spv_write(spv_evaluator *evaluator, spv_words *module);

static inline const uint32_t *definition_of(const spv_evaluator *evaluator, uint32_t id) {
    return evaluator->source + evaluator->ids[id].at;
}

static inline uint32_t *leaves_of(const spv_evaluator *evaluator, uint32_t id) {
    return evaluator->leaves.words + evaluator->ids[id].leaves;
}

static inline void copy_leaves(uint32_t *to, const uint32_t *from, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        to[i] = from[i];
    }
}

/* The leaves of an instruction's result, for the caller to fill. */
static inline uint32_t *define(spv_evaluator *evaluator, const uint32_t *instruction) {
    spv_id *id = &evaluator->ids[instruction[RESULT]];
    if (id->leaves == 0) {
        id->at = (uint32_t)(instruction - evaluator->source);
        id->size = evaluator->ids[instruction[TYPE]].size;
        id->leaves = evaluator->leaves.count;
        take_words(&evaluator->program, &evaluator->leaves, id->size);
    }
    return evaluator->leaves.words + id->leaves;
}

#endif
