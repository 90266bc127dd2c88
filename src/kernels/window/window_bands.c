/* Overlapping windows on planes of any size: down the columns under a band of outputs, and then along its rows in
 * shared memory. */
#include "constants/window_bands.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

#define MOST_LINE_TAPS 64 /* A line is held in registers. */
#define MOST_STRIDE 16
#define QUAD_BYTES 16
#define LEAST_GROUP 128
/* With channels last an invocation takes so many registers that two larger groups would not share a core. */
#define MOST_CELL_ITEMS 320
#define MOST_GROUP 512

/* The cells that an item of either step covers. A tall window's columns take more, to share more of their taps. */
#define ITEM_ROW_CELLS 8
#define ITEM_COLUMN_CELLS 4
#define TALL_WINDOW 16

/* The shared memory of a core that bands fall back on, where the profile's is too small for any. */
#define LARGE_CORE_BYTES 65536

/* The groups that should share a core, and the bytes that each then takes beyond those that it declares. */
typedef struct occupancy {
    int64_t groups, unseen_bytes;
} occupancy;

static const occupancy across_channels = {2, 1170}, tall_columns = {4, 1170}, short_columns = {8, 800};

typedef struct bands {
    bool channels_last;
    int64_t quad_columns, column_outputs, row_outputs;
    int64_t outputs[AXIS_COUNT]; /* Of one band. */
} bands;

/* Along a row of the band, for each channel or quad of them. */
static int64_t held_quads(const vkp_job *job, const bands *plan) {
    const vkp_window_axis *across = vkp_axis_of(job, AXIS_W);
    if (plan->outputs[AXIS_W] >= job->out.largest.size[AXIS_W]) {
        return vkp_ceil_divide(job->in[0].largest.size[AXIS_W], plan->quad_columns);
    }
    const int64_t from_first = (plan->outputs[AXIS_W] - 1) * across->stride + across->size - across->pad_before;
    return vkp_ceil_divide(across->pad_before, plan->quad_columns) + vkp_ceil_divide(from_first, plan->quad_columns);
}

/* With channels last, rows start in different banks. */
static int64_t pitch_of(const vkp_job *job, const bands *plan) {
    return plan->channels_last ? (held_quads(job, plan) | 1) * plan->outputs[AXIS_C] / 4 : held_quads(job, plan);
}

static int64_t band_bytes(const vkp_job *job, const bands *plan) {
    return QUAD_BYTES * (plan->channels_last ? 1 : plan->outputs[AXIS_C]) * plan->outputs[AXIS_H] * pitch_of(job, plan);
}

static int64_t column_items(const vkp_job *job, const bands *plan) {
    return plan->outputs[AXIS_C] * plan->quad_columns / 4 * plan->outputs[AXIS_H] / plan->column_outputs *
           held_quads(job, plan);
}

static int64_t bands_in_image(const vkp_map *output, const bands *plan) {
    int64_t count = 1;
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        count *= vkp_ceil_divide(output->size[axis], plan->outputs[axis]);
    }
    return count;
}

/* Of one cell in a band: two memory transactions. Narrow elements make do with one if that lets the band span a row, or
 * at least a few windows. Bands start at a transaction if the cells do, and otherwise share the channels evenly. */
static int64_t cell_quads(const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, element = vkp_view_element_bytes(job->in);
    const int64_t quads = vkp_ceil_divide(size[AXIS_C], 4), least = TRANSACTION_BYTES / element / 4;
    const int64_t row = vkp_max(size[AXIS_W], 1), windows = INT64_C(3) * vkp_axis_of(job, AXIS_W)->size;
    const int64_t fitting = MOST_CELL_ITEMS / (row * least <= MOST_CELL_ITEMS ? row : windows);
    const int64_t most = vkp_windows_slide(job) && element < 4 ? vkp_clamp(fitting, least, 2 * least) : 2 * least;
    return size[AXIS_C] * element % TRANSACTION_BYTES == 0 ? vkp_min(quads, most / least * least)
                                                           : vkp_even_share(quads, most);
}

