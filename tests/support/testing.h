/* cmocka, and the settings that the environment gives to the device tests. README.md lists the variables. */
#ifndef VKP_SUPPORT_TESTING_H
#define VKP_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vkpool/error.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct vkp_settings {
    const char *device; /* Null if none is named. */
    const char *kernel; /* A part of the names of the kernels to test; "" for all. */
    bool validate;
    uint64_t seed;
    int scale;      /* Multiplies the number of random problems. */
    uint64_t trial; /* The one random problem to run, or 0. */
} vkp_settings;

vkp_settings vkp_settings_read(void);

/* Fails the test. Unlike cmocka's own, it is known not to return. */
_Noreturn void vkp_test_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or the test fails. */
void *vkp_test_allocate(size_t size);

/* Both take a call whose last argument is `&error`. */
#define EXPECT_OK(call)                                                                                                \
    do {                                                                                                               \
        vkp_error error = {0};                                                                                         \
        vkp_expect_error((call), &error, VKP_ERROR_NONE, __FILE__, __LINE__);                                          \
    } while (0)

#define EXPECT_ERROR(id, call)                                                                                         \
    do {                                                                                                               \
        vkp_error error = {0};                                                                                         \
        vkp_expect_error((call), &error, (id), __FILE__, __LINE__);                                                    \
    } while (0)

void vkp_expect_error(vkp_status status, const vkp_error *error, vkp_error_id id, const char *file, int line);

#endif
