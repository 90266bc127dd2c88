/* ROI gradients, with a group to each tile or band of the map. */
#include "kernels/fast.h"
#include "kernels/roi.h"

/* The shared memory of sifting.glsl, and the loop passes that it takes at most. */
#define SIFTING_BYTES (SIFTED_BOXES / 4)
#define SIFTING_PASSES 80

/* The most boxes that a band lists at a time, and the bytes of one of its sums. */
#define BAND_LIST INT64_C(256)
#define SUM_BYTES 8

/* Neighbouring invocations of the repacking pass store this many neighbouring pieces. */
#define REPACK_TEAM INT64_C(4)

/* Batches of loads in a pass of the loop over stamps. */
#define STAMP_BATCHES 2

typedef struct tile {
    int64_t rows, columns, channels;
    int64_t lanes, group;
    int64_t loaded_at_once, listed_boxes;
} tile;

static int64_t bins_along(const vkp_job *job, int axis) {
    return job->out.largest.size[AXIS_H + axis];
}

static vkp_draft draft_level(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records, int level,
                             const vkp_shader_variants shader, const tile *plan) {
    const int64_t *size = job->in[level].map.size, channels = job->out.map.size[AXIS_C];
    vkp_draft draft = vkp_roi_draft(scheduler, job, records, level, shader, true);
    vkp_draft_set_group(&draft, plan->group);
    vkp_draft_set(&draft, K_LANES, plan->lanes);
    vkp_draft_set(&draft, K_TILE_ROWS, plan->rows);
    vkp_draft_set(&draft, K_TILE_COLUMNS, plan->columns);
    vkp_draft_set(&draft, K_LOADED_AT_ONCE, plan->loaded_at_once);
    vkp_draft_set(&draft, K_LISTED_BOXES, plan->listed_boxes);
    vkp_draft_bind(&draft, SLOT_IN, &job->in[level], NULL, true);
    vkp_draft_bind(&draft, SLOT_OUT, &job->out, NULL, false);
    vkp_draft_bind(&draft, SLOT_INDEX, &job->indices, NULL, false);
    /* Each bin of a position-sensitive box has channels, and so groups, of its own. */
    const int64_t per_tile = vkp_ceil_divide(channels, plan->channels) * (size[AXIS_C] / vkp_max(channels, 1));
    const int64_t tiles = vkp_ceil_divide(size[AXIS_H], plan->rows) * vkp_ceil_divide(size[AXIS_W], plan->columns);
    vkp_draft_set_items(&draft, size[AXIS_N] * tiles * per_tile, 1);
    return draft;
}

static int64_t room_for_sums(const vkp_scheduler *scheduler) {
    return vkp_min(scheduler->device->max_shared_bytes, 49152) - SIFTING_BYTES - 4 * BAND_LIST - 128;
}

static tile plan_bands(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, row_bytes = SUM_BYTES * size[AXIS_W];
    const int64_t room = room_for_sums(scheduler);
    const bool channels_last = vkp_view_channels_last(&job->out);
    tile plan = {.columns = size[AXIS_W], .channels = channels_last ? 4 : 1};
    /* A box is read once for each band that it touches, so bands must not get thin. */
    const int64_t least_rows = vkp_min(size[AXIS_H], 4);
    while (plan.channels > 1 && (plan.channels / 2 >= size[AXIS_C] || plan.channels * least_rows * row_bytes > room)) {
        plan.channels /= 2;
    }
    const int64_t rows = vkp_max(room / (plan.channels * row_bytes), 1);
    plan.rows = vkp_even_share(size[AXIS_H], rows);
    plan.lanes = vkp_min(plan.channels, 2);
    plan.listed_boxes = BAND_LIST / plan.lanes;
    plan.group = vkp_group_size(scheduler, 1024);
    /* Where bands fit side by side on a core, registers must not keep them apart. */
    const bool shares_core = !channels_last && plan.rows * row_bytes <= 30720;
    plan.loaded_at_once = shares_core ? 2 : 4 / plan.lanes;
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
    const int64_t per_list = rounds * (vkp_min(boxes, plan.listed_boxes) / side_by_side + 4) + SIFTING_PASSES;
    const bool bounded = vkp_roi_fits_loops(scheduler, most_sweeps * (boxes / plan.listed_boxes + 1) * per_list);
    /* The shader compares coordinates in 15 bits, and the last band may overhang. */
    const bool low_enough = job->in[0].largest.size[AXIS_H] + plan.rows <= INT16_MAX;
    const bool narrow_enough = SUM_BYTES * plan.columns <= room_for_sums(scheduler);
    return bounded && low_enough && narrow_enough && boxes * bins < most_terms ? FIT_GOOD : FIT_NONE;
}

