/* The specialization constants of every shader. C and GLSL both include this file, so it holds only macros.
 *
 * An OPTION is fixed when the pipeline is built. So is a SIZE, unless the plan is resizable: then the shader reads it
 * from its uniforms. The ...4 forms take four ids: one for each of C, D, H and W, or one for each buffer slot. Floats
 * travel as their bits. Id 0 is the workgroup size. The lists of different families and kernels reuse ids. */
#ifndef VKP_KERNELS_CONSTANTS_H
#define VKP_KERNELS_CONSTANTS_H

/* Buffer slots. Forward passes read SLOT_IN and write SLOT_OUT; backward passes do the reverse, with the gradients. */
#define SLOT_IN 0
#define SLOT_OUT 1
#define SLOT_INDEX 2
#define SLOT_EXTRA 3

/* The values of vkp_type. */
#define TYPE_F32 1
#define TYPE_F16 2
#define TYPE_BF16 3
#define TYPE_U8 4
#define TYPE_I8 5
#define TYPE_I16 6
#define TYPE_U16 7
#define TYPE_I32 8
#define TYPE_I64 9

/* Bits of the push constants' flags. */
#define FLAG_FIRST 1u       /* This pass, of those that share an output, writes what belongs to none of them. */
#define FLAG_ACCUMULATES 2u /* The gradient is added to. */

/* The box pass fills the scratch with a header (indirect arguments, then the live count), and a record for each box. */
#define BOX_HEADER_BYTES 64
#define BOX_LIVE_COUNT_OFFSET 12
#define BOX_RECORD_BYTES 64
#define BOX_OUTLINE_BYTES 8

/* clang-format off */
#define COMMON_CONSTANTS \
    OPTION(1, GROUP)           /* Invocations in a group. */ \
    OPTION(2, RESIZABLE) \
    OPTION(3, WHOLE)           /* The piece is the whole tensor, so its extents are constants. */ \
    OPTION(4, CHANNELS_LAST)   /* The order in which items are numbered. */ \
    OPTION(5, IN_TYPE) \
    OPTION(6, OUT_TYPE) \
    OPTION(7, INDEX_TYPE)      /* 0 without indices. */ \
    OPTION(8, INDEX_RULE) \
    OPTION(9, REDUCTION) \
    OPTION(10, MAX_RULE) \
    OPTION(11, FINITE_START)   /* A float maximum starts at -FLT_MAX, not at -inf. */ \
    OPTION(12, EXPONENT_BITS) \
    OPTION(13, ABSOLUTE) \
    OPTION(14, DIVISOR_RULE) \
    OPTION(15, ROUNDING) \
    OPTION(16, CLAMPS) \
    OPTION(17, LOWEST_BITS) \
    OPTION(18, HIGHEST_BITS) \
    OPTION(19, REMAPS) \
    OPTION(20, EMPTY_BITS) \
    OPTION(21, NATIVE_HALF) \
    OPTION(22, PAD_VALUE) \
    OPTION(23, TEAM)           /* Invocations that share one item's reduction. */ \
    OPTION(24, MULTIPLIER_BITS) \
    OPTION(152, KEEPS_MEANS)   /* A power sum's root is not taken. */ \
    OPTION(154, READS_POWERS)  /* Its terms are already raised. */ \
    OPTION(153, MAY_ACCUMULATE) /* Otherwise FLAG_ACCUMULATES is never set. */ \
    SIZE(25, FIXED_DIVISOR) \
    SIZE(26, BATCH) \
    SIZE(27, IN_BATCH) \
    SIZE4(28, IN_SIZE) \
    SIZE4(32, OUT_SIZE) \
    SIZE4(36, IN_STRIDE)       /* Strides and origins are in bytes, modulo 2^32. */ \
    SIZE4(40, OUT_STRIDE) \
    SIZE4(44, INDEX_STRIDE) \
    SIZE4(48, EXTRA_STRIDE) \
    SIZE4(52, IMAGE_STRIDE)    /* By slot. */ \
    SIZE4(56, ORIGIN)          /* By slot. */

#define WINDOW_CONSTANTS \
    OPTION4(60, TAPS) \
    OPTION4(64, STEP) \
    OPTION4(68, DILATION) \
    OPTION4(72, ADAPTIVE) \
    SIZE4(76, PAD_BEFORE) \
    SIZE4(80, PAD_AFTER) \
    OPTION4(84, WALKED)        /* The axes that this pass reduces. */ \
    OPTION4(88, WEIGHT_BITS) \
    OPTION(92, FROM_PARTIALS) \
    OPTION(93, TO_PARTIALS) \
    SIZE(94, BACKWARD_DIVISOR)

