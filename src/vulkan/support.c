#include "vulkan/support.h"

#include <stdlib.h>
#include <string.h>

#define HOST_ALIGNMENT 16

void *vkp_allocate_unzeroed(const VkAllocationCallbacks *callbacks, size_t bytes) {
    if (!callbacks) {
        return malloc(bytes);
    }
    return callbacks->pfnAllocation(callbacks->pUserData, bytes, HOST_ALIGNMENT, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

void *vkp_allocate(const VkAllocationCallbacks *callbacks, size_t count, size_t size) {
    /* Null means failure, so an empty array gets an item too. */
    count = count ? count : 1;
    if (!callbacks) {
        return calloc(count, size);
    }
    if (count > SIZE_MAX / size) {
        return NULL;
    }
    void *memory = vkp_allocate_unzeroed(callbacks, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void vkp_release(const VkAllocationCallbacks *callbacks, void *memory) {
    if (!callbacks) {
        free(memory);
    } else if (memory) {
        callbacks->pfnFree(callbacks->pUserData, memory);
    }
}

vkp_status vkp_check_result(VkResult result, const char *call, vkp_error *error) {
    if (result >= VK_SUCCESS) {
        return VKP_OK;
    }
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return vkp_fail(error, VKP_ERROR_HOST_MEMORY, "%s ran out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION:
        return vkp_fail(error, VKP_ERROR_DEVICE_MEMORY, "%s ran out of device memory", call);
    case VK_ERROR_DEVICE_LOST:
        return vkp_fail(error, VKP_ERROR_DEVICE_LOST, "%s found the device lost: destroy the context", call);
    default:
        return vkp_fail(error, VKP_ERROR_VULKAN_CALL, "%s failed with VkResult %d", call, (int)result);
    }
}

size_t vkp_copy_name(char copy[VKP_NAME_SIZE], const char *name) {
    size_t length = 0;
    if (name) {
        for (; length < VKP_NAME_SIZE - 1 && name[length]; length++) {
            copy[length] = name[length];
        }
        while (length > 0 && ((unsigned char)name[length] & 0xc0U) == 0x80U) {
            length--;
        }
    }
    copy[length] = '\0';
    return length;
}

/* Each step is one-to-one, so damage within any eight aligned bytes always shows. */
static uint64_t stir(uint64_t hash, uint64_t chunk) {
    hash = (hash ^ chunk) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29U;
}

uint64_t vkp_hash(const void *bytes, size_t size) {
    const uint8_t *next = bytes;
    uint64_t hash = stir(0, size), chunk = 0;
    for (; size >= sizeof chunk; size -= sizeof chunk, next += sizeof chunk) {
        memcpy(&chunk, next, sizeof chunk);
        hash = stir(hash, chunk);
    }
    chunk = 0;
    memcpy(&chunk, next, size);
    return stir(hash, chunk);
}
