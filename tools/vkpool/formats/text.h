/* Text as people save it: any line ends, a byte-order mark, UTF-16, stray blanks and quotes. Parsers cut it in place.
 */
#ifndef VKP_COMMAND_TEXT_H
#define VKP_COMMAND_TEXT_H

#include "common/files.h"

/* Turns a file's content into UTF-8 with \n line ends and no mark. The caller frees it, also after a failure. */
bool text_decode(byte_string *content, failure *why);

/* Reads and decodes a file. The caller frees the text. Messages leave the path to the caller. */
char *text_read(const char *path, size_t limit, failure *why);

typedef struct line_reader {
    char *rest;
    int number; /* Of the line that was returned last, from 1. */
} line_reader;

/* Null at the end. */
char *text_next_line(line_reader *lines);

/* Cuts a line into trimmed fields, without their double quotes, and drops empty ones at the end. A blank as the
 * delimiter stands for any run of blanks. Returns their number, of which `capacity` are stored. */
int text_split(char *line, char delimiter, char **fields, int capacity);

bool text_starts_with(const char *text, const char *start);

/* Whether `length` bytes are a spreadsheet's error, such as #N/A, #DIV/0! or #NAME?, in any of its languages. */
bool text_is_error_cell(const char *cell, size_t length);

char *text_trim(char *text);
void text_lower(char *text);

/* The whole text must be one decimal number; text_to_double also takes nan and inf. */
bool text_to_double(const char *text, double *value);
bool text_to_decimal(const char *field, double *value); /* The same, with a decimal point or a decimal comma. */
bool text_to_integer(const char *text, int64_t *value);

/* Appends to a string in an array of `size` bytes; false if it was cut short. */
bool text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* The one of `names`, a list that ends in null, that `text` misses by about two edits at most; otherwise null. */
const char *text_near_miss(const char *text, const char *const *names);

#endif
