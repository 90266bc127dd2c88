// Windows of stride 1 over small planes, which a group holds whole in shared memory. An invocation takes a row, and
// then a column, into registers, where any window costs three operations a cell (van Herk; Gil and Werman). Each slice
// of a spatial pyramid widens the one before it, so the input is read once.
//
// With channels first a word of the tile is one cell. With channels last it is a word of the tensor, LANES channels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "running.glsl"
#include "source.glsl"

#include "first_zero.glsl"

WINDOW_PLANE_CONSTANTS

WRITES(SLOT_OUT, out)

const int HEIGHT = IN_SIZE_FIXED_2, WIDTH = IN_SIZE_FIXED_3;
const int TILE_WORDS = UNITS * HEIGHT * WIDTH;

shared uint tile[UNITS * HEIGHT * PITCH];
shared bool holds_negative_zero;

int image, first_channel;

// The tile's words, numbered as the tensor's memory orders them.
ivec4 cell_of_word(uint number) {
    int unit = CHANNELS_LAST != 0 ? take_digit(number, UNITS) : 0;
    int x = take_digit(number, WIDTH), y = take_digit(number, HEIGHT);
    return ivec4(first_channel + (unit + int(number)) * LANES, 0, y, x);
}

int place_of_word(int number) {
    int row_words = CHANNELS_LAST != 0 ? WIDTH * UNITS : WIDTH;
    return number + int(uint(number) / uint(row_words)) * (row_words / WIDTH) * (PITCH - WIDTH);
}

// The rows of a plane are packed, and with channels first so are the planes.
uint address_of_word(int slot, int number, int channel_offset) {
    ivec4 cell = ivec4(first_channel + channel_offset, 0, 0, number);
    if (CHANNELS_LAST != 0) {
        cell[C] += int(uint(number) % uint(UNITS)) * LANES;
        cell[W] = int(uint(number) / uint(UNITS));
    }
    return address_of(slot, image, cell);
}

// Tile words that one load or store moves.
int words_per_move() {
    return piece_elements(IN_WORDS, IN_TYPE) / LANES;
}

void fill_tile() {
    uint zeros_seen = 0u;
    [[unroll]] for (int base = 0; base < TILE_WORDS; base += GROUP * words_per_move()) {
        int first = min(base + int(gl_LocalInvocationID.x) * words_per_move(), TILE_WORDS - words_per_move());
        uint address = address_of_word(SLOT_IN, first, 0);
        uvec4 piece =
            IN_WORDS == 0 ? element_as_piece(in_word(address), address, IN_TYPE) : in_piece(address, IN_WORDS);
        [[unroll]] for (int word = 0; word < words_per_move(); word++) {
            uvec4 values = uvec4(0u);
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                values[lane] = uint(running_cell(piece, word * LANES + lane, 0).x);
            }
            zeros_seen |= negative_zeros(piece[word * LANES / elements_per_word(IN_TYPE)]);
            if (base + int(gl_LocalInvocationID.x) * words_per_move() < TILE_WORDS) {
                tile[place_of_word(first + word)] = LANES == 1 ? values.x : pack_elements(values, IN_TYPE);
            }
        }
    }
    if (any_negative_zero(zeros_seen)) {
        holds_negative_zero = true;
    }
}

int value_in(uint word, int lane) {
    return int(LANES == 1 ? word : piece_element(uvec4(word), lane, IN_TYPE));
}

int add(int a, int b) {
    return running_add(ivec2(a, 0), ivec2(b, 0)).x;
}

// Cut the line in runs as long as the window: any window is then the end of one run and the start of the next.
void pool_line(int start, int step, int length, int before, int after) {
    int run = before + after + 1, starts[LONGEST_LINE], ends[LONGEST_LINE];
    uint words[LONGEST_LINE], pooled[LONGEST_LINE];
    [[unroll]] for (int i = 0; i < length; i++) {
        words[i] = tile[start + i * step];
        pooled[i] = 0u;
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        [[unroll]] for (int i = 0; i < length; i++) {
            int j = length - 1 - i, forward = value_in(words[i], lane), backward = value_in(words[j], lane);
            starts[i] = i % run == 0 ? forward : add(starts[max(i - 1, 0)], forward);
            ends[j] = i == 0 || j % run == run - 1 ? backward : add(backward, ends[min(j + 1, length - 1)]);
        }
        [[unroll]] for (int i = 0; i < length; i++) {
            int low = max(i - before, 0), high = min(i + after, length - 1);
            int value = low / run != high / run ? add(ends[low], starts[high])
                        : low % run == 0        ? starts[high]
                                                : ends[low];
            pooled[i] = LANES == 1 ? uint(value) : with_element(pooled[i], lane, uint(value), IN_TYPE);
        }
    }
    [[unroll]] for (int i = 0; i < length; i++) {
        tile[start + i * step] = pooled[i];
    }
}