static void choose_items(const vkp_job *job, bands *plan) {
    const int64_t across = vkp_axis_of(job, AXIS_W)->stride, down = vkp_axis_of(job, AXIS_H)->stride;
    const bool is_tall = vkp_axis_of(job, AXIS_H)->size > TALL_WINDOW && !plan->channels_last;
    const int64_t column_cells = is_tall ? 2 * ITEM_COLUMN_CELLS : ITEM_COLUMN_CELLS;
    plan->column_outputs = vkp_even_share(job->out.largest.size[AXIS_H], vkp_max(column_cells / down, 2));
    plan->row_outputs = vkp_power_of_two_below(vkp_max(ITEM_ROW_CELLS / across, 1));
    if (plan->channels_last) {
        plan->row_outputs = vkp_even_share(job->out.largest.size[AXIS_W], vkp_max(plan->row_outputs, 2));
        plan->outputs[AXIS_C] = 4 * cell_quads(job);
        return;
    }
    plan->row_outputs = vkp_min(plan->row_outputs, vkp_view_quad_elements(&job->out));
    while (plan->row_outputs * across % 4 != 0) {
        plan->row_outputs *= 2;
    }
}

/* The band takes as much of a row as has room. A whole row leaves room for more rows, and then for more planes. */
static bool choose_band(const vkp_scheduler *scheduler, const vkp_job *job, bands *plan, int64_t core_bytes) {
    const int64_t *size = job->out.largest.size;
    const occupancy along_rows = plan->column_outputs > ITEM_COLUMN_CELLS ? tall_columns : short_columns;
    const occupancy core = plan->channels_last ? across_channels : along_rows;
    const int64_t room = vkp_min(core_bytes / core.groups - core.unseen_bytes, vkp_shared_room(scheduler));
    const int64_t row_items = vkp_ceil_divide(size[AXIS_W], plan->row_outputs);
    plan->outputs[AXIS_H] = plan->column_outputs;
    for (int64_t items = vkp_min(row_items, room / 4);; items = items * 15 / 16) {
        if (items == 0) {
            return false;
        }
        plan->outputs[AXIS_W] = plan->row_outputs * vkp_even_share(row_items, items);
        const bool crowds = plan->channels_last && vkp_windows_slide(job) && column_items(job, plan) > MOST_CELL_ITEMS;
        if (band_bytes(job, plan) <= room && (!crowds || items <= 2)) {
            break;
        }
    }
    for (int axis = AXIS_H; axis >= AXIS_C; axis -= AXIS_H - AXIS_C) {
        const int64_t busy_groups = vkp_resident_groups(scheduler, 4),
                      most_items = plan->channels_last ? LEAST_GROUP : INT64_MAX;
        const int64_t times = vkp_min(vkp_min(most_items / column_items(job, plan), room / band_bytes(job, plan)),
                                      size[AXIS_N] * bands_in_image(&job->out.largest, plan) / busy_groups);
        plan->outputs[axis] *= vkp_even_share(vkp_ceil_divide(size[axis], plan->outputs[axis]), vkp_max(times, 1));
    }
    return true;
}

static int64_t group_for(const vkp_scheduler *scheduler, const vkp_job *job, const bands *plan) {
    const int64_t most =
        vkp_min(plan->channels_last ? MOST_CELL_ITEMS : MOST_GROUP, vkp_group_size(scheduler, MOST_GROUP));
    return vkp_max(vkp_whole_subgroups(scheduler, vkp_even_share(column_items(job, plan), most)),
                   vkp_group_size(scheduler, LEAST_GROUP));
}

