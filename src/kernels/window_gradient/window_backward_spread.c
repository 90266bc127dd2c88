/* The gradient of windows that overlap little, however large: global, adaptive and dilated ones. */
#include "constants/window_backward_spread.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

/* Of the outputs that span one cell. Their shares are added in plain f32. */
#define MOST_OVERLAP 64
#define MOST_LANES 16

/* The words of a vector that runs along packed planes, each of them one window; 0 if there is none. */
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

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(job->stage->reduction.kind != REDUCE_POWER, "no powers")
    NEED(!vkp_window_pools(job, AXIS_C), "windows within a channel")
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    NEED(vkp_windows_over_a_cell(scheduler, job) <= MOST_OVERLAP, "less overlap")
    return NULL;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t element = vkp_view_element_bytes(job->in), along_planes = run_words(scheduler, job);
    const int64_t *size = job->in[0].map.size, cells = size[AXIS_C] * size[AXIS_D] * size[AXIS_H] * size[AXIS_W];
    /* With channels last, neighbouring items store neighbouring vectors. */
    const int64_t channels = vkp_view_channels_last(job->in) ? vkp_channel_lanes(scheduler, job->in)
                                                             : vkp_divisor_up_to(size[AXIS_C], MOST_LANES);
    const int64_t lanes = along_planes > 0 ? 4 * along_planes / element : channels;
    const int64_t in_words =
        along_planes > 0 ? along_planes : vkp_vector_words(scheduler, job->in, AXIS_C, channels * element);
    vkp_pass_builder builder =
        vkp_start_window_pass(scheduler, job, vkp_shader_window_backward_spread, in_words == 0 || cells % lanes != 0);
    vkp_pass_set_group(&builder, vkp_group_size(scheduler, 256));
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set(&builder, K_ALONG_PLANES, along_planes > 0);
    vkp_pass_set(&builder, K_LANES, lanes);
    vkp_pass_set(&builder, K_IN_WORDS, in_words);
    vkp_pass_set(&builder, K_OUT_WORDS,
                 vkp_vector_words(scheduler, &job->out, AXIS_C, lanes * vkp_view_element_bytes(&job->out)));
    vkp_pass_set(&builder, K_INDEX_WORDS, vkp_index_words(scheduler, &job->indices, AXIS_C, lanes & -lanes));
    vkp_emit_by_images(scheduler, job, &builder, vkp_ceil_divide(cells, lanes), builder.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_backward_spread = {"window_backward_spread", lack, emit};
