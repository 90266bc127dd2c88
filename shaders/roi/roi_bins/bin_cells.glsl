// Maxima and averages of a bin's whole cells, for roi_bins.comp. A list is its first cell, and how many it has.

ivec2 running[LANES];

// Float maxima without indices keep the greatest and the least of the elements, taken as integers. Unless the greatest
// is NaN, it wins if it is not negative, and else the least does. That takes half the operations of keys.
bool keeps_extremes() {
    return uses_float_keys();
}

// Float maxima with indices keep a rank that is rotated like a key, so that no NaN exceeds the start's; then twice the
// winner's position, plus its sign.
bool keeps_winners() {
    return REDUCTION == REDUCE_MAX && INDEX_TYPE != 0 && is_float(IN_TYPE);
}

uvec4 batch_vectors[CELLS_AT_ONCE];
int batch_positions[CELLS_AT_ONCE];

// Goes on in row-major order from `cell`, and repeats `last` when it gets there.
void load_batch(inout ivec2 cell, int left, ivec2 last) {
    [[unroll]] for (int i = 0; i < CELLS_AT_ONCE; i++) {
        batch_vectors[i] = load_cell(0, level.origin + uint(cell[Y] * level.stride[Y] + cell[X] * level.stride[X]));
        batch_positions[i] = cell[Y] * IN_SIZE[W] + cell[X];
        cell = cell[X] < last[X] ? cell + ivec2(0, 1) : cell[Y] < last[Y] ? ivec2(cell[Y] + 1, left) : cell;
    }
}

// Only the first `count` cells are new, which matters to sums alone.
void add_batch(int count) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 batch = running_cell(batch_vectors[0], lane, batch_positions[0]);
        [[unroll]] for (int i = 1; i < CELLS_AT_ONCE; i++) {
            uvec4 vector = REDUCTION == REDUCE_MAX || i < count ? batch_vectors[i] : uvec4(0u);
            batch = running_add(batch, running_cell(vector, lane, batch_positions[i]));
        }
        running[lane] = running_add_many(running[lane], batch);
    }
}

void add_extremes() {
    [[unroll]] for (int i = 0; i < CELLS_AT_ONCE * LANES; i++) {
        int lane = i % LANES, element = int(vector_element(batch_vectors[i / LANES], lane, IN_TYPE));
        running[lane] = ivec2(max(running[lane].x, element), min(running[lane].y, element));
    }
}

void add_winners() {
    [[unroll]] for (int i = 0; i < CELLS_AT_ONCE * LANES; i++) {
        int lane = i % LANES;
        uint element = vector_element(batch_vectors[i / LANES], lane, IN_TYPE) & element_mask(IN_TYPE);
        int sign = int(element) >> 31, rank = int(flip_negative(element) + key_rotation()) - sign;
        running[lane] = rank > running[lane].x ? ivec2(rank, 2 * batch_positions[i / LANES] - sign) : running[lane];
    }
}

// Among the doubts, it says that some of them are due to a NaN.
const uint MET_NAN = SIGN_BIT;

// Returns the lanes that met a NaN without a sign, or whose zero's sign is in doubt.
uint finish_extremes() {
    uint doubts = 0u;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uvec2 extremes = uvec2(running[lane]) & element_mask(IN_TYPE);
        results[lane] = running[lane].x >= 0 ? extremes.x : min(extremes.y, start_element());
        doubts |= int(extremes.x) > int(infinity_of(IN_TYPE)) ? MET_NAN | 1u << lane : 0u;
        doubts |= uint(extremes == uvec2(0u, SIGN_BIT)) << lane;
    }
    return doubts;
}

// Returns the lanes that settle_maxima must see, like pool_windows.
uint pool_cells(ivec2 rows, ivec2 columns) {
    ivec2 no_winner = ivec2(start_rank() + int(key_rotation()), -1);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = keeps_extremes()  ? ivec2(INT_LEAST, INT_GREATEST)
                        : keeps_winners() ? no_winner
                                          : running_start();
    }
    ivec2 cells = ivec2(rows.y, columns.y), cell = ivec2(rows.x, columns.x), last = cell + cells - 1;
    load_batch(cell, columns.x, last);
    for (int left = cells[Y] * cells[X]; left > 0; left -= CELLS_AT_ONCE) {
        if (keeps_extremes()) {
            add_extremes();
        } else if (keeps_winners()) {
            add_winners();
        } else {
            add_batch(left);
        }
        [[dont_flatten]] if (left > CELLS_AT_ONCE) {
            load_batch(cell, columns.x, last);
        }
    }
    if (keeps_extremes()) {
        return finish_extremes();
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (keeps_winners()) {
            running[lane].x = running[lane].y == -1 ? INT_LEAST : running[lane].x - int(key_rotation());
        }
        results[lane] = running_result(running[lane], bin_counts(cells, cells));
        result_indices[lane] = widen(winner_position(running[lane]));
    }
    return 0u;
}

// Maxima skip every NaN, but under MAX_FIRST_CELL one in the first cell stays.
void keep_first_nans(ivec2 cell) {
    uvec4 vector = load_cell(0, level.origin + uint(cell[Y] * level.stride[Y] + cell[X] * level.stride[X]));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint first = vector_element(vector, lane, IN_TYPE);
        first = (WINDOW_SIDE > 1 ? element_of_prepared_key(int(first)) : first) & element_mask(IN_TYPE);
        results[lane] = rank_of(first, IN_TYPE) == NAN_RANK ? first : results[lane];
    }
}
