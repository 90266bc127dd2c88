/* A shader is built with one type for each of its images, which this replaces with the view's. So views and formats do
 * not multiply the modules. Coordinates keep their layer, since SPIR-V ignores components that a type does not need. */
#ifndef VKP_SPIRV_IMAGE_TYPES_H
#define VKP_SPIRV_IMAGE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SPIR-V's numbers. */
enum { SPIRV_RGBA16F = 2, SPIRV_R32F = 3, SPIRV_RGBA8 = 4, SPIRV_R16F = 9 };

typedef struct vkp_image_types {
    bool sampled_is_array, storage_is_array;
    uint32_t storage_format;
} vkp_image_types;

/* `words` is a valid module. */
void vkp_set_image_types(uint32_t *words, size_t count, vkp_image_types types);

#endif
