/* A partial evaluator for glslang's SPIR-V. Most of a shader is dead once its constants are known, but drivers inline
 * and unroll all of it before they find that out, and SwiftShader never does. So we run the shader on its constants,
 * and give the driver what is left: one function of scalar code, without the branches that the constants rule out. */
#ifndef VKP_VULKAN_SPIRV_SPECIALIZE_H
#define VKP_VULKAN_SPIRV_SPECIALIZE_H

#include "kernels/schedule.h"

/* Bytes of room that serve nearly every pass, and past which a pass is not worth it. Only what is needed is touched. */
#define SPECIALIZE_USUAL_ROOM ((size_t)4 << 20U)
#define SPECIALIZE_MOST_ROOM ((size_t)64 << 20U)

typedef enum vkp_specialize_status {
    SPECIALIZE_DONE,
    SPECIALIZE_NEEDS_ROOM,
    SPECIALIZE_UNSUPPORTED /* The shader has debug information, or a construct that the evaluator does not know. */
} vkp_specialize_status;

typedef struct vkp_spirv {
    const uint32_t *words;
    size_t bytes;
} vkp_spirv;

/* `room` is aligned as by malloc, and need not be zeroed. If done, `module` is set and points into it. The pass's
 * shader must be valid SPIR-V.
 *
 * `avoid_else` writes `if (c) a; if (!c) b;` for SwiftShader, whose compile time doubles with each if-else in a loop.
 */
vkp_specialize_status vkp_specialize(const vkp_pass *pass, bool avoid_else, void *room, size_t room_bytes,
                                     vkp_spirv *module);

#endif
