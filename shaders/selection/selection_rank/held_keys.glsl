// Sorting keys in shared memory, which has room for them twice.
#include "selection/selection_rank/cells.glsl"

const uint COUNTED_KEYS = 8u;

uvec3 held_key(uint place) {
    return uvec3(cells[2u * place], cells[2u * place + 1u], TO[HAS_CLASSES] != 0 ? cells[4 * HELD + place] : 0u);
}

void hold_key(uint place, uvec3 key) {
    cells[2u * place] = key.x;
    cells[2u * place + 1u] = key.y;
    if (TO[HAS_CLASSES] != 0) {
        cells[4 * HELD + place] = key.z;
    }
}

// Sorts the first `count`, and returns where they then start. A few neighbours are ranked by counting. Then pairs of
// sorted spans merge: a key moves on by the number of better ones in the other span.
uint sort_held(uint count) {
    [[dont_unroll]] for (uint place = gl_LocalInvocationID.x; place < count; place += uint(GROUP)) {
        uvec3 key = held_key(place);
        uint start = place & ~(COUNTED_KEYS - 1u), target = uint(HELD) + start;
        [[unroll]] for (uint i = 0u; i < COUNTED_KEYS; i++) {
            target += uint(is_better(held_key(min(start + i, count - 1u)), key) && start + i < count);
        }
        hold_key(target, key);
    }
    barrier();
    uint side = uint(HELD);
    [[dont_unroll]] for (uint span = COUNTED_KEYS; span < count; span *= 2u) {
        [[dont_unroll]] for (uint place = gl_LocalInvocationID.x; place < count; place += uint(GROUP)) {
            uvec3 key = held_key(side + place);
            uint start = side + (place & ~(span - 1u) ^ span), end = min(start + span, side + count), next = start;
            [[dont_unroll]] for (uint step = span; step > 0u; step /= 2u) {
                bool passes = is_better(held_key(min(next + step, end) - 1u), key) && next + step <= end;
                next += passes ? step : 0u;
            }
            hold_key((side ^ uint(HELD)) + (place & ~span) + next - start, key);
        }
        side ^= uint(HELD);
        barrier();
    }
    return side;
}
