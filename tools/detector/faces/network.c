#include "faces/network.h"

#include <vkpool/torch.h>

#include "detection.h"
#include "faces/interface.h"
#include "upload.h"

enum { ALIGNMENT = 256, MOST_GROUPS = 65535 }; /* Every device accepts these. */

static VkDeviceSize maps_offset(const maps *list, uint32_t index) {
    VkDeviceSize offset = 0;
    for (uint32_t i = 0; i < index; i++) {
        offset += (vkp_tensor_bytes(&list->tensors[i]) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    return offset;
}

vkp_buffer_view maps_view(const maps *list, uint32_t index) {
    return (vkp_buffer_view){list->buffer->handle, maps_offset(list, index), vkp_tensor_bytes(&list->tensors[index])};
}

gpu_buffer maps_create_buffer(const gpu *host, const char *name, const maps *list) {
    return buffer_create(host, name, maps_offset(list, list->count), ON_DEVICE);
}

static vkp_op describe_pool(const layer_spec *spec, vkp_tensor input, bool counted) {
    const vkp_torch_max_pool_desc pool = {
        .kernel_size = VKP_LIST(spec->kernel), .stride = VKP_LIST(2), .ceil_mode = true};
    vkp_op op;
    vkp_error error;
    check(vkp_torch_max_pool(&pool, &(vkp_tensors){.input = input}, &op, &error), &error);
    if (counted) {
        check(vkp_op_count_boxes(&op, VKP_UNUSED_ROWS_KEEP, &error), &error);
    }
    return op;
}

static maps results_of(const layer_spec *spec, const layer *step, const maps *inputs) {
    maps results = {&step->output, inputs->count};
    for (uint32_t i = 0; i < inputs->count; i++) {
        const int64_t *shape = inputs->tensors[i].shape;
        if (spec->kind == MAX_POOL) {
            vkp_op op = describe_pool(spec, inputs->tensors[i], false);
            results.tensors[i] = vkp_op_tensor(&op, VKP_OUTPUT);
        } else {
            results.tensors[i] = vkp_tensor_2d(VKP_F32, VKP_NHWC, shape[N], padded_outputs(spec),
                                               shape[H] - spec->kernel + 1, shape[W] - spec->kernel + 1);
        }
    }
    return results;
}

/* A small map has too few pixels to fill a GPU unless each has its own invocation. */
static int pixels_per_invocation(const vkp_tensor *result) {
    return result->shape[H] * result->shape[W] <= 64 ? 1 : 4;
}

void network_create(const gpu *host, const network_spec *spec, const layer_weights *weights, maps *values,
                    network *net) {
    *net = (network){spec};
    for (int i = 0; i < spec->layer_count; i++) {
        const layer_spec *its = &spec->layers[i];
        layer *step = &net->layers[i];
        const maps results = results_of(its, step, values);
        if (its->kind == MAX_POOL) {
            /* One resizable plan serves every level of the pyramid, at every size of the window. */
            const bool counted = spec->crop_side > 0;
            const vkp_op op = describe_pool(its, values->tensors[0], counted);
            step->pool = operation_create(host, &(vkp_plan_desc){&op, its->name, .resizable = !counted}, values->count);
        } else {
            const int inputs = (int)values->tensors[0].shape[C];
            step->pixels = pixels_per_invocation(&results.tensors[0]);
            const constants shape = {{its->kernel, inputs / 4, padded_outputs(its) / 4, step->pixels}};
            char name[VKP_NAME_SIZE];
            (void)snprintf(name, sizeof name, "%s weights", its->name);
            step->convolve = compute_create(host, its->name, SPIRV(convolve_comp), shape);
            step->weights = upload_buffer(host, name, weights[i].values, weights[i].bytes);
        }
        *values = results;
        step->output = maps_create_buffer(host, its->name, values);
    }
}

void network_destroy(const gpu *host, const network *net) {
    for (const layer *step = net->layers; step < net->layers + MOST_LAYERS; step++) {
        buffer_destroy(host, &step->output);
        buffer_destroy(host, &step->weights);
        compute_destroy(host, &step->convolve);
        operation_destroy(&step->pool);
    }
}

/* Levels share nothing, so one barrier follows them all. */
static void record_levels(recording *into, const layer_spec *spec, const layer *step, const maps *from,
                          const maps *to) {
    uint32_t scope = scope_begin(into, spec->name);
    for (uint32_t i = 0; i < from->count; i++) {
        const vkp_buffer_view input = maps_view(from, i), output = maps_view(to, i);
        if (spec->kind == MAX_POOL) {
            const vkp_op op = describe_pool(spec, from->tensors[i], false);
            operation_record_part(into, &step->pool, i,
                                  &(vkp_binding_desc){.op = &op, .input = input, .output = output});
            continue;
        }
        const int64_t *shape = from->tensors[i].shape;
        const constants pushed = {{(int32_t)shape[W], (int32_t)shape[H], 0, 1}};
        compute_bind(into, &step->convolve,
                     &(compute_arguments){{input, buffer_from(&step->weights, 0), output}, pushed});
        uint32_t groups = groups_for((int64_t)vkp_tensor_elements(&to->tensors[i]), 4 * step->pixels * GROUP_SIZE);
        vkCmdDispatch(into->commands, groups < MOST_GROUPS ? groups : MOST_GROUPS, 1, 1);
    }
    scope_end(into, scope);
    compute_barrier(into);
}

static VkDeviceSize crop_bytes(const maps *batch) {
    const int64_t *shape = batch->tensors[0].shape;
    return sizeof(float) * (VkDeviceSize)(shape[C] * shape[H] * shape[W]);
}

static vkp_buffer_view crops_view(const maps *batch, VkDeviceSize first, VkDeviceSize count) {
    return (vkp_buffer_view){batch->buffer->handle, first * crop_bytes(batch), count * crop_bytes(batch)};
}

/* A descriptor may cover as little as 128 MiB, so a large batch goes in parts. vkpool does the same for its runs. */
static void convolve_crops(recording *into, const layer *step, const live_crops *live, const maps *from,
                           const maps *to) {
    const int64_t *shape = from->tensors[0].shape;
    const VkDeviceSize room = (VkDeviceSize)shape[N];
    const VkDeviceSize range = into->host->properties.limits.maxStorageBufferRange;
    const VkDeviceSize part = range / (crop_bytes(from) + crop_bytes(to)) / 16 * 16; /* Keeps offsets aligned. */
    uint32_t scope = scope_begin(into, step->convolve.name);
    for (VkDeviceSize first = 0; first < room; first += part) {
        const VkDeviceSize count = room - first < part ? room - first : part;
        const compute_arguments arguments = {
            {crops_view(from, first, count), buffer_from(&step->weights, 0), crops_view(to, first, count)},
            {{(int32_t)shape[W], (int32_t)shape[H], (int32_t)first, (int32_t)count}}};
        compute_bind(into, &step->convolve, &arguments);
        vkCmdDispatchIndirect(into->commands, live->list->handle, offsetof(detections, crop_groups));
    }
    scope_end(into, scope);
    compute_barrier(into);
}

void network_record(recording *into, const network *net, const live_crops *live, maps *values) {
    for (int i = 0; i < net->spec->layer_count; i++) {
        const layer_spec *spec = &net->spec->layers[i];
        const layer *step = &net->layers[i];
        const maps results = results_of(spec, step, values);
        if (!live) {
            record_levels(into, spec, step, values, &results);
        } else if (spec->kind == MAX_POOL) {
            const vkp_binding_desc memory = {.input = maps_view(values, 0),
                                             .box_count = buffer_from(live->list, 0),
                                             .output = maps_view(&results, 0)};
            operation_record(into, &step->pool, &memory, live->read_back);
        } else {
            convolve_crops(into, step, live, values, &results);
        }
        *values = results;
    }
}
