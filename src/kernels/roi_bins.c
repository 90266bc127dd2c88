/* Whole cells and averages of bilinear samples, with a group to each box and chunk of channels. */
#include "kernels/fast.h"
#include "kernels/roi.h"

typedef struct bins {
    bool repacks;  /* The maps are first copied into the scratch, channels last. */
    bool keyed;    /* That copy holds keys, ready to compare. */
    bool by_piece; /* A cell's lanes are one piece. */
    int64_t lanes, chunk_items, group;
    int64_t axis_taps, stage_pitch;
} bins;

static int64_t bin_count(const vkp_job *job) {
    return job->out.largest.size[AXIS_H] * job->out.largest.size[AXIS_W];
}

static vkp_view with_whole_pieces(const vkp_view *map) {
    const int64_t lanes = 16 / vkp_view_element_bytes(map);
    vkp_view padded = *map;
    padded.map.size[AXIS_C] = padded.largest.size[AXIS_C] = vkp_ceil_divide(map->map.size[AXIS_C], lanes) * lanes;
    return padded;
}

/* Repacking moves the maps twice, which pays when the boxes read each cell several times. A count on the device may be
 * far below the capacity, so then it is never known to pay. */
static bool repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    int64_t cells = 0;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view padded = with_whole_pieces(&job->in[level]);
        cells += vkp_map_elements(&padded.largest);
    }
    const int64_t cells_per_output = 3;
    return job->stage->roi.channel_rule == CHANNEL_SAME && !vkp_view_present(&job->box_count) &&
           (uint64_t)(cells * vkp_view_element_bytes(job->in)) <= vkp_scheduler_range(scheduler) &&
           vkp_map_elements(&job->out.largest) * cells_per_output >= cells;
}

static int64_t room_for_taps(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    int64_t room = 1;
    for (int axis = ROI_Y; axis <= ROI_X && vkp_roi_has_samples(roi); axis++) {
        const int64_t count = job->out.largest.size[AXIS_H + axis];
        for (int level = 0; level < roi->levels; level++) {
            const int64_t adaptive = job->in[level].largest.size[AXIS_H + axis] + SPARE_TAPS_PER_BIN * count;
            room =
                vkp_max(room, roi->samples[axis] > 0 ? count * (2 * roi->samples[axis] + MOST_ROW_TAPS - 2) : adaptive);
        }
    }
    return room;
}

static int64_t shared_bytes(const vkp_job *job, const bins *plan) {
    const int64_t lists = job->out.largest.size[AXIS_H] + job->out.largest.size[AXIS_W];
    return 8 * lists + 16 * plan->axis_taps + 4 * plan->chunk_items * plan->lanes * plan->stage_pitch;
}

/* Few boxes wait on latency, and want an invocation for every item. Many want small groups, which keep working while
 * others list their bins; but no smaller than keeps shared memory from limiting the groups that run at once. */
static void choose_group(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    const int64_t across = vkp_ceil_divide(job->out.map.size[AXIS_C], plan->lanes);
    const int64_t few_items = 1 << 19;
    const bool few =
        vkp_view_present(&job->box_count) || job->out.largest.size[AXIS_N] * bin_count(job) * across < few_items;
    const int64_t chunk_items = 8;
    const int64_t stage_bytes = 16384;
    plan->chunk_items = vkp_min(chunk_items, across);
    while (plan->chunk_items > 1 && (!vkp_fits_shared(scheduler, shared_bytes(job, plan)) ||
                                     4 * plan->chunk_items * plan->lanes * plan->stage_pitch > stage_bytes)) {
        plan->chunk_items /= 2;
    }
    const int64_t bin_group = few ? 512 : vkp_max(shared_bytes(job, plan) / 32, 128);
    const int64_t items = bin_count(job) * plan->chunk_items;
    const int64_t rounds = vkp_ceil_divide(items, vkp_min(bin_group, scheduler->device->max_invocations) / 32 * 32);
    plan->group = vkp_ceil_divide(vkp_ceil_divide(items, rounds), 32) * 32;
}

