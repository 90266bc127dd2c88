// Pyramids of maxima over small planes, channels last. An invocation holds a whole column of words in registers, so a
// group can take a full cache line of each cell, which would not fit shared memory. Only a few rows at a time pass
// through there, for the windows to widen along them. Each slice widens the one before it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "running.glsl"
#include "source.glsl"

#include "packed_keys.glsl"

WINDOW_SLICE_CONSTANTS
WINDOW_PLANE_CONSTANTS
#include "slices.glsl"

const int HEIGHT = IN_SIZE_FIXED_2, WIDTH = IN_SIZE_FIXED_3;

// Two bands of HELD_ROWS rows take turns, so one barrier serves for each. After them comes a flag: the group holds -0.
const int BAND_WORDS = HELD_ROWS * GROUP, ZERO_FLAG = 2 * BAND_WORDS;
shared uint bands[ZERO_FLAG + 1];
int turn = 0;

uint column[HEIGHT];
int image;
ivec4 top;
bool is_spare; // Past the last channel, which it reads again.

uint keys_of(uint word) {
    return LANES == 1 ? uint(key_of(word)) ^ SIGN_BIT : packed_keys(word);
}

uint elements_of(uint keys) {
    return LANES == 1 ? element_of_key(int(keys ^ SIGN_BIT)) : packed_elements(keys);
}

// A window that gains `before` and `after` cells is the maximum of a few narrower ones, which each cover `covered`.
int tap_count(int before, int after, int covered) {
    return divide_up(before + after, covered) + 1;
}

int tap_distance(int tap, int before, int after, int covered) {
    return min(tap * covered - before, after);
}

uvec4 greater_lanes(uvec4 greatest, uint keys, bool first) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint key = LANES == 1 ? keys : keys & lanes_up_to(lane);
        greatest[lane] = first ? key : max(greatest[lane], key);
    }
    return greatest;
}

uint joined_lanes(uvec4 lanes) {
    [[unroll]] for (int lane = 1; lane < LANES; lane++) {
        lanes.x = with_lane(lanes.x, lane, lanes[lane]);
    }
    return lanes.x;
}

void load_column() {
    uint zeros_seen = 0u;
    [[unroll]] for (int y = 0; y < HEIGHT; y++) {
        uint address = address_of(SLOT_IN, image, top + ivec4(0, 0, y, 0));
        uint word = LANES == 1 ? in_element(address, IN_TYPE) : in_word(address);
        column[y] = keys_of(word);
        zeros_seen |= negative_zeros(LANES == 1 ? word >> spare_bits(IN_TYPE) : word);
    }
    if (any_negative_zero(zeros_seen)) {
        bands[ZERO_FLAG] = 1u;
    }
}

void widen_down(int before, int after, int covered) {
    uint narrow[HEIGHT];
    [[unroll]] for (int y = 0; y < HEIGHT; y++) {
        narrow[y] = column[y];
    }
    [[unroll]] for (int y = 0; y < HEIGHT; y++) {
        uvec4 greatest = uvec4(0u);
        [[unroll]] for (int tap = 0; tap < tap_count(before, after, covered); tap++) {
            int row = min(max(y + tap_distance(tap, before, after, covered), 0), HEIGHT - 1);
            greatest = greater_lanes(greatest, narrow[row], tap == 0);
        }
        column[y] = joined_lanes(greatest);
    }
}

// Of row i of those that an invocation shares in a turn, where the invocation is `distance` cells from this one.
int band_place(int i, int distance) {
    int local = int(gl_LocalInvocationID.x) + (clamp(top[W] + distance, 0, WIDTH - 1) - top[W]) * UNITS;
    return turn * BAND_WORDS + i * GROUP + (distance == 0 ? int(gl_LocalInvocationID.x) : local);
}

// The whole group must call this, for the rows [first, end).
void widen_across(int first, int end, int before, int after, int covered) {
    [[unroll]] for (int i = first; i < end; i++) {
        bands[band_place(i - first, 0)] = column[i];
    }
    barrier();
    [[unroll]] for (int i = first; i < end; i++) {
        uvec4 greatest = uvec4(0u);
        [[unroll]] for (int tap = 0; tap < tap_count(before, after, covered); tap++) {
            int distance = tap_distance(tap, before, after, covered);
            greatest =
                greater_lanes(greatest, distance == 0 ? column[i] : bands[band_place(i - first, distance)], tap == 0);
        }
        column[i] = joined_lanes(greatest);
    }
    turn = 1 - turn;
}

void store_row(int slice, int y) {
    if (!is_spare) {
        out_store(address_of(SLOT_OUT, image, top + ivec4(SLICE_CHANNEL[slice], 0, y, 0)), elements_of(column[y]),
                  LANES == 1 ? OUT_TYPE : TYPE_I32);
    }
}

void pool_slice(int slice) {
    ivec4 had = reach_of(slice - 1), gained = reach_of(slice) - had;
    if (gained.z + gained.w > 0) {
        widen_down(gained.z, gained.w, had.z + had.w + 1);
    }
    [[unroll]] for (int first = 0; first < HEIGHT; first += HELD_ROWS) {
        int end = min(first + HELD_ROWS, HEIGHT);
        if (gained.x + gained.y > 0) {
            widen_across(first, end, gained.x, gained.y, had.x + had.y + 1);
        }
        [[unroll]] for (int y = first; y < end; y++) {
            store_row(slice, y);
        }
    }
}

// Reads the invocation's outputs back, to find those that came out as +0.
void settle_zeros() {
    memoryBarrierBuffer();
    for (uint number = 0u; number < uint(SLICES * HEIGHT * LANES); number++) {
        uint slice = number;
        int channel = take_digit(slice, LANES), y = take_digit(slice, HEIGHT);
        ivec4 cell = top + ivec4(channel, 0, y, 0);
        if (out_element(address_of(SLOT_OUT, image, cell + ivec4(SLICE_CHANNEL[slice], 0, 0, 0)), OUT_TYPE) == 0u) {
            settle_zero(image, cell, int(slice));
        }
    }
}

void main() {
    uint group = group_index(), local = gl_LocalInvocationID.x;
    if (group >= push.items) {
        return;
    }
    int slab = take_digit(group, divide_up(IN_SIZE[C], UNITS * LANES));
    top = ivec4((slab * UNITS + int(local % uint(UNITS))) * LANES, 0, 0, local / uint(UNITS));
    is_spare = IN_SIZE[C] % (UNITS * LANES) != 0 && top[C] >= IN_SIZE[C];
    top[C] = is_spare ? IN_SIZE[C] - LANES : top[C];
    image = push.begin[0] + int(group);
    if (local == 0u) {
        bands[ZERO_FLAG] = 0u;
    }
    barrier();
    load_column();
    [[unroll]] for (int slice = 0; slice < SLICES; slice++) {
        pool_slice(slice);
    }
    barrier();
    if (is_float(IN_TYPE) && bands[ZERO_FLAG] != 0u && !is_spare) {
        settle_zeros();
    }
}
