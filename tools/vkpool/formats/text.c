#include "formats/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <vkpool/problem.h>

static bool convert_utf16(byte_string *content, failure *why) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return FAIL(why, "this system cannot convert UTF-16: %s", strerror(errno));
    }
    size_t left = content->size, room = left / 2 * 3;
    char *converted = calloc(room + 1, 1), *in = content->data, *out = converted;
    const bool whole = converted && iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    (void)iconv_close(converter);
    if (!converted) {
        return FAIL(why, "out of memory");
    }
    const size_t stop = content->size - left;
    free(content->data);
    *content = (byte_string){converted, (size_t)(out - converted)};
    return whole || REFUSE(why, "its UTF-16 text is damaged or truncated at byte %zu", stop);
}

bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_decode(byte_string *content, failure *why) {
    const bool utf16 = text_starts_with(content->data, "\xfe\xff") || text_starts_with(content->data, "\xff\xfe");
    if (utf16 && !convert_utf16(content, why)) {
        return false;
    }
    if (strlen(content->data) != content->size) {
        return REFUSE(why, "it has zero bytes, so it is not text; save it as UTF-8");
    }

    static const struct {
        const char *from, *to;
    } replacements[] = {{"\r\n", "\n"},       {"\r", "\n"}, {"\x1a", ""}, /* The end-of-file mark of DOS. */
                        {"\xef\xbb\xbf", ""},                             /* The byte-order mark. */
                        {"\xc2\xa0", " "},                                /* A no-break space. */
                        {"\xe2\x88\x92", "-"}};                           /* A typographic minus. */
    const size_t count = sizeof replacements / sizeof *replacements;
    char *out = content->data;
    for (const char *in = content->data; *in;) {
        size_t i = 0;
        while (i < count && (*in != *replacements[i].from || !text_starts_with(in, replacements[i].from))) {
            i++;
        }
        const char *kept = i < count ? replacements[i].to : in;
        in += i < count ? strlen(replacements[i].from) : 1;
        if (*kept) {
            *out++ = *kept;
        }
    }
    *out = '\0';
    content->size = (size_t)(out - content->data);
    return true;
}

char *text_read(const char *path, size_t limit, failure *why) {
    byte_string content = {0};
    if (file_read(path, limit, &content, why) && text_decode(&content, why)) {
        return content.data;
    }
    free(content.data);
    return NULL;
}

char *text_next_line(line_reader *lines) {
    char *line = lines->rest;
    if (!*line) {
        return NULL;
    }
    lines->rest += strcspn(line, "\n");
    if (*lines->rest) {
        *lines->rest++ = '\0';
    }
    lines->number++;
    return line;
}

static bool ends_field(char character, char delimiter) {
    return !character || character == delimiter || (delimiter == ' ' && character == '\t');
}

/* Cuts off the first field; `rest` becomes null after the last. */
static char *cut_field(char **rest, char delimiter) {
    char *field = *rest + strspn(*rest, delimiter == '\t' ? " " : " \t");
    char *in = field, *out = field;
    bool quoted = *in == '"';
    for (in += quoted; *in && (quoted || !ends_field(*in, delimiter)); in++) {
        if (quoted && in[0] == '"' && in[1] != '"') {
            quoted = false;
            continue;
        }
        in += quoted && *in == '"';
        *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return text_trim(field);
}

int text_split(char *line, char delimiter, char **fields, int capacity) {
    int count = 0;
    for (int index = 0; line; index++) {
        char *field = cut_field(&line, delimiter);
        if (index < capacity) {
            fields[index] = field;
        }
        if (*field) {
            count = index + 1;
        }
    }
    return count;
}

bool text_is_error_cell(const char *cell, size_t length) {
    if (length < 3 || *cell != '#' || strcspn(cell, " abcdefghijklmnopqrstuvwxyz") < length) {
        return false;
    }
    const bool not_available = (strcspn(cell, "/") < length && strcspn(cell, "0123456789") >= length) ||
                               (length == 3 && text_starts_with(cell, "#NV"));
    return not_available || cell[length - 1] == '!' || cell[length - 1] == '?';
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text)) {
        text++;
    }
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

void text_lower(char *text) {
    for (; *text; text++) {
        *text = (char)tolower((unsigned char)*text);
    }
}

bool text_to_double(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*end && !strpbrk(text, "xX(");
}

bool text_to_decimal(const char *field, double *value) {
    char text[128];
    const size_t length = strlen(field);
    if (length >= sizeof text) {
        return false;
    }
    memcpy(text, field, length + 1);
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    return text_to_double(text, value);
}

bool text_to_integer(const char *text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0;
}

bool text_append(char *text, size_t size, const char *format, ...) {
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size - used;
}

const char *text_near_miss(const char *text, const char *const *names) {
    size_t distance = 0;
    const char *nearest = vkp_nearest_name(text, names, &distance);
    return nearest && distance <= 4 && strlen(nearest) <= strlen(text) + 2 ? nearest : NULL;
}
