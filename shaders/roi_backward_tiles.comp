// The gradient of bins that sum. A group owns a tile of the gradient, and lists what the boxes stamp on it, in order.
// An invocation keeps the whole tile, for LANES channels, in registers, so all take the same branches and read the same
// weights. A run of stamps is gathered into one row, which is then spread down the tile.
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

// Plain additions of this many runs keep within the error bound.
const int MOST_RUNS = 88;

float sums[SUMS], gathered[ROW_SUMS];
int runs;

// Few tiles need these. Their index hides behind a value that is always 0, so that they take memory and not registers.
float parked[SUMS];
bool has_parked;

shared bool spoilt;

int image, first_channel;

int own_channel() {
    return first_channel + int(gl_LocalInvocationID.x) * LANES;
}

int parked_index(int i) {
    return (TRIAL & 1) != 0 ? i : i + push.begin[0];
}

// Moves the sums aside, and keeps what that addition lost.
void park_sums() {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        float before = has_parked ? parked[parked_index(i)] : 0.0;
        precise float total = before + sums[i], share = total - before,
                      lost = (before - (total - share)) + (sums[i] - share);
        parked[parked_index(i)] = total;
        sums[i] = is_finite(lost) ? lost : 0.0;
    }
    has_parked = true;
    runs = 0;
}

// Without pieces, each lane has a word.
uvec4 load_gradients(uint stamp_address) {
    uint address = stamp_address & ~ENDS_RUN;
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

float add_weighted(bool careful, float sum, float weight, float value) {
    return careful && weight == 0.0 ? sum : sum + weight * value;
}

void gather(bool careful, int slot, uvec4 gradients) {
    [[unroll]] for (int quad = 0; quad < COLUMN_QUADS; quad++) {
        vec4 weights = quads[slot * STAMP_QUADS + ROW_QUADS + quad];
        [[unroll]] for (int i = 0; i < 4 * LANES; i++) {
            int lane = i % LANES, at = 4 * LANES * quad + i;
            float gradient = OUT_WORDS != 0 ? piece_float(gradients, lane, OUT_TYPE) : uintBitsToFloat(gradients[lane]);
            gathered[at] = add_weighted(careful, gathered[at], weights[i / LANES], gradient);
        }
    }
}

void clear_gathered() {
    [[unroll]] for (int i = 0; i < ROW_SUMS; i++) {
        gathered[i] = 0.0;
    }
}

void spread(bool careful, int slot) {
    [[unroll]] for (int quad = 0; quad < ROW_QUADS; quad++) {
        vec4 weights = quads[slot * STAMP_QUADS + quad];
        [[unroll]] for (int i = 0; i < min(TILE_ROWS, 4) * ROW_SUMS; i++) {
            int at = 4 * ROW_SUMS * quad + i;
            sums[at] = add_weighted(careful, sums[at], weights[i / ROW_SUMS], gathered[i % ROW_SUMS]);
        }
    }
    clear_gathered();
    runs++;
}

void add_stamp(bool careful, int slot, uvec4 gradients) {
    gather(careful, slot, gradients);
    [[dont_flatten]] if ((stamp_addresses[slot] & ENDS_RUN) != 0u) {
        spread(careful, slot);
    }
}

// Each load is under way while the stamps before it are added.
void add_stamps(bool careful, int count) {
    const bool ROLLS = (TRIAL & 4) == 0;
    uvec4 gradients[STAMPS_AT_ONCE];
    [[unroll]] for (int i = 0; ROLLS && i < STAMPS_AT_ONCE; i++) {
        gradients[i] = load_gradients(stamp_addresses[min(i, count - 1)]);
    }
    clear_gathered();
    for (int first = 0; first < count; first += STAMPS_AT_ONCE) {
        [[dont_flatten]] if (runs >= MOST_RUNS) {
            park_sums();
        }
        [[dont_flatten]] if (careful) {
            [[dont_unroll]] for (int slot = first; slot < min(first + STAMPS_AT_ONCE, count); slot++) {
                add_stamp(true, slot, load_gradients(stamp_addresses[slot]));
            }
        } else {
            [[unroll]] for (int i = 0; !ROLLS && i < STAMPS_AT_ONCE; i++) {
                gradients[i] = load_gradients(stamp_addresses[min(first + i, count - 1)]);
            }
            [[unroll]] for (int i = 0; i < STAMPS_AT_ONCE; i++) {
                uvec4 loaded = gradients[i];
                if (ROLLS) {
                    gradients[i] = load_gradients(stamp_addresses[min(first + i + STAMPS_AT_ONCE, count - 1)]);
                }
                add_stamp(false, first + i, loaded);
            }
        }
    }
}

void add_listed_boxes(bool careful, int boxes) {
    int local = int(gl_LocalInvocationID.x), stamps = 1;
    for (int first = 0; first < stamps; first += LISTED_STAMPS) {
        ivec3 found = find_stamp(first + local, boxes);
        stamps = found.z;
        int count = min(stamps - first, LISTED_STAMPS);
        if (local < count) {
            list_stamp(local, count, found.xy);
        } else if (local < LISTED_STAMPS) {
            stamp_addresses[local] = 0u;
        }
        barrier();
        if (count > 0 && own_channel() < OUT_SIZE[C]) {
            add_stamps(careful, count);
        }
        barrier();
    }
}

void sum_tile(bool careful) {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        sums[i] = 0.0;
    }
    runs = 0;
    has_parked = false;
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
    [[dont_flatten]] if (has_parked) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            sums[i] += parked[parked_index(i)];
        }
    }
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

// Stores a piece from the cell at `offset` in the tile, for the `channel`-th of the output's channels.
void store_sums(int channel, ivec2 offset, vec4 values) {
    ivec4 cell = ivec4(source_channel(channel, own_bin, ivec2(0)), 0, corner + offset);
    if (channel >= OUT_SIZE[C] || cell[H] >= IN_SIZE[H] || cell[W] >= IN_SIZE[W]) {
        return;
    }
    if (IN_WORDS == 0) {
        store_gradient(image, cell, values.x);
        return;
    }
    uint address = address_of(SLOT_IN, image, cell);
    uvec4 piece = accumulates() ? grad_in_piece(address, IN_WORDS) : uvec4(0u);
    [[unroll]] for (int i = 0; i < piece_elements(IN_WORDS, IN_TYPE); i++) {
        values[i] += piece_float(piece, i, IN_TYPE);
    }
    uvec2 packed = uvec2(pack_floats(values.xy, IN_TYPE), pack_floats(values.zw, IN_TYPE));
    grad_in_store_piece(address, IN_WORDS, IN_TYPE == TYPE_F32 ? floatBitsToUint(values) : packed.xyxy);
}

// A piece runs across the lanes, or along a row.
void store_own_sums() {
    int length = piece_elements(IN_WORDS, IN_TYPE), step = CHANNELS_LAST != 0 ? 1 : LANES;
    [[unroll]] for (int piece = 0; piece < SUMS / length; piece++) {
        int first = piece / step * step * length + piece % step;
        vec4 values = vec4(0.0);
        [[unroll]] for (int i = 0; i < length; i++) {
            values[i] = sums[first + i * step];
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
    bool direct = CHANNELS_LAST != 0 || piece_elements(IN_WORDS, IN_TYPE) == TILE_COLUMNS || (TRIAL & 2) != 0;
    if (direct) {
        store_own_sums();
    }
    [[unroll]] for (int i = 0; !direct && i < TILE_ROWS * LANES; i++) {
        store_along_row(i / LANES, i % LANES);
    }
}
