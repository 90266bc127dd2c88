/* Maxima of stride 1 with channels last, and pyramids of them, over tiles whose columns invocations hold in registers.
 */
#include "constants/window_columns.h"
#include "constants/window.h"
#include "kernels/list.h"
#include "kernels/window/plane_tiles.h"
#include "kernels/window/slices.h"
#include "kernels/window/window.h"
#include "passes/fast.h"

/* Beyond this a column's unrolled taps take too long to compile. */
#define MOST_ROWS 48
#define MOST_SHORT_ROWS 32
#define MOST_GROUP 1024
#define GROUP_REGISTERS 65536
#define BUSY_GROUPS 128 /* One for each unit of a large GPU. */

/* A GPU moves the parts of a cache line no faster than the whole. */
#define LINE_WORDS 32

typedef struct columns {
    vkp_slices slices;
    int64_t alignment, lanes, in_words;
    bool shifts_stores;
    int64_t units, turn_rows;
    int64_t overlap; /* The channels that a group has in common with the next. */
    vkp_tiling down, across;
    int64_t cost;
} columns;

/* The greatest power of two, up to a memory transaction, that every slice of every cell starts and ends at. */
static int64_t slice_alignment(const vkp_job *job, const vkp_slices *slices) {
    const int64_t element = vkp_view_element_bytes(&job->out), aligned = vkp_view_alignment(&job->out, AXIS_C, AXIS_C);
    int64_t bits =
        TRANSACTION_BYTES | (aligned & 15) | job->out.map.stride[AXIS_W] * element | vkp_view_cell_bytes(job->in);
    for (int i = 0; vkp_job_is_sliced(job) && i < slices->count; i++) {
        bits |= slices->stages[i]->window.first_channel * element;
    }
    return bits & -bits;
}

static int64_t cell_words(const vkp_job *job, const columns *plan) {
    return vkp_ceil_divide(job->in[0].map.size[AXIS_C], plan->lanes);
}

static int64_t groups_in_cell(const vkp_job *job, const columns *plan) {
    return vkp_ceil_divide(job->in[0].map.size[AXIS_C] - plan->overlap, plan->units * plan->lanes - plan->overlap);
}

static int64_t groups_in_image(const vkp_job *job, const columns *plan) {
    return groups_in_cell(job, plan) * plan->down.count * plan->across.count;
}

static int64_t group_count(const vkp_job *job, const columns *plan) {
    return job->in[0].map.size[AXIS_N] * groups_in_image(job, plan);
}

/* Bytes that share words, and shifted words, make long code. And where a pyramid waits for split transactions rather
 * than for its pooling, shorter groups store their parts closer together in time. */
static bool has_short_columns(const vkp_job *job, const columns *plan) {
    const bool splits = plan->alignment < TRANSACTION_BYTES && plan->overlap == 0 && plan->slices.count > 1;
    return plan->lanes == 4 || plan->shifts_stores || (splits && vkp_view_element_bytes(job->in) > 1);
}

/* A row takes one of the registers that a group leaves each invocation. Others go to working on a word's lanes. */
static int64_t most_rows(const vkp_job *job, const columns *plan) {
    const int64_t working_registers = plan->lanes == 1 ? 32 : plan->lanes == 2 ? 44 : 52;
    const int64_t registers = GROUP_REGISTERS / vkp_round_up(plan->units * plan->across.held, 128) / 8 * 8;
    return vkp_min(registers - working_registers, has_short_columns(job, plan) ? MOST_SHORT_ROWS : MOST_ROWS);
}

/* The time for one image, in units of pooling one word; 0 if there are no tiles. Storing a run of a cell takes about
 * two units, and one more for each byte of a memory transaction that it may share. Of overlapping runs only the last
 * shares one. Those that are no multiple of half a line cost an eighth more, as subgroups then split transactions. */
static int64_t cost_of(const vkp_job *job, const columns *plan) {
    const int64_t cells = job->out.map.size[AXIS_H] * job->out.map.size[AXIS_W], runs = groups_in_cell(job, plan);
    const int64_t bits = plan->alignment | plan->units * plan->lanes * vkp_view_element_bytes(job->in);
    const int64_t shared_bytes = (plan->overlap > 0 ? 1 : runs) * (TRANSACTION_BYTES - (bits & -bits));
    int64_t pooled = vkp_held_cells(plan->down, plan->across) * vkp_max(plan->units, LINE_WORDS / 2);
    pooled += plan->overlap > 0 && plan->units % (LINE_WORDS / 2) != 0 ? pooled / 8 : 0;
    return pooled == 0 ? 0 : runs * pooled + cells * (2 * runs + shared_bytes);
}

