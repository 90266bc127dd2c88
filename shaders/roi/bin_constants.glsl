// The constants of every fast forward ROI kernel.
#ifndef BIN_CONSTANTS_GLSL
#define BIN_CONSTANTS_GLSL
#include "constants/roi.h"
#include "pass.glsl"

SIZE4(LEVEL_ORIGIN);
SIZE4(LEVEL_IMAGE_STRIDE);
SIZE4(LEVEL_CHANNEL_STRIDE);
SIZE4(LEVEL_ROW_STRIDE);
SIZE4(LEVEL_COLUMN_STRIDE);
OPTION(BINS_Y);
OPTION(BINS_X);
OPTION(GROUP_BOXES);   // The most boxes that a group takes.
OPTION(GROUP_PARTS);   // The most parts of a box that it takes.
OPTION(CHUNK_ITEMS);   // A group takes this many times LANES channels, or this many strips.
OPTION(BAND_ROWS);     // The rows of bins in a part.
OPTION(STAGE_PITCH);   // Not 0: outputs pass through shared memory.
OPTION(DRAINS_ACROSS); // They leave it channels last.
OPTION(WINDOW_SIDE);   // Of the largest window whose maximum is prepared; 1 for none.
OPTION(AXIS_TAPS);     // Room for the weighted cells of one axis of a box.
OPTION(RUN_BINS);      // Bins that a group takes in turn.
OPTION(SHARED_CELLS);  // Of LANES channels each.
OPTION(ROWS_AT_ONCE);  // Rows of a bin whose loads are issued together.
OPTION(CELLS_AT_ONCE); // The same for cells that are not listed by rows.
OPTION(VECTOR_SHIFTS); // Two bits a level: the logarithm of the cells that one load takes from a row.

#endif
