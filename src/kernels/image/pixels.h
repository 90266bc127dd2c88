/* What the image kernels share: tiles of pixels, as shaders/image/pixels.glsl describes them. */
#ifndef VKP_KERNELS_IMAGE_PIXELS_H
#define VKP_KERNELS_IMAGE_PIXELS_H

#include "passes/fast.h"

/* Every device allows it, and no larger group was faster. */
#define PIXEL_GROUP 128

/* Its outputs, and the pixels that it takes of each one's channels. */
typedef struct vkp_pixel_tile {
    int64_t rows, columns, depth;
} vkp_pixel_tile;

/* The channels of a pixel. */
int64_t vkp_pixel_lanes(const vkp_job *job);

/* What the job lacks to be read as pixels, in arithmetic that floats give. */
const char *vkp_pixels_lack(const vkp_scheduler *scheduler, const vkp_job *job);

/* What such a job's windows then lack, to have a group for each tile. */
const char *vkp_pixel_windows_lack(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pixel_tile tile);

/* A tile of `pixels`, which is a power of two, that is `columns` wide where the output and its channels leave room. */
vkp_pixel_tile vkp_pixel_tile_of(const vkp_job *job, int64_t pixels, int64_t columns);

/* The tiles of an output of these sizes: across, down, and through its channels and images. */
typedef struct vkp_pixel_grid {
    int64_t x, y, z;
} vkp_pixel_grid;

vkp_pixel_grid vkp_pixel_grid_of(const vkp_job *job, const vkp_map *output, vkp_pixel_tile tile);

/* The shared memory through which a tile is stored. */
int64_t vkp_staging_bytes(const vkp_job *job, vkp_pixel_tile tile);

/* Sets the tile and the size of a group, and binds the input and the output. */
void vkp_pass_set_pixels(const vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                         vkp_pixel_tile tile);

void vkp_emit_pixel_grid(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder, vkp_pixel_grid grid);

#endif
