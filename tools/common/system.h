/* What the tools need of the operating system beyond standard C and pthreads. */
#ifndef VKP_TOOLS_SYSTEM_H
#define VKP_TOOLS_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define PATH_SIZE 4096

typedef enum path_kind { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_SPECIAL } path_kind;

path_kind system_path_kind(const char *path);

/* The absolute path with links followed; false if there is no such file. */
bool system_real_path(const char *path, char real[PATH_SIZE]);

/* Whether both name one regular file, through any links. */
bool system_same_file(const char *path, const char *other);

/* The bytes between a stream's position and its end; -1 unless it is a regular file. */
int64_t system_bytes_left(FILE *stream);

/* These set errno when they return false. */
bool system_make_folder(const char *path);
bool system_sync(FILE *stream);
bool system_replace(const char *path, const char *replacement); /* Atomic; keeps the permissions of `path`. */

bool system_is_terminal(FILE *stream);
uint64_t system_memory_bytes(void);
unsigned system_processors(void);
double system_seconds(void); /* Monotonic. */

#endif
