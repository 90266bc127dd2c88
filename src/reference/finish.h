/* The finish: from a reduced value to an output. */
#ifndef VKP_REFERENCE_FINISH_H
#define VKP_REFERENCE_FINISH_H

#include "reference/cells.h"

/* What a window or a bin was reduced to. Integer sums are exact, as they stay below 2^53. */
typedef struct vkp_reduced {
    double value;
    int64_t landed;         /* Taps, or samples, on the input. */
    int64_t padded;         /* Taps on the input or its pads; all the samples of a bin. */
    const vkp_block *cells; /* Those taps, for the finish of a window. */
} vkp_reduced;

int64_t vkp_finish_divisor(const vkp_finish *finish, const vkp_reduced *reduced);

/* The output, before it is rounded to its type; raw for integers. */
float vkp_finish_value(const vkp_description *op, const vkp_stage *stage, const vkp_reduced *reduced);

/* The same for 8-bit samples, where the value is a sum of weights, in 255ths, times cells less their zero point. */
float vkp_finish_quantized_samples(const vkp_description *op, const vkp_stage *stage, const vkp_reduced *reduced);

#endif
