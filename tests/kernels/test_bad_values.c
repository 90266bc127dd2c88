/* Boxes, offsets, counts and indices live on the device, where nobody can validate them. */
#include <math.h>
#include <string.h>

#include "support/draw.h"
#include "support/fill.h"
#include "support/rig.h"

#define TRIALS_FOR_A_KERNEL 3
#define DRAWS_FOR_A_KERNEL 1500

static bool reads_unchecked_values(const vkp_trial *trial) {
    return vkp_trial_has_boxes(trial) || vkp_op_access(&trial->op, VKP_INDICES) == VKP_ACCESS_READ;
}

/* Returns how many trials the kernel served, up to `quota`. */
static int check_kernel(const vkp_rig *rig, const char *kernel, int quota, int *failures) {
    const uint64_t only_trial = vkp_settings_read().trial;
    const int draws = only_trial != 0 ? 1 : quota * DRAWS_FOR_A_KERNEL / TRIALS_FOR_A_KERNEL;
    vkp_rng numbers = vkp_draw_numbers("bad values");
    int served = 0;
    for (int i = 0; i < draws && served < quota; i++) {
        vkp_trial trial = vkp_draw_trial(only_trial != 0 ? only_trial : vkp_draw_number(&numbers));
        vkp_plan *plan = reads_unchecked_values(&trial) ? vkp_rig_plan(rig, &trial, kernel) : NULL;
        if (plan != NULL) {
            vkp_trial_fill(&trial, FILL_BAD, trial.number);
            vkp_expectation expectation = vkp_expectation_make(&trial);
            *failures += !vkp_rig_check(rig, plan, &expectation);
            vkp_expectation_free(&expectation);
            vkp_trial_free(&trial);
            vkp_plan_destroy(plan);
            served++;
        }
    }
    return served;
}

static void every_kernel_matches_the_reference_on_random_bad_values(void **state) {
    const vkp_settings settings = vkp_settings_read();
    int served = 0;
    int failures = 0;
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        if (strstr(vkp_kernel_name(index), settings.kernel) != NULL) {
            served += check_kernel(*state, vkp_kernel_name(index), TRIALS_FOR_A_KERNEL * settings.scale, &failures);
        }
    }
    assert_int_equal(failures, 0);
    assert_true(served > 0);
}

typedef struct roi_case {
    const char *problem;
    vkp_type type;
    double bad_result;
} roi_case;

#define QUANTIZED " input_scale=0.5 input_zero_point=9"
#define CLDNN "cldnn.roi_pooling pooled_width=2 pooled_height=2 spatial_bins_x=2 spatial_bins_y=2 output_dim=2 "
#define NNAPI_BINS " output_height=2 output_width=2 height_ratio=2 width_ratio=2"

static const roi_case roi_cases[] = {
    {"torchvision.roi_pool output_size=2", VKP_F32, 0},
    {"torchvision.ps_roi_pool output_size=2", VKP_F32, 0},
    {"torchvision.roi_align output_size=2", VKP_F16, 0},
    {"torchvision.ps_roi_align output_size=2", VKP_F32, 0},
    {"torchvision.multiscale_roi_align output_size=2 scales=1,0.5 sampling_ratio=2 canonical_scale=40", VKP_F32, 0},
    {"detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=0", VKP_F32, 0},
    {"onnx.roi_align mode=max", VKP_F32, 0},
    {"nnapi.roi_pooling" NNAPI_BINS, VKP_F16, 0},
    {"nnapi.roi_align" NNAPI_BINS, VKP_F32, 0},
    {"nnapi.roi_align" NNAPI_BINS QUANTIZED, VKP_U8, 9},
    {"acl.roi_pooling pooled_width=2 pooled_height=2" QUANTIZED, VKP_U8, 0},
    {CLDNN "mode=average", VKP_F32, 0},
    {CLDNN "mode=bilinear", VKP_F32, 0},
    {CLDNN "mode=average position_sensitive=1", VKP_F32, 0},
    {CLDNN "mode=bilinear position_sensitive=1", VKP_F32, 0},
    {CLDNN "mode=deformable_bilinear position_sensitive=1 group_size=2 no_trans=1", VKP_F32, 0},
};

