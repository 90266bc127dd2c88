/* Without a device: which kernel a problem gets, and what a plan says of that. */
#include <stdio.h>
#include <string.h>

#include "plan/schedule.h"
#include "support/trial.h"

static const vkp_device_traits large_gpu = {1024, 49152, 65535, 32, UINT32_MAX, 16, LARGE_GPU_PROFILE};
static vkp_pass first_pass;

static vkp_schedule_summary plan_on(const vkp_device_traits *device, const char *problem, vkp_tensor input) {
    const vkp_trial trial = vkp_trial_on(problem, input, 300);
    const vkp_schedule_request request = {.op = vkp_trial_description(&trial), .device = device, .alignment = 16};
    vkp_schedule_summary summary;
    EXPECT_OK(vkp_schedule(&request, &first_pass, 1, &summary, &error));
    return summary;
}

static const char *chosen_kernel(const char *problem, vkp_tensor input) {
    return plan_on(&large_gpu, problem, input).kernel;
}

static void a_problem_gets_the_same_kernel_through_every_front_end(void **state) {
    (void)state;
    static const char *const same[][5] = {
        {"torch.max_pool kernel_size=2", "onnx.max_pool kernel_shape=2,2 strides=2,2", "darknet.maxpool stride=2",
         "nnapi.max_pool_2d operands=2,2,2,2,2,0", "acl.pooling pool_size_x=2 pool_size_y=2 stride_x=2 stride_y=2"},
        {"torch.max_pool kernel_size=3 stride=2 padding=1", "onnx.max_pool kernel_shape=3,3 strides=2,2 pads=1,1,1,1",
         "darknet.maxpool size=3 stride=2", "nnapi.max_pool_2d operands=1,1,1,1,2,2,3,3,0"},
        {"torch.max_pool kernel_size=13 stride=1 padding=6", "onnx.max_pool kernel_shape=13,13 auto_pad=SAME_UPPER",
         "darknet.maxpool size=13", "nnapi.max_pool_2d operands=1,1,1,13,13,0"},
        {"torch.avg_pool kernel_size=3 stride=1 padding=1 count_include_pad=0", "darknet.local_avgpool size=3",
         "onnx.average_pool kernel_shape=3,3 pads=1,1,1,1", "nnapi.average_pool_2d operands=1,1,1,3,3,0"},
        {"torch.adaptive_avg_pool output_size=1", "onnx.global_average_pool", "darknet.avgpool",
         "acl.pooling pool_type=avg global=1", "nnapi.average_pool_2d operands=2,1,1,56,56,0"},
        {"torch.adaptive_max_pool output_size=1", "onnx.global_max_pool", "torch.max_pool kernel_size=56"},
        {"torchvision.roi_pool output_size=7", "onnx.max_roi_pool pooled_shape=7,7",
         "cldnn.roi_pooling pooled_width=7 pooled_height=7", "acl.roi_pooling pooled_width=7 pooled_height=7"},
        {"torchvision.roi_align output_size=7 sampling_ratio=2 aligned=1",
         "onnx.roi_align output_height=7 output_width=7 sampling_ratio=2", "nnapi.roi_align operands=7,7,1,1,2,2,0"},
    };
    int failures = 0;
    for (int i = 0; i < 2 * COUNT(same); i++) {
        const char *const *problems = same[i / 2];
        const vkp_tensor input = vkp_tensor_2d(VKP_F32, i % 2 == 0 ? VKP_NCHW : VKP_NHWC, 8, 64, 56, 56);
        const char *first = chosen_kernel(problems[0], input);
        for (int j = 1; j < COUNT(same[0]) && problems[j] != NULL; j++) {
            const char *other = chosen_kernel(problems[j], input);
            if (strcmp(first, other) != 0) {
                (void)fprintf(stderr, "%s gets %s, but %s gets %s\n", problems[0], first, problems[j], other);
                failures++;
            }
        }
    }
    assert_int_equal(failures, 0);
}

/* A rotated bin may span the map's diagonal along both its axes. */
static void a_bin_with_more_samples_than_an_int_holds_is_not_numbered(void **state) {
    (void)state;
    const char *problem = "detectron2.roi_align_rotated output_size=7 spatial_scale=1 sampling_ratio=0";
    assert_string_equal(chosen_kernel(problem, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 8, 4, 7000)), "roi_samples");
    assert_string_equal(chosen_kernel(problem, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 8, 4, 70000)), "generic");
}

