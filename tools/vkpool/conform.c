/* vkpool conform: finds the cases, runs them and reports. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "case.h"
#include "commands.h"
#include "common/outputs.h"
#include "formats/text.h"
#include "junit.h"
#include "progress.h"

#define REPRODUCER_SIZE (2 * (size_t)PATH_SIZE)

typedef struct case_list {
    case_result *results;
    size_t count;
} case_list;

/* The folders on the way down, to notice a link that leads back up. */
typedef struct ancestor {
    char real_path[PATH_SIZE];
    const struct ancestor *parent;
} ancestor;

static bool add_case(case_list *list, const char *folder, failure *why) {
    case_result *grown = realloc(list->results, (list->count + 1) * sizeof *grown);
    if (!grown) {
        return FAIL(why, "out of memory");
    }
    list->results = grown;
    char *copy = strdup(folder);
    if (!copy) {
        return FAIL(why, "out of memory");
    }
    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--) {
        copy[length - 1] = '\0';
    }
    grown[list->count++] = (case_result){.folder = copy};
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth. */
static bool find_cases(const char *folder, const ancestor *parent, case_list *list, failure *why) {
    ancestor here = {.parent = parent};
    DIR *entries = system_real_path(folder, here.real_path) ? opendir(folder) : NULL;
    if (!entries) {
        return REFUSE(why, "cannot open the folder %s: %s", folder, strerror(errno));
    }
    while (parent && strcmp(parent->real_path, here.real_path) != 0) {
        parent = parent->parent;
    }
    bool listed = true, is_case = false;
    for (const struct dirent *entry = readdir(entries); entry && listed && !parent; entry = readdir(entries)) {
        const char *name = entry->d_name;
        char path[PATH_SIZE];
        if (*name == '.' || !(listed = path_join(path, folder, name, why))) {
            continue;
        }
        const path_kind kind = system_path_kind(path);
        const bool marks = strcmp(name, CASE_FILE_NAME) == 0 || (kind != PATH_FOLDER && case_is_marked_by(name));
        is_case = is_case || marks;
        if (kind == PATH_FOLDER) {
            listed = find_cases(path, &here, list, why);
        } else if (marks || path_has_suffix(name, ".npy")) {
            listed = file_mark_as_input(path, why);
        } else if (kind == PATH_MISSING) {
            print_warning("%s is a link to nothing, so any cases there are not run", path);
        }
    }
    closedir(entries);
    return listed && (!is_case || add_case(list, folder, why));
}

static int by_folder(const void *a, const void *b) {
    return strcmp(((const case_result *)a)->folder, ((const case_result *)b)->folder);
}

static bool list_cases(const options *given, case_list *list, failure *why) {
    for (int i = 0; i < given->word_count; i++) {
        const size_t before = list->count;
        if (!find_cases(given->words[i], NULL, list, why)) {
            return false;
        }
        if (list->count == before) {
            return REFUSE(why, "there is no " CASE_FILE_NAME " in or below %s", given->words[i]);
        }
        qsort(list->results + before, list->count - before, sizeof *list->results, by_folder);
    }
    return list->count > 0 || REFUSE(why, "conform needs a folder of cases: vkpool conform FOLDER...");
}

static void append_shell_word(char *line, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    text_append(line, REPRODUCER_SIZE, " %s", quote);
    for (; *word; word++) {
        text_append(line, REPRODUCER_SIZE, "%c%s", *word, *word == '\'' ? "\\''" : "");
    }
    text_append(line, REPRODUCER_SIZE, "%s", quote);
}

