// What the boxes leave on a group's tile, as a list of stamps. A stamp is a bin of an upright box or a sample of a
// rotated one: the address of its gradient, and weights on the tile's rows and columns, which multiply.

// A stamp has a quad of weights on up to four rows, then those on the columns. In the end the results take their room.
const int COLUMN_QUADS = TILE_COLUMNS / 4, STAMP_QUADS = 1 + COLUMN_QUADS;
const int WEIGHT_QUADS = LISTED_STAMPS * STAMP_QUADS, STAGED_QUADS = (GROUP + 4) * COLUMN_QUADS;
shared vec4 quads[WEIGHT_QUADS > STAGED_QUADS ? WEIGHT_QUADS : STAGED_QUADS];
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

int tile_lines(int axis) {
    return axis == Y ? TILE_ROWS : TILE_COLUMNS;
}

// One stamp's weights, until they are listed, and what their additions lost.
float line_weights[4 * STAMP_QUADS], lost_weights[4 * STAMP_QUADS];

// No more adaptive samples than this weigh on a line either. More stated ones need a compensated sum.
const int MOST_PLAIN_SAMPLES = 4;

void weigh_taps(int axis, Taps taps, float share) {
    [[unroll]] for (int i = 0; i < tile_lines(axis); i++) {
        int at = 4 * axis + i;
        float weight = weight_on(taps, corner[axis] + i) * share;
        if ((axis == Y ? SAMPLES_Y : SAMPLES_X) <= MOST_PLAIN_SAMPLES) {
            line_weights[at] += weight;
        } else {
            ivec2 sum = floatBitsToInt(vec2(line_weights[at], lost_weights[at]));
            vec2 parts = intBitsToFloat(add_float_partials(sum, float_partial(weight)));
            line_weights[at] = parts.x;
            lost_weights[at] = parts.y;
        }
    }
}

float share_of_sample(Box box, int axis) {
    return 1.0 / float(max(sample_count(box, axis), 1));
}

void weigh_bin(Box box, int axis, int j) {
    int lines = tile_lines(axis), size = map_size()[axis];
    if (!has_samples()) {
        [[unroll]] for (int i = 0; i < lines; i++) {
            line_weights[4 * axis + i] = bin_weight(box, axis, j, corner[axis] + i);
        }
        return;
    }
    ivec2 samples = samples_within(box, axis, j, vec2(corner[axis] - 1, corner[axis] + lines));
    for (int t = samples.x; t < samples.y; t++) {
        weigh_taps(axis, taps_at(sample_position(box, axis, j, t, size, 0.0), size), share_of_sample(box, axis));
    }
}

// Returns the sample's bin.
ivec2 weigh_turned_sample(Box box, ivec2 place) {
    uvec2 bin = uvec2(place);
    ivec2 t = ivec2(take_digit(bin[Y], sample_count(box, Y)), take_digit(bin[X], sample_count(box, X)));
    Sample four = turned_sample(box, ivec2(bin), t, map_size());
    weigh_taps(Y, four.y, share_of_sample(box, Y));
    weigh_taps(X, four.x, share_of_sample(box, X));
    return ivec2(bin);
}

// Returns the stamp's bin.
ivec2 weigh_stamp(ivec4 visit, int number) {
    Box box = load_box(visit.x);
    uint row = uint(number);
    int column = take_digit(row, visit.w);
    ivec2 place = visit.yz + ivec2(row, column);
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        return weigh_turned_sample(box, place);
    }
    weigh_bin(box, Y, place[Y]);
    weigh_bin(box, X, place[X]);
    return place;
}

// Lists what find_stamp found. A slot without a stamp gets no weight, and an address that is safe to load.
void list_stamp(int slot, bool exists, ivec2 found) {
    [[unroll]] for (int i = 0; i < 4 * STAMP_QUADS; i++) {
        line_weights[i] = lost_weights[i] = 0.0;
    }
    ivec4 visit = listed[found.x];
    ivec2 bin = ivec2(0);
    if (exists) {
        bin = weigh_stamp(visit, found.y);
    }
    stamp_addresses[slot] = address_of(SLOT_OUT, visit.x, ivec4(0, 0, bin));
    [[unroll]] for (int i = 0; i < 4 * STAMP_QUADS; i += 4) {
        quads[slot * STAMP_QUADS + i / 4] =
            vec4(line_weights[i], line_weights[i + 1], line_weights[i + 2], line_weights[i + 3]);
    }
}
