/* A problem with its arrays: the forward pass, and then the backward pass if there is a gradient of the output. */
#ifndef VKP_COMMAND_JOB_H
#define VKP_COMMAND_JOB_H

#include <vkpool/problem.h>

#include "roles.h"
#include "runner.h"

/* Starts zeroed. The caller fills in the first three fields, and frees the arrays. */
typedef struct job {
    vkp_problem problem;
    vkp_problem_inputs needs;
    role_arrays arrays;
    bool boxes_are_fractions; /* Of the picture that kept boxes are drawn on. */
    vkp_op forward, backward;
    const char *forward_kernel, *backward_kernel; /* Null until that pass has run. */
} job;

static inline bool job_suppresses(const job *work) {
    return work->needs.score_axes != VKP_NO_SCORES;
}

bool job_find_needs(job *work, vkp_type input_type, failure *why);

/* Under type=bf16, a file's u16 elements are bf16. */
void job_adopt_type(const job *work, array *values);

/* Makes the operators, and memory for their results. It needs no device, and converts no array. */
bool job_build(job *work, failure *why);

bool job_run(job *work, runner *device, failure *why);

/* Cuts the results of suppression to the rows that were kept. job_run does it itself. */
bool job_drop_unused_rows(job *work, failure *why);

/* Warns if a suppression that has run left candidates out. */
void job_warn_of_overflow(const job *ran);

/* Refuses a job of which no pass ran on the forced kernel. */
bool job_check_kernel(const job *work, const runner *device, failure *why);

/* Whether the role is a result of either pass. The count of kept boxes is none, since their rows tell it. */
bool job_writes(const job *work, vkp_role role);

#endif
