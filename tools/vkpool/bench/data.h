/* A workload's operators, and its seeded random inputs, which are the same on every run. */
#ifndef VKP_COMMAND_BENCH_DATA_H
#define VKP_COMMAND_BENCH_DATA_H

#include <vkpool/vulkan_plan.h>

#include "formats/workloads.h"
#include "roles.h"

/* What results hold before a run, so that an element left unwritten shows. It is NaN in every float type. */
#define POISON_BYTE 0xff

typedef struct bench_ops {
    vkp_op forward; /* For a backward row, it saves its winners. */
    vkp_op timed;
} bench_ops;

/* `gradients` may be null. */
bool bench_ops_build(const workload *work, const vkp_tensors *tensors, const vkp_backward_desc *gradients,
                     bench_ops *ops, failure *why);

/* With the host's scratch. It points into `planned`. */
vkp_plan_desc bench_plan_desc(const workload *work, const bench_ops *planned);

/* Whether the timed pass reads indices that the forward pass writes. */
bool bench_ops_save_winners(const bench_ops *ops);

/* Makes every array that either pass reads, other than saved winners. */
bool data_generate(const workload *work, const bench_ops *ops, role_arrays *arrays, failure *why);

/* Makes the bytes of the row's image, which the caller frees, and replaces `input` with their values. */
bool data_generate_texels(const workload *work, const vkp_op *op, array *input, array *texels, failure *why);

#endif
