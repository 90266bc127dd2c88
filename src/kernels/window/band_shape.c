#include "kernels/window/band_shape.h"

#define QUAD_BYTES 16
#define LEAST_GROUP 128
/* With channels last an invocation takes so many registers that two larger groups would not share a unit of a GPU. */
#define MOST_CELL_ITEMS 320

/* Along a row of the band, for each channel or quad of them. */
static int64_t held_quads(const vkp_job *job, const vkp_bands *plan) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    if (plan->outputs[AXIS_W] >= job->out.map.size[AXIS_W]) {
        return vkp_ceil_divide(job->in[0].map.size[AXIS_W], plan->quad_columns);
    }
    const int64_t from_first = (plan->outputs[AXIS_W] - 1) * across->stride + across->size - across->pad_before;
    return vkp_ceil_divide(across->pad_before, plan->quad_columns) + vkp_ceil_divide(from_first, plan->quad_columns);
}

/* With channels last, rows start in different banks. */
static int64_t pitch_of(const vkp_job *job, const vkp_bands *plan) {
    if (plan->channels_last) {
        return (vkp_max(held_quads(job, plan), plan->staged ? plan->outputs[AXIS_W] : 0) | 1) * plan->outputs[AXIS_C] /
               plan->lanes;
    }
    return vkp_max(held_quads(job, plan), plan->staged ? plan->outputs[AXIS_W] / 4 : 0);
}

static int64_t band_bytes(const vkp_job *job, const vkp_bands *plan) {
    return QUAD_BYTES * (plan->channels_last ? 1 : plan->outputs[AXIS_C]) * plan->outputs[AXIS_H] * pitch_of(job, plan);
}

static int64_t column_items(const vkp_job *job, const vkp_bands *plan) {
    return plan->outputs[AXIS_C] * plan->quad_columns / plan->lanes * plan->outputs[AXIS_H] / plan->column_outputs *
           held_quads(job, plan);
}

static int64_t bands_in_image(const vkp_job *job, const vkp_bands *plan) {
    int64_t count = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        count *= vkp_ceil_divide(job->out.map.size[axis], plan->outputs[axis]);
    }
    return count;
}

/* Results pass through shared memory where an item's run of them is not one piece of the output. */
static void choose_stores(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan, int axis, int64_t run) {
    const int64_t bytes = run * vkp_view_element_bytes(&job->out);
    plan->out_words = vkp_piece_words(scheduler, &job->out, axis, vkp_min(bytes, QUAD_BYTES));
    plan->staged = run >= 4 && 4 * plan->out_words < bytes && job->out.map.stride[axis] == 1;
}

/* Of one cell in a band: two memory transactions. Narrow elements make do with one if that lets the band span a row, or
 * at least a few windows. Bands start at a transaction if the cells do, and otherwise share the channels evenly. */
static int64_t cell_quads(const vkp_job *job, const vkp_bands *plan) {
    const int64_t *size = job->in[0].map.size, element = vkp_view_element_bytes(job->in);
    const int64_t quads = vkp_ceil_divide(size[AXIS_C], plan->lanes), least = TRANSACTION_BYTES / element / plan->lanes;
    const int64_t row = vkp_max(size[AXIS_W], 1), windows = INT64_C(3) * vkp_axis_of(job, AXIS_W)->size;
    const int64_t fitting = MOST_CELL_ITEMS / (row * least <= MOST_CELL_ITEMS ? row : windows);
    const int64_t most = vkp_bands_slide(job) && element < 4 ? vkp_clamp(fitting, least, 2 * least) : 2 * least;
    return size[AXIS_C] * element % TRANSACTION_BYTES == 0 ? vkp_min(quads, most / least * least)
                                                           : vkp_even_share(quads, most);
}

static void choose_cell_items(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan) {
    /* Pairs take two words, which gains nothing if single words are aligned and two are not. */
    const bool has_two_words = job->in[0].map.size[AXIS_C] > 4 && vkp_channel_lanes(scheduler, job->in) != 4;
    plan->lanes = vkp_job_sums_bytes(job) && has_two_words ? 8 : 4;
    plan->row_outputs = vkp_even_share(job->out.map.size[AXIS_W], vkp_clamp(plan->row_outputs, 2, 8));
    choose_stores(scheduler, job, plan, AXIS_C, plan->lanes);
    plan->outputs[AXIS_C] = plan->lanes * cell_quads(job, plan);
}

