/* Each kernel that reads images, forced by name: round the edges of its tiles, and on random trials. */
#include <string.h>

#include "support/draw.h"
#include "vulkan/scene.h"

#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM
#define RGBA16F VK_FORMAT_R16G16B16A16_SFLOAT
#define R16F VK_FORMAT_R16_SFLOAT
#define R32F VK_FORMAT_R32_SFLOAT

#define NORMALISED " output_type=f16 channel_scale=4.367,4.464,4.444 channel_bias=-2.118,-2.036,-1.804"
#define MOST_SIZES 4
#define BOXES 7
#define DRAWS_PER_TRIAL 20000

typedef enum box_count { UNCOUNTED, KEEPS_ROWS, ZEROES_ROWS } box_count;

/* With several sizes the plan is resizable, is made for the first, and runs at each. */
typedef struct row {
    const char *problem;
    VkFormat input, output;
    vkp_layout layout;
    int channels;
    int sizes[MOST_SIZES][2];
    box_count count;
} row;

static vkp_trial trial_at(const row *r, int size) {
    const vkp_tensor input = vkp_tensor_2d(VKP_F32, r->layout, 1, r->channels, r->sizes[size][0], r->sizes[size][1]);
    vkp_trial trial = vkp_trial_on(r->problem, input, BOXES - size);
    if (r->count != UNCOUNTED) {
        const vkp_unused_rows unused = r->count == KEEPS_ROWS ? VKP_UNUSED_ROWS_KEEP : VKP_UNUSED_ROWS_ZERO;
        EXPECT_OK(vkp_op_count_boxes(&trial.op, unused, &error));
    }
    return trial;
}

/* Returns the plan's number of passes. */
static uint32_t check_row(const vkp_host *host, const char *kernel, const row *r) {
    const vkp_scene scene = {r->input, r->output};
    vkp_trial trial = trial_at(r, 0);
    trial.resizable = r->sizes[1][0] > 0;
    trial.largest = trial.op;
    vkp_plan *plan = vkp_scene_plan(host, scene, &trial, kernel);
    if (plan == NULL) {
        vkp_test_fail("%s does not serve %s", kernel, r->problem);
    }
    /* In a large window one NaN hides all else, so the first fill is plain. */
    const int fills = (vkp_trial_has_boxes(&trial) ? 4 : 2) * vkp_settings_read().scale;
    for (int size = 0; size < MOST_SIZES && r->sizes[size][0] > 0; size++) {
        for (int fill = 0; fill < fills; fill++) {
            trial = trial_at(r, size);
            vkp_trial_fill(&trial,
                           fill == 0       ? FILL_PLAIN
                           : fill % 2 == 1 ? FILL_VARIED
                                           : FILL_BAD,
                           (uint64_t)fill * MOST_SIZES + (uint64_t)size);
            vkp_scene_check(host, scene, plan, &trial);
        }
    }
    const uint32_t passes = vkp_plan_get_info(plan)->pass_count;
    vkp_plan_destroy(plan);
    return passes;
}

static void check_rows(const vkp_host *host, const char *kernel, const row *rows, int count) {
    for (int i = 0; i < count; i++) {
        (void)check_row(host, kernel, &rows[i]);
    }
}

/* A tile is 8 rows of 32 pixels. */
static void resizing(void **state) {
    static const row rows[] = {
        {"torch.interpolate size=8,32", RGBA16F, IN_BUFFER, VKP_NHWC, 4, {{21, 13}}},
        {"torch.interpolate size=9,33 mode=bilinear" NORMALISED, RGBA8, IN_BUFFER, VKP_NCHW, 3, {{31, 100}}},
        {"torch.interpolate size=7,31 mode=bilinear align_corners=1", R32F, R16F, VKP_NCHW, 1, {{3, 50}}},
        {"torch.interpolate size=9,30 mode=bilinear output_type=u8 channel_scale=255 letterbox=17,65 "
         "letterbox_value=114",
         RGBA8,
         IN_BUFFER,
         VKP_NHWC,
         3,
         {{40, 70}, {9, 30}, {4, 61}, {1, 1}}},
    };
    check_rows(*state, "image_resize", rows, COUNT(rows));
}

