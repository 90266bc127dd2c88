/* The floor: the time of a copy shader that moves as many bytes as a workload. */
#ifndef VKP_COMMAND_BENCH_FLOOR_H
#define VKP_COMMAND_BENCH_FLOOR_H

#include "bench/sets.h"

/* Starts zeroed. */
typedef struct floor_shader {
    const gpu *card;
    uint32_t group_size;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} floor_shader;

/* Destroy it also after a failure. */
bool floor_create(floor_shader *shader, const gpu *card, failure *why);
void floor_destroy(floor_shader *shader);

/* Reads half of `bytes` from the start of each set, and overwrites as many after them. */
bool floor_time(const floor_shader *shader, const memory_sets *sets, uint64_t bytes, double *microseconds,
                failure *why);

#endif
