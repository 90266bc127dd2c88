#include "compare.h"

#include <math.h>
#include <string.h>

#include "parallel.h"

#define MAX_PIECES 64
#define MIN_PIECE_ELEMENTS 65536

typedef struct findings {
    size_t wrong, worst;
    double worst_excess;
} findings;

typedef struct comparison {
    const array *got, *expected;
    tolerance bound;
    size_t piece_elements;
    findings pieces[MAX_PIECES];
} comparison;

static double allowed_difference(tolerance bound, size_t index, double expected) {
    const double own = bound.each ? bound.each[index] : 0;
    return isfinite(expected) ? bound.absolute + bound.relative * fabs(expected) + own : 0;
}

/* Above 0 for a wrong element. */
static double excess(double got, double expected, tolerance bound, size_t index) {
    if (got == expected || (isnan(got) && isnan(expected))) {
        return 0;
    }
    if (!isfinite(got) || !isfinite(expected)) {
        return INFINITY;
    }
    return fabs(got - expected) - allowed_difference(bound, index, expected);
}

static void merge(findings *all, findings more) {
    all->wrong += more.wrong;
    if (more.worst_excess > all->worst_excess) {
        all->worst_excess = more.worst_excess;
        all->worst = more.worst;
    }
}

static bool compare_piece(void *user, size_t piece, failure *why) {
    (void)why;
    comparison *work = user;
    const size_t size = work->got->type.size, begin = piece * work->piece_elements;
    const size_t end =
        work->got->count - begin < work->piece_elements ? work->got->count : begin + work->piece_elements;
    const char *got = work->got->data, *expected = work->expected->data;
    if (memcmp(got + begin * size, expected + begin * size, (end - begin) * size) == 0) {
        return true;
    }
    for (size_t i = begin; i < end; i++) {
        const double beyond = excess(array_get(work->got, i), array_get(work->expected, i), work->bound, i);
        if (beyond > 0) {
            merge(&work->pieces[piece], (findings){1, i, beyond});
        }
    }
    return true;
}

bool compare_arrays(const char *name, const array *got, const array *expected, tolerance bound, failure *why) {
    if (!number_type_equal(got->type, expected->type) || !array_same_shape(got, expected)) {
        return FAIL(why, "%s is %s %s, expected %s %s", name, number_type_name(got->type).text,
                    array_shape_text(got).text, number_type_name(expected->type).text, array_shape_text(expected).text);
    }
    comparison work = {got, expected, bound, got->count / MAX_PIECES + MIN_PIECE_ELEMENTS};
    if (!parallel_for((got->count + work.piece_elements - 1) / work.piece_elements, compare_piece, &work, why)) {
        return false;
    }
    findings all = {0};
    for (int i = 0; i < MAX_PIECES; i++) {
        merge(&all, work.pieces[i]);
    }
    if (all.wrong == 0) {
        return true;
    }
    const double right = array_get(expected, all.worst);
    return FAIL(why, "%s: %zu of %zu elements are wrong; the worst, at %s, is %.9g, expected %.9g within %.3g", name,
                all.wrong, got->count, array_position_text(got, all.worst).text, array_get(got, all.worst), right,
                allowed_difference(bound, all.worst, right));
}

double compare_largest_error(const array *got, const array *expected) {
    double largest = 0;
    for (size_t i = 0; i < got->count; i++) { /* Matching infinities or NaNs give NaN, which fmax passes over. */
        largest = fmax(largest, fabs(array_get(got, i) - array_get(expected, i)));
    }
    return largest;
}
