#include "support/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vkpool/reference.h>

/* As much as a descriptor's start may be rounded down. */
#define GUARD_BYTES 256

vkp_trial vkp_trial_make(const char *problem, const vkp_tensors *tensors) {
    vkp_trial trial = {.alignment = 16};
    vkp_problem parsed;
    (void)snprintf(trial.problem, sizeof trial.problem, "%s", problem);
    EXPECT_OK(vkp_problem_parse(problem, &parsed, &error));
    EXPECT_OK(vkp_problem_build(&parsed, tensors, &trial.op, &error));
    trial.forward = trial.op;
    return trial;
}

vkp_trial vkp_trial_on(const char *problem, vkp_tensor input, int64_t boxes) {
    vkp_problem parsed;
    vkp_problem_inputs needs;
    EXPECT_OK(vkp_problem_parse(problem, &parsed, &error));
    EXPECT_OK(vkp_problem_needs(&parsed, input.type, &needs, &error));
    const vkp_tensors tensors = vkp_packed_inputs(&needs, input, boxes);
    return vkp_trial_make(problem, &tensors);
}

vkp_tensors vkp_packed_inputs(const vkp_problem_inputs *needs, vkp_tensor input, int64_t boxes) {
    vkp_tensors tensors = {.input = input};
    if (needs->index_type != VKP_TYPE_NONE) {
        tensors.indices = input;
        tensors.indices.type = needs->index_type;
    }
    for (int level = 1; level < needs->levels; level++) {
        input.shape[2] = (input.shape[2] + 1) / 2;
        input.shape[3] = (input.shape[3] + 1) / 2;
        tensors.coarser[level - 1] = input;
    }
    if (needs->box_columns > 0) {
        tensors.boxes = vkp_tensor_boxes(needs->box_type, boxes, needs->box_columns);
    }
    if (needs->batch_index_type != VKP_TYPE_NONE) {
        tensors.batch_indices = (vkp_tensor){.type = needs->batch_index_type, .rank = 1, .shape = {boxes}};
    }
    return tensors;
}

void vkp_trial_reverse(vkp_trial *trial, vkp_gradient_mode mode) {
    trial->forward = trial->op;
    EXPECT_OK(vkp_op_backward(&trial->forward, &(vkp_backward_desc){.mode = mode}, &trial->op, &error));
}

/* Round what is read: NaN or huge values, which spoil any result that takes them in. In what is written: finite values
 * that vary, so that neither an unwritten element nor a moved byte looks right. */
static void poison(const vkp_block *block, vkp_rng *rng) {
    static const uint8_t spoilers[] = {0xff, 0x7f, 0x7b};
    if (block->access == VKP_ACCESS_READ) {
        memset(block->bytes, PICK(rng, spoilers), block->size);
        return;
    }
    for (size_t at = 0; at < block->size; at += sizeof(uint32_t)) {
        const uint32_t word = ((uint32_t)vkp_rng_bits(rng) & 0x3b3b3b3bU) | 0x40404040U;
        memcpy(block->bytes + at, &word, sizeof word);
    }
}

void vkp_trial_allocate(vkp_trial *trial, vkp_rng *rng) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        vkp_block *block = &trial->blocks[role];
        *block = (vkp_block){.tensor = vkp_op_tensor(&trial->op, (vkp_role)role),
                             .access = vkp_op_access(&trial->op, (vkp_role)role)};
        if (block->access == VKP_ACCESS_NONE) {
            continue;
        }
        const size_t element = vkp_type_size(block->tensor.type);
        const size_t step = element > trial->alignment ? element : trial->alignment;
        block->start = GUARD_BYTES + step * (size_t)vkp_rng_int(rng, 0, 19);
        block->size = (block->start + vkp_tensor_bytes(&block->tensor) + GUARD_BYTES + 3) / 4 * 4;
        block->bytes = vkp_test_allocate(block->size);
        poison(block, rng);
    }
}

void vkp_trial_free(vkp_trial *trial) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        free(trial->blocks[role].bytes);
        trial->blocks[role].bytes = NULL;
    }
}

vkp_trial vkp_trial_copy(const vkp_trial *trial) {
    vkp_trial copy = *trial;
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_block *block = &trial->blocks[role];
        if (block->bytes != NULL) {
            copy.blocks[role].bytes = memcpy(vkp_test_allocate(block->size), block->bytes, block->size);
        }
    }
    return copy;
}

