#include "picture/canvas.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/font.h"
#include "common/image.h"

#define LINE_WIDTH 2
#define DOT 2 /* Pixels in one dot of a digit. */

static const colour background = {{30, 36, 52}};

bool canvas_create(canvas *picture, int64_t width, int64_t height, int channels, failure *why) {
    if (width > MAX_IMAGE_PIXELS / height) {
        return REFUSE(why, "a picture of %" PRId64 "x%" PRId64 " pixels is too large; write NPY instead", width,
                      height);
    }
    *picture = (canvas){malloc((size_t)(width * height * channels)), (int)width, (int)height, channels};
    if (!picture->pixels) {
        return FAIL(why, "out of memory for the picture");
    }
    canvas_fill(picture, (rectangle){0, 0, picture->width, picture->height}, background);
    return true;
}

void canvas_fill(const canvas *picture, rectangle area, colour paint) {
    const size_t channels = (size_t)picture->channels;
    for (int y = area.y < 0 ? 0 : area.y; y < area.y + area.height && y < picture->height; y++) {
        for (int x = area.x < 0 ? 0 : area.x; x < area.x + area.width && x < picture->width; x++) {
            memcpy(picture->pixels + ((size_t)y * (size_t)picture->width + (size_t)x) * channels, paint.rgb, channels);
        }
    }
}

void canvas_line(const canvas *picture, rectangle area, const double from[2], const double to[2], colour paint) {
    const double size[2] = {area.width, area.height};
    const int along = fabs(to[1] - from[1]) > fabs(to[0] - from[0]), across = 1 - along;
    const double slope = to[along] == from[along] ? 0 : (to[across] - from[across]) / (to[along] - from[along]);
    const double first = fmax(fmin(from[along], to[along]), 0), last = fmin(fmax(from[along], to[along]), size[along]);
    for (int step = 0; first + step <= last; step++) {
        double point[2];
        point[along] = first + step;
        point[across] = from[across] + slope * (point[along] - from[along]);
        if (point[across] >= 0 && point[across] <= size[across]) {
            canvas_fill(picture,
                        (rectangle){area.x + (int)point[0] - 1, area.y + (int)point[1] - 1, LINE_WIDTH, LINE_WIDTH},
                        paint);
        }
    }
}

void canvas_number(const canvas *picture, int x, int y, int64_t number, colour paint) {
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRId64, number);
    canvas_fill(picture, (rectangle){x, y, DOT * (font_width(digits) + 2), NUMBER_HEIGHT}, paint);
    for (int row = 0; row < FONT_HEIGHT; row++) {
        for (int column = 0; column < font_width(digits); column++) {
            if (font_has_dot(digits, column, row)) {
                canvas_fill(picture, (rectangle){x + DOT * (1 + column), y + DOT * (1 + row), DOT, DOT}, background);
            }
        }
    }
}
