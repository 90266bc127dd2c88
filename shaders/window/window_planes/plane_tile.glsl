// A group's tile in shared memory: UNITS boxes of LAYERS x HELD_ROWS x HELD_COLUMNS words. A word is one running value,
// or the packed keys of LANES channels: neighbours if channels are last, and else UNITS channels apart.
#include "window/window_planes/tile_places.glsl"

const int LAYERS = IN_SIZE_FIXED_1, TILE_WORDS = UNITS * LAYERS * HELD_ROWS * HELD_COLUMNS;
const int LONGEST_SIDE = HELD_ROWS > HELD_COLUMNS ? HELD_ROWS : HELD_COLUMNS;
const int LONGEST_LINE = LAYERS > LONGEST_SIDE ? LAYERS : LONGEST_SIDE;

// After the values come their positions if there are indices, and then a flag that asks for the kernel's slow path.
// Variables of their own could push the tile off its 16-byte alignment.
const int TILE_END = UNITS * LAYERS * HELD_ROWS * PITCH, TILE_FLAG = INDEX_TYPE != 0 ? 2 * TILE_END : TILE_END;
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

// Tile words that one move fills or drains. It is one piece, or with channels first a piece for each lane.
int words_per_move() {
    return piece_elements(IN_WORDS, IN_TYPE) / (CHANNELS_LAST != 0 ? LANES : 1);
}

int pieces_per_move() {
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
    bool has_one_box = CHANNELS_LAST != 0 || UNITS == 1;
    if (has_one_box && LAYERS == 1) {
        return corner + ivec4(channel, 0, number, x);
    }
    int y = take_digit(number, HELD_ROWS), layer = take_digit(number, LAYERS);
    return corner + ivec4(has_one_box ? channel : int(number), layer, y, x);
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

int line_length(int axis) {
    return axis == W ? HELD_COLUMNS : axis == H ? HELD_ROWS : LAYERS;
}

int line_step(int axis) {
    return (CHANNELS_LAST != 0 ? UNITS : 1) * (axis == W ? 1 : axis == H ? PITCH : HELD_ROWS * PITCH);
}

// Lines lie side by side in sheets.
int line_start(int axis, uint number) {
    int abreast = (CHANNELS_LAST != 0 ? UNITS : 1) * (axis == W   ? 1
                                                      : axis == H ? HELD_COLUMNS
                                                                  : HELD_ROWS * HELD_COLUMNS);
    int sheet = abreast * line_length(axis) == TILE_WORDS ? 0 : int(number / uint(abreast));
    int sheet_words = axis == W ? line_step(H) : line_length(axis) * line_step(axis);
    if (axis == D) {
        return place_of_word(number - uint(sheet * abreast)) + sheet * sheet_words;
    }
    return int(number) + sheet * (sheet_words - abreast);
}
