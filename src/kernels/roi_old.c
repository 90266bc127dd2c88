/* ROI gradients, with a group to each tile or band of the map. */
#include "kernels/fast.h"
#include "kernels/roi.h"

/* The shared memory of sifting.glsl, and a margin for padding. */
#define SIFTING_BYTES (4 * SIFTED_BOXES + SIFTED_BOXES / 4 + 128)

typedef struct tiles {
    int64_t rows, columns, lanes, group_channels;
    int64_t group, boxes_at_once;
} tiles;

static int64_t bins_along(const vkp_job *job, int axis) {
    return job->out.largest.size[axis];
}

static bool within_budget(const vkp_scheduler *scheduler, const vkp_job *job, int64_t passes_per_box) {
    return scheduler->device->loop_budget == 0 ||
           (job->out.largest.size[AXIS_N] + 4) * passes_per_box <= vkp_scheduler_loop_budget(scheduler);
}

static void emit_levels(vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                        const tiles *plan) {
    vkp_records records = {.has_edges = vkp_view_present(&job->indices)};
    vkp_emit_box_pass(scheduler, job, &records);
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const int64_t *size = job->in[level].map.size, lane_bytes = plan->lanes * vkp_view_element_bytes(&job->out);
        const bool by_piece = job->stage->roi.channel_rule == CHANNEL_SAME &&
                              4 * vkp_piece_words(scheduler, &job->out, AXIS_C, 16) >= lane_bytes;
        vkp_draft draft = vkp_roi_draft(scheduler, job, &records, level, shader, true);
        vkp_draft_set_group(&draft, plan->group);
        vkp_draft_set(&draft, K_LANES, plan->lanes);
        vkp_draft_set(&draft, K_OUT_WORDS, by_piece ? lane_bytes / 4 : 0);
        vkp_draft_set(&draft, K_TILE_ROWS, plan->rows);
        vkp_draft_set(&draft, K_TILE_COLUMNS, plan->columns);
        vkp_draft_set(&draft, K_TILE_BINS_Y, bins_along(job, AXIS_H));
        vkp_draft_set(&draft, K_TILE_BINS_X, bins_along(job, AXIS_W));
        vkp_draft_set(&draft, K_BOXES_AT_ONCE, plan->boxes_at_once);
        vkp_draft_bind(&draft, SLOT_IN, &job->in[level], NULL, true);
        vkp_draft_bind(&draft, SLOT_OUT, &job->out, NULL, false);
        vkp_draft_bind(&draft, SLOT_INDEX, &job->indices, NULL, false);
        const int64_t per_image = vkp_ceil_divide(size[AXIS_C], plan->group_channels) *
                                  vkp_ceil_divide(size[AXIS_H], plan->rows) *
                                  vkp_ceil_divide(size[AXIS_W], plan->columns);
        vkp_draft_set_items(&draft, size[AXIS_N] * per_image, 1);
        vkp_emit(scheduler, &draft, NULL);
    }
}

/* The rows are 0 if not even one fits. */
static tiles plan_bands(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size;
    const int64_t band_bytes = 32768 - SIFTING_BYTES;
    const int64_t band_group = 1024;
    const int64_t band_boxes = 3;
    const int64_t room =
        vkp_min(scheduler->device->max_shared_bytes - SIFTING_BYTES, vkp_max(band_bytes, 12 * size[AXIS_W]));
    const int64_t rows = room / (12 * size[AXIS_W]);
    const int64_t items = job->out.largest.size[AXIS_N] * bins_along(job, AXIS_H) * bins_along(job, AXIS_W);
    return (tiles){.rows = rows > 0 ? vkp_ceil_divide(size[AXIS_H], vkp_ceil_divide(size[AXIS_H], rows)) : 0,
                   .columns = size[AXIS_W],
                   .lanes = 1,
                   .group_channels = 1,
                   .group = vkp_group_size(scheduler, vkp_min(band_group, vkp_max(items / 4, 64))),
                   .boxes_at_once = band_boxes};
}

static vkp_fit fit_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const bool has_winners = vkp_view_present(&job->indices);
    if (job->kind != JOB_ROI_BACKWARD || !(has_winners || roi->geometry == BOX_SAMPLES_ROTATED) || roi->levels != 1 ||
        roi->channel_rule != CHANNEL_SAME || !vkp_roi_fits_buffers(scheduler, job, has_winners)) {
        return FIT_NONE;
    }
    const tiles plan = plan_bands(scheduler, job);
    const int64_t bins = bins_along(job, AXIS_H) * bins_along(job, AXIS_W);
    const int64_t visits = 2 * (vkp_ceil_divide(2 * job->out.largest.size[AXIS_N] * bins, plan.group) + 2);
    const int64_t passes = has_winners ? 8 : vkp_roi_taps_per_bin(job) + 2;
    const bool bounded = scheduler->device->loop_budget == 0 || visits * passes <= vkp_scheduler_loop_budget(scheduler);
    return bounded && plan.rows > 0 ? FIT_GOOD : FIT_NONE;
}

static void emit_planes(vkp_scheduler *scheduler, const vkp_job *job) {
    const tiles plan = plan_bands(scheduler, job);
    emit_levels(scheduler, job, vkp_shader_roi_old_planes, &plan);
}

const vkp_kernel vkp_kernel_roi_old_planes = {"roi_old_planes", fit_planes, emit_planes};

static tiles plan_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    tiles plan = {.rows = 4, .columns = 8, .lanes = 4, .group = vkp_group_size(scheduler, 512)};
    while (plan.group > 32 && plan.group / 2 / plan.columns * plan.lanes >= job->in[0].map.size[AXIS_C]) {
        plan.group /= 2;
    }
    plan.group_channels = plan.group / plan.columns * plan.lanes;
    const int64_t box_bytes =
        4 * (bins_along(job, AXIS_H) * plan.rows + (bins_along(job, AXIS_W) + 1) * plan.columns + 1);
    plan.boxes_at_once =
        vkp_min(vkp_min(vkp_max(plan.group / (plan.rows + plan.columns), 4), 16), (16384 - SIFTING_BYTES) / box_bytes);
    return plan;
}

static vkp_fit fit_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    /* The bins that weigh on a line are the bits of one word. */
    if (job->kind != JOB_ROI_BACKWARD || vkp_view_present(&job->indices) || roi->geometry == BOX_SAMPLES_ROTATED ||
        bins_along(job, AXIS_H) > 32 || bins_along(job, AXIS_W) > 32 || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const int64_t longer = vkp_max(bins_along(job, AXIS_H), bins_along(job, AXIS_W));
    const int64_t samples = vkp_max(vkp_max(roi->samples[ROI_Y], roi->samples[ROI_X]), 4);
    return within_budget(scheduler, job, longer * (longer + samples + 4) + ROI_SAMPLE_SLACK) ? FIT_GOOD : FIT_NONE;
}

static void emit_tiles(vkp_scheduler *scheduler, const vkp_job *job) {
    const tiles plan = plan_tiles(scheduler, job);
    emit_levels(scheduler, job, vkp_shader_roi_old_tiles, &plan);
}

const vkp_kernel vkp_kernel_roi_old_tiles = {"roi_old_tiles", fit_tiles, emit_tiles};
