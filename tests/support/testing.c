#include "support/testing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t number_setting(const char *name, uint64_t fallback, uint64_t least, uint64_t most) {
    const char *text = getenv(name);
    if (text == NULL || text[0] == '\0') {
        return fallback;
    }
    char *end = NULL;
    errno = 0;
    const unsigned long long value = strtoull(text, &end, 10);
    if (errno != 0 || *end != '\0' || value < least || value > most) {
        vkp_test_fail("%s must be a whole number from %llu to %llu", name, (unsigned long long)least,
                      (unsigned long long)most);
    }
    return value;
}

vkp_settings vkp_settings_read(void) {
    const char *kernel = getenv("VKP_TEST_KERNEL");
    return (vkp_settings){
        .device = getenv("VKP_TEST_DEVICE"),
        .kernel = kernel != NULL ? kernel : "",
        .validate = number_setting("VKP_TEST_VALIDATION", 1, 0, 1) == 1,
        .seed = number_setting("VKP_TEST_SEED", 1, 0, UINT32_MAX),
        .scale = (int)number_setting("VKP_TEST_SCALE", 1, 1, 10000),
        .trial = number_setting("VKP_TEST_TRIAL", 0, 1, INT64_MAX),
    };
}

void vkp_test_fail(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s\n", message);
    fail();
    abort();
}

void *vkp_test_allocate(size_t size) {
    void *memory = calloc(size > 0 ? size : 1, 1);
    if (memory == NULL) {
        vkp_test_fail("cannot allocate %zu bytes", size);
    }
    return memory;
}

void vkp_expect_error(vkp_status status, const vkp_error *error, vkp_error_id id, const char *file, int line) {
    const bool failed = status != VKP_OK;
    if (error->id != id || error->status != status || failed != (id != VKP_ERROR_NONE) ||
        failed != (error->message[0] != '\0')) {
        vkp_test_fail("%s:%d: expected error %s, but got %s (%s): %s", file, line, vkp_error_id_name(id),
                      vkp_error_id_name(error->id), vkp_status_name(status), error->message);
    }
}
