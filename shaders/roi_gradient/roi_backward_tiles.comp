// The gradient of any bins. A group owns a tile of the gradient, and lists what the boxes splat on it, in order.
// An invocation keeps the whole tile, for LANES channels, in registers, so all read the same weights, and adding a
// splat takes no branch. A team covers the group's channels; if there are several, they take the splats in turn.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi_gradient/bin_gradients.glsl"
#include "roi_gradient/box_gradient.glsl"
#include "roi_gradient/compaction.glsl"

#include "roi_gradient/roi_backward_tiles/tile_splats.glsl"

const int ROW_SUMS = TILE_COLUMNS * LANES, SUMS = TILE_ROWS * ROW_SUMS;

#include "parked_sums.glsl"

shared uint spoilt;

int image, first_channel;

int own_channel() {
    return first_channel + int(TEAMS > 1 ? gl_LocalInvocationID.x % uint(TEAM) : gl_LocalInvocationID.x) * LANES;
}

// Of the team's i-th splat.
int own_slot(int i) {
    return i * TEAMS + (TEAMS > 1 ? int(gl_LocalInvocationID.x / uint(TEAM)) : 0);
}

// The lanes of a vector are all there, or the invocation loads nothing.
uvec4 lane_offsets(int stride, int words) {
    ivec4 channels = own_channel() + ivec4(0, 1, 2, 3);
    return uvec4((words != 0 ? channels : min(channels, OUT_SIZE[C] - 1)) * stride);
}

uvec4 splat_gradients(int slot) {
    return load_gradients(splat_addresses[slot], lane_offsets(OUT_STRIDE[C], OUT_WORDS));
}

// A careful splat skips its weights of 0.
void add_splat(bool careful, int slot, uvec4 gradients) {
    vec4 down = quads[slot * SPLAT_QUADS];
    [[unroll]] for (int quad = 0; quad < TILE_ROWS * COLUMN_QUADS; quad++) {
        int row = quad / COLUMN_QUADS;
        vec4 across = quads[slot * SPLAT_QUADS + (WEIGHS_CELLS != 0 ? quad : 1 + quad % COLUMN_QUADS)];
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            float share = lane_gradient(gradients, lane);
            share = WEIGHS_CELLS != 0 ? share : careful && down[row] == 0.0 ? 0.0 : down[row] * share;
            [[unroll]] for (int column = 0; column < 4; column++) {
                int i = (4 * quad + column) * LANES + lane;
                sums[i] = careful && across[column] == 0.0 ? sums[i] : sums[i] + across[column] * share;
            }
        }
    }
}

// A winner to the left of the tile seems to lie past the end of the row above, where no bin has a cell.
void add_to_winners(int slot, uvec4 gradients, uvec4 winners) {
    uint cells = splat_cells[slot];
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint row = winners[lane] - uint(corner[Y] * IN_SIZE[W] + corner[X]), column = row;
        if (TILE_ROWS > 1) {
            column = uint(take_digit(row, IN_SIZE[W]));
        } else {
            row = 0u;
        }
        bool in_tile = row < uint(TILE_ROWS) && column < uint(TILE_COLUMNS);
        uint winner = in_tile ? cells & 1u << (row * uint(TILE_COLUMNS) + column & 31u) : 0u;
        float gradient = lane_gradient(gradients, lane);
        [[unroll]] for (int cell = 0; cell < TILE_ROWS * TILE_COLUMNS; cell++) {
            int i = cell * LANES + lane;
            sums[i] = (winner & 1u << cell) != 0u ? sums[i] + gradient : sums[i];
        }
    }
}

uvec4 loaded[BATCHES * LOADED_AT_ONCE], loaded_winners[BATCHES * LOADED_AT_ONCE];

// The branch also keeps a compiler from moving the loads apart.
void load_batch(int batch, int first, int count) {
    [[dont_flatten]] if (first < count) {
        [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
            loaded[batch * LOADED_AT_ONCE + i] = splat_gradients(own_slot(first + i));
            if (INDEX_TYPE != 0) {
                loaded_winners[batch * LOADED_AT_ONCE + i] =
                    load_winners(winner_addresses[own_slot(first + i)], lane_offsets(INDEX_STRIDE[C], INDEX_WORDS));
            }
        }
    }
}

void add_batch(int batch, int first) {
    [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
        int at = batch * LOADED_AT_ONCE + i;
        if (INDEX_TYPE != 0) {
            add_to_winners(own_slot(first + i), loaded[at], loaded_winners[at]);
        } else {
            add_splat(false, own_slot(first + i), loaded[at]);
        }
    }
}

