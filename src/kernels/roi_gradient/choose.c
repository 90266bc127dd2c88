/* Which kernel takes the gradient of an ROI operator. */
#include "kernels/list.h"
#include "kernels/roi_gradient/roi_backward.h"

/* A group takes one plane, or with channels last this many, which fill a memory transaction. */
#define PLANES_ACROSS_CHANNELS 8
#define LEAST_PLANE_GROUPS 8 /* Fewer leave the device idle, where tiles are many even with few channels. */

/* A tile's invocations lie across the channels, and need more than this many. */
#define FEW_CHANNELS 32

/* Tiles cost little where no box is. With channels first, they gain from so many cells for each bin. */
#define SPARSE_CELLS 8

/* From so many elements with channels last, the partial transactions of planes cost more than tiles' splats. */
#define LARGE_MAP_ELEMENTS 3000000

static bool suits_planes(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int64_t *size = job->in[0].largest.size, planes = size[AXIS_N] * size[AXIS_C];
    const int64_t cells = size[AXIS_N] * vkp_plane_cells(job->in),
                  bins = job->out.largest.size[AXIS_N] * vkp_bin_count(job);
    const bool last = vkp_view_channels_last(&job->out);
    if (planes / (last ? PLANES_ACROSS_CHANNELS : 1) < LEAST_PLANE_GROUPS) {
        return false;
    }
    const bool sparse =
        last ? bins <= cells : SPARSE_CELLS * bins <= cells && planes > vkp_resident_groups(scheduler, 4);
    return size[AXIS_C] <= FEW_CHANNELS || !(sparse || (last && cells * size[AXIS_C] >= LARGE_MAP_ELEMENTS));
}

const vkp_chooser vkp_roi_gradient_chooser = {
    vkp_roi_backward_generic,
    {
        {&vkp_kernel_roi_backward_planes, suits_planes},
        {&vkp_kernel_roi_backward_tiles, NULL},
        {&vkp_kernel_roi_backward_planes, NULL},
    },
};
