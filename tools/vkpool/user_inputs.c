#include "user_inputs.h"

#include <stdlib.h>

#include "formats/image_map.h"
#include "formats/npy.h"
#include "progress.h"
#include "user_boxes.h"
#include "user_candidates.h"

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
    const int first = stream_peek(stream); /* Its kind is told by its content, so that a pipe serves too. */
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
    vkp_error error;
    if (vkp_problem_lacks_batch(&work->problem, work->arrays.of[VKP_INPUT].rank, &(bool){false}, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    return job_find_needs(work, number_type_to_vkp(work->arrays.of[VKP_INPUT].type), why);
}

static bool read_converted(const char *path, number_type type, array *values, failure *why) {
    return npy_load(path, values, why) && (array_convert(values, type, why) || FAIL_WITHIN(why, "%s", path));
}

static bool check_given(const options *given, option which, bool needed, const job *work, failure *why) {
    return (option_value(given, which) != NULL) == needed ||
           REFUSE(why, "%s %s %s", vkp_problem_operator(&work->problem)->name, needed ? "needs" : "takes no",
                  option_name(which));
}

/* A suppression's input is only drawn on. */
static bool read_backdrop(const options *given, job *work, bool *photograph, failure *why) {
    const char *const *paths = given->values[OPTION_INPUT];
    if (*paths && !read_map(*paths, work, &work->arrays.of[VKP_INPUT], photograph, why)) {
        return FAIL_WITHIN(why, "%s", *paths);
    }
    return !*paths || (*photograph && !paths[1]) ||
           REFUSE(why, "%s takes --boxes and --scores; its --input is one PNG or JPEG to draw on",
                  vkp_problem_operator(&work->problem)->name);
}

bool user_inputs_read(const options *given, job *work, bool *photograph, failure *why) {
    const vkp_problem_inputs *needs = &work->needs;
    if (!job_find_needs(work, VKP_TYPE_NONE, why)) {
        return false;
    }
    const bool suppresses = job_suppresses(work);
    if (!check_given(given, OPTION_BOXES, suppresses, work, why) ||
        (!suppresses && !(check_given(given, OPTION_SCORES, false, work, why) &&
                          check_given(given, OPTION_CLASSES, false, work, why))) ||
        !check_given(given, OPTION_ROIS, needs->box_columns > 0 && !suppresses, work, why) ||
        (needs->box_columns == 0 && !check_given(given, OPTION_BOX_FORM, false, work, why)) ||
        !check_given(given, OPTION_OFFSETS, needs->offsets, work, why) ||
        !check_given(given, OPTION_INDICES, needs->index_type != VKP_TYPE_NONE, work, why)) {
        return false;
    }
    if (suppresses) {
        return read_backdrop(given, work, photograph, why) && user_candidates_read(given, work, why);
    }
    if (!read_maps(given, work, photograph, why)) {
        return false;
    }
    array *arrays = work->arrays.of;
    const char *boxes = option_value(given, OPTION_ROIS), *offsets = option_value(given, OPTION_OFFSETS);
    const char *indices = option_value(given, OPTION_INDICES);
    return (!boxes || user_boxes_read(boxes, option_value(given, OPTION_BOX_FORM), work, why)) &&
           (!offsets || read_converted(offsets, arrays[VKP_INPUT].type, &arrays[VKP_OFFSETS], why)) &&
           (!indices || read_converted(indices, number_type_of(needs->index_type), &arrays[VKP_INDICES], why));
}
