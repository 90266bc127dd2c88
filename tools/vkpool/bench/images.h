/* An optimally tiled image for each set of memory. */
#ifndef VKP_COMMAND_BENCH_IMAGES_H
#define VKP_COMMAND_BENCH_IMAGES_H

#include "bench/sets.h"

/* Starts zeroed. */
typedef struct image_sets {
    const memory_sets *sets;
    VkExtent2D size;
    uint32_t layers; /* The views are arrays if there are several. */
    VkImage images[MAX_SETS];
    VkDeviceMemory memory[MAX_SETS];
    VkImageView views[MAX_SETS];
} image_sets;

/* Each gets the texels that its set holds as the input, and is ready to be sampled. Destroy them also after a failure.
 */
bool images_create(image_sets *images, const memory_sets *sets, VkFormat format, const vkp_tensor *input, failure *why);
void images_destroy(const image_sets *images);

#endif
