/* Whole cells and averages of upright bilinear samples, with a group to the same part of a few boxes. */
#include <assert.h>

#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_parts.h"
#include "kernels/roi/roi_preparation.h"
#include "shaders/roi/interface.h"

typedef struct bins {
    vkp_parts parts;
    int64_t window_side; /* Of the windows whose maxima are prepared; 1 for none. */
    int64_t group, group_boxes, group_parts;
    int order;
} bins;

static int64_t box_bytes(const vkp_job *job) {
    return 16 * (1 + vkp_list_count(job) + vkp_room_for_taps(job));
}

static int64_t shared_bytes(const vkp_job *job, const bins *plan) {
    return plan->group_boxes * box_bytes(job) + vkp_stage_bytes(job, &plan->parts);
}

static bool fits_device(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    const int64_t items =
        plan->group_boxes * plan->group_parts * vkp_ceil_divide(vkp_part_items(job, &plan->parts), plan->group);
    const int64_t redone = job->stage->reduction.kind == REDUCE_MAX ? plan->parts.lanes + 1 : 1;
    /* The loops are over cells, and a sample has two along each axis; adaptive samples are already counted by cells. */
    const vkp_roi *roi = &job->stage->roi;
    const int64_t cells = vkp_roi_taps_per_bin(job) << ((roi->samples[ROI_Y] > 0) + (roi->samples[ROI_X] > 0));
    return vkp_roi_fits_loops(scheduler, (cells + 32) * items * redone) &&
           vkp_fits_shared(scheduler, shared_bytes(job, plan));
}

/* Maxima of prepared windows are so cheap that a group needs more of them to repay the listing. */
static bool has_cheap_items(const bins *plan) {
    return plan->window_side > 1 && !plan->parts.staged;
}

static int64_t expected_items(const vkp_job *job, const bins *plan) {
    return vkp_expected_boxes(job) * vkp_bin_count(job) * job->out.map.size[AXIS_C] / plan->parts.lanes;
}

/* Whether the time is that of the largest box's bins, which wait for one round of loads after another. */
static bool waits_for_long_bins(const vkp_job *job, const bins *plan, int64_t most_items) {
    return vkp_roi_may_have_long_bins(job) && plan->parts.by_piece && !plan->parts.repacks &&
           expected_items(job, plan) < most_items;
}

/* With the largest boxes first, a large part holds up nothing. Parts then grow while they still fill a device. */
static int64_t part_growth(const vkp_job *job, const bins *plan) {
    const int64_t items = plan->order == ORDER_BY_SIZE && !plan->parts.staged ? expected_items(job, plan) : 0;
    return items < 1 << 19 ? 1 : items < 1 << 20 ? 2 : 4;
}

static void cut_parts(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    vkp_parts *parts = &plan->parts;
    const int64_t growth = part_growth(job, plan), chunk_items = has_cheap_items(plan) ? 32 : 8 * growth;
    int64_t most_items = parts->staged || (parts->few && !has_cheap_items(plan)) ? 512 * growth : 2048;
    if (waits_for_long_bins(job, plan, 1 << 15)) {
        most_items = 64;
    }
    const int64_t items_across = vkp_ceil_divide(job->out.map.size[AXIS_C], parts->lanes);
    vkp_parts_cut(scheduler, job, parts, vkp_even_share(items_across, chunk_items), most_items, box_bytes(job));
}

/* Few boxes want an invocation for every item. Many want groups no smaller than keeps shared memory from limiting how
 * many run at once; and in order, so large that few share a cache. */
static void set_group(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan, int64_t boxes, int64_t parts) {
    plan->group_boxes = boxes;
    plan->group_parts = parts;
    const int64_t least = has_cheap_items(plan) ? 256 : 128;
    const int64_t wanted = plan->parts.few || boxes > 1 || plan->order == ORDER_BY_SIZE
                               ? 512
                               : vkp_max(shared_bytes(job, plan) / 32, least);
    plan->group = vkp_part_group(scheduler, job, &plan->parts, wanted);
}

/* Overlapping boxes share cells in the cache if one group takes them in turn. That pays for samples of f32: narrower
 * ones are bound by their arithmetic, and adaptive lists take too much room. */
static bool ordering_by_place_pays(const vkp_job *job, const bins *plan) {
    const vkp_roi *roi = &job->stage->roi;
    return vkp_roi_has_samples(roi) && !vkp_roi_is_adaptive(roi) && roi->channel_rule == CHANNEL_SAME &&
           vkp_view_element_bytes(job->in) == 4 && plan->parts.by_piece && !vkp_view_present(&job->box_count);
}

/* A group waits while its bins are listed, and a stage leaves room for few others. So it takes several parts. */
static void choose_turns(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    const int64_t ordered_boxes = 8;
    const int64_t least_groups = plan->order == ORDER_BY_SIZE && vkp_view_element_bytes(job->in) < 4 ? 384 : 1024;
    const int64_t parts = vkp_parts_per_box(job, &plan->parts);
    const int64_t turns = vkp_view_present(&job->box_count) ? 1 : job->out.largest.size[AXIS_N] * parts / least_groups;
    const bool long_lists =
        vkp_roi_is_adaptive(&job->stage->roi) || plan->parts.band_rows < job->out.largest.size[AXIS_H];
    const int64_t most_parts = !plan->parts.staged ? 1 : long_lists ? 4 : 2;
    const bool orders = ordering_by_place_pays(job, plan) && turns >= ordered_boxes;
    set_group(scheduler, job, plan, ordered_boxes, 1);
    if (!orders || !fits_device(scheduler, job, plan)) {
        set_group(scheduler, job, plan, 1, vkp_even_share(parts, vkp_max(vkp_min(turns / 2, most_parts), 1)));
    }
    if (!fits_device(scheduler, job, plan)) {
        set_group(scheduler, job, plan, 1, 1);
    }
    /* A larger group leaves each invocation fewer loop passes. */
    if (!fits_device(scheduler, job, plan)) {
        plan->group = vkp_part_group(scheduler, job, &plan->parts, 512);
    }
    plan->order = plan->group_boxes > 1 ? ORDER_BY_PLACE : plan->order;
}

