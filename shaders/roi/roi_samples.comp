// Bins whose samples are not separable: rotated, quantised, shifted, mixed by differences or reduced to a maximum. A
// group takes a part of a box. The invocations that share a bin each place one of its samples, and then all add them.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi/box_parts.glsl"
#include "roi/quantized_samples.glsl"
#include "running.glsl"
#include "sample_values.glsl"

#include "roi/bin_stage.glsl"

const uint LANDS = 1u, TWO_ROWS = 2u, TWO_COLUMNS = 4u;

// A sample's first address and its flags; then its two fractions, or its four quantised weights in one word.
shared uvec4 placed[GROUP];
shared int most_samples;

ivec2 running[LANES];
int landed, weight_sum; // Of the samples, and of the quantised weights since the last round.

// One round's results.
float floats[LANES];
int integers[LANES];

bool has_stated_samples() {
    return SAMPLES_Y * SAMPLES_X != 0;
}

bool has_few_samples() {
    return has_stated_samples() && 4 * SAMPLES_Y * SAMPLES_X <= PLAIN_TERMS;
}

uvec4 place_sample(Box box, ivec2 bin, ivec4 near, vec2 shift, int number) {
    uint rest = uint(number);
    ivec2 t = near.xy + ivec2(0, take_digit(rest, max(near.w, 1)));
    t[Y] += int(rest);
    uint origin = address_of(SLOT_IN, max(box.image, 0), ivec4(0));
    if (number >= near.z * near.w) {
        return uvec4(origin, 0u, 0u, 0u);
    }
    Sample four = sample_of(box, bin, t, shift, map_size());
    ivec4 cell = ivec4(CHANNEL_RULE == CHANNEL_BY_SAMPLE ? source_channel(0, bin, t) : 0, 0, corner_cell(four, 0));
    uint flags = uint(four.y.lands && four.x.lands) * LANDS | uint(four.y.high != four.y.low) * TWO_ROWS |
                 uint(four.x.high != four.x.low) * TWO_COLUMNS;
    uvec2 weights = floatBitsToUint(vec2(four.y.fraction, four.x.fraction));
    if (!is_float(IN_TYPE)) {
        ivec4 bytes = quantized_weights(corner_weights(four)) << ivec4(0, 8, 16, 24);
        weights = uvec2(bytes.x | bytes.y | bytes.z | bytes.w, 0);
    }
    return uvec4(address_of(SLOT_IN, box.image, cell), flags, weights);
}

uvec4 entry, corners[4];

void load_sample(int slot) {
    entry = placed[slot];
    [[unroll]] for (int i = 0; i < 4; i++) {
        int down = i >= 2 && (entry.y & TWO_ROWS) != 0u ? IN_STRIDE[H] : 0;
        int across = i % 2 == 1 && (entry.y & TWO_COLUMNS) != 0u ? IN_STRIDE[W] : 0;
        corners[i] = load_cell(0, entry.x + uint(down + across));
    }
}

void add_float_sample(vec2 fractions) {
    vec4 weights = corner_weights(Sample(Taps(true, 0, 0, fractions[Y]), Taps(true, 0, 0, fractions[X])));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        vec4 cells;
        [[unroll]] for (int i = 0; i < 4; i++) {
            cells[i] = vector_float(corners[i], lane, IN_TYPE);
        }
        floats[lane] = with_sample(floats[lane], cells, weights, fractions);
    }
}

void add_quantized_sample(uint weights) {
    [[unroll]] for (int i = 0; i < 4; i++) {
        int weight = int(weights >> 8 * i & 255u);
        weight_sum += weight;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            integers[lane] += weight * element_to_int(vector_element(corners[i], lane, IN_TYPE), IN_TYPE);
        }
    }
}

void add_placed_samples(int count) {
    int slot = int(gl_LocalInvocationID.x) & -CHUNK_ITEMS, end = slot + count;
    load_sample(slot);
    while (slot < end) {
        landed += int(entry.y & LANDS);
        if (!is_float(IN_TYPE)) {
            add_quantized_sample(entry.z);
        } else if ((entry.y & LANDS) != 0u) {
            add_float_sample(uintBitsToFloat(entry.zw));
        }
        [[dont_flatten]] if (++slot < end) {
            load_sample(slot);
        }
    }
}

