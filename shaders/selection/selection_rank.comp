// A group reads a chunk of a list's scores, and writes its best candidates as one run. If they are more than shared
// memory holds, a radix selection finds the best so many, and then the next.
//
// Where a list needs far fewer candidates than it has, an earlier pass tallies their first digits over all the chunks.
// Those below the digit at which there are enough are passed over. A tally may miss candidates, which only lowers that.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/selection_rank.h"
#include "selection/selection_rank/digits.glsl"
#include "selection/selection_rank/held_keys.glsl"

OPTION(TASK);
OPTION(CHUNK);
OPTION(TALLIED);      // The items of a chunk that are.
OPTION(LIST_TALLIES); // 0 without a cut. Where keys go by class, a tally is of the first class that claims it.
OPTION(TALLIES);      // The bytes of scratch before them.
OPTION(CUT_KEYS);     // So many of a list, or of a class, must be at or above the cut.
OPTION(CROWDED);      // Nearly every score is expected to be a candidate.

OPTION(SLICE); // The keys that a group places; or the fewest that it takes from earlier runs.

shared uint collected, places[TASK == TASK_PLACES ? SLICE : 1];

uint run = group_number;

// The tally of the chunk's first candidate, as an index of scratch_words, and the claim of its class, which is not 0.
uint find_tally(out uint claim) {
    uint leading_class = TO[HAS_CLASSES] != 0 ? class_of_item(list, first) : 0u;
    claim = leading_class ^ SIGN_BIT;
    return scratch_index(TALLIES, 4u) + (list * uint(LIST_TALLIES) + leading_class % uint(LIST_TALLIES)) * TALLY_WORDS;
}

void add_to_tally() {
    uint claim, tally = find_tally(claim);
    if (TO[HAS_CLASSES] != 0 && local == 0u) {
        uint owner = atomicCompSwap(scratch_words[tally + DIGIT_VALUES], 0u, claim);
        collected = uint(claim != 0u && (owner == 0u || owner == claim));
    }
    end = min(end, first + uint(TALLIED));
    count_digits(uvec3(0u, 0u, claim ^ SIGN_BIT), uvec3(0u, 0u, ~0u), false, 32u - DIGIT_BITS);
    [[dont_unroll]] for (uint value = local; value < DIGIT_VALUES; value += uint(GROUP)) {
        if (cells[value] != 0u && (TO[HAS_CLASSES] == 0 || collected != 0u)) {
            atomicAdd(scratch_words[tally + value], cells[value]);
        }
    }
}

// The least key that matters, of the class in its `z`.
uvec3 read_cut() {
    uint claim, tally = find_tally(claim);
    bool applies = TO[HAS_CLASSES] == 0 || scratch_words[tally + DIGIT_VALUES] == claim;
    for (uint start = 0u; start < DIGIT_VALUES; start += uint(GROUP)) {
        cells[start + local] = scratch_words[tally + start + local];
    }
    barrier();
    uint value = find_digit(uint(CUT_KEYS), 0u).x;
    return uvec3(applies ? value << 32 - DIGIT_BITS : 0u, 0u, claim ^ SIGN_BIT);
}

// Holds the open keys but those of the cut's class below it, as far as there is room, and returns their number.
uint collect(uvec3 cut) {
    if (local == 0u) {
        collected = 0u;
    }
    barrier();
    [[dont_unroll]] for (uint start = first; start < end; start += uint(DEPTH * STEP)) {
        load_candidates(start);
        [[unroll]] for (int i = 0; i < DEPTH; i++) {
            uvec3 key = waiting[i];
            if (is_open(key) && (key.z != cut.z || !is_better(cut.xy, key.xy))) {
                uint place = atomicAdd(collected, 1u);
                if (place < uint(HELD)) {
                    hold_key(place, key);
                }
            }
        }
    }
    barrier();
    return collected;
}

// Writes the held keys in order, after the `written` ones, and returns the last.
uvec2 write_held(uint count, uint written) {
    uint sorted = sort_held(count);
    [[dont_unroll]] for (uint place = local; place < min(count, uint(TO[ROOM]) - written); place += uint(GROUP)) {
        store_key(run, written + place, held_key(sorted + place));
    }
    return held_key(sorted + max(count, 1u) - 1u).xy;
}

