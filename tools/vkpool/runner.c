#include "runner.h"

#include <string.h>
#include <strings.h>

#include <vkpool/problem.h>

#include "common/files.h"
#include "common/outputs.h"
#include "cpu.h"
#include "progress.h"

#define MAX_KERNELS 128

static void report_validation(void *user, const char *id, const char *text) {
    runner *device = user;
    device->validation_messages++;
    progress_hide();
    print_line(stderr, "validation: %s: %s", id, text);
}

static bool check_kernel(const char *kernel, failure *why) {
    const char *names[MAX_KERNELS + 1] = {0};
    for (uint32_t i = 0; i < MAX_KERNELS && (names[i] = vkp_kernel_name(i)) != NULL; i++) {
        if (strcmp(kernel, names[i]) == 0) {
            return true;
        }
    }
    return REFUSE(why, "unknown kernel '%.80s'; did you mean '%s'? `vkpool devices` lists them", kernel,
                  vkp_nearest_name(kernel, names, NULL));
}

static bool open_reference(runner *device, const options *given, failure *why) {
    for (option which = OPTION_VALIDATE; which <= OPTION_CAPTURE; which++) {
        if (option_value(given, which)) {
            return REFUSE(why, "%s needs a Vulkan device, not the reference", option_name(which));
        }
    }
    device->name = "the reference";
    return true;
}

/* Every command knows its inputs by now, so a slip costs no run. RenderDoc's file gets no other check. */
static bool check_outputs(const options *given, failure *why) {
    static const option outputs[] = {OPTION_OUTPUT, OPTION_OUTPUT_INDICES, OPTION_JUNIT,
                                     OPTION_OUT,    OPTION_DETAILS,        OPTION_CAPTURE};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *capture = outputs[i] == OPTION_CAPTURE ? NULL : option_value(given, OPTION_CAPTURE);
        for (const char *const *path = given->values[outputs[i]]; *path; path++) {
            if (!file_check_not_input(*path, why) || !outputs_check_apart(*path, capture, why)) {
                return false;
            }
        }
    }
    return true;
}

bool runner_open(runner *device, const options *given, failure *why) {
    *device = (runner){.kernel = option_value(given, OPTION_KERNEL)};
    if (!check_outputs(given, why)) {
        return false;
    }
    vkp_context_desc desc = {.device = option_value(given, OPTION_DEVICE)};
    if (desc.device && strcasecmp(desc.device, "reference") == 0) {
        return open_reference(device, given, why);
    }
    if (device->kernel && !check_kernel(device->kernel, why)) {
        return false;
    }

    if (option_value(given, OPTION_MINIMUM_LIMITS)) {
        device->caps = vkp_minimum_limits();
    }
    if (option_value(given, OPTION_NO_OPTIONAL_FEATURES)) {
        device->caps.no_optional_features = device->caps.no_subgroups = true;
    }
    desc.caps = device->caps;
    if (option_value(given, OPTION_VALIDATE)) {
        desc.validation = VKP_VALIDATE_SYNCHRONIZATION;
        desc.on_message = report_validation;
        desc.message_user = device;
    }
    if (option_value(given, OPTION_CAPTURE)) {
        (void)vkp_expose_swiftshader();
    }
    if (!vkp_capture_prepare(&device->capture, option_value(given, OPTION_CAPTURE))) {
        return FAIL(why, "%s", device->capture.message);
    }

    vkp_error error;
    if (vkp_context_create(&desc, &device->context, &error) != VKP_OK) {
        return FAIL(why, "%s", error.message);
    }
    device->name = vkp_context_get_info(device->context)->device.name;
    return true;
}

bool runner_close(runner *device, bool done, failure *why) {
    vkp_context_destroy(device->context);
    device->context = NULL;
    return done && runner_check_validation(device, why);
}

bool runner_check_validation(runner *device, failure *why) {
    const unsigned count = atomic_exchange(&device->validation_messages, 0);
    return count == 0 || FAIL(why, "the validation layer reported %u message%s", count, count == 1 ? "" : "s");
}

bool runner_begin_capture(runner *device, failure *why) {
    return vkp_capture_begin(&device->capture) || FAIL(why, "%s", device->capture.message);
}

bool runner_end_capture(runner *device, failure *why) {
    return vkp_capture_end(&device->capture) || FAIL(why, "%s", device->capture.message);
}

bool runner_run(runner *device, const vkp_op *op, const vkp_arrays *arrays, const char **kernel, failure *why) {
    if (device->shows_progress) {
        progress_show("pooling", 0);
    }
    *kernel = "reference";
    if (!device->context) {
        return cpu_run(op, arrays, 1, device->shows_progress, why);
    }

    vkp_error error;
    vkp_plan *plan = NULL;
    vkp_status status =
        vkp_plan_create(device->context, &(vkp_plan_desc){.op = op, .kernel = device->kernel}, &plan, &error);
    if (status != VKP_OK && device->kernel && error.id == VKP_ERROR_PARAMETER_UNSUPPORTED) {
        status = vkp_plan_create(device->context, &(vkp_plan_desc){.op = op}, &plan, &error);
    }
    if (status == VKP_OK) {
        *kernel = vkp_plan_get_info(plan)->kernel;
        status = vkp_plan_run(plan, arrays, &error);
    }
    vkp_plan_destroy(plan);
    return status == VKP_OK ? runner_check_validation(device, why) : FAIL_WITH(why, &error);
}
