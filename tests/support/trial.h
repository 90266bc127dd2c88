/* A trial: an operator, the options of its plan, and host memory for one run. */
#ifndef VKP_SUPPORT_TRIAL_H
#define VKP_SUPPORT_TRIAL_H

#include <vkpool/problem.h>

#include "core/description.h"
#include "support/block.h"
#include "support/rng.h"

typedef struct vkp_trial {
    char problem[VKP_PROBLEM_TEXT_SIZE];
    uint64_t number; /* Of a random trial; otherwise 0. */
    vkp_op op;
    vkp_op forward; /* What `op` is the backward pass of, or `op` itself. */
    vkp_op largest; /* The plan's operator, if `resizable`. */
    vkp_region region;
    bool resizable, has_region;
    uint32_t alignment; /* Of the blocks' starts. */
    vkp_block blocks[VKP_ROLE_COUNT];
} vkp_trial;

/* A forward trial without memory, at the default alignment. The test fails if the problem is refused. */
vkp_trial vkp_trial_make(const char *problem, const vkp_tensors *tensors);

/* The same from vkp_packed_inputs. */
vkp_trial vkp_trial_on(const char *problem, vkp_tensor input, int64_t boxes);

/* What a problem needs beside its input, but for offsets. Each map of a pyramid halves the one before. */
vkp_tensors vkp_packed_inputs(const vkp_problem_inputs *needs, vkp_tensor input, int64_t boxes);

/* Turns a trial without memory into its backward pass. */
void vkp_trial_reverse(vkp_trial *trial, vkp_gradient_mode mode);

/* Gives each role a block that is all poison. */
void vkp_trial_allocate(vkp_trial *trial, vkp_rng *rng);
void vkp_trial_free(vkp_trial *trial);

/* With memory of its own. */
vkp_trial vkp_trial_copy(const vkp_trial *trial);

/* Whether two copies of a trial hold the same bytes. */
bool vkp_trial_equals(const vkp_trial *a, const vkp_trial *b);

const vkp_description *vkp_trial_description(const vkp_trial *trial);
vkp_arrays vkp_trial_arrays(const vkp_trial *trial);
void vkp_trial_run_reference(const vkp_trial *trial);

bool vkp_trial_has_boxes(const vkp_trial *trial);

/* Its bins hold bilinear samples. */
bool vkp_trial_is_sampled(const vkp_trial *trial);

/* Every result is an integer or a copy of a cell. */
bool vkp_trial_is_exact(const vkp_trial *trial);

/* Whether a role is an input, an output or a gradient. */
bool vkp_role_is_map(int role);

/* Prints all that is needed to run the trial again. */
void vkp_trial_print(const vkp_trial *trial);

#endif
