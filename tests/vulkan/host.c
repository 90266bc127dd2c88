#include "vulkan/host.h"

#include <stdlib.h>
#include <string.h>

#include "vulkan/spy.h"

static uint32_t queue_family(VkPhysicalDevice device, bool compute_only) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        if ((flags & VK_QUEUE_COMPUTE_BIT) != 0 && !(compute_only && (flags & VK_QUEUE_GRAPHICS_BIT) != 0)) {
            return i;
        }
    }
    vkp_test_fail("the device has no compute-only queue family");
}

static void create_device(vkp_host *host, bool all_features) {
    vkp_host_device *handles = &host->handles;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = handles->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkPhysicalDeviceFeatures features;
    vkp_recommendation recommended;
    if (all_features) {
        vkGetPhysicalDeviceFeatures(handles->physical_device, &features);
        EXPECT_OK(vkp_recommend_features(handles, &recommended, &error));
        info.pEnabledFeatures = &features;
        info.pNext = recommended.chain;
        info.enabledExtensionCount = recommended.extension_count;
        info.ppEnabledExtensionNames = recommended.extensions;
        handles->features = recommended.features;
    }
    EXPECT_VK(vkCreateDevice(handles->physical_device, &info, NULL, &handles->device));
    vkGetDeviceQueue(handles->device, handles->queue_family, 0, &host->queue);
}

vkp_host *vkp_host_open(vkp_host_kind kind) {
    vkp_host *host = vkp_test_allocate(sizeof *host);
    host->rig = vkp_rig_open(NULL);
    const vkp_host_device *found = &vkp_context_get_info(host->rig->context)->handles;
    host->handles = (vkp_host_device){.instance = found->instance,
                                      .physical_device = found->physical_device,
                                      .get_instance_proc_addr = found->get_instance_proc_addr,
                                      .queue_family = queue_family(found->physical_device, kind == HOST_COMPUTE_ONLY),
                                      .debug_utils = kind == HOST_FULL && found->debug_utils};
    create_device(host, kind == HOST_FULL);
    vkp_host_import(host, (vkp_context_desc){0});
    return host;
}

void vkp_host_import(vkp_host *host, vkp_context_desc desc) {
    desc.host = desc.host != NULL ? desc.host : &host->handles;
    vkp_context_destroy(host->context);
    EXPECT_OK(vkp_context_create(&desc, &host->context, &error));
}

void vkp_host_import_spied(vkp_host *host, vkp_context_desc desc) {
    vkp_host_device spied = host->handles;
    spied.get_instance_proc_addr = vkp_spy_on(spied.get_instance_proc_addr);
    desc.host = &spied;
    vkp_host_import(host, desc);
}

void vkp_host_close(vkp_host *host) {
    vkp_rig *rig = host->rig;
    vkp_context_destroy(host->context);
    vkDestroyDevice(host->handles.device, NULL);
    free(host);
    vkp_rig_close(rig);
}

int vkp_host_setup(void **state) {
    const vkp_host_kind *kind = *state;
    *state = vkp_host_open(kind != NULL ? *kind : HOST_BARE);
    return 0;
}

int vkp_host_teardown(void **state) {
    vkp_host_close(*state);
    return 0;
}

void vkp_host_run(const vkp_host *host, const vkp_plan *plan, const vkp_binding_desc *views) {
    vkp_binding *binding = vkp_rig_bind(plan, views);
    const vkp_frame frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_frame_begin(&frame);
    EXPECT_OK(vkp_cmd_run(frame.commands, binding, NULL, &error));
    vkp_frame_finish(&frame);
    vkp_frame_free(&frame);
    vkp_binding_destroy(binding);
}

uint32_t vkp_memory_type(VkPhysicalDevice device, uint32_t allowed, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if ((allowed >> i & 1) != 0 && (memory.memoryTypes[i].propertyFlags & properties) == properties) {
            return i;
        }
    }
    vkp_test_fail("no memory type has the properties 0x%x", properties);
}

