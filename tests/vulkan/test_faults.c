/* Fails each host allocation and each Vulkan call in turn. The call gives the right status, nothing leaks, and the
 * context still works or, if the device is lost, can be destroyed. */
#include <stdlib.h>
#include <string.h>

#include "vulkan/spy.h"
#include "vulkan/workload.h"

/* Compiling is slow, so only one run in this many has the real shaders, and has its result checked. */
#define COMPUTING_RUN (vkp_settings_read().scale > 1 ? 1 : 37)

/* A whole use of the library, in steps that can each be tried again. */
typedef struct program {
    vkp_context_desc desc;
    vkp_trial trial;
    vkp_context *context;
    vkp_plan *plan;
    vkp_binding *binding;
    vkp_buffer *buffer;
    vkp_profiler *profiler;
} program;

static vkp_status make_context(program *s, vkp_error *error) {
    return vkp_context_create(&s->desc, &s->context, error);
}

static vkp_status make_plan(program *s, vkp_error *error) {
    return vkp_plan_create(s->context, &(vkp_plan_desc){.op = &s->trial.op, .resizable = true}, &s->plan, error);
}

static vkp_status make_binding(program *s, vkp_error *error) {
    return vkp_binding_create(s->plan, &s->binding, error);
}

static vkp_status make_buffer(program *s, vkp_error *error) {
    return vkp_buffer_create(s->context, &(vkp_buffer_desc){.size = 64, .name = "spare"}, &s->buffer, error);
}

static vkp_status make_profiler(program *s, vkp_error *error) {
    return vkp_profiler_create(s->context, 1, &s->profiler, error);
}

static vkp_status record_scope(VkCommandBuffer commands, void *user, vkp_error *error) {
    uint32_t scope = 0;
    vkp_status status = vkp_cmd_reset_profiler(commands, user, error);
    status = status != VKP_OK ? status : vkp_cmd_begin_scope(commands, user, "scope", &scope, error);
    return status != VKP_OK ? status : vkp_cmd_end_scope(commands, user, scope, error);
}

static vkp_status submit_scope(program *s, vkp_error *error) {
    return vkp_submit(s->context, record_scope, s->profiler, error);
}

static vkp_status read_profiler(program *s, vkp_error *error) {
    return vkp_profiler_read(s->profiler, &(vkp_timing){0}, 1, &(uint32_t){0}, error);
}

static vkp_status size_cache(program *s, vkp_error *error) {
    return vkp_context_save_cache(s->context, NULL, &(size_t){0}, error);
}

static vkp_status run_trial(program *s, vkp_error *error) {
    const vkp_arrays arrays = vkp_trial_arrays(&s->trial);
    return vkp_run(s->context, &s->trial.op, &arrays, error);
}

typedef vkp_status (*step)(program *s, vkp_error *error);
static const step steps[] = {make_context, make_plan,     make_binding, make_buffer, make_profiler,
                             submit_scope, read_profiler, size_cache,   run_trial};

typedef struct fault {
    VkResult result; /* VK_SUCCESS stands for a failing host allocation. */
    vkp_error_id id;
    vkp_status status;
} fault;

static const fault no_host_memory = {VK_SUCCESS, VKP_ERROR_HOST_MEMORY, VKP_OUT_OF_MEMORY};
static const fault call_faults[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, VKP_ERROR_HOST_MEMORY, VKP_OUT_OF_MEMORY},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, VKP_ERROR_DEVICE_MEMORY, VKP_OUT_OF_MEMORY},
    {VK_ERROR_DEVICE_LOST, VKP_ERROR_DEVICE_LOST, VKP_DEVICE_LOST},
    {VK_ERROR_UNKNOWN, VKP_ERROR_VULKAN_CALL, VKP_DRIVER_FAILED},
};

static void close_program(program *s) {
    vkp_profiler_destroy(s->profiler);
    vkp_buffer_destroy(s->buffer);
    vkp_binding_destroy(s->binding);
    vkp_plan_destroy(s->plan);
    vkp_context_destroy(s->context);
    if (vkp_spy.objects != 0 || vkp_spy.host_blocks != 0 || vkp_spy.missing_callbacks != 0) {
        vkp_test_fail("after %s failed, %d objects and %d host blocks are left; %d calls lacked the callbacks",
                      vkp_spy.failed != NULL ? vkp_spy.failed : "nothing", vkp_spy.objects, vkp_spy.host_blocks,
                      vkp_spy.missing_callbacks);
    }
}

/* Returns false if the program cannot go on. */
static bool try_step(program *s, step take, const fault *planted) {
    const bool had_failed = vkp_spy.failed != NULL;
    vkp_error error = {0};
    const vkp_status status = take(s, &error);
    const bool fails_now = !had_failed && vkp_spy.failed != NULL;
    /* Running out of the preferred memory is no failure if another kind serves. */
    if (status == VKP_OK && !(fails_now && strcmp(vkp_spy.failed, "vkAllocateMemory") != 0)) {
        return !(fails_now && planted->status == VKP_DEVICE_LOST);
    }
    if (!fails_now || status != planted->status || error.id != planted->id) {
        vkp_test_fail("%s failed with %d, and the library gave %s: %s", fails_now ? vkp_spy.failed : "nothing",
                      (int)planted->result, vkp_error_id_name(error.id), error.message);
    }
    if (status == VKP_DEVICE_LOST) {
        return false;
    }
    error = (vkp_error){0};
    vkp_expect_error(take(s, &error), &error, VKP_ERROR_NONE, __FILE__, __LINE__);
    return true;
}

