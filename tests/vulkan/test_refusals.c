/* Descriptions that break a rule are refused, with the rule's identifier, before anything is recorded. */
#include <string.h>

#include "vulkan/picture.h"
#include "vulkan/spy.h"

static const vkp_op not_an_op;

static void refuse_context(vkp_error_id id, vkp_context_desc desc) {
    vkp_context *context = (vkp_context *)&desc;
    EXPECT_ERROR(id, vkp_context_create(&desc, &context, &error));
    assert_null(context);
}

static void refuse_host(vkp_error_id id, vkp_host_device host) {
    refuse_context(id, (vkp_context_desc){.host = &host});
}

static void contexts(void **state) {
    const vkp_host *host = *state;
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_context_create(NULL, NULL, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_list_devices(NULL, 1, &(uint32_t){0}, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_recommend_features(NULL, &(vkp_recommendation){0}, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_context_save_cache(host->context, NULL, NULL, &error));
    refuse_context(VKP_ERROR_RESERVED_NOT_ZERO, (vkp_context_desc){.reserved[31] = 1});
    refuse_context(VKP_ERROR_UNKNOWN_ENUM, (vkp_context_desc){.validation = 64});
    refuse_context(VKP_ERROR_NULL_ARGUMENT, (vkp_context_desc){.saved_cache_size = 9});
    refuse_context(VKP_ERROR_NULL_ARGUMENT, (vkp_context_desc){.allocation_callbacks = &(VkAllocationCallbacks){0}});
    refuse_context(VKP_ERROR_PARAMETER, (vkp_context_desc){.caps.max_invocations = 127});
    refuse_context(VKP_ERROR_PARAMETER, (vkp_context_desc){.caps.max_buffers = 3});
    refuse_context(VKP_ERROR_PARAMETER, (vkp_context_desc){.caps.offset_alignment = 48});
    refuse_context(VKP_ERROR_PARAMETER, (vkp_context_desc){.host = &host->handles, .device = "0"});

    vkp_host_device wrong[5];
    for (int i = 0; i < COUNT(wrong); i++) {
        wrong[i] = host->handles;
    }
    wrong[0].device = NULL;
    refuse_host(VKP_ERROR_NULL_ARGUMENT, wrong[0]);
    wrong[1].queue_family = 99;
    refuse_host(VKP_ERROR_PARAMETER, wrong[1]);
    wrong[2].features = 1U << 20;
    refuse_host(VKP_ERROR_UNKNOWN_ENUM, wrong[2]);
    wrong[3].api_version = VK_API_VERSION_1_0;
    refuse_host(VKP_ERROR_DEVICE_LIMIT, wrong[3]);
    wrong[4].reserved[0] = 1;
    refuse_host(VKP_ERROR_RESERVED_NOT_ZERO, wrong[4]);
}

static void refuse_plan(const vkp_host *host, vkp_error_id id, vkp_plan_desc desc) {
    vkp_plan *plan = (vkp_plan *)&desc;
    EXPECT_ERROR(id, vkp_plan_create(host->context, &desc, &plan, &error));
    assert_null(plan);
}

static vkp_op op_on(const char *problem, vkp_type type, int64_t images, int64_t channels, int64_t side) {
    return vkp_trial_on(problem, vkp_tensor_2d(type, VKP_NCHW, images, channels, side, side), 3).op;
}

#define POOL "torch.max_pool kernel_size=2"
#define CROP "torchvision.roi_align output_size=2"

static void plans(void **state) {
    vkp_host *host = *state;
    const vkp_op pool = op_on(POOL, VKP_F32, 1, 4, 8);
    const vkp_op crop = op_on(CROP, VKP_F32, 1, 1, 64);
    vkp_op backward;
    EXPECT_OK(vkp_op_backward(&pool, NULL, &backward, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT,
                 vkp_plan_create(NULL, &(vkp_plan_desc){.op = &pool}, &(vkp_plan *){0}, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_binding_create(NULL, &(vkp_binding *){0}, &error));
    refuse_plan(host, VKP_ERROR_NULL_ARGUMENT, (vkp_plan_desc){0});
    refuse_plan(host, VKP_ERROR_NOT_AN_OPERATOR, (vkp_plan_desc){.op = &not_an_op});
    refuse_plan(host, VKP_ERROR_RESERVED_NOT_ZERO, (vkp_plan_desc){.op = &pool, .reserved[5] = 1});
    refuse_plan(host, VKP_ERROR_PARAMETER, (vkp_plan_desc){.op = &pool, .offset_alignment = 12});
    refuse_plan(host, VKP_ERROR_PARAMETER_UNSUPPORTED, (vkp_plan_desc){.op = &pool, .kernel = "no such kernel"});
    refuse_plan(host, VKP_ERROR_REGION, (vkp_plan_desc){.op = &backward, .regions = true});
    refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &backward, .input_image.format = VK_FORMAT_R32_SFLOAT});

    vkp_host_import(host, (vkp_context_desc){.caps.max_range = 4096});
    refuse_plan(host, VKP_ERROR_DEVICE_LIMIT, (vkp_plan_desc){.op = &crop});
}

static void the_most_boxes_are_those_of_the_limits_page(void **state) {
    vkp_host *host = *state;
    vkp_host_import(host, (vkp_context_desc){.caps = vkp_minimum_limits()});
    const vkp_tensor map = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, 8, 8);
    const vkp_op most = vkp_trial_on(CROP, map, 2097146).op, more = vkp_trial_on(CROP, map, 2097151).op;
    vkp_plan *plan = NULL;
    EXPECT_OK(vkp_plan_create(host->context, &(vkp_plan_desc){.op = &most}, &plan, &error));
    vkp_plan_destroy(plan);
    refuse_plan(host, VKP_ERROR_DEVICE_LIMIT, (vkp_plan_desc){.op = &more});
}

static void plans_with_images(void **state) {
    const vkp_host *host = *state;
    const vkp_image_desc colour = {.format = VK_FORMAT_R8G8B8A8_UNORM};
    const vkp_op pool = op_on(POOL, VKP_F32, 1, 4, 8);
    const vkp_op unfit[] = {op_on(POOL, VKP_F32, 1, 5, 8), op_on(POOL, VKP_F32, 2, 4, 8), op_on(POOL, VKP_U8, 1, 4, 8),
                            op_on("torch.max_unpool kernel_size=2", VKP_F32, 1, 4, 8),
                            vkp_trial_on(POOL, (vkp_tensor){.type = VKP_F32, .rank = 3, .shape = {1, 1, 8}}, 0).op};
    for (int i = 0; i < COUNT(unfit); i++) {
        refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &unfit[i], .input_image = colour});
        refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &unfit[i], .output_image = colour});
    }
    const VkFormat unreadable[] = {VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R32_SINT, (VkFormat)123456};
    for (int i = 0; i < COUNT(unreadable); i++) {
        refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &pool, .input_image.format = unreadable[i]});
    }
    const VkFormat must_say_which_values[] = {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB};
    for (int i = 0; i < COUNT(must_say_which_values); i++) {
        refuse_plan(host, VKP_ERROR_IMAGE,
                    (vkp_plan_desc){.op = &pool, .input_image.format = must_say_which_values[i]});
    }
    const vkp_op crop = op_on(CROP, VKP_F32, 1, 4, 8);
    refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &pool, .output_image.format = VK_FORMAT_R8G8B8A8_SRGB});
    refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &pool, .output_image.format = VK_FORMAT_R32_SFLOAT});
    refuse_plan(host, VKP_ERROR_IMAGE, (vkp_plan_desc){.op = &crop, .output_image = {colour.format, true}});
}

