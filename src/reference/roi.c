/* ROI stages. */
#include "reference/finish.h"
#include "reference/reduce.h"
#include "reference/samples.h"

static bool has_samples(const vkp_roi *roi) {
    return roi->geometry >= BOX_SAMPLES_CENTRED;
}

static vkp_footprint bin_of(const vkp_box *box, const vkp_cell *output, int32_t inset) {
    const vkp_block cells = {{
        [AXIS_N] = {box->image, 1, 1},
        [AXIS_C] = {vkp_bin_channel(box->roi, output), 1, 1},
        [AXIS_D] = {0, 1, 1},
        [AXIS_H] = vkp_bin_cells(box, ROI_Y, output->at[AXIS_H], box->axis[ROI_Y].cells - inset),
        [AXIS_W] = vkp_bin_cells(box, ROI_X, output->at[AXIS_W], box->axis[ROI_X].cells - inset),
    }};
    return (vkp_footprint){.level = box->level, .cells = cells, .padded = vkp_block_count(&cells)};
}

static void pool_bins(const vkp_stage_run *run, const vkp_box *box, const vkp_block *outputs) {
    vkp_cell output;
    FOR_EACH_CELL (output, outputs) {
        const vkp_footprint bin = bin_of(box, &output, box->roi->edge_inset);
        if (vkp_block_count(&bin.cells) == 0) {
            vkp_write_output(run, &output, run->stage->finish.empty_value, -1);
        } else {
            vkp_pool_cells(run, &bin, &output);
        }
    }
}

typedef struct sample_reduction {
    const vkp_host_map *source;
    int32_t zero_point;
    double value;
} sample_reduction;

static void add_sample(void *state, const vkp_sample *sample) {
    sample_reduction *sum = state;
    for (int tap = 0; tap < 4; ++tap) {
        sum->value += (double)sample->weight[tap] * vkp_load(sum->source, &sample->cell[tap]);
    }
}

static double mix(double first, double second, float fraction) {
    return first + (second - first) * fraction;
}

/* This differs from add_sample only for infinite cells. */
static void add_mixed_sample(void *state, const vkp_sample *sample) {
    sample_reduction *sum = state;
    double cells[4];
    for (int tap = 0; tap < 4; ++tap) {
        cells[tap] = vkp_load(sum->source, &sample->cell[tap]);
    }
    const float across = sample->fraction[ROI_X];
    sum->value += mix(mix(cells[0], cells[1], across), mix(cells[2], cells[3], across), sample->fraction[ROI_Y]);
}

static void add_quantized_sample(void *state, const vkp_sample *sample) {
    sample_reduction *sum = state;
    for (int tap = 0; tap < 4; ++tap) {
        const double weight = roundf(sample->weight[tap] / (1.0F / 255));
        sum->value += weight * ((double)vkp_load(sum->source, &sample->cell[tap]) - sum->zero_point);
    }
}

static void keep_greatest_product(void *state, const vkp_sample *sample) {
    sample_reduction *greatest = state;
    for (int tap = 0; tap < 4; ++tap) {
        const float product = sample->weight[tap] * vkp_load(greatest->source, &sample->cell[tap]);
        greatest->value = product > greatest->value ? product : greatest->value;
    }
}

static float reduce_samples(const vkp_stage_run *run, const vkp_sampler *sampler, const vkp_cell *output) {
    sample_reduction state = {&run->maps[VKP_INPUT + sampler->box->level], run->op->tensors[VKP_INPUT].zero_point, 0};
    vkp_reduced reduced = {.padded = sampler->axis[ROI_Y].count * sampler->axis[ROI_X].count};
    if (run->stage->reduction.kind == REDUCE_MAX) {
        state.value = run->stage->reduction.start;
        reduced.landed = vkp_visit_samples(sampler, output, keep_greatest_product, &state);
        /* A sample that does not land is 0. */
        reduced.value = reduced.landed < reduced.padded && state.value < 0 ? 0 : state.value;
        return vkp_finish_value(run->op, run->stage, &reduced);
    }
    const bool quantized = vkp_type_in(state.source->map.type, TYPES_BYTE);
    const vkp_sample_visitor add_float = vkp_mixes_by_difference(sampler->box->roi) ? add_mixed_sample : add_sample;
    reduced.landed = vkp_visit_samples(sampler, output, quantized ? add_quantized_sample : add_float, &state);
    reduced.value = state.value;
    return quantized ? vkp_finish_quantized_samples(run->op, run->stage, &reduced)
                     : vkp_finish_value(run->op, run->stage, &reduced);
}

