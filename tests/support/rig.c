#include "support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCRATCH_GUARD 256
#define SCRATCH_POISON 0xfb
#define LEAST_VULKAN_RANGE (UINT32_C(1) << 27)
#define MOST_MESSAGES_SHOWN 5

static void on_message(void *user, const char *id, const char *text) {
    vkp_rig *rig = user;
    if (rig->planted != NULL && strstr(id, rig->planted) != NULL) {
        rig->planted_messages++;
    } else if (rig->messages++ < MOST_MESSAGES_SHOWN) {
        (void)fprintf(stderr, "%s: %s\n", id, text);
    }
}

vkp_rig *vkp_rig_open(const vkp_context_desc *desc) {
    const vkp_settings settings = vkp_settings_read();
    if (settings.device == NULL || settings.device[0] == '\0') {
        vkp_test_fail("set VKP_TEST_DEVICE to a device's index, or to a part of its name");
    }
    vkp_rig *rig = vkp_test_allocate(sizeof *rig);
    vkp_context_desc own = desc != NULL ? *desc : (vkp_context_desc){0};
    rig->exact_buffers = (own.validation & VKP_VALIDATE_GPU_ASSISTED) != 0;
    own.device = settings.device;
    own.validation = settings.validate ? own.validation | VKP_VALIDATE_SYNCHRONIZATION : 0;
    own.on_message = on_message;
    own.message_user = rig;
    EXPECT_OK(vkp_context_create(&own, &rig->context, &error));
    const vkp_host_device *handles = &vkp_context_get_info(rig->context)->handles;
    volkInitializeCustom(handles->get_instance_proc_addr);
    volkLoadInstance(handles->instance);
    return rig;
}

void vkp_rig_close(vkp_rig *rig) {
    vkp_context_destroy(rig->context);
    const int messages = rig->messages;
    free(rig);
    assert_int_equal(messages, 0);
}

int vkp_rig_setup(void **state) {
    *state = vkp_rig_open(&(vkp_context_desc){.caps.cores = 1});
    return 0;
}

int vkp_rig_setup_all_cores(void **state) {
    *state = vkp_rig_open(&(vkp_context_desc){.caps.cores = 128});
    return 0;
}

static bool is_device(const char *name) {
    const char *device = vkp_settings_read().device;
    return device != NULL && strcmp(device, name) == 0;
}

int vkp_rig_setup_by_driver(void **state) {
    *state = vkp_rig_open(&(vkp_context_desc){.caps.cores = is_device("swiftshader") ? 1 : 0});
    return 0;
}

bool vkp_is_own_share(uint64_t index) {
    const vkp_settings settings = vkp_settings_read();
    /* In pairs, 0 1 1 0, so that neither driver gets only one layout. */
    const char *other = (index ^ index >> 1) % 2 == 0 ? "swiftshader" : "lavapipe";
    return settings.scale > 1 || settings.trial != 0 || !is_device(other);
}

int vkp_rig_teardown(void **state) {
    vkp_rig_close(*state);
    return 0;
}

vkp_plan_desc vkp_trial_plan_desc(const vkp_trial *trial, const char *kernel) {
    return (vkp_plan_desc){.op = trial->resizable ? &trial->largest : &trial->op,
                           .offset_alignment = trial->alignment,
                           .resizable = trial->resizable,
                           .regions = trial->has_region,
                           .host_scratch = true,
                           .kernel = kernel};
}

static void require(vkp_status status, const vkp_error *error, const vkp_trial *trial) {
    if (status != VKP_OK) {
        vkp_trial_print(trial);
        vkp_test_fail("%s: %s", vkp_error_id_name(error->id), error->message);
    }
}

vkp_plan *vkp_rig_plan(const vkp_rig *rig, const vkp_trial *trial, const char *kernel) {
    const vkp_plan_desc desc = vkp_trial_plan_desc(trial, kernel);
    const bool capped = vkp_context_get_info(rig->context)->limits.max_range < LEAST_VULKAN_RANGE;
    vkp_plan *plan = NULL;
    vkp_error error = {0};
    const vkp_status status = vkp_plan_create(rig->context, &desc, &plan, &error);
    if ((kernel != NULL && error.id == VKP_ERROR_PARAMETER_UNSUPPORTED) ||
        (capped && error.id == VKP_ERROR_DEVICE_LIMIT)) {
        return NULL;
    }
    require(status, &error, trial);
    return plan;
}