void rank() {
    uvec3 cut = uvec3(0u);
    if (LIST_TALLIES > 0 && first < end) {
        cut = read_cut();
        least_order = TO[HAS_CLASSES] != 0 ? 1u : max(cut.x, 1u);
    }
    uint written = 0u, seen = 0u;
    bool crowded = CROWDED != 0, more = CHUNK > HELD;
    if (CHUNK <= HELD) {
        seen = collect(cut);
        write_held(seen, 0u);
    }
    [[dont_unroll]] while (CHUNK > HELD && more) {
        if (crowded) {
            uint left = uint(TO[ROOM]) - written;
            cut.xy = find_cut(left <= uint(HELD) ? left : uint(HELD / 4 * 3), seen);
        }
        uint found = collect(cut), count = found <= uint(HELD) ? found : 0u;
        uvec2 last = write_held(count, written);
        seen = max(seen, found);
        written += count;
        crowded = true;
        more = written < min(seen, uint(TO[ROOM]));
        if (TO[ROOM] > HELD && count > 0u) {
            has_ceiling = true;
            ceiling = last;
        }
        barrier();
    }
    if (local == 0u) {
        store_header(run, min(seen, uint(TO[ROOM])), seen);
    }
}

// Every group holds the whole list, in the order of its items, and counts the better keys for its own slice.
void place_slice(uint start) {
    if (local < uint(SLICE)) {
        places[local] = 0u;
    }
    if (local == 0u) {
        collected = 0u;
    }
    uint candidates = 0u, slot = local % uint(SLICE), better = 0u;
    [[dont_unroll]] for (uint item = 0u; item < end; item += uint(DEPTH * GROUP)) {
        load_candidates(item);
        [[unroll]] for (int i = 0; i < DEPTH; i++) {
            hold_key(item + uint(i * GROUP) + local, waiting[i]);
            candidates += uint(waiting[i].x != 0u);
        }
    }
    barrier();
    uvec3 key = start + slot < end ? held_key(start + slot) : uvec3(0u);
    [[dont_unroll]] for (uint item = local / uint(SLICE); item < end && key.x != 0u; item += uint(4 * GROUP / SLICE)) {
        [[unroll]] for (int i = 0; i < 4; i++) {
            better += uint(is_better(held_key(item + uint(i * GROUP / SLICE)), key));
        }
    }
    if (better != 0u) {
        atomicAdd(places[slot], better);
    }
    if (start == 0u && candidates != 0u) {
        atomicAdd(collected, candidates);
    }
    barrier();
    if (local < uint(SLICE) && key.x != 0u && places[slot] < uint(TO[ROOM])) {
        store_key(list, places[slot], key);
    }
    if (start == 0u && local == 0u) {
        store_header(list, min(collected, uint(TO[ROOM])), collected);
    }
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    if (TASK == TASK_CLEARS_TALLIES) {
        for (uint word = local; word < TALLY_WORDS; word += uint(GROUP)) {
            scratch_words[scratch_index(TALLIES, 4u) + run * TALLY_WORDS + word] = 0u;
        }
        return;
    }
    if (TASK == TASK_PLACES) {
        uint slices = uint(divide_up(CHUNK, SLICE));
        list = run / slices;
        end = list_items(list);
        place_slice(run % slices * uint(SLICE));
        return;
    }
    list = run / uint(TO_RUNS);
    uint items = list_items(list), chunk = uint(CHUNK);
    if (FROM_RUNS != 0) { // The keys lie at the start, and smaller chunks spread them over more groups.
        chunk = min(max(uint(divide_up(int(items), TO_RUNS)), uint(SLICE)), chunk);
    }
    first = run % uint(TO_RUNS) * chunk;
    end = min(first + chunk, items);
    if (TASK == TASK_RANKS) {
        rank();
    } else if (first < end) {
        add_to_tally();
    }
}
