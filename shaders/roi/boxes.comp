// Turns the caller's boxes into records, for the kernels that do not read them themselves.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_outlines.glsl"
#include "buffers.glsl"
#include "constants/boxes.h"

#define BOX_SLOT SLOT_IN
#include "box_reading.glsl"

OPTION(HAS_EDGES); // The records end with the cells of each bin.
OPTION(MAX_GROUPS);
SIZE(ITEMS_PER_BOX); // Of the passes that are dispatched indirectly.
OPTION(ITEMS_PER_GROUP);

READS(SLOT_OUT, count)
WRITES(SLOT_EXTRA, records)

void store_box(int row, Box box) {
    uint address = record_address(row);
    records_store_vector(address, 4, uvec4(box.image, box.level, box.samples));
    records_store_vector(address + 16u, 4, floatBitsToUint(vec4(box.start, box.bin)));
    records_store_vector(address + 32u, 4, floatBitsToUint(vec4(box.anchor, box.turn)));
    records_store_vector(address + 48u, 4, uvec4(box.reach));
}

// The same folding of groups into a grid as the host's.
void store_header(int rows) {
    int groups = divide_up(rows * ITEMS_PER_BOX, ITEMS_PER_GROUP);
    int grid_rows = max(divide_up(groups, MAX_GROUPS), 1), layers = divide_up(grid_rows, MAX_GROUPS);
    grid_rows = divide_up(grid_rows, layers);
    records_store_vector(slot_origin(SLOT_EXTRA), 4,
                         uvec4(divide_up(groups, grid_rows * layers), grid_rows, layers, rows));
}

void store_outline(int row, Box box, int number) {
    ivec4 reach = box.reach;
    if (OUTLINES > 1 && box.image >= 0) {
        ivec2 bin = ivec2(number / bin_count(X), number % bin_count(X)), size = level_size(box.level);
        reach = ivec4(cells_reached(box, Y, bin[Y], bin[Y], size[Y]), cells_reached(box, X, bin[X], bin[X], size[X]));
    }
    records_store_vector(outline_address(row, number), 2, outline_of(box, reach).xyxy);
}

// With edges, a box has an item for each bin of each axis; otherwise for each outline, if it has any.
void main() {
    uint item = invocation_index();
    int live = COUNTED != 0 ? live_rows(count_word(slot_origin(SLOT_OUT))) : BATCH;
    int rows = CLEARS_UNUSED_ROWS != 0 ? BATCH : live;
    if (item == 0u) {
        store_header(rows);
    }
    int part = take_digit(item, HAS_EDGES != 0 ? bin_count(Y) + bin_count(X) : max(OUTLINES, 1)), row = int(item);
    if (row >= rows) {
        return;
    }
    Box box = BAD_BOX;
    if (row < live) {
        box = read_box(row);
    }
    if (part == 0) {
        store_box(row, box);
    }
    if (part < OUTLINES) {
        store_outline(row, box, part);
    }
    if (HAS_EDGES != 0) {
        ivec2 size = level_size(box.level), cells = ivec2(0);
        if (box.image >= 0) {
            int j = part - bin_count(Y);
            cells = j < 0 ? cells_reached(box, Y, part, part, size[Y]) : cells_reached(box, X, j, j, size[X]);
        }
        records_store(edges_address(row, Y, part), uint(cells.x | cells.y << 16), TYPE_I32);
    }
}
