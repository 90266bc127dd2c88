/* Small things that every file of this layer uses: host memory, failed calls and names. */
#ifndef VKP_VULKAN_SUPPORT_H
#define VKP_VULKAN_SUPPORT_H

#include <vkpool/vulkan_plan.h>

#include "core/fail.h"

/* Returns from the calling function, whose error is `error`, unless reserved space is zero. */
#define VKP_REQUIRE_ZERO(words) VKP_TRY(vkp_require_zeroed(#words, words, sizeof(words), error))

/* Zeroed memory for `count` items, from `callbacks` or else from the C library; null if there is none. */
void *vkp_allocate(const VkAllocationCallbacks *callbacks, size_t count, size_t size);
void *vkp_allocate_unzeroed(const VkAllocationCallbacks *callbacks, size_t bytes);
void vkp_release(const VkAllocationCallbacks *callbacks, void *memory);

/* Sets `pointer` to `count` zeroed items, or returns from the calling function, whose error is `error`. */
#define VKP_NEW(callbacks, pointer, count)                                                                             \
    do {                                                                                                               \
        (pointer) = vkp_allocate(callbacks, count, sizeof *(pointer));                                                 \
        if (!(pointer)) {                                                                                              \
            vkp_fail(error, VKP_ERROR_HOST_MEMORY, "out of host memory for %llu items of %u bytes",                    \
                     (unsigned long long)(count), (unsigned)sizeof *(pointer));                                        \
            return VKP_OUT_OF_MEMORY;                                                                                  \
        }                                                                                                              \
    } while (0)

/* VKP_OK unless `result` is one of Vulkan's errors. */
vkp_status vkp_check_result(VkResult result, const char *call, vkp_error *error);

/* Copies a name, which may be null, and cuts it between two UTF-8 characters. Returns the copy's length. */
size_t vkp_copy_name(char copy[VKP_NAME_SIZE], const char *name);

/* It tells damaged or changed bytes from the original, but not forged ones. */
uint64_t vkp_hash(const void *bytes, size_t size);

static inline uint64_t vkp_round_down(uint64_t value, uint64_t power_of_two) {
    return value & ~(power_of_two - 1);
}

static inline uint64_t vkp_round_up(uint64_t value, uint64_t power_of_two) {
    return vkp_round_down(value + power_of_two - 1, power_of_two);
}

#endif
