// Maxima of stride 1, and pyramids of them, channels last. An invocation holds a whole column of a tile's words in
// registers, so a group can take a full cache line of each cell, which would not fit shared memory. Only a few rows at
// a time pass through there, for the windows to widen along them. Each slice widens the one before it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_columns.h"
#include "running.glsl"
#include "slice_constants.glsl"
#include "source.glsl"
#include "window/plane_constants.glsl"
#include "window_geometry.glsl"

#include "window/shifted_words.glsl"
#include "window/window_planes/packed_keys.glsl"

OPTION(TURN_ROWS);         // Rows that pass through shared memory at once.
OPTION(SHIFTS_STORES);     // See column_stores.glsl.
OPTION(CELLS_START_WORDS); // Those of the output, so each slice has one shift.
OPTION(OVERLAP);           // See column_runs.glsl.
#include "window/window_planes/slices.glsl"
#include "window/window_planes/tile_places.glsl"

const int NO_SLICE = -1;
const int MOST_WIDENING_TAPS = 7; // Narrower windows that one step joins in a wider one.

// Two bands of TURN_ROWS rows take turns, so one barrier serves for each. After them comes a flag: the group holds -0.
const int BAND_WORDS = TURN_ROWS * GROUP, ZERO_FLAG = 2 * BAND_WORDS;
shared uint bands[ZERO_FLAG + 1];
int turn = 0;

uint column[HELD_ROWS];
ivec4 top;

uint keys_of(uint word) {
    return LANES == 1 ? uint(key_of(word)) ^ SIGN_BIT : packed_keys(word);
}

uint elements_of(uint keys) {
    return LANES == 1 ? element_of_key(int(keys ^ SIGN_BIT)) : packed_elements(keys);
}

int own_unit() {
    return int(gl_LocalInvocationID.x % uint(UNITS));
}

// Of row i of those that an invocation shares in a turn, where the invocation is `distance` cells from this one.
int band_place(int i, int distance) {
    int local = int(gl_LocalInvocationID.x), x = int(gl_LocalInvocationID.x / uint(UNITS));
    int moved = distance == 0 ? 0 : clamp(x + distance, 0, HELD_COLUMNS - 1) - x;
    return turn * BAND_WORDS + i * GROUP + local + moved * UNITS;
}

#include "window/window_columns/column_runs.glsl"
#include "window/window_columns/column_stores.glsl"
#include "window/window_columns/column_zeros.glsl"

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

uint load_word(int y) {
    // An invocation past the last channel reads that again.
    int channel = runs_are_full() ? top[C] : min(top[C], (IN_SIZE[C] - 1) / LANES * LANES);
    uint base = address_of(SLOT_IN, image, ivec4(channel, top.yzw)), offset = uint(y * IN_STRIDE[H]);
    if (LANES == 1) {
        return in_element(base + offset, IN_TYPE);
    }
    if (IN_WORDS != 0) {
        return in_word(base + offset);
    }
    // The next row lies further on than the next word, so only the last row's load can leave the input.
    bool is_within = y + 1 < HELD_ROWS && IN_STRIDE[H] >= 4;
    return load_shifted(base, offset, LANES, is_within ? ~0u : address_of(SLOT_IN, image, IN_SIZE - 1));
}

void load_column() {
    uint zeros_seen = 0u;
    [[unroll]] for (int y = 0; y < HELD_ROWS; y++) {
        uint word = load_word(y);
        column[y] = keys_of(word);
        zeros_seen |= negative_zeros(LANES == 1 ? word >> spare_bits(IN_TYPE) : word);
    }
    if (any_negative_zero(zeros_seen)) {
        bands[ZERO_FLAG] = 1u;
    }
}

void widen_down(int before, int after, int covered) {
    if (before + after == 0) {
        return;
    }
    uint narrow[HELD_ROWS];
    [[unroll]] for (int y = 0; y < HELD_ROWS; y++) {
        narrow[y] = column[y];
    }
    [[unroll]] for (int y = 0; y < HELD_ROWS; y++) {
        uvec4 greatest = uvec4(0u);
        [[unroll]] for (int tap = 0; tap < tap_count(before, after, covered); tap++) {
            int row = min(max(y + tap_distance(tap, before, after, covered), 0), HELD_ROWS - 1);
            greatest = greater_lanes(greatest, narrow[row], tap == 0);
        }
        column[y] = joined_lanes(greatest);
    }
}

