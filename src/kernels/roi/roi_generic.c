/* The kernel that takes any forward ROI operator. */
#include "kernels/list.h"
#include "kernels/roi/roi.h"

static bool output_is_one_piece(const vkp_scheduler *scheduler, const vkp_job *job, int64_t items_per_group) {
    uint32_t grid[3];
    const uint64_t range = vkp_scheduler_range(scheduler);
    return !scheduler->request->regions && vkp_view_span(vkp_stored_view(job), INT64_MAX) <= range &&
           vkp_view_span(&job->indices, INT64_MAX) <= range && vkp_view_span(&job->offsets, INT64_MAX) <= range &&
           vkp_fold_grid(scheduler->device,
                         vkp_ceil_divide(vkp_map_elements(&vkp_stored_view(job)->largest), items_per_group), grid);
}

static void emit_output_pieces(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                               int64_t items_per_group) {
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&vkp_stored_view(job)->map), AXIS_W);
         vkp_pieces_next(scheduler, &pieces);) {
        vkp_region rows = vkp_map_whole(&job->offsets.map);
        rows.begin[AXIS_N] = pieces.piece.begin[AXIS_N];
        rows.end[AXIS_N] = pieces.piece.end[AXIS_N];
        vkp_pass_bind(builder, SLOT_OUT, vkp_stored_view(job), &pieces.piece, true);
        if (vkp_view_present(&job->offsets)) {
            vkp_pass_bind(builder, SLOT_INDEX, &job->offsets, &rows, false);
        } else {
            vkp_pass_bind(builder, SLOT_INDEX, &job->indices, &pieces.piece, true);
        }
        vkp_pass_cover(scheduler, builder, &pieces.piece, scheduler->op->conversion.letterbox ? NULL : &job->out.map,
                       items_per_group);
        vkp_emit(scheduler, builder, &pieces);
    }
}

void vkp_roi_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t taps = vkp_roi_taps_per_bin(job), budget = vkp_scheduler_loop_budget(scheduler);
    vkp_pass_builder builder = {.groups = 0};
    vkp_records records = {.items_per_group = vkp_pass_set_team(scheduler, &builder, 1, taps, budget)};
    if (output_is_one_piece(scheduler, job, records.items_per_group)) {
        const int64_t *size = vkp_stored_view(job)->map.size;
        records.items_per_box = size[AXIS_C] * size[AXIS_H] * size[AXIS_W];
    }
    vkp_emit_box_pass(scheduler, job, &records);

    uint32_t flags = FLAG_FIRST;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view *map = &job->in[level];
        builder = vkp_start_roi_pass(scheduler, job, &records, level, vkp_shader_roi_generic, true);
        vkp_pass_set_team(scheduler, &builder, 1, taps, budget);
        vkp_pass_set(&builder, K_CHANNELS_LAST, vkp_view_channels_last(vkp_stored_view(job)));
        vkp_pass_follow_count(&builder, &records);
        vkp_pieces inputs;
        vkp_pieces_start(&inputs, vkp_map_whole(&map->map),
                         job->stage->roi.channel_rule == CHANNEL_BY_SAMPLE ? AXIS_N : AXIS_C);
        while (vkp_pieces_next_within(scheduler, &inputs, map)) {
            builder.pass.push.flags = flags;
            flags = 0;
            vkp_pass_bind(&builder, SLOT_IN, map, &inputs.piece, false);
            vkp_pass_set_other_piece(&builder, &inputs.piece);
            emit_output_pieces(scheduler, job, &builder, records.items_per_group);
        }
        /* Without images every box is bad, and its rows are still written. */
        if (flags == FLAG_FIRST) {
            builder.pass.push.flags = flags;
            flags = 0;
            vkp_pass_bind(&builder, SLOT_IN, map, NULL, false);
            emit_output_pieces(scheduler, job, &builder, records.items_per_group);
        }
    }
}
