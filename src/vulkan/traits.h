/* What the planner is told of a device: its own limits, lowered by the caller's caps. */
#ifndef VKP_VULKAN_TRAITS_H
#define VKP_VULKAN_TRAITS_H

#include "passes/pass.h"
#include "vulkan/physical.h"

vkp_status vkp_caps_check(const vkp_limits *caps, vkp_error *error);

/* `features` are the enabled ones. */
vkp_device_traits vkp_traits_of(const vkp_physical *physical, uint32_t features, const vkp_limits *caps);

/* The same facts in their public form. */
vkp_limits vkp_traits_as_limits(const vkp_device_traits *traits);

#endif
