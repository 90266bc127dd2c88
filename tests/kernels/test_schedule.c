/* Without a device: whatever the limits, every pass of every kernel keeps within them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "constants/shared.h"
#include "kernels/footprint.h"
#include "plan/choose.h"
#include "plan/schedule.h"
#include "support/draw.h"
#include "support/h100.h"

#define TRIALS 2500
#define MOST_PASSES 256
#define LEAST_VULKAN_RANGE (UINT32_C(1) << 27)

static const vkp_device_traits large_gpu = H100_TRAITS;

static vkp_device_traits draw_device(vkp_rng *rng) {
    static const uint32_t invocations[] = {128, 128, 192, 256, 512, 1024, 1536};
    static const uint32_t shared_bytes[] = {16384, 16384, 32768, 49152, 65536};
    static const uint32_t groups[] = {3, 50, 65535, 65535, INT32_MAX};
    static const uint32_t buffers[] = {4, 4, 5, 8, 1000000};
    static const uint32_t ranges[] = {8192, 65536, LEAST_VULKAN_RANGE, LEAST_VULKAN_RANGE, UINT32_MAX};
    static const uint32_t alignments[] = {4, 16, 64, 256};
    static const uint32_t subgroups[] = {0, 0, 4, 8, 16, 32, 64, 128};
    vkp_device_traits device = {.max_invocations = PICK(rng, invocations),
                                .profile = {1U << vkp_rng_int(rng, 0, 7), 2048}};
    device.profile.core_shared_bytes = 32768U << vkp_rng_int(rng, 0, 1);
    device.profile.registers = 128U << vkp_rng_int(rng, 0, 1);
    device.profile.largest_group = 256U << vkp_rng_int(rng, 0, 2);
    device.profile.is_cpu = vkp_rng_chance(rng, 0.2);
    device.max_shared_bytes = PICK(rng, shared_bytes);
    device.max_groups = PICK(rng, groups);
    device.max_buffers = PICK(rng, buffers);
    device.max_range = PICK(rng, ranges);
    device.offset_alignment = PICK(rng, alignments);
    device.subgroup_size = PICK(rng, subgroups);
    device.loop_budget = vkp_rng_chance(rng, 0.2) ? 65535 : 0;
    device.narrow_storage = (uint32_t)vkp_rng_int(rng, 0, 3);
    device.exact_half_packing = vkp_rng_chance(rng, 0.5);
    return device;
}

typedef struct schedule {
    vkp_schedule_request request;
    vkp_schedule_summary summary;
    vkp_pass passes[MOST_PASSES];
    uint32_t kept;
} schedule;

#define RULE(holds)                                                                                                    \
    if (!(holds)) {                                                                                                    \
        return #holds;                                                                                                 \
    }

/* These return the rule that is broken, or null. */
static const char *check_buffer(const schedule *s, const vkp_pass_buffer *buffer, uint32_t alignment) {
    const vkp_description *op = s->request.op;
    const uint32_t descriptor_alignment =
        s->request.device->offset_alignment > 16 ? s->request.device->offset_alignment : 16;
    const bool scratch = buffer->memory == PASS_SCRATCH;
    RULE(scratch || (buffer->memory >= 0 && buffer->memory < VKP_ROLE_COUNT))
    RULE(scratch || op->access[buffer->memory] != VKP_ACCESS_NONE)
    RULE(scratch || !buffer->written || (op->access[buffer->memory] & VKP_ACCESS_WRITE) != 0)
    const uint64_t bytes = scratch ? s->summary.scratch_bytes : vkp_tensor_bytes(&op->tensors[buffer->memory]);
    RULE(buffer->size > 0 && buffer->offset + buffer->size <= (bytes + 3) / 4 * 4)
    const uint64_t most_rounded_down = descriptor_alignment - alignment + buffer->offset % alignment;
    RULE((most_rounded_down + buffer->size + 3) / 4 * 4 <= s->request.device->max_range)
    return NULL;
}

static const char *check_shader(const vkp_pass *pass, const vkp_device_traits *device) {
    const vkp_footprint shader = vkp_footprint_of(pass);
    RULE(shader.invocations >= 1 && shader.invocations <= device->max_invocations)
    RULE(shader.shared_bytes <= device->max_shared_bytes)
    RULE(!shader.subgroups || device->subgroup_size > 0)
    RULE((pass->constants[K_NARROW_STORAGE] & ~device->narrow_storage) == 0)
    RULE(!shader.other_features)
    RULE(!shader.stray_stride)
    return NULL;
}

