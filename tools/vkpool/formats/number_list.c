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

bool number_list_parse(char *text, array *values, failure *why) {
    *values = (array){.type = {FLOAT, sizeof(double)}, .rank = 1, .shape = {1}};
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n')) {
        values->shape[0]++;
    }
    if (!array_allocate(values, why)) {
        return false;
    }
    values->count = 0;
    bool in_titles = true;
    line_reader lines = {text, 0};
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        char *cell = cell_of(line);
        const bool is_comment = *cell == '#' && !text_is_error_cell(cell, strlen(cell));
        if (text_to_decimal(cell, (double *)values->data + values->count)) {
            values->count++;
            in_titles = false;
        } else if (in_titles && isalpha((unsigned char)*cell)) {
            in_titles = !box_name_is_score_or_class(cell);
        } else if (*cell && !is_comment) {
            return REFUSE(why, "line %d: '%.60s' is not one number; a table of several columns must be NPY",
                          lines.number, cell);
        }
    }
    values->shape[0] = (int64_t)values->count;
    return true;
}
