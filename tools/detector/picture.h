/* A finished frame on the CPU: drawing its labelled boxes, and saving it. */
#ifndef DETECTOR_PICTURE_H
#define DETECTOR_PICTURE_H

#include "common/failure.h"
#include "common/system.h"
#include "detection.h"

typedef struct picture {
    uint8_t *pixels; /* Packed RGBA. */
    int width, height;
} picture;

void picture_draw_shapes(const picture *frame, const detections *found);
void picture_draw_faces(const picture *frame, const detections *found);

/* `folder`/frame0000.png, with the frame's own number. */
bool picture_path(char path[PATH_SIZE], const char *folder, uint32_t number, failure *why);

/* Writes that file, whole or not at all. */
bool picture_save(const picture *frame, const char *folder, uint32_t number, failure *why);

#endif
