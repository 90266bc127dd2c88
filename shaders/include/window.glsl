// What every window kernel starts with.
#include "pass.glsl"

#include "buffers.glsl"
#include "indices.glsl"
#include "reduction.glsl"

#include "finish.glsl"

OPTION4(TAPS);
OPTION4(STEP);
OPTION4(DILATION);
OPTION4(ADAPTIVE);
SIZE4(PAD_BEFORE);
SIZE4(PAD_AFTER);
OPTION4(WALKED); // The axes that this pass reduces.
OPTION4(WEIGHT_BITS);
OPTION(FROM_PARTIALS);
OPTION(TO_PARTIALS);
SIZE(BACKWARD_DIVISOR);
#include "window_geometry.glsl"
