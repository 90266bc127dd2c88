/* Whole cells and averages of bilinear samples, with a group to a few boxes and a chunk of channels. */
#include "kernels/roi_forward.h"
#include "kernels/roi_preparation.h"

typedef struct bins {
    bool repacks;        /* The maps are first copied into the scratch, channels last. */
    bool by_piece;       /* A cell's lanes are one piece. */
    int64_t window_side; /* Of the windows whose maxima are prepared; 0 for none. */
    int64_t lanes, chunk_items, group, group_boxes, rows_at_once;
    int64_t axis_taps, stage_pitch;
} bins;

static int64_t box_bytes(const vkp_job *job, const bins *plan) {
    return 16 * (1 + vkp_list_count(job) + plan->axis_taps);
}

static int64_t stage_bytes(const bins *plan) {
    return 4 * plan->chunk_items * plan->lanes * plan->stage_pitch;
}

static int64_t shared_bytes(const vkp_job *job, const bins *plan) {
    return plan->group_boxes * box_bytes(job, plan) + stage_bytes(plan);
}

static int64_t chunk_count(const vkp_job *job, const bins *plan) {
    return vkp_ceil_divide(job->out.map.size[AXIS_C], plan->chunk_items * plan->lanes);
}

static bool fits_device(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    const int64_t items = plan->group_boxes * vkp_ceil_divide(vkp_bin_count(job) * plan->chunk_items, plan->group);
    const int64_t redone = job->stage->reduction.kind == REDUCE_MAX ? plan->lanes + 1 : 1;
    /* The loops are over cells, and a sample has two along each axis; adaptive samples are already counted by cells. */
    const vkp_roi *roi = &job->stage->roi;
    const int64_t cells = vkp_roi_taps_per_bin(job) << ((roi->samples[ROI_Y] > 0) + (roi->samples[ROI_X] > 0));
    return vkp_roi_fits_loops(scheduler, (cells + 32) * items * redone) &&
           vkp_fits_shared(scheduler, shared_bytes(job, plan));
}

static void choose_chunk(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    /* Maxima of prepared windows are so cheap that a group needs more of them to repay the listing. */
    const int64_t chunk_items = plan->window_side > 0 && plan->stage_pitch == 0 ? 32 : 8;
    const int64_t most_stage_bytes = 16384;
    plan->chunk_items = vkp_min(chunk_items, vkp_ceil_divide(job->out.map.size[AXIS_C], plan->lanes));
    while (plan->chunk_items > 1 && (!vkp_fits_shared(scheduler, box_bytes(job, plan) + stage_bytes(plan)) ||
                                     stage_bytes(plan) > most_stage_bytes)) {
        plan->chunk_items /= 2;
    }
}

/* The size of a group that covers `items` in equal rounds, with at most about `wanted` invocations. */
static int64_t group_for(const vkp_scheduler *scheduler, int64_t items, int64_t wanted) {
    const int64_t most = vkp_max(vkp_min(wanted, scheduler->device->max_invocations) / 32, 1) * 32;
    return vkp_ceil_divide(items, 32 * vkp_ceil_divide(items, most)) * 32;
}

/* Few boxes wait on latency, and want an invocation for every item. Many want groups no smaller than keeps shared
 * memory from limiting how many run at once; and in order, so large that few share a cache. */
static void set_group(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan, int64_t boxes) {
    plan->group_boxes = boxes;
    const int64_t few_items = 1 << 19;
    const bool few = vkp_view_present(&job->box_count) || vkp_map_elements(&job->out.largest) < few_items * plan->lanes;
    const int64_t least = plan->window_side > 0 && plan->stage_pitch == 0 ? 256 : 128;
    const int64_t wanted = few || boxes > 1 ? 512 : vkp_max(shared_bytes(job, plan) / 32, least);
    plan->group = group_for(scheduler, vkp_bin_count(job) * plan->chunk_items, wanted);
    plan->rows_at_once = few ? 2 : 1;
}

/* Overlapping boxes share cells in the cache if one group takes them in turn. That pays for samples of f32: narrower
 * ones are bound by their arithmetic. */
static void choose_boxes(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    const int64_t ordered_boxes = 8;
    const int64_t least_groups = 1024;
    const bool orders = vkp_roi_has_samples(&job->stage->roi) && vkp_view_element_bytes(job->in) == 4 &&
                        plan->by_piece && !vkp_view_present(&job->box_count) &&
                        job->out.largest.size[AXIS_N] * chunk_count(job, plan) >= ordered_boxes * least_groups;
    set_group(scheduler, job, plan, orders ? ordered_boxes : 1);
    if (!fits_device(scheduler, job, plan)) {
        set_group(scheduler, job, plan, 1);
    }
}

