/* The paths of the ROI gradients that ordinary values do not take. */
#include <math.h>

#include "support/fill.h"
#include "support/rig.h"

static vkp_trial start(const char *problem, vkp_tensor input, int64_t boxes) {
    vkp_trial trial = vkp_trial_on(problem, input, boxes);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_fill(&trial, FILL_PLAIN, 1);
    return trial;
}

static void check(void **state, vkp_trial *trial, const char *kernel) {
    vkp_plan *plan = vkp_rig_plan(*state, trial, kernel);
    assert_non_null(plan);
    vkp_expectation expectation = vkp_expectation_make(trial);
    assert_true(vkp_rig_check(*state, plan, &expectation));
    vkp_expectation_free(&expectation);
    vkp_plan_destroy(plan);
    vkp_trial_free(trial);
}

/* Each image has its own order: rising, falling, or none. The boxes outnumber one compaction. */
static void a_small_term_keeps_its_accuracy_beside_large_ones(void **state) {
    const int boxes = 1200;
    vkp_trial trial =
        start("torchvision.roi_pool output_size=2", vkp_tensor_2d(VKP_F32, VKP_NCHW, 3, 3, 30, 40), boxes);
    const vkp_block *gradient = &trial.blocks[VKP_GRAD_OUTPUT], *rows = &trial.blocks[VKP_BOXES];
    vkp_rng rng = {1};
    EACH_ELEMENT(walk, gradient) {
        const int rising = (int)walk.at[0] * 200 / boxes - 100;
        const int exponents[] = {rising, -rising, vkp_rng_int(&rng, -100, 100)};
        const int image = (int)vkp_block_get(rows, walk.at[0] * rows->tensor.strides[0]);
        vkp_block_set(gradient, walk.offset, ldexp(vkp_block_get(gradient, walk.offset), exponents[image]));
    }
    check(state, &trial, "roi_backward_planes");
}

/* No sample lies on a cell or past the rim, so no weight within a bin is 0. */
static void an_infinite_gradient_reaches_only_its_bin(void **state) {
    vkp_trial trial = start("torchvision.roi_align output_size=3 sampling_ratio=2",
                            vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 3, 12, 12), 2);
    vkp_block_set_all(&trial.blocks[VKP_BOXES], (const double[]){0, 0.6, 0.6, 9.6, 9.6, 0, 2.1, 1.1, 8.1, 7.1}, 10);
    const double specials[] = {INFINITY, -INFINITY, NAN};
    EACH_ELEMENT(walk, &trial.blocks[VKP_GRAD_OUTPUT]) {
        if (walk.at[2] == walk.at[1] && walk.at[3] == walk.at[0]) {
            vkp_block_set(&trial.blocks[VKP_GRAD_OUTPUT], walk.offset, specials[walk.at[1]]);
        }
    }
    check(state, &trial, "roi_backward_tiles");
}

/* All boxes become the same square of image 0. */
static void set_gradient_and_boxes(const vkp_trial *trial, double gradient, double low, double high) {
    const double box[] = {0, low, low, high, high};
    EACH_ELEMENT(walk, &trial->blocks[VKP_GRAD_OUTPUT]) {
        vkp_block_set(&trial->blocks[VKP_GRAD_OUTPUT], walk.offset, gradient);
    }
    EACH_ELEMENT(walk, &trial->blocks[VKP_BOXES]) {
        vkp_block_set(&trial->blocks[VKP_BOXES], walk.offset, box[walk.at[1]]);
    }
}

/* Equal terms of one sign are the worst case of a running sum: every addition rounds the same way. */
static void a_tile_under_many_boxes_keeps_its_accuracy(void **state) {
    /* Many teams share the terms of one channel, and few those of many. */
    const int64_t channels[] = {1, 260};
    for (int i = 0; i < COUNT(channels); i++) {
        vkp_trial trial = start("torchvision.roi_align output_size=1 sampling_ratio=1",
                                vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, channels[i], 8, 8), 2000);
        set_gradient_and_boxes(&trial, 0.1, 0, 4);
        check(state, &trial, "roi_backward_tiles");
    }
}

