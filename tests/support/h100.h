/* What the planner knows of the card that the thresholds were tuned on. */
#ifndef VKP_SUPPORT_H100_H
#define VKP_SUPPORT_H100_H

#include "passes/device.h"

#define H100_TRAITS                                                                                                    \
    {                                                                                                                  \
        .max_invocations = 1024, .max_shared_bytes = 49152, .max_groups = 65535, .max_buffers = 32,                    \
        .max_range = UINT32_C(1) << 31, .offset_alignment = 16, .profile = LARGE_GPU_PROFILE, .subgroup_size = 32,     \
        .narrow_storage = 3, .exact_half_packing = true, .exact_half_unpacking = true                                  \
    }

#endif
