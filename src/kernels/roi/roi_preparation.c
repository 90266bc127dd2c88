#include "kernels/roi/roi_preparation.h"

#include "constants/repack.h"
#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"

vkp_view vkp_padded_for_repacking(const vkp_view *view) {
    const int64_t lanes = vkp_view_quad_elements(view), channels = view->map.size[AXIS_C];
    const int64_t multiple = channels > lanes ? 2 * lanes : lanes;
    vkp_view padded = *view;
    padded.map.size[AXIS_C] = padded.largest.size[AXIS_C] = vkp_round_up(channels, multiple);
    return padded;
}

static void split_bins(vkp_map *map, int64_t bins) {
    map->size[AXIS_D] = bins;
    map->stride[AXIS_D] = map->stride[AXIS_C];
    map->size[AXIS_C] /= bins;
    map->stride[AXIS_C] *= bins;
}

vkp_view vkp_map_by_bins(const vkp_job *job, int level) {
    const vkp_roi *roi = &job->stage->roi;
    vkp_view view = job->in[level];
    if (roi->channel_rule == CHANNEL_BY_BIN) {
        const int64_t bins = vkp_roi_channel_bins(roi);
        split_bins(&view.map, bins);
        split_bins(&view.largest, bins);
    }
    return view;
}

static int64_t repacked_bytes(const vkp_job *job) {
    int64_t cells = 0;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view map = vkp_map_by_bins(job, level), padded = vkp_padded_for_repacking(&map);
        cells += vkp_map_elements(&padded.largest);
    }
    return cells * vkp_view_element_bytes(job->in);
}

static int64_t output_bytes(const vkp_job *job) {
    return vkp_map_elements(&job->out.largest) * vkp_view_element_bytes(&job->out);
}

static bool may_copy(const vkp_scheduler *scheduler, const vkp_job *job, int64_t copies) {
    return job->stage->roi.channel_rule != CHANNEL_BY_SAMPLE && !vkp_wants_short_code(scheduler, job) &&
           (uint64_t)(copies * repacked_bytes(job)) <= vkp_scheduler_range(scheduler);
}

/* The most bytes of the maps that are worth repacking for each byte of the output. */
static int64_t repacking_ratio(const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const bool wide = vkp_view_element_bytes(job->in) == 4;
    /* These read each cell of a box four times or more. */
    if (vkp_roi_places_samples(job) && vkp_roi_is_adaptive(roi)) {
        return 64;
    }
    /* Without the copy, these fall to the generic kernel, which places every sample again for each channel. */
    if (vkp_roi_places_samples(job)) {
        return vkp_view_element_bytes(job->in) == 1 || roi->channel_rule == CHANNEL_BY_BIN ? 32 : 12;
    }
    /* A few boxes leave most of their image unread, however small it is. */
    if (job->out.largest.size[AXIS_N] < (wide ? 28 : 16) * job->in[0].largest.size[AXIS_N]) {
        return 1;
    }
    /* Position-sensitive bins share no load. */
    if (roi->channel_rule == CHANNEL_BY_BIN) {
        return 32;
    }
    /* Where gathering takes long enough, the further pass matters little. */
    return output_bytes(job) < 1 << 21 ? 3 : wide ? 5 : 8;
}

bool vkp_repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    return may_copy(scheduler, job, 1) && output_bytes(job) * repacking_ratio(job) >= repacked_bytes(job);
}

int64_t vkp_window_side(const vkp_scheduler *scheduler, const vkp_job *job) {
    /* Each size of window is another copy of the map. Narrow elements gain more, being bound by their arithmetic. */
    const int64_t side = 2, copies = side * side;
    const int64_t maps_per_output = vkp_view_element_bytes(job->in) == 4 ? 5 : 2;
    const bool pays = maps_per_output * repacked_bytes(job) <= output_bytes(job);
    return vkp_roi_compares_keys(job) && pays && may_copy(scheduler, job, copies) ? side : 1;
}

/* With a count on the device, a copy does nothing unless the job has boxes to pool. */
static vkp_pass_builder start_copy(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *source,
                                   const vkp_view *destination, const vkp_shader_variants shader) {
    vkp_job copy = {job->stage, .in = {*source}, .out = *destination, .least_live = job->least_live,
                    .most_live = job->most_live};
    if (job->backward || !scheduler->op->zero_unused_rows) {
        copy.box_count = job->box_count;
    }
    vkp_pass_builder builder = vkp_pass_start(scheduler, &copy, shader, false);
    vkp_pass_set(&builder, K_LANES, vkp_view_quad_elements(source));
    vkp_pass_bind(&builder, SLOT_IN, source, NULL, false);
    vkp_pass_bind(&builder, SLOT_OUT, destination, NULL, true);
    if (vkp_view_present(&copy.box_count)) {
        vkp_pass_bind(&builder, SLOT_INDEX, &job->box_count, NULL, false);
    }
    return builder;
}