static bins plan_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t element = vkp_view_element_bytes(job->in), channels = job->out.map.size[AXIS_C];
    bins plan = {.lanes = 16 / element, .axis_taps = room_for_taps(job)};
    for (int level = 0; level < roi->levels; level++) {
        plan.lanes = vkp_min(plan.lanes, vkp_channel_lanes(scheduler, &job->in[level]));
    }
    const int64_t reads_per_key = 4;
    const bool has_keys = job->stage->reduction.kind == REDUCE_MAX && !vkp_view_present(&job->indices);
    const bool keys_pay =
        has_keys && vkp_map_elements(&job->out.largest) > reads_per_key * vkp_map_elements(&job->in[0].largest);
    plan.repacks = (plan.lanes * element < 8 || keys_pay) && repacking_pays(scheduler, job);
    plan.keyed = plan.repacks && has_keys;
    plan.by_piece = plan.repacks || (plan.lanes > 1 && roi->channel_rule == CHANNEL_SAME);
    const int64_t gathered_lanes = 4;
    if (plan.repacks) {
        plan.lanes = 16 / element;
    } else if (!plan.by_piece) {
        plan.lanes = vkp_min(gathered_lanes, channels);
    }
    const bool staged = plan.by_piece && !vkp_view_channels_last(&job->out) &&
                        vkp_view_contiguous_from(&job->out, AXIS_C) && !vkp_view_present(&job->indices);

    plan.stage_pitch = staged ? bin_count(job) | 1 : 0;

    choose_group(scheduler, job, &plan);
    return plan;
}

static bool has_simple_bins(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const vkp_reduction *reduction = &job->stage->reduction;
    if (!vkp_roi_has_samples(roi)) {
        return roi->levels == 1 && vkp_roi_reduces_plainly(job);
    }
    return roi->geometry <= BOX_SAMPLES_STEPPED && job->in[0].map.type <= VKP_BF16 && reduction->kind == REDUCE_SUM &&
           job->stage->finish.divisor == DIVIDE_BY_PADDED;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_ROI || !has_simple_bins(job) || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const bins plan = plan_bins(scheduler, job);
    const int64_t items = vkp_ceil_divide(bin_count(job) * plan.chunk_items, plan.group);
    const int64_t redone = job->stage->reduction.kind == REDUCE_MAX ? plan.lanes + 1 : 1;
    const bool bounded = scheduler->device->loop_budget == 0 ||
                         (vkp_roi_taps_per_bin(job) + 32) * items * redone <= vkp_scheduler_loop_budget(scheduler);
    return bounded && vkp_fits_shared(scheduler, shared_bytes(job, &plan)) ? FIT_GOOD : FIT_NONE;
}

static vkp_view repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *map, bool keyed) {
    const vkp_view padded = with_whole_pieces(map);
    const vkp_job copy = {JOB_ROI, job->stage, .in = {*map},
                          .out = vkp_scratch_like(scheduler, &padded, map->map.type, true)};
    const int64_t *size = padded.map.size, lanes = 16 / vkp_view_element_bytes(map);
    vkp_draft draft = vkp_draft_start(scheduler, &copy, vkp_shader_repack, false);
    vkp_draft_set(&draft, K_LANES, lanes);
    vkp_draft_set(&draft, K_KEYED, keyed);
    vkp_draft_bind(&draft, SLOT_IN, map, NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &copy.out, NULL, true);
    const int64_t tiles = vkp_ceil_divide(size[AXIS_H] * size[AXIS_W], REPACK_CELLS) *
                          vkp_ceil_divide(size[AXIS_C] / lanes, REPACK_PIECES);
    vkp_draft_set_items(&draft, size[AXIS_N] * tiles, 1);
    vkp_emit(scheduler, &draft, NULL);
    return copy.out;
}

