/* Whole cells and averages of upright bilinear samples, with a group to a few parts of a box. */
#include <assert.h>
#include <math.h>

#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_parts.h"
#include "kernels/roi/roi_preparation.h"
#include "shaders/roi/interface.h"

#define LARGEST_GROUP 512

typedef struct bins {
    vkp_parts parts;
    int64_t window_side; /* Of the windows whose maxima are prepared; 1 for none. */
    int64_t group, group_parts;
} bins;

static int64_t box_bytes(const vkp_job *job) {
    return 16 * (1 + vkp_list_count(job) + vkp_room_for_taps(job));
}

static int64_t shared_bytes(const vkp_job *job, const bins *plan) {
    return box_bytes(job) + vkp_stage_bytes(job, &plan->parts);
}

/* The most that a bin reads along an axis, with the padding of its list. */
static int64_t listed_cells(const vkp_job *job, int axis) {
    const vkp_roi *roi = &job->stage->roi;
    int64_t cells = INT64_C(2) * roi->samples[axis];
    for (int level = 0; level < roi->levels && roi->samples[axis] == 0; level++) {
        cells = vkp_max(cells, job->in[level].largest.size[AXIS_H + axis]);
    }
    return cells + (vkp_roi_has_samples(roi) ? MOST_ROW_TAPS : 0);
}

/* The most whole cells in a bin. On a pyramid's finer maps a box has a bounded area, and rounding adds a few lines. */
static int64_t bin_cells(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    double most = 0;
    for (int level = 0; level < roi->levels; level++) {
        const double rows = (double)job->in[level].largest.size[AXIS_H];
        const double columns = (double)job->in[level].largest.size[AXIS_W];
        const double pixels = level + 1 < roi->levels ? roi->least_area[level + 1] : INFINITY;
        const double area = pixels * roi->scale[level][ROI_Y] * roi->scale[level][ROI_X];
        most = fmax(most, fmin(rows * columns, area + 5 * (rows + columns + 5)));
    }
    return (int64_t)most;
}

/* Of one invocation, at most. */
static int64_t iterations(const vkp_job *job, const bins *plan) {
    const int64_t items = plan->group_parts * vkp_ceil_divide(vkp_part_items(job, &plan->parts), plan->group);
    const bool has_samples = vkp_roi_has_samples(&job->stage->roi);
    const int64_t rows = listed_cells(job, ROI_Y), columns = listed_cells(job, ROI_X);
    /* A pass of the main loop takes three columns of a wide bin's samples, or two cells. Settling a maximum takes one.
     */
    const int64_t pooling = has_samples ? rows * vkp_ceil_divide(columns, 3) : (bin_cells(job) + rows) / 2;
    const int64_t settling = job->stage->reduction.kind == REDUCE_MAX ? plan->parts.lanes * bin_cells(job) : 0;
    return (pooling + settling + 32) * items;
}

/* Maxima of prepared windows are so cheap that a group needs more of them to repay the listing. */
static bool has_cheap_items(const bins *plan) {
    return plan->window_side > 1 && !plan->parts.staged;
}

/* Whether the time is that of the largest box's bins, which wait for one round of loads after another. */
static bool waits_for_long_bins(const vkp_job *job, const bins *plan, int64_t most_items) {
    const int64_t items =
        job->out.largest.size[AXIS_N] * vkp_bin_count(job) * job->out.map.size[AXIS_C] / plan->parts.lanes;
    return vkp_roi_may_have_long_bins(job) && plan->parts.by_vector && !plan->parts.repacks && items < most_items;
}

static void cut_parts(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    vkp_parts *parts = &plan->parts;
    int64_t most_items = parts->staged || (parts->few && !has_cheap_items(plan)) ? 512 : 2048;
    if (waits_for_long_bins(job, plan, vkp_resident_invocations(scheduler) / 8)) {
        most_items = 64;
    }
    const int64_t items_across = vkp_ceil_divide(job->out.map.size[AXIS_C], parts->lanes);
    vkp_parts_cut(scheduler, job, parts, vkp_even_share(items_across, has_cheap_items(plan) ? 32 : 8), most_items,
                  box_bytes(job));
}

/* A group waits while its bins are listed, and a stage leaves room for few others. So it takes several parts, while
 * there are groups enough. */
static int64_t parts_of_a_group(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    if (!plan->parts.staged) {
        return 1;
    }
    const int64_t parts = vkp_parts_per_box(job, &plan->parts);
    const bool long_lists =
        vkp_roi_is_adaptive(&job->stage->roi) || plan->parts.band_rows < job->out.largest.size[AXIS_H];
    const int64_t spare = job->out.largest.size[AXIS_N] * parts / vkp_resident_groups(scheduler, 16);
    return vkp_even_share(parts, vkp_clamp(spare, 1, long_lists ? 4 : 2));
}

