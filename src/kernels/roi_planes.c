/* Bins of whole cells, on planes that fit shared memory. */
#include "kernels/fast.h"
#include "kernels/roi.h"

static int64_t plane_cells(const vkp_job *job) {
    return job->in[0].largest.size[AXIS_H] * job->in[0].largest.size[AXIS_W];
}

static int64_t lanes_of(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t lanes = 16 / vkp_view_element_bytes(job->in);
    const bool wide = job->stage->roi.channel_rule == CHANNEL_SAME && job->in[0].map.size[AXIS_C] % lanes == 0 &&
                      vkp_fits_shared(scheduler, 16 * plane_cells(job));
    return wide ? lanes : 1;
}

static int64_t bins_per_plane(const vkp_job *job) {
    const int64_t *size = job->out.largest.size;
    return job->stage->roi.channel_rule == CHANNEL_BY_BIN ? 1 : size[AXIS_H] * size[AXIS_W];
}

static int64_t plane_groups(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_map *map) {
    return map->size[AXIS_N] * map->size[AXIS_C] / lanes_of(scheduler, job);
}

/* Each share loads the planes again, so it should have several times as many bins as they have cells. */
static int64_t share_count(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t plane_target_groups = 256;
    const int64_t items = job->out.largest.size[AXIS_N] * bins_per_plane(job);
    const int64_t to_fill = plane_target_groups / vkp_max(plane_groups(scheduler, job, &job->in[0].largest), 1);
    return vkp_max(vkp_min(to_fill, items / (2 * plane_cells(job))), 1);
}

static int64_t group_of(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t plane_group = job->stage->roi.channel_rule == CHANNEL_BY_BIN ? 256 : 1024;
    return vkp_group_size(scheduler, plane_group);
}

/* A resized map may keep its pitch, and so stop being packed. */
static bool has_packed_rows(const vkp_scheduler *scheduler, const vkp_map *map) {
    return !scheduler->resizable && map->stride[AXIS_H] == map->size[AXIS_W] * map->stride[AXIS_W];
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || !has_packed_rows(scheduler, &job->in[0].map) || vkp_roi_has_samples(roi) ||
        roi->levels != 1 || !vkp_roi_reduces_plainly(job) || !vkp_roi_fits_buffers(scheduler, job, true) ||
        !vkp_fits_shared(scheduler, 4 * plane_cells(job))) {
        return FIT_NONE;
    }
    const int64_t lanes = lanes_of(scheduler, job), images = job->in[0].largest.size[AXIS_N];
    const int64_t items = job->out.largest.size[AXIS_N] * bins_per_plane(job);
    const int64_t each =
        items / share_count(scheduler, job) / group_of(scheduler, job) + vkp_ceil_divide(bins_per_plane(job), 128) + 1;
    if (scheduler->device->loop_budget != 0 &&
        each * (lanes + 1) * (plane_cells(job) + 8) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    /* Every group looks at every box of its share, whatever the image, and its cost does not follow a count. */
    const bool by_bin = roi->channel_rule == CHANNEL_BY_BIN;
    const bool reused = items * (by_bin ? 32 : 2) >= images * plane_cells(job);
    /* With channels last, each store would fill only part of a memory transaction. */
    const bool coalesced = by_bin || (lanes > 1 && !vkp_view_channels_last(&job->out));
    return reused && coalesced && images <= 8 && !vkp_view_present(&job->box_count) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_records records = {.has_edges = true};
    vkp_emit_box_pass(scheduler, job, &records);
    const int64_t lanes = lanes_of(scheduler, job), shares = share_count(scheduler, job);
    const int64_t out_words = vkp_piece_words(scheduler, &job->out, AXIS_C, lanes * vkp_view_element_bytes(&job->out));
    vkp_draft draft = vkp_roi_draft(scheduler, job, &records, 0, vkp_shader_roi_planes, out_words == 0);
    vkp_draft_set_group(&draft, group_of(scheduler, job));
    vkp_draft_set(&draft, K_LANES, lanes);
    vkp_draft_set(&draft, K_IN_WORDS, lanes > 1 && vkp_channel_lanes(scheduler, job->in) == lanes ? 4 : 0);
    vkp_draft_set(&draft, K_OUT_WORDS, out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, lanes));
    vkp_draft_set(&draft, K_PLANE_CELLS, plane_cells(job));
    vkp_draft_set(&draft, K_SHARES, shares);
    vkp_draft_bind(&draft, SLOT_IN, job->in, NULL, false);
    vkp_draft_bind(&draft, SLOT_OUT, &job->out, NULL, true);
    vkp_draft_bind(&draft, SLOT_INDEX, &job->indices, NULL, true);
    vkp_draft_set_items(&draft, plane_groups(scheduler, job, &job->in[0].map) * shares, 1);
    vkp_emit(scheduler, &draft, NULL);
}

const vkp_kernel vkp_kernel_roi_planes = {"roi_planes", fit, emit};
