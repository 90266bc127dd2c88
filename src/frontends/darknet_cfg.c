/* Reading a pooling section of a .cfg file as Darknet's parser does. */
#include <stdio.h>

#include "core/numbers.h"
#include "frontends/catalog.h"
#include "frontends/decimal.h"

/* A line without its blanks. No name or number that Darknet could use is longer. */
typedef struct cfg_line {
    char text[256];
} cfg_line;

typedef struct cfg_reader {
    vkp_word rest;
    size_t number; /* Of `line`, from 1. */
    cfg_line line;
} cfg_reader;

static cfg_reader start_reading(const char *text, size_t size) {
    const size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (cfg_reader){.rest = {text + mark, text + size}};
}

static bool read_line(cfg_reader *reader) {
    if (reader->rest.begin == reader->rest.end) {
        return false;
    }
    size_t length = 0;
    while (reader->rest.begin < reader->rest.end) {
        const char c = *reader->rest.begin++;
        if (c == '\n') {
            break;
        }
        if (c != ' ' && c != '\t' && c != '\r' && length + 1 < sizeof reader->line.text) {
            reader->line.text[length++] = c;
        }
    }
    reader->line.text[length] = '\0';
    ++reader->number;
    return true;
}

/* Reads past the next pooling section's header, and returns its operator; null at the end. */
static const char *next_section(cfg_reader *reader) {
    static const char *const sections[][2] = {
        {"[maxpool]", "darknet.maxpool"},
        {"[max]", "darknet.maxpool"},
        {"[local_avgpool]", "darknet.local_avgpool"},
        {"[local_avg]", "darknet.local_avgpool"},
        {"[avgpool]", "darknet.avgpool"},
        {"[avg]", "darknet.avgpool"},
    };
    while (read_line(reader)) {
        for (size_t i = 0; i < VKP_COUNT(sections); ++i) {
            if (strcmp(reader->line.text, sections[i][0]) == 0) {
                return sections[i][1];
            }
        }
    }
    return NULL;
}

uint32_t vkp_cfg_section_count(const char *text, size_t size) {
    uint32_t count = 0;
    if (text) {
        for (cfg_reader reader = start_reading(text, size); next_section(&reader);) {
            ++count;
        }
    }
    return count;
}

/* `train` is the network's mode, and the shared keys are this library's own. */
static bool is_cfg_key(const vkp_problem *problem, const char *name) {
    const vkp_key_info *key = NULL;
    for (uint32_t i = 0; (key = vkp_operator_key_at(vkp_problem_operator(problem), i)) != NULL; ++i) {
        if (strcmp(key->name, name) == 0) {
            return strcmp(name, "train") != 0;
        }
    }
    return false;
}

/* Why Darknet would make no use of an option; null if it would. */
static const char *why_unused(const vkp_problem *problem, const char *name, const char *value) {
    if (!is_cfg_key(problem, name)) {
        return strcmp(name, "pad") == 0 ? "it is no key of this section, and is not 'padding'"
                                        : "it is no key of this section";
    }
    if (*value == '\0') {
        return "it has no value";
    }
    return vkp_problem_has(problem, name) ? "it is repeated, and the first value counts" : NULL;
}

static vkp_status read_option(cfg_reader *reader, vkp_warning_callback warn, void *user, vkp_problem *problem,
                              vkp_error *error) {
    char *name = reader->line.text;
    char *value = name + strcspn(name, "=");
    if (*value == '=') {
        *value++ = '\0';
    }
    const char *reason = why_unused(problem, name, value);
    char text[256];
    if (reason) {
        snprintf(text, sizeof text, "line %zu: '%s' is ignored: %s", reader->number,
                 vkp_word_phrase(vkp_word_of(name)).text, reason);
        if (warn) {
            warn(user, text);
        }
        return VKP_OK;
    }
    /* As atoi: what follows the digits is dropped, and no digits mean 0. */
    vkp_word digits = vkp_word_of(value);
    int64_t number = 0;
    (void)vkp_scan_integer(&digits, &number);
    if (number < -INT32_MAX || number > INT32_MAX) {
        return vkp_problem_set(problem, name, value, error);
    }
    snprintf(text, sizeof text, "%d", (int)number);
    return vkp_problem_set(problem, name, text, error);
}

vkp_status vkp_problem_parse_cfg(const char *text, size_t size, uint32_t section, vkp_warning_callback warn, void *user,
                                 vkp_problem *problem, vkp_error *error) {
    VKP_REQUIRE(text, error);
    VKP_REQUIRE(problem, error);
    cfg_reader reader = start_reading(text, size);
    const char *name = next_section(&reader);
    for (uint32_t passed = 0; name && passed < section; ++passed) {
        name = next_section(&reader);
    }
    if (!name) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_OPERATOR,
                        "there is no pooling section %u: the text has %u [maxpool], [local_avgpool] or [avgpool] "
                        "sections, counted from 0, and their names are in lower case",
                        section, vkp_cfg_section_count(text, size));
    }
    vkp_problem parsed;
    VKP_TRY(vkp_problem_start(name, &parsed, error));
    while (read_line(&reader) && reader.line.text[0] != '[') {
        const char first = reader.line.text[0];
        if (first != '\0' && first != '#' && first != ';') {
            VKP_TRY(read_option(&reader, warn, user, &parsed, error));
        }
    }
    *problem = parsed;
    return VKP_OK;
}
