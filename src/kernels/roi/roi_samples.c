/* Bins whose samples are not separable, with a group to a part of a box. */
#include "kernels/list.h"
#include "kernels/roi/roi_parts.h"

typedef struct samples {
    vkp_parts parts;
    int64_t group;
} samples;

static int64_t placed_bytes(int64_t group) {
    return 16 * group;
}

static samples plan_samples(const vkp_scheduler *scheduler, const vkp_job *job) {
    samples plan = {.parts = vkp_parts_start(scheduler, job, 8)};
    const int64_t items_across = vkp_ceil_divide(job->out.map.size[AXIS_C], plan.parts.lanes);
    /* Adaptive samples are many, and a larger team places more at once. A group waits for its longest bin. */
    const bool adaptive = vkp_roi_is_adaptive(&job->stage->roi);
    const int64_t chunk_items = adaptive ? 16 : 8;
    const int64_t most_items = adaptive ? 128 : plan.parts.few ? 512 : 1024;
    const int64_t most_group = adaptive || plan.parts.few || plan.parts.staged ? 512 : 128;
    const int64_t wanted = vkp_group_size(scheduler, most_group);
    /* The items of a bin are a team, which no round of a group may cut. */
    const int64_t team = vkp_power_of_two_below(vkp_min(2 * items_across - 1, chunk_items));
    vkp_parts_cut(scheduler, job, &plan.parts, team, most_items, placed_bytes(wanted));
    plan.group = vkp_part_group(scheduler, job, &plan.parts, wanted);
    return plan;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(vkp_roi_places_samples(job), "samples that are not separable")
    /* A team's channels share their samples. */
    NEED(!vkp_view_present(&job->offsets) || job->offsets.map.size[AXIS_C] == 2, "offsets of one class")
    NEED(vkp_view_span(&job->offsets, INT64_MAX) <= vkp_scheduler_range(scheduler), BUFFERS_NEED)
    NEED_ALL(vkp_roi_lack(scheduler, job, false))
    /* The shader numbers a bin's samples in an int. */
    NEED(vkp_roi_taps_per_bin(job) <= INT32_MAX / 2, "a smaller map")
    const samples plan = plan_samples(scheduler, job);
    const int64_t team = plan.parts.chunk_items, rounds = vkp_ceil_divide(vkp_roi_taps_per_bin(job), team);
    const int64_t items = vkp_ceil_divide(vkp_part_items(job, &plan.parts), plan.group);
    /* This counts the small loops too, so it may use half of what the budget keeps for those. */
    NEED(vkp_fits_loops(scheduler, items * (rounds * (team + 2) + 32) * 2 / 3), LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const samples plan = plan_samples(scheduler, job);
    vkp_records records = {.items_per_box = vkp_parts_per_box(job, &plan.parts), .items_per_group = 1};
    vkp_emit_box_pass(scheduler, job, &records);
    const vkp_job pooling = vkp_parts_repack(scheduler, job, &plan.parts);
    for (int level = 0; level < job->stage->roi.levels; level++) {
        vkp_pass_builder builder =
            vkp_start_parts_pass(scheduler, &pooling, &plan.parts, &records, level, vkp_shader_roi_samples, NULL);
        vkp_pass_set_group(&builder, plan.group);
        vkp_pass_set(&builder, K_CHANNELS_LAST, true);
        if (vkp_view_present(&job->offsets)) {
            vkp_pass_bind(&builder, SLOT_INDEX, &job->offsets, NULL, false);
        }
        vkp_emit_by_boxes(scheduler, job, &records, &builder);
    }
}

const vkp_kernel vkp_kernel_roi_samples = {"roi_samples", lack, emit, .takes_regions = true};
