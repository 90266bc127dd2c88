#include "score.h"

#include <math.h>
#include <stdbool.h>

#define LEAST_OVERLAP 0.5F

static float area(box b) {
    return fmaxf(b.right - b.left, 0) * fmaxf(b.bottom - b.top, 0);
}

static float intersection_over_union(box a, box b) {
    float shared =
        area((box){fmaxf(a.left, b.left), fmaxf(a.top, b.top), fminf(a.right, b.right), fminf(a.bottom, b.bottom)});
    /* fminf and fmaxf drop a NaN, so such a box has no area, yet shares all of the other's. */
    return area(a) > 0 && area(b) > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

/* Objects never overlap, so no detection can reach LEAST_OVERLAP with two, and the order of matching is free. */
void score_frame(score *total, const scene *truth, const detection *found, uint32_t count) {
    bool matched[MAX_OBJECTS] = {false};
    total->objects += truth->count;
    for (const detection *guess = found; guess < found + count; guess++) {
        if (guess->kind >= KIND_COUNT) {
            continue;
        }
        total->detections++;
        for (uint32_t i = 0; i < truth->count; i++) {
            float overlap = intersection_over_union(guess->box, object_box(&truth->objects[i]));
            if (!matched[i] && truth->objects[i].kind == guess->kind && overlap >= LEAST_OVERLAP) {
                matched[i] = true;
                total->matches++;
                total->overlap += (double)overlap;
            }
        }
    }
}

static double ratio(double part, uint64_t whole) {
    return whole == 0 ? 0 : part / (double)whole;
}

double score_precision(const score *total) {
    return ratio((double)total->matches, total->detections);
}

double score_recall(const score *total) {
    return ratio((double)total->matches, total->objects);
}

double score_mean_overlap(const score *total) {
    return ratio(total->overlap, total->matches);
}
