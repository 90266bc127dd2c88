/* Chooses the command, and prints the help. */
#include <errno.h>
#include <string.h>

#include <vkpool/problem.h>

#include "commands.h"
#include "progress.h"

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage; /* Lines for --help. */
    bool takes_words;
    bool (*run)(const options *given, failure *why);
} command;

static const command commands[NO_COMMAND] = {
    [COMMAND_DEVICES] = {"devices", "List the devices that --device can name", "  vkpool devices\n", false,
                         command_devices},
    [COMMAND_OPS] = {"ops", "List the operators, with their keys and defaults", "  vkpool ops [PART_OF_A_NAME...]\n",
                     true, command_ops},
    [COMMAND_RUN] =
        {"run", "Pool files or choose among boxes, or run one conformance case",
         "  vkpool run OPERATOR [KEY=VALUE...] --input FILE --output FILE\n"
         "  vkpool run OPERATOR [KEY=VALUE...] --boxes FILE [--scores FILE] [--input PICTURE] --output FILE\n"
         "  vkpool run FILE.cfg [--section N] --input FILE --output FILE\n"
         "  vkpool run --case FOLDER --out FOLDER\n\n"
         "Examples:\n"
         "  vkpool run torch.max_pool kernel_size=3 stride=2 --input photo.jpg --output pooled.png\n"
         "  vkpool run torchvision.roi_pool output_size=7 --input features.npy --rois boxes.csv --output crops.npy\n"
         "  vkpool run torchvision.nms iou_threshold=0.5 --boxes found.csv --input photo.jpg --output kept.png\n"
         "  vkpool run '[maxpool]' size=2 stride=2 --input features.npy --output pooled.npy\n",
         true, command_run},
    [COMMAND_CONFORM] = {"conform", "Run every case below some folders, and compare the results",
                         "  vkpool conform FOLDER...\n", true, command_conform},
    [COMMAND_BENCH] = {"bench", "Time a table of workloads or folders of cases, and check each against the reference",
                       "  vkpool bench --table FILE [--out FILE]\n  vkpool bench FOLDER... [--out FILE]\n", true,
                       command_bench},
};

static const char *take_word(options *given) {
    given->word_count--;
    return *given->words++;
}

static bool choose_command(options *given, command_id *chosen, failure *why) {
    if (given->word_count > 0 && strcmp(given->words[0], "help") == 0) {
        given->values[OPTION_HELP][0] = take_word(given);
    }
    *chosen = NO_COMMAND;
    if (given->word_count == 0) {
        return true;
    }
    const char *name = take_word(given), *names[NO_COMMAND + 1] = {0};
    for (*chosen = 0; *chosen < NO_COMMAND; ++*chosen) {
        names[*chosen] = commands[*chosen].name;
        if (strcmp(name, names[*chosen]) == 0) {
            return true;
        }
    }
    return REFUSE(why, "unknown command '%.80s'; did you mean '%s'?", name, vkp_nearest_name(name, names, NULL));
}

static bool check_against_command(const options *given, command_id chosen, failure *why) {
    const char *name = commands[chosen].name;
    for (option which = 0; which < OPTION_COUNT; which++) {
        if (option_value(given, which) && !option_applies(which, chosen)) {
            return REFUSE(why, "%s has no option %s; see `vkpool %s --help`", name, option_name(which), name);
        }
    }
    if (given->word_count > 0 && !commands[chosen].takes_words) {
        return REFUSE(why, "%s does not take '%.80s'; see `vkpool %s --help`", name, given->words[0], name);
    }
    return true;
}

static void print_help(command_id chosen) {
    if (chosen != NO_COMMAND) {
        printf("%s.\n\nUsage:\n%s", commands[chosen].summary, commands[chosen].usage);
    } else {
        printf("Pooling and ROI pooling on Vulkan.\n\nUsage:\n  vkpool COMMAND [--help]\n\nCommands:\n");
        for (int i = 0; i < NO_COMMAND; i++) {
            printf("  %-8s %s\n", commands[i].name, commands[i].summary);
        }
    }
    printf("\nOptions:\n");
    for (option which = 0; which < OPTION_COUNT; which++) {
        if (option_applies(which, chosen)) {
            option_print(&option_specs[which]);
        }
    }
    printf("\nExit status: 0 done, 2 refused input, 1 any other failure.\n");
}

static bool carry_out(options *given, failure *why) {
    command_id chosen = NO_COMMAND;
    if (!choose_command(given, &chosen, why)) {
        return false;
    }
    if (option_value(given, OPTION_VERSION)) {
        printf("vkpool %d.%d.%d\n", VKP_VERSION_MAJOR, VKP_VERSION_MINOR, VKP_VERSION_PATCH);
    } else if (option_value(given, OPTION_HELP)) {
        print_help(chosen);
    } else if (chosen == NO_COMMAND) {
        return REFUSE(why, "name a command: devices, ops, run, conform or bench; see `vkpool --help`");
    } else if (!check_against_command(given, chosen, why) || !commands[chosen].run(given, why)) {
        return false;
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(why, "cannot write to standard output: %s", strerror(errno));
}

int main(int argc, char **argv) {
    options given;
    failure why;
    const bool done = arguments_parse(argc, argv, option_specs, &given, &why) && carry_out(&given, &why);
    progress_hide();
    if (done) {
        return STATUS_DONE;
    }
    if (*why.message) {
        print_line(stderr, "vkpool: %s", why.message);
    }
    return why.status;
}
