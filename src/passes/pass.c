#include "passes/pass.h"

#include <string.h>

#include "core/numbers.h"

bool vkp_fold_grid(const vkp_device_traits *device, int64_t groups, uint32_t grid[3]) {
    const int64_t limit = device->max_groups;
    const int64_t all_rows = vkp_max(vkp_ceil_divide(groups, limit), 1);
    const int64_t layers = vkp_ceil_divide(all_rows, limit), rows = vkp_ceil_divide(all_rows, layers);
    grid[0] = (uint32_t)vkp_ceil_divide(groups, rows * layers);
    grid[1] = (uint32_t)rows;
    grid[2] = (uint32_t)layers;
    return layers <= limit && groups <= INT32_MAX;
}

int64_t vkp_pass_items(const vkp_pass *pass, const vkp_pass_push *push) {
    int64_t items = pass->items_each;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const int64_t extent = pass->item_extent[axis], end = (int64_t)push->begin[axis] + push->extent[axis];
        items *= extent == 0 ? 1 : vkp_ceil_divide(end, extent) - push->begin[axis] / extent;
    }
    return items;
}

bool vkp_pass_clip(const vkp_pass *pass, const vkp_device_traits *device, const vkp_region *region, vkp_pass_push *push,
                   uint32_t groups[3]) {
    if (pass->item_extent[AXIS_N] == 0) {
        memcpy(groups, pass->groups, sizeof pass->groups);
        return true;
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const int64_t begin = vkp_max(pass->push.begin[axis], region->begin[axis]);
        const int64_t end = vkp_min((int64_t)pass->push.begin[axis] + pass->push.extent[axis], region->end[axis]);
        if (begin >= end) {
            return false;
        }
        push->begin[axis] = (uint32_t)begin;
        push->extent[axis] = (uint32_t)(end - begin);
    }
    push->items = (uint32_t)vkp_pass_items(pass, push);
    const int64_t count = vkp_ceil_divide(push->items, push->items_per_group) * vkp_max(pass->repeats, 1);
    return vkp_fold_grid(device, vkp_pass_groups(pass, count), groups);
}
