#include "kernels/roi_preparation.h"

#include "kernels/fast.h"
#include "kernels/roi.h"

static int64_t repacked_bytes(const vkp_job *job) {
    int64_t cells = 0;
    for (int level = 0; level < job->stage->roi.levels; level++) {
        const vkp_view padded = vkp_with_whole_pieces(&job->in[level]);
        cells += vkp_map_elements(&padded.largest);
    }
    return cells * vkp_view_element_bytes(job->in);
}

static int64_t output_bytes(const vkp_job *job) {
    return vkp_map_elements(&job->out.largest) * vkp_view_element_bytes(&job->out);
}

/* A count on the device may be far below the capacity, so then no copy is known to pay. */
static bool may_copy(const vkp_scheduler *scheduler, const vkp_job *job, int64_t copies) {
    return job->stage->roi.channel_rule == CHANNEL_SAME && !vkp_view_present(&job->box_count) &&
           (uint64_t)(copies * repacked_bytes(job)) <= vkp_scheduler_range(scheduler);
}

bool vkp_repacking_pays(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t cells_per_output = 3;
    return may_copy(scheduler, job, 1) && output_bytes(job) * cells_per_output >= repacked_bytes(job);
}

int64_t vkp_window_side(const vkp_scheduler *scheduler, const vkp_job *job) {
    const bool has_keys = vkp_job_uses_keys(job) && vkp_roi_reduces_plainly(job);
    /* Each size of window is another copy of the map, and together they should be smaller than the output. */
    const int64_t side = 2, copies = side * side;
    return has_keys && may_copy(scheduler, job, copies) && (copies + 1) * repacked_bytes(job) <= output_bytes(job)
               ? side
               : 0;
}

static vkp_draft start_copy(const vkp_scheduler *scheduler, const vkp_job *copy, const vkp_shader_variants shader) {
    vkp_draft draft = vkp_draft_start(scheduler, copy, shader, false);
    vkp_draft_set(&draft, K_LANES, 16 / vkp_view_element_bytes(copy->in));
    vkp_draft_bind(&draft, SLOT_IN, copy->in, NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &copy->out, NULL, true);
    return draft;
}

vkp_view vkp_emit_repack(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *map) {
    const vkp_view padded = vkp_with_whole_pieces(map);
    const vkp_job copy = {JOB_ROI, job->stage, .in = {*map},
                          .out = vkp_scratch_like(scheduler, &padded, map->map.type, true)};
    const int64_t *size = padded.map.size;
    vkp_draft draft = start_copy(scheduler, &copy, vkp_shader_repack);

    const int64_t tiles = vkp_ceil_divide(size[AXIS_H] * size[AXIS_W], REPACK_CELLS) *
                          vkp_ceil_divide(size[AXIS_C] * vkp_view_element_bytes(map) / 16, REPACK_PIECES);
    vkp_draft_set_items(&draft, size[AXIS_N] * tiles, 1);
    vkp_emit(scheduler, &draft, NULL);
    return copy.out;
}

vkp_view vkp_emit_key_windows(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *map, int64_t side) {
    vkp_view tables = *map;
    tables.map.size[AXIS_N] *= side * side;
    tables.largest.size[AXIS_N] *= side * side;
    const vkp_job copy = {JOB_ROI, job->stage, .in = {*map},
                          .out = vkp_scratch_like(scheduler, &tables, map->map.type, true)};
    vkp_draft draft = start_copy(scheduler, &copy, vkp_shader_key_windows);
    vkp_draft_set(&draft, K_WINDOW_SIDE, side);
    vkp_draft_set_items(&draft, vkp_map_elements(&map->map) * vkp_view_element_bytes(map) / 16,
                        draft.pass.constants[K_GROUP]);
    vkp_emit(scheduler, &draft, NULL);
    return copy.out;
}

vkp_view vkp_emit_box_order(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t boxes = job->out.map.size[AXIS_N];
    const vkp_view order = vkp_scratch_bytes(scheduler, 4 * vkp_max(boxes, 1), 4 * job->out.largest.size[AXIS_N]);
    vkp_draft draft = vkp_box_draft(scheduler, job, vkp_shader_box_order);
    vkp_draft_set_group(&draft, vkp_group_size(scheduler, ORDERED_BOXES));
    vkp_draft_bind(&draft, SLOT_OUT, &order, NULL, true);
    vkp_draft_set_items(&draft, vkp_ceil_divide(boxes, ORDERED_BOXES), 1);
    vkp_emit(scheduler, &draft, NULL);
    return order;
}
