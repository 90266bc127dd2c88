#include "user_inputs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <vkpool/reference.h>

#include "formats/box_columns.h"
#include "formats/boxes_csv.h"
#include "formats/image_map.h"
#include "formats/npy.h"
#include "formats/text.h"
#include "progress.h"

/* A file's kind is told by its content, so that a pipe serves too. */
static int peek(FILE *stream) {
    return ungetc(fgetc(stream), stream);
}

static bool read_image(FILE *stream, const job *work, array *map, failure *why) {
    byte_string file = {0};
    image picture = {0};
    const bool read = stream_read(stream, MAX_IMAGE_BYTES, &file, why) &&
                      image_decode(file, MAX_IMAGE_PIXELS, &picture, why) &&
                      image_to_map(&picture, work->needs.layout, map, why);
    free(file.data);
    free(picture.samples);
    if (read && picture.translucent) {
        print_warning("the picture's transparency is ignored");
    }
    const bool quantized = work->needs.type == VKP_TYPE_NONE && vkp_problem_has(&work->problem, "input_scale");
    return read && (!quantized || array_convert(map, number_type_of(VKP_U8), why));
}

static bool read_map(const char *path, const job *work, array *map, bool *photograph, failure *why) {
    FILE *stream = file_open(path, why);
    if (!stream) {
        return false;
    }
    const int first = peek(stream);
    *photograph = image_starts_with(first);
    bool read = false;
    if (*photograph) {
        read = read_image(stream, work, map, why);
    } else if (first == EOF || first == NPY_FIRST_BYTE || path_has_suffix(path, ".npz")) {
        read = npy_read(stream, map, why);
    } else {
        failure_set(why, STATUS_REFUSED, "it is not an NPY, PNG or JPEG file");
    }
    (void)fclose(stream);
    if (!read) {
        return false;
    }
    job_adopt_type(work, map);
    if (work->needs.type != VKP_TYPE_NONE) {
        return array_convert(map, number_type_of(work->needs.type), why);
    }
    if (map->type.kind == BFLOAT) {
        return REFUSE(why, "its type 'V2' is two raw bytes; add type=bf16 if they are bfloat16");
    }
    return number_type_to_vkp(map->type) != VKP_TYPE_NONE ||
           REFUSE(why, "no operator takes its type, %s; add type=f32 to convert it", number_type_name(map->type).text);
}

static bool read_maps(const options *given, job *work, bool *photograph, failure *why) {
    const char *const *paths = given->values[OPTION_INPUT];
    int count = 0;
    while (paths[count]) {
        count++;
    }
    if (count != work->needs.levels || count > VKP_MAX_LEVELS) {
        return REFUSE(why, "%s needs %d --input FILE, not %d", vkp_problem_operator(&work->problem)->name,
                      work->needs.levels, count);
    }
    for (int level = 0; level < count; level++) {
        if (!read_map(paths[level], work, &work->arrays.of[level], photograph, why)) {
            return FAIL_WITHIN(why, "%s", paths[level]);
        }
    }
    return job_find_needs(work, number_type_to_vkp(work->arrays.of[VKP_INPUT].type), why);
}

/* Gives rows of the box's columns, after a batch index if the file has one. */
static bool read_box_rows(const char *path, bool rotated, array *rows, failure *why) {
    FILE *stream = file_open(path, why);
    if (!stream) {
        return false;
    }
    byte_string text = {0};
    const bool read = peek(stream) == NPY_FIRST_BYTE || path_has_suffix(path, ".npz")
                          ? npy_read(stream, rows, why)
                          : stream_read(stream, MAX_CSV_BYTES, &text, why) && text_decode(&text, why) &&
                                boxes_csv_parse(text.data, rotated, rows, why);
    free(text.data);
    (void)fclose(stream);
    if (!read) {
        return false;
    }
    if (rows->rank == 1) { /* One box, or none. */
        rows->shape[1] = rows->count ? rows->shape[0] : 5;
        rows->shape[0] = rows->count > 0;
        rows->rank = 2;
    }
    if (rows->rank != 2) {
        return REFUSE(why, "its shape is %s, but boxes are rows and columns", array_shape_text(rows).text);
    }
    return box_columns_by_place(rows->shape[1], rotated, &(box_columns){0}, why);
}

