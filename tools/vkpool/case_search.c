#include "case_search.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "case_folder.h"
#include "common/files.h"
#include "progress.h"

/* The folders on the way down, to notice a link that leads back up. */
typedef struct ancestor {
    char real_path[PATH_SIZE];
    const struct ancestor *parent;
} ancestor;

static bool add_case(folder_list *list, const char *folder, failure *why) {
    char **grown = realloc(list->paths, (list->count + 1) * sizeof *grown);
    if (!grown) {
        return FAIL(why, "out of memory");
    }
    list->paths = grown;
    char *copy = strdup(folder);
    if (!copy) {
        return FAIL(why, "out of memory");
    }
    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--) {
        copy[length - 1] = '\0';
    }
    grown[list->count++] = copy;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth. */
static bool find_cases(const char *folder, const ancestor *parent, folder_list *list, failure *why) {
    ancestor here = {.parent = parent};
    DIR *entries = system_real_path(folder, here.real_path) ? opendir(folder) : NULL;
    if (!entries) {
        return REFUSE(why, "cannot open the folder %s: %s", folder, strerror(errno));
    }
    while (parent && strcmp(parent->real_path, here.real_path) != 0) {
        parent = parent->parent;
    }
    bool listed = true, is_case = false;
    for (const struct dirent *entry = readdir(entries); entry && listed && !parent; entry = readdir(entries)) {
        const char *name = entry->d_name;
        char path[PATH_SIZE];
        if (*name == '.' || !(listed = path_join(path, folder, name, why))) {
            continue;
        }
        const path_kind kind = system_path_kind(path);
        const bool marks = strcmp(name, CASE_FILE_NAME) == 0 || (kind != PATH_FOLDER && case_is_marked_by(name));
        is_case = is_case || marks;
        if (kind == PATH_FOLDER) {
            listed = find_cases(path, &here, list, why);
        } else if (marks || path_has_suffix(name, ".npy")) {
            listed = file_mark_as_input(path, why);
        } else if (kind == PATH_MISSING) {
            print_warning("%s is a link to nothing, so any cases there are not run", path);
        }
    }
    closedir(entries);
    return listed && (!is_case || add_case(list, folder, why));
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool cases_find(const char *folder, folder_list *list, failure *why) {
    const size_t before = list->count;
    if (!find_cases(folder, NULL, list, why)) {
        return false;
    }
    if (list->count == before) {
        return REFUSE(why, "there is no " CASE_FILE_NAME " in or below %s", folder);
    }
    qsort(list->paths + before, list->count - before, sizeof *list->paths, by_path);
    return true;
}

void folder_list_free(folder_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->paths[i]);
    }
    free(list->paths);
}
