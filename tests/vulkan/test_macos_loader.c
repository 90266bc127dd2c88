/* Where the loader is looked for on macOS. This system's own stands in for the one that is installed there. */
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"
#include "vulkan/platform.h"

static const char *installed;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker gives these names. */
void *__real_dlopen(const char *file, int mode);
void *__wrap_dlopen(const char *file, int mode);
void *__wrap_dlopen(const char *file, int mode) {
    return strcmp(file, installed) == 0 ? __real_dlopen(LOADER, mode) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static bool is_found(const char *file) {
    installed = file;
    vkp_loader loader = {0};
    const bool found = vkp_loader_open_system(&loader) && loader.get_instance_proc_addr != NULL;
    vkp_loader_close(&loader);
    return found;
}

static void each_place_is_searched(void **state) {
    (void)state;
    assert_int_equal(unsetenv("DYLD_FALLBACK_LIBRARY_PATH"), 0);
    const char *const places[] = {"libvulkan.1.dylib",           "libvulkan.dylib",
                                  "libMoltenVK.dylib",           "vulkan.framework/vulkan",
                                  "MoltenVK.framework/MoltenVK", "/usr/local/lib/libvulkan.dylib"};
    for (int i = 0; i < COUNT(places); i++) {
        assert_true(is_found(places[i]));
    }
    assert_false(is_found("libvulkan.so.1"));
}

static void a_users_fallback_path_replaces_the_sdks_folder(void **state) {
    (void)state;
    assert_int_equal(setenv("DYLD_FALLBACK_LIBRARY_PATH", "/opt/lib", 1), 0);
    assert_false(is_found("/usr/local/lib/libvulkan.dylib"));
    assert_true(is_found("libvulkan.dylib"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_place_is_searched),
        cmocka_unit_test(a_users_fallback_path_replaces_the_sdks_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
