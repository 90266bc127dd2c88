/* The front ends as C callers use them. */
#include <string.h>

#include "core/fixture.h"

#define MAP                                                                                                            \
    {                                                                                                                  \
        .type = VKP_F32, .rank = 4, .shape = { 1, 4, 6, 6 }                                                            \
    }
#define BOXES(box_type, columns)                                                                                       \
    {                                                                                                                  \
        .type = (box_type), .rank = 2, .shape = { 3, (columns) }                                                       \
    }

static const vkp_tensors map = {.input = MAP};
static const vkp_tensors unpooled = {.input = MAP, .indices = {.type = VKP_I32, .rank = 4, .shape = {1, 4, 6, 6}}};
static const vkp_tensors boxes = {.input = MAP, .boxes = BOXES(VKP_F32, 5)};
static const vkp_tensors rotated = {.input = MAP, .boxes = BOXES(VKP_F32, 6)};
static const vkp_tensors whole_boxes = {.input = MAP, .boxes = BOXES(VKP_U16, 5)};
static const vkp_tensors corners = {
    .input = MAP, .boxes = BOXES(VKP_F32, 4), .batch_indices = {.type = VKP_I32, .rank = 1, .shape = {3}}};

/* Where the calls below leave their operator. */
static vkp_op op;

static void expect(vkp_status status, const char *problem) {
    assert_int_equal(status, VKP_OK);
    const char *label = vkp_op_label(&op);
    if (strncmp(label, problem, strlen(problem)) != 0 || strstr(label, " layout=") != label + strlen(problem)) {
        fail_msg("'%s' is not '%s'", label, problem);
    }
}

#define CALL(function, tensors, ...) function(&(function##_desc){__VA_ARGS__}, &(tensors), &op, NULL)

static void torch_functions_make_their_operators(void **state) {
    (void)state;
    expect(CALL(vkp_torch_max_pool, map, .kernel_size = VKP_LIST(3, 2), .ceil_mode = true),
           "torch.max_pool kernel_size=3,2 ceil_mode=1");
    expect(CALL(vkp_torch_avg_pool, map, .kernel_size = VKP_LIST(2), .exclude_padding = true),
           "torch.avg_pool kernel_size=2 count_include_pad=0");
    expect(CALL(vkp_torch_lp_pool, map, .norm_type = 1.5F, .kernel_size = VKP_LIST(2)),
           "torch.lp_pool norm_type=1.5 kernel_size=2");
    expect(CALL(vkp_torch_adaptive_max_pool, map, .output_size = VKP_LIST(2)), "torch.adaptive_max_pool output_size=2");
    expect(CALL(vkp_torch_adaptive_avg_pool, map, .output_size = VKP_LIST(2)), "torch.adaptive_avg_pool output_size=2");
    expect(CALL(vkp_torch_max_unpool, unpooled, .kernel_size = VKP_LIST(2)), "torch.max_unpool kernel_size=2");
    expect(CALL(vkp_torch_spp, map, .kernel_sizes = VKP_LIST(5, 9), .exclude_input = true),
           "torch.spp kernel_sizes=5,9 include_input=0");
}

static void torchvision_functions_make_their_operators(void **state) {
    (void)state;
    const vkp_torchvision_roi_pool_desc pool = {.output_size = VKP_LIST(2)};
    expect(vkp_torchvision_roi_pool(&pool, &boxes, &op, NULL), "torchvision.roi_pool output_size=2");
    expect(vkp_torchvision_ps_roi_pool(&pool, &boxes, &op, NULL), "torchvision.ps_roi_pool output_size=2");
    expect(CALL(vkp_torchvision_roi_align, boxes, .output_size = VKP_LIST(2), .spatial_scale = 0.25F, .aligned = true),
           "torchvision.roi_align output_size=2 spatial_scale=0.25 aligned=1");
    expect(CALL(vkp_torchvision_ps_roi_align, boxes, .output_size = VKP_LIST(2), .sampling_ratio = 2),
           "torchvision.ps_roi_align output_size=2 sampling_ratio=2");
    expect(CALL(vkp_torchvision_multiscale_roi_align, boxes, .output_size = VKP_LIST(7), .scales = VKP_LIST(0.5F),
                .canonical_box_level = VKP_STATED(0)),
           "torchvision.multiscale_roi_align output_size=7 scales=0.5 sampling_ratio=0 canonical_level=0");
    expect(CALL(vkp_detectron2_roi_align_rotated, rotated, .output_size = VKP_LIST(2), .spatial_scale = 1),
           "detectron2.roi_align_rotated output_size=2 spatial_scale=1 sampling_ratio=0");
    expect(CALL(vkp_detectron2_roi_pooler, boxes, .output_size = VKP_LIST(2), .scales = VKP_LIST(0.5F),
                .pooler_type = VKP_DETECTRON2_ROI_POOL),
           "detectron2.roi_pooler output_size=2 scales=0.5 pooler_type=ROIPool");
}

