#include "formats/boxes_csv.h"

#include <stdlib.h>
#include <string.h>

#include "formats/box_columns.h"
#include "formats/text.h"

#define MAX_FIELDS 64
#define MAX_LINE 4096
#define MAX_TITLES 1000
#define DELIMITERS "\t;,| " /* A comma comes after those that allow decimal commas. */
#define DIGITS "0123456789"

/* A line, cut into fields. */
typedef struct record {
    char text[MAX_LINE];
    char *fields[MAX_FIELDS];
    int count;
} record;

/* The first lines with each kind of decimal mark; 0 for none. */
typedef struct decimal_marks {
    int point, comma;
    bool clear_point, clear_comma; /* Some use of it cannot be a separator of thousands. */
} decimal_marks;

typedef struct csv_reader {
    line_reader lines;
    char delimiter;
    int width;          /* Of the header; without one, of the first box. */
    const char *header; /* Null unless its names choose the columns. */
    box_columns columns;
    decimal_marks marks;
} csv_reader;

static void cut(const char *line, char delimiter, record *row) {
    line += strspn(line, "#");
    const size_t length = strnlen(line, MAX_LINE - 1);
    memcpy(row->text, line, length);
    row->text[length] = '\0';
    row->count = text_split(row->text, delimiter, row->fields, MAX_FIELDS);
    if (row->count > MAX_FIELDS) {
        row->count = MAX_FIELDS;
    }
}

static bool read_number(const char *field, double *value) {
    char text[128];
    const size_t length = strlen(field);
    if (length >= sizeof text) {
        return false;
    }
    memcpy(text, field, length + 1);
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    return text_to_double(text, value);
}

static bool is_blank_or_comment(const char *line) {
    return line[strspn(line, DELIMITERS "\"")] == '\0' || line[strspn(line, " \t")] == '#';
}

/* A line with three numbers is a box, so that a first box with a slip in it does not pass for a title. */
static char delimiter_of_box(const char *line) {
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        record row;
        cut(line, *delimiter, &row);
        int numbers = 0;
        for (int i = 0; i < row.count; i++) {
            numbers += read_number(row.fields[i], &(double){0});
        }
        if (numbers >= 3 && (*delimiter != ' ' || 2 * numbers > row.count)) {
            return *delimiter;
        }
    }
    return '\0';
}

static bool is_header(const char *line, record *names) {
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        cut(line, *delimiter, names);
        if (box_names_known(names->fields, names->count) >= 3 && (*delimiter != ' ' || !strpbrk(line, ",:"))) {
            return true;
        }
    }
    return false;
}

/* Passes over titles and the header. `*first` is null if there are no boxes. */
static bool find_first_box(csv_reader *reader, bool rotated, char **first, failure *why) {
    record row;
    int stray_line = 0, titles = 0;
    while ((*first = text_next_line(&reader->lines)) != NULL) {
        const bool passed_over = is_blank_or_comment(*first);
        if (!passed_over && (reader->delimiter = delimiter_of_box(*first)) != '\0') {
            break;
        }
        if (!**first) {
            continue;
        }
        if (++titles > MAX_TITLES) {
            return REFUSE(why, "its first %d lines have no box", reader->lines.number);
        }
        if (is_header(*first, &row)) {
            reader->header = *first;
            reader->width = row.count;
            if (!box_columns_by_name(row.fields, row.count, rotated, &reader->columns, why)) {
                return FAIL_WITHIN(why, "line %d", reader->lines.number);
            }
        } else if (!passed_over && (reader->header || !(*first)[strspn(*first, DELIMITERS DIGITS ".-+")])) {
            stray_line = stray_line ? stray_line : reader->lines.number;
        }
    }
    if (stray_line) {
        return REFUSE(why, "line %d is not a box: it has fewer than four numbers", stray_line);
    }
    if (reader->header) {
        return true;
    }
    if (!*first) {
        return REFUSE(why, "it has no boxes, and no header such as batch,x1,y1,x2,y2");
    }
    cut(*first, reader->delimiter, &row);
    reader->width = row.count;
    return box_columns_by_place(row.count, rotated, &reader->columns, why) ||
           FAIL_WITHIN(why, "line %d", reader->lines.number);
}