/* A binding that works, and a command buffer that is being recorded. */
typedef struct bench {
    vkp_ring ring;
    vkp_plan *plan;
    vkp_binding *binding;
    vkp_binding_desc good;
    vkp_frame frame;
} bench;

static bench open_bench(vkp_host *host, vkp_plan_desc desc) {
    vkp_host_import_spied(host, (vkp_context_desc){0});
    vkp_spy.empties_shaders = true;
    bench b = {.ring = vkp_ring_make(&host->handles, 1 << 16),
               .frame = vkp_frame_make(host, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    b.good = (vkp_binding_desc){.input = {b.ring.buffer, 0, 4096},
                                .output = {b.ring.buffer, 8192, 4096},
                                .scratch = {b.ring.buffer, 16384, 4096}};
    EXPECT_OK(vkp_plan_create(host->context, &desc, &b.plan, &error));
    EXPECT_OK(vkp_binding_create(b.plan, &b.binding, &error));
    vkp_frame_begin(&b.frame);
    return b;
}

static void close_bench(const bench *b) {
    assert_int_equal(vkp_spy.commands, 0);
    vkp_frame_free(&b->frame);
    vkp_binding_destroy(b->binding);
    vkp_plan_destroy(b->plan);
    vkp_ring_free(&b->ring);
}

/* The failed update must also end the use of the memory of the one before. */
static void refuse_update(const bench *b, vkp_error_id id, const vkp_binding_desc *desc) {
    EXPECT_OK(vkp_binding_update(b->binding, &b->good, &error));
    EXPECT_ERROR(id, vkp_binding_update(b->binding, desc, &error));
    EXPECT_ERROR(VKP_ERROR_MEMORY_MISSING, vkp_cmd_run(b->frame.commands, b->binding, NULL, &error));
}

#define REFUSE_CHANGE(b, id, member, value)                                                                            \
    do {                                                                                                               \
        vkp_binding_desc changed = (b).good;                                                                           \
        changed.member = (value);                                                                                      \
        refuse_update(&(b), (id), &changed);                                                                           \
    } while (0)

static void buffers(void **state) {
    const vkp_op op = op_on("darknet.maxpool size=2 stride=2 antialiasing=1", VKP_F32, 1, 4, 8);
    const vkp_op smaller = op_on("darknet.maxpool size=2 stride=2 antialiasing=1", VKP_F32, 1, 4, 6);
    const bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .host_scratch = true});
    EXPECT_ERROR(VKP_ERROR_MEMORY_MISSING, vkp_cmd_run(b.frame.commands, b.binding, NULL, &error));
    refuse_update(&b, VKP_ERROR_NULL_ARGUMENT, NULL);
    REFUSE_CHANGE(b, VKP_ERROR_RESERVED_NOT_ZERO, reserved[0], 1);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISSING, input.buffer, VK_NULL_HANDLE);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISSING, scratch.buffer, VK_NULL_HANDLE);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, input.size, 1023);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, input.size, 0);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, output.size, VK_WHOLE_SIZE);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, scratch.size, 0);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, scratch.size, 4);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, output.offset, b.ring.size - 240);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_TOO_SMALL, output.offset, UINT64_MAX - 15);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISALIGNED, input.offset, 8);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISALIGNED, scratch.offset, 16388);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_OVERLAP, output.offset, 1008);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_OVERLAP, scratch.offset, 8192);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_OVERLAP, scratch.offset, 0);
    REFUSE_CHANGE(b, VKP_ERROR_RESIZE, op, &smaller);
    REFUSE_CHANGE(b, VKP_ERROR_NOT_AN_OPERATOR, op, &not_an_op);
    close_bench(&b);
}

