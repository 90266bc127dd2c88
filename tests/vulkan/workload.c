#include "vulkan/workload.h"

#include "support/fill.h"

static vkp_trial describe(int which, int size) {
    static const struct {
        const char *problem;
        vkp_type type;
        vkp_layout layout;
        int channels;
    } work[WORK_COUNT] = {
        [WORK_PLAIN] = {"torch.max_pool kernel_size=3 stride=2 padding=1", VKP_F16, VKP_NHWC, 8},
        [WORK_TWO_STAGES] = {"darknet.maxpool size=2 stride=2 antialiasing=1", VKP_F32, VKP_NCHW, 3},
        [WORK_BYTES] = {"nnapi.average_pool_2d operands=1,2,1,3,2,0 input_scale=1", VKP_U8, VKP_NHWC, 3},
        [WORK_COUNTED_BOXES] = {"torchvision.roi_align output_size=3 spatial_scale=0.5", VKP_F32, VKP_NHWC, 4},
        [WORK_PYRAMID] = {"torchvision.multiscale_roi_align output_size=2 scales=1,0.5,0.25 sampling_ratio=2 "
                          "canonical_scale=6 canonical_level=1",
                          VKP_F16, VKP_NCHW, 4},
        [WORK_BACKWARD] = {"torchvision.roi_pool output_size=2", VKP_F32, VKP_NCHW, 2},
    };
    const vkp_tensor input =
        vkp_tensor_2d(work[which].type, work[which].layout, 2, work[which].channels, size + 1, 2 * size - 1);
    vkp_trial trial = vkp_trial_on(work[which].problem, input, size);
    if (which == WORK_COUNTED_BOXES) {
        EXPECT_OK(vkp_op_count_boxes(&trial.op, VKP_UNUSED_ROWS_KEEP, &error));
    } else if (which == WORK_BACKWARD) {
        vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    }
    return trial;
}

vkp_trial vkp_workload_trial(int which, int size, uint64_t seed) {
    vkp_trial trial = describe(which, size);
    vkp_trial_fill(&trial, FILL_PLAIN, seed);
    return trial;
}

vkp_plan *vkp_workload_plan(vkp_context *context, int which, vkp_plan_desc desc) {
    const vkp_trial trial = describe(which, WORK_FULL_SIZE);
    vkp_plan *plan = NULL;
    desc.op = &trial.op;
    EXPECT_OK(vkp_plan_create(context, &desc, &plan, &error));
    return plan;
}
