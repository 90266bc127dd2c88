/* From an operator's results to a converted output. */
#ifndef VKP_REFERENCE_CONVERT_H
#define VKP_REFERENCE_CONVERT_H

#include "reference/cells.h"

/* The part of the output that holds the results. */
vkp_host_map vkp_results_within(const vkp_description *op, const vkp_host_map *output);

/* What vkp_store takes for a result. */
float vkp_convert_result(const vkp_description *op, int64_t channel, float result);

/* Fills a letterbox's border in the first `images` images. */
void vkp_fill_border(const vkp_description *op, const vkp_host_map *output, int64_t images);

#endif
