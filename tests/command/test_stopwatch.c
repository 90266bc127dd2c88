/* The layer that times ncnn, with a shader of the test's own in ncnn's place. */
#include <stdlib.h>

#include "peers/stopwatch/stopwatch.h"
#include "support/copier.h"

#define WORDS 32

typedef struct work {
    vkp_copier copier;
    uint32_t excess_groups; /* If not 0, one more dispatch has as many. */
} work;

/* Each run moves the words down by one, in two steps with no barrier between them. */
static vkp_status record(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    const work *job = user;
    const size_t word = sizeof(uint32_t), bytes = WORDS * word;
    vkp_cmd_copy(commands, &job->copier, word, bytes, bytes - word);
    vkp_cmd_copy(commands, &job->copier, bytes, 0, bytes - word);
    if (job->excess_groups) {
        vkCmdDispatch(commands, 1, job->excess_groups, 1);
    }
    return VKP_OK;
}

static void a_buffer_is_sampled_only_while_the_stopwatch_runs(void **state) {
    const vkp_rig *rig = *state;
    const vkp_context_info *info = vkp_context_get_info(rig->context);
    assert_string_equal(stopwatch_device_name(), info->device.name);
    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = i;
    }
    vkp_buffer *buffer = NULL;
    EXPECT_OK(vkp_buffer_create(rig->context, &(vkp_buffer_desc){.size = 2 * sizeof words}, &buffer, &error));
    EXPECT_OK(vkp_buffer_upload(buffer, 0, words, sizeof words, &error));
    work job = {vkp_copier_make(info->handles.device, vkp_buffer_handle(buffer), vkp_buffer_handle(buffer)),
                UINT32_MAX};

    stopwatch_reading reading;
    stopwatch_start(0);
    EXPECT_OK(vkp_submit(rig->context, record, &job, &error));
    stopwatch_stop(&reading);
    assert_true(reading.microseconds > 0 && reading.faults == 0);
    assert_int_equal(reading.dispatches, 2);
    assert_int_equal(stopwatch_dropped_dispatches(), 1);
    EXPECT_OK(vkp_buffer_download(buffer, 0, words, sizeof words, &error));
    /* The library's own submission, and the samples, which a stalled machine would make fewer. */
    const uint32_t runs = words[0];
    assert_in_range(runs, 1 + 1, 1 + 15);

    job.excess_groups = 0;
    EXPECT_OK(vkp_submit(rig->context, record, &job, &error));
    EXPECT_OK(vkp_buffer_download(buffer, 0, words, sizeof words, &error));
    assert_int_equal(words[0], runs + 1);
    vkp_copier_free(&job.copier);
    vkp_buffer_destroy(buffer);
}

/* The validation layer would see the missing barrier before the stopwatch has added it. */
int main(void) {
    if (setenv("VK_LAYER_PATH", LAYER_FOLDER, 1) || setenv("VK_INSTANCE_LAYERS", "VK_LAYER_VKPOOL_stopwatch", 1) ||
        setenv("VKP_TEST_VALIDATION", "0", 1)) {
        return 1;
    }
    const struct CMUnitTest tests[] = {RIG_TEST(a_buffer_is_sampled_only_while_the_stopwatch_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
