/* Each liberty takes effect when it is asked for, and only then. */
#include <math.h>
#include <stdlib.h>

#include "support/copier.h"

extern const uint32_t vkp_probe_shader[];
extern const size_t vkp_probe_shader_bytes;

/* As in probe.comp. */
typedef struct probe {
    float dividends[4], divisors[4];
    uint32_t halves[4];
    float scalar_quotients[4], vector_quotients[4];
    float unpacked[8];
} probe;

static vkp_status record(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    vkp_cmd_copy(commands, user, 0, 0, sizeof(probe));
    return VKP_OK;
}

/* The shader takes the place of the copier's. */
static void run(const vkp_rig *rig, probe *values) {
    vkp_buffer *buffer = NULL;
    EXPECT_OK(vkp_buffer_create(rig->context, &(vkp_buffer_desc){.size = sizeof *values}, &buffer, &error));
    EXPECT_OK(vkp_buffer_upload(buffer, 0, values, sizeof *values, &error));
    VkDevice device = vkp_context_get_info(rig->context)->handles.device;
    vkp_copier copier = vkp_copier_make(device, vkp_buffer_handle(buffer), vkp_buffer_handle(buffer));
    vkp_copier_set_shader(&copier, vkp_probe_shader, vkp_probe_shader_bytes);
    EXPECT_OK(vkp_submit(rig->context, record, &copier, &error));
    EXPECT_OK(vkp_buffer_download(buffer, 0, values, sizeof *values, &error));
    vkp_copier_free(&copier);
    vkp_buffer_destroy(buffer);
}

static bool promises_subnormal_halves(const vkp_rig *rig) {
    VkPhysicalDeviceFloatControlsProperties controls = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &controls};
    vkGetPhysicalDeviceProperties2(vkp_context_get_info(rig->context)->handles.physical_device, &all);
    return controls.shaderDenormPreserveFloat16;
}

/* `scale` is 2, 0.5 or 1: where two steps from `exact` lead. */
static float two_steps(float exact, float scale) {
    return nextafterf(nextafterf(exact, exact * scale), exact * scale);
}

static void assert_liberties(const char *liberties, float scale, bool flushes) {
    assert_int_equal(setenv("VKP_LIBERTIES", liberties, 1) | setenv("VKP_TEST_DEVICE", liberties, 1), 0);
    vkp_rig *rig = vkp_rig_open(NULL);
    probe values = {{21, -1, 3, 0}, {7, 3, 4, 5}, {0x3c000001, 0x83ff0400, 0x02008200, 0xc000fbff}};
    run(rig, &values);
    assert_false(flushes && promises_subnormal_halves(rig));
    vkp_rig_close(rig);

    const float quotients[] = {two_steps(3, scale), two_steps(-1.0F / 3, scale), 0.75F, 0};
    assert_memory_equal(values.scalar_quotients, quotients, sizeof quotients);
    assert_memory_equal(values.vector_quotients, quotients, sizeof quotients);
    const float least = flushes ? 0 : 0x1p-24F;
    const float unpacked[] = {least, 1, 0x1p-14F, -1023 * least, -512 * least, 512 * least, -65504, -2};
    assert_memory_equal(values.unpacked, unpacked, sizeof unpacked);
}

static void the_driver_itself_is_exact(void **state) {
    (void)state;
    assert_liberties("exact-division,exact-halves", 1, false);
}

static void quotients_are_two_places_off_either_way(void **state) {
    (void)state;
    assert_liberties("high-division,exact-halves", 2, false);
    assert_liberties("low-division,exact-halves", 0.5F, false);
}

static void subnormal_halves_are_flushed(void **state) {
    (void)state;
    assert_liberties("exact-division,flushed-halves", 1, true);
    assert_liberties("high-division,flushed-halves", 2, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_itself_is_exact),
        cmocka_unit_test(quotients_are_two_places_off_either_way),
        cmocka_unit_test(subnormal_halves_are_flushed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
