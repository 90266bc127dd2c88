/* ROI gradients, with a group to each tile or band of the map. */
#include "kernels/fast.h"
#include "kernels/roi.h"

/* The shared memory of sifting.glsl. */
#define SIFTING_BYTES (SIFTED_BOXES / 4)

/* The boxes that a band lists at a time, and the bytes of one of its sums. */
#define BAND_LIST 256
#define SUM_BYTES 8

typedef struct tile {
    int64_t rows, columns, channels;
    int64_t lanes, group;
} tile;

static int64_t bins_along(const vkp_job *job, int axis) {
    return job->out.largest.size[AXIS_H + axis];
}

static bool within_budget(const vkp_scheduler *scheduler, int64_t passes) {
    return scheduler->device->loop_budget == 0 || passes <= vkp_scheduler_loop_budget(scheduler);
}

static vkp_draft draft_level(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records, int level,
                             const vkp_shader_variants shader, const tile *plan) {
    const int64_t *size = job->in[level].map.size, channels = job->out.map.size[AXIS_C];
    vkp_draft draft = vkp_roi_draft(scheduler, job, records, level, shader, true);
    vkp_draft_set_group(&draft, plan->group);
    vkp_draft_set(&draft, K_LANES, plan->lanes);
    vkp_draft_set(&draft, K_TILE_ROWS, plan->rows);
    vkp_draft_set(&draft, K_TILE_COLUMNS, plan->columns);
    vkp_draft_bind(&draft, SLOT_IN, &job->in[level], NULL, true);
    vkp_draft_bind(&draft, SLOT_OUT, &job->out, NULL, false);
    vkp_draft_bind(&draft, SLOT_INDEX, &job->indices, NULL, false);
    /* Each bin of a position-sensitive box has channels, and so groups, of its own. */
    const int64_t per_tile = vkp_ceil_divide(channels, plan->channels) * (size[AXIS_C] / vkp_max(channels, 1));
    const int64_t tiles = vkp_ceil_divide(size[AXIS_H], plan->rows) * vkp_ceil_divide(size[AXIS_W], plan->columns);
    vkp_draft_set_items(&draft, size[AXIS_N] * tiles * per_tile, 1);
    return draft;
}

/* The rows are 0 if not even one fits. */
static tile plan_bands(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, others = SIFTING_BYTES + 4 * BAND_LIST + 16;
    const bool channels_last = vkp_view_channels_last(&job->out);
    const int64_t band_bytes = 31744;
    const int64_t band_channels = channels_last ? 8 : 2;
    const int64_t band_lanes = 2;
    const int64_t band_group = 512;
    const int64_t room = vkp_min(scheduler->device->max_shared_bytes - 128, band_bytes) - others;
    const int64_t row_bytes = SUM_BYTES * size[AXIS_W];
    tile plan = {.columns = size[AXIS_W], .channels = band_channels};
    /* A box is read once for each band that it touches, so whole planes come before several channels. */
    const int64_t wanted_rows = channels_last ? vkp_min(size[AXIS_H], 4) : size[AXIS_H];
    while (plan.channels > 1 && (plan.channels / 2 >= size[AXIS_C] || plan.channels * wanted_rows * row_bytes > room)) {
        plan.channels /= 2;
    }
    const int64_t rows = room / (plan.channels * row_bytes);
    plan.rows = rows > 0 ? vkp_ceil_divide(size[AXIS_H], vkp_ceil_divide(size[AXIS_H], rows)) : 0;
    plan.lanes = vkp_min(band_lanes, plan.channels);
    plan.group = vkp_min(band_group, vkp_group_size(scheduler, 1024));
    return plan;
}

static vkp_fit fit_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI_BACKWARD || !vkp_view_present(&job->indices) || roi->levels != 1 ||
        roi->channel_rule != CHANNEL_SAME || !vkp_roi_fits_buffers(scheduler, job, true)) {
        return FIT_NONE;
    }
    const tile plan = plan_bands(scheduler, job);
    const int64_t boxes = job->out.largest.size[AXIS_N], bins = bins_along(job, ROI_Y) * bins_along(job, ROI_X);
    /* With fewer terms than this, a window holds 16 exponents or more. */
    const int64_t most_terms = INT64_C(1) << 28, most_sweeps = 256 / 16 + 2;
    const int64_t rounds = vkp_ceil_divide(bins * plan.channels / plan.lanes, plan.group);
    const int64_t side_by_side = vkp_max(plan.group * plan.lanes / (bins * plan.channels), 1);
    const int64_t per_list = rounds * (vkp_min(boxes, BAND_LIST) / side_by_side + 4) + 32;
    const bool bounded = within_budget(scheduler, most_sweeps * (boxes / BAND_LIST + 1) * per_list);
    return bounded && boxes * bins < most_terms && plan.rows > 0 ? FIT_GOOD : FIT_NONE;
}

