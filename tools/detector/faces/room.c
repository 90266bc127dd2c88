#include "faces/room.h"

enum { MOST_RNET_ROOM = 16384, MOST_ONET_ROOM = 3072 }; /* Each makes a layer's buffer of nearly 1 GiB. */

bool face_room_grow(face_room *room, uint32_t overflows, failure *why) {
    room->rnet *= overflows & RNET_OVERFLOW ? 2 : 1;
    room->onet *= overflows & ONET_OVERFLOW ? 2 : 1;
    return (room->rnet <= MOST_RNET_ROOM && room->onet <= MOST_ONET_ROOM) ||
           REFUSE(why,
                  "a frame has too many candidates for faces: the limits are %d for R-Net and %d for O-Net. "
                  "Give a larger --min-size",
                  MOST_RNET_ROOM, MOST_ONET_ROOM);
}
