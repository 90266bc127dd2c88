/* Control flow. Calls are inlined, known branches are followed, and [[unroll]] loops with a known test are unrolled.
 * Other selections and loops go to the program. A callee's early return sets a flag, which guards the rest of it. */
#include "spirv/evaluator.h"

/* NOLINTBEGIN(misc-no-recursion): as deep as the shader's calls and statements. */

/* How control reaches the end of a region. With neither bit it does not, and the last block has been ended. */
enum { FALLS = 1, RETURNS = 2 };

/* In place of a label: a return whose result has been stored. Passed as `until`: the next loop test. */
enum { LEAVE = 0, FUNCTION_END = -1, LOOP_TEST = -2 };

/* A loop that goes to the program. */
typedef struct kept_loop {
    uint32_t source_merge, source_continue, merge, next;
    bool continues, returns;
} kept_loop;

typedef struct call_frame {
    spv_evaluator *evaluator;
    bool is_main;
    uint32_t returned; /* A cell, followed by those of the result. */
    kept_loop *loop;
    uint32_t previous;    /* The source block that ran last, or 0 if the next block's phi has its value. */
    const uint32_t *test; /* Where a run to LOOP_TEST stopped. */
} call_frame;

static uint32_t run_region(call_frame *frame, uint32_t label, uint32_t until);

static void emit(spv_evaluator *evaluator, const spv_operation *operation) {
    vkp_spv_add(&evaluator->program, SECTION_BODY, operation);
}

static void start_block(spv_evaluator *evaluator, uint32_t label) {
    emit(evaluator, OPERATION(OP_LABEL, 0, label));
    evaluator->block = label;
}

static void branch(spv_evaluator *evaluator, uint32_t label) {
    vkp_spv_flush_cells(evaluator);
    emit(evaluator, OPERATION(OP_BRANCH, 0, label));
}

/* Runs a region in a new block and scope, and branches to `next` if control reaches its end. */
static uint32_t run_scope(call_frame *frame, uint32_t block, uint32_t label, uint32_t until, uint32_t next) {
    spv_program *program = &frame->evaluator->program;
    const uint32_t outer = program->scope;
    start_block(frame->evaluator, block);
    program->scope = block;
    const uint32_t outcome = run_region(frame, label, until);
    if (outcome) {
        branch(frame->evaluator, next);
    }
    program->nodes[block].closed = true;
    program->scope = outer;
    return outcome;
}

static uint32_t leave(call_frame *frame) {
    spv_evaluator *evaluator = frame->evaluator;
    if (frame->is_main) {
        vkp_spv_flush_cells(evaluator);
        emit(evaluator, &(spv_operation){OP_RETURN});
        return 0;
    }
    if (frame->loop) {
        frame->loop->returns = true;
        branch(evaluator, frame->loop->merge);
        return 0;
    }
    return RETURNS;
}

static const uint32_t *phi_source(const spv_evaluator *evaluator, const uint32_t *phi, uint32_t block) {
    const uint32_t *pair = phi + OPERANDS;
    while (pair[1] != block && pair + 2 < after(phi)) {
        pair += 2;
    }
    return leaves_of(evaluator, pair[0]);
}

/* glslang's only phis are the results of && and ||, whose second arm is empty. `arrivals` has each arm's value, and the
 * block that it comes from. */
static void join_phi(spv_evaluator *evaluator, const uint32_t *phi, uint32_t condition, spv_shape shape,
                     const uint32_t arrivals[4]) {
    spv_program *program = &evaluator->program;
    if (evaluator->ids[phi[TYPE]].node != program->truth || opcode_of(after(phi)) == OP_PHI ||
        shape == SHAPE_TWO_ARMS) {
        vkp_spv_give_up(program, SPECIALIZE_UNSUPPORTED);
    }
    *define(evaluator, phi) =
        shape == SHAPE_FLAT
            ? vkp_spv_fold(program, OPERATION(OP_SELECT, program->truth, condition, arrivals[0], arrivals[2]))
            : vkp_spv_add(program, SECTION_BODY, &(spv_operation){OP_PHI, program->truth, 4, arrivals});
}

/* Writes a selection. If its first arm always returns, the second takes the rest of the enclosing region, and `merge`
 * becomes `until`. */
