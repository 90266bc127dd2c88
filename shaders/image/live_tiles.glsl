// The tiles of a window kernel on pixels. With a count on the device, the grid may have fewer layers than the work, and
// they go round those of the live images.
//
// Hooks:
//   void run_tile(uvec3 place) {} // It may be called again, after a barrier.
#ifndef LIVE_TILES_GLSL
#define LIVE_TILES_GLSL
#include "image/pixels.glsl"

READS(SLOT_INDEX, count)

void run_tile(uvec3 place);

void run_live_tiles() {
    if (COUNTED == 0) {
        run_tile(gl_WorkGroupID);
        return;
    }
    uint layers = uint(live_rows(count_word(slot_origin(SLOT_INDEX))) * (OUT_SIZE[C] / (LANES * TILE_DEPTH)));
    for (uint layer = gl_WorkGroupID.z; layer < layers; layer += gl_NumWorkGroups.z) {
        run_tile(uvec3(gl_WorkGroupID.xy, layer));
        barrier();
    }
}

#endif