static void emit_planes(vkp_scheduler *scheduler, const vkp_job *job) {
    const tile plan = plan_bands(scheduler, job);
    vkp_records records = {.has_edges = true};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_draft draft = draft_level(scheduler, job, &records, 0, vkp_shader_roi_backward_planes, &plan);
    vkp_draft_set(&draft, K_TILE_CHANNELS, plan.channels);
    vkp_draft_set(&draft, K_TILE_BINS_Y, job->out.map.size[AXIS_H]);
    vkp_draft_set(&draft, K_TILE_BINS_X, job->out.map.size[AXIS_W]);
    vkp_emit(scheduler, &draft, NULL);
}

const vkp_kernel vkp_kernel_roi_backward_planes = {"roi_backward_planes", fit_planes, emit_planes};

static tile plan_tiles(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t channels = job->out.map.size[AXIS_C];
    tile plan = {4, 8, .lanes = 1, .group = vkp_group_size(scheduler, 128), .loaded_at_once = 4};
    if (channels > 32 && roi->channel_rule == CHANNEL_SAME) {
        /* A square tile gets the fewest stamps, but short rows of a channels-first map are slow to store. */
        const bool square = vkp_view_channels_last(job->in) || roi->geometry == BOX_SAMPLES_ROTATED;
        plan.lanes = square ? 2 : 4;
        plan.columns = square ? 4 : 8;
        plan.rows = square ? 4 : 1;
    }
    while (plan.group > 32 && plan.group / 2 * plan.lanes >= channels) {
        plan.group /= 2;
    }
    plan.channels = plan.group * plan.lanes;
    plan.listed_boxes = vkp_min(plan.group, 64);
    return plan;
}

static int64_t listed_stamps(const tile *plan) {
    return vkp_min(plan->group, MOST_PLAIN_TERMS);
}

/* The most adaptive samples that are tried along an axis. They are half a cell apart or more, or alone in their bin. */
static int64_t adaptive_samples(const tile *plan) {
    return 2 * (plan->rows + ROI_SAMPLE_SLACK + plan->columns + ROI_SAMPLE_SLACK);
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
            stamps *= vkp_max(bins_along(job, axis), adaptive_samples(plan));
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
    /* If a gradient is not finite, everything is done twice, and the second time a stamp takes a pass. */
    const int64_t stated = roi->samples[ROI_Y] + roi->samples[ROI_X];
    const int64_t samples = !vkp_roi_has_samples(roi) ? 0 : roi->samples[ROI_X] > 0 ? stated : adaptive_samples(&plan);
    const int64_t per_list = 2 * (plan.listed_boxes + samples + 32) + listed_stamps(&plan) * 5 / 4;
    const int64_t siftings = boxes / SIFTED_BOXES + 1;
    const int64_t lists = boxes * stamps / listed_stamps(&plan) + boxes / plan.listed_boxes + siftings;
    return vkp_roi_fits_loops(scheduler, lists * per_list + 2 * siftings * SIFTING_PASSES) ? FIT_GOOD : FIT_NONE;
}

