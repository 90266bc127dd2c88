#include "kernels/roi/roi.h"

#include <math.h>

#include "constants/boxes.h"
#include "core/tensor.h"
#include "kernels/list.h"

/* So many groups find that they have no box, and end, in the time of a box pass and an indirect dispatch. */
#define IDLE_GROUPS_ON_A_CORE 64

static int64_t outlines_per_box(const vkp_job *job, const vkp_records *records) {
    return records->has_outlines ? vkp_roi_channel_bins(&job->stage->roi) : 0;
}

static int64_t edges_per_box(const vkp_map *output, const vkp_records *records) {
    return records->has_edges ? output->size[AXIS_H] + output->size[AXIS_W] : 0;
}

static int64_t record_bytes(const vkp_job *job, const vkp_map *output, const vkp_records *records) {
    const int64_t extras = BOX_OUTLINE_BYTES * outlines_per_box(job, records) + 4 * edges_per_box(output, records);
    return BOX_HEADER_BYTES + vkp_max(output->size[AXIS_N], 1) * (BOX_RECORD_BYTES + extras);
}

int64_t vkp_roi_taps_per_bin(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    int64_t most = 1;
    for (int level = 0; level < roi->levels; level++) {
        const int64_t *size = &job->in[level].largest.size[AXIS_H];
        const int64_t diagonal = (int64_t)hypot((double)size[ROI_Y], (double)size[ROI_X]) + 1;
        int64_t taps = 1;
        for (int axis = ROI_Y; axis <= ROI_X; axis++) {
            const int64_t across = roi->geometry == BOX_SAMPLES_ROTATED ? diagonal : size[axis];
            if (!vkp_roi_has_samples(roi)) {
                taps *= across;
            } else {
                taps *= roi->samples[axis] > 0 ? roi->samples[axis] : across + ROI_SAMPLE_SLACK;
            }
        }
        most = vkp_max(most, taps);
    }
    return most;
}

bool vkp_roi_keeps_bins(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *now = job->out.map.size, *planned = job->out.largest.size;
    return vkp_may_assume(scheduler, TIER_NEAR_PLAN, now[AXIS_H] == planned[AXIS_H] && now[AXIS_W] == planned[AXIS_W]);
}

bool vkp_roi_rows_fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_job_fits_buffers(scheduler, &(vkp_job){.out = job->out, .indices = job->indices}, INT64_MAX);
}

const char *vkp_roi_lack(const vkp_scheduler *scheduler, const vkp_job *job, bool has_edges) {
    const int64_t *size = job->in[0].largest.size;
    const vkp_records records = {.has_edges = has_edges, .has_outlines = job->backward};
    vkp_job maps = *job;
    maps.out = maps.indices = (vkp_view){0};
    NEED(vkp_roi_keeps_bins(scheduler, job), "the planned bins")
    NEED(size[AXIS_N] > 0 && vkp_may_assume(scheduler, TIER_NEAR_PLAN, job->in[0].map.size[AXIS_N] > 0),
         "a batch that is not empty")
    NEED(!has_edges || vkp_max(size[AXIS_H], size[AXIS_W]) <= UINT16_MAX, "a map of sides up to 65535")
    NEED((uint64_t)record_bytes(job, &job->out.largest, &records) <= vkp_scheduler_range(scheduler) &&
             vkp_job_fits_buffers(scheduler, &maps, INT64_MAX) && vkp_job_fits_buffers(scheduler, job, 1),
         BUFFERS_NEED)
    return NULL;
}

bool vkp_roi_reduces_plainly(const vkp_job *job) {
    const vkp_reduction *reduction = &job->stage->reduction;
    const bool floats = vkp_type_in(job->in[0].map.type, TYPES_FLOAT);
    return reduction->kind == REDUCE_MAX ? !floats || reduction->max_rule == MAX_ABOVE_START : floats;
}

/* Batch indices, winners and a count would share one slot. Rotated boxes take too long to read again in each group. */
static bool may_read_boxes(const vkp_job *job) {
    const int sharers =
        vkp_view_present(&job->batch_indices) + vkp_view_present(&job->indices) + vkp_view_present(&job->box_count);
    return job->stage->roi.geometry != BOX_SAMPLES_ROTATED && sharers <= 1;
}

