/* Nearest and bilinear resizing. */
#include "kernels/image/pixels.h"
#include "kernels/list.h"
#include "kernels/window/window.h"

#define TILE_COLUMNS 32
#define PIXELS_EACH 2 /* Of an invocation, which finds their columns once. */

static vkp_pixel_tile tile_for(const vkp_job *job) {
    vkp_pixel_tile tile = vkp_pixel_tile_of(job, PIXEL_GROUP, TILE_COLUMNS);
    tile.rows *= PIXELS_EACH;
    return tile;
}

static const char *lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    NEED(vkp_axis_of(job, AXIS_W)->resampling != RESAMPLE_NONE, "nearest or bilinear resizing")
    NEED_ALL(vkp_pixels_lack(scheduler, job))
    return vkp_pixel_windows_lack(scheduler, job, tile_for(job));
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_pixel_tile tile = tile_for(job);
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, vkp_shader_image_resize, false);
    vkp_pass_set_pixels(scheduler, job, &builder, tile);
    vkp_emit_pixel_grid(scheduler, job, &builder, vkp_pixel_grid_of(job, &vkp_stored_view(job)->map, tile));
}

const vkp_kernel vkp_kernel_image_resize = {"image_resize", lack, emit};
