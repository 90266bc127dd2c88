/* Short lists, for parameters that have a value per axis. A zeroed list is empty, which asks for the default. */
#ifndef VKPOOL_LIST_H
#define VKPOOL_LIST_H

#include <stdint.h>

#define VKP_MAX_LIST 11

#define VKP_NONE INT32_MIN /* Python's None, as a value of a list that says it takes one. */

typedef struct vkp_list {
    int32_t count;
    int32_t values[VKP_MAX_LIST];
} vkp_list;

typedef struct vkp_real_list {
    int32_t count;
    float values[VKP_MAX_LIST];
} vkp_real_list;

/* Initialises either kind of list: `.kernel_size = VKP_LIST(3, 2)`. To assign one in C, put `(vkp_list)` first. */
/* clang-format off */
#define VKP_LIST(...) {VKP_LIST_EXPAND(VKP_LIST_PICK(__VA_ARGS__, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)), {__VA_ARGS__}}
/* clang-format on */
#define VKP_LIST_EXPAND(x) x
#define VKP_LIST_PICK(a, b, c, d, e, f, g, h, i, j, k, count, ...) count

#endif
