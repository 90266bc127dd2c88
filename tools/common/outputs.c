#include "common/outputs.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"

static output_set *volatile open_set;

static void remove_unfinished(int signal_number) {
    const output_set *set = open_set;
    for (int i = 0; set && i < set->count; i++) {
        (void)unlink(set->files[i].temporary);
    }
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void watch_signal(int signal_number) {
    if (signal(signal_number, remove_unfinished) == SIG_IGN) {
        (void)signal(signal_number, SIG_IGN);
    }
}

static void watch_signals(output_set *set) {
    open_set = set;
    watch_signal(SIGINT);
    watch_signal(SIGTERM);
#ifndef _WIN32
    watch_signal(SIGHUP);
    watch_signal(SIGPIPE);
    (void)signal(SIGXFSZ, SIG_IGN); /* A size limit then fails the write, as a full disk does. */
#endif
}

static bool fail_to_write(const char *path, failure *why) {
    return FAIL(why, "cannot write %s: %s", path, strerror(errno ? errno : EIO));
}

static bool open_temporary(output_file *file, int number) {
    const char *slash = strrchr(file->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    char name[PATH_SIZE] = "";
    for (int attempt = 0; attempt < 100; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(name, PATH_SIZE, "%.*s.vkpool-%ld-%d-%d.part", folder_length, file->path, (long)getpid(), number,
                     attempt) < PATH_SIZE) {
            file->stream = fopen(name, "wbx");
        }
        if (file->stream || errno != EEXIST) {
            break;
        }
    }
    memcpy(file->temporary, name, PATH_SIZE);
    return file->stream != NULL;
}

/* Follows links, so that a link stays one and two names for one file are noticed. */
static void resolve(const char *path, char resolved[PATH_SIZE]) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_SIZE], real_folder[PATH_SIZE];
    (void)snprintf(folder, PATH_SIZE, "%.*s.", (int)(name - path), path);
    if (!system_real_path(path, resolved) && !(system_real_path(folder, real_folder) &&
                                               snprintf(resolved, PATH_SIZE, "%s/%s", real_folder, name) < PATH_SIZE)) {
        (void)snprintf(resolved, PATH_SIZE, "%s", path);
    }
}

bool outputs_check_apart(const char *path, const char *other, failure *why) {
    if (!path || !other || system_path_kind(path) == PATH_SPECIAL) {
        return true;
    }
    char first[PATH_SIZE], second[PATH_SIZE];
    resolve(path, first);
    resolve(other, second);
    return strcmp(first, second) != 0 || REFUSE(why, "%s is named for two outputs", path);
}

static bool open_file(output_set *set, const char *path, failure *why) {
    if (set->count == MAX_OUTPUTS || strlen(path) >= PATH_SIZE) {
        return REFUSE(why, "too many outputs, or too long a path: %.200s", path);
    }
    output_file *file = &set->files[set->count];
    *file = (output_file){0};
    const path_kind kind = system_path_kind(path);
    if (kind == PATH_FOLDER) {
        return FAIL(why, "cannot write %s: it is a folder", path);
    }
    resolve(path, file->path);
    if (kind == PATH_SPECIAL) {
        file->stream = fopen(path, "ab");
        return file->stream || fail_to_write(path, why);
    }
    for (int i = 0; i < set->count; i++) {
        if (!outputs_check_apart(path, set->files[i].path, why)) {
            return false;
        }
    }
    if (kind == PATH_FILE && access(path, W_OK) != 0) {
        return fail_to_write(path, why);
    }
    return open_temporary(file, set->count) || fail_to_write(path, why);
}

FILE *outputs_open(output_set *set, const char *path, failure *why) {
    watch_signals(set);
    return file_check_not_input(path, why) && open_file(set, path, why) ? set->files[set->count++].stream : NULL;
}

static bool close_file(output_file *file, bool keep, failure *why) {
    if (keep &&
        (fflush(file->stream) != 0 || ferror(file->stream) || (*file->temporary && !system_sync(file->stream)))) {
        keep = fail_to_write(file->path, why);
    }
    if (fclose(file->stream) != 0 && keep) {
        keep = fail_to_write(file->path, why);
    }
    return keep;
}

bool outputs_finish(output_set *set, bool keep, failure *why) {
    for (int i = 0; i < set->count; i++) {
        keep = close_file(&set->files[i], keep, why);
    }
    for (int i = 0; i < set->count; i++) {
        const output_file *file = &set->files[i];
        if (!*file->temporary) {
            continue;
        }
        if (keep && !system_replace(file->path, file->temporary)) {
            keep = fail_to_write(file->path, why);
        }
        if (!keep) {
            (void)remove(file->temporary);
        }
    }
    open_set = NULL;
    set->count = 0;
    return keep;
}

bool outputs_check_writable(const char *path, failure *why) {
    if (system_path_kind(path) == PATH_SPECIAL) {
        return true; /* To open and close a pipe would end its reader. */
    }
    static output_set trial;
    const bool opened = outputs_open(&trial, path, why) != NULL;
    (void)outputs_finish(&trial, false, why);
    return opened;
}
