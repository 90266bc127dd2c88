/* vkpool bench: chooses the rows of a table or the cases in folders, and measures each. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/cases.h"
#include "bench/rivals.h"
#include "commands.h"
#include "common/outputs.h"
#include "formats/text.h"

#define MAX_PATTERN_WORDS 16

/* A word is part of the name, or the whole of the operator, pass, type or layout. With an equals sign it may be part of
 * the parameters. */
static bool has_word(const workload_row *row, const char *word) {
    bool found =
        strstr(row->fields[COLUMN_NAME], word) || (strchr(word, '=') && strstr(row->fields[COLUMN_PARAMS], word));
    for (int column = COLUMN_OP; column <= COLUMN_LAYOUT; column++) {
        found = found || strcasecmp(row->fields[column], word) == 0;
    }
    return found;
}

static bool matches(const workload_row *row, const char *pattern) {
    char copy[512], *words[MAX_PATTERN_WORDS];
    (void)snprintf(copy, sizeof copy, "%s", pattern);
    const int count = text_split(copy, ' ', words, MAX_PATTERN_WORDS);
    for (int i = 0; i < count; i++) {
        if (i == MAX_PATTERN_WORDS || !has_word(row, words[i])) {
            return false;
        }
    }
    return true;
}

static bool choose_rows(const char *const *patterns, workload_table *table, failure *why) {
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        bool chosen = !*patterns;
        for (const char *const *pattern = patterns; *pattern; pattern++) {
            chosen = chosen || matches(&table->rows[i], *pattern);
        }
        if (chosen) {
            table->rows[kept++] = table->rows[i];
        }
    }
    table->count = kept;
    return kept > 0 || REFUSE(why, "no row matches --only '%s'", *patterns);
}

static bool open_session(const options *given, bench *session, failure *why) {
    static const char *const modes[] = {[CHECK_ALL] = "all", [CHECK_SAMPLE] = "sample", [CHECK_NONE] = "none"};
    const char *mode = option_value(given, OPTION_CHECK);
    while (mode && strcasecmp(mode, modes[session->check]) != 0) {
        if (++session->check == CHECK_MODE_COUNT) {
            return REFUSE(why, "--check is '%.80s', but must be all, sample or none", mode);
        }
    }
    session->details = option_value(given, OPTION_DETAILS) != NULL;
    session->every_kernel = option_value(given, OPTION_EVERY_KERNEL) != NULL;
    if (session->every_kernel && option_value(given, OPTION_KERNEL)) {
        return REFUSE(why, "--every-kernel times all the kernels, so it cannot go with --kernel");
    }
    session->boxes_folder = option_value(given, OPTION_SAVE_BOXES);
    if (!runner_open(&session->device, given, why)) {
        return false;
    }
    if (!session->device.context) {
        return REFUSE(why, "bench times a Vulkan device, not the reference; `vkpool devices` lists them");
    }
    return gpu_open(&session->card, session->device.context, why) && floor_create(&session->floor, &session->card, why);
}

/* The thousands of timed launches would swamp a capture, so it gets one launch of each row beforehand. */
static bool capture_rows(bench *session, const workload_table *table, failure *why) {
    if (!runner_begin_capture(&session->device, why)) {
        return false;
    }
    failure reported_later;
    for (size_t i = 0; i < table->count; i++) {
        (void)rehearse_row(session, &table->rows[i], &reported_later);
    }
    return runner_end_capture(&session->device, why);
}

static bool measure_rows(bench *session, report *to, const workload_table *table, size_t *timed, failure *why) {
    size_t refused = 0, failed = 0;
    standings choices = {0};
    report_start(to, table);
    for (size_t i = 0; i < table->count; i++) {
        measurement result;
        failure cause = {0};
        if (measure_row(session, &table->rows[i], &result, &cause)) {
            ++*timed;
        } else if (result.outcome != ROW_SKIPPED) {
            ++*(cause.status == STATUS_REFUSED ? &refused : &failed);
        }
        report_row(to, &table->rows[i], &result, &cause);
        if (session->every_kernel) {
            rivals_measure(session, to, &table->rows[i], &result, &choices);
        }
    }
    if (session->every_kernel && !rivals_finish(&choices, why)) {
        return false;
    }
    if (failed + refused == 0) {
        return *timed > 0 || REFUSE(why, "the kernel %s serves none of the rows", session->device.kernel);
    }
    failure_set(why, failed ? STATUS_FAILED : STATUS_REFUSED, "%zu of %zu rows have no time", failed + refused,
                table->count);
    return false;
}

static bool open_table(output_set *outputs, const char *path, FILE **stream, failure *why) {
    *stream = path ? outputs_open(outputs, path, why) : NULL;
    return *stream || !path;
}

/* The tables are kept if any row has a time, since they say which rows have none. */
static bool write_tables(const options *given, bench *session, const workload_table *table, failure *why) {
    output_set outputs = {0};
    report to = {session};
    size_t timed = 0;
    const bool opened = open_table(&outputs, option_value(given, OPTION_OUT), &to.results, why) &&
                        open_table(&outputs, option_value(given, OPTION_DETAILS), &to.details, why);
    const bool all_timed = opened && measure_rows(session, &to, table, &timed, why);
    return outputs_finish(&outputs, timed > 0, why) && all_timed;
}

static bool read_table(const char *path, char **text, workload_table *table, failure *why) {
    *text = text_read(path, 4 * MEBIBYTE, why);
    return (*text && workload_table_parse(*text, table, why)) || FAIL_WITHIN(why, "%s", path);
}

static bool add_cases(const options *given, case_rows *cases, workload_table *table, failure *why) {
    const char *named = option_value(given, OPTION_CASE);
    bool found = !named || cases_find(named, &cases->folders, why);
    for (int i = 0; found && i < given->word_count; i++) {
        found = cases_find(given->words[i], &cases->folders, why);
    }
    return found && (cases->folders.count == 0 || case_rows_add(cases, table, why));
}

bool command_bench(const options *given, failure *why) {
    const char *path = option_value(given, OPTION_TABLE);
    if (!path && given->word_count == 0 && !option_value(given, OPTION_CASE)) {
        return REFUSE(why, "bench needs --table FILE or a folder of cases; see `vkpool bench --help`");
    }
    workload_table table = {0};
    case_rows cases = {0};
    bench session = {0};
    char *text = NULL;
    const bool done = (!path || read_table(path, &text, &table, why)) && add_cases(given, &cases, &table, why) &&
                      choose_rows(given->values[OPTION_ONLY], &table, why) && open_session(given, &session, why) &&
                      (!option_value(given, OPTION_CAPTURE) || capture_rows(&session, &table, why)) &&
                      write_tables(given, &session, &table, why);
    floor_destroy(&session.floor);
    gpu_close(&session.card);
    free(table.rows);
    free(text);
    case_rows_free(&cases);
    return runner_close(&session.device, done, why);
}
