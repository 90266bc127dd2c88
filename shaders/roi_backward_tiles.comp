// The gradient of bins that sum. A group owns a tile of the gradient, and lists what the boxes stamp on it, in order.
// An invocation keeps the whole tile, for LANES channels, in registers, so all read the same weights, and adding a
// stamp takes no branch.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "gradient.glsl"
#include "pieces.glsl"

#include "box_gradient.glsl"
#include "sifting.glsl"
#include "tile_stamps.glsl"

const int ROW_SUMS = TILE_COLUMNS * LANES, SUMS = TILE_ROWS * ROW_SUMS;

float sums[SUMS];
int terms;

// Where the sums go when they have all the terms that they may: the latest as they are, and earlier ones as partials.
// Most tiles need neither. The loop over them starts anywhere, and that keeps both out of the registers.
float parked[SUMS];
ivec2 earlier[SUMS];
int parkings;

shared bool spoilt;

int image, first_channel;

int own_channel() {
    return first_channel + int(gl_LocalInvocationID.x) * LANES;
}

void park_sums() {
    [[dont_unroll]] for (int step = 0; parkings > 0 && step < SUMS / 4; step++) {
        uint first = uint(4 * (step + parkings)) % uint(SUMS);
        ivec2 partials[4];
        [[unroll]] for (int i = 0; i < 4; i++) {
            ivec2 before = parkings > 1 ? earlier[first + i] : ivec2(0);
            partials[i] = add_float_partials(before, float_partial(parked[first + i]));
        }
        [[unroll]] for (int i = 0; i < 4; i++) {
            earlier[first + i] = partials[i];
        }
    }
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        parked[i] = sums[i];
        sums[i] = 0.0;
    }
    parkings++;
    terms = 0;
}

void fetch_parked_sums() {
    [[dont_flatten]] if (parkings > 1) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            sums[i] += float_total(earlier[i]);
        }
    }
    [[dont_flatten]] if (parkings > 0) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            sums[i] += parked[i];
        }
    }
}

// Without pieces, each lane has a word.
uvec4 load_gradients(int slot) {
    uint address = stamp_addresses[slot];
    if (OUT_WORDS != 0) {
        return grad_out_piece(address + uint(own_channel() * OUT_STRIDE[C]), OUT_WORDS);
    }
    uvec4 lanes = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint offset = uint(min(own_channel() + lane, OUT_SIZE[C] - 1) * OUT_STRIDE[C]);
        lanes[lane] = floatBitsToUint(grad_out_float(address + offset, OUT_TYPE));
    }
    return lanes;
}

// A careful stamp skips its weights of 0.
void add_stamp(bool careful, int slot, uvec4 gradients) {
    vec4 down = quads[slot * STAMP_QUADS];
    [[unroll]] for (int quad = 0; quad < COLUMN_QUADS; quad++) {
        vec4 across = quads[slot * STAMP_QUADS + 1 + quad];
        [[unroll]] for (int line = 0; line < TILE_ROWS * LANES; line++) {
            int row = line / LANES, lane = line % LANES;
            float gradient = OUT_WORDS != 0 ? piece_float(gradients, lane, OUT_TYPE) : uintBitsToFloat(gradients[lane]);
            float share = careful && down[row] == 0.0 ? 0.0 : down[row] * gradient;
            [[unroll]] for (int column = 0; column < 4; column++) {
                int i = row * ROW_SUMS + (4 * quad + column) * LANES + lane;
                sums[i] = careful && across[column] == 0.0 ? sums[i] : sums[i] + across[column] * share;
            }
        }
    }
}

uvec4 loaded[BATCHES * LOADED_AT_ONCE];

// The branch also keeps a compiler from moving the loads apart.
void load_batch(int batch, int first, int count) {
    [[dont_flatten]] if (first < count) {
        [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
            loaded[batch * LOADED_AT_ONCE + i] = load_gradients(first + i);
        }
    }
}

// While one batch of stamps is added, the others are on their way.
void add_stamps(int count) {
    [[unroll]] for (int i = 0; i < BATCHES * LOADED_AT_ONCE; i++) {
        loaded[i] = uvec4(0u);
    }
    [[unroll]] for (int batch = 0; batch < BATCHES; batch++) {
        load_batch(batch, batch * LOADED_AT_ONCE, count);
    }
    for (int start = 0; start < count; start += BATCHES * LOADED_AT_ONCE) {
        [[unroll]] for (int batch = 0; batch < BATCHES; batch++) {
            int first = start + batch * LOADED_AT_ONCE;
            [[dont_flatten]] if (batch == 0 || first < count) {
                [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
                    add_stamp(false, first + i, loaded[batch * LOADED_AT_ONCE + i]);
                }
            }
            load_batch(batch, first + BATCHES * LOADED_AT_ONCE, count);
        }
    }
}

