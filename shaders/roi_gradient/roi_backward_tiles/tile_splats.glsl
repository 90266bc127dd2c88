// What the boxes leave on a group's tile, as a list of splats. A splat is a bin: the address of its gradient, and its
// weights. There is a weight for each cell; but an upright bin on a large tile has a quad of weights on up to four
// rows, then those on the columns, which multiply. A maximum has a bit for each of its cells, and the address of its
// winner.

// In the end the teams' sums, and then the results, take the splats' room.
const int COLUMN_QUADS = TILE_COLUMNS / 4, TEAMS = GROUP / TEAM,
          MERGED_QUADS = TILE_ROWS * COLUMN_QUADS * LANES < 4 ? 1 : 4;
const int SPLAT_QUADS = WEIGHS_CELLS != 0 ? TILE_ROWS * COLUMN_QUADS : 1 + COLUMN_QUADS;
const int SUMMED_WEIGHTS = GEOMETRY == BOX_SAMPLES_ROTATED ? TILE_ROWS * TILE_COLUMNS : 4 + TILE_COLUMNS;
const int WEIGHT_QUADS = LISTED_SPLATS * SPLAT_QUADS, STAGED_QUADS = (TEAM + 4) * COLUMN_QUADS;
const int TEAM_QUADS = TEAMS > 1 ? MERGED_QUADS *GROUP / 2 : 0;
const int SUM_QUADS = TEAM_QUADS > STAGED_QUADS ? TEAM_QUADS : STAGED_QUADS;
shared vec4 quads[WEIGHT_QUADS > SUM_QUADS ? WEIGHT_QUADS : SUM_QUADS];
shared uint splat_addresses[LISTED_SPLATS], winner_addresses[INDEX_TYPE != 0 ? LISTED_SPLATS : 1];
shared uint splat_cells[INDEX_TYPE != 0 ? LISTED_SPLATS : 1];

// A listed box's number, the row and the column of its first splat, and its splats in a row; then its splats in all.
shared ivec4 listed[LISTED_BOXES];
shared int splat_counts[LISTED_BOXES];

ivec2 corner;
ivec2 own_bin; // The one that position-sensitive channels hear from.

vec2 span_of_tile(Box box, int axis) {
    return span_around(box, axis, corner, corner + ivec2(TILE_ROWS, TILE_COLUMNS) - 1);
}

// The bins [x, y) along an axis that may weigh on the tile.
ivec2 splats_along(Box box, int axis) {
    vec2 span = span_of_tile(box, axis);
    if (GEOMETRY == BOX_SAMPLES_CENTRED || GEOMETRY == BOX_SAMPLES_ROTATED) {
        span += vec2(0.5, -0.5) * box.bin[axis] / float(max(sample_count(box, axis), 1));
    }
    return bins_within(box, axis, span);
}

void list_box(int slot, int row) {
    if (CHANNEL_RULE == CHANNEL_BY_BIN) {
        listed[slot] = ivec4(row, own_bin, 1);
        return;
    }
    Box box = load_box(row);
    ivec2 ys = splats_along(box, Y), xs = splats_along(box, X);
    ys = WHOLE != 0 ? ys : own_bin_rows(ys);
    listed[slot] = ivec4(row, ys.x, xs.x, xs.y - xs.x);
    splat_counts[slot] = max(ys.y - ys.x, 0) * max(xs.y - xs.x, 0);
}

// The slot of the listed box that has splat `number`, the splat's number within that box, and the splats of all boxes.
ivec3 find_splat(int number, int boxes) {
    if (CHANNEL_RULE == CHANNEL_BY_BIN) {
        return ivec3(min(number, boxes - 1), 0, boxes);
    }
    ivec3 found = ivec3(0);
    for (int slot = 0; slot < boxes; slot++) {
        found.xy = number >= found.z ? ivec2(slot, number - found.z) : found.xy;
        found.z += splat_counts[slot];
    }
    return found;
}

int tile_lines(int axis) {
    return axis == Y ? TILE_ROWS : TILE_COLUMNS;
}

// One splat's weights until they are listed, by lines unless it is rotated; and what their additions lost.
float weights[SUMMED_WEIGHTS], lost_weights[SUMMED_WEIGHTS];

// No more adaptive samples than this along an axis weigh on a cell either. More stated ones need a compensated sum.
const int MOST_PLAIN_SAMPLES = 4;

void add_weight(int at, float weight, int samples) {
    if (samples <= MOST_PLAIN_SAMPLES) {
        weights[at] += weight;
        return;
    }
    ivec2 sum = floatBitsToInt(vec2(weights[at], lost_weights[at]));
    vec2 parts = intBitsToFloat(add_float_partials(sum, float_partial(weight)));
    weights[at] = parts.x;
    lost_weights[at] = parts.y;
}

