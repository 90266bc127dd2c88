#include "vulkan/traits.h"

#include "vulkan/profile.h"

#define LEAST_RANGE_CAP 1024
/* Shaders hold byte offsets in 32 bits, and may take their differences. */
#define GREATEST_RANGE (UINT32_C(1) << 31)
#define LAVAPIPE_LOOP_BUDGET 65535

_Static_assert(VKP_FEATURE_STORAGE_8BIT == 1 && VKP_FEATURE_STORAGE_16BIT == 2,
               "the features are narrow_storage's bits");

vkp_limits vkp_minimum_limits(void) {
    return (vkp_limits){
        .max_invocations = 128,
        .max_shared_bytes = 16384,
        .max_groups = 65535,
        .max_buffers = 4,
        .max_range = UINT32_C(1) << 27,
        .offset_alignment = 256,
        .no_subgroups = true,
        .no_optional_features = true,
    };
}

static vkp_status check_cap(const char *name, uint32_t cap, uint32_t least, vkp_error *error) {
    if (cap != 0 && cap < least) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "caps.%s is %u, but must be 0 or at least %u", name, cap, least);
    }
    return VKP_OK;
}

vkp_status vkp_caps_check(const vkp_limits *caps, vkp_error *error) {
    const vkp_limits minimum = vkp_minimum_limits();
    VKP_REQUIRE_ZERO(caps->reserved);
    VKP_TRY(check_cap("max_invocations", caps->max_invocations, minimum.max_invocations, error));
    VKP_TRY(check_cap("max_shared_bytes", caps->max_shared_bytes, minimum.max_shared_bytes, error));
    VKP_TRY(check_cap("max_buffers", caps->max_buffers, minimum.max_buffers, error));
    VKP_TRY(check_cap("max_range", caps->max_range, LEAST_RANGE_CAP, error));
    const uint32_t alignment = caps->offset_alignment;
    if (alignment > minimum.offset_alignment || (alignment & (alignment - 1)) != 0) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "caps.offset_alignment is %u, but must be a power of two up to %u",
                        alignment, minimum.offset_alignment);
    }
    return VKP_OK;
}

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t capped(uint32_t value, uint32_t cap) {
    return cap ? least(value, cap) : value;
}

vkp_device_traits vkp_traits_of(const vkp_physical *physical, uint32_t features, const vkp_limits *caps) {
    const VkPhysicalDeviceLimits *limits = &physical->properties.limits;
    const uint32_t *groups = limits->maxComputeWorkGroupCount;
    const uint32_t invocations = least(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]);
    const uint32_t buffers = least(limits->maxPerStageDescriptorStorageBuffers, limits->maxDescriptorSetStorageBuffers);
    const uint32_t alignment = (uint32_t)limits->minStorageBufferOffsetAlignment;
    vkp_device_profile stated = LARGE_GPU_PROFILE;
    stated.cores = caps->cores;
    const bool lavapipe = physical->driver_id == VK_DRIVER_ID_MESA_LLVMPIPE;
    const bool nvidia = physical->driver_id == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    return (vkp_device_traits){
        .max_invocations = capped(invocations, caps->max_invocations),
        .max_shared_bytes = capped(limits->maxComputeSharedMemorySize, caps->max_shared_bytes),
        .max_groups = capped(least(groups[0], least(groups[1], groups[2])), caps->max_groups),
        .max_buffers = capped(buffers, caps->max_buffers),
        .max_range = capped(least(limits->maxStorageBufferRange, GREATEST_RANGE), caps->max_range),
        .offset_alignment = alignment > caps->offset_alignment ? alignment : caps->offset_alignment,
        .subgroup_size = caps->no_subgroups ? 0 : physical->info.subgroup_size,
        .profile = caps->cores != 0 ? stated : vkp_profile_of(physical),
        .loop_budget = lavapipe ? LAVAPIPE_LOOP_BUDGET : 0,
        .narrow_storage = caps->no_optional_features ? 0 : features,
        .exact_half_packing = lavapipe || nvidia,
        .exact_half_unpacking = vkp_is_swiftshader(physical) || nvidia,
    };
}

vkp_limits vkp_traits_as_limits(const vkp_device_traits *traits) {
    return (vkp_limits){
        .max_invocations = traits->max_invocations,
        .max_shared_bytes = traits->max_shared_bytes,
        .max_groups = traits->max_groups,
        .max_buffers = traits->max_buffers,
        .max_range = traits->max_range,
        .offset_alignment = traits->offset_alignment,
        .cores = traits->profile.cores,
        .no_subgroups = traits->subgroup_size == 0,
        .no_optional_features = !traits->narrow_storage,
    };
}
