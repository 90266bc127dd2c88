/* The gradient of maxima of stride 1 that keep the map's size, over tiles in shared memory. */
#include "kernels/fast.h"
#include "kernels/plane_tiles.h"
#include "kernels/window.h"

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].map.size, *outputs = job->out.map.size;
    if (job->kind != JOB_WINDOW_BACKWARD || job->stage->reduction.kind != REDUCE_MAX ||
        scheduler->op->index_rule == INDEX_IN_TENSOR_COLUMN_MAJOR || outputs[AXIS_H] != size[AXIS_H] ||
        outputs[AXIS_W] != size[AXIS_W] || !vkp_window_slides(job, job->stage)) {
        return FIT_NONE;
    }
    const vkp_window halo = vkp_window_mirrored(&job->stage->window);
    const int64_t rows = vkp_window_overlap(scheduler, job, AXIS_H),
                  columns = vkp_window_overlap(scheduler, job, AXIS_W);
    vkp_plane_tiles tiles;
    /* The worst case: indices that make each cell gather. */
    if (!vkp_plan_plane_tiles(scheduler, job, &halo, &tiles) ||
        vkp_ceil_divide(tiles.tile_words, tiles.group) * (rows + 4) * (columns + 2) >
            vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    /* Channels last, a tile holds too few channels to move them in whole transactions. */
    return vkp_min(rows, columns) >= (tiles.channels_last ? 7 : 5) ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_window halo = vkp_window_mirrored(&job->stage->window);
    vkp_plane_tiles tiles;
    if (!vkp_plan_plane_tiles(scheduler, job, &halo, &tiles)) {
        return;
    }
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_backward_planes, true);
    vkp_draft_set_tiles(&draft, &tiles);
    vkp_draft_set(&draft, K_OUT_WORDS, tiles.words);
    vkp_draft_set(&draft, K_SLICES, 1);
    vkp_draft_set_slice(&draft, 0, &halo);
    vkp_emit_by_images(scheduler, job, &draft, tiles.per_image, 1, 1);
}

const vkp_kernel vkp_kernel_window_backward_planes = {"window_backward_planes", fit, emit};
