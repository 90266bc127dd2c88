/* Plants each fault that the other tests rely on being able to see. */
#include <string.h>

#include "support/copier.h"
#include "support/fill.h"

static vkp_trial small_trial(const char *problem, vkp_type type) {
    vkp_tensors tensors = {.input = vkp_tensor_2d(type, VKP_NCHW, 1, 2, 8, 8)};
    tensors.output = vkp_tensor_2d(type, VKP_NCHW, 1, 2, 4, 4);
    memcpy(tensors.output.strides, (int64_t[]){48, 24, 6, 1}, 4 * sizeof(int64_t));
    vkp_trial trial = vkp_trial_make(problem, &tensors);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    return trial;
}

static vkp_trial run_copy(const vkp_rig *rig, const vkp_trial *trial) {
    vkp_trial after = vkp_trial_copy(trial);
    vkp_rig_run_default(rig, &after);
    return after;
}

/* Flips bits of one byte, counted from a tensor's first element, and then restores them. */
static void assert_flip_is_seen(const vkp_expectation *expectation, const vkp_trial *after, vkp_role role, int byte,
                                uint8_t bits) {
    uint8_t *flipped = vkp_block_address(&after->blocks[role], 0) + byte;
    vkp_difference difference;
    *flipped ^= bits;
    assert_false(vkp_expectation_met(expectation, after, &difference));
    assert_non_null(strstr(difference.text, vkp_role_name(role)));
    *flipped ^= bits;
    vkp_assert_met(expectation, after);
}

static void a_wrong_element_or_a_changed_byte_is_seen(void **state) {
    vkp_trial trial = small_trial("torch.max_pool kernel_size=2", VKP_F32);
    EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
        if (walk.at[2] < 2 && walk.at[3] < 2) {
            vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, 0);
        }
    }
    vkp_expectation expectation = vkp_expectation_make(&trial);
    vkp_trial after = run_copy(*state, &trial);
    const int output_bytes = (int)vkp_tensor_bytes(&trial.blocks[VKP_OUTPUT].tensor);
    vkp_difference difference;
    assert_false(vkp_expectation_met(&expectation, &trial, &difference));
    assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, 4, 1);            /* The last place of a maximum. */
    assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, 3, 0x80);         /* The sign of a zero. */
    assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, 16, 1);           /* Between two rows. */
    assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, -1, 1);           /* Before the view. */
    assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, output_bytes, 1); /* After it. */
    assert_flip_is_seen(&expectation, &after, VKP_INPUT, 40, 1);
    vkp_expectation_free(&expectation);
    vkp_trial_free(&after);
    vkp_trial_free(&trial);
}

static void a_sum_just_past_its_bound_is_seen(void **state) {
    const vkp_type types[] = {VKP_F32, VKP_F16, VKP_BF16};
    for (int i = 0; i < COUNT(types); i++) {
        vkp_trial trial = small_trial("torch.avg_pool kernel_size=2", types[i]);
        EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
            vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, 1.5);
        }
        vkp_expectation expectation = vkp_expectation_make(&trial);
        vkp_trial after = run_copy(*state, &trial);
        /* 2^-16 of an f32 result; the last place of a narrow one. */
        assert_flip_is_seen(&expectation, &after, VKP_OUTPUT, 0, types[i] == VKP_F32 ? 0x80 : 1);
        vkp_expectation_free(&expectation);
        vkp_trial_free(&after);
        vkp_trial_free(&trial);
    }
}

/* A pool, and then a shader of the caller's that copies one word. */
typedef struct sequence {
    vkp_binding *binding;
    vkp_copier copier;
    bool barrier;
    size_t from, to;
} sequence;

static vkp_status record_sequence(VkCommandBuffer commands, void *user, vkp_error *error) {
    const sequence *work = user;
    const vkp_status status = vkp_cmd_run(commands, work->binding, NULL, error);
    if (work->barrier) {
        vkp_cmd_compute_barrier(commands);
    }
    vkp_cmd_copy(commands, &work->copier, work->from, work->to, 4);
    return status;
}

/* The copy goes from the output's first element to the input's, which equals it, or to just past the input. */
static bool sequence_leaves_memory_right(const vkp_rig *rig, bool barrier, bool past_input) {
    vkp_trial trial = vkp_trial_on("torch.max_pool kernel_size=1", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 8, 8), 0);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    vkp_expectation expectation = vkp_expectation_make(&trial);
    vkp_trial after = vkp_trial_copy(&trial);
    vkp_plan *plan = vkp_rig_plan(rig, &trial, NULL);
    vkp_upload upload = vkp_upload_make(rig, plan, &trial);
    const vkp_buffer_view *input = &upload.views.input;
    const vkp_buffer_view *output = &upload.views.output;
    sequence work = {
        .binding = vkp_rig_bind(plan, &upload.views),
        .copier = vkp_copier_make(vkp_context_get_info(rig->context)->handles.device, output->buffer, input->buffer),
        .barrier = barrier,
        .from = output->offset,
        .to = input->offset + (past_input ? input->size : 0)};
    EXPECT_OK(vkp_submit(rig->context, record_sequence, &work, &error));
    vkp_copier_free(&work.copier);
    vkp_binding_destroy(work.binding);
    vkp_upload_finish(&upload, &after);
    vkp_plan_destroy(plan);
    vkp_difference difference;
    const bool right = vkp_expectation_met(&expectation, &after, &difference);
    vkp_expectation_free(&expectation);
    vkp_trial_free(&after);
    vkp_trial_free(&trial);
    return right;
}

static void a_shader_that_touches_a_guard_is_seen(void **state) {
    assert_true(sequence_leaves_memory_right(*state, true, false));
    assert_false(sequence_leaves_memory_right(*state, true, true));
}

static void a_removed_barrier_is_seen(void **state) {
    vkp_rig *rig = *state;
    if (!vkp_settings_read().validate) {
        skip();
    }
    rig->planted = "SYNC-HAZARD";
    (void)sequence_leaves_memory_right(rig, true, false);
    assert_int_equal(rig->planted_messages, 0);
    (void)sequence_leaves_memory_right(rig, false, false);
    assert_true(rig->planted_messages > 0);
}

/* The layer drops the store that it reports, so the overrun never happens. */
static void an_overrun_is_seen_by_gpu_assisted_validation(void **state) {
    (void)state;
    if (!vkp_settings_read().validate) {
        skip();
    }
    vkp_rig *rig = vkp_rig_open(&(vkp_context_desc){.validation = VKP_VALIDATE_GPU_ASSISTED});
    rig->planted = "vkCmdDispatch";
    (void)sequence_leaves_memory_right(rig, true, false);
    assert_int_equal(rig->planted_messages, 0);
    (void)sequence_leaves_memory_right(rig, true, true);
    assert_true(rig->planted_messages > 0);
    vkp_rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_wrong_element_or_a_changed_byte_is_seen),
        RIG_TEST(a_sum_just_past_its_bound_is_seen),
        RIG_TEST(a_shader_that_touches_a_guard_is_seen),
        RIG_TEST(a_removed_barrier_is_seen),
        cmocka_unit_test(an_overrun_is_seen_by_gpu_assisted_validation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
