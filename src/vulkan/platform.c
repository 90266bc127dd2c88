#define _POSIX_C_SOURCE 200809L
#include "vulkan/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpool/vulkan_device.h>

#define PATH_SIZE 4096
#define SWIFTSHADER_LIBRARY "libvk_swiftshader.so"

/* Where SwiftShader may be. On Windows and macOS it is shipped beside a program, not installed. */
static const char swiftshader_folders[][32] = {"/usr/lib/chromium", "/usr/lib64/chromium-browser",
                                               "/usr/lib/chromium-browser", "/opt/google/chrome"};
#define SWIFTSHADER_FOLDERS (sizeof swiftshader_folders / sizeof swiftshader_folders[0])

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static const char loader_names[][24] = {"vulkan-1.dll"};
#define LIST_SEPARATOR ";"
#define OPEN_LIBRARY(name) ((void *)LoadLibraryA(name))
#define FIND_SYMBOL(library, name) GetProcAddress((HMODULE)(library), name)
#define CLOSE_LIBRARY(library) FreeLibrary((HMODULE)(library))

typedef FARPROC native_symbol;
typedef SRWLOCK native_mutex;
#define MUTEX_INIT(mutex) InitializeSRWLock(mutex)
#define MUTEX_DESTROY(mutex) ((void)(mutex))
#define MUTEX_LOCK(mutex) AcquireSRWLockExclusive(mutex)
#define MUTEX_UNLOCK(mutex) ReleaseSRWLockExclusive(mutex)

static bool set_variable(const char *name, const char *value) {
    return _putenv_s(name, value) == 0;
}

/* Neither the lost descriptor nor the limit exists here. */
void vkp_pin_swiftshader(void) {
}

bool vkp_files_are_used_up(void) {
    return false;
}
#else
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

extern char **environ;

#ifdef __APPLE__
static const char loader_names[][32] = {"libvulkan.1.dylib", "libvulkan.dylib", "libMoltenVK.dylib",
                                        "vulkan.framework/vulkan", "MoltenVK.framework/MoltenVK"};
#else
static const char loader_names[][24] = {"libvulkan.so.1", "libvulkan.so"};
#endif
#define LIST_SEPARATOR ":"
#define OPEN_LIBRARY(name) dlopen(name, RTLD_NOW | RTLD_LOCAL)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#define CLOSE_LIBRARY(library) dlclose(library)

typedef void *native_symbol;
typedef pthread_mutex_t native_mutex;
#define MUTEX_INIT(mutex) pthread_mutex_init(mutex, NULL)
#define MUTEX_DESTROY(mutex) pthread_mutex_destroy(mutex)
#define MUTEX_LOCK(mutex) pthread_mutex_lock(mutex)
#define MUTEX_UNLOCK(mutex) pthread_mutex_unlock(mutex)

/* One block, which holds the new entry too; null if there is no memory. */
static char **environment_with(char *const *old, const char *name, const char *value) {
    size_t count = 0;
    while (old && old[count]) {
        count++;
    }
    const size_t prefix = strlen(name) + 1, entry_size = prefix + strlen(value) + 1;
    char **copy = calloc(1, (count + 2) * sizeof *copy + entry_size);
    if (!copy) {
        return NULL;
    }
    copy[0] = (char *)(copy + count + 2);
    snprintf(copy[0], entry_size, "%s=%s", name, value);
    for (size_t from = 0, to = 1; from < count; from++) {
        if (strncmp(old[from], copy[0], prefix) != 0) {
            copy[to++] = old[from];
        }
    }
    return copy;
}

/* setenv may free the array that another thread's getenv is reading. So this puts a changed copy in its place, in one
 * step, and never frees an array that was in use. */
