/* Averages of bilinear samples, straight from maps with their channels first. */
#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"

typedef struct strips {
    int64_t chunk_items, group;
    int64_t widest, tallest; /* Over the levels. */
} strips;

static int64_t shared_bytes(const vkp_job *job, int64_t group) {
    return 64 * (group + 2) + 16 * vkp_room_for_taps(job) + 8 * vkp_list_count(job);
}

static int64_t strips_per_box(const vkp_job *job) {
    return vkp_ceil_divide(job->out.map.size[AXIS_C], 4) * job->out.map.size[AXIS_H];
}

/* The most iterations of an invocation for one strip. */
static int64_t strip_iterations(const vkp_job *job, const strips *plan) {
    return 4 * (plan->tallest + 2) + vkp_ceil_divide(job->out.largest.size[AXIS_W], plan->group) * (plan->widest + 4);
}

static strips plan_strips(const vkp_scheduler *scheduler, const vkp_job *job) {
    strips plan = {0};
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const int64_t *size = job->in[level].largest.size;
        plan.widest = vkp_max(plan.widest, size[AXIS_W]);
        plan.tallest = vkp_max(plan.tallest, size[AXIS_H]);
    }
    /* A larger chunk shares the listing of the bins; a smaller one spreads few boxes over the device. Adaptive lists
     * take longer to make, and more room, so that larger groups share them. */
    const bool adaptive = vkp_roi_is_adaptive(&job->stage->roi);
    const int64_t rows = job->out.map.size[AXIS_H];
    const int64_t least_groups = vkp_resident_groups(scheduler, 4);
    const int64_t most_quads = adaptive && rows > 8 ? 16 : 8;
    const int64_t share = vkp_max(job->out.largest.size[AXIS_N] * strips_per_box(job) / least_groups, 1);
    plan.chunk_items = share < rows ? share : rows * vkp_min(vkp_power_of_two_below(share / rows), most_quads);
    plan.chunk_items = vkp_min(plan.chunk_items, strips_per_box(job));
    const int64_t least_group = plan.chunk_items > 128 ? 640 : plan.chunk_items > (adaptive ? 32 : 64) ? 192 : 96;
    plan.group = vkp_max(least_group, vkp_ceil_divide(plan.widest, 4 * INT64_C(32)) * 32);
    while (plan.group > 32 &&
           (plan.group > vkp_largest_group(scheduler) || !vkp_fits_shared(scheduler, shared_bytes(job, plan.group)))) {
        plan.group -= 32;
    }
    plan.chunk_items =
        vkp_clamp(vkp_scheduler_loop_budget(scheduler) / strip_iterations(job, &plan), 1, plan.chunk_items);
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    NEED(vkp_roi_averages_samples(job) && roi->channel_rule == CHANNEL_SAME, "float averages of upright samples")
    NEED_ALL(vkp_roi_lack(scheduler, job, false))
    const strips plan = plan_strips(scheduler, job);
    /* Further out, f16 geometry can round a sample past the columns that its box reaches. */
    NEED(plan.widest <= (roi->half_geometry ? vkp_min(4 * plan.group, 1024) : 4 * plan.group), "a narrower map")
    NEED(vkp_fits_shared(scheduler, shared_bytes(job, plan.group)), SHARED_NEED)
    NEED(vkp_fits_loops(scheduler, strip_iterations(job, &plan)), LOOPS_NEED)
    return NULL;
}

static int64_t vector_shifts(const vkp_scheduler *scheduler, const vkp_view *maps, int count) {
    int64_t shifts = 0;
    for (int i = 0; i < count; i++) {
        const int64_t element = vkp_view_element_bytes(&maps[i]);
        const int64_t cells = 4 * vkp_vector_words(scheduler, &maps[i], AXIS_W, 4 * element) / element;
        shifts |= cells / 2 << 2 * i;
    }
    return shifts;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const strips plan = plan_strips(scheduler, job);
    vkp_records records = {
        .skipped = true, .items_per_box = vkp_ceil_divide(strips_per_box(job), plan.chunk_items), .items_per_group = 1};
    vkp_emit_box_pass(scheduler, job, &records);
    const int passes = vkp_level_passes(scheduler, job);
    for (int pass = 0; pass < passes; pass++) {
        vkp_pass_builder builder = vkp_start_bins_pass(scheduler, job, &records, pass, vkp_shader_roi_strips,
                                                       vkp_shader_roi_strips_pyramid, true);
        vkp_pass_set_group(&builder, plan.group);
        vkp_pass_set(&builder, K_CHUNK_ITEMS, plan.chunk_items);
        vkp_pass_set(&builder, K_AXIS_TAPS, vkp_room_for_taps(job));
        vkp_pass_set(&builder, K_ROWS_AT_ONCE, vkp_is_cpu(scheduler) ? 1 : 2);
        vkp_pass_set(&builder, K_VECTOR_SHIFTS,
                     vector_shifts(scheduler, &job->in[pass], job->stage->roi.levels / passes));
        vkp_emit_by_boxes(scheduler, job, &records, &builder);
    }
}

const vkp_kernel vkp_kernel_roi_strips = {"roi_strips", lack, emit, .takes_regions = true};
