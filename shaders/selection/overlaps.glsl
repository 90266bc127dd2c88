// Testing pairs of boxes in shared memory, 32 at a time.
//
// A window is WINDOW candidates of a list whose pairs many groups test. Its matrix has, for each of them, a bit for
// every better one that would suppress it; and after those a bit for each that a box of an earlier window suppresses.
#ifndef OVERLAPS_GLSL
#define OVERLAPS_GLSL
#include "selection/rectangles.glsl"
#include "selection/runs.glsl"

OPTION(STAGED);        // The boxes in shared memory.
OPTION(TELLS_CLASSES); // A list has several, which leave each other alone.
OPTION(OVERLAP_RULE);
OPTION(OVERLAP_LIMIT_BITS);
OPTION(SIDE_EXTRA_BITS);
OPTION(AREA_OF_SIZE);
OPTION(ZERO_DIVISOR_SUPPRESSES);
OPTION(DISTANCE_POWER_BITS);
OPTION(COLUMN_DEPTH); // The boxes that an invocation loads at once.
OPTION(WINDOW);
OPTION(MATRICES); // The bytes of scratch before them.

const float VOID_AREA = 1e38;

shared vec4 staged_corners[STAGED];
shared float staged_areas[STAGED];
shared int staged_classes[TELLS_CLASSES != 0 ? STAGED : 1];
shared vec2 staged_centres[DISTANCE_POWER_BITS != 0 ? STAGED : 1];

// The candidates that a pass takes, of each list.
uint first_row = uint(push.begin[3]), row_count = uint(push.extent[3]);

// Where four words of a row are, as an index of scratch_quads.
uint matrix_quad(uint list, uint quad, uint row) {
    return scratch_index(MATRICES, 16u) + list * uint(WINDOW / QUAD_BITS * (WINDOW + 1)) + quad * uint(WINDOW) + row;
}

// An index of scratch_words.
uint dropped_word(uint list, uint word) {
    return 4u * matrix_quad(list, uint(WINDOW / QUAD_BITS), 0u) + word;
}

// The bits of a word that stand for the first `count` of some things, if bit 0 stands for number `first`.
uint bits_below(uint count, uint first) {
    return count <= first ? 0u : count - first >= 32u ? ~0u : (1u << count - first) - 1u;
}

vec2 sides_between(vec2 low, vec2 high) {
    precise vec2 sides = high - low, longer = sides + intBitsToFloat(SIDE_EXTRA_BITS);
    return SIDE_EXTRA_BITS != 0 ? longer : sides;
}

void stage(uint slot, int image, uvec3 key) {
    uvec4 columns = columns_of(image, key), bits = corners_of(columns);
    vec4 corners = uintBitsToFloat(bits);
    vec2 sides = AREA_OF_SIZE != 0 ? uintBitsToFloat(columns.zw) : sides_between(corners.xy, corners.zw);
    float area = exact_multiply(sides.x, sides.y);
    // A box that can overlap nothing is replaced by a plain one of that kind, since a device may do anything with NaN.
    bool usable = all(lessThan(bits & MAGNITUDE, uvec4(F32_INFINITY))) && is_finite(area) &&
                  (SIDE_EXTRA_BITS != 0 || all(lessThan(corners.xy, corners.zw)));
    staged_corners[slot] = usable ? corners : SIDE_EXTRA_BITS != 0 ? vec4(1e30, 1e30, -1e30, -1e30) : vec4(0.0);
    staged_areas[slot] = usable ? area : SIDE_EXTRA_BITS != 0 ? -VOID_AREA : VOID_AREA;
    if (TELLS_CLASSES != 0) {
        staged_classes[slot] = class_of(image, key);
    }
    if (DISTANCE_POWER_BITS != 0) {
        staged_centres[slot] = uintBitsToFloat(columns.xy);
    }
}

float distance_term(vec4 a, vec4 b, vec2 apart) {
    precise vec2 sides = max(a.zw, b.zw) - min(a.xy, b.xy), squares = sides * sides, steps = apart * apart;
    precise float diagonal = squares.x + squares.y, distance = steps.x + steps.y;
    return distance > 0.0 && is_finite(diagonal)
               ? pow(exact_divide(distance, diagonal), intBitsToFloat(DISTANCE_POWER_BITS))
               : 0.0;
}