#define IMAGES 2
#define BAD_VALUES 5
#define ROWS 60 /* Every other row takes one of the bad values in one of up to six columns. */

/* Each odd row gets one bad value, in each column in turn. Whole-number boxes can only have a bad batch index. */
static void spoil_odd_rows(const vkp_trial *trial) {
    const double bad_values[BAD_VALUES] = {NAN, INFINITY, -INFINITY, 1e30, -1e30};
    const double bad_images[BAD_VALUES] = {IMAGES, -1, 0x1p32, -0x1p32, 65535};
    const vkp_block *boxes = &trial->blocks[VKP_BOXES];
    const vkp_block *images = &trial->blocks[VKP_BATCH_INDICES];
    const int64_t columns = boxes->tensor.shape[1];
    for (int64_t row = 1; row < ROWS; row += 2) {
        const int64_t which = row / 2 % BAD_VALUES;
        const int64_t column = row / 2 / BAD_VALUES;
        const bool is_finite_angle = column == 5 && isfinite(bad_values[which]);
        if (vkp_type_is_float(boxes->tensor.type) && column < columns && !is_finite_angle) {
            vkp_block_set(boxes, row * columns + column, bad_values[which]);
        } else if (images->bytes != NULL) {
            vkp_block_set(images, row, bad_images[which]);
        } else {
            vkp_block_set(boxes, row * columns,
                          boxes->tensor.type == VKP_U16 ? fabs(bad_images[which]) + 1 : bad_images[which]);
        }
    }
}

static void assert_only_odd_rows_are_bad(const vkp_trial *spoilt, const vkp_trial *clean, double bad_result) {
    int others = 0;
    EACH_ELEMENT(walk, &spoilt->blocks[VKP_OUTPUT]) {
        const double good_result = vkp_block_get(&clean->blocks[VKP_OUTPUT], walk.offset);
        const double got = vkp_block_get(&spoilt->blocks[VKP_OUTPUT], walk.offset);
        others += good_result != bad_result;
        if (!vkp_same_value(got, walk.at[0] % 2 == 1 ? bad_result : good_result)) {
            vkp_trial_print(spoilt);
            vkp_test_fail("row %d holds %g", (int)walk.at[0], got);
        }
    }
    assert_true(others > ROWS / 2);
}

static void a_bad_box_gives_its_stated_result_and_spares_the_other_rows(void **state) {
    for (int i = 0; i < COUNT(roi_cases); i++) {
        const vkp_tensor input = vkp_tensor_2d(roi_cases[i].type, i % 2 == 0 ? VKP_NCHW : VKP_NHWC, IMAGES, 8, 12, 16);
        vkp_trial clean = vkp_trial_on(roi_cases[i].problem, input, ROWS);
        vkp_trial_fill(&clean, FILL_PLAIN, 1);
        vkp_trial spoilt = vkp_trial_copy(&clean);
        spoil_odd_rows(&spoilt);
        assert_true(vkp_rig_check_chosen(*state, &spoilt));
        vkp_trial_run_reference(&clean);
        vkp_trial_run_reference(&spoilt);
        assert_only_odd_rows_are_bad(&spoilt, &clean, roi_cases[i].bad_result);
        vkp_trial_free(&spoilt);
        vkp_trial_free(&clean);
    }
}

/* Valid boxes of up to 2^24 cells a side hold 2^48 samples or cells: visiting them all would never end. */
static void work_is_bounded_by_the_map_and_not_by_the_box(void **state) {
    const double boxes[] = {0, -8e6, -8e6,   8e6, 8e6,   0, 0,   0,   1.6e7, 1.6e7,
                            0, 2,    -1.6e7, 5,   1.6e7, 0, 8e6, 8e6, -8e6,  -8e6};
    const double rotated[] = {0, 4,   4, 1.6e7, 1.6e7, 30, 0, 4, 4, 3,    1.6e7, 1e30,
                              0, 8e6, 0, 1.6e7, 9,     0,  0, 4, 4, -1e7, 1e7,   45};
    for (int i = 0; i < COUNT(roi_cases); i++) {
        vkp_trial trial = vkp_trial_on(roi_cases[i].problem, vkp_tensor_2d(roi_cases[i].type, VKP_NCHW, 1, 8, 9, 9), 4);
        const vkp_description *forward = vkp_trial_description(&trial);
        const int passes = forward->has_backward ? 2 : 1;
        const int64_t columns = forward->tensors[VKP_BOXES].shape[1];
        for (int pass = 0; pass < passes && forward->tensors[VKP_BOXES].type == VKP_F32; pass++) {
            if (pass == 1) {
                vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
            }
            vkp_trial_fill(&trial, FILL_PLAIN, 1);
            EACH_ELEMENT(walk, &trial.blocks[VKP_BOXES]) {
                const int64_t at = columns == 4 ? walk.at[0] * 5 + walk.at[1] + 1 : walk.number;
                vkp_block_set(&trial.blocks[VKP_BOXES], walk.offset, columns == 6 ? rotated[at] : boxes[at]);
            }
            assert_true(vkp_rig_check_kernels(*state, &trial));
            vkp_trial_free(&trial);
        }
    }
}

