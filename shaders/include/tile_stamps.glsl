// What the boxes leave on a group's tile, as a list of stamps. A stamp is a bin of an upright box or a sample of a
// rotated one: the address of its gradient, and weights on the tile's rows and columns, which multiply.

const int ROW_QUADS = (TILE_ROWS + 3) / 4, COLUMN_QUADS = TILE_COLUMNS / 4, STAMP_QUADS = ROW_QUADS + COLUMN_QUADS;

// Stamps that follow each other with the same row weights form a run. The last has this bit in its address.
const uint ENDS_RUN = 1u;
const int LONGEST_RUN = 8;

// The weights give their room to the results in the end.
const int STAMPS_QUADS = LISTED_STAMPS * STAMP_QUADS, STAGED_QUADS = (GROUP + 4) * COLUMN_QUADS;
shared vec4 quads[STAMPS_QUADS > STAGED_QUADS ? STAMPS_QUADS : STAGED_QUADS];
shared uint stamp_addresses[LISTED_STAMPS];

// A listed box's number, the row and the column of its first stamp, and its stamps in a row; then its stamps in all.
shared ivec4 listed[LISTED_BOXES];
shared int stamp_counts[LISTED_BOXES];

ivec2 corner;
ivec2 own_bin; // The one that position-sensitive channels hear from.

// The bins [x, y) along an axis that may weigh on the tile, or a rotated box's samples, counted through all its bins.
ivec2 stamps_along(Box box, int axis) {
    int samples = has_samples() ? max(sample_count(box, axis), 0) : 1;
    float spacing = box.bin[axis] / float(max(samples, 1));
    vec2 span = span_around(box, axis, corner, corner + ivec2(TILE_ROWS, TILE_COLUMNS) - 1);
    if (GEOMETRY == BOX_SAMPLES_CENTRED || GEOMETRY == BOX_SAMPLES_ROTATED) {
        span += vec2(0.5, -0.5) * spacing;
    }
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        return steps_within(box.start[axis], spacing, bin_count(axis) * samples, span);
    }
    ivec2 bins = bins_within(box, axis, span);
    return CHANNEL_RULE == CHANNEL_BY_BIN ? clamp(bins, own_bin[axis], own_bin[axis] + 1) : bins;
}

void list_box(int slot, int row) {
    Box box = load_box(row);
    ivec2 ys = stamps_along(box, Y), xs = stamps_along(box, X);
    listed[slot] = ivec4(row, ys.x, xs.x, xs.y - xs.x);
    stamp_counts[slot] = max(ys.y - ys.x, 0) * max(xs.y - xs.x, 0);
}

// The slot of the listed box that has stamp `number`, the stamp's number within that box, and the stamps of all boxes.
ivec3 find_stamp(int number, int boxes) {
    ivec3 found = ivec3(0);
    for (int slot = 0; slot < boxes; slot++) {
        found.xy = number >= found.z ? ivec2(slot, number - found.z) : found.xy;
        found.z += stamp_counts[slot];
    }
    return found;
}

// By axis, the weights on up to eight lines.
vec4 line_weights[4];

void weigh_taps(int axis, Taps taps, float share) {
    [[unroll]] for (int i = 0; i < (axis == Y ? TILE_ROWS : TILE_COLUMNS); i++) {
        line_weights[2 * axis + i / 4][i % 4] += weight_on(taps, corner[axis] + i) * share;
    }
}

float share_of_sample(Box box, int axis) {
    return 1.0 / float(max(sample_count(box, axis), 1));
}

void weigh_bin(Box box, int axis, int j) {
    int lines = axis == Y ? TILE_ROWS : TILE_COLUMNS, size = map_size()[axis];
    if (!has_samples()) {
        [[unroll]] for (int i = 0; i < lines; i++) {
            line_weights[2 * axis + i / 4][i % 4] = bin_weight(box, axis, j, corner[axis] + i);
        }
        return;
    }
    ivec2 samples = samples_within(box, axis, j, vec2(corner[axis] - 1, corner[axis] + lines));
    for (int t = samples.x; t < samples.y; t++) {
        weigh_taps(axis, taps_at(sample_position(box, axis, j, t, size, 0.0), size), share_of_sample(box, axis));
    }
}

bool on_tile(Taps taps, int axis) {
    return taps.lands && taps.high >= corner[axis] && taps.low < corner[axis] + (axis == Y ? TILE_ROWS : TILE_COLUMNS);
}

// Turns `place` from the sample's into its bin's. False if the sample misses the tile.
bool weigh_turned_sample(Box box, inout ivec2 place) {
    uvec2 bin = uvec2(place);
    ivec2 t = ivec2(take_digit(bin[Y], sample_count(box, Y)), take_digit(bin[X], sample_count(box, X)));
    place = ivec2(bin);
    Sample four = turned_sample(box, place, t, map_size());
    bool hits = on_tile(four.y, Y) && on_tile(four.x, X);
    weigh_taps(Y, four.y, share_of_sample(box, Y));
    weigh_taps(X, four.x, hits ? share_of_sample(box, X) : 0.0);
    return hits;
}

// Lists a stamp that find_stamp found, as one of `count`.
void list_stamp(int slot, int count, ivec2 found) {
    ivec4 visit = listed[found.x];
    Box box = load_box(visit.x);
    uint row = uint(found.y);
    int column = take_digit(row, visit.w);
    ivec2 place = visit.yz + ivec2(row, column);
    [[unroll]] for (int i = 0; i < 4; i++) {
        line_weights[i] = vec4(0.0);
    }
    bool ends = column == visit.w - 1 || (column + 1 & LONGEST_RUN - 1) == 0;
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        ends = weigh_turned_sample(box, place);
    } else {
        weigh_bin(box, Y, place[Y]);
        weigh_bin(box, X, place[X]);
    }
    [[unroll]] for (int i = 0; i < STAMP_QUADS; i++) {
        quads[slot * STAMP_QUADS + i] = line_weights[i < ROW_QUADS ? i : i - ROW_QUADS + 2];
    }
    stamp_addresses[slot] = address_of(SLOT_OUT, visit.x, ivec4(0, 0, place)) | (ends || slot == count - 1 ? ENDS_RUN : 0u);
}