static vkp_pass_builder start_level(const vkp_scheduler *scheduler, const vkp_job *job, int level,
                                    const vkp_shader_variants shader, bool stores_elements) {
    const vkp_roi *roi = &job->stage->roi;
    vkp_job one_level = *job;
    one_level.in[0] = job->in[level];
    vkp_pass_builder builder = vkp_pass_start(scheduler, &one_level, shader, stores_elements);
    vkp_pass_set(&builder, K_GEOMETRY, roi->geometry);
    vkp_pass_set(&builder, K_HALF_GEOMETRY, roi->half_geometry);
    vkp_pass_set(&builder, K_EDGE_INSET, job->backward ? 0 : roi->edge_inset);
    vkp_pass_set(&builder, K_SAMPLES_Y, roi->samples[ROI_Y]);
    vkp_pass_set(&builder, K_SAMPLES_X, roi->samples[ROI_X]);
    vkp_pass_set(&builder, K_CHANNEL_RULE, roi->channel_rule);
    vkp_pass_set(&builder, K_CHANNEL_GRID_Y, vkp_max(roi->channel_grid[ROI_Y], 1));
    vkp_pass_set(&builder, K_CHANNEL_GRID_X, vkp_max(roi->channel_grid[ROI_X], 1));
    vkp_pass_set(&builder, K_OFFSET_TYPE, job->offsets.map.type);
    vkp_pass_set_float(&builder, K_OFFSET_SCALE_BITS, roi->offset_scale);
    vkp_pass_set(&builder, K_OFFSET_CLASSES, job->offsets.map.size[AXIS_C] / 2);
    vkp_pass_set(&builder, K_OFFSET_PARTS, job->offsets.map.size[AXIS_W]);
    vkp_pass_set_float(&builder, K_GAIN_BITS, roi->quantized_gain);
    vkp_pass_set(&builder, K_IN_ZERO_POINT, scheduler->op->tensors[VKP_INPUT].zero_point);
    vkp_pass_set(&builder, K_OUT_ZERO_POINT, vkp_result_tensor(scheduler->op)->zero_point);
    vkp_pass_set_float(&builder, K_BAD_BITS, roi->bad_value);
    vkp_pass_set(&builder, K_LEVEL, level);
    vkp_pass_set(&builder, K_LEVELS, roi->levels);
    for (int i = 1; i < roi->levels; i++) {
        vkp_pass_set(&builder, K_LEVEL_HEIGHT + i - 1, job->in[i].map.size[AXIS_H]);
        vkp_pass_set(&builder, K_LEVEL_WIDTH + i - 1, job->in[i].map.size[AXIS_W]);
    }
    return builder;
}

static void set_levels(vkp_pass_builder *builder, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    vkp_pass_set_float(builder, K_FIRST_SCALE_Y_BITS, roi->scale[0][ROI_Y]);
    vkp_pass_set_float(builder, K_FIRST_SCALE_X_BITS, roi->scale[0][ROI_X]);
    vkp_pass_set_float(builder, K_AREA_LIMIT_BITS, roi->least_area[roi->levels]);
    for (int level = 1; level < roi->levels; level++) {
        vkp_pass_set_float(builder, K_SCALE_Y_BITS + level - 1, roi->scale[level][ROI_Y]);
        vkp_pass_set_float(builder, K_SCALE_X_BITS + level - 1, roi->scale[level][ROI_X]);
        vkp_pass_set_float(builder, K_LEAST_AREA_BITS + level - 1, roi->least_area[level]);
    }
}

static void bind_boxes(vkp_pass_builder *builder, const vkp_job *job, int slot) {
    const vkp_roi *roi = &job->stage->roi;
    vkp_pass_set(builder, K_BOX_TYPE, job->boxes.map.type);
    vkp_pass_set(builder, K_BATCH_TYPE, job->batch_indices.map.type);
    vkp_pass_set_float(builder, K_BOX_UNIT_BITS, roi->box_unit);
    vkp_pass_set(builder, K_MUST_FIT, roi->must_fit);
    vkp_pass_set(builder, K_END_EXTRA, roi->end_extra);
    vkp_pass_set_float(builder, K_PIXEL_OFFSET_BITS, roi->pixel_offset);
    vkp_pass_set(builder, K_AT_LEAST_ONE_CELL, roi->at_least_one_cell);
    set_levels(builder, job);
    vkp_pass_bind(builder, slot, &job->boxes, NULL, false);
    vkp_pass_bind(builder, SLOT_INDEX, &job->batch_indices, NULL, false);
}

