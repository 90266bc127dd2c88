/* The gradient of maxima, and of all the slices of an SPP at once, added to tiles of cells in shared memory. */
#include "constants/window_backward_tiles.h"
#include "kernels/list.h"
#include "kernels/window/slices.h"

#define CELL_BYTES 8
#define MOST_CELL_TERMS 16384 /* More would leave the sums too few bits. */

typedef struct tiles {
    vkp_job job; /* With the largest window. */
    vkp_slices slices;
    int run_axis; /* Vectors lie along it. */
    int64_t lanes, item_rows, in_words, terms;
    int64_t cells[AXIS_COUNT];
} tiles;

static int64_t item_extent(const tiles *plan, int axis) {
    return axis == plan->run_axis ? plan->lanes : axis == AXIS_H ? plan->item_rows : 1;
}

static int64_t tiles_along(const tiles *plan, int axis) {
    return vkp_ceil_divide(plan->job.in[0].map.size[axis], plan->cells[axis]);
}

/* The items that cover the outputs whose windows may meet one tile. */
static int64_t items_along(const tiles *plan, int axis) {
    const vkp_window_axis *window = &plan->job.stage->window.axis[axis];
    const int64_t held = plan->cells[axis], extent = item_extent(plan, axis);
    if (axis == AXIS_C) {
        return held / extent;
    }
    const int64_t cells = plan->job.in[0].map.size[axis], outputs = plan->job.out.map.size[axis];
    const int64_t span = window->adaptive
                             ? held * outputs / cells + 2
                             : (held - 1 + (int64_t)(window->size - 1) * window->dilation) / window->stride + 1;
    const int64_t skew = axis == AXIS_W ? extent - 1 : 0;
    return vkp_ceil_divide(held >= cells ? outputs : vkp_min(span + skew, outputs), extent);
}

static int64_t over_axes(const tiles *plan, int64_t (*along)(const tiles *, int)) {
    return along(plan, AXIS_C) * along(plan, AXIS_D) * along(plan, AXIS_H) * along(plan, AXIS_W);
}

static int64_t cells_along(const tiles *plan, int axis) {
    return plan->cells[axis];
}

/* In one image. */
static double outputs_read(const tiles *plan) {
    return (double)over_axes(plan, tiles_along) * (double)over_axes(plan, items_along) *
           (double)(plan->lanes * plan->item_rows);
}

static int64_t vector_cells(const tiles *plan) {
    return vkp_max(4 * plan->in_words / vkp_view_element_bytes(plan->job.in), 1);
}

/* Of the even tiles with at most `room` cells in a channel, the one that reads the fewest outputs and spare cells. */
static void shape_tile(tiles *plan, int64_t room) {
    const int64_t *size = plan->job.in[0].map.size;
    const int64_t grain = plan->run_axis == AXIS_W ? vector_cells(plan) : 1;
    tiles tried = *plan;
    double least = 0;
    for (int64_t vectors = vkp_min(size[AXIS_W], room) / grain; vectors > 0; vectors = vectors * 7 / 8) {
        tried.cells[AXIS_W] = grain * vkp_even_share(size[AXIS_W] / grain, vectors);
        const int64_t rows = room / tried.cells[AXIS_W];
        for (int64_t layers = vkp_min(size[AXIS_D], rows); layers > 0; layers = layers * 3 / 4) {
            tried.cells[AXIS_D] = vkp_even_share(size[AXIS_D], layers);
            tried.cells[AXIS_H] = vkp_even_share(size[AXIS_H], rows / tried.cells[AXIS_D]);
            /* Each row of a tile wastes part of a memory transaction. */
            const double row_cells = (double)tried.cells[AXIS_W] + (plan->run_axis == AXIS_W ? 8 : 0);
            const double cost = outputs_read(&tried) + (double)over_axes(&tried, tiles_along) * row_cells *
                                                           (double)tried.cells[AXIS_C] * (double)tried.cells[AXIS_D] *
                                                           (double)tried.cells[AXIS_H];
            if (least == 0 || cost < least) {
                least = cost;
                *plan = tried;
            }
        }
    }
}

/* With channels last, neighbouring channels of a cell lie in different banks. */
static int64_t pitch_of(const tiles *plan) {
    const int64_t cells = plan->cells[AXIS_D] * plan->cells[AXIS_H] * plan->cells[AXIS_W];
    const int64_t step = vkp_max(32 / plan->cells[AXIS_C], 1);
    return plan->run_axis == AXIS_C ? (vkp_ceil_divide(cells, step) | 1) * step : cells;
}

/* An invocation's share of the work. Large windows bring more outputs to a tile than a group has invocations for. */
static int64_t terms_at_once(const tiles *plan) {
    const int64_t many_terms = 100;
    return plan->terms >= many_terms ? 8 : 4;
}

