#include "reference/cells.h"

bool vkp_block_holds(const vkp_block *block, const vkp_cell *cell) {
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        const vkp_span *span = &block->axis[axis];
        const int64_t distance = cell->at[axis] - span->first;
        if (distance < 0 || distance >= span->count * span->step || distance % span->step != 0) {
            return false;
        }
    }
    return true;
}

vkp_block vkp_block_of_region(const vkp_region *region) {
    vkp_block block;
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        block.axis[axis] = (vkp_span){region->begin[axis], region->end[axis] - region->begin[axis], 1};
    }
    return block;
}

vkp_block vkp_block_of_map(const vkp_map *map) {
    vkp_region whole = {0};
    memcpy(whole.end, map->size, sizeof whole.end);
    return vkp_block_of_region(&whole);
}

void vkp_store(const vkp_host_map *host, const vkp_cell *cell, float value) {
    const int64_t offset = vkp_cell_offset(&host->map, cell);
    switch (host->map.type) {
    case VKP_F32:
        ((float *)host->data)[offset] = value;
        break;
    case VKP_F16:
        ((uint16_t *)host->data)[offset] = vkp_float_to_f16(value);
        break;
    case VKP_BF16:
        ((uint16_t *)host->data)[offset] = vkp_float_to_bf16(value);
        break;
    case VKP_U8:
    case VKP_I8:
        ((uint8_t *)host->data)[offset] = (uint8_t)(int32_t)value;
        break;
    default:
        ((uint16_t *)host->data)[offset] = (uint16_t)(int32_t)value;
        break;
    }
}

int64_t vkp_load_index(const vkp_host_map *host, const vkp_cell *cell) {
    const int64_t offset = vkp_cell_offset(&host->map, cell);
    return host->map.type == VKP_I64 ? ((const int64_t *)host->data)[offset] : ((const int32_t *)host->data)[offset];
}

void vkp_store_index(const vkp_host_map *host, const vkp_cell *cell, int64_t index) {
    const int64_t offset = vkp_cell_offset(&host->map, cell);
    if (host->map.type == VKP_I64) {
        ((int64_t *)host->data)[offset] = index;
    } else {
        ((int32_t *)host->data)[offset] = (int32_t)index;
    }
}

int64_t vkp_index_of_cell(const vkp_map *map, int32_t rule, const vkp_cell *cell) {
    const int64_t *size = map->size;
    const int64_t *at = cell->at;
    const int64_t plane = rule == INDEX_IN_PLANE ? 0 : at[AXIS_N] * size[AXIS_C] + at[AXIS_C];
    if (rule == INDEX_IN_TENSOR_COLUMN_MAJOR) {
        return ((plane * size[AXIS_W] + at[AXIS_W]) * size[AXIS_H] + at[AXIS_H]) * size[AXIS_D] + at[AXIS_D];
    }
    return ((plane * size[AXIS_D] + at[AXIS_D]) * size[AXIS_H] + at[AXIS_H]) * size[AXIS_W] + at[AXIS_W];
}

bool vkp_cell_of_index(const vkp_map *map, int32_t rule, int64_t index, vkp_cell *cell) {
    if (index < 0) {
        return false;
    }
    for (int axis = AXIS_W; axis >= (rule == INDEX_IN_PLANE ? AXIS_D : AXIS_N); --axis) {
        cell->at[axis] = index % map->size[axis];
        index /= map->size[axis];
    }
    return index == 0;
}