static void emit_planes(vkp_scheduler *scheduler, const vkp_job *job) {
    const tile plan = plan_bands(scheduler, job);
    const int64_t band_boxes = 3;
    const int64_t band_trial = 0;
    vkp_records records = {.has_edges = true};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_draft draft = draft_level(scheduler, job, &records, 0, vkp_shader_roi_backward_planes, &plan);
    vkp_draft_set(&draft, K_TILE_CHANNELS, plan.channels);
    vkp_draft_set(&draft, K_TILE_BINS_Y, bins_along(job, ROI_Y));
    vkp_draft_set(&draft, K_TILE_BINS_X, bins_along(job, ROI_X));
    vkp_draft_set(&draft, K_LISTED_BOXES, BAND_LIST);
    vkp_draft_set(&draft, K_BOXES_AT_ONCE, band_boxes);
    vkp_draft_set(&draft, K_TRIAL, band_trial);
    vkp_emit(scheduler, &draft, NULL);
}

const vkp_kernel vkp_kernel_roi_backward_planes = {"roi_backward_planes", fit_planes, emit_planes};

static tile plan_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t channels = job->out.map.size[AXIS_C];
    const int64_t tile_rows = 4;
    const int64_t tile_columns = 8;
    const int64_t tile_lanes = channels > 32 ? 2 : 1;
    const int64_t tile_group = 128;
    tile plan = {tile_rows, tile_columns, .lanes = tile_lanes, .group = vkp_group_size(scheduler, tile_group)};
    while (plan.group > 32 && plan.group / 2 * plan.lanes >= channels) {
        plan.group /= 2;
    }
    plan.channels = plan.group * plan.lanes;
    return plan;
}

/* The most stamps that one box leaves on a tile. */
static int64_t stamps_per_box(const vkp_job *job, const tile *plan) {
    const vkp_roi *roi = &job->stage->roi;
    int64_t stamps = 1;
    for (int axis = ROI_Y; axis <= ROI_X && roi->channel_rule == CHANNEL_SAME; axis++) {
        if (roi->geometry != BOX_SAMPLES_ROTATED) {
            stamps *= bins_along(job, axis);
        } else if (roi->samples[axis] > 0) {
            stamps *= bins_along(job, axis) * roi->samples[axis];
        } else {
            /* Adaptive samples are half a cell apart or more, unless a bin has only one. */
            stamps *= vkp_max(bins_along(job, axis), 2 * (plan->rows + plan->columns + 2 * ROI_SAMPLE_SLACK));
        }
    }
    return stamps;
}

static vkp_fit fit_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI_BACKWARD || vkp_view_present(&job->indices) ||
        !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const tile plan = plan_tiles(scheduler, job);
    const int64_t stamps = stamps_per_box(job, &plan), boxes = job->out.largest.size[AXIS_N];
    if (stamps > INT32_MAX / SIFTED_BOXES) {
        return FIT_NONE;
    }
    /* A list is searched, weighed and added twice if a gradient is not finite, the second time a stamp to a pass. */
    const int64_t samples = roi->samples[ROI_X] > 0 ? roi->samples[ROI_Y] + roi->samples[ROI_X] : 4 * ROI_SAMPLE_SLACK;
    const int64_t lists = boxes * stamps / plan.group + boxes / 32 + 1;
    return within_budget(scheduler, lists * 2 * (plan.group + 64 + samples)) ? FIT_GOOD : FIT_NONE;
}

static vkp_view with_whole_pieces(const vkp_view *view) {
    const int64_t lanes = 16 / vkp_view_element_bytes(view);
    vkp_view padded = *view;
    padded.map.size[AXIS_C] = padded.largest.size[AXIS_C] = vkp_ceil_divide(view->map.size[AXIS_C], lanes) * lanes;
    return padded;
}

/* A tile's invocations lie across the channels, and so should the gradients that they load. */
static bool repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view padded = with_whole_pieces(&job->out);
    const int64_t bytes = vkp_map_elements(&padded.largest) * vkp_view_element_bytes(&padded);
    const int64_t least_repacked = 16;
    uint32_t grid[3];
    return !vkp_view_channels_last(&job->out) && job->out.map.size[AXIS_C] >= least_repacked && bytes > 0 &&
           (uint64_t)bytes <= vkp_scheduler_range(scheduler) && vkp_fold_grid(scheduler->device, bytes, grid);
}

static int64_t repack_team(void) {
    const int64_t repack_pieces = 8;
    return repack_pieces;
}

static void count_repack_items(const vkp_scheduler *scheduler, const vkp_job *job, vkp_records *records) {
    const int64_t *size = job->out.map.size, lanes = 16 / vkp_view_element_bytes(&job->out);
    const int64_t repack_group = 512;
    records->items_per_group = vkp_group_size(scheduler, repack_group);
    records->items_per_box = vkp_ceil_divide(size[AXIS_C], lanes * repack_team()) * repack_team() * size[AXIS_H] * size[AXIS_W];
}

