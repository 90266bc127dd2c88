// Slices are in order of size. Their windows are stated by the cells before and after the output's own.
#ifndef SLICE_CONSTANTS_GLSL
#define SLICE_CONSTANTS_GLSL
#include "pass.glsl"

OPTION4(CELLS_ABOVE);
OPTION4(CELLS_BELOW);
OPTION4(CELLS_LEFT);
OPTION4(CELLS_RIGHT);
OPTION4(SLICE_CHANNEL);
OPTION(SLICES);

#endif
