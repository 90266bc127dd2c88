#include "spirv/image_types.h"

#include "spirv/encoding.h"

/* The words of an OpTypeImage. */
enum { ARRAYED = 5, SAMPLED = 7, FORMAT = 8 };

void vkp_set_image_types(uint32_t *words, size_t count, vkp_image_types types) {
    for (uint32_t *at = words + HEADER_WORDS; at < words + count; at += length_of(at)) {
        if (opcode_of(at) == OP_TYPE_IMAGE && at[SAMPLED] == 1) {
            at[ARRAYED] = types.sampled_is_array;
        } else if (opcode_of(at) == OP_TYPE_IMAGE) {
            at[ARRAYED] = types.storage_is_array;
            at[FORMAT] = types.storage_format;
        }
    }
}
