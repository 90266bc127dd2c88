/* Bins of whole cells, on planes that fit shared memory. */
#include "constants/roi.h"
#include "kernels/list.h"
#include "kernels/roi/roi_forward.h"
#include "kernels/roi/roi_preparation.h"

static int64_t lanes_of(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t lanes = vkp_view_quad_elements(job->in);
    const bool wide =
        job->in[0].map.size[AXIS_C] % lanes == 0 && vkp_fits_shared(scheduler, 16 * vkp_plane_cells(job->in));
    return wide ? lanes : 1;
}

static int64_t plane_groups(const vkp_scheduler *scheduler, const vkp_job *job) {
    return job->in[0].map.size[AXIS_N] * job->in[0].map.size[AXIS_C] / lanes_of(scheduler, job);
}

/* Each share of the boxes loads the planes again, so it should have several times as many bins as they have cells. */
static int64_t boxes_in_share(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t boxes = vkp_max(job->out.map.size[AXIS_N], 1), target_groups = 256;
    const int64_t shares = vkp_min(target_groups / vkp_max(plane_groups(scheduler, job), 1),
                                   boxes * vkp_bin_count(job) / (2 * vkp_plane_cells(job->in)));
    return vkp_ceil_divide(boxes, vkp_max(shares, 1));
}

static int64_t group_of(const vkp_scheduler *scheduler) {
    return vkp_group_size(scheduler, 1024);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_roi *roi = &job->stage->roi;
    if (job->kind != JOB_ROI || !vkp_has_packed_rows(scheduler, job->in) || vkp_roi_has_samples(roi) ||
        roi->levels != 1 || roi->channel_rule != CHANNEL_SAME || !vkp_roi_reduces_plainly(job) ||
        !vkp_roi_fits_buffers(scheduler, job, true) || !vkp_fits_shared(scheduler, 4 * vkp_plane_cells(job->in))) {
        return FIT_NONE;
    }
    const int64_t lanes = lanes_of(scheduler, job), cells = vkp_plane_cells(job->in);
    const int64_t images = job->in[0].map.size[AXIS_N];
    const int64_t each = boxes_in_share(scheduler, job) * vkp_bin_count(job) / group_of(scheduler) + 2;
    if (!vkp_roi_fits_loops(scheduler, each * (lanes + 1) * (cells + 8))) {
        return FIT_NONE;
    }
    /* Every group looks at every box of its share, whatever the image, and its cost does not follow a count. */
    const bool reused = 2 * job->out.map.size[AXIS_N] * vkp_bin_count(job) >= images * cells && images <= 8 &&
                        !vkp_view_present(&job->box_count);
    /* With channels last, each store would fill only part of a memory transaction. */
    const bool coalesced = lanes > 1 && !vkp_view_channels_last(&job->out);
    /* Maxima of more bins gain by repacking the map: narrow ones sooner, and at once if they have indices. */
    const int64_t narrow_bins = vkp_view_present(&job->indices) ? 0 : 2;
    const int64_t bins_per_cell = vkp_view_element_bytes(job->in) == 4 ? 8 : narrow_bins;
    const bool crowded = job->stage->reduction.kind == REDUCE_MAX && vkp_repacking_pays(scheduler, job) &&
                         job->out.map.size[AXIS_N] * vkp_bin_count(job) > bins_per_cell * images * cells;
    return reused && coalesced && !crowded ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_records records = {.has_edges = true};
    vkp_emit_box_pass(scheduler, job, &records);
    const int64_t lanes = lanes_of(scheduler, job), share = boxes_in_share(scheduler, job);
    const int64_t out_words = vkp_piece_words(scheduler, &job->out, AXIS_C, lanes * vkp_view_element_bytes(&job->out));
    vkp_pass_builder builder =
        vkp_start_bins_pass(scheduler, job, &records, 0, vkp_shader_roi_planes, NULL, out_words == 0);
    vkp_pass_set_group(&builder, group_of(scheduler));
    vkp_pass_set(&builder, K_LANES, lanes);
    vkp_pass_set(&builder, K_IN_WORDS, lanes > 1 && vkp_channel_lanes(scheduler, job->in) == lanes ? 4 : 0);
    vkp_pass_set(&builder, K_OUT_WORDS, out_words);
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, lanes));
    vkp_pass_set(&builder, K_SHARED_CELLS, vkp_plane_cells(job->in));
    vkp_pass_set(&builder, K_GROUP_BOXES, share);
    vkp_pass_set_items(&builder, plane_groups(scheduler, job) * vkp_ceil_divide(job->out.map.size[AXIS_N], share), 1);
    vkp_emit(scheduler, &builder, NULL);
}

const vkp_kernel vkp_kernel_roi_planes = {"roi_planes", fit, emit};
