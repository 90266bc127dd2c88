/* What a capture and the profiler say of a run. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <vkpool/vkpool.h>

#include "vulkan/picture.h"
#include "vulkan/spy.h"

#define RING_BYTES 65536

typedef struct recording {
    vkp_ring ring;
    vkp_frame frame;
    vkp_profiler *profiler;
    vkp_plan *plan;
    vkp_binding *binding;
} recording;

static recording start(vkp_host *host, vkp_plan_desc desc) {
    vkp_host_import_spied(host, (vkp_context_desc){0});
    recording r = {.ring = vkp_ring_make(&host->handles, RING_BYTES),
                   .frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    memset(r.ring.bytes, 0, RING_BYTES);
    EXPECT_OK(vkp_profiler_create(host->context, 2, &r.profiler, &error));
    EXPECT_OK(vkp_plan_create(host->context, &desc, &r.plan, &error));
    EXPECT_OK(vkp_binding_create(r.plan, &r.binding, &error));
    vkp_frame_begin(&r.frame);
    EXPECT_OK(vkp_cmd_reset_profiler(r.frame.commands, r.profiler, &error));
    return r;
}

static void stop(const recording *r) {
    vkp_binding_destroy(r->binding);
    vkp_plan_destroy(r->plan);
    vkp_profiler_destroy(r->profiler);
    vkp_frame_free(&r->frame);
    vkp_ring_free(&r->ring);
}

static vkp_buffer_view view_at(const recording *r, VkDeviceSize offset) {
    return (vkp_buffer_view){r->ring.buffer, offset, RING_BYTES - offset};
}

static void expect_in_labels(const char *part) {
    if (!strstr(vkp_spy.labels, part)) {
        fail_msg("%s lacks %s", vkp_spy.labels, part);
    }
}

static vkp_op halving(vkp_tensor input) {
    return vkp_trial_make("torch.max_pool kernel_size=2", &(vkp_tensors){.input = input}).op;
}

static void labels_nest_as_scope_run_and_pass(void **state) {
    vkp_tensor slice = vkp_tensor_2d(VKP_F16, VKP_NCHW, 1, 2, 4, 6);
    memcpy(slice.strides, (int64_t[]){200, 64, 8, 1}, sizeof(int64_t[4]));
    const vkp_op op = halving(slice);
    const recording r = start(*state, (vkp_plan_desc){.op = &op, .name = "pool%s", .kernel = "generic"});
    const vkp_binding_desc views = {.input = view_at(&r, 48), .output = view_at(&r, 1040)};
    EXPECT_OK(vkp_binding_update(r.binding, &views, &error));
    uint32_t scope = 0;
    EXPECT_OK(vkp_cmd_begin_scope(r.frame.commands, r.profiler, "stage%d", &scope, &error));
    EXPECT_OK(vkp_cmd_run(r.frame.commands, r.binding, &(vkp_run_options){.profiler = r.profiler}, &error));
    uint32_t refused = 0;
    EXPECT_ERROR(VKP_ERROR_LIMIT, vkp_cmd_begin_scope(r.frame.commands, r.profiler, "third", &refused, &error));
    EXPECT_OK(vkp_cmd_end_scope(r.frame.commands, r.profiler, scope, &error));
    assert_string_equal(vkp_spy.labels,
                        "{stage%d{pool%s: torch.max_pool kernel_size=2 layout=nchw type=f16 | 1x2x4x6 -> 1x2x2x3 | "
                        "input f16 1x2x4x6 strides 200,64,8,1 offset 48; "
                        "output f16 1x2x2x3 strides 12,6,3,1 offset 1040{window_generic (buffer to buffer)}}}");
    vkp_frame_finish(&r.frame);
    stop(&r);
}

static recording start_halving(vkp_host *host) {
    const vkp_op op = halving(vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 2, 2));
    const recording r = start(host, (vkp_plan_desc){.op = &op});
    const vkp_binding_desc views = {.input = view_at(&r, 0), .output = view_at(&r, 1024)};
    EXPECT_OK(vkp_binding_update(r.binding, &views, &error));
    return r;
}

/* Otherwise it would close a label of the host's. */
static void only_an_open_scope_can_end(void **state) {
    const recording r = start_halving(*state);
    uint32_t scope = 0;
    EXPECT_OK(vkp_cmd_run(r.frame.commands, r.binding, &(vkp_run_options){.profiler = r.profiler}, &error));
    vkp_spy.labels[0] = '\0';
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_cmd_end_scope(r.frame.commands, r.profiler, 0, &error));
    EXPECT_OK(vkp_cmd_begin_scope(r.frame.commands, r.profiler, NULL, &scope, &error));
    EXPECT_OK(vkp_cmd_end_scope(r.frame.commands, r.profiler, scope, &error));
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_cmd_end_scope(r.frame.commands, r.profiler, scope, &error));
    assert_string_equal(vkp_spy.labels, "{}");
    vkp_frame_finish(&r.frame);
    stop(&r);
}