bool suppresses(vec4 a, float area, uint own, uint other) {
    const float LIMIT = intBitsToFloat(OVERLAP_LIMIT_BITS);
    vec4 b = staged_corners[other];
    vec2 sides = max(sides_between(max(a.xy, b.xy), min(a.zw, b.zw)), 0.0);
    float intersection = exact_multiply(sides.x, sides.y), other_area = staged_areas[other];
    float divisor = OVERLAP_RULE == OVERLAP_OF_SMALLER ? min(area, other_area)
                                                       : exact_add(exact_add(area, other_area), -intersection);
    [[dont_flatten]] if (!is_finite(divisor) || divisor <= 0.0 || intersection == 0.0) {
        return ZERO_DIVISOR_SUPPRESSES != 0 && magnitude_bits(divisor) == 0u;
    }
    float overlap = exact_divide(intersection, divisor);
    if (OVERLAP_LIMIT_BITS == 0 && DISTANCE_POWER_BITS == 0 && intersection < 16.0) {
        // A subnormal quotient is above 0 too. These are 2^100, and that times half the least subnormal.
        return exact_divide(intersection * uintBitsToFloat(0x71800000u), max(divisor, 1.0)) >
               uintBitsToFloat(0x26800000u);
    }
    if (DISTANCE_POWER_BITS != 0) {
        overlap -= distance_term(a, b, staged_centres[own] - staged_centres[other]);
    }
    return overlap > LIMIT;
}

// Without a division: an intersection over union is above t if the intersection is above t / (1 + t) of both areas.
// Returns the boxes for which that holds. `doubtful` gets those that may be too near for its errors to tell.
uint estimate(vec4 a, float area, int own_class, uint first, uint wanted, out uint doubtful) {
    float limit = intBitsToFloat(OVERLAP_LIMIT_BITS), share = limit / (1.0 + limit), own_share = share * area;
    // Those are a few floats of the intersection, which is at most this box's extent, unless a value leaves the range.
    float margin = 2e-6 * (a.z - a.x) * (a.w - a.y) + 1e-30;
    uint found = 0u;
    doubtful = all(lessThan(abs(a), vec4(1e15))) ? 0u : ~0u;
    [[dont_unroll]] for (uint start = 0u; start < 32u && wanted >> start != 0u; start += uint(COLUMN_DEPTH)) {
        uint bits = 0u;
        float nearest = VOID_AREA;
        [[unroll]] for (int i = 0; i < COLUMN_DEPTH; i++) {
            uint other = first + start + uint(i);
            vec4 b = staged_corners[other];
            precise vec2 sides = min(a.zw, b.zw) - max(a.xy, b.xy);
            float excess = max(sides.x, 0.0) * sides.y - own_share - share * staged_areas[other];
            int other_class = TELLS_CLASSES != 0 ? staged_classes[other] : own_class;
            nearest = min(nearest, abs(excess));
            bits |= excess > 0.0 && other_class == own_class ? 1u << i : 0u;
        }
        found |= bits << start;
        doubtful |= nearest > margin ? 0u : ~0u >> 32 - COLUMN_DEPTH << start;
    }
    return found & wanted;
}

// Of the 32 staged boxes from `first` on, those in `wanted` that would suppress box `own`. All 32 must be staged.
uint suppressors(uint own, uint first, uint wanted) {
    vec4 a = staged_corners[own];
    float area = staged_areas[own];
    int own_class = staged_classes[TELLS_CLASSES != 0 ? own : 0u];
    uint found = 0u, doubtful = wanted;
    if (SIDE_EXTRA_BITS == 0 && OVERLAP_RULE == OVERLAP_OF_UNION) {
        found = estimate(a, area, own_class, first, wanted, doubtful);
        bool only_excludes = AREA_OF_SIZE != 0 || DISTANCE_POWER_BITS != 0 || OVERLAP_LIMIT_BITS == 0;
        doubtful = doubtful & wanted | (only_excludes ? found : 0u);
        found &= ~doubtful;
    }
    [[dont_unroll]] for (; doubtful != 0u; doubtful &= doubtful - 1u) {
        uint bit = uint(findLSB(doubtful));
        if (TELLS_CLASSES == 0 || staged_classes[first + bit] == own_class) {
            found |= uint(suppresses(a, area, own, first + bit)) << bit;
        }
    }
    return found;
}

#endif
