#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

enum { MAX_SIDE = 16384, MAX_FRAMES = 1000000 };

const char usage[] = "usage: vkpool-detector [options]\n"
                     "\n"
                     "Renders moving objects, detects them with vkpool in the same command buffer, and prints the\n"
                     "device time of each stage and the detector's precision and recall.\n"
                     "\n"
                     "  --device NAME       an index of 'vkpool devices', or a part of a name (the best device)\n"
                     "  --frames N          frames to render (12)\n"
                     "  --size WxH          their size in pixels (1280x720)\n"
                     "  --seed N            chooses the scene (1)\n"
                     "  --out DIR           writes each frame with its labelled boxes, as DIR/frame0000.png and so on\n"
                     "  --capture FILE.rdc  takes a RenderDoc capture of the last frame\n"
                     "  --validate          runs under synchronisation validation, and fails on any message\n"
                     "  --shuffle-crops     classifies each box by another's crop, which should ruin the score\n"
                     "  --help              prints this\n";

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

typedef struct option {
    const char *name;
    bool *flag;                                                    /* It takes no value, */
    const char **text;                                             /* or keeps its value as it is, */
    bool (*set)(options *chosen, const char *value, failure *why); /* or has it parsed. */
} option;

static bool find_option(const char *argument, options *chosen, option *found, failure *why) {
    const option known[] = {
        {"--device", .text = &chosen->device},
        {"--frames", .set = set_frames},
        {"--size", .set = set_size},
        {"--seed", .set = set_seed},
        {"--out", .text = &chosen->out},
        {"--capture", .text = &chosen->capture},
        {"--validate", .flag = &chosen->validate},
        {"--shuffle-crops", .flag = &chosen->shuffle_crops},
        {"--help", .flag = &chosen->help},
        {"-h", .flag = &chosen->help},
    };
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        if (strlen(known[i].name) == length && strncmp(argument, known[i].name, length) == 0) {
            *found = known[i];
            return true;
        }
    }
    return REFUSE(why, "'%s' is not an option; --help lists them", argument);
}

static bool apply(const option *known, const char *value, options *chosen, failure *why) {
    if (known->flag) {
        *known->flag = true;
        return !value || REFUSE(why, "%s takes no value", known->name);
    }
    if (!value || value[0] == '\0' || strncmp(value, "--", 2) == 0) {
        return REFUSE(why, "%s needs a value", known->name);
    }
    if (known->set) {
        return known->set(chosen, value, why);
    }
    *known->text = value;
    return true;
}

bool options_parse(int argc, char **argv, options *chosen, failure *why) {
    *chosen = (options){.frames = 12, .width = 1280, .height = 720, .seed = 1};
    for (int i = 1; i < argc; i++) {
        option known = {0};
        if (!find_option(argv[i], chosen, &known, why)) {
            return false;
        }
        const char *value = strchr(argv[i], '=');
        if (value) {
            value++;
        } else if (!known.flag && i + 1 < argc) {
            value = argv[++i];
        }
        if (!apply(&known, value, chosen, why)) {
            return false;
        }
    }
    return true;
}
