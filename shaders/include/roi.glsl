// What every ROI kernel starts with.
#include "pass.glsl"

#include "buffers.glsl"
#include "indices.glsl"
#include "reduction.glsl"

#include "finish.glsl"

OPTION(GEOMETRY);
OPTION(HALF_GEOMETRY);
OPTION(EDGE_INSET);
OPTION(SAMPLES_Y);
OPTION(SAMPLES_X);
OPTION(CHANNEL_RULE);
OPTION(CHANNEL_GRID_Y);
OPTION(CHANNEL_GRID_X);
OPTION(OFFSET_TYPE); // 0 without learnt offsets.
OPTION(OFFSET_SCALE_BITS);
OPTION(OFFSET_CLASSES);
OPTION(OFFSET_PARTS);
OPTION(GAIN_BITS);
OPTION(IN_ZERO_POINT);
OPTION(OUT_ZERO_POINT);
OPTION(BAD_BITS);
OPTION(LEVEL); // The one that this pass serves.
OPTION(LEVELS);
OPTION(COUNTED);     // The number of boxes is read from the header.
OPTION(BOX_ORDER);   // See box_order.comp.
OPTION(OUTLINES);    // Of each box; see box_outlines.glsl.
SIZE4(LEVEL_HEIGHT); // Level 0 is IN_SIZE; the coarser ones fill the vectors.
SIZE4(LEVEL_WIDTH);
#include "box_geometry.glsl"
