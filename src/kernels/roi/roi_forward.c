#include "kernels/roi/roi_forward.h"

#include "constants/roi.h"
#include "core/tensor.h"
#include "shaders/roi/interface.h"

bool vkp_roi_averages_samples(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    return (roi->geometry == BOX_SAMPLES_CENTRED || roi->geometry == BOX_SAMPLES_STEPPED) &&
           vkp_type_in(job->in[0].map.type, TYPES_FLOAT) && job->stage->reduction.kind == REDUCE_SUM &&
           job->stage->finish.divisor == DIVIDE_BY_PADDED;
}

bool vkp_roi_compares_keys(const vkp_job *job) {
    return !vkp_roi_has_samples(&job->stage->roi) && vkp_job_uses_keys(job) &&
           (vkp_roi_reduces_plainly(job) || job->stage->reduction.max_rule == MAX_FIRST_CELL);
}

/* A pyramid keeps its boxes small. */
bool vkp_roi_may_have_long_bins(const vkp_job *job) {
    const int64_t long_bin_cells = 64;
    return vkp_roi_is_adaptive(&job->stage->roi) && job->stage->roi.levels == 1 &&
           vkp_plane_cells(job->in) / long_bin_cells >= vkp_bin_count(job);
}

bool vkp_has_packed_rows(const vkp_scheduler *scheduler, const vkp_view *map) {
    const vkp_map *now = &map->map, *largest = &map->largest;
    return largest->stride[AXIS_H] == largest->size[AXIS_W] * largest->stride[AXIS_W] &&
           vkp_may_assume(scheduler, TIER_PLAIN, now->stride[AXIS_H] == now->size[AXIS_W] * now->stride[AXIS_W]);
}

int64_t vkp_room_for_taps(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    int64_t room = 1;
    for (int axis = ROI_Y; axis <= ROI_X && vkp_roi_has_samples(roi); axis++) {
        const int64_t count = job->out.largest.size[AXIS_H + axis];
        for (int level = 0; level < roi->levels; level++) {
            const int64_t adaptive = job->in[level].largest.size[AXIS_H + axis] + SPARE_TAPS_PER_BIN * count;
            room =
                vkp_max(room, roi->samples[axis] > 0 ? count * (2 * roi->samples[axis] + SPARE_FIXED_TAPS) : adaptive);
        }
    }
    return room;
}

int vkp_level_passes(const vkp_scheduler *scheduler, const vkp_job *job) {
    return scheduler->device->max_buffers >= PASS_MAX_BUFFERS && vkp_roi_averages_samples(job) ? 1
                                                                                               : job->stage->roi.levels;
}

static void bind_coarser_levels(vkp_pass_builder *builder, const vkp_job *job) {
    for (int i = 0; i + 1 < job->stage->roi.levels; i++) {
        const vkp_view *map = &job->in[i + 1];
        const int64_t element = vkp_view_element_bytes(map);
        vkp_pass_bind(builder, SLOT_EXTRA + 1 + i, map, NULL, false);
        vkp_pass_set(builder, K_LEVEL_ORIGIN + i, (int64_t)map->offset);
        vkp_pass_set(builder, K_LEVEL_IMAGE_STRIDE + i, map->map.stride[AXIS_N] * element);
        vkp_pass_set(builder, K_LEVEL_CHANNEL_STRIDE + i, map->map.stride[AXIS_C] * element);
        vkp_pass_set(builder, K_LEVEL_ROW_STRIDE + i, map->map.stride[AXIS_H] * element);
        vkp_pass_set(builder, K_LEVEL_COLUMN_STRIDE + i, map->map.stride[AXIS_W] * element);
    }
    builder->pass.buffer_count = PASS_MAX_BUFFERS;
}

vkp_pass_builder vkp_start_bins_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records,
                                     int pass, const vkp_shader_variants shader,
                                     const vkp_shader_variants pyramid_shader, bool stores_elements) {
    const bool pyramid = vkp_level_passes(scheduler, job) < job->stage->roi.levels;
    vkp_pass_builder builder =
        vkp_start_roi_pass(scheduler, job, records, pass, pyramid ? pyramid_shader : shader, stores_elements);
    vkp_pass_set(&builder, K_BINS_Y, job->out.map.size[AXIS_H]);
    vkp_pass_set(&builder, K_BINS_X, job->out.map.size[AXIS_W]);
    vkp_pass_bind(&builder, SLOT_IN, &job->in[pass], NULL, false);
    vkp_pass_bind(&builder, SLOT_OUT, &job->out, NULL, true);
    if (vkp_view_present(&job->indices)) {
        vkp_pass_bind(&builder, SLOT_INDEX, &job->indices, NULL, true);
    }
    if (pyramid) {
        bind_coarser_levels(&builder, job);
    }
    return builder;
}
