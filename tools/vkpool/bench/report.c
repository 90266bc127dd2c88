#include "bench/report.h"

#include <inttypes.h>
#include <string.h>

#include "formats/text.h"

#define RESULT_COLUMNS "name\tpass\ttype\tlayout\tus\tgb_per_s\tkernel"
#define DETAIL_COLUMNS                                                                                                 \
    "\tline\top\tnchw\tparams\tdevice\tdriver\tbytes\tfloor_us\tscratch_bytes\tpasses\tplan_ms\tcached_plan_"          \
    "ms\trecord_us"

#define LEAST_NAME_WIDTH 18
#define MOST_NAME_WIDTH 96 /* A longer name moves only its own row. */

void report_start(report *to, const workload_table *table) {
    to->name_width = LEAST_NAME_WIDTH;
    for (size_t i = 0; i < table->count; i++) {
        const size_t length = strlen(table->rows[i].fields[COLUMN_NAME]);
        to->name_width = length > (size_t)to->name_width && length <= MOST_NAME_WIDTH ? (int)length : to->name_width;
    }
    const vkp_device_info *device = &to->session->card.info->device;
    print_line(stdout, "%s, %s", device->name, device->driver);
    print_line(stdout, "%-*s %-8s %-4s %-6s %10s %8s %10s %6s  %s", to->name_width, "name", "pass", "type", "layout",
               "us", "GB/s", "floor us", "floor", "kernel");
    if (to->results) {
        (void)fputs(RESULT_COLUMNS "\n", to->results);
    }
    if (to->details) {
        (void)fputs(RESULT_COLUMNS DETAIL_COLUMNS "\n", to->details);
    }
}

static short_text kernel_text(check_mode check, const measurement *result) {
    static const char *const outcomes[] = {[ROW_FAILED] = "failed", [ROW_WRONG] = "wrong", [ROW_SKIPPED] = "skipped"};
    static const char *const checks[] = {[CHECK_ALL] = NULL, [CHECK_SAMPLE] = "sampled", [CHECK_NONE] = "unchecked"};
    const char *note = result->outcome == ROW_TIMED ? checks[check] : outcomes[result->outcome];
    short_text text = {""};
    text_append(text.text, sizeof text.text, "%s", result->kernel ? result->kernel : "none");
    if (result->rival) {
        text_append(text.text, sizeof text.text, " (rival)");
    }
    if (note) {
        text_append(text.text, sizeof text.text, " (%s)", note);
    }
    return text;
}

static double gigabytes_per_second(const measurement *result) {
    return result->passes > 0 ? 1e-3 * (double)result->bytes / result->microseconds : 0;
}

static void write_field(FILE *stream, const char *text) {
    (void)fputc('\t', stream);
    tsv_write_text(stream, text);
}

static void write_result(FILE *stream, const workload_row *row, const measurement *result, const char *kernel) {
    tsv_write_text(stream, row->fields[COLUMN_NAME]);
    for (int column = COLUMN_PASS; column <= COLUMN_LAYOUT; column++) {
        write_field(stream, row->fields[column]);
    }
    if (result->outcome == ROW_TIMED) {
        (void)fprintf(stream, "\t%.6g\t%.6g", result->microseconds, gigabytes_per_second(result));
    } else {
        (void)fputs("\t\t", stream);
    }
    write_field(stream, kernel);
}

static void write_details(FILE *stream, const vkp_device_info *device, const workload_row *row,
                          const measurement *result) {
    (void)fprintf(stream, "\t%d", row->line);
    write_field(stream, row->fields[COLUMN_OP]);
    write_field(stream, row->fields[COLUMN_NCHW]);
    write_field(stream, row->fields[COLUMN_PARAMS]);
    write_field(stream, device->name);
    write_field(stream, device->driver);
    if (result->outcome == ROW_TIMED) {
        (void)fprintf(stream, "\t%" PRIu64 "\t%.6g\t%" PRIu64 "\t%u\t%.3f\t%.3f\t%.3f\n", result->bytes,
                      result->floor_microseconds, result->scratch_bytes, result->passes, result->plan_milliseconds,
                      result->cached_plan_milliseconds, result->recording_microseconds);
    } else {
        (void)fputs("\t\t\t\t\t\t\t\n", stream);
    }
}

void report_row(const report *to, const workload_row *row, const measurement *result, const failure *cause) {
    const short_text kernel = kernel_text(to->session->check, result);
    char figures[128] = "";
    if (result->outcome == ROW_TIMED && result->passes == 0) {
        text_append(figures, sizeof figures, "no work");
    } else if (result->outcome == ROW_TIMED) {
        text_append(figures, sizeof figures, "%10.2f %8.1f %10.2f %5.0f%%", result->microseconds,
                    gigabytes_per_second(result), result->floor_microseconds,
                    100 * result->floor_microseconds / result->microseconds);
    }
    print_line(stdout, "%-*s %-8s %-4s %-6s %37s  %s", to->name_width, row->fields[COLUMN_NAME],
               row->fields[COLUMN_PASS], row->fields[COLUMN_TYPE], row->fields[COLUMN_LAYOUT], figures, kernel.text);
    const bool has_cause = result->outcome == ROW_FAILED || result->outcome == ROW_WRONG;
    if (has_cause && row->folder) {
        print_line(stderr, "vkpool: %s: %s", row->folder, cause->message);
    } else if (has_cause) {
        print_line(stderr, "vkpool: line %d (%s): %s", row->line, row->fields[COLUMN_NAME], cause->message);
    }
    if (to->results) {
        write_result(to->results, row, result, kernel.text);
        (void)fputc('\n', to->results);
    }
    if (to->details) {
        write_result(to->details, row, result, kernel.text);
        write_details(to->details, &to->session->card.info->device, row, result);
    }
}
