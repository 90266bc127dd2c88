#include "formats/boxes_csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text.h"

#define MAX_LINE 4096
#define MAX_TITLES 1000
#define DELIMITERS "\t;,| " /* A comma comes after those that allow decimal commas. */
#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

/* A line, cut into fields. */
typedef struct record {
    char text[MAX_LINE];
    char *fields[MAX_BOX_FIELDS];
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
    const char *header; /* Null without one. */
    box_columns columns;
    decimal_marks marks;
    double sums[4];        /* Of the boxes so far, by coordinate. */
    char source[MAX_LINE]; /* The first name of an image. */
} csv_reader;

static void cut(const char *line, char delimiter, record *row) {
    const size_t length = strnlen(line, MAX_LINE - 1);
    memcpy(row->text, line, length);
    row->text[length] = '\0';
    row->count = text_split(row->text, delimiter, row->fields, MAX_BOX_FIELDS);
    if (row->count > MAX_BOX_FIELDS) {
        row->count = MAX_BOX_FIELDS;
    }
}

static int count_numbers(const record *row) {
    int numbers = 0;
    for (int i = 0; i < row->count; i++) {
        numbers += text_to_decimal(row->fields[i], &(double){0});
    }
    return numbers;
}

/* A line with three numbers is a box, so that a first box with a slip in it does not pass for a title. */
static char delimiter_of_box(const char *line) {
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        record row;
        cut(line, *delimiter, &row);
        const int numbers = count_numbers(&row);
        if (numbers >= 3 && (*delimiter != ' ' || 2 * numbers > row.count)) {
            return *delimiter;
        }
    }
    return '\0';
}

/* Such as #N/A, #DIV/0! or #####, in any of a spreadsheet's languages. */
static bool starts_with_error_cell(const char *line) {
    const size_t length = strcspn(line, DELIMITERS);
    if (*line != '#' || length < 2 || strchr(DIGITS "+-.", line[1]) || strcspn(line, LOWER_CASE) < length) {
        return false;
    }
    return text_is_error_cell(line, length) || (line[length] && line[length] != ' ') || delimiter_of_box(line);
}

static bool is_comment(const char *line) {
    line += strspn(line, " \t");
    return *line == '#' && !starts_with_error_cell(line);
}

static bool is_blank(const char *line) {
    return line[strspn(line, DELIMITERS "\"")] == '\0';
}

/* Cuts a line that names three coordinates, as a comment may too. */
static bool names_coordinates(const char *line, record *names) {
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        cut(line + strspn(line, "#"), *delimiter, names);
        if (box_names_known(names->fields, names->count) >= 3 && (*delimiter != ' ' || !strpbrk(line, ",:"))) {
            return true;
        }
    }
    return false;
}

/* Cuts any other line that is laid out like a table's, and not like prose. A comment must match the boxes closely. */
static bool is_tabular(const csv_reader *reader, const char *line, record *names) {
    const bool blanks = reader->delimiter == ' ';
    cut(line + strspn(line, "#"), reader->delimiter, names);
    if (is_comment(line)) {
        return names->count == reader->width && (!blanks || box_names_known(names->fields, names->count) > 0);
    }
    const int prose_fields = strstr(line, ", ") ? 2 : 1;
    bool tabular = names->count > (blanks ? reader->width - 1 : prose_fields);
    for (const char *delimiter = DELIMITERS; !tabular && *delimiter != ' '; delimiter++) {
        cut(line, *delimiter, names);
        tabular = names->count >= reader->width;
    }
    return tabular;
}

/* Cuts pandas' header for columns without names: 0,1,2,3, perhaps after the empty name of its index. */
static bool numbers_its_columns(const csv_reader *reader, const char *line, record *names) {
    cut(line, reader->delimiter, names);
    const int first = !*names->fields[0];
    for (int i = first; i < names->count; i++) {
        char number[16];
        (void)snprintf(number, sizeof number, "%d", i - first);
        if (strcmp(names->fields[i], number) != 0) {
            return false;
        }
    }
    return true;
}

static char *next_row(csv_reader *reader) {
    char *line = text_next_line(&reader->lines);
    while (line && (is_blank(line) || is_comment(line) || (reader->header && strcmp(line, reader->header) == 0))) {
        line = text_next_line(&reader->lines);
    }
    return line;
}

/* The lines before the first box, without blank ones. */
typedef struct preamble {
    const char *lines[MAX_TITLES];
    int numbers[MAX_TITLES];
    int count;
} preamble;

/* `*first` is null if there are no boxes. */
static bool read_preamble(csv_reader *reader, preamble *before, char **first, failure *why) {
    while ((*first = text_next_line(&reader->lines)) != NULL) {
        if (!is_comment(*first) && (reader->delimiter = delimiter_of_box(*first)) != '\0') {
            record row;
            cut(*first, reader->delimiter, &row);
            reader->width = row.count;
            break;
        }
        if (!is_blank(*first) && before->count == MAX_TITLES) {
            return REFUSE(why, "its first %d lines have no box", reader->lines.number);
        }
        if (!is_blank(*first)) {
            before->lines[before->count] = *first;
            before->numbers[before->count++] = reader->lines.number;
        }
    }
    return true;
}

/* The header's place in the preamble, or -1: the last line that names coordinates, or else the last like a table's. */
static int find_header(const csv_reader *reader, const preamble *before, record *names) {
    for (int i = before->count - 1; i >= 0; i--) {
        if (names_coordinates(before->lines[i], names)) {
            return i;
        }
    }
    for (int i = before->count - 1; i >= 0 && reader->delimiter; i--) {
        if (is_tabular(reader, before->lines[i], names) && count_numbers(names) == 0) {
            return i;
        }
    }
    return -1;
}

