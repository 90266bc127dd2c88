/* A photograph in an image becomes a network's input on the tuned kernels, with PyTorch's numbers. The working
 * directory is the repository's root. */
#include <math.h>
#include <string.h>

#include <vkpool/vkpool.h>

#include "vulkan/scene.h"
#include "vulkan/stored.h"

enum { HEIGHT = 180, WIDTH = 320, LIVE_BOXES = 4, BOX_ROWS = 6 };
enum { BOXES_AT = 0, COUNT_AT = 256, OUTPUT_AT = 512 };

static const vkp_convert_desc imagenet = {.channel_scale = {3, {1 / 0.229F, 1 / 0.224F, 1 / 0.225F}},
                                          .channel_bias = {3, {-0.485F / 0.229F, -0.456F / 0.224F, -0.406F / 0.225F}}};

/* The manual's bound on samples of values up to 1, with ImageNet's largest scale and bias. */
#define BOUND(scale, bias) (0x1p-17 * (2 * (scale) + (bias)) + (scale)*vkp_decoding_slack(VK_FORMAT_R8G8B8A8_UNORM))
#define IMAGENET_BOUND BOUND(4.5, 2.2)

static array load(const char *name) {
    return vkp_stored_array("photograph", name);
}

static vkp_picture photograph(const vkp_host *host, VkFormat format) {
    const vkp_picture picture =
        vkp_picture_make(host, format, (VkExtent2D){WIDTH, HEIGHT}, 0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    array pixels = load("astronaut");
    assert_int_equal(pixels.count, HEIGHT * WIDTH * 3);
    for (size_t i = 0; i < pixels.count; i++) {
        picture.texels.bytes[i / 3 * 4 + (size_t)picture.layout->shift[i % 3] / 8] = (uint8_t)array_get(&pixels, i);
    }
    array_free(&pixels);
    vkp_picture_upload(&picture);
    return picture;
}

static vkp_binding_desc place_boxes(const vkp_ring *ring) {
    array boxes = load("boxes");
    const uint32_t live = LIVE_BOXES;
    memcpy(ring->bytes + BOXES_AT, boxes.data, array_bytes(&boxes));
    memcpy(ring->bytes + COUNT_AT, &live, sizeof live);
    array_free(&boxes);
    return (vkp_binding_desc){.boxes = {ring->buffer, BOXES_AT, COUNT_AT - BOXES_AT},
                              .box_count = {ring->buffer, COUNT_AT, sizeof live}};
}

/* Rows past the stored ones belong to dead boxes, and keep the ring's NaN. */
static void compare(const vkp_block *output, const char *name, double bound) {
    const vkp_type type = output->tensor.type;
    array expected = load(name);
    assert_memory_equal(&expected.shape[1], &output->tensor.shape[1], 3 * sizeof *expected.shape);
    EACH_ELEMENT(walk, output) {
        const double got = vkp_block_get(output, walk.offset);
        const double wanted = (size_t)walk.number < expected.count ? array_get(&expected, (size_t)walk.number) : NAN;
        if (!(got >= vkp_nearest(type, wanted - bound) && got <= vkp_nearest(type, wanted + bound)) &&
            !vkp_same_value(got, wanted)) {
            vkp_test_fail("%s: element %d is %.9g, but PyTorch's is %.9g", name, (int)walk.number, got, wanted);
        }
    }
    array_free(&expected);
}

static void check(const vkp_host *host, const vkp_op *op, const char *name, double bound) {
    static const VkFormat formats[] = {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB};
    const vkp_tensor output = vkp_op_tensor(op, VKP_OUTPUT);
    for (int i = 0; i < COUNT(formats); i++) {
        vkp_plan *plan = NULL;
        const vkp_plan_desc desc = {.op = op, .input_image = {formats[i], .srgb = VKP_SRGB_STORED}};
        EXPECT_OK(vkp_plan_create(host->context, &desc, &plan, &error));
        assert_string_not_equal(vkp_plan_get_info(plan)->kernel, "generic");
        const vkp_picture picture = photograph(host, formats[i]);
        const vkp_ring ring = vkp_ring_make(&host->handles, OUTPUT_AT + vkp_tensor_bytes(&output));
        vkp_binding_desc views = place_boxes(&ring);
        views.input_image = (vkp_image_view){.view = picture.view, .size = {WIDTH, HEIGHT}};
        views.output = (vkp_buffer_view){ring.buffer, OUTPUT_AT, vkp_tensor_bytes(&output)};
        vkp_host_run(host, plan, &views);
        compare(&(vkp_block){.tensor = output, .bytes = ring.bytes, .start = OUTPUT_AT}, name, bound);
        vkp_ring_free(&ring);
        vkp_picture_free(&picture);
        vkp_plan_destroy(plan);
    }
}

static vkp_tensors frame_in(vkp_layout layout) {
    return (vkp_tensors){.input = vkp_tensor_2d(VKP_F32, layout, 1, 3, HEIGHT, WIDTH)};
}

static void letterboxed(void **state) {
    const vkp_tensors tensors = frame_in(VKP_NCHW);
    const vkp_torch_interpolate_desc resize = {.size = VKP_LIST(54, 96), .mode = VKP_TORCH_BILINEAR};
    const vkp_convert_desc grey = {
        .output_type = VKP_F16, .letterbox = VKP_LIST(96), .letterbox_value = {1, {114 / 255.0F}}};
    vkp_op op;
    EXPECT_OK(vkp_torch_interpolate(&resize, &tensors, &op, &error));
    EXPECT_OK(vkp_op_convert(&op, &grey, &error));
    check(*state, &op, "letterbox", BOUND(1, 0));
}

static void normalised(void **state) {
    const vkp_tensors tensors = frame_in(VKP_NHWC);
    const vkp_torch_interpolate_desc resize = {.size = VKP_LIST(56), .mode = VKP_TORCH_AREA};
    vkp_op op;
    EXPECT_OK(vkp_torch_interpolate(&resize, &tensors, &op, &error));
    EXPECT_OK(vkp_op_convert(&op, &imagenet, &error));
    check(*state, &op, "normalised", IMAGENET_BOUND);
}

static void cropped(void **state) {
    vkp_tensors tensors = frame_in(VKP_NCHW);
    tensors.boxes = vkp_tensor_boxes(VKP_F32, BOX_ROWS, 5);
    const vkp_torchvision_roi_align_desc crop = {.output_size = VKP_LIST(24), .aligned = true};
    vkp_op op;
    EXPECT_OK(vkp_torchvision_roi_align(&crop, &tensors, &op, &error));
    EXPECT_OK(vkp_op_convert(&op, &imagenet, &error));
    EXPECT_OK(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, &error));
    check(*state, &op, "crops", IMAGENET_BOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {HOST_TEST(letterboxed), HOST_TEST(normalised), HOST_TEST(cropped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