/* A tile's invocations lie across the channels, and so should the gradients that they load. */
static bool repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view padded = vkp_with_whole_pieces(&job->out);
    const int64_t bytes = vkp_map_elements(&padded.largest) * vkp_view_element_bytes(&padded);
    const int64_t least_channels = 16;
    uint32_t grid[3];
    return !vkp_view_channels_last(&job->out) && job->out.map.size[AXIS_C] >= least_channels && bytes > 0 &&
           (uint64_t)bytes <= vkp_scheduler_range(scheduler) && vkp_fold_grid(scheduler->device, bytes, grid);
}

/* Records whose header can start the repacking pass. */
static vkp_records records_for_repacking(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->out.map.size;
    const int64_t teams = vkp_ceil_divide(size[AXIS_C] * vkp_view_element_bytes(&job->out), 16 * REPACK_TEAM);
    return (vkp_records){.items_per_box = teams * REPACK_TEAM * size[AXIS_H] * size[AXIS_W],
                         .items_per_group = vkp_group_size(scheduler, 256)};
}

static vkp_view emit_repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records) {
    const vkp_view padded = vkp_with_whole_pieces(&job->out), absent = {0};
    const vkp_job copy = {JOB_ROI, job->stage, .in = {job->out},
                          .out = vkp_scratch_like(scheduler, &padded, padded.map.type, true)};
    const bool counted = vkp_view_present(&job->box_count);
    vkp_draft draft = vkp_draft_start(scheduler, &copy, vkp_shader_roi_backward_repack, false);
    vkp_draft_set_group(&draft, records->items_per_group);
    vkp_draft_set(&draft, K_LANES, 16 / vkp_view_element_bytes(&padded));
    vkp_draft_set(&draft, K_TEAM, REPACK_TEAM);
    vkp_draft_set(&draft, K_COUNTED, counted);
    vkp_draft_bind(&draft, SLOT_IN, &job->out, NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &copy.out, NULL, true);
    /* Without a count to read, the copy runs beside the box pass. */
    vkp_draft_bind(&draft, SLOT_EXTRA, counted ? &records->view : &absent, NULL, false);
    vkp_draft_set_items(&draft, job->out.map.size[AXIS_N] * records->items_per_box, records->items_per_group);
    vkp_roi_follow_count(job, records, &draft);
    vkp_emit(scheduler, &draft, NULL);
    return copy.out;
}

/* The words of a piece that holds just an invocation's lanes; 0 if there is none. */
static int64_t lane_words(const vkp_scheduler *scheduler, const vkp_view *view, const tile *plan) {
    const int64_t bytes = plan->lanes * vkp_view_element_bytes(view);
    return 4 * vkp_piece_words(scheduler, view, AXIS_C, bytes) == bytes ? bytes / 4 : 0;
}

static void emit_tiles(vkp_scheduler *scheduler, const vkp_job *job) {
    const tile plan = plan_tiles(scheduler, job);
    const bool repacks = repacking_pays(scheduler, job);
    vkp_records records = repacks ? records_for_repacking(scheduler, job) : (vkp_records){0};
    vkp_emit_box_pass(scheduler, job, &records);
    const vkp_view source = repacks ? emit_repack(scheduler, job, &records) : job->out;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view *gradient = &job->in[level];
        const int64_t row_words = vkp_piece_words(scheduler, gradient, AXIS_W, 4 * vkp_view_element_bytes(gradient));
        vkp_draft draft = draft_level(scheduler, job, &records, level, vkp_shader_roi_backward_tiles, &plan);
        vkp_draft_bind(&draft, SLOT_OUT, &source, NULL, false);
        vkp_draft_set(&draft, K_OUT_WORDS, lane_words(scheduler, &source, &plan));
        vkp_draft_set(&draft, K_IN_WORDS,
                      vkp_view_channels_last(gradient) ? lane_words(scheduler, gradient, &plan) : row_words);
        vkp_draft_set(&draft, K_LISTED_STAMPS, listed_stamps(&plan));
        vkp_draft_set(&draft, K_BATCHES, STAMP_BATCHES);
        vkp_emit(scheduler, &draft, NULL);
    }
}

const vkp_kernel vkp_kernel_roi_backward_tiles = {"roi_backward_tiles", fit_tiles, emit_tiles};
