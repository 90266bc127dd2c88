/* A program that links the Vulkan loader, and makes contexts without validation, which would expose SwiftShader. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <vkpool/torch.h>
#include <vkpool/vulkan.h>

#include "support/testing.h"

#define MOST_FILES 256
#define THREADS 4

extern char **environ;

static int forget_drivers(void **state) {
    (void)state;
    /* The library never frees an environment, and LeakSanitizer would miss one that this test has replaced. */
    static char **volatile earlier[16];
    static int count;
    earlier[count++ % COUNT(earlier)] = environ;
    return unsetenv("VK_ADD_DRIVER_FILES") | unsetenv("VK_DRIVER_FILES") | unsetenv("VK_ICD_FILENAMES");
}

static vkp_context *open_context(void) {
    vkp_context *context = NULL;
    EXPECT_OK(vkp_context_create(&(vkp_context_desc){.device = vkp_settings_read().device}, &context, &error));
    return context;
}

static void use_with_the_loader_and_destroy(vkp_context *context) {
    const vkp_context_info *info = vkp_context_get_info(context);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(info->handles.physical_device, &properties);
    assert_string_equal(properties.deviceName, info->device.name);
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    VkQueryPool pool = VK_NULL_HANDLE;
    assert_int_equal(vkCreateQueryPool(info->handles.device, &queries, NULL, &pool), VK_SUCCESS);
    vkDestroyQueryPool(info->handles.device, pool, NULL);
    assert_int_equal(vkQueueWaitIdle(info->handles.queue), VK_SUCCESS);
    vkp_context_destroy(context);
}

static void *create_context(void *context) {
    (void)vkp_context_create(&(vkp_context_desc){.device = vkp_settings_read().device}, context, NULL);
    return NULL;
}

static void the_loader_takes_the_handles_of_contexts_made_at_once(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    vkp_context *contexts[THREADS];
    assert_int_equal(setenv("VKP_BYSTANDER", "kept", 1), 0);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, create_context, &contexts[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_non_null(contexts[i]);
        use_with_the_loader_and_destroy(contexts[i]);
    }
    assert_string_equal(getenv("VKP_BYSTANDER"), "kept");
}

static void swiftshader_is_added_to_chosen_drivers_only_by_name(void **state) {
    const char *const variables[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
    for (int i = 0; i < COUNT(variables); i++) {
        vkp_context *context = NULL;
        assert_int_equal(forget_drivers(state) | setenv(variables[i], "/no/driver.json", 1), 0);
        EXPECT_ERROR(VKP_ERROR_NO_DRIVER, vkp_context_create(NULL, &context, &error));
        EXPECT_OK(vkp_context_create(&(vkp_context_desc){.device = "swiftshader"}, &context, &error));
        use_with_the_loader_and_destroy(context);
        const char *drivers = getenv(variables[i]);
        assert_true(drivers != NULL && strstr(drivers, "/no/driver.json:") == drivers);
    }
}

static void listing_devices_leaves_the_environment_alone(void **state) {
    (void)state;
    EXPECT_OK(vkp_list_devices(NULL, 0, &(uint32_t){0}, &error));
    assert_null(getenv("VK_ADD_DRIVER_FILES"));
}

/* Runs a shader in a new context, and counts the files that are open after it. */
static int files_after_a_context(void) {
    float input[4] = {1, 9, 2, 3}, output = 0;
    const vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, 2)};
    const vkp_arrays arrays = {.input = {input, sizeof input}, .output = {&output, sizeof output}};
    vkp_op op;
    EXPECT_OK(vkp_torch_max_pool(&(vkp_torch_max_pool_desc){.kernel_size = VKP_LIST(2)}, &tensors, &op, &error));
    vkp_context *context = open_context();
    EXPECT_OK(vkp_run(context, &op, &arrays, &error));
    vkp_context_destroy(context);
    assert_true(output == 9);
    int count = 0;
    for (int file = 0; file < MOST_FILES; file++) {
        count += fcntl(file, F_GETFD) >= 0;
    }
    return count;
}

static void contexts_leave_no_file_open(void **state) {
    (void)state;
    const int first = files_after_a_context();
    assert_int_equal(files_after_a_context(), first);
}

static void the_limit_of_open_files_is_named(void **state) {
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    vkp_context *context = NULL;
    vkp_error errors[2] = {0};
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    (void)vkp_context_create(&(vkp_context_desc){.device = vkp_settings_read().device}, &context, &errors[0]);
    (void)vkp_list_devices(NULL, 0, &(uint32_t){0}, &errors[1]);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    for (int i = 0; i < COUNT(errors); i++) {
        assert_string_equal(vkp_error_id_name(errors[i].id), "open_files");
        assert_non_null(strstr(errors[i].message, "too many open files"));
    }
    vkp_context_destroy(open_context());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(contexts_leave_no_file_open, forget_drivers),
        cmocka_unit_test_setup(the_limit_of_open_files_is_named, forget_drivers),
        cmocka_unit_test_setup(listing_devices_leaves_the_environment_alone, forget_drivers),
        cmocka_unit_test_setup(the_loader_takes_the_handles_of_contexts_made_at_once, forget_drivers),
        cmocka_unit_test_teardown(swiftshader_is_added_to_chosen_drivers_only_by_name, forget_drivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