/* A tile is up to 64 rows of 32, 16 or 8 pixels, for one, two or more channels. */
static void overlapping_windows(void **state) {
    static const row rows[] = {
        {"torch.max_pool kernel_size=7 stride=1 padding=3",
         R32F,
         R32F,
         VKP_NCHW,
         1,
         {{57, 33}, {56, 32}, {55, 31}, {1, 2}}},
        {"torch.avg_pool kernel_size=9 stride=1 padding=4 output_type=f16",
         RGBA16F,
         IN_BUFFER,
         VKP_NHWC,
         4,
         {{57, 17}}},
        {"torch.avg_pool kernel_size=5,4 stride=2,1 padding=2 count_include_pad=0 letterbox=33,17" NORMALISED,
         RGBA8,
         IN_BUFFER,
         VKP_NCHW,
         3,
         {{59, 14}, {56, 8}, {7, 7}}},
        {"torch.max_pool kernel_size=3,48 stride=3,2", RGBA16F, RGBA16F, VKP_NCHW, 2, {{65, 80}}},
    };
    check_rows(*state, "image_separable", rows, COUNT(rows));
}

/* A tile is up to 8 rows of 16 pixels, and fewer as teams grow. */
static void whole_windows(void **state) {
    static const row rows[] = {
        {"torch.avg_pool kernel_size=2 output_type=f16",
         RGBA16F,
         IN_BUFFER,
         VKP_NCHW,
         3,
         {{18, 34}, {16, 32}, {15, 31}}},
        {"torch.max_pool kernel_size=8", R32F, IN_BUFFER, VKP_NCHW, 1, {{24, 136}}},
        {"torch.interpolate size=7,15 mode=area letterbox=9,17 letterbox_value=1,2,3" NORMALISED,
         RGBA8,
         IN_BUFFER,
         VKP_NHWC,
         3,
         {{45, 80}, {22, 76}, {7, 15}, {3, 4}}},
        {"image.downsample output_size=9,17 reduction=min", VK_FORMAT_D32_SFLOAT, R32F, VKP_NCHW, 1, {{19, 35}}},
        {"torch.lp_pool kernel_size=3,5 norm_type=2 ceil_mode=1", RGBA16F, RGBA8, VKP_NCHW, 4, {{25, 81}}},
    };
    check_rows(*state, "image_windows", rows, COUNT(rows));
}

static void few_large_windows_are_shared_among_groups(void **state) {
    static const row rows[] = {
        {"torch.adaptive_avg_pool output_size=1", RGBA16F, IN_BUFFER, VKP_NCHW, 3, {{271, 481}, {130, 3}, {1, 1}}},
        {"image.downsample output_size=1,2 reduction=max letterbox=1,3", R32F, R16F, VKP_NCHW, 1, {{150, 333}}},
    };
    for (int i = 0; i < COUNT(rows); i++) {
        assert_int_equal(check_row(*state, "image_windows", &rows[i]), 2);
    }
}

/* A tile is up to 16 x 16 bins. */
static void crops(void **state) {
    static const row rows[] = {
        {"torchvision.roi_align output_size=17,15 sampling_ratio=2" NORMALISED,
         RGBA8,
         IN_BUFFER,
         VKP_NCHW,
         3,
         {{40, 70}},
         KEEPS_ROWS},
        {"torchvision.roi_align output_size=3,5 aligned=1 channel_bias=1 letterbox=5",
         RGBA16F,
         IN_BUFFER,
         VKP_NHWC,
         4,
         {{130, 170}, {33, 20}, {1, 1}},
         ZEROES_ROWS},
        {"detectron2.roi_align_rotated output_size=4,9 sampling_ratio=0 spatial_scale=1 output_type=u8 "
         "channel_scale=255",
         RGBA8,
         IN_BUFFER,
         VKP_NHWC,
         3,
         {{40, 50}},
         KEEPS_ROWS},
        {"cldnn.roi_pooling mode=average pooled_height=5 pooled_width=17 spatial_scale=1",
         RGBA16F,
         IN_BUFFER,
         VKP_NCHW,
         3,
         {{90, 160}, {20, 17}},
         KEEPS_ROWS},
        {"torchvision.roi_pool output_size=16,2 output_type=bf16", R32F, IN_BUFFER, VKP_NCHW, 1, {{60, 45}}},
    };
    check_rows(*state, "image_crops", rows, COUNT(rows));
}

