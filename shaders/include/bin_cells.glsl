// Maxima and averages of a bin's whole cells, for roi_bins.comp. A list is its first cell, and how many it has.

// Returns the lanes whose zero's sign is in doubt, like pool_windows.
uint pool_cells(ivec2 rows, ivec2 columns) {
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
    uint doubts = 0u;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = running_result(running[lane], bin_counts(cells, cells));
        result_indices[lane] = widen(winner_position(running[lane]));
        doubts |= uint(is_positive_zero(running[lane])) << lane;
    }
    // Keys skip every NaN, but under this rule one in the first cell stays.
    if (REDUCTION == REDUCE_MAX && MAX_RULE == MAX_FIRST_CELL && is_float(IN_TYPE)) {
        uvec4 piece = load_cell(0, level.origin + uint(rows.x * level.stride[Y] + columns.x * level.stride[X]));
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            uint first = piece_element(piece, lane, IN_TYPE) & element_mask(IN_TYPE);
            bool stays = rank_of(first, IN_TYPE) == NAN_RANK;
            results[lane] = stays ? first : results[lane];
            doubts &= ~(uint(stays) << lane);
        }
    }
    return any_negative_zero(zeros_seen) ? doubts : 0u;
}
