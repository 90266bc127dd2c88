#include "frontends/pyramid.h"

/* By bisection: positive floats are ordered as their bits are. */
static float least_area_of_level(const vkp_level_rule *rule, int32_t level) {
    uint32_t low = 0;
    uint32_t high = vkp_float_bits(INFINITY);
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const float size = sqrtf(vkp_bits_float(middle)) / rule->canonical_size;
        if (rule->level_of_size((float)rule->canonical_level, size) >= (float)level) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return vkp_bits_float(low);
}

static vkp_status add_level_rule(vkp_builder *builder, const vkp_real_list *scales, const vkp_level_rule *rule) {
    vkp_roi *roi = &builder->op.stages[0].roi;
    const float first = scales->values[0];
    const float last = scales->values[roi->levels - 1];
    const int32_t finest = (int32_t)-vkp_rounded_log2(first);
    const int32_t coarsest = (int32_t)-vkp_rounded_log2(last);
    if (coarsest < finest) {
        return vkp_fail(builder->error, VKP_ERROR_PARAMETER, "scales runs from %g to %g, but the finest must be first",
                        first, last);
    }
    for (int32_t i = 1; i <= roi->levels; ++i) {
        roi->least_area[i] = finest + i <= coarsest ? least_area_of_level(rule, finest + i) : INFINITY;
    }
    return VKP_OK;
}

static vkp_status add_coarser_map(vkp_builder *builder, int32_t level) {
    const vkp_tensor *finest = &builder->op.tensors[VKP_INPUT];
    const vkp_tensor *map = &builder->op.tensors[VKP_INPUT + level];
    VKP_TRY(vkp_build_read(builder, VKP_INPUT + level, &builder->given->coarser[level - 1], TYPES_FLOAT, 4));
    if (map->type != finest->type || map->shape[AXIS_N] != finest->shape[AXIS_N] ||
        map->shape[AXIS_C] != finest->shape[AXIS_C]) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH,
                        "map %d is %s %s, but must have the type, batch and channels of map 0, which is %s %s", level,
                        vkp_type_name(map->type), vkp_shape_phrase(map).text, vkp_type_name(finest->type),
                        vkp_shape_phrase(finest).text);
    }
    return VKP_OK;
}

static vkp_status check_scale_count(const vkp_real_list *scales, vkp_error *error) {
    if (scales->count < 1 || scales->count > VKP_MAX_LEVELS) {
        return vkp_fail(error, scales->count < 1 ? VKP_ERROR_PARAMETER : VKP_ERROR_LIMIT,
                        "the length of scales is %d, but must be 1 to %d", scales->count, VKP_MAX_LEVELS);
    }
    return VKP_OK;
}

vkp_status vkp_add_pyramid(vkp_builder *builder, const vkp_real_list *scales, const vkp_level_rule *rule) {
    VKP_TRY(check_scale_count(scales, builder->error));
    int32_t maps = 1;
    for (int32_t level = 1; level < VKP_MAX_LEVELS; ++level) {
        maps = builder->given->coarser[level - 1].rank != 0 ? level + 1 : maps;
    }
    if (maps != scales->count) {
        return vkp_fail(builder->error, VKP_ERROR_TENSOR_MISMATCH,
                        "the length of scales is %d, but must be the number of maps, %d", scales->count, maps);
    }
    builder->op.stages[0].roi.levels = maps;
    for (int32_t level = 0; level < maps; ++level) {
        VKP_TRY(vkp_build_scale(builder, "a value of scales", level, scales->values[level]));
        VKP_TRY(level > 0 ? add_coarser_map(builder, level) : VKP_OK);
    }
    return maps > 1 ? add_level_rule(builder, scales, rule) : VKP_OK;
}

vkp_status vkp_settle_pyramid(const vkp_real_list *scales, vkp_problem_inputs *needs, vkp_error *error) {
    needs->pyramid = true;
    needs->levels = scales->count;
    return check_scale_count(scales, error);
}
