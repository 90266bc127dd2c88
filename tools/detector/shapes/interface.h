/* Constants that the shape detector's C code and shaders share. */
#ifndef DETECTOR_SHAPES_INTERFACE_H
#define DETECTOR_SHAPES_INTERFACE_H

#define MAX_PEAKS 1024  /* The hottest so many grow boxes. */
#define PEAK_GROUP 32   /* A workgroup takes so many. */
#define LEAST_HEAT 0.2  /* A peak that is no hotter is no object. */
#define MAX_BOXES 128   /* Proposals in one frame. */
#define BOXES_OFFSET 16 /* Bytes from their count to their boxes. */
#define CROP_SIZE 24    /* The side of a proposal's crop. */
#define TILE_SIZE 8     /* The side of a workgroup that covers the grid of cells. */

#define KIND_BALL 0
#define KIND_CRATE 1
#define KIND_RING 2
#define KIND_STAR 3
#define KIND_WEDGE 4
#define KIND_COUNT 5 /* As a detection's kind: the proposal holds no object. */

#endif