/* The words that the repacking pass loads from a plane at once. */
static int64_t plane_words(const vkp_scheduler *scheduler, const vkp_view *source) {
    if (!vkp_has_packed_rows(scheduler, source) || source->map.stride[AXIS_W] != 1) {
        return 0;
    }
    const int64_t repack_cells = 4;
    /* The planes are one row here. */
    vkp_view rows = *source;
    vkp_map *const maps[] = {&rows.map, &rows.largest};
    for (int i = 0; i < 2; i++) {
        maps[i]->size[AXIS_W] *= maps[i]->size[AXIS_H];
        maps[i]->size[AXIS_H] = 1;
    }
    return vkp_vector_words(scheduler, &rows, AXIS_W, repack_cells * vkp_view_element_bytes(source));
}

static int64_t vectors_across(const vkp_view *source) {
    return vkp_padded_for_repacking(source).map.size[AXIS_C] * vkp_view_element_bytes(source) / 16;
}

/* Neighbouring invocations store this many neighbouring vectors. */
static int64_t repack_team(const vkp_scheduler *scheduler, const vkp_view *source) {
    const int64_t repack_vectors = source->largest.stride[AXIS_C] == 1  ? 32
                                   : plane_words(scheduler, source) > 1 ? 8
                                                                        : 4;
    return vkp_min(vectors_across(source), repack_vectors);
}

static vkp_records repack_items(const vkp_scheduler *scheduler, const vkp_view *source) {
    const int64_t *size = source->map.size, team = repack_team(scheduler, source);
    const int64_t run = vkp_max(4 * plane_words(scheduler, source) / vkp_view_element_bytes(source), 1);
    const int64_t loads = size[AXIS_D] * size[AXIS_H] * size[AXIS_W] / run;
    return (vkp_records){.items_per_box = vkp_ceil_divide(vectors_across(source), team) * team * loads,
                         .items_per_group = vkp_group_size(scheduler, 256)};
}

/* `rows` is null for a map, whose copy runs beside the box pass. */
static vkp_view emit_repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *source,
                            const vkp_records *rows) {
    const vkp_view padded = vkp_padded_for_repacking(source);
    const vkp_view copy = vkp_scratch_like(scheduler, &padded, source->map.type, true);
    const vkp_records items = repack_items(scheduler, source);
    vkp_pass_builder builder = start_copy(scheduler, job, source, &copy, vkp_shader_repack);
    vkp_pass_set_group(&builder, items.items_per_group);
    vkp_pass_set(&builder, K_CHANNELS_LAST, vkp_view_channels_last(job->in));
    vkp_pass_set(&builder, K_IN_WORDS, plane_words(scheduler, source));
    vkp_pass_set(&builder, K_TEAM, repack_team(scheduler, source));
    vkp_pass_set(&builder, K_COPIES_ROWS, rows != NULL);
    vkp_pass_set_items(&builder, source->map.size[AXIS_N] * items.items_per_box, items.items_per_group);
    if (rows && rows->has_grid) {
        vkp_pass_bind(&builder, SLOT_EXTRA, &rows->view, NULL, false);
        vkp_pass_follow_count(&builder, rows);
    }
    vkp_emit(scheduler, &builder, NULL);
    return copy;
}

vkp_view vkp_emit_repacked_map(vkp_scheduler *scheduler, const vkp_job *job, int level) {
    const vkp_view source = vkp_map_by_bins(job, level);
    return emit_repack(scheduler, job, &source, NULL);
}

vkp_records vkp_records_for_repacking(const vkp_scheduler *scheduler, const vkp_job *job) {
    return repack_items(scheduler, &job->out);
}

vkp_view vkp_emit_repacked_rows(vkp_scheduler *scheduler, const vkp_job *job, const vkp_records *records) {
    return emit_repack(scheduler, job, &job->out, records);
}

vkp_view vkp_emit_key_windows(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *map, int64_t side) {
    vkp_view tables = *map;
    tables.map.size[AXIS_N] *= side * side;
    tables.largest.size[AXIS_N] *= side * side;
    const vkp_view copy = vkp_scratch_like(scheduler, &tables, map->map.type, true);
    vkp_pass_builder builder = start_copy(scheduler, job, map, &copy, vkp_shader_key_windows);
    vkp_pass_set(&builder, K_WINDOW_SIDE, side);
    vkp_pass_set_items(&builder, vkp_map_elements(&map->map) * vkp_view_element_bytes(map) / 16,
                       builder.pass.constants[K_GROUP]);
    vkp_emit(scheduler, &builder, NULL);
    return copy;
}