static void a_window_larger_than_its_map_keeps_a_fast_kernel(void **state) {
    (void)state;
    const char *wide = "onnx.max_pool kernel_shape=1,129 auto_pad=SAME_UPPER";
    assert_string_equal(chosen_kernel(wide, vkp_tensor_2d(VKP_F16, VKP_NCHW, 8, 5, 20, 20)), "window_planes");
    const vkp_tensor row = vkp_tensor_2d(VKP_F32, VKP_NHWC, 4, 45, 1, 44);
    assert_string_equal(chosen_kernel("darknet.local_avgpool size=16 stride=1", row), "window_planes");
    assert_string_equal(chosen_kernel("torch.spp kernel_sizes=5,9,13", row), "window_planes");
}

static void a_lesser_device_keeps_a_fast_kernel(void **state) {
    (void)state;
    vkp_device_traits device = large_gpu;
    device.loop_budget = 65535;
    const char *align = "torchvision.roi_align layout=nhwc output_size=7";
    assert_string_equal(plan_on(&device, align, vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 256, 50, 68)).kernel, "roi_bins");

    const vkp_tensor deep = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1024, 50, 68);
    assert_string_equal(plan_on(&device, "torchvision.roi_align output_size=6", deep).kernel, "roi_bins");

    device.max_shared_bytes = 16384;
    const char *wide = "nnapi.average_pool_2d operands=2,2,2,31,31,0 input_scale=1 input_zero_point=0";
    assert_string_equal(plan_on(&device, wide, vkp_tensor_2d(VKP_U8, VKP_NHWC, 1, 64, 128, 128)).kernel,
                        "window_bands");
}

static void each_stage_names_its_kernel_and_a_generic_one_its_cause(void **state) {
    (void)state;
    const vkp_tensor input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 8, 600, 600);
    vkp_schedule_summary plan = plan_on(&large_gpu, "darknet.maxpool size=2 stride=2 antialiasing=1", input);
    assert_int_equal(plan.job_count, 2);
    assert_string_equal(plan.job_kernels[0], "window_blocks");
    assert_string_equal(plan.job_kernels[1], "window_blocks");
    assert_string_equal(plan.generic_reason, "");

    plan = plan_on(&large_gpu, "torch.spp kernel_sizes=3,201 include_input=0", input);
    assert_int_equal(plan.job_count, 2);
    assert_string_equal(plan.job_kernels[0], "window_blocks");
    assert_string_equal(plan.job_kernels[1], "generic");
    assert_string_equal(plan.generic_reason, "window_planes needs sides up to 192; "
                                             "window_blocks needs at most 128 taps, and sides that add up to 100; "
                                             "window_bands needs sides up to 64 and strides up to 16; "
                                             "window_teams would be slower");
}

static void the_profile_and_the_subgroups_shape_a_pass(void **state) {
    (void)state;
    const char *blur = "torch.avg_pool kernel_size=3 stride=1 padding=1";
    const vkp_tensor input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 8, 96, 96);
    vkp_device_traits device = large_gpu;
    plan_on(&device, blur, input);
    const uint32_t groups = first_pass.groups[0];
    device.profile.cores = 1;
    plan_on(&device, blur, input);
    assert_int_equal(4 * first_pass.groups[0], groups);

    const char *align = "torchvision.roi_align layout=nhwc output_size=7 sampling_ratio=2";
    plan_on(&large_gpu, align, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 64, 50, 68));
    assert_int_equal(first_pass.constants[0], 416);
    device = large_gpu;
    device.subgroup_size = 64;
    plan_on(&device, align, vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 64, 50, 68));
    assert_int_equal(first_pass.constants[0], 448);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_gets_the_same_kernel_through_every_front_end),
        cmocka_unit_test(a_bin_with_more_samples_than_an_int_holds_is_not_numbered),
        cmocka_unit_test(a_window_larger_than_its_map_keeps_a_fast_kernel),
        cmocka_unit_test(a_lesser_device_keeps_a_fast_kernel),
        cmocka_unit_test(each_stage_names_its_kernel_and_a_generic_one_its_cause),
        cmocka_unit_test(the_profile_and_the_subgroups_shape_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
