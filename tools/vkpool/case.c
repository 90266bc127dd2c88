#include "case.h"

#include <stdlib.h>

#include "common/outputs.h"
#include "formats/npy.h"
#include "formats/text.h"

static bool role_path(const test_case *tested, const char *folder, const char *prefix, vkp_role role,
                      char path[PATH_SIZE], failure *why) {
    const bool numbered = tested->work.needs.pyramid && (role == VKP_INPUT || role == VKP_GRAD_INPUT);
    char name[64] = "";
    text_append(name, sizeof name, "%s%s%s.npy", prefix, role == VKP_BOXES ? "rois" : vkp_role_name(role),
                numbered ? "0" : "");
    return path_join(path, folder, name, why);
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
                                         [VKP_GRAD_OUTPUT] = true};
    FOR_EACH_ROLE (role) {
        const bool map = role == VKP_INPUT || (needs->pyramid && role < VKP_MAX_LEVELS);
        const bool initial = role == VKP_GRAD_INPUT && arrays[VKP_GRAD_OUTPUT].data;
        if ((map || initial || wanted[role]) &&
            !read_role(loaded, initial ? "initial_" : "", role, role == VKP_INPUT, &arrays[role], why)) {
            return false;
        }
    }
    return true;
}

bool case_load(const char *folder, test_case *loaded, failure *why) {
    *loaded = (test_case){.folder = folder};
    char path[PATH_SIZE];
    if (!path_join(path, folder, CASE_FILE_NAME, why)) {
        return false;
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

static bool check_role(const test_case *ran, vkp_role role, failure *why) {
    array expected = {0};
    if (!read_role(ran, "expected_", role, role == VKP_OUTPUT, &expected, why)) {
        return false;
    }
    if (!expected.data) {
        return true;
    }
    tolerance bound = role == VKP_OUTPUT ? ran->stated.forward : ran->stated.backward;
    if (role == VKP_INDICES) {
        bound = (tolerance){0};
    }
    const bool passed = job_writes(&ran->work, role)
                            ? compare_arrays(vkp_role_name(role), &ran->work.arrays.of[role], &expected, bound, why)
                            : FAIL(why, "the case expects %s, which it does not produce", vkp_role_name(role));
    array_free(&expected);
    return passed;
}

bool case_check(const test_case *ran, failure *why) {
    bool passed = check_role(ran, VKP_OUTPUT, why) && check_role(ran, VKP_INDICES, why);
    for (vkp_role role = VKP_GRAD_INPUT; passed && role < VKP_ROLE_COUNT; role++) {
        passed = check_role(ran, role, why);
    }
    return passed;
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
