#include "picture/picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <vkpool/reference.h>

#include "common/png.h"
#include "picture/tiles.h"
#include "progress.h"

#define MAX_CHANNEL_TILES 4096
#define MAX_CROPS 1024
#define MAX_IMAGES 16
#define GAP 12
#define FRAME 2

static tiles role_tiles(const job *ran, vkp_role role, bool photograph) {
    const vkp_tensor tensor = vkp_op_tensor(&ran->forward, role);
    const bool has_boxes = ran->needs.box_columns > 0;
    tile_content content = has_boxes ? MEAN_OF_CHANNELS : ONE_CHANNEL;
    if (photograph && vkp_op_tensor(&ran->forward, VKP_INPUT).shape[1] == 3 && tensor.shape[1] % 3 == 0) {
        content = THREE_CHANNELS;
    }
    return tiles_of(&ran->arrays.of[role], &tensor, content);
}

static grid arrange(tiles *series, bool photograph, grid layout, const char *what) {
    if (layout.count < series->count) {
        print_warning("the picture shows the first %" PRId64 " of %" PRId64 " %s", layout.count, series->count, what);
    }
    if (series->count < layout.count) {
        layout.count = series->count;
    }
    if (!photograph) {
        tiles_fit_contrast(series, layout.count);
    }
    return layout;
}

/* A photograph is not enlarged, and alone it has no border: the picture is the result itself. */
static bool draw_channels(const job *ran, bool photograph, canvas *picture, failure *why) {
    if (ran->arrays.of[VKP_OUTPUT].rank < 3) {
        return REFUSE(why, "the result is a list and no map, so there is no picture to draw; write NPY instead");
    }
    tiles series = role_tiles(ran, VKP_OUTPUT, photograph);
    if (series.count == 0) {
        return REFUSE(why, "the result is empty, so there is no picture to draw");
    }
    const bool alone = photograph && series.count == 1;
    const int64_t gap = alone ? 0 : FRAME;
    const grid layout =
        arrange(&series, photograph, grid_for(&series, MAX_CHANNEL_TILES, photograph ? 1 : 48, gap, gap), "planes");
    if (!canvas_create(picture, layout.width, layout.height, alone && series.content == ONE_CHANNEL ? 1 : 3, why)) {
        return false;
    }
    for (int64_t i = 0; i < layout.count; i++) {
        tiles_draw(&series, i, picture, grid_cell(&layout, i));
    }
    return true;
}

static colour box_colour(int64_t box) {
    static const colour palette[] = {{{255, 99, 71}},   {{80, 220, 100}}, {{90, 170, 255}}, {{255, 215, 0}},
                                     {{225, 130, 255}}, {{0, 225, 225}},  {{255, 160, 60}}, {{255, 160, 190}}};
    return palette[(size_t)box % (sizeof palette / sizeof *palette)];
}

static void draw_outline(const canvas *picture, rectangle area, double corners[4][2], int64_t number, colour paint) {
    for (int i = 0; i < 4; i++) {
        canvas_line(picture, area, corners[i], corners[(i + 1) % 4], paint);
    }
    canvas_number(picture, area.x + (int)fmax(fmin(corners[0][0], area.width - NUMBER_HEIGHT), 0),
                  area.y + (int)fmax(fmin(corners[0][1], area.height - NUMBER_HEIGHT), 0), number, paint);
}

/* A pyramid's boxes are all drawn on its finest map. */
static void draw_box(const job *ran, const grid *images, int64_t box, const canvas *picture) {
    const vkp_arrays arrays = roles_for_library(&ran->arrays);
    vkp_box_outline outline;
    if (vkp_reference_locate_box(&ran->forward, &arrays, box, &outline, NULL) != VKP_OK || outline.bad ||
        outline.image >= images->count) {
        return;
    }
    const rectangle area = grid_cell(images, outline.image);
    const vkp_tensor map = vkp_op_tensor(&ran->forward, (vkp_role)(VKP_INPUT + outline.level));
    double corners[4][2];
    for (int i = 0; i < 4; i++) {
        corners[i][0] = (double)outline.x[i] * area.width / (double)map.shape[3];
        corners[i][1] = (double)outline.y[i] * area.height / (double)map.shape[2];
    }
    draw_outline(picture, area, corners, box, box_colour(box));
}

