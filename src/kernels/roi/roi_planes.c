/* Bins of whole cells, on planes that fit shared memory. */
#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"

static int64_t plane_groups(const vkp_job *job, const vkp_map *map) {
    return map->size[AXIS_N] * map->size[AXIS_C] / vkp_view_quad_elements(job->in);
}

/* Each share of the boxes loads the planes again, so it should have several times as many bins as they have cells. */
static int64_t boxes_in_share(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t boxes = vkp_max(job->out.largest.size[AXIS_N], 1), target_groups = vkp_resident_groups(scheduler, 2);
    const int64_t shares = vkp_min(target_groups / vkp_max(plane_groups(job, &job->in[0].largest), 1),
                                   boxes * vkp_bin_count(job) / (2 * vkp_plane_cells(job->in)));
    return vkp_ceil_divide(boxes, vkp_max(shares, 1));
}

static int64_t group_of(const vkp_scheduler *scheduler) {
    return vkp_group_size(scheduler, 1024);
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    const int64_t lanes = vkp_view_quad_elements(job->in), cells = vkp_plane_cells(job->in);
    NEED(!vkp_roi_has_samples(roi) && roi->levels == 1 && roi->channel_rule == CHANNEL_SAME &&
             vkp_roi_reduces_plainly(job),
         "whole cells of one map")
    NEED(vkp_has_packed_rows(scheduler, job->in), "packed rows")
    NEED(job->in[0].map.size[AXIS_C] % lanes == 0, "channels that fill 16-byte vectors")
    NEED_ALL(vkp_roi_lack(scheduler, job, true))
    NEED(vkp_roi_rows_fit(scheduler, job), BUFFERS_NEED)
    NEED(vkp_fits_shared(scheduler, 16 * cells), SHARED_NEED)
    const int64_t each = boxes_in_share(scheduler, job) * vkp_bin_count(job) / group_of(scheduler) + 2;
    NEED(vkp_fits_loops(scheduler, each * (lanes + 1) * (cells + 8)), LOOPS_NEED)
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_records records = {.has_edges = true};
    vkp_emit_box_pass(scheduler, job, &records);
    const int64_t lanes = vkp_view_quad_elements(job->in), share = boxes_in_share(scheduler, job);
    const int64_t out_words = vkp_vector_words(scheduler, &job->out, AXIS_C, lanes * vkp_view_element_bytes(&job->out));
    vkp_pass_builder builder =
        vkp_start_bins_pass(scheduler, job, &records, 0, vkp_shader_roi_planes, NULL, out_words == 0);
    vkp_pass_set_group(&builder, group_of(scheduler));
    vkp_pass_set(&builder, K_LANES, lanes);
    vkp_pass_set(&builder, K_OUT_WORDS, out_words);
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, lanes));
    vkp_pass_set(&builder, K_SHARED_CELLS, vkp_plane_cells(job->in));
    vkp_pass_set(&builder, K_GROUP_BOXES, share);
    vkp_pass_set_items(&builder, plane_groups(job, &job->in[0].map) * vkp_ceil_divide(job->out.map.size[AXIS_N], share),
                       1);
    vkp_emit(scheduler, &builder, NULL);
}

const vkp_kernel vkp_kernel_roi_planes = {"roi_planes", lack, emit};
