#include "core/description.h"

static void take_axis(const vkp_tensor *tensor, int32_t *next, vkp_map *map, int axis) {
    map->size[axis] = tensor->shape[*next];
    map->stride[axis] = tensor->strides[*next];
    ++*next;
}

vkp_map vkp_selection_map(const vkp_description *op, vkp_role role) {
    const vkp_tensor *tensor = &op->tensors[role];
    if (role == VKP_INPUT) {
        return vkp_tensor_map(tensor);
    }
    vkp_map map = {tensor->type, {1, 1, 1, 1, 1}, {0}};
    const int32_t axes = tensor->rank - (role == VKP_BOXES);
    int32_t next = 0;
    if (axes > 0 && op->selection.has_image_axis) {
        take_axis(tensor, &next, &map, AXIS_N);
    }
    if (axes - next == 2 && op->selection.classes_first) {
        take_axis(tensor, &next, &map, AXIS_C);
    }
    if (next < axes) {
        take_axis(tensor, &next, &map, AXIS_H);
    }
    if (next < axes) {
        take_axis(tensor, &next, &map, AXIS_C);
    }
    if (next < tensor->rank) {
        take_axis(tensor, &next, &map, AXIS_W);
    }
    return map;
}
