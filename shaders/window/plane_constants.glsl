// Tiles of planes.
#include "constants/window.h"

OPTION(UNITS); // Planes of words in a group's tile.
OPTION(PITCH);
OPTION(HELD_ROWS); // Of the tile, with its halo.
OPTION(HELD_COLUMNS);
OPTION(SLICES_APART); // Each slice has groups of its own.
OPTION(MOVES_AT_ONCE);
OPTION(PACKED_PLANES); // The tile holds whole planes, whose rows follow each other in both tensors.
