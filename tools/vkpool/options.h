/* The command line. */
#ifndef VKP_COMMAND_OPTIONS_H
#define VKP_COMMAND_OPTIONS_H

#include "common/failure.h"

typedef enum option {
    OPTION_INPUT,
    OPTION_ROIS,
    OPTION_BOX_FORM,
    OPTION_OFFSETS,
    OPTION_INDICES,
    OPTION_OUTPUT,
    OPTION_OUTPUT_INDICES,
    OPTION_CFG,
    OPTION_SECTION,
    OPTION_CASE,
    OPTION_JUNIT,
    OPTION_VERBOSE,
    OPTION_TABLE,
    OPTION_OUT,
    OPTION_DETAILS,
    OPTION_ONLY,
    OPTION_CHECK,
    OPTION_SAVE_BOXES,
    OPTION_DEVICE,
    OPTION_VALIDATE,
    OPTION_KERNEL,
    OPTION_MINIMUM_LIMITS,
    OPTION_NO_OPTIONAL_FEATURES,
    OPTION_CAPTURE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option;

#define MAX_REPEATS 16

typedef struct options options;

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage; /* Lines for --help. */
    bool takes_words;
    bool (*run)(const options *given, failure *why);
} command;

struct options {
    const command *chosen; /* Null if none was named. */
    char **words;          /* The arguments after it that are no options. */
    int word_count;
    const char *values[OPTION_COUNT][MAX_REPEATS + 1]; /* Each list ends in null. A flag's value is "". */
};

/* Keeps pointers into `arguments`, whose order it changes. */
bool options_parse(int count, char **arguments, options *given, failure *why);

/* The first value; null if the option was not given. */
const char *option_value(const options *given, option which);
const char *option_name(option which);

/* For one command, or for the program if that is null. */
void options_print_help(const command *chosen);

#endif
