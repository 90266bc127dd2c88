// A bin's maximum from the prepared maxima of windows, for roi_bins.comp. Windows may overlap, so one in each corner
// covers a bin up to twice their size.

// A lane's running maximum has noise in its spare bits.
int best[LANES];

void add_window(uint address, bool first) {
    uvec4 vector = load_cell(0, address);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        int key = int(vector_element(vector, lane, IN_TYPE));
        best[lane] = first ? key : max(best[lane], key);
    }
}

// `last` is how many bytes the last window lies from the first along each axis, and `side` how many a window spans.
void add_all_windows(uint address, ivec2 last, ivec2 side) {
    for (int y = 0; y < last[Y] + side[Y]; y += side[Y]) {
        uint row = address + uint(min(y, last[Y]));
        for (int x = 0; x < last[X] + side[X]; x += 3 * side[X]) {
            [[unroll]] for (int k = 0; k < 3; k++) {
                add_window(row + uint(min(x + k * side[X], last[X])), false);
            }
        }
    }
}

// Turns `best` into `results`. Returns the lanes that met a -0, and must settle which zero came first.
uint finish_keys() {
    uint unit = 1u << spare_bits(IN_TYPE), nearest_zero = ~0u, doubts = 0u;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        nearest_zero = min(nearest_zero, uint(best[lane]) + unit);
        results[lane] = finish_maximum(element_of_prepared_key(best[lane]));
    }
    [[dont_flatten]] if (is_float(IN_TYPE) && nearest_zero < 2u * unit) {
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            doubts |= uint(uint(best[lane]) < unit) << lane;
            results[lane] = finish_maximum(swap_zeros(element_of_prepared_key(best[lane])));
        }
    }
    return doubts;
}

// Adds to a list where its first window lies among the prepared ones, and how far its last lies from that.
ivec4 with_windows(ivec2 cells, bool across) {
    int side = clamp(cells.y, 1, WINDOW_SIDE), stride = across ? level.stride[X] : level.stride[Y];
    int table = (side - 1) * (across ? 1 : WINDOW_SIDE) * IMAGE_STRIDE[SLOT_IN];
    int first = (across ? 0 : int(level.origin)) + table + (cells.y == 0 ? 0 : cells.x * stride);
    return ivec4(cells, first, max(cells.y - side, 0) * stride);
}

uint pool_windows(ivec4 rows, ivec4 columns) {
    uint at = uint(rows.z + columns.z);
    ivec2 last = ivec2(rows.w, columns.w);
    add_window(at, true);
    add_window(at + uint(last[X]), false);
    add_window(at + uint(last[Y]), false);
    add_window(at + uint(last[Y] + last[X]), false);
    if (max(rows.y, columns.y) > 2 * WINDOW_SIDE) {
        add_all_windows(at, last, WINDOW_SIDE * level.stride);
    }
    return finish_keys();
}
