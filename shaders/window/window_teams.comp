// Large windows that overlap little: global and adaptive pooling. A team of invocations shares a window's loads. When
// windows are too few to fill the device, several groups share each one, and a second pass merges their results.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
#include "constants/window_teams.h"
#include "running.glsl"
#include "window/live_images.glsl"
#include "window_geometry.glsl"

SIZE(ROW_LOADS); // The most loads along a window's row, rows in a layer, and loads in all.
SIZE(WINDOW_ROWS);
SIZE(WINDOW_LOADS);
OPTION(CHUNKS); // Groups that share a window.
OPTION(MERGES); // This pass combines the chunks' partial results.
OPTION(LOADS_IN_FLIGHT);
OPTION(MANY_TERMS);     // A member may add more batches than a plain sum allows.
OPTION(UNALIGNED_ROWS); // A row may start or end within a vector.

READS(SLOT_IN, in)
WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)
WRITES(SLOT_EXTRA, chunks)

// The vector, the cell of its first element, and a bit for each element that is in the window.
struct Load {
    uvec4 vector;
    ivec4 cell;
    uint wanted;
};

const int GROUP_ITEMS = GROUP / TEAM, GROUP_OUTPUTS = GROUP_ITEMS * LANES;
const int FAN_IN = 8;

// Within a chunk one word holds a result, unless it has a position. The planner keeps integer sums that short.
const int MERGED_WORDS = REDUCTION == REDUCE_MAX || IN_TYPE > TYPE_BF16 ? 2 : 1;
const int RESULT_WORDS = MERGES != 0 ? MERGED_WORDS : INDEX_TYPE != 0 ? 2 : 1;

// The members' results, by member and then by output. After them comes a flag: the sign of a zero is in doubt.
const int DOUBT_FLAG = GROUP * LANES;
shared int first_words[DOUBT_FLAG + 1], second_words[RESULT_WORDS == 2 ? GROUP * LANES : 1];

ivec2 partials[LANES];
uint zeros_seen = 0u;

void share(int at, ivec2 partial) {
    first_words[at] = partial.x;
    if (RESULT_WORDS == 2) {
        second_words[at] = partial.y;
    }
}

ivec2 shared_partial(int at) {
    return ivec2(first_words[at], RESULT_WORDS == 2 ? second_words[at] : 0);
}

// In any order. Chains of additions are short, so floats need no compensation.
ivec2 add(ivec2 a, ivec2 b) {
    return RESULT_WORDS == 2 ? combine(a, b) : running_add(a, b);
}

// Vectors run across the channels if LANES is above 1, and otherwise along a row.
int vector_cells() {
    return vector_elements(IN_WORDS, IN_TYPE) / LANES;
}

// A window's loads are numbered in row-major order. Those of a row are the aligned vectors that it overlaps.
Load load_part(int image, Window window, uint number, bool exists) {
    ivec4 counts = window.counts.cells, offset = ivec4(0);
    int across = WINDOW_LOADS == ROW_LOADS ? int(number) : take_digit(number, ROW_LOADS);
    if (WINDOW_LOADS != ROW_LOADS) {
        offset[H] = IN_SIZE[D] == 1 ? int(number) : take_digit(number, WINDOW_ROWS);
        offset[D] = IN_SIZE[D] == 1 ? 0 : int(number);
    }
    int count = vector_elements(IN_WORDS, IN_TYPE), skew = 0;
    if (UNALIGNED_ROWS != 0) {
        skew = int(address_of(SLOT_IN, image, window.first + offset) % uint(4 * IN_WORDS)) / type_bytes(IN_TYPE);
    }
    offset[W] = across * vector_cells() - skew;
    Load load = Load(uvec4(neutral_word()), window.first + offset, 0u);
    exists = exists && offset[D] < counts[D] && offset[H] < counts[H] && offset[W] < counts[W];
    uint address = address_of(SLOT_IN, image, load.cell);
    if (exists) {
        uint in_row = ~0u << max(-offset[W], 0) & ~(~0u << min(counts[W] - offset[W], count));
        load.vector = in_vector(address, IN_WORDS, IN_TYPE);
        load.wanted = UNALIGNED_ROWS != 0 ? in_row : ~0u;
    }
    return load;
}

