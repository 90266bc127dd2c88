/* The description of a selection: top-k, or suppression. */
#ifndef VKP_CORE_SELECTION_H
#define VKP_CORE_SELECTION_H

#include <stdbool.h>
#include <stdint.h>

#define NO_LIMIT INT32_MAX

/* Whether one box suppresses another. Each operation is one f32 operation, unfused:
 *
 *     w = max((min(a.x2, b.x2) - max(a.x1, b.x1)) + side_extra, 0), and h likewise;  w*h / divisor - p > threshold
 *
 * A box whose corners or area are not all finite overlaps nothing. */
typedef struct vkp_overlap {
    int32_t corners;   /* CORNERS_* */
    int32_t divisor;   /* OVERLAP_* */
    float side_extra;  /* It is added to the sides of an area too. */
    bool area_of_size; /* The area is the product of the last two columns, and not of the corners' differences. */
    bool zero_divisor_suppresses;
    /* Not 0: p is this power of the centres' squared distance over the squared diagonal of the box round both. */
    float distance_exponent;
    float threshold;
} vkp_overlap;

/* Rank puts the greater score first, and of equal scores the earlier. NaN is above infinity, and -0 equals +0. In each
 * image the steps come in the order of the fields, and the results go by rank.
 *
 * A selection without boxes ranks the cells of VKP_INPUT. If its stage's window is more than a cell, each cell is first
 * multiplied by 1 if it equals that window's maximum, and else by 0. */
typedef struct vkp_selection {
    int32_t images;
    bool has_image_axis;
    bool classes_first; /* The scores' axis of classes comes before their rows. */
    int32_t classes;    /* CLASSES_* */
    bool has_threshold;
    float threshold;     /* Only greater scores are candidates; NaN is not. */
    int32_t class_limit; /* The first so many of each class stay. */
    int32_t capacity;    /* The first so many stay, and the flag beside the count tells if there were more. */
    /* By rank, a candidate is kept unless one that is already kept, of its class, suppresses it. */
    vkp_overlap overlap;
    bool across_classes; /* Of any class. */
    int32_t limit;       /* The first so many stay. */
    bool classes_apart;  /* Each class takes these steps alone, and the results go by class first. */
    int32_t index_rule;  /* SELECTED_* */
    float box_scale[2];  /* Multiplies x and y as they are written. */
} vkp_selection;

#endif
