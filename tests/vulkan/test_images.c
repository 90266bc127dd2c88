/* Reading and writing images in place of buffers, on a device with no optional feature. */
#include <math.h>
#include <string.h>

#include "vulkan/scene.h"

typedef struct scene {
    const char *problem;
    VkFormat input, output;
    vkp_type type;
    int channels;
    uint32_t layers; /* 0 for a view that is not an array. */
    bool resizable;
} scene;

static vkp_trial trial_of(const scene *s, int height, int width) {
    const vkp_layout layout = s->channels % 2 == 0 ? VKP_NHWC : VKP_NCHW;
    const int64_t images = s->layers > 0 ? s->layers : 1;
    return vkp_trial_on(s->problem, vkp_tensor_2d(s->type, layout, images, s->channels, height, width), 9);
}

/* With each kernel that serves it. A resizable plan also runs on a smaller active rectangle. `values` repeat through
 * the input, unless their count is 0. */
static void check_values(const vkp_host *host, scene s, const double *values, int count) {
    const vkp_scene images = {s.input, s.output, s.layers > 0};
    int served = 0;
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        vkp_trial trial = trial_of(&s, 21, 33);
        trial.resizable = s.resizable;
        trial.largest = trial.op;
        vkp_plan *plan = vkp_scene_plan(host, images, &trial, vkp_kernel_name(index));
        for (int shrunk = 0; plan != NULL && shrunk <= s.resizable; shrunk++) {
            trial = shrunk ? trial_of(&s, 12, 19) : trial;
            vkp_trial_fill(&trial, FILL_PLAIN, 1);
            for (vkp_walk walk = vkp_walk_start(&trial.blocks[VKP_INPUT]); count > 0 && walk.more;
                 vkp_walk_next(&walk)) {
                vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, values[walk.number % count]);
            }
            vkp_scene_check(host, images, plan, &trial);
            served++;
        }
        vkp_plan_destroy(plan);
    }
    assert_true(served > 0);
}

static void check_scene(const vkp_host *host, scene s) {
    check_values(host, s, NULL, 0);
}

#define PEAKS "torch.max_pool kernel_size=3 stride=1 padding=1"
#define SHRINK "torch.avg_pool kernel_size=3,2 stride=2 padding=1,0 ceil_mode=1"
#define CROPS "torchvision.roi_align output_size=3,4 aligned=1"

static void every_kind_of_format_is_read(void **state) {
    const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM,
                                VK_FORMAT_B8G8R8A8_UNORM,
                                VK_FORMAT_R8G8B8A8_SRGB,
                                VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                VK_FORMAT_B10G11R11_UFLOAT_PACK32,
                                VK_FORMAT_R16G16B16A16_SFLOAT,
                                VK_FORMAT_R32_SFLOAT,
                                VK_FORMAT_D32_SFLOAT,
                                VK_FORMAT_D16_UNORM};
    for (int i = 0; i < COUNT(formats); i++) {
        const int channels = vkp_texel_layout_of(formats[i])->channels;
        check_scene(*state, (scene){i % 2 == 0 ? PEAKS : SHRINK, formats[i], IN_BUFFER, VKP_F32, channels, 0, false});
        check_scene(*state, (scene){CROPS, formats[i], IN_BUFFER, VKP_F32, channels, 0, false});
    }
}

static void every_family_of_operators_reads_layers_as_the_batch(void **state) {
    const char *const problems[] = {"torch.max_pool kernel_size=3 stride=1 return_indices=1",
                                    "torch.adaptive_avg_pool output_size=2,3",
                                    "onnx.global_max_pool",
                                    "torch.lp_pool kernel_size=2 norm_type=2",
                                    "torch.spp kernel_sizes=3,5",
                                    CROPS,
                                    "torchvision.roi_pool output_size=2",
                                    "torchvision.ps_roi_pool output_size=2",
                                    "onnx.roi_align mode=max"};
    for (int i = 0; i < COUNT(problems); i++) {
        const vkp_type type = i % 2 == 0 ? VKP_F16 : VKP_F32;
        check_scene(*state, (scene){problems[i], VK_FORMAT_R16G16B16A16_SFLOAT, IN_BUFFER, type, 4, 3, false});
    }
    check_scene(*state, (scene){"darknet.maxpool size=2 stride=2 antialiasing=1", VK_FORMAT_R16G16B16A16_SFLOAT,
                                IN_BUFFER, VKP_F32, 3, 2, false});
}

static void each_storage_format_is_written(void **state) {
    const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32_SFLOAT,
                                VK_FORMAT_R16_SFLOAT};
    for (int i = 0; i < COUNT(formats); i++) {
        const int channels = vkp_texel_layout_of(formats[i])->channels;
        check_scene(*state, (scene){PEAKS, formats[i], formats[i], VKP_F32, channels, 0, false});
        check_scene(*state, (scene){SHRINK, formats[i], formats[i], VKP_F32, (channels + 2) / 2, 2, false});
        check_scene(*state, (scene){PEAKS, IN_BUFFER, formats[i], VKP_F16, channels, (uint32_t)i, false});
    }
}

