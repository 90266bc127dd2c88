// Sums in shared memory that any invocation may add to. Each traversal finds the top of the next range, if any.
//
// The includer defines SUMS, a multiple of 4, and MOST_TERMS of one sum.
#include "exponent_ranges.glsl"

// A sum is high + low / 2^PART_BITS. The parts have room for every term, so neither carries. After them come the guess
// at the first range, and the top of the next.
const int GUESS = 2 * SUMS, NEXT_TOP = GUESS + 1;
shared int parts[NEXT_TOP + 1];

// How far the first range reaches above the terms that it is guessed from.
const int GUESS_MARGIN = 2;

// Adding it leaves a whole number of up to 22 bits in the last places of a float.
const float ROUNDER = 12582912.0;

// The traversal takes `width` exponents up to `top`, and `left` is the largest other one up to `ceiling`.
int top, width, ceiling = NOT_FINITE, left = 0;

int part_bits() {
    int bits = 22;
    [[unroll]] for (int terms = MOST_TERMS; terms > 511; terms /= 2) {
        bits--;
    }
    return bits;
}

// An f32 term is held exactly. For the narrower types, the least keeps 18 bits above the unit.
void open_range(int exponent) {
    top = exponent;
    width = top == NOT_FINITE ? 0 : min(2 * part_bits() - (IN_TYPE == TYPE_F32 ? 23 : 18), top);
}

// The whole group must call this, before anything else here.
void start_sums() {
    if (gl_LocalInvocationID.x == 0u) {
        parts[GUESS] = parts[NEXT_TOP] = 0;
    }
    barrier();
}

void clear_sums() {
    [[unroll]] for (int first = 0; first < 2 * SUMS; first += 4 * GROUP) {
        int at = first + 4 * int(gl_LocalInvocationID.x);
        if (first + 4 * GROUP <= 2 * SUMS || at < 2 * SUMS) {
            parts[at] = parts[at + 1] = parts[at + 2] = parts[at + 3] = 0;
        }
    }
}

// The whole group must call this, each with the greatest exponent among some of its terms.
void guess_range(int exponent) {
    if (gl_LocalInvocationID.x % 8u == 0u) {
        atomicMax(parts[GUESS], exponent);
    }
    barrier();
    open_range(guessed_top(parts[GUESS], GUESS_MARGIN));
}

bool in_range(float term) {
    return in_range(term, top, width);
}

// For a term in the range.
void add_term(int place, float term) {
    float scaled = intBitsToFloat(floatBitsToInt(term) + (part_bits() + 126 - top << 23));
    float high = exact_add(scaled, ROUNDER), rest = exact_add(scaled, -exact_add(high, -ROUNDER));
    atomicAdd(parts[place], floatBitsToInt(high) - floatBitsToInt(ROUNDER));
    atomicAdd(parts[SUMS + place],
              floatBitsToInt(fma(rest, float(1 << part_bits()), ROUNDER)) - floatBitsToInt(ROUNDER));
}

// For any other.
void pass_over(int place, float term) {
    if (top == NOT_FINITE && !is_finite(term)) {
        atomicOr(parts[SUMS + place], infinities_of(term));
    } else if (exponent_of(term) <= ceiling) {
        left = max(left, exponent_of(term));
    }
}

// Returns the top of the next range; 0 if there is none. The whole group must call this.
int end_traversal() {
    if (left > 0) {
        atomicMax(parts[NEXT_TOP], left);
    }
    barrier();
    return parts[NEXT_TOP];
}

// The whole group must call this.
void next_traversal(int next_top) {
    barrier();
    clear_sums();
    start_sums();
    left = 0;
    ceiling = next_top;
    open_range(next_top);
}

float finite_sum(int place) {
    float unit = 1.0 / float(1 << part_bits());
    return exact_multiply(fma(float(parts[SUMS + place]), 2.0 * unit * unit, float(parts[place]) * (2.0 * unit)),
                          intBitsToFloat(top << 23));
}

float non_finite_sum(int place) {
    return sum_of_infinities(parts[SUMS + place]);
}