static vkp_buffer *filled_buffer(const vkp_rig *rig, const void *bytes, size_t size) {
    vkp_buffer *buffer = NULL;
    EXPECT_OK(vkp_buffer_create(rig->context, &(vkp_buffer_desc){.size = size}, &buffer, &error));
    EXPECT_OK(vkp_buffer_upload(buffer, 0, bytes, size, &error));
    return buffer;
}

static void add_scratch(vkp_upload *upload, const vkp_rig *rig, size_t size) {
    const size_t guard = rig->exact_buffers ? 0 : SCRATCH_GUARD;
    uint8_t *poison = memset(vkp_test_allocate(size + 2 * guard), SCRATCH_POISON, size + 2 * guard);
    upload->scratch = filled_buffer(rig, poison, size + 2 * guard);
    upload->views.scratch = (vkp_buffer_view){vkp_buffer_handle(upload->scratch), guard, size};
    free(poison);
}

vkp_upload vkp_upload_make(const vkp_rig *rig, const vkp_plan *plan, const vkp_trial *trial) {
    vkp_upload upload = {.views = {.op = trial->resizable ? &trial->op : NULL}};
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_block *block = &trial->blocks[role];
        const size_t tensor_bytes = vkp_tensor_bytes(&block->tensor);
        if (block->bytes == NULL || (rig->exact_buffers && tensor_bytes == 0)) {
            continue;
        }
        const size_t first = rig->exact_buffers ? block->start : 0;
        upload.first_byte[role] = first;
        upload.byte_count[role] = rig->exact_buffers ? (tensor_bytes + 3) / 4 * 4 : block->size;
        upload.buffers[role] = filled_buffer(rig, block->bytes + first, upload.byte_count[role]);
        *vkp_binding_desc_at(&upload.views, (vkp_role)role) =
            (vkp_buffer_view){vkp_buffer_handle(upload.buffers[role]), block->start - first, tensor_bytes};
    }
    if (vkp_plan_get_info(plan)->scratch_size > 0) {
        add_scratch(&upload, rig, vkp_plan_get_info(plan)->scratch_size);
    }
    return upload;
}

static bool scratch_guards_hold(const vkp_upload *upload) {
    const vkp_buffer_view *view = &upload->views.scratch;
    uint8_t guards[2][SCRATCH_GUARD];
    uint8_t poison[sizeof guards];
    if (view->offset == 0) {
        return true;
    }
    EXPECT_OK(vkp_buffer_download(upload->scratch, 0, guards[0], SCRATCH_GUARD, &error));
    EXPECT_OK(vkp_buffer_download(upload->scratch, view->offset + view->size, guards[1], SCRATCH_GUARD, &error));
    return memcmp(guards, memset(poison, SCRATCH_POISON, sizeof poison), sizeof guards) == 0;
}

void vkp_upload_finish(vkp_upload *upload, const vkp_trial *trial) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if (upload->buffers[role] != NULL) {
            uint8_t *bytes = trial->blocks[role].bytes + upload->first_byte[role];
            EXPECT_OK(vkp_buffer_download(upload->buffers[role], 0, bytes, upload->byte_count[role], &error));
            vkp_buffer_destroy(upload->buffers[role]);
        }
    }
    const bool guards_hold = scratch_guards_hold(upload);
    vkp_buffer_destroy(upload->scratch);
    if (!guards_hold) {
        vkp_trial_print(trial);
        vkp_test_fail("bytes outside the scratch changed");
    }
}

vkp_binding *vkp_rig_bind(const vkp_plan *plan, const vkp_binding_desc *views) {
    vkp_binding *binding = NULL;
    EXPECT_OK(vkp_binding_create(plan, &binding, &error));
    EXPECT_OK(vkp_binding_update(binding, views, &error));
    return binding;
}

typedef struct run {
    const vkp_binding *binding;
    vkp_run_options options;
} run;

static vkp_status record_run(VkCommandBuffer commands, void *user, vkp_error *error) {
    const run *wanted = user;
    return vkp_cmd_run(commands, wanted->binding, &wanted->options, error);
}