static void a_long_name_is_cut_between_characters(void **state) {
    enum { KEPT = VKP_NAME_SIZE - 2 };
    char name[1001] = {0}, expected[3 * VKP_NAME_SIZE];
    for (size_t i = 0; i + 1 < sizeof name; i++) {
        name[i] = "\xc3\xa9"[i % 2];
    }
    const recording r = start_halving(*state);
    uint32_t scope = 0;
    EXPECT_OK(vkp_cmd_begin_scope(r.frame.commands, r.profiler, name, &scope, &error));
    EXPECT_OK(vkp_cmd_run(r.frame.commands, r.binding, &(vkp_run_options){.label = name}, &error));
    EXPECT_OK(vkp_cmd_end_scope(r.frame.commands, r.profiler, scope, &error));
    (void)snprintf(expected, sizeof expected, "{%.*s{%.*s: torch.max_pool", KEPT, name, KEPT, name);
    expect_in_labels(expected);
    expect_in_labels("offset 1024{");
    vkp_frame_finish(&r.frame);
    stop(&r);
}

static void a_label_gives_an_image_and_follows_a_resize(void **state) {
    const vkp_op largest = halving(vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 8, 12));
    const vkp_op smaller = halving(vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, 4, 6));
    const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
    const recording r = start(*state, (vkp_plan_desc){.op = &largest, .resizable = true, .input_image = {format}});
    const VkExtent2D size = {12, 8};
    const vkp_picture picture = vkp_picture_make(*state, format, size, 0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    vkp_binding_desc views = {.input_image = {.view = picture.view, .size = size}, .output = view_at(&r, 16)};
    EXPECT_OK(vkp_binding_update(r.binding, &views, &error));
    views.op = &smaller;
    views.input_image.active.offset = (VkOffset2D){3, 1};
    views.output = view_at(&r, 32);
    EXPECT_OK(vkp_binding_update(r.binding, &views, &error));
    EXPECT_OK(vkp_cmd_run(r.frame.commands, r.binding, NULL, &error));
    expect_in_labels(
        "| input VK_FORMAT_B8G8R8A8_UNORM 1x4x4x6 at 3,1; output f32 1x4x2x3 strides 24,1,12,4 offset 32{");
    vkp_frame_finish(&r.frame);
    vkp_picture_free(&picture);
    stop(&r);
}