static void resizing(void **state) {
    const vkp_op op = op_on(POOL, VKP_F32, 1, 4, 8);
    const vkp_op others[] = {op_on(POOL, VKP_F32, 1, 4, 10),
                             op_on(POOL, VKP_F32, 2, 4, 4),
                             op_on(POOL, VKP_F16, 1, 4, 8),
                             op_on("torch.avg_pool kernel_size=2", VKP_F32, 1, 4, 8),
                             op_on(POOL " return_indices=1", VKP_F32, 1, 4, 8),
                             op_on(CROP, VKP_F32, 1, 4, 8)};
    const bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .resizable = true, .offset_alignment = 1});
    for (int i = 0; i < COUNT(others); i++) {
        REFUSE_CHANGE(b, VKP_ERROR_RESIZE, op, &others[i]);
    }
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISALIGNED, input.offset, 2);
    close_bench(&b);
}

static void resizing_to_a_larger_output(void **state) {
    const char *const problems[][2] = {
        {"torch.adaptive_avg_pool output_size=2", "torch.adaptive_avg_pool output_size=3"},
        {"torch.interpolate size=2 letterbox=4", "torch.interpolate size=3 letterbox=4"},
        {"torchvision.roi_pool output_size=3", "torchvision.roi_pool output_size=2,4"}};
    for (int i = 0; i < COUNT(problems); i++) {
        const vkp_op op = op_on(problems[i][0], VKP_F32, 1, 4, 8), larger = op_on(problems[i][1], VKP_F32, 1, 4, 8);
        bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .resizable = true});
        b.good.boxes = (vkp_buffer_view){b.ring.buffer, 4096, 4096};
        REFUSE_CHANGE(b, VKP_ERROR_RESIZE, op, &larger);
        close_bench(&b);
    }
}

