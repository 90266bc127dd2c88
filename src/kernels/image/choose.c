/* Which kernel takes a window or a crop that has an image, resizes, or converts its results. */
#include "kernels/list.h"
#include "kernels/roi/roi.h"
#include "kernels/window/window.h"

/* From so many windows over each texel, the fetches that they share repay two steps through shared memory. */
#define SEPARABLE_OVERLAP 6

static bool overlaps_much(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    const vkp_window_axis *down = vkp_axis_of(job, AXIS_H), *across = vkp_axis_of(job, AXIS_W);
    return (int64_t)down->size * across->size / SEPARABLE_OVERLAP >= (int64_t)down->stride * across->stride;
}

const vkp_chooser vkp_image_window_chooser = {
    vkp_window_generic,
    {
        {&vkp_kernel_image_resize, NULL},
        {&vkp_kernel_image_separable, overlaps_much},
        {&vkp_kernel_image_windows, NULL},
    },
};

const vkp_chooser vkp_image_roi_chooser = {vkp_roi_generic, {{&vkp_kernel_image_crops, NULL}}};
