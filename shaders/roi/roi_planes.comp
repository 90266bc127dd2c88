// Bins of whole cells on small maps. A group holds LANES planes of one image in shared memory, ready to compare or to
// add, while its share of the boxes streams past. An item is one bin of one box.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_records.glsl"
#include "roi/bin_constants.glsl"
#include "running.glsl"
#include "source.glsl"

uint results[LANES];
ivec2 result_indices[LANES];
#include "result_runs.glsl"
#include "roi/bin_doubts.glsl"

// A cell is a 16-byte vector of LANES channels. Maxima hold ranks: a cell that cannot win has the
// least, and -0 equals +0, whose sign is looked up afterwards if the planes hold any -0.
shared uvec4 kept_cells[SHARED_CELLS];
shared uint holds_negative_zero;

int image, first_channel;

uint prepared(uint element) {
    if (REDUCTION != REDUCE_MAX) {
        return element;
    }
    if (is_float(IN_TYPE) && element == SIGN_BIT) {
        atomicOr(holds_negative_zero, 1u);
    }
    return is_float(IN_TYPE) ? uint(candidate(element, 0, false).x) : uint(key_of(element));
}

// The planes' rows are packed, so a position serves as a column.
uvec4 load_cell(int position) {
    ivec4 cell = ivec4(first_channel, 0, 0, position);
    int per_word = elements_per_word(IN_TYPE);
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element = source_element(image, cell + ivec4(lane, 0, 0, 0));
        vector[lane / per_word] = with_element(vector[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    return vector;
}

void keep_cell(int position, uvec4 loaded) {
    int per_word = elements_per_word(IN_TYPE);
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element = prepared(vector_element(loaded, lane, IN_TYPE) & element_mask(IN_TYPE));
        vector[lane / per_word] = with_element(vector[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    kept_cells[position] = vector;
}

void fill_planes() {
    const int IN_FLIGHT = 2;
    int cells = IN_SIZE[H] * IN_SIZE[W];
    for (int first = int(gl_LocalInvocationID.x); first < cells; first += GROUP * IN_FLIGHT) {
        uvec4 loaded[IN_FLIGHT];
        [[unroll]] for (int i = 0; i < IN_FLIGHT; i++) {
            loaded[i] = load_cell(min(first + i * GROUP, cells - 1));
        }
        [[unroll]] for (int i = 0; i < IN_FLIGHT; i++) {
            if (first + i * GROUP < cells) {
                keep_cell(first + i * GROUP, loaded[i]);
            }
        }
    }
}

ivec2 add_cell(ivec2 running, uvec4 vector, int lane, int position) {
    if (REDUCTION != REDUCE_MAX) {
        ivec2 term = running_cell(vector, lane, position);
        return 2 * IN_SIZE[H] > PLAIN_TERMS ? running_add_many(running, term) : running_add(running, term);
    }
    int rank = int(vector_element(vector, lane, IN_TYPE));
    if (INDEX_TYPE == 0) {
        return ivec2(max(running.x, rank), 0);
    }
    rank &= int(element_mask(IN_TYPE));
    return rank > running.x || (rank == running.x && position < running.y) ? ivec2(rank, position) : running;
}

uint result_of(ivec2 running, ivec2 cells) {
    if (REDUCTION != REDUCE_MAX) {
        return running_result(running, bin_counts(cells, cells));
    }
    int rank = running.x & int(element_mask(IN_TYPE));
    return finish_maximum(is_float(IN_TYPE) ? winner_element(ivec2(rank, uint(rank) >> 31)) : element_of_key(rank));
}

void pool_bin(int box_index, ivec2 bin) {
    ivec2 rows = load_edges(box_index, Y, bin[Y]), columns = load_edges(box_index, X, bin[X]), running[LANES];
    ivec2 cells = ivec2(rows.y - rows.x, columns.y - columns.x);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = running_start();
    }
    // Two cells a step. Where a row has only one left, a maximum sees it twice, and a sum gains nothing.
    int first = rows.x * IN_SIZE[W] + columns.x, end = rows.y * IN_SIZE[W] + columns.x;
    for (int x = 0; x < cells[X]; x += 2) {
        bool pair = x + 1 < cells[X];
        // A sum takes each pair of columns on its own, which on most maps is few enough terms to add plainly.
        ivec2 of_pair[LANES];
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            of_pair[lane] = REDUCTION == REDUCE_MAX ? running[lane] : running_start();
        }
        for (int position = first + x; position < end; position += IN_SIZE[W]) {
            uvec4 left = kept_cells[position], right = uvec4(REDUCTION == REDUCE_MAX ? left : uvec4(0u));
            if (pair) {
                right = kept_cells[position + 1];
            }
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                of_pair[lane] = add_cell(add_cell(of_pair[lane], left, lane, position), right, lane, position + 1);
            }
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            running[lane] = REDUCTION == REDUCE_MAX ? of_pair[lane] : running_add_many(running[lane], of_pair[lane]);
        }
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = cells[Y] * cells[X] == 0 ? as_result(empty_element()) : result_of(running[lane], cells);
        result_indices[lane] = widen(running[lane].y);
    }
    if (REDUCTION == REDUCE_MAX && is_float(IN_TYPE) && holds_negative_zero != 0u) {
        uint doubts = 0u;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            doubts |= uint((uint(running[lane].x) & element_mask(IN_TYPE)) == 0u) << lane;
        }
        settle_maxima(doubts, image, first_channel, rows, columns, false);
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, IN_SIZE[C] / LANES) * LANES;
    int first_box = take_digit(group, divide_up(BATCH, GROUP_BOXES)) * GROUP_BOXES;
    int boxes = min(GROUP_BOXES, live_boxes() - first_box);
    image = int(group);
    if (boxes <= 0) {
        return;
    }
    if (gl_LocalInvocationID.x == 0u) {
        holds_negative_zero = 0u;
    }
    barrier();
    fill_planes();
    barrier();
    for (uint item = gl_LocalInvocationID.x; item < uint(boxes * BINS_Y * BINS_X); item += uint(GROUP)) {
        uint rest = item;
        ivec4 cell = ivec4(first_channel, 0, 0, take_digit(rest, BINS_X));
        cell[H] = take_digit(rest, BINS_Y);
        int row = first_box + int(rest);
        // A bad box has only empty bins, so with one image its record is seldom needed.
        int box_image = IN_BATCH == 1 && BAD_BITS == EMPTY_BITS ? 0 : load_box(row).image;
        if (max(box_image, 0) != image) {
            continue;
        }
        pool_bin(row, cell.zw);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = box_image < 0 && BAD_BITS != EMPTY_BITS ? as_result(bad_element()) : results[lane];
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            store_from(row, cell + ivec4(lane, 0, 0, 0), lane);
        }
    }
}