static const char *check_pass(const schedule *s, const vkp_pass *pass) {
    const vkp_device_traits *device = s->request.device;
    RULE(pass->buffer_count <= device->max_buffers && pass->buffer_count <= PASS_MAX_BUFFERS)
    for (int axis = 0; axis < 3; axis++) {
        RULE(pass->indirect || pass->groups[axis] <= device->max_groups)
    }
    RULE(!pass->indirect || (s->summary.indirect && pass->indirect_offset % 4 == 0))
    RULE(!pass->indirect || pass->indirect_offset + 3 * sizeof(uint32_t) <= s->summary.scratch_bytes)
    const char *broken = NULL;
    for (uint32_t i = 0; i < pass->buffer_count && broken == NULL; i++) {
        const vkp_pass_buffer *buffer = &pass->buffers[i];
        broken =
            check_buffer(s, buffer, buffer->memory == PASS_SCRATCH ? PASS_SCRATCH_ALIGNMENT : s->request.alignment);
    }
    return broken;
}

static bool share_a_pipeline(const vkp_pass *a, const vkp_pass *b) {
    return a->shader == b->shader && memcmp(a->constants, b->constants, sizeof a->constants) == 0;
}

/* Naming the kernel that would be chosen must change nothing. */
static bool has_the_same_pipelines(const schedule *a, const schedule *b) {
    bool same = a->summary.pass_count == b->summary.pass_count;
    for (uint32_t i = 0; same && i < a->kept; i++) {
        same = share_a_pipeline(&a->passes[i], &b->passes[i]);
    }
    return same;
}

static const char *check_passes(const schedule *s) {
    RULE(s->summary.pass_count > 0 || s->summary.scratch_bytes == 0) /* A binding without passes makes none. */
    const char *broken = NULL;
    for (uint32_t i = 0; i < s->kept && broken == NULL; i++) {
        broken = check_pass(s, &s->passes[i]);
        if (broken == NULL && (i == 0 || !share_a_pipeline(&s->passes[i], &s->passes[i - 1]))) {
            broken = check_shader(&s->passes[i], s->request.device);
        }
    }
    return broken;
}

static const char *check_resized(const schedule *smaller, const schedule *largest) {
    static vkp_pass passes[TIER_COUNT * MOST_PASSES];
    vkp_tiers_summary tiers;
    if (vkp_schedule_tiers(&largest->request, passes, COUNT(passes), &tiers, NULL) != VKP_OK) {
        RULE(largest->request.device->max_range < LEAST_VULKAN_RANGE)
        return NULL;
    }
    if (smaller->summary.pass_count > tiers.most_passes) { /* Longer windows are cut into more pieces. */
        RULE(largest->request.device->max_range < LEAST_VULKAN_RANGE)
        return NULL;
    }
    RULE(smaller->summary.scratch_bytes <= tiers.scratch_bytes)
    for (uint32_t i = 0; i < smaller->kept && tiers.pass_count <= COUNT(passes); i++) {
        bool has_a_pipeline = false;
        for (uint32_t j = 0; j < tiers.pass_count && !has_a_pipeline; j++) {
            has_a_pipeline = share_a_pipeline(&smaller->passes[i], &passes[j]);
        }
        RULE(has_a_pipeline)
    }
    return check_passes(smaller);
}

static vkp_error_id make_schedule(schedule *s, const vkp_trial *trial, const vkp_op *op,
                                  const vkp_device_traits *device, const char *kernel) {
    s->request = (vkp_schedule_request){
        .device = device, .alignment = trial->alignment, .regions = trial->has_region, .kernel = kernel};
    EXPECT_OK(vkp_op_open(op, &s->request.op, &error));
    if (trial->resizable) {
        EXPECT_OK(vkp_op_open(&trial->largest, &s->request.largest, &error));
    }
    vkp_error error = {0};
    const vkp_status status = vkp_schedule(&s->request, s->passes, MOST_PASSES, &s->summary, &error);
    s->kept = status != VKP_OK ? 0 : s->summary.pass_count;
    s->kept = s->kept < MOST_PASSES ? s->kept : MOST_PASSES;
    return error.id;
}