void pool_lines(bool rows, int before, int after) {
    if (before + after == 0) {
        return;
    }
    int lines = rows ? HEIGHT : WIDTH, column_step = CHANNELS_LAST != 0 ? UNITS : 1, row_step = PITCH * column_step;
    for (uint number = gl_LocalInvocationID.x; number < uint(lines * UNITS); number += uint(GROUP)) {
        uint rest = number;
        int inner = take_digit(rest, CHANNELS_LAST != 0 ? UNITS : lines);
        int line = CHANNELS_LAST != 0 ? int(rest) : inner,
            unit_start = CHANNELS_LAST != 0 ? inner : int(rest) * HEIGHT * PITCH;
        pool_line(unit_start + line * (rows ? row_step : column_step), rows ? column_step : row_step,
                  rows ? WIDTH : HEIGHT, before, after);
    }
    barrier();
}

// Of a window whose maximum is zero.
uint zero_of(ivec4 cell, int slice) {
    ivec2 first = max(cell.zw - ivec2(CELLS_ABOVE[slice], CELLS_LEFT[slice]), 0);
    ivec2 end = min(cell.zw + ivec2(CELLS_BELOW[slice], CELLS_RIGHT[slice]) + 1, IN_SIZE.zw);
    return first_zero(image, cell[C], ivec2(first.x, end.x), ivec2(first.y, end.y));
}

void drain_carefully(int slice) {
    [[dont_unroll]] for (int i = int(gl_LocalInvocationID.x); i < TILE_WORDS * LANES; i += GROUP) {
        ivec4 cell = cell_of_word(uint(i / LANES)) + ivec4(i % LANES, 0, 0, 0);
        ivec2 running = ivec2(value_in(tile[place_of_word(i / LANES)], i % LANES), 0);
        uint element = finish_maximum(is_positive_zero(running) ? zero_of(cell, slice) : element_of_key(running.x));
        out_store(address_of(SLOT_OUT, image, cell + ivec4(SLICE_CHANNEL[slice], 0, 0, 0)), element, OUT_TYPE);
    }
}

uint result_at(int number, int lane) {
    ivec2 running = ivec2(value_in(tile[place_of_word(number)], lane), 0);
    return running_result(running, window_of(cell_of_word(uint(number))).counts);
}

void drain_move(int slice, int first) {
    uint address = address_of_word(SLOT_OUT, first, SLICE_CHANNEL[slice]);
    if (IN_WORDS == 0) {
        out_store(address, result_element(result_at(first, 0)), OUT_TYPE);
        return;
    }
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int word = 0; word < IN_WORDS; word++) {
        uvec4 parts = uvec4(0u);
        [[unroll]] for (int i = 0; i < elements_per_word(IN_TYPE); i++) {
            int element = word * elements_per_word(IN_TYPE) + i;
            parts[i] = result_at(first + element / LANES, element % LANES);
        }
        piece[word] = pack_results(parts);
    }
    out_store_piece(address, IN_WORDS, piece);
}

void drain_tile(int slice) {
    if (uses_keys() && is_float(IN_TYPE) && holds_negative_zero) {
        drain_carefully(slice);
        return;
    }
    for (int first = int(gl_LocalInvocationID.x) * words_per_move(); first < TILE_WORDS;
         first += GROUP * words_per_move()) {
        drain_move(slice, first);
    }
}

ivec4 reach_of(int slice) {
    return slice < 0 ? ivec4(0) : ivec4(CELLS_LEFT[slice], CELLS_RIGHT[slice], CELLS_ABOVE[slice], CELLS_BELOW[slice]);
}

void pool_slice(int slice) {
    if (slice < SLICES) {
        ivec4 growth = reach_of(slice) - reach_of(slice - 1);
        barrier();
        pool_lines(true, growth.x, growth.y);
        pool_lines(false, growth.z, growth.w);
        drain_tile(slice);
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, IN_SIZE[C] / (UNITS * LANES)) * UNITS * LANES;
    image = push.begin[0] + int(group);
    if (gl_LocalInvocationID.x == 0u) {
        holds_negative_zero = false;
    }
    barrier();
    fill_tile();
    // Written out, since every index of the lines depends on the slice, and drivers decline to unroll so large a body.
    pool_slice(0);
    pool_slice(1);
    pool_slice(2);
    pool_slice(3);
}
