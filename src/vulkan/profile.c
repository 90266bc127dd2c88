#include "vulkan/profile.h"

#include "passes/view.h"

enum { AMD = 0x1002, NVIDIA = 0x10de, INTEL = 0x8086, QUALCOMM = 0x5143 };

/* Only the first was timed. The others' cores are those of a common model, and their groups the largest that Mesa's
 * compilers build without spilling. */
static const struct {
    uint32_t vendor, integrated_cores;
    vkp_device_profile discrete;
} vendors[] = {
    {NVIDIA, 8, {32, 2048, 65536, 255, 1024}},
    {AMD, 8, {32, 2048, 65536, 256, 1024}},
    {INTEL, 4, {32, 1024, 65536, 128, 256}},
    {QUALCOMM, 4, {4, 1024, 32768, 128, 256}},
};

/* As an Apple M1. */
static const vkp_device_profile other_gpu = {8, 1024, 32768, 128, 256};
static const vkp_device_profile cpu = {8, 256, 65536, 128, 1024, .is_cpu = true};

vkp_device_profile vkp_profile_of(const vkp_physical *physical) {
    const vkp_device_info *info = &physical->info;
    if (info->type == VK_PHYSICAL_DEVICE_TYPE_CPU) {
        return cpu;
    }
    vkp_device_profile profile = other_gpu;
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++) {
        if (vendors[i].vendor == info->vendor_id) {
            profile = vendors[i].discrete;
            profile.cores =
                info->type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? profile.cores : vendors[i].integrated_cores;
        }
    }
    if (physical->cores != 0) {
        profile.cores = (uint32_t)vkp_power_of_two_below(physical->cores);
    }
    /* NVK's compiler takes more registers than NVIDIA's own. */
    if (info->vendor_id == NVIDIA && physical->driver_id != VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
        profile.largest_group = 512;
    }
    return profile;
}