#define ROI_CONSTANTS \
    OPTION(60, GEOMETRY) \
    OPTION(61, HALF_GEOMETRY) \
    OPTION(62, EDGE_INSET) \
    OPTION(63, SAMPLES_Y) \
    OPTION(64, SAMPLES_X) \
    OPTION(65, CHANNEL_RULE) \
    OPTION(66, CHANNEL_GRID_Y) \
    OPTION(67, CHANNEL_GRID_X) \
    OPTION(68, OFFSET_TYPE)    /* 0 without learnt offsets. */ \
    OPTION(69, OFFSET_SCALE_BITS) \
    OPTION(70, OFFSET_CLASSES) \
    OPTION(71, OFFSET_PARTS) \
    OPTION(72, GAIN_BITS) \
    OPTION(73, IN_ZERO_POINT) \
    OPTION(74, OUT_ZERO_POINT) \
    OPTION(75, BAD_BITS) \
    OPTION(76, LEVEL)          /* The one that this pass serves. */ \
    OPTION(77, LEVELS) \
    OPTION(78, COUNTED)        /* The number of boxes is read from the header. */ \
    OPTION(155, BOX_ORDER)     /* See box_order.comp. */ \
    OPTION(139, OUTLINES)      /* Of each box; see box_outlines.glsl. */ \
    SIZE4(104, LEVEL_HEIGHT)   /* Level 0 is IN_SIZE; the coarser ones fill the vectors. */ \
    SIZE4(108, LEVEL_WIDTH)

/* Reading the caller's boxes. Level 0 has the FIRST_... constants. */
#define BOX_READING_CONSTANTS \
    OPTION(128, BOX_TYPE) \
    OPTION(129, BATCH_TYPE)    /* 0 if the batch index is column 0. */ \
    OPTION(130, BOX_UNIT_BITS) \
    OPTION(131, MUST_FIT) \
    OPTION(132, END_EXTRA) \
    OPTION(133, PIXEL_OFFSET_BITS) \
    OPTION(134, AT_LEAST_ONE_CELL) \
    OPTION(135, FIRST_SCALE_Y_BITS) \
    OPTION(136, FIRST_SCALE_X_BITS) \
    OPTION(137, AREA_LIMIT_BITS) \
    OPTION(138, READS_BOXES)   /* There is no box pass: SLOT_EXTRA has the boxes, and SLOT_INDEX any batch indices. */ \
    OPTION4(140, SCALE_Y_BITS) \
    OPTION4(144, SCALE_X_BITS) \
    OPTION4(148, LEAST_AREA_BITS)

#define BOX_PASS_CONSTANTS \
    OPTION(79, HAS_EDGES)      /* The records end with the cells of each bin. */ \
    OPTION(80, ZERO_UNUSED_ROWS) \
    OPTION(81, MAX_GROUPS) \
    SIZE(83, ITEMS_PER_BOX)    /* Of the passes that are dispatched indirectly. */ \
    OPTION(84, ITEMS_PER_GROUP)

#define UNPOOL_CONSTANTS \
    OPTION(60, CLEARS) \
    OPTION(61, ELEMENTS_EACH)  /* Of an invocation. */

#define UNPOOL_GRID_CONSTANTS \
    OPTION4(128, WHOLE_GRID)   /* The groups that cover any of the generic passes. */

/* Every fast kernel. A piece is 1, 2 or 4 words, moved at once; 0 words stands for a single element. */
#define FAST_CONSTANTS \
    OPTION(116, LANES)         /* Channels in an item. */ \
    OPTION(117, IN_WORDS) \
    OPTION(118, OUT_WORDS) \
    OPTION(119, INDEX_WORDS)

/* An item is a block of the tensor that is written, and reads a patch of the other. */
#define BLOCK_CONSTANTS \
    OPTION(120, BLOCK_ROWS) \
    OPTION(121, BLOCK_COLUMNS) \
    OPTION(122, PATCH_ROWS) \
    OPTION(123, PATCH_COLUMNS) \
    OPTION(124, PATCH_TOP)     /* Backward: where the patch starts, relative to the block's first output. */ \
    OPTION(125, PATCH_LEFT) \
    OPTION(126, ALONG_ROWS)    /* A row of the patch is one run of memory. */ \
    OPTION(127, TAGGED)        /* Taps carry their places; see block_reduction.glsl. */ \
    OPTION(113, STRIPS)        /* Of a group; see block_strips.glsl. */ \
    OPTION(115, STRIP_PARTS) \
    OPTION(114, RUN_WORDS)     /* Not 0: stores pass through a tile; see block_tile.glsl. */ \
    OPTION(110, STAGED_WORDS)  /* Not 0: loads do; see staged_rows.glsl. */ \
    OPTION(111, STRIP_REACH)   /* The bytes from a strip's first tap to the last word that it loads. */ \
    OPTION(112, SAVED_WORDS)   /* Backward: of a piece of the forward input. */

