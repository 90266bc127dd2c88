/* Boxes as suppression compares them. */
#ifndef VKP_REFERENCE_OVERLAP_H
#define VKP_REFERENCE_OVERLAP_H

#include "core/description.h"

/* Pairs are x, then y. */
typedef struct vkp_rectangle {
    float low[2], high[2], centre[2];
    float area;
    bool finite;
} vkp_rectangle;

vkp_rectangle vkp_rectangle_of(const vkp_overlap *rule, const float columns[4]);
bool vkp_suppresses(const vkp_overlap *rule, const vkp_rectangle *a, const vkp_rectangle *b);

#endif
