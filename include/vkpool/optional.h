/* A number that may be left out, for parameters of which 0 is a real value but not the default. */
#ifndef VKPOOL_OPTIONAL_H
#define VKPOOL_OPTIONAL_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it asks for the default. A `value` other than 0 that is not `stated` is refused. */
typedef struct vkp_optional {
    int32_t value;
    bool stated;
} vkp_optional;

/* The same for a real number. */
typedef struct vkp_optional_real {
    double value;
    bool stated;
} vkp_optional_real;

/* Initialises either: `.total_padding = VKP_STATED(layer.pad)`. To assign one in C, put its type in brackets first. */
/* clang-format off */
#define VKP_STATED(value) {(value), true}
/* clang-format on */

#endif
