#include "common/failure.h"

#include <stdarg.h>
#include <string.h>

void failure_set(failure *why, int status, const char *format, ...) {
    why->status = status;
    why->id = VKP_ERROR_NONE;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why->message, sizeof why->message, format, arguments);
    va_end(arguments);
}

void failure_from_error(failure *why, const vkp_error *error) {
    const bool refused = error->status == VKP_INVALID || error->status == VKP_UNSUPPORTED;
    failure_set(why, refused ? STATUS_REFUSED : STATUS_FAILED, "%s", error->message);
    why->id = error->id;
}

void failure_prefix(failure *why, const char *format, ...) {
    char place[sizeof why->message / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    const failure inner = *why;
    failure_set(why, inner.status, "%s: %s", place, inner.message);
    why->id = inner.id;
}

void print_line(FILE *stream, const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    for (const unsigned char *at = (const unsigned char *)line; *at; at++) {
        const bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += c1_control;
        if (c1_control || *at < ' ' || *at == 0x7f) {
            (void)fprintf(stream, "\\x%02x", *at);
        } else {
            (void)fputc(*at, stream);
        }
    }
    (void)fputc('\n', stream);
    (void)fflush(stream);
}
