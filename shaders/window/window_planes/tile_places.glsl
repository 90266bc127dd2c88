// Where a group's tile lies, for windows of stride 1. Where it is smaller than the map, it overlaps its neighbours
// by a halo, whose results it drops. It leaves the map only if that was resized, and then holds neutral cells there.
#include "slice_constants.glsl"

OPTION(HELD_ROWS); // Of the tile, with its halo.
OPTION(HELD_COLUMNS);

int image;
ivec4 corner = ivec4(0), kept_first = ivec4(0), kept_count = ivec4(0);

// Tiles and their halos start at multiples of `grain`.
void place_on_axis(inout uint group, int axis, int held, ivec2 reach, int grain) {
    kept_count[axis] = OUT_SIZE[axis];
    if (held >= IN_SIZE[axis]) {
        return;
    }
    int lead = divide_up(reach.x, grain) * grain, halo = lead + divide_up(reach.y, grain) * grain,
        core = max(held - halo, 1);
    int tiles = divide_up(IN_SIZE[axis] - halo, core), number = take_digit(group, tiles);
    corner[axis] = min(number * core, IN_SIZE[axis] - held);
    kept_first[axis] = number == 0 ? 0 : number * core + lead;
    int end = min(number == tiles - 1 ? IN_SIZE[axis] : (number + 1) * core + lead, OUT_SIZE[axis]);
    kept_count[axis] = max(end - kept_first[axis], 0);
}

// Removes the digits of the tile's place in its plane from a number.
void place_in_plane(inout uint group, int column_grain) {
    int last = SLICES - 1;
    place_on_axis(group, W, HELD_COLUMNS, ivec2(CELLS_LEFT[last], CELLS_RIGHT[last]), column_grain);
    place_on_axis(group, H, HELD_ROWS, ivec2(CELLS_ABOVE[last], CELLS_BELOW[last]), 1);
}

// The first test is a constant.
bool is_kept_along(int axis, int held, ivec4 cell) {
    return RESIZABLE == 0 && held == OUT_SIZE[axis] && held == IN_SIZE[axis] ||
           uint(cell[axis] - kept_first[axis]) < uint(kept_count[axis]);
}

bool is_kept(ivec4 cell) {
    return is_kept_along(H, HELD_ROWS, cell) && is_kept_along(W, HELD_COLUMNS, cell);
}

bool is_on_map(ivec4 cell) {
    return RESIZABLE == 0 || all(lessThan(cell.zw, IN_SIZE.zw));
}