/* A kernel that is named gets what a larger batch would. */
static bool fills_half_the_device(const vkp_scheduler *scheduler, const vkp_job *job, const columns *plan) {
    return group_count(job, plan) >= BUSY_GROUPS / 2 || scheduler->request->kernel;
}

/* Beyond 7/4 of the map's words, halos included, pooling takes longer than the split transactions that it saves. */
static bool overlap_pays(const vkp_scheduler *scheduler, const vkp_job *job, const columns *plan) {
    const int64_t *size = job->in[0].map.size;
    const int64_t pooled = groups_in_cell(job, plan) * plan->units * vkp_held_cells(plan->down, plan->across);
    return 4 * pooled <= 7 * cell_words(job, plan) * size[AXIS_H] * size[AXIS_W] &&
           fills_half_the_device(scheduler, job, plan);
}

/* Tries every width of tile for the runs of `tried`. */
static void keep_cheapest(const vkp_scheduler *scheduler, const vkp_job *job, columns tried, columns *cheapest) {
    const vkp_window_axis *window = tried.slices.stages[tried.slices.count - 1]->window.axis;
    const int64_t *size = job->in[0].map.size, most_group = vkp_min(scheduler->device->max_invocations, MOST_GROUP);
    for (int64_t longest = vkp_min(most_group / tried.units, size[AXIS_W]); longest > 0; longest--) {
        tried.across = vkp_tile_axis(&window[AXIS_W], size[AXIS_W], 1, longest);
        tried.down = vkp_tile_axis(&window[AXIS_H], size[AXIS_H], 1, most_rows(job, &tried));
        tried.cost = cost_of(job, &tried);
        if (tried.cost > 0 && tried.cost < cheapest->cost &&
            (tried.overlap == 0 || overlap_pays(scheduler, job, &tried))) {
            *cheapest = tried;
        }
    }
}

/* Overlapping pays where there is much to store for each load, but not for narrow elements in whole words. */
static bool may_overlap(const vkp_job *job, const columns *plan) {
    const bool has_wide_runs = vkp_view_element_bytes(job->in) == 4 && job->out.map.stride[AXIS_C] == 1;
    return plan->slices.count > 1 && (plan->shifts_stores || has_wide_runs);
}

/* Aligned cells are cut in cache lines or parts of them, and others evenly or in overlapping runs. */
static bool choose_tiles(const vkp_scheduler *scheduler, const vkp_job *job, columns *plan) {
    const bool is_aligned = plan->alignment == TRANSACTION_BYTES;
    const int64_t most_words = is_aligned ? LINE_WORDS : 2 * LINE_WORDS;
    columns tried = *plan;
    tried.overlap = 0;
    plan->cost = INT64_MAX;
    for (int64_t words = most_words; words > 0; words /= 2) {
        tried.units = is_aligned ? vkp_min(words, cell_words(job, plan)) : vkp_even_share(cell_words(job, plan), words);
        keep_cheapest(scheduler, job, tried, plan);
    }
    if (!is_aligned && may_overlap(job, plan)) {
        /* A run holds all of a transaction that starts just before the next run: a byte before it if stores are
         * shifted, and otherwise a word. */
        tried.overlap = (TRANSACTION_BYTES / 4 - (plan->shifts_stores ? 0 : 1)) * plan->lanes;
        for (tried.units = vkp_min(most_words, cell_words(job, plan) - 1); tried.units >= LINE_WORDS / 2;
             tried.units--) {
            keep_cheapest(scheduler, job, tried, plan);
        }
    }
    return plan->cost < INT64_MAX;
}

/* Without a halo, and with more than half a cache line of each cell. */
static bool holds_wide_planes(const columns *plan) {
    return plan->down.count == 1 && plan->across.count == 1 && plan->units > LINE_WORDS / 2;
}

/* Shifted stores pay for bytes on small planes, and for halves where they let runs overlap. */
static bool shifting_pays(const vkp_scheduler *scheduler, const vkp_job *job, const columns *plan) {
    return plan->lanes == 4 ? holds_wide_planes(plan) && fills_half_the_device(scheduler, job, plan)
                            : plan->overlap > 0;
}

/* Elements that start anywhere in a word either share words whose stores are shifted, or take one each. */
static bool choose_words(const vkp_scheduler *scheduler, const vkp_job *job, columns *plan) {
    const bool has_runs = job->in[0].map.stride[AXIS_C] == 1 && job->out.map.stride[AXIS_C] == 1;
    plan->alignment = slice_alignment(job, &plan->slices);
    plan->in_words = vkp_piece_words(scheduler, job->in, AXIS_C, 4);
    plan->lanes = has_runs ? 4 / vkp_view_element_bytes(job->in) : 1;
    plan->shifts_stores = plan->lanes > 1 && plan->alignment < 4;
    if (plan->shifts_stores && choose_tiles(scheduler, job, plan) && shifting_pays(scheduler, job, plan)) {
        return true;
    }
    plan->lanes = plan->shifts_stores ? 1 : plan->lanes;
    plan->shifts_stores = false;
    return choose_tiles(scheduler, job, plan);
}

