// The gradient of maxima of stride 1, at a cost that does not grow with the window. In a tile in shared memory, each
// output's gradient moves down its column to its winner's row, and then along that row to its winner. One invocation
// owns each line, so the sums have a fixed order.
//
// The windows of a column that are won in the same row are won by the same cell, so their gradients travel together.
// A tile whose indices break that rule, as no forward pass's do, is gathered cell by cell.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "gradient_pieces.glsl"

WINDOW_SLICE_CONSTANTS
WINDOW_PLANE_CONSTANTS
#include "plane_tile.glsl"

// A value of the tile is a gradient and its winner in the tile: the row in the upper half, and the column in the lower.
const int NOWHERE = -1, COLUMN_BITS = 0xffff;

int winner_in_tile(ivec2 index, int channel) {
    int position = position_from(index, index_of(image, channel, 0), volume(IN_SIZE));
    uint row = uint(position);
    uint x = uint(take_digit(row, IN_SIZE[W]) - corner[W]), y = row - uint(corner[H]);
    bool inside = position >= 0 && (PACKED_PLANES != 0 || (y < uint(HELD_ROWS) && x < uint(HELD_COLUMNS)));
    return inside ? int(y << 16 | x) : NOWHERE;
}

void fill_tile() {
    for (int start = 0; start < move_count(); start += GROUP * MOVES_AT_ONCE) {
        ivec2 values[MOVES_AT_ONCE * LONGEST_PIECE];
        [[unroll]] for (int i = 0; i < MOVES_AT_ONCE * words_per_move(); i++) {
            int move = i / words_per_move(), word = i % words_per_move();
            uint first = move_exists(start, move) ? first_word(start, move) : 0u;
            ivec4 offset = offset_in_move(piece_start(word, INDEX_WORDS, INDEX_TYPE));
            ivec2 index = winner_in_piece(address_of_word(SLOT_INDEX, first, offset), word);
            values[i] = ivec2(floatBitsToInt(gradient_in_piece(address_of_word(SLOT_OUT, first, ivec4(0)), word)),
                              winner_in_tile(index, cell_in_move(first, word)[C]));
        }
        [[unroll]] for (int move = 0; move < MOVES_AT_ONCE; move++) {
            if (move_exists(start, move)) {
                [[unroll]] for (int word = 0; word < words_per_move(); word++) {
                    set_tile_value(place_of_word(first_word(start, move)) + word,
                                   values[move * words_per_move() + word]);
                }
            }
        }
    }
}

int plus(int a, int b) {
    return floatBitsToInt(intBitsToFloat(a) + intBitsToFloat(b));
}

// Adds a gradient to its target's place in the line. One that has none adds 0 to its own, which spares a branch.
// Returns a number that is not 0 if another winner was there first.
int move_value(bool rows, int start, int i, ivec2 value) {
    // NOWHERE gives 65535, which no window of a line reaches.
    int target = int(rows ? uint(value.y & COLUMN_BITS) : uint(value.y) >> 16), axis = rows ? W : H;
    bool moves = uint(target - i + PAD_BEFORE[axis]) < uint(TAPS[axis]);
    int place = start + (moves ? target : i) * line_step(rows);
    tile[place] = plus(tile[place], moves ? value.x : 0);
    if (rows) {
        return 0;
    }
    int earlier = tile[TILE_END + place], winner = moves ? value.y : earlier;
    tile[TILE_END + place] = winner;
    return earlier == NOWHERE ? 0 : earlier ^ winner;
}

void move_line(bool rows, int start) {
    int length = rows ? HELD_COLUMNS : HELD_ROWS, step = line_step(rows), clashes = 0;
    ivec2 line[LONGEST_LINE];
    [[unroll]] for (int i = 0; i < length; i++) {
        line[i] = tile_value(start + i * step);
    }
    [[unroll]] for (int i = 0; i < length; i++) {
        tile[start + i * step] = 0;
        if (!rows) {
            tile[TILE_END + start + i * step] = NOWHERE;
        }
    }
    [[unroll]] for (int i = 0; i < length; i++) {
        clashes |= move_value(rows, start, i, line[i]);
    }
    if (clashes != 0) {
        tile[TILE_FLAG] = 1;
    }
}

// The whole group must call this.
void move_lines(bool rows) {
    barrier();
    for (int first = 0; first < line_count(rows); first += GROUP) {
        uint number = uint(first) + gl_LocalInvocationID.x;
        if (number < uint(line_count(rows))) {
            move_line(rows, line_start(rows, number));
        }
    }
}

void drain_move(uint first) {
    [[unroll]] for (int word = 0; word < words_per_move(); word++) {
        sums[word] = intBitsToFloat(tile[place_of_word(first) + word]);
    }
    store_sums(address_of_word(SLOT_IN, first, ivec4(0)), 0);
}

void gather_cell(ivec4 cell) {
    ivec2 rows = outputs_spanning(H, cell[H]), columns = outputs_spanning(W, cell[W]), sum = ivec2(0);
    for (int row = rows.x; row < rows.y; row++) {
        for (int column = columns.x; column < columns.y; column++) {
            sum = add_float_partials(sum, float_partial(share_of_maximum(image, ivec4(cell.xy, row, column), cell)));
        }
    }
    store_gradient(image, cell, float_total(sum));
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    place_tile(group_index());
    if (gl_LocalInvocationID.x == 0u) {
        tile[TILE_FLAG] = 0;
    }
    fill_tile();
    move_lines(false);
    move_lines(true);
    barrier();
    if (tile[TILE_FLAG] != 0) {
        for (uint word = gl_LocalInvocationID.x; word < uint(TILE_WORDS); word += uint(GROUP)) {
            if (is_kept(cell_of_word(word))) {
                gather_cell(cell_of_word(word));
            }
        }
        return;
    }
    for (int start = 0; start < move_count(); start += GROUP) {
        if (first_word(start, 0) < uint(TILE_WORDS) && is_kept(cell_of_word(first_word(start, 0)))) {
            drain_move(first_word(start, 0));
        }
    }
}
