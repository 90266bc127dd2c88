/* Reading and writing PNG pictures. */
#ifndef VKP_TOOLS_PNG_H
#define VKP_TOOLS_PNG_H

#include "common/image_decoding.h"

bool png_decode(image_decoding *work);

/* Packed rows of 8-bit pixels, with 1 (grey) to 4 (RGBA) channels. Write errors are left in the stream. */
bool png_write(FILE *stream, const uint8_t *pixels, int width, int height, int channels, failure *why);

#endif
