// Loading a row of the patch, the cells under a block's windows.
#include "window/shifted_words.glsl"
#include "window/window_walk.glsl"

// The row is one run of memory, which is read in aligned vectors, or else in words that are shifted into place.
// Otherwise each tap is a load of its own: a vector of LANES channels, or one element.
OPTION(ALONG_ROWS);

ivec2 patch_row[PATCH_COLUMNS * LANES];
ivec4 adaptive_taps; // Along an adaptive axis a block is one output, and TAPS are those of the longest window.

// The cells of the input from one of the patch to the next. Dilated windows that share a patch step over some of it.
ivec4 patch_spacing() {
    bool has_columns = BLOCK_COLUMNS > 1 || ALONG_ROWS != 0;
    return ivec4(1, DILATION[D], BLOCK_ROWS > 1 ? 1 : DILATION[H], has_columns ? 1 : DILATION[W]);
}

int tap_spacing(int axis) {
    return DILATION[axis] / patch_spacing()[axis];
}

// Which tap of the block's window `window` a cell of the patch is; -1 for none.
int tap_at(int axis, int window, int cell) {
    int offset = cell - window * STEP[axis], spacing = tap_spacing(axis);
    return offset >= 0 && offset % spacing == 0 && offset / spacing < TAPS[axis] ? offset / spacing : -1;
}

bool is_tap(int axis, int windows, int cell) {
    bool found = tap_spacing(axis) == 1;
    [[unroll]] for (int window = 0; window < (tap_spacing(axis) == 1 ? 0 : windows); window++) {
        found = found || tap_at(axis, window, cell) >= 0;
    }
    return found;
}

// The block's corner times the stride, or where an adaptive window starts.
ivec4 start_patch(ivec4 corner) {
    Window window = window_of(corner);
    adaptive_taps = window.counts.cells;
    return corner * STEP + ADAPTIVE * (window.first - corner);
}

// Whether tap `tap` of the patch is on the input. For most taps the answer is the same in every block, and constant.
bool lands(int axis, int start, int tap, int block_size) {
    if (ADAPTIVE[axis] != 0) {
        return tap < divide_up(IN_SIZE[axis], OUT_SIZE[axis]) || tap < adaptive_taps[axis];
    }
    int offset = tap * patch_spacing()[axis] - PAD_BEFORE[axis];
    int last_start = (OUT_SIZE[axis] - 1) / block_size * block_size * STEP[axis];
    return (offset >= 0 && last_start + offset < IN_SIZE[axis]) || uint(start + offset) < uint(IN_SIZE[axis]);
}

bool element_lands(ivec4 start, int element) {
    return lands(W, start[W], element / LANES, BLOCK_COLUMNS);
}

// Of the vector that holds elements [first, first + count) of the row, those before 0 or past its end are not wanted.
uvec4 load_aligned(uint address, int first, int count) {
    int per_word = elements_per_word(IN_TYPE);
    int first_word = max(-first, 0) / per_word, last_word = (min(count, PATCH_COLUMNS * LANES - first) - 1) / per_word;
    return first_word == last_word ? uvec4(in_word(address + uint(4 * first_word))) : in_vector(address, IN_WORDS);
}

uint landing_bits(ivec4 start, int first, int count) {
    uint bits = 0u;
    [[unroll]] for (int i = 0; i < count; i++) {
        bits = with_element(bits, i, element_lands(start, first + i) ? ~0u : 0u, IN_TYPE);
    }
    return bits;
}

// Elements off the input are loaded from its edge and then replaced, so that no branch stands between loads.
uvec4 load_whole_vector(int image, ivec4 start, ivec4 reach, bool row_lands, int first, int count) {
    ivec4 cell = start + reach;
    int last = ALONG_ROWS != 0 ? IN_SIZE[W] - count : IN_SIZE[W] - 1;
    int column = clamp(ALONG_ROWS != 0 ? cell[W] + first : cell[W], 0, last);
    cell.yzw = ivec3(clamp(cell.yz, ivec2(0), IN_SIZE.yz - 1), ALONG_ROWS != 0 ? 0 : column);
    uint address = address_of(SLOT_IN, image, cell) + uint(ALONG_ROWS != 0 ? column * type_bytes(IN_TYPE) : 0);
    bool repeats = edges_repeat_harmlessly();
    bool inside = (repeats || row_lands) && ((repeats && ALONG_ROWS == 0) || element_lands(start, max(first, 0)));
    uvec4 vector = load_aligned(address, first, count);
    return inside ? vector : uvec4(neutral_word());
}

uvec4 load_patch_vector(int image, ivec4 start, ivec4 reach, bool row_lands, int first, int count) {
    reach[W] += ALONG_ROWS != 0 ? 0 : first / LANES * patch_spacing()[W];
    if (IN_WORDS != 0) {
        return load_whole_vector(image, start, reach, row_lands, first, count);
    }
    ivec4 parts = reach * IN_STRIDE;
    uint offset = uint(parts[D] + parts[H] + parts[W] + (ALONG_ROWS != 0 ? first * type_bytes(IN_TYPE) : 0));
    uint base = address_of(SLOT_IN, image, start), last = address_of(SLOT_IN, image, IN_SIZE - 1);
    bool first_lands = row_lands && element_lands(start, first);
    if (ALONG_ROWS == 0) {
        uvec4 element = in_vector(min(base + offset, last), 0, IN_TYPE);
        return first_lands ? element : uvec4(neutral_word());
    }
    count = min(count, PATCH_COLUMNS - first);
    uint word = load_shifted(base, offset, count, last);
    if (count == 1) {
        return uvec4(first_lands ? word : neutral_word());
    }
    uint kept = landing_bits(start, first, count) & (row_lands ? ~0u : 0u);
    return uvec4(word & kept | neutral_word() & ~kept);
}

void load_patch_row(int image, ivec4 start, int layer, int row, bool adds) {
    ivec4 reach = ivec4(0, layer, row, 0) * patch_spacing() - ivec4(0, PAD_BEFORE.yzw);
    bool row_lands = lands(D, start[D], layer, 1) && lands(H, start[H], row, BLOCK_ROWS);
    int count = vector_elements(max(IN_WORDS, ALONG_ROWS), IN_TYPE);
    int skew = ALONG_ROWS != 0 && IN_WORDS != 0 ? (count - PAD_BEFORE[W] % count) % count : 0;
    [[unroll]] for (int first = -skew; first < PATCH_COLUMNS * LANES; first += count) {
        uvec4 vector = load_patch_vector(image, start, reach, row_lands, first, count);
        [[unroll]] for (int i = max(first, 0); i < min(first + count, PATCH_COLUMNS * LANES); i++) {
            if (is_tap(W, BLOCK_COLUMNS, i / LANES)) {
                int place = position_in_plane(ivec4(0, layer, row, i / LANES) * patch_spacing(), IN_SIZE);
                ivec2 value = tap_value(vector, i - first, place, row_lands && element_lands(start, i));
                patch_row[i] = adds ? add_taps(patch_row[i], value) : value;
            }
        }
    }
}
