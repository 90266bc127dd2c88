/* The program that evaluation leaves behind: a list of nodes, each an instruction whose operands are earlier nodes. */
#ifndef VKP_SPIRV_PROGRAM_H
#define VKP_SPIRV_PROGRAM_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

#include "spirv/encoding.h"
#include "spirv/status.h"

/* Marks an operand that is a number and not a node. The one operand of a constant is always a number, and unmarked. */
#define LITERAL 0x80000000U

enum { NODE_BUCKETS = 4096 };

/* Where a node is written. A name is only an id, for a label that branches need before it is placed. */
typedef enum spv_section { SECTION_NAME, SECTION_GLOBAL, SECTION_ENTRY, SECTION_BODY } spv_section;

/* Who can write it during a dispatch: nobody, this invocation, or any. */
typedef enum spv_memory { MEMORY_FIXED, MEMORY_OWN, MEMORY_COMMON, MEMORY_KINDS } spv_memory;

typedef struct spv_node {
    uint16_t opcode, count;
    uint8_t section;
    bool precise : 1;    /* It has NoContraction. */
    bool holds_cell : 1; /* It is the variable of a cell. */
    bool closed; /* Of a scope's label: what was computed in the scope no longer dominates the code being written. */
    bool live;
    uint32_t type, operands;
    uint32_t older; /* The next node of its bucket. */
    union {
        uint32_t scope; /* While the program grows. */
        uint32_t id;    /* While it is written. */
    };
} spv_node;

typedef struct spv_words {
    uint32_t *words;
    uint32_t count, capacity;
} spv_words;

/* Node 0 means none, and is the outermost scope. */
typedef struct spv_program {
    spv_node *nodes;
    uint32_t count, capacity;
    spv_words operands;
    uint32_t *buckets; /* The newest pure node of each hash. */
    uint32_t scope;
    uint32_t settled_since[MEMORY_KINDS]; /* The first node after the last store, barrier or loop header. */
    uint32_t truth;                       /* The Boolean type. */
    jmp_buf escape;
} spv_program;

/* An instruction to add. */
typedef struct spv_operation {
    uint32_t opcode, type, count;
    const uint32_t *operands;
    bool precise;
} spv_operation;

#define OPERATION(opcode, type, ...)                                                                                   \
    (&(spv_operation){opcode, type, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), (uint32_t[]){__VA_ARGS__}})

/* Ends vkp_specialize, which owns no memory. */
_Noreturn void vkp_spv_give_up(spv_program *program, vkp_specialize_status status);

uint32_t vkp_spv_add(spv_program *program, spv_section section, const spv_operation *operation);
uint32_t vkp_spv_name(spv_program *program);

/* For an operation that depends on its operands alone, or a load: an equal node is used again if it is in scope. */
uint32_t vkp_spv_share(spv_program *program, spv_section section, const spv_operation *operation);
uint32_t vkp_spv_constant(spv_program *program, uint32_t type, uint32_t bits);

/* A pure operation on scalars, which adds no node if its result is known. Float arithmetic is never folded. */
uint32_t vkp_spv_fold(spv_program *program, const spv_operation *operation);

/* Marks the nodes that have an effect, and all that they need. */
void vkp_spv_mark_live(spv_program *program);

static inline uint32_t *take_words(spv_program *program, spv_words *pool, uint32_t count) {
    if (count > pool->capacity - pool->count) {
        vkp_spv_give_up(program, SPECIALIZE_NEEDS_ROOM);
    }
    pool->count += count;
    return pool->words + pool->count - count;
}

static inline const uint32_t *operands_of(const spv_program *program, uint32_t node) {
    return program->operands.words + program->nodes[node].operands;
}

/* Truth values too are OP_CONSTANT nodes, of 0 or 1. */
static inline bool is_constant(const spv_program *program, uint32_t node) {
    return program->nodes[node].opcode == OP_CONSTANT;
}

static inline uint32_t bits_of(const spv_program *program, uint32_t constant) {
    return operands_of(program, constant)[0];
}

static inline spv_memory memory_of(const spv_program *program, uint32_t pointer) {
    const uint32_t storage = operands_of(program, program->nodes[pointer].type)[0] & ~LITERAL;
    if (storage == STORAGE_PRIVATE || storage == STORAGE_FUNCTION) {
        return MEMORY_OWN;
    }
    return storage == STORAGE_BUFFER || storage == STORAGE_WORKGROUP ? MEMORY_COMMON : MEMORY_FIXED;
}

/* No load so far serves in place of a later one from this kind of memory. */
static inline void unsettle(spv_program *program, spv_memory memory) {
    program->settled_since[memory] = program->count;
}

#endif
