#include "formats/workloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/array.h"
#include "formats/text.h"

#define MAX_FIELDS 64
#define MAX_LINE 2048

static const char *const column_names[COLUMN_COUNT] = {"name", "op", "pass", "type", "layout", "nchw", "params"};

typedef struct table_header {
    char delimiter;
    int width;
    int places[COLUMN_COUNT]; /* -1 for a column that is missing. */
    int found;
} table_header;

static table_header read_as_header(const char *line, char delimiter) {
    char copy[MAX_LINE], *fields[MAX_FIELDS];
    (void)snprintf(copy, sizeof copy, "%s", line + (*line == '#'));
    table_header header = {delimiter, text_split(copy, delimiter, fields, MAX_FIELDS)};
    for (int column = 0; column < COLUMN_COUNT; column++) {
        header.places[column] = -1;
        for (int i = 0; i < header.width && i < MAX_FIELDS; i++) {
            if (header.places[column] < 0 && strcasecmp(fields[i], column_names[column]) == 0) {
                header.places[column] = i;
            }
        }
        header.found += header.places[column] >= 0;
    }
    return header;
}

/* Lines before the header, such as a title, are passed over. */
static bool find_header(line_reader *lines, table_header *header, failure *why) {
    for (const char *line = text_next_line(lines); line; line = text_next_line(lines)) {
        for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
            *header = read_as_header(line, *delimiter);
            if (header->found <= COLUMN_COUNT / 2) {
                continue;
            }
            for (int column = 0; column < COLUMN_COUNT; column++) {
                if (header->places[column] < 0) {
                    return REFUSE(why, "line %d: the header has no column '%s'", lines->number, column_names[column]);
                }
            }
            return true;
        }
    }
    return REFUSE(why, "it has no header line of name, op, pass, type, layout, nchw and params, separated by tabs");
}

static bool add_row(workload_table *table, const workload_row *row, failure *why) {
    if ((table->count & (table->count - 1)) == 0) {
        workload_row *grown = realloc(table->rows, (2 * table->count + 1) * sizeof *grown);
        if (!grown) {
            return FAIL(why, "out of memory");
        }
        table->rows = grown;
    }
    table->rows[table->count++] = *row;
    return true;
}

bool workload_table_parse(char *text, workload_table *table, failure *why) {
    *table = (workload_table){0};
    line_reader lines = {0};
    lines.rest = text;
    table_header header;
    if (!find_header(&lines, &header, why)) {
        return false;
    }
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        char *fields[MAX_FIELDS];
        const bool comment = line[strspn(line, " ")] == '#';
        const int count = text_split(line, header.delimiter, fields, MAX_FIELDS);
        /* Alone on its line, a word such as #TODO! is a comment. */
        if (count > 0 && text_is_error_cell(fields[0], strlen(fields[0])) && (count > 1 || strchr(fields[0], '/'))) {
            return REFUSE(why, "line %d starts with '%.80s', a spreadsheet's error; a comment has a blank after its #",
                          lines.number, fields[0]);
        }
        if (count == 0 || comment) {
            continue;
        }
        if (count > header.width) {
            return REFUSE(why, "line %d has %d fields, but the header has %d", lines.number, count, header.width);
        }
        workload_row row = {.line = lines.number};
        for (int column = 0; column < COLUMN_COUNT; column++) {
            row.fields[column] = header.places[column] < count ? fields[header.places[column]] : "";
        }
        if (strcasecmp(row.fields[COLUMN_OP], "op") != 0 && !add_row(table, &row, why)) { /* Joined tables repeat it. */
            return false;
        }
    }
    return table->count > 0 || REFUSE(why, "it has no rows");
}

static bool read_sizes(const char *text, vkp_tensor *input, failure *why) {
    char copy[MAX_LINE], *sizes[VKP_MAX_RANK];
    const int length = (int)strnlen(text, MAX_LINE);
    const int brackets =
        length > 1 && ((*text == '(' && text[length - 1] == ')') || (*text == '[' && text[length - 1] == ']'));
    (void)snprintf(copy, sizeof copy, "%.*s", length - 2 * brackets, text + brackets);
    input->rank = text_split(copy, ',', sizes, VKP_MAX_RANK);
    bool valid = input->rank >= 3 && input->rank <= VKP_MAX_RANK;
    for (int axis = 0; valid && axis < input->rank; axis++) {
        valid = text_to_integer(sizes[axis], &input->shape[axis]) && input->shape[axis] > 0;
    }
    return valid || REFUSE(why, "nchw is '%.80s', but must be 3 to 5 sizes above 0, separated by commas", text);
}

