/* How specializing a shader ends. */
#ifndef VKP_SPIRV_STATUS_H
#define VKP_SPIRV_STATUS_H

typedef enum vkp_specialize_status {
    SPECIALIZE_DONE,
    SPECIALIZE_NEEDS_ROOM,
    SPECIALIZE_UNSUPPORTED /* The shader has debug information, or a construct that the evaluator does not know. */
} vkp_specialize_status;

#endif
