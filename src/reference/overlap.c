#include "reference/overlap.h"

#include <math.h>

vkp_rectangle vkp_rectangle_of(const vkp_overlap *rule, const float columns[4]) {
    vkp_rectangle box = {.area = 1, .finite = true};
    for (int axis = 0; axis < 2; ++axis) {
        const int column = rule->corners == CORNERS_YX_ANY_ENDS ? 1 - axis : axis;
        const float first = columns[column], second = columns[2 + column];
        const bool swaps = rule->corners == CORNERS_YX_ANY_ENDS && first > second;
        box.low[axis] = swaps ? second : first;
        box.high[axis] = swaps ? first : second;
        if (rule->corners == CORNERS_AROUND) {
            box.centre[axis] = first;
            box.low[axis] = first - second / 2;
            box.high[axis] = first + second / 2;
        }
        box.area *= rule->area_of_size ? second : (box.high[axis] - box.low[axis]) + rule->side_extra;
        box.finite = box.finite && isfinite(box.low[axis]) && isfinite(box.high[axis]) && isfinite(box.area);
    }
    return box;
}

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static float distance_term(const vkp_overlap *rule, const vkp_rectangle *a, const vkp_rectangle *b) {
    float distance = 0, diagonal = 0;
    for (int axis = 0; axis < 2; ++axis) {
        const float apart = a->centre[axis] - b->centre[axis];
        const float side = greater(a->high[axis], b->high[axis]) - lesser(a->low[axis], b->low[axis]);
        distance += apart * apart;
        diagonal += side * side;
    }
    return diagonal == 0 ? 0 : powf(distance / diagonal, rule->distance_exponent);
}

bool vkp_suppresses(const vkp_overlap *rule, const vkp_rectangle *a, const vkp_rectangle *b) {
    if (!a->finite || !b->finite) {
        return false;
    }
    float intersection = 1;
    for (int axis = 0; axis < 2; ++axis) {
        const float side = lesser(a->high[axis], b->high[axis]) - greater(a->low[axis], b->low[axis]);
        intersection *= greater(side + rule->side_extra, 0);
    }
    const float divisor =
        rule->divisor == OVERLAP_OF_SMALLER ? lesser(a->area, b->area) : (a->area + b->area) - intersection;
    if (divisor == 0) {
        return rule->zero_divisor_suppresses;
    }
    const float overlap = intersection / divisor;
    return overlap > rule->threshold &&
           (rule->distance_exponent == 0 || overlap - distance_term(rule, a, b) > rule->threshold);
}
