/* A shader gives the same results on the device whether it is specialized or not. */
#include <stdlib.h>

#include "spirv/specialize.h"
#include "support/copier.h"

#define RESULTS 256
#define BYTES (RESULTS * sizeof(uint32_t))

extern const uint32_t vkp_spirv_tangled[];
extern const size_t vkp_spirv_tangled_bytes;

static vkp_status record(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    vkp_cmd_copy(commands, user, 0, 0, BYTES);
    return VKP_OK;
}

/* The shader takes the place of the copier's. */
static void run(const vkp_rig *rig, vkp_spirv code, uint32_t results[RESULTS]) {
    vkp_buffer *buffer = NULL;
    EXPECT_OK(vkp_buffer_create(rig->context, &(vkp_buffer_desc){.size = BYTES}, &buffer, &error));
    EXPECT_OK(vkp_buffer_upload(buffer, 0, (uint32_t[RESULTS]){0}, BYTES, &error));
    VkDevice device = vkp_context_get_info(rig->context)->handles.device;
    vkp_copier copier = vkp_copier_make(device, vkp_buffer_handle(buffer), vkp_buffer_handle(buffer));
    vkp_copier_set_shader(&copier, code.words, code.bytes);
    EXPECT_OK(vkp_submit(rig->context, record, &copier, &error));
    EXPECT_OK(vkp_buffer_download(buffer, 0, results, BYTES, &error));
    vkp_copier_free(&copier);
    vkp_buffer_destroy(buffer);
}

static void tangled_control_flow_keeps_its_results(void **state) {
    const vkp_spirv source = {vkp_spirv_tangled, vkp_spirv_tangled_bytes};
    uint32_t expected[RESULTS], results[RESULTS];
    run(*state, source, expected);
    assert_int_not_equal(expected[0], expected[RESULTS - 1]);
    void *room = vkp_test_allocate(SPECIALIZE_USUAL_ROOM);
    for (int avoid_else = 0; avoid_else < 2; avoid_else++) {
        const vkp_specialization wanted = {source, .avoid_else = avoid_else};
        vkp_spirv code = {0};
        assert_int_equal(vkp_specialize(&wanted, room, SPECIALIZE_USUAL_ROOM, &code), SPECIALIZE_DONE);
        run(*state, code, results);
        assert_memory_equal(results, expected, BYTES);
    }
    free(room);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(tangled_control_flow_keeps_its_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