static void draw_crop(const tiles *crops, int64_t box, const canvas *picture, rectangle area) {
    canvas_fill(picture, (rectangle){area.x - FRAME, area.y - FRAME, area.width + 2 * FRAME, area.height + 2 * FRAME},
                box_colour(box));
    canvas_number(picture, area.x - FRAME, area.y - NUMBER_HEIGHT, box, box_colour(box));
    tiles_draw(crops, box, picture, area);
}

static bool draw_boxes(const job *ran, bool photograph, canvas *picture, failure *why) {
    tiles images = role_tiles(ran, VKP_INPUT, photograph), crops = role_tiles(ran, VKP_OUTPUT, photograph);
    const grid left = arrange(&images, photograph, grid_for(&images, MAX_IMAGES, 384, GAP, GAP), "images");
    const int64_t side = left.cell_height / 8 > 84 ? left.cell_height / 8 : 84;
    const grid right =
        arrange(&crops, photograph, grid_for(&crops, MAX_CROPS, side, GAP, GAP + NUMBER_HEIGHT), "boxes");
    if (!canvas_create(picture, left.width + right.width, left.height > right.height ? left.height : right.height, 3,
                       why)) {
        return false;
    }
    for (int64_t i = 0; i < left.count; i++) {
        tiles_draw(&images, i, picture, grid_cell(&left, i));
    }
    for (int64_t box = 0; box < right.count; box++) {
        rectangle area = grid_cell(&right, box);
        area.x += (int)left.width;
        draw_box(ran, &left, box, picture);
        draw_crop(&crops, box, picture, area);
    }
    return true;
}

/* The picture keeps its size. Each box has its row's number, and the colour of its class if it has one. */
static bool draw_kept(const job *ran, canvas *picture, failure *why) {
    const array *boxes = &ran->arrays.of[VKP_KEPT_BOXES], *classes = &ran->arrays.of[VKP_KEPT_CLASSES];
    vkp_tensor map;
    if (!array_to_tensor(&ran->arrays.of[VKP_INPUT], ran->needs.layout, &map, why) ||
        !canvas_create(picture, map.shape[3], map.shape[2], 3, why)) {
        return false;
    }
    const int64_t channels = map.shape[1], width = map.shape[3], plane = map.shape[2] * width;
    const int64_t strides[][4] = {[VKP_NCHW] = {0, plane, width, 1}, [VKP_NHWC] = {0, 1, width * channels, channels}};
    memcpy(map.strides, strides[map.layout], sizeof *strides);
    const tiles backdrop = tiles_of(&ran->arrays.of[VKP_INPUT], &map, channels == 3 ? THREE_CHANNELS : ONE_CHANNEL);
    const rectangle area = {0, 0, picture->width, picture->height};
    tiles_draw(&backdrop, 0, picture, area);

    int64_t elsewhere = 0;
    for (int64_t row = boxes->shape[0] - 1; row >= 0; row--) { /* The best lie on top. */
        double corners[4][2];
        bool finite = true;
        for (int i = 0; i < 8; i++) {
            const int corner = i / 2, axis = i % 2, far = axis == 0 ? corner == 1 || corner == 2 : corner >= 2;
            const int side = axis == 0 ? area.width : area.height;
            corners[corner][axis] = array_get(boxes, (size_t)(5 * row + 1 + axis + 2 * (int64_t)far)) *
                                    (ran->boxes_are_fractions ? side : 1);
            finite = finite && isfinite(corners[corner][axis]);
        }
        const bool is_first = array_get(boxes, 5 * (size_t)row) == 0;
        elsewhere += !is_first;
        if (is_first && finite) {
            draw_outline(picture, area, corners, row,
                         box_colour(classes->data ? (int64_t)array_get(classes, (size_t)row) : row));
        }
    }
    if (elsewhere > 0) {
        print_warning("the picture shows the first image's boxes, and not the %" PRId64 " of the others", elsewhere);
    }
    return true;
}

bool picture_write(FILE *stream, const job *ran, bool photograph, failure *why) {
    canvas picture = {0};
    const bool drawn = job_suppresses(ran)
                           ? draw_kept(ran, &picture, why)
                           : (ran->needs.box_columns > 0 ? draw_boxes : draw_channels)(ran, photograph, &picture, why);
    const bool written =
        drawn && png_write(stream, picture.pixels, picture.width, picture.height, picture.channels, why);
    free(picture.pixels);
    return written;
}