/* The count arrives after the recording, as one that the device makes does. */
static void expect_bytes(vkp_host *host, vkp_op op, uint64_t fixed, uint64_t of_row, uint64_t rows) {
    const recording r = start(host, (vkp_plan_desc){.op = &op});
    vkp_binding_desc views = {0};
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        *vkp_binding_desc_at(&views, (vkp_role)role) = view_at(&r, 2048 * (VkDeviceSize)role);
    }
    EXPECT_OK(vkp_binding_update(r.binding, &views, &error));
    uint32_t live = 0;
    const vkp_run_options options = {.profiler = r.profiler, .live_count = &live};
    EXPECT_OK(vkp_cmd_run(r.frame.commands, r.binding, &options, &error));
    vkp_frame_finish(&r.frame);
    for (live = 0; live <= rows + 1; live++) {
        vkp_timing timing;
        EXPECT_OK(vkp_profiler_read(r.profiler, &timing, 1, &(uint32_t){0}, &error));
        assert_int_equal(timing.bytes_moved, fixed + of_row * (live < rows ? live : rows));
        assert_int_equal(lround(timing.gigabytes_per_second * timing.microseconds * 1000), timing.bytes_moved);
    }
    assert_int_equal(vkp_plan_get_info(r.plan)->bytes_moved, fixed + of_row * rows);
    stop(&r);
}

static vkp_op counted(const char *problem, vkp_tensors tensors, vkp_unused_rows unused_rows) {
    vkp_op op = vkp_trial_make(problem, &tensors).op;
    EXPECT_OK(vkp_op_count_boxes(&op, unused_rows, &error));
    return op;
}

static void bytes_follow_the_live_count(void **state) {
    enum { ROWS = 6, COUNTER = 4, MAP = 2 * 4 * 4 * 4, BOX = 5 * 4, CROP = 2 * 2 * 2 * 4 };
    const char *crop = "torchvision.roi_align output_size=2";
    const vkp_tensors boxes = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 2, 4, 4),
                               .boxes = vkp_tensor_boxes(VKP_F32, ROWS, 5)};
    vkp_op op = counted(crop, boxes, VKP_UNUSED_ROWS_KEEP);
    expect_bytes(*state, op, COUNTER + MAP, BOX + CROP, ROWS);
    EXPECT_OK(vkp_op_backward(&op, NULL, &op, &error));
    expect_bytes(*state, op, COUNTER + MAP, BOX + CROP, ROWS);
    expect_bytes(*state, counted(crop, boxes, VKP_UNUSED_ROWS_ZERO), COUNTER + MAP + ROWS * CROP, BOX, ROWS);

    const vkp_tensors images = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, ROWS, 2, 4, 4)};
    op = counted("torch.max_pool kernel_size=2", images, VKP_UNUSED_ROWS_KEEP);
    expect_bytes(*state, op, COUNTER, MAP + CROP, ROWS);

    /* A box and a score are read; an index, a box and a score may be kept. */
    const vkp_tensors candidates = {.boxes = vkp_tensor_boxes(VKP_F32, ROWS, 4),
                                    .scores = {.type = VKP_F32, .rank = 1, .shape = {ROWS}}};
    op = counted("torchvision.nms iou_threshold=0.5", candidates, VKP_UNUSED_ROWS_KEEP);
    expect_bytes(*state, op, COUNTER + 8, (16 + 4) + (8 + BOX + 4), ROWS);
}

static void a_live_count_needs_a_counted_operator(void **state) {
    const recording r = start_halving(*state);
    const vkp_run_options options = {.profiler = r.profiler, .live_count = &(uint32_t){1}};
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_cmd_run(r.frame.commands, r.binding, &options, &error));
    assert_string_equal(vkp_spy.labels, "");
    vkp_frame_finish(&r.frame);
    stop(&r);
}

#define LABELLED_TEST(test) cmocka_unit_test_prestate_setup_teardown(test, vkp_host_setup, vkp_host_teardown, &kind)

int main(void) {
    vkp_host_kind kind = HOST_FULL;
    const struct CMUnitTest tests[] = {
        LABELLED_TEST(labels_nest_as_scope_run_and_pass),
        LABELLED_TEST(only_an_open_scope_can_end),
        LABELLED_TEST(a_long_name_is_cut_between_characters),
        LABELLED_TEST(a_label_gives_an_image_and_follows_a_resize),
        LABELLED_TEST(a_live_count_needs_a_counted_operator),
        HOST_TEST(bytes_follow_the_live_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
