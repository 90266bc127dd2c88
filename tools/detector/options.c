#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/arguments.h"
#include "scene.h"

enum { MAX_FRAMES = 1000000, LEAST_MIN_SIZE = 4 };

enum {
    MODEL,
    PICTURE,
    MIN_SIZE,
    DEVICE,
    FRAMES,
    SIZE,
    RESIZE,
    SEED,
    BOXES,
    OUT,
    CAPTURE,
    VALIDATE,
    SHUFFLE_CROPS,
    HELP,
    OPTION_COUNT
};

/* Each may be repeated, and the last value counts. */
static const option_spec specs[OPTION_COUNT + 1] = {
    [MODEL] = {"--model", "FOLDER", "finds faces, with MTCNN's weights from NPY files such as pnet.conv1.weight.npy",
               true},
    [PICTURE] = {"--picture", "FILE", "the PNG or JPEG in which to find them", true},
    [MIN_SIZE] = {"--min-size", "N", "the side of the smallest face, in pixels (20)", true},
    [DEVICE] = {"--device", "NAME", "an index of 'vkpool devices', or a part of a name (the best device)", true},
    [FRAMES] = {"--frames", "N", "frames to render (12, or 1 with a picture)", true},
    [SIZE] = {"--size", "WxH", "their size in pixels (1280x720, or the picture's)", true},
    [RESIZE] = {"--resize", "WxH", "the size of the later half of the frames", true},
    [SEED] = {"--seed", "N", "chooses the scene (1)", true},
    [BOXES] = {"--boxes", "FILE.csv", "writes the last frame's boxes as x1,y1,x2,y2,score, best first", true},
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
           "device time of each stage and the detector's precision and recall. With --model and --picture\n"
           "it draws the picture instead, and a trained network finds its faces.\n\n");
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

static bool set_number(int which, const char *value, uint32_t least, uint32_t most, uint32_t *number, failure *why) {
    uint64_t read = 0;
    if (!at_end(read_number(value, least, most, &read))) {
        return REFUSE(why, "%s is '%s', but must be a whole number from %u to %u", specs[which].name, value, least,
                      most);
    }
    *number = (uint32_t)read;
    return true;
}

static bool set_size(int which, const char *value, window_size *size, failure *why) {
    if (!value) {
        return true;
    }
    uint64_t width = 0;
    uint64_t height = 0;
    const char *rest = read_number(value, MIN_SIDE, MAX_SIDE, &width);
    if (!rest || tolower((unsigned char)rest[0]) != 'x' ||
        !at_end(read_number(rest + 1, MIN_SIDE, MAX_SIDE, &height))) {
        return REFUSE(why, "%s is '%s', but must be WxH with sides from %d to %d", specs[which].name, value, MIN_SIDE,
                      MAX_SIDE);
    }
    *size = (window_size){(uint32_t)width, (uint32_t)height};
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

/* An option of the other detector would be ignored. */
static bool check_detector(const command_line *given, failure *why) {
    static const int faces_only[] = {PICTURE, MIN_SIZE}, shapes_only[] = {SEED, SHUFFLE_CROPS};
    const bool faces = given->values[MODEL][0] != NULL;
    for (int i = 0; i < 2; i++) {
        int which = faces ? shapes_only[i] : faces_only[i];
        if (given->values[which][0]) {
            return REFUSE(why, "%s %s", specs[which].name,
                          faces ? "is for the scene of shapes, and does not go with --model"
                                : "is for finding faces, which needs --model FOLDER");
        }
    }
    return !faces || given->values[PICTURE][0] || REFUSE(why, "--model needs --picture FILE, in which to find faces");
}

/* A single frame would have the later size alone. */
static bool check_resize(const options *chosen, failure *why) {
    return chosen->resized.width == 0 || chosen->frames > 1 ||
           REFUSE(why, "--resize needs --frames 2 or more; the size of a single frame is --size");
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
                        .model = last_value(&given, MODEL, NULL),
                        .picture = last_value(&given, PICTURE, NULL),
                        .boxes = last_value(&given, BOXES, NULL),
                        .out = last_value(&given, OUT, NULL),
                        .capture = last_value(&given, CAPTURE, NULL),
                        .validate = given.values[VALIDATE][0] != NULL,
                        .shuffle_crops = given.values[SHUFFLE_CROPS][0] != NULL,
                        .help = given.values[HELP][0] != NULL};
    const char *frames = last_value(&given, FRAMES, chosen->picture ? "1" : "12");
    const char *min_size = last_value(&given, MIN_SIZE, "20");
    return set_number(FRAMES, frames, 1, MAX_FRAMES, &chosen->frames, why) &&
           set_number(MIN_SIZE, min_size, LEAST_MIN_SIZE, MAX_SIDE, &chosen->min_size, why) &&
           set_size(SIZE, last_value(&given, SIZE, chosen->picture ? NULL : "1280x720"), &chosen->size, why) &&
           set_size(RESIZE, last_value(&given, RESIZE, NULL), &chosen->resized, why) &&
           set_seed(chosen, last_value(&given, SEED, "1"), why) &&
           (chosen->help || (check_detector(&given, why) && check_resize(chosen, why)));
}
