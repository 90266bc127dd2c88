#include "reference/convert.h"

static vkp_block results_block(const vkp_description *op) {
    const vkp_map results = vkp_tensor_map(vkp_result_tensor(op));
    vkp_block block = vkp_block_of_map(&results);
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        block.axis[axis].first = op->conversion.corner[axis];
    }
    return block;
}

vkp_host_map vkp_results_within(const vkp_description *op, const vkp_host_map *output) {
    const vkp_block block = results_block(op);
    vkp_host_map results = *output;
    vkp_cell corner;
    if (vkp_block_start(&block, &corner) && output->data) {
        results.data =
            (char *)output->data + vkp_cell_offset(&output->map, &corner) * (int64_t)vkp_type_size(output->map.type);
    }
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        results.map.size[axis] = block.axis[axis].count;
    }
    return results;
}

static float storable(float value, vkp_type type) {
    if (vkp_type_in(type, TYPES_FLOAT)) {
        return value;
    }
    return isnan(value) ? 0 : fminf(fmaxf(rintf(value), (float)vkp_type_least(type)), (float)vkp_type_greatest(type));
}

static int64_t entry_of(int64_t channel) {
    return vkp_min(channel, VKP_MAX_LIST - 1);
}

float vkp_convert_result(const vkp_description *op, int64_t channel, float result) {
    const vkp_conversion *conversion = &op->conversion;
    if (conversion->scales) {
        result = result * conversion->scale[entry_of(channel)] + conversion->bias[entry_of(channel)];
    }
    return storable(result, op->tensors[VKP_OUTPUT].type);
}

void vkp_fill_border(const vkp_description *op, const vkp_host_map *output, int64_t images) {
    const vkp_block results = results_block(op);
    vkp_block cells = vkp_block_of_map(&output->map);
    cells.axis[AXIS_N].count = images;
    vkp_cell cell;
    FOR_EACH_CELL (cell, &cells) {
        if (!vkp_block_holds(&results, &cell)) {
            vkp_store(output, &cell, storable(op->conversion.border[entry_of(cell.at[AXIS_C])], output->map.type));
        }
    }
}
