// The group's shared memory: the counts of a digit's values, and at other times room for HELD keys twice.
#ifndef CELLS_GLSL
#define CELLS_GLSL
#include "selection/runs.glsl"

OPTION(HELD);
OPTION(CELLS);

shared uint cells[CELLS];

#endif
