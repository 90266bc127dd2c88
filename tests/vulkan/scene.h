/* Running a trial with images in place of its input or its output. */
#ifndef VKP_TESTS_VULKAN_SCENE_H
#define VKP_TESTS_VULKAN_SCENE_H

#include "vulkan/picture.h"

#define IN_BUFFER VK_FORMAT_UNDEFINED

typedef struct vkp_scene {
    VkFormat input, output;
    bool layered; /* The views are arrays. */
} vkp_scene;

/* How far a device may be from the exact decoding, as Vulkan allows. */
double vkp_decoding_slack(VkFormat format);

/* Null if the named kernel does not serve the trial. `kernel` may be null. */
vkp_plan *vkp_scene_plan(const vkp_host *host, vkp_scene scene, const vkp_trial *trial, const char *kernel);

/* Runs a filled trial inside larger images, and frees it. The test fails unless the results are right and all else is
 * as it was. An input image of signed floats takes the trial's values; any other gives the trial its random ones. */
void vkp_scene_check(const vkp_host *host, vkp_scene scene, const vkp_plan *plan, vkp_trial *trial);

#endif
