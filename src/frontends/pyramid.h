/* Feature pyramids: several maps, of which each box's area chooses one. */
#ifndef VKP_FRONTENDS_PYRAMID_H
#define VKP_FRONTENDS_PYRAMID_H

#include <math.h>

#include "frontends/frontend.h"

/* A level is -log2 of a scale. */
typedef struct vkp_level_rule {
    float canonical_size;
    int32_t canonical_level;
    /* Before it is rounded down, for sqrt(area) / canonical_size. It never falls as the size grows. */
    float (*level_of_size)(float canonical_level, float size);
} vkp_level_rule;

/* Through a double, so that every C library gives the same float. */
static inline float vkp_rounded_log2(float value) {
    return (float)log2((double)value);
}

/* Gives an ROI stage, which has its boxes, a map for each scale. */
vkp_status vkp_add_pyramid(vkp_builder *builder, const vkp_real_list *scales, const vkp_level_rule *rule);

vkp_status vkp_settle_pyramid(const vkp_real_list *scales, vkp_problem_inputs *needs, vkp_error *error);

#define SCALES_KEY(desc) REQUIRED_KEY(desc, scales, REALS, "each map's size over the image's, finest first")
#define CANONICAL_LEVEL_KEY(desc, field)                                                                               \
    OPTIONAL_KEY("canonical_level", desc, field, "4", "the level, as -log2 of a scale, that such a box takes")

#endif
