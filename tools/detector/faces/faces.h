/* MTCNN, the three-stage face detector, in the renderer's command buffer. It sees only the colour attachment. */
#ifndef DETECTOR_FACES_H
#define DETECTOR_FACES_H

#include "detection.h"
#include "faces/pyramid.h"
#include "faces/refiner.h"
#include "faces/room.h"
#include "faces/suppression.h"

/* What the `earlier_counts` of the final list count. */
enum { ONET_CROPS, RNET_CROPS, LEVEL_WINNERS };

typedef struct face_detector {
    pyramid pnet;
    refiner rnet, onet;
    suppression within_levels, across_levels, after_rnet, after_onet;
    gpu_buffer level_winners;
} face_detector;

/* It serves windows up to `largest`, and finds faces from `min_size` pixels up. */
void faces_create(const gpu *host, const face_weights *weights, VkExtent2D largest, uint32_t min_size, face_room room,
                  face_detector *model);
void faces_destroy(const gpu *host, const face_detector *model);

/* `colour` is ready for compute shaders. `results` is mapped, and has O-Net's room. They come best first, and are not
 * all the faces if their `overflows` is set. */
void faces_record(recording *into, const face_detector *model, const gpu_image *colour, const gpu_buffer *results);

#endif