static const char *check_trial(const vkp_trial *trial, const vkp_device_traits *device, const char *kernel) {
    static schedule planned;
    static schedule resized;
    const vkp_error_id refusal =
        make_schedule(&planned, trial, trial->resizable ? &trial->largest : &trial->op, device, kernel);
    if ((refusal == VKP_ERROR_PARAMETER_UNSUPPORTED && kernel != NULL) ||
        (refusal == VKP_ERROR_DEVICE_LIMIT && device->max_range < LEAST_VULKAN_RANGE)) {
        return NULL;
    }
    RULE(refusal == VKP_ERROR_NONE)
    const vkp_description *op = planned.request.op;
    for (int role = 0; role < VKP_ROLE_COUNT && !op->backward; role++) {
        const uint32_t roles =
            op->access[role] == VKP_ACCESS_READ ? vkp_family_of(op)->inputs : vkp_family_of(op)->results;
        RULE(op->access[role] == VKP_ACCESS_NONE || (roles & ROLE_BIT(role)))
    }
    RULE(kernel == NULL || strcmp(planned.summary.kernel, kernel) == 0)
    if (kernel == NULL && planned.summary.job_count == 1) {
        RULE(make_schedule(&resized, trial, trial->resizable ? &trial->largest : &trial->op, device,
                           planned.summary.kernel) == VKP_ERROR_NONE)
        RULE(has_the_same_pipelines(&resized, &planned))
    }
    const char *broken = check_passes(&planned);
    if (broken != NULL || !trial->resizable) {
        return broken;
    }
    /* Fewer adaptive windows are longer, and may outgrow a tiny range. */
    const vkp_error_id resized_refusal = make_schedule(&resized, trial, &trial->op, device, kernel);
    if (resized_refusal == VKP_ERROR_DEVICE_LIMIT && device->max_range < LEAST_VULKAN_RANGE) {
        return NULL;
    }
    RULE(resized_refusal == VKP_ERROR_NONE)
    return check_resized(&resized, &planned);
}

static int report(const vkp_trial *trial, const vkp_device_traits *device, const char *kernel) {
    const char *broken = check_trial(trial, device, kernel);
    if (broken != NULL) {
        (void)fprintf(stderr,
                      "kernel %s breaks %s\n    with %u invocations, %u shared bytes, %u groups, %u buffers, range %u, "
                      "alignment %u, subgroups of %u\n",
                      kernel != NULL ? kernel : "(default)", broken, device->max_invocations, device->max_shared_bytes,
                      device->max_groups, device->max_buffers, device->max_range, device->offset_alignment,
                      device->subgroup_size);
        vkp_trial_print(trial);
    }
    return broken != NULL;
}

static void passes_keep_within_the_limits(void **state) {
    (void)state;
    const vkp_settings settings = vkp_settings_read();
    vkp_rng numbers = vkp_draw_numbers("schedules");
    int failures = 0;
    for (int i = 0; i < (settings.trial != 0 ? 1 : TRIALS * settings.scale) && failures < 10; i++) {
        const vkp_trial trial = vkp_draw_trial(settings.trial != 0 ? settings.trial : vkp_draw_number(&numbers));
        const vkp_device_traits device = draw_device(&(vkp_rng){~trial.number});
        failures += report(&trial, &device, NULL);
        for (uint32_t index = 0; vkp_kernel_list_name(index) != NULL; index++) {
            failures += report(&trial, &device, vkp_kernel_list_name(index));
        }
    }
    assert_int_equal(failures, 0);
}

/* The drawn operator and direction on another input, whose gradient has the same strides. */
static bool rebuild(const vkp_trial *drawn, vkp_tensor input, vkp_op *op) {
    vkp_problem problem;
    vkp_problem_inputs needs;
    vkp_op forward;
    EXPECT_OK(vkp_problem_parse(drawn->problem, &problem, &error));
    EXPECT_OK(vkp_problem_needs(&problem, input.type, &needs, &error));
    const vkp_tensors tensors = vkp_packed_inputs(&needs, input, vkp_op_tensor(&drawn->op, VKP_BOXES).shape[0]);
    if (vkp_problem_build(&problem, &tensors, &forward, NULL) != VKP_OK) {
        return false;
    }
    *op = forward;
    return !vkp_trial_description(drawn)->backward ||
           vkp_op_backward(&forward, &(vkp_backward_desc){.grad_input = input}, op, NULL) == VKP_OK;
}

