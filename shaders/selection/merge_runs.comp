// Merges up to GROUP runs into one. A key's place is the number of better keys, which a team finds by a search of each
// run. The fewer the keys, the larger the teams.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/merge_runs.h"
#include "selection/prefix_sum.glsl"
#include "selection/results.glsl"
#include "selection/runs.glsl"

OPTION(FAN_IN);
OPTION(PARTS);    // The groups of one merge.
OPTION(SEARCHES); // That an invocation makes side by side, since each waits for memory at every step.

shared uint starts[GROUP + 1]; // Of each run, among the keys of all.
shared uint places[GROUP], seen;

// The better keys in SEARCHES runs, `apart` from `run` on, but for the key's `own`. The merge's first run is `first`.
uint count_better(uint first, uint runs, uint run, uint apart, uint own, uvec3 key) {
    uint sources[SEARCHES], lengths[SEARCHES], better[SEARCHES], longest = 0u, sum = 0u;
    uvec3 probes[SEARCHES];
    [[unroll]] for (int i = 0; i < SEARCHES; i++) {
        uint other = min(run + uint(i) * apart, runs - 1u), length = starts[other + 1u] - starts[other];
        sources[i] = first + other;
        lengths[i] = other == run + uint(i) * apart && other != own ? length : 0u;
        longest |= lengths[i];
        better[i] = 0u;
        probes[i] = uvec3(0u);
    }
    // Each turn looks at what the last one loaded, so that a compiler does not wait for every load before the next.
    [[dont_unroll]] for (uint step = longest != 0u ? 2u << findMSB(longest) : 0u; step > 0u; step /= 2u) {
        [[unroll]] for (int i = 0; i < SEARCHES; i++) {
            better[i] += is_better(probes[i], key) && better[i] + step <= lengths[i] ? step : 0u;
        }
        if (step > 1u) {
            [[unroll]] for (int i = 0; i < SEARCHES; i++) {
                probes[i] = load_key(FROM, sources[i], max(min(better[i] + step / 2u, lengths[i]), 1u) - 1u);
            }
        }
    }
    [[unroll]] for (int i = 0; i < SEARCHES; i++) {
        sum += better[i];
    }
    return sum;
}

uint run_holding(uint item) {
    uint run = 0u;
    [[dont_unroll]] for (uint step = 1u << findMSB(FAN_IN - 1 | 1); step > 0u; step /= 2u) {
        run += starts[run + step] <= item ? step : 0u;
    }
    return run;
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    uint local = gl_LocalInvocationID.x, part = group_number % uint(PARTS), merged = group_number / uint(PARTS);
    uint skipped = merged % uint(TO_RUNS) * uint(FAN_IN), runs = min(uint(FAN_IN), uint(FROM_RUNS) - skipped);
    uint first = merged / uint(TO_RUNS) * uint(FROM_RUNS) + skipped;

    uvec2 header = load_header(FROM, first + min(local, runs - 1u));
    header = local < runs ? header : uvec2(0u);
    if (local == 0u) {
        starts[0] = seen = 0u;
    }
    starts[local + 1u] = prefix_sum(header.x);
    if (part == 0u && header.y > 0u) {
        atomicAdd(seen, header.y);
    }
    barrier();
    uint total = starts[GROUP];
    if (part == 0u && local == 0u) {
        store_header(merged, min(total, uint(TO[ROOM])), seen);
        store_count(uvec2(min(total, uint(TO[ROOM])), 0u));
    }

    int team_bits =
        min(findMSB(uint(PARTS * GROUP) / max(total, 1u) | 1u), findMSB(2 * divide_up(FAN_IN, SEARCHES) - 1));
    uint teams = uint(GROUP) >> team_bits, slot = local & teams - 1u, member = local >> findMSB(teams);
    [[dont_unroll]] for (uint start = part * teams; start < total; start += uint(PARTS) * teams) {
        uint item = min(start + slot, total - 1u), own = run_holding(item), better = 0u;
        uvec3 key = load_key(FROM, first + own, item - starts[own]);
        if (member == 0u) {
            places[slot] = item - starts[own];
        }
        barrier();
        // A key that is past the room already needs no exact place.
        [[dont_unroll]] for (uint run = member; run < runs && better < uint(TO[ROOM]);
                             run += uint(SEARCHES) << team_bits) {
            better += count_better(first, runs, run, 1u << team_bits, own, key);
        }
        if (better != 0u) {
            atomicAdd(places[slot], better);
        }
        barrier();
        if (member == 0u && start + slot < total && places[slot] < uint(TO[ROOM])) {
            if (WRITES_RESULTS != 0) {
                store_row(image_of(merged), key, places[slot], places[slot]);
            } else {
                store_key(merged, places[slot], key);
            }
        }
    }
}
