/* What each kind of device runs well. */
#ifndef VKP_VULKAN_PROFILE_H
#define VKP_VULKAN_PROFILE_H

#include "passes/device.h"
#include "vulkan/physical.h"

vkp_device_profile vkp_profile_of(const vkp_physical *physical);

#endif
