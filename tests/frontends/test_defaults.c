/* A field that is left out, a key that is left out, and the default that a key lists all give the same operator. */
#include <stdio.h>
#include <string.h>

#include "core/fixture.h"
#include "frontends/catalog.h"
#include "frontends/settings.h"

#define MAP "1x4x6x6"
#define ROI MAP " boxes=3x5"
#define CORNERS MAP " boxes=3x4 batch_indices=i32:3"
#define UNPOOL MAP " indices=i32:" MAP
#define FILTER " filter_width=2 filter_height=3 stride_width=1 stride_height=2"
#define RATIOS " output_height=2 output_width=3 height_ratio=2 width_ratio=4"
#define BINS " pooled_width=2 pooled_height=2"

/* An operator has further rows where a default counts only beside another key. */
static const char *const problems[][2] = {
    {"torch.max_pool kernel_size=3", MAP},
    {"torch.avg_pool kernel_size=3", MAP},
    {"torch.lp_pool norm_type=2 kernel_size=3", MAP},
    {"torch.adaptive_max_pool output_size=4", MAP},
    {"torch.adaptive_avg_pool output_size=4", MAP},
    {"torch.max_unpool kernel_size=2", UNPOOL},
    {"torch.spp kernel_sizes=3,5", MAP},
    {"torch.interpolate size=4", MAP},
    {"torchvision.roi_pool output_size=2", ROI},
    {"torchvision.ps_roi_pool output_size=2", ROI},
    {"torchvision.roi_align output_size=2", ROI},
    {"torchvision.ps_roi_align output_size=2", ROI},
    {"torchvision.multiscale_roi_align output_size=2 scales=0.25,0.125 sampling_ratio=2", ROI " input1=1x4x3x3"},
    {"detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=0", MAP " boxes=3x6"},
    {"detectron2.roi_pooler output_size=2 scales=0.25,0.125", ROI " input1=1x4x3x3"},
    {"onnx.max_pool kernel_shape=2,3", MAP},
    {"onnx.max_pool kernel_shape=2,3 return_indices=1", MAP},
    {"onnx.average_pool kernel_shape=2,3", MAP},
    {"onnx.lp_pool kernel_shape=2,3", MAP},
    {"onnx.global_max_pool", MAP},
    {"onnx.global_average_pool", MAP},
    {"onnx.global_lp_pool", MAP},
    {"onnx.max_unpool kernel_shape=2,2", UNPOOL},
    {"onnx.max_roi_pool pooled_shape=2,2", ROI},
    {"onnx.roi_align", CORNERS},
    {"darknet.maxpool", MAP},
    {"darknet.maxpool size=3", MAP},
    {"darknet.maxpool maxpool_depth=1", MAP},
    {"darknet.local_avgpool stride=3", MAP},
    {"darknet.avgpool", MAP},
    {"nnapi.max_pool_2d" FILTER, MAP},
    {"nnapi.average_pool_2d" FILTER, MAP},
    {"nnapi.l2_pool_2d" FILTER, MAP},
    {"nnapi.roi_pooling" RATIOS, CORNERS},
    {"nnapi.roi_align" RATIOS, CORNERS},
    {"acl.pooling global=1", MAP},
    {"acl.pooling pool_type=avg pool_size_x=2 pool_size_y=3 input_scale=0.5", "u8:" MAP},
    {"acl.pooling pool_size_x=2 pool_size_y=3", MAP},
    {"acl.roi_pooling" BINS, MAP " boxes=u16:3x5"},
    {"cldnn.roi_pooling" BINS, ROI},
    {"cldnn.roi_pooling mode=deformable_bilinear position_sensitive=1 output_dim=1 group_size=2 part_size=2" BINS,
     ROI " offsets=3x2x2x2"},
    {"image.downsample output_size=4", MAP},
    {"torchvision.nms iou_threshold=0.5", "boxes=9x4 scores=9"},
    {"torchvision.batched_nms iou_threshold=0.5", "boxes=9x4 scores=9 classes=i64:9"},
    {"torchvision.dense_nms iou_threshold=0.5", "boxes=9x4 scores=9x3"},
    {"onnx.non_max_suppression", "boxes=1x9x4 scores=1x3x9"},
    {"darknet.nms iou_threshold=0.5 nms_kind=diounms", "boxes=9x4 scores=9x3"},
    {"darknet.nms iou_threshold=0.5", "boxes=9x4 scores=9x3"},
    {"facenet.nms threshold=0.5", "boxes=9x4 scores=9"},
    {"torch.topk k=3", MAP},
};

/* The label lists the keys that were stated, so it may differ. */
static bool same_operator(const vkp_op *a, const vkp_op *b) {
    return memcmp(a, b, offsetof(vkp_description, label)) == 0;
}

