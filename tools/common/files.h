/* Paths, folders, and reading files in bounded memory. */
#ifndef VKP_TOOLS_FILES_H
#define VKP_TOOLS_FILES_H

#include "common/failure.h"
#include "common/system.h"

#define MEBIBYTE ((size_t)1 << 20)

/* The caller frees `data`. A zero byte follows it. */
typedef struct byte_string {
    char *data;
    size_t size;
} byte_string;

bool path_join(char path[PATH_SIZE], const char *folder, const char *name, failure *why);

/* In any letter case; `suffix` includes its dot. */
bool path_has_suffix(const char *path, const char *suffix);

/* Makes a folder and its parents, unless they exist. */
bool folder_make(const char *path, failure *why);

/* An output never replaces an input. The process keeps a list of its inputs, for one thread at a time: file_open adds
 * to it, and outputs_open checks it. These two serve files that are read later, or written in another way. */
bool file_mark_as_input(const char *path, failure *why);
bool file_check_not_input(const char *path, failure *why);

/* Messages of the functions below leave the path to the caller. */
FILE *file_open(const char *path, failure *why);

/* The next byte, which stays in the stream; or EOF. */
int stream_peek(FILE *stream);

/* Reads to the end, and refuses more than `limit` bytes. Memory follows what the stream really holds. */
bool stream_read(FILE *stream, size_t limit, byte_string *content, failure *why);
bool file_read(const char *path, size_t limit, byte_string *content, failure *why);

#endif
