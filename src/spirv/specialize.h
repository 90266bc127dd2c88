/* A partial evaluator for glslang's SPIR-V. Most of a shader is dead once its constants are known, but drivers inline
 * and unroll all of it before they find that out, and SwiftShader never does. So we run the shader on its constants,
 * and give the driver what is left: one function of scalar code, without the branches that the constants rule out,
 * and without the capabilities for 8- and 16-bit storage unless it still uses that. */
#ifndef VKP_SPIRV_SPECIALIZE_H
#define VKP_SPIRV_SPECIALIZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spirv/status.h"

/* Bytes of room that serve nearly every pass, and past which a pass is not worth it. Only what is needed is touched. */
#define SPECIALIZE_USUAL_ROOM ((size_t)4 << 20U)
#define SPECIALIZE_MOST_ROOM ((size_t)64 << 20U)

typedef struct vkp_spirv {
    const uint32_t *words;
    size_t bytes;
} vkp_spirv;

typedef struct vkp_specialization {
    vkp_spirv source;          /* It must be valid. */
    const uint32_t *constants; /* By constant_id. Those past the count keep the source's values. */
    uint16_t constant_count;
    /* Writes `if (c) a; if (!c) b;` for SwiftShader, whose compile time doubles with each if-else in a loop. */
    bool avoid_else;
} vkp_specialization;

/* `room` is aligned as by malloc, and need not be zeroed. If done, `module` is set and points into it. */
vkp_specialize_status vkp_specialize(const vkp_specialization *wanted, void *room, size_t room_bytes,
                                     vkp_spirv *module);

/* Bit 0 if a module needs 8-bit storage, and bit 1 for 16-bit storage. */
uint32_t vkp_narrow_storage_needed(vkp_spirv module);

#endif