float share_of_sample(Box box, int axis) {
    return 1.0 / float(max(sample_count(box, axis), 1));
}

void weigh_bin(Box box, int axis, int j) {
    int lines = tile_lines(axis), size = map_size()[axis];
    if (!has_samples()) {
        [[unroll]] for (int i = 0; i < lines; i++) {
            weights[4 * axis + i] = bin_weight(box, axis, j, corner[axis] + i);
        }
        return;
    }
    ivec2 samples = samples_within(box, axis, j, vec2(corner[axis] - 1, corner[axis] + lines));
    for (int t = samples.x; t < samples.y; t++) {
        Taps taps = taps_at(sample_position(box, axis, j, t, size, 0.0), size);
        [[unroll]] for (int i = 0; i < lines; i++) {
            add_weight(4 * axis + i, weight_on(taps, corner[axis] + i) * share_of_sample(box, axis),
                       axis == Y ? SAMPLES_Y : SAMPLES_X);
        }
    }
}

void weigh_turned_bin(Box box, ivec2 bin) {
    ivec2 ys = samples_within(box, Y, bin[Y], span_of_tile(box, Y));
    ivec2 xs = samples_within(box, X, bin[X], span_of_tile(box, X));
    float share = share_of_sample(box, Y) * share_of_sample(box, X);
    [[dont_unroll]] for (ivec2 t = ivec2(ys.x, xs.x); t[Y] < ys.y && t[X] < xs.y;
                         t = t[X] + 1 < xs.y ? t + ivec2(0, 1) : ivec2(t[Y] + 1, xs.x)) {
        Sample four = sample_of(box, bin, t, vec2(0.0), map_size());
        [[unroll]] for (int i = 0; i < SUMMED_WEIGHTS; i++) {
            float down = weight_on(four.y, corner[Y] + i / TILE_COLUMNS) * share;
            add_weight(i, down * weight_on(four.x, corner[X] + i % TILE_COLUMNS), max(SAMPLES_Y, SAMPLES_X));
        }
    }
}

// The lines of the tile that lie in bin j, as bits.
uint lines_in_bin(Box box, int axis, int j) {
    ivec2 lines = clamp(bin_cells(box, axis, j, map_size()[axis]) - corner[axis], 0, tile_lines(axis));
    return (1u << lines.y) - (1u << lines.x);
}

uint cells_in_bin(Box box, ivec2 bin) {
    uint rows = lines_in_bin(box, Y, bin[Y]), columns = lines_in_bin(box, X, bin[X]), cells = 0u;
    [[unroll]] for (int row = 0; row < TILE_ROWS; row++) {
        cells |= (rows >> row & 1u) * columns << row * TILE_COLUMNS;
    }
    return cells;
}

void weigh_splat(Box box, ivec2 bin) {
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        weigh_turned_bin(box, bin);
    } else {
        weigh_bin(box, Y, bin[Y]);
        weigh_bin(box, X, bin[X]);
    }
}

// Lists what find_splat found. A slot without a splat gets no weight, and an address that is safe to load.
void list_splat(int slot, bool exists, ivec2 found) {
    ivec4 visit = listed[found.x];
    uint row = uint(found.y);
    int column = take_digit(row, max(visit.w, 1));
    ivec2 bin = exists ? visit.yz + ivec2(row, column) : ivec2(0);
    splat_addresses[slot] = address_of(SLOT_OUT, visit.x, ivec4(0, 0, bin));
    if (INDEX_TYPE != 0) {
        winner_addresses[slot] = address_of(SLOT_INDEX, visit.x, ivec4(0, 0, bin));
        splat_cells[slot] = exists ? cells_in_bin(load_box(visit.x), bin) : 0u;
        return;
    }
    [[unroll]] for (int i = 0; i < SUMMED_WEIGHTS; i++) {
        weights[i] = lost_weights[i] = 0.0;
    }
    if (exists) {
        weigh_splat(load_box(visit.x), bin);
    }
    bool multiplies = WEIGHS_CELLS != 0 && GEOMETRY != BOX_SAMPLES_ROTATED;
    [[unroll]] for (int quad = 0; quad < SPLAT_QUADS; quad++) {
        int i = 4 * (multiplies ? 1 + quad % COLUMN_QUADS : quad);
        vec4 four = vec4(weights[i], weights[i + 1], weights[i + 2], weights[i + 3]);
        quads[slot * SPLAT_QUADS + quad] = multiplies ? weights[quad / COLUMN_QUADS] * four : four;
    }
}