void add_listed_boxes(bool careful, int boxes) {
    int local = int(gl_LocalInvocationID.x), stamps = 1;
    for (int first = 0; first < stamps; first += LISTED_STAMPS) {
        ivec3 found = find_stamp(first + local, boxes);
        stamps = found.z;
        int count = min(stamps - first, LISTED_STAMPS);
        if (local < LISTED_STAMPS) {
            list_stamp(local, local < count, found.xy);
        }
        barrier();
        [[dont_flatten]] if (terms + count > MOST_PLAIN_TERMS) {
            park_sums();
        }
        terms += count;
        count = own_channel() < OUT_SIZE[C] ? count : 0;
        add_stamps(careful ? 0 : count);
        [[dont_unroll]] for (int slot = 0; careful && slot < count; slot++) {
            add_stamp(true, slot, load_gradients(slot));
        }
        barrier();
    }
}

void sum_tile(bool careful) {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        sums[i] = 0.0;
    }
    terms = parkings = 0;
    for (int start = 0; start < live_boxes(); start += SIFTED_BOXES) {
        int kept = sift_boxes(start, image, corner, corner + ivec2(TILE_ROWS, TILE_COLUMNS) - 1);
        for (int first = 0; first < kept; first += LISTED_BOXES) {
            int local = int(gl_LocalInvocationID.x), boxes = min(kept - first, LISTED_BOXES);
            if (local < boxes) {
                list_box(local, start + sifted_box(first + local));
            }
            barrier();
            add_listed_boxes(careful, boxes);
        }
    }
    fetch_parked_sums();
}

// Through its weights of 0, a gradient that is not finite spoils every cell of its channel's tile.
bool is_spoilt() {
    barrier();
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (!is_finite(sums[lane])) {
            spoilt = true;
        }
    }
    barrier();
    return spoilt;
}

// Where whole steps cover the size, no coordinate is tested.
bool is_within(int size, int step, int coordinate) {
    return size % step == 0 || coordinate < size;
}

// Stores a piece from the cell at `offset` in the tile, for the `channel`-th of the output's channels.
void store_sums(int channel, ivec2 offset, vec4 values) {
    ivec2 cell = corner + offset;
    if (!is_within(OUT_SIZE[C], GROUP * LANES, channel) || !is_within(IN_SIZE[H], TILE_ROWS, cell[Y]) ||
        !is_within(IN_SIZE[W], TILE_COLUMNS, cell[X])) {
        return;
    }
    uint address = address_of(SLOT_IN, image, ivec4(source_channel(channel, own_bin, ivec2(0)), 0, corner)) +
                   uint(offset[Y] * IN_STRIDE[H] + offset[X] * IN_STRIDE[W]);
    if (IN_WORDS == 0) {
        store_gradient_at(address, values.x);
        return;
    }
    uvec4 piece = accumulates() ? grad_in_piece(address, IN_WORDS) : uvec4(0u);
    [[unroll]] for (int i = 0; i < piece_elements(IN_WORDS, IN_TYPE); i++) {
        values[i] += piece_float(piece, i, IN_TYPE);
    }
    uvec2 packed = uvec2(pack_floats(values.xy, IN_TYPE), pack_floats(values.zw, IN_TYPE));
    grad_in_store_piece(address, IN_WORDS, IN_TYPE == TYPE_F32 ? floatBitsToUint(values) : packed.xyxy);
}

void store_across_channels() {
    int length = piece_elements(IN_WORDS, IN_TYPE);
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
        quads[quad * (GROUP + 4) + gl_LocalInvocationID.x] =
            vec4(sums[at], sums[at + LANES], sums[at + 2 * LANES], sums[at + 3 * LANES]);
    }
    barrier();
    int step = piece_elements(IN_WORDS, IN_TYPE), pieces = TILE_COLUMNS / step;
    uint owner = gl_LocalInvocationID.x, column = uint(take_digit(owner, pieces) * step);
    for (int i = 0; i < pieces; i++) {
        int from = int(owner) + i * (GROUP / pieces);
        vec4 values = vec4(0.0);
        [[unroll]] for (int j = 0; j < step; j++) {
            values[j] = quads[column / 4u * (GROUP + 4) + from][step == 4 ? j : column % 4u + j];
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
    first_channel = take_digit(group, divide_up(OUT_SIZE[C], GROUP * LANES)) * GROUP * LANES;
    image = int(group);
    spoilt = false;
    bool careful = false;
    for (bool again = true; again; careful = true) {
        sum_tile(careful);
        again = is_spoilt() && !careful;
    }
    if (CHANNELS_LAST != 0) {
        store_across_channels();
    }
    [[unroll]] for (int i = 0; CHANNELS_LAST == 0 && i < TILE_ROWS * LANES; i++) {
        store_along_row(i / LANES, i % LANES);
    }
}
