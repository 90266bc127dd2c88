/* Running operators on a Vulkan 1.1 device. This header includes the whole Vulkan API of the library:
 *
 *     vkp_context_create(&(vkp_context_desc){.host = &my_device}, &context, &error);
 *     vkp_plan_create(context, &(vkp_plan_desc){.op = &op, .name = "pool1"}, &plan, &error);
 *     vkp_binding_create(plan, &binding, &error);       one for each frame in flight
 *
 * and then, every frame:
 *
 *     vkp_binding_desc memory = {.input = {ring, offset, input_bytes}, .output = {pooled, 0, pooled_bytes}};
 *     vkp_binding_update(binding, &memory, &error);
 *     vkp_cmd_run(command_buffer, binding, NULL, &error);
 *
 * Without Vulkan code of one's own, vkp_run does it all on host memory.
 *
 * Throughout:
 * - A description is read during the call, and not kept. Leave what you do not set at zero, reserved space included.
 * - Besides the errors that it lists, a call may give VKP_ERROR_NULL_ARGUMENT and VKP_ERROR_RESERVED_NOT_ZERO. One that
 *   creates or submits may also give VKP_ERROR_HOST_MEMORY, VKP_ERROR_DEVICE_MEMORY, VKP_ERROR_DEVICE_LOST and
 *   VKP_ERROR_VULKAN_CALL. A failed creation leaks nothing, and sets its result to null.
 * - Destruction is immediate: wait for the device first. Destroy an object before the one that it was made from, and
 *   while no other thread uses it. Destroying null does nothing.
 * - The library calls Vulkan through function tables of its own. A host that uses volk includes volk.h first. */
#ifndef VKPOOL_VULKAN_H
#define VKPOOL_VULKAN_H

#include "vulkan_binding.h"
#include "vulkan_buffer.h"
#include "vulkan_context.h"
#include "vulkan_device.h"
#include "vulkan_plan.h"
#include "vulkan_profiler.h"
#include "vulkan_run.h"

#endif
