/* Tensors of more than 2^31 elements and 2^32 bytes, for a GPU with 16 GB. An argument sets the number of images. */
#include <stdlib.h>
#include <string.h>

#include <vkpool/reference.h>

#include "support/rig.h"

#define CHANNELS 32
#define SIDE 1024

static int64_t images = 66;
static uint16_t *input_memory;

static vkp_tensor input_tensor(vkp_layout layout) {
    return vkp_tensor_2d(VKP_F16, layout, images, CHANNELS, SIDE, SIDE);
}

/* Finite halves, at the speed of memory. */
static int fill_input(void **state) {
    (void)state;
    const size_t count = (size_t)images * CHANNELS * SIDE * SIDE;
    vkp_rng rng = {1};
    input_memory = vkp_test_allocate(count * sizeof *input_memory);
    for (size_t at = 0; at < count; at += 4) {
        const uint64_t bits = vkp_rng_bits(&rng) & UINT64_C(0x3fff3fff3fff3fff);
        memcpy(input_memory + at, &bits, sizeof bits);
    }
    return 0;
}

static int free_input(void **state) {
    (void)state;
    free(input_memory);
    return 0;
}

static vkp_arrays arrays_for(const vkp_op *op) {
    vkp_arrays arrays = {.input = {input_memory, (size_t)images * CHANNELS * SIDE * SIDE * sizeof *input_memory}};
    for (int role = VKP_INDICES; role <= VKP_OUTPUT; role++) {
        const vkp_tensor tensor = vkp_op_tensor(op, (vkp_role)role);
        const size_t size = vkp_tensor_bytes(&tensor);
        *vkp_arrays_at(&arrays, (vkp_role)role) = (vkp_array){vkp_test_allocate(size), size};
    }
    return arrays;
}

static void free_results(const vkp_arrays *arrays) {
    free(arrays->indices.data);
    free(arrays->output.data);
}

static void a_window_of_one_returns_the_input(void **state) {
    const vkp_rig *rig = *state;
    for (int layout = VKP_NCHW; layout <= VKP_NHWC; layout++) {
        const vkp_trial trial = vkp_trial_on("torch.max_pool kernel_size=1", input_tensor((vkp_layout)layout), 0);
        const vkp_arrays arrays = arrays_for(&trial.op);
        EXPECT_OK(vkp_run(rig->context, &trial.op, &arrays, &error));
        assert_int_equal(memcmp(arrays.output.data, input_memory, arrays.output.size), 0);
        free_results(&arrays);
    }
}

/* The reference overwrites `region` of a copy of the device's results, which must change nothing. */
static void check_region(const vkp_rig *rig, const vkp_trial *trial, vkp_array boxes, const vkp_region *region) {
    vkp_arrays device = arrays_for(&trial->op);
    vkp_arrays reference = arrays_for(&trial->op);
    device.boxes = reference.boxes = boxes;
    EXPECT_OK(vkp_run(rig->context, &trial->op, &device, &error));
    memcpy(reference.output.data, device.output.data, device.output.size);
    memcpy(reference.indices.data, device.indices.data, device.indices.size);
    EXPECT_OK(vkp_reference_run_region(&trial->op, &reference, region, &error));
    assert_int_equal(memcmp(reference.output.data, device.output.data, device.output.size), 0);
    assert_int_equal(memcmp(reference.indices.data, device.indices.data, device.indices.size), 0);
    free_results(&device);
    free_results(&reference);
}

static void the_last_rows_of_every_plane_are_pooled(void **state) {
    const vkp_region region = {.begin = {0, 0, SIDE / 2 - 2, 0}, .end = {images, CHANNELS, SIDE / 2, SIDE / 2}};
    for (int layout = VKP_NCHW; layout <= VKP_NHWC; layout++) {
        const vkp_trial trial =
            vkp_trial_on("torch.max_pool kernel_size=3 stride=2 padding=1", input_tensor((vkp_layout)layout), 0);
        check_region(*state, &trial, (vkp_array){0}, &region);
    }
}

static void indices_count_through_the_whole_tensor(void **state) {
    const char *problem = "onnx.max_pool kernel_shape=2,2 strides=146,146 return_indices=1";
    const vkp_trial trial = vkp_trial_on(problem, input_tensor(VKP_NCHW), 0);
    check_region(*state, &trial, (vkp_array){0}, NULL);
}

static void boxes_reach_the_first_and_the_last_image(void **state) {
    float boxes[] = {0, 0, 0, 30, 30, (float)(images - 1), SIDE - 60, SIDE - 50, SIDE, SIDE};
    for (int layout = VKP_NCHW; layout <= VKP_NHWC; layout++) {
        const vkp_trial trial = vkp_trial_on("torchvision.roi_pool output_size=7", input_tensor((vkp_layout)layout), 2);
        check_region(*state, &trial, (vkp_array){boxes, sizeof boxes}, NULL);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_window_of_one_returns_the_input),
        RIG_TEST(the_last_rows_of_every_plane_are_pooled),
        RIG_TEST(indices_count_through_the_whole_tensor),
        RIG_TEST(boxes_reach_the_first_and_the_last_image),
    };
    images = argc > 1 ? strtol(argv[1], NULL, 10) : images;
    return cmocka_run_group_tests(tests, fill_input, free_input);
}
