#include "support/fill.h"

#include "core/numbers.h"
#include "core/tensor.h"

#include <float.h>
#include <math.h>

typedef enum value_style { NORMAL, NEGATIVE, POSITIVE, TIES, ZEROS, SUBNORMAL } value_style;

/* Which values have a defined result, to within the bounds. */
typedef struct value_rules {
    bool not_finite; /* Not under bilinear weights, where one of 0 may or may not be skipped. */
    bool extremes;   /* Not in sums, which they overflow. */
    bool subnormal;  /* Not in powers, which they underflow. */
    bool one_sign;   /* In each plane: the root of a sum that nearly cancels has no accurate value. */
} value_rules;

static value_rules rules_of(const vkp_trial *trial, vkp_fill fill) {
    const vkp_reduction *reduction = &vkp_trial_description(trial)->stages[0].reduction;
    const bool power = reduction->kind == REDUCE_POWER;
    const bool varied = fill != FILL_PLAIN;
    return (value_rules){
        .not_finite = varied && !vkp_trial_is_sampled(trial),
        .extremes = vkp_trial_is_exact(trial),
        .subnormal = varied && !power,
        .one_sign = power && !reduction->absolute && reduction->exponent != 1 && fmodf(reduction->exponent, 2) != 0,
    };
}

static double draw_float(vkp_type type, value_style style, vkp_rng *rng) {
    static const double zeros[] = {0.0, -0.0, 0.0, -0.0, -1};
    const double least = type == VKP_F16 ? 0x1p-24 : 0x1p-133;
    switch (style) {
    case NEGATIVE:
        return vkp_rng_real(rng, -9, -1);
    case POSITIVE:
        return vkp_rng_real(rng, 0, 8);
    case TIES:
        return vkp_rng_int(rng, -2, 2);
    case ZEROS:
        return PICK(rng, zeros);
    case SUBNORMAL:
        return vkp_rng_int(rng, -9, 9) * (type == VKP_F32 ? 0x1p-149 : least);
    default:
        return vkp_rng_normal(rng);
    }
}

static void plant_special(const vkp_block *block, int64_t offset, value_rules rules, int only, vkp_rng *rng) {
    const double specials[] = {NAN, -INFINITY, INFINITY, -0.0, -FLT_MAX, FLT_MAX};
    const int which = only >= 0 ? only : vkp_rng_int(rng, 0, rules.extremes ? 5 : 3);
    if (which == 0) {
        vkp_block_set_nan(block, offset, vkp_rng_bits(rng));
    } else {
        vkp_block_set(block, offset, specials[which]);
    }
}

static void fill_floats(const vkp_block *block, value_rules rules, vkp_fill fill, vkp_rng *rng) {
    static const value_style styles[] = {NORMAL, NORMAL, NORMAL, NORMAL, NEGATIVE, POSITIVE,
                                         TIES,   TIES,   TIES,   ZEROS,  SUBNORMAL};
    static const double densities[] = {0, 0, 0, 0, 0, 0, 0.001, 0.02, 0.02, 0.2, 0.85};
    value_style style = fill == FILL_PLAIN ? NORMAL : PICK(rng, styles);
    style = style == SUBNORMAL && !rules.subnormal ? NORMAL : style;
    const double density = rules.not_finite ? PICK(rng, densities) : 0;
    const int only_special = vkp_rng_int(rng, -2, 1);
    EACH_ELEMENT(walk, block) {
        double value = draw_float(block->tensor.type, style, rng);
        if (rules.one_sign) {
            value = (fabs(value) + 0.125) * (walk.at[1] % 5 == 4 ? -1 : 1);
        }
        vkp_block_set(block, walk.offset, value);
        if (density > 0 && vkp_rng_chance(rng, density)) {
            plant_special(block, walk.offset, rules, only_special, rng);
        }
    }
}

/* From the whole range, or from a few values at one of its ends or round zero. */
static void fill_integers(const vkp_block *block, vkp_rng *rng) {
    const int values = block->tensor.type == VKP_I16 ? 65536 : 256;
    const int least = block->tensor.type == VKP_U8 ? 0 : -values / 2;
    const int narrow_starts[] = {least, least + values / 2 - 2, least + values - 4};
    const bool narrow = vkp_rng_chance(rng, 0.35);
    const int low = narrow ? PICK(rng, narrow_starts) : least;
    EACH_ELEMENT(walk, block) {
        vkp_block_set(block, walk.offset, vkp_rng_int(rng, low, low + (narrow ? 3 : values - 1)));
    }
}

static void fill_map(const vkp_block *block, value_rules rules, vkp_fill fill, vkp_rng *rng) {
    if (vkp_type_is_float(block->tensor.type)) {
        fill_floats(block, rules, fill, rng);
    } else {
        fill_integers(block, rng);
    }
}

static void fill_offsets(const vkp_block *block, vkp_fill fill, vkp_rng *rng) {
    const double bad[] = {NAN, INFINITY, -INFINITY, 1e30, -1e30, 6e4};
    EACH_ELEMENT(walk, block) {
        const bool spoilt = fill == FILL_BAD && vkp_rng_chance(rng, 0.15);
        vkp_block_set(block, walk.offset, spoilt ? PICK(rng, bad) : vkp_rng_normal(rng));
    }
}

/* The number of places that an index into `map` can name. */
static int index_range(const vkp_description *op, const vkp_tensor *map) {
    int64_t range = 1;
    for (int axis = op->index_rule == INDEX_IN_PLANE ? 2 : 0; axis < map->rank; axis++) {
        range *= map->shape[axis];
    }
    return range > 0 ? (int)range : 1;
}