// While one batch of splats is added, the others are on their way.
void add_splats(int count) {
    [[unroll]] for (int i = 0; i < BATCHES * LOADED_AT_ONCE; i++) {
        loaded[i] = loaded_winners[i] = uvec4(0u);
    }
    [[unroll]] for (int batch = 0; batch < BATCHES; batch++) {
        load_batch(batch, batch * LOADED_AT_ONCE, count);
    }
    for (int start = 0; start < count; start += BATCHES * LOADED_AT_ONCE) {
        [[unroll]] for (int batch = 0; batch < BATCHES; batch++) {
            int first = start + batch * LOADED_AT_ONCE;
            [[dont_flatten]] if (batch == 0 || first < count) {
                add_batch(batch, first);
            }
            load_batch(batch, first + BATCHES * LOADED_AT_ONCE, count);
        }
    }
}

void add_listed_boxes(bool careful, int boxes) {
    int local = int(gl_LocalInvocationID.x), splats = 1;
    for (int first = 0; first < splats; first += LISTED_SPLATS) {
        ivec3 found = find_splat(first + local, boxes);
        splats = found.z;
        int count = min(splats - first, LISTED_SPLATS);
        if (local < LISTED_SPLATS) {
            list_splat(local, local < count, found.xy);
        }
        barrier();
        count = divide_up(count, TEAMS);
        expect_terms(count);
        count = own_channel() < OUT_SIZE[C] ? count : 0;
        if (SUMS_ONCE == 0 || INDEX_TYPE != 0) {
            add_splats(careful ? 0 : count);
        }
        [[dont_unroll]] for (int i = 0; INDEX_TYPE == 0 && careful && i < count; i++) {
            add_splat(true, own_slot(i), splat_gradients(own_slot(i)));
        }
        barrier();
    }
}

// Returns whether any box touches the tile.
bool sum_tile(bool careful) {
    uvec2 bounds = bounds_of(image, corner, corner + ivec2(TILE_ROWS, TILE_COLUMNS) - 1);
    bool touched = false;
    start_sums(0.0);
    for (int start = first_box(); start < end_box(); start += COMPACTED_BOXES) {
        int kept = compact_boxes(start, bounds, own_bin[Y] * CHANNEL_GRID_X + own_bin[X]);
        touched = touched || kept > 0;
        for (int first = 0; first < kept; first += LISTED_BOXES) {
            int local = int(gl_LocalInvocationID.x), boxes = min(kept - first, LISTED_BOXES);
            if (local < boxes) {
                list_box(local, start + kept_box(first + local));
            }
            barrier();
            add_listed_boxes(careful, boxes);
        }
    }
    fetch_parked_sums();
    return touched;
}

// Leaves the totals with the first team.
void merge_teams() {
    int local = int(gl_LocalInvocationID.x);
    for (int distance = GROUP / 2; distance >= TEAM; distance /= 2) {
        [[unroll]] for (int first = 0; first < SUMS; first += 4 * MERGED_QUADS) {
            if (local >= distance && local < 2 * distance) {
                [[unroll]] for (int quad = 0; quad < MERGED_QUADS; quad++) {
                    int at = first + 4 * quad;
                    quads[quad * (GROUP / 2) + local - distance] =
                        vec4(sums[at], sums[at + 1], sums[at + 2], sums[at + 3]);
                }
            }
            barrier();
            if (local < distance) {
                [[unroll]] for (int quad = 0; quad < MERGED_QUADS; quad++) {
                    vec4 others = quads[quad * (GROUP / 2) + local];
                    [[unroll]] for (int i = 0; i < 4; i++) {
                        sums[first + 4 * quad + i] += others[i];
                    }
                }
            }
            barrier();
        }
    }
}

// Through its weights of 0, a gradient that is not finite spoils every cell of its channel's tile.
bool is_spoilt() {
    barrier();
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (!is_finite(sums[lane])) {
            atomicOr(spoilt, 1u);
        }
    }
    barrier();
    return spoilt != 0u;
}

// The quick sum first, and the careful one only if that is spoilt. Both are one call, which keeps the code short.
bool sum_tile_cleanly() {
    if (SUMS_ONCE != 0) {
        return sum_tile(INDEX_TYPE == 0);
    }
    if (gl_LocalInvocationID.x == 0u) {
        spoilt = 0u;
    }
    bool careful = false, touched;
    for (bool again = true; again; careful = true) {
        touched = sum_tile(careful);
        again = INDEX_TYPE == 0 && is_spoilt() && !careful;
    }
    return touched;
}

