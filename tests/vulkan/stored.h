/* Arrays that are stored beside the tests. The working directory is the repository's root. */
#ifndef VKP_TESTS_VULKAN_STORED_H
#define VKP_TESTS_VULKAN_STORED_H

#include <stdio.h>

#include "formats/npy.h"
#include "support/testing.h"

static inline array vkp_stored_array(const char *folder, const char *name) {
    char path[128];
    array values = {0};
    failure why;
    (void)snprintf(path, sizeof path, "tests/vulkan/%s/%s.npy", folder, name);
    if (!npy_load(path, &values, &why)) {
        vkp_test_fail("%s", why.message);
    }
    return values;
}

#endif