static void choose_tile(const vkp_scheduler *scheduler, tiles *plan) {
    const vkp_job *job = &plan->job;
    const int64_t *size = job->in[0].map.size, element = vkp_view_element_bytes(job->in);
    const int64_t tile_bytes = 15200; /* Four groups share a core. */
    const int64_t tile_channels = vkp_is_brief(scheduler, job) ? 4 : 8;
    const int64_t most_lanes = 4;
    /* For the pitch, and the flags of fixed_sums.glsl. */
    const int64_t padding = plan->run_axis == AXIS_C ? 96 : 36;
    const int64_t room = vkp_min(tile_bytes, vkp_shared_room(scheduler)) / CELL_BYTES - padding;
    const int64_t out_element = vkp_view_element_bytes(&job->out);
    /* Each slice starts with a vector. */
    const int64_t most_bytes = (plan->run_axis == AXIS_C ? most_lanes | size[AXIS_C] : most_lanes) * out_element;
    plan->lanes = vkp_max(4 * vkp_vector_words(scheduler, &job->out, plan->run_axis, most_bytes) / out_element, 1);
    plan->item_rows = vkp_even_share(job->out.map.size[AXIS_H], vkp_max(terms_at_once(plan) / plan->lanes, 1));
    plan->cells[AXIS_C] = plan->run_axis == AXIS_C ? vkp_min(size[AXIS_C], tile_channels) : 1;
    plan->in_words = vkp_vector_words(scheduler, job->in, plan->run_axis,
                                      plan->run_axis == AXIS_C ? plan->cells[AXIS_C] * element : 16);
    shape_tile(plan, room / plan->cells[AXIS_C]);
    /* Small planes leave room for more channels, while there are groups enough for the device. */
    const int64_t busy_groups = vkp_resident_groups(scheduler, 4);
    const int64_t groups = size[AXIS_N] * over_axes(plan, tiles_along);
    const int64_t times = vkp_min(room / (plan->cells[AXIS_C] * pitch_of(plan)), groups / busy_groups);
    plan->cells[AXIS_C] *= vkp_even_share(tiles_along(plan, AXIS_C), vkp_max(times, 1));
}

static tiles plan_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    tiles plan = {.job = *job, .slices = vkp_order_slices(scheduler, job), .cells = {1, 1, 1, 1, 1}};
    for (int i = 0; i < plan.slices.count; i++) {
        plan.job.stage = plan.slices.stages[i];
        plan.terms += vkp_windows_over_a_cell(scheduler, &plan.job);
    }
    plan.run_axis = vkp_view_channels_last(job->in) ? AXIS_C : AXIS_W;
    choose_tile(scheduler, &plan);
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(job->stage->reduction.kind == REDUCE_MAX && scheduler->op->index_rule != INDEX_IN_TENSOR_COLUMN_MAJOR,
         "maxima with row-major indices")
    NEED(!scheduler->resizable, "a fixed size")
    NEED(job->fused || !vkp_window_pools(job, AXIS_C), "windows within a channel")
    NEED_ALL(job->fused ? vkp_slices_lack(scheduler, job) : NULL)
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    const tiles plan = plan_tiles(scheduler, job);
    NEED(plan.terms <= MOST_CELL_TERMS, "less overlap")
    /* Gradients of very different sizes take many traversals. */
    const int64_t most_traversals = 32;
    NEED(vkp_fits_loops(scheduler, most_traversals * plan.slices.count * (over_axes(&plan, items_along) / 64 + 2)),
         LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const tiles plan = plan_tiles(scheduler, job);
    vkp_pass_builder builder =
        vkp_start_window_pass(scheduler, &plan.job, vkp_shader_window_backward_tiles, plan.in_words == 0);
    const int64_t items = plan.slices.count * over_axes(&plan, items_along);
    const int64_t tile_group = 512;
    const int64_t most_group = vkp_group_size(scheduler, tile_group);
    const int64_t most_at_once = vkp_max(terms_at_once(&plan) / (plan.lanes * plan.item_rows), 1);
    const int64_t each = vkp_ceil_divide(items, most_group), at_once = vkp_even_share(each, most_at_once);
    const int64_t turns = vkp_round_up(each, at_once);
    const int64_t drainers = vkp_ceil_divide(over_axes(&plan, cells_along), terms_at_once(&plan));
    vkp_pass_set_group(
        &builder,
        vkp_min(vkp_whole_subgroups(scheduler, vkp_max(vkp_ceil_divide(items, turns), drainers)), most_group));
    vkp_pass_set_slices(&builder, job, &plan.slices);
    for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
        vkp_pass_set(&builder, K_TILE + axis - AXIS_C, plan.cells[axis]);
        vkp_pass_set(&builder, K_TILE_ITEMS + axis - AXIS_C, items_along(&plan, axis));
    }
    vkp_pass_set(&builder, K_TILE_PITCH, pitch_of(&plan));
    vkp_pass_set(&builder, K_MOST_TERMS, plan.terms);
    vkp_pass_set(&builder, K_ITEM_ROWS, plan.item_rows);
    vkp_pass_set(&builder, K_ITEMS_AT_ONCE, at_once);
    vkp_pass_set(&builder, K_LANES, plan.lanes);
    vkp_pass_set(&builder, K_IN_WORDS, plan.in_words);
    vkp_pass_set(&builder, K_OUT_WORDS, plan.lanes * vkp_view_element_bytes(&job->out) / 4);
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, plan.run_axis, plan.lanes));
    vkp_emit_by_images(scheduler, job, &builder, over_axes(&plan, tiles_along), 1, 1);
}

const vkp_kernel vkp_kernel_window_backward_tiles = {"window_backward_tiles", lack, emit, .takes_fused = true};