// Element i. A vector that is missing is neutral already, unless it could win an index.
ivec2 term_of(Load load, int i) {
    ivec2 term = running_cell(load.vector, i, position_in_plane(load.cell, IN_SIZE) + (LANES == 1 ? i : 0));
    bool wanted = UNALIGNED_ROWS != 0 ? (load.wanted & 1u << i) != 0u : INDEX_TYPE == 0 || load.wanted != 0u;
    return wanted ? term : running_start();
}

ivec4 output_of(uint item, out int image) {
    return piece_block(item, OUT_SIZE, ivec4(LANES, 1, 1, 1), image);
}

// The elements of a vector along a row are combined first, which keeps the chain of additions short.
ivec2 reduce_lane(Load load, int lane) {
    ivec2 along = term_of(load, lane);
    [[unroll]] for (int i = 1; i < vector_cells(); i++) {
        along = running_add(along, term_of(load, i * LANES + lane));
    }
    return along;
}

// The loads [x, y).
ivec2 loads_of_chunk(int chunk) {
    int length = divide_up(divide_up(WINDOW_LOADS, CHUNKS), TEAM) * TEAM;
    return ivec2(chunk * length, min((chunk + 1) * length, WINDOW_LOADS));
}

void reduce_chunk(int image, ivec4 cell, int chunk, int member) {
    Window window = window_of(cell);
    ivec2 range = loads_of_chunk(chunk);
    for (int first = range.x + member; first < range.y; first += TEAM * LOADS_IN_FLIGHT) {
        Load loads[LOADS_IN_FLIGHT];
        [[unroll]] for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            loads[i] = load_part(image, window, uint(first + i * TEAM), i == 0 || first + i * TEAM < range.y);
            [[unroll]] for (int word = 0; word < max(IN_WORDS, 1); word++) {
                zeros_seen |= negative_zeros(loads[i].vector[word]);
            }
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            ivec2 batch = reduce_lane(loads[0], lane);
            [[unroll]] for (int i = 1; i < LOADS_IN_FLIGHT; i++) {
                batch = running_add(batch, reduce_lane(loads[i], lane));
            }
            partials[lane] =
                MANY_TERMS != 0 ? running_add_many(partials[lane], batch) : running_add(partials[lane], batch);
        }
    }
}

bool watches_zeros() {
    return MERGES == 0 && uses_float_keys();
}

bool is_zero(int key) {
    return (element_of_key(key) & element_mask(IN_TYPE) & MAGNITUDE) == 0u;
}

// Only a member that met -0, and nothing greater than zero, can hold a -0 that wins.
bool zero_is_in_doubt() {
    bool found = false;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        found = found || is_zero(partials[lane].x);
    }
    return found && any_negative_zero(zeros_seen);
}

// Keys under which the first zero wins, with its sign in the lowest bit, unless something is greater than zero.
void rank_zeros(int image, ivec4 cell, int chunk, int member) {
    ivec2 range = loads_of_chunk(chunk);
    int count = vector_elements(IN_WORDS, IN_TYPE);
    [[dont_unroll]] for (int number = range.x + member; number < range.y; number += TEAM) {
        Load load = load_part(image, window_of(cell), uint(number), true);
        [[unroll]] for (int i = 0; i < count; i++) {
            int key = term_of(load, i).x, order = (number - range.x) * count + i;
            int rank = is_zero(key)       ? int(element_of_key(key) >> 31) - 2 * order
                       : key > key_of(0u) ? INT_GREATEST
                                          : INT_LEAST;
            partials[LANES > 1 ? i : 0].x = max(partials[LANES > 1 ? i : 0].x, rank);
        }
    }
}

