// What every window kernel starts with.
#include "pass.glsl"

#include "buffers.glsl"
#include "indices.glsl"
#include "reduction.glsl"

#include "finish.glsl"

WINDOW_CONSTANTS
#include "window_geometry.glsl"
