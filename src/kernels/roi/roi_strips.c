/* Averages of bilinear samples, straight from maps with their channels first. */
#include "constants/roi.h"
#include "core/tensor.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"
#include "kernels/roi/roi_preparation.h"

typedef struct strips {
    int64_t chunk_items, group;
    int64_t widest, tallest, cells; /* Over the levels. */
} strips;

static int64_t shared_bytes(const vkp_job *job, int64_t group) {
    return 64 * (group + 2) + 16 * vkp_room_for_taps(job) + 8 * vkp_list_count(job);
}

static int64_t strips_per_box(const vkp_job *job) {
    return vkp_ceil_divide(job->out.map.size[AXIS_C], 4) * job->out.map.size[AXIS_H];
}

static strips plan_strips(const vkp_scheduler *scheduler, const vkp_job *job) {
    strips plan = {0};
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const int64_t *size = job->in[level].largest.size;
        plan.widest = vkp_max(plan.widest, size[AXIS_W]);
        plan.tallest = vkp_max(plan.tallest, size[AXIS_H]);
        plan.cells += size[AXIS_N] * vkp_plane_cells(&job->in[level]);
    }
    /* A larger chunk shares the listing of the bins; a smaller one spreads few boxes over the device. Adaptive lists
     * take longer to make, and more room, so that larger groups share them. */
    const bool adaptive = vkp_roi_is_adaptive(&job->stage->roi);
    const int64_t rows = job->out.map.size[AXIS_H];
    const int64_t least_groups = 512;
    const int64_t most_quads = adaptive && rows > 8 ? 16 : 8;
    const int64_t share = vkp_max(vkp_expected_boxes(job) * strips_per_box(job) / least_groups, 1);
    plan.chunk_items = share < rows ? share : rows * vkp_min(vkp_power_of_two_below(share / rows), most_quads);
    plan.chunk_items = vkp_min(plan.chunk_items, strips_per_box(job));
    const int64_t least_group = plan.chunk_items > 128 ? 640 : plan.chunk_items > (adaptive ? 32 : 64) ? 192 : 96;
    plan.group = vkp_max(least_group, vkp_ceil_divide(plan.widest, 4 * INT64_C(32)) * 32);
    while (plan.group > 32 && (plan.group > scheduler->device->max_invocations ||
                               !vkp_fits_shared(scheduler, shared_bytes(job, plan.group)))) {
        plan.group -= 32;
    }
    return plan;
}

/* Rows of a box seldom fill their memory transactions, so many boxes on a small map gain by repacking it. They gain
 * more with narrow elements and adaptive samples; less with many bins, and on a pyramid, which keeps boxes small. */
static bool boxes_crowd(const vkp_scheduler *scheduler, const vkp_job *job, const strips *plan) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t bytes_per_box =
        (roi->levels > 1 ? 128 : 320) * (vkp_roi_is_adaptive(roi) ? 3 : 2) / (vkp_bin_count(job) > 100 ? 2 : 1);
    return job->out.largest.size[AXIS_N] * bytes_per_box > plan->cells * vkp_view_element_bytes(job->in) &&
           vkp_repacking_pays(scheduler, job);
}

/* A few stated samples touch few of the columns under a box. Once boxes fill the device, gathering those is faster. */
static bool gathering_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t least_boxes = 25;
    return roi->levels == 1 && !vkp_roi_is_adaptive(roi) && vkp_max(roi->samples[ROI_Y], roi->samples[ROI_X]) <= 2 &&
           !vkp_view_present(&job->box_count) && job->out.largest.size[AXIS_N] >= least_boxes &&
           vkp_kernel_roi_bins.fit(scheduler, job) == FIT_GOOD;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || !vkp_roi_averages_samples(job) || roi->channel_rule != CHANNEL_SAME ||
        !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const strips plan = plan_strips(scheduler, job);
    const int64_t *size = job->out.largest.size;
    const int64_t strip_passes = 4 * (plan.tallest + 2) + vkp_ceil_divide(size[AXIS_W], plan.group) * (plan.widest + 4);
    /* Further out, f16 geometry can round a sample past the columns that its box reaches. */
    const int64_t widest = roi->half_geometry ? vkp_min(4 * plan.group, 1024) : 4 * plan.group;
    if (plan.widest > widest || !vkp_fits_shared(scheduler, shared_bytes(job, plan.group)) ||
        !vkp_roi_fits_loops(scheduler, plan.chunk_items * strip_passes)) {
        return FIT_NONE;
    }
    /* A few channels give an invocation to a bin too little company, however large the bin. */
    if (size[AXIS_C] <= 4 && vkp_roi_is_adaptive(roi)) {
        return FIT_GOOD;
    }
    const bool channels_first = !vkp_view_channels_last(job->in) && !vkp_view_channels_last(&job->out);
    return channels_first && !boxes_crowd(scheduler, job, &plan) && !gathering_pays(scheduler, job) ? FIT_GOOD
                                                                                                    : FIT_POOR;
}

static int64_t piece_shifts(const vkp_scheduler *scheduler, const vkp_view *maps, int count) {
    int64_t shifts = 0;
    for (int i = 0; i < count; i++) {
        const int64_t element = vkp_view_element_bytes(&maps[i]);
        const int64_t cells = 4 * vkp_piece_words(scheduler, &maps[i], AXIS_W, 4 * element) / element;
        shifts |= cells / 2 << 2 * i;
    }
    return shifts;
}

/* A large GPU's cache keeps all of a small map beside the outputs, so the largest boxes can be finished first. Of a
 * larger map it keeps a chunk of the channels, and every box takes that chunk before any takes the next. */
static bool has_small_map(const vkp_job *job) {
    return vkp_map_elements(&job->in[0].largest) * vkp_view_element_bytes(job->in) <= 20 << 20;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const strips plan = plan_strips(scheduler, job);
    const bool orders = vkp_largest_should_lead(job);
    vkp_records records = {.skipped = vkp_roi_may_read_boxes(job),
                           .order = orders ? ORDER_BY_SIZE : ORDER_AS_GIVEN,
                           .items_per_box = vkp_ceil_divide(strips_per_box(job), plan.chunk_items),
                           .items_per_group = 1};
    vkp_emit_box_order(scheduler, job, &records);
    vkp_emit_box_pass(scheduler, job, &records);
    const int passes = vkp_level_passes(scheduler, job);
    for (int pass = 0; pass < passes; pass++) {
        vkp_pass_builder builder = vkp_start_bins_pass(scheduler, job, &records, pass, vkp_shader_roi_strips,
                                                       vkp_shader_roi_strips_pyramid, true);
        vkp_pass_set_group(&builder, plan.group);
        vkp_pass_set(&builder, K_GROUP_BOXES, 1);
        vkp_pass_set(&builder, K_ADJACENT_CHUNKS, orders && has_small_map(job) ? records.items_per_box : 1);
        vkp_pass_set(&builder, K_CHUNK_ITEMS, plan.chunk_items);
        vkp_pass_set(&builder, K_AXIS_TAPS, vkp_room_for_taps(job));
        vkp_pass_set(&builder, K_ROWS_AT_ONCE, 2);
        vkp_pass_set(&builder, K_PIECE_SHIFTS,
                     piece_shifts(scheduler, &job->in[pass], job->stage->roi.levels / passes));
        vkp_pass_set_items(&builder, job->out.map.size[AXIS_N] * records.items_per_box, 1);
        vkp_roi_follow_count(job, &records, &builder);
        vkp_emit(scheduler, &builder, NULL);
    }
}

const vkp_kernel vkp_kernel_roi_strips = {"roi_strips", fit, emit};