static void stores_round_ties_to_even(void **state) {
    static const double halves[] = {1 + 0x1p-11,
                                    1 + 0x3p-11,
                                    -1 - 0x1p-11,
                                    -1 - 0x3p-11,
                                    1 + 0x1p-11 + 0x1p-23,
                                    1 + 0x3p-11 - 0x1p-23,
                                    0x1p-25,
                                    0x3p-25,
                                    -0x1p-26,
                                    65519,
                                    65520,
                                    -1e30,
                                    NAN,
                                    INFINITY,
                                    -0.0};
    static const double bytes[] = {0.5, 0.1, 0.3, 0.7, 0.9, -3, 7, NAN, INFINITY};
    const char *copy = "torch.interpolate size=21,33";
    check_values(*state, (scene){copy, IN_BUFFER, VK_FORMAT_R16G16B16A16_SFLOAT, VKP_F32, 4}, halves, COUNT(halves));
    check_values(*state, (scene){copy, VK_FORMAT_R32_SFLOAT, VK_FORMAT_R16_SFLOAT, VKP_F32, 1}, halves, COUNT(halves));
    check_values(*state, (scene){copy, IN_BUFFER, VK_FORMAT_R8G8B8A8_UNORM, VKP_F32, 3}, bytes, COUNT(bytes));
}

static void messages_name_the_format(void **state) {
    const vkp_host *host = *state;
    const vkp_trial trial = trial_of(&(scene){PEAKS, .type = VKP_F32, .channels = 1}, 4, 4);
    const struct {
        VkFormat input, output;
        const char *says;
    } refusals[] = {
        {VK_FORMAT_R8G8B8A8_UINT, IN_BUFFER, "input_image.format is VK_FORMAT_R8G8B8A8_UINT,"},
        {VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, IN_BUFFER, "input_image.format is VK_FORMAT_G8_B8R8_2PLANE_420_UNORM,"},
        {VK_FORMAT_B8G8R8A8_SRGB, IN_BUFFER, "is VK_FORMAT_B8G8R8A8_SRGB, so input_image.srgb must say"},
        {IN_BUFFER, VK_FORMAT_B8G8R8A8_UNORM, "output_image.format is VK_FORMAT_B8G8R8A8_UNORM,"},
        {(VkFormat)999, IN_BUFFER, "input_image.format is the unknown value 999,"},
    };
    for (int i = 0; i < COUNT(refusals); i++) {
        const vkp_plan_desc desc = {
            .op = &trial.op, .input_image.format = refusals[i].input, .output_image.format = refusals[i].output};
        vkp_plan *plan = NULL;
        vkp_error error = {0};
        vkp_expect_error(vkp_plan_create(host->context, &desc, &plan, &error), &error, VKP_ERROR_IMAGE, __FILE__,
                         __LINE__);
        if (strstr(error.message, refusals[i].says) == NULL) {
            vkp_test_fail("%s", error.message);
        }
    }
}

static void the_active_rectangle_may_shrink(void **state) {
    check_scene(*state, (scene){SHRINK, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VKP_F32, 4, 0, true});
    check_scene(*state, (scene){CROPS, VK_FORMAT_R8G8B8A8_UNORM, IN_BUFFER, VKP_F32, 3, 0, true});
}

static void srgb_views_give_their_stored_bytes_or_linear_light(void **state) {
    const vkp_host *host = *state;
    const VkExtent2D size = {64, 64}; /* Enough random texels to hold every byte in each channel. */
    const vkp_picture picture = vkp_picture_make(host, VK_FORMAT_R8G8B8A8_SRGB, size, 0, VK_IMAGE_LAYOUT_GENERAL);
    for (vkp_srgb wanted = VKP_SRGB_LINEAR; wanted >= VKP_SRGB_STORED; wanted--) {
        const vkp_trial trial =
            vkp_trial_on("torch.interpolate size=64", vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 64, 64), 0);
        vkp_plan *plan = NULL;
        EXPECT_OK(vkp_plan_create(
            host->context, &(vkp_plan_desc){.op = &trial.op, .input_image = {VK_FORMAT_R8G8B8A8_SRGB, .srgb = wanted}},
            &plan, &error));
        const vkp_ring ring = vkp_ring_make(&host->handles, sizeof(float[64][64][4]));
        vkp_host_run(host, plan,
                     &(vkp_binding_desc){.input_image = {picture.view, VK_IMAGE_LAYOUT_GENERAL, .size = size},
                                         .output = {ring.buffer, 0, ring.size}});
        for (int i = 0; i < 64 * 64 * 4; i++) {
            const double got = ((const float *)(void *)ring.bytes)[i];
            if (wanted == VKP_SRGB_STORED) {
                assert_true(fabs(got * 255 - picture.texels.bytes[i]) < 1e-4);
            } else {
                assert_true(fabs(got - vkp_picture_get(&picture, 0, i % 4, i / 256, i / 4 % 64)) <
                            vkp_decoding_slack(picture.layout->format));
            }
        }
        vkp_ring_free(&ring);
        vkp_plan_destroy(plan);
    }
    vkp_picture_free(&picture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(every_kind_of_format_is_read),    HOST_TEST(every_family_of_operators_reads_layers_as_the_batch),
        HOST_TEST(each_storage_format_is_written),  HOST_TEST(srgb_views_give_their_stored_bytes_or_linear_light),
        HOST_TEST(the_active_rectangle_may_shrink), HOST_TEST(stores_round_ties_to_even),
        HOST_TEST(messages_name_the_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