/* Neighbouring windows of a block that have this many taps in common share their partial results. */
#define LEAST_SHARED_TAPS 3

/* The most terms of a sum of bytes that shares its word with another. */
#define MOST_PAIRED_TERMS 256

/* A plain f32 sum keeps within the error bound if no term passes through more additions than this. A forward block adds
 * more exactly where it would take over half of them. */
#define PLAIN_TERMS 100
#define MOST_PLAIN_LINE (PLAIN_TERMS / 2)

#define WINDOW_TEAM_CONSTANTS \
    SIZE(120, ROW_LOADS)       /* The most loads along a window's row, rows in a layer, and loads in all. */ \
    SIZE(121, WINDOW_ROWS) \
    SIZE(122, WINDOW_LOADS) \
    OPTION(123, CHUNKS)        /* Groups that share a window. */ \
    OPTION(124, MERGES)        /* This pass combines the chunks' partial results. */ \
    OPTION(125, LOADS_IN_FLIGHT) \
    OPTION(126, RAGGED_ROWS)   /* A row may start or end within a piece. */ \
    OPTION(127, RAGGED_CELLS)  /* A piece of channels may start anywhere in a word, and overhang its cell. */ \
    OPTION(128, PARTIAL_PIECES) /* A piece may hold cells beyond the window's row. */

#define WINDOW_SPREAD_CONSTANTS \
    OPTION(120, ALONG_PLANES)  /* An item's LANES are neighbouring cells, not channels. */ \
    OPTION(121, LANE_AXIS)     /* Otherwise: C, H, or W if it has one window. */

/* Slices are in order of size. Their windows are stated by the cells before and after the output's own. */
#define WINDOW_SLICE_CONSTANTS \
    OPTION4(96, CELLS_ABOVE) \
    OPTION4(100, CELLS_BELOW) \
    OPTION4(104, CELLS_LEFT) \
    OPTION4(108, CELLS_RIGHT) \
    OPTION4(124, SLICE_CHANNEL) \
    OPTION(120, SLICES)

#define WINDOW_PLANE_CONSTANTS \
    OPTION(121, UNITS)         /* Planes of words in a group's tile. */ \
    OPTION(122, PITCH) \
    OPTION(112, HELD_ROWS)     /* Of the tile, with its halo. */ \
    OPTION(113, HELD_COLUMNS) \
    OPTION(95, SLICES_APART)   /* Each slice has groups of its own. */ \
    OPTION(114, MOVES_AT_ONCE) \
    OPTION(123, PACKED_PLANES) /* The tile holds whole planes, whose rows follow each other in both tensors. */

#define WINDOW_COLUMN_CONSTANTS \
    OPTION(128, TURN_ROWS)         /* Rows that pass through shared memory at once. */ \
    OPTION(129, SHIFTS_STORES)     /* See column_stores.glsl. */ \
    OPTION(130, CELLS_START_WORDS) /* Those of the output, so each slice has one shift. */ \
    OPTION(131, OVERLAP)           /* See column_runs.glsl. */

/* The least that a GPU moves to or from its memory. */
#define TRANSACTION_BYTES 32

#define WINDOW_BAND_CONSTANTS \
    OPTION4(128, BAND)         /* Its outputs along each axis. */ \
    OPTION(120, BAND_PITCH)    /* In quads, from one row to the next. */ \
    OPTION(121, HELD_QUADS)    /* Along a row, for one channel or quad of channels. */ \
    OPTION(122, COLUMN_OUTPUTS) /* Of an item that pools down columns, and of one that pools along a row. */ \
    OPTION(123, ROW_OUTPUTS) \
    OPTION(124, STAGED)        /* Outputs pass through shared memory too. */

#define WINDOW_SWEEP_CONSTANTS \
    OPTION4(128, SWEPT_OUTPUTS) /* Of a tile, along each axis. */ \
    OPTION(120, SWEPT_ROWS)    /* The most rows of cells under a tile; 0 unless layers have a sweep of their own. */ \
    OPTION(121, SWEPT_COLUMNS)

#define WINDOW_STRIP_CONSTANTS \
    OPTION(120, GATHERED_AXIS) \
    OPTION(121, GATHERED_CELLS) /* Of an item, along that axis; 1 if it is dilated. */

/* The first pass of strips chains this many rows in each of its layers, and a later pass this many strips. */
#define MOST_CHAINED_LAYERS 3
#define STRIP_CHAIN (PLAIN_TERMS / (MOST_CHAINED_LAYERS + 1))

#define WINDOW_TILE_CONSTANTS \
    OPTION4(128, TILE)         /* Its cells along each axis. */ \
    OPTION4(132, TILE_ITEMS)   /* The items that cover the outputs whose windows may meet a tile. */ \
    OPTION(121, TILE_PITCH)    /* From one channel to the next. */ \
    OPTION(122, MOST_TERMS)    /* Of one cell's sum. */ \
    OPTION(123, ITEM_ROWS) \
    OPTION(114, ITEMS_AT_ONCE)

