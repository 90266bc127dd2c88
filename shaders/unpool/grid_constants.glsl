// The generic passes.
#ifndef GRID_CONSTANTS_GLSL
#define GRID_CONSTANTS_GLSL
#include "constants/unpool.h"
#include "pass.glsl"

OPTION4(WHOLE_GRID); // The groups that cover any of the generic passes.

#endif