bool vkp_trial_equals(const vkp_trial *a, const vkp_trial *b) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_block *block = &a->blocks[role];
        if (block->bytes != NULL && memcmp(block->bytes, b->blocks[role].bytes, block->size) != 0) {
            return false;
        }
    }
    return true;
}

const vkp_description *vkp_trial_description(const vkp_trial *trial) {
    const vkp_description *description = NULL;
    EXPECT_OK(vkp_op_open(&trial->op, &description, &error));
    return description;
}

vkp_arrays vkp_trial_arrays(const vkp_trial *trial) {
    vkp_arrays arrays = {0};
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_block *block = &trial->blocks[role];
        if (block->bytes != NULL) {
            *vkp_arrays_at(&arrays, (vkp_role)role) =
                (vkp_array){vkp_block_address(block, 0), vkp_tensor_bytes(&block->tensor)};
        }
    }
    return arrays;
}

void vkp_trial_run_reference(const vkp_trial *trial) {
    const vkp_arrays arrays = vkp_trial_arrays(trial);
    EXPECT_OK(vkp_reference_run_region(&trial->op, &arrays, trial->has_region ? &trial->region : NULL, &error));
}

bool vkp_trial_has_boxes(const vkp_trial *trial) {
    return vkp_trial_description(trial)->stages[0].kind == STAGE_ROI;
}

bool vkp_trial_is_sampled(const vkp_trial *trial) {
    return vkp_trial_has_boxes(trial) && vkp_trial_description(trial)->stages[0].roi.geometry >= BOX_SAMPLES_CENTRED;
}

bool vkp_trial_is_exact(const vkp_trial *trial) {
    const vkp_description *op = vkp_trial_description(trial);
    const vkp_stage *last = &op->stages[op->stage_count - 1];
    const bool copies =
        last->kind == STAGE_UNPOOL || (last->reduction.kind == REDUCE_MAX && !vkp_trial_is_sampled(trial));
    return (!vkp_type_is_float(vkp_result_tensor(op)->type) || (copies && !op->backward)) && !op->conversion.scales;
}

bool vkp_role_is_map(int role) {
    return role < VKP_BOXES || (role >= VKP_OUTPUT && role < VKP_SCORES);
}

static void print_list(const char *name, const int64_t *values, int count) {
    (void)fprintf(stderr, " %s", name);
    for (int i = 0; i < count; i++) {
        (void)fprintf(stderr, "%c%" PRId64, i == 0 ? ' ' : ',', values[i]);
    }
}

static void print_tensors(const char *title, const vkp_op *op) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_tensor tensor = vkp_op_tensor(op, (vkp_role)role);
        if (vkp_op_access(op, (vkp_role)role) != VKP_ACCESS_NONE) {
            (void)fprintf(stderr, "    %s%s: %s", title, vkp_role_name((vkp_role)role), vkp_type_name(tensor.type));
            print_list("shape", tensor.shape, tensor.rank);
            print_list("strides", tensor.strides, tensor.rank);
            (void)fputc('\n', stderr);
        }
    }
}

void vkp_trial_print(const vkp_trial *trial) {
    const vkp_description *op = vkp_trial_description(trial);
    const char *backward = op->accumulates ? "backward, accumulating" : "backward";
    (void)fprintf(stderr, "    %s\n    %s; offsets aligned to %" PRIu32 "\n", trial->problem,
                  op->backward ? backward : "forward", trial->alignment);
    print_tensors("", &trial->op);
    if (trial->resizable) {
        print_tensors("planned for ", &trial->largest);
    }
    if (trial->has_region) {
        print_list("   region from", trial->region.begin, op->tensors[VKP_OUTPUT].rank);
        print_list("to", trial->region.end, op->tensors[VKP_OUTPUT].rank);
        (void)fputc('\n', stderr);
    }
    if (trial->blocks[VKP_BOX_COUNT].bytes != NULL) {
        (void)fprintf(stderr, "    count %.0f\n", vkp_block_get(&trial->blocks[VKP_BOX_COUNT], 0));
    }
    if (trial->number != 0) {
        (void)fprintf(stderr, "    VKP_TEST_TRIAL=%" PRIu64 " (seed %" PRIu64 ")\n", trial->number,
                      vkp_settings_read().seed);
    }
}
