#include "faces/pyramid.h"

#include <math.h>
#include <stdlib.h>

#include <vkpool/torch.h>

#include "detection.h"
#include "faces/input.h"
#include "faces/interface.h"
#include "upload.h"

#define FACTOR 0.709 /* Each level has about half the pixels of the one before. */

/* The first level shrinks the smallest face to a cell. Doubles in this order give facenet-pytorch's sizes. */
static maps levels_of(const pyramid *stage, VkExtent2D size, double scales[MOST_RUNS]) {
    maps levels = {&stage->levels};
    double scale = (double)CELL_SIDE / stage->min_size;
    double side = fmin(size.width, size.height) * scale;
    while (side >= CELL_SIDE) {
        scales[levels.count] = scale;
        levels.tensors[levels.count++] =
            frame_tensor((VkExtent2D){(uint32_t)(size.width * scale + 1), (uint32_t)(size.height * scale + 1)});
        scale *= FACTOR;
        side *= FACTOR;
    }
    return levels;
}

static vkp_op describe_resize(VkExtent2D size, const vkp_tensor *level) {
    const vkp_torch_interpolate_desc area = {VKP_LIST((int32_t)level->shape[H], (int32_t)level->shape[W]),
                                             VKP_TORCH_AREA};
    vkp_op op;
    vkp_error error;
    check(vkp_torch_interpolate(&area, &(vkp_tensors){.input = frame_tensor(size)}, &op, &error), &error);
    normalise(&op);
    return op;
}

/* Where each level's pixels start in the frame. A device's division is not exact, and would move some by one. */
static gpu_buffer upload_edges(const gpu *host, const double *scales, uint32_t levels, uint32_t each) {
    const size_t count = (size_t)levels * each;
    float *edges = allocate_zeros(count * sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        edges[i] = floorf((float)(i % each) / (float)scales[i / each]);
    }
    gpu_buffer buffer = upload_buffer(host, "edges", edges, count * sizeof *edges);
    free(edges);
    return buffer;
}

/* The first layer's result for the first level is the most that one descriptor must cover. */
static void check_range(const gpu *host, const vkp_tensor *level, VkExtent2D size, uint32_t min_size) {
    const double pixel_bytes = sizeof(float) * (double)padded_outputs(&mtcnn[PNET].layers[0]);
    const double excess =
        pixel_bytes * (double)(level->shape[H] * level->shape[W]) / host->properties.limits.maxStorageBufferRange;
    if (excess > 1) {
        failure why;
        failure_set(&why, STATUS_REFUSED,
                    "the pyramid of a %ux%u frame is too large for this device at --min-size %u: give at least %.0f",
                    size.width, size.height, min_size, ceil(min_size * sqrt(excess) * 1.01));
        stop(&why);
    }
}

void pyramid_create(const gpu *host, const face_weights *weights, VkExtent2D largest, uint32_t min_size,
                    pyramid *stage) {
    *stage = (pyramid){min_size};
    double scales[MOST_RUNS];
    /* The plans need a level, even if no window will have one. */
    largest.width = largest.width > min_size ? largest.width : min_size + 1;
    largest.height = largest.height > min_size ? largest.height : min_size + 1;
    maps values = levels_of(stage, largest, scales);
    const vkp_tensor first = values.tensors[0];
    check_range(host, &first, largest, min_size);

    /* One plan could serve every level, but one that is tuned to each level's windows is several times as fast. */
    for (uint32_t i = 0; i < values.count; i++) {
        char name[VKP_NAME_SIZE];
        (void)snprintf(name, sizeof name, "level %u", i);
        const vkp_op op = describe_resize(largest, &values.tensors[i]);
        const vkp_plan_desc plan = {&op, name, .resizable = true, .input_image = {.format = COLOUR_FORMAT}};
        stage->resize[i] = operation_create(host, &plan, 1);
    }
    stage->levels = maps_create_buffer(host, "pyramid", &values);
    stage->level_edges = (uint32_t)(first.shape[H] > first.shape[W] ? first.shape[H] : first.shape[W]) + CELL_STRIDE;
    stage->edges = upload_edges(host, scales, values.count, stage->level_edges);
    network_create(host, &mtcnn[PNET], weights->layers[PNET], &values, &stage->net);
    stage->decode = compute_create(host, "decode", SPIRV(decode_cells_comp), (constants){0});

    for (uint32_t i = 0; i < values.count; i++) {
        stage->most_cells += (uint32_t)(values.tensors[i].shape[H] * values.tensors[i].shape[W]);
    }
    stage->cells = buffer_create(host, "cells", detections_bytes(stage->most_cells), ON_DEVICE);
    const detections header = {0};
    upload_to(host, &stage->cells, &header, sizeof header);
}

void pyramid_destroy(const gpu *host, const pyramid *stage) {
    buffer_destroy(host, &stage->cells);
    buffer_destroy(host, &stage->edges);
    buffer_destroy(host, &stage->levels);
    compute_destroy(host, &stage->decode);
    network_destroy(host, &stage->net);
    for (int i = 0; i < MOST_RUNS; i++) {
        operation_destroy(&stage->resize[i]);
    }
}

static void record_resize(recording *into, const pyramid *stage, const gpu_image *colour, const maps *levels) {
    uint32_t scope = scope_begin(into, "resize");
    for (uint32_t i = 0; i < levels->count; i++) {
        const vkp_op op = describe_resize(colour->size, &levels->tensors[i]);
        const vkp_binding_desc memory = {
            .op = &op, .input_image = {colour->view, .size = colour->size}, .output = maps_view(levels, i)};
        operation_record_part(into, &stage->resize[i], 0, &memory);
    }
    scope_end(into, scope);
    compute_barrier(into);
}

static uint32_t record_decode(recording *into, const pyramid *stage, const maps *heads) {
    uint32_t scope = scope_begin(into, stage->decode.name);
    uint32_t cells = 0;
    for (uint32_t i = 0; i < heads->count; i++) {
        const uint32_t width = (uint32_t)heads->tensors[i].shape[W], height = (uint32_t)heads->tensors[i].shape[H];
        const compute_arguments arguments = {
            {maps_view(heads, i), buffer_from(&stage->edges, 0), buffer_from(&stage->cells, 0)},
            {{(int32_t)width, (int32_t)i, (int32_t)cells, (int32_t)(i * stage->level_edges)}}};
        compute_bind(into, &stage->decode, &arguments);
        vkCmdDispatch(into->commands, groups_for(width, GROUP_SIZE), height, 1);
        cells += width * height;
    }
    scope_end(into, scope);
    compute_barrier(into);
    return cells;
}

uint32_t pyramid_record(recording *into, const pyramid *stage, const gpu_image *colour) {
    double scales[MOST_RUNS];
    maps values = levels_of(stage, colour->size, scales);
    record_resize(into, stage, colour, &values);
    network_record(into, &stage->net, NULL, &values);
    return record_decode(into, stage, &values);
}