static void note_decimal_mark(decimal_marks *marks, const char *number, int line) {
    number += strspn(number, "+-");
    const size_t whole_digits = strspn(number, DIGITS);
    const char *mark = number + whole_digits;
    if (*mark != '.' && *mark != ',') {
        return;
    }
    const bool like_thousands =
        whole_digits >= 1 && whole_digits <= 3 && *number != '0' && strspn(mark + 1, DIGITS) == 3 && !mark[4];
    int *first_line = *mark == '.' ? &marks->point : &marks->comma;
    *first_line = *first_line ? *first_line : line;
    if (!like_thousands) {
        *(*mark == '.' ? &marks->clear_point : &marks->clear_comma) = true;
    }
}

/* Semicolons go with decimal commas, and the other delimiters with decimal points. The other mark must prove itself. */
static bool check_decimal_marks(const csv_reader *reader, failure *why) {
    const decimal_marks *marks = &reader->marks;
    if (marks->point && marks->comma) {
        return REFUSE(why,
                      "line %d has a decimal point and line %d a decimal comma; use one, and no separator of thousands",
                      marks->point, marks->comma);
    }
    const bool semicolons = reader->delimiter == ';';
    const int line = semicolons ? marks->point : marks->comma;
    if (line && !(semicolons ? marks->clear_point : marks->clear_comma)) {
        return REFUSE(why,
                      "line %d is ambiguous: in a number like %s; write it without a separator of thousands, or with a "
                      "decimal %s",
                      line, semicolons ? "1.234 the point may mark thousands" : "1,234 the comma may mark thousands",
                      semicolons ? "comma" : "point");
    }
    return true;
}

static bool read_box(csv_reader *reader, const char *line, double *box, failure *why) {
    const int number = reader->lines.number;
    if (strlen(line) >= MAX_LINE) {
        return REFUSE(why, "line %d is too long: the limit is %d bytes", number, MAX_LINE - 1);
    }
    record row;
    cut(line, reader->delimiter, &row);
    if (row.count > reader->width) {
        return REFUSE(why, "line %d has %d fields, but the lines before it have %d", number, row.count, reader->width);
    }
    for (int i = 0; i < reader->columns.count; i++) {
        const int place = reader->columns.places[i];
        if (place >= row.count || !*row.fields[place]) {
            return REFUSE(why, "line %d has no value in column %d", number, place + 1);
        }
        if (!read_number(row.fields[place], &box[i])) {
            return REFUSE(why, "line %d, column %d: '%.60s' is not a number", number, place + 1, row.fields[place]);
        }
        note_decimal_mark(&reader->marks, row.fields[place], number);
    }
    return true;
}

static bool read_boxes(csv_reader *reader, const char *line, array *boxes, failure *why) {
    const size_t columns = (size_t)reader->columns.count;
    size_t capacity = 0;
    for (;; line = text_next_line(&reader->lines)) {
        if (boxes->count == capacity) {
            capacity = 2 * capacity + 16 * columns;
            double *grown = realloc(boxes->data, capacity * sizeof *grown);
            if (!grown) {
                return FAIL(why, "out of memory");
            }
            boxes->data = grown;
        }
        if (!line) {
            return check_decimal_marks(reader, why);
        }
        if (is_blank_or_comment(line) || (reader->header && strcmp(line, reader->header) == 0)) {
            continue;
        }
        if (!read_box(reader, line, (double *)boxes->data + boxes->count, why)) {
            return false;
        }
        boxes->count += columns;
        boxes->shape[0]++;
    }
}

bool boxes_csv_parse(char *text, bool rotated, array *boxes, failure *why) {
    csv_reader reader = {0};
    reader.lines.rest = text;
    char *first = NULL;
    if (!find_first_box(&reader, rotated, &first, why)) {
        return false;
    }
    *boxes = (array){.type = {FLOAT, sizeof(double)}, .rank = 2, .shape = {0, reader.columns.count}};
    if (read_boxes(&reader, first, boxes, why)) {
        return true;
    }
    array_free(boxes);
    return false;
}
