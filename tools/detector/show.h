/* What a frame draws, and the detector that looks at it: the shapes, or a picture and its faces. */
#ifndef DETECTOR_SHOW_H
#define DETECTOR_SHOW_H

#include "faces/faces.h"
#include "options.h"
#include "quad.h"
#include "shapes/shapes.h"
#include "sprites.h"

typedef struct show_desc {
    options chosen; /* With both sizes set. */
    picture photo;  /* These three are for faces. */
    face_weights weights;
    face_room room;
} show_desc;

typedef struct show {
    const show_desc *desc;
    VkRenderPass pass;
    size_t results_bytes;
    scene world; /* Of the frame that was drawn last. */
    sprites objects;
    shape_detector shapes;
    quad photo;
    face_detector faces;
} show;

/* Makes every pipeline and plan, for both sizes of the window. */
void show_create(const gpu *host, const show_desc *desc, show *made);
void show_destroy(const gpu *host, const show *made);

/* Frames are drawn in the order of their numbers. */
void show_draw(recording *into, show *made, const render_target *target, uint32_t number);

/* The CPU may read `results` once the frame's fence has signalled. */
void show_detect(recording *into, const show *made, const gpu_image *colour, const gpu_buffer *results);

#endif