static void images(void **state) {
    const vkp_op op = op_on(POOL, VKP_F32, 1, 1, 8);
    const vkp_image_desc format = {.format = VK_FORMAT_R32_SFLOAT};
    const VkExtent2D size = {16, 8};
    const vkp_picture picture = vkp_picture_make(*state, format.format, size, 0, VK_IMAGE_LAYOUT_GENERAL);
    bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .input_image = format, .output_image = format});
    b.good.input_image = (vkp_image_view){.view = picture.view, .layout = VK_IMAGE_LAYOUT_GENERAL, .size = size};
    b.good.output_image = (vkp_image_view){.view = picture.view, .active.offset.x = 8, .size = size};
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_MISSING, input_image.view, VK_NULL_HANDLE);
    REFUSE_CHANGE(b, VKP_ERROR_MEMORY_OVERLAP, output_image.active.offset.x, 7);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, output_image.active.offset.x, 13);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, output_image.active.offset.y, INT32_MAX);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.active.offset.y, -1);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.active.extent, size);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.size, (VkExtent2D){0});
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, output_image.size, (VkExtent2D){0});
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.size.height, 7);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.layout, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, output_image.layout, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    close_bench(&b);
    vkp_picture_free(&picture);
}

static void layers(void **state) {
    const vkp_op op = op_on(POOL, VKP_F32, 3, 1, 8);
    const vkp_image_desc format = {.format = VK_FORMAT_R32_SFLOAT, .array = true};
    const VkExtent2D size = {8, 8};
    const vkp_picture picture = vkp_picture_make(*state, format.format, size, 3, VK_IMAGE_LAYOUT_GENERAL);
    bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .input_image = format});
    b.good.input_image = (vkp_image_view){picture.view, VK_IMAGE_LAYOUT_GENERAL, .size = size, .layers = 3};
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.layers, 2);
    REFUSE_CHANGE(b, VKP_ERROR_IMAGE, input_image.layers, 0);
    close_bench(&b);
    vkp_picture_free(&picture);
}

static void refuse_run(const bench *b, vkp_error_id id, vkp_run_options options) {
    EXPECT_ERROR(id, vkp_cmd_run(b->frame.commands, b->binding, &options, &error));
}

static void regions(void **state) {
    const vkp_op op = op_on(POOL, VKP_F32, 1, 4, 8);
    const vkp_region wrong[] = {
        {.end = {1, 4, 4, 5}}, {.begin = {0, -1}, .end = {1, 4, 4, 4}}, {.begin = {0, 3}, .end = {1, 2, 4, 4}}};
    bench b = open_bench(*state, (vkp_plan_desc){.op = &op, .regions = true});
    EXPECT_OK(vkp_binding_update(b.binding, &b.good, &error));
    for (int i = 0; i < COUNT(wrong); i++) {
        refuse_run(&b, VKP_ERROR_REGION, (vkp_run_options){.region = &wrong[i]});
    }
    close_bench(&b);
    b = open_bench(*state, (vkp_plan_desc){.op = &op});
    EXPECT_OK(vkp_binding_update(b.binding, &b.good, &error));
    refuse_run(&b, VKP_ERROR_REGION, (vkp_run_options){.region = &(vkp_region){.end = {1, 4, 4, 4}}});
    close_bench(&b);
}

