#include "kernels/roi/roi_parts.h"

#include "constants/roi.h"
#include "kernels/roi/roi_preparation.h"

static bool staging_pays(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts) {
    if (job->out.map.size[AXIS_C] <= parts->lanes || !(parts->by_vector || vkp_view_channels_last(job->in))) {
        return false;
    }
    if (vkp_view_channels_last(&job->out)) {
        return 2 * vkp_channel_lanes(scheduler, &job->out) < parts->lanes;
    }
    return vkp_view_contiguous_from(&job->out, AXIS_C) &&
           (!vkp_view_present(&job->indices) || vkp_view_contiguous_from(&job->indices, AXIS_C));
}

vkp_parts vkp_parts_start(const vkp_scheduler *scheduler, const vkp_job *job, int64_t least_bytes) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t element = vkp_view_element_bytes(job->in);
    if (vkp_wants_short_code(scheduler, job)) {
        return (vkp_parts){.lanes = 1};
    }
    vkp_parts parts = {.lanes = roi->channel_rule == CHANNEL_SAME ? 16 / element : 1};
    for (int level = 0; level < roi->levels; level++) {
        parts.lanes = vkp_min(parts.lanes, vkp_channel_lanes(scheduler, &job->in[level]));
    }
    parts.repacks = parts.lanes * element < least_bytes && vkp_repacking_pays(scheduler, job);
    parts.by_vector = parts.repacks || parts.lanes > 1;
    /* The largest bin of a few boxes sets the time, so it gets an invocation for each channel; unless each would then
     * place its samples again. */
    const bool tiny =
        vkp_map_elements(&job->out.largest) < vkp_resident_invocations(scheduler) && !vkp_roi_places_samples(job);
    const int64_t gathered_lanes = tiny ? 1 : 4;
    if (parts.repacks) {
        parts.lanes = 16 / element;
    } else if (!parts.by_vector) {
        parts.lanes = vkp_min(gathered_lanes, job->out.map.size[AXIS_C]);
    }
    parts.staged = staging_pays(scheduler, job, &parts);
    /* Where bins differ in size, the largest boxes hold up more problems. */
    const int64_t few_items = vkp_resident_invocations(scheduler) * (!vkp_roi_has_samples(roi)  ? 8
                                                                     : vkp_roi_is_adaptive(roi) ? 4
                                                                                                : 2);
    const bool may_be_few = vkp_view_present(&job->box_count) && job->least_live == 0;
    parts.few = may_be_few || vkp_map_elements(&job->out.largest) < few_items * parts.lanes;
    return parts;
}

static int64_t band_bins(const vkp_job *job, const vkp_parts *parts) {
    return parts->band_rows * job->out.largest.size[AXIS_W];
}

/* An odd number of 16-byte vectors spreads the items over the banks. */
static int64_t stage_pitch(const vkp_job *job, const vkp_parts *parts) {
    return parts->staged ? 4 * (vkp_ceil_divide(parts->lanes * band_bins(job, parts), 4) | 1) : 0;
}

int64_t vkp_stage_bytes(const vkp_job *job, const vkp_parts *parts) {
    return (vkp_view_present(&job->indices) ? 8 : 4) * parts->chunk_items * stage_pitch(job, parts);
}

void vkp_parts_cut(const vkp_scheduler *scheduler, const vkp_job *job, vkp_parts *parts, int64_t chunk_items,
                   int64_t most_items, int64_t other_bytes) {
    const int64_t *size = job->out.largest.size;
    const int64_t most_stage_bytes = 16384;
    const int64_t room = vkp_min(vkp_shared_room(scheduler) - other_bytes, most_stage_bytes);
    parts->chunk_items = chunk_items;
    parts->band_rows = vkp_even_share(size[AXIS_H], vkp_max(most_items / (chunk_items * size[AXIS_W]), 1));
    while (parts->staged && vkp_stage_bytes(job, parts) > room) {
        if (parts->chunk_items > 1) {
            parts->chunk_items /= 2;
        } else if (parts->band_rows > 1) {
            parts->band_rows /= 2;
        } else {
            parts->staged = false;
        }
    }
}

int64_t vkp_parts_per_box(const vkp_job *job, const vkp_parts *parts) {
    return vkp_ceil_divide(job->out.map.size[AXIS_C], parts->chunk_items * parts->lanes) *
           vkp_ceil_divide(job->out.largest.size[AXIS_H], parts->band_rows);
}

int64_t vkp_part_group(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts, int64_t wanted) {
    const int64_t items = vkp_part_items(job, parts);
    const int64_t subgroup = vkp_whole_subgroups(scheduler, 1);
    const int64_t most = vkp_max(vkp_min(wanted, vkp_largest_group(scheduler)) / subgroup, 1) * subgroup;
    return vkp_whole_subgroups(scheduler, vkp_even_share(items, most));
}

vkp_job vkp_parts_repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts) {
    vkp_job pooling = *job;
    for (int level = 0; level < job->stage->roi.levels && parts->repacks; level++) {
        pooling.in[level] = vkp_emit_repacked_map(scheduler, job, level);
    }
    return pooling;
}

static int64_t output_words(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts) {
    const int64_t element = vkp_view_element_bytes(&job->out), channel_bytes = vkp_bin_count(job) * element;
    if (!parts->staged) {
        return vkp_vector_words(scheduler, &job->out, AXIS_C, parts->lanes * element);
    }
    if (vkp_view_channels_last(&job->out)) {
        return 0;
    }
    const int64_t bins = band_bins(job, parts);
    const int64_t runs = bins < vkp_bin_count(job) ? channel_bytes | bins * element
                                                   : (job->out.map.size[AXIS_C] | parts->lanes) * channel_bytes;
    /* The stage is read 16 bytes at a time. */
    const int64_t drained = 4;
    return vkp_run_words(&job->out, runs | vkp_min(drained * element, 16));
}

vkp_pass_builder vkp_start_parts_pass(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_parts *parts,
                                      const vkp_records *records, int pass, const vkp_shader_variants shader,
                                      const vkp_shader_variants pyramid_shader) {
    const int64_t out_words = output_words(scheduler, job, parts);
    vkp_pass_builder builder =
        vkp_start_bins_pass(scheduler, job, records, pass, shader, pyramid_shader, out_words == 0);
    vkp_pass_set(&builder, K_CHANNELS_LAST, parts->by_vector || vkp_view_channels_last(job->in));
    vkp_pass_set(&builder, K_LANES, parts->lanes);
    vkp_pass_set(&builder, K_IN_WORDS, parts->by_vector ? parts->lanes * vkp_view_element_bytes(job->in) / 4 : 0);
    vkp_pass_set(&builder, K_OUT_WORDS, out_words);
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, parts->lanes));
    vkp_pass_set(&builder, K_CHUNK_ITEMS, parts->chunk_items);
    vkp_pass_set(&builder, K_GROUP_PARTS, 1);
    vkp_pass_set(&builder, K_BAND_ROWS, parts->band_rows);
    vkp_pass_set(&builder, K_STAGE_PITCH, stage_pitch(job, parts));
    vkp_pass_set(&builder, K_DRAINS_ACROSS, parts->staged && vkp_view_channels_last(&job->out));
    return builder;
}