/* Puts the batch index where the operator wants it, and the coordinates in its type and unit. */
static bool arrange_boxes(const array *rows, job *work, failure *why) {
    const vkp_problem_inputs *needs = &work->needs;
    const size_t coordinates = needs->box_columns == 6 ? 5 : 4, count = (size_t)rows->shape[0];
    const size_t given_batch = (size_t)rows->shape[1] - coordinates,
                 own_batch = (size_t)needs->box_columns - coordinates;
    const int64_t images = work->arrays.of[VKP_INPUT].shape[0];
    if (!given_batch && images > 1 && count > 0) {
        return REFUSE(why, "the input has %" PRId64 " images, so each box needs a batch index as its first column",
                      images);
    }

    array *boxes = &work->arrays.of[VKP_BOXES], *indices = &work->arrays.of[VKP_BATCH_INDICES];
    *boxes = (array){.type = {FLOAT, sizeof(double)}, .rank = 2, .shape = {rows->shape[0], needs->box_columns}};
    *indices = (array){.type = number_type_of(needs->batch_index_type), .rank = 1, .shape = {rows->shape[0]}};
    if (!array_allocate(boxes, why) || (!own_batch && !array_allocate(indices, why))) {
        return false;
    }
    const double unit = number_type_to_vkp(rows->type) == needs->box_type ? 1 : needs->box_unit;
    for (size_t row = 0; row < count; row++) {
        const size_t from = row * (coordinates + given_batch), to = row * (coordinates + own_batch);
        const double batch = given_batch ? array_get(rows, from) : 0;
        if (own_batch) {
            array_set(boxes, to, batch);
        } else {
            array_set(indices, row, isnan(batch) ? -1 : trunc(batch));
        }
        for (size_t i = 0; i < coordinates; i++) {
            array_set(boxes, to + own_batch + i, array_get(rows, from + given_batch + i) / unit);
        }
    }
    return array_convert(boxes, number_type_of(needs->box_type), why) ||
           (unit != 1 && FAIL_WITHIN(why, "in units of %g pixels", unit));
}

static bool read_boxes(const char *path, job *work, failure *why) {
    array rows = {0};
    const bool read = read_box_rows(path, work->needs.box_columns == 6, &rows, why) && arrange_boxes(&rows, work, why);
    array_free(&rows);
    return read || FAIL_WITHIN(why, "%s", path);
}

static bool read_converted(const char *path, number_type type, array *values, failure *why) {
    return npy_load(path, values, why) && (array_convert(values, type, why) || FAIL_WITHIN(why, "%s", path));
}

static bool check_given(const options *given, option which, bool needed, const job *work, failure *why) {
    return (option_value(given, which) != NULL) == needed ||
           REFUSE(why, "%s %s %s", vkp_problem_operator(&work->problem)->name, needed ? "needs" : "takes no",
                  option_name(which));
}

bool user_inputs_read(const options *given, job *work, bool *photograph, failure *why) {
    const vkp_problem_inputs *needs = &work->needs;
    if (!job_find_needs(work, VKP_TYPE_NONE, why) ||
        !check_given(given, OPTION_ROIS, needs->box_columns > 0, work, why) ||
        !check_given(given, OPTION_OFFSETS, needs->offsets, work, why) ||
        !check_given(given, OPTION_INDICES, needs->index_type != VKP_TYPE_NONE, work, why) ||
        !read_maps(given, work, photograph, why)) {
        return false;
    }
    array *arrays = work->arrays.of;
    const char *boxes = option_value(given, OPTION_ROIS), *offsets = option_value(given, OPTION_OFFSETS);
    const char *indices = option_value(given, OPTION_INDICES);
    return (!boxes || read_boxes(boxes, work, why)) &&
           (!offsets || read_converted(offsets, arrays[VKP_INPUT].type, &arrays[VKP_OFFSETS], why)) &&
           (!indices || read_converted(indices, number_type_of(needs->index_type), &arrays[VKP_INDICES], why));
}

void user_inputs_warn_of_bad_boxes(const job *built) {
    const vkp_arrays arrays = roles_for_library(&built->arrays);
    const int64_t count = built->arrays.of[VKP_BOXES].shape[0];
    int64_t bad = 0, first = 0;
    for (int64_t row = count - 1; row >= 0; row--) {
        vkp_box_outline outline;
        if (vkp_reference_locate_box(&built->forward, &arrays, row, &outline, NULL) == VKP_OK && outline.bad) {
            bad++;
            first = row;
        }
    }
    if (bad > 0) {
        print_warning("%" PRId64 " of %" PRId64 " boxes give zeros, since their batch index or a "
                      "coordinate is out of range; the first is box %" PRId64,
                      bad, count, first);
    }
}
