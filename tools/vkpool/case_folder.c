#include "case_folder.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "formats/text.h"
#include "progress.h"

#define MAX_NAMES (9 * VKP_ROLE_COUNT)

typedef struct name_list {
    short_text texts[MAX_NAMES];
    const char *names[MAX_NAMES + 1]; /* It ends in null. */
    int count;
    bool built; /* The names are those of one job, and not all of the format's. */
} name_list;

static const char *stem_of(vkp_role role, const vkp_problem_inputs *needs) {
    if (role == VKP_KEPT_BOXES || (role == VKP_BOXES && needs->score_axes == VKP_NO_SCORES)) {
        return "rois";
    }
    return vkp_role_name(role) + (role > VKP_KEPT_BOXES ? strlen("kept_") : 0);
}

short_text case_file_name(const char *prefix, vkp_role role, const vkp_problem_inputs *needs) {
    const bool numbered = needs->pyramid && (role == VKP_INPUT || role == VKP_GRAD_INPUT);
    short_text name = {""};
    text_append(name.text, sizeof name.text, "%s%s%s.npy", prefix, stem_of(role, needs), numbered ? "0" : "");
    return name;
}

static short_text lowered(const char *name) {
    short_text lower = {""};
    text_append(lower.text, sizeof lower.text, "%s", name);
    text_lower(lower.text);
    return lower;
}

static bool is_expectation(const char *name) {
    return text_starts_with(lowered(name).text, "expect");
}

bool case_is_marked_by(const char *name) {
    const short_text lower = lowered(name);
    return text_starts_with(lower.text, CASE_FILE_NAME) || strcmp(lower.text, "input.npy") == 0 ||
           strcmp(lower.text, "input0.npy") == 0 || strcmp(lower.text, "boxes.npy") == 0 ||
           (is_expectation(name) && strstr(lower.text, ".np"));
}

static void add_name(name_list *list, const char *prefix, vkp_role role, const vkp_problem_inputs *needs) {
    list->texts[list->count] = case_file_name(prefix, role, needs);
    list->names[list->count] = list->texts[list->count].text;
    list->count++;
}

static void list_names(const job *built, const vkp_problem_inputs *needs, name_list *list) {
    FOR_EACH_ROLE (role) {
        const bool is_scored = role == VKP_SCORES || role == VKP_CLASSES;
        const bool result =
            built ? job_writes(built, role) : role >= VKP_INDICES && role != VKP_GRAD_OUTPUT && !is_scored;
        const bool input = built ? role_is_read(&built->forward, role) : role <= VKP_INDICES || is_scored;
        if (input || role == VKP_GRAD_OUTPUT) {
            add_name(list, "", role, needs);
        }
        if (result) {
            add_name(list, EXPECTED_PREFIX, role, needs);
        }
        if (result && role_is_input_gradient(role)) {
            add_name(list, INITIAL_PREFIX, role, needs);
        }
    }
}

static bool is_listed(const name_list *list, const char *name) {
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static bool refuse_name(const char *path, const name_list *list, failure *why) {
    failure_set(why, STATUS_REFUSED, "%s would not be read; rename it or move it out of the case", path);
    for (int i = 0; list->built && i < list->count; i++) {
        text_append(why->message, sizeof why->message, "%s%s", i ? ", " : ", whose files can be ", list->names[i]);
    }
    return false;
}

static bool check_name(const char *folder, const char *name, const name_list *list, bool checks, failure *why) {
    char path[PATH_SIZE], expected_name[PATH_SIZE] = EXPECTED_PREFIX, expected_path[PATH_SIZE];
    text_append(expected_name, sizeof expected_name, "%s", name);
    if (!path_join(path, folder, name, why) || !path_join(expected_path, folder, expected_name, why)) {
        return false;
    }
    const path_kind kind = system_path_kind(path);
    if (is_listed(list, name) && kind == PATH_MISSING) {
        return REFUSE(why, "%s is a link to nothing", path);
    }
    if (is_listed(list, name) && is_expectation(name) && checks && !list->built) {
        print_warning("%s is not read, since the operator refuses its case", path);
    }
    if (is_listed(list, name) || strcmp(name, CASE_FILE_NAME) == 0 || (!checks && is_expectation(name))) {
        return file_mark_as_input(path, why);
    }
    /* `run --case` may have left its results here. Without their expected files, they could be those misnamed. */
    if (is_listed(list, expected_name) && (!checks || system_path_kind(expected_path) == PATH_FILE)) {
        return true;
    }
    if (is_expectation(name) || strstr(lowered(name).text, ".np") || text_near_miss(name, list->names)) {
        return refuse_name(path, list, why);
    }
    if (checks && kind != PATH_FOLDER) {
        print_warning("%s is no part of its case, and is not read", path);
    }
    return true;
}

bool case_check_names(const char *folder, const job *built, bool checks, failure *why) {
    name_list list = {.built = built != NULL};
    list_names(built, built ? &built->needs : &(vkp_problem_inputs){0}, &list);
    if (!built) {
        list_names(NULL, &(vkp_problem_inputs){.pyramid = true, .score_axes = VKP_SCORES_N}, &list);
    }
    DIR *entries = opendir(folder);
    if (!entries) {
        return REFUSE(why, "cannot open the folder %s: %s", folder, strerror(errno));
    }
    bool placed = true;
    for (const struct dirent *entry = readdir(entries); entry && placed; entry = readdir(entries)) {
        placed = entry->d_name[0] == '.' || check_name(folder, entry->d_name, &list, checks, why);
    }
    closedir(entries);
    return placed;
}