// Puts the rows [first, end) in the next band. The whole group must call this.
void share_rows(int first, int end) {
    turn = 1 - turn;
    [[unroll]] for (int y = first; y < end; y++) {
        bands[band_place(y - first, 0)] = column[y];
    }
    barrier();
}

void widen_shared_rows(int first, int end, int before, int after, int covered) {
    [[unroll]] for (int y = first; y < end; y++) {
        uvec4 greatest = uvec4(0u);
        [[unroll]] for (int tap = 0; tap < tap_count(before, after, covered); tap++) {
            int distance = tap_distance(tap, before, after, covered);
            greatest =
                greater_lanes(greatest, distance == 0 ? column[y] : bands[band_place(y - first, distance)], tap == 0);
        }
        column[y] = joined_lanes(greatest);
    }
}

// Reaches are as reach_of's. Whole words of the `stored` slice leave as soon as they are widened. Shifted ones wait for
// the next widening, which puts them in shared memory anyway.
void widen_tile(int stored, ivec4 had, ivec4 gained) {
    bool shifts = stored != NO_SLICE && SHIFTS_STORES != 0, widens_rows = gained.x + gained.y > 0;
    if (!shifts) {
        widen_down(gained.z, gained.w, had.z + had.w + 1);
    }
    [[unroll]] for (int first = 0; first < HELD_ROWS; first += TURN_ROWS) {
        int end = min(first + TURN_ROWS, HELD_ROWS);
        if (shifts || widens_rows) {
            share_rows(first, end);
        }
        if (shifts) {
            store_shifted_rows(stored, first, end);
        }
        if (widens_rows) {
            widen_shared_rows(first, end, gained.x, gained.y, had.x + had.y + 1);
        }
        if (stored != NO_SLICE && !shifts) {
            store_rows(stored, first, end);
        }
    }
    if (shifts) {
        widen_down(gained.z, gained.w, had.z + had.w + 1);
    }
}

// A window that would take many taps at once grows in several steps.
ivec2 next_gain(ivec2 had, ivec2 wanted) {
    int covered = had.x + had.y + 1;
    ivec2 gain = wanted - had;
    return tap_count(gain.x, gain.y, covered) <= MOST_WIDENING_TAPS ? gain : min(gain, 2 * covered);
}

int reach_sum(ivec4 reach) {
    return reach.x + reach.y + reach.z + reach.w;
}

void pool_slices() {
    ivec4 had = ivec4(0);
    [[unroll]] for (int slice = 0; slice < SLICES; slice++) {
        ivec4 wanted = reach_of(slice);
        [[unroll]] for (int step = 0; step == 0 || reach_sum(had) < reach_sum(wanted); step++) {
            ivec4 gained = ivec4(next_gain(had.xy, wanted.xy), next_gain(had.zw, wanted.zw));
            bool stores = SHIFTS_STORES != 0 ? step == 0 && slice > 0 : reach_sum(had + gained) == reach_sum(wanted);
            widen_tile(stores ? slice - SHIFTS_STORES : NO_SLICE, had, gained);
            had += gained;
        }
    }
    if (SHIFTS_STORES != 0) {
        widen_tile(SLICES - 1, had, ivec4(0));
    }
}

void main() {
    uint group = group_index(), local = gl_LocalInvocationID.x;
    if (group >= push.items) {
        return;
    }
    corner[C] = take_digit(group, run_count()) * RUN_STEP;
    place_in_plane(group, 1);
    image = push.begin[0] + int(group);
    top = corner + ivec4(own_unit() * LANES, 0, 0, local / uint(UNITS));
    if (local == 0u) {
        bands[ZERO_FLAG] = 0u;
    }
    barrier();
    load_column();
    prepare_stores();
    pool_slices();
    barrier();
    if (is_float(IN_TYPE) && bands[ZERO_FLAG] != 0u) {
        settle_zeros();
    }
}
