/* A two-stage detector of the scene's shapes, made by rule. It sees only the colour attachment. */
#ifndef DETECTOR_SHAPES_H
#define DETECTOR_SHAPES_H

#include "compute.h"
#include "detection.h"
#include "operation.h"

/* PROPOSALS holds their count at 0, and their boxes from BOXES_OFFSET on. */
enum { CELLS, OBJECTNESS, HEAT, PEAK_HEATS, PEAK_CELLS, CANDIDATES, PROPOSALS, CROPS, SHAPE_BUFFERS };
enum { SHRINK, BLUR, FIND_PEAKS, SUPPRESS, CROP, SHAPE_OPERATIONS };

typedef struct shape_detector {
    VkExtent2D largest_grid;
    bool shuffle_crops;
    operation steps[SHAPE_OPERATIONS];
    compute_shader score_cells, grow_boxes, classify;
    gpu_buffer buffers[SHAPE_BUFFERS];
} shape_detector;

/* It serves windows up to `largest`. With `shuffle_crops` each box is classified by another box's crop. */
shape_detector shapes_create(const gpu *host, VkExtent2D largest, bool shuffle_crops);
void shapes_destroy(const gpu *host, const shape_detector *model);

/* `colour` is ready for compute shaders. `results` is mapped, and has room for MAX_BOXES detections. */
void shapes_record(recording *into, const shape_detector *model, const gpu_image *colour, const gpu_buffer *results);

#endif
