// A group's part of a box: a chunk of its channels, in a band of its rows of bins. An item is a bin of LANES channels:
// one vector of each cell if the map has its channels last, and else an element from each of LANES planes.
#ifndef BOX_PARTS_GLSL
#define BOX_PARTS_GLSL
#include "roi/levels.glsl"
#include "vectors.glsl"

const int BINS = BINS_Y * BINS_X, BAND_BINS = BAND_ROWS * BINS_X, BANDS = (BINS_Y + BAND_ROWS - 1) / BAND_ROWS;
const int CHUNK_CHANNELS = CHUNK_ITEMS * LANES, PART_ITEMS = BAND_BINS * CHUNK_ITEMS;

int first_channel, first_bin_row;
int lane_offsets[LANES];
uint results[LANES > 4 ? LANES : 4]; // A stage is drained up to four at a time.
ivec2 result_indices[LANES];

int parts_per_box() {
    return divide_up(OUT_SIZE[C], CHUNK_CHANNELS) * BANDS;
}

// The group's box, and the first of its GROUP_PARTS parts. False past the last group.
bool find_work(out int row, out int first_part) {
    uint group = group_index();
    int shares = divide_up(parts_per_box(), GROUP_PARTS), boxes = own_rows().y;
    if (group >= uint(shares * boxes)) {
        return false;
    }
    // A box's parts follow each other if they share memory transactions. Otherwise one chunk of every box comes before
    // the next, so that the cache has only that chunk of the map to hold.
    int together = DRAINS_ACROSS != 0 ? shares : BANDS % GROUP_PARTS == 0 ? BANDS / GROUP_PARTS : 1;
    int share = together > 1 ? take_digit(group, together) : 0;
    row = own_rows().x + take_digit(group, boxes);
    first_part = (int(group) * together + share) * GROUP_PARTS;
    return true;
}

void start_part(int part) {
    uint chunk = uint(part);
    first_bin_row = BANDS > 1 ? take_digit(chunk, BANDS) * BAND_ROWS : 0;
    first_channel = int(chunk) * CHUNK_CHANNELS;
}

// The output cell of one of the part's channels and bins.
ivec4 part_cell(int channel, int bin) {
    // A compiler would divide numbers of any size, which takes several operations more.
    int bins = BAND_BINS, columns = BINS_X;
    bool is_small = bins <= 1024 && columns <= 256;
    int row = is_small ? bin * ((1 << 19) / BINS_X + 1) >> 19 : int(uint(bin) / uint(BINS_X));
    return ivec4(first_channel + channel, 0, first_bin_row + row, bin - row * BINS_X);
}

// The last chunk and the last band may overhang.
bool is_output(ivec4 cell) {
    return (OUT_SIZE[C] % CHUNK_CHANNELS == 0 || cell[C] < OUT_SIZE[C]) &&
           (BINS_Y % BAND_ROWS == 0 || cell[H] < BINS_Y);
}

// An item's first channel and its bin, within the part.
ivec2 item_place(uint item) {
    int fastest = take_digit(item, CHANNELS_LAST != 0 ? CHUNK_ITEMS : BAND_BINS);
    return CHANNELS_LAST != 0 ? ivec2(fastest * LANES, item) : ivec2(int(item) * LANES, fastest);
}

// A position-sensitive map is read in vectors once it is repacked, with the bins' channels apart along D.
void aim_lanes(ivec4 cell, int channel_stride) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        int own = OUT_SIZE[C] % LANES == 0 ? cell[C] + lane : min(cell[C] + lane, OUT_SIZE[C] - 1);
        lane_offsets[lane] = CHANNEL_RULE == CHANNEL_BY_BIN && IN_WORDS != 0
                                 ? own * channel_stride + source_channel(0, cell.zw, ivec2(0)) * IN_STRIDE[D]
                                 : source_channel(own, cell.zw, ivec2(0)) * channel_stride;
    }
}

uvec4 load_cell(int number, uint address) {
    if (IN_WORDS != 0) {
        return level_vector(number, address + uint(lane_offsets[0]), IN_WORDS);
    }
    int per_word = elements_per_word(IN_TYPE);
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint at = address + uint(lane_offsets[lane]);
        uint element = loose_element(level_vector(number, at, 1).x, at & 3u, IN_TYPE);
        vector[lane / per_word] = with_element(vector[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    return vector;
}

#endif