/* False if no band has room. */
static bool plan_bands(const vkp_scheduler *scheduler, const vkp_job *job, bands *plan) {
    *plan = (bands){.channels_last = vkp_view_channels_last(job->in), .outputs = {1, 1, 1, 1, 1}};
    plan->quad_columns = plan->channels_last ? 1 : 4;
    choose_items(job, plan);
    /* A wide window may leave room for only one memory transaction of each cell. */
    const int64_t least_channels = TRANSACTION_BYTES / vkp_view_element_bytes(job->in);
    const int64_t core_bytes = scheduler->device->profile.core_shared_bytes;
    while (!choose_band(scheduler, job, plan, core_bytes) &&
           !choose_band(scheduler, job, plan, vkp_max(core_bytes, LARGE_CORE_BYTES))) {
        if (plan->outputs[AXIS_C] <= least_channels) {
            return false;
        }
        plan->outputs[AXIS_C] = least_channels;
    }
    return true;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    const int64_t taps = vkp_window_taps_in_all(job);
    NEED(!vkp_view_present(&job->indices) && kind != REDUCE_WEIGHTED, "no indices or weights")
    NEED(!vkp_window_pools(job, AXIS_C) && !vkp_window_pools(job, AXIS_D), "windows within a plane")
    for (int axis = AXIS_H; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        NEED(!window->adaptive && window->dilation == 1, "evenly spaced windows without dilation")
        NEED(!vkp_pads_vary(scheduler, job, axis), "pads that resizing does not change")
        NEED(vkp_max(window->size, window->pad_before) <= MOST_LINE_TAPS && window->stride <= MOST_STRIDE,
             "sides up to 64 and strides up to 16")
    }
    NEED(kind == REDUCE_MAX || (vkp_axis_taps(job, AXIS_H) + vkp_axis_taps(job, AXIS_W) <= PLAIN_TERMS &&
                                (!vkp_job_sums_integers(job) || taps <= MOST_INTEGER_TAPS)),
         "shorter sums")
    NEED(job->in[0].largest.stride[vkp_view_channels_last(job->in) ? AXIS_C : AXIS_W] == 1,
         "adjacent columns or channels")
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    bands plan;
    NEED(plan_bands(scheduler, job, &plan), SHARED_NEED)
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs. */
    const int64_t outputs = plan.outputs[AXIS_C] * plan.outputs[AXIS_H] * plan.outputs[AXIS_W];
    const int64_t each = outputs / group_for(scheduler, job, &plan) + 4 * plan.row_outputs;
    NEED(vkp_fits_loops(scheduler, each * (vkp_job_uses_keys(job) ? taps + 4 : 4)), LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    bands plan;
    plan_bands(scheduler, job, &plan);
    const int run_axis = plan.channels_last ? AXIS_C : AXIS_W;
    const int64_t quad_words = vkp_view_element_bytes(job->in);
    const int64_t run_bytes = (plan.channels_last ? 4 : plan.row_outputs) * vkp_view_element_bytes(&job->out);
    const int64_t out_words = vkp_vector_words(scheduler, &job->out, run_axis, run_bytes);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_bands, out_words == 0);
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set_group(&builder, group_for(scheduler, job, &plan));
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set(&builder, K_BAND + axis - AXIS_C, plan.outputs[axis]);
    }
    vkp_pass_set(&builder, K_BAND_PITCH, pitch_of(job, &plan));
    vkp_pass_set(&builder, K_SPANS_ROWS, plan.outputs[AXIS_W] >= job->out.largest.size[AXIS_W]);
    vkp_pass_set(&builder, K_HELD_QUADS, held_quads(job, &plan));
    vkp_pass_set(&builder, K_COLUMN_OUTPUTS, plan.column_outputs);
    vkp_pass_set(&builder, K_ROW_OUTPUTS, plan.row_outputs);
    vkp_pass_set(&builder, K_IN_WORDS,
                 vkp_vector_words(scheduler, job->in, run_axis, 4 * quad_words) == quad_words ? quad_words : 0);
    vkp_pass_set(&builder, K_OUT_WORDS, out_words);
    vkp_emit_by_images(scheduler, job, &builder, bands_in_image(&job->out.map, &plan), 1, 1);
}

const vkp_kernel vkp_kernel_window_bands = {"window_bands", lack, emit, .takes_regions = true};
