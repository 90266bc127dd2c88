// What every ROI kernel starts with.
#include "pass.glsl"

#include "buffers.glsl"
#include "indices.glsl"
#include "reduction.glsl"

#include "finish.glsl"

ROI_CONSTANTS
#include "box_geometry.glsl"
