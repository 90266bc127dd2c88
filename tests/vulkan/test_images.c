/* Reading and writing images in place of buffers, on a device with no optional feature. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/fill.h"
#include "vulkan/picture.h"

static const VkExtent2D image_size = {44, 30};
static const VkOffset2D input_origin = {5, 3};
static const VkOffset2D output_origin = {2, 7};

typedef struct scene {
    const char *problem;
    VkFormat input, output; /* VK_FORMAT_UNDEFINED for a buffer. */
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

/* How far a device may be from the exact decoding, as Vulkan allows. */
static double decoding_slack(VkFormat format) {
    const vkp_texel_coding coding = format == VK_FORMAT_UNDEFINED ? CODED_FLOAT : vkp_texel_layout_of(format)->coding;
    return (const double[]){[CODED_UNORM] = 2e-6, [CODED_SRGB] = 4e-3, [CODED_FLOAT] = 0}[coding];
}

/* Gives the trial's input the image's values. Its buffer in the ring keeps others, so reading that would show. */
static void decode_input(const vkp_picture *picture, const vkp_trial *trial) {
    const vkp_block *input = &trial->blocks[VKP_INPUT];
    EACH_ELEMENT(walk, input) {
        const int64_t *at = walk.at;
        vkp_block_set(input, walk.offset,
                      vkp_picture_get(picture, at[0], at[1], at[2] + input_origin.y, at[3] + input_origin.x));
    }
}

/* Moves the active rectangle into the trial's output, and requires that the other texels are as they were. */
static void collect_output(const vkp_picture *picture, const vkp_trial *trial) {
    const vkp_block *output = &trial->blocks[VKP_OUTPUT];
    const size_t texel = (size_t)picture->layout->bytes;
    uint8_t *allowed = memcpy(vkp_test_allocate(picture->texels.size), picture->texels.bytes, picture->texels.size);
    vkp_picture_read_back(picture);
    EACH_ELEMENT(walk, output) {
        const int64_t y = walk.at[2] + output_origin.y;
        const int64_t x = walk.at[3] + output_origin.x;
        const size_t at = (size_t)((walk.at[0] * picture->height + y) * picture->width + x) * texel;
        vkp_block_set(output, walk.offset, vkp_picture_get(picture, walk.at[0], walk.at[1], y, x));
        memcpy(allowed + at, picture->texels.bytes + at, texel);
    }
    assert_memory_equal(allowed, picture->texels.bytes, picture->texels.size);
    free(allowed);
}

/* Where a format cannot be exact, results within its precision are replaced by the reference's. */
static void assert_right(const scene *s, const vkp_trial *trial, const vkp_trial *after) {
    const bool bytes = s->output == VK_FORMAT_R8G8B8A8_UNORM;
    const double stored = bytes ? 0.6 / 255 : 0;
    const double slack = decoding_slack(s->input) + stored;
    const double relative =
        s->output == VK_FORMAT_R16G16B16A16_SFLOAT && !(s->type == VKP_F16 && vkp_trial_is_exact(trial)) ? 0x1p-10 : 0;
    vkp_expectation expectation = vkp_expectation_make(trial);
    EACH_ELEMENT(walk, &after->blocks[VKP_OUTPUT]) {
        const double wanted = vkp_block_get(&expectation.result.blocks[VKP_OUTPUT], walk.offset);
        const double storable = bytes ? fmin(fmax(wanted, 0), 1) : wanted;
        if (fabs(vkp_block_get(&after->blocks[VKP_OUTPUT], walk.offset) - storable) < slack + relative * fabs(wanted)) {
            vkp_block_set(&after->blocks[VKP_OUTPUT], walk.offset, wanted);
        }
    }
    vkp_assert_met(&expectation, after);
    vkp_expectation_free(&expectation);
}

