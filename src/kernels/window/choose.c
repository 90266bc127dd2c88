/* Which kernel takes a forward window on buffers. */
#include "kernels/list.h"
#include "kernels/window/window.h"

/* A group holds such a plane whole, with no halo. */
#define WHOLE_PLANE_SIDE 64
/* Up to this, several planes share a group, and a block would be mostly edge. */
#define SMALL_PLANE_CELLS 1024

/* A block's work grows with its window's area, and that of a line with its side. These are the largest windows that are
 * still faster in blocks: on small planes, where blocks share little, and where they share more. */
#define SMALL_WINDOW_TAPS 9
#define MEDIUM_WINDOW_TAPS 49
#define LARGE_WINDOW_TAPS 81

/* Blocks take the longest adaptive window each time. With channels last, their loads are no wider than a team's. */
#define ADAPTIVE_TAPS_ACROSS_CHANNELS 36

/* From this, a window that is a whole row leaves neighbouring blocks too far apart in memory. */
#define SCATTERED_ROW_TAPS 16

/* A team reads each window by itself, so few windows may share a cell. */
#define MOST_TEAM_OVERLAP 9

/* Where a window is nearly the whole map, there are few outputs, and they need little of what a line gives. */
static bool keeps_most_cells(const vkp_job *job) {
    const int64_t *cells = job->in[0].largest.size, *outputs = job->out.largest.size;
    return 2 * outputs[AXIS_H] > cells[AXIS_H] && 2 * outputs[AXIS_W] > cells[AXIS_W];
}

static bool is_fused(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    return job->fused;
}

static bool is_adaptive(const vkp_job *job) {
    return vkp_axis_of(job, AXIS_H)->adaptive || vkp_axis_of(job, AXIS_W)->adaptive;
}

/* Blocks need no barrier. They lose only where large windows overlap, which adaptive ones hardly do. */
static bool suits_a_cpu(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_is_cpu(scheduler) && (vkp_window_taps_in_all(job) <= MEDIUM_WINDOW_TAPS || is_adaptive(job) ||
                                     vkp_windows_over_a_cell(scheduler, job) == 1);
}

/* Whole planes of a fixed size are one run of memory, however their rows are aligned. Blocks move 16-bit pairs as fast.
 */
static bool has_small_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, taps = vkp_window_taps_in_all(job);
    if (vkp_max(size[AXIS_H], size[AXIS_W]) > WHOLE_PLANE_SIDE || !keeps_most_cells(job) ||
        vkp_view_present(&job->indices)) {
        return false;
    }
    const bool is_small = size[AXIS_H] * size[AXIS_W] <= SMALL_PLANE_CELLS;
    if (vkp_view_channels_last(job->in)) {
        return is_small && taps > MEDIUM_WINDOW_TAPS;
    }
    const int64_t row_words = vkp_vector_words(scheduler, job->in, AXIS_W, 16);
    const bool unaligned = !scheduler->resizable && row_words < (vkp_view_element_bytes(job->in) == 4 ? 4 : 1);
    return unaligned || taps > (is_small ? SMALL_WINDOW_TAPS : MEDIUM_WINDOW_TAPS);
}

/* With channels last, planes keep several narrow maxima in each word, and bands only one. */
static bool has_large_narrow_maxima(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_job_uses_keys(job) && vkp_view_element_bytes(job->in) < 4 && vkp_channel_lanes(scheduler, job->in) > 1 &&
           vkp_window_taps_in_all(job) > MEDIUM_WINDOW_TAPS && keeps_most_cells(job);
}

/* Blocks of narrow elements load twice the columns at once, which serves larger windows. Teams are faster for windows
 * that lie apart across channels, and a band of under four outputs is mostly halo. */
static bool has_large_windows(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H);
    const bool channels_last = vkp_view_channels_last(job->in);
    const bool narrow_rows = !channels_last && vkp_windows_slide(job) && vkp_view_element_bytes(job->in) < 4;
    return vkp_window_taps_in_all(job) > (narrow_rows ? LARGE_WINDOW_TAPS : MEDIUM_WINDOW_TAPS) &&
           (down->size > down->stride || !channels_last) && job->out.largest.size[AXIS_W] >= 4;
}

static bool suits_blocks(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    const int64_t taps = vkp_window_taps_in_all(job);
    const bool channels_last = vkp_view_channels_last(job->in);
    if (!channels_last && job->out.largest.size[AXIS_W] == 1 && taps >= SCATTERED_ROW_TAPS) {
        return false;
    }
    return !is_adaptive(job) || taps <= (channels_last ? ADAPTIVE_TAPS_ACROSS_CHANNELS : LARGE_WINDOW_TAPS);
}

static bool overlaps_little(const vkp_scheduler *scheduler, const vkp_job *job) {
    int64_t overlap = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        overlap *= vkp_axis_of(job, axis)->adaptive ? 1 : vkp_window_overlap(scheduler, job, axis);
    }
    return overlap <= MOST_TEAM_OVERLAP;
}

const vkp_chooser vkp_window_chooser = {
    vkp_window_generic,
    {
        {&vkp_kernel_window_planes, is_fused},
        {&vkp_kernel_window_blocks, suits_a_cpu},
        {&vkp_kernel_window_planes, has_small_planes},
        {&vkp_kernel_window_planes, has_large_narrow_maxima},
        {&vkp_kernel_window_bands, has_large_windows},
        {&vkp_kernel_window_blocks, suits_blocks},
        {&vkp_kernel_window_teams, overlaps_little},
        {&vkp_kernel_window_planes, NULL},
        {&vkp_kernel_window_bands, NULL},
        {&vkp_kernel_window_blocks, NULL},
    },
};
