#include "options.h"

#include <string.h>

#include "commands.h"
#include "formats/text.h"

enum { DEVICES, OPS, RUN, CONFORM, BENCH, COMMAND_COUNT };

static const command commands[COMMAND_COUNT] = {
    [DEVICES] = {"devices", "List the devices that --device can name", "  vkpool devices\n", false, command_devices},
    [OPS] = {"ops", "List the operators, with their keys and defaults", "  vkpool ops [PART_OF_A_NAME...]\n", true,
             command_ops},
    [RUN] =
        {"run", "Pool files, or run one conformance case",
         "  vkpool run OPERATOR [KEY=VALUE...] --input FILE --output FILE\n"
         "  vkpool run FILE.cfg [--section N] --input FILE --output FILE\n"
         "  vkpool run --case FOLDER --out FOLDER\n\n"
         "Examples:\n"
         "  vkpool run torch.max_pool kernel_size=3 stride=2 --input photo.jpg --output pooled.png\n"
         "  vkpool run torchvision.roi_pool output_size=7 --input features.npy --rois boxes.csv --output crops.npy\n"
         "  vkpool run '[maxpool]' size=2 stride=2 --input features.npy --output pooled.npy\n",
         true, command_run},
    [CONFORM] = {"conform", "Run every case below some folders, and compare the results",
                 "  vkpool conform FOLDER...\n", true, command_conform},
    [BENCH] = {"bench", "Time a table of workloads, and check each against the reference",
               "  vkpool bench --table FILE [--out FILE]\n", false, command_bench},
};

#define IN(command_index) (1U << (command_index))
#define ON_A_DEVICE (IN(RUN) | IN(CONFORM) | IN(BENCH))

static const struct {
    const char *name;
    const char *value; /* Its name in the help; null for a flag. */
    unsigned commands;
    bool repeats;
    const char *help;
} specs[OPTION_COUNT] = {
    [OPTION_INPUT] = {"--input", "FILE", IN(RUN), true, "NPY, PNG or JPEG; once for each map of a pyramid"},
    [OPTION_ROIS] = {"--rois", "FILE", IN(RUN), false, "boxes as NPY or CSV: [batch,] x1, y1, x2, y2"},
    [OPTION_BOX_FORM] = {"--box-form", "FORM", IN(RUN), false,
                         "their columns and unit, such as xywh or xyxy,score or class,cxcywh,fractions"},
    [OPTION_OFFSETS] = {"--offsets", "FILE", IN(RUN), false, "NPY offsets, for deformable pooling"},
    [OPTION_INDICES] = {"--indices", "FILE", IN(RUN), false, "NPY indices, for unpooling"},
    [OPTION_OUTPUT] = {"--output", "FILE", IN(RUN), true, ".npy for the numbers, .png for a picture; may be repeated"},
    [OPTION_OUTPUT_INDICES] = {"--output-indices", "FILE", IN(RUN), false, "the indices of a maximum, as NPY"},
    [OPTION_CFG] = {"--cfg", "FILE", IN(RUN), false, "a Darknet .cfg file, whatever its name"},
    [OPTION_SECTION] = {"--section", "N", IN(RUN), false, "which of its pooling sections, from 0"},
    [OPTION_CASE] = {"--case", "FOLDER", IN(RUN), false, "a case, in place of the problem and its files"},
    [OPTION_JUNIT] = {"--junit", "FILE", IN(CONFORM), false, "also write the results as JUnit XML"},
    [OPTION_VERBOSE] = {"--verbose", NULL, IN(CONFORM), false, "list every case with its kernels and largest errors"},
    [OPTION_TABLE] = {"--table", "FILE", IN(BENCH), false, "columns name, op, pass, type, layout, nchw, params"},
    [OPTION_OUT] = {"--out", "PATH", IN(RUN) | IN(BENCH), false, "the folder for a case's results, or bench's table"},
    [OPTION_DETAILS] = {"--details", "FILE", IN(BENCH), false,
                        "a second table: floor, scratch, plan and recording times"},
    [OPTION_ONLY] = {"--only", "PATTERN", IN(BENCH), true,
                     "rows with all these words, such as 'yolo f16'; may be repeated"},
    [OPTION_CHECK] = {"--check", "HOW", IN(BENCH), false, "all (the default), sample or none"},
    [OPTION_SAVE_BOXES] = {"--save-boxes", "FOLDER", IN(BENCH), false, "write each row's boxes as line-N.npy"},
    [OPTION_DEVICE] = {"--device", "NAME", ON_A_DEVICE | IN(DEVICES), false,
                       "reference, an index, or part of a device's name"},
    [OPTION_VALIDATE] = {"--validate", NULL, ON_A_DEVICE, false, "use the validation layer; any message is a failure"},
    [OPTION_KERNEL] = {"--kernel", "NAME", ON_A_DEVICE, false, "force one of the kernels that `vkpool devices` lists"},
    [OPTION_MINIMUM_LIMITS] = {"--minimum-limits", NULL, ON_A_DEVICE, false,
                               "use only what every Vulkan 1.1 device has"},
    [OPTION_NO_OPTIONAL_FEATURES] = {"--no-optional-features", NULL, ON_A_DEVICE, false, "use no optional feature"},
    [OPTION_CAPTURE] = {"--capture", "FILE.rdc", IN(RUN) | IN(BENCH), false, "take a RenderDoc capture"},
    [OPTION_HELP] = {"--help", NULL, ~0U, false, "show this"},
    [OPTION_VERSION] = {"--version", NULL, ~0U, false, "show the version"},
};

