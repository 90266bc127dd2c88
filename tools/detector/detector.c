/* The detector's pooling, in three steps: plan each operator once, bind it to each frame's memory, and record it.
 *
 *   colour -shrink-> cells -(score cells)-> objectness -blur-> heat -find peaks-> peaks
 *   peaks -(grow boxes)-> candidates -suppress-> boxes, count
 *   colour, boxes, count -crop-> crops -(classify)-> detections
 *
 * The steps in brackets are the example's own shaders. */
#include "detector.h"

#include <vkpool/torch.h>
#include <vkpool/torchvision.h>

enum { LEAST_CELLS = 64 }; /* On the short side of a frame that has as many pixels. */

static vkp_context *import_device(const gpu *host) {
    vkp_host_device device = {.instance = host->instance,
                              .physical_device = host->physical_device,
                              .device = host->device,
                              .get_instance_proc_addr = vkGetInstanceProcAddr,
                              .api_version = API_VERSION,
                              .queue_family = host->queue_family, /* No queue is given: vkpool only records. */
                              .debug_utils = host->debug_utils};
    vkp_context *context = NULL;
    vkp_error error;
    check(vkp_context_create(&(vkp_context_desc){.host = &device}, &context, &error), &error);
    return context;
}

/* Operators are plain values, and need no device. */
static void describe(VkExtent2D size, int32_t cell, vkp_op ops[POOL_STEP_COUNT]) {
    vkp_error error;
    vkp_tensor colour = vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, size.height, size.width);
    vkp_torch_avg_pool_desc shrink = {.kernel_size = VKP_LIST(cell), .ceil_mode = true};
    check(vkp_torch_avg_pool(&shrink, &(vkp_tensors){.input = colour}, &ops[SHRINK], &error), &error);

    vkp_tensor cells = vkp_op_tensor(&ops[SHRINK], VKP_OUTPUT);
    vkp_tensors map = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, cells.shape[2], cells.shape[3])};
    vkp_torch_avg_pool_desc blur = {.kernel_size = VKP_LIST(5), .stride = VKP_LIST(1), .padding = VKP_LIST(2)};
    check(vkp_torch_avg_pool(&blur, &map, &ops[BLUR], &error), &error);
    vkp_torch_topk_desc peaks = {.k = VKP_STATED(MAX_PEAKS), .peak_kernel = 7};
    map.indices.type = VKP_I32;
    check(vkp_torch_topk(&peaks, &map, &ops[FIND_PEAKS], &error), &error);

    vkp_tensors candidates = {.boxes = vkp_tensor_boxes(VKP_F32, MAX_PEAKS, 4),
                              .scores = {.type = VKP_F32, .rank = 1, .shape = {MAX_PEAKS}}};
    vkp_torchvision_nms_desc suppress = {.iou_threshold = VKP_STATED(0.3),
                                         .score_threshold = VKP_STATED(LEAST_HEAT),
                                         .post_nms_top_n = VKP_STATED(MAX_BOXES),
                                         .selection = {.omit_indices = true, .omit_scores = true}};
    check(vkp_torchvision_nms(&suppress, &candidates, &ops[SUPPRESS], &error), &error);

    /* The boxes and their count are read when the operator runs, so the CPU never learns them. */
    vkp_tensors rois = {.input = colour, .boxes = vkp_op_tensor(&ops[SUPPRESS], VKP_KEPT_BOXES)};
    vkp_torchvision_roi_align_desc crop = {.output_size = VKP_LIST(CROP_SIZE), .sampling_ratio = 2, .aligned = true};
    check(vkp_torchvision_roi_align(&crop, &rois, &ops[CROP], &error), &error);
    check(vkp_op_count_boxes(&ops[CROP], VKP_UNUSED_ROWS_KEEP, &error), &error);
}

detector detector_create(const gpu *host, VkFormat format, VkExtent2D size, bool shuffle_crops) {
    uint32_t side = size.width < size.height ? size.width : size.height;
    int32_t cell = side < LEAST_CELLS ? 1 : (int32_t)side / LEAST_CELLS;
    vkp_op ops[POOL_STEP_COUNT];
    describe(size, cell, ops);

    const vkp_plan_desc plans[POOL_STEP_COUNT] = {
        [SHRINK] = {.op = &ops[SHRINK], .name = "shrink", .input_image = {.format = format}},
        [BLUR] = {.op = &ops[BLUR], .name = "blur"},
        [FIND_PEAKS] = {.op = &ops[FIND_PEAKS], .name = "find peaks"},
        [SUPPRESS] = {.op = &ops[SUPPRESS], .name = "suppress"},
        [CROP] = {.op = &ops[CROP], .name = "crop", .input_image = {.format = format}},
    };
    detector model = {.host = host, .context = import_device(host)};
    vkp_error error;
    for (int i = 0; i < POOL_STEP_COUNT; i++) {
        check(vkp_plan_create(model.context, &plans[i], &model.plans[i], &error), &error);
    }

    vkp_tensor cells = vkp_op_tensor(&ops[SHRINK], VKP_OUTPUT);
    model.shaders = glue_create(host, (glue_constants){.grid_width = (int32_t)cells.shape[3],
                                                       .grid_height = (int32_t)cells.shape[2],
                                                       .cell_size = cell,
                                                       .crop_shift = shuffle_crops});
    return model;
}