/* Packed, or with the strides of the largest, as a dynamic render scale has within one buffer. */
static void any_smaller_input_needs_no_new_pipeline(void **state) {
    (void)state;
    vkp_rng numbers = vkp_draw_numbers("resizes");
    int failures = 0;
    for (int done = 0; done < 2 * TRIALS && failures < 10;) {
        const vkp_trial drawn = vkp_draw_trial(vkp_draw_number(&numbers));
        vkp_tensor planned = vkp_op_tensor(&drawn.op, VKP_INPUT);
        vkp_trial trial = {.resizable = true, .alignment = 16};
        vkp_tensor smaller = planned;
        memcpy(trial.problem, drawn.problem, sizeof trial.problem);
        for (int axis = 2; axis < smaller.rank; axis++) {
            smaller.shape[axis] = vkp_rng_int(&numbers, 1, (int)smaller.shape[axis]);
        }
        if (vkp_rng_chance(&numbers, 0.3)) {
            memset(planned.strides, 0, sizeof planned.strides);
            memset(smaller.strides, 0, sizeof smaller.strides);
        }
        const bool unpools = vkp_trial_description(&drawn)->stages[0].kind == STAGE_UNPOOL;
        if (!unpools && planned.rank != 0 && rebuild(&drawn, planned, &trial.largest) &&
            rebuild(&drawn, smaller, &trial.op)) {
            failures += report(&trial, &large_gpu, NULL);
            done++;
        }
    }
    assert_int_equal(failures, 0);
}

static int report_narrower(const char *problem, int64_t planned_width, int64_t width) {
    vkp_trial trial = vkp_trial_on(problem, vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 3, 4, width), 0);
    trial.largest = vkp_trial_on(problem, vkp_tensor_2d(VKP_F32, VKP_NCHW, 2, 3, 4, planned_width), 0).op;
    trial.resizable = true;
    return report(&trial, &large_gpu, NULL);
}

static void a_window_that_comes_to_hold_whole_rows_needs_no_new_pipeline(void **state) {
    (void)state;
    assert_int_equal(report_narrower("torch.avg_pool kernel_size=1,8 stride=1,17", 12, 8), 0);
}

/* So few windows that groups share each, and a second pass merges their results. */
static void odd_channels_need_no_new_pipeline_for_an_odd_width(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        const char *problem =
            i == 0 ? "onnx.global_max_pool" : "acl.pooling pool_type=avg global=1 input_scale=1 input_zero_point=0";
        vkp_tensor input = vkp_tensor_2d(i == 0 ? VKP_F16 : VKP_U8, VKP_NHWC, 1, i == 0 ? 85 : 3, 128, 128);
        const vkp_op largest = vkp_trial_on(problem, input, 0).op;
        input.shape[3]--;
        vkp_trial trial = vkp_trial_on(problem, input, 0);
        trial.largest = largest;
        trial.resizable = true;
        assert_int_equal(report(&trial, &large_gpu, NULL), 0);
    }
}

/* The left pad goes from 1022 to 1026, and from 0 to 1. */
static void pads_that_follow_the_size_need_no_new_pipeline(void **state) {
    (void)state;
    const char *problem = "onnx.max_pool kernel_shape=1,4 strides=1,8 dilations=1,684 auto_pad=SAME_UPPER";
    assert_int_equal(report_narrower(problem, 4000, 3993), 0);
    assert_int_equal(report_narrower("onnx.max_pool kernel_shape=1,8 strides=1,17 auto_pad=SAME_UPPER", 8, 6), 0);
}

/* So the footprints are really read, and the limits really change them. */
static void passes_for_a_large_gpu_are_seen_to_exceed_a_small_one(void **state) {
    (void)state;
    static schedule planned;
    vkp_footprint most = {0};
    for (uint64_t number = 1; number <= 1000; number++) {
        const vkp_trial trial = vkp_draw_trial(number);
        assert_int_equal(make_schedule(&planned, &trial, &trial.op, &large_gpu, NULL), VKP_ERROR_NONE);
        for (uint32_t i = 0; i < planned.kept; i++) {
            const vkp_footprint shader = vkp_footprint_of(&planned.passes[i]);
            most.invocations = shader.invocations > most.invocations ? shader.invocations : most.invocations;
            most.shared_bytes = shader.shared_bytes > most.shared_bytes ? shader.shared_bytes : most.shared_bytes;
        }
    }
    assert_true(most.invocations > 128 && most.shared_bytes > 16384);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_keep_within_the_limits),
        cmocka_unit_test(any_smaller_input_needs_no_new_pipeline),
        cmocka_unit_test(a_window_that_comes_to_hold_whole_rows_needs_no_new_pipeline),
        cmocka_unit_test(odd_channels_need_no_new_pipeline_for_an_odd_width),
        cmocka_unit_test(pads_that_follow_the_size_need_no_new_pipeline),
        cmocka_unit_test(passes_for_a_large_gpu_are_seen_to_exceed_a_small_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