const char *option_value(const options *given, option which) {
    return given->values[which][0];
}

const char *option_name(option which) {
    return specs[which].name;
}

static bool applies(int which, const command *chosen) {
    return chosen ? (specs[which].commands & IN(chosen - commands)) != 0 : specs[which].commands == ~0U;
}

static bool find_option(const char *name, int *which, failure *why) {
    const char *names[OPTION_COUNT + 1] = {0};
    for (*which = 0; *which < OPTION_COUNT; ++*which) {
        names[*which] = specs[*which].name;
        if (strcmp(name, names[*which]) == 0 || (*which == OPTION_HELP && strcmp(name, "-h") == 0)) {
            return true;
        }
    }
    return REFUSE(why, "unknown option '%.80s'; did you mean %s?", name, text_nearest(name, names));
}

/* `*at` is left on the last argument that the option takes. */
static bool parse_option(char ***at, options *given, failure *why) {
    char *value = strchr(**at, '=');
    if (value) {
        *value++ = '\0';
    }
    int which = 0;
    if (!find_option(**at, &which, why)) {
        return false;
    }
    if (!specs[which].value && value) {
        return REFUSE(why, "%s takes no value", specs[which].name);
    }
    if (specs[which].value && !value && (*at)[1] && strncmp((*at)[1], "--", 2) != 0) {
        value = *++*at;
    }
    if (specs[which].value && (!value || !*value)) {
        return REFUSE(why, "%s needs a value: %s", specs[which].name, specs[which].help);
    }
    int count = 0;
    while (given->values[which][count]) {
        count++;
    }
    if (count == (specs[which].repeats ? MAX_REPEATS : 1)) {
        return REFUSE(why, "%s is given too often", specs[which].name);
    }
    given->values[which][count] = value ? value : "";
    return true;
}

static bool choose_command(const char *name, options *given, failure *why) {
    const char *names[COMMAND_COUNT + 1] = {0};
    for (int i = 0; i < COMMAND_COUNT; i++) {
        names[i] = commands[i].name;
        if (strcmp(name, names[i]) == 0) {
            given->chosen = &commands[i];
        }
    }
    if (strcmp(name, "help") == 0) {
        given->values[OPTION_HELP][0] = "";
    } else if (!given->chosen) {
        return REFUSE(why, "unknown command '%.80s'; did you mean '%s'?", name, text_nearest(name, names));
    }
    return true;
}

static bool check_against_command(const options *given, failure *why) {
    if (!given->chosen || option_value(given, OPTION_HELP)) {
        return true;
    }
    const char *name = given->chosen->name;
    for (int which = 0; which < OPTION_COUNT; which++) {
        if (given->values[which][0] && !applies(which, given->chosen)) {
            return REFUSE(why, "%s has no option %s; see `vkpool %s --help`", name, specs[which].name, name);
        }
    }
    if (given->word_count > 0 && !given->chosen->takes_words) {
        return REFUSE(why, "%s does not take '%.80s'; see `vkpool %s --help`", name, given->words[0], name);
    }
    return true;
}

bool options_parse(int count, char **arguments, options *given, failure *why) {
    *given = (options){.words = arguments};
    bool options_ended = false;
    for (char **at = arguments + 1; at < arguments + count; at++) {
        bool parsed = true;
        if (!options_ended && strcmp(*at, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && **at == '-') {
            parsed = parse_option(&at, given, why);
        } else if (given->chosen) {
            given->words[given->word_count++] = *at;
        } else {
            parsed = choose_command(*at, given, why);
        }
        if (!parsed) {
            return false;
        }
    }
    return check_against_command(given, why);
}

void options_print_help(const command *chosen) {
    if (chosen) {
        printf("%s.\n\nUsage:\n%s", chosen->summary, chosen->usage);
    } else {
        printf("Pooling and ROI pooling on Vulkan.\n\nUsage:\n  vkpool COMMAND [--help]\n\nCommands:\n");
        for (int i = 0; i < COMMAND_COUNT; i++) {
            printf("  %-8s %s\n", commands[i].name, commands[i].summary);
        }
    }
    printf("\nOptions:\n");
    for (int which = 0; which < OPTION_COUNT; which++) {
        if (applies(which, chosen)) {
            printf("  %s %-*s %s\n", specs[which].name, 22 - (int)strlen(specs[which].name),
                   specs[which].value ? specs[which].value : "", specs[which].help);
        }
    }
    printf("\nExit status: 0 done, 2 refused input, 1 any other failure.\n");
}