static bool fits_an_image(const vkp_tensor *tensor) {
    const int64_t *shape = tensor->shape;
    return tensor->rank == 4 && (tensor->type == VKP_F32 || tensor->type == VKP_F16) && shape[0] >= 1 &&
           shape[0] <= 256 && shape[1] <= 4 && shape[2] <= 4000 && shape[3] <= 4000;
}

/* Its input is IN_BUFFER if the trial cannot read an image. */
static vkp_scene scene_for(const vkp_trial *trial) {
    const vkp_description *op = vkp_trial_description(trial);
    const vkp_tensor *input = &op->tensors[VKP_INPUT], *output = &op->tensors[VKP_OUTPUT];
    vkp_scene scene = {.layered = true};
    const bool takes_images = op->stages[0].kind != STAGE_UNPOOL && op->stages[0].kind != STAGE_SELECTION;
    if (op->backward || !takes_images || trial->has_region || !fits_an_image(input)) {
        return scene;
    }
    vkp_rng rng = {trial->number};
    scene.input = input->shape[1] > 1 ? RGBA16F : vkp_rng_chance(&rng, 0.7) ? R32F : R16F;
    if (op->stage_count == 1 && op->stages[0].kind == STAGE_WINDOW && op->access[VKP_INDICES] == VKP_ACCESS_NONE &&
        output->type == VKP_F32 && fits_an_image(output) && vkp_rng_chance(&rng, 0.5)) {
        static const VkFormat colour[] = {RGBA8, RGBA16F}, grey[] = {R16F, R32F};
        scene.output = output->shape[1] > 1 ? PICK(&rng, colour) : PICK(&rng, grey);
    }
    return scene;
}

static void check_random_trials(const vkp_host *host, const char *kernel) {
    const vkp_settings settings = vkp_settings_read();
    const int quota = settings.trial != 0 ? 1 : 2 * settings.scale;
    const int draws = settings.trial != 0 ? 1 : quota * DRAWS_PER_TRIAL;
    vkp_rng numbers = vkp_draw_numbers(kernel);
    int served = 0;
    for (int i = 0; i < draws && served < quota; i++) {
        vkp_trial trial = vkp_draw_trial(settings.trial != 0 ? settings.trial : vkp_draw_number(&numbers));
        const vkp_scene scene = scene_for(&trial);
        vkp_plan *plan = scene.input != IN_BUFFER ? vkp_scene_plan(host, scene, &trial, kernel) : NULL;
        if (plan != NULL) {
            vkp_trial_fill(&trial, FILL_VARIED, trial.number);
            vkp_scene_check(host, scene, plan, &trial);
            vkp_plan_destroy(plan);
            served++;
        }
    }
    assert_true(served == quota || settings.trial != 0);
}

static void random_trials(void **state) {
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        const char *kernel = vkp_kernel_name(index);
        if ((strstr(kernel, "image_") || strcmp(kernel, "generic") == 0) &&
            strstr(kernel, vkp_settings_read().kernel)) {
            check_random_trials(*state, kernel);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(resizing),      HOST_TEST(overlapping_windows),
        HOST_TEST(whole_windows), HOST_TEST(few_large_windows_are_shared_among_groups),
        HOST_TEST(crops),         HOST_TEST(random_trials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