/* Out of range, some of them by just a multiple of 2^32; or in range, but anywhere. */
static void spoil_indices(const vkp_block *block, int range, vkp_rng *rng) {
    const double bad[] = {-1,     -2,         range,   range + 1.0, INT32_MAX, INT32_MIN,
                          0x1p32, 0x1p32 + 1, -0x1p32, 0x1p62,      -0x1p63};
    EACH_ELEMENT(walk, block) {
        if (vkp_rng_chance(rng, 0.25)) {
            vkp_block_set(block, walk.offset,
                          vkp_rng_chance(rng, 0.7) ? PICK(rng, bad) : vkp_rng_int(rng, 0, range - 1));
        }
    }
}

static void fill_winners(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    vkp_trial forward = {.op = trial->forward, .alignment = 16};
    vkp_trial_allocate(&forward, rng);
    fill_map(&forward.blocks[VKP_INPUT], rules_of(&forward, fill), fill, rng);
    for (int role = VKP_BOXES; role <= VKP_BOX_COUNT; role++) {
        vkp_block_copy(&trial->blocks[role], &forward.blocks[role]);
    }
    vkp_trial_run_reference(&forward);
    vkp_block_copy(&forward.blocks[VKP_INDICES], &trial->blocks[VKP_INDICES]);
    vkp_trial_free(&forward);
}

/* As the pooling would give them. A few may be anywhere. */
static void fill_own_windows(const vkp_description *op, const vkp_block *block, int range, vkp_rng *rng) {
    const vkp_tensor *output = &op->tensors[VKP_OUTPUT];
    const double strays = vkp_rng_chance(rng, 0.3) ? 1.5 / index_range(op, &block->tensor) : 0;
    EACH_ELEMENT(walk, block) {
        int64_t index = op->index_rule == INDEX_IN_PLANE ? 0 : walk.at[0] * output->shape[1] + walk.at[1];
        for (int axis = 2; axis < output->rank; axis++) {
            const vkp_window_axis *window = &op->stages[0].window.axis[vkp_map_axis(output->rank, axis)];
            const int64_t cell =
                walk.at[axis] * window->stride - window->pad_before + vkp_rng_int(rng, 0, window->size - 1);
            index = index * output->shape[axis] + vkp_clamp(cell, 0, output->shape[axis] - 1);
        }
        vkp_block_set(block, walk.offset, vkp_rng_chance(rng, strays) ? vkp_rng_int(rng, 0, range - 1) : (double)index);
    }
}

static void fill_indices(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    const vkp_description *op = vkp_trial_description(trial);
    const vkp_block *block = &trial->blocks[VKP_INDICES];
    const bool unpools = op->stages[0].kind == STAGE_UNPOOL;
    const int range = index_range(op, &op->tensors[unpools ? VKP_OUTPUT : VKP_INPUT]);
    if (unpools && vkp_rng_chance(rng, 0.6)) {
        fill_own_windows(op, block, range, rng);
    } else if (unpools) {
        const int used = vkp_rng_chance(rng, 0.2) ? vkp_rng_size(rng, 1, range) : range;
        EACH_ELEMENT(walk, block) {
            vkp_block_set(block, walk.offset, vkp_rng_int(rng, 0, used - 1));
        }
    } else {
        fill_winners(trial, fill, rng);
    }
    if (fill == FILL_BAD) {
        spoil_indices(block, range, rng);
    }
}

static void fill_count(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    const vkp_description *op = vkp_trial_description(trial);
    const bool suppresses = trial->blocks[VKP_SCORES].bytes != NULL;
    const int rows = (int)(suppresses ? trial->blocks[VKP_BOXES].tensor.shape[op->selection.has_image_axis]
                                      : op->tensors[VKP_OUTPUT].shape[0]);
    if (trial->blocks[VKP_BOX_COUNT].bytes != NULL) {
        const double edges[] = {0, rows, rows + 1, 0x1p31, UINT32_MAX};
        const bool at_an_edge = fill != FILL_PLAIN && vkp_rng_chance(rng, fill == FILL_BAD ? 0.7 : 0.25);
        vkp_block_set(&trial->blocks[VKP_BOX_COUNT], 0, at_an_edge ? PICK(rng, edges) : vkp_rng_int(rng, 0, rows));
    }
}

void vkp_trial_fill(vkp_trial *trial, vkp_fill fill, uint64_t seed) {
    vkp_rng rng = {~seed};
    const vkp_description *op = vkp_trial_description(trial);
    const value_rules input_rules = rules_of(trial, fill);
    value_rules gradient_rules = input_rules;
    gradient_rules.one_sign = false;
    vkp_trial_allocate(trial, &(vkp_rng){trial->number});
    for (int level = 0; level < VKP_MAX_LEVELS; level++) {
        fill_map(&trial->blocks[VKP_INPUT + level], input_rules, fill, &rng);
        if (op->accumulates) {
            fill_map(&trial->blocks[VKP_GRAD_INPUT + level], gradient_rules, fill, &rng);
        }
    }
    fill_map(&trial->blocks[VKP_GRAD_OUTPUT], gradient_rules, fill, &rng);
    fill_offsets(&trial->blocks[VKP_OFFSETS], fill, &rng);
    if (trial->blocks[VKP_SCORES].bytes != NULL) {
        fill_map(&trial->blocks[VKP_SCORES], input_rules, fill, &rng);
        vkp_fill_candidates(trial, fill, &rng);
    }
    if (vkp_trial_has_boxes(trial)) {
        vkp_fill_boxes(trial, fill, &rng);
    }
    fill_count(trial, fill, &rng);
    if (trial->blocks[VKP_INDICES].access == VKP_ACCESS_READ) {
        fill_indices(trial, fill, &rng);
    }
}
