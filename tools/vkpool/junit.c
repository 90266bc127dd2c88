#include "junit.h"

#include <stdint.h>
#include <string.h>

/* The bytes of the character at `text`; 0 unless it is valid UTF-8 that XML allows. */
static size_t character_size(const unsigned char *text) {
    static const uint32_t least[] = {0, ' ', 0x80, 0x800, 0x10000};
    if (*text < 0x80) {
        return *text >= ' ';
    }
    const size_t size = 2U + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & 0xffU >> size;
    for (size_t i = 1; i < size; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    const int allowed = code >= least[size] && code <= 0x10ffff && code >> 11 != 0x1b && code >> 1 != 0x7fff;
    return *text >= 0xc0 && allowed ? size : 0;
}

static void write_escaped(FILE *stream, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        const size_t size = character_size((const unsigned char *)text);
        if (size == 0) {
            (void)fprintf(stream, "\\x%02x", (unsigned char)*text);
        } else if (strchr("<>&\"'", *text)) {
            (void)fprintf(stream, "&#%d;", *text);
        } else {
            (void)fwrite(text, 1, size, stream);
        }
        text += size ? size : 1;
    }
}

static void write_text(FILE *stream, const char *markup, const char *text) {
    (void)fputs(markup, stream);
    write_escaped(stream, text, strlen(text));
}

static void write_case(FILE *stream, const case_result *result) {
    const char *slash = strrchr(result->folder, '/');
    (void)fputs("    <testcase classname=\"", stream);
    write_escaped(stream, result->folder, slash ? (size_t)(slash - result->folder) : 0);
    write_text(stream, "\" name=\"", slash ? slash + 1 : result->folder);
    (void)fprintf(stream, "\" time=\"%.3f\">", result->seconds);
    if (result->outcome == SKIPPED) {
        (void)fputs("<skipped/>", stream);
    }
    if (result->outcome == PASSED && *result->errors.text) {
        write_text(stream, "<system-out>", result->errors.text);
        (void)fputs("</system-out>", stream);
    }
    if (result->outcome == FAILED) {
        write_text(stream, "<failure message=\"", result->message);
        write_text(stream, "\">", result->message);
        write_text(stream, "\nreproduce: ", result->reproducer);
        (void)fputs("</failure>", stream);
    }
    (void)fputs("</testcase>\n", stream);
}

void junit_write(FILE *stream, const char *device, const case_result *results, size_t count) {
    size_t totals[VERDICT_COUNT] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        totals[results[i].outcome]++;
        seconds += results[i].seconds;
    }
    (void)fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", stream);
    write_text(stream, "  <testsuite name=\"vkpool conform on ", device);
    (void)fprintf(stream, "\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n", count,
                  totals[FAILED], totals[SKIPPED], seconds);
    for (size_t i = 0; i < count; i++) {
        write_case(stream, &results[i]);
    }
    (void)fputs("  </testsuite>\n</testsuites>\n", stream);
}
