/* What a selection keeps feeds the next operator as it is. */
#include <math.h>
#include <string.h>

#include <vkpool/vkpool.h>

#include "support/draw.h"
#include "vulkan/host.h"
#include "vulkan/stored.h"

enum { PROPOSE, CROP, DETECT, STEPS };

typedef struct chain {
    vkp_ring ring;
    vkp_op ops[STEPS];
    vkp_binding_desc views[STEPS];
} chain;

static vkp_tensor place(chain *c, const char *name, vkp_buffer_view *view) {
    array values = vkp_stored_array("faster_rcnn", name);
    vkp_tensor tensor;
    assert_true(array_to_tensor(&values, VKP_NCHW, &tensor, &(failure){0}));
    *view = (vkp_buffer_view){c->ring.buffer, vkp_ring_take(&c->ring, array_bytes(&values)), array_bytes(&values)};
    memcpy(c->ring.bytes + view->offset, values.data, view->size);
    array_free(&values);
    return tensor;
}

static void place_results(chain *c, int step) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_tensor tensor = vkp_op_tensor(&c->ops[step], (vkp_role)role);
        if (vkp_op_access(&c->ops[step], (vkp_role)role) & VKP_ACCESS_WRITE) {
            const size_t bytes = vkp_tensor_bytes(&tensor);
            *vkp_binding_desc_at(&c->views[step], (vkp_role)role) =
                (vkp_buffer_view){c->ring.buffer, vkp_ring_take(&c->ring, bytes), bytes};
        }
    }
}

static void propose(chain *c) {
    vkp_binding_desc *views = &c->views[PROPOSE];
    vkp_tensors tensors = {.boxes = place(c, "proposals", &views->boxes)};
    tensors.scores = place(c, "objectness", &views->scores);
    tensors.classes = place(c, "levels", &views->classes);
    const vkp_torchvision_nms_desc desc = {.iou_threshold = VKP_STATED(0.7),
                                           .score_threshold = VKP_STATED(nextafterf(0.05F, 0)),
                                           .pre_nms_top_n = VKP_STATED(120),
                                           .post_nms_top_n = VKP_STATED(100)};
    EXPECT_OK(vkp_torchvision_batched_nms(&desc, &tensors, &c->ops[PROPOSE], &error));
    place_results(c, PROPOSE);
}

static void crop(chain *c) {
    static const char *const coarser[] = {"map1", "map2", "map3"};
    vkp_binding_desc *views = &c->views[CROP];
    vkp_tensors tensors = {.input = place(c, "map0", &views->input),
                           .boxes = vkp_op_tensor(&c->ops[PROPOSE], VKP_KEPT_BOXES)};
    for (int i = 0; i < COUNT(coarser); i++) {
        tensors.coarser[i] = place(c, coarser[i], &views->coarser[i]);
    }
    views->boxes = c->views[PROPOSE].kept_boxes;
    views->box_count = c->views[PROPOSE].kept_count;
    const vkp_torchvision_multiscale_roi_align_desc desc = {.output_size = VKP_LIST(7),
                                                            .scales = VKP_LIST(0.25F, 0.125F, 0.0625F, 0.03125F),
                                                            .sampling_ratio = 2,
                                                            .canonical_scale = 22};
    EXPECT_OK(vkp_torchvision_multiscale_roi_align(&desc, &tensors, &c->ops[CROP], &error));
    EXPECT_OK(vkp_op_count_boxes(&c->ops[CROP], VKP_UNUSED_ROWS_KEEP, &error));
    place_results(c, CROP);
}

static void skip_background(vkp_tensor *tensor, int64_t class_elements, vkp_buffer_view *view) {
    tensor->strides[0] = tensor->shape[1]-- * class_elements;
    tensor->strides[1] = class_elements;
    tensor->strides[2] = tensor->rank - 2;
    view->offset += sizeof(float) * (size_t)class_elements;
    view->size -= sizeof(float) * (size_t)class_elements;
}

/* The box head's results are stored. Its rows' images are the first column of the kept proposals. */
static void detect(chain *c) {
    vkp_binding_desc *views = &c->views[DETECT];
    vkp_tensors tensors = {.boxes = place(c, "class_boxes", &views->boxes)};
    tensors.scores = place(c, "class_scores", &views->scores);
    skip_background(&tensors.boxes, 4, &views->boxes);
    skip_background(&tensors.scores, 1, &views->scores);
    tensors.batch_indices =
        (vkp_tensor){.type = VKP_F32, .rank = 1, .shape = {tensors.scores.shape[0]}, .strides = {5}};
    views->batch_indices = c->views[PROPOSE].kept_boxes;
    views->box_count = c->views[PROPOSE].kept_count;
    const vkp_torchvision_dense_nms_desc desc = {.iou_threshold = VKP_STATED(0.5),
                                                 .score_threshold = VKP_STATED(0.3),
                                                 .post_nms_top_n = VKP_STATED(60),
                                                 .multi_label = true,
                                                 .selection.images = 2};
    EXPECT_OK(vkp_torchvision_dense_nms(&desc, &tensors, &c->ops[DETECT], &error));
    EXPECT_OK(vkp_op_count_boxes(&c->ops[DETECT], VKP_UNUSED_ROWS_KEEP, &error));
    place_results(c, DETECT);
}