/* Every sample of every box lies on one point. */
static void a_bin_of_many_samples_keeps_its_accuracy(void **state) {
    vkp_trial trial = start("torchvision.roi_align output_size=1 sampling_ratio=251 aligned=1",
                            vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 8, 8), 96);
    set_gradient_and_boxes(&trial, 0.3, 2.5, 2.5);
    check(state, &trial, "roi_backward_tiles");
}

/* The channels fill more than one group, and a tile's splats several lists. */
static void many_channels_under_many_boxes(void **state) {
    vkp_trial trial = start("torchvision.roi_align output_size=7 sampling_ratio=2",
                            vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 259, 7, 12), 30);
    check(state, &trial, "roi_backward_tiles");
}

/* Rows are stored by single cells and in vectors, and the boxes outnumber a list. */
static void teams_share_the_splats_of_few_channels(void **state) {
    vkp_trial trial =
        start("torchvision.roi_align output_size=5,4", vkp_tensor_2d(VKP_F16, VKP_NCHW, 2, 3, 9, 13), 200);
    check(state, &trial, "roi_backward_tiles");
    trial = start("torchvision.ps_roi_align output_size=2 sampling_ratio=2",
                  vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, INT64_C(4) * 10, 6, 12), 1100);
    check(state, &trial, "roi_backward_tiles");
}

/* The first map's outlines are coarse along both axes. The others have so few splats that their tiles are wide. */
static void few_boxes_on_a_large_map(void **state) {
    vkp_trial trial =
        start("torchvision.roi_align output_size=2", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 130, 259), 24);
    check(state, &trial, "roi_backward_tiles");
    trial =
        start("torchvision.ps_roi_pool output_size=2", vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, INT64_C(4) * 35, 5, 22), 9);
    check(state, &trial, "roi_backward_tiles");
    trial = start("detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=2",
                  vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 35, 9, 20), 9);
    check(state, &trial, "roi_backward_tiles");
}

/* The map is narrower than two tiles, and too tall for one band. Its channels do not fill the last group. */
static void winners_of_many_channels(void **state) {
    const char *kernels[] = {"roi_backward_planes", "roi_backward_tiles"};
    for (int i = 0; i < COUNT(kernels); i++) {
        vkp_trial trial = start("torchvision.roi_pool layout=nhwc output_size=5,2",
                                vkp_tensor_2d(VKP_F16, VKP_NHWC, 1, 44, 130, 6), 150);
        check(state, &trial, kernels[i]);
    }
}

/* On lavapipe these exceed the limit on loops, and are cut into runs of boxes, or of one box's rows of bins. */
static void long_work_keeps_its_kernel(void **state) {
    const struct {
        const char *problem, *kernel;
        int64_t boxes;
    } cases[] = {
        {"torchvision.roi_align output_size=7", "roi_backward_tiles", 1500},
        {"torchvision.roi_align output_size=300 sampling_ratio=1", "roi_backward_tiles", 2},
        {"detectron2.roi_align_rotated output_size=7 spatial_scale=1 sampling_ratio=0", "roi_backward_tiles", 20},
        {"torchvision.roi_align output_size=96", "generic", 1},
        {"torchvision.roi_pool output_size=7", "roi_backward_planes", 9000},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        vkp_trial trial = start(cases[i].problem, vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 9, 12), cases[i].boxes);
        check(state, &trial, cases[i].kernel);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(long_work_keeps_its_kernel),
        RIG_TEST(a_small_term_keeps_its_accuracy_beside_large_ones),
        RIG_TEST(an_infinite_gradient_reaches_only_its_bin),
        RIG_TEST(a_tile_under_many_boxes_keeps_its_accuracy),
        RIG_TEST(a_bin_of_many_samples_keeps_its_accuracy),
        RIG_TEST(many_channels_under_many_boxes),
        RIG_TEST_ALL_CORES(teams_share_the_splats_of_few_channels),
        RIG_TEST(few_boxes_on_a_large_map),
        RIG_TEST(winners_of_many_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
