/* The specialized shaders that a context has made or loaded. Specializing takes longer than a driver needs to find a
 * pipeline in its cache, so they are kept, and saved with that cache. Any thread may use them. */
#ifndef VKP_VULKAN_MODULES_H
#define VKP_VULKAN_MODULES_H

#include "passes/pass.h"
#include "spirv/specialize.h"
#include "vulkan/platform.h"
#include "vulkan/support.h"

/* Modules past this total are not kept. It holds about a thousand. */
#define MODULES_MOST_BYTES ((size_t)32 << 20U)

/* Everything that a module depends on, but for the device and the library's version. */
typedef struct vkp_module_key {
    uint64_t source_hash;
    uint32_t constants[PASS_CONSTANTS];
} vkp_module_key;

/* The modules at one moment, and the bytes that they are saved in. Later ones do not change it. */
typedef struct vkp_module_list {
    struct vkp_module *newest;
    size_t bytes;
} vkp_module_list;

typedef struct vkp_modules {
    const VkAllocationCallbacks *callbacks;
    vkp_mutex lock;
    vkp_module_list list;
} vkp_modules;

vkp_status vkp_modules_create(const VkAllocationCallbacks *callbacks, vkp_modules **modules, vkp_error *error);
void vkp_modules_destroy(vkp_modules *modules);

vkp_module_key vkp_module_key_of(const vkp_pass *pass);
vkp_module_list vkp_modules_list(vkp_modules *modules);

/* Its words last as long as the modules do, and are null if there is no such module. */
vkp_spirv vkp_modules_find(vkp_modules *modules, const vkp_module_key *key);

/* Copies the code, which need not be aligned. Errors: VKP_ERROR_HOST_MEMORY. */
vkp_status vkp_modules_keep(vkp_modules *modules, const vkp_module_key *key, const void *code, size_t bytes,
                            vkp_error *error);

/* Writes `list.bytes` bytes. */
void vkp_modules_save(vkp_module_list list, uint8_t *saved);

/* Keeps the whole modules among saved bytes. The caller must know them to be undamaged, since their code will reach the
 * driver. Errors: VKP_ERROR_HOST_MEMORY. */
vkp_status vkp_modules_load(vkp_modules *modules, const uint8_t *saved, size_t size, vkp_error *error);

#endif