static void check_listed_defaults(const char *text, const char *tensors) {
    const vkp_op left_out = must_build(text, tensors);
    vkp_problem problem;
    assert_int_equal(vkp_problem_parse(text, &problem, NULL), VKP_OK);
    const vkp_operator *entry = NULL;
    assert_int_equal(vkp_find_operator(vkp_word_of(vkp_problem_operator(&problem)->name), &entry, NULL), VKP_OK);
    for (size_t i = 0; vkp_key_at(entry, i); ++i) {
        const vkp_key_info *key = &vkp_key_at(entry, i)->info;
        const char *const spellings[] = {key->default_text, "None"};
        for (size_t k = 0; k < VKP_COUNT(spellings) && !vkp_problem_has(&problem, key->name); ++k) {
            char longer[VKP_PROBLEM_TEXT_SIZE];
            snprintf(longer, sizeof longer, "%s %s=%s", text, key->name, spellings[k]);
            const vkp_op stated = must_build(longer, tensors);
            if (!same_operator(&left_out, &stated)) {
                fail_msg("%s differs from leaving %s out", longer, key->name);
            }
        }
    }
}

static void listed_defaults_are_the_real_ones(void **state) {
    (void)state;
    for (uint32_t i = 0; vkp_operator_at(i); ++i) {
        const char *name = vkp_operator_at(i)->name;
        int rows = 0;
        for (size_t row = 0; row < VKP_COUNT(problems); ++row) {
            if (strcspn(problems[row][0], " ") == strlen(name) && strncmp(problems[row][0], name, strlen(name)) == 0) {
                check_listed_defaults(problems[row][0], problems[row][1]);
                ++rows;
            }
        }
        if (rows == 0) {
            fail_msg("%s has no row here", name);
        }
    }
}

/* A problem hands its desc to the same function as a C caller does, so the test above speaks for fields too. */
static void a_key_that_is_left_out_is_a_zeroed_field(void **state) {
    (void)state;
    static const vkp_settings zeroed = {0};
    for (uint32_t i = 0; vkp_operator_at(i); ++i) {
        vkp_problem problem;
        vkp_settings settings;
        assert_int_equal(vkp_problem_start(vkp_operator_at(i)->name, &problem, NULL), VKP_OK);
        memcpy(&settings, &problem, sizeof settings);
        assert_true(settings.entry->desc_size <= sizeof settings.desc);
        assert_memory_equal(settings.desc, zeroed.desc, sizeof settings.desc);
    }
}

static void an_average_counts_its_padding(void **state) {
    (void)state;
    const vkp_torch_avg_pool_desc desc = {.kernel_size = VKP_LIST(3), .stride = VKP_LIST(1), .padding = VKP_LIST(1)};
    vkp_op op;
    assert_int_equal(
        vkp_torch_avg_pool(&desc, &(vkp_tensors){.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, 2)}, &op, NULL),
        VKP_OK);
    fixture f = fixture_of(op);
    fixture_set(&f, VKP_INPUT, "9");
    fixture_run(&f);
    fixture_expect(&f, VKP_OUTPUT, "4 4 4 4");
    fixture_free(&f);
}

static void spp_includes_its_input(void **state) {
    (void)state;
    const vkp_torch_spp_desc desc = {.kernel_sizes = VKP_LIST(5, 9, 13)};
    vkp_op op;
    assert_int_equal(
        vkp_torch_spp(&desc, &(vkp_tensors){.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 4, 4)}, &op, NULL), VKP_OK);
    assert_int_equal(vkp_op_tensor(&op, VKP_OUTPUT).shape[1], 4);
}

/* Of a box with sides of 230, on levels 2 to 5. */
static int32_t level_of_box(vkp_torchvision_multiscale_roi_align_desc desc) {
    desc.output_size = (vkp_list)VKP_LIST(7);
    desc.scales = (vkp_real_list)VKP_LIST(0.25F, 0.125F, 0.0625F, 0.03125F);
    const vkp_tensor map = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 8, 8);
    const vkp_tensors tensors = {.input = map, .coarser = {map, map, map}, .boxes = vkp_tensor_boxes(VKP_F32, 1, 5)};
    float box[] = {0, 0, 0, 230, 230};
    vkp_op op;
    vkp_box_outline outline = {0};
    assert_int_equal(vkp_torchvision_multiscale_roi_align(&desc, &tensors, &op, NULL), VKP_OK);
    assert_int_equal(vkp_reference_locate_box(&op, &(vkp_arrays){.boxes = {box, sizeof box}}, 0, &outline, NULL),
                     VKP_OK);
    return 2 + outline.level;
}

static void a_pyramid_has_its_canonical_box(void **state) {
    (void)state;
    typedef vkp_torchvision_multiscale_roi_align_desc desc;
    assert_int_equal(level_of_box((desc){0}), 4);
    assert_int_equal(level_of_box((desc){.canonical_scale = 224}), 4);
    assert_int_equal(level_of_box((desc){.canonical_box_level = VKP_STATED(5)}), 5);
    assert_int_equal(level_of_box((desc){.canonical_scale = 28, .canonical_box_level = VKP_STATED(0)}), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listed_defaults_are_the_real_ones), cmocka_unit_test(a_key_that_is_left_out_is_a_zeroed_field),
        cmocka_unit_test(an_average_counts_its_padding),     cmocka_unit_test(spp_includes_its_input),
        cmocka_unit_test(a_pyramid_has_its_canonical_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
