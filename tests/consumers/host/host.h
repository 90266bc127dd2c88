/* The little engine that the consumers share: its own instance, device and queue, and one frame that pools. It calls
 * Vulkan by the plain names, which are the loader's exports or, with HOST_USES_VOLK, volk's globals. */
#ifndef CONSUMER_HOST_H
#define CONSUMER_HOST_H

#ifdef HOST_USES_VOLK
#include <volk.h>
#endif
#include <vkpool/vulkan.h>

#include "problem.h"

VKP_BEGIN_DECLARATIONS

/* These end the program if they fail. */
void host_check(VkResult result);
void host_create_instance(vkp_host_device *host);
void host_create_device(vkp_host_device *host, const char *device_name);
void host_destroy(const vkp_host_device *host);

/* Mapped memory that suits any of the consumers' buffers. */
vkp_memory host_allocate(const vkp_host_device *host, VkDeviceSize size);
VkBuffer host_create_buffer(const vkp_host_device *host, VkDeviceSize size);

/* A view, and where its first byte is mapped. */
typedef struct host_tensor {
    vkp_buffer_view view;
    float *values;
} host_tensor;

/* Pools the shared problem in a command buffer of the host's, and checks the result. */
void host_pool(const vkp_host_device *host, vkp_context *context, host_tensor input, host_tensor output);

/* The same, with a context and two views of one buffer that it makes itself. */
void host_pool_in_own_buffer(const vkp_host_device *host);

VKP_END_DECLARATIONS

#endif
