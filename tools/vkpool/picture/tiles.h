/* A feature map as a series of small pictures, and a grid of them. */
#ifndef VKP_COMMAND_PICTURE_TILES_H
#define VKP_COMMAND_PICTURE_TILES_H

#include "formats/array.h"
#include "picture/canvas.h"

typedef enum tile_content {
    ONE_CHANNEL,
    THREE_CHANNELS, /* As red, green and blue. */
    MEAN_OF_CHANNELS
} tile_content;

/* Tiles run over the depth of a 3-D map, then over the channels, then over the batch. */
typedef struct tiles {
    const array *values;
    vkp_tensor tensor;
    tile_content content;
    int64_t count, width, height;
    double black, white;
} tiles;

/* Values are shown as they are, from 0 to 255, until tiles_fit_contrast. */
tiles tiles_of(const array *values, const vkp_tensor *tensor, tile_content content);

/* One grey scale for the first `count` tiles, in which a few extreme values do not hide the rest. */
void tiles_fit_contrast(tiles *series, int64_t count);

/* Stretches a tile over an area. NaN is magenta. */
void tiles_draw(const tiles *series, int64_t index, const canvas *picture, rectangle area);

typedef struct grid {
    int64_t count, columns; /* The count is that of the tiles that fit. */
    int64_t cell_width, cell_height, gap_x, gap_y;
    int64_t width, height;
} grid;

/* A grid that is roughly square, with a gap on every side of a cell. Small tiles are enlarged by a whole factor,
 * towards `least_side`. */
grid grid_for(const tiles *series, int64_t most_tiles, int64_t least_side, int64_t gap_x, int64_t gap_y);
rectangle grid_cell(const grid *layout, int64_t index);

#endif
