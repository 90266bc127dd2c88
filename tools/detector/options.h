/* The command line. */
#ifndef DETECTOR_OPTIONS_H
#define DETECTOR_OPTIONS_H

#include "common/failure.h"

enum { MAX_SIDE = 16384 };

typedef struct window_size {
    uint32_t width, height;
} window_size;

typedef struct options {
    const char *device, *model, *picture, *boxes, *out, *capture; /* Null unless given. */
    uint32_t frames, min_size;
    window_size size;    /* Zeros: the picture's. */
    window_size resized; /* Of the later half of the frames. Zeros: the same. */
    uint64_t seed;
    bool validate, shuffle_crops, help;
} options;

bool options_parse(int argc, char **argv, options *chosen, failure *why);
void options_print_help(void);

#endif
