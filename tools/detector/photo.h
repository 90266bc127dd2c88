/* The user's picture, and where each frame shows it. */
#ifndef DETECTOR_PHOTO_H
#define DETECTOR_PHOTO_H

#include "picture.h"

/* Reads a PNG or a JPEG, upright and opaque. The caller frees its pixels. */
bool photo_load(const char *path, picture *photo, failure *why);

/* As large as fits the window, in whole pixels. It is centred in frame 0, and sways in the later ones. */
box photo_place(const picture *photo, uint32_t width, uint32_t height, uint32_t frame);

#endif