static bins plan_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t element = vkp_view_element_bytes(job->in);
    bins plan = {.lanes = 16 / element, .axis_taps = vkp_room_for_taps(job)};
    for (int level = 0; level < roi->levels; level++) {
        plan.lanes = vkp_min(plan.lanes, vkp_channel_lanes(scheduler, &job->in[level]));
    }
    plan.window_side = vkp_window_side(scheduler, job);
    plan.repacks = plan.lanes * element < (plan.window_side > 0 ? 16 : 8) && vkp_repacking_pays(scheduler, job);
    plan.by_piece = plan.repacks || (plan.lanes > 1 && roi->channel_rule == CHANNEL_SAME);
    const int64_t gathered_lanes = 4;
    if (plan.repacks) {
        plan.lanes = 16 / element;
    } else if (!plan.by_piece) {
        plan.lanes = vkp_min(gathered_lanes, job->out.map.size[AXIS_C]);
    }
    const bool staged = plan.by_piece && !vkp_view_channels_last(&job->out) &&
                        vkp_view_contiguous_from(&job->out, AXIS_C) && !vkp_view_present(&job->indices);
    /* An odd pitch spreads the channels over the banks. */
    plan.stage_pitch = staged ? vkp_bin_count(job) | 1 : 0;
    choose_chunk(scheduler, job, &plan);
    choose_boxes(scheduler, job, &plan);
    return plan;
}

static bool has_simple_bins(const vkp_job *job) {
    if (vkp_roi_has_samples(&job->stage->roi)) {
        return vkp_roi_averages_samples(job);
    }
    const bool from_first_cell = vkp_job_uses_keys(job) && job->stage->reduction.max_rule == MAX_FIRST_CELL;
    return job->stage->roi.levels == 1 && (vkp_roi_reduces_plainly(job) || from_first_cell);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_ROI || !has_simple_bins(job) || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const bins plan = plan_bins(scheduler, job);
    return fits_device(scheduler, job, &plan) ? FIT_GOOD : FIT_NONE;
}

static int64_t output_words(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    const int64_t element = vkp_view_element_bytes(&job->out), channel_bytes = vkp_bin_count(job) * element;
    if (plan->stage_pitch == 0) {
        return vkp_piece_words(scheduler, &job->out, AXIS_C, plan->lanes * element);
    }
    /* Only a stage without gaps can be read 16 bytes at a time. */
    const int64_t most_bytes = plan->stage_pitch == vkp_bin_count(job) ? 4 * element : 4;
    return vkp_run_words(&job->out,
                         job->out.map.size[AXIS_C] * channel_bytes | plan->lanes * channel_bytes | most_bytes);
}

static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, const bins *plan, const vkp_records *records,
                      const vkp_view *order, int pass) {
    const int64_t out_words = output_words(scheduler, job, plan);
    vkp_draft draft =
        vkp_bins_draft(scheduler, job, records, pass, vkp_shader_roi_bins, vkp_shader_roi_bins_pyramid, out_words == 0);
    vkp_draft_set_group(&draft, plan->group);
    vkp_draft_set(&draft, K_CHANNELS_LAST, plan->by_piece || vkp_view_channels_last(job->in));
    vkp_draft_set(&draft, K_LANES, plan->lanes);
    vkp_draft_set(&draft, K_KEYED, plan->window_side > 0);
    vkp_draft_set(&draft, K_WINDOW_SIDE, vkp_max(plan->window_side, 1));
    vkp_draft_set(&draft, K_IN_WORDS, plan->by_piece ? plan->lanes * vkp_view_element_bytes(job->in) / 4 : 0);
    vkp_draft_set(&draft, K_OUT_WORDS, out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, plan->lanes));
    vkp_draft_set(&draft, K_CHUNK_ITEMS, plan->chunk_items);
    vkp_draft_set(&draft, K_GROUP_BOXES, plan->group_boxes);

    vkp_draft_set(&draft, K_AXIS_TAPS, plan->axis_taps);
    vkp_draft_set(&draft, K_STAGE_PITCH, plan->stage_pitch);
    vkp_draft_set(&draft, K_ROWS_AT_ONCE, plan->rows_at_once);

    if (plan->group_boxes > 1) {
        vkp_draft_bind(&draft, SLOT_INDEX, order, NULL, false);
    }
    const int64_t runs = vkp_ceil_divide(job->out.map.size[AXIS_N], plan->group_boxes);
    vkp_draft_set_items(&draft, runs * records->items_per_box, 1);
    vkp_roi_follow_count(job, records, &draft);
    vkp_emit(scheduler, &draft, NULL);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const bins plan = plan_bins(scheduler, job);
    /* Beside another pass, the box pass costs nothing. */
    const bool alone = !plan.repacks && plan.group_boxes == 1 && plan.window_side == 0;
    vkp_records records = {.skipped = alone && vkp_roi_may_read_boxes(job),
                           .items_per_box = chunk_count(job, &plan),
                           .items_per_group = 1};
    const vkp_view order = plan.group_boxes > 1 ? vkp_emit_box_order(scheduler, job) : (vkp_view){0};
    vkp_emit_box_pass(scheduler, job, &records);
    vkp_job pooling = *job;
    for (int level = 0; level < job->stage->roi.levels && plan.repacks; level++) {
        pooling.in[level] = vkp_emit_repack(scheduler, job, &job->in[level]);
    }
    if (plan.window_side > 0) {
        pooling.in[0] = vkp_emit_key_windows(scheduler, job, pooling.in, plan.window_side);
    }
    for (int pass = 0; pass < vkp_level_passes(scheduler, job); pass++) {
        emit_pass(scheduler, &pooling, &plan, &records, &order, pass);
    }
}

const vkp_kernel vkp_kernel_roi_bins = {"roi_bins", fit, emit};
