/* What a pass's shader takes of a device once its constants are set, read from the SPIR-V. No driver at hand has
 * Vulkan's minimum limits, so none would notice a kernel that exceeds them. */
#ifndef VKP_KERNELS_FOOTPRINT_H
#define VKP_KERNELS_FOOTPRINT_H

#include "passes/pass.h"

typedef struct vkp_footprint {
    uint64_t invocations;
    uint64_t shared_bytes;
    bool subgroups;      /* It declares subgroup operations beyond the basic ones. */
    bool other_features; /* It declares any other capability that a Vulkan 1.1 device may lack. */
    /* An array outside any block has a stride, which Vulkan forbids. An older glslang gives it that of a block's array
     * of the same type and length, and an older spirv-val accepts that. */
    bool stray_stride;
} vkp_footprint;

vkp_footprint vkp_footprint_of(const vkp_pass *pass);

#endif
