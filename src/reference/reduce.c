#include "reference/reduce.h"

#include "reference/convert.h"
#include "reference/finish.h"

static const vkp_host_map *source_of(const vkp_stage_run *run, const vkp_footprint *footprint) {
    return &run->maps[run->stage->source + footprint->level];
}

typedef struct maximum {
    float value;
    bool won;
    vkp_cell winner;
} maximum;

static bool takes_over(int32_t rule, float value, const maximum *best) {
    if (value > best->value) {
        return true;
    }
    switch (rule) {
    case MAX_NAN_WINS:
        return !best->won || isnan(value);
    case MAX_FROM_START:
        return !best->won && value == best->value;
    case MAX_FIRST_CELL:
        return !best->won;
    default:
        return false;
    }
}

static maximum find_maximum(const vkp_stage_run *run, const vkp_footprint *footprint) {
    const vkp_reduction *reduction = &run->stage->reduction;
    const vkp_host_map *source = source_of(run, footprint);
    const vkp_type type = source->map.type;
    maximum best = {.value = vkp_type_in(type, TYPES_FLOAT) ? reduction->start : (float)vkp_type_least(type)};
    vkp_cell cell;
    FOR_EACH_CELL (cell, &footprint->cells) {
        const float value = reduction->minimum ? -vkp_load(source, &cell) : vkp_load(source, &cell);
        if (takes_over(reduction->max_rule, value, &best)) {
            best = (maximum){value, true, cell};
        }
    }
    best.value = reduction->minimum ? -best.value : best.value;
    return best;
}

static double weight_of(const vkp_stage *stage, const vkp_footprint *footprint, const vkp_cell *cell) {
    double weight = 1;
    for (int axis = AXIS_H; axis <= AXIS_W && stage->reduction.kind == REDUCE_WEIGHTED; ++axis) {
        const int64_t tap = cell->at[axis] - footprint->origin.at[axis];
        if (stage->window.axis[axis].resampling == RESAMPLE_NONE) {
            weight *= stage->reduction.weights[tap];
        } else {
            weight *= tap == 0 ? 1 - footprint->fraction[axis] : footprint->fraction[axis];
        }
    }
    return weight;
}

static double find_sum(const vkp_stage_run *run, const vkp_footprint *footprint) {
    const vkp_reduction *reduction = &run->stage->reduction;
    const vkp_host_map *source = source_of(run, footprint);
    const vkp_finish *finish = &run->stage->finish;
    double sum = 0;
    vkp_cell cell;
    FOR_EACH_CELL (cell, &footprint->cells) {
        const double value = vkp_load(source, &cell);
        if (vkp_sums_in_order(finish)) {
            sum = (float)sum + finish->input_scale * (float)(value - finish->pad_value);
        } else if (reduction->kind == REDUCE_POWER) {
            sum += pow(reduction->absolute ? fabs(value) : value, reduction->exponent);
        } else {
            sum += weight_of(run->stage, footprint, &cell) * value;
        }
    }
    return sum;
}

void vkp_write_output(const vkp_stage_run *run, const vkp_cell *output, float value, int64_t index) {
    if (run->stage->destination == VKP_OUTPUT && vkp_is_converted(run->op)) {
        value = vkp_convert_result(run->op, output->at[AXIS_C], value);
    }
    vkp_store(&run->maps[run->stage->destination], output, value);
    if (run->stage->reduction.kind == REDUCE_MAX && run->maps[VKP_INDICES].data) {
        vkp_store_index(&run->maps[VKP_INDICES], output, index);
    }
}

void vkp_pool_cells(const vkp_stage_run *run, const vkp_footprint *footprint, const vkp_cell *output) {
    vkp_reduced reduced = {
        .landed = vkp_block_count(&footprint->cells), .padded = footprint->padded, .cells = &footprint->cells};
    int64_t index = -1;
    if (run->stage->reduction.kind == REDUCE_MAX) {
        const maximum best = find_maximum(run, footprint);
        reduced.value = best.value;
        if (best.won) {
            index = vkp_index_of_cell(&source_of(run, footprint)->map, run->op->index_rule, &best.winner);
        }
    } else {
        reduced.value = find_sum(run, footprint);
    }
    vkp_write_output(run, output, vkp_finish_value(run->op, run->stage, &reduced), index);
}

/* A saved index counts only if it names one of the output's own cells. */
static bool find_winner(const vkp_stage_run *run, const vkp_footprint *footprint, const vkp_cell *output,
                        vkp_cell *winner) {
    if (!run->maps[VKP_INDICES].data) {
        const maximum best = find_maximum(run, footprint);
        *winner = best.winner;
        return best.won;
    }
    const int64_t index = vkp_load_index(&run->maps[VKP_INDICES], output);
    return vkp_block_start(&footprint->cells, winner) &&
           vkp_cell_of_index(&source_of(run, footprint)->map, run->op->index_rule, index, winner) &&
           vkp_block_holds(&footprint->cells, winner);
}

/* With y = S^(1/q) and S = share * sum(x^q), dy/dx = share * x^(q - 1) * S^(1/q - 1). */
static void spread_power(const vkp_stage_run *run, const vkp_footprint *footprint, double gradient, double share) {
    const double q = run->stage->reduction.exponent;
    const double sum = share * find_sum(run, footprint);
    if (sum == 0) {
        return;
    }
    const double outer = gradient * share * pow(sum, 1 / q - 1);
    vkp_cell cell;
    FOR_EACH_CELL (cell, &footprint->cells) {
        vkp_sums_add(&run->sums[footprint->level], &cell,
                     outer * pow(vkp_load(source_of(run, footprint), &cell), q - 1));
    }
}

void vkp_spread_over_cells(const vkp_stage_run *run, const vkp_footprint *footprint, const vkp_cell *output) {
    const vkp_stage *stage = run->stage;
    const vkp_sums *sums = &run->sums[footprint->level];
    const double gradient = vkp_load(run->gradient, output);
    vkp_cell cell;
    if (stage->reduction.kind == REDUCE_MAX) {
        if (find_winner(run, footprint, output, &cell)) {
            vkp_sums_add(sums, &cell, gradient);
        }
        return;
    }
    const vkp_reduced counts = {.landed = vkp_block_count(&footprint->cells), .padded = footprint->padded};
    if (counts.landed == 0) {
        return;
    }
    const int64_t stated = stage->window.backward_divisor;
    const double divisor = (double)(stated != 0 ? stated : vkp_finish_divisor(&stage->finish, &counts));
    if (stage->reduction.kind == REDUCE_POWER) {
        spread_power(run, footprint, gradient, stage->finish.multiplier / divisor);
        return;
    }
    FOR_EACH_CELL (cell, &footprint->cells) {
        vkp_sums_add(sums, &cell, gradient / divisor * weight_of(stage, footprint, &cell));
    }
}

void vkp_fill_outputs(const vkp_stage_run *run, const vkp_block *outputs, float value) {
    vkp_cell output;
    FOR_EACH_CELL (output, outputs) {
        vkp_write_output(run, &output, value, -1);
    }
}
