#include "case.h"

#include <stdlib.h>

#include "bounds.h"
#include "common/outputs.h"
#include "formats/npy.h"
#include "formats/text.h"

static bool role_path(const test_case *tested, const char *folder, const char *prefix, vkp_role role,
                      char path[PATH_SIZE], failure *why) {
    return path_join(path, folder, case_file_name(prefix, role, &tested->work.needs).text, why);
}

/* Leaves `values` absent if there is no such file and none is required. */
static bool read_role(const test_case *tested, const char *prefix, vkp_role role, bool required, array *values,
                      failure *why) {
    char path[PATH_SIZE];
    if (!role_path(tested, tested->folder, prefix, role, path, why)) {
        return false;
    }
    if (!required && system_path_kind(path) == PATH_MISSING) {
        return true;
    }
    if (!npy_load(path, values, why)) {
        return false;
    }
    job_adopt_type(&tested->work, values);
    return true;
}

/* Further inputs that are missing are left for the operator to refuse. */
static bool read_inputs(test_case *loaded, failure *why) {
    const vkp_problem_inputs *needs = &loaded->work.needs;
    array *arrays = loaded->work.arrays.of;
    const bool wanted[VKP_ROLE_COUNT] = {[VKP_BOXES] = needs->box_columns > 0,
                                         [VKP_BATCH_INDICES] = needs->batch_index_type != VKP_TYPE_NONE,
                                         [VKP_OFFSETS] = needs->offsets,
                                         [VKP_INDICES] = needs->index_type != VKP_TYPE_NONE,
                                         [VKP_GRAD_OUTPUT] = true,
                                         [VKP_CLASSES] = needs->class_type != VKP_TYPE_NONE};
    const vkp_role first = job_suppresses(&loaded->work) ? VKP_SCORES : VKP_INPUT;
    FOR_EACH_ROLE (role) {
        const bool map = role == first || (needs->pyramid && role < VKP_MAX_LEVELS);
        const bool initial = role == VKP_GRAD_INPUT && arrays[VKP_GRAD_OUTPUT].data;
        if ((map || initial || wanted[role]) &&
            !read_role(loaded, initial ? INITIAL_PREFIX : "", role, role == first, &arrays[role], why)) {
            return false;
        }
    }
    return true;
}

static bool read_and_build(const char *folder, test_case *loaded, failure *why) {
    char path[PATH_SIZE];
    if (!path_join(path, folder, CASE_FILE_NAME, why)) {
        return false;
    }
    if (system_path_kind(path) == PATH_MISSING) {
        return REFUSE(why, "%s has no file named exactly " CASE_FILE_NAME, folder);
    }
    char *text = text_read(path, MEBIBYTE, why);
    const bool parsed = text && case_file_parse(text, &loaded->stated, why);
    free(text);
    if (!parsed) {
        return FAIL_WITHIN(why, "%s", path);
    }

    loaded->readable = true;
    loaded->work.problem = loaded->stated.problem;
    *why = loaded->stated.bad_value;
    if (why->status != STATUS_DONE || !job_find_needs(&loaded->work, VKP_TYPE_NONE, why)) {
        return FAIL_WITHIN(why, "%s", path);
    }
    loaded->readable = read_inputs(loaded, why);
    return loaded->readable && job_build(&loaded->work, why);
}

bool case_load(const char *folder, bool checks, test_case *loaded, failure *why) {
    *loaded = (test_case){.folder = folder};
    const bool built = read_and_build(folder, loaded, why);
    /* A misnamed file comes before the operator's refusal, of which it may be the cause. */
    loaded->readable = loaded->readable && case_check_names(folder, built ? &loaded->work : NULL, checks, why);
    return built && loaded->readable;
}

void case_free(test_case *loaded) {
    roles_free(&loaded->work.arrays);
    roles_free(&loaded->bounds);
}

bool case_find_bounds(test_case *loaded, failure *why) {
    const job *work = &loaded->work;
    return (loaded->stated.states_forward || bounds_find(&work->problem, &work->arrays, false, &loaded->bounds, why)) &&
           (loaded->stated.states_backward || !job_writes(work, VKP_GRAD_INPUT) ||
            bounds_find(&work->problem, &work->arrays, true, &loaded->bounds, why));
}

static bool check_role(const test_case *ran, vkp_role role, bool first, const array *fallback, short_text *errors,
                       failure *why) {
    array expected = {0};
    if (!read_role(ran, EXPECTED_PREFIX, role, first && !fallback, &expected, why) ||
        (!expected.data && fallback && !array_copy(fallback, fallback->type, &expected, why))) {
        return false;
    }
    text_append(errors->text, sizeof errors->text, "%s%s ", first ? "" : ", ", vkp_role_name(role));
    if (!expected.data) {
        text_append(errors->text, sizeof errors->text, "unchecked");
        return true;
    }
    tolerance bound = {0};
    if (role == VKP_OUTPUT || role_is_input_gradient(role)) {
        bound = role == VKP_OUTPUT ? ran->stated.forward : ran->stated.backward;
    }
    bound.each = ran->bounds.of[role].data;
    const array *got = &ran->work.arrays.of[role];
    if (got->type.kind == BFLOAT && number_type_to_vkp(expected.type) == VKP_U16) { /* As output_type=bf16 gives. */
        expected.type = got->type;
    }
    const bool passed = compare_arrays(vkp_role_name(role), got, &expected, bound, why);
    if (passed) {
        text_append(errors->text, sizeof errors->text, "%.3g", compare_largest_error(got, &expected));
    }
    array_free(&expected);
    return passed;
}

bool case_check(const test_case *ran, const role_arrays *fallback, short_text *errors, failure *why) {
    *errors = (short_text){"largest error: "};
    bool passed = true, first = true;
    for (int i = -1; passed && i < VKP_ROLE_COUNT; i++) {
        const vkp_role role = i < 0 ? VKP_OUTPUT : (vkp_role)i;
        if (i != VKP_OUTPUT && job_writes(&ran->work, role)) {
            passed = check_role(ran, role, first, fallback ? &fallback->of[role] : NULL, errors, why);
            first = false;
        }
    }
    return passed && (!first || REFUSE(why, "the case asks for no result, so there is nothing to check"));
}

bool case_save(const test_case *ran, const char *folder, failure *why) {
    output_set outputs = {0};
    bool written = folder_make(folder, why);
    FOR_EACH_ROLE (role) {
        char path[PATH_SIZE];
        if (written && job_writes(&ran->work, role)) {
            written = role_path(ran, folder, "", role, path, why) &&
                      npy_save(&outputs, path, &ran->work.arrays.of[role], why);
        }
    }
    return outputs_finish(&outputs, written, why);
}
