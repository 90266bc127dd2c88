/* Writing PNG pictures. */
#ifndef VKP_TOOLS_PNG_H
#define VKP_TOOLS_PNG_H

#include <stdint.h>

#include "common/failure.h"

#define PNG_MAX_PIXELS (1 << 27)

/* Packed rows of 8-bit pixels, with 1 (grey) to 4 (RGBA) channels. Write errors are left in the stream. */
bool png_write(FILE *stream, const uint8_t *pixels, int width, int height, int channels, failure *why);

#endif
