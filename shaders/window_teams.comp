// Large windows that overlap little: global and adaptive pooling. A team of invocations shares a window's loads. When
// windows are too few to fill the device, several groups share each one, and a second pass merges their results.
// Pieces run across the channels if LANES is above 1; otherwise they are the aligned pieces that a row overlaps.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "running.glsl"

WINDOW_TEAM_CONSTANTS

READS(SLOT_IN, in)
WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)
WRITES(SLOT_EXTRA, chunks)

const int GROUP_ITEMS = GROUP / TEAM, GROUP_OUTPUTS = GROUP_ITEMS * LANES;
const int FAN_IN = 8;

// The members' partial results, by member and then by output.
shared int first_words[GROUP * LANES], second_words[REDUCTION == REDUCE_MAX || IN_TYPE > TYPE_BF16 ? GROUP *LANES : 1];

ivec2 partials[LANES];

void share(int at, ivec2 partial) {
    first_words[at] = partial.x;
    if (!sums_floats()) {
        second_words[at] = partial.y;
    }
}

ivec2 shared_partial(int at) {
    return ivec2(first_words[at], sums_floats() ? 0 : second_words[at]);
}

// No member adds more than 64 terms in a chain, so floats need no compensation.
ivec2 add(ivec2 a, ivec2 b) {
    return sums_floats() ? running_add(a, b) : combine(a, b);
}

ivec4 output_of(uint item, out int image) {
    return piece_cell(item, ivec4(OUT_SIZE[C] / LANES, OUT_SIZE.yzw), image) * ivec4(LANES, 1, 1, 1);
}

// One load: the piece, the cell of its first element, and which of its elements [x, y) are in the window.
struct Load {
    uvec4 piece;
    ivec4 cell;
    ivec2 wanted;
};

Load load_part(int image, Window window, uint number, bool exists) {
    ivec4 counts = window.counts.cells, offset = ivec4(0);
    int across = WINDOW_LOADS == ROW_LOADS ? int(number) : take_digit(number, ROW_LOADS);
    if (WINDOW_LOADS != ROW_LOADS) {
        offset[H] = WINDOW_LOADS == ROW_LOADS * WINDOW_ROWS ? int(number) : take_digit(number, WINDOW_ROWS);
        offset[D] = WINDOW_LOADS == ROW_LOADS * WINDOW_ROWS ? 0 : int(number);
    }
    int count = piece_elements(IN_WORDS, IN_TYPE), skew = 0;
    if (LANES == 1 && IN_WORDS != 0) {
        skew = int(address_of(SLOT_IN, image, window.first + offset) % uint(4 * IN_WORDS)) / type_bytes(IN_TYPE);
    }
    offset[W] = LANES == 1 ? across * count - skew : across;
    exists = exists && offset[D] < counts[D] && offset[H] < counts[H] && offset[W] < counts[W];
    Load load = Load(uvec4(neutral_word()), window.first + offset, ivec2(0));
    uint address = address_of(SLOT_IN, image, load.cell);
    if (exists) {
        load.piece = IN_WORDS == 0 ? element_as_piece(in_word(address), address, IN_TYPE) : in_piece(address, IN_WORDS);
        load.wanted = LANES == 1 ? ivec2(-offset[W], counts[W] - offset[W]) : ivec2(0, LANES);
    }
    return load;
}

// The elements of a piece along a row are combined first, which keeps the chain of additions short.
void add_load(Load load) {
    ivec2 along = empty_partial();
    [[unroll]] for (int i = 0; i < piece_elements(IN_WORDS, IN_TYPE); i++) {
        int lane = LANES == 1 ? 0 : i, position = position_in_plane(load.cell, IN_SIZE) + i - lane;
        ivec2 term = sums_floats()
                         ? running_cell(load.piece, i, 0)
                         : cell_partial(piece_element(load.piece, i, IN_TYPE) & element_mask(IN_TYPE), position, false);
        bool wanted =
            LANES == 1 ? i >= load.wanted.x && i < load.wanted.y : REDUCTION != REDUCE_MAX || load.wanted.y != 0;
        term = wanted ? term : empty_partial();
        if (LANES > 1) {
            partials[lane] = add(partials[lane], term);
        } else {
            along = i == 0 ? term : add(along, term);
        }
    }
    if (LANES == 1) {
        partials[0] = add(partials[0], along);
    }
}

