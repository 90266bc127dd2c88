#include "common/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct input_file {
    struct input_file *next;
    char path[];
} input_file;

static input_file *inputs;

bool path_join(char path[PATH_SIZE], const char *folder, const char *name, failure *why) {
    const size_t length = strlen(folder);
    const char *separator = length == 0 || folder[length - 1] == '/' ? "" : "/";
    if (snprintf(path, PATH_SIZE, "%s%s%s", folder, separator, name) >= PATH_SIZE) {
        return REFUSE(why, "the path of '%s' in '%.200s...' is too long", name, folder);
    }
    return true;
}

bool path_has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

bool folder_make(const char *path, failure *why) {
    char partial[PATH_SIZE];
    if (!path_join(partial, path, "", why)) {
        return false;
    }
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != partial && system_path_kind(partial) != PATH_FOLDER && !system_make_folder(partial)) {
            const int cause = errno;
            if (system_path_kind(partial) != PATH_FOLDER) { /* Another process may have made it just now. */
                return FAIL(why, "cannot make the folder %s: %s", partial, strerror(cause));
            }
        }
        *slash = '/';
    }
    return true;
}

bool file_mark_as_input(const char *path, failure *why) {
    const size_t size = strlen(path) + 1;
    input_file *added = malloc(sizeof *added + size);
    if (!added) {
        return FAIL(why, "out of memory");
    }
    memcpy(added->path, path, size);
    added->next = inputs;
    inputs = added;
    return true;
}

bool file_check_not_input(const char *path, failure *why) {
    for (const input_file *input = inputs; input; input = input->next) {
        if (system_same_file(path, input->path)) {
            return REFUSE(why, "the output %s would replace the input %s; give it another name", path, input->path);
        }
    }
    return true;
}

FILE *file_open(const char *path, failure *why) {
    if (system_path_kind(path) == PATH_FOLDER) {
        failure_set(why, STATUS_REFUSED, "it is a folder, not a file");
        return NULL;
    }
    if (!file_mark_as_input(path, why)) {
        return NULL;
    }
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        failure_set(why, STATUS_REFUSED, "cannot open it: %s", strerror(errno));
    }
    return stream;
}

int stream_peek(FILE *stream) {
    return ungetc(fgetc(stream), stream);
}

static bool refuse_oversized(size_t limit, failure *why) {
    return REFUSE(why, "it is too large: the limit is %zu bytes", limit);
}

/* Appends until the stream ends or has given more than `limit` bytes. */
static bool read_growing(FILE *stream, size_t capacity, size_t limit, byte_string *content, failure *why) {
    for (;; capacity = capacity > limit / 2 ? limit + 1 : 2 * capacity) {
        char *grown = realloc(content->data, capacity + 1);
        if (!grown) {
            return FAIL(why, "out of memory for %zu bytes", capacity);
        }
        content->data = grown;
        content->size += fread(grown + content->size, 1, capacity - content->size, stream);
        grown[content->size] = '\0';
        if (ferror(stream)) {
            return FAIL(why, "cannot read it: %s", strerror(errno));
        }
        if (content->size > limit) {
            return refuse_oversized(limit, why);
        }
        if (content->size < capacity) {
            return true;
        }
    }
}

bool stream_read(FILE *stream, size_t limit, byte_string *content, failure *why) {
    *content = (byte_string){0};
    const int64_t size = system_bytes_left(stream);
    if (size > 0 && (uint64_t)size > limit) {
        return refuse_oversized(limit, why);
    }
    if (read_growing(stream, size > 0 ? (size_t)size + 1 : 4096, limit, content, why)) {
        return true;
    }
    free(content->data);
    *content = (byte_string){0};
    return false;
}

bool file_read(const char *path, size_t limit, byte_string *content, failure *why) {
    FILE *stream = file_open(path, why);
    if (!stream) {
        return false;
    }
    const bool read = stream_read(stream, limit, content, why);
    (void)fclose(stream);
    return read;
}
