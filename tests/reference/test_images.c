/* Resizing, downsampling and conversions, on values that can be checked by eye. */
#include "core/fixture.h"

/* `boxes` is null without any. */
typedef struct example {
    const char *problem, *tensors, *input, *output, *boxes;
} example;

#define BILINEAR "torch.interpolate mode=bilinear "
#define COPY "torch.max_pool kernel_size=1 "

static const example resizing[] = {
    {"torch.interpolate size=5", "1x1x3", "1 nan -inf", "1 1 nan nan -inf"},
    {"torch.interpolate size=2", "u8:1x1x5", "count", "0 2"},
    {"torch.interpolate size=1,2,1", "1x1x2x1x2", "count", "0 0"},
    {BILINEAR "size=1,4", "1x1x1x2", "0 4", "0 1 3 4"},
    {BILINEAR "size=1,5 align_corners=1", "1x1x1x2", "0 4", "0 1 2 3 4"},
    {BILINEAR "size=1 align_corners=1", "1x1x2x2", "1 2 3 4", "1"},
    {BILINEAR "size=1", "u8:1x1x2x2", "0 1 255 255", "127.75"},
    /* There is no antialiasing, and a cell without weight is left out. */
    {BILINEAR "size=1,1", "1x1x1x4", "100 1 3 100", "2"},
    {BILINEAR "size=1,1", "1x1x1x3", "nan 5 inf", "5"},
    {"torch.interpolate mode=area size=2", "u8:1x1x3", "1 2 4", "1.5 3"},
    {"torch.interpolate mode=area size=3", "1x1x2", "2 4", "2 3 4"},
};

static const example downsampling[] = {
    {"image.downsample output_size=1,2", "u8:1x1x1x3", "1 2 4", "1.5 3"},
    {"image.downsample output_size=1,2 reduction=min", "1x1x1x5", "4 3 -1 5 6", "-1 -1"},
    {"image.downsample output_size=1,2 reduction=max", "f16:1x1x1x5", "1 2 9 3 4", "9 9"},
    {"image.downsample output_size=1,3 reduction=min", "1x1x1x6", "1 nan inf inf -inf 0", "nan inf -inf"},
    {"image.downsample output_size=1,2 reduction=min", "u8:1x1x1x4", "255 254 0 9", "254 0"},
};

static const example conversions[] = {
    {COPY "channel_scale=2,-1 channel_bias=0.5", "1x2x2", "1 2 3 4", "2.5 4.5 -2.5 -3.5"},
    {COPY "channel_bias=1", "1x12x1", "count", "1 2 3 4 5 6 7 8 9 10 11 12"},
    /* Integers round ties to even, and saturate. */
    {COPY "output_type=u8", "1x1x8", "0.5 1.5 2.5 -3 254.5 300 nan inf", "0 2 2 0 254 255 0 255"},
    {COPY "output_type=i8", "1x1x4", "-1.5 -2.5 -200 127.5", "-2 -2 -128 127"},
    {COPY "output_type=i16", "1x1x3", "-inf 32767.5 -0.5", "-32768 32767 0"},
    {COPY "output_type=f16", "1x1x4", "2049 2051 65519 65520", "2048 2052 65504 inf"},
    /* A float result is not rounded first; an integer one is, and counts as its raw number. */
    {"torch.avg_pool kernel_size=2 output_type=f32", "f16:1x1x2", "2048 2050", "2049"},
    {"nnapi.average_pool_2d filter_height=1 filter_width=2 stride_width=2 stride_height=1 input_scale=0.5 "
     "input_zero_point=9 output_type=f32",
     "u8:1x1x1x2", "1 2", "2"},
    /* A border takes neither the scale nor the bias, and a centre rounds down. */
    {COPY "letterbox=2,4 channel_scale=2 channel_bias=1 letterbox_value=9", "1x1x1x1", "3", "9 7 9 9  9 9 9 9"},
    {COPY "letterbox=2 letterbox_corner=1,0 letterbox_value=300,-1 output_type=u8 layout=nhwc", "1x2x1x2", "1 2 3 4",
     "255 255 1 2  0 0 3 4"},
    {"torch.spp kernel_sizes=3 channel_scale=1,10 letterbox=1,3", "1x1x1x2", "1 2", "1 2 0  20 20 0"},
    /* The zeros of a bad box are converted too. */
    {"torchvision.roi_pool output_size=1 channel_bias=5 letterbox=1,2 output_type=u8", "1x1x1x2 boxes=2x5", "1 2",
     "7 0  5 0", "0 0 0 1 0  0 nan 0 1 0"},
};

static void check(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; ++e) {
        fixture f = fixture_of(must_build(e->problem, e->tensors));
        fixture_set(&f, VKP_INPUT, e->input);
        if (e->boxes) {
            fixture_set(&f, VKP_BOXES, e->boxes);
        }
        fixture_run(&f);
        fixture_expect(&f, VKP_OUTPUT, e->output);
        fixture_free(&f);
    }
}

static void resizing_holds(void **state) {
    (void)state;
    check(resizing, VKP_COUNT(resizing));
}

static void downsampling_holds(void **state) {
    (void)state;
    check(downsampling, VKP_COUNT(downsampling));
}

static void conversions_hold(void **state) {
    (void)state;
    check(conversions, VKP_COUNT(conversions));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resizing_holds), cmocka_unit_test(downsampling_holds),
                                       cmocka_unit_test(conversions_hold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
