/* How many candidates the face detector's buffers hold. Its memory follows the room, and its time the live ones. */
#ifndef DETECTOR_ROOM_H
#define DETECTOR_ROOM_H

#include <stdint.h>

#include "common/failure.h"

/* The most crops that a frame can hand to each network. */
typedef struct face_room {
    uint32_t rnet, onet;
} face_room;

#define USUAL_FACE_ROOM ((face_room){1024, 384})

enum { RNET_OVERFLOW = 1, ONET_OVERFLOW = 2 };

/* Doubles the room that a frame's `overflows` found too small. Fails at a limit. */
bool face_room_grow(face_room *room, uint32_t overflows, failure *why);

#endif