static uint32_t keep_selection(call_frame *frame, uint32_t condition, const uint32_t targets[2], uint32_t control,
                               uint32_t *merge, uint32_t until) {
    spv_evaluator *evaluator = frame->evaluator;
    spv_selection selection;
    vkp_spv_begin_selection(evaluator, &selection, condition, control);
    const uint32_t header = frame->previous;
    const uint32_t *first = *merge == until ? NULL : after(definition_of(evaluator, *merge));
    const uint32_t *phi = first && opcode_of(first) == OP_PHI ? first : NULL;
    uint32_t outcomes[2] = {0}, arrivals[4] = {0};
    for (size_t i = 0; i < 2; i++) {
        if (outcomes[0] == RETURNS) {
            *merge = until;
        }
        frame->previous = header;
        outcomes[i] = run_scope(frame, selection.arms[i], targets[i], *merge, selection.merge);
        vkp_spv_end_arm(evaluator, i);
        arrivals[2 * i] = phi ? *phi_source(evaluator, phi, frame->previous) : 0;
        arrivals[2 * i + 1] = i == 0 ? evaluator->block : selection.block;
    }
    const uint32_t outcome = outcomes[0] | outcomes[1];
    const spv_shape shape = vkp_spv_end_selection(evaluator, outcomes[0] && outcomes[1]);
    if (shape != SHAPE_FLAT) {
        start_block(evaluator, selection.merge);
    }
    if (outcome == 0) {
        emit(evaluator, &(spv_operation){OP_UNREACHABLE});
    } else if (phi) {
        join_phi(evaluator, phi, condition, shape, arrivals);
    }
    frame->previous = 0;
    return outcome;
}

/* Runs the rest of a region, unless the callee has returned. */
static uint32_t guard(call_frame *frame, uint32_t label, uint32_t until) {
    const uint32_t returned = vkp_spv_read_cell(frame->evaluator, frame->returned, frame->evaluator->program.truth);
    uint32_t merge = until;
    return keep_selection(frame, returned, (uint32_t[]){LEAVE, label}, 0, &merge, until);
}

static uint32_t keep_loop(call_frame *frame, uint32_t header, const uint32_t *loop_merge) {
    spv_evaluator *evaluator = frame->evaluator;
    spv_program *program = &evaluator->program;
    kept_loop *outer = frame->loop, loop = {.source_merge = loop_merge[1], .source_continue = loop_merge[2]};
    loop.merge = vkp_spv_name(program);
    loop.next = vkp_spv_name(program);
    const uint32_t start = vkp_spv_name(program), body = vkp_spv_name(program);
    branch(evaluator, start);
    vkp_spv_forget_written(evaluator, loop_merge, definition_of(evaluator, loop.source_merge));
    unsettle(program, MEMORY_OWN);
    unsettle(program, MEMORY_COMMON);
    start_block(evaluator, start);
    emit(evaluator, OPERATION(OP_LOOP_MERGE, 0, loop.merge, loop.next, loop_merge[3] | LITERAL));
    branch(evaluator, body);
    frame->loop = &loop;
    const uint32_t outcome = run_scope(frame, body, after(loop_merge)[1], loop.source_continue, loop.next);
    const uint32_t step = outcome || loop.continues ? loop.source_continue : header;
    loop.source_continue = header;
    run_scope(frame, loop.next, step, header, start);
    frame->loop = outer;
    start_block(evaluator, loop.merge);
    return loop.returns ? FALLS | RETURNS : FALLS;
}

/* Whether a loop has its test at the top, and no break or continue. */
static bool is_plain_loop(const spv_evaluator *evaluator, const uint32_t *loop_merge) {
    const uint32_t *end = definition_of(evaluator, loop_merge[2]);
    uint32_t tests = 0, jumps = 0;
    for (const uint32_t *instruction = loop_merge; instruction < end; instruction = after(instruction)) {
        tests += opcode_of(instruction) == OP_BRANCH_CONDITIONAL && instruction[3] == loop_merge[1];
        if (opcode_of(instruction) == OP_BRANCH) {
            const bool is_last = after(instruction) == end;
            jumps += instruction[1] == loop_merge[1] || (instruction[1] == loop_merge[2] && !is_last);
        }
    }
    return tests == 1 && jumps == 0;
}

/* Starts a pass of a loop, or writes all that is left of it. A test that turns out to be unknown is run again inside
 * the kept loop, so that of an [[unroll]] loop must have no side effect. */