static vkp_view repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records) {
    const vkp_view padded = with_whole_pieces(&job->out), absent = {0};
    const vkp_job copy = {JOB_ROI, job->stage, .in = {job->out},
                          .out = vkp_scratch_like(scheduler, &padded, padded.map.type, true)};
    const bool counted = vkp_view_present(&job->box_count);
    const int64_t repack_shared = 0;
    vkp_draft draft = vkp_draft_start(scheduler, &copy, repack_shared ? vkp_shader_repack : vkp_shader_roi_backward_repack, false);
    vkp_draft_set(&draft, K_LANES, 16 / vkp_view_element_bytes(&padded));
    vkp_draft_bind(&draft, SLOT_IN, &job->out, NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &copy.out, NULL, true);
    if (repack_shared) {
        const int64_t *size = padded.map.size;
        vkp_draft_set_items(&draft, size[AXIS_N] * vkp_ceil_divide(size[AXIS_H] * size[AXIS_W], REPACK_CELLS) *
            vkp_ceil_divide(size[AXIS_C] * vkp_view_element_bytes(&padded) / 16, REPACK_PIECES), 1);
    } else {
    vkp_draft_set_group(&draft, records->items_per_group);
    vkp_draft_set(&draft, K_TEAM, repack_team());
    vkp_draft_set(&draft, K_COUNTED, counted);
    /* Without a count to read, the copy runs beside the box pass. */
    vkp_draft_bind(&draft, SLOT_EXTRA, counted ? &records->view : &absent, NULL, false);
    vkp_draft_set_items(&draft, job->out.map.size[AXIS_N] * records->items_per_box, records->items_per_group);
    vkp_roi_follow_count(job, records, &draft);
    }
    const int64_t repack_times = 1;
    for (int64_t i = 0; i < repack_times; i++) {
        vkp_emit(scheduler, &draft, NULL);
    }
    return copy.out;
}

/* The words of a piece of `elements` along an axis, or of a shorter one; 0 if there is none. */
static int64_t words_along(const vkp_scheduler *scheduler, const vkp_view *view, int axis, int64_t elements) {
    return vkp_piece_words(scheduler, view, axis, elements * vkp_view_element_bytes(view));
}

static void emit_tile_passes(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records, bool repacks) {
    const tile plan = plan_tiles(scheduler, job);
    const vkp_view source = repacks ? repack(scheduler, job, records) : job->out;
    const int64_t loaded = words_along(scheduler, &source, AXIS_C, plan.lanes);
    const int64_t tile_loads = 4;
    const int64_t tile_trial = 0;
    const int64_t tile_stamps = plan.group;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view *gradient = &job->in[level];
        const int64_t across = job->stage->roi.channel_rule == CHANNEL_SAME ? plan.lanes : 0;
        vkp_draft draft = draft_level(scheduler, job, records, level, vkp_shader_roi_backward_tiles, &plan);
        vkp_draft_bind(&draft, SLOT_OUT, &source, NULL, false);
        vkp_draft_set(&draft, K_OUT_WORDS, 4 * loaded == plan.lanes * vkp_view_element_bytes(&source) ? loaded : 0);
        vkp_draft_set(&draft, K_IN_WORDS,
                      !vkp_view_channels_last(gradient) ? words_along(scheduler, gradient, AXIS_W, 4)
                      : across > 0                      ? words_along(scheduler, gradient, AXIS_C, across)
                                                        : 0);
        vkp_draft_set(&draft, K_LISTED_BOXES, vkp_min(plan.group, 64));
        vkp_draft_set(&draft, K_LISTED_STAMPS, tile_stamps);
        vkp_draft_set(&draft, K_STAMPS_AT_ONCE, tile_loads);
        vkp_draft_set(&draft, K_TRIAL, tile_trial);
        vkp_emit(scheduler, &draft, NULL);
    }
}

static void emit_tiles(vkp_scheduler *scheduler, const vkp_job *job) {
    const bool repacks = repacking_pays(scheduler, job);
    vkp_records records = {.has_edges = false};
    if (repacks) {
        count_repack_items(scheduler, job, &records);
    }
    vkp_emit_box_pass(scheduler, job, &records);
    const int64_t tile_chunks = 1;
    if (tile_chunks == 1) {
        emit_tile_passes(scheduler, job, &records, repacks);
        return;
    }
    for (int64_t i = 0, each = job->out.map.size[AXIS_C] / tile_chunks; i < tile_chunks; i++) {
        vkp_job part = *job;
        part.in[0] = vkp_view_channels(job->in, i * each, each);
        part.out = vkp_view_channels(&job->out, i * each, each);
        count_repack_items(scheduler, &part, &records);
        emit_tile_passes(scheduler, &part, &records, repacks);
    }
}

const vkp_kernel vkp_kernel_roi_backward_tiles = {"roi_backward_tiles", fit_tiles, emit_tiles};
