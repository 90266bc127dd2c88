/* Text built in a buffer of fixed size. */
#ifndef VKP_CORE_TEXT_H
#define VKP_CORE_TEXT_H

#include <vkpool/tensor.h>

#include "core/fail.h"

/* `length` counts what did not fit too. */
typedef struct vkp_text {
    char *buffer;
    size_t size, length;
} vkp_text;

vkp_text vkp_text_start(char *buffer, size_t size);
void vkp_text_add(vkp_text *text, const char *format, ...) VKP_PRINTF(2);

/* A short string by value, for use within one expression. */
typedef struct vkp_phrase {
    char text[112];
} vkp_phrase;

/* Such as "1x3x224x224". The rank must be valid. */
vkp_phrase vkp_shape_phrase(const vkp_tensor *tensor);

#endif