static bool report_failure(const options *given, const test_case *failed, const failure *cause, case_result *result) {
    char line[REPRODUCER_SIZE] = "vkpool conform", problem[VKP_PROBLEM_TEXT_SIZE];
    append_shell_word(line, result->folder);
    for (option which = OPTION_DEVICE; which < OPTION_CAPTURE; which++) {
        const char *value = option_value(given, which);
        if (value) {
            append_shell_word(line, option_name(which));
        }
        if (value && *value) {
            append_shell_word(line, value);
        }
    }
    progress_hide();
    print_line(stdout, "FAIL %s", result->folder);
    if (vkp_problem_operator(&failed->work.problem) &&
        vkp_problem_print(&failed->work.problem, problem, sizeof problem)) {
        print_line(stdout, "  %s", problem);
    }
    print_line(stdout, "  %s", cause->message);
    print_line(stdout, "  reproduce: %s", line);
    result->message = strdup(cause->message);
    result->reproducer = strdup(line);
    return result->message && result->reproducer;
}

static verdict judge(case_result *result, runner *device, test_case *tested, failure *cause) {
    const bool loaded = case_load(result->folder, true, tested, cause);
    if (tested->stated.expects_error && loaded) {
        failure_set(cause, STATUS_FAILED, "the case must be refused, but was accepted");
    }
    if (tested->stated.expects_error && tested->readable && cause->status == STATUS_REFUSED) {
        return device->kernel ? SKIPPED : PASSED;
    }
    if (tested->stated.expects_error || !loaded || !case_find_bounds(tested, cause) ||
        !job_run(&tested->work, device, cause)) {
        return FAILED;
    }
    if (!job_check_kernel(&tested->work, device, cause)) {
        return SKIPPED;
    }
    return case_check(tested, &result->errors, cause) ? PASSED : FAILED;
}

static bool run_case(const options *given, runner *device, case_result *result, failure *why) {
    test_case tested;
    failure cause = {0};
    const double start = system_seconds();
    result->outcome = judge(result, device, &tested, &cause);
    result->seconds = system_seconds() - start;
    case_free(&tested);
    if (result->outcome == FAILED) {
        return report_failure(given, &tested, &cause, result) || FAIL(why, "out of memory");
    }
    if (option_value(given, OPTION_VERBOSE)) {
        const char *forward = tested.work.forward_kernel, *backward = tested.work.backward_kernel;
        progress_hide();
        print_line(stdout, "%s %s (%s%s%s)%s%s", result->outcome == PASSED ? "pass" : "skip", result->folder,
                   forward ? forward : "refused", backward ? ", " : "", backward ? backward : "",
                   *result->errors.text ? "; " : "", result->errors.text);
    }
    return true;
}

static bool save_junit(const char *path, const runner *device, const case_list *list, failure *why) {
    output_set outputs = {0};
    FILE *stream = outputs_open(&outputs, path, why);
    if (stream) {
        junit_write(stream, device->name, list->results, list->count);
    }
    return outputs_finish(&outputs, stream != NULL, why);
}

static bool run_cases(const options *given, runner *device, const case_list *list, failure *why) {
    print_line(stdout, "%zu case%s on %s", list->count, list->count == 1 ? "" : "s", device->name);
    size_t totals[VERDICT_COUNT] = {0};
    progress_show("cases", list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (!run_case(given, device, &list->results[i], why)) {
            return false;
        }
        totals[list->results[i].outcome]++;
        progress_step();
    }
    progress_hide();
    if (totals[SKIPPED] > 0) {
        print_line(stdout, "%zu skipped, which the kernel %s does not serve", totals[SKIPPED], device->kernel);
    }
    print_line(stdout, "%zu passed, %zu failed", totals[PASSED], totals[FAILED]);
    if (option_value(given, OPTION_JUNIT) && !save_junit(option_value(given, OPTION_JUNIT), device, list, why)) {
        return false;
    }
    if (totals[FAILED] > 0) {
        return FAIL(why, "%s", ""); /* The totals are the last word. */
    }
    return totals[PASSED] > 0 || FAIL(why, "no case ran");
}

bool command_conform(const options *given, failure *why) {
    case_list list = {0};
    runner device = {0};
    const bool passed =
        list_cases(given, &list, why) && runner_open(&device, given, why) && run_cases(given, &device, &list, why);
    for (size_t i = 0; i < list.count; i++) {
        free(list.results[i].folder);
        free(list.results[i].message);
        free(list.results[i].reproducer);
    }
    free(list.results);
    return runner_close(&device, passed, why);
}