static void recording_and_profilers(void **state) {
    const vkp_host *host = *state;
    const vkp_op op = op_on(POOL, VKP_F32, 1, 4, 8);
    const bench b = open_bench(*state, (vkp_plan_desc){.op = &op});
    vkp_profiler *own = NULL;
    vkp_profiler *foreign = NULL;
    EXPECT_OK(vkp_binding_update(b.binding, &b.good, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_cmd_run(NULL, b.binding, NULL, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_cmd_run(b.frame.commands, NULL, NULL, &error));
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_profiler_create(host->context, 0, &own, &error));
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_profiler_create(host->context, 65537, &own, &error));
    EXPECT_OK(vkp_profiler_create(host->context, 1, &own, &error));
    EXPECT_OK(vkp_profiler_create(host->rig->context, 1, &foreign, &error));
    refuse_run(&b, VKP_ERROR_RESERVED_NOT_ZERO, (vkp_run_options){.reserved[0] = 1});
    refuse_run(&b, VKP_ERROR_PARAMETER, (vkp_run_options){.profiler = own});
    refuse_run(&b, VKP_ERROR_PARAMETER, (vkp_run_options){.profiler = foreign});
    EXPECT_OK(vkp_cmd_reset_profiler(b.frame.commands, own, &error));
    EXPECT_ERROR(VKP_ERROR_PARAMETER, vkp_cmd_end_scope(b.frame.commands, own, 0, &error));
    assert_int_equal(vkp_spy.commands, 0);
    EXPECT_OK(vkp_cmd_run(b.frame.commands, b.binding, &(vkp_run_options){.profiler = own}, &error));
    vkp_spy.commands = 0;
    refuse_run(&b, VKP_ERROR_LIMIT, (vkp_run_options){.profiler = own});
    close_bench(&b);
    vkp_profiler_destroy(foreign);
    vkp_profiler_destroy(own);
}

static void calls_that_submit(void **state) {
    const vkp_host *host = *state;
    vkp_context *with_queue = host->rig->context;
    const vkp_op op = op_on(POOL, VKP_F32, 1, 1, 2);
    float values[6] = {0};
    vkp_buffer *buffer = NULL;
    const vkp_array input = VKP_ARRAY(values);
    const struct {
        vkp_error_id id;
        vkp_array output;
    } outputs[] = {{VKP_ERROR_MEMORY_MISSING, {NULL, 0}},
                   {VKP_ERROR_MEMORY_TOO_SMALL, {values + 4, 3}},
                   {VKP_ERROR_MEMORY_TOO_SMALL, {values + 4, 0}},
                   {VKP_ERROR_MEMORY_MISALIGNED, {(char *)values + 17, 4}},
                   {VKP_ERROR_MEMORY_OVERLAP, {values + 3, 4}}};
    for (int i = 0; i < COUNT(outputs); i++) {
        const vkp_arrays arrays = {.input = input, .output = outputs[i].output};
        EXPECT_ERROR(outputs[i].id, vkp_run(with_queue, &op, &arrays, &error));
    }
    const vkp_arrays arrays = {.input = input, .output = {values + 4, 4}};
    EXPECT_ERROR(VKP_ERROR_NO_QUEUE, vkp_run(host->context, &op, &arrays, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_run(with_queue, &op, NULL, &error));
    EXPECT_ERROR(VKP_ERROR_NULL_ARGUMENT, vkp_submit(with_queue, NULL, NULL, &error));
    EXPECT_ERROR(VKP_ERROR_DEVICE_MEMORY,
                 vkp_buffer_create(with_queue, &(vkp_buffer_desc){.size = UINT64_MAX}, &buffer, &error));
    EXPECT_OK(vkp_buffer_create(with_queue, &(vkp_buffer_desc){.size = 16}, &buffer, &error));
    EXPECT_ERROR(VKP_ERROR_MEMORY_TOO_SMALL, vkp_buffer_upload(buffer, 1, values, 16, &error));
    EXPECT_ERROR(VKP_ERROR_MEMORY_TOO_SMALL, vkp_buffer_download(buffer, UINT64_MAX, values, 2, &error));
    assert_int_equal(vkp_buffer_view_from(buffer, 4).size, 12);
    assert_int_equal(vkp_buffer_view_from(buffer, 20).size, 0);
    vkp_buffer_destroy(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(contexts),
        HOST_TEST(plans),
        HOST_TEST(the_most_boxes_are_those_of_the_limits_page),
        HOST_TEST(plans_with_images),
        HOST_TEST(buffers),
        HOST_TEST(resizing),
        HOST_TEST(resizing_to_a_larger_output),
        HOST_TEST(images),
        HOST_TEST(layers),
        HOST_TEST(regions),
        HOST_TEST(recording_and_profilers),
        HOST_TEST(calls_that_submit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