static vkp_buffer_view whole(gpu_buffer buffer) {
    return (vkp_buffer_view){buffer.handle, 0, buffer.size};
}

/* This memory never moves, so one update is enough. A host with a ring buffer would update in every frame. */
detector_frame detector_frame_create(const detector *model, VkImageView colour, VkExtent2D size) {
    detector_frame frame = {.memory = glue_frame_create(model->host, &model->shaders)};
    const gpu_buffer *buffers = frame.memory.buffers;
    const vkp_image_view image = {.view = colour, .size = size};
    const vkp_buffer_view count = {buffers[PROPOSALS].handle, 0, BOXES_OFFSET};
    const vkp_buffer_view boxes = {buffers[PROPOSALS].handle, BOXES_OFFSET, buffers[PROPOSALS].size - BOXES_OFFSET};
    const vkp_binding_desc memory[POOL_STEP_COUNT] = {
        [SHRINK] = {.input_image = image, .output = whole(buffers[CELLS])},
        [BLUR] = {.input = whole(buffers[OBJECTNESS]), .output = whole(buffers[HEAT])},
        [FIND_PEAKS] = {.input = whole(buffers[HEAT]),
                        .output = whole(buffers[PEAK_HEATS]),
                        .indices = whole(buffers[PEAK_CELLS])},
        [SUPPRESS] = {.boxes = whole(buffers[CANDIDATES]),
                      .scores = whole(buffers[PEAK_HEATS]),
                      .kept_boxes = boxes,
                      .kept_count = count},
        [CROP] = {.input_image = image, .boxes = boxes, .box_count = count, .output = whole(buffers[CROPS])},
    };
    vkp_error error;
    for (int i = 0; i < POOL_STEP_COUNT; i++) {
        check(vkp_binding_create(model->plans[i], &frame.bindings[i], &error), &error);
        check(vkp_binding_update(frame.bindings[i], &memory[i], &error), &error);
    }
    return frame;
}

/* Barriers between stages are the host's. To them, a run is like any other compute pass. */
static void barrier(const recording *into, VkPipelineStageFlags next_stage, VkAccessFlags next_access) {
    memory_barrier(into->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, next_stage,
                   next_access);
}

static void pool(const recording *into, const vkp_binding *binding) {
    vkp_error error;
    check(vkp_cmd_run(into->commands, binding, &(vkp_run_options){.profiler = into->profiler}, &error), &error);
}

void detector_record(const recording *into, const detector *model, const detector_frame *frame) {
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkAccessFlags shaders = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    pool(into, frame->bindings[SHRINK]);
    barrier(into, compute, shaders);
    glue_record(into, &model->shaders, &frame->memory, SCORE_CELLS);
    barrier(into, compute, shaders);
    pool(into, frame->bindings[BLUR]);
    barrier(into, compute, shaders);
    pool(into, frame->bindings[FIND_PEAKS]);
    barrier(into, compute, shaders);
    glue_record(into, &model->shaders, &frame->memory, GROW_BOXES);
    barrier(into, compute, shaders);
    pool(into, frame->bindings[SUPPRESS]);
    barrier(into, compute, shaders);
    pool(into, frame->bindings[CROP]);
    barrier(into, compute, shaders);
    glue_record(into, &model->shaders, &frame->memory, CLASSIFY);
    barrier(into, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

const detections *detector_results(const detector_frame *frame) {
    return frame->memory.buffers[DETECTIONS].mapped;
}

void detector_frame_destroy(const detector *model, const detector_frame *frame) {
    for (int i = 0; i < POOL_STEP_COUNT; i++) {
        vkp_binding_destroy(frame->bindings[i]);
    }
    glue_frame_destroy(model->host, &frame->memory);
}

void detector_destroy(const detector *model) {
    glue_destroy(model->host, &model->shaders);
    for (int i = 0; i < POOL_STEP_COUNT; i++) {
        vkp_plan_destroy(model->plans[i]);
    }
    vkp_context_destroy(model->context);
}
