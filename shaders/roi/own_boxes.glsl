// For kernels that can do without the box pass, whose dispatch and barrier are most of a small problem's time.
#ifndef OWN_BOXES_GLSL
#define OWN_BOXES_GLSL
#include "box_records.glsl"

#define BOX_SLOT SLOT_EXTRA
#include "box_reading.glsl"

Box fetch_box(int row) {
    if (READS_BOXES == 0) {
        return load_box(row);
    }
    if (COUNTED != 0 && CLEARS_UNUSED_ROWS != 0 && row >= counted_boxes()) {
        return BAD_BOX;
    }
    return read_box(row);
}

#endif