/* Returns whether the program made as many as `number` calls or allocations. */
static bool run_program(const vkp_context_desc *desc, const vkp_expectation *expectation, const fault *planted,
                        int number) {
    program s = {.desc = *desc,
                 .trial = expectation != NULL ? vkp_trial_copy(expectation->before) : (vkp_trial){.number = 0}};
    const bool computes = expectation != NULL && planted->status == VKP_OUT_OF_MEMORY && number % COMPUTING_RUN == 0;
    vkp_spy = (vkp_spy_state){.failure = planted->result, .empties_shaders = !computes};
    *(planted->result == VK_SUCCESS ? &vkp_spy.failing_allocation : &vkp_spy.failing_call) = number;
    bool alive = true;
    for (int i = 0; i < (expectation != NULL ? COUNT(steps) : 1) && alive; i++) {
        alive = try_step(&s, steps[i], planted);
    }
    if (computes) {
        vkp_assert_met(expectation, &s.trial);
    }
    close_program(&s);
    vkp_trial_free(&s.trial);
    return vkp_spy.failed != NULL;
}

/* Returns how many were failed. */
static int fail_each(const vkp_context_desc *desc, const vkp_expectation *expectation, const fault *planted) {
    int number = 1;
    while (run_program(desc, expectation, planted, number)) {
        number++;
    }
    return number - 1;
}

static void each_fault_on_the_hosts_device(void **state) {
    const vkp_host *host = *state;
    vkp_host_device spied = host->handles;
    spied.get_instance_proc_addr = vkp_spy_on(spied.get_instance_proc_addr);
    spied.queue = host->queue;
    const vkp_context_desc desc = {.host = &spied, .allocation_callbacks = &vkp_spy_callbacks};
    vkp_trial trial = vkp_workload_trial(WORK_TWO_STAGES, 2, 1);
    vkp_expectation expectation = vkp_expectation_make(&trial);
    assert_true(fail_each(&desc, &expectation, &no_host_memory) >= 10);
    for (int i = 0; i < COUNT(call_faults); i++) {
        assert_true(fail_each(&desc, &expectation, &call_faults[i]) >= 50);
    }
    vkp_expectation_free(&expectation);
    vkp_trial_free(&trial);
}

static vkp_context_desc own_device(const vkp_rig *rig) {
    const vkp_settings settings = vkp_settings_read();
    (void)vkp_expose_swiftshader();
    return (vkp_context_desc){.device = settings.device,
                              .get_instance_proc_addr =
                                  vkp_spy_on(vkp_context_get_info(rig->context)->handles.get_instance_proc_addr),
                              .allocation_callbacks = &vkp_spy_callbacks};
}

static void count_message(void *user, const char *id, const char *text) {
    vkp_rig *rig = user;
    print_error("%s: %s\n", id, text);
    rig->messages++;
}

static void each_fault_while_making_a_device(void **state) {
    vkp_context_desc desc = own_device(*state);
    desc.validation = vkp_settings_read().validate ? VKP_VALIDATE_USAGE : 0;
    desc.on_message = count_message;
    desc.message_user = *state;
    assert_true(fail_each(&desc, NULL, &no_host_memory) >= 2);
    assert_true(fail_each(&desc, NULL, &call_faults[0]) >= 6);
    assert_true(fail_each(&desc, NULL, &call_faults[2]) >= 6);
}

static void assert_no_context(const vkp_context_desc *desc, vkp_error_id id, const char *advice) {
    vkp_context *context = NULL;
    vkp_error error = {0};
    vkp_expect_error(vkp_context_create(desc, &context, &error), &error, id, __FILE__, __LINE__);
    assert_int_equal(error.status, VKP_NO_DEVICE);
    assert_non_null(strstr(error.message, advice));
    assert_true(context == NULL && vkp_spy.objects == 0 && vkp_spy.host_blocks == 0);
}

static void what_is_missing_is_named(void **state) {
    vkp_context_desc desc = own_device(*state);
    vkp_spy = (vkp_spy_state){.hidden = "vkEnumerateInstanceVersion"};
    assert_no_context(&desc, VKP_ERROR_NO_LOADER, "install");
    vkp_spy = (vkp_spy_state){.answering = "vkCreateInstance", .failure = VK_ERROR_INCOMPATIBLE_DRIVER};
    assert_no_context(&desc, VKP_ERROR_NO_DRIVER, "install");
    vkp_spy = (vkp_spy_state){.answering = "vkEnumeratePhysicalDevices", .failure = VK_ERROR_INITIALIZATION_FAILED};
    assert_no_context(&desc, VKP_ERROR_NO_DRIVER, "install");

    const vkp_rig *rig = *state;
    char listed[16] = "";
    memcpy(listed, vkp_context_get_info(rig->context)->device.name, sizeof listed - 1);
    vkp_spy = (vkp_spy_state){0};
    desc.device = "no such %s device";
    assert_no_context(&desc, VKP_ERROR_NO_MATCHING_DEVICE, "no such %s device");
    desc.device = "99";
    assert_no_context(&desc, VKP_ERROR_NO_MATCHING_DEVICE, listed);

    vkp_spy = (vkp_spy_state){.answering = "vkCreateInstance", .failure = VK_ERROR_LAYER_NOT_PRESENT};
    desc.validation = VKP_VALIDATE_USAGE;
    assert_no_context(&desc, VKP_ERROR_NO_VALIDATION, "install");
}

int main(void) {
    vkp_host_kind with_names = HOST_FULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate_setup_teardown(each_fault_on_the_hosts_device, vkp_host_setup, vkp_host_teardown,
                                                 &with_names),
        RIG_TEST(each_fault_while_making_a_device),
        RIG_TEST(what_is_missing_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
