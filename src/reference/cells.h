/* Tensors in host memory, and walks over their cells. */
#ifndef VKP_REFERENCE_CELLS_H
#define VKP_REFERENCE_CELLS_H

#include "core/tensor.h"
#include "core/window.h"

typedef struct vkp_cell {
    int64_t at[AXIS_COUNT];
} vkp_cell;

typedef struct vkp_block {
    vkp_span axis[AXIS_COUNT];
} vkp_block;

static inline int64_t vkp_block_count(const vkp_block *block) {
    const vkp_span *axis = block->axis;
    return axis[AXIS_N].count * axis[AXIS_C].count * axis[AXIS_D].count * axis[AXIS_H].count * axis[AXIS_W].count;
}

static inline bool vkp_block_start(const vkp_block *block, vkp_cell *cell) {
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        cell->at[axis] = block->axis[axis].first;
    }
    return vkp_block_count(block) > 0;
}

static inline bool vkp_block_next(const vkp_block *block, vkp_cell *cell) {
    for (int axis = AXIS_COUNT - 1; axis >= 0; --axis) {
        const vkp_span *span = &block->axis[axis];
        cell->at[axis] += span->step;
        if (cell->at[axis] < span->first + span->count * span->step) {
            return true;
        }
        cell->at[axis] = span->first;
    }
    return false;
}

/* Sets `cell`, a vkp_cell, to each cell of a block in row-major order. */
#define FOR_EACH_CELL(cell, block)                                                                                     \
    for (bool cell##_live = vkp_block_start(block, &(cell)); cell##_live; cell##_live = vkp_block_next(block, &(cell)))

bool vkp_block_holds(const vkp_block *block, const vkp_cell *cell);
vkp_block vkp_block_of_region(const vkp_region *region);
vkp_block vkp_block_of_map(const vkp_map *map);

/* `data` is null if the run does not use the tensor. */
typedef struct vkp_host_map {
    vkp_map map;
    void *data;
} vkp_host_map;

static inline int64_t vkp_cell_offset(const vkp_map *map, const vkp_cell *cell) {
    return cell->at[AXIS_N] * map->stride[AXIS_N] + cell->at[AXIS_C] * map->stride[AXIS_C] +
           cell->at[AXIS_D] * map->stride[AXIS_D] + cell->at[AXIS_H] * map->stride[AXIS_H] +
           cell->at[AXIS_W] * map->stride[AXIS_W];
}

/* A float holds every value of the types up to 16 bits. Integers are raw. */
static inline float vkp_load_at(const vkp_host_map *host, int64_t offset) {
    switch (host->map.type) {
    case VKP_F32:
        return ((const float *)host->data)[offset];
    case VKP_F16:
        return vkp_f16_to_float(((const uint16_t *)host->data)[offset]);
    case VKP_BF16:
        return vkp_bf16_to_float(((const uint16_t *)host->data)[offset]);
    case VKP_U8:
        return ((const uint8_t *)host->data)[offset];
    case VKP_I8:
        return ((const int8_t *)host->data)[offset];
    case VKP_I16:
        return ((const int16_t *)host->data)[offset];
    default:
        return ((const uint16_t *)host->data)[offset];
    }
}

static inline float vkp_load(const vkp_host_map *host, const vkp_cell *cell) {
    return vkp_load_at(host, vkp_cell_offset(&host->map, cell));
}

/* For an integer type, `value` is whole and in range. */
void vkp_store(const vkp_host_map *host, const vkp_cell *cell, float value);

int64_t vkp_load_index(const vkp_host_map *host, const vkp_cell *cell);
void vkp_store_index(const vkp_host_map *host, const vkp_cell *cell, int64_t index);

/* The index of a cell of `map`, by an INDEX_* rule. */
int64_t vkp_index_of_cell(const vkp_map *map, int32_t rule, const vkp_cell *cell);

/* The cell that an index names, by a row-major rule; false if there is none. For an index within a plane, `cell` comes
 * with that plane's image and channel. */
bool vkp_cell_of_index(const vkp_map *map, int32_t rule, int64_t index, vkp_cell *cell);

#endif