void vkp_rig_submit(const vkp_rig *rig, const vkp_binding *binding, const vkp_region *region) {
    EXPECT_OK(vkp_submit(rig->context, record_run, &(run){binding, {.region = region}}, &error));
}

void vkp_rig_run(const vkp_rig *rig, const vkp_plan *plan, const vkp_trial *trial) {
    vkp_upload upload = vkp_upload_make(rig, plan, trial);
    vkp_binding *binding = NULL;
    vkp_error error = {0};
    require(vkp_binding_create(plan, &binding, &error), &error, trial);
    require(vkp_binding_update(binding, &upload.views, &error), &error, trial);
    vkp_rig_submit(rig, binding, trial->has_region ? &trial->region : NULL);
    vkp_binding_destroy(binding);
    vkp_upload_finish(&upload, trial);
}

void vkp_rig_run_default(const vkp_rig *rig, const vkp_trial *trial) {
    vkp_plan *plan = vkp_rig_plan(rig, trial, NULL);
    vkp_rig_run(rig, plan, trial);
    vkp_plan_destroy(plan);
}

bool vkp_rig_check(const vkp_rig *rig, const vkp_plan *plan, const vkp_expectation *expectation) {
    const int earlier_messages = rig->messages;
    vkp_trial after = vkp_trial_copy(expectation->before);
    vkp_difference difference = {"the validation layer reported a fault"};
    vkp_rig_run(rig, plan, &after);
    const bool passed = vkp_expectation_met(expectation, &after, &difference) && rig->messages == earlier_messages;
    if (!passed) {
        const vkp_plan_info *info = vkp_plan_get_info(plan);
        (void)fprintf(stderr, "kernel %s, in %u passes: %s\n", info->kernel, info->pass_count, difference.text);
        vkp_trial_print(expectation->before);
    }
    vkp_trial_free(&after);
    return passed;
}

bool vkp_rig_check_kernels(const vkp_rig *rig, const vkp_trial *trial) {
    const char *filter = vkp_settings_read().kernel;
    vkp_expectation expectation = vkp_expectation_make(trial);
    bool served = false;
    bool passed = true;
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        const char *kernel = vkp_kernel_name(index);
        vkp_plan *plan = strstr(kernel, filter) != NULL ? vkp_rig_plan(rig, trial, kernel) : NULL;
        if (plan != NULL) {
            served = true;
            passed = vkp_rig_check(rig, plan, &expectation) && passed;
            vkp_plan_destroy(plan);
        }
    }
    vkp_expectation_free(&expectation);
    if (!served && filter[0] == '\0') {
        (void)fprintf(stderr, "no kernel serves:\n");
        vkp_trial_print(trial);
        return false;
    }
    return passed;
}

bool vkp_rig_check_chosen(const vkp_rig *rig, const vkp_trial *trial) {
    const vkp_settings settings = vkp_settings_read();
    if (settings.scale > 1 || settings.kernel[0] != '\0' || settings.trial != 0) {
        return vkp_rig_check_kernels(rig, trial);
    }
    vkp_expectation expectation = vkp_expectation_make(trial);
    vkp_plan *plan = vkp_rig_plan(rig, trial, NULL);
    const bool passed = vkp_rig_check(rig, plan, &expectation);
    vkp_plan_destroy(plan);
    vkp_expectation_free(&expectation);
    return passed;
}

uint32_t vkp_rig_assert_fills(const vkp_rig *rig, vkp_trial trial, const char *kernel, vkp_fill fill, int count) {
    vkp_plan *plan = vkp_rig_plan(rig, &trial, kernel);
    assert_non_null(plan);
    for (int seed = 1; seed <= count * vkp_settings_read().scale; seed++) {
        vkp_trial_fill(&trial, fill, (uint64_t)seed);
        vkp_expectation expectation = vkp_expectation_make(&trial);
        assert_true(vkp_rig_check(rig, plan, &expectation));
        vkp_expectation_free(&expectation);
        vkp_trial_free(&trial);
    }
    const uint32_t passes = vkp_plan_get_info(plan)->pass_count;
    vkp_plan_destroy(plan);
    return passes;
}

void vkp_assert_met(const vkp_expectation *expectation, const vkp_trial *after) {
    vkp_difference difference;
    if (!vkp_expectation_met(expectation, after, &difference)) {
        vkp_trial_print(expectation->before);
        vkp_test_fail("%s", difference.text);
    }
}
