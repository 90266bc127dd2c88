/* Keeps the sanitizers quiet about the drivers and layers, which they cannot see into, and about nothing of ours. */
#define HOOK __attribute__((visibility("default")))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming): their names. */
HOOK int dlclose(void *library);
HOOK const char *__lsan_default_suppressions(void);
HOOK const char *__lsan_default_options(void);
HOOK const char *__tsan_default_options(void);

/* A leak in an unloaded library has no name that a suppression could match. */
int dlclose(void *library) {
    (void)library;
    return 0;
}

const char *__lsan_default_suppressions(void) {
    return "leak:libvulkan_lvp.so\n"
           "leak:libVkLayer_khronos_validation.so\n"
           "leak:librenderdoc.so\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}

const char *__tsan_default_options(void) {
    return "ignore_noninstrumented_modules=1:halt_on_error=1";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