static uint32_t enter_loop(call_frame *frame, const uint32_t *loop_merge, uint32_t *next) {
    spv_evaluator *evaluator = frame->evaluator;
    const uint32_t header = frame->previous;
    spv_id *known = &evaluator->ids[header];
    if (opcode_of(after(loop_merge)) != OP_BRANCH || length_of(loop_merge) > 4) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    known->unrolls = known->unrolls || (loop_merge[3] == LOOP_UNROLL && is_plain_loop(evaluator, loop_merge));
    if (known->unrolls) {
        frame->test = NULL;
        run_region(frame, after(loop_merge)[1], (uint32_t)LOOP_TEST);
        if (!frame->test) {
            vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
        }
        const uint32_t condition = *leaves_of(evaluator, frame->test[1]);
        if (is_constant(&evaluator->program, condition)) {
            *next = frame->test[bits_of(&evaluator->program, condition) ? 2 : 3];
            return FALLS;
        }
    }
    *next = loop_merge[1];
    return keep_loop(frame, header, loop_merge);
}

/* The test at the top of a kept loop. Returns the next label. */
static uint32_t run_test(call_frame *frame, const uint32_t *test) {
    spv_evaluator *evaluator = frame->evaluator;
    const uint32_t condition = *leaves_of(evaluator, test[1]);
    if (!frame->loop || test[3] != frame->loop->source_merge || test[2] == frame->loop->source_continue) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    if (is_constant(&evaluator->program, condition)) {
        return test[bits_of(&evaluator->program, condition) ? 2 : 3];
    }
    const uint32_t body = vkp_spv_name(&evaluator->program);
    vkp_spv_flush_cells(evaluator);
    emit(evaluator, OPERATION(OP_BRANCH_CONDITIONAL, 0, condition, body, frame->loop->merge));
    start_block(evaluator, body);
    return test[2];
}

static uint32_t enter_selection(call_frame *frame, const uint32_t *selection_merge, uint32_t until, uint32_t *next) {
    spv_program *program = &frame->evaluator->program;
    const uint32_t *test = after(selection_merge);
    if (opcode_of(test) != OP_BRANCH_CONDITIONAL) {
        vkp_spv_give_up(program, SPECIALIZE_UNSUPPORTED);
    }
    const uint32_t condition = *leaves_of(frame->evaluator, test[1]);
    if (is_constant(program, condition)) {
        *next = test[bits_of(program, condition) ? 2 : 3];
        return FALLS;
    }
    *next = selection_merge[1];
    return keep_selection(frame, condition, test + 2, selection_merge[2], next, until);
}

static void run_return(call_frame *frame, const uint32_t *instruction) {
    spv_evaluator *evaluator = frame->evaluator;
    if (frame->is_main) {
        return;
    }
    vkp_spv_write_cell(evaluator, frame->returned, evaluator->truths[1]);
    for (uint32_t i = 0; opcode_of(instruction) == OP_RETURN_VALUE && i < evaluator->ids[instruction[1]].size; i++) {
        vkp_spv_write_cell(evaluator, frame->returned + 1 + i, leaves_of(evaluator, instruction[1])[i]);
    }
}

