// The weighted cells of a tile's bins, found once for each row and column of bins. Bilinear samples are separable, so a
// bin is the product of two lists of weighted cells, in which samples that share a cell share an entry.

const int LISTS = TILE_ROWS + TILE_COLUMNS;

shared int first_cells[LISTS];
// Samples add their weights in fixed point, so that their order does not matter.
shared int weights[LIST_ROOM > 0 ? LIST_ROOM : 1];
// Stated samples may lie far apart, so their lists name each cell. An adaptive list's cells are neighbours.
const bool NAMES_CELLS = SAMPLES_Y != 0 && SAMPLES_X != 0;
shared int cells[NAMES_CELLS && LIST_ROOM > 0 ? LIST_ROOM : 1];
shared uint longest[2]; // As int, it could get the stride of the push constants' pairs, which is invalid here.

const float WEIGHT_ONE = 1073741824.0;

int list_of(int axis, ivec4 result) {
    return axis * TILE_ROWS + result[H + axis] - result_cell(tile_corner)[H + axis];
}

int list_room(int axis) {
    int samples = clamp(sample_count(box, axis), 1, LIST_ROOM + 1);
    return NAMES_CELLS ? max(2 * samples, samples + 2) : samples + 2;
}

int list_start(int list) {
    return min(list, TILE_ROWS) * list_room(Y) + max(list - TILE_ROWS, 0) * list_room(X);
}

void clear_lists() {
    for (int i = int(gl_LocalInvocationID.x); i < LIST_ROOM; i += GROUP) {
        weights[i] = 0;
        if (NAMES_CELLS) {
            cells[i] = 0;
        }
    }
    if (gl_LocalInvocationID.x < 2u) {
        longest[gl_LocalInvocationID.x] = 0u;
    }
}

void add_weight(int list, int entry, int cell, float weight) {
    if (weight > 0.0) {
        atomicAdd(weights[list_start(list) + entry], max(int(weight), 1));
        atomicMax(longest[int(list >= TILE_ROWS)], uint(entry + 1));
        if (NAMES_CELLS) {
            atomicMax(cells[list_start(list) + entry], cell);
        }
    }
}

void list_bin(int list, int t) {
    bool across = list >= TILE_ROWS;
    ivec4 result = result_cell(tile_corner);
    int j = across ? result[W] + list - TILE_ROWS : result[H] + list, size = across ? IN_SIZE[W] : IN_SIZE[H];
    if (uint(j) >= uint(across ? OUT_SIZE[W] : OUT_SIZE[H])) {
        return;
    }
    Box along = along_axis(box, across);
    int count = sample_count(along, Y);
    int first = clamp(to_int(floor(sample_position(along, Y, j, 0, size, 0.0))), 0, size - 1);
    if (t == 0) {
        first_cells[list] = first;
    }
    Taps two = taps_at(sample_position(along, Y, j, t, size, 0.0), size);
    if (two.lands) {
        bool apart = NAMES_CELLS && !(along.bin[Y] >= 0.0 && along.bin[Y] <= float(count));
        float share = WEIGHT_ONE / float(count);
        add_weight(list, apart ? 2 * t : two.low - first, two.low, (1.0 - two.fraction) * share);
        add_weight(list, apart ? 2 * t + 1 : two.high - first, two.high, two.fraction * share);
    }
}

// The whole group calls this. It returns the most taps of a bin.
ivec2 list_bins() {
    ivec2 samples = ivec2(sample_count(box, Y), sample_count(box, X));
    bool has_bins = box.image >= 0 && min(samples[Y], samples[X]) > 0;
    has_lists = LIST_ROOM > 0 && list_start(LISTS) <= LIST_ROOM;
    if (has_bins && has_lists) {
        int down = TILE_ROWS * samples[Y];
        for (int i = int(gl_LocalInvocationID.x); i < down + TILE_COLUMNS * samples[X]; i += GROUP) {
            uint list = uint(i < down ? i : i - down + TILE_ROWS * samples[X]);
            int t = take_digit(list, i < down ? samples[Y] : samples[X]);
            list_bin(int(list), t);
        }
    }
    barrier();
    return has_lists ? ivec2(longest[Y], longest[X]) : 2 * min(samples, 32768);
}

uvec4 sum_lists(ivec4 result, Team team) {
    ivec2 lists = ivec2(list_of(Y, result), list_of(X, result)), taps = ivec2(longest[Y], longest[X]);
    ivec2 start = ivec2(list_start(lists[Y]), list_start(lists[X])),
          first = ivec2(first_cells[lists[Y]], first_cells[lists[X]]);
    uvec4 total = uvec4(0u);
    ivec4 lost = ivec4(0);
    for (int y = team.member[Y]; y < taps[Y]; y += team.size[Y] * BATCH_ROWS) {
        int rows[BATCH_ROWS];
        float row_weights[BATCH_ROWS];
        [[unroll]] for (int i = 0; i < BATCH_ROWS; i++) {
            int tap = y + i * team.size[Y], entry = start[Y] + min(tap, taps[Y] - 1);
            rows[i] = NAMES_CELLS ? cells[entry] : first[Y] + tap;
            row_weights[i] = tap < taps[Y] ? float(weights[entry]) * (1.0 / WEIGHT_ONE / WEIGHT_ONE) : 0.0;
        }
        vec4 sum = vec4(0.0);
        for (int x = team.member[X]; x < taps[X]; x += team.size[X]) {
            int column = NAMES_CELLS ? cells[start[X] + x] : first[X] + x;
            float weight = float(weights[start[X] + x]);
            // A cell without weight is not fetched: it may be infinite, or lie off the map.
            vec4 pixels[BATCH_ROWS];
            [[unroll]] for (int i = 0; i < BATCH_ROWS; i++) {
                pixels[i] = vec4(0.0);
                if (weight * row_weights[i] != 0.0) {
                    pixels[i] = load_pixel(box.image, result[C], ivec2(rows[i], column));
                }
            }
            [[unroll]] for (int i = 0; i < BATCH_ROWS; i++) {
                sum += weight * row_weights[i] * pixels[i];
            }
        }
        accumulate(total, lost, floatBitsToUint(sum), team.has_many_terms);
    }
    return total;
}
