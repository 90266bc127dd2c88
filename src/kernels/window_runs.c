/* Small windows of stride 1 that keep the size of packed images, and their averages' gradients. An image is taken as
 * one run, so that rows of any length are moved in aligned pieces. */
#include "kernels/blocks.h"
#include "kernels/plane_tiles.h"

#define PIECE_BYTES 16
#define MOST_TAPS 25

static int64_t image_bytes(const vkp_view *view) {
    const int64_t *size = view->map.size;
    return size[AXIS_C] * size[AXIS_D] * size[AXIS_H] * size[AXIS_W] * vkp_view_element_bytes(view);
}

static bool is_run_of_pieces(const vkp_view *view) {
    return view->map.stride[AXIS_W] == 1 && vkp_view_contiguous_from(view, AXIS_C) &&
           vkp_run_words(view, image_bytes(view)) == PIECE_BYTES / 4;
}

static int64_t patch_columns(const vkp_job *job) {
    return PIECE_BYTES / vkp_view_element_bytes(job->in) + vkp_axis_of(job, AXIS_W)->size - 1;
}

/* The shader tests a tap against one edge of a row, and one of a plane, so an item must not reach two. */
static bool keeps_a_roomy_size(const vkp_job *job) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H), *across = vkp_axis_of(job, AXIS_W);
    return size[AXIS_H] == outputs[AXIS_H] && size[AXIS_W] == outputs[AXIS_W] && size[AXIS_H] > down->size &&
           size[AXIS_W] >= patch_columns(job) + across->size - 1;
}

static bool serves(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || scheduler->resizable || vkp_view_present(&job->indices) ||
        job->stage->reduction.kind == REDUCE_WEIGHTED || job->in[0].map.type != job->out.map.type) {
        return false;
    }
    const bool counts_pads = job->stage->finish.divisor == DIVIDE_BY_PADDED && vkp_window_divisor(scheduler, job) == 0;
    return vkp_windows_are_small(scheduler, job) && vkp_small_window_taps(job) <= MOST_TAPS && !counts_pads &&
           vkp_window_slides(job, job->stage) && keeps_a_roomy_size(job) && is_run_of_pieces(job->in) &&
           is_run_of_pieces(&job->out);
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *given) {
    vkp_stage mirrored;
    const vkp_job job = vkp_window_as_forward(scheduler, given, &mirrored);
    if (!serves(scheduler, &job)) {
        return FIT_NONE;
    }
    /* Blocks share rows too, so they are faster where they can load pieces, and for larger windows. */
    const int64_t most_run_taps = 9;
    const bool ragged = vkp_piece_words(scheduler, job.in, AXIS_W, PIECE_BYTES) * 4 <= vkp_view_element_bytes(job.in);
    return ragged && vkp_small_window_taps(&job) <= most_run_taps ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *given) {
    vkp_stage mirrored;
    const vkp_job job = vkp_window_as_forward(scheduler, given, &mirrored);
    const vkp_block_shape piece = {.rows = 1,
                                   .columns = PIECE_BYTES / vkp_view_element_bytes(job.in),
                                   .lanes = 1,
                                   .in_words = PIECE_BYTES / 4,
                                   .out_words = PIECE_BYTES / 4};
    vkp_draft draft = vkp_block_draft(scheduler, &job, vkp_shader_window_runs, &piece);
    const int64_t run_group = 512;
    vkp_draft_set_group(&draft, vkp_group_size(scheduler, run_group));
    vkp_draft_set(&draft, K_PATCH_COLUMNS, patch_columns(&job));
    vkp_emit_by_images(scheduler, &job, &draft, image_bytes(job.in) / PIECE_BYTES, draft.pass.constants[K_GROUP], 1);
}

const vkp_kernel vkp_kernel_window_runs = {"window_runs", fit, emit};