/* Every fast forward ROI kernel. */
#define ROI_FAST_CONSTANTS \
    SIZE4(80, LEVEL_ORIGIN) \
    SIZE4(84, LEVEL_IMAGE_STRIDE) \
    SIZE4(88, LEVEL_CHANNEL_STRIDE) \
    SIZE4(92, LEVEL_ROW_STRIDE) \
    SIZE4(96, LEVEL_COLUMN_STRIDE) \
    OPTION(100, BINS_Y) \
    OPTION(101, BINS_X) \
    OPTION(102, GROUP_BOXES)   /* The most boxes that a group takes. */ \
    OPTION(127, GROUP_PARTS)   /* The most parts of a box that it takes. */ \
    OPTION(115, ADJACENT_CHUNKS) /* Of one box's strips, whose groups are neighbours in the grid. */ \
    OPTION(103, CHUNK_ITEMS)   /* A group takes this many times LANES channels, or this many strips. */ \
    OPTION(112, BAND_ROWS)     /* The rows of bins in a part. */ \
    OPTION(113, STAGE_PITCH)   /* Not 0: outputs pass through shared memory. */ \
    OPTION(124, DRAINS_ACROSS) /* They leave it channels last. */ \
    OPTION(114, WINDOW_SIDE)   /* Of the largest window whose maximum is prepared; 1 for none. */ \
    OPTION(120, AXIS_TAPS)     /* Room for the weighted cells of one axis of a box. */ \
    OPTION(121, RUN_BINS)      /* Bins that a group takes in turn. */ \
    OPTION(122, SHARED_CELLS)  /* Of LANES channels each. */ \
    OPTION(123, ROWS_AT_ONCE)  /* Rows of a bin whose loads are issued together. */ \
    OPTION(125, CELLS_AT_ONCE) /* The same for cells that are not listed by rows. */ \
    OPTION(126, PIECE_SHIFTS)  /* Two bits a level: the logarithm of the cells that one load takes from a row. */

/* Room that an adaptive bin has beyond its own length in cells. It covers the rounding of coordinates near 2^24. */
#define SPARE_TAPS_PER_BIN 16
#define SPARE_FIXED_TAPS 2 /* Beyond two for each of a stated number of samples: padding, or the end of the list. */
#define MOST_ROW_TAPS 4

/* The order in which boxes are taken, and how many of them one group of the ordering pass sorts. */
#define ORDER_AS_GIVEN 0
#define ORDER_BY_PLACE 1
#define ORDER_BY_SIZE 2
#define ORDERED_BOXES 1024

#define ROI_GRADIENT_CONSTANTS \
    OPTION(120, TILE_ROWS) \
    OPTION(121, TILE_COLUMNS) \
    OPTION(122, TILE_BINS_Y) \
    OPTION(123, TILE_BINS_X) \
    OPTION(124, TILE_CHANNELS) \
    OPTION(125, LOADED_AT_ONCE) /* Boxes or stamps whose gradients are loaded before any is added. */ \
    OPTION(112, BATCHES)        /* Of so many stamps each, that are loaded ahead. */ \
    OPTION(114, WEIGHS_CELLS)   /* A stamp has a weight for each cell. */ \
    OPTION(126, LISTED_BOXES) \
    OPTION(127, LISTED_STAMPS)

#define INTERLEAVING_CONSTANTS \
    OPTION(120, GROUP_ROWS)    /* See interleave_bins.comp. */

/* As PLAIN_TERMS, with room for the roundings of a term's weight. */
#define PLAIN_WEIGHTED_TERMS (PLAIN_TERMS - 4)

/* Boxes that a backward kernel sifts at a time. */
#define SIFTED_BOXES 1024

#define ALL_CONSTANTS \
    COMMON_CONSTANTS WINDOW_CONSTANTS ROI_CONSTANTS BOX_PASS_CONSTANTS UNPOOL_CONSTANTS FAST_CONSTANTS BLOCK_CONSTANTS \
    WINDOW_TEAM_CONSTANTS WINDOW_PLANE_CONSTANTS WINDOW_SPREAD_CONSTANTS BOX_READING_CONSTANTS ROI_FAST_CONSTANTS \
    ROI_GRADIENT_CONSTANTS \
    UNPOOL_GRID_CONSTANTS WINDOW_SLICE_CONSTANTS WINDOW_BAND_CONSTANTS WINDOW_SWEEP_CONSTANTS WINDOW_STRIP_CONSTANTS \
    WINDOW_TILE_CONSTANTS WINDOW_COLUMN_CONSTANTS INTERLEAVING_CONSTANTS
/* clang-format on */

#endif
