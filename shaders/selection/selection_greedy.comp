// A group walks one list by rank, a block of candidates at a time, and writes those that stay. It takes a block's
// overlaps from the window's matrix, and past the window tests them itself.
#version 450
#extension GL_GOOGLE_include_directive : require
#define READS_OWN_KEYS
#include "constants/selection_greedy.h"
#include "selection/overlaps.glsl"
#include "selection/results.glsl"

OPTION(BLOCK);
OPTION(TESTS_PAIRS); // Otherwise the windows cover the list.

// Only a row's first member decides. The others help to test its pairs.
const int WORDS = BLOCK / 32, QUADS = BLOCK / QUAD_BITS, MEMBERS = GROUP / BLOCK;

// Sets have a bit for each candidate.
shared uint chosen[WORDS];                                     // In the block.
shared uvec4 window_kept[WINDOW > 0 ? WINDOW / QUAD_BITS : 1]; // In the window's earlier blocks.
shared uint dropped[WINDOW > 0 ? WINDOW / 32 : 1];             // By the boxes of earlier windows.
shared uint lost[WORDS];                                       // To kept boxes, as the members find.
shared uint triangle[TESTS_PAIRS != 0 ? 16 * WORDS * (WORDS + 1) : 1];
shared uint word_rivals[32], last_change;

uint local = gl_LocalInvocationID.x, row = local % uint(BLOCK), member = local / uint(BLOCK);
uint own_word = row / 32u, own_bit = 1u << row % 32u;
uint list = group_number, rounds = 0u;
uvec4 rivals[QUADS]; // The candidates of the block that would suppress the row.

uint any_of(uvec4 bits) {
    return bits.x | bits.y | bits.z | bits.w;
}

uvec4 chosen_quad(uint quad) {
    return uvec4(chosen[4u * quad], chosen[4u * quad + 1u], chosen[4u * quad + 2u], chosen[4u * quad + 3u]);
}

// Words after the row's own were never written.
uvec4 up_to_row(uvec4 words, int quad) {
    return mix(uvec4(0u), words, lessThanEqual(uvec4(0, 1, 2, 3) + uint(4 * quad), uvec4(own_word)));
}

// These two fill `rivals`, and return whether no kept box suppresses the row. `base` is the block's first quad.
bool load_row(uint base) {
    uint in_window = base * QUAD_BITS + row, hits = 0u;
    // Each turn looks at what the last one loaded. Otherwise a compiler may wait for every load before the next.
    [[dont_unroll]] for (uint quad = 0u; quad <= base && hits == 0u; quad += uint(QUADS)) {
        if (quad > 0u) {
            [[unroll]] for (int i = 0; i < QUADS; i++) {
                hits |= any_of(rivals[i] & window_kept[quad + uint(i - QUADS)]);
            }
        }
        [[unroll]] for (int i = 0; i < QUADS; i++) {
            rivals[i] = earlier_quads[matrix_quad(list, min(quad + uint(i), base + own_word / 4u), in_window)];
        }
    }
    [[unroll]] for (int i = 0; i < QUADS; i++) {
        rivals[i] = up_to_row(rivals[i], i);
    }
    return hits == 0u;
}

uint triangle_place(uint word) {
    return word * uint(BLOCK) - 16u * word * (word + 1u) + row;
}

// The block is staged first, and the kept boxes pass after it. The whole group must call this.
bool test_row(uint start, uint rows, uint kept) {
    bool hit = false;
    memoryBarrierBuffer();
    [[dont_unroll]] for (uint passed = 0u; passed < kept + uint(BLOCK); passed += uint(BLOCK)) {
        bool of_kept = passed < kept;
        uint columns = of_kept ? min(kept - passed, uint(BLOCK)) : row;
        barrier();
        if (passed == 0u && local < uint(WORDS)) {
            lost[local] = 0u;
        }
        [[dont_unroll]] for (uint slot = passed == 0u ? local : uint(BLOCK) + local;
                             slot < uint(of_kept ? 2 * BLOCK : BLOCK); slot += uint(GROUP)) {
            bool is_row = slot < uint(BLOCK);
            uint count = is_row ? rows : columns;
            if (32u * own_word < count) {
                stage(slot, image_of(list),
                      load_key(is_row ? FROM : TO, list, (is_row ? start : passed) + min(row, count - 1u)));
            }
        }
        barrier();
        uint end = row >= rows ? 0u : of_kept ? columns : row + 1u;
        [[dont_unroll]] for (uint word = member; 32u * word < end && !hit; word += uint(MEMBERS)) {
            uint found = suppressors(row, (of_kept ? uint(BLOCK) : 0u) + 32u * word, bits_below(columns, 32u * word));
            hit = of_kept && found != 0u;
            if (!of_kept) {
                triangle[triangle_place(word)] = found;
            }
        }
    }
    if (hit) {
        atomicOr(lost[own_word], own_bit);
    }
    barrier();
    bool open = member == 0u && row < rows && (lost[own_word] & own_bit) == 0u;
    if (open) {
        [[unroll]] for (int i = 0; i < QUADS; i++) {
            uvec4 words = min(uvec4(0, 1, 2, 3) + uint(4 * i), own_word);
            rivals[i] = up_to_row(uvec4(triangle[triangle_place(words.x)], triangle[triangle_place(words.y)],
                                        triangle[triangle_place(words.z)], triangle[triangle_place(words.w)]),
                                  i);
        }
    }
    return open;
}

