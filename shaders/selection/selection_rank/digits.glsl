// Radix selection: counting a chunk's keys by one digit at a time.
#include "selection/prefix_sum.glsl"
#include "selection/selection_rank/candidates.glsl"
#include "selection/selection_rank/cells.glsl"

OPTION(DEPTH);  // Candidates that an invocation loads before it looks at any.
OPTION(ENOUGH); // So few keys are sorted sooner than they are narrowed by another digit.

shared uvec3 found_digit;
shared uint counted;

uint local = gl_LocalInvocationID.x;
uint list, first, end; // The chunk.
uvec2 ceiling;         // The keys from here up are written already.
bool has_ceiling = false;
uint least_order = 1u; // Lesser scores do not matter.
uvec3 waiting[DEPTH];

void load_candidates(uint start) {
    [[unroll]] for (int i = 0; i < DEPTH; i++) {
        waiting[i] = candidate(list, start + uint(i * STEP), end);
    }
}

bool is_open(uvec3 key) {
    return key.x >= least_order && (!has_ceiling || is_better(ceiling, key.xy));
}

// Counts the open keys that agree with `prefix` under `mask`, by a digit of their score or their position.
void count_digits(uvec3 prefix, uvec3 mask, bool of_position, uint shift) {
    for (uint start = 0u; start < DIGIT_VALUES; start += uint(GROUP)) {
        cells[start + local] = 0u;
    }
    barrier();
    uint last = 0u, repeats = 0u; // Equal digits, such as the zeros between peaks, would queue for one counter.
    [[dont_unroll]] for (uint start = first; start < end; start += uint(DEPTH * STEP)) {
        load_candidates(start);
        [[unroll]] for (int i = 0; i < DEPTH; i++) {
            uvec3 key = waiting[i];
            uint digit = (of_position ? key.y : key.x) >> shift & DIGIT_VALUES - 1;
            bool counts = is_open(key) && (key & mask) == prefix;
            if (counts && digit != last && repeats != 0u) {
                atomicAdd(cells[last], repeats);
                repeats = 0u;
            }
            last = counts ? digit : last;
            repeats += uint(counts);
        }
    }
    if (repeats != 0u) {
        atomicAdd(cells[last], repeats);
    }
    barrier();
}

// The greatest value that `wanted` keys reach, with the `above` that are better than all those counted; or else 0. Then
// the keys above that value, and those that have it. `counted` gets the number of all.
uvec3 find_digit(uint wanted, uint above) {
    const uint EACH = uint(DIGIT_VALUES / GROUP);
    uint top = DIGIT_VALUES - 1u - local * EACH, own = 0u;
    for (uint i = 0u; i < EACH; i++) {
        own += cells[top - (i + local) % EACH]; // Neighbours start in different banks.
    }
    uint through = above + prefix_sum(own), before = through - own;
    if (local == uint(GROUP - 1)) {
        counted = through;
    }
    if (before < wanted && (through >= wanted || local == uint(GROUP - 1))) {
        uint value = top;
        [[dont_unroll]] for (; value + EACH > top + 1u && before + cells[value] < wanted; value--) {
            before += cells[value];
        }
        found_digit = uvec3(value, before, cells[value]);
    }
    barrier();
    return found_digit;
}

// A key that at least `wanted` open keys reach, and no more than that or ENOUGH; or that all do, if they are fewer.
// `seen` grows to their number.
uvec2 find_cut(uint wanted, inout uint seen) {
    uvec2 prefix = uvec2(0u), mask = uvec2(0u);
    uint above = 0u, reaching = ~0u;
    [[dont_unroll]] for (uint digit = 0u; digit < KEY_DIGITS && reaching > max(wanted, uint(ENOUGH)); digit++) {
        bool of_position = digit >= 3u;
        uint shift = uint(max(32 - DIGIT_BITS * int(digit % 3u + 1u), 0));
        count_digits(uvec3(prefix, 0u), uvec3(mask, 0u), of_position, shift);
        uvec3 found = find_digit(wanted, above);
        uvec2 unit = of_position ? uvec2(0u, 1u << shift) : uvec2(1u << shift, 0u);
        prefix |= unit * found.x;
        mask |= unit * (DIGIT_VALUES - 1u);
        above = found.y;
        reaching = above + found.z;
        seen = max(seen, counted);
    }
    return prefix;
}
