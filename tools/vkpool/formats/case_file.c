#include "formats/case_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/text.h"

#define MAX_ENTRIES 64

typedef struct entry {
    const char *key, *value;
    int line;
} entry;

typedef struct entry_list {
    entry entries[MAX_ENTRIES];
    int count;
} entry_list;

static const entry *find_entry(const entry_list *list, const char *key) {
    for (int i = 0; i < list->count; i++) {
        if (strcasecmp(list->entries[i].key, key) == 0) {
            return &list->entries[i];
        }
    }
    return NULL;
}

static bool add_entry(entry_list *list, entry added, failure *why) {
    const entry *earlier = find_entry(list, added.key);
    if (earlier) {
        return strcasecmp(earlier->value, added.value) == 0 ||
               REFUSE(why, "line %d: %.80s has another value on line %d", added.line, added.key, earlier->line);
    }
    if (list->count == MAX_ENTRIES) {
        return REFUSE(why, "line %d: a case has at most %d keys", added.line, MAX_ENTRIES);
    }
    list->entries[list->count++] = added;
    return true;
}

static bool read_entries(line_reader lines, entry_list *list, failure *why) {
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        line[strcspn(line, "#")] = '\0';
        line = text_trim(line);
        if (!*line) {
            continue;
        }
        char *equals = strchr(line, '=');
        if (!equals) {
            return REFUSE(why, "line %d: '%.80s' is not of the form key = value", lines.number, line);
        }
        *equals = '\0';
        if (!add_entry(list, (entry){text_trim(line), text_trim(equals + 1), lines.number}, why)) {
            return false;
        }
    }
    return true;
}

static bool read_bound(const entry_list *list, const char *key, double *bound, failure *why) {
    const entry *stated = find_entry(list, key);
    if (stated && !(text_to_double(stated->value, bound) && isfinite(*bound) && *bound >= 0)) {
        return REFUSE(why, "line %d: %s is '%.80s', but must be a finite number of at least 0, such as 1.5e-5",
                      stated->line, key, stated->value);
    }
    return true;
}

static bool read_expectation(const entry_list *list, case_file *parsed, failure *why) {
    const entry *expect = find_entry(list, "expect");
    parsed->expects_error = expect && strcasecmp(expect->value, "error") == 0;
    if (expect && !parsed->expects_error && strcasecmp(expect->value, "ok") != 0) {
        return REFUSE(why, "line %d: expect is '%.80s', but must be ok or error", expect->line, expect->value);
    }
    if (!read_bound(list, "atol", &parsed->forward.absolute, why) ||
        !read_bound(list, "rtol", &parsed->forward.relative, why)) {
        return false;
    }
    parsed->backward = parsed->forward;
    parsed->states_forward = find_entry(list, "atol") || find_entry(list, "rtol");
    parsed->states_backward = parsed->states_forward || find_entry(list, "grad_atol") || find_entry(list, "grad_rtol");
    return read_bound(list, "grad_atol", &parsed->backward.absolute, why) &&
           read_bound(list, "grad_rtol", &parsed->backward.relative, why);
}

static bool refuse_entry(const entry *refused, const vkp_error *error, failure *why) {
    failure_from_error(why, error);
    return FAIL_WITHIN(why, "line %d", refused->line);
}

static bool read_key(const entry *stated, case_file *parsed, failure *why) {
    static const char *const own_keys[] = {"op", "expect", "source", "atol", "rtol", "grad_atol", "grad_rtol", NULL};
    const char *own = text_near_miss(stated->key, own_keys);
    vkp_error error;
    if ((own && strcasecmp(own, stated->key) == 0) ||
        vkp_problem_set(&parsed->problem, stated->key, stated->value, &error) == VKP_OK) {
        return true;
    }
    if (error.id == VKP_ERROR_UNKNOWN_KEY && own) {
        return REFUSE(why, "line %d: unknown key '%.80s'; did you mean '%s'?", stated->line, stated->key, own);
    }
    if (error.id == VKP_ERROR_UNKNOWN_KEY) {
        return refuse_entry(stated, &error, why);
    }
    if (parsed->bad_value.status == STATUS_DONE) {
        (void)refuse_entry(stated, &error, &parsed->bad_value);
    }
    return true;
}

bool case_file_parse(char *text, case_file *parsed, failure *why) {
    *parsed = (case_file){0};
    entry_list list = {0};
    if (!read_entries((line_reader){text, 0}, &list, why) || !read_expectation(&list, parsed, why)) {
        return false;
    }
    const entry *op = find_entry(&list, "op");
    if (!op) {
        return REFUSE(why, "it has no line such as op = torch.max_pool");
    }
    vkp_error error;
    if (vkp_problem_start(op->value, &parsed->problem, &error) != VKP_OK) {
        return refuse_entry(op, &error, why);
    }
    for (int i = 0; i < list.count; i++) {
        if (!read_key(&list.entries[i], parsed, why)) {
            return false;
        }
    }
    return true;
}
