#include "vulkan/uniforms.h"

#include <string.h>

#define USED_BYTES sizeof(vkp_pass_uniforms)
/* No device aligns descriptors to more. */
#define SLOT_ALIGNMENT 256
#define SLOT_BYTES ((USED_BYTES + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT)
#define LEAST_SLOTS 256

/* NOLINTNEXTLINE(readability-non-const-parameter): the pool gives the type. */
static vkp_status create_buffer(vkp_context *context, const vkp_suballocation_desc *suballocation, VkDeviceSize *size,
                                vkp_storage *buffer, vkp_error *error) {
    (void)suballocation;
    const vkp_storage_desc desc = {
        .size = *size,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
        .required = MAPPED_MEMORY,
        .preferred = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .name = "vkpool",
        .name_suffix = " uniforms",
    };
    return vkp_storage_create(context, &desc, buffer, error);
}

const vkp_pool_source vkp_uniforms_source = {LEAST_SLOTS * SLOT_BYTES, create_buffer, vkp_storage_destroy};

vkp_status vkp_uniforms_take(vkp_context *context, uint32_t count, vkp_suballocation **uniforms, vkp_error *error) {
    const vkp_suballocation_desc desc = {.size = (VkDeviceSize)count * SLOT_BYTES, .alignment = SLOT_ALIGNMENT};
    return vkp_pool_take(context->uniform_pool, &desc, uniforms, error);
}

VkDescriptorBufferInfo vkp_uniforms_descriptor(const vkp_suballocation *uniforms, uint32_t slot) {
    return (VkDescriptorBufferInfo){uniforms->storage->buffer, uniforms->offset + (VkDeviceSize)slot * SLOT_BYTES,
                                    USED_BYTES};
}

void vkp_uniforms_write(const vkp_suballocation *uniforms, const vkp_pass *passes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *mapped = uniforms->storage->memory.mapped;
        memcpy(mapped + vkp_uniforms_descriptor(uniforms, i).offset, &passes[i].uniforms, USED_BYTES);
    }
}
