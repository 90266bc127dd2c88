/* Drawing into 8-bit pixels. Whatever falls outside the canvas is cut off. */
#ifndef VKP_COMMAND_PICTURE_CANVAS_H
#define VKP_COMMAND_PICTURE_CANVAS_H

#include <stdint.h>

#include "common/failure.h"

typedef struct colour {
    uint8_t rgb[3];
} colour;

typedef struct rectangle {
    int x, y, width, height;
} rectangle;

/* The caller frees the pixels. With one channel, only red is kept. */
typedef struct canvas {
    uint8_t *pixels;
    int width, height, channels;
} canvas;

#define NUMBER_HEIGHT 18

bool canvas_create(canvas *picture, int64_t width, int64_t height, int channels, failure *why);

void canvas_fill(const canvas *picture, rectangle area, colour paint);

/* Draws only the part within `area`, from whose corner the coordinates count. */
void canvas_line(const canvas *picture, rectangle area, const double from[2], const double to[2], colour paint);

/* Dark digits on a tag of this colour. */
void canvas_number(const canvas *picture, int x, int y, int64_t number, colour paint);

#endif
