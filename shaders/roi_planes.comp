// Bins of whole cells on small maps. A group holds LANES planes of one image in shared memory, ready to compare or to
// add, while its share of the boxes streams past. An item is one bin of one box.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_PLANE_CONSTANTS

uint results[LANES];
ivec2 result_indices[LANES];
#include "bin_redo.glsl"
#include "result_runs.glsl"

// A cell is a 16-byte piece of LANES channels, or a word for one. Maxima hold ranks: a cell that cannot win has the
// least, and -0 equals +0, whose sign is looked up afterwards if the planes hold any -0.
shared uvec4 wide_cells[LANES > 1 ? PLANE_CELLS : 1];
shared uint narrow_cells[LANES > 1 ? 1 : PLANE_CELLS];
shared bool holds_negative_zero;

int image, first_channel;

uint prepared(uint element) {
    if (REDUCTION != REDUCE_MAX) {
        return element;
    }
    if (is_float(IN_TYPE) && element == SIGN_BIT) {
        holds_negative_zero = true;
    }
    return is_float(IN_TYPE) ? uint(candidate(element, 0, false).x) : uint(key_of(element));
}

void fill_planes() {
    int per_word = elements_per_word(IN_TYPE);
    for (uint position = gl_LocalInvocationID.x; position < uint(IN_SIZE[H] * IN_SIZE[W]); position += uint(GROUP)) {
        ivec4 cell = cell_at_position(first_channel, int(position), IN_SIZE);
        uvec4 loaded = IN_WORDS != 0 ? in_piece(address_of(SLOT_IN, image, cell), IN_WORDS) : uvec4(0u),
              piece = uvec4(0u);
        uint elements[LANES];
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            elements[lane] = IN_WORDS != 0 ? piece_element(loaded, lane, IN_TYPE) & element_mask(IN_TYPE)
                                           : source_element(image, cell + ivec4(lane, 0, 0, 0));
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            piece[lane / per_word] =
                with_element(piece[lane / per_word], lane % per_word, prepared(elements[lane]), IN_TYPE);
        }
        if (LANES > 1) {
            wide_cells[position] = piece;
        } else {
            narrow_cells[position] = piece.x;
        }
    }
}

ivec2 add_cell(ivec2 running, uvec4 piece, int lane, int position) {
    if (REDUCTION != REDUCE_MAX) {
        return running_add(running, running_cell(piece, lane, position));
    }
    int rank = int(piece_element(piece, lane, IN_TYPE));
    if (INDEX_TYPE == 0) {
        return ivec2(max(running.x, rank), 0);
    }
    rank &= int(element_mask(IN_TYPE));
    return rank > running.x ? ivec2(rank, position) : running;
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
    // One loop, so that invocations whose bins differ in shape still finish together.
    int position = rows.x * IN_SIZE[W] + columns.x, row_end = position + cells[X];
    [[dont_unroll]] for (int left = cells[Y] * cells[X]; left > 0; left--) {
        uvec4 piece = LANES > 1 ? wide_cells[position] : uvec4(narrow_cells[position]);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            running[lane] = add_cell(running[lane], piece, lane, position);
        }
        if (++position == row_end) {
            row_end += IN_SIZE[W];
            position = row_end - cells[X];
        }
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = cells[Y] * cells[X] == 0 ? as_result(empty_element()) : result_of(running[lane], cells);
        result_indices[lane] = widen(running[lane].y);
    }
    if (REDUCTION == REDUCE_MAX && is_float(IN_TYPE) && holds_negative_zero) {
        uint doubts = 0u;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            doubts |= uint((uint(running[lane].x) & element_mask(IN_TYPE)) == 0u) << lane;
        }
        redo_lanes(doubts, image, first_channel, 1, rows, columns);
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, IN_SIZE[C] / LANES) * LANES;
    int share = take_digit(group, SHARES), share_boxes = divide_up(live_boxes(), SHARES);
    int first_box = share * share_boxes, boxes = min(share_boxes, live_boxes() - first_box);
    image = int(group);
    if (boxes <= 0) {
        return;
    }
    if (gl_LocalInvocationID.x == 0u) {
        holds_negative_zero = false;
    }
    barrier();
    fill_planes();
    barrier();
    int bins = CHANNEL_RULE == CHANNEL_BY_BIN ? 1 : OUT_SIZE[H] * OUT_SIZE[W];
    for (uint item = gl_LocalInvocationID.x; item < uint(boxes * bins); item += uint(GROUP)) {
        uint box_offset = item;
        int bin = take_digit(box_offset, bins), row = first_box + int(box_offset);
        // A position-sensitive channel's number is its output's place in the row.
        uint place = uint(CHANNEL_RULE == CHANNEL_BY_BIN ? first_channel : bin);
        ivec4 cell = ivec4(first_channel, 0, 0, take_digit(place, OUT_SIZE[W]));
        cell[H] = CHANNEL_RULE == CHANNEL_BY_BIN ? take_digit(place, OUT_SIZE[H]) : int(place);
        cell[C] = CHANNEL_RULE == CHANNEL_BY_BIN ? int(place) : first_channel;
        int box_image = load_box(row).image;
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
