// Whole cells, and averages of bilinear samples. A group takes one box and a chunk of its channels, and works out the
// bins once. An item is a bin of LANES channels: one piece of each cell if the map has its channels last, and else an
// element from each of LANES planes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_BIN_CONSTANTS

#include "levels.glsl"

#include "bin_taps.glsl"

uint results[LANES];
ivec2 result_indices[LANES];
#include "bin_zeros.glsl"
#include "result_runs.glsl"

const int BINS = BINS_Y * BINS_X, CHUNK_CHANNELS = CHUNK_ITEMS * LANES;

shared uint stage[STAGE_PITCH != 0 ? CHUNK_CHANNELS * STAGE_PITCH : 1];

Box box;
Level level;
int lane_offsets[LANES];
ivec2 running[LANES];

uvec4 load_cell(int number, uint address) {
    if (IN_WORDS != 0) {
        return level_piece(number, address + uint(lane_offsets[0]), IN_WORDS);
    }
    int per_word = elements_per_word(IN_TYPE);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint at = address + uint(lane_offsets[lane]);
        uint element = loose_element(level_piece(number, at, 1).x, at & 3u, IN_TYPE);
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    return piece;
}

void add_weighted(uvec4 piece, float weight, bool many) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 term = float_partial(weight * piece_float(piece, lane, IN_TYPE));
        running[lane] = many ? running_add_many(running[lane], term) : running_add(running[lane], term);
    }
}

bool may_have_many_taps() {
    return SAMPLES_Y * SAMPLES_X == 0 || 4 * SAMPLES_Y * SAMPLES_X > PLAIN_TERMS;
}

void add_many_cells(int number, ivec2 rows, ivec2 columns) {
    for (int i = 0; i < rows.y * columns.y; i++) {
        ivec2 down = taps[rows.x + i / columns.y], across = taps[columns.x + i % columns.y];
        add_weighted(load_cell(number, level.origin + uint(down.x + across.x)),
                     intBitsToFloat(down.y) * intBitsToFloat(across.y), true);
    }
}

// `width` is a constant that divides the columns, so a row's loads are issued together, without a test between them.
void add_rows(int number, ivec2 rows, ivec2 columns, int width) {
    for (int left = columns.x; left < columns.x + columns.y; left += width) {
        uint addresses[MOST_ROW_TAPS];
        float weights[MOST_ROW_TAPS];
        [[unroll]] for (int k = 0; k < width; k++) {
            addresses[k] = level.origin + uint(taps[left + k].x);
            weights[k] = intBitsToFloat(taps[left + k].y);
        }
        for (int row = rows.x; row < rows.x + rows.y; row++) {
            ivec2 down = taps[row];
            uvec4 pieces[MOST_ROW_TAPS];
            [[unroll]] for (int k = 0; k < width; k++) {
                pieces[k] = load_cell(number, addresses[k] + uint(down.x));
            }
            [[unroll]] for (int k = 0; k < width; k++) {
                add_weighted(pieces[k], intBitsToFloat(down.y) * weights[k], false);
            }
        }
    }
}

void add_weighted_cells(int number, ivec2 rows, ivec2 columns) {
    if (may_have_many_taps() && rows.y * columns.y > PLAIN_TERMS) {
        add_many_cells(number, rows, columns);
    } else if (SAMPLES_X == 1) {
        add_rows(number, rows, columns, 2);
    } else if (row_taps(box) == 3) {
        add_rows(number, rows, columns, 3);
    } else {
        add_rows(number, rows, columns, MOST_ROW_TAPS);
    }
}

// A rotated box is not separable, so its items place their own samples.
void add_turned_samples(ivec2 bin) {
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, ivec2(0), level.size - 1));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, ivec2(0), level.size - 1));
    float share = 1.0 / max(float(sample_count(box, Y)) * float(sample_count(box, X)), 1.0);
    for (int ty = ys.x; ty < ys.y; ty++) {
        for (int tx = xs.x; tx < xs.y; tx++) {
            Sample four = turned_sample(box, bin, ivec2(ty, tx), level.size);
            [[unroll]] for (int i = 0; i < 4; i++) {
                ivec2 offsets = corner_cell(four, i) * level.stride;
                uvec4 piece = load_cell(0, level.origin + uint(offsets[Y] + offsets[X]));
                add_weighted(four.y.lands && four.x.lands ? piece : uvec4(0u), corner_weight(four, i) * share,
                             may_have_many_taps());
            }
        }
    }
}

// The loops are built once for each level, so that no load has to choose its buffer.
void pool_samples(ivec2 bin, ivec2 rows, ivec2 columns) {
#ifdef PYRAMID
    [[unroll]] for (int number = 0; number < LEVELS; number++) {
        if (number == level.number) {
            add_weighted_cells(number, rows, columns);
        }
    }
#else
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        add_turned_samples(bin);
    } else {
        add_weighted_cells(0, rows, columns);
    }
#endif
    bool sampleless = sample_count(box, Y) <= 0 || sample_count(box, X) <= 0;
    float instead = element_to_float(sampleless_element(box.samples), OUT_TYPE);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {

        results[lane] = sampleless ? floatBitsToUint(instead) : uint(running[lane].x);
    }
}

