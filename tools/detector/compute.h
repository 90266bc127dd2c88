/* The example's own compute shaders, which run between vkpool's operators. */
#ifndef DETECTOR_COMPUTE_H
#define DETECTOR_COMPUTE_H

#include "recording.h"

enum { MOST_BUFFERS = 4 }; /* Vulkan promises no more storage buffers in a stage, whether or not a shader uses them. */
enum { MOST_CONSTANTS = 5 };

/* A shader's constant_id 0 and so on, or its push constants: 32-bit integers in the order of their declaration. */
typedef struct constants {
    int32_t values[MOST_CONSTANTS];
} constants;

typedef struct compute_shader {
    const char *name;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} compute_shader;

typedef struct compute_arguments {
    vkp_buffer_view buffers[MOST_BUFFERS]; /* From binding 0 on. */
    constants pushed;
} compute_arguments;

/* `name` must outlast the shader. */
compute_shader compute_create(const gpu *host, const char *name, spirv code, constants specialization);
void compute_destroy(const gpu *host, const compute_shader *shader);

/* The pool of one frame in flight. */
VkDescriptorPool compute_create_sets(const gpu *host);

/* Binds all that the caller's dispatch needs, since vkpool's runs disturb the compute state. */
void compute_bind(const recording *into, const compute_shader *shader, const compute_arguments *arguments);

/* Records a dispatch that is a step by itself: it has a scope, and a barrier follows it. */
void compute_record(recording *into, const compute_shader *shader, const compute_arguments *arguments,
                    VkExtent2D groups);

static inline uint32_t groups_for(int64_t items, int group_size) {
    return (uint32_t)((items + group_size - 1) / group_size);
}

#endif
