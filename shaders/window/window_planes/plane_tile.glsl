// A group's tile in shared memory: UNITS planes of HELD_ROWS x HELD_COLUMNS words. A word is one running value,
// or the packed keys of LANES channels: neighbours if channels are last, and else UNITS channels apart.
#include "window/window_planes/tile_places.glsl"

OPTION(UNITS);
OPTION(PITCH);         // From one of a plane's rows to the next, in cells.
OPTION(MOVES_AT_ONCE); // Of an invocation, between memory and the tile.
OPTION(PACKED_PLANES); // The tile holds whole planes, whose rows follow each other in both tensors.

const int TILE_WORDS = UNITS * HELD_ROWS * HELD_COLUMNS;

// After the values come their positions if there are indices, and then a flag that asks for the kernel's slow path.
// Variables of their own could push the tile off its 16-byte alignment.
const int TILE_END = UNITS * HELD_ROWS * PITCH, TILE_FLAG = INDEX_TYPE != 0 ? 2 * TILE_END : TILE_END;
shared int tile[TILE_FLAG + 1];

ivec2 tile_value(int place) {
    return ivec2(tile[place], INDEX_TYPE != 0 ? tile[TILE_END + place] : 0);
}

void set_tile_value(int place, ivec2 value) {
    tile[place] = value.x;
    if (INDEX_TYPE != 0) {
        tile[TILE_END + place] = value.y;
    }
}

// Tile words that one move fills or drains. It is one vector, or with channels first a vector for each lane.
int words_per_move() {
    return vector_elements(IN_WORDS, IN_TYPE) / (CHANNELS_LAST != 0 ? LANES : 1);
}

int vectors_per_move() {
    return CHANNELS_LAST != 0 ? 1 : LANES;
}

// Groups that are neighbours in the grid are neighbours in memory.
void place_tile(uint group) {
    int slabs = IN_SIZE[C] / (UNITS * LANES);
    int slab = CHANNELS_LAST != 0 ? take_digit(group, slabs) : 0;
    place_in_plane(group, CHANNELS_LAST != 0 ? 1 : words_per_move());
    corner[C] = (CHANNELS_LAST != 0 ? slab : take_digit(group, slabs)) * UNITS * LANES;
    image = push.begin[0] + int(group);
}

// Words are numbered as the tensor's memory orders them. The cell is that of lane 0.
ivec4 cell_of_word(uint number) {
    int channel = CHANNELS_LAST != 0 ? take_digit(number, UNITS) * LANES : 0, x = take_digit(number, HELD_COLUMNS);
    if (CHANNELS_LAST != 0 || UNITS == 1) {
        return corner + ivec4(channel, 0, number, x);
    }
    int y = take_digit(number, HELD_ROWS);
    return corner + ivec4(number, 0, y, x);
}

ivec4 lane_offset(int lane) {
    return ivec4(CHANNELS_LAST != 0 ? lane : lane * UNITS, 0, 0, 0);
}

// The words of one move follow each other here too.
int place_of_word(uint number) {
    int cell_words = CHANNELS_LAST != 0 ? UNITS : 1;
    return int(number) + int(number / uint(HELD_COLUMNS * cell_words)) * cell_words * (PITCH - HELD_COLUMNS);
}

uint address_of_word(int slot, uint number, ivec4 offset) {
    if (PACKED_PLANES == 0) {
        return address_of(slot, image, cell_of_word(number) + offset);
    }
    int channel = CHANNELS_LAST != 0 ? take_digit(number, UNITS) * LANES : 0;
    return address_of(slot, image, corner + offset + ivec4(channel, 0, 0, number));
}

int move_count() {
    return TILE_WORDS / words_per_move();
}

// An invocation's moves come in rounds of MOVES_AT_ONCE. This is the first word of move `i` in a round.
uint first_word(int round_start, int i) {
    return (uint(round_start + i * GROUP) + gl_LocalInvocationID.x) * uint(words_per_move());
}

// The first test is a constant, and spares the second for most moves.
bool move_exists(int round_start, int i) {
    int last_start = (move_count() - 1) / (GROUP * MOVES_AT_ONCE) * (GROUP * MOVES_AT_ONCE);
    return last_start + (i + 1) * GROUP <= move_count() || first_word(round_start, i) < uint(TILE_WORDS);
}

ivec4 offset_in_move(int word) {
    return CHANNELS_LAST != 0 ? ivec4(word * LANES, 0, 0, 0) : ivec4(0, 0, 0, word);
}

// Only whole packed planes let a move run on into the next row.
ivec4 cell_in_move(uint first, int word) {
    return CHANNELS_LAST == 0 && PACKED_PLANES != 0 ? cell_of_word(first + uint(word))
                                                    : cell_of_word(first) + offset_in_move(word);
}
