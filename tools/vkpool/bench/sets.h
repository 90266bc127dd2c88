/* Copies of an operator's tensors in device memory, enough of them that no cache can hold them all. */
#ifndef VKP_COMMAND_BENCH_SETS_H
#define VKP_COMMAND_BENCH_SETS_H

#include "bench/gpu.h"
#include "roles.h"

#define MAX_SETS 256
#define SET_ALIGNMENT 256

/* Starts zeroed. A set is one run of bytes, and a buffer holds several. */
typedef struct memory_sets {
    const gpu *card;
    size_t count, per_buffer;
    VkDeviceSize set_size;
    VkDeviceSize offsets[VKP_ROLE_COUNT], sizes[VKP_ROLE_COUNT];
    vkp_buffer *buffers[MAX_SETS];
} memory_sets;

/* Makes at most `limit` sets, each with the inputs of `arrays`, whatever their sizes, and poisoned results. */
bool sets_create(memory_sets *sets, const gpu *card, const vkp_op *op, const role_arrays *arrays, size_t limit,
                 failure *why);
void sets_destroy(memory_sets *sets);

/* From `offset` within a set. */
vkp_buffer_view sets_view(const memory_sets *sets, size_t set, VkDeviceSize offset, VkDeviceSize size);

/* Allocates the operator's results in `arrays`, and fills them from one set. */
bool sets_download(const memory_sets *sets, size_t set, const vkp_op *op, role_arrays *arrays, failure *why);

#endif
