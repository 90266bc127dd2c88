/* The gradient of windows that overlap little, however large: global, adaptive and dilated ones. */
#include "constants/window_backward_spread.h"
#include "kernels/list.h"
#include "kernels/window/window.h"
#include "passes/fast.h"

/* Of the outputs that span one cell. Their shares are added in plain f32. */
#define MOST_OVERLAP 64
#define SPREAD_LANES 16

/* The words of a piece that runs along packed planes, each of them one window; 0 if there is none. */
static int64_t run_words(const vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view *in = job->in;
    if (scheduler->resizable || !vkp_windows_are_global(job) || job->stage->reduction.kind == REDUCE_WEIGHTED ||
        in->map.stride[AXIS_W] != 1 || !vkp_view_contiguous_from(in, AXIS_C)) {
        return 0;
    }
    const int64_t *size = in->map.size;
    const int64_t plane_bytes = size[AXIS_D] * size[AXIS_H] * size[AXIS_W] * vkp_view_element_bytes(in);
    const int64_t image_bytes = size[AXIS_C] * plane_bytes;
    return image_bytes <= INT32_MAX ? vkp_run_words(in, vkp_power_of_two_below(plane_bytes)) : 0;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW_BACKWARD || job->stage->reduction.kind == REDUCE_POWER ||
        vkp_window_pools(job, AXIS_C) || !vkp_job_fits_buffers(scheduler, job, 1)) {
        return FIT_NONE;
    }
    int64_t overlap = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        overlap *= vkp_window_overlap(scheduler, job, axis);
    }
    if (overlap > MOST_OVERLAP) {
        return FIT_NONE;
    }
    return vkp_windows_are_global(job) || vkp_kernel_window_backward_blocks.fit(scheduler, job) != FIT_GOOD ? FIT_GOOD
                                                                                                            : FIT_POOR;
}

/* Cells that share their outputs save more than channels that fill no piece. */
static int lane_axis(const vkp_job *job, int64_t channels) {
    const int64_t *size = job->in[0].map.size;
    const int64_t least_channels = 4;
    if (channels >= least_channels || job->stage->reduction.kind == REDUCE_WEIGHTED) {
        return AXIS_C;
    }
    if (size[AXIS_H] >= 4 && vkp_window_pools(job, AXIS_H)) {
        return AXIS_H;
    }
    return size[AXIS_W] >= 4 && vkp_window_is_global(job, AXIS_W) ? AXIS_W : AXIS_C;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t element = vkp_view_element_bytes(job->in), along_planes = run_words(scheduler, job);
    const int64_t *size = job->in[0].map.size;
    const int64_t spread_group = 256;
    /* With channels last, neighbouring items store neighbouring pieces. */
    const int64_t channels = vkp_view_channels_last(job->in) ? vkp_channel_lanes(scheduler, job->in)
                                                             : vkp_divisor_up_to(size[AXIS_C], SPREAD_LANES);
    const int axis = along_planes > 0 || scheduler->resizable ? AXIS_C : lane_axis(job, channels);
    int64_t lanes = channels, in_words = vkp_piece_words(scheduler, job->in, AXIS_C, channels * element | 16);
    if (along_planes > 0 || axis != AXIS_C) {
        lanes = along_planes > 0 ? 4 * along_planes / element : vkp_even_share(size[axis], SPREAD_LANES);
        in_words = along_planes;
    }
    const int64_t cells = size[AXIS_C] * size[AXIS_D] * size[AXIS_H] * size[AXIS_W];
    const int64_t outputs = axis == AXIS_C ? lanes : 1;
    vkp_pass_builder builder =
        vkp_start_window_pass(scheduler, job, vkp_shader_window_backward_spread, in_words == 0 || cells % lanes != 0);
    vkp_pass_set_group(&builder, vkp_group_size(scheduler, spread_group));
    vkp_window_fix_divisor(scheduler, job, &builder);
    vkp_pass_set(&builder, K_ALONG_PLANES, along_planes > 0);
    vkp_pass_set(&builder, K_LANE_AXIS, axis - AXIS_C);
    vkp_pass_set(&builder, K_LANES, lanes);
    vkp_pass_set(&builder, K_IN_WORDS, in_words);
    vkp_pass_set(&builder, K_OUT_WORDS,
                 vkp_piece_words(scheduler, &job->out, AXIS_C, outputs * vkp_view_element_bytes(&job->out) | 16));
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, outputs & -outputs));
    const int64_t items =
        axis == AXIS_C ? vkp_ceil_divide(cells, lanes) : cells / size[axis] * vkp_ceil_divide(size[axis], lanes);
    vkp_emit_by_images(scheduler, job, &builder, items, builder.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_backward_spread = {"window_backward_spread", fit, emit};