// Moves sums to where any number of terms is safe.
void end_round() {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 sum =
            is_float(IN_TYPE) ? float_partial(floats[lane]) : widen(integers[lane] - IN_ZERO_POINT * weight_sum);
        running[lane] = has_few_samples() ? sum : combine(running[lane], sum);
        floats[lane] = 0.0;
        integers[lane] = 0;
    }
    weight_sum = 0;
}

uint result_of(int lane, ivec2 samples) {
    if (!is_float(IN_TYPE)) {
        return finish_quantized_samples(running[lane], samples);
    }
    if (REDUCTION != REDUCE_MAX) {
        return running_result(running[lane], bin_counts(ivec2(1, landed), samples));
    }
    // A sample off the map is 0.
    bool all_land = float(landed) == float(samples[Y]) * float(samples[X]);
    return float_to_element(!all_land && floats[lane] < 0.0 ? 0.0 : floats[lane], OUT_TYPE);
}

// The whole group must call this.
int samples_of_longest_bin(int own) {
    if (has_stated_samples()) {
        return SAMPLES_Y * SAMPLES_X;
    }
    atomicMax(most_samples, own);
    barrier();
    int most = most_samples;
    barrier();
    return most;
}

// The whole group must call this. `is_real` says that the bin exists.
void pool_bin(Box box, int row, ivec4 cell, bool is_real) {
    aim_lanes(cell, IN_STRIDE[C]);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = ivec2(0);
        floats[lane] = no_samples();
        integers[lane] = 0;
    }
    landed = weight_sum = 0;
    ivec4 near = samples_near_map(box, cell.zw);
    near.z = is_real && box.image >= 0 ? near.z : 0;
    vec2 shift = learnt_shift(row, ivec4(0, 0, min(cell[H], BINS_Y - 1), cell[W]));
    int own = near.z * near.w, most = samples_of_longest_bin(own), member = int(gl_LocalInvocationID.x) % CHUNK_ITEMS;
    for (int first = 0; first < most; first += CHUNK_ITEMS) {
        placed[gl_LocalInvocationID.x] = place_sample(box, cell.zw, near, shift, first + member);
        barrier();
        if (first < own && is_output(cell)) {
            add_placed_samples(min((has_stated_samples() ? most : own) - first, CHUNK_ITEMS));
        }
        if (REDUCTION != REDUCE_MAX && !has_few_samples()) {
            end_round();
        }
        barrier();
    }
    if (REDUCTION != REDUCE_MAX && has_few_samples()) {
        end_round();
    }
    ivec2 samples = ivec2(sample_count(box, Y), sample_count(box, X));
    bool reads = box.image >= 0 && min(samples[Y], samples[X]) > 0;
    uint nothing = as_result(box.image < 0 ? bad_element() : sampleless_element(samples));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = reads ? result_of(lane, samples) : nothing;
    }
}

void main() {
    int row, part;
    if (!find_work(row, part)) {
        return;
    }
    start_part(part);
    Box box = load_box(row);
    if (!serves(box)) {
        return;
    }
    if (!has_stated_samples()) {
        if (gl_LocalInvocationID.x == 0u) {
            most_samples = 0;
        }
        barrier();
    }
    for (int first = 0; first < PART_ITEMS; first += GROUP) {
        uint item = uint(first) + gl_LocalInvocationID.x;
        ivec2 place = item_place(item);
        ivec4 cell = part_cell(place.x, place.y);
        bool is_real = item < uint(PART_ITEMS) && cell[H] < BINS_Y;
        pool_bin(box, row, cell, is_real);
        if (is_real && is_output(cell)) {
            deliver_results(row, place);
        }
    }
    if (STAGE_PITCH != 0) {
        barrier();
        drain_stage(row);
    }
}