void reduce_chunk(int image, ivec4 cell, int chunk, int member) {
    Window window = window_of(cell);
    int length = divide_up(divide_up(WINDOW_LOADS, CHUNKS), TEAM) * TEAM, end = min((chunk + 1) * length, WINDOW_LOADS);
    for (int first = chunk * length + member; first < end; first += TEAM * LOADS_IN_FLIGHT) {
        Load loads[LOADS_IN_FLIGHT];
        [[unroll]] for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            loads[i] = load_part(image, window, uint(first + i * TEAM), first + i * TEAM < end);
        }
        [[unroll]] for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            add_load(loads[i]);
        }
    }
}

void merge_chunks(int image, ivec4 cell, int member) {
    for (int chunk = member; chunk < CHUNKS; chunk += TEAM) {
        partials[0] = add(partials[0], ivec2(chunks_piece(address_of(SLOT_EXTRA, image * CHUNKS + chunk, cell), 2)));
    }
}

// Folds `members` partial results of each output to `left`.
void fold_members(int members, int left) {
    for (int at = int(gl_LocalInvocationID.x); at < left * GROUP_OUTPUTS; at += GROUP) {
        ivec2 partial = shared_partial(at);
        [[unroll]] for (int i = 1; i < FAN_IN; i++) {
            int other = at + i * left * GROUP_OUTPUTS;
            if (other < members * GROUP_OUTPUTS) {
                partial = add(partial, shared_partial(other));
            }
        }
        share(at, partial);
    }
}

void store_output(int image, ivec4 cell, int chunk, ivec2 partial) {
    if (CHUNKS > 1 && MERGES == 0) {
        chunks_store_piece(address_of(SLOT_EXTRA, image * CHUNKS + chunk, cell), 2, uvec4(partial, 0u, 0u));
        return;
    }
    out_store(address_of(SLOT_OUT, image, cell), finish_partial(partial, window_of(cell).counts), OUT_TYPE);
    if (INDEX_TYPE != 0) {
        index_store_index(address_of(SLOT_INDEX, image, cell), index_of(image, cell[C], winner_position(partial)),
                          INDEX_TYPE);
    }
}

void main() {
    uint group = group_index(), local = gl_LocalInvocationID.x;
    int chunk = take_digit(group, MERGES != 0 ? 1 : CHUNKS), image;
    int own_item = int(CHANNELS_LAST != 0 ? local % uint(GROUP_ITEMS) : local / uint(TEAM));
    int member = int(CHANNELS_LAST != 0 ? local / uint(GROUP_ITEMS) : local % uint(TEAM));
    uint first_item = group * uint(GROUP_ITEMS);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        partials[lane] = empty_partial();
    }
    if (first_item + uint(own_item) < push.items) {
        ivec4 cell = output_of(first_item + uint(own_item), image);
        if (MERGES != 0) {
            merge_chunks(image, cell, member);
        } else {
            reduce_chunk(image, cell, chunk, member);
        }
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        share((member * GROUP_ITEMS + own_item) * LANES + lane, partials[lane]);
    }
    barrier();
    [[unroll]] for (int members = TEAM; members > 1; members = divide_up(members, FAN_IN)) {
        fold_members(members, divide_up(members, FAN_IN));
        barrier();
    }
    for (int at = int(local); at < GROUP_OUTPUTS && first_item + uint(at / LANES) < push.items; at += GROUP) {
        ivec4 cell = output_of(first_item + uint(at / LANES), image) + ivec4(at % LANES, 0, 0, 0);
        store_output(image, cell, chunk, shared_partial(at));
    }
}