vkp_ring vkp_ring_make(const vkp_host_device *handles, size_t size) {
    vkp_ring ring = {.device = handles->device, .size = size};
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = size,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    EXPECT_VK(vkCreateBuffer(ring.device, &buffer, NULL, &ring.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(ring.device, ring.buffer, &needs);
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex =
                                             vkp_memory_type(handles->physical_device, needs.memoryTypeBits, mapped)};
    void *address = NULL;
    EXPECT_VK(vkAllocateMemory(ring.device, &memory, NULL, &ring.memory));
    EXPECT_VK(vkBindBufferMemory(ring.device, ring.buffer, ring.memory, 0));
    EXPECT_VK(vkMapMemory(ring.device, ring.memory, 0, VK_WHOLE_SIZE, 0, &address));
    ring.bytes = memset(address, 0xff, size);
    return ring;
}

void vkp_ring_free(const vkp_ring *ring) {
    vkDestroyBuffer(ring->device, ring->buffer, NULL);
    vkFreeMemory(ring->device, ring->memory, NULL);
}

size_t vkp_ring_take(vkp_ring *ring, size_t size) {
    assert_true(size + 48 <= ring->size);
    const size_t offset = ring->next + size <= ring->size ? ring->next : 48;
    ring->next = (offset + size + 15) / 16 * 16;
    return offset;
}

static uint8_t *piece_of(const vkp_ring *ring, vkp_binding_desc *views, const vkp_trial *trial, int role) {
    return ring->bytes + vkp_binding_desc_at(views, (vkp_role)role)->offset - trial->blocks[role].start;
}

void vkp_ring_store(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if (trial->blocks[role].bytes != NULL) {
            memcpy(piece_of(ring, &views, trial, role), trial->blocks[role].bytes, trial->blocks[role].size);
        }
    }
}

vkp_binding_desc vkp_ring_place(vkp_ring *ring, const vkp_trial *trial) {
    vkp_binding_desc views = {0};
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_block *block = &trial->blocks[role];
        if (block->bytes != NULL) {
            const size_t offset = vkp_ring_take(ring, block->size) + block->start;
            *vkp_binding_desc_at(&views, (vkp_role)role) =
                (vkp_buffer_view){ring->buffer, offset, vkp_tensor_bytes(&block->tensor)};
        }
    }
    vkp_ring_store(ring, views, trial);
    return views;
}

vkp_trial vkp_ring_view(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial) {
    vkp_trial after = *trial;
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if (trial->blocks[role].bytes != NULL) {
            after.blocks[role].bytes = piece_of(ring, &views, trial, role);
        }
    }
    return after;
}

void vkp_ring_verify(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial) {
    const vkp_trial after = vkp_ring_view(ring, views, trial);
    vkp_expectation expectation = vkp_expectation_make(trial);
    vkp_assert_met(&expectation, &after);
    vkp_expectation_free(&expectation);
}

vkp_frame vkp_frame_make(const vkp_host *host, VkCommandBufferLevel level) {
    VkDevice device = host->handles.device;
    vkp_frame frame = {.host = host};
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = host->handles.queue_family};
    EXPECT_VK(vkCreateCommandPool(device, &pool, NULL, &frame.pool));
    const VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = frame.pool,
                                                .level = level,
                                                .commandBufferCount = 1};
    EXPECT_VK(vkAllocateCommandBuffers(device, &buffer, &frame.commands));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    EXPECT_VK(vkCreateFence(device, &fence, NULL, &frame.fence));
    return frame;
}

void vkp_frame_free(const vkp_frame *frame) {
    vkDestroyFence(frame->host->handles.device, frame->fence, NULL);
    vkDestroyCommandPool(frame->host->handles.device, frame->pool, NULL);
}

void vkp_frame_begin(const vkp_frame *frame) {
    const VkCommandBufferInheritanceInfo outside_a_pass = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .pInheritanceInfo = &outside_a_pass};
    EXPECT_VK(vkBeginCommandBuffer(frame->commands, &info));
}

void vkp_frame_end(const vkp_frame *frame) {
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(frame->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    EXPECT_VK(vkEndCommandBuffer(frame->commands));
}

void vkp_frame_submit(const vkp_frame *frame) {
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &frame->commands};
    EXPECT_VK(vkQueueSubmit(frame->host->queue, 1, &info, frame->fence));
}

void vkp_frame_wait(const vkp_frame *frame) {
    EXPECT_VK(vkWaitForFences(frame->host->handles.device, 1, &frame->fence, VK_TRUE, UINT64_MAX));
    EXPECT_VK(vkResetFences(frame->host->handles.device, 1, &frame->fence));
}

void vkp_frame_finish(const vkp_frame *frame) {
    vkp_frame_end(frame);
    vkp_frame_submit(frame);
    vkp_frame_wait(frame);
}
