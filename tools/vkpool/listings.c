/* vkpool devices and vkpool ops. */
#include <string.h>

#include <vkpool/problem.h>

#include "commands.h"
#include "formats/text.h"
#include "runner.h"

#define MAX_DEVICES 64

static const char *device_kind(VkPhysicalDeviceType type) {
    static const char *const kinds[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU", "CPU"};
    return kinds[(size_t)type < sizeof kinds / sizeof *kinds ? type : 0];
}

static void print_device(const char *index, const vkp_device_info *device) {
    print_line(stdout, "%-10s %s%s", index, device->name, device->is_default ? " (default)" : "");
    print_line(stdout, "%-10s %s, Vulkan %u.%u, %s, %.1f GiB, subgroups of %u%s%s", "", device_kind(device->type),
               VK_API_VERSION_MAJOR(device->api_version), VK_API_VERSION_MINOR(device->api_version), device->driver,
               (double)device->memory_bytes / 0x1p30, device->subgroup_size,
               device->features & VKP_FEATURE_STORAGE_8BIT ? ", 8-bit storage" : "",
               device->features & VKP_FEATURE_STORAGE_16BIT ? ", 16-bit storage" : "");
}

static void print_reference(void) {
    print_line(stdout, "%-10s the CPU reference, which needs no Vulkan", "reference");
}

static bool print_chosen_device(const options *given, failure *why) {
    runner device;
    const bool opened = runner_open(&device, given, why);
    if (device.context) {
        print_device("chosen", &vkp_context_get_info(device.context)->device);
    } else if (opened) {
        print_reference();
    }
    return runner_close(&device, opened, why);
}

bool command_devices(const options *given, failure *why) {
    if (option_value(given, OPTION_DEVICE)) {
        return print_chosen_device(given, why);
    }
    print_reference();
    vkp_device_info devices[MAX_DEVICES];
    uint32_t count = 0;
    vkp_error error;
    if (vkp_list_devices(devices, MAX_DEVICES, &count, &error) != VKP_OK) {
        return FAIL(why, "%s", error.message);
    }
    for (uint32_t i = 0; i < count && i < MAX_DEVICES; i++) {
        char index[16] = "";
        text_append(index, sizeof index, "%u", i);
        print_device(index, &devices[i]);
    }
    printf("\nkernels:");
    for (uint32_t i = 0; vkp_kernel_name(i); i++) {
        printf(" %s", vkp_kernel_name(i));
    }
    printf("\n");
    return true;
}

static void print_key(const vkp_key_info *key) {
    static const char *const forms[] = {
        [VKP_KEY_BOOLEAN] = "0|1", [VKP_KEY_INTEGER] = "N",      [VKP_KEY_REAL] = "X",
        [VKP_KEY_CHOICE] = "",     [VKP_KEY_INTEGERS] = "N,...", [VKP_KEY_REALS] = "X,..."};
    char form[256] = "";
    text_append(form, sizeof form, "%s=%s", key->name, forms[key->type]);
    for (size_t i = 0; key->choices && key->choices[i]; i++) {
        text_append(form, sizeof form, "%s%s", i ? "|" : "", key->choices[i]);
    }
    printf("    %-30s %s (%s%s)\n", form, key->help,
           key->required ? "required" : "default: ", key->required ? "" : key->default_text);
}

static bool print_operators(const char *part, failure *why) {
    bool found = false;
    for (uint32_t i = 0; vkp_operator_at(i); i++) {
        const vkp_operator_info *info = vkp_operator_at(i);
        char names[256] = "";
        text_append(names, sizeof names, "%s", info->name);
        for (const char *const *name = info->names_by_axes; name && *name; name++) {
            text_append(names, sizeof names, " %s", *name);
        }
        if (!strstr(names, part)) {
            continue;
        }
        found = true;
        printf("%s: %s%s\n", info->name, info->help, info->has_backward ? " [has backward]" : "");
        if (info->names_by_axes) {
            printf("    also, with or without a batch axis:%s\n", names + strlen(info->name));
        }
        for (uint32_t key = 0; vkp_operator_key_at(info, key); key++) {
            print_key(vkp_operator_key_at(info, key));
        }
        printf("\n");
    }
    vkp_problem problem;
    vkp_error error;
    return found || vkp_problem_start(part, &problem, &error) == VKP_OK || FAIL_WITH(why, &error);
}

bool command_ops(const options *given, failure *why) {
    if (given->word_count == 0 && !print_operators("", why)) {
        return false;
    }
    for (int i = 0; i < given->word_count; i++) {
        text_lower(given->words[i]);
        if (!print_operators(given->words[i], why)) {
            return false;
        }
    }
    printf("Keys of every operator:\n");
    for (uint32_t key = 0; vkp_shared_key_at(key); key++) {
        print_key(vkp_shared_key_at(key));
    }
    return true;
}