vkp_pass_builder vkp_start_roi_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                                    int level, const vkp_shader_variants shader, bool stores_elements) {
    vkp_pass_builder builder = start_level(scheduler, job, level, shader, stores_elements);
    vkp_pass_set(&builder, K_OUTLINES, outlines_per_box(job, records));
    if (records->skipped) {
        vkp_pass_set(&builder, K_READS_BOXES, true);
        bind_boxes(&builder, job, SLOT_EXTRA);
        if (vkp_view_present(&job->box_count) && !vkp_view_present(&job->batch_indices)) {
            vkp_pass_bind(&builder, SLOT_INDEX, &job->box_count, NULL, false);
        }
    } else {
        vkp_pass_bind(&builder, SLOT_EXTRA, &records->view, NULL, false);
    }
    return builder;
}

void vkp_emit_box_pass(vkp_scheduler *scheduler, const vkp_job *job, vkp_records *records) {
    const int64_t groups =
        job->out.largest.size[AXIS_N] * records->items_per_box / vkp_max(records->items_per_group, 1);
    records->has_grid = vkp_view_present(&job->box_count) && !(scheduler->op->zero_unused_rows && !job->backward) &&
                        groups > vkp_resident_groups(scheduler, IDLE_GROUPS_ON_A_CORE) &&
                        vkp_roi_rows_fit(scheduler, job);
    records->skipped = records->skipped && may_read_boxes(job) && !records->has_grid;
    if (records->skipped) {
        return;
    }
    records->view = vkp_scratch_bytes(scheduler, record_bytes(job, &job->out.map, records),
                                      record_bytes(job, &job->out.largest, records));
    vkp_pass_builder builder = start_level(scheduler, job, 0, vkp_shader_boxes, false);
    bind_boxes(&builder, job, SLOT_IN);
    vkp_pass_set(&builder, K_HAS_EDGES, records->has_edges);
    vkp_pass_set(&builder, K_OUTLINES, outlines_per_box(job, records));
    vkp_pass_set(&builder, K_MAX_GROUPS, vkp_min(scheduler->device->max_groups, INT32_MAX));
    vkp_pass_set(&builder, K_ITEMS_PER_BOX, records->items_per_box);
    vkp_pass_set(&builder, K_ITEMS_PER_GROUP, vkp_max(records->items_per_group, 1));
    vkp_pass_bind(&builder, SLOT_OUT, &job->box_count, NULL, false);
    vkp_pass_bind(&builder, SLOT_EXTRA, &records->view, NULL, true);
    const int64_t parts = vkp_max(edges_per_box(&job->out.map, records), outlines_per_box(job, records));
    const int64_t items = job->out.map.size[AXIS_N] * vkp_max(parts, 1);
    vkp_pass_set_items(&builder, vkp_max(items, 1), builder.pass.constants[K_GROUP]);
    vkp_emit(scheduler, &builder, NULL);
}

void vkp_pass_follow_count(vkp_pass_builder *builder, const vkp_records *records) {
    builder->pass.indirect = records->has_grid;
    builder->pass.indirect_offset = records->view.offset;
}

void vkp_emit_by_boxes(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                       vkp_pass_builder *builder) {
    vkp_pass_set(builder, K_WHOLE, !scheduler->request->regions && vkp_roi_rows_fit(scheduler, job));
    vkp_pass_follow_count(builder, records);
    builder->pass.item_extent[AXIS_N] = 1;
    builder->pass.items_each = (uint32_t)records->items_per_box;
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&job->out.map), AXIS_N); vkp_pieces_next(scheduler, &pieces);) {
        const vkp_region *rows = &pieces.piece;
        vkp_pass_bind(builder, SLOT_OUT, &job->out, rows, true);
        if (vkp_view_present(&job->indices)) {
            vkp_pass_bind(builder, SLOT_INDEX, &job->indices, rows, true);
        }
        vkp_pass_set_piece(builder, rows);
        vkp_pass_set_items(builder, (rows->end[AXIS_N] - rows->begin[AXIS_N]) * records->items_per_box,
                           records->items_per_group);
        vkp_emit(scheduler, builder, &pieces);
    }
}