static void run_in_one_command_buffer(const vkp_host *host, const chain *c) {
    vkp_plan *plans[STEPS];
    vkp_binding *bindings[STEPS];
    const vkp_frame frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_frame_begin(&frame);
    for (int step = 0; step < STEPS; step++) {
        EXPECT_OK(vkp_plan_create(host->context, &(vkp_plan_desc){&c->ops[step], .offset_alignment = 4}, &plans[step],
                                  &error));
        bindings[step] = vkp_rig_bind(plans[step], &c->views[step]);
        const vkp_plan_info *info = vkp_plan_get_info(plans[step]);
        const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                         info->accesses};
        vkCmdPipelineBarrier(frame.commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, info->stages, 0, 1, &barrier, 0,
                             NULL, 0, NULL);
        EXPECT_OK(vkp_cmd_run(frame.commands, bindings[step], NULL, &error));
    }
    vkp_frame_finish(&frame);
    vkp_frame_free(&frame);
    for (int step = 0; step < STEPS; step++) {
        vkp_binding_destroy(bindings[step]);
        vkp_plan_destroy(plans[step]);
    }
}

static vkp_block result(chain *c, int step, vkp_role role) {
    return (vkp_block){vkp_op_tensor(&c->ops[step], role), .bytes = c->ring.bytes,
                       .start = vkp_binding_desc_at(&c->views[step], role)->offset};
}

static void compare(chain *c, int step, vkp_role role, const char *name, double shift, double bound) {
    const vkp_block got = result(c, step, role), count = result(c, step == DETECT ? DETECT : PROPOSE, VKP_KEPT_COUNT);
    array expected = vkp_stored_array("faster_rcnn", name);
    assert_int_equal(vkp_block_get(&count, 0), expected.shape[0]);
    for (size_t i = 0; i < expected.count; i++) {
        const double value = vkp_block_get(&got, (int64_t)i) + shift;
        if (!(fabs(value - array_get(&expected, i)) <= bound)) {
            vkp_test_fail("%s: element %zu is %.9g, but torchvision's is %.9g", name, i, value,
                          array_get(&expected, i));
        }
    }
    array_free(&expected);
}

static void faster_rcnn_gives_torchvisions_numbers(void **state) {
    const vkp_host *host = *state;
    chain c = {vkp_ring_make(&host->handles, 1 << 20)};
    propose(&c);
    crop(&c);
    detect(&c);
    run_in_one_command_buffer(host, &c);
    compare(&c, PROPOSE, VKP_KEPT_BOXES, "kept_proposals", 0, 0);
    compare(&c, CROP, VKP_OUTPUT, "crops", 0, 2 * 0x1p-17); /* The manual's bound on samples of values up to 1. */
    compare(&c, DETECT, VKP_KEPT_BOXES, "detections", 0, 0);
    compare(&c, DETECT, VKP_KEPT_SCORES, "scores", 0, 0);
    compare(&c, DETECT, VKP_KEPT_CLASSES, "labels", 1, 0);
    vkp_ring_free(&c.ring);
}

static void kept_boxes_have_the_form_of_every_upright_roi_operator(void **state) {
    (void)state;
    vkp_rng numbers = vkp_draw_numbers("forms");
    const uint64_t first = vkp_draw_number(&numbers);
    int forms = 0;
    for (int i = 0; i < 4 * vkp_draw_kinds(); i++) {
        const vkp_op roi = vkp_draw_trial(first + (uint64_t)i).forward;
        const vkp_tensor boxes = vkp_op_tensor(&roi, VKP_BOXES), images = vkp_op_tensor(&roi, VKP_BATCH_INDICES);
        if (vkp_op_access(&roi, VKP_INPUT) == VKP_ACCESS_NONE || boxes.rank == 0 || boxes.shape[1] == 6) {
            continue;
        }
        const vkp_tensors tensors = {.boxes = vkp_tensor_boxes(VKP_F32, boxes.shape[0], 4),
                                     .scores = {VKP_F32, .rank = 1, .shape = {boxes.shape[0]}},
                                     .kept_boxes = boxes,
                                     .kept_batch_indices = images};
        vkp_op op;
        EXPECT_OK(vkp_torchvision_nms(&(vkp_torchvision_nms_desc){VKP_STATED(0.5)}, &tensors, &op, &error));
        const vkp_tensor kept[] = {vkp_op_tensor(&op, VKP_KEPT_BOXES), vkp_op_tensor(&op, VKP_KEPT_BATCH_INDICES)};
        assert_memory_equal(&kept[0], &boxes, sizeof boxes);
        assert_memory_equal(&kept[1], &images, sizeof images);
        forms++;
    }
    assert_true(forms > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {HOST_TEST(faster_rcnn_gives_torchvisions_numbers),
                                       cmocka_unit_test(kept_boxes_have_the_form_of_every_upright_roi_operator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
