/* Which kernel takes the gradient of a window. */
#include "kernels/list.h"
#include "kernels/window/window.h"
#include "kernels/window_gradient/window_backward_generic.h"

/* A cell that gathers looks at every output over it, where a tile takes each output once. From so many, tiles are
 * faster than blocks along rows, blocks across channels, and a spread. */
#define TILE_OVERLAP_ALONG_ROWS 25
#define TILE_OVERLAP_ACROSS_CHANNELS 32
#define TILE_OVERLAP_WITHOUT_BLOCKS 16

/* A block of so many cells takes too much shared memory, which windows that hardly overlap do not repay. */
#define LARGE_BLOCK_CELLS 36

/* Dilated windows span more cells than they hold. */
static bool overlaps_much(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t least = vkp_view_channels_last(job->in) ? TILE_OVERLAP_ACROSS_CHANNELS : TILE_OVERLAP_ALONG_ROWS;
    return job->fused || vkp_min(vkp_windows_over_a_cell(scheduler, job), vkp_window_taps_in_all(job)) >= least;
}

static bool overlaps_some(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_windows_over_a_cell(scheduler, job) >= TILE_OVERLAP_WITHOUT_BLOCKS;
}

static bool has_large_windows_apart(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H), *across = vkp_axis_of(job, AXIS_W);
    return vkp_windows_are_global(job) || (!vkp_view_channels_last(job->in) && across->size <= across->stride + 1 &&
                                           (int64_t)down->stride * across->stride >= LARGE_BLOCK_CELLS);
}

const vkp_chooser vkp_window_gradient_chooser = {
    vkp_window_backward_generic,
    {
        {&vkp_kernel_window_backward_tiles, overlaps_much},
        {&vkp_kernel_window_backward_spread, has_large_windows_apart},
        {&vkp_kernel_window_backward_blocks, NULL},
        {&vkp_kernel_window_backward_tiles, overlaps_some},
        {&vkp_kernel_window_backward_spread, NULL},
    },
};