void pool_cells(int channel, ivec2 bin, ivec2 rows, ivec2 columns) {
    uint zeros_seen = 0u;
    for (int y = rows.x; y < rows.x + rows.y; y++) {
        for (int x = columns.x; x < columns.x + columns.y; x += 2) {
            bool pair = x + 1 < columns.x + columns.y;
            uint address = level.origin + uint(y * level.stride[Y] + x * level.stride[X]);
            uvec4 pieces[2] = uvec4[](load_cell(0, address), uvec4(0u));
            if (pair) {
                pieces[1] = load_cell(0, address + uint(level.stride[X]));
            }
            [[unroll]] for (int k = 0; k < 2; k++) {
                [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                    if (k == 0 || pair) {
                        running[lane] =
                            running_add_many(running[lane], running_cell(pieces[k], lane, y * IN_SIZE[W] + x + k));
                        zeros_seen |= negative_zeros(pieces[k][lane / elements_per_word(IN_TYPE)]);
                    }
                }
            }
        }
    }
    ivec2 cells = ivec2(rows.y, columns.y);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = rows.y * columns.y == 0 ? as_result(empty_element())
                                                : running_result(running[lane], bin_counts(cells, cells));
        result_indices[lane] = widen(winner_position(running[lane]));
    }
    if (any_negative_zero(zeros_seen)) {
        uint doubts = 0u;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            doubts |= uint(is_positive_zero(running[lane]) && channel + lane < OUT_SIZE[C]) << lane;
        }
        int spacing = CHANNEL_RULE == CHANNEL_BY_BIN ? CHANNEL_GRID_Y * CHANNEL_GRID_X : 1;
        settle_zeros(doubts, box.image, source_channel(channel, bin, ivec2(0)), spacing, rows.xx + ivec2(0, rows.y),
                     columns.xx + ivec2(0, columns.y));
    }
}

void pool_bin(int channel, ivec2 bin) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        int own = OUT_SIZE[C] % LANES == 0 ? channel + lane : min(channel + lane, OUT_SIZE[C] - 1);
        lane_offsets[lane] = source_channel(own, bin, ivec2(0)) * level.channel_stride;
        running[lane] = running_start();
        results[lane] = as_result(bad_element());
        result_indices[lane] = ivec2(-1);
    }
    if (box.image >= 0 && has_samples()) {
        pool_samples(bin, bin_lists[bin[Y]], bin_lists[BINS_Y + bin[X]]);
    } else if (box.image >= 0) {
        pool_cells(channel, bin, bin_lists[bin[Y]], bin_lists[BINS_Y + bin[X]]);
    }
}

// The chunk's outputs are one run of the tensor.
void drain_stage(int row, int first_channel) {
    uint address = address_of(SLOT_OUT, row, ivec4(first_channel, 0, 0, 0));
    int count = min(CHUNK_CHANNELS, OUT_SIZE[C] - first_channel) * BINS,
        per_store = piece_elements(OUT_WORDS, OUT_TYPE);
    for (int first = int(gl_LocalInvocationID.x) * per_store; first < count; first += GROUP * per_store) {
        uvec4 parts = uvec4(0u);
        [[unroll]] for (int i = 0; i < per_store; i++) {
            parts[i] = stage[first + i + int(uint(first + i) / uint(BINS)) * (STAGE_PITCH - BINS)];
        }
        uint at = address + uint(first * type_bytes(OUT_TYPE));
        if (OUT_WORDS == 0) {
            out_store(at, result_element(parts.x), OUT_TYPE);
        } else {
            out_store_piece(at, 1, uvec4(pack_results(parts)));
        }
    }
}

void main() {
    uint group = group_index();
    int chunks = divide_up(OUT_SIZE[C], CHUNK_CHANNELS), boxes = live_boxes();
    if (group >= uint(chunks * boxes)) {
        return;
    }
    // One chunk of every box comes before the next, so that the cache has only that chunk of the map to hold.
    int row = take_digit(group, boxes), first_channel = int(group) * CHUNK_CHANNELS;
    box = load_box(row);
    if (!serves(box)) {
        return;
    }
    level = level_of(box);
    if (GEOMETRY != BOX_SAMPLES_ROTATED) {
        list_bins(box, level);
    }
    for (uint item = gl_LocalInvocationID.x; item < uint(BINS * CHUNK_ITEMS); item += uint(GROUP)) {
        uint rest = item;
        int fastest = take_digit(rest, CHANNELS_LAST != 0 ? CHUNK_ITEMS : BINS);
        int bin = CHANNELS_LAST != 0 ? int(rest) : fastest, own = (CHANNELS_LAST != 0 ? fastest : int(rest)) * LANES;
        ivec4 cell = ivec4(first_channel + own, 0, uint(bin) / uint(BINS_X), uint(bin) % uint(BINS_X));
        if (OUT_SIZE[C] % CHUNK_CHANNELS != 0 && cell[C] >= OUT_SIZE[C]) {
            continue;
        }
        pool_bin(cell[C], cell.zw);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            if (STAGE_PITCH != 0) {
                stage[(own + lane) * STAGE_PITCH + bin] = results[lane];
            } else if (OUT_SIZE[C] % LANES == 0 || cell[C] + lane < OUT_SIZE[C]) {
                store_from(row, cell + ivec4(lane, 0, 0, 0), lane);
            }
        }
    }
    if (STAGE_PITCH != 0) {
        barrier();
        drain_stage(row, first_channel);
    }
}
