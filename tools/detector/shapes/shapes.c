/* Describe each operator, plan it once for the largest window, and record it in each frame at that frame's size.
 *
 *   colour -shrink-> cells -(score cells)-> objectness -blur-> heat -find peaks-> peaks
 *   peaks -(grow boxes)-> candidates -suppress-> boxes, count
 *   colour, boxes, count -crop-> crops -(classify)-> detections
 *
 * The steps in brackets are the example's own shaders. */
#include "shapes/shapes.h"

#include <vkpool/torch.h>
#include <vkpool/torchvision.h>

enum { LEAST_CELLS = 64 }; /* On the short side of a frame that has as many pixels. */

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static VkExtent2D within(VkExtent2D size, VkExtent2D bounds) {
    return (VkExtent2D){least(size.width, bounds.width), least(size.height, bounds.height)};
}

static VkExtent2D grid_for(VkExtent2D size) {
    int side = (int)least(size.width, size.height);
    int cell = side < LEAST_CELLS ? 1 : side / LEAST_CELLS;
    return (VkExtent2D){groups_for(size.width, cell), groups_for(size.height, cell)};
}

/* Operators are plain values, and need no device. */
static void describe(VkExtent2D size, VkExtent2D grid, vkp_op ops[SHAPE_OPERATIONS]) {
    vkp_error error;
    vkp_tensor colour = vkp_tensor_2d(VKP_F32, VKP_NHWC, 1, 4, size.height, size.width);
    vkp_torch_interpolate_desc shrink = {VKP_LIST((int32_t)grid.height, (int32_t)grid.width), VKP_TORCH_AREA};
    check(vkp_torch_interpolate(&shrink, &(vkp_tensors){.input = colour}, &ops[SHRINK], &error), &error);

    vkp_tensors map = {.input = vkp_tensor_2d(VKP_F32, VKP_NCHW, 1, 1, grid.height, grid.width)};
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

static void create_buffers(const gpu *host, VkExtent2D grid, gpu_buffer buffers[SHAPE_BUFFERS]) {
    VkDeviceSize map = sizeof(float) * grid.width * grid.height;
    buffers[CELLS] = buffer_create(host, "cells", 4 * map, ON_DEVICE);
    buffers[OBJECTNESS] = buffer_create(host, "objectness", map, ON_DEVICE);
    buffers[HEAT] = buffer_create(host, "heat", map, ON_DEVICE);
    buffers[PEAK_HEATS] = buffer_create(host, "peak heats", sizeof(float[MAX_PEAKS]), ON_DEVICE);
    buffers[PEAK_CELLS] = buffer_create(host, "peak cells", sizeof(int32_t[MAX_PEAKS]), ON_DEVICE);
    buffers[CANDIDATES] = buffer_create(host, "candidates", sizeof(float[MAX_PEAKS][4]), ON_DEVICE);
    buffers[PROPOSALS] = buffer_create(host, "proposals", BOXES_OFFSET + sizeof(float[MAX_BOXES][5]), ON_DEVICE);
    buffers[CROPS] = buffer_create(host, "crops", sizeof(float[MAX_BOXES][CROP_SIZE][CROP_SIZE][4]), ON_DEVICE);
}

shape_detector shapes_create(const gpu *host, VkExtent2D largest, bool shuffle_crops) {
    /* A cell is a whole number of pixels, so a smaller window of this shape may have twice as many each way. */
    VkExtent2D grid = grid_for(largest);
    grid = within((VkExtent2D){2 * grid.width, 2 * grid.height}, largest);
    shape_detector model = {.largest_grid = grid, .shuffle_crops = shuffle_crops};

    vkp_op ops[SHAPE_OPERATIONS];
    describe(largest, grid, ops);
    const vkp_image_desc colour = {.format = COLOUR_FORMAT};
    const vkp_plan_desc plans[SHAPE_OPERATIONS] = {
        [SHRINK] = {.op = &ops[SHRINK], .name = "shrink", .resizable = true, .input_image = colour},
        [BLUR] = {.op = &ops[BLUR], .name = "blur", .resizable = true},
        [FIND_PEAKS] = {.op = &ops[FIND_PEAKS], .name = "find peaks", .resizable = true},
        [SUPPRESS] = {.op = &ops[SUPPRESS], .name = "suppress"},
        [CROP] = {.op = &ops[CROP], .name = "crop", .resizable = true, .input_image = colour},
    };
    for (int i = 0; i < SHAPE_OPERATIONS; i++) {
        model.steps[i] = operation_create(host, &plans[i], 1);
    }
    model.score_cells = compute_create(host, "score cells", SPIRV(score_cells_comp), (constants){0});
    model.grow_boxes = compute_create(host, "grow boxes", SPIRV(grow_boxes_comp), (constants){0});
    model.classify = compute_create(host, "classify", SPIRV(classify_comp), (constants){0});
    create_buffers(host, grid, model.buffers);
    return model;
}

void shapes_record(recording *into, const shape_detector *model, const gpu_image *colour, const gpu_buffer *results) {
    const VkExtent2D size = colour->size, grid = within(grid_for(size), model->largest_grid);
    vkp_op ops[SHAPE_OPERATIONS];
    describe(size, grid, ops);

    vkp_buffer_view in[SHAPE_BUFFERS];
    for (int i = 0; i < SHAPE_BUFFERS; i++) {
        in[i] = buffer_from(&model->buffers[i], 0);
    }
    const vkp_image_view frame = {.view = colour->view, .size = size};
    const vkp_buffer_view boxes = buffer_from(&model->buffers[PROPOSALS], BOXES_OFFSET);
    const vkp_binding_desc memory[SHAPE_OPERATIONS] = {
        [SHRINK] = {.op = &ops[SHRINK], .input_image = frame, .output = in[CELLS]},
        [BLUR] = {.op = &ops[BLUR], .input = in[OBJECTNESS], .output = in[HEAT]},
        [FIND_PEAKS] = {.op = &ops[FIND_PEAKS], .input = in[HEAT], .output = in[PEAK_HEATS], .indices = in[PEAK_CELLS]},
        [SUPPRESS] = {.boxes = in[CANDIDATES],
                      .scores = in[PEAK_HEATS],
                      .kept_boxes = boxes,
                      .kept_count = in[PROPOSALS]},
        [CROP] =
            {.op = &ops[CROP], .input_image = frame, .boxes = boxes, .box_count = in[PROPOSALS], .output = in[CROPS]},
    };
    const constants pushed = {
        {(int32_t)grid.width, (int32_t)grid.height, (int32_t)size.width, (int32_t)size.height, model->shuffle_crops}};
    const compute_arguments cells = {{in[CELLS], in[OBJECTNESS]}, pushed};
    const compute_arguments peaks = {{in[OBJECTNESS], in[PEAK_HEATS], in[PEAK_CELLS], in[CANDIDATES]}, pushed};
    const compute_arguments crops = {{in[PROPOSALS], in[CROPS], buffer_from(results, 0)}, pushed};
    const VkExtent2D tiles = {groups_for(grid.width, TILE_SIZE), groups_for(grid.height, TILE_SIZE)};
    const detections *found = results->mapped;

    operation_record(into, &model->steps[SHRINK], &memory[SHRINK], NULL);
    compute_record(into, &model->score_cells, &cells, tiles);
    operation_record(into, &model->steps[BLUR], &memory[BLUR], NULL);
    operation_record(into, &model->steps[FIND_PEAKS], &memory[FIND_PEAKS], NULL);
    compute_record(into, &model->grow_boxes, &peaks, (VkExtent2D){MAX_PEAKS / PEAK_GROUP, 1});
    operation_record(into, &model->steps[SUPPRESS], &memory[SUPPRESS], NULL);
    operation_record(into, &model->steps[CROP], &memory[CROP], &found->count);
    compute_record(into, &model->classify, &crops, (VkExtent2D){MAX_BOXES, 1});
}

void shapes_destroy(const gpu *host, const shape_detector *model) {
    for (int i = 0; i < SHAPE_BUFFERS; i++) {
        buffer_destroy(host, &model->buffers[i]);
    }
    compute_destroy(host, &model->classify);
    compute_destroy(host, &model->grow_boxes);
    compute_destroy(host, &model->score_cells);
    for (int i = 0; i < SHAPE_OPERATIONS; i++) {
        operation_destroy(&model->steps[i]);
    }
}
