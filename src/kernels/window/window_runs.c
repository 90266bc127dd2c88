/* Small windows of stride 1 that keep the size of packed images. An image is taken as one run, so that rows of any
 * length are moved in aligned pieces. */
#include "kernels/list.h"
#include "kernels/window/blocks.h"
#include "kernels/window/plane_tiles.h"

#define PIECE_BYTES 16
#define MOST_TAPS 25
#define MOST_CHANNELS 7 /* If they are last. */

static int64_t image_elements(const vkp_view *view) {
    const int64_t *size = view->map.size;
    return size[AXIS_C] * size[AXIS_D] * size[AXIS_H] * size[AXIS_W];
}

static int64_t piece_elements(const vkp_job *job) {
    return PIECE_BYTES / vkp_view_element_bytes(job->in);
}

static bool is_aligned_run(const vkp_view *view, bool channels_last) {
    return vkp_view_packed_from(view, AXIS_C, channels_last) &&
           view->map.stride[channels_last ? AXIS_C : AXIS_W] == 1 &&
           vkp_run_words(view, PIECE_BYTES) == PIECE_BYTES / 4 && image_elements(view) <= INT32_MAX / 2;
}

/* Images that start anywhere in a piece are taken as one, with the planes of them all. */
static vkp_job with_aligned_images(const vkp_scheduler *scheduler, const vkp_job *job) {
    const bool channels_last = vkp_view_channels_last(job->in);
    const int64_t images = job->in[0].map.size[AXIS_N];
    vkp_job joined = *job;
    if (is_aligned_run(job->in, channels_last) || images < 2 || !vkp_job_fits_buffers(scheduler, job, images) ||
        !vkp_view_packed_from(job->in, AXIS_N, channels_last) ||
        !vkp_view_packed_from(&job->out, AXIS_N, channels_last)) {
        return joined;
    }
    vkp_view *views[] = {joined.in, &joined.out};
    for (int i = 0; i < 2; i++) {
        views[i]->map.size[AXIS_D] *= images;
        views[i]->map.size[AXIS_N] = 1;
        vkp_map_pack(&views[i]->map, channels_last);
        views[i]->largest = views[i]->map;
    }
    return joined;
}

static int64_t patch_columns(const vkp_job *job) {
    return piece_elements(job) + (vkp_axis_of(job, AXIS_W)->size - 1) * vkp_cell_elements(job);
}

/* The shader tests a tap against one edge of a row, and one of a plane, so an item must not reach two. */
static bool keeps_a_roomy_size(const vkp_job *job) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    return size[AXIS_H] == outputs[AXIS_H] && size[AXIS_W] == outputs[AXIS_W] &&
           size[AXIS_H] > vkp_axis_of(job, AXIS_H)->size &&
           size[AXIS_W] * vkp_cell_elements(job) >= 2 * patch_columns(job) - piece_elements(job);
}

static bool serves(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || scheduler->resizable || vkp_view_present(&job->indices) ||
        job->stage->reduction.kind == REDUCE_WEIGHTED || job->in[0].map.type != job->out.map.type) {
        return false;
    }
    const bool counts_pads = job->stage->finish.divisor == DIVIDE_BY_PADDED && vkp_window_divisor(scheduler, job) == 0;
    const bool channels_last = vkp_view_channels_last(job->in);
    const vkp_job joined = with_aligned_images(scheduler, job);
    return vkp_windows_have_patches(scheduler, job) && vkp_small_window_taps(job) <= MOST_TAPS && !counts_pads &&
           vkp_window_slides(job, job->stage) && !vkp_window_pools(job, AXIS_D) && keeps_a_roomy_size(job) &&
           vkp_cell_elements(job) <= MOST_CHANNELS && is_aligned_run(joined.in, channels_last) &&
           is_aligned_run(&joined.out, channels_last);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (!serves(scheduler, job)) {
        return FIT_NONE;
    }
    /* Blocks share rows too, so they are faster where they can load as much at once, and for larger windows. */
    const int64_t most_run_taps = 9;
    const bool channels_last = vkp_view_channels_last(job->in);
    const int64_t words = vkp_piece_words(scheduler, job->in, channels_last ? AXIS_C : AXIS_W, PIECE_BYTES);
    const bool ragged = 4 * words < (channels_last ? 2 : 4) * vkp_view_element_bytes(job->in);
    /* Testing each tap against the edges costs too much for bytes, and with channels last for all but f32 sums. */
    const bool has_time =
        channels_last ? job->in[0].map.type == VKP_F32 && !vkp_job_uses_keys(job) : vkp_view_element_bytes(job->in) > 1;
    return ragged && has_time && vkp_small_window_taps(job) <= most_run_taps ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *given) {
    const vkp_job job = with_aligned_images(scheduler, given);
    const vkp_block_shape piece = {.rows = 1,
                                   .columns = piece_elements(&job),
                                   .lanes = 1,
                                   .in_words = PIECE_BYTES / 4,
                                   .out_words = PIECE_BYTES / 4};
    vkp_pass_builder builder = vkp_start_block_pass(scheduler, &job, vkp_shader_window_runs, &piece);
    const int64_t run_group = 512;
    vkp_pass_set_group(&builder, vkp_group_size(scheduler, run_group));
    vkp_pass_set(&builder, K_PATCH_COLUMNS, patch_columns(&job));
    vkp_emit_by_images(scheduler, &job, &builder, vkp_ceil_divide(image_elements(job.in), piece.columns),
                       builder.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_runs = {"window_runs", fit, emit};
