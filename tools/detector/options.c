#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/arguments.h"
#include "scene.h"

enum { MAX_SIDE = 16384, MAX_FRAMES = 1000000 };

enum { DEVICE, FRAMES, SIZE, SEED, OUT, CAPTURE, VALIDATE, SHUFFLE_CROPS, HELP, OPTION_COUNT };

/* Each may be repeated, and the last value counts. */
static const option_spec specs[OPTION_COUNT + 1] = {
    [DEVICE] = {"--device", "NAME", "an index of 'vkpool devices', or a part of a name (the best device)", true},
    [FRAMES] = {"--frames", "N", "frames to render (12)", true},
    [SIZE] = {"--size", "WxH", "their size in pixels (1280x720)", true},
    [SEED] = {"--seed", "N", "chooses the scene (1)", true},
    [OUT] = {"--out", "DIR", "writes each frame with its labelled boxes, as DIR/frame0000.png and so on", true},
    [CAPTURE] = {"--capture", "FILE.rdc", "takes a RenderDoc capture of the last frame", true},
    [VALIDATE] = {"--validate", NULL, "runs under synchronisation validation, and fails on any message", true},
    [SHUFFLE_CROPS] = {"--shuffle-crops", NULL, "classifies each box by another's crop, which should ruin the score",
                       true},
    [HELP] = {"--help", NULL, "prints this", true},
};

void options_print_help(void) {
    printf("usage: vkpool-detector [options]\n\n"
           "Renders moving objects, detects them with vkpool in the same command buffer, and prints the\n"
           "device time of each stage and the detector's precision and recall.\n\n");
    for (int i = 0; i < OPTION_COUNT; i++) {
        option_print(&specs[i]);
    }
}

/* Reads digits, and returns what follows them; null if there are none, or their value is out of range. */
static const char *read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    if (!isdigit((unsigned char)text[0])) {
        return NULL;
    }
    char *rest = NULL;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return errno == 0 && *number >= least && *number <= most ? rest : NULL;
}

static bool at_end(const char *rest) {
    return rest && rest[0] == '\0';
}

static bool set_frames(options *chosen, const char *value, failure *why) {
    uint64_t frames = 0;
    if (!at_end(read_number(value, 1, MAX_FRAMES, &frames))) {
        return REFUSE(why, "--frames is '%s', but must be a whole number from 1 to %d", value, MAX_FRAMES);
    }
    chosen->frames = (uint32_t)frames;
    return true;
}

static bool set_size(options *chosen, const char *value, failure *why) {
    uint64_t width = 0;
    uint64_t height = 0;
    const char *rest = read_number(value, MIN_SIDE, MAX_SIDE, &width);
    if (!rest || tolower((unsigned char)rest[0]) != 'x' ||
        !at_end(read_number(rest + 1, MIN_SIDE, MAX_SIDE, &height))) {
        return REFUSE(why, "--size is '%s', but must be WxH with sides from %d to %d", value, MIN_SIDE, MAX_SIDE);
    }
    chosen->width = (uint32_t)width;
    chosen->height = (uint32_t)height;
    return true;
}

static bool set_seed(options *chosen, const char *value, failure *why) {
    bool negative = value[0] == '-';
    if (!at_end(read_number(value + negative, 0, UINT64_MAX, &chosen->seed))) {
        return REFUSE(why, "--seed is '%s', but must be a whole number of at most 64 bits", value);
    }
    if (negative) {
        chosen->seed = 0 - chosen->seed;
    }
    return true;
}

static const char *last_value(const command_line *given, int which, const char *otherwise) {
    for (const char *const *value = given->values[which]; *value; value++) {
        otherwise = *value;
    }
    return otherwise;
}

bool options_parse(int argc, char **argv, options *chosen, failure *why) {
    command_line given;
    if (!arguments_parse(argc, argv, specs, &given, why)) {
        return false;
    }
    if (given.word_count > 0) {
        return REFUSE(why, "'%.80s' is not an option; --help lists them", given.words[0]);
    }
    *chosen = (options){.device = last_value(&given, DEVICE, NULL),
                        .out = last_value(&given, OUT, NULL),
                        .capture = last_value(&given, CAPTURE, NULL),
                        .validate = given.values[VALIDATE][0] != NULL,
                        .shuffle_crops = given.values[SHUFFLE_CROPS][0] != NULL,
                        .help = given.values[HELP][0] != NULL};
    return set_frames(chosen, last_value(&given, FRAMES, "12"), why) &&
           set_size(chosen, last_value(&given, SIZE, "1280x720"), why) &&
           set_seed(chosen, last_value(&given, SEED, "1"), why);
}