/* For a driver that bounds loops: an invocation takes one bin, and then fewer of its channels. */
static void shorten_loops(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    vkp_parts *parts = &plan->parts;
    plan->group_parts = 1;
    for (;;) {
        vkp_parts_cut(scheduler, job, parts, vkp_min(parts->chunk_items, 8), vkp_group_size(scheduler, LARGEST_GROUP),
                      box_bytes(job));
        plan->group = vkp_part_group(scheduler, job, parts, LARGEST_GROUP);
        if (parts->lanes == 1 || vkp_fits_loops(scheduler, iterations(job, plan))) {
            return;
        }
        *parts = (vkp_parts){.lanes = parts->lanes / 2, .chunk_items = parts->chunk_items, .few = parts->few};
        parts->lanes = vkp_min(parts->lanes, vkp_min(job->out.map.size[AXIS_C], 4));
        plan->window_side = 1;
    }
}

static bins plan_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    bins plan = {.window_side = vkp_window_side(scheduler, job)};
    plan.parts = vkp_parts_start(scheduler, job, plan.window_side > 1 ? 16 : 8);
    cut_parts(scheduler, job, &plan);
    plan.group_parts = parts_of_a_group(scheduler, job, &plan);
    /* Few boxes want an invocation for every item. Many want groups no smaller than keeps shared memory from limiting
     * how many run at once. */
    const int64_t least = has_cheap_items(&plan) ? 256 : 128;
    const int64_t wanted = plan.parts.few ? LARGEST_GROUP : vkp_max(shared_bytes(job, &plan) / 32, least);
    plan.group = vkp_part_group(scheduler, job, &plan.parts, wanted);
    if (!vkp_fits_loops(scheduler, iterations(job, &plan))) {
        shorten_loops(scheduler, job, &plan);
    }
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const bool plain_cells = !vkp_roi_has_samples(roi) &&
                             (roi->channel_rule == CHANNEL_SAME || job->stage->reduction.kind == REDUCE_SUM) &&
                             (vkp_roi_reduces_plainly(job) || vkp_roi_compares_keys(job));
    NEED(plain_cells || vkp_roi_averages_samples(job), "whole cells, or float averages of upright samples")
    NEED_ALL(vkp_roi_lack(scheduler, job, false))
    const bins plan = plan_bins(scheduler, job);
    NEED(vkp_fits_shared(scheduler, shared_bytes(job, &plan)), SHARED_NEED)
    NEED(vkp_fits_loops(scheduler, iterations(job, &plan)), LOOPS_NEED)
    return NULL;
}

/* More loads in flight shorten a small problem's largest bins; but they take registers, as winners do too. */
static int64_t cells_at_once(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts) {
    const bool small = vkp_map_elements(&job->out.largest) < 2 * vkp_resident_invocations(scheduler) &&
                       (parts->by_vector || parts->lanes == 1);
    return vkp_is_cpu(scheduler) ? 2 : small ? 8 : vkp_view_present(&job->indices) ? 2 : 4;
}

static_assert(PLAIN_WEIGHTED_TERMS / MOST_ROW_TAPS % 6 == 0, "The shader's blocks of rows must hold whole rounds.");

/* The same for samples. Adaptive f32 has registers to spare where a stage, or many bins, already limit its groups. */
static int64_t rows_at_once(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    if (vkp_is_cpu(scheduler)) {
        return 1;
    }
    if (waits_for_long_bins(job, plan, 2 * vkp_resident_invocations(scheduler))) {
        return 3;
    }
    const bool roomy = vkp_roi_is_adaptive(&job->stage->roi) && vkp_view_element_bytes(job->in) == 4 &&
                       (plan->parts.staged || vkp_bin_count(job) > 100);
    return plan->parts.few || roomy ? 2 : 1;
}

static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, const bins *plan, const vkp_records *records,
                      int pass) {
    const vkp_parts *parts = &plan->parts;
    vkp_pass_builder builder =
        vkp_start_parts_pass(scheduler, job, parts, records, pass, vkp_shader_roi_bins, vkp_shader_roi_bins_pyramid);
    vkp_pass_set(&builder, K_GROUP_PARTS, plan->group_parts);
    vkp_pass_set_group(&builder, plan->group);
    vkp_pass_set(&builder, K_WINDOW_SIDE, plan->window_side);
    vkp_pass_set(&builder, K_AXIS_TAPS, vkp_room_for_taps(job));
    vkp_pass_set(&builder, K_ROWS_AT_ONCE, rows_at_once(scheduler, job, plan));
    vkp_pass_set(&builder, K_CELLS_AT_ONCE, cells_at_once(scheduler, job, parts));
    vkp_emit_by_boxes(scheduler, job, records, &builder);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bins plan = plan_bins(scheduler, job);
    /* Beside another pass, the box pass costs nothing. */
    const bool alone = !plan.parts.repacks && plan.window_side == 1;
    vkp_records records = {.skipped = alone,
                           .items_per_box = vkp_ceil_divide(vkp_parts_per_box(job, &plan.parts), plan.group_parts),
                           .items_per_group = 1};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_job pooling = vkp_parts_repack(scheduler, job, &plan.parts);
    for (int level = 0; level < job->stage->roi.levels && plan.window_side > 1; level++) {
        pooling.in[level] = vkp_emit_key_windows(scheduler, job, &pooling.in[level], plan.window_side);
    }
    for (int pass = 0; pass < vkp_level_passes(scheduler, job); pass++) {
        emit_pass(scheduler, &pooling, &plan, &records, pass);
    }
}

const vkp_kernel vkp_kernel_roi_bins = {"roi_bins", lack, emit, .takes_regions = true};
