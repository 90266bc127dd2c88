/* vkpool conform: runs cases and reports. */
#include <stdlib.h>
#include <string.h>

#include "case.h"
#include "case_search.h"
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

static bool list_cases(const options *given, folder_list *folders, case_list *list, failure *why) {
    for (int i = 0; i < given->word_count; i++) {
        if (!cases_find(given->words[i], folders, why)) {
            return false;
        }
    }
    if (folders->count == 0) {
        return REFUSE(why, "conform needs a folder of cases: vkpool conform FOLDER...");
    }
    list->results = calloc(folders->count, sizeof *list->results);
    for (; list->results && list->count < folders->count; list->count++) {
        list->results[list->count].folder = folders->paths[list->count];
    }
    return list->results || FAIL(why, "out of memory");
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
    return case_check(tested, NULL, &result->errors, cause) ? PASSED : FAILED;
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
    folder_list folders = {0};
    case_list list = {0};
    runner device = {0};
    const bool passed = list_cases(given, &folders, &list, why) && runner_open(&device, given, why) &&
                        run_cases(given, &device, &list, why);
    for (size_t i = 0; i < list.count; i++) {
        free(list.results[i].message);
        free(list.results[i].reproducer);
    }
    free(list.results);
    folder_list_free(&folders);
    return runner_close(&device, passed, why);
}
