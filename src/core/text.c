#include "core/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

vkp_text vkp_text_start(char *buffer, size_t size) {
    if (buffer && size > 0) {
        buffer[0] = '\0';
    }
    return (vkp_text){buffer, buffer ? size : 0, 0};
}

void vkp_text_add(vkp_text *text, const char *format, ...) {
    const size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(room > 0 ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    text->length += added > 0 ? (size_t)added : 0;
}

vkp_phrase vkp_shape_phrase(const vkp_tensor *tensor) {
    vkp_phrase phrase;
    vkp_text text = vkp_text_start(phrase.text, sizeof phrase.text);
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        vkp_text_add(&text, "%s%" PRId64, axis > 0 ? "x" : "", tensor->shape[axis]);
    }
    return phrase;
}
