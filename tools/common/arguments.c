#include "common/arguments.h"

#include <string.h>

#include <vkpool/problem.h>

static bool find_option(const char *name, const option_spec *specs, int *which, failure *why) {
    const char *names[MAX_OPTIONS + 1] = {0};
    for (*which = 0; *which < MAX_OPTIONS && specs[*which].name; ++*which) {
        names[*which] = specs[*which].name;
        if (strcmp(strcmp(name, "-h") == 0 ? "--help" : name, names[*which]) == 0) {
            return true;
        }
    }
    return REFUSE(why, "unknown option '%.80s'; did you mean %s?", name, vkp_nearest_name(name, names, NULL));
}

/* `*at` is left on the last argument that the option takes. */
static bool parse_option(char ***at, const option_spec *specs, command_line *given, failure *why) {
    char *value = strchr(**at, '=');
    if (value) {
        *value++ = '\0';
    }
    int which = 0;
    if (!find_option(**at, specs, &which, why)) {
        return false;
    }
    const option_spec *spec = &specs[which];
    if (!spec->value && value) {
        return REFUSE(why, "%s takes no value", spec->name);
    }
    if (spec->value && !value && (*at)[1] && strncmp((*at)[1], "--", 2) != 0) {
        value = *++*at;
    }
    if (spec->value && (!value || !*value)) {
        return REFUSE(why, "%s needs a value: %s", spec->name, spec->help);
    }
    int count = 0;
    while (given->values[which][count]) {
        count++;
    }
    if (count == (spec->repeats ? MAX_REPEATS : 1)) {
        return REFUSE(why, "%s is given too often", spec->name);
    }
    given->values[which][count] = value ? value : "";
    return true;
}

bool arguments_parse(int count, char **arguments, const option_spec *specs, command_line *given, failure *why) {
    *given = (command_line){.words = arguments};
    bool options_ended = false;
    for (char **at = arguments + 1; at < arguments + count; at++) {
        if (options_ended || **at != '-') {
            given->words[given->word_count++] = *at;
        } else if (strcmp(*at, "--") == 0) {
            options_ended = true;
        } else if (!parse_option(&at, specs, given, why)) {
            return false;
        }
    }
    return true;
}

void option_print(const option_spec *spec) {
    printf("  %s %-*s %s\n", spec->name, 22 - (int)strlen(spec->name), spec->value ? spec->value : "", spec->help);
}
