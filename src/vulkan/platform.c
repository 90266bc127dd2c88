#define _POSIX_C_SOURCE 200809L
#include "vulkan/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpool/vulkan_device.h>

#define PATH_SIZE 4096

/* Where SwiftShader may be. On Windows and macOS it is shipped beside a program, not installed. */
static const char swiftshader_folders[][32] = {"/usr/lib/chromium", "/usr/lib64/chromium-browser",
                                               "/usr/lib/chromium-browser", "/opt/google/chrome"};
#define SWIFTSHADER_FOLDERS (sizeof swiftshader_folders / sizeof swiftshader_folders[0])

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static const char loader_names[][24] = {"vulkan-1.dll"};
#define LIST_SEPARATOR ";"
#define OPEN_LIBRARY(name) ((void *)LoadLibraryA(name))
#define FIND_SYMBOL(library, name) GetProcAddress((HMODULE)(library), name)
#define CLOSE_LIBRARY(library) FreeLibrary((HMODULE)(library))
#define SET_VARIABLE(name, value) (_putenv_s(name, value) == 0)

typedef FARPROC native_symbol;
typedef SRWLOCK native_mutex;
#define MUTEX_INIT(mutex) InitializeSRWLock(mutex)
#define MUTEX_DESTROY(mutex) ((void)(mutex))
#define MUTEX_LOCK(mutex) AcquireSRWLockExclusive(mutex)
#define MUTEX_UNLOCK(mutex) ReleaseSRWLockExclusive(mutex)
#else
#include <dlfcn.h>
#include <pthread.h>

#ifdef __APPLE__
static const char loader_names[][24] = {"libvulkan.1.dylib", "libvulkan.dylib", "libMoltenVK.dylib"};
#else
static const char loader_names[][24] = {"libvulkan.so.1", "libvulkan.so"};
#endif
#define LIST_SEPARATOR ":"
#define OPEN_LIBRARY(name) dlopen(name, RTLD_NOW | RTLD_LOCAL)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#define CLOSE_LIBRARY(library) dlclose(library)
#define SET_VARIABLE(name, value) (setenv(name, value, 1) == 0)

typedef void *native_symbol;
typedef pthread_mutex_t native_mutex;
#define MUTEX_INIT(mutex) pthread_mutex_init(mutex, NULL)
#define MUTEX_DESTROY(mutex) pthread_mutex_destroy(mutex)
#define MUTEX_LOCK(mutex) pthread_mutex_lock(mutex)
#define MUTEX_UNLOCK(mutex) pthread_mutex_unlock(mutex)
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
    return false;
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
    return find_swiftshader_file("libvk_swiftshader.so", path) && open_loader(loader, path);
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

bool vkp_drivers_are_chosen(void) {
    return *variable("VK_DRIVER_FILES") || *variable("VK_ICD_FILENAMES");
}

bool vkp_expose_swiftshader(void) {
    const char *added = variable("VK_ADD_DRIVER_FILES");
    if (strstr(added, "swiftshader")) {
        return true;
    }
    char manifest[PATH_SIZE];
    if (!find_swiftshader_file("vk_swiftshader_icd.json", manifest)) {
        return false;
    }
    char list[2 * PATH_SIZE];
    const int length = snprintf(list, sizeof list, "%s%s%s", added, *added ? LIST_SEPARATOR : "", manifest);
    return length < (int)sizeof list && SET_VARIABLE("VK_ADD_DRIVER_FILES", list);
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