// Where whole steps cover the size, no coordinate is tested.
bool is_within(int size, int step, int coordinate) {
    return size % step == 0 || coordinate < size;
}

// Stores a vector from the cell at `offset` in the tile, for the `channel`-th of the output's channels. The
// gradient has its bins along D.
void store_sums(int channel, ivec2 offset, vec4 values) {
    ivec2 cell = corner + offset;
    if (!is_within(IN_SIZE[C], TEAM * LANES, channel) || !is_within(IN_SIZE[H], TILE_ROWS, cell[Y]) ||
        !is_within(IN_SIZE[W], TILE_COLUMNS, cell[X])) {
        return;
    }
    uint address = address_of(SLOT_IN, image, ivec4(channel, source_channel(0, own_bin, ivec2(0)), corner)) +
                   uint(offset[Y] * IN_STRIDE[H] + offset[X] * IN_STRIDE[W]);
    if (IN_WORDS == 0) {
        store_gradient_at(address, values.x);
        return;
    }
    uvec4 vector = accumulates() ? grad_in_vector(address, IN_WORDS) : uvec4(0u);
    [[unroll]] for (int i = 0; i < vector_elements(IN_WORDS, IN_TYPE); i++) {
        values[i] += vector_float(vector, i, IN_TYPE);
    }
    uvec2 packed = uvec2(pack_floats(values.xy, IN_TYPE), pack_floats(values.zw, IN_TYPE));
    grad_in_store_vector(address, IN_WORDS, IN_TYPE == TYPE_F32 ? floatBitsToUint(values) : packed.xyxy);
}

void store_across_channels() {
    int length = vector_elements(IN_WORDS, IN_TYPE);
    [[unroll]] for (int first = 0; first < SUMS; first += length) {
        vec4 values = vec4(0.0);
        [[unroll]] for (int i = 0; i < length; i++) {
            values[i] = sums[first + i];
        }
        store_sums(own_channel() + first % LANES, ivec2(first / ROW_SUMS, first % ROW_SUMS / LANES), values);
    }
}

// One row of one lane passes through shared memory, so that neighbouring invocations store neighbouring cells.
void store_along_row(int row, int lane) {
    [[unroll]] for (int quad = 0; quad < COLUMN_QUADS; quad++) {
        int at = row * ROW_SUMS + 4 * LANES * quad + lane;
        if (TEAMS == 1 || gl_LocalInvocationID.x < uint(TEAM)) {
            quads[quad * (TEAM + 4) + gl_LocalInvocationID.x] =
                vec4(sums[at], sums[at + LANES], sums[at + 2 * LANES], sums[at + 3 * LANES]);
        }
    }
    barrier();
    int step = vector_elements(IN_WORDS, IN_TYPE), vectors = TILE_COLUMNS / step;
    uint owner = gl_LocalInvocationID.x, column = uint(take_digit(owner, vectors) * step);
    for (int i = 0; i < divide_up(vectors, TEAMS) && (vectors >= TEAMS || owner < uint(TEAM)); i++) {
        int from = int(owner) + i * (GROUP / vectors);
        vec4 values = vec4(0.0);
        [[unroll]] for (int j = 0; j < step; j++) {
            values[j] = quads[column / 4u * (TEAM + 4) + from][step == 4 ? j : column % 4u + j];
        }
        store_sums(first_channel + from * LANES + lane, ivec2(row, column), values);
    }
    barrier();
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    own_bin[X] = take_digit(group, CHANNEL_RULE == CHANNEL_BY_BIN ? CHANNEL_GRID_X : 1);
    own_bin[Y] = take_digit(group, CHANNEL_RULE == CHANNEL_BY_BIN ? CHANNEL_GRID_Y : 1);
    corner[X] = take_digit(group, divide_up(IN_SIZE[W], TILE_COLUMNS)) * TILE_COLUMNS;
    corner[Y] = take_digit(group, divide_up(IN_SIZE[H], TILE_ROWS)) * TILE_ROWS;
    first_channel = take_digit(group, divide_up(OUT_SIZE[C], TEAM * LANES)) * TEAM * LANES;
    image = int(group);
    bool touched = sum_tile_cleanly();
    if (TEAMS > 1 && touched) {
        merge_teams();
    }
    if (CHANNELS_LAST != 0 && (TEAMS == 1 || gl_LocalInvocationID.x < uint(TEAM))) {
        store_across_channels();
    }
    [[unroll]] for (int i = 0; CHANNELS_LAST == 0 && i < TILE_ROWS * LANES; i++) {
        store_along_row(i / LANES, i % LANES);
    }
}