static bool plan_columns(const vkp_scheduler *scheduler, const vkp_job *job, columns *plan) {
    *plan = (columns){0};
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_SLICES) || !vkp_job_uses_keys(job) ||
        scheduler->resizable || job->stage->finish.clamps || job->stage->finish.remaps ||
        job->in[0].map.type != job->out.map.type || job->in[0].map.size[AXIS_D] != 1 ||
        !vkp_view_channels_last(job->in) || !vkp_job_fits_buffers(scheduler, job, 1) ||
        !vkp_order_slices(scheduler, job, &plan->slices) || !choose_words(scheduler, job, plan)) {
        return false;
    }
    const int64_t most_turn_rows = 4, both_rows_bytes = 8 * plan->across.held * plan->units;
    plan->turn_rows = vkp_min(most_turn_rows, vkp_shared_room(scheduler) / both_rows_bytes);
    return plan->turn_rows > 0;
}

/* The tiles of window_planes are smaller, so they fill a device sooner. They lose most on unaligned cells. */
static bool suits_pyramid(const vkp_job *job, const columns *plan) {
    const int64_t *size = job->in[0].map.size, groups = group_count(job, plan);
    if (plan->units < LINE_WORDS / 2) {
        return false;
    }
    if (plan->lanes == 1 || plan->alignment < TRANSACTION_BYTES) {
        return plan->lanes == 1 || groups >= BUSY_GROUPS / 2;
    }
    return groups >= BUSY_GROUPS && 2 * vkp_held_cells(plan->down, plan->across) <= 3 * size[AXIS_H] * size[AXIS_W];
}

/* One window is faster elsewhere on aligned cells and on single bytes, or if it is small or has few outputs. */
static bool suits_window(const vkp_job *job, const columns *plan) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    const bool has_single_bytes = plan->lanes == 1 && vkp_view_element_bytes(job->in) == 1;
    return plan->alignment < TRANSACTION_BYTES && !has_single_bytes && holds_wide_planes(plan) &&
           group_count(job, plan) >= BUSY_GROUPS && vkp_slices_taps(job, &plan->slices) >= 49 &&
           2 * outputs[AXIS_H] > size[AXIS_H] && 2 * outputs[AXIS_W] > size[AXIS_W];
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    columns plan;
    if (!plan_columns(scheduler, job, &plan)) {
        return FIT_NONE;
    }
    /* Settling the sign of a zero may walk a window, for each of an invocation's outputs and edges. */
    const int64_t cells = plan.down.held * (plan.shifts_stores ? 4 : plan.lanes);
    if (cells * (vkp_slices_taps(job, &plan.slices) + 4 * (int64_t)plan.slices.count) >
        vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    const bool suits = plan.slices.count > 1 ? suits_pyramid(job, &plan) : suits_window(job, &plan);
    return suits && !vkp_is_brief(scheduler, job) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    columns plan;
    if (!plan_columns(scheduler, job, &plan)) {
        return;
    }
    const bool stores_elements = plan.lanes == 1 || plan.shifts_stores;
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_window_columns, stores_elements);
    vkp_pass_set_group(&builder, plan.units * plan.across.held);
    vkp_pass_set_slices(&builder, job, &plan.slices);
    vkp_pass_set(&builder, K_LANES, plan.lanes);
    vkp_pass_set(&builder, K_IN_WORDS, plan.in_words);
    vkp_pass_set(&builder, K_UNITS, plan.units);
    vkp_pass_set(&builder, K_HELD_ROWS, plan.down.held);
    vkp_pass_set(&builder, K_HELD_COLUMNS, plan.across.held);
    vkp_pass_set(&builder, K_TURN_ROWS, plan.turn_rows);
    vkp_pass_set(&builder, K_SHIFTS_STORES, plan.shifts_stores);
    vkp_pass_set(&builder, K_CELLS_START_WORDS, vkp_view_alignment(&job->out, AXIS_C, AXIS_C) >= 4);
    vkp_pass_set(&builder, K_OVERLAP, plan.overlap);
    vkp_emit_by_images(scheduler, job, &builder, groups_in_image(job, &plan), 1, 1);
}

const vkp_kernel vkp_kernel_window_columns = {"window_columns", fit, emit};