static bool set_variable(const char *name, const char *value) {
    char **old = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
    while (strcmp(variable(name), value) != 0) {
        char **copy = environment_with(old, name, value);
        if (!copy) {
            return false;
        }
        if (!__atomic_compare_exchange_n(&environ, &old, copy, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            free(copy);
        }
    }
    return true;
}

void vkp_pin_swiftshader(void) {
    void *library = dlopen(SWIFTSHADER_LIBRARY, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    if (library) {
        dlclose(library);
    }
}

bool vkp_files_are_used_up(void) {
    /* A driver may hold several at once, and closes them when it fails. */
    enum { SPARE_FILES = 8 };
    int files[SPARE_FILES], count = 0;
    for (; count < SPARE_FILES; count++) {
        files[count] = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (files[count] < 0) {
            break;
        }
    }
    const bool used_up = count < SPARE_FILES && (errno == EMFILE || errno == ENFILE);
    while (count > 0) {
        close(files[--count]);
    }
    return used_up;
}
#endif

_Static_assert(sizeof(native_mutex) <= sizeof(vkp_mutex), "vkp_mutex is too small");

static bool open_loader(vkp_loader *loader, const char *file) {
    void *library = OPEN_LIBRARY(file);
    if (!library) {
        return false;
    }
    native_symbol symbol = FIND_SYMBOL(library, "vkGetInstanceProcAddr");
    if (!symbol) {
        CLOSE_LIBRARY(library);
        return false;
    }
    loader->library = library;
    memcpy(&loader->get_instance_proc_addr, &symbol, sizeof symbol);
    return true;
}

bool vkp_loader_open_system(vkp_loader *loader) {
    for (size_t i = 0; i < sizeof loader_names / sizeof loader_names[0]; i++) {
        if (open_loader(loader, loader_names[i])) {
            return true;
        }
    }
#ifdef __APPLE__
    /* The Vulkan SDK installs it there, where dlopen no longer looks. A user's own fallback path takes its place. */
    return !getenv("DYLD_FALLBACK_LIBRARY_PATH") && open_loader(loader, "/usr/local/lib/libvulkan.dylib");
#else
    return false;
#endif
}

void vkp_loader_close(vkp_loader *loader) {
    if (loader->library) {
        CLOSE_LIBRARY(loader->library);
    }
    *loader = (vkp_loader){0};
}

static bool find_swiftshader_file(const char *name, char path[PATH_SIZE]) {
    for (size_t i = 0; i < SWIFTSHADER_FOLDERS; i++) {
        snprintf(path, PATH_SIZE, "%s/%s", swiftshader_folders[i], name);
        FILE *file = fopen(path, "rb");
        if (file) {
            fclose(file);
            return true;
        }
    }
    return false;
}

bool vkp_loader_open_swiftshader(vkp_loader *loader) {
    char path[PATH_SIZE];
    return find_swiftshader_file(SWIFTSHADER_LIBRARY, path) && open_loader(loader, path);
}

bool vkp_drivers_are_chosen(void) {
    return *variable("VK_DRIVER_FILES") || *variable("VK_ICD_FILENAMES");
}

static bool add_swiftshader_to(const char *name) {
    const char *drivers = variable(name);
    if (strstr(drivers, "swiftshader")) {
        return true;
    }
    char manifest[PATH_SIZE];
    if (!find_swiftshader_file("vk_swiftshader_icd.json", manifest)) {
        return false;
    }
    char list[2 * PATH_SIZE];
    const int length = snprintf(list, sizeof list, "%s%s%s", drivers, *drivers ? LIST_SEPARATOR : "", manifest);
    return length < (int)sizeof list && set_variable(name, list);
}

bool vkp_expose_swiftshader(void) {
    return add_swiftshader_to("VK_ADD_DRIVER_FILES");
}

bool vkp_loader_add_swiftshader(void) {
    /* The loader reads only the first of these that is set, even to nothing. */
    if (getenv("VK_DRIVER_FILES")) {
        return add_swiftshader_to("VK_DRIVER_FILES");
    }
    return getenv("VK_ICD_FILENAMES") ? add_swiftshader_to("VK_ICD_FILENAMES") : vkp_expose_swiftshader();
}

void vkp_mutex_init(vkp_mutex *mutex) {
    MUTEX_INIT((native_mutex *)mutex);
}

void vkp_mutex_destroy(vkp_mutex *mutex) {
    MUTEX_DESTROY((native_mutex *)mutex);
}

void vkp_mutex_lock(vkp_mutex *mutex) {
    MUTEX_LOCK((native_mutex *)mutex);
}

void vkp_mutex_unlock(vkp_mutex *mutex) {
    MUTEX_UNLOCK((native_mutex *)mutex);
}
