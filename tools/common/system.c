#include "common/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#endif

path_kind system_path_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return PATH_MISSING;
    }
    /* These name a stream that is open already. Replacing the file behind it would lose what else is written there. */
    if (strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0) {
        return PATH_SPECIAL;
    }
    if (S_ISDIR(status.st_mode)) {
        return PATH_FOLDER;
    }
    return S_ISREG(status.st_mode) ? PATH_FILE : PATH_SPECIAL;
}

int64_t system_bytes_left(FILE *stream) {
    struct stat status;
    if (fileno(stream) < 0 || fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode)) {
        return -1;
    }
    return (int64_t)status.st_size - (int64_t)ftello(stream);
}

bool system_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) != 0;
}

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef _WIN32

bool system_real_path(const char *path, char real[PATH_SIZE]) {
    return system_path_kind(path) != PATH_MISSING && _fullpath(real, path, PATH_SIZE) != NULL;
}

bool system_same_file(const char *path, const char *other) {
    char real[PATH_SIZE], other_real[PATH_SIZE];
    return system_path_kind(path) == PATH_FILE && system_real_path(path, real) && system_real_path(other, other_real) &&
           _stricmp(real, other_real) == 0;
}

bool system_make_folder(const char *path) {
    return mkdir(path) == 0;
}

bool system_sync(FILE *stream) {
    return _commit(fileno(stream)) == 0;
}

bool system_replace(const char *path, const char *replacement) {
    errno = EACCES;
    return MoveFileExA(replacement, path, MOVEFILE_REPLACE_EXISTING) != 0;
}

uint64_t system_memory_bytes(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : UINT32_MAX;
}

unsigned system_processors(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

#else

bool system_real_path(const char *path, char real[PATH_SIZE]) {
    char *found = realpath(path, NULL);
    const bool fits = found && snprintf(real, PATH_SIZE, "%s", found) < PATH_SIZE;
    free(found);
    return fits;
}

bool system_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && S_ISREG(a.st_mode) && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_sync(FILE *stream) {
    return fsync(fileno(stream)) == 0 || errno == EINVAL; /* Some file systems have nothing to sync. */
}

bool system_replace(const char *path, const char *replacement) {
    struct stat status;
    if (stat(path, &status) == 0) {
        (void)chmod(replacement, status.st_mode & 0777);
    }
    return rename(replacement, path) == 0;
}

uint64_t system_memory_bytes(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT32_MAX;
}

unsigned system_processors(void) {
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

#endif