static void run_scene(const vkp_host *host, const scene *s, const vkp_plan *plan, vkp_trial *trial) {
    const VkImageLayout layout = s->layers > 0 ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    vkp_ring ring = vkp_ring_make(&host->handles, 1 << 18);
    vkp_picture input = {0};
    vkp_picture output = {0};
    vkp_trial_fill(trial, FILL_PLAIN, 1);
    vkp_binding_desc views = vkp_ring_place(&ring, trial);
    vkp_trial after = vkp_ring_view(&ring, views, trial);
    views.op = &trial->op;
    if (s->input != VK_FORMAT_UNDEFINED) {
        input = vkp_picture_make(host, s->input, image_size, s->layers, layout);
        views.input = (vkp_buffer_view){0};
        views.input_image = (vkp_image_view){.view = input.view,
                                             .layout = layout,
                                             .active.offset = input_origin,
                                             .size = image_size,
                                             .layers = (uint32_t)s->layers};
    }
    if (s->output != VK_FORMAT_UNDEFINED) {
        output = vkp_picture_make(host, s->output, image_size, s->layers, VK_IMAGE_LAYOUT_GENERAL);
        views.output = (vkp_buffer_view){0};
        views.output_image = (vkp_image_view){
            .view = output.view, .active.offset = output_origin, .size = image_size, .layers = (uint32_t)s->layers};
    }
    vkp_host_run(host, plan, &views);
    if (s->input != VK_FORMAT_UNDEFINED) {
        decode_input(&input, trial);
        decode_input(&input, &after);
        vkp_picture_free(&input);
    }
    if (s->output != VK_FORMAT_UNDEFINED) {
        collect_output(&output, &after);
        vkp_picture_free(&output);
    }
    assert_right(s, trial, &after);
    vkp_ring_free(&ring);
    vkp_trial_free(trial);
}

/* With each kernel that serves it. A resizable plan also runs on a smaller active rectangle. */
static void check_scene(const vkp_host *host, scene s) {
    int served = 0;
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        vkp_trial trial = trial_of(&s, 21, 33);
        const vkp_plan_desc desc = {.op = &trial.op,
                                    .resizable = s.resizable,
                                    .input_image = {s.input, s.layers > 0, VKP_SRGB_LINEAR},
                                    .output_image = {.format = s.output, .array = s.layers > 0},
                                    .kernel = vkp_kernel_name(index)};
        vkp_plan *plan = NULL;
        vkp_error error = {0};
        const vkp_status status = vkp_plan_create(host->context, &desc, &plan, &error);
        if (error.id == VKP_ERROR_PARAMETER_UNSUPPORTED) {
            continue;
        }
        vkp_expect_error(status, &error, VKP_ERROR_NONE, __FILE__, __LINE__);
        run_scene(host, &s, plan, &trial);
        if (s.resizable) {
            trial = trial_of(&s, 12, 19);
            run_scene(host, &s, plan, &trial);
        }
        vkp_plan_destroy(plan);
        served++;
    }
    assert_true(served > 0);
}

#define PEAKS "torch.max_pool kernel_size=3 stride=1 padding=1"
#define SHRINK "torch.avg_pool kernel_size=3,2 stride=2 padding=1,0 ceil_mode=1"
#define CROPS "torchvision.roi_align output_size=3,4 aligned=1"
#define BUFFER VK_FORMAT_UNDEFINED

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
        check_scene(*state, (scene){i % 2 == 0 ? PEAKS : SHRINK, formats[i], BUFFER, VKP_F32, channels, 0, false});
        check_scene(*state, (scene){CROPS, formats[i], BUFFER, VKP_F32, channels, 0, false});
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
        check_scene(*state, (scene){problems[i], VK_FORMAT_R16G16B16A16_SFLOAT, BUFFER, type, 4, 3, false});
    }
    check_scene(*state, (scene){"darknet.maxpool size=2 stride=2 antialiasing=1", VK_FORMAT_R16G16B16A16_SFLOAT, BUFFER,
                                VKP_F32, 3, 2, false});
}

static void each_storage_format_is_written(void **state) {
    const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32_SFLOAT};
    for (int i = 0; i < COUNT(formats); i++) {
        const int channels = vkp_texel_layout_of(formats[i])->channels;
        check_scene(*state, (scene){PEAKS, formats[i], formats[i], VKP_F32, channels, 0, false});
        check_scene(*state, (scene){SHRINK, formats[i], formats[i], VKP_F32, (channels + 2) / 2, 2, false});
        check_scene(*state, (scene){PEAKS, BUFFER, formats[i], VKP_F16, channels, (uint32_t)i, false});
    }
}

static void the_active_rectangle_may_shrink(void **state) {
    check_scene(*state, (scene){SHRINK, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VKP_F32, 4, 0, true});
    check_scene(*state, (scene){CROPS, VK_FORMAT_R8G8B8A8_UNORM, BUFFER, VKP_F32, 3, 0, true});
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
                            decoding_slack(picture.layout->format));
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
        HOST_TEST(the_active_rectangle_may_shrink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
