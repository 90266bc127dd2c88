#include "user_problem.h"

#include <stdlib.h>
#include <string.h>

#include "formats/text.h"
#include "progress.h"

#define MAX_PROBLEM_SIZE 16384

static void warn(void *user, const char *message) {
    (void)user;
    print_warning("%s", message);
}

static bool read_section(const options *given, const char *text, vkp_problem *problem, failure *why) {
    const char *chosen = option_value(given, OPTION_SECTION);
    const uint32_t count = vkp_cfg_section_count(text, strlen(text));
    int64_t section = 0;
    if (count > 1 && !chosen) {
        return REFUSE(why, "there are %u pooling sections; choose one with --section 0 to %u", count, count - 1);
    }
    if (count > 0 && chosen && !(text_to_integer(chosen, &section) && section >= 0 && section < count)) {
        return REFUSE(why, "--section is '%.80s', but the pooling sections are 0 to %u", chosen, count - 1);
    }
    vkp_error error;
    return vkp_problem_parse_cfg(text, strlen(text), (uint32_t)section, warn, NULL, problem, &error) == VKP_OK ||
           FAIL_WITH(why, &error);
}

/* Keys may follow the file, since `train` and `type` are not the file's to state. */
static bool read_cfg_file(const options *given, const char *path, int first_key, vkp_problem *problem, failure *why) {
    char *text = text_read(path, 4 * MEBIBYTE, why);
    const bool read = text && read_section(given, text, problem, why);
    free(text);
    if (!read) {
        return FAIL_WITHIN(why, "%s", path);
    }
    for (int i = first_key; i < given->word_count; i++) {
        char *equals = strchr(given->words[i], '=');
        if (!equals) {
            return REFUSE(why, "'%.80s' is not of the form key=value", given->words[i]);
        }
        *equals = '\0';
        vkp_error error;
        if (vkp_problem_set(problem, given->words[i], equals + 1, &error) != VKP_OK) {
            return FAIL_WITH(why, &error);
        }
    }
    return true;
}

/* On one line, as in '[maxpool] size=2 stride=2', a blank that no = adjoins stands for a line's end. */
static void break_into_lines(char *text) {
    for (char *blank = strchr(text, ' '); blank; blank = strchr(blank + 1, ' ')) {
        if (blank != text && blank[-1] != '=' && blank[-1] != ' ' && blank[strspn(blank, " ")] != '=') {
            *blank = '\n';
        }
    }
}

bool user_problem_read(const options *given, vkp_problem *problem, failure *why) {
    if (option_value(given, OPTION_CFG)) {
        return read_cfg_file(given, option_value(given, OPTION_CFG), 0, problem, why);
    }
    if (given->word_count == 0) {
        return REFUSE(why, "run needs an operator, a .cfg file or --case FOLDER; see `vkpool run --help`");
    }
    if (path_has_suffix(given->words[0], ".cfg")) {
        return read_cfg_file(given, given->words[0], 1, problem, why);
    }

    char text[MAX_PROBLEM_SIZE] = "";
    for (int i = 0; i < given->word_count; i++) {
        if (!text_append(text, sizeof text, "%s%s", i ? " " : "", given->words[i])) {
            return REFUSE(why, "the problem is too long: the limit is %d bytes", MAX_PROBLEM_SIZE - 1);
        }
    }
    if (text[strspn(text, " \t\r\n")] == '[' || vkp_cfg_section_count(text, strlen(text)) > 0) {
        if (!strchr(text, '\n')) {
            break_into_lines(text);
        }
        return read_section(given, text, problem, why);
    }
    if (option_value(given, OPTION_SECTION)) {
        return REFUSE(why, "--section goes with a .cfg file");
    }
    vkp_error error;
    return vkp_problem_parse(text, problem, &error) == VKP_OK || FAIL_WITH(why, &error);
}
