/* Whole cells and averages of bilinear samples, with a group to a few boxes and a chunk of channels. */
#include "kernels/roi_forward.h"
#include "kernels/roi_preparation.h"

typedef struct bins {
    bool repacks;  /* The maps are first copied into the scratch, channels last. */
    bool by_piece; /* A cell's lanes are one piece. */
    bool ordered;
    int64_t window_side; /* Of the windows whose maxima are prepared; 0 for none. */
    int64_t lanes, chunk_items, group, group_boxes, staged_boxes;
    int64_t axis_taps, stage_pitch;
} bins;

static int64_t output_bytes(const vkp_job *job) {
    return vkp_map_elements(&job->out.largest) * vkp_view_element_bytes(&job->out);
}

/* A count on the device may be far below the capacity, so then no preparation is known to pay. */
static bool may_prepare(const vkp_scheduler *scheduler, const vkp_job *job, int64_t copies) {
    return job->stage->roi.channel_rule == CHANNEL_SAME && !vkp_view_present(&job->box_count) &&
           (uint64_t)(copies * vkp_repacked_bytes(job)) <= vkp_scheduler_range(scheduler);
}

/* Each size of window is another copy of the map, which should be small beside the output. */
static int64_t window_side_of(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t outputs_per_key = 4;
    const int64_t most_side = 2;
    int64_t side = vkp_roi_has_keys(job) ? most_side : 0;
    while (side > 0 && (!may_prepare(scheduler, job, side * side) ||
                        side * side * vkp_repacked_bytes(job) * outputs_per_key > output_bytes(job))) {
        side--;
    }
    return side;
}

static int64_t box_bytes(const vkp_job *job, const bins *plan) {
    return 16 * (1 + vkp_list_count(job) + plan->axis_taps);
}

static int64_t stage_bytes(const bins *plan) {
    return 4 * plan->chunk_items * plan->lanes * plan->stage_pitch;
}

static int64_t shared_bytes(const vkp_job *job, const bins *plan) {
    return plan->group_boxes * box_bytes(job, plan) + plan->staged_boxes * stage_bytes(plan);
}

static int64_t chunk_count(const vkp_job *job, const bins *plan) {
    return vkp_ceil_divide(job->out.map.size[AXIS_C], plan->chunk_items * plan->lanes);
}

static bool fits_device(const vkp_scheduler *scheduler, const vkp_job *job, const bins *plan) {
    const int64_t items = vkp_ceil_divide(plan->group_boxes, plan->staged_boxes) *
                          vkp_ceil_divide(plan->staged_boxes * vkp_bin_count(job) * plan->chunk_items, plan->group);
    const int64_t redone = job->stage->reduction.kind == REDUCE_MAX ? plan->lanes + 1 : 1;
    return vkp_roi_fits_loops(scheduler, (vkp_roi_taps_per_bin(job) + 32) * items * redone) &&
           vkp_fits_shared(scheduler, shared_bytes(job, plan));
}

static void choose_chunk(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    const int64_t chunk_items = 8;
    const int64_t most_stage_bytes = 16384;
    plan->chunk_items = vkp_min(chunk_items, vkp_ceil_divide(job->out.map.size[AXIS_C], plan->lanes));
    while (plan->chunk_items > 1 && (!vkp_fits_shared(scheduler, box_bytes(job, plan) + stage_bytes(plan)) ||
                                     stage_bytes(plan) > most_stage_bytes)) {
        plan->chunk_items /= 2;
    }
}

/* Few boxes wait on latency, and want an invocation for every item. Many want groups no smaller than keeps shared
 * memory from limiting how many run at once; and in order, so large that few share a cache. */
static void set_group(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan, int64_t boxes) {
    const int64_t most_staged = 2;
    const int64_t orders = plan->window_side == 0;
    plan->group_boxes = boxes;
    plan->staged_boxes = plan->stage_pitch == 0 ? boxes : vkp_min(boxes, most_staged);
    plan->ordered = orders && boxes > 1 && !vkp_view_present(&job->indices);
    const int64_t few_items = 1 << 19;
    const bool few = vkp_view_present(&job->box_count) || vkp_map_elements(&job->out.largest) < few_items * plan->lanes;
    const int64_t bin_group = plan->ordered ? 1024 : few ? 512 : vkp_max(shared_bytes(job, plan) / 32, 128);
    plan->group = vkp_group_for(scheduler, plan->staged_boxes * vkp_bin_count(job) * plan->chunk_items, bin_group);
}