static void bind_coarser_levels(vkp_draft *draft, const vkp_job *job) {
    for (int i = 0; i + 1 < job->stage->roi.levels; i++) {
        const vkp_view *map = &job->in[i + 1];
        const int64_t element = vkp_view_element_bytes(map);
        vkp_draft_bind(draft, SLOT_EXTRA + 1 + i, map, NULL, false);
        vkp_draft_set(draft, K_LEVEL_ORIGIN + i, (int64_t)map->offset);
        vkp_draft_set(draft, K_LEVEL_IMAGE_STRIDE + i, map->map.stride[AXIS_N] * element);
        vkp_draft_set(draft, K_LEVEL_CHANNEL_STRIDE + i, map->map.stride[AXIS_C] * element);
        vkp_draft_set(draft, K_LEVEL_ROW_STRIDE + i, map->map.stride[AXIS_H] * element);
        vkp_draft_set(draft, K_LEVEL_COLUMN_STRIDE + i, map->map.stride[AXIS_W] * element);
    }
    draft->pass.buffer_count = PASS_MAX_BUFFERS;
}

static int64_t output_words(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    const int64_t element = vkp_view_element_bytes(&job->out);
    if (plan->stage_pitch == 0) {
        return vkp_piece_words(scheduler, &job->out, AXIS_C, plan->lanes * element);
    }
    return vkp_view_alignment(&job->out, AXIS_C, AXIS_W) >= 4 &&
           job->out.map.size[AXIS_C] * bin_count(job) * element % 4 == 0;
}

static void emit_level(vkp_scheduler *scheduler, const vkp_job *job, const bins *plan, const vkp_records *records,
                       int level, bool pyramid) {
    const int64_t out_words = output_words(scheduler, job, plan);
    vkp_draft draft = vkp_roi_draft(scheduler, job, records, level,
                                    pyramid ? vkp_shader_roi_bins_pyramid : vkp_shader_roi_bins, out_words == 0);

    vkp_draft_set_group(&draft, plan->group);
    vkp_draft_set(&draft, K_CHANNELS_LAST, plan->by_piece || vkp_view_channels_last(job->in));
    vkp_draft_set(&draft, K_LANES, plan->lanes);
    vkp_draft_set(&draft, K_KEYED, plan->keyed);
    vkp_draft_set(&draft, K_IN_WORDS, plan->by_piece ? plan->lanes * vkp_view_element_bytes(job->in) / 4 : 0);
    vkp_draft_set(&draft, K_OUT_WORDS, out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, plan->lanes));
    vkp_draft_set(&draft, K_CHUNK_ITEMS, plan->chunk_items);
    vkp_draft_set(&draft, K_BINS_Y, job->out.map.size[AXIS_H]);
    vkp_draft_set(&draft, K_BINS_X, job->out.map.size[AXIS_W]);
    vkp_draft_set(&draft, K_AXIS_TAPS, plan->axis_taps);
    vkp_draft_set(&draft, K_STAGE_PITCH, plan->stage_pitch);

    vkp_draft_bind(&draft, SLOT_IN, &job->in[level], NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &job->out, NULL, true);
    vkp_draft_bind(&draft, SLOT_INDEX, &job->indices, NULL, true);
    if (pyramid) {
        bind_coarser_levels(&draft, job);
    }
    vkp_draft_set_items(&draft, job->out.map.size[AXIS_N] * records->items_per_box, 1);
    vkp_roi_follow_count(job, records, &draft);
    vkp_emit(scheduler, &draft, NULL);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bins plan = plan_bins(scheduler, job);
    const int levels = job->stage->roi.levels;
    vkp_records records = {.items_per_box = vkp_ceil_divide(job->out.map.size[AXIS_C], plan.chunk_items * plan.lanes),
                           .items_per_group = 1};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_job pooling = *job;
    for (int level = 0; level < levels && plan.repacks; level++) {
        pooling.in[level] = repack(scheduler, job, &job->in[level], plan.keyed);
    }
    const bool pyramid = levels > 1 && scheduler->device->max_buffers >= PASS_MAX_BUFFERS;
    for (int level = 0; level < (pyramid ? 1 : levels); level++) {
        emit_level(scheduler, &pooling, &plan, &records, level, pyramid);
    }
}

const vkp_kernel vkp_kernel_roi_bins = {"roi_bins", fit, emit};
