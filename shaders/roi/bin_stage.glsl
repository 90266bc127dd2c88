// The results of a box's part on their way out. Where an item's own stores would fill only parts of memory
// transactions, they pass through a stage in shared memory.
#ifndef BIN_STAGE_GLSL
#define BIN_STAGE_GLSL
#include "roi/box_parts.glsl"
#include "running.glsl"

#include "result_runs.glsl"

// The channels of an item follow each other without gaps, and the items lie STAGE_PITCH words apart.
const int STAGE_WORDS = CHUNK_ITEMS * STAGE_PITCH, ITEM_WORDS = LANES * BAND_BINS;
shared uint stage[STAGE_PITCH != 0 ? STAGE_WORDS : 1];
shared int staged_winners[STAGE_PITCH * INDEX_TYPE != 0 ? STAGE_WORDS : 1];

// Of the part's i-th result, channels first.
int place_in_stage(int i) {
    return i + int(uint(i) / uint(ITEM_WORDS)) * (STAGE_PITCH - ITEM_WORDS);
}

// A region that cuts boxes gets their results one by one.
bool has_whole_boxes() {
    return in_region(ivec4(0), OUT_SIZE - 1);
}

void deliver_results(int row, ivec2 place) {
    ivec4 cell = part_cell(place.x, place.y);
    [[dont_flatten]] if (!has_whole_boxes()) {
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            store_in_region(row, cell + ivec4(lane, 0, 0, 0), lane);
        }
        return;
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        int at = int(uint(place.x) / uint(LANES)) * STAGE_PITCH + lane * BAND_BINS + place.y;
        if (STAGE_PITCH != 0) {
            stage[at] = results[lane];
        } else if (OUT_SIZE[C] % LANES == 0 || cell[C] + lane < OUT_SIZE[C]) {
            store_from(row, cell + ivec4(lane, 0, 0, 0), lane);
        }
        if (STAGE_PITCH != 0 && INDEX_TYPE != 0) {
            staged_winners[at] = result_indices[lane].x;
        }
    }
}

void store_staged_vector(uint address, int first) {
    [[unroll]] for (int i = 0; i < vector_elements(OUT_WORDS, OUT_TYPE); i++) {
        results[i] = stage[first + i];
    }
    store_results_at(address, 0);
}

// To a tensor whose boxes are gapless, channels first. With one band, the whole part is one run.
void drain_runs(int slot, int row) {
    uint origin = address_of(slot, row, part_cell(0, 0));
    int per_store = slot == SLOT_OUT ? vector_elements(OUT_WORDS, OUT_TYPE) : 1;
    int channels =
        OUT_SIZE[C] % CHUNK_CHANNELS == 0 ? CHUNK_CHANNELS : min(CHUNK_CHANNELS, OUT_SIZE[C] - first_channel);
    for (int first = 0; first < CHUNK_CHANNELS * BAND_BINS; first += GROUP * per_store) {
        int i = first + int(gl_LocalInvocationID.x) * per_store, channel = int(uint(i) / uint(BAND_BINS));
        int offset = i + channel * (BINS - BAND_BINS);
        bool past_bins = BINS_Y % BAND_ROWS != 0 && first_bin_row * BINS_X + i - channel * BAND_BINS >= BINS;
        if (i >= channels * BAND_BINS || past_bins) {
            continue;
        }
        if (slot == SLOT_OUT) {
            store_staged_vector(origin + uint(offset * type_bytes(OUT_TYPE)), place_in_stage(i));
        } else {
            index_store_index(origin + uint(offset * type_bytes(INDEX_TYPE)), widen(staged_winners[place_in_stage(i)]),
                              INDEX_TYPE);
        }
    }
}

// An invocation keeps its channel, and those that are left over rest.
void drain_across(int row) {
    const int BINS_AT_ONCE = GROUP > CHUNK_CHANNELS ? GROUP / CHUNK_CHANNELS : 1;
    for (uint item = gl_LocalInvocationID.x; item < uint(BINS_AT_ONCE * CHUNK_CHANNELS); item += uint(GROUP)) {
        uint first = item;
        int channel = take_digit(first, CHUNK_CHANNELS), end = min(BAND_BINS, BINS - first_bin_row * BINS_X);
        for (int bin = int(first); bin < end && first_channel + channel < OUT_SIZE[C]; bin += BINS_AT_ONCE) {
            bool gapless = OUT_STRIDE[H] == BINS_X * OUT_STRIDE[W];
            ivec4 cell = part_cell(channel, bin), flat_cell = part_cell(channel, 0) + ivec4(0, 0, 0, bin);
            int at = place_in_stage(channel * BAND_BINS) + bin;
            out_store(address_of(SLOT_OUT, row, gapless ? flat_cell : cell), result_element(stage[at]), OUT_TYPE);
            if (INDEX_TYPE != 0) {
                index_store_index(address_of(SLOT_INDEX, row, cell), widen(staged_winners[at]), INDEX_TYPE);
            }
        }
    }
}

// A barrier must come first.
void drain_stage(int row) {
    if (!has_whole_boxes()) {
        return;
    }
    if (DRAINS_ACROSS != 0) {
        drain_across(row);
        return;
    }
    drain_runs(SLOT_OUT, row);
    if (INDEX_TYPE != 0) {
        drain_runs(SLOT_INDEX, row);
    }
}

#endif
