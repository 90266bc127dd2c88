#include "faces/refiner.h"

#include <vkpool/cldnn.h>

#include "detection.h"
#include "faces/input.h"

/* MTCNN's crops are averages over whole pixels, which RoIAlign does not give. */
static vkp_op describe_crop(const network_spec *spec, VkExtent2D size, uint32_t room) {
    const vkp_cldnn_roi_pooling_desc area = {VKP_CLDNN_AVERAGE, .pooled_width = spec->crop_side,
                                             .pooled_height = spec->crop_side};
    const vkp_tensors tensors = {.input = frame_tensor(size), .boxes = vkp_tensor_boxes(VKP_F32, room, 5)};
    vkp_op op;
    vkp_error error;
    check(vkp_cldnn_roi_pooling(&area, &tensors, &op, &error), &error);
    check(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, &error), &error);
    normalise(&op);
    return op;
}

void refiner_create(const gpu *host, const face_weights *weights, int net, VkExtent2D largest, uint32_t room,
                    refiner *stage) {
    const vkp_op op = describe_crop(&mtcnn[net], largest, room);
    const vkp_plan_desc plan = {&op, "crop", .resizable = true, .input_image = {.format = COLOUR_FORMAT}};
    maps values = {&stage->crops, 1, {vkp_op_tensor(&op, VKP_OUTPUT)}};
    stage->room = room;
    stage->crop = operation_create(host, &plan, 1);
    stage->candidates =
        buffer_create(host, net == RNET ? "rnet candidates" : "onet candidates", detections_bytes(room), ON_DEVICE);
    stage->crops = maps_create_buffer(host, net == RNET ? "rnet crops" : "onet crops", &values);
    network_create(host, &mtcnn[net], weights->layers[net], &values, &stage->net);
    const constants heads = {{(int32_t)values.tensors[0].shape[C] / 4}};
    stage->decode = compute_create(host, "decode", SPIRV(decode_crops_comp), heads);
}

void refiner_destroy(const gpu *host, const refiner *stage) {
    buffer_destroy(host, &stage->crops);
    buffer_destroy(host, &stage->candidates);
    compute_destroy(host, &stage->decode);
    network_destroy(host, &stage->net);
    operation_destroy(&stage->crop);
}

void refiner_record(recording *into, const refiner *stage, const gpu_image *colour, const gpu_buffer *rois,
                    const uint32_t *read_back) {
    /* The list's header holds the dispatches of the layers and of the decoding. */
    memory_barrier(into->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                   VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    const vkp_buffer_view list = buffer_from(&stage->candidates, 0);
    const vkp_op op = describe_crop(stage->net.spec, colour->size, stage->room);
    maps values = {&stage->crops, 1, {vkp_op_tensor(&op, VKP_OUTPUT)}};
    const vkp_binding_desc memory = {.op = &op,
                                     .input_image = {colour->view, .size = colour->size},
                                     .boxes = buffer_from(rois, 0),
                                     .box_count = list,
                                     .output = maps_view(&values, 0)};
    operation_record(into, &stage->crop, &memory, read_back);
    network_record(into, &stage->net, &(live_crops){&stage->candidates, read_back}, &values);

    uint32_t scope = scope_begin(into, stage->decode.name);
    compute_bind(into, &stage->decode, &(compute_arguments){{maps_view(&values, 0), memory.boxes, list}});
    vkCmdDispatchIndirect(into->commands, list.buffer, offsetof(detections, item_groups));
    scope_end(into, scope);
    compute_barrier(into);
}