/* Moves `key=VALUE` out of the parameters, since it is the benchmark's and not the operator's. */
static bool take_word(char *params, const char *key, short_text *value) {
    const size_t length = strlen(key);
    for (char *word = params; *word; word++) {
        if ((word == params || word[-1] == ' ') && strncasecmp(word, key, length) == 0 && word[length] == '=') {
            const size_t whole = strcspn(word, " ");
            (void)snprintf(value->text, sizeof value->text, "%.*s", (int)(whole - length - 1), word + length + 1);
            memset(word, ' ', whole);
            return true;
        }
    }
    return false;
}

/* The count is -1 if the key is absent. */
static bool take_count(char *params, const char *key, int64_t most, int64_t *count, failure *why) {
    short_text value;
    *count = -1;
    return !take_word(params, key, &value) || (text_to_integer(value.text, count) && *count >= 0 && *count <= most) ||
           REFUSE(why, "%s is '%s', but must be a whole number from 0 to %" PRId64, key, value.text, most);
}

static bool take_plan_words(char *params, workload *work, int64_t *boxes, failure *why) {
    int64_t resizable = 0, regions = 0;
    short_text image;
    const bool taken = take_count(params, "rois", VKP_MAX_AXIS_SIZE, boxes, why) &&
                       take_count(params, "live", VKP_MAX_AXIS_SIZE, &work->live_boxes, why) &&
                       take_count(params, "resizable", 1, &resizable, why) &&
                       take_count(params, "regions", 1, &regions, why);
    work->resizable = resizable == 1;
    work->regions = regions == 1;
    return taken && (!take_word(params, "image", &image) || texel_format_find(image.text, &work->image, why));
}

/* Texels are read as f32, so the type of a row with an image is its output's. */
static vkp_status set_type(workload *work, const char *type, vkp_error *error) {
    const bool converts =
        work->image && strcasecmp(type, "f32") != 0 && !vkp_problem_has(&work->problem, "output_type");
    const vkp_status status = converts ? vkp_problem_set(&work->problem, "output_type", type, error) : VKP_OK;
    return status != VKP_OK ? status : vkp_problem_set(&work->problem, "type", work->image ? "f32" : type, error);
}

