#include "picture/tiles.h"

#include <math.h>

#define MAX_GRID_PIXELS (1 << 25)
#define MAX_ENLARGED_PIXELS (1 << 22)

static int64_t depth_of(const vkp_tensor *tensor) {
    return tensor->rank == 5 ? tensor->shape[2] : 1;
}

static int64_t channels_per_tile(const tiles *series) {
    if (series->content == MEAN_OF_CHANNELS) {
        return series->tensor.shape[1];
    }
    return series->content == THREE_CHANNELS ? 3 : 1;
}

tiles tiles_of(const array *values, const vkp_tensor *tensor, tile_content content) {
    tiles series = {values, *tensor, content, .white = 255};
    series.count = tensor->shape[0] * (tensor->shape[1] / channels_per_tile(&series)) * depth_of(tensor);
    series.width = tensor->shape[tensor->rank - 1];
    series.height = tensor->rank > 3 ? tensor->shape[tensor->rank - 2] : 1;
    return series;
}

static double tile_value(const tiles *series, int64_t index, int64_t y, int64_t x, int component) {
    const vkp_tensor *tensor = &series->tensor;
    const int64_t *strides = tensor->strides, channels = channels_per_tile(series);
    const int64_t group = index / depth_of(tensor), groups = tensor->shape[1] / channels;
    const int64_t first = group / groups * strides[0] + group % groups * channels * strides[1] +
                          index % depth_of(tensor) * strides[2] + y * strides[tensor->rank - 2] +
                          x * strides[tensor->rank - 1];
    if (series->content == THREE_CHANNELS) {
        return array_get(series->values, (size_t)(first + component * strides[1]));
    }
    double sum = 0;
    for (int64_t c = 0; c < channels; c++) {
        sum += array_get(series->values, (size_t)(first + c * strides[1]));
    }
    return sum / (double)channels;
}

void tiles_fit_contrast(tiles *series, int64_t count) {
    const int64_t plane = series->width * series->height;
    double least = INFINITY, greatest = -INFINITY, mean = 0, squares = 0, seen = 0;
    for (int64_t i = 0; i < count * plane; i++) {
        const double value = tile_value(series, i / plane, i % plane / series->width, i % series->width, 0);
        if (!(fabs(value) < 1e38)) { /* Some frameworks give the lowest float for an empty window. */
            continue;
        }
        least = fmin(least, value);
        greatest = fmax(greatest, value);
        const double step = value - mean;
        mean += step / ++seen;
        squares += step * (value - mean);
    }
    const double reach = seen > 0 ? 4 * sqrt(squares / seen) : 0;
    series->black = reach > 0 ? fmax(least, mean - reach) : mean - 1;
    series->white = reach > 0 ? fmin(greatest, mean + reach) : mean + 1;
}

static colour tile_colour(const tiles *series, int64_t index, int64_t y, int64_t x) {
    colour shade;
    double value = 0;
    for (int component = 0; component < 3; component++) {
        if (component == 0 || series->content == THREE_CHANNELS) {
            value = tile_value(series, index, y, x, component);
        }
        if (isnan(value)) {
            return (colour){{255, 0, 255}};
        }
        const double level = (value - series->black) * (255 / (series->white - series->black));
        shade.rgb[component] = (uint8_t)rint(fmin(fmax(level, 0), 255));
    }
    return shade;
}

void tiles_draw(const tiles *series, int64_t index, const canvas *picture, rectangle area) {
    for (int64_t y = 0; y < series->height; y++) {
        for (int64_t x = 0; x < series->width; x++) {
            const int left = (int)(x * area.width / series->width), top = (int)(y * area.height / series->height);
            const rectangle cell = {area.x + left, area.y + top, (int)((x + 1) * area.width / series->width) - left,
                                    (int)((y + 1) * area.height / series->height) - top};
            canvas_fill(picture, cell, tile_colour(series, index, y, x));
        }
    }
}

static int64_t within(double value, int64_t most) {
    return (int64_t)fmax(fmin(value, (double)most), 1);
}

grid grid_for(const tiles *series, int64_t most_tiles, int64_t least_side, int64_t gap_x, int64_t gap_y) {
    const double width = (double)series->width, height = (double)series->height;
    grid layout = {.gap_x = gap_x, .gap_y = gap_y};
    layout.count = within(MAX_GRID_PIXELS / (width * height), series->count < most_tiles ? series->count : most_tiles);
    const double room = sqrt(MAX_ENLARGED_PIXELS / (width * height * (double)layout.count));
    const int64_t factor = within(fmin(ceil((double)least_side / fmin(width, height)), room), least_side);
    layout.cell_width = factor * series->width;
    layout.cell_height = factor * series->height;
    const double shape = (double)(layout.cell_height + gap_y) / (double)(layout.cell_width + gap_x);
    layout.columns = within(ceil(sqrt((double)layout.count * shape)), layout.count);
    layout.width = layout.columns * (layout.cell_width + gap_x) + gap_x;
    layout.height = (layout.count + layout.columns - 1) / layout.columns * (layout.cell_height + gap_y) + gap_y;
    return layout;
}

rectangle grid_cell(const grid *layout, int64_t index) {
    return (rectangle){(int)(index % layout->columns * (layout->cell_width + layout->gap_x) + layout->gap_x),
                       (int)(index / layout->columns * (layout->cell_height + layout->gap_y) + layout->gap_y),
                       (int)layout->cell_width, (int)layout->cell_height};
}
