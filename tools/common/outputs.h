/* Files that are written whole or not at all. Each is written beside its destination, and none takes its place until
 * all of the set are safely on the disk. One set may be open at a time; an interrupt removes its unfinished files. */
#ifndef VKP_TOOLS_OUTPUTS_H
#define VKP_TOOLS_OUTPUTS_H

#include "common/failure.h"
#include "common/system.h"

#define MAX_OUTPUTS 12

typedef struct output_file {
    FILE *stream;
    char path[PATH_SIZE];
    char temporary[PATH_SIZE]; /* Empty for a device or a pipe, which is written directly. */
} output_file;

/* Starts zeroed. */
typedef struct output_set {
    int count;
    output_file files[MAX_OUTPUTS];
} output_set;

/* Refuses a file that the process has read. The stream belongs to the set. Write errors need no check: outputs_finish
 * finds them. */
FILE *outputs_open(output_set *set, const char *path, failure *why);

/* Puts the files in place if `keep`, or else removes them and leaves `why` alone. Returns whether they were kept. */
bool outputs_finish(output_set *set, bool keep, failure *why);

/* These find a slip before the work that it would waste, and write nothing. The first fails where outputs_open would,
 * and needs that no set is open. The second refuses two names for one file; either may be null. */
bool outputs_check_writable(const char *path, failure *why);
bool outputs_check_apart(const char *path, const char *other, failure *why);

#endif
