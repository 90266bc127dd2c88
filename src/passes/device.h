/* What planning knows of a device. */
#ifndef VKP_PASSES_DEVICE_H
#define VKP_PASSES_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

/* What the device runs well. It moves thresholds and sizes, and changes no result's bound. */
typedef struct vkp_device_profile {
    uint32_t cores;             /* They run groups side by side. A power of two, since thresholds are no finer. */
    uint32_t core_invocations;  /* That one holds at once. */
    uint32_t core_shared_bytes; /* That its groups share. */
    uint32_t registers;         /* The most that an invocation can have. */
    uint32_t largest_group;     /* A larger one leaves its invocations too few registers. */
    bool is_cpu;                /* A barrier is dear, and loads gain nothing by lying side by side. */
} vkp_device_profile;

/* What an invocation needs for the largest of the tuned tiles and blocks. */
#define AMPLE_REGISTERS 168

/* An H100, on which the thresholds were tuned. */
#define LARGE_GPU_PROFILE                                                                                              \
    { .cores = 128, .core_invocations = 2048, .core_shared_bytes = 65536, .registers = 255, .largest_group = 1024 }

typedef struct vkp_device_traits {
    uint32_t max_invocations; /* In one group, and along its x axis. */
    uint32_t max_shared_bytes;
    uint32_t max_groups;  /* Along any axis. */
    uint32_t max_buffers; /* Storage buffers in one pass. */
    uint32_t max_range;
    uint32_t offset_alignment;
    vkp_device_profile profile;
    uint32_t subgroup_size;  /* 0 without subgroup arithmetic and shuffles in compute shaders. */
    uint32_t loop_budget;    /* Iterations after which the driver silently ends an invocation's loops; 0 if none. */
    uint32_t narrow_storage; /* Bit 0 for storageBuffer8BitAccess, and bit 1 for storageBuffer16BitAccess. */
    bool exact_half_packing; /* packHalf2x16 is known to round to nearest even, with infinities, NaN and subnormals. */
    bool exact_half_unpacking; /* unpackHalf2x16 is known to keep subnormals. */
} vkp_device_traits;

#endif