static void onnx_functions_make_their_operators(void **state) {
    (void)state;
    const vkp_onnx_window window = {.kernel_shape = VKP_LIST(2, 3)};
    expect(CALL(vkp_onnx_max_pool, map, .window = window, .storage_order = true),
           "onnx.max_pool kernel_shape=2,3 storage_order=1");
    expect(CALL(vkp_onnx_average_pool, map, .window = window), "onnx.average_pool kernel_shape=2,3");
    expect(CALL(vkp_onnx_lp_pool, map, .window = window, .p = 3), "onnx.lp_pool kernel_shape=2,3 p=3");
    expect(vkp_onnx_global_max_pool(&map, &op, NULL), "onnx.global_max_pool");
    expect(vkp_onnx_global_average_pool(&map, &op, NULL), "onnx.global_average_pool");
    expect(CALL(vkp_onnx_global_lp_pool, map, .p = 0), "onnx.global_lp_pool");
    expect(CALL(vkp_onnx_max_unpool, unpooled, .kernel_shape = VKP_LIST(2, 2)), "onnx.max_unpool kernel_shape=2,2");
    expect(CALL(vkp_onnx_max_roi_pool, boxes, .pooled_shape = VKP_LIST(2, 2)), "onnx.max_roi_pool pooled_shape=2,2");
    expect(CALL(vkp_onnx_roi_align, corners, .mode = VKP_ONNX_MAX), "onnx.roi_align mode=max");
}

static void selection_functions_make_their_operators(void **state) {
    (void)state;
    const vkp_tensors list = {.boxes = BOXES(VKP_F32, 4),
                              .scores = {VKP_F32, .rank = 1, .shape = {3}},
                              .classes = {VKP_I32, .rank = 1, .shape = {3}}};
    const vkp_tensors dense = {.boxes = {VKP_F32, .rank = 3, .shape = {1, 3, 4}},
                               .scores = {VKP_F32, .rank = 3, .shape = {1, 3, 3}}};
    const vkp_torchvision_nms_desc nms = {VKP_STATED(0.3), .post_nms_top_n = VKP_STATED(0)};
    expect(vkp_torchvision_nms(&nms, &list, &op, NULL), "torchvision.nms iou_threshold=0.3 post_nms_top_n=0");
    expect(vkp_torchvision_batched_nms(&nms, &list, &op, NULL),
           "torchvision.batched_nms iou_threshold=0.3 post_nms_top_n=0");
    expect(
        CALL(vkp_torchvision_dense_nms, dense, VKP_STATED(0), .box_format = VKP_CXCYWH, .selection.omit_boxes = true),
        "torchvision.dense_nms iou_threshold=0 box_format=cxcywh return_boxes=0");
    expect(CALL(vkp_onnx_non_max_suppression, dense, INT64_MAX, .score_threshold = VKP_STATED(0)),
           "onnx.non_max_suppression max_output_boxes_per_class=9223372036854775807 score_threshold=0");
    expect(CALL(vkp_darknet_nms, dense, VKP_STATED(0.45), .nms_kind = VKP_DARKNET_DIOU_NMS),
           "darknet.nms iou_threshold=0.45 nms_kind=diounms");
    expect(CALL(vkp_facenet_nms, list, VKP_STATED(0.7), VKP_FACENET_UNION), "facenet.nms threshold=0.7 method=Union");
    expect(CALL(vkp_torch_topk, map, VKP_STATED(5), .peak_kernel = 3), "torch.topk k=5 peak_kernel=3");
    assert_refused(vkp_torchvision_nms(&(vkp_torchvision_nms_desc){0}, &list, &op, &error), VKP_ERROR_PARAMETER);
    assert_refused(
        vkp_facenet_nms(&(vkp_facenet_nms_desc){VKP_STATED(0.7), .selection.reserved = {1}}, &list, &op, &error),
        VKP_ERROR_RESERVED_NOT_ZERO);
}

