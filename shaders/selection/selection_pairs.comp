// Fills the matrices of one window. Groups go round its tiles: rows of candidates, by columns of the better candidates
// in the window and then of the boxes that earlier windows kept.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/selection_pairs.h"
#include "selection/overlaps.glsl"

uint list_groups = uint(push.other_begin[0]);

void test_tile(uint list, uint row_start, uint rows, bool of_kept, uint column_start, uint columns) {
    uint local = gl_LocalInvocationID.x, own = local % PAIR_TILE, row = row_start + own;
    [[dont_unroll]] for (uint slot = local; slot < 2u * PAIR_TILE; slot += uint(GROUP)) {
        bool is_row = slot < PAIR_TILE;
        uint place = is_row ? min(row, rows - 1u) : min(column_start + own, columns - 1u);
        uvec3 key = load_key(!is_row && of_kept ? TO : FROM, list, !is_row && of_kept ? place : first_row + place);
        stage(slot, image_of(list), key);
    }
    barrier();
    uint end = row >= rows ? 0u : min(of_kept ? columns : row + 1u, column_start + PAIR_TILE);
    [[dont_unroll]] for (uint column = column_start + local / PAIR_TILE * 32u; column < end;
                         column += uint(GROUP / PAIR_TILE * 32)) {
        uint found = suppressors(own, PAIR_TILE + column - column_start, bits_below(of_kept ? columns : row, column));
        if (!of_kept) {
            scratch_words[4u * matrix_quad(list, column / QUAD_BITS, row) + column / 32u % 4u] = found;
        } else if (found != 0u) {
            atomicOr(scratch_words[dropped_word(list, row / 32u)], 1u << row % 32u);
        }
    }
    barrier();
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    uint list = group_number / list_groups, length = load_header(FROM, list).x;
    uint kept = first_row > 0u ? load_header(TO, list).x : 0u;
    uint rows = length > first_row && kept < uint(TO[ROOM]) ? min(length - first_row, uint(WINDOW)) : 0u;
    uint row_tiles = (rows + PAIR_TILE - 1u) / PAIR_TILE, kept_tiles = (kept + PAIR_TILE - 1u) / PAIR_TILE;
    // A row of tiles in the triangle is paired with its mirror image, so that the two fill a row of a rectangle.
    uint triangle = (row_tiles + 1u) / 2u * (row_tiles + 1u), tiles = triangle + row_tiles * kept_tiles;
    [[dont_unroll]] for (uint tile = group_number % list_groups; tile < tiles; tile += list_groups) {
        bool of_kept = tile >= triangle;
        uint rest = of_kept ? tile - triangle : tile, width = of_kept ? kept_tiles : row_tiles + 1u;
        uint down = rest / width, across = rest - down * width;
        bool mirrored = !of_kept && across > down;
        if (!mirrored || 2u * down + 1u != row_tiles) {
            test_tile(list, (mirrored ? row_tiles - 1u - down : down) * PAIR_TILE, rows, of_kept,
                      (mirrored ? across - down - 1u : across) * PAIR_TILE, of_kept ? kept : rows);
        }
    }
}