static bins plan_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    bins plan = {.window_side = vkp_window_side(scheduler, job)};
    plan.parts = vkp_parts_start(scheduler, job, plan.window_side > 1 ? 16 : 8);
    /* Among many items the last boxes matter little, and the cache gains from taking a chunk of the map at a time. */
    const int64_t most_ordered_items = plan.parts.staged && vkp_view_element_bytes(job->in) == 4 ? 1 << 21 : 11 << 18;
    if (vkp_largest_should_lead(job) && plan.parts.by_piece && expected_items(job, &plan) < most_ordered_items) {
        bins ordered = plan;
        ordered.order = ORDER_BY_SIZE;
        cut_parts(scheduler, job, &ordered);
        choose_turns(scheduler, job, &ordered);
        if (fits_device(scheduler, job, &ordered)) {
            return ordered;
        }
    }
    cut_parts(scheduler, job, &plan);
    choose_turns(scheduler, job, &plan);
    return plan;
}

static bool has_simple_bins(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (vkp_roi_has_samples(roi)) {
        return vkp_roi_averages_samples(job);
    }
    return roi->levels == 1 && (roi->channel_rule == CHANNEL_SAME || job->stage->reduction.kind == REDUCE_SUM) &&
           (vkp_roi_reduces_plainly(job) || vkp_roi_compares_keys(job));
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_ROI || !has_simple_bins(job) || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const bins plan = plan_bins(scheduler, job);
    return fits_device(scheduler, job, &plan) ? FIT_GOOD : FIT_NONE;
}

/* More loads in flight shorten a small problem's largest bins; but they take registers, as winners do too. */
static int64_t cells_at_once(const vkp_job *job, const vkp_parts *parts) {
    const bool small = vkp_map_elements(&job->out.largest) < 1 << 19 && (parts->by_piece || parts->lanes == 1);
    return small ? 8 : vkp_view_present(&job->indices) ? 2 : 4;
}

static_assert(PLAIN_WEIGHTED_TERMS / MOST_ROW_TAPS % 6 == 0, "The shader's blocks of rows must hold whole rounds.");

/* The same for samples. Adaptive f32 has registers to spare where a stage, or many bins, already limit its groups. */
static int64_t rows_at_once(const vkp_job *job, const bins *plan) {
    if (waits_for_long_bins(job, plan, 1 << 19)) {
        return 3;
    }
    const bool roomy = vkp_roi_is_adaptive(&job->stage->roi) && vkp_view_element_bytes(job->in) == 4 &&
                       (plan->parts.staged || vkp_bin_count(job) > 100);
    return plan->parts.few || plan->order == ORDER_BY_SIZE || roomy ? 2 : 1;
}

static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, const bins *plan, const vkp_records *records,
                      int pass) {
    const vkp_parts *parts = &plan->parts;
    vkp_pass_builder builder =
        vkp_start_parts_pass(scheduler, job, parts, records, pass, vkp_shader_roi_bins, vkp_shader_roi_bins_pyramid);
    vkp_pass_set(&builder, K_GROUP_PARTS, plan->group_parts);
    vkp_pass_set_group(&builder, plan->group);
    vkp_pass_set(&builder, K_WINDOW_SIDE, plan->window_side);
    vkp_pass_set(&builder, K_GROUP_BOXES, plan->group_boxes);
    vkp_pass_set(&builder, K_AXIS_TAPS, vkp_room_for_taps(job));
    vkp_pass_set(&builder, K_ROWS_AT_ONCE, rows_at_once(job, plan));
    vkp_pass_set(&builder, K_CELLS_AT_ONCE, cells_at_once(job, parts));
    const int64_t runs = vkp_ceil_divide(job->out.map.size[AXIS_N], plan->group_boxes);
    vkp_pass_set_items(&builder, runs * records->items_per_box, 1);
    vkp_emit(scheduler, &builder, NULL);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bins plan = plan_bins(scheduler, job);
    /* Beside another pass, the box pass costs nothing. */
    const bool alone = !plan.parts.repacks && plan.window_side == 1;
    vkp_records records = {.skipped = alone && vkp_roi_may_read_boxes(job),
                           .order = plan.order,
                           .items_per_box = vkp_ceil_divide(vkp_parts_per_box(job, &plan.parts), plan.group_parts),
                           .items_per_group = 1};
    vkp_emit_box_order(scheduler, job, &records);
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_job pooling = vkp_parts_repack(scheduler, job, &plan.parts);
    if (plan.window_side > 1) {
        pooling.in[0] = vkp_emit_key_windows(scheduler, job, pooling.in, plan.window_side);
    }
    for (int pass = 0; pass < vkp_level_passes(scheduler, job); pass++) {
        emit_pass(scheduler, &pooling, &plan, &records, pass);
    }
}

const vkp_kernel vkp_kernel_roi_bins = {"roi_bins", fit, emit};
