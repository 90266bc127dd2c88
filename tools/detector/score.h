/* Compares detections with the scene's true boxes. */
#ifndef DETECTOR_SCORE_H
#define DETECTOR_SCORE_H

#include "scene.h"

/* Totals over frames. Start from zeros. */
typedef struct score {
    uint64_t objects;
    uint64_t detections;
    uint64_t matches;
    double overlap; /* The sum of the matches' intersection over union. */
} score;

/* A detection matches an object of its own kind at an intersection over union of 0.5 or more. Each object matches
 * once, so a second detection of it is a false one. */
void score_frame(score *total, const scene *truth, const detection *found, uint32_t count);

/* Each is 0 where it would divide by 0. */
double score_precision(const score *total);
double score_recall(const score *total);
double score_mean_overlap(const score *total);

#endif