static bool read_problem(const workload_row *row, workload *work, int64_t *boxes, failure *why) {
    char text[MAX_LINE] = "";
    if (!text_append(text, sizeof text, "%s %s", row->fields[COLUMN_OP], row->fields[COLUMN_PARAMS])) {
        return REFUSE(why, "params is too long");
    }
    if (!take_plan_words(text, work, boxes, why)) {
        return false;
    }
    vkp_error error;
    if (vkp_problem_parse(text, &work->problem, &error) != VKP_OK ||
        vkp_problem_set(&work->problem, "layout", row->fields[COLUMN_LAYOUT], &error) != VKP_OK ||
        set_type(work, row->fields[COLUMN_TYPE], &error) != VKP_OK ||
        vkp_problem_needs(&work->problem, VKP_TYPE_NONE, &work->needs, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    return ((work->needs.box_columns > 0) == (*boxes >= 0) && *boxes != 0) ||
           REFUSE(why, "rois=N, the number of boxes, must be at least 1 for an ROI operator, and absent otherwise");
}

static void describe_further_tensors(workload *work, int64_t boxes) {
    const vkp_problem_inputs *needs = &work->needs;
    vkp_tensors *tensors = &work->tensors;
    for (int level = 1; level < needs->levels; level++) {
        vkp_tensor *map = &tensors->coarser[level - 1];
        *map = tensors->input;
        for (int axis = 2; axis < map->rank; axis++) {
            map->shape[axis] = map->shape[axis] >> level ? map->shape[axis] >> level : 1;
        }
    }
    if (needs->box_columns > 0) {
        tensors->boxes = vkp_tensor_boxes(needs->box_type, boxes, needs->box_columns);
    }
    if (needs->batch_index_type != VKP_TYPE_NONE) {
        tensors->batch_indices = (vkp_tensor){.type = needs->batch_index_type, .rank = 1, .shape = {boxes}};
    }
    if (needs->offsets) {
        const int64_t side = (int64_t)problem_number(&work->problem, "part_size", 0, 1);
        tensors->offsets = vkp_tensor_2d(needs->type, VKP_NCHW, boxes, 2, side, side);
    }
    if (needs->index_type != VKP_TYPE_NONE) {
        tensors->indices = tensors->input;
        tensors->indices.type = needs->index_type;
    }
}

bool workload_from_row(const workload_row *row, workload *work, failure *why) {
    *work = (workload){.backward = strcasecmp(row->fields[COLUMN_PASS], "backward") == 0};
    int64_t boxes = 0;
    if (!read_problem(row, work, &boxes, why) || !read_sizes(row->fields[COLUMN_NCHW], &work->tensors.input, why)) {
        return false;
    }
    if (work->live_boxes > (boxes >= 0 ? boxes : work->tensors.input.shape[0])) {
        return REFUSE(why, "live=%" PRId64 " needs at least as many rois, or images if there are none",
                      work->live_boxes);
    }
    if (!work->backward && strcasecmp(row->fields[COLUMN_PASS], "forward") != 0) {
        return REFUSE(why, "pass is '%.80s', but must be forward or backward", row->fields[COLUMN_PASS]);
    }
    if (work->backward) { /* Darknet's maximum has a backward pass only when it trains. Others have no such key. */
        (void)vkp_problem_set(&work->problem, "train", "1", NULL);
    }
    if (work->image && (work->tensors.input.rank != 4 || work->tensors.input.shape[1] > work->image->channels)) {
        return REFUSE(why, "nchw is '%.80s', but an image of %s needs four sizes, with at most %d channels",
                      row->fields[COLUMN_NCHW], work->image->name, work->image->channels);
    }
    work->tensors.input.type = work->needs.type;
    work->tensors.input.layout = work->needs.layout;
    describe_further_tensors(work, boxes);
    return true;
}

vkp_tensors workload_planned_tensors(const workload *work) {
    vkp_tensors tensors = work->tensors;
    for (int level = 0; work->resizable && level < work->needs.levels; level++) {
        vkp_tensor *map = level == 0 ? &tensors.input : &tensors.coarser[level - 1];
        for (int axis = 2; axis < map->rank; axis++) {
            map->shape[axis] += map->shape[axis] / 4;
        }
    }
    if (tensors.indices.rank != 0) {
        memcpy(tensors.indices.shape, tensors.input.shape, sizeof tensors.indices.shape);
    }
    return tensors;
}

double problem_number(const vkp_problem *problem, const char *key, int position, double otherwise) {
    char text[VKP_PROBLEM_TEXT_SIZE], start[64] = "", *entries[16];
    (void)vkp_problem_print(problem, text, sizeof text);
    text_append(start, sizeof start, " %s=", key);
    char *list = strstr(text, start);
    if (!list) {
        return otherwise;
    }
    list += strlen(start);
    list[strcspn(list, " ")] = '\0';
    double value = 0;
    return position < text_split(list, ',', entries, 16) && text_to_double(entries[position], &value) ? value
                                                                                                      : otherwise;
}

double problem_pixels_per_cell(const vkp_problem *problem, int axis) {
    const double scale = problem_number(problem, "spatial_scale", 0, problem_number(problem, "scales", 0, 1));
    return problem_number(problem, axis ? "height_ratio" : "width_ratio", 0,
                          problem_number(problem, "operands", 3 - axis, 1 / scale));
}

void tsv_write_text(FILE *stream, const char *text) {
    const char *quote = strchr(text, '"') ? "\"" : "";
    (void)fprintf(stream, "%s%s", quote, *text && strchr("=+-@", *text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"') {
            (void)fputc('"', stream);
        }
        (void)fputc((unsigned char)*text < ' ' ? ' ' : *text, stream);
    }
    (void)fputs(quote, stream);
}
