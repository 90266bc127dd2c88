#include "formats/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6
#define MAX_HEADER_SIZE 65535

typedef struct npy_header {
    array values;
    bool swapped, fortran_order;
} npy_header;

static char native_order(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? '<' : '>';
}

/* The header is a Python dictionary. These step over blanks, and then over a token if it is there. */
static bool take(char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0) {
        return false;
    }
    *at += strlen(token);
    return true;
}

static const char *take_string(char **at) {
    if (!take(at, "'") && !take(at, "\"")) {
        return NULL;
    }
    char *text = *at, *end = strchr(text, text[-1]);
    if (!end) {
        return NULL;
    }
    *end = '\0';
    *at = end + 1;
    return text;
}

static bool refuse_header(failure *why) {
    return REFUSE(why, "its NPY header is damaged: it must be a dictionary of descr, fortran_order and shape");
}

static bool parse_type(char **at, npy_header *header, failure *why) {
    const char *descr = take_string(at);
    if (!descr) {
        return take(at, "[") ? REFUSE(why, "it holds records, not plain numbers") : refuse_header(why);
    }
    const bool has_order = *descr && strchr("<>|=", *descr);
    const char *code = descr + has_order;
    if (strcmp(code, "V2") == 0) { /* How ml_dtypes saves bfloat16, its only type of two bytes. */
        header->values.type = number_type_of(VKP_BF16);
    } else if (strlen(code) == 2 && strchr("iuf", code[0]) && strchr(code[0] == 'f' ? "248" : "1248", code[1])) {
        const number_kind integer_kind = code[0] == 'i' ? SIGNED : UNSIGNED;
        header->values.type = (number_type){code[0] == 'f' ? FLOAT : integer_kind, (size_t)(code[1] - '0')};
    } else {
        return REFUSE(why, "its type '%.40s' is not an integer or a float of up to 64 bits", descr);
    }
    header->swapped = (*descr == '<' || *descr == '>') && *descr != native_order();
    return true;
}

static bool parse_order(char **at, npy_header *header, failure *why) {
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") || refuse_header(why);
}

static bool parse_shape(char **at, npy_header *header, failure *why) {
    array *values = &header->values;
    if (!take(at, "(")) {
        return refuse_header(why);
    }
    for (bool more = true; !take(at, ")"); more = take(at, ",")) {
        if (!more || !isdigit((unsigned char)**at)) {
            return REFUSE(why, "its NPY header is damaged: the shape must be a tuple of sizes, none negative");
        }
        if (values->rank == ARRAY_MAX_RANK) {
            return REFUSE(why, "it has more than %d axes", ARRAY_MAX_RANK);
        }
        errno = 0;
        values->shape[values->rank++] = strtoll(*at, at, 10);
        if (errno != 0) {
            return REFUSE(why, "a size in its shape is too large");
        }
        (void)take(at, "L"); /* As Python 2 wrote it. */
    }
    return true;
}