/* A broken box is no title, and no title follows the header. */
static bool check_titles(const csv_reader *reader, const preamble *before, int header, failure *why) {
    for (int i = 0; i < before->count; i++) {
        const char *line = before->lines[i];
        record row;
        const bool broken = !line[strspn(line, DELIMITERS DIGITS ".-+")] ||
                            (starts_with_error_cell(line) && !names_coordinates(line, &row)) ||
                            (header < 0 && reader->delimiter && is_tabular(reader, line, &row));
        const bool late = header >= 0 && i > header;
        if (!is_comment(line) && (broken || late)) {
            return REFUSE(why, "line %d is not a box: it has fewer than four numbers", before->numbers[i]);
        }
    }
    return true;
}

/* The first row of numbers may be a header all the same. */
static bool pass_numbered_header(csv_reader *reader, const box_form *form, char **first, failure *why) {
    const int line = reader->lines.number;
    record names;
    if (form->header == STATED_NO || !numbers_its_columns(reader, *first, &names)) {
        return form->header != STATED_YES || REFUSE(why, "--box-form says header, but line %d is a box", line);
    }
    const bool indexed = !*names.fields[0];
    if (indexed && form->count == 0) {
        return REFUSE(why, "line %d numbers its columns, as pandas does; name each with --box-form, as in skip,xyxy",
                      line);
    }
    char *next = next_row(reader);
    if (indexed || form->header == STATED_YES) {
        *first = next;
        return true;
    }
    return !next || REFUSE(why,
                           "line %d may be a box, or the numbers that pandas gives to columns; say which with "
                           "--box-form no-header or --box-form header",
                           line);
}

/* Passes over titles and the header, and chooses the columns. `*first` is null if there are no boxes. */
static bool find_first_box(csv_reader *reader, const box_form *form, char **first, failure *why) {
    preamble before = {0};
    record names;
    if (!read_preamble(reader, &before, first, why)) {
        return false;
    }
    const int header = find_header(reader, &before, &names);
    if (!check_titles(reader, &before, header, why)) {
        return false;
    }
    if (header >= 0) {
        reader->header = before.lines[header];
        if (box_names_known(names.fields, names.count) >= 3 || names.count == reader->width) {
            reader->width = names.count;
        }
        for (int i = 0; names.count != reader->width && i < reader->width; i++) { /* They head no column for sure. */
            names.fields[i] = strchr(names.text, '\0');
        }
        return box_columns_find(form, names.fields, reader->width, &reader->columns, why) ||
               FAIL_WITHIN(why, "the header on line %d", before.numbers[header]);
    }
    if (!*first) {
        return REFUSE(why, "it has no boxes, and no header such as batch,x1,y1,x2,y2");
    }

    const int line = reader->lines.number;
    return pass_numbered_header(reader, form, first, why) &&
           (box_columns_find(form, NULL, reader->width, &reader->columns, why) || FAIL_WITHIN(why, "line %d", line));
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

/* A box may be labelled "total" too, so the numbers must also be the sums of those above. */
static bool is_row_of_totals(csv_reader *reader, record *row, const double *coordinates) {
    bool summed = true, labelled = false;
    for (int i = 0; i < 4; i++) {
        summed = summed && fabs(coordinates[i] - reader->sums[i]) <= 1e-3 * fabs(reader->sums[i]);
        reader->sums[i] += coordinates[i];
    }
    for (int i = 0; summed && i < row->count; i++) {
        text_lower(row->fields[i]);
        labelled = labelled || strstr(row->fields[i], "total") || text_starts_with(row->fields[i], "sum");
    }
    return labelled;
}

static bool check_source(csv_reader *reader, const record *row, failure *why) {
    const int place = reader->columns.source;
    if (!reader->columns.has_source || place >= row->count || !*row->fields[place]) {
        return true;
    }
    if (!*reader->source) {
        text_append(reader->source, sizeof reader->source, "%s", row->fields[place]);
    }
    return strcmp(reader->source, row->fields[place]) == 0 ||
           REFUSE(why,
                  "line %d, column %d: '%.60s' names a second image; split the file, or name every column with "
                  "--box-form: this one batch if it counts the images, or skip to mix them",
                  reader->lines.number, place + 1, row->fields[place]);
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
        if (!text_to_decimal(row.fields[place], &box[i])) {
            return REFUSE(why, "line %d, column %d: '%.60s' is not a number", number, place + 1, row.fields[place]);
        }
        note_decimal_mark(&reader->marks, row.fields[place], number);
    }
    if (is_row_of_totals(reader, &row, box + reader->columns.has_batch)) {
        return REFUSE(why, "line %d holds the totals of the lines above, and is no box; remove it", number);
    }
    return check_source(reader, &row, why);
}

static bool read_boxes(csv_reader *reader, const char *line, array *boxes, failure *why) {
    const size_t columns = (size_t)reader->columns.count;
    size_t capacity = 0;
    for (;; line = next_row(reader)) {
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
        if (!read_box(reader, line, (double *)boxes->data + boxes->count, why)) {
            return false;
        }
        boxes->count += columns;
        boxes->shape[0]++;
    }
}

bool boxes_csv_parse(char *text, const box_form *form, array *boxes, box_columns *columns, failure *why) {
    csv_reader reader = {0};
    reader.lines.rest = text;
    char *first = NULL;
    if (!find_first_box(&reader, form, &first, why)) {
        return false;
    }
    *columns = reader.columns;
    for (int i = 0; i < columns->count; i++) {
        columns->places[i] = i;
    }
    *boxes = (array){.type = {FLOAT, sizeof(double)}, .rank = 2, .shape = {0, reader.columns.count}};
    if (read_boxes(&reader, first, boxes, why)) {
        return true;
    }
    array_free(boxes);
    return false;
}