static void assert_results(const vkp_rig *rig, vkp_trial *trial, vkp_role role, const double *wanted) {
    assert_true(vkp_rig_check_kernels(rig, trial));
    vkp_trial_run_reference(trial);
    EACH_ELEMENT(walk, &trial->blocks[role]) {
        assert_true(vkp_block_get(&trial->blocks[role], walk.offset) == wanted[walk.number]);
    }
    vkp_trial_free(trial);
}

static void an_index_out_of_range_drops_its_element(void **state) {
    const vkp_tensor four = {.type = VKP_F32, .rank = 3, .shape = {1, 1, 4}};
    const vkp_tensor eight = {.type = VKP_F32, .rank = 3, .shape = {1, 1, 8}};
    const double indices[] = {-1, 3, 8, 0x1p32 + 6};
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    vkp_trial trial = vkp_trial_on("torch.max_unpool kernel_size=2", four, 0);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    vkp_block_set_all(&trial.blocks[VKP_INDICES], indices, 4);
    vkp_block_set_all(&trial.blocks[VKP_INPUT], values, 4);
    assert_results(*state, &trial, VKP_OUTPUT, (const double[]){0, 0, 0, 2, 0, 0, 0, 0});

    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    vkp_block_set_all(&trial.blocks[VKP_INDICES], indices, 4);
    vkp_block_set_all(&trial.blocks[VKP_GRAD_OUTPUT], values, 8);
    assert_results(*state, &trial, VKP_GRAD_INPUT, (const double[]){0, 4, 0, 0});

    trial = vkp_trial_on("torch.max_pool kernel_size=2 return_indices=1", eight, 0);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    vkp_block_set_all(&trial.blocks[VKP_INDICES], indices, 4);
    vkp_block_set_all(&trial.blocks[VKP_GRAD_OUTPUT], values, 4);
    assert_results(*state, &trial, VKP_GRAD_INPUT, (const double[]){0, 0, 0, 2, 0, 0, 0, 0});
}

static void a_sample_moved_by_a_bad_offset_does_not_count(void **state) {
    const vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 4, 4),
                                 .boxes = vkp_tensor_boxes(VKP_F32, 4, 5),
                                 .offsets = vkp_tensor_2d(VKP_F32, VKP_NCHW, 4, 2, 1, 1)};
    vkp_trial trial = vkp_trial_make("cldnn.roi_pooling mode=deformable_bilinear position_sensitive=1 pooled_width=1 "
                                     "pooled_height=1 output_dim=1 group_size=1 part_size=1 trans_std=0.1",
                                     &tensors);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
        vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, 3);
    }
    EACH_ELEMENT(walk, &trial.blocks[VKP_BOXES]) {
        vkp_block_set(&trial.blocks[VKP_BOXES], walk.offset, walk.at[1] == 0 ? 0 : 2);
    }
    vkp_block_set_all(&trial.blocks[VKP_OFFSETS], (const double[]){NAN, 0, 0, -INFINITY, 1e30, 0, 0, 0}, 8);
    assert_results(*state, &trial, VKP_OUTPUT, (const double[]){0, 0, 0, 3});
}