static void other_functions_make_their_operators(void **state) {
    (void)state;
    expect(CALL(vkp_darknet_maxpool, map, .stride = 2), "darknet.maxpool stride=2");
    expect(CALL(vkp_darknet_local_avgpool, map, .size = 3), "darknet.local_avgpool size=3");
    expect(vkp_darknet_avgpool(&map, &op, NULL), "darknet.avgpool");
    expect(CALL(vkp_acl_roi_pooling, whole_boxes, .pooled_width = 2, .pooled_height = 3),
           "acl.roi_pooling pooled_width=2 pooled_height=3");
    expect(CALL(vkp_cldnn_roi_pooling, boxes, .pooled_width = 2, .pooled_height = 3),
           "cldnn.roi_pooling pooled_width=2 pooled_height=3");
}

static void nnapi_structs_and_operands_agree(void **state) {
    (void)state;
    const vkp_nnapi_pool_desc pool = {.filter_width = 4,
                                      .filter_height = 3,
                                      .stride_width = 2,
                                      .stride_height = 1,
                                      .padding_right = 1,
                                      .padding_top = 2,
                                      .activation = VKP_NNAPI_FUSED_RELU6};
    const double pool_operands[] = {0, 1, 2, 0, 2, 1, 4, 3, 3, 1};
    const vkp_nnapi_roi_desc roi = {.output_height = 2, .output_width = 3, .height_ratio = 4, .width_ratio = 0.5F};
    vkp_op made[5];
    assert_int_equal(vkp_nnapi_max_pool_2d(&pool, &map, &made[0], NULL), VKP_OK);
    assert_int_equal(vkp_nnapi_average_pool_2d(&pool, &map, &made[1], NULL), VKP_OK);
    assert_int_equal(vkp_nnapi_l2_pool_2d(&pool, &map, &made[2], NULL), VKP_OK);
    assert_int_equal(vkp_nnapi_roi_pooling(&roi, &corners, &made[3], NULL), VKP_OK);
    assert_int_equal(vkp_nnapi_roi_align(&roi, &corners, &made[4], NULL), VKP_OK);
    const struct {
        const double *operands;
        uint32_t count;
        vkp_nnapi_operation_code code;
    } lists[] = {
        {pool_operands, 10, VKP_NNAPI_MAX_POOL_2D},
        {pool_operands, 10, VKP_NNAPI_AVERAGE_POOL_2D},
        {pool_operands, 10, VKP_NNAPI_L2_POOL_2D},
        {(const double[]){2, 3, 4, 0.5, 1}, 5, VKP_NNAPI_ROI_POOLING},
        {(const double[]){2, 3, 4, 0.5, 0, 0, 1}, 7, VKP_NNAPI_ROI_ALIGN},
    };
    for (size_t i = 0; i < VKP_COUNT(lists); ++i) {
        assert_int_equal(vkp_nnapi_operation(lists[i].code, lists[i].operands, lists[i].count, &corners, &op, NULL),
                         VKP_OK);
        assert_string_equal(vkp_op_label(&op), vkp_op_label(&made[i]));
    }
    assert_refused(vkp_nnapi_operation(VKP_NNAPI_MAX_POOL_2D, pool_operands, 9, &map, &op, &error),
                   VKP_ERROR_TENSOR_MISMATCH);
    assert_refused(vkp_nnapi_operation((vkp_nnapi_operation_code)2, pool_operands, 10, &map, &op, &error),
                   VKP_ERROR_UNKNOWN_ENUM);
}

static void bad_structs_are_refused(void **state) {
    (void)state;
    assert_refused(vkp_acl_pooling_validate(&(vkp_acl_pooling_desc){.global = true, .reserved[7] = 1}, &map, &error),
                   VKP_ERROR_RESERVED_NOT_ZERO);
    assert_refused(vkp_acl_pooling_validate(&(vkp_acl_pooling_desc){.global = true, .pool_type = (vkp_acl_pool_type)3},
                                            &map, &error),
                   VKP_ERROR_UNKNOWN_ENUM);
    assert_refused(vkp_darknet_maxpool(&(vkp_darknet_maxpool_desc){.total_padding.value = 1}, &map, &op, &error),
                   VKP_ERROR_PARAMETER);
    assert_refused(vkp_torch_spp(&(vkp_torch_spp_desc){.kernel_sizes.count = 12}, &map, &op, &error),
                   VKP_ERROR_PARAMETER);
    assert_refused(vkp_torch_spp(&(vkp_torch_spp_desc){.reverse = true}, &map, &op, &error), VKP_ERROR_PARAMETER);
}