bool is_suppressed() {
    uint hits = 0u;
    [[unroll]] for (int i = 0; i < QUADS; i++) {
        hits |= any_of(rivals[i] & chosen_quad(uint(i)));
    }
    return hits != 0u;
}

// A chain would take a round for each link. Here each word is settled by one invocation, after those before it.
void choose_in_order(bool open) {
    uint own_rivals = 0u;
    [[unroll]] for (int i = 0; i < QUADS; i++) {
        own_rivals |= any_of(mix(uvec4(0u), rivals[i], equal(uvec4(0, 1, 2, 3) + uint(4 * i), uvec4(own_word))));
    }
    barrier();
    if (local < uint(WORDS)) {
        chosen[local] = 0u;
    }
    barrier();
    [[dont_unroll]] for (uint word = 0u; word < uint(WORDS); word++) {
        if (local / 32u == word) {
            word_rivals[row % 32u] = open && !is_suppressed() ? own_rivals : own_bit; // Or it loses to itself.
        }
        barrier();
        if (local == 0u) {
            uint choice = ~0u;
            [[dont_unroll]] for (uint start = 0u; start < 32u; start += 4u) {
                [[unroll]] for (uint i = 0u; i < 4u; i++) {
                    choice &= ~(uint((word_rivals[start + i] & choice) != 0u) << start + i);
                }
            }
            chosen[word] = choice;
        }
        barrier();
    }
}

// Leaves the block's kept candidates in `chosen`, which starts empty. Those without rivals are chosen first. In each
// further round, a row is chosen if none of its rivals was in the last, until nothing changes.
void choose(bool open) {
    uint all_rivals = 0u;
    [[unroll]] for (int i = 0; i < QUADS; i++) {
        all_rivals |= any_of(rivals[i]);
    }
    bool contested = open && all_rivals != 0u, was_chosen = false, is_chosen = open && !contested, changes = true;
    [[dont_unroll]] for (uint before = rounds; changes && rounds < before + MOST_ROUNDS;) {
        rounds++;
        barrier();
        if (is_chosen != was_chosen) {
            atomicXor(chosen[own_word], own_bit);
            atomicMax(last_change, rounds);
        }
        barrier();
        changes = last_change == rounds || rounds == before + 1u;
        was_chosen = is_chosen;
        [[dont_flatten]] if (contested) {
            is_chosen = !is_suppressed();
        }
    }
    if (changes) {
        choose_in_order(open);
    }
}

void write_results(uint kept, uint seen) {
    memoryBarrierBuffer();
    barrier();
    [[dont_unroll]] for (uint place = local; place < kept; place += uint(GROUP)) {
        store_row(image_of(list), load_key(TO, list, place), place, place);
    }
    if (local == 0u) {
        store_count(uvec2(kept, overflowed(seen)));
    }
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    uvec2 header = load_header(FROM, list);
    uint kept = first_row > 0u ? load_header(TO, list).x : 0u, end = min(header.x, first_row + row_count);
    if (local == 0u) {
        last_change = 0u;
    }
    [[dont_unroll]] for (uint word = local; word < uint(WINDOW / 32); word += uint(GROUP)) {
        dropped[word] = first_row > 0u ? scratch_words[dropped_word(list, word)] : 0u;
        scratch_words[dropped_word(list, word)] = 0u;
    }

    [[dont_unroll]] for (uint start = first_row; start < end && kept < uint(TO[ROOM]); start += uint(BLOCK)) {
        bool in_window = WINDOW > 0 && (TESTS_PAIRS == 0 || start - first_row < uint(WINDOW));
        uint rows = min(end - start, uint(BLOCK)), base = (start - first_row) / QUAD_BITS;
        barrier();
        uvec3 key = load_key(FROM, list, start + min(row, rows - 1u));
        if (local < uint(WORDS)) {
            chosen[local] = 0u;
        }
        [[unroll]] for (int i = 0; i < QUADS; i++) {
            rivals[i] = uvec4(0u);
        }
        bool open = false;
        if (in_window && local < rows && (dropped[4u * base + own_word] & own_bit) == 0u) {
            open = load_row(base);
        }
        if (TESTS_PAIRS != 0 && !in_window) {
            open = test_row(start, rows, kept);
        }
        choose(open);

        uint place = kept + uint(bitCount(chosen[own_word] & own_bit - 1u));
        [[unroll]] for (int i = 0; i < QUADS; i++) {
            uvec4 counts = uvec4(bitCount(chosen_quad(uint(i))));
            uvec4 before = mix(uvec4(0u), counts, lessThan(uvec4(0, 1, 2, 3) + uint(4 * i), uvec4(own_word)));
            place += before.x + before.y + before.z + before.w;
            kept += counts.x + counts.y + counts.z + counts.w;
        }
        if (open && (chosen[own_word] & own_bit) != 0u && place < uint(TO[ROOM])) {
            store_key(list, place, key);
        }
        if (in_window && local < uint(QUADS)) {
            window_kept[base + local] = chosen_quad(local);
        }
    }
    if (WRITES_RESULTS != 0 && first_row + row_count >= uint(FROM[ROOM])) {
        write_results(min(kept, uint(TO[ROOM])), header.y);
    }
    // A later window that changes nothing leaves the header alone, since no barrier has followed its readers.
    if (local == 0u && (first_row == 0u || rounds > 0u)) {
        store_header(list, min(kept, uint(TO[ROOM])), header.y);
    }
}
