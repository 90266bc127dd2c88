#include "vulkan/modules.h"

#include <string.h>

/* A saved module is this, and then its code. */
typedef struct module_label {
    vkp_module_key key;
    uint64_t bytes;
} module_label;

/* It never changes once it is listed, so only the list's head needs the lock. */
typedef struct vkp_module {
    struct vkp_module *older;
    module_label label;
    uint32_t words[];
} vkp_module;

vkp_status vkp_modules_create(const VkAllocationCallbacks *callbacks, vkp_modules **modules, vkp_error *error) {
    VKP_NEW(callbacks, *modules, 1);
    (*modules)->callbacks = callbacks;
    vkp_mutex_init(&(*modules)->lock);
    return VKP_OK;
}

void vkp_modules_destroy(vkp_modules *modules) {
    if (!modules) {
        return;
    }
    for (vkp_module *module = modules->list.newest, *older = NULL; module; module = older) {
        older = module->older;
        vkp_release(modules->callbacks, module);
    }
    vkp_mutex_destroy(&modules->lock);
    vkp_release(modules->callbacks, modules);
}

vkp_module_key vkp_module_key_of(const vkp_pass *pass) {
    vkp_module_key key = {.source_hash = vkp_hash(pass->shader->words, *pass->shader->bytes)};
    memcpy(key.constants, pass->constants, sizeof key.constants);
    return key;
}

vkp_module_list vkp_modules_list(vkp_modules *modules) {
    vkp_mutex_lock(&modules->lock);
    const vkp_module_list list = modules->list;
    vkp_mutex_unlock(&modules->lock);
    return list;
}

vkp_spirv vkp_modules_find(vkp_modules *modules, const vkp_module_key *key) {
    for (const vkp_module *module = vkp_modules_list(modules).newest; module; module = module->older) {
        if (memcmp(&module->label.key, key, sizeof *key) == 0) {
            return (vkp_spirv){module->words, (size_t)module->label.bytes};
        }
    }
    return (vkp_spirv){0};
}

vkp_status vkp_modules_keep(vkp_modules *modules, const vkp_module_key *key, const void *code, size_t bytes,
                            vkp_error *error) {
    if (vkp_modules_list(modules).bytes + sizeof(module_label) + bytes > MODULES_MOST_BYTES) {
        return VKP_OK;
    }
    vkp_module *module = vkp_allocate_unzeroed(modules->callbacks, sizeof *module + bytes);
    if (!module) {
        return vkp_fail(error, VKP_ERROR_HOST_MEMORY, "out of host memory for a shader of %llu bytes",
                        (unsigned long long)bytes);
    }
    module->label = (module_label){*key, bytes};
    memcpy(module->words, code, bytes);
    vkp_mutex_lock(&modules->lock);
    module->older = modules->list.newest;
    modules->list = (vkp_module_list){module, modules->list.bytes + sizeof(module_label) + bytes};
    vkp_mutex_unlock(&modules->lock);
    return VKP_OK;
}

void vkp_modules_save(vkp_module_list list, uint8_t *saved) {
    for (const vkp_module *module = list.newest; module; module = module->older) {
        memcpy(saved, &module->label, sizeof module->label);
        memcpy(saved + sizeof module->label, module->words, (size_t)module->label.bytes);
        saved += sizeof module->label + module->label.bytes;
    }
}

vkp_status vkp_modules_load(vkp_modules *modules, const uint8_t *saved, size_t size, vkp_error *error) {
    module_label label;
    for (size_t at = 0; size - at >= sizeof label; at += (size_t)label.bytes) {
        memcpy(&label, saved + at, sizeof label);
        at += sizeof label;
        if (label.bytes > size - at) {
            break;
        }
        VKP_TRY(vkp_modules_keep(modules, &label.key, saved + at, (size_t)label.bytes, error));
    }
    return VKP_OK;
}
