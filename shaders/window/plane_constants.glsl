// Tiles of planes.
#ifndef PLANE_CONSTANTS_GLSL
#define PLANE_CONSTANTS_GLSL
#include "constants/window.h"
#include "pass.glsl"

OPTION(UNITS); // Planes of words in a group's tile.
OPTION(PITCH);
OPTION(HELD_ROWS); // Of the tile, with its halo.
OPTION(HELD_COLUMNS);
OPTION(SLICES_APART); // Each slice has groups of its own.
OPTION(MOVES_AT_ONCE);
OPTION(PACKED_PLANES); // The tile holds whole planes, whose rows follow each other in both tensors.

#endif
