// A bin's maximum from the prepared maxima of windows. Windows may overlap, so one in each corner covers a bin up to
// twice their size. The includer defines window_keys(at): the piece of the window whose first cell is at `at`.
#include "bin_zeros.glsl"
#include "key_pieces.glsl"

int best[LANES];

// `last` is how far the last window lies from the first, along each axis, in the units of `at`.
void cover_corners(uint at, ivec2 last) {
    start_keys(best, window_keys(at));
    raise_keys(best, window_keys(at + uint(last[X])));
    raise_keys(best, window_keys(at + uint(last[Y])));
    raise_keys(best, window_keys(at + uint(last[Y] + last[X])));
}

// For a bin of any size; `side` is a window's. `best` must have been started.
void cover_rest(uint at, ivec2 last, ivec2 side) {
    for (int y = 0; y < last[Y] + side[Y]; y += side[Y]) {
        uint row = at + uint(min(y, last[Y]));
        for (int x = 0; x < last[X] + side[X]; x += 3 * side[X]) {
            [[unroll]] for (int k = 0; k < 3; k++) {
                raise_keys(best, window_keys(row + uint(min(x + k * side[X], last[X]))));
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
