#include "passes/view.h"

int64_t vkp_power_of_two_below(int64_t value) {
    int64_t power = 1;
    while (power <= value / 2) {
        power *= 2;
    }
    return power;
}

vkp_region vkp_map_whole(const vkp_map *map) {
    vkp_region whole = {{0}, {0}};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        whole.end[axis] = map->size[axis];
    }
    return whole;
}

int64_t vkp_region_elements(const vkp_region *region) {
    int64_t elements = 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        elements *= vkp_max(region->end[axis] - region->begin[axis], 0);
    }
    return elements;
}

int64_t vkp_map_elements(const vkp_map *map) {
    const vkp_region whole = vkp_map_whole(map);
    return vkp_region_elements(&whole);
}

void vkp_map_pack(vkp_map *map, bool channels_last) {
    static const int innermost_first[2][AXIS_COUNT] = {{AXIS_W, AXIS_H, AXIS_D, AXIS_C, AXIS_N},
                                                       {AXIS_C, AXIS_W, AXIS_H, AXIS_D, AXIS_N}};
    int64_t stride = 1;
    for (int i = 0; i < AXIS_COUNT; i++) {
        const int axis = innermost_first[channels_last][i];
        map->stride[axis] = stride;
        stride *= map->size[axis];
    }
}

bool vkp_view_resizes(const vkp_view *view, int axis) {
    return axis != AXIS_C && view->largest.size[axis] > 1;
}

bool vkp_view_restrides(const vkp_view *view, int axis) {
    for (int inner = 0; inner < AXIS_COUNT; inner++) {
        if (inner != axis && vkp_view_resizes(view, inner) &&
            view->largest.stride[inner] <= view->largest.stride[axis]) {
            return true;
        }
    }
    return false;
}

bool vkp_view_channels_last(const vkp_view *view) {
    const vkp_map *map = &view->largest;
    if (view->memory == VIEW_IMAGE) {
        return true;
    }
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (map->size[axis] > 1 && map->stride[axis] < map->stride[AXIS_C]) {
            return false;
        }
    }
    return map->size[AXIS_C] > 1;
}

bool vkp_view_contiguous_from(const vkp_view *view, int first) {
    int64_t run = 1;
    for (int axis = AXIS_W; axis >= first; axis--) {
        if (view->map.size[axis] > 1 && view->map.stride[axis] != run) {
            return false;
        }
        run *= view->map.size[axis];
    }
    return view->memory != VIEW_IMAGE;
}

bool vkp_view_packed_from(const vkp_view *view, int first, bool channels_last) {
    vkp_map packed = view->map;
    vkp_map_pack(&packed, channels_last);
    for (int axis = first; axis < AXIS_COUNT; axis++) {
        if (packed.size[axis] > 1 && packed.stride[axis] != view->map.stride[axis]) {
            return false;
        }
    }
    return view->memory != VIEW_IMAGE;
}

int64_t vkp_view_alignment(const vkp_view *view, int first_fixed, int last_fixed) {
    const int64_t element = vkp_view_element_bytes(view);
    int64_t bits = 16 | vkp_max(view->alignment, element) | (int64_t)view->offset;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (axis < first_fixed || axis > last_fixed) {
            bits |= view->largest.size[axis] > 1 ? view->largest.stride[axis] * element : 0;
            bits |= view->map.size[axis] > 1 ? view->map.stride[axis] * element : 0;
        }
    }
    return bits & -bits;
}

static uint64_t offset_of_last(const vkp_map *map, const vkp_region *region) {
    int64_t offset = 0;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        offset += (region->end[axis] - 1) * map->stride[axis];
    }
    return (uint64_t)offset;
}

vkp_pass_buffer vkp_view_bytes(const vkp_view *view, const vkp_region *region) {
    if (!vkp_view_present(view) || view->memory == VIEW_IMAGE || vkp_region_elements(region) == 0) {
        return (vkp_pass_buffer){.size = 0};
    }
    uint64_t first = 0;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        first += (uint64_t)(region->begin[axis] * view->map.stride[axis]);
    }
    const uint64_t element = vkp_type_size(view->map.type);
    return (vkp_pass_buffer){.memory = view->memory,
                             .offset = view->offset + first * element,
                             .size = (offset_of_last(&view->map, region) + 1 - first) * element};
}

uint64_t vkp_view_span(const vkp_view *view, int64_t images) {
    vkp_view largest = *view;
    largest.map = view->largest;
    vkp_region region = vkp_map_whole(&largest.map);
    region.end[AXIS_N] = vkp_min(region.end[AXIS_N], images);
    return vkp_view_bytes(&largest, &region).size;
}

vkp_view vkp_view_channels(const vkp_view *view, int64_t first, int64_t count) {
    vkp_view slice = *view;
    slice.offset += (uint64_t)(first * view->map.stride[AXIS_C] * vkp_view_element_bytes(view));
    slice.map.size[AXIS_C] = count;
    slice.largest.size[AXIS_C] = count;
    return slice;
}
