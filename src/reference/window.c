/* Window stages. */
#include "reference/reduce.h"

static vkp_footprint window_of(const vkp_stage_run *run, const vkp_cell *output) {
    const vkp_window *window = &run->stage->window;
    const vkp_map *source = &run->maps[run->stage->source].map;
    const vkp_map *destination = &run->maps[run->stage->destination].map;
    vkp_footprint footprint;
    footprint.level = 0;
    footprint.padded = 1;
    for (int axis = 0; axis < AXIS_COUNT; ++axis) {
        const int64_t o = output->at[axis] - (axis == AXIS_C ? window->first_channel : 0);
        const vkp_taps taps = vkp_window_taps(&window->axis[axis], source->size[axis], destination->size[axis], o);
        footprint.cells.axis[axis] = taps.cells;
        footprint.origin.at[axis] = taps.origin;
        footprint.fraction[axis] = taps.fraction;
        footprint.padded *= taps.padded;
    }
    return footprint;
}

/* The part of `outputs` that is in the stage's own channels. */
static vkp_block own_part(const vkp_window *window, vkp_block outputs) {
    vkp_span *channels = &outputs.axis[AXIS_C];
    const int64_t end = vkp_min(channels->first + channels->count, (int64_t)window->first_channel + window->channels);
    channels->first = vkp_max(channels->first, window->first_channel);
    channels->count = vkp_max(end - channels->first, 0);
    return outputs;
}

void vkp_window_forward(const vkp_stage_run *run) {
    const vkp_block part = own_part(&run->stage->window, *run->outputs);
    vkp_cell output;
    FOR_EACH_CELL (output, &part) {
        const vkp_footprint footprint = window_of(run, &output);
        vkp_pool_cells(run, &footprint, &output);
    }
}

void vkp_window_backward(const vkp_stage_run *run) {
    const vkp_block part = own_part(&run->stage->window, vkp_block_of_map(&run->gradient->map));
    vkp_cell output;
    FOR_EACH_CELL (output, &part) {
        const vkp_footprint footprint = window_of(run, &output);
        vkp_spread_over_cells(run, &footprint, &output);
    }
}
