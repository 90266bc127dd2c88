/* Command lines: options, as --name value or --name=value, and the words between them. */
#ifndef VKP_TOOLS_ARGUMENTS_H
#define VKP_TOOLS_ARGUMENTS_H

#include "common/failure.h"

#define MAX_OPTIONS 32
#define MAX_REPEATS 16

typedef struct option_spec {
    const char *name;
    const char *value; /* Its name in the help; null for a flag. */
    const char *help;
    bool repeats;
    unsigned scope; /* The program's own, such as the commands that take it. */
} option_spec;

typedef struct command_line {
    char **words; /* The arguments that are no options. */
    int word_count;
    /* In the order of the specs. Each list ends in null, and a flag's value is "". */
    const char *values[MAX_OPTIONS][MAX_REPEATS + 1];
} command_line;

/* `specs` ends in one without a name. It keeps pointers into `arguments`, whose order it changes. -h is --help, and all
 * that follows -- is words. */
bool arguments_parse(int count, char **arguments, const option_spec *specs, command_line *given, failure *why);

/* Its line in the help. */
void option_print(const option_spec *spec);

#endif