static bool parse_header(char *at, npy_header *header, failure *why) {
    static const struct {
        const char *key;
        bool (*parse)(char **, npy_header *, failure *);
    } entries[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    unsigned seen = 0;
    if (!take(&at, "{")) {
        return refuse_header(why);
    }
    for (bool more = true; !take(&at, "}"); more = take(&at, ",")) {
        const char *key = take_string(&at);
        unsigned i = 0;
        while (key && i < 3 && strcmp(key, entries[i].key) != 0) {
            i++;
        }
        if (!more || !key || i == 3 || seen >> i & 1 || !take(&at, ":")) {
            return refuse_header(why);
        }
        if (!entries[i].parse(&at, header, why)) {
            return false;
        }
        seen |= 1U << i;
    }
    return seen == 7 || refuse_header(why);
}

static bool read_header(FILE *stream, npy_header *header, failure *why) {
    unsigned char start[MAGIC_SIZE + 2] = {0}, length[4] = {0};
    const size_t got = fread(start, 1, sizeof start, stream);
    if (got == 0) {
        return REFUSE(why, "it is empty");
    }
    if (memcmp(start, "PK", 2) == 0) {
        return REFUSE(why, "it is a zip archive, such as numpy.savez writes; save one array with numpy.save");
    }
    if (memcmp(start, MAGIC, got < MAGIC_SIZE ? got : MAGIC_SIZE) != 0) {
        return REFUSE(why, "it is not an NPY file");
    }
    const unsigned version = start[MAGIC_SIZE];
    if (got < sizeof start || fread(length, version == 1 ? 2 : 4, 1, stream) != 1) {
        return REFUSE(why, "it is truncated within its header");
    }
    if (version < 1 || version > 3) {
        return REFUSE(why, "its NPY version is %u; versions 1 to 3 are read", version);
    }
    if (length[2] || length[3]) {
        return REFUSE(why, "its NPY header is too large: the limit is %d bytes", MAX_HEADER_SIZE);
    }

    char text[MAX_HEADER_SIZE + 1];
    const size_t size = length[0] + 256U * length[1];
    if (fread(text, 1, size, stream) != size) {
        return REFUSE(why, "it is truncated within its header");
    }
    text[size] = '\0';
    return parse_header(text, header, why);
}

static bool refuse_size(const array *values, uint64_t size, bool truncated, failure *why) {
    return REFUSE(why, "it is %s: it has %" PRIu64 " bytes of data, which is too %s for shape %s of %s",
                  truncated ? "truncated" : "oversized", size, truncated ? "few" : "many",
                  array_shape_text(values).text, number_type_name(values->type).text);
}

static bool read_data(FILE *stream, array *values, failure *why) {
    if (!array_measure(values, why)) {
        return false;
    }
    const size_t needed = array_bytes(values);
    const int64_t size = system_bytes_left(stream);
    if (size >= 0 && (uint64_t)size != needed) {
        return refuse_size(values, (uint64_t)size, (uint64_t)size < needed, why);
    }
    byte_string content;
    if (!stream_read(stream, needed, &content, why)) {
        return false;
    }
    if (content.size < needed) {
        free(content.data);
        return refuse_size(values, content.size, true, why);
    }
    values->data = content.data;
    return true;
}

static void swap_bytes(array *values) {
    const size_t size = values->type.size;
    unsigned char *element = values->data;
    for (size_t i = 0; i < values->count; i++, element += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const unsigned char kept = element[low];
            element[low] = element[high];
            element[high] = kept;
        }
    }
}

static bool leave_fortran_order(array *values, failure *why) {
    array ordered = *values;
    if (!array_allocate(&ordered, why)) {
        array_free(values);
        return false;
    }
    const size_t size = values->type.size;
    for (size_t from = 0; from < values->count; from++) {
        size_t to = 0, rest = from;
        for (int axis = 0; axis < values->rank; axis++) {
            to = to * (size_t)values->shape[axis] + rest % (size_t)values->shape[axis];
            rest /= (size_t)values->shape[axis];
        }
        memcpy((char *)ordered.data + to * size, (const char *)values->data + from * size, size);
    }
    array_free(values);
    *values = ordered;
    return true;
}

bool npy_read(FILE *stream, array *values, failure *why) {
    npy_header header = {0};
    if (!read_header(stream, &header, why) || !read_data(stream, &header.values, why)) {
        return false;
    }
    *values = header.values;
    if (header.swapped) {
        swap_bytes(values);
    }
    return !header.fortran_order || leave_fortran_order(values, why);
}

bool npy_load(const char *path, array *values, failure *why) {
    FILE *stream = file_open(path, why);
    const bool read = stream && npy_read(stream, values, why);
    if (stream) {
        (void)fclose(stream);
    }
    return read || FAIL_WITHIN(why, "%s", path);
}

bool npy_save(output_set *outputs, const char *path, const array *values, failure *why) {
    FILE *stream = outputs_open(outputs, path, why);
    if (!stream) {
        return false;
    }
    static const char codes[] = {[SIGNED] = 'i', [UNSIGNED] = 'u', [FLOAT] = 'f', [BFLOAT] = 'u'};
    char header[320] = "";
    text_append(header, sizeof header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                values->type.size == 1 ? '|' : native_order(), codes[values->type.kind], values->type.size,
                array_shape_text(values).text);
    const int prefix = MAGIC_SIZE + 4;
    const int length = ((int)strlen(header) + 1 + prefix + 63) / 64 * 64 - prefix;
    (void)fprintf(stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, header);
    (void)fwrite(values->data, 1, array_bytes(values), stream);
    return true;
}