static void run_call(spv_evaluator *evaluator, const uint32_t *call) {
    const uint32_t *instruction = after(definition_of(evaluator, call[OPERANDS]));
    for (const uint32_t *argument = call + OPERANDS + 1; argument < after(call); argument++) {
        copy_leaves(define(evaluator, instruction), leaves_of(evaluator, *argument), evaluator->ids[*argument].size);
        instruction = after(instruction);
    }
    const spv_id *type = &evaluator->ids[call[TYPE]];
    if (type->size > 0 && !type->fits_cells) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    call_frame frame = {evaluator, .returned = vkp_spv_push_cells(evaluator, 1 + type->size)};
    vkp_spv_write_cell(evaluator, frame.returned, evaluator->truths[0]);
    if (run_region(&frame, instruction[1], (uint32_t)FUNCTION_END) == 0) {
        vkp_spv_give_up(&evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
    uint32_t *result = define(evaluator, call);
    for (uint32_t i = 0; i < type->size; i++) {
        result[i] = vkp_spv_read_cell(evaluator, frame.returned + 1 + i, leaves_of(evaluator, call[TYPE])[i]);
    }
    vkp_spv_pop_cells(evaluator, frame.returned);
}

/* Runs a block up to its merge or branch instruction, and returns that. */
static const uint32_t *run_block(call_frame *frame, uint32_t label) {
    spv_evaluator *evaluator = frame->evaluator;
    for (const uint32_t *instruction = after(definition_of(evaluator, label));; instruction = after(instruction)) {
        const uint32_t opcode = opcode_of(instruction);
        if (opcode == OP_LOAD) {
            vkp_spv_load(evaluator, instruction);
        } else if (opcode == OP_STORE) {
            vkp_spv_store(evaluator, instruction);
        } else if (opcode == OP_VARIABLE) {
            vkp_spv_variable(evaluator, instruction);
        } else if (opcode == OP_ACCESS_CHAIN) {
            vkp_spv_access(evaluator, instruction);
        } else if (opcode == OP_FUNCTION_CALL) {
            run_call(evaluator, instruction);
        } else if (opcode > OP_PHI && opcode <= OP_UNREACHABLE) {
            frame->previous = label;
            return instruction;
        } else if (opcode != OP_PHI) {
            vkp_spv_evaluate(evaluator, instruction, opcode, instruction + OPERANDS);
        } else if (frame->previous) {
            copy_leaves(define(evaluator, instruction), phi_source(evaluator, instruction, frame->previous),
                        evaluator->ids[instruction[TYPE]].size);
        }
    }
}

/* Runs what ends a block. If control FALLS, `next` is where it goes on. */
static uint32_t run_ending(call_frame *frame, const uint32_t *ending, uint32_t until, uint32_t *next) {
    switch (opcode_of(ending)) {
    case OP_BRANCH:
        *next = ending[1];
        return FALLS;
    case OP_BRANCH_CONDITIONAL:
        frame->test = ending;
        *next = until == (uint32_t)LOOP_TEST ? until : run_test(frame, ending);
        return FALLS;
    case OP_SELECTION_MERGE:
        return enter_selection(frame, ending, until, next);
    case OP_LOOP_MERGE:
        return enter_loop(frame, ending, next);
    case OP_RETURN:
    case OP_RETURN_VALUE:
        run_return(frame, ending);
        return leave(frame);
    default:
        vkp_spv_give_up(&frame->evaluator->program, SPECIALIZE_UNSUPPORTED);
    }
}

static uint32_t run_region(call_frame *frame, uint32_t label, uint32_t until) {
    while (label != until) {
        kept_loop *loop = frame->loop;
        if (label == LEAVE) {
            return leave(frame);
        }
        if (loop && (label == loop->source_merge || label == loop->source_continue)) {
            loop->continues = loop->continues || label == loop->source_continue;
            branch(frame->evaluator, label == loop->source_merge ? loop->merge : loop->next);
            return 0;
        }
        const uint32_t outcome = run_ending(frame, run_block(frame, label), until, &label);
        if (outcome == (FALLS | RETURNS) && (label != until || loop)) {
            return guard(frame, label, until);
        }
        if (outcome != FALLS) {
            return outcome;
        }
    }
    return FALLS;
}

/* NOLINTEND(misc-no-recursion) */

void vkp_spv_run_main(spv_evaluator *evaluator) {
    spv_program *program = &evaluator->program;
    if (program->truth == 0) {
        program->truth = vkp_spv_add(program, SECTION_GLOBAL, &(spv_operation){OP_TYPE_BOOL});
    }
    for (uint32_t i = 0; i < 2; i++) {
        evaluator->truths[i] = vkp_spv_constant(program, program->truth, i);
    }
    const uint32_t *function = definition_of(evaluator, evaluator->main);
    evaluator->ids[evaluator->main].node = vkp_spv_add(
        program, SECTION_ENTRY,
        OPERATION(OP_FUNCTION, evaluator->ids[function[TYPE]].node, LITERAL, evaluator->ids[function[4]].node));
    evaluator->block = vkp_spv_name(program);
    vkp_spv_add(program, SECTION_ENTRY, OPERATION(OP_LABEL, 0, evaluator->block));
    call_frame frame = {evaluator, .is_main = true};
    run_region(&frame, after(function)[1], (uint32_t)FUNCTION_END);
    emit(evaluator, &(spv_operation){OP_FUNCTION_END});
}
