#include "formats/number_list.h"

#include <ctype.h>
#include <string.h>

#include "formats/box_columns.h"
#include "formats/text.h"

/* What a spreadsheet puts round the one cell of a row. */
static char *cell_of(char *line) {
    const char *wrapping = " \t;,|\"";
    size_t length = strlen(line);
    while (length > 0 && strchr(wrapping, line[length - 1])) {
        line[--length] = '\0';
    }
    return line + strspn(line, " \t\"");
}

/* Where the numbers are in a table of several columns. */
typedef struct named_column {
    char delimiter; /* 0 in a plain list. */
    int place, width;
    bool may_be_title; /* Blanks follow its commas, so they must in a row too: "0,5" is then one number. */
} named_column;

static named_column find_column(const char *header, bool of_classes) {
    for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
        char copy[1024] = "", *names[MAX_BOX_FIELDS];
        text_append(copy, sizeof copy, "%s", header);
        const int width = text_split(copy, *delimiter, names, MAX_BOX_FIELDS);
        int found = 0, place = 0;
        for (int i = 0; i < width && width <= MAX_BOX_FIELDS; i++) {
            if (box_name_is(names[i], of_classes)) {
                found++;
                place = i;
            }
        }
        if (width > 1 && found == 1) {
            return (named_column){*delimiter, place, width, *delimiter == ',' && strstr(header, ", ")};
        }
    }
    return (named_column){0};
}

/* A blank row gives an empty cell. */
static bool take_cell(named_column column, int number, char **line, failure *why) {
    char *fields[MAX_BOX_FIELDS];
    const int width = text_split(*line, column.delimiter, fields, MAX_BOX_FIELDS);
    if (width > column.width) {
        return REFUSE(why, "line %d has %d fields, but the header has %d", number, width, column.width);
    }
    if (width > 0 && (width <= column.place || !*fields[column.place])) {
        return REFUSE(why, "line %d has no value in column %d", number, column.place + 1);
    }
    *line = fields[width > 0 ? column.place : 0];
    return true;
}

bool number_list_parse(char *text, bool of_classes, array *values, failure *why) {
    *values = (array){.type = {FLOAT, sizeof(double)}, .rank = 1, .shape = {1}};
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n')) {
        values->shape[0]++;
    }
    if (!array_allocate(values, why)) {
        return false;
    }
    values->count = 0;
    bool in_titles = true;
    named_column column = {0};
    line_reader lines = {text, 0};
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        const named_column named = in_titles ? find_column(line, of_classes) : (named_column){0};
        if (named.delimiter) {
            column = named;
            in_titles = named.may_be_title;
            continue;
        }
        const bool is_row = column.delimiter && *line != '#' && (!column.may_be_title || strstr(line, ", "));
        if (is_row && !take_cell(column, lines.number, &line, why)) {
            return false;
        }
        char *cell = cell_of(line);
        const bool is_comment = *cell == '#' && !text_is_error_cell(cell, strlen(cell));
        if (text_to_decimal(cell, (double *)values->data + values->count)) {
            values->count++;
            in_titles = false;
        } else if (in_titles && isalpha((unsigned char)*cell)) {
            in_titles = !box_name_is(cell, of_classes);
        } else if (*cell && !is_comment) {
            return REFUSE(why, "line %d: '%.60s' is not one number; a table must be NPY, or name one column %s",
                          lines.number, cell, of_classes ? "class" : "score");
        }
    }
    values->shape[0] = (int64_t)values->count;
    return true;
}
