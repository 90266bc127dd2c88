/* The command's options. */
#ifndef VKP_COMMAND_OPTIONS_H
#define VKP_COMMAND_OPTIONS_H

#include "common/arguments.h"

typedef enum option {
    OPTION_INPUT,
    OPTION_ROIS,
    OPTION_BOXES,
    OPTION_SCORES,
    OPTION_CLASSES,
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
    OPTION_EVERY_KERNEL,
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

typedef enum command_id {
    COMMAND_DEVICES,
    COMMAND_OPS,
    COMMAND_RUN,
    COMMAND_CONFORM,
    COMMAND_BENCH,
    NO_COMMAND
} command_id;

/* What a command is given: its words are those after its name. */
typedef command_line options;

/* For arguments_parse. */
extern const option_spec option_specs[OPTION_COUNT + 1];

/* The first value; null if the option was not given. */
const char *option_value(const options *given, option which);
const char *option_name(option which);
bool option_applies(option which, command_id chosen);

#endif