void merge_chunks(int image, ivec4 cell, int member) {
    for (int chunk = member; chunk < CHUNKS; chunk += TEAM) {
        partials[0] = add(partials[0], ivec2(chunks_vector(address_of(SLOT_EXTRA, image * CHUNKS + chunk, cell), 2)));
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

// From a group's result to one that chunks can be merged by. A maximum without a position is placed by its chunk.
ivec2 as_partial(ivec2 result, int chunk) {
    if (RESULT_WORDS == 2 || sums_floats()) {
        return result;
    }
    return uses_keys() ? candidate(element_of_key(result.x) & element_mask(IN_TYPE), chunk, false) : widen(result.x);
}

void store_output(int image, ivec4 cell, int chunk, ivec2 partial) {
    if (CHUNKS > 1 && MERGES == 0) {
        chunks_store_vector(address_of(SLOT_EXTRA, image * CHUNKS + chunk, cell), 2, uvec4(partial, 0u, 0u));
        return;
    }
    out_store(address_of(SLOT_OUT, image, cell), finish_partial(partial, window_of(cell).counts), OUT_TYPE);
    if (INDEX_TYPE != 0) {
        index_store_index(address_of(SLOT_INDEX, image, cell), index_of(image, cell[C], winner_position(partial)),
                          INDEX_TYPE);
    }
}

// Leaves each of the group's outputs with one result in shared memory. The whole group must call this.
void reduce_group(uint first_item, int chunk, bool ranks_zeros) {
    uint local = gl_LocalInvocationID.x;
    bool items_adjoin = CHANNELS_LAST != 0;
    int own_item = int(items_adjoin ? local % uint(GROUP_ITEMS) : local / uint(TEAM)), image;
    int member = int(items_adjoin ? local / uint(GROUP_ITEMS) : local % uint(TEAM));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        partials[lane] = empty_partial();
    }
    if (first_item + uint(own_item) < live_items) {
        ivec4 cell = output_of(first_item + uint(own_item), image);
        if (MERGES != 0) {
            merge_chunks(image, cell, member);
        } else if (ranks_zeros) {
            rank_zeros(image, cell, chunk, member);
        } else {
            reduce_chunk(image, cell, chunk, member);
        }
    }
    if (watches_zeros() && !ranks_zeros && zero_is_in_doubt()) {
        atomicOr(first_words[DOUBT_FLAG], 1);
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        share((member * GROUP_ITEMS + own_item) * LANES + lane, partials[lane]);
    }
    barrier();
    [[unroll]] for (int members = TEAM; members > 1; members = divide_up(members, FAN_IN)) {
        fold_members(members, divide_up(members, FAN_IN));
        barrier();
    }
}

void pool_items(uint first_item, int chunk, bool ranks_zeros) {
    reduce_group(first_item, chunk, ranks_zeros);
    for (int at = int(gl_LocalInvocationID.x); at < GROUP_OUTPUTS && first_item + uint(at / LANES) < live_items;
         at += GROUP) {
        int image;
        ivec4 cell = output_of(first_item + uint(at / LANES), image) + ivec4(at % LANES, 0, 0, 0);
        ivec2 result = shared_partial(at);
        if (in_region(cell) && (!ranks_zeros || (result.x != INT_LEAST && result.x != INT_GREATEST))) {
            result.x = ranks_zeros ? key_of(uint(result.x) << 31) : result.x;
            store_output(image, cell, chunk, as_partial(result, chunk));
        }
    }
}

void run_group() {
    uint group = group_index();
    int chunk = take_digit(group, MERGES != 0 ? 1 : CHUNKS);
    if (watches_zeros()) {
        if (gl_LocalInvocationID.x == 0u) {
            first_words[DOUBT_FLAG] = 0;
        }
        barrier();
    }
    pool_items(group * uint(GROUP_ITEMS), chunk, false);
    if (watches_zeros() && first_words[DOUBT_FLAG] != 0) {
        barrier();
        pool_items(group * uint(GROUP_ITEMS), chunk, true);
    }
}

void main() {
    run_live_groups();
}