static void choose_row_items(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan) {
    plan->row_outputs = vkp_min(plan->row_outputs, vkp_view_quad_elements(&job->out));
    while (plan->row_outputs * vkp_axis_of(job, AXIS_W)->stride % 4 != 0) {
        plan->row_outputs *= 2;
    }
    choose_stores(scheduler, job, plan, AXIS_W, plan->row_outputs);
}

/* False unless the input has quads, which may start anywhere in a run of channels or of columns. */
static bool choose_items(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan) {
    const int64_t across = vkp_axis_of(job, AXIS_W)->stride, down = vkp_axis_of(job, AXIS_H)->stride;
    const int run_axis = plan->channels_last ? AXIS_C : AXIS_W;
    const int64_t column_cells = vkp_axis_of(job, AXIS_H)->size > 16 && !plan->channels_last ? 8 : 4;
    const int64_t row_cells = 8;
    plan->column_outputs = vkp_even_share(job->out.map.size[AXIS_H], vkp_max(column_cells / down, 2));
    plan->row_outputs = vkp_power_of_two_below(vkp_max(row_cells / across, 1));
    (plan->channels_last ? choose_cell_items : choose_row_items)(scheduler, job, plan);
    const int64_t words = vkp_words_of(job->in, plan->lanes);
    plan->in_words = vkp_piece_words(scheduler, job->in, run_axis, 4 * words) == words ? words : 0;
    return job->in[0].map.stride[run_axis] == 1;
}

/* The band takes as much of a row as has room. A whole row leaves room for more rows, and then for more planes. */
static bool choose_band(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan) {
    const int64_t *size = job->out.map.size;
    const int64_t wanted_bytes = plan->channels_last ? 31600 : plan->column_outputs > 4 ? 15200 : 7400;
    const int64_t room = vkp_min(wanted_bytes, vkp_shared_room(scheduler));
    const int64_t row_items = vkp_ceil_divide(size[AXIS_W], plan->row_outputs);
    plan->outputs[AXIS_H] = plan->column_outputs;
    for (int64_t items = vkp_min(row_items, room / 4);; items = items * 15 / 16) {
        if (items == 0) {
            return false;
        }
        plan->outputs[AXIS_W] = plan->row_outputs * vkp_even_share(row_items, items);
        const bool crowds = plan->channels_last && vkp_bands_slide(job) && column_items(job, plan) > MOST_CELL_ITEMS;
        if (band_bytes(job, plan) <= room && (!crowds || items <= 2)) {
            break;
        }
    }
    for (int axis = AXIS_H; axis >= AXIS_C; axis -= AXIS_H - AXIS_C) {
        const int64_t busy_groups = 512, most_items = plan->channels_last ? LEAST_GROUP : INT64_MAX;
        const int64_t times = vkp_min(vkp_min(most_items / column_items(job, plan), room / band_bytes(job, plan)),
                                      size[AXIS_N] * bands_in_image(job, plan) / busy_groups);
        plan->outputs[axis] *= vkp_even_share(vkp_ceil_divide(size[axis], plan->outputs[axis]), vkp_max(times, 1));
    }
    return true;
}

static int64_t group_for(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_bands *plan) {
    const int64_t most = vkp_min(plan->channels_last ? MOST_CELL_ITEMS : 512, vkp_group_size(scheduler, 512));
    return vkp_max(vkp_round_up(vkp_even_share(column_items(job, plan), most), 32),
                   vkp_group_size(scheduler, LEAST_GROUP));
}

bool vkp_plan_bands(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan) {
    *plan = (vkp_bands){.channels_last = vkp_view_channels_last(job->in), .lanes = 4, .outputs = {1, 1, 1, 1, 1}};
    plan->quad_columns = plan->channels_last ? 1 : 4;
    if (!choose_items(scheduler, job, plan)) {
        return false;
    }
    /* A wide window may leave room for only one memory transaction of each cell. */
    const int64_t least_channels = TRANSACTION_BYTES / vkp_view_element_bytes(job->in);
    while (!choose_band(scheduler, job, plan)) {
        if (plan->outputs[AXIS_C] <= least_channels) {
            return false;
        }
        plan->outputs[AXIS_C] = least_channels;
    }
    plan->held_quads = held_quads(job, plan);
    plan->pitch = pitch_of(job, plan);
    plan->group = group_for(scheduler, job, plan);
    plan->per_image = bands_in_image(job, plan);
    return true;
}