/* Boxes that overlap share cells in the cache if one group takes them in turn. */
static void choose_boxes(const vkp_scheduler *scheduler, const vkp_job *job, bins *plan) {
    const int64_t least_groups = 256;
    const int64_t most_boxes = 16;
    const int64_t units =
        vkp_view_present(&job->box_count) ? 0 : job->out.largest.size[AXIS_N] * chunk_count(job, plan);
    const int64_t group_boxes = units < 8 * least_groups ? 1 : vkp_min(units / least_groups, most_boxes);
    set_group(scheduler, job, plan, group_boxes);
    while (plan->group_boxes > 1 && !fits_device(scheduler, job, plan)) {
        set_group(scheduler, job, plan, plan->group_boxes / 2);
    }
}

static bins plan_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t element = vkp_view_element_bytes(job->in);
    bins plan = {.lanes = 16 / element, .axis_taps = vkp_room_for_taps(job)};
    for (int level = 0; level < roi->levels; level++) {
        plan.lanes = vkp_min(plan.lanes, vkp_channel_lanes(scheduler, &job->in[level]));
    }
    plan.window_side = window_side_of(scheduler, job);
    /* Repacking moves the maps twice, which pays when the boxes read each cell several times. */
    const int64_t cells_per_output = 3;
    plan.repacks = plan.lanes * element < (plan.window_side > 0 ? 16 : 8) && may_prepare(scheduler, job, 1) &&
                   output_bytes(job) * cells_per_output >= vkp_repacked_bytes(job);
    plan.by_piece = plan.repacks || (plan.lanes > 1 && roi->channel_rule == CHANNEL_SAME);
    const int64_t gathered_lanes = 4;
    if (plan.repacks) {
        plan.lanes = 16 / element;
    } else if (!plan.by_piece) {
        plan.lanes = vkp_min(gathered_lanes, job->out.map.size[AXIS_C]);
    }
    plan.stage_pitch = plan.by_piece ? vkp_stage_pitch(job) : 0;
    choose_chunk(scheduler, job, &plan);
    choose_boxes(scheduler, job, &plan);
    return plan;
}

static bool has_simple_bins(const vkp_job *job) {
    const vkp_reduction *reduction = &job->stage->reduction;
    if (vkp_roi_has_samples(&job->stage->roi)) {
        return vkp_roi_averages_samples(job);
    }
    const bool from_first_cell =
        reduction->kind == REDUCE_MAX && reduction->max_rule == MAX_FIRST_CELL && !vkp_view_present(&job->indices);
    return job->stage->roi.levels == 1 && (vkp_roi_reduces_plainly(job) || from_first_cell);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_ROI || !has_simple_bins(job) || !vkp_roi_fits_buffers(scheduler, job, false)) {
        return FIT_NONE;
    }
    const bins plan = plan_bins(scheduler, job);
    return fits_device(scheduler, job, &plan) ? FIT_GOOD : FIT_NONE;
}

static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, const bins *plan, const vkp_records *records,
                      const vkp_view *order, int pass) {
    const int64_t out_words = vkp_bin_output_words(scheduler, job, plan->lanes, plan->chunk_items, plan->stage_pitch);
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
    vkp_draft_set(&draft, K_STAGED_BOXES, plan->staged_boxes);
    vkp_draft_set(&draft, K_AXIS_TAPS, plan->axis_taps);
    vkp_draft_set(&draft, K_STAGE_PITCH, plan->stage_pitch);
    vkp_draft_set(&draft, K_ORDERED, plan->ordered);
    const int64_t rows_at_once = 1;
    vkp_draft_set(&draft, K_ROWS_AT_ONCE, rows_at_once);
    const int64_t cover_rule = 0;
    vkp_draft_set(&draft, K_COVER_RULE, cover_rule);
    if (plan->ordered) {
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
    const int64_t alone = !plan.repacks && !plan.ordered && plan.window_side == 0;
    vkp_records records = {.skipped = alone && vkp_roi_may_read_boxes(job),
                           .items_per_box = chunk_count(job, &plan),
                           .items_per_group = 1};
    const vkp_view order = plan.ordered ? vkp_emit_box_order(scheduler, job) : (vkp_view){0};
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