static void pool_samples(const vkp_stage_run *run, const vkp_box *box, const vkp_block *outputs) {
    const vkp_sampler sampler = vkp_sampler_of(run, box);
    const int64_t rows = sampler.axis[ROI_Y].count;
    const int64_t columns = sampler.axis[ROI_X].count;
    if (rows <= 0 || columns <= 0) {
        vkp_fill_outputs(run, outputs, rows == 0 || columns == 0 ? run->stage->finish.empty_value : 0);
        return;
    }
    vkp_cell output;
    FOR_EACH_CELL (output, outputs) {
        vkp_write_output(run, &output, reduce_samples(run, &sampler, &output), -1);
    }
}

void vkp_roi_forward(const vkp_stage_run *run) {
    const vkp_roi *roi = &run->stage->roi;
    const vkp_span rows = run->outputs->axis[AXIS_N];
    vkp_block of_box = *run->outputs;
    for (int64_t row = rows.first; row < rows.first + rows.count; ++row) {
        of_box.axis[AXIS_N] = (vkp_span){row, 1, 1};
        vkp_box box;
        if (!vkp_box_read(run, row, &box)) {
            vkp_fill_outputs(run, &of_box, roi->bad_value);
        } else if (has_samples(roi)) {
            pool_samples(run, &box, &of_box);
        } else {
            pool_bins(run, &box, &of_box);
        }
    }
}

static void spread_over_bins(const vkp_stage_run *run, const vkp_box *box, const vkp_block *outputs) {
    vkp_cell output;
    FOR_EACH_CELL (output, outputs) {
        const vkp_footprint bin = bin_of(box, &output, 0);
        vkp_spread_over_cells(run, &bin, &output);
    }
}

typedef struct sample_share {
    const vkp_sums *sums;
    double gradient; /* The output's, over its number of samples. */
} sample_share;

static void spread_sample(void *state, const vkp_sample *sample) {
    const sample_share *share = state;
    for (int tap = 0; tap < 4; ++tap) {
        vkp_sums_add(share->sums, &sample->cell[tap], share->gradient * sample->weight[tap]);
    }
}

static void spread_over_samples(const vkp_stage_run *run, const vkp_box *box, const vkp_block *outputs) {
    const vkp_sampler sampler = vkp_sampler_of(run, box);
    const int64_t rows = sampler.axis[ROI_Y].count;
    const int64_t columns = sampler.axis[ROI_X].count;
    if (rows <= 0 || columns <= 0) {
        return;
    }
    vkp_cell output;
    FOR_EACH_CELL (output, outputs) {
        sample_share share = {&run->sums[box->level], vkp_load(run->gradient, &output) / (double)(rows * columns)};
        vkp_visit_samples(&sampler, &output, spread_sample, &share);
    }
}

void vkp_roi_backward(const vkp_stage_run *run) {
    const int64_t live = vkp_live_rows(run->maps);
    vkp_block of_box = vkp_block_of_map(&run->gradient->map);
    for (int64_t row = 0; row < live; ++row) {
        of_box.axis[AXIS_N] = (vkp_span){row, 1, 1};
        vkp_box box;
        if (!vkp_box_read(run, row, &box)) {
            continue;
        }
        if (has_samples(box.roi)) {
            spread_over_samples(run, &box, &of_box);
        } else {
            spread_over_bins(run, &box, &of_box);
        }
    }
}