static void a_norm_of_zero_passes_on_no_gradient_at_all(void **state) {
    vkp_trial trial =
        vkp_trial_on("torch.lp_pool kernel_size=2 norm_type=2", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, 4), 0);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    vkp_block_set_all(&trial.blocks[VKP_INPUT], (const double[8]){0}, 8);
    vkp_block_set_all(&trial.blocks[VKP_GRAD_OUTPUT], (const double[]){NAN, INFINITY}, 2);
    assert_results(*state, &trial, VKP_GRAD_INPUT, (const double[8]){0});
}

/* The powers are subnormal. A device may take them as 0, and otherwise each cell gets 4^(1/p - 1) of the gradient. */
static void a_norm_that_underflows_has_a_finite_gradient(void **state) {
    vkp_trial trial =
        vkp_trial_on("torch.lp_pool kernel_size=2 norm_type=8", vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, 2), 0);
    vkp_trial_reverse(&trial, VKP_GRADIENT_OVERWRITE);
    vkp_trial_allocate(&trial, &(vkp_rng){1});
    vkp_block_set_all(&trial.blocks[VKP_INPUT], (const double[]){0x1p-17, 0x1p-17, 0x1p-17, 0x1p-17}, 4);
    vkp_block_set_all(&trial.blocks[VKP_GRAD_OUTPUT], (const double[]){1}, 1);
    for (uint32_t index = 0; vkp_kernel_name(index) != NULL; index++) {
        vkp_plan *plan = vkp_rig_plan(*state, &trial, vkp_kernel_name(index));
        if (plan != NULL) {
            vkp_rig_run(*state, plan, &trial);
            vkp_plan_destroy(plan);
            EACH_ELEMENT(walk, &trial.blocks[VKP_GRAD_INPUT]) {
                const double got = vkp_block_get(&trial.blocks[VKP_GRAD_INPUT], walk.offset);
                assert_true(got == 0 || fabs(got / pow(4, -0.875) - 1) <= 0x1p-15);
            }
        }
    }
    vkp_trial_free(&trial);
}

/* A kernel that weights whole rows or tiles by zero would spread these cells to every box. */
static void nan_outside_a_box_does_not_reach_it(void **state) {
    for (int layout = VKP_NCHW; layout <= VKP_NHWC; layout++) {
        vkp_trial trial = vkp_trial_on("torchvision.roi_align output_size=7 aligned=1",
                                       vkp_tensor_2d(VKP_F32, (vkp_layout)layout, 1, 8, 24, 24), 40);
        vkp_rng rng = {1};
        vkp_trial_fill(&trial, FILL_PLAIN, 1);
        EACH_ELEMENT(walk, &trial.blocks[VKP_BOXES]) {
            const double least = walk.at[1] < 3 ? 4.6 : 12;
            vkp_block_set(&trial.blocks[VKP_BOXES], walk.offset,
                          walk.at[1] == 0 ? 0 : least + vkp_rng_real(&rng, 0, 7.3));
        }
        EACH_ELEMENT(walk, &trial.blocks[VKP_INPUT]) {
            if (walk.at[2] < 4 || walk.at[2] > 19 || walk.at[3] < 4 || walk.at[3] > 19) {
                vkp_block_set(&trial.blocks[VKP_INPUT], walk.offset, NAN);
            }
        }
        assert_true(vkp_rig_check_kernels(*state, &trial));
        vkp_trial_run_reference(&trial);
        EACH_ELEMENT(walk, &trial.blocks[VKP_OUTPUT]) {
            assert_true(isfinite(vkp_block_get(&trial.blocks[VKP_OUTPUT], walk.offset)));
        }
        vkp_trial_free(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST_BY_DRIVER(every_kernel_matches_the_reference_on_random_bad_values),
        RIG_TEST_BY_DRIVER(a_bad_box_gives_its_stated_result_and_spares_the_other_rows),
        RIG_TEST_BY_DRIVER(work_is_bounded_by_the_map_and_not_by_the_box),
        RIG_TEST_BY_DRIVER(an_index_out_of_range_drops_its_element),
        RIG_TEST_BY_DRIVER(a_sample_moved_by_a_bad_offset_does_not_count),
        RIG_TEST_BY_DRIVER(a_norm_of_zero_passes_on_no_gradient_at_all),
        RIG_TEST_BY_DRIVER(a_norm_that_underflows_has_a_finite_gradient),
        RIG_TEST_BY_DRIVER(nan_outside_a_box_does_not_reach_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