static void acl_configures_an_empty_output(void **state) {
    (void)state;
    const vkp_acl_pooling_desc desc = {.pool_size_x = 2, .pool_size_y = 3};
    vkp_tensors tensors = {.input = vkp_tensor_2d(VKP_I16, VKP_NHWC, 1, 4, 6, 6)};
    tensors.input.fraction_bits = 9;
    assert_int_equal(vkp_acl_pooling_configure(&desc, &tensors, &op, NULL), VKP_OK);
    assert_true(tensors.output.type == VKP_I16 && tensors.output.layout == VKP_NHWC &&
                tensors.output.fraction_bits == 9);
    assert_memory_equal(tensors.output.shape, ((int64_t[]){1, 4, 4, 5}), 4 * sizeof(int64_t));
    assert_int_equal(vkp_acl_pooling_validate(&desc, &tensors, NULL), VKP_OK);
    assert_int_equal(vkp_acl_border_size(&op).right, 0);

    tensors.output.fraction_bits = 8;
    assert_refused(vkp_acl_pooling_validate(&desc, &tensors, &error), VKP_ERROR_TENSOR_MISMATCH);
    tensors.output = vkp_tensor_2d(VKP_I16, VKP_NCHW, 1, 4, 4, 5);
    assert_refused(vkp_acl_pooling_validate(&desc, &tensors, &error), VKP_ERROR_TENSOR_MISMATCH);

    const vkp_acl_roi_pooling_desc roi = {.pooled_width = 2, .pooled_height = 3};
    tensors = whole_boxes;
    assert_int_equal(vkp_acl_roi_pooling_configure(&roi, &tensors, &op, NULL), VKP_OK);
    assert_int_equal(tensors.output.shape[0]++, 3);
    assert_refused(vkp_acl_roi_pooling_validate(&roi, &tensors, &error), VKP_ERROR_TENSOR_MISMATCH);
}

static int64_t output_width(void) {
    return vkp_op_tensor(&op, VKP_OUTPUT).shape[3];
}

static void darknet_pads_unless_told_not_to(void **state) {
    (void)state;
    const vkp_tensors odd = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 13, 13)};
    expect(CALL(vkp_darknet_maxpool, odd, .size = 2, .stride = 2), "darknet.maxpool stride=2 size=2");
    assert_int_equal(output_width(), 7);
    expect(CALL(vkp_darknet_maxpool, odd, .size = 2, .stride = 2, .total_padding = VKP_STATED(0)),
           "darknet.maxpool stride=2 size=2 padding=0");
    assert_int_equal(output_width(), 6);
    expect(CALL(vkp_darknet_local_avgpool, odd, .size = 3), "darknet.local_avgpool size=3");
    assert_int_equal(output_width(), 13);
    expect(CALL(vkp_darknet_local_avgpool, odd, .size = 3, .total_padding = VKP_STATED(0)),
           "darknet.local_avgpool size=3 padding=0");
    assert_int_equal(output_width(), 11);
}

static void darknet_views_its_real_output(void **state) {
    (void)state;
    float output[1];
    vkp_darknet_image image;
    op = must_build("darknet.maxpool maxpool_depth=1 out_channels=3", "2x8x4x5");
    assert_int_equal(vkp_darknet_output_image(&op, output, &image, NULL), VKP_OK);
    assert_true(image.w == 5 && image.h == 4 && image.c == 3 && image.data == output);
    op = must_build("darknet.maxpool stride=2 antialiasing=1", "1x2x8x6");
    assert_int_equal(vkp_darknet_output_image(&op, NULL, &image, NULL), VKP_OK);
    assert_true(image.w == 3 && image.h == 4 && image.c == 2);
    op = must_build("darknet.maxpool layout=nhwc", "1x2x8x6");
    assert_refused(vkp_darknet_output_image(&op, output, &image, &error), VKP_ERROR_TENSOR_STRIDES);
    op = must_build("darknet.maxpool", "f16:1x2x8x6");
    assert_refused(vkp_darknet_output_image(&op, output, &image, &error), VKP_ERROR_TENSOR_TYPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(torch_functions_make_their_operators),
        cmocka_unit_test(torchvision_functions_make_their_operators),
        cmocka_unit_test(onnx_functions_make_their_operators),
        cmocka_unit_test(selection_functions_make_their_operators),
        cmocka_unit_test(other_functions_make_their_operators),
        cmocka_unit_test(nnapi_structs_and_operands_agree),
        cmocka_unit_test(bad_structs_are_refused),
        cmocka_unit_test(acl_configures_an_empty_output),
        cmocka_unit_test(darknet_pads_unless_told_not_to),
        cmocka_unit_test(darknet_views_its_real_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
