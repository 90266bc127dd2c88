/* The command line. */
#ifndef DETECTOR_OPTIONS_H
#define DETECTOR_OPTIONS_H

#include "common/failure.h"

typedef struct options {
    const char *device, *out, *capture; /* Null unless given. */
    uint32_t frames, width, height;
    uint64_t seed;
    bool validate, shuffle_crops, help;
} options;

bool options_parse(int argc, char **argv, options *chosen, failure *why);
void options_print_help(void);

#endif
