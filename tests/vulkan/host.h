/* An application that has its own device, buffers and command buffers, and lends the device to the library. */
#ifndef VKP_TESTS_VULKAN_HOST_H
#define VKP_TESTS_VULKAN_HOST_H

#include "support/copier.h"

typedef enum vkp_host_kind {
    HOST_BARE,        /* No optional feature is enabled. */
    HOST_FULL,        /* Every core feature is, and all that the library recommends. */
    HOST_COMPUTE_ONLY /* Bare, on a queue family without graphics. */
} vkp_host_kind;

typedef struct vkp_host {
    vkp_rig *rig;            /* Only for its instance, which is under validation. */
    vkp_host_device handles; /* Without the queue. */
    VkQueue queue;
    vkp_context *context;
} vkp_host;

vkp_host *vkp_host_open(vkp_host_kind kind);
void vkp_host_close(vkp_host *host);

/* Replaces the context. `desc` gets the host's handles, unless it has some. */
void vkp_host_import(vkp_host *host, vkp_context_desc desc);

/* The same, with the spy between the new context and the loader. */
void vkp_host_import_spied(vkp_host *host, vkp_context_desc desc);

/* cmocka fixtures, whose state is a host: a bare one, unless the test's first state points to another kind. */
int vkp_host_setup(void **state);
int vkp_host_teardown(void **state);
#define HOST_TEST(test) cmocka_unit_test_setup_teardown(test, vkp_host_setup, vkp_host_teardown)

/* Binds, records, submits and waits. */
void vkp_host_run(const vkp_host *host, const vkp_plan *plan, const vkp_binding_desc *views);

/* The index of a memory type among `allowed` that has `properties`. */
uint32_t vkp_memory_type(VkPhysicalDevice device, uint32_t allowed, VkMemoryPropertyFlags properties);

/* A mapped buffer that is handed out in pieces, and wraps round. */
typedef struct vkp_ring {
    VkDevice device;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint8_t *bytes;
    size_t size, next;
} vkp_ring;

vkp_ring vkp_ring_make(const vkp_host_device *handles, size_t size);
void vkp_ring_free(const vkp_ring *ring);

/* The offset of a new piece: a multiple of 16, and seldom of 256. */
size_t vkp_ring_take(vkp_ring *ring, size_t size);

/* Copies a trial's blocks, guards and all, into new pieces, or again into those that it has. */
vkp_binding_desc vkp_ring_place(vkp_ring *ring, const vkp_trial *trial);
void vkp_ring_store(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial);

/* The trial with the ring's memory in place of its own. */
vkp_trial vkp_ring_view(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial);

/* Fails the test unless the ring holds the results of the trial that was placed at `views`. */
void vkp_ring_verify(const vkp_ring *ring, vkp_binding_desc views, const vkp_trial *trial);

typedef struct vkp_frame {
    const vkp_host *host;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
} vkp_frame;

vkp_frame vkp_frame_make(const vkp_host *host, VkCommandBufferLevel level);
void vkp_frame_free(const vkp_frame *frame);
void vkp_frame_begin(const vkp_frame *frame);

/* Makes the shaders' writes visible to the host, and ends the recording. */
void vkp_frame_end(const vkp_frame *frame);
void vkp_frame_submit(const vkp_frame *frame);
void vkp_frame_wait(const vkp_frame *frame);

/* Ends, submits and waits. */
void vkp_frame_finish(const vkp_frame *frame);

#endif
