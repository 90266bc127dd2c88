/* A vkGetInstanceProcAddr that stands between the library and the loader, to count calls and to make them fail. It is
 * for one thread and one instance at a time. */
#ifndef VKP_TESTS_VULKAN_SPY_H
#define VKP_TESTS_VULKAN_SPY_H

#include "support/rig.h"

typedef struct vkp_spy_state {
    int calls;     /* Of those that can fail, which include all that create, submit or wait. */
    int pipelines; /* Created. */
    int memories;  /* vkAllocateMemory calls. */
    int freed_memories;
    int submissions;
    int sets;     /* Allocations of descriptor sets that were not freed, but left to their pool. */
    int commands; /* Dispatches, barriers and bindings recorded. */
    int objects;  /* Created and not yet destroyed. */
    int host_allocations, host_blocks;
    size_t largest_allocation;
    int missing_callbacks;      /* Objects created or destroyed without vkp_spy_callbacks. */
    VkPipelineCache last_cache; /* Of the last pipeline. */
    char last_buffer_name[2 * VKP_NAME_SIZE];
    char labels[4096]; /* Each as "{text" where it begins and "}" where it ends, while they fit. */

    int failing_call;       /* This one of `calls`, counted from 1, gives `failure`. */
    VkResult failure;       /* After VK_ERROR_DEVICE_LOST, every submission and wait fails too. */
    int failing_allocation; /* This one of `host_allocations` fails. */
    const char *failed;     /* What failed, if anything has. */

    const char *answering; /* This function always gives `failure`. */
    const char *hidden;    /* This function does not exist. */
    bool drops_barriers;
    bool empties_shaders;
} vkp_spy_state;

extern vkp_spy_state vkp_spy;

/* They serve only the library: the spy keeps them from the drivers, not all of which survive a failure. */
extern const VkAllocationCallbacks vkp_spy_callbacks;

/* Clears the state, and returns the stand-in for `loader`. */
PFN_vkGetInstanceProcAddr vkp_spy_on(PFN_vkGetInstanceProcAddr loader);

#endif
